//! The one-to-a-line settings of slurm.conf and cgroup.conf.

use std::collections::BTreeMap;

use super::keys::Scope;
use super::problems::{Problem, Problems};
use crate::syntax::conf::{Line, Pair, Pairs};

/// The slurm.conf lines, other than nodes, that have several pairs.
const RECORD_KEYS: [&str; 5] = ["PartitionName", "DownNodes", "FrontendName", "NodeSet", "PowerAction"];

#[derive(Default)]
pub struct Settings<'a>(BTreeMap<&'static str, Pair<'a>>);

impl<'a> Settings<'a> {
    pub(super) fn read(&mut self, line: &'a Line, scope: Scope, problems: &mut Problems<'a>) {
        let mut pairs = Pairs::new(line);
        let mut last = pairs.next();
        if let Some(pair) = last {
            let Some(key) = problems.known_key(pair, scope) else { return };
            if key.is_boolean && boolean(pair.value).is_none() {
                problems.push(Problem::BadValue(pair, "yes or no"));
            }
            if RECORD_KEYS.contains(&key.name) {
                last = pairs.by_ref().last().or(last);
            }
            self.0.insert(key.name, pair);
        }
        problems.require_end(line, &pairs, last);
    }

    /// The last value wins. `key` is in the case of Slurm's manual.
    pub fn get(&self, key: &str) -> Option<Pair<'a>> {
        self.0.get(key).copied()
    }

    pub fn value(&self, key: &str) -> &'a str {
        self.get(key).map_or("", |pair| pair.value)
    }

    pub fn is_yes(&self, key: &str) -> bool {
        boolean(self.value(key)) == Some(true)
    }
}

fn boolean(value: &str) -> Option<bool> {
    match &*value.to_ascii_lowercase() {
        "yes" | "up" | "true" | "1" => Some(true),
        "no" | "down" | "false" | "0" => Some(false),
        _ => None,
    }
}
