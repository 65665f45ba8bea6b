//! What a job made of its allocation, from whichever source has it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use super::Store;
use super::jobstats::Decoder;
use super::record::{MIB, Record, Sums};
use crate::slurm::accounting::{Column, Job};
use crate::syntax::amount;

/// The share of a run that its samples must cover for their mean to stand for it.
const LEAST_COVERAGE: f64 = 0.5;
/// How far a node's clock may be behind the controller's.
const SKEW_SECONDS: i64 = 60;
const SHORT_SECONDS: i64 = 60;

/// `None` is unknown. Memory is in bytes. The CPUs and their memory are over all nodes.
#[derive(Default)]
pub struct Usage<'a> {
    pub nodes: Vec<NodeUsage<'a>>,
    /// How many GPUs the job is said to have had.
    pub gpu_count: Option<f64>,
    pub cpus: Option<f64>,
    pub cpu_seconds: Option<f64>,
    pub peak_memory: Option<f64>,
    pub memory_limit: Option<f64>,
    /// By `gresky sample`, and not by Jobstats.
    pub is_sampled: bool,
}

pub struct NodeUsage<'a> {
    pub name: Cow<'a, str>,
    pub gpus: Vec<GpuUsage<'a>>,
}

#[derive(Default)]
pub struct GpuUsage<'a> {
    pub name: Cow<'a, str>,
    /// The mean over the run, from 0 to 100.
    pub utilization: Option<f64>,
    pub peak_memory: Option<f64>,
    pub memory: Option<f64>,
    pub measured_seconds: Option<f64>,
    pub idle_seconds: Option<f64>,
    pub joules: Option<f64>,
}

impl Usage<'_> {
    /// `None` unless every GPU of the job is there.
    pub fn all_gpus(&self) -> Option<impl Iterator<Item = &GpuUsage<'_>> + Clone> {
        let gpus = self.nodes.iter().flat_map(|node| &node.gpus);
        let count = gpus.clone().count();
        let is_whole = self.nodes.iter().all(|node| !node.gpus.is_empty());
        (is_whole && count > 0 && self.gpu_count.is_none_or(|stated| stated == count as f64)).then_some(gpus)
    }

    /// Over all of its GPUs.
    pub fn mean_percent(&self) -> Option<f64> {
        let gpus = self.all_gpus()?;
        Some(gpus.clone().map(|gpu| gpu.utilization).sum::<Option<f64>>()? / gpus.count() as f64)
    }
}

/// Why a job has no measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lack {
    Running,
    Absent,
    TooShort,
    /// Some figure is missing or impossible.
    Partial,
    OtherText,
    LowerCase,
    Broken,
    Oversized,
}

impl Lack {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Running => "still running",
            Self::Absent => "no statistics",
            Self::TooShort => "too short to sample",
            Self::Partial => "figures missing or invalid, such as for MIG, NaN or too few samples",
            Self::OtherText => "other text in AdminComment",
            Self::LowerCase => "a payload that an old sacctmgr turned to lower case",
            Self::Broken => "a broken payload",
            Self::Oversized => "an oversized payload",
        }
    }
}

/// One run of a job, as Slurm tells of it.
pub(super) struct Stint {
    pub job: u64,
    pub span: Range<i64>,
    pub is_running: bool,
    /// 0 if they are unknown, or shares.
    pub gpus: u64,
}

impl Stint {
    pub fn has(&self, record: &Record) -> bool {
        (self.span.start - SKEW_SECONDS..self.span.end).contains(&record.start) && record.end > self.span.start
    }

    /// A claim lasts until the epilog. One that lasts longer than this has been charged with time that was not its job's.
    pub fn latest_end(&self) -> i64 {
        self.span.end + ((self.span.end - self.span.start) / 20).clamp(2 * SKEW_SECONDS, 1800)
    }

    pub fn usage<'a>(&self, mut records: Vec<Record<'a>>) -> Usage<'a> {
        records.sort_by(|one, other| (&one.node, Reverse(one.worth())).cmp(&(&other.node, Reverse(other.worth()))));
        records.dedup_by(|one, other| one.node == other.node);
        let (seconds, bytes) = (|ms: u64| ms as f64 / 1000.0, |mib: u64| mib as f64 * MIB as f64);
        let least = LEAST_COVERAGE * (self.span.end - self.span.start).max(1) as f64;
        let is_whole =
            self.gpus == 0 || records.iter().map(|record| record.gpus.len() as u64).sum::<u64>() == self.gpus;
        let node = |mut record: Record<'a>| {
            let is_own = self.is_running || record.end <= self.latest_end();
            let gpu = |sums: Sums<'a>| GpuUsage {
                utilization: (is_own && seconds(sums.measured_ms) >= least)
                    .then(|| 100.0 * sums.busy_ms as f64 / sums.measured_ms as f64),
                peak_memory: sums.peak_mib.map(bytes),
                memory: sums.size_mib.map(bytes),
                measured_seconds: Some(seconds(sums.measured_ms)),
                idle_seconds: (sums.measured_ms > 0).then(|| seconds(sums.idle_ms)),
                joules: sums.joules.map(|joules| joules as f64),
                name: sums.name,
            };
            NodeUsage { name: record.node, gpus: record.gpus.drain(..).map(gpu).collect() }
        };
        let sum = |figure: &dyn Fn(&Record) -> Option<f64>| {
            let covering =
                |record: &Record| figure(record).filter(|_| is_whole && (record.end - record.start) as f64 >= least);
            records.iter().map(covering).sum()
        };
        Usage {
            gpu_count: (self.gpus > 0).then_some(self.gpus as f64),
            cpu_seconds: sum(&|record| record.cpu_ms.map(seconds)),
            peak_memory: sum(&|record| record.peak_mib.map(bytes)),
            is_sampled: true,
            // Collected in place, they would be shrunk by realloc, for which the threads queue.
            nodes: records.drain(..).map(node).collect(),
            ..Usage::default()
        }
    }
}

/// Each thread needs its own.
#[derive(Default)]
pub struct Meter {
    jobstats: Decoder,
}

impl Meter {
    /// Jobstats' payload comes first, unless only the records have the GPUs' utilization.
    pub fn measure<'a>(&'a mut self, job: &Job, store: Option<&'a Store>) -> Result<Usage<'a>, Lack> {
        let payload =
            if job.is_running { Err(Lack::Running) } else { self.jobstats.decode(job.word(Column::AdminComment)) };
        let is_told = |usage: &Usage| usage.mean_percent().is_some();
        let Some(store) = store.filter(|_| job.held.is_any() && !payload.as_ref().is_ok_and(is_told)) else {
            return payload;
        };
        match (sampled(job, store), payload) {
            (Some(usage), _) if is_told(&usage) => Ok(usage),
            (_, Err(Lack::Absent)) if job.seconds < SHORT_SECONDS => Err(Lack::TooShort),
            (Some(usage), Err(_)) => Ok(usage),
            (_, payload) => payload,
        }
    }
}

fn sampled<'a>(job: &Job, store: &'a Store) -> Option<Usage<'a>> {
    let id = amount::number(job.word(Column::JobIdRaw)).or_else(|| amount::number(job.id()))?;
    let stint = Stint { job: id, span: job.span.clone()?, is_running: job.is_running, gpus: job.held.gpus() as u64 };
    let records = Some(store.find(job.word(Column::Cluster), &stint)).filter(|records| !records.is_empty())?;
    let usage = stint.usage(records);
    // Only nodes with a GPU of the job keep a record.
    let has_all_nodes = job.nodes().is_none_or(|nodes| nodes == usage.nodes.len() as u64);
    Some(Usage {
        cpus: job.cpus().map(|cpus| cpus as f64),
        memory_limit: job.memory(),
        cpu_seconds: usage.cpu_seconds.filter(|_| has_all_nodes),
        peak_memory: usage.peak_memory.filter(|_| has_all_nodes),
        ..usage
    })
}
