//! gres.conf's lines.

use std::collections::HashMap;

use super::keys::Scope;
use super::problems::{Problem, Problems};
use crate::syntax::conf::{Line, Pair, Pairs};
use crate::syntax::text::contains_ignoring_case;

#[derive(Default)]
pub struct GresConf<'a> {
    /// An `AutoDetect=` alone on its line.
    pub autodetect: Option<Pair<'a>>,
    pub lines: Vec<GresLine<'a>>,
}

/// A line for some nodes or for all. Large sites have a line per GPU, so its pairs are read again when needed.
pub struct GresLine<'a> {
    pub line: &'a Line,
    /// The value of `NodeName=`.
    pub nodes: Option<&'a str>,
    /// Equal for lines that differ only in their nodes.
    pub body: u32,
    /// Whether part of the line could not be read.
    pub is_broken: bool,
}

/// A line's pairs by their meaning.
#[derive(Default)]
pub struct GresPairs<'a> {
    pub nodes: Option<Pair<'a>>,
    pub autodetect: Option<Pair<'a>>,
    pub name: Option<Pair<'a>>,
    pub model: Option<Pair<'a>>,
    pub file: Option<Pair<'a>>,
    pub multiple_files: Option<Pair<'a>>,
    pub count: Option<Pair<'a>>,
    pub cores: Option<Pair<'a>>,
    pub cpus: Option<Pair<'a>>,
    pub links: Option<Pair<'a>>,
    pub flags: Option<Pair<'a>>,
}

impl<'a> GresConf<'a> {
    pub(super) fn read(lines: &'a [Line], problems: &mut Problems<'a>) -> Self {
        let mut conf = Self { autodetect: None, lines: Vec::with_capacity(lines.len()) };
        // A sound body needs no second look.
        let mut plain_bodies: HashMap<&str, u32> = HashMap::new();
        for (line, index) in lines.iter().zip(0..) {
            let mut pairs = Pairs::new(line);
            let first = pairs.next();
            let nodes = first.filter(|pair| pair.is("NodeName")).map(|pair| pair.value);
            if let Some(body) = nodes.and_then(|_| plain_bodies.get(pairs.rest())) {
                conf.lines.push(GresLine { line, nodes, body: *body, is_broken: false });
                continue;
            }
            let (body, problems_before) = (pairs.rest(), problems.count);
            let is_global = first.is_some_and(|pair| pair.is("AutoDetect"));
            if is_global {
                conf.autodetect = first;
            }
            check_line(line, first, pairs, problems);
            let is_broken = problems.count > problems_before;
            if nodes.is_some() && !is_broken {
                plain_bodies.insert(body, index);
            }
            if is_broken || !is_global {
                conf.lines.push(GresLine { line, nodes, body: index, is_broken });
            }
        }
        conf
    }

    pub fn mentions_autodetect(&self) -> bool {
        self.autodetect.is_some()
            || self.lines.iter().any(|line| contains_ignoring_case(line.line.text(), "AutoDetect"))
    }
}

fn check_line<'a>(line: &'a Line, first: Option<Pair<'a>>, mut pairs: Pairs<'a>, problems: &mut Problems<'a>) {
    if !problems.require_plain(line, line.text()) {
        return;
    }
    let mut last = first;
    match first {
        Some(pair) if pair.is("Name") || pair.is("NodeName") => {
            for pair in pairs.by_ref() {
                last = Some(pair);
                if pair.is("NodeName") {
                    problems.push(Problem::OutOfOrder(pair));
                } else {
                    problems.known_key(pair, Scope::GresConf);
                }
            }
        }
        Some(pair) if !pair.is("AutoDetect") => {
            let is_known = Scope::GresConf.key(pair.key).is_some();
            problems.push(if is_known {
                Problem::OutOfOrder(pair)
            } else {
                Problem::UnknownKey(pair, Scope::GresConf)
            });
            return;
        }
        _ => {}
    }
    problems.require_end(line, &pairs, last);
}

impl<'a> GresLine<'a> {
    pub fn pairs(&self) -> GresPairs<'a> {
        let mut found = GresPairs::default();
        let (mut files, mut link) = (None, None);
        for (position, pair) in Pairs::new(self.line).enumerate() {
            let slot = match Scope::GresConf.key(pair.key).map_or("", |key| key.name) {
                "AutoDetect" => &mut found.autodetect,
                // A line's first key wins over a repeat of it.
                "Name" if found.nodes.is_some() || found.name.is_none() => &mut found.name,
                "Type" => &mut found.model,
                "File" => &mut found.file,
                "Files" => &mut files,
                "MultipleFiles" => &mut found.multiple_files,
                "Count" => &mut found.count,
                "Cores" => &mut found.cores,
                "CPUs" => &mut found.cpus,
                "Link" => &mut link,
                "Links" => &mut found.links,
                "Flags" => &mut found.flags,
                _ if position == 0 && self.nodes.is_some() => &mut found.nodes,
                _ => continue,
            };
            *slot = Some(pair);
        }
        GresPairs { file: found.file.or(files), links: link.or(found.links), ..found }
    }
}
