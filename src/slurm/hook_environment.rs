//! What Slurm tells a node's Prolog and Epilog, and SPANK's `job_prolog` and `job_epilog`.

use std::path::PathBuf;
use std::str::FromStr;

use crate::{Error, Result};

pub struct HookEnvironment {
    pub conf: Option<PathBuf>,
    pub cluster: Option<String>,
    pub node: Option<String>,
    pub job_id: u64,
    pub sluid: Option<String>,
    pub het_job_id: Option<u64>,
    /// In the epilog of a requeued job, already that of the next run.
    pub restart_count: u32,
    pub uid: Option<u32>,
    /// From Slurm 23.02. In a prolog, the end is that of the time limit.
    pub start_time: Option<i64>,
    pub end_time: Option<i64>,
    pub gpus: Vec<Allocated>,
    pub has_mps: bool,
}

pub struct Allocated {
    pub number: Number,
    /// Slurm gives it for MIG instances that it has detected.
    pub uuid: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    /// The position in the node's list of GPUs.
    Index(u32),
    /// Up to Slurm 20.11: the N of `/dev/nvidiaN`.
    Minor(u32),
}

fn text(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned()).filter(|value| !value.is_empty())
}

fn parse<T: FromStr>(name: &str, text: &str) -> Result<T> {
    text.parse().map_err(|_| Error::Parse(format!("{name} has {text:?}, which is not a number")))
}

fn number<T: FromStr>(name: &str) -> Result<Option<T>> {
    text(name).map(|value| parse(name, &value)).transpose()
}

impl HookEnvironment {
    pub fn read() -> Result<Self> {
        // The controller's scripts get no GPUs, and a job's tasks get those of its first node.
        let context = text("SLURM_SCRIPT_CONTEXT").or(text("SLURM_TASK_PID").map(|_| "a job".to_owned()));
        if let Some(context) = context.filter(|context| !context.ends_with("_slurmd")) {
            return Err(Error::NotFound(format!(
                "only a node's Prolog and Epilog are told the job's GPUs on that node, and this is {context}"
            )));
        }
        let no_job = || Error::NotFound("SLURM_JOB_ID is not set: this is not a Prolog or an Epilog".into());
        let time = |name| number(name).ok().flatten().filter(|time| *time > 0);
        Ok(Self {
            conf: std::env::var_os("SLURM_CONF").filter(|path| !path.is_empty()).map(PathBuf::from),
            cluster: text("SLURM_CLUSTER_NAME"),
            node: text("SLURMD_NODENAME"),
            job_id: number("SLURM_JOB_ID")?.ok_or_else(no_job)?,
            sluid: text("SLURM_JOB_SLUID"),
            het_job_id: number("SLURM_HET_JOB_ID")?,
            restart_count: number("SLURM_JOB_RESTART_COUNT")?.unwrap_or(0),
            uid: number("SLURM_JOB_UID")?,
            start_time: time("SLURM_JOB_START_TIME"),
            end_time: time("SLURM_JOB_END_TIME"),
            gpus: allocated()?,
            has_mps: text("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE").is_some(),
        })
    }
}

fn allocated() -> Result<Vec<Allocated>> {
    let visible = text("CUDA_VISIBLE_DEVICES").filter(|list| list != "NoDevFiles").unwrap_or_default();
    let (name, list, kind): (_, _, fn(u32) -> Number) = match text("SLURM_JOB_GPUS") {
        Some(list) => ("SLURM_JOB_GPUS", list, Number::Index),
        None => ("CUDA_VISIBLE_DEVICES", visible.clone(), Number::Minor),
    };
    let mut uuids =
        visible.split(',').map(|id| (id.starts_with("MIG-") || id.starts_with("GPU-")).then(|| id.to_owned()));
    let gpu = |entry| Ok(Allocated { number: kind(parse(name, entry)?), uuid: uuids.next().flatten() });
    list.split_terminator(',').map(gpu).collect()
}
