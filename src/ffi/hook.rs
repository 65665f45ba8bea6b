//! Job hooks.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::boundary::{Strings, c_string, give, item, required};
use super::count::GRESKY_GPUS_UNKNOWN;
use super::status::{GRESKY_ERROR_FAILED, GRESKY_ERROR_GPU_LOST, fail, gresky_status, guard};
use crate::Sysroot;
use crate::hook::{self, Job, Log, Outcome};
use crate::usage::{Device, Share};

/// The job of a Prolog or an Epilog, and its GPUs on this node.
pub struct gresky_job {
    info: gresky_job_info,
    gpus: Vec<gresky_gpu>,
    _strings: Strings,
}

#[repr(C)]
pub struct gresky_job_info {
    /// The raw id: each task of an array, and each part of a heterogeneous job, has its own.
    pub job_id: u64,
    /// 0 if the job is not heterogeneous.
    pub het_job_id: u64,
    /// In the epilog of a requeued job, Slurm already gives that of the next run.
    pub restart_count: u32,
    /// (uint32_t)-1 if unknown.
    pub uid: u32,
    /// NULL if unknown.
    pub cluster: *const c_char,
    pub node: *const c_char,
    /// The GPUs as Slurm accounts them, or GRESKY_GPUS_UNKNOWN. A MIG instance is one, and a share is none.
    pub gpus: u64,
    /// The devices that the job has, in whole or in part.
    pub device_count: usize,
    /// Why a GPU of the job is gone, or NULL if none is.
    pub lost: *const c_char,
    /// What went wrong in learning the devices, or NULL.
    pub note: *const c_char,
}

/// How much of a device a job has. One of the GRESKY_SHARE_ constants.
pub type gresky_share = u32;
/// The GPU has shards, and Slurm shows a hook the same for a shard as for the whole.
pub const GRESKY_SHARE_UNKNOWN: gresky_share = 0;
pub const GRESKY_SHARE_WHOLE: gresky_share = 1;
pub const GRESKY_SHARE_SHARED: gresky_share = 2;

/// A string that is unknown is NULL.
#[repr(C)]
pub struct gresky_gpu {
    /// Its number in SLURM_JOB_GPUS. That is neither the N of /dev/nvidiaN nor nvidia-smi's number.
    pub index: u32,
    pub share: gresky_share,
    /// Slurm's type, in lower case.
    pub r#type: *const c_char,
    /// The first of its device files.
    pub device: *const c_char,
    /// The card's address, such as "0000:17:00.0".
    pub pci: *const c_char,
    /// The card's, also for a MIG instance.
    pub uuid: *const c_char,
    pub mig_uuid: *const c_char,
    /// 1 for a MIG instance, else 0.
    pub is_mig: u32,
}

impl gresky_job {
    fn new(Job { claim, lost, notes }: &Job) -> Self {
        let mut strings = Strings::default();
        let gpu = |gpu: &Device| gresky_gpu {
            index: gpu.index,
            share: match gpu.share {
                Share::Unknown => GRESKY_SHARE_UNKNOWN,
                Share::Whole => GRESKY_SHARE_WHOLE,
                Share::Shared => GRESKY_SHARE_SHARED,
            },
            r#type: strings.keep_or_null(gpu.model.as_deref()),
            device: strings.keep_or_null(gpu.device.as_deref()),
            pci: strings.keep_or_null(gpu.pci.as_deref()),
            uuid: strings.keep_or_null(gpu.uuid.as_deref()),
            mig_uuid: strings.keep_or_null(gpu.mig.as_ref().and_then(|mig| mig.uuid.as_deref())),
            is_mig: gpu.mig.is_some().into(),
        };
        let gpus: Vec<_> = claim.gpus.iter().map(gpu).collect();
        let info = gresky_job_info {
            job_id: claim.job_id,
            het_job_id: claim.het_job_id.unwrap_or(0),
            restart_count: claim.restart_count,
            uid: claim.uid.unwrap_or(u32::MAX),
            cluster: strings.keep_or_null(claim.cluster.as_deref()),
            node: strings.keep(&claim.node),
            gpus: claim.gpu_count.unwrap_or(GRESKY_GPUS_UNKNOWN),
            device_count: gpus.len(),
            lost: strings.keep_or_null(lost.first().map(|text| &**text)),
            note: strings.keep_or_null(notes.first().map(|text| &**text)),
        };
        Self { info, gpus, _strings: strings }
    }
}

/// Reads the job from the environment of a node's Prolog or Epilog, or of SPANK's job_prolog or job_epilog. Anywhere
/// else Slurm does not say which GPUs the job has here, and this is GRESKY_ERROR_NOT_FOUND. It asks no daemon and
/// writes no file. If Slurm's files cannot be read, it still gives each GPU's index.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_job_from_environment(job: Option<&mut MaybeUninit<Box<gresky_job>>>) -> gresky_status {
    guard(|| {
        required(job, "job")?.write(Box::new(gresky_job::new(&Job::of_this_hook(&Sysroot::default())?)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_job_describe(
    job: Option<&gresky_job>,
    info: Option<&mut MaybeUninit<*const gresky_job_info>>,
) -> gresky_status {
    guard(|| give(info, "info", &raw const required(job, "job")?.info))
}

/// `position` is below `device_count`.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_job_gpu(
    job: Option<&gresky_job>,
    position: usize,
    gpu: Option<&mut MaybeUninit<*const gresky_gpu>>,
) -> gresky_status {
    guard(|| give(gpu, "gpu", item(&required(job, "job")?.gpus, position)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_job_free(job: Option<Box<gresky_job>>) {
    drop(job);
}

/// Gets each line that a hook sends to syslog, with no newline.
pub type gresky_echo = Option<unsafe extern "C" fn(line: *const c_char)>;

unsafe fn run(hook: fn(&Sysroot) -> Log, echo: gresky_echo) -> gresky_status {
    guard(|| {
        let log = hook(&Sysroot::default());
        for (line, echo) in log.lines.iter().filter_map(|line| Some(line).zip(echo)) {
            unsafe { echo(c_string(&line.text).as_ptr()) };
        }
        match log.worst() {
            Some(line) if line.outcome == Outcome::GpuLost => Err(fail(GRESKY_ERROR_GPU_LOST, &line.text)),
            Some(line) if line.outcome == Outcome::Incomplete => Err(fail(GRESKY_ERROR_FAILED, &line.text)),
            _ => Ok(()),
        }
    })
}

/// A whole prolog: confirms that the job's GPUs are there, and writes its claim. Fail the prolog for
/// GRESKY_ERROR_GPU_LOST alone; any other failure has been logged, and the job should run. It works in a child
/// process, which it gives up after 5 seconds. `echo` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gresky_prolog(echo: gresky_echo) -> gresky_status {
    unsafe { run(hook::prolog, echo) }
}

/// A whole epilog: removes the job's claim, and logs its GPUs and GPU-hours. No failure is a reason to fail the
/// epilog. Otherwise as gresky_prolog.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gresky_epilog(echo: gresky_echo) -> gresky_status {
    unsafe { run(hook::epilog, echo) }
}
