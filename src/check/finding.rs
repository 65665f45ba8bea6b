//! What a check says.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::Rule;
use crate::syntax::Version;
use crate::syntax::conf::{Line, Pair};
use crate::syntax::text::shortened;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The node works, but something is unused, unprotected or about to break.
    Warning,
    /// A daemon stops, the node drains, a declared resource is lost, or a setting contradicts the hardware.
    Error,
}

/// The worst finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum VersionSource {
    Given,
    Installed,
    Captured,
    Assumed,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub verdict: Verdict,
    /// The nodes that were checked, as a hostlist.
    pub nodes: String,
    pub node_count: usize,
    pub slurm_version: Version,
    pub slurm_version_source: VersionSource,
    /// Errors first, and then in the files' order.
    pub findings: Vec<Finding>,
    /// What the input can neither prove nor rule out.
    pub not_checked: Vec<String>,
    /// What the check took for granted.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    pub code: &'static str,
    pub severity: Severity,
    pub message: String,
    #[serde(flatten)]
    pub place: Place,
    /// What Slurm will do.
    pub effect: &'static str,
    /// What to weigh before taking the fix.
    pub advice: Option<String>,
    /// The nodes concerned, as a hostlist. `None` for a fault of the files as a whole.
    pub nodes: Option<String>,
    /// Further edits that belong to the fix.
    pub also: Vec<Place>,
    /// Other nodes' lines that have the same fault.
    pub repeated_at: Vec<Location>,
}

/// `fix` replaces `source`, which starts at `line`. With no `line`, `fix` is added at the end of `file`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Place {
    pub file: Arc<str>,
    pub line: Option<u32>,
    pub source: Option<String>,
    /// The bytes of `source` that are at fault.
    #[serde(skip)]
    pub mark: Range<usize>,
    pub fix: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Location {
    pub file: Arc<str>,
    pub line: u32,
}

/// A finding while a rule words it.
pub(super) struct Draft<'a> {
    pub finding: Finding,
    /// The line of its first place.
    pub anchor: Option<&'a Line>,
}

impl<'a> Draft<'a> {
    fn add(&mut self, place: Place, anchor: Option<&'a Line>) -> &mut Self {
        if self.finding.place == Place::default() {
            (self.finding.place, self.anchor) = (place, anchor);
        } else {
            self.finding.also.push(place);
        }
        self
    }

    /// Marks a slice of a line, and gives the line's new text. An empty one comments the line out.
    pub fn at(&mut self, line: &'a Line, mark: &str, new_text: impl Into<Option<String>>) -> &mut Self {
        let excerpt = line.excerpt(mark, new_text.into().as_deref());
        let (file, source) = (line.file.clone(), Some(excerpt.source));
        self.add(
            Place { file, line: Some(excerpt.number), source, mark: excerpt.mark, fix: excerpt.edited },
            Some(line),
        )
    }

    pub fn at_pair(&mut self, pair: Pair<'a>, new_text: impl Into<Option<String>>) -> &mut Self {
        self.at(pair.line, pair.text, new_text)
    }

    /// For a fault that is the lack of a line.
    pub fn in_file(&mut self, file: &str, new_lines: impl Into<Option<String>>) -> &mut Self {
        self.add(Place { file: file.into(), fix: new_lines.into(), ..Place::default() }, None)
    }

    /// Replaces the rule's usual effect.
    pub fn effect(&mut self, effect: &'static str) -> &mut Self {
        self.finding.effect = effect;
        self
    }

    pub fn advice(&mut self, advice: impl Into<String>) -> &mut Self {
        self.finding.advice = Some(advice.into());
        self
    }
}

/// Where rules put what they find.
#[derive(Default)]
pub(super) struct Findings<'a> {
    pub drafts: Vec<Draft<'a>>,
    pub not_checked: Vec<String>,
}

impl<'a> Findings<'a> {
    pub fn add(&mut self, severity: Severity, rule: &Rule, message: impl AsRef<str>) -> &mut Draft<'a> {
        let finding = Finding {
            code: rule.code,
            severity,
            message: shortened(message.as_ref(), 400).into_owned(),
            place: Place::default(),
            effect: rule.effect,
            advice: None,
            nodes: None,
            also: Vec::new(),
            repeated_at: Vec::new(),
        };
        let index = self.drafts.len();
        self.drafts.push(Draft { finding, anchor: None });
        &mut self.drafts[index]
    }

    pub fn error(&mut self, rule: &Rule, message: impl AsRef<str>) -> &mut Draft<'a> {
        self.add(Severity::Error, rule, message)
    }

    pub fn warning(&mut self, rule: &Rule, message: impl AsRef<str>) -> &mut Draft<'a> {
        self.add(Severity::Warning, rule, message)
    }

    /// Lets a rule keep quiet about what only follows from a fault that an earlier family has found.
    pub fn has_any(&self, rules: &[&Rule]) -> bool {
        self.drafts.iter().any(|draft| rules.iter().any(|rule| rule.code == draft.finding.code))
    }

    pub fn not_checked(&mut self, what: impl Into<String>) {
        self.not_checked.push(what.into());
    }
}
