//! The window's jobs, read once for all entries. Only the measurements that some entry needs are decoded.

use std::collections::BTreeSet;
use std::ops::Range;

use super::intake::{Part, Terms};
use super::run::{Run, Waiting};
use super::{Config, DAY, Entry, Overview};
use crate::slurm::accounting::{Column, Dump, Purpose, Query, Records};
use crate::syntax::text::{plural, suggestion};
use crate::usage::Store;
use crate::{Error, Result};

const SLICE: i64 = 32 * DAY;

/// Which jobs a run is about.
pub struct Selection<'a> {
    pub start: Option<i64>,
    pub end: Option<i64>,
    pub days: i64,
    pub now: i64,
    /// Empty is all.
    pub clusters: &'a [String],
    pub partitions: &'a [String],
    /// Whether a job's time before the window is left out.
    pub is_strict: bool,
    pub overviews: &'a [&'static Overview],
    /// A user all of whose jobs are kept.
    pub explained: Option<&'a str>,
    pub store: Option<&'a Store>,
}

pub struct Jobs {
    /// `None` if the records have no times.
    pub window: Option<Range<i64>>,
    pub notes: Vec<String>,
    /// In sacct's order.
    pub(super) runs: Vec<Run>,
    pub(super) waiting: Vec<Waiting>,
    /// Each cluster and partition that had a job.
    places: BTreeSet<(String, String)>,
    last_moment: Option<i64>,
    pub(super) records: Records,
}

impl Selection<'_> {
    fn window(&self, usual_end: i64) -> Result<Range<i64>> {
        let end = self.end.or(self.start.map(|start| start + self.days * DAY)).unwrap_or(usual_end);
        let window = self.start.unwrap_or(end - self.days * DAY)..end;
        if window.is_empty() { Err(Error::Parse("the start is not before the end".into())) } else { Ok(window) }
    }

    pub fn has_cluster(&self, cluster: &str) -> bool {
        self.clusters.is_empty() || self.clusters.iter().any(|own| own == "all" || own.eq_ignore_ascii_case(cluster))
    }
}

impl Jobs {
    pub fn live(selection: &Selection, config: &Config) -> Result<Self> {
        let (window, now) = (selection.window(selection.now)?, selection.now);
        if window.start >= now {
            return Err(Error::Parse("the window has not begun".into()));
        }
        let clusters = if selection.clusters.is_empty() { "all".to_owned() } else { selection.clusters.join(",") };
        let query = Query {
            window: window.start.max(1)..window.end.min(now),
            now,
            cluster: Some(&clusters),
            users: &[],
            accounts: &[],
            slice: SLICE,
            purpose: Purpose::Alert { partitions: selection.partitions },
        };
        Self::gather(query.jobs()?, Some(window), selection, config)
    }

    /// With no start or end given, the window ends at the file's last moment.
    pub fn saved(dump: Dump, selection: &Selection, config: &Config) -> Result<Self> {
        let entries = &config.entries;
        let for_entries = entries.iter().flat_map(|entry| entry.kind.columns.iter().copied());
        let needed =
            for_entries.chain(selection.overviews.iter().flat_map(|overview| overview.columns.iter().copied()));
        let conditional = [
            (&[Column::Cluster][..], entries.iter().any(|entry| !entry.is_on(&entries[0].cluster))),
            (&[Column::Qos], entries.iter().any(|entry| !entry.excluded_qos.is_empty())),
            (&[Column::Start], selection.is_strict),
        ];
        let always = [&[Column::User][..], &[Column::JobId, Column::JobIdRaw], &[Column::Partition]];
        for columns in
            needed.chain(always).chain(conditional.into_iter().filter_map(|(columns, is)| is.then_some(columns)))
        {
            dump.require(columns, "this run needs")?;
        }
        let records = Records::saved(dump, selection.now)?;
        let is_open = selection.start.or(selection.end).is_none();
        if !records.has_times() || !is_open {
            let window = records.has_times().then(|| selection.window(selection.now)).transpose()?;
            return Self::gather(records, window, selection, config);
        }
        let mut jobs = Self::gather(records, None, selection, config)?;
        let window = selection.window(jobs.last_moment.unwrap_or(selection.now))?;
        if selection.is_strict {
            return Self::gather(jobs.records, Some(window), selection, config);
        }
        jobs.runs.retain(|run| run.end >= window.start);
        Ok(Self { window: Some(window), ..jobs })
    }

    fn gather(
        mut records: Records,
        window: Option<Range<i64>>,
        selection: &Selection,
        config: &Config,
    ) -> Result<Self> {
        records.with_pending = selection.overviews.iter().any(|overview| overview.is_of_waiting_jobs);
        let terms = Terms {
            selection,
            config,
            window: window.clone().unwrap_or(i64::MIN..i64::MAX),
            has_names: records.dump.has(Column::JobName),
            with_all_labels: !selection.overviews.is_empty()
                || config.entries.iter().any(|entry| !entry.excluded_qos.is_empty()),
            with_nodes: config.entries.iter().any(|entry| entry.nodes.is_some()),
        };
        let parts = records.fold(Part::default, |part, job| part.add(job, &terms))?;
        let odd_names: u64 = parts.iter().map(|part| part.odd_names).sum();
        let notes = (odd_names > 0).then(|| format!("{} had a name that is not UTF-8", plural(odd_names, "job")));
        let mut jobs = Self {
            window,
            notes: notes.into_iter().chain(records.note()).collect(),
            runs: Vec::new(),
            waiting: Vec::new(),
            places: BTreeSet::new(),
            last_moment: parts.iter().filter_map(|part| part.last_moment).max(),
            records,
        };
        for mut part in parts {
            part.runs.append(&mut jobs.runs);
            jobs.runs = part.runs;
            jobs.waiting.append(&mut part.waiting);
            let places: BTreeSet<_> =
                part.kinds.values().map(|kind| (&kind.labels.cluster, &kind.labels.partition)).collect();
            jobs.places.extend(places.into_iter().map(|(cluster, partition)| (cluster.clone(), partition.clone())));
        }
        jobs.notes.extend(selection.store.and_then(Store::fault));
        if selection.store.is_none() && config.entries.iter().any(|entry| entry.with_running) {
            let lack = "include_running_jobs needs the records of `gresky sample`, as gresky does not ask Prometheus";
            jobs.notes.push(format!("{lack}; running jobs count as unmeasured"));
        }
        jobs.runs.sort_by_key(|run| run.offset);
        jobs.waiting.sort_by_key(|job| job.run.offset);
        Ok(jobs)
    }

    /// What to say if there are jobs, and none is of the entry's cluster.
    pub fn lacks_cluster(&self, entry: &Entry) -> Option<String> {
        let clusters: BTreeSet<_> = self.places.iter().map(|(cluster, _)| &**cluster).collect();
        (!clusters.is_empty() && !clusters.iter().any(|cluster| entry.is_on(cluster))).then(|| {
            let (hint, seen) =
                (suggestion(&entry.cluster, clusters.iter().copied()), Vec::from_iter(clusters).join(", "));
            format!("{}: no job is of cluster {}, only of {seen}{hint}", entry.name, entry.cluster)
        })
    }

    pub(super) fn partitions_of(&self, entry: &Entry) -> Vec<&str> {
        self.places.iter().filter(|(cluster, _)| entry.is_on(cluster)).map(|(_, partition)| &**partition).collect()
    }
}
