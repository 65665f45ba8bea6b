//! The rules, one file per family. A rule's logic, its messages and its manual entry share that file.

use std::fmt;

use serde::Serialize;

use super::cluster::Cluster;
use super::finding::{Findings, Report};
use super::node::Node;

listed! {
    const FAMILIES: &[&Family] = [
        syntax::FAMILY,
        records::FAMILY,
        flags::FAMILY,
        names::FAMILY,
        devices::FAMILY,
        totals::FAMILY,
        autodetect::FAMILY,
        affinity::FAMILY,
        topology::FAMILY,
        links::FAMILY,
        shares::FAMILY,
        select::FAMILY,
        protection::FAMILY,
    ];
}

struct Family {
    title: &'static str,
    rules: &'static [Rule],
    /// Runs once, for faults of the files as a whole.
    check_files: for<'a> fn(&Cluster<'a>, &mut Findings<'a>),
    /// Runs once for each kind of node.
    check_node: for<'a> fn(&Node<'a>, &mut Findings<'a>),
}

/// One kind of fault. Its `Display` is its manual entry, in Markdown.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Rule {
    pub code: &'static str,
    pub summary: &'static str,
    /// When it is an error, and when a warning.
    pub level: &'static str,
    /// What Slurm mostly does about it.
    pub effect: &'static str,
    pub details: &'static str,
    pub wrong: &'static str,
    pub right: &'static str,
}

impl Report {
    /// Whether a finding may go away by itself, as drivers load and device files appear.
    pub fn lacks_devices(&self) -> bool {
        let passing = [devices::DEVICE_MISSING, devices::DEVICE_NOT_GPU, totals::COUNT_LOW, names::TYPE_NOT_DETECTED];
        self.findings.iter().any(|finding| passing.iter().any(|rule| rule.code == finding.code))
    }
}

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.rules)
}

pub fn rule(code: &str) -> Option<&'static Rule> {
    rules().find(|rule| rule.code.eq_ignore_ascii_case(&code.replace('_', "-")))
}

/// Every rule's entry by family, in Markdown.
pub fn manual() -> String {
    let mut text = "# Rules\n\nWhat `gresky check` looks for. `gresky explain CODE` prints one entry, and \
                    `gresky explain --format markdown` writes this page.\n"
        .to_owned();
    for family in FAMILIES {
        text += &format!("\n## {}\n", family.title);
        family.rules.iter().for_each(|rule| text += &format!("\n### {rule}"));
    }
    text
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, summary, level, effect, details, wrong, right } = self;
        let indented = |example: &str| example.replace('\n', "\n    ");
        writeln!(f, "{code}\n\n{summary}\n\n- Level: {level}\n- Effect: {effect}\n\n{details}\n")?;
        writeln!(f, "Wrong:\n\n    {}\n\nRight:\n\n    {}", indented(wrong), indented(right))
    }
}

pub(super) fn check_files<'a>(cluster: &Cluster<'a>, findings: &mut Findings<'a>) {
    FAMILIES.iter().for_each(|family| (family.check_files)(cluster, findings));
}

pub(super) fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    FAMILIES.iter().for_each(|family| (family.check_node)(node, findings));
}
