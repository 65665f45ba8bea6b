//! A node's GPUs in the order of Slurm's index, for turning a job's numbers into devices.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use super::finding::VersionSource;
use super::merge::Slot;
use super::node::{Machine, Node};
use crate::hardware::Vendor;
use crate::syntax::Version;
use crate::syntax::text::{contains_ignoring_case, plural};
use crate::syntax::tres::is_mig_type;
use crate::usage::{Device, Mig, Share};
use crate::{Error, Result};

/// Slurm's limit on the devices of one GRES.
const MAX_GPUS: u64 = 1024;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Inventory {
    pub node: String,
    /// `share` is `Whole`, or `Unknown` for a GPU that has shards.
    pub gpus: Vec<Device>,
    /// Why the GPUs have no device files here, if they have none.
    pub doubt: Option<String>,
    /// The device files that exist, but have no card behind them.
    pub stale_files: Vec<String>,
    /// How many GPUs detection can find now, if it is in use.
    pub detectable: Option<usize>,
    /// Whether Slurm hands out these GPUs without telling a hook.
    pub is_hidden: bool,
    /// Whether one job can have shards of several GPUs.
    pub spreads_shards: bool,
    /// Whether slurmd is known to take new files only by starting anew.
    pub restarts_to_reconfigure: bool,
    pub slurmd_pid_file: PathBuf,
    /// The files that this was read from, and those that were looked for.
    pub sources: Vec<PathBuf>,
}

impl Inventory {
    pub(super) fn new(cluster: &Cluster, name: &str, machine: &Machine) -> Result<Self> {
        let config = cluster.config;
        let unreadable = |why: &str| Error::Parse(format!("{why}; run `gresky check`")).at(&config.files.gres.path);
        let member = cluster.members.get(name).cloned().unwrap_or_default();
        let node = Node::new(cluster, &member, name.to_owned(), machine)?;
        if !node.is_readable || config.bad_includes().next().is_some() {
            return Err(unreadable(&format!("the lines of {name}, here or in slurm.conf, cannot be read")));
        }
        let (slots, declared) = (&node.merge.gpus, node.declared_count("gpu").min(MAX_GPUS));
        let doubt = doubt(&node);
        let gpus = match doubt {
            None => slots.iter().zip(0..).map(|(slot, index)| device(&node, slot, index)).collect(),
            Some(_) => {
                let model = only(node.declared.iter().filter(|entry| entry.is("gpu")).map(|entry| entry.model));
                let share = if node.declared_count("shard") == 0 { Share::Whole } else { Share::Unknown };
                (0..declared as u32).map(|index| bare_device(index, model.flatten(), share)).collect()
            }
        };
        let is_unconsumed = node.declared.iter().any(|entry| entry.is("gpu") && entry.text.contains("no_consume"));
        let pid_file = config.slurm.get("SlurmdPidFile").map_or("/var/run/slurmd.pid", |pair| pair.value);
        Ok(Self {
            node: name.to_owned(),
            gpus,
            doubt,
            stale_files: slots.iter().filter(|slot| node.is_stale(slot)).map(|slot| slot.files[0].clone()).collect(),
            detectable: node.merge.spare.as_ref().map(|spare| spare.len() + slots.len()),
            is_hidden: is_unconsumed || (declared > 0 && slots.is_empty() && !node.detects()),
            spreads_shards: contains_ignoring_case(config.slurm.value("SelectTypeParameters"), "MULTIPLE_SHARING"),
            restarts_to_reconfigure: cluster.version >= Version::V23_11
                && cluster.version_source != VersionSource::Assumed,
            slurmd_pid_file: pid_file.replace("%n", name).replace("%h", name).into(),
            sources: config.files.paths.clone(),
        })
    }
}

fn only<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|first| items.all(|item| item == *first))
}

/// Whether detection pairs it with a type by a name that only the vendor's library knows.
fn is_guessed(node: &Node, slot: &Slot) -> bool {
    let is_listed = slot.record.is_some_and(|record| !node.records[record].files.is_empty());
    let is_named = slot.card.is_some_and(|card| card.vendor == Vendor::Nvidia && card.model.is_some());
    slot.is_detected && !is_listed && !(is_named && slot.files.len() == 1)
}

fn doubt(node: &Node) -> Option<String> {
    let (slots, declared) = (&node.merge.gpus, node.declared_count("gpu"));
    let could_be_others = node
        .merge
        .spare
        .as_ref()
        .is_none_or(|spare| !spare.is_empty() && slots.iter().any(|slot| is_guessed(node, slot)));
    if node.detects() && could_be_others {
        Some("only the vendor's library can tell what AutoDetect finds here".to_owned())
    } else if node.definition.is_some() && slots.len() as u64 != declared {
        Some(format!(
            "slurm.conf declares {}, but {} can be found; run `gresky check`",
            plural(declared, "GPU"),
            slots.len()
        ))
    } else {
        None
    }
}

fn bare_device(index: u32, model: Option<&str>, share: Share) -> Device {
    let mig = model.is_some_and(is_mig_type).then(Mig::default);
    Device { index, model: model.map(str::to_ascii_lowercase), share, mig, ..Device::default() }
}

fn device(node: &Node, slot: &Slot, index: u32) -> Device {
    let guessed_types: HashSet<_> =
        node.merge.gpus.iter().filter(|other| is_guessed(node, other)).map(|other| other.model).collect();
    let model = slot.model.or_else(|| node.records[slot.record?].type_name());
    let model = model.filter(|_| !is_guessed(node, slot) || guessed_types.len() == 1);
    let mut gpu = bare_device(index, model, if has_shards(node, slot) { Share::Unknown } else { Share::Whole });
    (gpu.device, gpu.files) = (slot.files.first().cloned(), slot.files.clone());
    if slot.files.iter().any(|file| file.starts_with("/dev/nvidia-caps/")) {
        let instances = slot.card.map_or(&[][..], |card| card.mig_instances());
        let instance = instances.iter().find(|mig| mig.files.iter().any(|file| slot.files.contains(file)));
        gpu.mig = Some(Mig { gpu_instance: instance.map(|mig| mig.gpu_instance), uuid: None });
    }
    if let Some(card) = slot.card {
        let mut alike = node.hardware.ready_gpus().filter(|other| other.vendor == card.vendor);
        gpu.card_index = alike.position(|other| std::ptr::eq(other, card)).map(|index| index as u32);
        (gpu.vendor, gpu.pci, gpu.uuid) = (Some(card.vendor), card.pci.clone(), card.uuid.clone());
    }
    gpu
}

/// Shards with no `File=` are spread over every GPU. So are those of `Gres=` that no record supplies.
fn has_shards(node: &Node, slot: &Slot) -> bool {
    let covers = |files: &[String]| files.is_empty() || files.iter().any(|file| slot.files.contains(file));
    node.merge.claims.iter().any(|claim| claim.entry.is("shard") && claim.missing > 0)
        || node.records_of("shard").any(|(index, record)| node.merge.uses(node, index) && covers(&record.files))
}
