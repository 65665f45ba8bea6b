//! Adds each sample to the record of the job whose claim holds that GPU.

use std::time::Duration;

use super::cgroup::{self, Cgroup};
use super::gauge::{Reading, Wanted};
use crate::Root;
use crate::usage::record::{MIB, Record, Sums, safe_name};
use crate::usage::{Claim, Device};

pub struct Run {
    pub record: Record<'static>,
    /// `None` once it has ended, and for one from the disk until its claim is seen again.
    claim: Option<Claim>,
    cgroup: Cgroup,
    /// For each GPU, the part of a joule that its record does not have yet.
    odd_joules: Vec<f64>,
}

impl From<Record<'static>> for Run {
    fn from(record: Record<'static>) -> Self {
        Self { odd_joules: vec![0.0; record.gpus.len()], record, claim: None, cgroup: Cgroup::default() }
    }
}

impl Run {
    pub fn is_over(&self) -> bool {
        self.claim.is_none()
    }
}

/// The card's address, and after a `/` a MIG instance's number.
fn name(gpu: &Device) -> String {
    let card =
        gpu.pci.as_ref().or(gpu.uuid.as_ref()).map_or_else(|| format!("gpu{}", gpu.index), |card| safe_name(card));
    match &gpu.mig {
        None => card,
        Some(mig) => {
            format!("{card}/{}", mig.gpu_instance.map_or_else(|| format!("mig{}", gpu.index), |own| own.to_string()))
        }
    }
}

fn blank(claim: &Claim) -> Record<'static> {
    let start = claim.started.unwrap_or(0).max(0);
    Record {
        job: claim.job_id,
        cluster: safe_name(&claim.cluster.as_deref().unwrap_or_default().to_lowercase()).into(),
        node: safe_name(&claim.node).into(),
        restarts: claim.restart_count.into(),
        start,
        end: start,
        gpus: claim.gpus.iter().map(|gpu| Sums { name: name(gpu).into(), ..Sums::default() }).collect(),
        ..Record::default()
    }
}

/// Each GPU of each run that has a claim, in order.
pub fn wanted(runs: &[Run]) -> Vec<Wanted> {
    let claims = runs.iter().filter_map(|run| run.claim.as_ref());
    let held: Vec<_> = claims.flat_map(|claim| claim.gpus.iter().map(move |gpu| (claim, gpu, name(gpu)))).collect();
    let want = |(claim, gpu, name): &(&Claim, &Device, String)| Wanted {
        job: claim.job_id,
        cgroups: cgroup::names(claim),
        gpu: (*gpu).clone(),
        is_shared: held.iter().any(|(other, _, theirs)| other.job_id != claim.job_id && theirs == name),
    };
    held.iter().map(want).collect()
}

/// `readings` are those of `wanted`, or none.
pub fn advance(
    runs: &mut Vec<Run>,
    claims: Vec<Claim>,
    readings: Vec<Reading>,
    weight: Duration,
    now: i64,
    root: &Root,
) {
    let (mut claims, mut readings) =
        (Vec::from_iter(claims.into_iter().map(|claim| (blank(&claim), claim))), readings.into_iter());
    for run in runs.iter_mut() {
        let own: Vec<_> = readings.by_ref().take(run.claim.as_ref().map_or(0, |claim| claim.gpus.len())).collect();
        let place = claims.iter().position(|(blank, _)| blank.key() == run.record.key());
        run.claim = place.map(|place| claims.swap_remove(place).1);
        if !run.is_over() {
            let gpus = run.record.gpus.iter_mut().zip(&mut run.odd_joules);
            gpus.zip(own).for_each(|((sums, odd_joules), reading)| add(sums, odd_joules, reading, weight));
        }
    }
    runs.extend(claims.into_iter().map(|(record, claim)| Run { claim: Some(claim), ..record.into() }));
    for Run { record, claim, cgroup, .. } in runs {
        if let Some(claim) = claim {
            record.end = record.end.max(now);
            cgroup.add_to(record, claim, root);
        }
    }
}

fn add(sums: &mut Sums, odd_joules: &mut f64, reading: Reading, weight: Duration) {
    let ms = weight.as_millis() as u64;
    if let Some(percent) = reading.percent.filter(|percent| (0.0..=100.0).contains(percent)) {
        sums.measured_ms += ms;
        sums.busy_ms += (ms as f64 * percent / 100.0).round() as u64;
        sums.idle_ms += if percent == 0.0 { ms } else { 0 };
    }
    sums.peak_mib = sums.peak_mib.max(reading.used_bytes.map(|bytes| bytes / MIB));
    sums.size_mib = reading.all_bytes.map(|bytes| bytes / MIB).or(sums.size_mib);
    if let Some(watts) = reading.watts {
        let joules = *odd_joules + watts * ms as f64 / 1000.0;
        *sums.joules.get_or_insert(0) += joules as u64;
        *odd_joules = joules.fract();
    }
}
