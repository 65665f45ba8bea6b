//! Whether a job's GPUs are still there. A wrong "no" drains the node, so each one rests on proof.

use std::collections::HashSet;
use std::path::Path;

use crate::Root;
use crate::check::Inventory;
use crate::hardware::why_card_is_gone;
use crate::syntax::text::plural;
use crate::usage::Device;

/// `is_edited`: whether the inventory is from files that slurmd may not have read.
pub(super) fn lost(
    root: &Root,
    gpus: &[Device],
    inventory: &Inventory,
    is_edited: bool,
    notes: &mut Vec<String>,
) -> Vec<String> {
    let mut lost = Vec::new();
    for gpu in gpus {
        let card_fault = gpu.pci.as_ref().zip(gpu.vendor).and_then(|(pci, vendor)| why_card_is_gone(root, pci, vendor));
        match (card_fault, file_fault(root, gpu, inventory)) {
            (None, Some((file, fault))) if is_edited && !is_one_short(root, file, inventory) => {
                notes.push(format!("{file} {fault}, but Slurm's files have changed since slurmd started"));
            }
            (Some(fault), _) => lost.push(format!("GPU {} is gone: {fault}", gpu.index)),
            (None, Some((file, fault))) => lost.push(format!("GPU {} is gone: {file} {fault}", gpu.index)),
            (None, None) => {}
        }
    }
    if let Some(left) = inventory.detectable.filter(|left| *left < gpus.len() && !is_edited) {
        lost.push(format!("a GPU is gone: the job has {}, and the driver holds {left}", plural(gpus.len(), "GPU")));
    }
    lost
}

pub(super) fn file_fault<'a>(root: &Root, gpu: &'a Device, inventory: &Inventory) -> Option<(&'a str, &'static str)> {
    gpu.files.iter().find_map(|file| match root.exists(file) {
        Some(false) => Some((&**file, "does not exist")),
        _ => inventory.stale_files.contains(file).then_some((&**file, "is no GPU that the driver holds")),
    })
}

/// `/dev/nvidia` and 3.
pub(super) fn split_number(file: &str) -> (&str, Option<u32>) {
    let stem = file.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem, file[stem.len()..].parse().ok())
}

/// Tells a lost GPU from a slip in gres.conf: the node has working files like this one, but fewer than are listed.
fn is_one_short(root: &Root, file: &str, inventory: &Inventory) -> bool {
    let is_alike = |other: &str| matches!(split_number(other), (stem, Some(_)) if stem == split_number(file).0);
    let folder = Path::new(file).parent().unwrap_or(Path::new("/"));
    let paths = root.list(folder).into_iter().flatten().map(|name| folder.join(name).to_string_lossy().into_owned());
    let working = paths.filter(|path| is_alike(path) && !inventory.stale_files.contains(path)).count();
    let listed: HashSet<_> = inventory.gpus.iter().flat_map(|gpu| &gpu.files).filter(|other| is_alike(other)).collect();
    (1..listed.len()).contains(&working)
}
