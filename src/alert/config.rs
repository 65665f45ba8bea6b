//! config.yaml, checked whole before anything is done.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::keys::{Fault, Keys, Work};
use super::{Entry, KINDS, Kind, Post};
use crate::syntax::yaml::{self, Node, Value};
use crate::{Error, Result};

/// Job Defense Shield's alerts and reports that gresky lacks, with what they are.
pub const UNSUPPORTED: [(&str, &str); 9] = [
    ("cancel-zero-gpu-jobs", "cancels no jobs"),
    ("zero-cpu-utilization", "has no CPU alerts"),
    ("low-cpu-efficiency", "has no CPU alerts"),
    ("excess-cpu-memory", "has no CPU alerts"),
    ("serial-allocating-multiple", "has no CPU alerts"),
    ("multinode-cpu-fragmentation", "has no CPU alerts"),
    ("excessive-time-cpu", "has no CPU alerts"),
    ("most-cores", "has no CPU reports"),
    ("jobs-overview", "has no CPU reports"),
];

/// What the run will do. A key is needed only for that.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub kinds: &'a [&'static Kind],
    /// Whether it only shows who has had mail.
    pub is_history: bool,
    pub has_letters: bool,
    pub mails_report: bool,
}

/// Gives a file's text.
pub type Files<'a> = &'a dyn Fn(&Path) -> Result<String>;

#[derive(Default)]
pub struct Config {
    /// Those asked for, in the order in which they run.
    pub entries: Vec<Entry>,
    pub post: Post,
    pub logs: Option<PathBuf>,
    pub shows_empty_reports: bool,
    pub is_verbose: bool,
    pub(super) renamings: HashMap<String, String>,
    pub notes: Vec<String>,
    /// What is asked for and cannot be done.
    pub lacks: Vec<String>,
}

impl Request<'_> {
    fn does(&self, work: Work) -> bool {
        match work {
            Work::Any => true,
            Work::Judging => !self.is_history,
            Work::History => self.is_history || self.has_letters,
            Work::Sending => self.has_letters || self.mails_report,
            Work::Letters => self.has_letters,
            Work::None => false,
        }
    }
}

impl Config {
    pub fn read(path: &Path, files: Files, request: Request) -> Result<Self> {
        let (text, file) = (files(path)?, path.display().to_string());
        let map = match yaml::parse(&text).map_err(|error| error.at(&file))?.value {
            Value::Map(map) => map,
            Value::Empty => Default::default(),
            _ => return Err(Error::Parse("it has no lines of the form `key: value`".into()).at(file)),
        };
        let mut keys = Keys::new(&map, ("the file", 0));
        keys.require("violation-logs-path", Work::History, "keeps who has had mail");
        let mut config = Self {
            logs: keys.text("violation-logs-path").map(PathBuf::from),
            shows_empty_reports: keys.flag("show-empty-reports").unwrap_or(false),
            is_verbose: keys.flag("verbose").unwrap_or(false),
            renamings: keys
                .pairs("partition-renamings")
                .into_iter()
                .map(|(old, new)| (old.into(), new.into()))
                .collect(),
            ..Self::default()
        };
        // These only lead to Prometheus and the external database.
        let _ = (keys.node("jobstats-module-path"), keys.node("jobstats-config-path"));
        if keys.flag("use-external-db") == Some(true) && !request.is_history {
            config.lacks.push(format!(
                "{file}: line {}: gresky does not read Jobstats' external database; set mirror_to_admin_comment in Jobstats, and remove use-external-db",
                keys.line("use-external-db")
            ));
        }
        let templates = keys.text("email-files-path").map(Path::new);
        let mut faults = Vec::new();
        for kind in KINDS {
            let is_chosen = request.kinds.iter().any(|chosen| chosen.name == kind.name);
            let named = map.iter().filter(|(name, _)| name.contains(kind.name));
            let (mut entries, mut own) = read_entries(kind, named, &Site { templates, files });
            if is_chosen && entries.is_empty() && !request.is_history {
                config.lacks.push(format!("{file} has no entry for --{0}, such as {0}-1:", kind.name));
            }
            entries.retain(|entry| entry.is_enabled && is_chosen);
            config.entries.append(&mut entries);
            // A slip anywhere stops the run, but what only another alert needs does not.
            own.retain(|fault| is_chosen || fault.stops == Work::Any);
            faults.append(&mut own);
        }
        config.post = Post::read(&mut keys, files, request.mails_report);
        let alerts: Vec<_> = KINDS.iter().map(|kind| kind.name).chain(UNSUPPORTED.map(|(name, _)| name)).collect();
        let lines: Vec<_> = text.lines().collect();
        let is_anchor = |node: &Node| {
            let value = lines.get((node.line as usize).wrapping_sub(1)).and_then(|line| line.split_once(": "));
            value.is_some_and(|(_, value)| value.trim_start().starts_with('&'))
        };
        faults
            .extend(keys.finish(&alerts, |key, node| alerts.iter().any(|name| key.contains(name)) || is_anchor(node)));
        config.weigh(faults, &file, request)
    }

    #[must_use]
    pub fn without_history(self) -> Self {
        Self { logs: None, ..self }
    }

    fn weigh(mut self, mut faults: Vec<Fault>, file: &str, request: Request) -> Result<Self> {
        faults.sort_by_key(|fault| fault.line);
        let worded = |fault: &Fault| match fault.line {
            0 => format!("{file}: {}", fault.text),
            line => format!("{file}: line {line}: {}", fault.text),
        };
        let (errors, others): (Vec<_>, Vec<_>) = faults.iter().partition(|fault| request.does(fault.stops));
        self.notes.extend(others.into_iter().filter(|fault| !fault.is_missing).map(worded));
        match errors.is_empty() {
            true => Ok(self),
            false => Err(Error::Parse(errors.into_iter().take(50).map(worded).collect::<Vec<_>>().join("\n"))),
        }
    }
}

/// Where an entry finds its template.
pub(super) struct Site<'a> {
    pub templates: Option<&'a Path>,
    pub files: Files<'a>,
}

fn read_entries<'a>(
    kind: &'static Kind,
    named: impl Iterator<Item = (&'a String, &'a Node)>,
    site: &Site,
) -> (Vec<Entry>, Vec<Fault>) {
    let (mut entries, mut faults) = (Vec::new(), Vec::new());
    for (name, node) in named {
        let Value::Map(map) = &node.value else {
            let text = format!("{name} has no keys; set them in below it");
            faults.push(Fault { line: node.line, text, stops: Work::Any, is_missing: false });
            continue;
        };
        let (mut map, mut renamed) = (map.clone(), Vec::new());
        for (old, new) in kind.renamed_keys {
            if let Some(node) = map.shift_remove(*old) {
                renamed.push((
                    node.line,
                    format!("{old} is now {new}, and is taken as that unless both are set; rename it"),
                ));
                map.entry((*new).to_owned()).or_insert(node);
            }
        }
        let mut keys = Keys::new(&map, (name, node.line));
        renamed.into_iter().for_each(|(line, text)| keys.fault_at(line, Work::None, text));
        let entry = Entry::read(kind, &mut keys, site);
        faults.extend(keys.finish(&[], |_, _| false).into_iter().filter(|_| entry.is_enabled));
        entries.push(entry);
    }
    let lists: Vec<_> = entries.iter().map(|entry| (entry.cluster.clone(), entry.logged_partitions())).collect();
    for entry in &mut entries {
        let of_cluster = lists.iter().filter(|(cluster, _)| *cluster == entry.cluster);
        entry.sibling_lists = of_cluster.map(|(_, list)| list.clone()).collect();
    }
    (entries, faults)
}
