//! What the Slurm on this machine is: its release, its detection plugins and the place of its files.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use elf::ElfBytes;
use elf::endian::NativeEndian;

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

/// The installed release.
pub fn version() -> Option<Version> {
    version_of_plugins().or_else(|| {
        let program = ["slurmd", "slurmctld", "sinfo", "scontrol"].into_iter().find_map(command::find)?;
        let running = Running::start(Command::new(program).arg("-V"), Duration::from_secs(3)).ok()?;
        BufReader::new(running.take(200)).lines().next()?.ok()?.parse().ok()
    })
}

/// slurmd loads only plugins of its own release, and reading one is many times faster than starting `slurmd -V`.
fn version_of_plugins() -> Option<Version> {
    let plugins =
        built_in_plugin_folders()?.into_iter().filter_map(|folder| fs::read(folder.join("gpu_generic.so")).ok());
    let versions: Vec<_> = plugins.map(|plugin| plugin_version(&plugin)).collect::<Option<_>>()?;
    versions.first().copied().filter(|first| versions.iter().all(|version| version == first))
}

fn plugin_version(plugin: &[u8]) -> Option<Version> {
    let elf = ElfBytes::<NativeEndian>::minimal_parse(plugin).ok()?;
    let (symbols, names) = elf.dynamic_symbol_table().ok()??;
    let symbol = symbols.iter().find(|symbol| names.get(symbol.st_name as usize).ok() == Some("plugin_version"))?;
    let section = elf.section_headers()?.get(symbol.st_shndx.into()).ok()?;
    let bytes = elf.section_data(&section).ok()?.0.get(symbol.st_value.checked_sub(section.sh_addr)? as usize..)?;
    let [_, year, month, _] = u32::from_ne_bytes(*bytes.first_chunk()?).to_be_bytes();
    format!("{year}.{month}").parse().ok()
}

/// The folder above slurmd's `sbin`.
fn prefix() -> Option<PathBuf> {
    Some(command::find("slurmd")?.canonicalize().ok()?.parent()?.parent()?.to_owned())
}

fn built_in_plugin_folders() -> Option<Vec<PathBuf>> {
    let (prefix, multiarch) = (prefix()?, format!("lib/{}-linux-gnu", std::env::consts::ARCH));
    let libraries = ["lib64", "lib", &multiarch].map(|folder| prefix.join(folder));
    Some(libraries.iter().flat_map(|library| ["slurm", "slurm-wlm"].map(|name| library.join(name))).collect())
}

/// The names of the installed `gpu_*.so` plugins, if their folder can be found.
pub fn gpu_plugins(plugin_dir: Option<&str>) -> Option<Vec<String>> {
    let folders = plugin_dir.map(|list| std::env::split_paths(list).collect()).or_else(built_in_plugin_folders)?;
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
