//! What one pass over the jobs gathers. Its size depends on the people and the hours, and not on the jobs.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::charges::{Charges, Grouping};
use super::hourly::{Grid, Hourly, measures};
use super::rollup::{Load, Plan};
use super::{Filter, Window};
use crate::slurm::accounting::{Column, Held, Job};
use crate::{Error, Result};

/// The most GPUs in each class of job size but the last.
const SIZE_LIMITS: [i64; 4] = [1, 2, 4, 8];
pub(super) const SIZE_NAMES: [&str; 5] = ["1 GPU", "2 GPUs", "3-4 GPUs", "5-8 GPUs", "9+ GPUs"];
/// A job that started this recently may not have reached the controller's list.
const GRACE: i64 = 120;
const JOBS_NAMED: usize = 5;

/// What the pass reads and never changes.
pub(super) struct Terms<'a> {
    pub window: Window,
    pub filter: &'a Filter,
    pub grid: Grid,
    pub plan: Option<&'a Plan<'a>>,
    pub grouping: Option<&'a Grouping<'a>>,
    /// The columns that tell owners apart.
    pub owner_columns: Vec<Column>,
    pub hasher: RandomState,
    pub wants_overview: bool,
    pub known_jobs: Option<&'a HashSet<u64>>,
    pub now: i64,
}

/// One user's jobs in one account, told apart as finely as the report needs.
#[derive(Default)]
pub(super) struct Owner {
    hash: u64,
    key: Vec<Box<[u8]>>,
    pub cluster: String,
    pub account: String,
    pub user: String,
    pub partition: String,
    pub association: Option<u64>,
    pub is_of_cluster: bool,
    pub is_wanted: bool,
    pub sums: Sums,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub seconds: Held,
    /// GPU-seconds by the job's number of GPUs.
    pub by_size: [i64; 5],
    pub mig_by_size: [i64; 5],
    pub runs_with_gpus: i64,
    pub runs_with_shares: i64,
    /// Over all runs.
    pub held: Held,
    pub most_gpus: i64,
}

impl std::ops::AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.seconds += other.seconds;
        self.held += other.held;
        for (own, theirs) in [(&mut self.by_size, other.by_size), (&mut self.mig_by_size, other.mig_by_size)] {
            *own = std::array::from_fn(|size| own[size].saturating_add(theirs[size]));
        }
        self.runs_with_gpus += other.runs_with_gpus;
        self.runs_with_shares += other.runs_with_shares;
        self.most_gpus = self.most_gpus.max(other.most_gpus);
    }
}

/// Some jobs, with the oldest few by name.
#[derive(Default)]
pub(super) struct Sample {
    pub count: usize,
    pub gpu_seconds: i64,
    pub oldest: BTreeSet<(i64, String)>,
}

impl Sample {
    fn merge(&mut self, other: Self) {
        (self.count, self.gpu_seconds) = (self.count + other.count, self.gpu_seconds.saturating_add(other.gpu_seconds));
        self.oldest = std::mem::take(&mut self.oldest).union(&other.oldest).take(JOBS_NAMED).cloned().collect();
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    /// After a merge, an owner may be here several times.
    pub owners: HashTable<Owner>,
    pub load: Load,
    pub charges: Charges,
    /// The wanted jobs' GPUs.
    pub used: Hourly,
    /// The first start and the last end, within the window.
    pub extent: Option<(i64, i64)>,
    /// Over all records, in the window or not.
    pub runs: u64,
    pub has_gpus: bool,
    pub has_reserved_jobs: bool,
    /// Jobs with no end that the controller does not know, or all of them if it was not asked.
    pub unended: Sample,
}

impl Ledger {
    #[inline(always)]
    pub fn add(&mut self, job: &Job, terms: &Terms) -> Result<()> {
        self.runs += 1;
        self.has_gpus |= job.held.is_any();
        let span = match &job.span {
            Some(span) => match terms.window.clip(span) {
                None => return Ok(()),
                inside => inside,
            },
            None => None,
        };
        let mut hasher = terms.hasher.build_hasher();
        terms.owner_columns.iter().for_each(|column| hasher.write(job.text(*column)));
        let hash = hasher.finish();
        let is_it = |owner: &Owner| {
            terms.owner_columns.iter().zip(&owner.key).all(|(column, own)| is_same(job.text(*column), own))
        };
        let owner = match self.owners.find_mut(hash, is_it) {
            Some(owner) => owner,
            None => self.owners.insert_unique(hash, Owner::new(job, hash, terms), |owner| owner.hash).into_mut(),
        };
        if let Some(span) = &span {
            self.extent = Some(
                self.extent.map_or((span.start, span.end), |(start, end)| (start.min(span.start), end.max(span.end))),
            );
        }
        if !job.held.is_any() || !owner.is_of_cluster {
            return Ok(());
        }
        if job.is_doubtful {
            return Err(Error::Ambiguous(
                "its time comes twice, as the clocks go back, and nothing shows which is meant; save the output with SLURM_TIME_FORMAT=%s".into(),
            ));
        }
        let reservation = job.number(Column::ReservationId)?.filter(|id| *id > 0);
        self.has_reserved_jobs |= reservation.is_some();
        if let Some((plan, span)) = terms.plan.zip(span.as_ref()) {
            plan.add(&mut self.load, measures(job.held), reservation, span);
        }
        if !owner.is_wanted {
            return Ok(());
        }
        let (seconds, gpus, sums) =
            (span.as_ref().map_or(job.seconds, |span| span.end - span.start), job.held.gpus(), &mut owner.sums);
        sums.seconds += job.held.times(seconds);
        sums.held += job.held;
        let size = SIZE_LIMITS.iter().filter(|limit| gpus > **limit).count();
        sums.by_size[size] = sums.by_size[size].saturating_add(gpus * seconds);
        sums.mig_by_size[size] = sums.mig_by_size[size].saturating_add(job.held.0[1] * seconds);
        *(if gpus > 0 { &mut sums.runs_with_gpus } else { &mut sums.runs_with_shares }) += 1;
        sums.most_gpus = sums.most_gpus.max(gpus);
        if job.is_running {
            self.note_unended(job, gpus * seconds, terms);
        }
        if let Some(span) = span.as_ref().filter(|_| terms.wants_overview) {
            self.used.add(terms.grid, span, measures(job.held));
        }
        terms.grouping.map_or(Ok(()), |grouping| self.charges.add(job, span, seconds, grouping))
    }

    #[cold]
    fn note_unended(&mut self, job: &Job, gpu_seconds: i64, terms: &Terms) {
        let (start, id) = (job.span.as_ref().map_or(0, |span| span.start), job.number(Column::JobIdRaw).ok().flatten());
        if terms.known_jobs.is_none_or(|known| start < terms.now - GRACE && !id.is_some_and(|id| known.contains(&id))) {
            let oldest = [(start, String::from_utf8_lossy(job.id()).into_owned())].into();
            self.unended.merge(Sample { count: 1, gpu_seconds, oldest });
        }
    }

    #[must_use]
    pub fn merged(mut self, other: Self) -> Self {
        other.owners.into_iter().for_each(|owner| _ = self.owners.insert_unique(owner.hash, owner, |owner| owner.hash));
        self.load.merge(other.load);
        self.charges.merge(other.charges);
        self.used.merge(other.used);
        self.extent =
            self.extent.into_iter().chain(other.extent).reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)));
        self.runs += other.runs;
        self.has_gpus |= other.has_gpus;
        self.has_reserved_jobs |= other.has_reserved_jobs;
        self.unended.merge(other.unended);
        self
    }
}

impl Owner {
    #[cold]
    fn new(job: &Job, hash: u64, terms: &Terms) -> Self {
        let text = |column| String::from_utf8_lossy(job.word(column)).into_owned();
        let [cluster, account, user, partition] =
            [Column::Cluster, Column::Account, Column::User, Column::Partition].map(text);
        Self {
            hash,
            key: terms.owner_columns.iter().map(|column| job.text(*column).into()).collect(),
            is_of_cluster: terms.filter.has_cluster(cluster.as_bytes()),
            is_wanted: terms.filter.wants(job),
            association: job.number(Column::AssocId).ok().flatten(),
            cluster,
            account,
            user,
            partition,
            sums: Sums::default(),
        }
    }
}

/// Most names are 4 to 8 bytes, for which a call of memcmp costs more than the comparison.
#[inline(always)]
fn is_same(one: &[u8], other: &[u8]) -> bool {
    match one.len() {
        length if length != other.len() => false,
        4..=8 => (one.first_chunk::<4>(), one.last_chunk::<4>()) == (other.first_chunk(), other.last_chunk()),
        _ => one == other,
    }
}
