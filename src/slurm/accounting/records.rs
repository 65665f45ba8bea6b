//! The job records of one query or one file, each run once.

use std::ops::Range;

use foldhash::HashSet;
use once_cell::sync::OnceCell;

use super::columns::Column;
use super::dump::Dump;
use super::job::{Job, is_step};
use super::repeats::{self, Sample};
use crate::syntax::text::plural;
use crate::syntax::time::Clock;
use crate::{Error, Result};

pub struct Records {
    pub dump: Dump,
    /// Where each slice of a query stops, and the ends of the jobs that are its own: one that spans two is in both.
    slices: Vec<(u64, Range<i64>)>,
    now: i64,
    /// Whether jobs that wait are handed out too.
    pub with_pending: bool,
    /// Whether a large file is searched for repeats by a sample, which keeps memory flat.
    pub may_sample: bool,
    /// Where a file is several dumps in a row: the offsets of the records that another one replaces.
    replaced: OnceCell<HashSet<u64>>,
}

/// Aligned so that two threads never write to one cache line.
#[repr(align(128))]
struct Reader {
    clock: Clock,
    sample: Sample,
    has_seen_header: bool,
    has_seen_run: bool,
}

impl Reader {
    fn new(records: &Records, may_repeat: bool) -> Self {
        let sample = if may_repeat { Sample::of(records) } else { Sample::default() };
        Self { clock: Clock::default(), sample, has_seen_header: false, has_seen_run: false }
    }
}

impl Records {
    pub fn saved(dump: Dump, now: i64) -> Result<Self> {
        dump.require(&[Column::AllocTres, Column::AllocGres], "has the GPUs")?;
        dump.require(&[Column::JobId, Column::JobIdRaw, Column::User], "tells jobs from their steps")?;
        for column in [Column::Start, Column::End] {
            dump.require(&[column, Column::Elapsed, Column::ElapsedRaw], "gives the time used")?;
        }
        Ok(Self::new(dump, Vec::new(), now))
    }

    pub(super) fn new(dump: Dump, slices: Vec<(u64, Range<i64>)>, now: i64) -> Self {
        Self { dump, slices, now, with_pending: false, may_sample: false, replaced: OnceCell::new() }
    }

    pub fn has_times(&self) -> bool {
        self.dump.has(Column::Start) || self.dump.has(Column::End)
    }

    /// Whether it is a run that is to be counted.
    #[inline(always)]
    fn read(&self, job: &mut Job, reader: &mut Reader) -> Result<bool> {
        let offset = job.offset;
        match job.read(&mut reader.clock, self.now) {
            Ok(true) => reader.has_seen_run = true,
            Err(_) if job.cells.is_header()? => {
                reader.has_seen_header = true;
                return Ok(false);
            }
            Ok(false) if self.with_pending => return Ok(job.is_pending()),
            no_run => return no_run,
        }
        // A comment's second line can pass for a row of this list. Slurm gives every job CPUs.
        if self.dump.is_script_list && job.tres().starts_with(b"gres/") {
            return Err(job
                .cells
                .invalid(Column::AllocTres, "what sacct writes; the line may be part of a job's comment"));
        }
        reader.sample.add(job);
        let slice = self.slices.get(self.slices.partition_point(|(stop, _)| *stop <= offset));
        let is_own = slice.zip(job.span.as_ref()).is_none_or(|((_, ends), span)| ends.contains(&span.end));
        Ok(is_own && self.replaced.get().is_none_or(|replaced| !replaced.contains(&offset)))
    }

    /// That of the first record, if the records name theirs.
    pub fn first_cluster(&self) -> Result<Option<String>> {
        Ok(self.dump.first(|cells| cells.string(Column::Cluster))?.filter(|name| !name.is_empty()))
    }

    /// What to tell of a file that has runs more than once. [`fold`](Self::fold) must have run before.
    pub fn note(&self) -> Option<String> {
        let count = self.replaced.get().map(HashSet::len).filter(|count| *count > 0)?;
        Some(format!("{} left out: the file has the same run again", plural(count, "row")))
    }

    /// Shares the jobs out among one or more states.
    pub fn fold<S: Send>(
        &self,
        new: impl Fn() -> S,
        visit: impl Fn(&mut S, &Job) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let may_repeat = self.slices.is_empty() && self.replaced.get().is_none();
        let mut parts: Vec<_> = (0..self.dump.threads()).map(|_| (Reader::new(self, may_repeat), new())).collect();
        self.dump.share(&mut parts, |(reader, state), cells, offset| {
            let mut job = Job::unread(cells, offset);
            if self.read(&mut job, reader)? { visit(state, &job) } else { Ok(()) }
        })?;
        let (readers, states): (Vec<_>, _) = parts.into_iter().unzip();
        if !readers.iter().any(|reader| reader.has_seen_run) && self.dump.first(|cells| is_step(&cells))? == Some(true)
        {
            let fault = "every row is of a step, and none of a job; a job's id has no dot, and its User is not empty";
            return Err(Error::Parse(fault.into()).at(&self.dump.name));
        }
        let has_joint = readers.iter().any(|reader| reader.has_seen_header);
        if may_repeat && (has_joint || Sample::shows_repeat(readers.into_iter().map(|reader| reader.sample))) {
            let replaced = repeats::replaced(self)?;
            let needs_recount = !replaced.is_empty();
            let _ = self.replaced.set(replaced);
            if needs_recount {
                drop(states);
                return self.fold(new, visit);
            }
        }
        Ok(states)
    }

    /// In the file's order. [`fold`](Self::fold) must have run before.
    pub fn for_each(&self, mut visit: impl FnMut(&Job) -> Result<()>) -> Result<()> {
        let mut reader = Reader::new(self, false);
        self.dump.for_each(|cells, offset| {
            let mut job = Job::unread(cells, offset);
            if self.read(&mut job, &mut reader)? { visit(&job) } else { Ok(()) }
        })
    }
}
