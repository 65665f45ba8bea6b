//! What a job made of its allocation, from whichever source has it.

use super::jobstats::Decoder;
use crate::slurm::accounting::{Column, Job};

/// `None` is unknown. Memory is in bytes.
#[derive(Default)]
pub struct Usage<'a> {
    pub nodes: Vec<NodeUsage<'a>>,
    /// How many GPUs the source says that the job had.
    pub gpu_count: Option<f64>,
}

#[derive(Default)]
pub struct NodeUsage<'a> {
    pub name: &'a str,
    pub cpus: Option<f64>,
    pub cpu_seconds: Option<f64>,
    pub peak_memory: Option<f64>,
    pub memory_limit: Option<f64>,
    pub gpus: Vec<GpuUsage>,
}

#[derive(Default)]
pub struct GpuUsage {
    /// The mean over the run, from 0 to 100.
    pub utilization: Option<f64>,
    pub peak_memory: Option<f64>,
    pub memory: Option<f64>,
}

impl Usage<'_> {
    /// `None` unless every GPU of the job is there.
    pub fn all_gpus(&self) -> Option<impl Iterator<Item = &GpuUsage> + Clone> {
        let gpus = self.nodes.iter().flat_map(|node| &node.gpus);
        let count = gpus.clone().count();
        let is_whole = self.nodes.iter().all(|node| !node.gpus.is_empty());
        (is_whole && count > 0 && self.gpu_count.is_none_or(|stated| stated == count as f64)).then_some(gpus)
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
            Self::Partial => "figures missing or invalid, such as for MIG or NaN",
            Self::OtherText => "other text in AdminComment",
            Self::LowerCase => "a payload that an old sacctmgr turned to lower case",
            Self::Broken => "a broken payload",
            Self::Oversized => "an oversized payload",
        }
    }
}

/// Each thread needs its own.
#[derive(Default)]
pub struct Meter {
    jobstats: Decoder,
}

impl Meter {
    pub fn measure(&mut self, job: &Job) -> Result<Usage<'_>, Lack> {
        if job.is_running { Err(Lack::Running) } else { self.jobstats.decode(job.word(Column::AdminComment)) }
    }
}
