//! `SelectType`.

use super::{Family, Rule};
use crate::check::cluster::Cluster;
use crate::check::finding::{Findings, VersionSource};
use crate::check::mend;
use crate::check::merge::Slot;
use crate::check::node::Node;
use crate::syntax::Version;

pub(super) const FAMILY: Family =
    Family { title: "Scheduling", rules: &[SELECT_LINEAR_AFFINITY, SELECT_PLUGIN], check_files, check_node };

const SELECT_LINEAR_AFFINITY: Rule = Rule {
    code: "select-linear-affinity",
    summary: "select/linear with GPUs that are near only some cores.",
    level: "error",
    effect: "Jobs with few GPUs wait for ever beside idle nodes, often with the reason ReqNodeNotAvail.",
    details: "`select/linear`, the default up to 23.02, hands out whole nodes. It passes over a node unless the cores near\n\
              the requested GPUs cover all of its CPUs. So on two sockets a job with one GPU never fits, and one with\n\
              two does. `Cores` gives a GPU that affinity, and so does AutoDetect.",
    wrong: "SelectType=select/linear",
    right: "SelectType=select/cons_tres",
};

const SELECT_PLUGIN: Rule = Rule {
    code: "select-plugin",
    summary: "A SelectType that does not schedule GPUs in full.",
    level: "warning; error if this Slurm lacks the plugin",
    effect: "sbatch rejects --gpus and its kin; only --gres works.",
    details: "Only `select/cons_tres` knows the `--gpus` options. `select/cons_res` is gone from 23.11. Changing the plugin\n\
              ends running jobs, so do it in a maintenance window.",
    wrong: "SelectType=select/cons_res",
    right: "SelectType=select/cons_tres",
};

fn is_installed(cluster: &Cluster) -> bool {
    match cluster.select_type() {
        "linear" | "cons_tres" => true,
        "cons_res" => cluster.version < Version::V23_11,
        "cray_aries" => cluster.version < Version::V24_05,
        _ => cluster.version > Version::NEWEST,
    }
}

fn check_files<'a>(cluster: &Cluster<'a>, findings: &mut Findings<'a>) {
    if !is_installed(cluster) {
        let message = format!("Slurm {} has no select/{}", cluster.version, cluster.select_type());
        mend::select_cons_tres(
            findings.error(&SELECT_PLUGIN, message).effect("slurmctld stops at start."),
            cluster.config,
        );
    }
}

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let (plugin, is_set) = (node.cluster.select_type(), node.config.slurm.get("SelectType").is_some());
    if node.declared_count("gpu") == 0 || !is_installed(node.cluster) {
        return;
    }
    let subject = if is_set {
        format!("select/{plugin}")
    } else {
        format!("select/linear, the default of Slurm {},", node.version)
    };
    let draft = match plugin {
        "linear" if has_affinity(node) => findings
            .error(&SELECT_LINEAR_AFFINITY, format!("{subject} cannot place GPUs that are near only some cores")),
        "linear" | "cons_res" => findings.warning(&SELECT_PLUGIN, format!("{subject} does not support --gpus")),
        _ if !is_set && node.cluster.version_source == VersionSource::Assumed && has_affinity(node) => {
            return findings.not_checked(
                "SelectType: it is unset, and up to Slurm 23.02 that means select/linear, which cannot place GPUs with \
                 core affinity (select-linear-affinity); give --slurm-version",
            );
        }
        _ => return,
    };
    mend::select_cons_tres(draft, node.config);
}

fn has_affinity(node: &Node) -> bool {
    let Some(geometry) = &node.geometry else { return false };
    let detects_sockets = node.detects() && geometry.sockets > 1;
    let is_partial = |slot: &Slot| match slot.card.filter(|_| slot.is_detected) {
        Some(card) if card.cpus.is_some() && geometry.layout.is_some() => geometry.near(card).is_some(),
        Some(_) => detects_sockets,
        None => slot
            .record
            .and_then(|index| node.records[index].core_set())
            .is_some_and(|cores| !geometry.all().is_subset(&cores)),
    };
    node.merge.gpus.iter().any(is_partial) || (detects_sockets && node.merge.spare.is_none())
}
