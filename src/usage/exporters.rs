//! The files from which Jobstats' GPU exporter and dcgm-exporter learn each GPU's job.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Claim, Device};
use crate::hardware::Vendor;
use crate::{Error, Result, Root, public_file};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exporters {
    jobstats_dir: Option<PathBuf>,
    dcgm_dir: Option<PathBuf>,
}

impl Exporters {
    pub fn is_any(&self) -> bool {
        self.jobstats_dir.is_some() || self.dcgm_dir.is_some()
    }

    pub fn validate(&self) -> Result<()> {
        match (&self.jobstats_dir, &self.dcgm_dir) {
            (Some(one), Some(other)) if one == other => Err(Error::Parse(
                "jobstats_dir and dcgm_dir need a folder each: their files have the same names".into(),
            )),
            (one, other) => match one.iter().chain(other).find(|folder| folder.is_relative()) {
                Some(folder) => Err(Error::Parse(format!("the folder {folder:?} is not an absolute path"))),
                None => Ok(()),
            },
        }
    }

    /// Brings the files of these GPUs into line with the running jobs.
    pub fn update(&self, root: &Root, gpus: &[Device], running: &[Claim]) -> Vec<Error> {
        let (mut failures, mut running) = (Vec::new(), Vec::from_iter(running));
        running.sort_by_key(|claim| (claim.started, claim.job_id));
        let mut update =
            |folder: &Option<PathBuf>, names: fn(&Device) -> Vec<String>, text: fn(&[&Claim]) -> String| {
                let Some(folder) = folder else { return };
                for name in gpus.iter().flat_map(names) {
                    let holds = |claim: &&Claim| claim.gpus.iter().any(|gpu| names(gpu).contains(&name));
                    let (path, holders) =
                        (root.on_disk(folder.join(&name)), running.iter().copied().filter(holds).collect::<Vec<_>>());
                    let written = (!holders.is_empty()).then(|| public_file::write(&path, text(&holders).as_bytes()));
                    // No job is better than the wrong one.
                    if !matches!(written, Some(Ok(()))) {
                        failures.extend(written.and_then(Result::err).or(public_file::remove(&path).err()));
                    }
                }
            };
        update(&self.jobstats_dir, |gpu| numbered(gpu).into_iter().chain(own_uuid(gpu)).collect(), newest_job);
        update(&self.dcgm_dir, |gpu| numbered(gpu).into_iter().collect(), every_job);
        failures
    }
}

/// The exporters count cards as NVML does. Slurm's index stands in only where no driver shows the card.
fn numbered(gpu: &Device) -> Option<String> {
    match (&gpu.mig, gpu.vendor) {
        (None, None) => gpu.device.as_ref().map(|_| gpu.index.to_string()),
        (None, Some(Vendor::Nvidia)) => gpu.card_index.map(|card| card.to_string()),
        (Some(mig), _) => Some(format!("{}.{}", gpu.card_index?, mig.gpu_instance?)),
        (None, Some(_)) => None,
    }
}

fn own_uuid(gpu: &Device) -> Option<String> {
    let is_file_name = |uuid: &String| uuid.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    gpu.mig.as_ref().map_or(&gpu.uuid, |mig| &mig.uuid).clone().filter(is_file_name)
}

/// Jobstats' file has room for one job.
fn newest_job(holders: &[&Claim]) -> String {
    let line =
        |claim: &&Claim| format!("{} {}", claim.job_id, claim.uid.map(|uid| uid.to_string()).unwrap_or_default());
    holders.last().map(line).unwrap_or_default().trim_end().to_owned() + "\n"
}

fn every_job(holders: &[&Claim]) -> String {
    holders.iter().map(|claim| format!("{}\n", claim.job_id)).collect()
}
