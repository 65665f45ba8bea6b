//! A verdict's tables and mail, from the columns and placeholders that all alerts share and those of its rule.

use std::collections::BTreeSet;

use super::figures::{figure, fine_under, hours, tenths, whole};
use super::rule::{In, Rows};
use super::run::Run;
use super::{Body, Person, Verdict};
use crate::table::{Cell, Column, Table};

const PER_FLAGGED_USER: Rows = Rows::PerUser("Rank|User|GPU-Hours|Jobs");

pub fn columns(titles: &'static str) -> Vec<Column> {
    titles.split('|').map(Column::titled).collect()
}

/// The first few, and a `+` if there are more.
pub fn ids(jobs: &[&Run], most: usize) -> String {
    jobs.iter().take(most).map(|job| &*job.id).collect::<Vec<_>>().join(",") + if jobs.len() > most { "+" } else { "" }
}

impl Run {
    pub(super) fn cell(&self, title: &str) -> Option<Cell<'_>> {
        let labels = &self.labels;
        Some(match title {
            "JobID" | "<JOBID>" => (*self.id).into(),
            "User" => (*labels.user).into(),
            "Cluster" => (*labels.cluster).into(),
            "Partition" => (*labels.partition).into(),
            "QOS" => (*labels.qos).into(),
            "State" => self.state().1.into(),
            "GPUs" => whole(self.gpus),
            "Nodes" => whole(self.nodes),
            "Cores" | "CPU-Cores" => whole(self.cores),
            "Seconds" => Cell::Count(self.seconds),
            "Hours" => fine_under(5.0, self.hours(), ""),
            "GPUs-per-Node" => tenths(f64::from(self.gpus) / f64::from(self.nodes), ""),
            "Cores-per-GPU" => tenths(self.per_gpu(self.cores), ""),
            "GPU-Eff" => {
                let load = self.load()?;
                let percent = 100.0 * load.busy_seconds / (self.seconds as f64 * f64::from(load.gpus));
                figure(super::figures::round(percent, 1), 0, "%")
            }
            "CPU-Eff" => fine_under(5.0, self.figures()?.cpu_percent?, "%"),
            "Unmeasured" => self.figures.as_ref().err()?.reason().into(),
            "<JOBSTATS>" if self.figures()?.is_sampled => format!("    $ gresky usage {}", self.id).into(),
            "<JOBSTATS>" => format!("    $ jobstats {}", self.id).into(),
            _ => return None,
        })
    }
}

impl Person<'_> {
    pub(super) fn gpu_hours(&self) -> f64 {
        hours(self.gpu_seconds)
    }

    fn cell(&self, title: &str) -> Option<Cell<'static>> {
        Some(match title {
            "Rank" => whole(self.place),
            "Jobs" | "<NUM-JOBS>" => whole(self.jobs.len() as f64),
            "GPU-Hours" | "<GPU-HOURS>" => whole(self.gpu_hours()),
            "Partition(s)" | "<PARTITIONS>" => {
                Vec::from_iter(self.jobs.iter().map(|job| &*job.labels.partition).collect::<BTreeSet<_>>())
                    .join(",")
                    .into()
            }
            _ => return None,
        })
    }
}

/// Gives the cell that says how often a user has had this mail.
pub type Emails<'a> = &'a mut dyn FnMut(&str) -> Cell<'static>;

impl<'a> Verdict<'a> {
    fn cell(&self, title: &str, person: &Person, job: &'a Run, shown_in: In) -> Cell<'a> {
        let own = self.entry.rule.cell(title, person, job, shown_in);
        own.or_else(|| person.cell(title)).or_else(|| job.cell(title)).unwrap_or(Cell::None)
    }

    fn table<'p>(
        &self,
        rows: Rows,
        shown_in: In,
        people: impl Iterator<Item = &'p Person<'a>>,
        emails: Emails,
    ) -> Table<'a>
    where
        'a: 'p,
    {
        let (Rows::PerUser(titles) | Rows::PerJob(titles) | Rows::SortedJobs(titles)) = rows;
        let mut pairs = Vec::new();
        for person in people {
            let (jobs, sent) = (self.entry.rule.shown(&person.jobs), emails(person.name));
            let count = if matches!(rows, Rows::PerUser(_)) { 1 } else { jobs.len() };
            pairs.extend(jobs.into_iter().take(count).map(|job| (person, job, sent.clone())));
        }
        match rows {
            Rows::PerUser(_) => {}
            Rows::PerJob(_) => pairs.sort_by_key(|(_, job, _)| job.offset),
            Rows::SortedJobs(_) => pairs.sort_by_key(|(person, ..)| person.name),
        }
        let row = |(person, job, sent): (&Person, &'a Run, Cell<'a>)| {
            titles
                .split('|')
                .map(|title| if title == "Emails?" { sent.clone() } else { self.cell(title, person, job, shown_in) })
                .collect()
        };
        Table::new(columns(titles), pairs.into_iter().map(row).collect())
    }

    /// For the admins.
    pub fn report(&self, emails: Emails) -> Table<'a> {
        self.table(self.entry.kind.report, In::Report, self.listed(), emails)
    }

    /// A row for each user who is due a mail.
    pub fn flagged_table(&self, emails: Emails) -> Table<'a> {
        let rows = Some(self.entry.kind.report).filter(|rows| matches!(rows, Rows::PerUser(_)));
        self.table(rows.unwrap_or(PER_FLAGGED_USER), In::Report, self.flagged(), emails)
    }

    /// What a mail adds to the user's violation log.
    pub(super) fn log_table(&self, person: &Person<'a>) -> Table<'a> {
        self.table(self.entry.kind.log, In::Log, [person].into_iter(), &mut |_| Cell::None)
    }

    /// `lay_out` gives a table's text.
    pub fn letter(&self, person: &Person<'a>, greeting: &str, days: i64, lay_out: &dyn Fn(&Table) -> String) -> Body {
        let (entry, example) = (self.entry, self.entry.rule.shown(&person.jobs)[0]);
        entry.template.fill(|tag| {
            let setting = entry.settings.iter().find(|(own, _)| *own == tag).map(|(_, value)| value.clone());
            match (tag, self.cell(&format!("<{tag}>"), person, example, In::Mail)) {
                ("GREETING", _) => greeting.to_owned(),
                ("CLUSTER", _) => entry.cluster.clone(),
                ("DAYS", _) => days.to_string(),
                ("TABLE", _) => {
                    let table =
                        lay_out(&self.table(entry.kind.mail, In::Mail, [person].into_iter(), &mut |_| Cell::None));
                    table.lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
                }
                (_, Cell::Figure(number, unit)) => format!("{number}{unit}"),
                (_, Cell::Text(text)) => crate::syntax::text::printable(&text).into_owned(),
                _ => setting.unwrap_or_default(),
            }
        })
    }
}
