//! What an alert says for itself. Filters, ranking, tables, mail and history are the same for all.

use std::fmt;

use super::Person;
use super::figures::round;
use super::keys::Keys;
use super::run::Run;
use crate::slurm::accounting::Column;
use crate::table::Cell;

const PLACEHOLDERS: [&str; 8] = ["GREETING", "CLUSTER", "PARTITIONS", "DAYS", "TABLE", "JOBSTATS", "JOBID", "NUM-JOBS"];

pub struct Kind {
    /// Its flag, and a part of each entry's name.
    pub name: &'static str,
    pub about: &'static str,
    pub title: &'static str,
    pub(super) subject: &'static str,
    /// Of its violation logs.
    pub folder: &'static str,
    pub(super) report: Rows,
    pub(super) mail: Rows,
    pub(super) log: Rows,
    /// Placeholders that repeat a key: each with its key and its default.
    pub(super) settings: &'static [(&'static str, &'static str, Option<&'static str>)],
    /// The other placeholders of its own, which [`Rule::cell`] gives as `<NAME>`.
    pub(super) tags: &'static [&'static str],
    /// Keys of older examples, each with the key that it stands for.
    pub(super) renamed_keys: &'static [(&'static str, &'static str)],
    /// The default of `min_coverage`.
    pub(super) least_coverage: f64,
    pub(super) counts_cpu_jobs: bool,
    /// A saved file must have one column of each group.
    pub(super) columns: &'static [&'static [Column]],
    pub(super) read: fn(&mut Keys) -> Box<dyn Rule>,
}

/// A table's titles, between `|`.
#[derive(Clone, Copy)]
pub enum Rows {
    PerUser(&'static str),
    /// In sacct's order.
    PerJob(&'static str),
    /// By user, and then as the rule shows them.
    SortedJobs(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum In {
    Report,
    Mail,
    Log,
}

impl Kind {
    /// What most alerts have.
    pub(super) const USUAL: Self = Self {
        name: "",
        about: "",
        title: "",
        subject: "",
        folder: "",
        report: Rows::PerUser(""),
        mail: Rows::PerUser(""),
        log: Rows::PerUser(""),
        settings: &[],
        tags: &[],
        renamed_keys: &[],
        // The mail lists measured jobs, so it is true even where most of the user's hours are not.
        least_coverage: 0.1,
        counts_cpu_jobs: false,
        columns: &[],
        read: |_| unreachable!("each alert reads its own keys"),
    };

    pub(super) fn placeholders(&self) -> impl Iterator<Item = &'static str> {
        PLACEHOLDERS.into_iter().chain(self.tags.iter().copied()).chain(self.settings.iter().map(|(tag, ..)| *tag))
    }
}

pub trait Rule: Sync {
    /// What a job must be to count. `None` if a figure that this needs was not measured.
    fn test_job(&self, job: &Run, tests: &mut Tests) -> Option<()>;

    /// What a user's counted jobs must come to.
    fn test_user(&self, _user: &Person, _tests: &mut Tests) {}

    /// The columns and placeholders that are its own. For a user's row, `job` is the example.
    fn cell(&self, _title: &str, _user: &Person, _job: &Run, _shown_in: In) -> Option<Cell<'static>> {
        None
    }

    /// The GPU-seconds of a job that count, and by which users are ranked.
    fn gpu_seconds(&self, job: &Run) -> i64 {
        job.gpu_seconds()
    }

    /// By which the report is ordered, and the top users are picked.
    fn weight(&self, user: &Person) -> i64 {
        user.gpu_seconds
    }

    /// The jobs that a mail lists. The first is its example.
    fn shown<'a>(&self, jobs: &[&'a Run]) -> Vec<&'a Run> {
        jobs.to_vec()
    }
}

/// What failing a test keeps a user from.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Gate {
    #[default]
    Both,
    Mail,
    Report,
}

#[derive(Clone, Copy)]
pub enum Is {
    AtMost,
    Under,
    AtLeast,
    Over,
}

#[derive(Clone, Copy)]
pub struct Test {
    pub passes: bool,
    pub gate: Gate,
    what: &'static str,
    /// The value, the relation, the key and its limit.
    comparison: Option<(f64, Is, &'static str, f64)>,
}

#[derive(Default)]
pub struct Tests {
    /// That of the tests that are added next.
    pub gate: Gate,
    pub all: Vec<Test>,
}

/// A key and its value, if that is set.
#[derive(Clone, Copy)]
pub struct Limit(&'static str, pub Option<f64>);

impl Keys<'_> {
    pub fn limit(&mut self, key: &'static str, default: impl Into<Option<f64>>) -> Limit {
        Limit(key, self.number(key).or(default.into()))
    }

    pub fn needed_limit(&mut self, key: &'static str) -> Limit {
        Limit(key, Some(self.needed(key)))
    }

    /// With `show_all_users`, thresholds only decide who gets mail.
    pub fn threshold_gate(&mut self) -> Gate {
        if self.flag("show_all_users") == Some(true) { Gate::Mail } else { Gate::Both }
    }
}

impl Tests {
    pub fn compare(&mut self, what: &'static str, value: f64, is: Is, Limit(key, limit): Limit) {
        let Some(limit) = limit else { return };
        let passes = match is {
            Is::AtMost => value <= limit,
            Is::Under => value < limit,
            Is::AtLeast => value >= limit,
            Is::Over => value > limit,
        };
        self.all.push(Test { passes, gate: self.gate, what, comparison: Some((value, is, key, limit)) });
    }

    /// `what` ends the sentence "it must ...".
    pub fn require(&mut self, what: &'static str, passes: bool) {
        self.all.push(Test { passes, gate: self.gate, what, comparison: None });
    }

    /// Whether all that do not belong to `other` pass.
    pub fn pass_but_for(&self, other: Gate) -> bool {
        self.all.iter().all(|test| test.passes || test.gate == other)
    }
}

impl Test {
    /// With no value in it.
    pub fn demand(&self) -> String {
        let Some((_, is, key, limit)) = self.comparison else { return format!("it must {}", self.what) };
        let relation = ["at most", "under", "at least", "over"][is as usize];
        format!("{} must be {relation} {key} ({limit})", self.what)
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", if self.passes { "passes" } else { "fails" }, self.demand())?;
        self.comparison.map_or(Ok(()), |(value, _, _, limit)| {
            write!(f, ", and is {}", round(value, if round(value, 2) == limit { 5 } else { 2 }))
        })
    }
}
