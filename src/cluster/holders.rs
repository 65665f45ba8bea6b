//! Who holds the GPUs.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::Atlas;
use crate::slurm::state::Job;

#[derive(Default)]
pub struct Holder<'a> {
    pub user: &'a str,
    /// With MIG slices.
    pub gpus: u64,
    pub types: BTreeMap<String, u64>,
    pub shards: u64,
    pub jobs: Vec<&'a Job>,
}

impl Holder<'_> {
    /// The mean over the GPUs of the jobs that are measured.
    pub fn efficiency(&self) -> Option<f64> {
        let measured = self.jobs.iter().filter_map(|job| Some((job.efficiency?, job.gpu_count().max(1) as f64)));
        let (busy, gpus) =
            measured.fold((0.0, 0.0), |(busy, all), (percent, gpus)| (busy + percent * gpus, all + gpus));
        (gpus > 0.0).then(|| busy / gpus)
    }
}

impl Atlas<'_> {
    /// Fills in from its nodes what Slurm does not say of a running job's GPUs.
    pub fn complete(&self, job: &mut Job) {
        if !job.is_running() || !(job.has_whole_nodes || job.gpus.iter().any(|(model, _)| model.is_empty())) {
            return;
        }
        let nodes: Vec<_> = self.places_of(&job.nodes).into_iter().map(|place| &self.state.nodes[place]).collect();
        let in_use = || nodes.iter().flat_map(|node| &node.gpus).filter(|stock| stock.used > 0);
        // From Slurm 26.05, OverSubscribe=NO is not only said of exclusive jobs.
        job.has_whole_nodes &= job.cpus >= nodes.iter().map(|node| node.cpus).sum();
        if job.has_whole_nodes {
            let mut held = BTreeMap::<String, u64>::new();
            in_use().for_each(|stock| *held.entry(stock.model.clone()).or_default() += stock.used);
            job.gpus = held.into_iter().collect();
        }
        let is_named = |model: &&str| job.gpus.iter().any(|(own, _)| own.eq_ignore_ascii_case(model));
        let others: BTreeSet<_> = in_use().map(|stock| &*stock.model).filter(|model| !is_named(model)).collect();
        if let (1, Some(only)) = (others.len(), others.first()) {
            job.gpus.iter_mut().filter(|(model, _)| model.is_empty()).for_each(|(model, _)| (*only).clone_into(model));
        }
    }

    /// The one with the most comes first.
    pub fn holders<'j>(&self, jobs: &'j [Job]) -> Vec<Holder<'j>> {
        let mut holders = HashMap::<&str, Holder>::default();
        for job in
            jobs.iter().filter(|job| job.is_running() && job.gpu_count() + job.shards > 0 && job.is_in(&self.names))
        {
            let holder = holders.entry(&job.user).or_insert_with(|| Holder { user: &job.user, ..Holder::default() });
            (holder.gpus, holder.shards) = (holder.gpus + job.gpu_count(), holder.shards + job.shards);
            holder.jobs.push(job);
            for (model, count) in &job.gpus {
                *holder.types.entry(if model.is_empty() { "gpu".into() } else { model.to_lowercase() }).or_default() +=
                    count;
            }
        }
        let mut holders: Vec<_> = holders.into_values().collect();
        holders.sort_by_key(|holder| (std::cmp::Reverse((holder.gpus, holder.shards)), holder.user));
        holders
    }
}
