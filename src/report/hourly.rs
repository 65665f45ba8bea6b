//! Sums by clock hour, which is how slurmdbd rolls usage up.

use std::ops::Range;

use foldhash::HashMap;

use super::Window;
use crate::slurm::accounting::Held;
use crate::syntax::time;

pub(super) const HOUR: i64 = 3600;

/// All GPUs as Slurm counts them, the MIG instances among them, and shards.
pub(super) type Measures = [i64; 3];

pub(super) fn measures(held: Held) -> Measures {
    [held.gpus(), held.0[1], held.0[2]]
}

#[inline]
pub(super) fn add(sum: &mut Measures, counts: Measures, times: i64) {
    *sum = std::array::from_fn(|measure| sum[measure].saturating_add(counts[measure] * times));
}

#[inline]
pub(super) fn overlap(one: &Range<i64>, other: &Range<i64>) -> Range<i64> {
    one.start.max(other.start)..one.end.min(other.end)
}

/// Numbers the hours of the local clock, which in some zones start at half past in UTC.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    shift: i64,
}

impl Grid {
    pub fn at(time: i64) -> Self {
        Self { shift: (time::local(time).and_utc().timestamp() - time).rem_euclid(HOUR) }
    }

    #[inline]
    pub fn hour(self, time: i64) -> i64 {
        (time + self.shift).div_euclid(HOUR)
    }

    /// The hours that a span touches.
    pub fn hours(self, span: &Range<i64>) -> Range<i64> {
        if span.is_empty() { 0..0 } else { self.hour(span.start)..self.hour(span.end - 1) + 1 }
    }

    /// An hour's seconds within the window.
    pub fn span(self, hour: i64, window: Window) -> Range<i64> {
        overlap(&(hour * HOUR - self.shift..(hour + 1) * HOUR - self.shift), &(window.start..window.end))
    }
}

/// Records only where a count changes, so a long job costs no more than a short one.
#[derive(Clone, Default)]
pub(super) struct Hourly(HashMap<i64, Change>);

#[derive(Clone, Copy, Default)]
struct Change {
    seconds_this_hour: Measures,
    counts_from_next_hour: Measures,
}

impl Hourly {
    #[inline]
    pub fn add(&mut self, grid: Grid, span: &Range<i64>, counts: Measures) {
        for (time, sign) in [(span.start, 1), (span.end, -1)] {
            let change = self.0.entry(grid.hour(time)).or_default();
            add(&mut change.seconds_this_hour, counts, sign * (HOUR - (time + grid.shift).rem_euclid(HOUR)));
            add(&mut change.counts_from_next_hour, counts, sign);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (hour, theirs) in other.0 {
            let change = self.0.entry(hour).or_default();
            add(&mut change.seconds_this_hour, theirs.seconds_this_hour, 1);
            add(&mut change.counts_from_next_hour, theirs.counts_from_next_hour, 1);
        }
    }

    /// The seconds in each of these hours. Nothing may have been added before the first.
    pub fn by_hour(&self, hours: Range<i64>) -> impl Iterator<Item = Measures> {
        hours.scan([0; 3], |counts, hour| {
            let change = self.0.get(&hour).copied().unwrap_or_default();
            let mut seconds = change.seconds_this_hour;
            add(&mut seconds, *counts, HOUR);
            add(counts, change.counts_from_next_hour, 1);
            Some(seconds)
        })
    }
}
