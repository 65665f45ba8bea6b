use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A Slurm release, such as 24.11. Point releases share their rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    year: u8,
    month: u8,
}

impl Version {
    pub const V20_02: Self = Self::new(20, 2);
    pub const V20_11: Self = Self::new(20, 11);
    pub const V21_08: Self = Self::new(21, 8);
    pub const V22_05: Self = Self::new(22, 5);
    pub const V23_02: Self = Self::new(23, 2);
    pub const V23_11: Self = Self::new(23, 11);
    pub const V24_05: Self = Self::new(24, 5);
    pub const V24_11: Self = Self::new(24, 11);
    pub const V25_11: Self = Self::new(25, 11);
    pub const V26_05: Self = Self::new(26, 5);
    pub const OLDEST: Self = Self::V20_02;
    pub const NEWEST: Self = Self::V26_05;

    const fn new(year: u8, month: u8) -> Self {
        Self { year, month }
    }
}

/// Reads `24.11`, `24.11.5` or the output of `slurmd -V`.
impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let release = |word: &str| {
            let mut parts = word.trim_start_matches('v').split(['.', '-']);
            let (year, month) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            (1..=12).contains(&month).then_some(Self::new(year, month))
        };
        match text.split_whitespace().find_map(release) {
            Some(version) if version >= Self::OLDEST => Ok(version),
            Some(version) => Err(Error::Limit(format!("Slurm {version} is too old: rules start at {}", Self::OLDEST))),
            None => Err(Error::Parse(format!("{text:?} is not a Slurm version such as 24.11"))),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:02}", self.year, self.month)
    }
}

impl serde::Serialize for Version {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
