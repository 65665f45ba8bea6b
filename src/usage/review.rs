//! One run's use of its GPUs, with a line of advice.

use serde::Serialize;

use super::meter::{Lack, Meter, Stint, Usage};
use super::record::{self, MIB};
use super::site::{self, RUNNING, SPOOL};
use super::{RunningRecords, Store};
use crate::slurm::accounting::{Column, Dump, Job, Query, Records};
use crate::syntax::text::plural;
use crate::syntax::time;
use crate::{Error, Hostlist, Result};

/// `None` is unknown.
#[derive(Default, Serialize)]
pub struct Review {
    pub job_id: String,
    pub name: Option<String>,
    pub user: Option<String>,
    pub state: Option<String>,
    pub seconds: i64,
    /// `jobstats` or `sampler`.
    pub source: Option<&'static str>,
    pub efficiency: Option<f64>,
    pub cpu_efficiency: Option<f64>,
    pub peak_memory_mib: Option<u64>,
    pub memory_mib: Option<u64>,
    pub gpus: Vec<GpuReview>,
    pub advice: String,
}

#[derive(Serialize)]
pub struct GpuReview {
    pub node: String,
    pub gpu: String,
    pub utilization: Option<f64>,
    pub idle_seconds: Option<i64>,
    pub peak_memory_mib: Option<u64>,
    pub memory_mib: Option<u64>,
    pub watt_hours: Option<f64>,
    pub measured_percent: Option<f64>,
}

impl Review {
    /// Of each task of an array, and each part of a heterogeneous job. Without `saved` it asks sacct.
    pub fn of_job(id: &str, cluster: Option<&str>, saved: Option<Dump>, store: Option<&Store>) -> Result<Vec<Self>> {
        let now = time::now();
        let records = saved.map_or_else(|| Query::job(id, cluster, now), |dump| Records::saved(dump, now))?;
        let (mut meter, mut reviews) = (Meter::default(), Vec::new());
        let is_asked = |job: &Job| {
            let is_member =
                job.id().strip_prefix(id.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'_' | b'+', ..]));
            let is_there = cluster
                .is_none_or(|name| [&b""[..], name.to_lowercase().as_bytes()].contains(&job.word(Column::Cluster)));
            (is_member || job.word(Column::JobIdRaw) == id.as_bytes()) && is_there
        };
        records.for_each(|job| {
            if is_asked(job) {
                let text = |bytes: &[u8]| (!bytes.is_empty()).then(|| String::from_utf8_lossy(bytes).into_owned());
                let review = match meter.measure(job, store) {
                    _ if !job.held.is_any() => Self { advice: "It had no GPU.".into(), ..Self::default() },
                    Ok(usage) => Self::of(&usage, job.seconds),
                    Err(lack) => Self { advice: unmeasured(lack, store), ..Self::default() },
                };
                reviews.push(Self {
                    job_id: text(job.id()).unwrap_or_default(),
                    name: text(job.text(Column::JobName)),
                    user: text(job.word(Column::User)),
                    state: text(job.word(Column::State)),
                    seconds: job.seconds,
                    ..review
                });
            }
            Ok(())
        })?;
        let unknown = || {
            Error::NotFound(format!(
                "no job {id} has started, or it is hidden from you; if it waits, see gresky why {id}"
            ))
        };
        Some(reviews).filter(|reviews| !reviews.is_empty()).ok_or_else(unknown)
    }

    /// Of a job that runs on this node, from the sampler's own file and what its other `nodes` have delivered.
    pub fn on_this_node(job: u64, nodes: &Hostlist) -> Result<Option<Self>> {
        let mut records = record::read_records(&site::file_in(SPOOL.as_ref(), RUNNING))?;
        records.retain(|record| record.job == job);
        let Some(own) = records.iter().max_by_key(|record| record.start).cloned() else { return Ok(None) };
        let stint = Stint { job, span: own.start..time::now().max(own.start + 1), is_running: true, gpus: 0 };
        let others = nodes.expand().into_iter().filter(|node| *node != own.node).collect();
        records.extend(RunningRecords::default().fetch(&own.cluster, others).get(&job).into_iter().flatten().cloned());
        records.retain(|record| stint.has(record));
        Ok(Some(Self {
            job_id: job.to_string(),
            name: Some("GPU summary".into()),
            ..Self::of(&stint.usage(records), stint.span.end - own.start)
        }))
    }

    fn of(usage: &Usage, seconds: i64) -> Self {
        let (tenths, mib) = (|number: f64| (number * 10.0).round() / 10.0, |bytes: f64| bytes as u64 / MIB);
        let percent = |part: f64, whole: f64| tenths((100.0 * part / whole.max(1.0)).min(100.0));
        let gpus = usage.nodes.iter().flat_map(|node| {
            node.gpus.iter().map(|gpu| GpuReview {
                node: node.name.to_string(),
                gpu: gpu.name.to_string(),
                utilization: gpu.utilization.map(tenths),
                idle_seconds: gpu.idle_seconds.map(|idle| idle.round() as i64),
                peak_memory_mib: gpu.peak_memory.map(mib),
                memory_mib: gpu.memory.map(mib),
                watt_hours: gpu.joules.map(|joules| tenths(joules / 3600.0)),
                measured_percent: gpu.measured_seconds.map(|measured| percent(measured, seconds as f64)),
            })
        });
        let review = Self {
            seconds,
            source: Some(if usage.is_sampled { "sampler" } else { "jobstats" }),
            efficiency: usage.mean_percent().map(tenths),
            cpu_efficiency: usage.cpu_seconds.zip(usage.cpus).map(|(used, cpus)| percent(used, cpus * seconds as f64)),
            peak_memory_mib: usage.peak_memory.map(mib),
            memory_mib: usage.memory_limit.map(mib),
            gpus: gpus.collect(),
            ..Self::default()
        };
        Self { advice: review.advise(usage.all_gpus().is_some()), ..review }
    }

    fn advise(&self, has_all_gpus: bool) -> String {
        let unused = self.gpus.iter().filter(|gpu| gpu.utilization == Some(0.0)).count();
        let is_roomy =
            |gpu: &GpuReview| gpu.peak_memory_mib.zip(gpu.memory_mib).is_some_and(|(used, all)| used < all / 4);
        match self.efficiency {
            None if !has_all_gpus => "Some of its GPUs have no measurement, so its efficiency is unknown.".into(),
            None => "Its efficiency is unknown: under half of its time was measured, or the driver gives none for a slice or a share.".into(),
            _ if unused == self.gpus.len() => "No GPU did any work. See that the program is built for GPUs and finds them, or ask for none.".into(),
            _ if unused > 0 => {
                format!("{} did no work. Ask for {}, or have the program use them all.", plural(unused as u64, "GPU"), self.gpus.len() - unused)
            }
            Some(50.0..) => "The GPUs were well used.".into(),
            _ if self.cpu_efficiency >= Some(85.0) => "The GPUs mostly waited while the CPUs were busy. More CPUs may keep them fed.".into(),
            _ if self.gpus.iter().all(is_roomy) => "The GPUs mostly waited, and little of their memory was used. Try larger batches, or a smaller GPU.".into(),
            _ => "The GPUs mostly waited. Look for slow reading of data, or time spent between steps.".into(),
        }
    }
}

fn unmeasured(lack: Lack, store: Option<&Store>) -> String {
    match (lack, store.map(Store::fault)) {
        (_, Some(Some(fault))) => format!("It has no measurement, and {fault}."),
        (Lack::Running, Some(_)) => "It has no measurement yet. Running jobs are refreshed every few minutes.".into(),
        (Lack::Running | Lack::Absent, None) => "It has no measurement. An admin can set up `gresky sample`.".into(),
        _ => format!("It has no measurement: {}.", lack.reason()),
    }
}
