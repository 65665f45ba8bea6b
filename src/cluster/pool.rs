//! The GPUs by type and by partition.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Atlas, Bucket, Tally};
use crate::slurm::state::{Demand, Job, Partition};
use crate::syntax::hostlist::fold_sorted;
use crate::syntax::tres::is_mig_type;
use crate::{Error, Result};

pub struct Row<'a> {
    pub model: &'a str,
    pub is_mig: bool,
    pub tally: Tally<'a>,
    /// When a running job's time limit next gives one back, if the jobs are known.
    pub next_back: Option<i64>,
}

pub struct Pool<'a> {
    /// Each type as if the user took no other. Whole GPUs come first.
    pub types: Vec<Row<'a>>,
    /// The types as if the user took all that they can at once, which is what adds up.
    pub together: Vec<Row<'a>>,
}

fn rows<'a>(tallies: BTreeMap<&'a str, Tally<'a>>) -> Vec<Row<'a>> {
    let row = |(model, tally)| Row { model, is_mig: is_mig_type(model), tally, next_back: None };
    let mut rows: Vec<_> = tallies.into_iter().map(row).collect();
    rows.sort_by_key(|row| row.is_mig);
    rows
}

impl<'a> Atlas<'a> {
    pub fn require_known_use(&self) -> Result<()> {
        let unknown: Vec<_> =
            self.state.nodes.iter().filter(|node| !node.is_use_known).map(|node| &*node.name).collect();
        if !unknown.is_empty() {
            return Err(Error::Parse(format!(
                "the text does not show which GPUs of {} are in use; save the output of scontrol -d show node",
                fold_sorted(unknown)
            )));
        }
        Ok(())
    }

    /// Each node counts once. `demand` is that of a job with one GPU.
    pub fn pool(&self, demand: &Demand, jobs: &[Job]) -> Result<Pool<'a>> {
        self.require_known_use()?;
        let mut pool = self.pool_of((!self.names.is_empty()).then_some(&self.partitions), demand);
        let mut running = HashMap::<usize, Vec<&Job>>::default();
        for job in jobs.iter().filter(|job| job.is_running() && job.end.is_some()) {
            self.places_of(&job.nodes).into_iter().for_each(|place| running.entry(place).or_default().push(job));
        }
        for row in &mut pool.types {
            let frees = |job: &Job| {
                job.has_whole_nodes
                    || job.gpus.iter().any(|(model, _)| model.is_empty() || model.eq_ignore_ascii_case(row.model))
            };
            let ends = row.tally.busy_nodes.iter().flat_map(|(place, is_any)| {
                running
                    .get(place)
                    .into_iter()
                    .flatten()
                    .filter(move |job| *is_any || frees(job))
                    .filter_map(|job| job.end)
            });
            // Slurm gives a job with no limit a year.
            row.next_back = ends.min().filter(|end| *end < self.state.now + 300 * 86_400);
        }
        Ok(pool)
    }

    pub fn partition_pool(&self, partition: &'a Partition, demand: &Demand) -> Pool<'a> {
        self.pool_of(Some(&[partition]), demand)
    }

    fn pool_of(&self, partitions: Option<&[&'a Partition]>, demand: &Demand) -> Pool<'a> {
        let together = self.tally(partitions, None, demand);
        let alone = |(model, tally): (&&'a str, &Tally<'a>)| {
            let may_gain = together.len() > 1 && tally.has_rivals;
            if may_gain {
                self.tally(partitions, Some(model), demand)
            } else {
                BTreeMap::from([(*model, tally.clone())])
            }
        };
        Pool { types: rows(together.iter().flat_map(alone).collect()), together: rows(together) }
    }
}

impl Pool<'_> {
    /// Of whole GPUs or of MIG slices, or with `None` of both.
    pub fn count(&self, bucket: Bucket, is_mig: Option<bool>) -> u64 {
        self.together
            .iter()
            .filter(|row| is_mig.is_none_or(|is_mig| row.is_mig == is_mig))
            .map(|row| row.tally.count(bucket))
            .sum()
    }

    pub fn total(&self, is_mig: Option<bool>) -> u64 {
        Bucket::ALL.iter().map(|(bucket, ..)| self.count(*bucket, is_mig)).sum()
    }
}
