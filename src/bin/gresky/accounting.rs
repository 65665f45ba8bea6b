//! The flags that `report` and `bill` share: the window, the filter, the input and the output.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use gresky::report::{Dump, Filter, Needs, Period, Saved, Source, Study, Window};
use gresky::syntax::{Version, time};
use gresky::{Error, Result};
use indicatif::{ProgressBar, ProgressStyle};

use crate::files::Pending;
use crate::render::{self, Document};
use crate::{demo, output};

/// Endings under which a text table would pass for something else.
const UNWRITTEN: [&str; 4] = ["pdf", "xls", "ods", "tsv"];

#[derive(clap::Args)]
#[command(next_help_heading = "Window, in TZ [default: last month, or all of a saved file]")]
pub struct When {
    #[arg(long, value_enum, ignore_case = true, conflicts_with_all = ["month", "start", "end"])]
    period: Option<Period>,
    /// One calendar month
    #[arg(long, value_name = "YYYY-MM", value_parser = Window::month, conflicts_with_all = ["start", "end"])]
    month: Option<Window>,
    /// Such as 2026-11-01, 2026-11-01T08:00 or now-7days
    #[arg(long, short = 'S', alias = "starttime", value_name = "TIME", value_parser = Window::read_time)]
    start: Option<i64>,
    /// The first moment that is not included [default: now]
    #[arg(long, short = 'E', alias = "endtime", value_name = "TIME", value_parser = Window::read_time)]
    end: Option<i64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filter")]
struct Who {
    /// [default: this one]
    #[arg(long, short = 'M', value_name = "NAME")]
    cluster: Option<String>,
    /// These accounts, and those below them
    #[arg(long, short = 'A', value_name = "LIST", value_delimiter = ',')]
    account: Vec<String>,
    /// These logins
    #[arg(long, short, value_name = "LIST", value_delimiter = ',')]
    user: Vec<String>,
    /// Jobs that ran in these
    #[arg(long, short, value_name = "LIST", value_delimiter = ',')]
    partition: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Input [default: sacct and sacctmgr]")]
struct Input {
    /// Saved output of sacct: -P or -p with its header, or --json
    #[arg(long, value_name = "SACCT")]
    input: Option<PathBuf>,
    /// Saved output of `sacctmgr -P show assoc`, for the tree of accounts
    #[arg(long, value_name = "FILE", requires = "input")]
    assoc: Option<PathBuf>,
    /// Saved output of `sacctmgr -P show event`, for capacity and down time
    #[arg(long, value_name = "FILE", requires = "input")]
    events: Option<PathBuf>,
    /// Saved output of `sacctmgr -P show reservation`
    #[arg(long, value_name = "FILE", requires = "input")]
    reservations: Option<PathBuf>,
    /// The release of the slurmdbd that the events are from [default: the newest]
    #[arg(long, value_name = "VERSION", requires = "input")]
    slurm_version: Option<Version>,
    /// The most days for one call of sacct, which takes about 1.6 KB of memory for each job
    #[arg(long, value_name = "DAYS", default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..), conflicts_with = "input")]
    slice_days: u16,
    /// Use a built-in example month
    #[arg(long, conflicts_with = "input")]
    demo: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Csv,
    Json,
    /// A workbook
    Xlsx,
    /// One page with totals and charts
    #[value(alias = "htm")]
    Html,
}

#[derive(clap::Args)]
pub struct Accounting {
    /// [default: by the ending of --output, or text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Write this file, whole or not at all
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    when: When,
    #[command(flatten)]
    who: Who,
    #[command(flatten)]
    input: Input,
}

impl Accounting {
    pub fn is_demo(&self) -> bool {
        self.input.demo
    }

    pub fn format(&self) -> Format {
        let by_ending = || clap::ValueEnum::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        self.format.or_else(by_ending).unwrap_or(Format::Text)
    }

    fn period(&self) -> Option<Period> {
        let When { period, month, start, end } = self.when;
        let is_live = self.input.input.is_none() && !self.input.demo;
        period.or((is_live && month.is_none() && start.is_none() && end.is_none()).then_some(Period::Monthly))
    }

    /// `PERIOD_DATE`. For a period the date is today's, and for any other window it is that of its end.
    pub fn file_label(&self, study: &Study) -> String {
        let (name, date) = match self.period() {
            Some(period) => (format!("{period:?}").to_lowercase(), None),
            None => (if self.when.month.is_some() { "monthly" } else { "custom" }.to_owned(), study.window),
        };
        format!("{name}_{}", time::local(date.map_or(time::now(), |window| window.end)).date())
    }

    pub fn study(&self, needs: Needs) -> Result<Study> {
        if self.format() == Format::Xlsx && self.output.is_none() && io::stdout().is_terminal() {
            return Err(Error::Parse("a workbook is not for the terminal; name a file with --output".into()));
        }
        let ending = self.output.as_ref().and_then(|path| path.extension()).filter(|_| self.format.is_none());
        if ending.is_some_and(|ending| UNWRITTEN.iter().any(|other| ending.eq_ignore_ascii_case(other))) {
            let remedy = "end its name with .txt, .csv, .json, .xlsx or .html, or give --format";
            return Err(Error::Parse(format!("gresky does not write such a file; {remedy}")));
        }
        let progress = ProgressBar::new_spinner().with_style(
            ProgressStyle::with_template("{spinner} {msg} ({elapsed})").unwrap_or(ProgressStyle::default_spinner()),
        );
        if !progress.is_hidden() {
            progress.enable_steady_tick(Duration::from_millis(200));
        }
        let study = self.source(&needs, &progress).and_then(|source| {
            progress.set_message("adding up the jobs");
            Study::new(source, &Needs { overview: self.format() == Format::Html, ..needs })
        });
        progress.finish_and_clear();
        study.inspect(|study| study.notes.iter().for_each(output::note))
    }

    fn source(&self, needs: &Needs, progress: &ProgressBar) -> Result<Source> {
        let (Self { when, who, input, .. }, now) = (self, time::now());
        let span =
            Window { start: when.start.unwrap_or(Window::OPEN.start), end: when.end.unwrap_or(Window::OPEN.end) };
        let window = self.period().map(|period| Window::before(now, period)).or(when.month).unwrap_or(span);
        let filter = Filter {
            cluster: who.cluster.clone(),
            accounts: who.account.clone(),
            users: who.user.clone(),
            partitions: who.partition.clone(),
        };
        if input.demo {
            let (saved, month) = progress.suspend(demo::accounting)?;
            return Source::saved(saved, if window == Window::OPEN { month } else { window }, filter, now);
        }
        let Some(jobs) = &input.input else {
            if when.end.is_some() && when.start.is_none() {
                return Err(Error::Parse("--end needs --start".into()));
            }
            let asking = |slice: usize, slices: usize| {
                progress.set_message(format!("asking sacct, part {} of {slices}", slice + 1))
            };
            return Source::live(window, filter, now, i64::from(input.slice_days) * 86_400, needs, &asking);
        };
        progress.set_message("reading the input");
        let open = |path: &Option<PathBuf>| path.as_deref().map(Dump::open).transpose();
        let (associations, events, reservations) =
            (open(&input.assoc)?, open(&input.events)?, open(&input.reservations)?);
        Source::saved(
            Saved { jobs: Dump::open(jobs)?, associations, events, reservations, slurm_version: input.slurm_version },
            window,
            filter,
            now,
        )
    }

    pub fn write(&self, document: &Document) -> Result<()> {
        let fill = |out: &mut (dyn Write + Send)| match self.format() {
            Format::Text => render::text::document(document, out),
            Format::Csv => document.reports.iter().try_for_each(|report| render::delimited::csv(&report.table, out)),
            Format::Json => render::json::document(document, out),
            Format::Xlsx => render::xlsx::document(document, out),
            Format::Html => render::html::document(document, out),
        };
        match self.output.as_deref().filter(|path| path.as_os_str() != "-") {
            Some(path) => Pending::write(path, fill)?.publish(),
            None => {
                let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
                fill(&mut out).and_then(|()| out.flush().map_err(render::failed))
            }
        }
    }
}
