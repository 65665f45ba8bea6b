//! A hook's job, and its GPUs on this node.

use super::presence;
use super::remembered::{Recalled, recall};
use crate::check::Inventory;
use crate::slurm::{Allocated, HookEnvironment, Number};
use crate::usage::{Claim, Device, Share};
use crate::{Result, Sysroot};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    pub claim: Claim,
    /// A sentence for each GPU that is gone.
    pub lost: Vec<String>,
    /// Why something is unknown.
    pub notes: Vec<String>,
}

impl Job {
    /// The job of the Prolog or Epilog that this process is. It writes nothing.
    pub fn of_this_hook(node: &Sysroot) -> Result<Self> {
        Self::learn(&HookEnvironment::read()?, node, false)
    }

    pub(super) fn learn(environment: &HookEnvironment, node: &Sysroot, may_write: bool) -> Result<Self> {
        let Recalled { inventory, is_edited, mut notes } = recall(environment, node, may_write);
        let mut gpus: Vec<_> = environment.gpus.iter().map(|gpu| device(gpu, &inventory)).collect();
        settle_shares(&mut gpus, environment, &inventory);
        if notes.is_empty() && gpus.iter().any(|gpu| gpu.device.is_none()) {
            let why = inventory.doubt.as_deref().unwrap_or("Slurm's files list fewer GPUs; run `gresky check`");
            notes.push(format!("its devices are unknown: {why}"));
        }
        let lost = presence::lost(&node.root, &gpus, &inventory, is_edited, &mut notes);
        let is_counted =
            gpus.iter().all(|gpu| gpu.share != Share::Unknown) && !(gpus.is_empty() && inventory.is_hidden);
        let claim = Claim {
            gresky_claim: Claim::FORMAT,
            cluster: environment.cluster.clone(),
            node: environment.node.clone().unwrap_or(inventory.node),
            job_id: environment.job_id,
            sluid: environment.sluid.clone(),
            het_job_id: environment.het_job_id,
            restart_count: environment.restart_count,
            uid: environment.uid,
            started: environment.start_time,
            gpu_count: is_counted.then(|| gpus.iter().filter(|gpu| gpu.share == Share::Whole).count() as u64),
            gpus,
            ..Claim::default()
        };
        Ok(Self { claim, lost, notes })
    }
}

fn device(allocated: &Allocated, inventory: &Inventory) -> Device {
    let (Number::Index(index) | Number::Minor(index)) = allocated.number;
    let is_it = |gpu: &&Device| match allocated.number {
        Number::Index(_) => gpu.index == index,
        Number::Minor(_) => gpu.device.as_deref().is_some_and(|file| presence::split_number(file).1 == Some(index)),
    };
    let mut gpu = inventory.gpus.iter().find(is_it).cloned().unwrap_or(Device { index, ..Device::default() });
    match &allocated.uuid {
        Some(uuid) if uuid.starts_with("MIG-") => gpu.mig.get_or_insert_default().uuid = Some(uuid.clone()),
        Some(uuid) => gpu.uuid = Some(uuid.clone()),
        None => {}
    }
    gpu
}

/// A job has either whole GPUs or shares, and its shards on a node are of one GPU unless the site allows more.
fn settle_shares(gpus: &mut [Device], environment: &HookEnvironment, inventory: &Inventory) {
    let has_too_many = gpus.len() > 1 && !inventory.spreads_shards && !inventory.gpus.is_empty();
    let share = match () {
        _ if environment.has_mps => Share::Shared,
        _ if has_too_many || gpus.iter().any(|gpu| gpu.share == Share::Whole) => Share::Whole,
        _ => Share::Unknown,
    };
    gpus.iter_mut().for_each(|gpu| gpu.share = share);
}
