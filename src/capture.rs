//! A node's facts in one file, to be checked on another machine.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::hardware::Hardware;
use crate::root::{self, Snapshot};
use crate::slurm::installation;
use crate::syntax::Version;
use crate::{Error, Result, Root};

const FORMAT: u32 = 1;
const HOSTNAME: &str = "/proc/sys/kernel/hostname";

/// Folders of /dev that hold users' files, or thousands of names that are never a GRES.
const UNLISTED: [&str; 10] = ["block", "char", "cpu", "disk", "fd", "hugepages", "mapper", "mqueue", "pts", "shm"];

/// A node to read hardware from: this machine, a folder laid out like `/`, or a capture.
#[derive(Clone, Debug, Default)]
pub struct Sysroot {
    pub(crate) root: Root,
    pub(crate) slurm_version: Option<Version>,
    pub(crate) gpu_plugins: Option<Vec<String>>,
}

#[derive(Deserialize, Serialize)]
struct Capture {
    gresky_capture: u32,
    slurm_version: Option<String>,
    gpu_plugins: Option<Vec<String>>,
    #[serde(default)]
    files: Snapshot,
}

impl Sysroot {
    /// Opens a folder or a capture file.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.is_dir() {
            return Self::from_capture(&root::read_saved(path)?).map_err(|error| error.at(path.display()));
        }
        path.read_dir().map_err(|error| Error::io(path, error))?;
        let root = if path == Path::new("/") { Root::default() } else { Root::folder(path) };
        Ok(Self { root, ..Self::default() })
    }

    pub fn from_capture(text: &str) -> Result<Self> {
        let capture: Capture = serde_json::from_str(text)
            .map_err(|error| Error::Parse(format!("not the output of `gresky capture`: {error}")))?;
        if capture.gresky_capture > FORMAT {
            return Err(Error::Limit(format!("capture format {} needs a newer gresky", capture.gresky_capture)));
        }
        let slurm_version = capture.slurm_version.map(|version| version.parse()).transpose()?;
        Ok(Self { root: Root::snapshot(capture.files), slurm_version, gpu_plugins: capture.gpu_plugins })
    }

    pub fn hardware(&self) -> Hardware {
        Hardware::read(&self.root)
    }

    pub fn hostname(&self) -> Option<String> {
        self.root.value(HOSTNAME)
    }

    /// JSON with the kernel files that a check reads, the names in /dev, and Slurm's release. Slurm's configuration
    /// is left out: it can hold passwords.
    pub fn capture(&self) -> String {
        let (slurm_version, gpu_plugins) = match self.root.is_host() {
            true => (installation::version(), installation::gpu_plugins(None)),
            false => (self.slurm_version, self.gpu_plugins.clone()),
        };
        let files = self.root.record(|root| {
            Hardware::read(root);
            root.value(HOSTNAME);
            list_devices(root, PathBuf::from("/dev"), 3);
        });
        let slurm_version = slurm_version.map(|version| version.to_string());
        serde_json::to_string_pretty(&Capture { gresky_capture: FORMAT, slurm_version, gpu_plugins, files })
            .unwrap_or_default()
    }
}

fn list_devices(root: &Root, folder: PathBuf, depth: u32) {
    for name in root.list(&folder).into_iter().flatten() {
        if depth > 1 && !UNLISTED.contains(&&*name) {
            list_devices(root, folder.join(name), depth - 1);
        }
    }
}
