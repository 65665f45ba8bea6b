//! What `Gres=` declares, against what gres.conf and detection supply.

use std::collections::HashSet;

use super::devices::{DEVICE_DUPLICATE, DEVICE_MISSING, DEVICE_NOT_GPU};
use super::names::{TYPE_MISMATCH, TYPE_NOT_DETECTED};
use super::records::{COUNT_VS_FILE, MIXED_RECORDS};
use super::{Family, Rule};
use crate::check::finding::{Draft, Findings, Severity};
use crate::check::merge::{Claim, Device, Slot};
use crate::check::node::{Detector, Node, Record};
use crate::check::suggest;
use crate::syntax::text::plural;

pub(super) const FAMILY: Family = Family {
    title: "Counts",
    rules: &[GPU_NO_FILE, COUNT_LOW, NODE_UNMATCHED, GPU_UNUSED],
    check_files: |_, _| {},
    check_node,
};

const DRAINS: &str = "The node drains: count reported lower than configured.";

const GPU_NO_FILE: Rule = Rule {
    code: "gpu-no-file",
    summary: "Declared GPUs that have no device file in gres.conf.",
    level: "error",
    effect: DRAINS,
    details: "Other GRES can be just counted, but each GPU needs a `File`, either written or found by AutoDetect.",
    wrong: "Name=gpu Count=4",
    right: "Name=gpu File=/dev/nvidia[0-3]",
};

pub(super) const COUNT_LOW: Rule = Rule {
    code: "count-low",
    summary: "Fewer devices are listed or detected than Gres= declares.",
    level: "error",
    effect: DRAINS,
    details: "slurm.conf decides how many there are. If a card has fallen off the bus, mend the hardware rather than\n\
              the count: `gresky topology` shows cards that their driver does not hold.",
    wrong: "NodeName=gpu01 Gres=gpu:4\nName=gpu File=/dev/nvidia[0-2]",
    right: "NodeName=gpu01 Gres=gpu:4\nName=gpu File=/dev/nvidia[0-3]",
};

const NODE_UNMATCHED: Rule = Rule {
    code: "node-unmatched",
    summary: "No NodeName in gres.conf covers a node that has GPUs.",
    level: "error",
    effect: DRAINS,
    details: "Names must match exactly: zero padding, letter case and domain all count. `DEFAULT` and `ALL` are just\n\
              names here. A line with no `NodeName=` is for every node.",
    wrong: "NodeName=gpu[1-4] Name=gpu File=/dev/nvidia0",
    right: "NodeName=gpu[01-04] Name=gpu File=/dev/nvidia0",
};

const GPU_UNUSED: Rule = Rule {
    code: "gpu-unused",
    summary: "More GPUs are listed or present than Gres= declares.",
    level: "warning; error if NVML detects them",
    effect: "They are never scheduled, and never fenced off from jobs.",
    details: "slurmd drops what `Gres=` does not claim. With `AutoDetect=nvml` the others keep a link to each dropped\n\
              GPU, which slurmctld rejects; to hide a GPU on purpose there, turn detection off and list the rest.",
    wrong: "NodeName=gpu01 Gres=gpu:2\nName=gpu File=/dev/nvidia[0-3]",
    right: "NodeName=gpu01 Gres=gpu:4\nName=gpu File=/dev/nvidia[0-3]",
};

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    if !node.is_readable || node.definition.is_none() || findings.has_any(&[&COUNT_VS_FILE, &MIXED_RECORDS]) {
        return;
    }
    let is_short = |claim: &&Claim| claim.missing > 0;
    let mut gpu_claims = node.merge.claims.iter().filter(|claim| claim.entry.is("gpu")).filter(is_short).peekable();
    match gpu_claims.peek() {
        None if findings.has_any(&[&DEVICE_MISSING, &DEVICE_DUPLICATE, &DEVICE_NOT_GPU]) => {}
        None => unused(node, findings),
        Some(_) if node.detects() && node.merge.spare.is_none() => {
            findings.not_checked("how many GPUs AutoDetect finds, and of which types: the input does not show it");
        }
        Some(_) if node.detects() => gpu_claims.for_each(|claim| undetected(node, claim, findings)),
        // The fault is AutoDetect's value, and has its own finding.
        Some(_) if node.detector().is_none() => {}
        Some(_) if node.merge.gpus.is_empty() && node.records_of("gpu").all(|(_, record)| record.files.is_empty()) => {
            unlisted(node, findings);
        }
        Some(_) => gpu_claims.for_each(|claim| short(node, claim, findings)),
    }
    // Slurm makes up a record for a counted GRES, but not for one that has files.
    let has_files = |claim: &&Claim| node.records_of(claim.entry.name).any(|(_, record)| !record.files.is_empty());
    let is_plain = |claim: &&Claim| !claim.entry.is("gpu") && !node.cluster.is_shared(claim.entry.name);
    node.merge
        .claims
        .iter()
        .filter(is_short)
        .filter(is_plain)
        .filter(has_files)
        .for_each(|claim| short(node, claim, findings));
}

/// The node's gres.conf lines have no GPU file at all.
fn unlisted<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let (declared, listings) = (plural(node.declared_count("gpu"), "GPU"), node.declared_listings());
    let mut near =
        node.member.near_lines.iter().filter_map(|index| node.cluster.gres_line(*index).pairs().nodes).peekable();
    let mut fileless = node.records_of("gpu").map(|(_, record)| record);
    let lists_others = || node.config.gres.lines.iter().any(|line| line.nodes.is_some());
    if let Some(first) = fileless.next() {
        let draft = findings.error(&GPU_NO_FILE, "a GPU needs a File");
        let nodes = first.nodes.map_or("", |nodes| nodes.value);
        draft.at_pair(first.name, suggest::lines(nodes, &listings, first.flags.map(|flags| flags.value)));
        fileless.for_each(|record| _ = draft.at_pair(record.name, String::new()));
    } else if let Some(first) = near.peek() {
        let draft =
            findings.error(&NODE_UNMATCHED, format!("{} does not match the node's name in slurm.conf", first.text));
        for nodes in near {
            let names = node.cluster.respelled(nodes.value);
            draft.at_pair(
                nodes,
                if names.is_empty() { nodes.removed().trim_start().to_owned() } else { nodes.with_value(&names) },
            );
        }
    } else if node.member.lines.is_empty() && lists_others() {
        node.list(
            findings.error(
                &NODE_UNMATCHED,
                format!("Gres= declares {declared}, but no line of gres.conf is for this node"),
            ),
            &listings,
        );
    } else {
        let lack = if node.config.files.gres.exists { "gres.conf lists none" } else { "there is no gres.conf" };
        node.list(findings.error(&GPU_NO_FILE, format!("Gres= declares {declared}, but {lack}")), &listings);
    }
}

/// The records leave a claim short.
fn short<'a>(node: &Node<'a>, claim: &Claim<'a>, findings: &mut Findings<'a>) {
    let entry = claim.entry;
    let spare = node.records_of(entry.name).filter(|(index, _)| node.merge.taken[*index].is_none());
    let is_undeclared =
        |record: &&Record| !node.declared.iter().any(|other| other.is(entry.name) && other.model == record.type_name());
    let mut strays = spare.map(|(_, record)| record).filter(is_undeclared).peekable();
    if let Some((model, first)) = entry.model.zip(strays.peek()) {
        let theirs = first.type_name().map_or("no type".to_owned(), |own| format!("Type={own}"));
        let (first_type, is_for_all) = (first.type_name(), first.nodes.is_none() && node.config.nodes.len() > 1);
        let draft =
            findings.error(&TYPE_MISMATCH, format!("Gres= declares {}, but gres.conf has {theirs}", entry.label()));
        for record in strays.filter(|record| record.type_name() == first_type) {
            draft.at_pair(record.model.unwrap_or(record.name), record.with_type(model));
        }
        if is_for_all {
            draft
                .advice("A line with no NodeName is for every node. Where their types differ, give each its own line.");
        }
        return;
    }
    let message = format!(
        "Gres= declares {} of {}, but gres.conf lists {}",
        claim.count,
        entry.label(),
        claim.count - claim.missing
    );
    let draft = findings.error(&COUNT_LOW, message);
    let mut listings = node.listings_for(&node.unlisted());
    listings
        .retain(|listing| entry.is("gpu") && entry.model.is_none_or(|model| listing.model.as_deref() == Some(model)));
    match listings.get(..claim.missing.try_into().unwrap_or(usize::MAX)) {
        Some(listings) => {
            mark(node, claim, draft);
            node.list(draft, listings);
        }
        None => lower(node, claim, draft),
    }
}

/// Detection leaves a claim short.
fn undetected<'a>(node: &Node<'a>, claim: &Claim<'a>, findings: &mut Findings<'a>) {
    let spare = node.merge.spare.iter().flatten().find_map(|device| device.detected_type());
    if let Some((model, detected)) = claim.entry.model.zip(spare).filter(|_| claim.missing == claim.count) {
        let draft = findings.error(&TYPE_NOT_DETECTED, format!("{model} is not part of the detected name {detected}"));
        return node.retype(draft, model, &detected);
    }
    let (label, found) = (claim.entry.label(), claim.count - claim.missing);
    let message = format!("Gres= declares {} of {label}, but AutoDetect finds {found}", claim.count);
    lower(node, claim, findings.error(&COUNT_LOW, message));
}

fn mark<'a>(node: &Node<'a>, claim: &Claim<'a>, draft: &mut Draft<'a>) {
    if let Some(gres) = node.definition.and_then(|definition| definition.gres) {
        draft.at(gres.line, claim.entry.text, None);
    }
}

/// Declares as many as there are.
fn lower<'a>(node: &Node<'a>, claim: &Claim<'a>, draft: &mut Draft<'a>) {
    let of_name =
        node.merge.claims.iter().filter(|other| other.entry.is(claim.entry.name) && other.count > other.missing);
    node.declare(
        draft,
        claim.entry.name,
        of_name.map(|other| format!("{}:{}", other.entry.label(), other.count - other.missing)).collect(),
    );
    match node.lost_cards().filter(|_| claim.entry.is("gpu")) {
        Some(advice) => draft.advice(advice),
        None => draft.advice("If the node should have them all, list the missing ones instead."),
    };
}

fn unused<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let mut models: Vec<_> = node.merge.gpus.iter().map(|slot| slot.model.map(str::to_owned)).collect();
    let (declared, is_typed) = (models.len(), models.first().is_none_or(Option::is_some));
    let is_present = |files: &&[String]| files.iter().all(|file| node.hardware.has_device(file) != Some(false));
    let mut known: HashSet<_> = node.merge.gpus.iter().map(|slot| slot.files.clone()).collect();
    for (index, record) in node.records_of("gpu") {
        let is_spare = |files: &&[String]| is_present(files) && known.insert(files.to_vec());
        for files in record.devices().skip(node.slots_of(index).count()).filter(is_spare) {
            let detected = || node.type_for(&Device { card: node.card(&files[0])?, mig: None });
            models.push(record.type_name().map(str::to_owned).or_else(detected).filter(|_| is_typed));
        }
    }
    let is_known = |slot: &Slot| slot.card.is_some();
    // A listed file that is no known card may stand for any of them.
    let mut unlisted = if node.merge.gpus.iter().all(is_known) { node.unlisted() } else { Vec::new() };
    unlisted.retain(|(device, files)| {
        let has_slot = |slot: &Slot| {
            slot.files == *files
                || (device.mig.is_none() && slot.card.is_some_and(|card| std::ptr::eq(card, device.card)))
        };
        !node.merge.gpus.iter().any(has_slot) && (declared > 0 || !device.card.may_be_onboard())
    });
    let listings = node.listings_for(&unlisted);
    models.extend(listings.iter().map(|listing| listing.model.clone().filter(|_| is_typed)));
    if models.len() == declared {
        return;
    }
    let source = if unlisted.is_empty() { "gres.conf lists" } else { "the node has" };
    let message = format!("{source} {}, but Gres= declares {declared}", plural(models.len(), "GPU"));
    let keeps_links =
        node.detector() == Some(Detector::Nvml) && node.merge.spare.as_ref().is_some_and(|spare| !spare.is_empty());
    let severity = if keeps_links && node.merge.gpus.iter().any(|slot| slot.is_detected) {
        Severity::Error
    } else {
        Severity::Warning
    };
    let draft = findings.add(severity, &GPU_UNUSED, message);
    if severity == Severity::Error {
        draft.effect("The node drains: Invalid GRES Links value.");
    }
    if unlisted.is_empty() && node.restrict_to_gpu_nodes(draft, node.records_of("gpu").map(|(_, record)| record)) {
        draft.effect("A line with no NodeName is for every node, and slurmd stops on one that lacks its files.");
        return;
    }
    node.declare_gpus(draft, models.iter().map(Option::as_deref));
    if !listings.is_empty() && !node.detects() {
        node.list(draft, &listings);
    }
}
