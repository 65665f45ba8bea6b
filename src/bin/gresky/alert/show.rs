//! What a run found, as text and as JSON.

use std::fmt::Write;

use gresky::alert::{Config, Jobs, Overview, Rota, Verdict};
use gresky::syntax::text::{plural, printable};
use gresky::syntax::time;
use gresky::table::{Table, hours};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::courier::{Letter, Mode, Status};
use crate::output::{self, Format, Result};
use crate::render::{json::rows, one_line, text};

struct Section<'a> {
    verdict: &'a Verdict<'a>,
    report: Table<'a>,
    flagged: Table<'a>,
    letters: Vec<Letter<'a>>,
}

#[derive(Serialize)]
struct Json<'a> {
    start: Option<i64>,
    end: Option<i64>,
    notes: &'a [String],
    alerts: Vec<WithRows>,
    reports: Vec<WithRows>,
}

#[derive(Serialize)]
struct WithRows {
    #[serde(flatten)]
    facts: Value,
    rows: Box<RawValue>,
}

pub struct Findings<'a> {
    config: &'a Config,
    jobs: &'a Jobs,
    sections: Vec<Section<'a>>,
    /// With their names and titles.
    overviews: Vec<(&'static str, &'static str, Table<'a>)>,
    notes: Vec<String>,
}

impl<'a> Findings<'a> {
    pub fn new(
        config: &'a Config,
        jobs: &'a Jobs,
        verdicts: &'a [Verdict<'a>],
        letters: Vec<Vec<Letter<'a>>>,
        overviews: &[&Overview],
        rota: &mut Rota,
    ) -> Self {
        let section = |(verdict, letters): (&'a Verdict<'a>, _)| {
            let emails = &mut |user: &str| rota.emails(verdict, user);
            Section { verdict, report: verdict.report(emails), flagged: verdict.flagged_table(emails), letters }
        };
        let sections = verdicts.iter().zip(letters).map(section).collect();
        let tables = |overview: &&Overview| {
            let name = overview.name;
            (overview.tables)(jobs).into_iter().map(move |(title, table)| (name, title, table))
        };
        let log_faults = rota.history.iter().flat_map(|history| history.faults());
        let notes = jobs.notes.iter().cloned().chain(log_faults).collect();
        Self { config, jobs, sections, overviews: overviews.iter().flat_map(tables).collect(), notes }
    }

    fn dates(&self) -> String {
        let show = |time| time::local(time).format("%a %b %d, %Y at %I:%M %p");
        self.jobs.window.as_ref().map_or(String::new(), |window| {
            format!("     Start: {}\n       End: {}\n", show(window.start), show(window.end))
        })
    }

    pub fn text(&self) -> Result<String> {
        let mut parts = Vec::new();
        for Section { verdict, report, .. } in &self.sections {
            let (entry, basis) = (verdict.entry, verdict.basis().join("\n"));
            let (is_empty, finding) =
                (verdict.listed().next().is_none(), if verdict.is_blind() { "no verdict" } else { "no entries" });
            parts.push(match is_empty && !self.config.shows_empty_reports {
                true => format!("{}: {finding}\n{basis}\n", entry.name),
                false => format!(
                    "{} ({})\n\n{}{}\n   Cluster: {}\nPartitions: {}\n{}{basis}\n",
                    one_line(&entry.title),
                    entry.name,
                    text::to_string(report)?,
                    if is_empty { format!("{finding}\n") } else { String::new() },
                    entry.cluster,
                    entry.partitions.join(", "),
                    self.dates()
                ),
            });
        }
        for (_, title, table) in &self.overviews {
            parts.push(format!("{title}\n\n{}\n{}", text::to_string(table)?, self.dates()));
        }
        parts.extend(
            (!self.notes.is_empty()).then(|| self.notes.iter().map(|note| format!("Note: {note}\n")).collect()),
        );
        Ok(printable(&parts.join("\n\n")).into_owned())
    }

    /// What became of each flagged user's mail, and in a preview the mail itself.
    pub fn mails(&self, mode: Mode) -> String {
        let mut text = String::new();
        for Section { verdict, letters, .. } in self.sections.iter().filter(|section| !section.letters.is_empty()) {
            let _ = writeln!(text, "\nMail of {}:", verdict.entry.name);
            for letter in letters {
                let _ = writeln!(text, "  {}: {}", one_line(letter.user), outcome(letter, mode));
            }
            for letter in letters.iter().filter(|letter| mode == Mode::Preview && letter.status == Status::Due) {
                let (post, subject) = (&self.config.post, one_line(&verdict.entry.subject));
                let _ = writeln!(text, "\n{:-<72}", "");
                let headers = [("From", &post.sender), ("Reply-To", &post.reply_to), ("To", &letter.to)];
                text.extend(headers.iter().filter_map(|(name, value)| Some(format!("{name}: {}\n", value.as_ref()?))));
                let _ = write!(text, "Subject: {subject}\n\n{}", letter.body.as_ref().map_or("", |body| &body.text));
            }
        }
        let due = self
            .sections
            .iter()
            .flat_map(|section| &section.letters)
            .filter(|letter| letter.status == Status::Due)
            .count();
        if due > 0 && mode == Mode::Foresee {
            let _ = writeln!(
                text,
                "\nNothing was sent. {} due; --preview shows each, and --email sends.",
                plural(due, "mail")
            );
        }
        printable(&text).into_owned()
    }

    pub fn json(&self) -> Result<impl Serialize> {
        let alert = |Section { verdict, report, flagged, letters }: &Section| -> Result<_> {
            let (entry, in_hours) = (verdict.entry, |seconds| hours(seconds, 1).to_string().parse::<f64>().ok());
            let mail = |letter: &Letter| {
                json!({
                    "user": letter.user, "status": letter.status, "reason": letter.reason, "subject": entry.subject,
                    "to": letter.to.as_ref().map(ToString::to_string),
                    "copies": letter.copies.iter().map(ToString::to_string).collect::<Vec<_>>(),
                    "text": letter.body.as_ref().map(|body| &body.text), "html": letter.body.as_ref().map(|body| &body.html),
                })
            };
            let facts = json!({
                "name": entry.name, "title": entry.title, "cluster": entry.cluster, "partitions": entry.partitions,
                "flagged": rows(flagged)?, "basis": verdict.basis(),
                "measured_gpu_hours": in_hours(verdict.measured.with), "unmeasured_gpu_hours": in_hours(verdict.measured.without),
                "mails": letters.iter().map(mail).collect::<Vec<_>>(),
            });
            Ok(WithRows { facts, rows: rows(report)? })
        };
        let report = |(name, title, table): &(&str, &str, Table)| {
            Ok(WithRows { facts: json!({"name": name, "title": title}), rows: rows(table)? })
        };
        let (start, end) = self.jobs.window.as_ref().map(|window| (window.start, window.end)).unzip();
        let (alerts, reports) = (self.sections.iter().map(alert), self.overviews.iter().map(report));
        let (alerts, reports) = (alerts.collect::<Result<_>>()?, reports.collect::<Result<_>>()?);
        Ok(Json { start, end, notes: &self.notes, alerts, reports })
    }

    pub fn explain(&self, user: &str, format: Format) -> Result<()> {
        let (mut text, mut alerts) = (String::new(), Vec::new());
        for Section { verdict, letters, .. } in &self.sections {
            let ((conclusion, mut grounds), name) = (verdict.explain(user), &verdict.entry.name);
            let letter = letters.iter().find(|letter| letter.user == user);
            grounds.extend(letter.map(|letter| format!("mail: {}", outcome(letter, Mode::Foresee))));
            let _ = writeln!(text, "{name}: {user} is {conclusion}");
            text.extend(grounds.iter().map(|ground| format!("  {ground}\n")));
            alerts.push(
                json!({"name": name, "is_flagged": letter.is_some(), "conclusion": conclusion, "grounds": grounds}),
            );
        }
        match format {
            Format::Text => output::print(&printable(&text)),
            Format::Json => output::print_json(&json!({"user": user, "alerts": alerts})),
        }
    }
}

fn outcome(letter: &Letter, mode: Mode) -> String {
    let copies = letter.copies.iter().map(|copy| format!("a copy to {copy}"));
    let to = letter.to.iter().map(|to| format!("to {to}")).chain(copies).collect::<Vec<_>>().join(", ");
    match (&letter.reason, mode) {
        (Some(reason), _) => format!("not mailed: {reason}"),
        (None, Mode::Foresee) => "due".to_owned(),
        (None, _) if to.is_empty() => "not mailed, as asked".to_owned(),
        (None, Mode::Preview) => format!("would go {to}"),
        (None, Mode::Send) => format!("sent {to}"),
    }
}
