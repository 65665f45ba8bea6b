//! Gathers a check's input, finding what was not given as slurmd would.

use std::path::{Path, PathBuf};

use super::cluster::Cluster;
use super::finding::{Report, VersionSource};
use super::grouping;
use super::inventory::Inventory;
use super::judge::judge;
use super::node::Machine;
use crate::hardware::{Hardware, Paste};
use crate::slurm::conf::{Config, Files};
use crate::slurm::installation;
use crate::syntax::text::shortened;
use crate::syntax::{Version, hostlist};
use crate::{Error, Result, Root, Sysroot};

/// What to check. The default is this node, as its slurmd would see it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// The folder, its slurm.conf, or its gres.conf.
    pub conf: Option<PathBuf>,
    /// Where `conf` is read from.
    pub conf_root: Root,
    pub nodes: Nodes,
    pub hardware: HardwareSource,
    pub slurm_version: Option<Version>,
}

#[derive(Clone, Debug, Default)]
pub enum Nodes {
    /// The node that the hardware belongs to.
    #[default]
    This,
    Named(String),
    /// Every node, with no hardware.
    All,
}

#[derive(Clone, Debug)]
pub enum HardwareSource {
    Sysroot(Sysroot),
    Pasted { topo: Option<Paste>, lscpu: Option<Paste> },
    None,
}

impl Default for HardwareSource {
    fn default() -> Self {
        Self::Sysroot(Sysroot::default())
    }
}

impl HardwareSource {
    /// A sysroot or a capture, or else saved output, or else this machine.
    pub fn open(sysroot: Option<&Path>, topo: Option<&Path>, lscpu: Option<&Path>) -> Result<Self> {
        Ok(match (sysroot, topo.or(lscpu)) {
            (Some(path), _) => Self::Sysroot(Sysroot::open(path)?),
            (None, Some(_)) => {
                Self::Pasted { topo: topo.map(Paste::read).transpose()?, lscpu: lscpu.map(Paste::read).transpose()? }
            }
            (None, None) => Self::default(),
        })
    }

    pub fn read(&self) -> Result<Hardware> {
        match self {
            Self::Sysroot(sysroot) => Ok(sysroot.hardware()),
            Self::Pasted { topo, lscpu } => Hardware::from_pastes(topo.as_ref(), lscpu.as_ref()),
            Self::None => Ok(Hardware::unknown("the hardware: only the files were read")),
        }
    }
}

impl Request {
    pub fn run(&self) -> Result<Report> {
        let (report, notes) = self.study(HardwareSource::read, judge)?;
        Ok(Report { notes, ..report })
    }

    /// False on a configless node that has not fetched its files yet.
    pub fn has_files(&self) -> bool {
        self.conf_path().is_ok_and(|path| match self.conf_root.list(&path) {
            Some(names) => !names.is_empty(),
            None => self.conf_root.exists(&path) != Some(false),
        })
    }

    pub(crate) fn inventory(&self) -> Result<Inventory> {
        let read = |source: &HardwareSource| match source {
            HardwareSource::Sysroot(sysroot) => Ok(Hardware::listed_by_drivers(&sysroot.root)),
            other => other.read(),
        };
        Ok(self.study(read, |cluster, name, machine| Inventory::new(cluster, name.unwrap_or_default(), machine))?.0)
    }

    fn conf_path(&self) -> Result<PathBuf> {
        self.conf.clone().map_or_else(installation::find_slurm_conf, Ok)
    }

    /// Gives `decide` the cluster, the node's name and its hardware. With its result come the notes on what was assumed.
    fn study<T>(
        &self,
        read_hardware: impl FnOnce(&HardwareSource) -> Result<Hardware>,
        decide: impl for<'a> FnOnce(&'a Cluster<'a>, Option<&'a str>, &'a Machine) -> Result<T>,
    ) -> Result<(T, Vec<String>)> {
        let source = if matches!(self.nodes, Nodes::All) { &HardwareSource::None } else { &self.hardware };
        let sysroot = if let HardwareSource::Sysroot(sysroot) = source { Some(sysroot) } else { None };
        let captured = sysroot.and_then(|sysroot| sysroot.slurm_version).zip(Some(VersionSource::Captured));
        let known_version = self.slurm_version.zip(Some(VersionSource::Given)).or(captured);

        let files = Files::read(&self.conf_root, &self.conf_path()?)?;
        let config = Config::parse(&files);
        let gpu_plugins = match sysroot {
            Some(sysroot) if !sysroot.root.is_host() => sysroot.gpu_plugins.clone(),
            Some(_) if config.gres.mentions_autodetect() => {
                installation::gpu_plugins(config.slurm.get("PluginDir").map(|pair| pair.value))
            }
            _ => None,
        };
        let machine = Machine { hardware: read_hardware(source)?, gpu_plugins };

        let mut notes = Vec::new();
        let (version, version_source) = known_version
            .or_else(|| installation::version().zip(Some(VersionSource::Installed)))
            .unwrap_or_else(|| (assume_version(&config, &mut notes), VersionSource::Assumed));
        if version > Version::NEWEST {
            notes.push(format!("Slurm {version} is newer than these rules, so those of {} are used", Version::NEWEST));
        }
        let cluster = Cluster::new(&config, version, version_source)?;
        let name = match &self.nodes {
            Nodes::Named(name) => Some(name.clone()),
            Nodes::This => this_node(&cluster, source, &mut notes)?,
            Nodes::All => None,
        };
        Ok((decide(&cluster, name.as_deref(), &machine)?, notes))
    }
}

/// The newest release that has everything the files use.
fn assume_version(config: &Config, notes: &mut Vec<String>) -> Version {
    let dropped_keys = config.problems.dated.iter().filter_map(|(_, key)| key.until.zip(Some(key.name)));
    let cons_res =
        config.slurm.value("SelectType").ends_with("cons_res").then_some((Version::V23_02, "select/cons_res"));
    let last_use = dropped_keys.chain(cons_res).min();
    let version = last_use.map_or(Version::NEWEST, |(version, _)| version);
    let why = last_use.map_or("the newest known".to_owned(), |(_, what)| format!("the last with {what}"));
    notes.push(format!(
        "Slurm's version cannot be learnt here, so {version} is assumed, {why}; set it with --slurm-version"
    ));
    version
}

/// `None` is every node.
fn this_node(cluster: &Cluster, source: &HardwareSource, notes: &mut Vec<String>) -> Result<Option<String>> {
    let here = Sysroot::default();
    let (sysroot, is_live) = match source {
        HardwareSource::Sysroot(sysroot) => (sysroot.hostname().map_or(&here, |_| sysroot), sysroot.root.is_host()),
        _ => (&here, false),
    };
    // Slurm sets this for prologs and health checks, and it is right where one host runs several nodes.
    if let Some(name) = std::env::var("SLURMD_NODENAME").ok().filter(|name| !name.is_empty() && sysroot.root.is_host())
    {
        return Ok(Some(name));
    }
    let hostname = sysroot.hostname().unwrap_or_default();
    let short = hostname.split('.').next().unwrap_or_default();
    let found = cluster.node_on_host(&[short, &hostname]).or_else(|| {
        let hosts = sysroot.root.value("/etc/hosts")?;
        let rows = hosts.lines().map(|row| row.split('#').next().unwrap_or_default().split_whitespace().skip(1));
        let aliases = rows.filter(|names| names.clone().any(|name| name == short || name == hostname)).flatten();
        cluster.node_on_host(&aliases.collect::<Vec<_>>())
    });
    if found.is_some() || is_live {
        return Ok(found.or(Some(short.to_owned())));
    }
    let candidates = match cluster.defines_nodes() {
        true => cluster.gpu_nodes().to_owned(),
        false => hostlist::fold_sorted(cluster.members.keys().map(|name| &**name).collect()),
    };
    if matches!(source, HardwareSource::None) || cluster.members.is_empty() {
        return Ok(None);
    }
    if candidates.is_empty() {
        return Ok(Some(short.to_owned()));
    }
    let names = crate::Hostlist::parse(&candidates)?.expand();
    let members = || names.iter().filter_map(|name| cluster.members.get(name.as_str()));
    match names.first().filter(|_| grouping::are_alike(cluster, members())) {
        Some(name) => {
            notes.push(format!("this host is no node of these files, so the hardware is taken for that of {name}"));
            Ok(Some(name.clone()))
        }
        None => Err(Error::Ambiguous(format!(
            "name the node that the hardware is from, with --node; GPU nodes: {}",
            shortened(&candidates, 200)
        ))),
    }
}
