use std::fmt;
use std::ops::Range;

use super::amount;

/// A set of CPU, core or NUMA numbers, written `0-15,32-47`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct IdSet {
    /// Ascending, with a gap between any two.
    runs: Vec<Range<u32>>,
}

impl IdSet {
    /// Slurm keeps CPU counts in 16 bits.
    pub const LIMIT: u32 = 1 << 16;

    pub fn parse(text: &str) -> Option<Self> {
        let id = |digits: &str| u32::try_from(amount::number(digits.as_bytes())?).ok().filter(|id| *id < Self::LIMIT);
        let run = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some(id(first)?..id(last)? + 1).filter(|run| !run.is_empty())
        };
        match text.trim() {
            "" => Some(Self::default()),
            text => text.split(',').map(run).collect(),
        }
    }

    pub fn len(&self) -> u32 {
        self.runs.iter().map(|run| run.end - run.start).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn first(&self) -> Option<u32> {
        self.runs.first().map(|run| run.start)
    }

    pub fn last(&self) -> Option<u32> {
        self.runs.last().map(|run| run.end - 1)
    }

    pub fn runs(&self) -> &[Range<u32>] {
        &self.runs
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.runs.iter().cloned().flatten()
    }

    pub fn contains(&self, id: u32) -> bool {
        self.runs.get(self.runs.partition_point(|run| run.end <= id)).is_some_and(|run| run.start <= id)
    }

    fn shared_runs<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Range<u32>> + 'a {
        self.runs.iter().flat_map(|ours| {
            let theirs = other.runs[other.runs.partition_point(|run| run.end <= ours.start)..].iter();
            theirs.take_while(|run| run.start < ours.end).map(|run| run.start.max(ours.start)..run.end.min(ours.end))
        })
    }

    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        Self { runs: self.shared_runs(other).collect() }
    }

    /// How many numbers are in both sets.
    pub fn overlap(&self, other: &Self) -> u32 {
        self.shared_runs(other).map(|run| run.end - run.start).sum()
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.overlap(other) == self.len()
    }
}

impl From<Range<u32>> for IdSet {
    fn from(run: Range<u32>) -> Self {
        std::iter::once(run).collect()
    }
}

impl FromIterator<Range<u32>> for IdSet {
    fn from_iter<I: IntoIterator<Item = Range<u32>>>(runs: I) -> Self {
        let mut runs: Vec<_> = runs.into_iter().filter(|run| !run.is_empty()).collect();
        runs.sort_unstable_by_key(|run| run.start);
        runs.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        Self { runs }
    }
}

impl FromIterator<u32> for IdSet {
    fn from_iter<I: IntoIterator<Item = u32>>(ids: I) -> Self {
        ids.into_iter().map(|id| id..id + 1).collect()
    }
}

/// The union.
impl<'a> FromIterator<&'a IdSet> for IdSet {
    fn from_iter<I: IntoIterator<Item = &'a IdSet>>(sets: I) -> Self {
        sets.into_iter().flat_map(|set| set.runs.iter().cloned()).collect()
    }
}

impl fmt::Display for IdSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, run) in self.runs.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { "," }, run.start)?;
            if run.len() > 1 {
                write!(f, "-{}", run.end - 1)?;
            }
        }
        Ok(())
    }
}

impl serde::Serialize for IdSet {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
