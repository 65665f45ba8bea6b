//! Turns one thread's share of the records into runs.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::figures::Figures;
use super::run::{Labels, Run, STATES, Waiting};
use super::{Config, Selection};
use crate::Result;
use crate::slurm::accounting::{Column, Job};
use crate::usage::meter::{Lack, Meter};

pub struct Terms<'a> {
    pub selection: &'a Selection<'a>,
    pub config: &'a Config,
    pub window: Range<i64>,
    pub has_names: bool,
    pub with_nodes: bool,
    /// Whether the account and the QOS matter. Fewer labels make fewer kinds of job, which then stay in the cache.
    pub with_all_labels: bool,
}

/// What is wanted of the jobs that have these labels.
pub struct Wanted {
    pub labels: Arc<Labels>,
    is_kept: bool,
    /// From how many seconds on its measurement is needed, without GPUs and with them.
    measured_from: [f64; 2],
}

#[derive(Default)]
pub struct Part {
    pub runs: Vec<Run>,
    pub waiting: Vec<Waiting>,
    pub kinds: HashMap<Vec<u8>, Wanted>,
    pub last_moment: Option<i64>,
    pub odd_names: u64,
    key: Vec<u8>,
    meter: Meter,
}

impl Terms<'_> {
    fn labels<'j>(&self, job: &Job<'j>) -> [&'j [u8]; 5] {
        let more = |column| if self.with_all_labels { job.word(column) } else { b"" };
        [
            job.word(Column::User),
            job.word(Column::Cluster),
            job.word(Column::Partition),
            more(Column::Account),
            more(Column::Qos),
        ]
    }

    fn wanted(&self, job: &Job) -> Wanted {
        let Self { selection, config, .. } = self;
        let [user, cluster, partition, account, qos] =
            self.labels(job).map(|label| String::from_utf8_lossy(label).into_owned());
        let is_selected = (cluster.is_empty() || selection.has_cluster(&cluster))
            && (selection.partitions.is_empty() || selection.partitions.contains(&partition));
        let partition = config.renamings.get(&partition).cloned().unwrap_or(partition);
        let labels = Labels { user, cluster, partition, account, qos };
        let mut is_kept = !selection.overviews.is_empty() || selection.explained == Some(&labels.user);
        let is_shown = selection.overviews.iter().any(|overview| overview.shows_efficiency);
        let mut measured_from = [f64::INFINITY, if is_shown { 0.0 } else { f64::INFINITY }];
        for entry in config.entries.iter().filter(|entry| entry.bars(&labels).is_none()) {
            is_kept = true;
            // A job's nodes are in its measurement.
            let least = if entry.nodes.is_some() { 0.0 } else { entry.least_seconds };
            let with_cpu_jobs = entry.nodes.is_some() || entry.kind.counts_cpu_jobs;
            measured_from[usize::from(!with_cpu_jobs)..].iter_mut().for_each(|from| *from = from.min(least));
        }
        Wanted { labels: Arc::new(labels), is_kept: is_kept && is_selected, measured_from }
    }
}

impl Part {
    pub fn add(&mut self, job: &Job, terms: &Terms) -> Result<()> {
        let (window, span) = (&terms.window, job.span.as_ref());
        if span.is_some_and(|span| span.end < window.start || span.start > window.end) {
            return Ok(());
        }
        self.last_moment = self.last_moment.max(job.last_moment()?);
        self.key.clear();
        for label in terms.labels(job) {
            self.key.extend_from_slice(label);
            self.key.push(0);
        }
        let wanted = match self.kinds.get(&self.key) {
            Some(wanted) => wanted,
            None => self.kinds.entry(self.key.clone()).or_insert(terms.wanted(job)),
        };
        if !wanted.is_kept {
            return Ok(());
        }
        let before =
            span.filter(|_| terms.selection.is_strict).map_or(0, |span| window.start.saturating_sub(span.start).max(0));
        let (seconds, gpus, name) =
            (job.stated_seconds()?.unwrap_or(job.seconds) - before, job.held.gpus() as u32, job.text(Column::JobName));
        let is_measured = seconds > 0 && seconds as f64 >= wanted.measured_from[usize::from(gpus > 0)];
        let usage = if is_measured { self.meter.measure(job, terms.selection.store) } else { Err(Lack::Absent) };
        let count = |count: Option<u64>| count.and_then(|count| count.try_into().ok()).unwrap_or(0);
        let state = job.word(Column::State);
        let is_state = |(full, _): &(&str, &str)| {
            state.get(..full.len()).is_some_and(|start| start.eq_ignore_ascii_case(full.as_bytes()))
        };
        let run = Run {
            offset: job.offset,
            labels: wanted.labels.clone(),
            id: String::from_utf8_lossy(job.id()).into(),
            seconds,
            end: span.map_or(i64::MAX, |span| span.end),
            limit: job.limit().and_then(|limit| limit.try_into().ok()),
            gpus,
            cores: count(job.cpus()),
            nodes: count(job.nodes()),
            state: STATES.iter().position(is_state).unwrap_or(STATES.len()) as u8,
            is_interactive: terms
                .has_names
                .then(|| name.starts_with(b"interactive") || name.starts_with(b"sys/dashboard")),
            is_running: job.is_running,
            figures: usage.map(|usage| Box::new(Figures::of(&usage, seconds, terms.with_nodes))),
        };
        self.odd_names += u64::from(std::str::from_utf8(name).is_err());
        if seconds > 0 {
            self.runs.push(run);
        } else if let Some((submitted, eligible)) = job.time(Column::Submit).zip(job.time(Column::Eligible))
            && job.is_pending()
        {
            self.waiting.push(Waiting { run, submitted, eligible });
        }
        Ok(())
    }
}
