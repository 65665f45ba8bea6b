//! Use by the things that a bill is grouped by, and by those that its prices depend on.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use super::{Billing, Per, Window};
use crate::slurm::accounting::{Column, Dump, Held, Job};
use crate::usage::Store;
use crate::usage::meter::Meter;
use crate::{Error, Result};

const MAX_CACHED_COMMENTS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum By {
    Account,
    User,
    /// From the job's Comment, or else its WCKey
    Project,
    Partition,
    Qos,
    /// The GPU type, with each MIG profile and shards apart
    Type,
}

impl By {
    fn column(self) -> Option<Column> {
        match self {
            Self::Account => Some(Column::Account),
            Self::User => Some(Column::User),
            Self::Partition => Some(Column::Partition),
            Self::Qos => Some(Column::Qos),
            Self::Project | Self::Type => None,
        }
    }
}

pub struct Grouping<'a> {
    pub(super) by: Vec<By>,
    pub(super) per: Option<Per>,
    pub(super) billing: Option<&'a Billing>,
    price_columns: Vec<Column>,
    project_columns: Vec<Column>,
    store: Option<&'a Store>,
}

impl<'a> Grouping<'a> {
    pub fn new(by: &[By], per: Option<Per>, billing: &'a Billing) -> Self {
        let by: Vec<_> =
            by.iter().enumerate().filter(|(index, each)| !by[..*index].contains(each)).map(|(_, each)| *each).collect();
        let project_columns = if by.contains(&By::Project) { billing.project_columns() } else { Vec::new() };
        Self { by, per, billing: Some(billing), price_columns: billing.price_columns(), project_columns, store: None }
    }

    /// For the efficiency of the jobs that have no payload from Jobstats.
    #[must_use]
    pub fn with_records(self, store: Option<&'a Store>) -> Self {
        Self { store, ..self }
    }

    pub(super) fn by_type() -> Self {
        Self {
            by: Vec::new(),
            per: None,
            billing: None,
            price_columns: Vec::new(),
            project_columns: Vec::new(),
            store: None,
        }
    }

    pub(super) fn require_columns(&self, dump: &Dump) -> Result<()> {
        let plain = self
            .by
            .iter()
            .filter_map(|by| by.column())
            .chain(self.price_columns.iter().copied())
            .map(|column| vec![column]);
        let others = [self.project_columns.clone(), self.per.map_or(Vec::new(), |_| vec![Column::Start, Column::End])];
        plain
            .chain(others)
            .filter(|columns| !columns.is_empty())
            .try_for_each(|columns| dump.require(&columns, "this bill needs"))
    }
}

/// The use at one price in one row of a bill.
pub(super) struct Charge<'a> {
    pub row: RowKey<'a>,
    pub model: Cow<'a, str>,
    /// These two are empty unless a price depends on them.
    pub partition: Cow<'a, str>,
    pub qos: Cow<'a, str>,
    pub seconds: Held,
    pub measured: Measured,
}

/// A period, and a label for each of the grouping's `by`. A bill may have a million rows, so they are packed: with a NUL
/// between them, and each after whether it is empty, so that use with no project sorts last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowKey<'a>(&'a [u8]);

impl<'a> RowKey<'a> {
    pub fn parts(self) -> impl Iterator<Item = &'a [u8]> {
        self.0.split(|byte| *byte == 0).map(|part| &part[1..])
    }
}

/// A NUL of its own would end it.
fn pack(text: &[u8], key: &mut Vec<u8>) {
    key.extend(text.iter().map(|byte| *byte.max(&1)));
}

/// GPU-seconds of the jobs whose utilization is known.
#[derive(Clone, Copy, Default)]
pub(super) struct Measured {
    pub seconds: i64,
    /// Their share that was not busy, in thousandths, so that the sum does not depend on the order.
    pub idle_ms: i64,
}

impl std::ops::AddAssign for Measured {
    fn add_assign(&mut self, other: Self) {
        (self.seconds, self.idle_ms) =
            (self.seconds.saturating_add(other.seconds), self.idle_ms.saturating_add(other.idle_ms));
    }
}

#[derive(Default)]
pub(super) struct Charges {
    /// By the row, the type, the partition and the QOS, with a NUL between them.
    all: HashMap<Box<[u8]>, (Held, Measured)>,
    /// The ones met so far, in order.
    periods: Vec<(Window, String)>,
    projects: HashMap<Box<[u8]>, Box<[u8]>>,
    key: Vec<u8>,
    model: Vec<u8>,
    project: Vec<u8>,
    meter: Option<Meter>,
    /// The present job's mean utilization.
    percent: Option<f64>,
}

impl Charges {
    pub fn merge(&mut self, other: Self) {
        for (key, (seconds, measured)) in other.all {
            let own = self.all.entry(key).or_default();
            own.0 += seconds;
            own.1 += measured;
        }
    }

    pub fn each(&self) -> impl Iterator<Item = Charge<'_>> {
        self.all.iter().filter(|(_, (seconds, _))| seconds.is_any()).map(|(key, (seconds, measured))| {
            let mut parts = key.rsplitn(4, |byte| *byte == 0);
            let [qos, partition, model] = [(); 3].map(|()| String::from_utf8_lossy(parts.next().unwrap_or_default()));
            let row = RowKey(parts.next().unwrap_or_default());
            Charge { row, model, partition, qos, seconds: *seconds, measured: *measured }
        })
    }

    pub fn add(&mut self, job: &Job, span: Option<Range<i64>>, seconds: i64, grouping: &Grouping) -> Result<()> {
        self.find_project(job, grouping)?;
        let may_be_known =
            grouping.billing.is_some() && (grouping.store.is_some() || !job.word(Column::AdminComment).is_empty());
        let usage = may_be_known.then(|| self.meter.get_or_insert_default().measure(job, grouping.store).ok());
        self.percent = usage.flatten().and_then(|usage| usage.mean_percent());
        let Some((per, mut span)) = grouping.per.zip(span) else { return self.add_part(job, None, seconds, grouping) };
        Window { start: span.start, end: span.end + 1 }.validate()?;
        while !span.is_empty() {
            let index = self.periods.partition_point(|(period, _)| period.end <= span.start);
            if self.periods.get(index).is_none_or(|(period, _)| period.start > span.start) {
                self.periods.insert(index, per.around(span.start));
            }
            let end = self.periods[index].0.end.min(span.end);
            self.add_part(job, Some(index), end - span.start, grouping)?;
            span.start = end;
        }
        Ok(())
    }

    fn add_part(&mut self, job: &Job, period: Option<usize>, seconds: i64, grouping: &Grouping) -> Result<()> {
        let Self { all, periods, key, model, project, percent, .. } = self;
        let period = period.map_or("", |index| &periods[index].1);
        job.for_each_holding(|holding| {
            key.clear();
            model.clear();
            holding.write_name(model);
            let label = |by: &By| {
                by.column().map_or(if *by == By::Type { &model[..] } else { &project[..] }, |own| job.word(own))
            };
            for label in [period.as_bytes()].into_iter().chain(grouping.by.iter().map(label)) {
                key.push(1 + u8::from(label.is_empty()));
                pack(label, key);
                key.push(0);
            }
            pack(model, key);
            for column in [Column::Partition, Column::Qos] {
                key.push(0);
                pack(if grouping.price_columns.contains(&column) { job.word(column) } else { b"" }, key);
            }
            let (sum, measured) = match all.get_mut(&key[..]) {
                Some(sums) => sums,
                None => all.entry(key[..].into()).or_default(),
            };
            let mut held = Held::default();
            held.0[holding.kind as usize] = holding.count as i64;
            *sum += held.times(seconds);
            if let Some(percent) = percent {
                let seconds = held.gpus() * seconds;
                *measured += Measured { seconds, idle_ms: (seconds as f64 * 10.0 * (100.0 - *percent)).round() as i64 };
            }
        })
    }

    fn find_project(&mut self, job: &Job, grouping: &Grouping) -> Result<()> {
        self.project.clear();
        let Some(billing) = grouping.billing else { return Ok(()) };
        for column in &grouping.project_columns {
            let [text, other] = job.readings(*column);
            let find = |text: &[u8]| -> Box<[u8]> {
                match column {
                    // Slurm marks a user's default key with a star.
                    Column::WcKey => text.strip_prefix(b"*").unwrap_or(text).trim_ascii().into(),
                    _ => billing.project_in(&String::from_utf8_lossy(text)).unwrap_or_default().as_bytes().into(),
                }
            };
            if text != other && find(text) != find(other) {
                return Err(Error::Ambiguous(
                    "its name or its comment holds the delimiter, so its project is unclear; bill live, or save the output with --json".into(),
                ));
            }
            match self.projects.get(text).filter(|_| *column == Column::Comment) {
                Some(project) => self.project.extend_from_slice(project),
                None => {
                    self.project.extend(find(text));
                    if *column == Column::Comment && self.projects.len() < MAX_CACHED_COMMENTS {
                        self.projects.insert(text.into(), self.project[..].into());
                    }
                }
            }
            if !self.project.is_empty() {
                break;
            }
        }
        Ok(())
    }
}
