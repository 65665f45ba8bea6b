//! The device files that records name.

use std::collections::HashSet;

use super::names::TYPE_WRONG_MODEL;
use super::{Family, Rule};
use crate::check::finding::Findings;
use crate::check::merge::Slot;
use crate::check::node::{Detector, Node, Record};
use crate::check::suggest::Listing;
use crate::hardware::{State, Vendor};
use crate::syntax::{Version, amount, hostlist};

pub(super) const FAMILY: Family = Family {
    title: "Device files",
    rules: &[DEVICE_MISSING, DEVICE_DUPLICATE, DEVICE_NOT_GPU, MINOR_ORDER],
    check_files: |_, _| {},
    check_node,
};

pub(super) const DEVICE_MISSING: Rule = Rule {
    code: "device-missing",
    summary: "A device file that does not exist.",
    level: "error",
    effect: "slurmd waits 20 s for the file, and then stops.",
    details: "NVIDIA's device files appear only once something has used the driver, so start `nvidia-persistenced` or run\n\
              `nvidia-smi` before slurmd. A line with no `NodeName=` is also read by nodes that have no GPU.",
    wrong: "# The node has four GPUs\nName=gpu File=/dev/nvidia[1-4]",
    right: "Name=gpu File=/dev/nvidia[0-3]",
};

pub(super) const DEVICE_DUPLICATE: Rule = Rule {
    code: "device-duplicate",
    summary: "One device file on two records of a name.",
    level: "error",
    effect: "slurmd stops at start.",
    details: "A device can be listed once. To let jobs share a GPU, use `shard` or `mps`. Records with `MultipleFiles`\n\
              may have a file in common.",
    wrong: "Name=gpu File=/dev/nvidia[0-1]\nName=gpu File=/dev/nvidia[1-2]",
    right: "Name=gpu File=/dev/nvidia[0-1]\nName=gpu File=/dev/nvidia[2-3]",
};

pub(super) const DEVICE_NOT_GPU: Rule = Rule {
    code: "device-not-gpu",
    summary: "A file that exists, but is no GPU that the driver holds.",
    level: "error",
    effect: "The node looks healthy, and jobs get a GPU that is not there.",
    details: "Slurm only tests that the file exists. A control device passes that test, and so does the file of a card\n\
              that has fallen off the bus.",
    wrong: "Name=gpu File=/dev/nvidia0,/dev/nvidiactl",
    right: "Name=gpu File=/dev/nvidia[0-1]",
};

const MINOR_ORDER: Rule = Rule {
    code: "minor-order",
    summary: "Slurm numbers the GPUs in another order than nvidia-smi does.",
    level: "warning",
    effect: "The index in SLURM_JOB_GPUS names another card than it does in nvidia-smi.",
    details: "nvidia-smi counts in PCI order, and the N of `/dev/nvidiaN` need not follow it. Slurm counts in the order of\n\
              the records, by N with `AutoDetect=nvidia`, and in PCI order with `AutoDetect=nvml`. Without\n\
              `ConstrainDevices`, jobs then run on each other's GPUs.",
    wrong: "# /dev/nvidia1 has the lower PCI address\nName=gpu File=/dev/nvidia0\nName=gpu File=/dev/nvidia1",
    right: "Name=gpu File=/dev/nvidia1\nName=gpu File=/dev/nvidia0",
};

const NEVER_GPUS: [&str; 8] = [
    "/dev/nvidiactl",
    "/dev/nvidia-uvm",
    "/dev/nvidia-uvm-tools",
    "/dev/nvidia-modeset",
    "/dev/kfd",
    "/dev/null",
    "/dev/zero",
    "/dev/tty",
];

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let (mut seen, mut replacements) = (HashSet::new(), None);
    for (index, record) in node.records.iter().enumerate() {
        let Some(pair) = record.file_pair() else { continue };
        let is_missing = |file: &&String| node.hardware.has_device(file) == Some(false);
        // slurmd drops what Gres= does not claim before it looks for repeats.
        let kept =
            node.merge.taken[index].map_or(if node.definition.is_some() { 0 } else { u64::MAX }, |(_, count)| count);
        let name = record.name.value.to_ascii_lowercase();
        let missing: Vec<_> = record.files.iter().filter(is_missing).collect();
        let repeated: Vec<_> = record
            .files
            .iter()
            .zip(0..kept)
            .map(|(file, _)| file)
            .filter(|file| record.file.is_some() && !seen.insert((name.clone(), *file)))
            .collect();
        let no_gpus: Vec<_> =
            node.slots_of(index).filter(|slot| is_no_gpu(node, slot)).map(|slot| &slot.files[0]).collect();
        let (rule, files, fault) = match () {
            _ if !missing.is_empty() => (&DEVICE_MISSING, missing, "does not exist"),
            _ if !repeated.is_empty() => (&DEVICE_DUPLICATE, repeated, "is listed twice"),
            _ if !no_gpus.is_empty() => (&DEVICE_NOT_GPU, no_gpus, "is no GPU that a driver holds"),
            _ => continue,
        };
        let replacements = replacements.get_or_insert_with(|| node.listings_for(&node.unlisted()));
        let draft = findings.error(rule, format!("{} {fault}", hostlist::fold(&files)));
        if node.restrict_to_gpu_nodes(draft, [record].into_iter()) {
            continue;
        }
        draft.at_pair(pair, without(record, &files, replacements));
        let has_card = |file: &&String| node.card(file).is_some();
        if rule.code == DEVICE_MISSING.code && files.iter().all(has_card) {
            draft.advice(
                "The driver holds the GPU. Keep the line, and run nvidia-smi before slurmd to create the file.",
            );
        } else if let Some(advice) = node.lost_cards() {
            draft.advice(advice);
        }
    }
    if !findings.has_any(&[&DEVICE_MISSING, &DEVICE_DUPLICATE, &DEVICE_NOT_GPU, &TYPE_WRONG_MODEL]) {
        minor_order(node, findings);
    }
    if node.hardware.shows_devices()
        && node.hardware.gpus.is_some()
        && node.merge.gpus.iter().any(|slot| slot.card.is_none() && !is_no_gpu(node, slot))
    {
        findings.not_checked("what card is behind some device files: no NVIDIA or AMD driver lists them");
    }
}

fn is_numbered(file: &str, prefix: &str) -> bool {
    file.strip_prefix(prefix).is_some_and(|rest| amount::number(rest.as_bytes()).is_some())
}

fn is_no_gpu(node: &Node, slot: &Slot) -> bool {
    matches!(&slot.files[..], [file] if NEVER_GPUS.contains(&&**file) || is_numbered(file, "/dev/tty"))
        || node.is_stale(slot)
}

impl Node<'_> {
    /// Whether its file is NVIDIA's, and surely of none of the cards that the driver holds.
    pub(in crate::check) fn is_stale(&self, slot: &Slot) -> bool {
        let mut cards = self.hardware.gpus.iter().flatten().filter(|card| card.vendor == Vendor::Nvidia).peekable();
        matches!(&slot.files[..], [file] if is_numbered(file, "/dev/nvidia"))
            && slot.card.is_none()
            && self.hardware.shows_devices()
            && cards.peek().is_some()
            && cards.all(|card| card.device.is_some() || card.state != State::Ready)
    }
}

/// The record with each faulty file swapped for one of the node's unlisted GPUs, or left out if there is none.
fn without(record: &Record, faulty: &[&String], replacements: &mut Vec<Listing>) -> String {
    let mut faulty = faulty.to_vec();
    let mut listings = Vec::new();
    for files in record.devices().collect::<Vec<_>>().into_iter().rev() {
        let own = Listing { model: None, files: files.to_vec(), cores: record.core_set() };
        let before = faulty.len();
        faulty.retain(|file| !files.contains(file));
        if faulty.len() == before {
            listings.push(own);
        } else if record.is("gpu") && !replacements.is_empty() {
            let Listing { files, cores, .. } = replacements.remove(0);
            listings.push(Listing { files, cores: own.cores.map(|written| cores.unwrap_or(written)), model: None });
        }
    }
    listings.sort_by(|a, b| hostlist::natural_order(&a.files[0]).cmp(&hostlist::natural_order(&b.files[0])));
    record.relisted(&listings)
}

fn minor_order<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let position = |slot: &Slot| {
        slot.card.filter(|card| card.vendor == Vendor::Nvidia && card.device.is_some()).map(|card| node.position(card))
    };
    let slots = &node.merge.gpus;
    let is_whole = |slot: &Slot| slot.files.len() == 1 && position(slot).is_some();
    if node.version < Version::V20_11
        || !node.is_readable
        || !slots.iter().all(is_whole)
        || slots.is_sorted_by_key(position)
    {
        return;
    }
    let mut sorted: Vec<_> = slots.iter().collect();
    sorted.sort_by_key(|slot| position(slot));
    // Slurm keeps each type's GPUs together, so no order of lines can interleave two types.
    let runs: Vec<_> = sorted.chunk_by(|a, b| a.model == b.model).map(|run| run[0].model).collect();
    if runs.iter().collect::<HashSet<_>>().len() < runs.len() {
        return;
    }
    let (index, slot) = slots
        .iter()
        .zip(&sorted)
        .position(|(slot, right)| !std::ptr::eq(slot, *right))
        .map_or((0, &slots[0]), |index| (index, &slots[index]));
    let theirs = position(slot).unwrap_or_default();
    let draft = findings
        .warning(&MINOR_ORDER, format!("{} is GPU {index} to Slurm, but GPU {theirs} to nvidia-smi", slot.files[0]));
    if node.detects() {
        node.list_detected(draft);
        if node.detector() == Some(Detector::Nvidia) {
            draft.advice("AutoDetect=nvml also gives PCI order, where Slurm is built with it.");
        }
    } else {
        // Lines with no NodeName come first, wherever they stand.
        let has_node_names = node.records_of("gpu").any(|(_, record)| record.nodes.is_some());
        let same_record = |a: &&Slot, b: &&Slot| {
            a.record == b.record && hostlist::natural_order(&a.files[0]) < hostlist::natural_order(&b.files[0])
        };
        let text = |run: &[&Slot]| {
            let listings: Vec<_> = run.iter().map(|slot| node.corrected(slot)).collect();
            let record = &node.records[run[0].record?];
            let prefix = if has_node_names && record.nodes.is_none() {
                format!("NodeName={} ", node.cluster.gpu_nodes())
            } else {
                String::new()
            };
            Some(record.relisted(&listings).lines().map(|line| prefix.clone() + line).collect::<Vec<_>>().join("\n"))
        };
        let mut lines = Some(sorted.chunk_by(same_record).filter_map(text).collect::<Vec<_>>().join("\n"));
        for (_, record) in node.records_of("gpu").filter(|(index, _)| node.merge.uses(node, *index)) {
            draft.at_pair(record.file_pair().unwrap_or(record.name), lines.take().unwrap_or_default());
        }
    }
    if !slots.iter().map(|slot| slot.model).eq(sorted.iter().map(|slot| slot.model)) {
        node.declare_gpus(draft, sorted.iter().map(|slot| slot.model));
    }
}
