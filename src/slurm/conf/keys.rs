//! Which keys each release takes, and where.

use once_cell::sync::Lazy;

use crate::syntax::Version;
use crate::syntax::text::closest;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    SlurmConf,
    /// After `NodeName=` in slurm.conf.
    Node,
    /// After the first key of a gres.conf line.
    GresConf,
    CgroupConf,
}

#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub since: Version,
    pub until: Option<Version>,
    pub is_boolean: bool,
}

static KEYS: Lazy<[Vec<Key>; 4]> = Lazy::new(|| {
    let mut scopes: [Vec<Key>; 4] = Default::default();
    let mut heading = None;
    for line in include_str!("keys.txt").lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split_ascii_whitespace();
        if !line.starts_with(' ') {
            let place = words.next();
            let scope = ["slurm.conf", "node", "gres.conf", "cgroup.conf"].iter().position(|name| place == Some(name));
            let mut release = || words.next()?.parse::<Version>().ok();
            heading = scope.zip(release()).map(|(scope, since)| (scope, since, release()));
        } else if let Some((scope, since, until)) = heading {
            let key = |word: &'static str| Key {
                name: word.trim_end_matches('?'),
                since,
                until,
                is_boolean: word.ends_with('?'),
            };
            scopes[scope].extend(words.map(key));
        }
    }
    scopes
});

impl Scope {
    pub fn key(self, name: &str) -> Option<&'static Key> {
        KEYS[self as usize].iter().find(|key| key.name.eq_ignore_ascii_case(name))
    }

    pub fn closest(self, name: &str) -> Option<&'static str> {
        let first_keys = (self == Self::GresConf).then_some("NodeName");
        closest(
            name,
            KEYS[self as usize].iter().filter(|key| key.until.is_none()).map(|key| key.name).chain(first_keys),
        )
    }
}

impl Key {
    pub fn is_in_every_release(&self) -> bool {
        self.since == Version::OLDEST && self.until.is_none()
    }
}
