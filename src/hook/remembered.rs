//! The node's list of GPUs, kept from one prolog to the next.
//!
//! slurmd numbers the GPUs when it starts, and keeps those numbers if a card is then lost or a file is edited. So must
//! we. It also spares each prolog the whole cluster's files, and the driver.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::presence::file_fault;
use crate::check::{HardwareSource, Inventory, Nodes, Request};
use crate::hardware::Vendor;
use crate::slurm::HookEnvironment;
use crate::usage::Device;
use crate::{Result, Sysroot, public_file};

const FOLDER: &str = "/run/gresky/nodes";

pub(super) struct Recalled {
    /// Empty if nothing is known.
    pub inventory: Inventory,
    /// Whether it is from files that slurmd may not have read, and names devices that are not there.
    pub is_edited: bool,
    pub notes: Vec<String>,
}

#[derive(Deserialize, Serialize)]
struct Memory {
    gresky: String,
    conf: Option<PathBuf>,
    slurmd: Option<Stamp>,
    sources: Vec<Option<Stamp>>,
    inventory: Inventory,
}

/// When a file last changed, and its inode. No tool sets this time back.
#[derive(Clone, Copy, PartialEq, PartialOrd, Deserialize, Serialize)]
struct Stamp(i64, i64, u64);

fn stamp(path: impl AsRef<Path>) -> Option<Stamp> {
    fs::metadata(path).ok().map(|file| Stamp(file.ctime(), file.ctime_nsec(), file.ino()))
}

impl Memory {
    fn new(inventory: Inventory, environment: &HookEnvironment, node: &Sysroot) -> Self {
        Self {
            gresky: env!("CARGO_PKG_VERSION").to_owned(),
            conf: environment.conf.clone(),
            slurmd: stamp(node.root.on_disk(&inventory.slurmd_pid_file)),
            sources: inventory.sources.iter().map(stamp).collect(),
            inventory,
        }
    }

    /// With whether the files are as they were. `None` if it is of an earlier slurmd.
    fn load(path: &Path, environment: &HookEnvironment, node: &Sysroot) -> Option<(Self, bool)> {
        let then: Self = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        let now = Self::new(then.inventory, environment, node);
        let is_unchanged = now.sources == then.sources;
        let is_same_slurmd = now.slurmd == then.slurmd && (is_unchanged || now.slurmd.is_some());
        (is_same_slurmd && now.gresky == then.gresky && now.conf == then.conf).then_some((now, is_unchanged))
    }
}

pub(super) fn recall(environment: &HookEnvironment, node: &Sysroot, may_write: bool) -> Recalled {
    let name = environment.node.as_deref().unwrap_or_default().replace('/', "_");
    let path = node.root.on_disk(format!("{FOLDER}/{name}.json"));
    let recalled = |inventory, notes| Recalled { inventory, is_edited: false, notes };
    let old = match Memory::load(&path, environment, node) {
        Some((old, true)) => return recalled(old.inventory, Vec::new()),
        old => old.map(|(old, _)| old),
    };
    let new = match read(environment, node) {
        Ok(new) => Memory::new(new, environment, node),
        Err(error) => return recalled(old.map(|old| old.inventory).unwrap_or_default(), vec![error.to_string()]),
    };
    let memory = match (old, is_sound(&new.inventory, node)) {
        (Some(old), _) if old.inventory.restarts_to_reconfigure => old,
        (_, true) => new,
        (Some(old), false) => return recalled(old.inventory, Vec::new()),
        (None, false) => {
            let is_edited = new.slurmd.is_some() && new.sources.iter().any(|source| *source > new.slurmd);
            return Recalled { inventory: new.inventory, is_edited, notes: Vec::new() };
        }
    };
    if may_write {
        // A full disk is logged for the claim, which matters more.
        let _ = public_file::write(&path, &serde_json::to_vec(&memory).unwrap_or_default());
    }
    recalled(memory.inventory, Vec::new())
}

fn read(environment: &HookEnvironment, node: &Sysroot) -> Result<Inventory> {
    let request = Request {
        conf: environment.conf.clone(),
        nodes: environment.node.clone().map_or(Nodes::This, Nodes::Named),
        hardware: HardwareSource::Sysroot(node.clone()),
        ..Request::default()
    };
    request.inventory()
}

/// Whether a later look could show no more. NVIDIA's driver gives a card's UUID only once it has started the card.
fn is_sound(inventory: &Inventory, node: &Sysroot) -> bool {
    let is_known = |gpu: &Device| gpu.device.is_some() && (gpu.uuid.is_some() || gpu.vendor != Some(Vendor::Nvidia));
    inventory.gpus.iter().all(|gpu| is_known(gpu) && file_fault(&node.root, gpu, inventory).is_none())
}
