//! Runs that a file has more than once, as when it joins dumps that overlap.
//!
//! Knowing every run takes memory, so that is done only once a header or a sample of the runs has shown a repeat.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::{Column, Job, Records};
use crate::Result;

/// Where it may leave runs out, the sample has about as many as this much of the file.
const SAMPLED_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct Sample {
    /// Its share of the runs, out of `u64::MAX`.
    share: u64,
    hashes: Vec<u64>,
}

/// A job may be requeued or resized in the second of its start. That leaves a run of no length beside the next.
fn beginning(job: &Job) -> Option<(i64, bool)> {
    job.span.as_ref().map(|span| (span.start, span.is_empty() && !job.is_running))
}

impl Sample {
    pub fn of(Records { dump, may_sample, .. }: &Records) -> Self {
        let can_tell = dump.has(Column::Start) && (dump.has(Column::JobId) || dump.has(Column::JobIdRaw));
        let one_in = if *may_sample { 1 + dump.bytes() / SAMPLED_BYTES } else { 1 };
        Self { share: if can_tell { u64::MAX / one_in } else { 0 }, hashes: Vec::new() }
    }

    /// The start decides, so a run is in the sample each time or never.
    #[inline(always)]
    pub fn add(&mut self, job: &Job) {
        let scattered = |start: i64| (start as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if let Some(beginning) = beginning(job).filter(|(start, _)| scattered(*start) < self.share) {
            self.hashes.push(FixedState::default().hash_one((job.id(), beginning)));
        }
    }

    pub fn shows_repeat(parts: impl Iterator<Item = Self>) -> bool {
        let mut hashes: Vec<_> = parts.flat_map(|part| part.hashes).collect();
        hashes.sort_unstable();
        hashes.windows(2).any(|pair| pair[0] == pair[1])
    }
}

/// The offsets of all records of each run but the one that was saved last.
pub(super) fn replaced(records: &Records) -> Result<HashSet<u64>> {
    let (dump, why) = (&records.dump, "is needed to count no job twice in a file that joins several dumps");
    dump.require(&[Column::JobId, Column::JobIdRaw], why).and(dump.require(&[Column::Start], why))?;
    let (mut best, mut replaced) = (HashMap::default(), HashSet::default());
    records.for_each(|job| {
        let run = ([Column::Cluster, Column::JobId, Column::JobIdRaw].map(|column| job.word(column)), beginning(job));
        let lateness = (!job.is_running, job.seconds, job.offset);
        match best.entry([1, 2].map(|seed| FixedState::with_seed(seed).hash_one(run))) {
            Entry::Vacant(first) => _ = first.insert(lateness),
            Entry::Occupied(mut other) => _ = replaced.insert(other.insert(lateness.max(*other.get())).min(lateness).2),
        }
        Ok(())
    })?;
    Ok(replaced)
}
