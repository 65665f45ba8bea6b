//! A report as text, as one line and as JSON.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use indexmap::IndexMap;

use super::finding::{Finding, Place, Report, Severity, Verdict, VersionSource};
use crate::syntax::text::{plural, printable, shortened};

/// How many lines with one and the same message are shown.
const MAX_SHOWN: usize = 8;
const MAX_LINE_CHARS: usize = 200;
/// Marks a drain reason as ours.
pub(super) const REASON_PREFIX: &str = "gresky: ";

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Warning => Severity::Warning.name(),
            Self::Error => Severity::Error.name(),
        }
    }
}

impl Report {
    /// Each finding with its line marked and its fix, then what was not checked, then the verdict.
    pub fn to_text(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let mut blocks: IndexMap<_, Vec<&Finding>> = IndexMap::new();
        for finding in &self.findings {
            blocks.entry((finding.code, finding.severity, &finding.message, &finding.nodes)).or_default().push(finding);
        }
        let mut text = String::new();
        for alike in blocks.values() {
            text += &renderer.render(&[self.block(alike)]);
            text += "\n\n";
        }
        for gap in &self.not_checked {
            text += &format!("not checked: {}\n", printable(gap));
        }
        text + &printable(&self.summary()) + "\n"
    }

    fn block<'a>(&self, alike: &[&'a Finding]) -> Group<'a> {
        let first = alike[0];
        let note = |name: &'static str, text: &str| Level::NOTE.with_name(name).message(printable(text).into_owned());
        let level = if first.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(printable(&first.message)).id(first.code));
        for place in
            alike.iter().take(MAX_SHOWN).flat_map(|finding| std::iter::once(&finding.place).chain(&finding.also))
        {
            if let Some((line, source)) = place.line.zip(place.source.as_ref()) {
                let snippet = Snippet::source(printable(source)).path(printable(&place.file)).line_start(line as usize);
                group = group.element(snippet.fold(false).annotation(AnnotationKind::Primary.span(place.mark.clone())));
            }
            let help = |name: String, fix: &'a str| Level::HELP.with_name(name).message(printable(fix));
            group = match (&place.fix, place.line) {
                (Some(fix), Some(_)) => group.element(help("fix".to_owned(), fix)),
                (Some(fix), None) => group.element(help(format!("add to {}", printable(&place.file)), fix)),
                (None, Some(_)) => group,
                (None, None) => group.element(note("file", &place.file)),
            };
        }
        let hidden = alike.iter().skip(MAX_SHOWN).filter_map(|finding| finding.place.line);
        let mut more: Vec<_> =
            hidden.chain(alike.iter().flat_map(|finding| &finding.repeated_at).map(|other| other.line)).collect();
        more.sort_unstable();
        let numbers: Vec<_> =
            more.iter().take(12).map(u32::to_string).chain((more.len() > 12).then(|| "...".to_owned())).collect();
        let notes = [
            (!more.is_empty())
                .then(|| note("likewise", &format!("{}: {}", plural(more.len(), "more line"), numbers.join(", ")))),
            first.nodes.as_ref().filter(|_| self.node_count > 1).map(|nodes| note("nodes", &shortened(nodes, 400))),
            Some(note("effect", first.effect)),
            first.advice.as_ref().map(|advice| note("note", advice)),
        ];
        group.elements(notes.into_iter().flatten())
    }

    fn summary(&self) -> String {
        let count = |severity: Severity| {
            let count = self.findings.iter().filter(|finding| finding.severity == severity).count();
            (count > 0).then(|| plural(count, severity.name()))
        };
        let counts: Vec<_> = [Severity::Error, Severity::Warning].into_iter().filter_map(count).collect();
        let subject = match self.node_count {
            0 => "gres.conf".to_owned(),
            1 => self.nodes.clone(),
            count => plural(count, "node"),
        };
        let assumed = if self.slurm_version_source == VersionSource::Assumed { " (assumed)" } else { "" };
        let outcome = if counts.is_empty() { "ok".to_owned() } else { counts.join(", ") };
        format!("{subject}, Slurm {}{assumed}: {outcome}", self.slurm_version)
    }

    /// The worst finding in at most 200 characters of ASCII, with no quote, `$`, `;` or `|`: fit for a drain reason.
    pub fn to_line(&self) -> String {
        let Some(finding) = self.findings.first() else { return format!("{REASON_PREFIX}ok") };
        let Place { file, line, .. } = &finding.place;
        let place =
            file.rsplit('/').next().unwrap_or(file).to_owned() + &line.map_or(String::new(), |line| format!(":{line}"));
        let more =
            if self.findings.len() > 1 { format!(" (+{} more)", self.findings.len() - 1) } else { String::new() };
        let text =
            format!("{REASON_PREFIX}{} {} at {place}: {}", finding.severity.name(), finding.code, finding.message);
        let harmless = |c| match c {
            '"' | '\'' | '`' => None,
            ';' => Some(','),
            '$' | '|' | '\\' | '&' => Some('?'),
            ' '..='~' => Some(c),
            _ => Some('?'),
        };
        shortened(&text.chars().filter_map(harmless).collect::<String>(), MAX_LINE_CHARS - more.len()).into_owned()
            + &more
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}
