//! The records of the jobs that run now, for those who cannot wait on a silent file server.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::meter::Stint;
use super::record::{self, Record, safe_name};
use super::site::{self, RUNNING, Site};
use crate::Root;
use crate::slurm::state::Job;

const PATIENCE: Duration = Duration::from_secs(2);
const KEPT_FOR: Duration = Duration::from_secs(60);
/// Twice the longest time between two refreshes. An older record is of a node that has gone silent.
const STALE_SECONDS: i64 = 3600;

type Found = HashMap<u64, Vec<Record<'static>>>;

/// What cannot be read is unknown.
#[derive(Default)]
pub struct RunningRecords {
    found: Found,
    /// With the nodes that were asked for.
    asked: Option<(Instant, BTreeSet<String>)>,
    /// While a reader hangs, no other is started.
    pending: Option<mpsc::Receiver<Found>>,
}

impl RunningRecords {
    pub(super) fn fetch(&mut self, cluster: &str, nodes: BTreeSet<String>) -> &Found {
        let patience = if self.pending.is_some() { Duration::ZERO } else { PATIENCE };
        let pending = self.pending.get_or_insert_with(|| {
            let (cluster, (sender, pending)) = (safe_name(&cluster.to_lowercase()), mpsc::channel());
            std::thread::spawn(move || sender.send(read(&cluster, &nodes).unwrap_or_default()));
            pending
        });
        if let Ok(found) = pending.recv_timeout(patience) {
            (self.found, self.pending) = (found, None);
        }
        &self.found
    }

    /// Gives each running job its efficiency.
    pub fn fill<'j>(&mut self, cluster: &str, jobs: impl IntoIterator<Item = &'j mut Job>, now: i64) {
        let jobs: Vec<_> =
            jobs.into_iter().filter(|job| job.is_running() && job.gpu_count() + job.shards > 0).collect();
        let lists: BTreeSet<_> = jobs.iter().map(|job| &job.nodes).collect();
        let nodes: BTreeSet<_> =
            lists.into_iter().flat_map(|list| crate::Hostlist::parse(list)).flat_map(|list| list.expand()).collect();
        let is_known =
            self.asked.as_ref().is_some_and(|(time, asked)| time.elapsed() < KEPT_FOR && nodes.is_subset(asked));
        if !is_known && !nodes.is_empty() {
            self.asked = Some((Instant::now(), nodes.clone()));
            self.fetch(cluster, nodes);
        }
        for job in jobs {
            let fresh =
                || self.found.get(&job.raw_id).into_iter().flatten().filter(|record| record.end > now - STALE_SECONDS);
            let Some(start) = job.start.or(fresh().map(|record| record.start).min()) else { continue };
            let stint = Stint { job: job.raw_id, span: start..now.max(start), is_running: true, gpus: job.gpu_count() };
            job.efficiency = stint.usage(fresh().filter(|record| stint.has(record)).cloned().collect()).mean_percent();
        }
    }
}

fn read(cluster: &str, nodes: &BTreeSet<String>) -> Option<Found> {
    let folder = Site::read(&Root::default()).ok()?.folder?.join(cluster).join(RUNNING);
    let files = nodes.iter().map(|node| site::file_in(&folder, &safe_name(node)));
    let mut found = Found::default();
    for record in files.flat_map(|file| record::read_records(&file)).flatten() {
        found.entry(record.job).or_default().push(record);
    }
    Some(found)
}
