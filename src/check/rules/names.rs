//! Names and types, which must agree between the files, `GresTypes` and the hardware.

use indexmap::IndexSet;

use super::{Family, Rule};
use crate::check::finding::{Findings, Severity};
use crate::check::mend;
use crate::check::merge::{Device, Slot};
use crate::check::node::{Node, Record};
use crate::check::suggest::Listing;
use crate::hardware::Gpu;
use crate::syntax::conf::Pair;
use crate::syntax::text::{closest, contains_ignoring_case};
use crate::syntax::tres::is_mig_type;

pub(super) const FAMILY: Family = Family {
    title: "Names and types",
    rules: &[GRES_TYPES, NAME_CASE, TYPE_MISMATCH, TYPE_NOT_DETECTED, TYPE_WRONG_MODEL],
    check_files: |_, _| {},
    check_node,
};

const GRES_TYPES: Rule = Rule {
    code: "gres-types",
    summary: "A GRES that GresTypes does not list.",
    level: "error; warning if the GRES has a count of 0",
    effect: "The node comes up without this GRES.",
    details: "Slurm knows only the names in slurm.conf's `GresTypes`. With that key unset, it logs nothing.",
    wrong: "NodeName=gpu01 Gres=gpu:4",
    right: "GresTypes=gpu\nNodeName=gpu01 Gres=gpu:4",
};

const NAME_CASE: Rule = Rule {
    code: "name-case",
    summary: "A GRES name in another letter case than in GresTypes.",
    level: "error",
    effect: "slurmd says nothing, and the node drains: count reported lower than configured.",
    details: "slurmd ignores the case of a name, but slurmctld does not. Slurm's GPU support needs `gpu` in lower case.",
    wrong: "Name=GPU File=/dev/nvidia0",
    right: "Name=gpu File=/dev/nvidia0",
};

pub(super) const TYPE_MISMATCH: Rule = Rule {
    code: "type-mismatch",
    summary: "The Type in gres.conf is not the one in Gres=.",
    level: "error; warning if only gres.conf has a type",
    effect: "The node drains: count reported lower than configured.",
    details: "A typed entry of `Gres=` takes only records with that very type, in the same letter case. An untyped entry\n\
              takes any record and erases its type, so jobs cannot ask for it.",
    wrong: "NodeName=gpu01 Gres=gpu:a100:1\nName=gpu Type=A100 File=/dev/nvidia0",
    right: "NodeName=gpu01 Gres=gpu:a100:1\nName=gpu Type=a100 File=/dev/nvidia0",
};

pub(super) const TYPE_NOT_DETECTED: Rule = Rule {
    code: "type-not-detected",
    summary: "A type that is not part of the detected model's name.",
    level: "error; warning if a File line still supplies the GPU",
    effect: "slurmd drops the GPUs, and the node drains.",
    details: "AutoDetect names a GPU after its model, in lower case and with `_` for each blank, as in\n\
              `nvidia_a100-sxm4-80gb`. A configured type must be a substring of that name.",
    wrong: "NodeName=gpu01 Gres=gpu:a100_80gb:4",
    right: "NodeName=gpu01 Gres=gpu:a100:4",
};

pub(super) const TYPE_WRONG_MODEL: Rule = Rule {
    code: "type-wrong-model",
    summary: "A Type that names another model in the node than its own device.",
    level: "warning",
    effect: "Jobs that ask for this type get the other model.",
    details: "Without AutoDetect, Slurm never compares a type with the card. Types are free labels, so one that matches\n\
              no model in the node is not reported.",
    wrong: "# /dev/nvidia0 is a T4, and /dev/nvidia1 is an A100\nName=gpu Type=a100 File=/dev/nvidia0",
    right: "Name=gpu Type=a100 File=/dev/nvidia1",
};

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    gres_types(node, findings);
    erased_types(node, findings);
    for (index, record) in node.records.iter().enumerate() {
        if node.is_readable && !node.merge.uses(node, index) && record.is("gpu") {
            overruled(node, record, findings);
        }
        let Some(model) = record.model else { continue };
        let declared = node.merge.taken[index].and_then(|(claim, _)| node.merge.claims[claim].entry.model);
        if let Some(declared) = declared.filter(|declared| *declared != model.value) {
            let message = format!("Type={} differs in letter case from {declared} in Gres=", model.value);
            findings
                .error(&TYPE_MISMATCH, message)
                .at_pair(model, model.with_value(declared))
                .effect("slurmctld takes it for another type: the node drains, or loses the declared one.");
        }
    }
    wrong_models(node, findings);
}

fn gres_types<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let listed = node.config.slurm.get("GresTypes");
    let known = || listed.iter().flat_map(|pair| pair.items()).map(|item| item.split(':').next().unwrap_or(item));
    let gres = node.definition.and_then(|definition| definition.gres);
    let declared = gres
        .into_iter()
        .flat_map(|gres| node.declared.iter().map(move |entry| (gres.line, entry.name, entry.count != Some(0))));
    let records = node.records.iter().map(|record| (record.line, record.name.value, record.size(true) > 0));
    let mut reported = IndexSet::new();
    for (line, name, is_used) in declared.chain(records) {
        let special = ["gpu", "mps", "shard"].into_iter().find(|special| special.eq_ignore_ascii_case(name));
        let spelling = special.or_else(|| known().find(|known| *known == name));
        let spelling = spelling.or_else(|| known().find(|known| known.eq_ignore_ascii_case(name))).unwrap_or(name);
        if spelling != name {
            let message = format!("{name} must be written {spelling}");
            let draft = findings.error(&NAME_CASE, message).at(line, name, line.rewritten(&[(name, spelling)]));
            if node.detects() {
                draft.effect("The node drains, or detection takes the line's place.");
            }
        }
        let is_expected = node.definition.is_some() || listed.is_some();
        if is_expected && known().all(|known| known != spelling) && reported.insert(spelling) {
            let severity = if is_used { Severity::Error } else { Severity::Warning };
            let draft = findings.add(severity, &GRES_TYPES, format!("GresTypes does not list {spelling}"));
            match closest(name, known()).filter(|known| special.is_none() && *known != name) {
                Some(meant) => _ = draft.at(line, name, line.rewritten(&[(name, meant)])),
                None => mend::extend(draft, node.config, "GresTypes", spelling),
            }
        }
    }
}

/// A record that no entry takes, for a GPU that detection supplies under another type.
fn overruled<'a>(node: &Node<'a>, record: &Record<'a>, findings: &mut Findings<'a>) {
    let is_its = |slot: &&Slot| slot.is_detected && record.devices().any(|files| files == slot.files);
    let model = node.merge.gpus.iter().find(is_its).and_then(|slot| slot.model);
    if let Some(model) = model.filter(|model| Some(*model) != record.type_name()) {
        let theirs = record.type_name().map_or("no type".to_owned(), |own| format!("Type={own}"));
        let draft = findings.warning(&TYPE_MISMATCH, format!("Gres= declares gpu:{model}, but gres.conf has {theirs}"));
        draft.at_pair(record.model.unwrap_or(record.name), record.with_type(model));
        draft.effect("slurmd ignores the line, and takes the GPU from detection.");
    }
}

fn erased_types<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    for (index, claim) in node.merge.claims.iter().enumerate() {
        let (name, is_shared) = (claim.entry.name, node.cluster.is_shared(claim.entry.name));
        let taken = node.records.iter().zip(&node.merge.taken).filter_map(|(record, taken)| {
            taken.filter(|(by, _)| *by == index).and_then(|(_, count)| Some((record.type_name()?, count)))
        });
        let is_mixed = node.declared.iter().any(|entry| entry.is(name) && entry.model.is_some());
        if !node.is_readable || is_mixed || is_shared || claim.missing > 0 || taken.clone().next().is_none() {
            continue;
        }
        let models: IndexSet<_> = taken.clone().map(|(model, _)| model).collect();
        let total = |model: &str| taken.clone().filter(|(own, _)| *own == model).map(|(_, count)| count).sum::<u64>();
        let mut entries: Vec<_> = models.iter().map(|model| format!("{name}:{model}:{}", total(model))).collect();
        // Detection supplies those that the record does not count.
        if let ([only], Some(model)) = (&mut entries[..], models.first()) {
            *only = format!("{name}:{model}:{}", claim.count);
        }
        let types = models.into_iter().collect::<Vec<_>>().join(", ");
        let draft =
            findings.warning(&TYPE_MISMATCH, format!("gres.conf gives {name} a type ({types}), but Gres= has none"));
        node.declare(draft.effect("slurmd erases the type, so no job can ask for it."), name, entries);
    }
}

fn wrong_models<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let is_of = |card: &Gpu, model: &str| card.detected_type().map(|name| contains_ignoring_case(&name, model));
    // The type of a listed GPU, if it is not part of its card's name.
    let foreign_type = |slot: &Slot<'a>| {
        let pair =
            node.records[slot.record.filter(|_| !slot.is_detected)?].model.filter(|pair| !is_mig_type(pair.value))?;
        (is_of(slot.card?, pair.value) == Some(false)).then_some(pair)
    };
    let names_another = |pair: &Pair| node.hardware.ready_gpus().any(|other| is_of(other, pair.value) == Some(true));
    let wrong_type = |slot: &Slot<'a>| foreign_type(slot).filter(names_another);
    let model_of = |slot: &Slot| slot.card.and_then(Gpu::detected_type).unwrap_or_default();
    if let Some((slot, pair)) = node.merge.gpus.iter().find_map(|slot| Some(slot).zip(wrong_type(slot))) {
        let message = format!("{} is a {}; the {} is another card", slot.files.join(","), model_of(slot), pair.value);
        let draft = findings.warning(&TYPE_WRONG_MODEL, message);
        let retyped = |slot: &Slot<'a>| {
            let right = wrong_type(slot).and(slot.card).and_then(|card| node.type_for(&Device { card, mig: None }));
            let listing = node.corrected(slot);
            Listing { model: right.or(listing.model), ..listing }
        };
        for (index, record) in node.records_of("gpu") {
            if let Some(pair) = node.slots_of(index).find_map(wrong_type) {
                draft.at_pair(pair, record.relisted(&node.slots_of(index).map(retyped).collect::<Vec<_>>()));
            }
        }
        let models: Vec<_> = node.merge.gpus.iter().map(|slot| retyped(slot).model).collect();
        let count = |model: Option<&str>| models.iter().filter(|own| own.as_deref() == model).count() as u64;
        if node.merge.claims.iter().any(|claim| claim.entry.is("gpu") && count(claim.entry.model) != claim.count) {
            node.declare_gpus(draft, models.iter().map(Option::as_deref));
        }
    } else if node.merge.spare.is_some() {
        let mut whole = node.merge.gpus.iter().filter(|slot| slot.model.is_some() && slot.files.len() == 1);
        let Some((slot, pair)) = whole.find_map(|slot| Some(slot).zip(foreign_type(slot))) else { return };
        let message = format!("{} is not part of the detected name {}", pair.value, model_of(slot));
        let draft = findings.warning(&TYPE_NOT_DETECTED, message);
        draft.effect("slurmd takes the GPU from its line alone, without its detected cores and links.");
        node.retype(draft, pair.value, &model_of(slot));
    }
}
