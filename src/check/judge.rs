//! Runs the rules, and puts their findings into a report.

use super::cluster::{Cluster, Member};
use super::finding::{Findings, Report, Severity, Verdict};
use super::grouping::{self, Named};
use super::node::Machine;
use super::rules;
use crate::Result;
use crate::syntax::hostlist;

/// With no `name`, every node is checked.
pub(super) fn judge<'a>(cluster: &'a Cluster<'a>, name: Option<&'a str>, machine: &'a Machine) -> Result<Report> {
    static UNLISTED: Member = Member { definition: None, lines: Vec::new(), near_lines: Vec::new() };
    let is_node = |member: &Member| member.definition.is_some() || !cluster.defines_nodes();
    let mut nodes: Vec<Named> = match name {
        Some(name) => vec![(name, cluster.members.get(name).unwrap_or(&UNLISTED))],
        None => cluster
            .members
            .iter()
            .filter(|(_, member)| is_node(member))
            .map(|(name, member)| (&**name, member))
            .collect(),
    };
    if nodes.is_empty() {
        nodes.push(("", &UNLISTED));
    }
    let mut whole = Findings::default();
    rules::check_files(cluster, &mut whole);
    let mut findings: Vec<_> = whole.drafts.into_iter().map(|draft| draft.finding).collect();
    let mut not_checked = [machine.hardware.gaps.clone(), whole.not_checked].concat();
    if cluster.config.bad_includes().next().is_some() {
        not_checked.push("the nodes: part of the configuration could not be read".to_owned());
    } else {
        let (found, gaps) = grouping::check_nodes(cluster, &nodes, machine)?;
        findings.extend(found);
        not_checked.extend(gaps);
    }
    findings.sort_by_cached_key(|finding| {
        (
            std::cmp::Reverse(finding.severity),
            finding.place.line.is_none(),
            finding.place.file.clone(),
            finding.place.line,
        )
    });
    let verdict = match findings.first().map(|finding| finding.severity) {
        Some(Severity::Error) => Verdict::Error,
        Some(Severity::Warning) => Verdict::Warning,
        None => Verdict::Ok,
    };
    let names: Vec<_> = nodes.iter().map(|(name, _)| *name).filter(|name| !name.is_empty()).collect();
    Ok(Report {
        verdict,
        node_count: names.len(),
        nodes: hostlist::fold_sorted(names),
        slurm_version: cluster.version,
        slurm_version_source: cluster.version_source,
        findings,
        not_checked,
        notes: Vec::new(),
    })
}
