//! Lines that Slurm's parser refuses.

use super::{Family, Rule};
use crate::check::cluster::{Cluster, NameFault};
use crate::check::finding::Findings;
use crate::check::node::Node;
use crate::check::suggest::suggest;
use crate::slurm::conf::{BadInclude, IncludeFault, Problem, Scope, included_path};
use crate::syntax::Version;
use crate::syntax::conf::{self, Line, Pair, Pairs};
use crate::syntax::text::{plural, shortened};

pub(super) const FAMILY: Family =
    Family { title: "Reading the files", rules: &[SYNTAX, INCLUDE], check_files, check_node };

const SYNTAX: Rule = Rule {
    code: "syntax",
    summary: "A line that Slurm cannot parse, or a node that slurm.conf defines twice or not at all.",
    level: "error",
    effect: "slurmd stops at start.",
    details: "Slurm stops at an unknown key, at a key that its release lacks, and at any text that is not\n\
              `Key=Value`, even on a line for another node. A gres.conf line starts with `Name=`, `NodeName=` or\n\
              `AutoDetect=`. A list has no blanks. A byte order mark, a no-break space or a typographic dash is\n\
              stray text too.",
    wrong: "Type=a100 Name=gpu File=/dev/nvidia0, /dev/nvidia1",
    right: "Name=gpu Type=a100 File=/dev/nvidia0,/dev/nvidia1",
};

const INCLUDE: Rule = Rule {
    code: "include",
    summary: "An Include that Slurm cannot follow.",
    level: "error",
    effect: "slurmd stops at start, after waiting up to 60 s for the file.",
    details: "The word stands in the first column, with one path after it. A relative path starts at slurm.conf's\n\
              folder. Globs are never expanded, and `%c` works only after slurm.conf has set `ClusterName`. No node\n\
              is checked while an Include fails, as its lines may be in the missing part.",
    wrong: "Include gres.d/*.conf",
    right: "Include gres.d/a100.conf\nInclude gres.d/h100.conf",
};

fn check_files<'a>(cluster: &Cluster<'a>, findings: &mut Findings<'a>) {
    let (problems, version) = (&cluster.config.problems, cluster.version);
    cluster.config.bad_includes().for_each(|include| bad_include(include, findings));
    problems.found.iter().for_each(|found| problem(found, version, findings));
    if problems.count > problems.found.len() {
        let more = plural(problems.count - problems.found.len(), "more syntax fault");
        findings.not_checked(format!("{more}: mend the first ones, and check again"));
    }
    for (pair, key) in &problems.dated {
        let message = match key.until {
            Some(until) if version > until => format!("{} was last taken by Slurm {until}", key.name),
            _ if version < key.since => format!("{} needs Slurm {}, and this is {version}", key.name, key.since),
            _ => continue,
        };
        findings.error(&SYNTAX, message).at_pair(*pair, pair.removed());
    }
    for (pair, fault) in cluster.name_faults.iter().take(200) {
        let (message, names) = match fault {
            NameFault::Unreadable(error) => (error.to_string(), None),
            NameFault::Suffix(names) => {
                let fix = Some(pair.with_value(names)).filter(|_| !names.is_empty());
                ("text after a hostlist's last ] needs Slurm 23.11".to_owned(), fix)
            }
            NameFault::Repeated { name, first_line, others } => {
                let fix = if others.is_empty() { String::new() } else { pair.with_value(others) };
                (format!("node {name} is already defined, on line {first_line}"), Some(fix))
            }
        };
        findings.error(&SYNTAX, message).at_pair(*pair, names);
    }
}

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let (config, cluster) = (node.config, node.cluster);
    if node.definition.is_none() {
        let may_be_hidden = config.problems.count > 0 || !cluster.name_faults.is_empty();
        if !cluster.defines_nodes() {
            findings.not_checked("the counts and types in Gres=: there is no slurm.conf with node lines");
        } else if config.slurm.get("MaxNodeCount").is_some() || may_be_hidden {
            findings.not_checked("the counts and types in Gres=: no readable line of slurm.conf defines this node");
        } else {
            let line = suggest(node.hardware, &node.names, node.parameters).slurm_conf;
            findings
                .error(&SYNTAX, format!("slurm.conf defines no node {}", node.names))
                .in_file(&config.files.slurm.path, line)
                .advice("To check another node, use --node NAME; to check the files alone, --all-nodes.");
        }
    }
    for record in &node.records {
        let Some(file) = record.file_pair() else { continue };
        let has_suffix = || crate::Hostlist::parse(file.value).is_ok_and(|files| files.has_suffix());
        if let Some(error) = &record.file_error {
            findings.error(&SYNTAX, error.to_string()).at_pair(file, None);
        } else if node.version < Version::V23_11 && has_suffix() {
            let message = "text after a file list's last ] needs Slurm 23.11";
            findings.error(&SYNTAX, message).at_pair(file, file.with_value(&record.files.join(",")));
        }
    }
}

fn bad_include<'a>(BadInclude { line, fault }: &'a BadInclude, findings: &mut Findings<'a>) {
    let Some((path, rest)) = included_path(line.text()) else { return };
    let (message, fix) = match fault {
        IncludeFault::Missing(tried, like) => {
            (format!("{tried} does not exist"), like.as_ref().map_or(String::new(), |like| format!("Include {like}")))
        }
        IncludeFault::Glob(files) => {
            let lines: Vec<_> = files.iter().map(|file| format!("Include {file}")).collect();
            ("Slurm expands no glob in an Include".to_owned(), lines.join("\n"))
        }
        IncludeFault::Cycle => (format!("{path} includes itself, through this line"), String::new()),
        IncludeFault::NoClusterName => ("%c needs a ClusterName before it, in slurm.conf".to_owned(), String::new()),
        IncludeFault::TrailingText => ("an Include takes one path".to_owned(), line.rewritten(&[(rest, "")])),
    };
    findings.error(&INCLUDE, message).at(line, path, fix);
}

fn problem<'a>(problem: &Problem<'a>, version: Version, findings: &mut Findings<'a>) {
    match *problem {
        Problem::Stray { line, text, after } => {
            let (rule, message, fix) = stray(line, text, after);
            findings.error(rule, message).at(line, text, fix);
        }
        Problem::UnknownKey(pair, _) if version > Version::NEWEST => {
            findings.not_checked(format!("the key {}: it may be new in Slurm {version}", pair.key));
        }
        Problem::UnknownKey(pair, scope) => {
            let meant = scope.closest(pair.key);
            let hint = meant.map_or(String::new(), |key| format!("; did you mean {key}?"));
            let fix = meant.map_or_else(|| pair.removed(), |key| pair.line.rewritten(&[(pair.key, key)]));
            findings.error(&SYNTAX, format!("unknown key {}{hint}", pair.key)).at(pair.line, pair.key, fix);
        }
        Problem::OutOfOrder(pair) => {
            let message = match pair.is("NodeName") {
                true => "NodeName must be the first key of its line".to_owned(),
                false => format!("a line starts with Name, NodeName or AutoDetect, not with {}", pair.key),
            };
            findings.error(&SYNTAX, message).at(pair.line, pair.key, reordered(pair.line));
        }
        Problem::BadValue(pair, wanted) => {
            let message = format!("{} must be {wanted}", pair.key);
            findings.error(&SYNTAX, message).at_pair(pair, pair.removed());
        }
        Problem::NotInDefault(pair) => {
            findings.error(&SYNTAX, format!("{} cannot be a default", pair.key)).at_pair(pair, pair.removed());
        }
    }
}

/// What stray text most likely is, and the line without the fault.
fn stray(line: &Line, text: &str, after: Option<Pair>) -> (&'static Rule, String, String) {
    let whole = line.text();
    let plain: String = whole.chars().map(|c| conf::plain_form(c).map_or(c.to_string(), str::to_owned)).collect();
    let (word, _) = conf::split_word(text);
    let continues_list = |pair: &Pair| pair.value.ends_with([',', '-', ':']) || text.starts_with([',', '-', '[']);
    if let Some(odd) = whole.chars().find(|c| conf::plain_form(*c).is_some()) {
        let name = if odd == '\u{feff}' { "a byte order mark" } else { "a typographic character" };
        (&SYNTAX, format!("{name} (U+{:04X}) is stray text to Slurm", u32::from(odd)), plain)
    } else if after.is_none() && included_path(text).is_some() {
        (&INCLUDE, "Include must start in the first column".to_owned(), text.to_owned())
    } else if let Some(pair) = after.filter(continues_list) {
        let joined = [pair.text, text].concat().replace(", ", ",");
        (&SYNTAX, format!("a blank ends the list in {}", pair.key), line.rewritten(&[(pair.text, &joined), (text, "")]))
    } else if let Some(key) = text.strip_suffix('=').filter(|_| word == text) {
        (&SYNTAX, format!("{key} has no value"), line.rewritten(&[(text, "")]))
    } else if after.is_some() && word.contains('=') && !word.starts_with('=') {
        let fix = format!("{}\n{text}", line.rewritten(&[(text, "")]));
        (&SYNTAX, format!("{} must start a line of its own", shortened(word, 60)), fix)
    } else {
        let hint = Scope::GresConf.key(word).map_or("", |_| "; is an = missing?");
        let fix = match after {
            _ if !hint.is_empty() && word != text => line.rewritten(&[(text, &text.replacen([' ', '\t'], "=", 1))]),
            Some(_) => line.rewritten(&[(word, "")]),
            None => String::new(),
        };
        (&SYNTAX, format!("{:?} is not Key=Value{hint}", shortened(word, 60)), fix)
    }
}

/// A gres.conf line with `NodeName` and `Name` in front. One with no name is most likely for GPUs.
fn reordered(line: &Line) -> String {
    let mut pairs: Vec<_> = Pairs::new(line).collect();
    pairs.sort_by_key(|pair| (!pair.is("NodeName"), !pair.is("Name")));
    let mut words: Vec<_> = pairs.iter().map(|pair| pair.text).collect();
    if !pairs.iter().any(|pair| pair.is("Name") || pair.is("AutoDetect")) {
        words.insert(pairs.iter().filter(|pair| pair.is("NodeName")).count(), "Name=gpu");
    }
    words.join(" ")
}
