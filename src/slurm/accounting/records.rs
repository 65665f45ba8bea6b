//! The job records of one query or one file, each run once.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use once_cell::sync::OnceCell;

use super::columns::Column;
use super::dump::Dump;
use super::job::Job;
use crate::Result;
use crate::syntax::time::Clock;

pub struct Records {
    pub dump: Dump,
    /// Where each slice of a query stops, and the ends of the jobs that are its own: one that spans two is in both.
    slices: Vec<(u64, Range<i64>)>,
    now: i64,
    /// Whether jobs that wait are handed out too.
    pub with_pending: bool,
    /// Where a file is several dumps in a row: the offsets of the records that a later one replaces.
    replaced: OnceCell<HashSet<u64>>,
}

/// Aligned so that two threads never write to one cache line.
#[repr(align(128))]
struct Reader<S> {
    state: S,
    clock: Clock,
    has_seen_header: bool,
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
        Self { dump, slices, now, with_pending: false, replaced: OnceCell::new() }
    }

    pub fn has_times(&self) -> bool {
        self.dump.has(Column::Start) || self.dump.has(Column::End)
    }

    /// Whether it is a run that is to be counted.
    #[inline(always)]
    fn read<S>(&self, job: &mut Job, reader: &mut Reader<S>) -> Result<bool> {
        let offset = job.offset;
        match job.read(&mut reader.clock, self.now) {
            Ok(true) => {}
            Err(_) if job.cells.is_header() => {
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
        let slice = self.slices.get(self.slices.partition_point(|(stop, _)| *stop <= offset));
        let is_own = slice.zip(job.span.as_ref()).is_none_or(|((_, ends), span)| ends.contains(&span.end));
        Ok(is_own && self.replaced.get().is_none_or(|replaced| !replaced.contains(&offset)))
    }

    /// That of the first record, if the records name theirs.
    pub fn first_cluster(&self) -> Result<Option<String>> {
        let mut first = None;
        let stopped = self.dump.for_each(|cells, _| {
            first = Some(String::from_utf8_lossy(cells.word(Column::Cluster)).into_owned());
            Err(crate::Error::Failed("one row is enough".into()))
        });
        first.map_or(stopped.map(|()| None), |name| Ok(Some(name).filter(|name| !name.is_empty())))
    }

    /// Shares the jobs out among one or more states.
    pub fn fold<S: Send>(
        &self,
        new: impl Fn() -> S,
        visit: impl Fn(&mut S, &Job) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let mut readers: Vec<_> = (0..self.dump.threads())
            .map(|_| Reader { state: new(), clock: Clock::default(), has_seen_header: false })
            .collect();
        self.dump.share(&mut readers, |reader, cells, offset| {
            let mut job = Job::unread(cells, offset);
            if self.read(&mut job, reader)? { visit(&mut reader.state, &job) } else { Ok(()) }
        })?;
        if readers.iter().any(|reader| reader.has_seen_header) && self.replaced.get().is_none() {
            let _ = self.replaced.set(self.find_replaced()?);
            return self.fold(new, visit);
        }
        Ok(readers.into_iter().map(|reader| reader.state).collect())
    }

    /// In the file's order. [`fold`](Self::fold) must have run before.
    pub fn for_each(&self, mut visit: impl FnMut(&Job) -> Result<()>) -> Result<()> {
        let mut reader = Reader { state: (), clock: Clock::default(), has_seen_header: false };
        self.dump.for_each(|cells, offset| {
            let mut job = Job::unread(cells, offset);
            if self.read(&mut job, &mut reader)? { visit(&job) } else { Ok(()) }
        })
    }

    fn find_replaced(&self) -> Result<HashSet<u64>> {
        let (dump, why) = (&self.dump, "is needed to count no job twice in a file that joins several dumps");
        dump.require(&[Column::JobId, Column::JobIdRaw], why).and(dump.require(&[Column::Start], why))?;
        let (mut latest, mut replaced, mut piece_start) = (HashMap::<u128, u64>::default(), HashSet::default(), 0);
        let hashers = [1, 2].map(foldhash::quality::FixedState::with_seed);
        dump.for_each(|cells, offset| {
            if [Column::JobId, Column::JobIdRaw]
                .iter()
                .any(|id| cells.word(*id).first().is_some_and(u8::is_ascii_alphabetic))
            {
                piece_start = offset;
            }
            let key =
                [Column::Cluster, Column::JobId, Column::JobIdRaw, Column::Start].map(|column| cells.word(column));
            let key = u128::from(hashers[0].hash_one(key)) << 64 | u128::from(hashers[1].hash_one(key));
            replaced.extend(latest.insert(key, offset).filter(|earlier| *earlier < piece_start));
            Ok(())
        })?;
        Ok(replaced)
    }
}
