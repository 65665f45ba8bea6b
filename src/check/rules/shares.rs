//! `shard` and `mps`: shares of a GPU.

use super::{Family, Rule};
use crate::check::cluster::Cluster;
use crate::check::finding::Findings;
use crate::check::mend;
use crate::check::node::{Node, Record};
use crate::syntax::hostlist;
use crate::syntax::text::plural;

pub(super) const FAMILY: Family = Family { title: "Shared GPUs", rules: &[SHARED], check_files, check_node };

const SHARED: Rule = Rule {
    code: "shared",
    summary: "Shards or MPS shares that do not fit the node's GPUs.",
    level: "error",
    effect: "The node drains: count reported lower than configured.",
    details: "Shares need `gpu` in `GresTypes`, `select/cons_tres`, and GPUs on the node. With no gres.conf line, Slurm\n\
              spreads the count in `Gres=` over the GPUs. Lines must add up to that count, each `File` must be a GPU's,\n\
              and a line's `Count` must divide evenly among its files.",
    wrong: "Name=gpu File=/dev/nvidia0\nName=shard File=/dev/nvidia1 Count=8",
    right: "Name=gpu File=/dev/nvidia0\nName=shard File=/dev/nvidia0 Count=8",
};

const STOPS: &str = "slurmd stops at start.";

fn check_files<'a>(cluster: &Cluster<'a>, findings: &mut Findings<'a>) {
    let Some(types) = cluster.config.slurm.get("GresTypes") else { return };
    let Some(name) = types.items().find(|name| cluster.is_shared(name)) else { return };
    if types.items().all(|name| name != "gpu") {
        let draft = findings
            .error(&SHARED, format!("{name} needs gpu in GresTypes"))
            .effect("slurmd and slurmctld stop at start.");
        mend::extend(draft, cluster.config, "GresTypes", "gpu");
    }
    if !cluster.select_type().contains("cons_tres") {
        let draft =
            findings.error(&SHARED, format!("{name} needs select/cons_tres")).effect("slurmctld stops at start.");
        mend::select_cons_tres(draft, cluster.config);
    }
}

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    for name in ["mps", "shard"].into_iter().filter(|name| node.is_readable && node.cluster.is_shared(name)) {
        let (declared, found_before) = (node.declared_count(name), findings.drafts.len());
        if declared > 0 && node.declared_count("gpu") == 0 {
            let draft = findings.error(&SHARED, format!("Gres= declares {name}, but no GPU to share"));
            node.declare(draft.effect(STOPS), name, Vec::new());
            continue;
        }
        let used = node.records_of(name).filter(|(index, _)| node.merge.uses(node, *index));
        used.for_each(|(index, record)| files(node, index, record, findings));
        if findings.drafts.len() == found_before {
            total(node, name, findings);
        }
    }
}

fn files<'a>(node: &Node<'a>, index: usize, record: &Record<'a>, findings: &mut Findings<'a>) {
    let Some(pair) = record.file else { return };
    let is_complete = node.merge.claims.iter().all(|claim| !claim.entry.is("gpu") || claim.missing == 0);
    let gpu_files: Vec<_> = node.merge.gpus.iter().filter_map(|slot| slot.files.first()).collect();
    let is_known =
        is_complete && gpu_files.len() == node.merge.gpus.len() && (node.definition.is_some() || !node.detects());
    let strays: Vec<_> = record.files.iter().filter(|file| is_known && !gpu_files.contains(file)).collect();
    let count = node.merge.taken[index].map_or(record.size(true), |(_, count)| count);
    if !strays.is_empty() {
        let is_free = |file: &&String| node.records_of(record.name.value).all(|(_, other)| !other.files.contains(file));
        let kept = record.files.iter().filter(|file| !strays.contains(file));
        let files: Vec<_> = kept.chain(gpu_files.into_iter().filter(is_free).take(strays.len())).collect();
        let fix = if files.is_empty() { String::new() } else { pair.with_value(&hostlist::fold(&files)) };
        findings
            .error(&SHARED, format!("{} is not the File of one of the node's GPUs", hostlist::fold(&strays)))
            .at_pair(pair, fix);
    } else if !count.is_multiple_of(record.files.len() as u64) {
        let files = record.files.len() as u64;
        let line = |(file, number): (&String, u64)| {
            let share = (count / files + u64::from(number < count % files)).to_string();
            let changes = [(pair.value, &**file)].into_iter().chain(record.count.map(|count| (count.value, &*share)));
            record.line.rewritten(&changes.collect::<Vec<_>>())
        };
        let fix = record.files.iter().zip(0..).map(line).collect::<Vec<_>>().join("\n");
        findings
            .error(&SHARED, format!("{count} shares do not divide evenly among {}", plural(files, "file")))
            .at_pair(record.count.unwrap_or(pair), fix);
    }
}

/// Slurm makes up a record for what `Gres=` has left over, and then refuses it beside any other.
fn total<'a>(node: &Node<'a>, name: &'a str, findings: &mut Findings<'a>) {
    let claims = node.merge.claims.iter().filter(|claim| claim.entry.is(name));
    let used = node.records_of(name).filter(|(index, _)| node.merge.taken[*index].is_some()).map(|(_, record)| record);
    let (made_up, declared) = (claims.clone().filter(|claim| claim.missing > 0).count(), node.declared_count(name));
    let fileless = made_up + used.clone().filter(|record| record.files.is_empty()).count();
    if fileless == 0 || made_up + used.clone().count() == 1 {
        return;
    }
    let listed = claims.map(|claim| claim.count - claim.missing).fold(0, u64::saturating_add);
    let message = match made_up > 0 && listed > 0 {
        true => format!("Gres= declares {declared} of {name}, but gres.conf lists {listed}"),
        false => format!("{name} of several types needs a line with a File for each"),
    };
    let draft = findings.error(&SHARED, message).effect(STOPS);
    node.declare(draft, name, vec![format!("{name}:{declared}")]);
    node.records_of(name).for_each(|(_, record)| _ = draft.at_pair(record.name, String::new()));
    draft.advice("With no lines, Slurm spreads the shares evenly over the GPUs.");
}
