//! Checks each kind of node once, and gathers equal findings under one hostlist.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};

use super::cluster::{Cluster, Member};
use super::finding::{Draft, Finding, Findings, Location};
use super::node::{Machine, Node};
use super::rules;
use crate::syntax::conf::{Line, Pairs};
use crate::syntax::hostlist;
use crate::{Error, Result};

/// Records and device files over all kinds of node.
const MAX_WORK: usize = 8 << 20;

pub(super) type Named<'a> = (&'a str, &'a Member);

/// All that rules can see of a node but its name and the numbers of its lines.
fn kind<'a>(cluster: &Cluster<'a>, member: &'a Member) -> impl Hash + Eq + use<'a> {
    let definition = cluster.definition(member).map(|line| {
        let inherited = line.gres.map(|gres| gres.line).filter(|from| !std::ptr::eq(*from, line.names.line));
        (
            line.shape,
            line.gres.map(|gres| gres.value),
            inherited.map(std::ptr::from_ref),
            line.parameters,
            line.is_broken,
        )
    });
    let line = |index: &u32| {
        u64::from(cluster.gres_line(*index).body) << 32
            | cluster.shared_lines.partition_point(|shared| shared < index) as u64
    };
    (definition, member.lines.iter().map(line).collect::<Vec<_>>(), &member.near_lines)
}

pub(super) fn are_alike<'a>(cluster: &Cluster<'a>, members: impl Iterator<Item = &'a Member>) -> bool {
    members.map(|member| kind(cluster, member)).collect::<IndexSet<_>>().len() == 1
}

/// The findings for these nodes, and what could not be checked.
pub(super) fn check_nodes<'a>(
    cluster: &'a Cluster<'a>,
    nodes: &[Named<'a>],
    machine: &'a Machine,
) -> Result<(Vec<Finding>, IndexSet<String>)> {
    let mut kinds: IndexMap<_, Vec<Named>> = IndexMap::new();
    nodes.iter().for_each(|node| kinds.entry(kind(cluster, node.1)).or_default().push(*node));
    let (mut groups, mut not_checked, mut work) = (IndexMap::new(), IndexSet::new(), 0);
    for alike in kinds.values() {
        let (first, names) = (alike[0].1, || alike.iter().map(|(name, _)| *name));
        // A fix for one node is meant for all that share its line in slurm.conf.
        let line_mates = cluster.definition(first).filter(|_| nodes.len() == 1 && !cluster.lists_nodes_apart(first));
        let node = Node::new(
            cluster,
            first,
            line_mates.map_or_else(|| hostlist::fold_sorted(names().collect()), |line| line.names.value.to_owned()),
            machine,
        )?;
        work += node.records.iter().map(|record| 1 + record.files.len()).sum::<usize>();
        if work > MAX_WORK {
            return Err(Error::Limit(format!("the nodes have more than {MAX_WORK} distinct records and device files")));
        }
        let mut findings = Findings::default();
        rules::check_node(&node, &mut findings);
        not_checked.extend(findings.not_checked);
        for draft in findings.drafts {
            let lines = counterparts(cluster, draft.anchor, alike);
            let key = (draft.finding.code, draft.finding.severity, draft.finding.message.clone(), subject(&draft));
            let (_, group_names, group_lines) = groups.entry(key).or_insert((draft, Vec::new(), Vec::new()));
            group_names.extend(names());
            group_lines.extend(lines);
        }
    }
    let finish = |(draft, names, mut lines): (Draft, Vec<&str>, Vec<&Line>)| {
        lines.retain(|line| draft.anchor.is_none_or(|anchor| !std::ptr::eq(*line, anchor)));
        let mut repeated_at: Vec<_> =
            lines.iter().map(|line| Location { file: line.file.clone(), line: line.number }).collect();
        repeated_at.sort();
        repeated_at.dedup();
        Finding {
            nodes: Some(hostlist::fold_sorted(names)).filter(|nodes| !nodes.is_empty()),
            repeated_at,
            ..draft.finding
        }
    };
    Ok((groups.into_values().map(finish).collect(), not_checked))
}

/// What a finding is about, leaving out which nodes it is for.
fn subject(draft: &Draft) -> String {
    let place = &draft.finding.place;
    let (Some(line), Some(source)) = (draft.anchor, &place.source) else {
        return place.fix.clone().unwrap_or_default();
    };
    let mut pairs = Pairs::new(line);
    let marked = &source[place.mark.clone()];
    match pairs.next().filter(|first| first.is("NodeName")) {
        Some(_) if Pairs::new(line).any(|pair| pair.is("Name")) => [marked, pairs.rest()].join("\n"),
        Some(first) if first.text == marked => String::new(),
        Some(_) => marked.to_owned(),
        None => format!("{}:{}", line.file, line.number),
    }
}

/// The lines that are to the other nodes what `anchor` is to the first.
fn counterparts<'a>(cluster: &Cluster<'a>, anchor: Option<&'a Line>, alike: &[Named]) -> Vec<&'a Line> {
    let Some(anchor) = anchor else { return Vec::new() };
    let node_line = |member| cluster.definition(member).map(|definition| definition.names.line);
    let first = alike[0].1;
    let mut lines: Vec<_> =
        match first.lines.iter().position(|index| std::ptr::eq(cluster.gres_line(*index).line, anchor)) {
            Some(position) => alike.iter().map(|(_, member)| cluster.gres_line(member.lines[position]).line).collect(),
            None if node_line(first).is_some_and(|line| std::ptr::eq(line, anchor)) => {
                alike.iter().filter_map(|(_, member)| node_line(member)).collect()
            }
            None => vec![anchor],
        };
    lines.dedup_by(|a, b| std::ptr::eq(*a, *b));
    lines
}
