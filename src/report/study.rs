//! A source, read once, and everything that would make its figures less than they seem.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::charges::Grouping;
use super::hourly::Grid;
use super::ledger::{Ledger, Owner, Sums, Terms};
use super::rollup::{Plan, Rollup};
use super::{Filter, Kind, Source, Window};
use crate::slurm::accounting::{Column, Job};
use crate::syntax::text::plural;
use crate::syntax::time::Stamp;
use crate::table::hours;
use crate::{Error, Result};

/// What is going to be asked of a study.
#[derive(Default)]
pub struct Needs<'a> {
    pub kinds: &'a [&'a Kind],
    pub bill: Option<&'a Grouping<'a>>,
    pub overview: bool,
    /// How many people `top-users` lists, unless it is all.
    pub top: Option<usize>,
}

pub struct Study {
    pub(super) source: Source,
    pub(super) ledger: Ledger,
    /// `None` if the records have no times, or nothing needs it.
    pub(super) rollup: Option<Rollup>,
    pub(super) grid: Grid,
    /// With the accounts below those that were named.
    pub(super) filter: Filter,
    /// `None` if the records have no times.
    pub window: Option<Window>,
    /// Its name, if the records give one.
    pub cluster: String,
    pub notes: Vec<String>,
    pub(super) top: Option<usize>,
}

impl Study {
    pub fn new(mut source: Source, needs: &Needs) -> Result<Self> {
        let is_hourly = needs.overview || needs.kinds.iter().any(|kind| kind.is_hourly);
        source.records.may_sample = needs.bill.is_none();
        source.keep_one_cluster()?;
        source.require_columns(needs)?;
        let (listings, dump) = (&source.listings, &source.records.dump);
        let filter = source.filter.resolved(listings.associations.as_deref().unwrap_or_default())?;
        let grid = Grid::at(if source.window.start == Window::OPEN.start { source.now } else { source.window.start });
        let plan =
            Some(Plan::new(listings, grid, is_hourly)).filter(|plan| plan.needs_jobs() && source.records.has_times());
        let has_own_partitions = listings.associations.iter().flatten().any(|known| !known.partition.is_empty());
        let finer = [
            (Column::AssocId, listings.associations.is_some()),
            (Column::Partition, has_own_partitions || !filter.partitions.is_empty()),
        ];
        let finer = finer.into_iter().filter_map(|(column, is_needed)| is_needed.then_some(column));
        let by_type = Grouping::by_type();
        let terms = Terms {
            window: source.window,
            filter: &filter,
            grid,
            plan: plan.as_ref(),
            grouping: needs.bill.or(needs.overview.then_some(&by_type)),
            owner_columns: [Column::Cluster, Column::Account, Column::User]
                .into_iter()
                .chain(finer)
                .filter(|column| dump.has(*column))
                .collect(),
            hasher: Default::default(),
            wants_overview: needs.overview,
            known_jobs: source.known_jobs.as_ref(),
            now: source.now,
        };
        let ledgers = source.records.fold(Ledger::default, |ledger, job| ledger.add(job, &terms))?;
        let ledger = ledgers.into_iter().reduce(Ledger::merged).unwrap_or_default();
        let window = covered(&source, &ledger);
        let rollup = match plan.zip(window) {
            Some((plan, window)) => Some(plan.roll_up(&ledger.load, window.validate()?, source.version)),
            None => None,
        };
        let notes = std::mem::take(&mut source.notes);
        let mut study =
            Self { source, ledger, rollup, grid, filter, window, cluster: String::new(), notes, top: needs.top };
        study.name_cluster()?;
        study.require_gpus()?;
        study.add_notes(needs);
        Ok(study)
    }

    /// Such as `account ml`, if not all jobs are counted.
    pub fn selection(&self) -> Option<String> {
        self.source.filter.describe()
    }

    pub(super) fn owners(&self) -> impl Iterator<Item = &Owner> {
        self.ledger.owners.iter().filter(|owner| owner.is_wanted)
    }

    /// Of the jobs that held a GPU or a share.
    pub(super) fn sums_by<'a, K: Ord>(&'a self, key: impl Fn(&'a Owner) -> K) -> BTreeMap<K, Sums> {
        let mut sums = BTreeMap::<_, Sums>::new();
        self.owners()
            .filter(|owner| owner.sums.held.is_any())
            .for_each(|owner| *sums.entry(key(owner)).or_default() += owner.sums);
        sums
    }

    pub(super) fn total(&self) -> Sums {
        self.sums_by(|_| ()).remove(&()).unwrap_or_default()
    }

    /// The wanted runs in the records' order, each with its seconds in the window.
    pub(super) fn for_each_run(&self, mut visit: impl FnMut(&Job, i64) -> Result<()>) -> Result<()> {
        self.source.records.for_each(|job| {
            let inside = |span: &Range<i64>| self.source.window.clip(span).map(|inside| inside.end - inside.start);
            let seconds = job.span.as_ref().map_or(Some(job.seconds), inside).filter(|_| self.filter.wants(job));
            seconds.map_or(Ok(()), |seconds| visit(job, seconds))
        })
    }

    /// What a job's use is.
    pub(super) fn basis(&self) -> &'static str {
        match self.source.records.has_times() {
            true => "GPUs held by jobs: every run in every state, within the window",
            false => "GPUs held by jobs, for each record's whole Elapsed",
        }
    }

    pub(super) fn touches(&self, span: &Range<i64>) -> bool {
        self.window.is_some_and(|window| window.clip(span).is_some())
    }

    pub(super) fn has_capacity(&self) -> bool {
        self.rollup.iter().flat_map(|rollup| &rollup.hours).any(|hour| hour.reported != [0; 3])
    }

    fn name_cluster(&mut self) -> Result<()> {
        let (listings, owners) = (&self.source.listings, || self.ledger.owners.iter());
        let names: BTreeSet<_> = owners().filter(|owner| owner.is_of_cluster).map(|owner| &*owner.cluster).collect();
        if names.is_empty() && owners().next().is_some() {
            return Err(Error::NotFound("no job in the window is of that cluster".into()));
        }
        let listed = listings.clusters();
        let all: BTreeSet<_> = names.iter().chain(&listed).copied().filter(|name| !name.is_empty()).collect();
        let list = Vec::from_iter(all.iter().copied()).join(",");
        if all.len() > 1
            && (listings.associations.is_some() || listings.events.is_some() || listings.reservations.is_some())
        {
            return Err(Error::Ambiguous(format!(
                "the input is of several clusters, {list}; choose one with --cluster"
            )));
        }
        self.cluster = if list.is_empty() { self.filter.cluster.clone().unwrap_or_default() } else { list };
        Ok(())
    }

    fn require_gpus(&self) -> Result<()> {
        let has_capacity = self.source.listings.events.iter().flatten().any(|event| event.held.is_any());
        if self.ledger.runs == 0 || self.ledger.has_gpus || has_capacity {
            return Ok(());
        }
        let remedy =
            "if the cluster has GPUs, add gres/gpu to AccountingStorageTRES in slurm.conf, which counts from then on";
        Err(Error::NotFound(format!("{}: no job has a GPU in its record; {remedy}", self.source.records.dump.name)))
    }

    fn add_notes(&mut self, needs: &Needs) {
        let (source, ledger, mut notes) = (&self.source, &self.ledger, Vec::from_iter(self.source.records.note()));
        let mut events =
            source.listings.events.iter().flatten().filter(|event| event.node.is_empty() && event.state == 0);
        if let Some(event) = events.find(|event| event.held.gpus() == 0 && self.touches(&event.span)) {
            let (from, to) = (Stamp(event.span.start), Stamp(event.span.end.min(source.now)));
            notes.push(format!(
                "Slurm accounted no gres/gpu from {from} to {to}; see AccountingStorageTRES in slurm.conf"
            ));
        }
        if !source.records.has_times() {
            notes.push("the file has no Start and End, so each job counts whole, whenever it ran".to_owned());
        } else if self.owners().next().is_none() {
            notes.push("no job that was asked for ran in the window".to_owned());
        }
        let is_short = ledger.has_reserved_jobs && source.listings.reservations.is_none();
        if is_short && needs.kinds.iter().any(|kind| kind.is_hourly || kind.columns.contains(&Column::User)) {
            notes.push(
                "some jobs ran in reservations; sreport's figures also need --reservations and --assoc".to_owned(),
            );
        }
        if needs.kinds.iter().any(|kind| kind.is_hourly) && !self.has_capacity() {
            notes.push(
                "the cluster's capacity and down time are unknown: they need the events of this window, and jobs with Start and End"
                    .to_owned(),
            );
        }
        if ledger.unended.count > 0 {
            let named: Vec<_> = ledger.unended.oldest.iter().map(|(_, id)| &**id).collect();
            let (count, used) = (plural(ledger.unended.count, "GPU job"), hours(ledger.unended.gpu_seconds, 1));
            let (what, remedy) = match source.known_jobs {
                Some(_) => {
                    ("that slurmdbd takes for running, but the controller does not know", "mend such runaway jobs with")
                }
                None => ("with no end", "if one is not really running, it is a runaway job; see"),
            };
            let more = if ledger.unended.count > named.len() { ", ..." } else { "" };
            notes.push(format!(
                "{used} GPU-hours are of {count} {what} ({}{more}); {remedy} `sacctmgr show runawayjobs`",
                named.join(", ")
            ));
        }
        let billing = needs.bill.and_then(|grouping| grouping.billing);
        notes.extend(billing.into_iter().flat_map(|billing| billing.slips(ledger.charges.each())));
        self.notes.extend(notes);
    }
}

/// The window, with an open end closed at the first or the last job.
fn covered(source: &Source, ledger: &Ledger) -> Option<Window> {
    let close = |given: i64, open: i64, found: Option<i64>| if given == open { found } else { Some(given) };
    let start = close(source.window.start, Window::OPEN.start, ledger.extent.map(|(start, _)| start))?;
    let end = close(source.window.end, Window::OPEN.end, ledger.extent.map(|(_, end)| end.max(start + 1)))?;
    source.records.has_times().then_some(Window { start, end })
}

impl Source {
    /// sacctmgr lists every cluster's associations, where sacct gives one cluster's jobs.
    fn keep_one_cluster(&mut self) -> Result<()> {
        let listed = self.listings.clusters();
        let cluster = match &self.filter.cluster {
            Some(name) if !listed.is_empty() && !listed.iter().any(|known| known.eq_ignore_ascii_case(name)) => {
                return Err(Error::NotFound(format!("there is no cluster {name:?}")));
            }
            None if listed.len() > 1 => self.records.first_cluster()?,
            named => named.clone(),
        };
        cluster.iter().for_each(|cluster| self.listings.keep(cluster));
        Ok(())
    }

    fn require_columns(&self, needs: &Needs) -> Result<()> {
        let (dump, listings) = (&self.records.dump, &self.listings);
        self.filter.require_columns(dump)?;
        needs.bill.iter().try_for_each(|grouping| grouping.require_columns(dump))?;
        for kind in needs.kinds {
            kind.columns
                .iter()
                .try_for_each(|column| dump.require(&[*column], &format!("the {} report needs", kind.name)))?;
        }
        if let [Kind { is_hourly: true, .. }] = needs.kinds {
            dump.require(&[Column::Start, Column::End], "the cluster report needs")?;
            if listings.events.is_none() {
                let command = "sacctmgr -P show event Start=... End=... format=NodeName,Start,End,StateRaw,TRES";
                return Err(Error::NotFound(format!(
                    "the cluster report needs the events: give --events with the output of `{command}`, as a user from whom PrivateData hides nothing"
                )));
            }
        }
        let mut reservations = listings.reservations.iter().flatten();
        if reservations.clone().next().is_some() {
            dump.require(&[Column::ReservationId], "--reservations needs")?;
        }
        if reservations.any(|reservation| reservation.held.is_any())
            && listings.associations.is_none()
            && needs.kinds.iter().any(|kind| !kind.is_hourly)
        {
            return Err(Error::NotFound("--reservations needs --assoc, to tell whose idle time it is".into()));
        }
        Ok(())
    }
}
