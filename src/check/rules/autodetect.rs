//! `AutoDetect=`.

use super::{Family, Rule};
use crate::check::finding::Findings;
use crate::check::node::{DETECTORS, Node, detector_named};
use crate::syntax::Version;
use crate::syntax::conf::Pair;
use crate::syntax::text::{closest, contains_ignoring_case};

pub(super) const FAMILY: Family =
    Family { title: "Detection", rules: &[AUTODETECT_VALUE], check_files: |_, _| {}, check_node };

const AUTODETECT_VALUE: Rule = Rule {
    code: "autodetect-value",
    summary: "An AutoDetect that this Slurm cannot carry out.",
    level: "error",
    effect: "slurmd detects nothing. The node drains unless File lines cover its GPUs.",
    details: "The values are `nvml` and `rsmi`, `off` from 20.11, `oneapi` from 22.05, `nrt` from 23.11, `nvidia` from\n\
              24.11 and `full` from 26.05. Each needs its plugin, and Debian's default packages have no `gpu_nvml.so`.\n\
              The key stands alone on its line, or after `NodeName=`.",
    wrong: "# Slurm 22.05\nAutoDetect=nvidia",
    right: "AutoDetect=nvml",
};

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    for pair in node.records.iter().filter(|record| record.nodes.is_none()).filter_map(|record| record.autodetect) {
        let fix = format!("{}\n{}", pair.text, pair.removed());
        findings.error(&AUTODETECT_VALUE, "AutoDetect has no effect on a line without NodeName").at_pair(pair, fix);
    }
    let word = |pair: &Pair| detector_named(pair.value, node.version).map(|(word, ..)| word);
    if let [first, others @ ..] = &node.own_autodetect[..] {
        for other in others.iter().filter(|other| word(other) != word(first)) {
            let message = format!("an earlier line for this node has {}", first.text);
            findings
                .error(&AUTODETECT_VALUE, message)
                .at_pair(*other, other.with_value(first.value))
                .effect("slurmd stops at start.");
        }
    }
    if let Some(pair) = node.autodetect().filter(|_| node.detector().is_none()) {
        unusable(node, pair, word(&pair), findings);
    }
}

fn unusable<'a>(node: &Node<'a>, pair: Pair<'a>, known: Option<&str>, findings: &mut Findings<'a>) {
    let version = node.version;
    let has_plugin = |word: &&str| {
        node.machine.gpu_plugins.as_ref().is_none_or(|plugins| plugins.iter().any(|plugin| plugin == word))
    };
    let usable = || DETECTORS.iter().filter(|(_, since, _)| version >= *since).map(|(word, ..)| *word);
    let too_new = DETECTORS.iter().find(|(word, ..)| contains_ignoring_case(pair.value, word));
    let (message, other) = match (known, too_new) {
        // Such a node loses nothing, except on releases that stop without the plugin.
        (Some(_), _) if node.declared_count("gpu") == 0 && version >= Version::V22_05 => return,
        (Some(word), _) => {
            (format!("this Slurm has no gpu_{word}.so"), usable().find(|other| word == "nvml" && *other == "nvidia"))
        }
        (None, Some((word, since, _))) => (
            format!("AutoDetect={word} needs Slurm {since}, and this is {version}"),
            (*word == "nvidia").then_some("nvml"),
        ),
        (None, None) if version > Version::NEWEST => {
            return findings.not_checked(format!("{}: it may be new in Slurm {version}", pair.text));
        }
        (None, None) => (format!("unknown AutoDetect value {}", pair.value), closest(pair.value, usable())),
    };
    let draft = findings.error(&AUTODETECT_VALUE, message);
    if known.is_some() && version < Version::V22_05 {
        draft.effect("slurmd stops at start.");
    }
    match other.filter(has_plugin) {
        Some(word) => _ = draft.at_pair(pair, pair.with_value(word)),
        None => {
            let is_alone = pair.line.text().trim_ascii_start().starts_with(pair.text);
            draft.at_pair(pair, if is_alone { String::new() } else { pair.with_value("off") });
            if node.merge.gpus.is_empty() && node.declared_count("gpu") > 0 {
                node.list(draft, &node.declared_listings());
            }
        }
    }
}
