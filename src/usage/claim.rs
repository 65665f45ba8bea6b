//! A job's claim on this node's GPUs. Its JSON is a stored format, which docs/hooks.md describes.

use serde::{Deserialize, Serialize};

use super::Exporters;
use crate::hardware::Vendor;

/// `None` is unknown.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Claim {
    pub(crate) gresky_claim: u32,
    pub cluster: Option<String>,
    pub node: String,
    /// The raw id: each task of an array, and each part of a heterogeneous job, has its own.
    pub job_id: u64,
    /// Slurm 26.05 names the job's cgroup by it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sluid: Option<String>,
    pub het_job_id: Option<u64>,
    pub restart_count: u32,
    pub uid: Option<u32>,
    /// In seconds since 1970.
    pub started: Option<i64>,
    /// The GPUs as Slurm accounts them: a MIG instance is one, and a share is none.
    pub gpu_count: Option<u64>,
    pub gpus: Vec<Device>,
    /// Where the prolog wrote, so that the epilog cleans up there even if the settings have changed.
    #[serde(default)]
    pub(crate) exporters: Exporters,
}

/// One entry of Slurm's list of a node's GPUs. `None` is unknown.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Device {
    /// Its number in `SLURM_JOB_GPUS`.
    pub index: u32,
    #[serde(rename = "type")]
    pub model: Option<String>,
    pub share: Share,
    /// The first of `files`.
    pub device: Option<String>,
    pub files: Vec<String>,
    pub vendor: Option<Vendor>,
    pub pci: Option<String>,
    /// The card's, also for a MIG instance.
    pub uuid: Option<String>,
    /// The card's number among those of its vendor, in PCI order, as nvidia-smi counts.
    pub card_index: Option<u32>,
    /// `None` for a whole card.
    pub mig: Option<Mig>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Mig {
    pub gpu_instance: Option<u32>,
    pub uuid: Option<String>,
}

/// How much of a device a job has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Share {
    /// Slurm shows a hook the same for a shard as for a whole GPU.
    #[default]
    Unknown,
    Whole,
    Shared,
}

impl Share {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Whole => "whole",
            Self::Shared => "shared",
        }
    }
}

impl Claim {
    pub(crate) const FORMAT: u32 = 1;

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// Whether each has the whole of one and the same device, which two running jobs cannot.
    pub(crate) fn contradicts(&self, other: &Self) -> bool {
        let is_whole = |gpu: &&Device| gpu.share == Share::Whole && !gpu.files.is_empty();
        let is_theirs = |gpu: &Device| other.gpus.iter().filter(is_whole).any(|theirs| theirs.files == gpu.files);
        self.node == other.node && self.gpus.iter().filter(is_whole).any(is_theirs)
    }
}
