//! Reads an NVIDIA card through NVML. Its own numbers for the cards are never used: they are not Slurm's.

use std::time::SystemTime;

use foldhash::HashMap;
use nvml_wrapper::enums::device::UsedGpuMemory;
use nvml_wrapper::enums::gpm::GpmMetricId;
use nvml_wrapper::error::{NvmlError, nvml_sym, nvml_try};
use nvml_wrapper::gpm::{GpmSample, gpm_metrics_get};
use nvml_wrapper::{Device, Nvml};

use super::cgroup::job_of;
use super::gauge::{Reading, Wanted};
use crate::Root;
use crate::usage::Mig;

/// What the last reading of one of a job's GPUs left for the next.
enum Mark<'a> {
    Counters(GpmSample<'a>),
    Microseconds(u64),
}

pub struct Nvidia<'a> {
    nvml: &'a Nvml,
    /// By Slurm's number for the GPU, and by the job if several share it.
    marks: HashMap<(u32, u64), Mark<'a>>,
}

/// Far more than a node has GPUs and shards. The marks of jobs that have ended go when there are this many.
const MAX_MARKS: usize = 4096;

impl<'a> Nvidia<'a> {
    pub fn new(nvml: &'a Nvml) -> Self {
        Self { nvml, marks: HashMap::default() }
    }

    pub fn read(&mut self, wanted: &Wanted, root: &Root) -> Result<Reading, String> {
        let (name, card) = match (&wanted.gpu.uuid, &wanted.gpu.pci) {
            (Some(uuid), _) => (uuid, self.nvml.device_by_uuid(&**uuid)),
            (_, Some(pci)) => (pci, self.nvml.device_by_pci_bus_id(&**pci)),
            _ => return Err("a claim names no card; run `gresky check`".into()),
        };
        if self.marks.len() >= MAX_MARKS {
            self.marks.clear();
        }
        let reading = card.and_then(|card| match (&wanted.gpu.mig, wanted.is_shared) {
            (None, false) => whole(&card),
            (None, true) => self.share(&card, wanted, root),
            (Some(mig), false) => Ok(self.instance(&card, mig, wanted)),
            (Some(_), true) => Ok(Reading::default()),
        });
        reading.map_err(|error| format!("{name}: {error}"))
    }

    /// Only Hopper and later cards count an instance's activity.
    fn instance(&mut self, card: &Device<'a>, mig: &Mig, wanted: &Wanted) -> Reading {
        let Some(id) = mig.gpu_instance else { return Reading::default() };
        let mut instances = (0..card.mig_device_count().unwrap_or(0)).flat_map(|index| card.mig_device_by_index(index));
        let memory = instances.find(|own| instance_id(own).ok() == Some(id)).and_then(|own| own.memory_info().ok());
        let percent = card.gpm_mig_sample(id).ok().and_then(|counters| {
            let key = (wanted.gpu.index, wanted.job);
            let metrics = match self.marks.get(&key) {
                Some(Mark::Counters(before)) => {
                    gpm_metrics_get(self.nvml, before, &counters, &[GpmMetricId::GraphicsUtil]).ok()
                }
                _ => None,
            };
            self.marks.insert(key, Mark::Counters(counters));
            Some(metrics?.pop()?.ok()?.value)
        });
        let (used_bytes, all_bytes) = memory.map(|memory| (memory.used, memory.total)).unzip();
        Reading { percent, used_bytes, all_bytes, watts: None }
    }

    /// By the job's processes. A process of no known job, such as an MPS server, may be working for this one.
    fn share(&mut self, card: &Device, wanted: &Wanted, root: &Root) -> Result<Reading, NvmlError> {
        let own = |pid: u32, amount: u64| Some(if wanted.cgroups.contains(&job_of(pid, root)?) { amount } else { 0 });
        let held = card.running_compute_processes()?.into_iter().map(|process| match process.used_gpu_memory {
            UsedGpuMemory::Used(bytes) => own(process.pid, bytes),
            UsedGpuMemory::Unavailable => None,
        });
        let memory = Reading {
            used_bytes: held.sum(),
            all_bytes: card.memory_info().ok().map(|memory| memory.total),
            ..Reading::default()
        };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
        let Some(Mark::Microseconds(since)) =
            self.marks.insert((wanted.gpu.index, wanted.job), Mark::Microseconds(now))
        else {
            return Ok(memory);
        };
        let samples = match card.process_utilization_stats(since) {
            // This is also its answer where it has not looked yet, so the card must be idle too.
            Err(NvmlError::NotFound) if card.utilization_rates()?.gpu == 0 => Vec::new(),
            Err(NvmlError::NotFound | NvmlError::NotSupported) => return Ok(memory),
            samples => samples?,
        };
        let percent =
            samples.iter().filter(|sample| sample.sm_util > 0).map(|sample| own(sample.pid, sample.sm_util.into()));
        Ok(Reading { percent: percent.sum::<Option<u64>>().map(|percent| percent.min(100) as f64), ..memory })
    }
}

fn whole(card: &Device) -> Result<Reading, NvmlError> {
    let (used_bytes, all_bytes) = card.memory_info().ok().map(|memory| (memory.used, memory.total)).unzip();
    Ok(Reading {
        percent: Some(card.utilization_rates()?.gpu.into()),
        used_bytes,
        all_bytes,
        watts: card.power_usage().ok().map(|milliwatts| f64::from(milliwatts) / 1000.0),
    })
}

#[allow(unsafe_code)]
fn instance_id(instance: &Device) -> Result<u32, NvmlError> {
    let (ask, mut id) = (nvml_sym(instance.nvml().lib().nvmlDeviceGetGpuInstanceId.as_ref())?, 0);
    // SAFETY: the handle is NVML's own and still open, and the call writes one integer.
    nvml_try(unsafe { ask(instance.handle(), &mut id) }).map(|()| id)
}
