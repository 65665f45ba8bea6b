//! Whether GPUs are accounted for, and fenced off from jobs that did not ask for them.

use super::{Family, Rule};
use crate::check::cluster::Cluster;
use crate::check::finding::Findings;
use crate::check::mend;
use crate::check::node::Node;
use crate::slurm::conf::Config;

pub(super) const FAMILY: Family = Family {
    title: "Accounting and confinement",
    rules: &[ACCOUNTING_TRES, DEVICES_UNCONSTRAINED],
    check_files,
    check_node,
};

const ACCOUNTING_TRES: Rule = Rule {
    code: "accounting-tres",
    summary: "GPUs are not accounted for.",
    level: "warning; error if they are listed without slurmdbd",
    effect: "CfgTRES, AllocTRES, sacct and sreport show no GPUs, so their use can be neither billed nor limited.",
    details: "`AccountingStorageTRES` needs plain `gres/gpu`; typed entries add to it and do not replace it. Use before\n\
              the change cannot be recovered. The key needs slurmdbd.",
    wrong: "AccountingStorageTRES=gres/gpu:a100",
    right: "AccountingStorageTRES=gres/gpu,gres/gpu:a100",
};

const DEVICES_UNCONSTRAINED: Rule = Rule {
    code: "devices-unconstrained",
    summary: "Jobs are not confined to their GPUs.",
    level: "warning",
    effect: "Any job can open any GPU, whatever it asked for.",
    details: "Confinement needs `task/cgroup` in slurm.conf's `TaskPlugin`, and `ConstrainDevices=yes` in cgroup.conf.\n\
              Without it, only `CUDA_VISIBLE_DEVICES` guides a job, and the job can overwrite that.",
    wrong: "ConstrainDevices=no",
    right: "ConstrainDevices=yes",
};

const SLURMDBD: &str = "accounting_storage/slurmdbd";

fn has_slurmdbd(config: &Config) -> bool {
    config.slurm.value("AccountingStorageType").ends_with("slurmdbd")
}

fn check_files<'a>(cluster: &Cluster<'a>, findings: &mut Findings<'a>) {
    let Some(pair) = cluster.config.slurm.get("AccountingStorageTRES") else { return };
    if pair.items().any(|item| item.to_ascii_lowercase().starts_with("gres/")) && !has_slurmdbd(cluster.config) {
        let draft =
            findings.error(&ACCOUNTING_TRES, "accounting a GRES needs slurmdbd").effect("slurmctld stops at start.");
        mend::set(draft.at_pair(pair, None), cluster.config, "AccountingStorageType", SLURMDBD);
    }
}

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    if node.declared_count("gpu") > 0 {
        accounting(node.config, findings);
        confinement(node.config, findings);
    }
}

fn accounting<'a>(config: &Config<'a>, findings: &mut Findings<'a>) {
    let listed = config.slurm.value("AccountingStorageTRES");
    if !listed.split(',').any(|item| item.eq_ignore_ascii_case("gres/gpu")) {
        let draft = findings.warning(&ACCOUNTING_TRES, "AccountingStorageTRES does not list gres/gpu");
        mend::extend(draft, config, "AccountingStorageTRES", "gres/gpu");
        if !has_slurmdbd(config) {
            mend::set(draft, config, "AccountingStorageType", SLURMDBD);
            draft.advice("Set up slurmdbd first: without it, slurmctld stops at gres/gpu.");
        }
    }
}

fn confinement<'a>(config: &Config<'a>, findings: &mut Findings<'a>) {
    let has_plugin = config.slurm.value("TaskPlugin").split(',').any(|item| matches!(item, "task/cgroup" | "cgroup"));
    let disabled = config.cgroup.get("CgroupPlugin").filter(|pair| pair.value.eq_ignore_ascii_case("disabled"));
    let is_asked = config.cgroup.is_yes("ConstrainDevices");
    let lacks = [
        (!is_asked).then_some(if config.files.cgroup.exists {
            "ConstrainDevices is not yes"
        } else {
            "there is no cgroup.conf"
        }),
        (!has_plugin).then_some("TaskPlugin lacks task/cgroup"),
        disabled.map(|_| "CgroupPlugin is disabled"),
    ];
    let lacks: Vec<_> = lacks.into_iter().flatten().collect();
    if lacks.is_empty() {
        return;
    }
    let draft = findings.warning(&DEVICES_UNCONSTRAINED, format!("GPUs are not confined: {}", lacks.join(", and ")));
    match config.cgroup.get("ConstrainDevices") {
        _ if is_asked => {}
        Some(pair) => _ = draft.at_pair(pair, pair.with_value("yes")),
        None => _ = draft.in_file(&config.files.cgroup.path, "ConstrainDevices=yes".to_owned()),
    }
    if !has_plugin {
        mend::extend(draft, config, "TaskPlugin", "task/cgroup");
    }
    if let Some(pair) = disabled {
        draft.at_pair(pair, pair.with_value("autodetect"));
    }
}
