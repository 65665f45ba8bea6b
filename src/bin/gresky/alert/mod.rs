//! `gresky alert`.

mod calendar;
mod choice;
mod courier;
mod directory;
mod mail;
mod show;

use std::path::{Path, PathBuf};

use gresky::Error;
use gresky::alert::{Body, Config, Jobs, KINDS, Request, Rota, Selection};
use gresky::report::{Dump, Window};
use gresky::syntax::time::{self, Stamp};

use self::choice::Choice;
use self::courier::{Courier, Mode};
use self::show::Findings;
use crate::files::Pending;
use crate::output::{self, Format, Outcome, Result};
use crate::usage::Folder;
use crate::{demo, render};

const CONFIG_FILES: [&str; 2] = ["config.yaml", "/etc/gresky/config.yaml"];

#[derive(clap::Args)]
#[command(
    infer_long_args = true,
    after_help = "Examples:\n  gresky alert --low-gpu-efficiency --demo --preview\n  \
    gresky alert --low-gpu-efficiency --email\n  gresky alert --low-gpu-efficiency --check\n  gresky alert --explain alice"
)]
pub struct Alert {
    /// [default: ./config.yaml, or /etc/gresky/config.yaml]
    #[arg(long, value_name = "FILE")]
    config_file: Option<PathBuf>,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Say which filter or threshold kept this user in or out
    #[arg(long, value_name = "USER", conflicts_with_all = ["email", "preview", "report", "check"])]
    explain: Option<String>,
    /// Write the jobs to DEBUG_RAW.csv and DEBUG_DF.csv, with no user's name
    #[arg(long)]
    dump_files: bool,
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    choice: Choice,

    /// Send the mails, and log them
    #[arg(long, help_heading = "Mail", conflicts_with_all = ["starttime", "endtime", "demo"])]
    email: bool,
    /// Show each mail whole, and send none, even with --email
    #[arg(long, help_heading = "Mail")]
    preview: bool,
    /// Send only the admins' copies, and log nothing
    #[arg(long, help_heading = "Mail", requires = "email")]
    no_emails_to_users: bool,
    /// Send no copies
    #[arg(long, help_heading = "Mail", requires = "email")]
    no_emails_to_admins: bool,
    /// Mail the reports to report-emails
    #[arg(long, help_heading = "Mail", conflicts_with = "demo")]
    report: bool,
    /// Show who has had mail, and when
    #[arg(long, help_heading = "Mail")]
    check: bool,

    /// The window's length, and the least time between a user's mails [default: 7, or 60 with --check]
    #[arg(long, short, help_heading = "Jobs", value_name = "N", value_parser = clap::value_parser!(i64).range(1..=3660))]
    days: Option<i64>,
    /// Such as 2026-11-01, 2026-11-01T08:00 or now-7days, in TZ
    #[arg(long, short = 'S', visible_alias = "start", help_heading = "Jobs", value_name = "TIME", value_parser = Window::read_time)]
    starttime: Option<i64>,
    /// [default: now, or a saved file's last moment]
    #[arg(long, short = 'E', visible_alias = "end", help_heading = "Jobs", value_name = "TIME", value_parser = Window::read_time)]
    endtime: Option<i64>,
    /// Leave out the time that a job ran before the window
    #[arg(long, short, help_heading = "Jobs")]
    strict_start: bool,
    /// [default: all]
    #[arg(long, short = 'M', help_heading = "Jobs", value_name = "LIST", value_delimiter = ',')]
    clusters: Vec<String>,
    /// [default: all]
    #[arg(long, short = 'r', short_alias = 'p', help_heading = "Jobs", value_name = "LIST", value_delimiter = ',')]
    partition: Vec<String>,
    /// Saved output of sacct: -P or -p with its header, or --json
    #[arg(long, help_heading = "Jobs", value_name = "SACCT")]
    input: Option<PathBuf>,
    /// Use a built-in example
    #[arg(long, help_heading = "Jobs", conflicts_with_all = ["input", "config_file"])]
    demo: bool,
}

impl Alert {
    pub fn run(self) -> Result {
        let mut config = self.config()?;
        config.notes.iter().for_each(output::note);
        // With no alert named, --explain goes over those that the site has.
        config.lacks.retain(|_| !self.choice.kinds.is_empty());
        let mut faults = [&self.choice.lacks[..], &config.lacks].concat();
        if config.entries.is_empty() && self.choice.overviews.is_empty() && !faults.is_empty() {
            return Err(Error::NotFound(faults.join("\n")).into());
        }
        if self.check {
            calendar::show(&self.choice.kinds, &config, self.days.unwrap_or(60), self.format, &mut faults)?;
        } else {
            self.judge(&config, &mut faults)?;
        }
        faults.iter().for_each(output::complain);
        Ok(Outcome::fault_if(!faults.is_empty()))
    }

    fn config(&self) -> Result<Config> {
        let Choice { kinds, overviews, lacks } = &self.choice;
        let kinds = if kinds.is_empty() && self.explain.is_some() { KINDS } else { kinds };
        if kinds.is_empty() && (self.check || overviews.is_empty()) {
            let unasked = "name an alert, such as --low-gpu-efficiency; --help lists them".to_owned();
            return Err(Error::NotFound(if lacks.is_empty() { unasked } else { lacks.join("\n") }).into());
        }
        let has_letters = (self.email || self.preview) && !kinds.is_empty() && !self.check;
        let request = Request { kinds, is_history: self.check, has_letters, mails_report: self.report && !self.check };
        if self.demo {
            return Ok(Config::read(Path::new(demo::ALERTS), &demo::alert_file, request)?.without_history());
        }
        match self.config_file.as_deref().or_else(|| CONFIG_FILES.map(Path::new).into_iter().find(|path| path.exists()))
        {
            Some(path) => Ok(Config::read(path, &gresky::read_saved, request)?),
            None if kinds.is_empty() && !self.report => Ok(Config::default()),
            None => Err(Error::NotFound(format!(
                "there is no {}; name one with --config-file",
                CONFIG_FILES.join(" and no ")
            ))
            .into()),
        }
    }

    fn judge(&self, config: &Config, faults: &mut Vec<String>) -> Result<()> {
        let (now, days) = (time::now(), self.days.unwrap_or(7));
        let store = std::mem::ManuallyDrop::new(self.folder.open(self.demo)?);
        let selection = Selection {
            store: store.as_ref(),
            start: self.starttime,
            end: self.endtime,
            days,
            now,
            clusters: &self.clusters,
            partitions: &self.partition,
            is_strict: self.strict_start,
            overviews: &self.choice.overviews,
            explained: self.explain.as_deref(),
        };
        let mode = match (self.preview, self.email) {
            (true, _) => Mode::Preview,
            (_, true) => Mode::Send,
            _ => Mode::Foresee,
        };
        let mut courier = Courier::new(config, Rota::new(config, now, days), mode)?;
        (courier.to_users, courier.to_admins) = (!self.no_emails_to_users, !self.no_emails_to_admins);
        // The process is about to end, and freeing each job would add a twentieth to its time.
        let jobs = std::mem::ManuallyDrop::new(self.jobs(&selection, config)?);
        let (entries, others): (Vec<_>, Vec<_>) =
            config.entries.iter().partition(|entry| selection.has_cluster(&entry.cluster));
        others.iter().for_each(|entry| output::note(format_args!("--clusters leaves out {}", entry.name)));
        if config.entries.is_empty() && self.choice.overviews.is_empty() {
            output::note("no entry is enabled");
        }
        faults.extend(entries.iter().filter_map(|entry| jobs.lacks_cluster(entry)));
        let verdicts: Vec<_> = entries.iter().map(|entry| entry.judge(&jobs)).collect();
        for (job, fault) in verdicts.iter().filter(|_| config.is_verbose).flat_map(|verdict| verdict.unusable()) {
            output::note(format_args!("job {job}: {fault}"));
        }
        let window_days =
            jobs.window.as_ref().map_or(days, |window| ((window.end - window.start + 43_200) / 86_400).max(1));
        let letters = courier.deliver(&verdicts, window_days);
        let findings = Findings::new(config, &jobs, &verdicts, letters, &self.choice.overviews, &mut courier.rota);
        if self.report {
            courier.send_report(&Body::plain(findings.text()?));
        }
        faults.append(&mut courier.faults);
        match (&self.explain, self.format) {
            (Some(user), format) => findings.explain(user, format),
            (None, Format::Json) => output::print_json(&findings.json()?),
            (None, Format::Text) => output::print(&(findings.text()? + &findings.mails(mode))),
        }
    }

    fn jobs(&self, selection: &Selection, config: &Config) -> Result<Jobs> {
        let saved = if self.demo { Some(demo::jobs()) } else { self.input.as_deref().map(Dump::open) };
        let jobs = match saved {
            Some(dump) => Jobs::saved(dump?, selection, config)?,
            None => Jobs::live(selection, config)?,
        };
        if let Some(end) =
            jobs.window.as_ref().map(|window| window.end).filter(|end| self.email && *end < selection.now - 86_400)
        {
            output::note(format_args!("the mails are about the days up to {}, where the file ends", Stamp(end)));
        }
        if self.dump_files {
            for (name, table) in [("DEBUG_RAW.csv", jobs.anonymous_records()), ("DEBUG_DF.csv", jobs.anonymous_runs())]
            {
                Pending::write(Path::new(name), |out| render::delimited::csv(&table, out))?.publish()?;
                output::note(format_args!("wrote {name}"));
            }
        }
        Ok(jobs)
    }
}
