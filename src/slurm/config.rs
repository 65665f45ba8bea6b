//! The output of `scontrol show config`, or of `sacctmgr show config`, in which slurmdbd.conf's part comes last.

use foldhash::HashMap;

use crate::syntax::text::contains_ignoring_case;

#[derive(Clone, Default)]
pub struct Config(HashMap<String, String>);

impl Config {
    pub fn parse(text: &str) -> Self {
        Self(
            text.lines()
                .filter_map(|line| line.split_once('='))
                .map(|(key, value)| (key.trim().into(), value.trim().into()))
                .collect(),
        )
    }

    pub fn value(&self, key: &str) -> &str {
        self.0.get(key).map_or("", |value| value)
    }

    pub fn has(&self, key: &str, word: &str) -> bool {
        contains_ignoring_case(self.value(key), word)
    }

    pub fn hides(&self, what: &str) -> bool {
        self.has("PrivateData", what)
    }
}
