//! What the Slurm on this machine is: its release, its detection plugins and the place of its files.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::command::{self, Running};
use crate::syntax::Version;
use crate::{Error, Result, Root};

/// Slurm's built-in paths in the usual builds, and then the places of a configless slurmd's cache.
const CONF_FOLDERS: [&str; 3] = ["/etc/slurm", "/etc/slurm-llnl", "/usr/local/etc"];
const CACHE_FOLDERS: [&str; 6] = [
    "/run/slurm/conf",
    "/var/spool/slurmd/conf-cache",
    "/var/spool/slurm/d/conf-cache",
    "/var/spool/slurm/slurmd/conf-cache",
    "/var/spool/slurm/conf-cache",
    "/var/lib/slurm/slurmd/conf-cache",
];

/// A question to the installed Slurm, which answers while the caller does other work.
pub struct VersionQuery(Option<Running>);

impl VersionQuery {
    pub fn start() -> Self {
        let program = ["slurmd", "slurmctld", "sinfo", "scontrol"].into_iter().find_map(command::find);
        Self(program.and_then(|program| Running::start(&program, &["-V"], Duration::from_secs(3)).ok()))
    }

    pub fn answer(self) -> Option<Version> {
        BufReader::new(self.0?.take(200)).lines().next()?.ok()?.parse().ok()
    }
}

/// The folder above slurmd's `sbin`.
fn prefix() -> Option<PathBuf> {
    Some(command::find("slurmd")?.canonicalize().ok()?.parent()?.parent()?.to_owned())
}

/// The names of the installed `gpu_*.so` plugins, if their folder can be found.
pub fn gpu_plugins(plugin_dir: Option<&str>) -> Option<Vec<String>> {
    let folders: Vec<PathBuf> = match plugin_dir {
        Some(list) => std::env::split_paths(list).collect(),
        None => {
            let (prefix, multiarch) = (prefix()?, format!("lib/{}-linux-gnu", std::env::consts::ARCH));
            let libraries = ["lib64", "lib", &multiarch].map(|folder| prefix.join(folder));
            libraries.iter().flat_map(|library| ["slurm", "slurm-wlm"].map(|name| library.join(name))).collect()
        }
    };
    let files = folders.iter().filter_map(|folder| Root::default().list(folder)).flatten();
    let plugins: Vec<_> =
        files.filter_map(|file| Some(file.strip_prefix("gpu_")?.strip_suffix(".so")?.to_owned())).collect();
    // Every build has the generic plugin, so without it this is not Slurm's folder.
    plugins.iter().any(|plugin| plugin == "generic").then_some(plugins)
}

/// The slurm.conf that slurmd would read on this machine.
pub fn find_slurm_conf() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("SLURM_CONF").filter(|path| !path.is_empty()) {
        return Ok(path.into());
    }
    let built_in = prefix().filter(|prefix| prefix != Path::new("/usr")).map(|prefix| prefix.join("etc"));
    let folders: Vec<_> =
        built_in.into_iter().chain(CONF_FOLDERS.iter().chain(&CACHE_FOLDERS).map(PathBuf::from)).collect();
    folders.iter().map(|folder| folder.join("slurm.conf")).find(|path| path.try_exists().unwrap_or(false)).ok_or_else(
        || {
            let tried: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
            Error::NotFound(format!("no slurm.conf in {}; name it with --conf or SLURM_CONF", tried.join(", ")))
        },
    )
}
