//! The folder with a claim for each running job.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use super::Claim;
use crate::{Error, Result, Root, public_file};

const FOLDER: &str = "/run/gresky/jobs";
const LOCK: &str = "/run/gresky/lock";

pub struct Claims<'a> {
    root: &'a Root,
    _lock: Option<File>,
}

impl<'a> Claims<'a> {
    /// Waits for the hooks of other jobs. Where not even the lock can be made, each write fails by itself.
    pub fn lock(root: &'a Root) -> Self {
        let lock = || -> io::Result<File> {
            public_file::make_folder(&root.on_disk(FOLDER))?;
            // A user who could open it could hold up every hook.
            let file = File::options().append(true).create(true).mode(0o600).open(root.on_disk(LOCK))?;
            file.lock()?;
            Ok(file)
        };
        Self { root, _lock: lock().ok() }
    }

    /// For a reader, which must hold up no hook.
    #[cfg(feature = "reports")]
    pub fn unlocked(root: &'a Root) -> Self {
        Self { root, _lock: None }
    }

    fn path(&self, job_id: u64) -> PathBuf {
        self.root.on_disk(format!("{FOLDER}/{job_id}.json"))
    }

    pub fn get(&self, job_id: u64) -> Result<Option<Claim>> {
        let path = self.path(job_id);
        let text = match fs::read(&path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            text => text.map_err(|error| Error::io(&path, error))?,
        };
        serde_json::from_slice(&text).map_err(|error| Error::Parse(format!("not a claim: {error}")).at(path.display()))
    }

    /// Those with a GPU. One that cannot be read is left to its own epilog.
    pub fn with_gpus(&self) -> Vec<Claim> {
        let names = self.root.list(FOLDER).unwrap_or_default();
        let ids = names.iter().filter_map(|name| name.strip_suffix(".json")?.parse().ok());
        ids.filter_map(|id| self.get(id).ok()?).filter(|claim| !claim.gpus.is_empty()).collect()
    }

    pub fn put(&self, claim: &Claim) -> Result<()> {
        public_file::write(&self.path(claim.job_id), (claim.to_json() + "\n").as_bytes())
    }

    pub fn remove(&self, job_id: u64) -> Result<()> {
        public_file::remove(&self.path(job_id))
    }
}
