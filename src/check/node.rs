//! One node as slurmd would see it: its lines, its declared GRES and its hardware.

use std::ops::Deref;

use super::cluster::{Cluster, Member};
use super::geometry::Geometry;
use super::merge::Merge;
use crate::hardware::{Gpu, Hardware, SlurmdParameters};
use crate::slurm::conf::{Config, Declared, GresPairs, NodeLine};
use crate::syntax::conf::{Line, Pair};
use crate::syntax::hostlist::Hostlist;
use crate::syntax::text::contains_ignoring_case;
use crate::syntax::{IdSet, Version, amount};
use crate::{Error, Result};

/// Slurm itself takes 1,024 devices of one GRES.
const MAX_DEVICES: usize = 4096;

/// What a check knows of the machine.
#[derive(Default)]
pub(super) struct Machine {
    pub hardware: Hardware,
    /// The detection plugins that its Slurm has.
    pub gpu_plugins: Option<Vec<String>>,
}

pub(super) struct Node<'a> {
    pub cluster: &'a Cluster<'a>,
    pub config: &'a Config<'a>,
    pub version: Version,
    pub machine: &'a Machine,
    pub hardware: &'a Hardware,
    /// The hostlist to put on new lines. Empty if no file names a node.
    pub names: String,
    pub member: &'a Member,
    pub definition: Option<&'a NodeLine<'a>>,
    pub declared: Vec<Declared<'a>>,
    /// In gres.conf's order.
    pub records: Vec<Record<'a>>,
    /// `AutoDetect=` on its `NodeName=` lines.
    pub own_autodetect: Vec<Pair<'a>>,
    pub parameters: SlurmdParameters,
    pub geometry: Option<Geometry>,
    pub merge: Merge<'a>,
    /// False after a fault that would make every comparison of totals a false alarm.
    pub is_readable: bool,
}

/// A gres.conf line with a `Name=`.
pub(super) struct Record<'a> {
    pub line: &'a Line,
    pairs: GresPairs<'a>,
    pub name: Pair<'a>,
    /// `File=` or `MultipleFiles=`, expanded.
    pub files: Vec<String>,
    pub file_error: Option<Error>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detector {
    Off,
    Nvml,
    Nvidia,
    Rsmi,
    /// One whose findings cannot be worked out from sysfs.
    Other,
}

/// Slurm looks for these words in the value, in this order.
pub(super) const DETECTORS: [(&str, Version, Detector); 7] = [
    ("full", Version::V26_05, Detector::Other),
    ("nvml", Version::V20_02, Detector::Nvml),
    ("rsmi", Version::V20_02, Detector::Rsmi),
    ("oneapi", Version::V22_05, Detector::Other),
    ("nrt", Version::V23_11, Detector::Other),
    ("nvidia", Version::V24_11, Detector::Nvidia),
    ("off", Version::V20_11, Detector::Off),
];

/// The row of [`DETECTORS`] that a release takes a value for.
pub(super) fn detector_named(value: &str, version: Version) -> Option<(&'static str, Version, Detector)> {
    let is_named =
        |word: &str| if word == "off" { value.eq_ignore_ascii_case(word) } else { contains_ignoring_case(value, word) };
    DETECTORS.into_iter().find(|(word, since, _)| version >= *since && is_named(word))
}

impl<'a> Node<'a> {
    pub fn new(cluster: &'a Cluster<'a>, member: &'a Member, names: String, machine: &'a Machine) -> Result<Self> {
        let (config, version, definition) = (cluster.config, cluster.version, cluster.definition(member));
        let parameters =
            [config.slurm.value("SlurmdParameters"), definition.map_or("", |line| line.parameters)].join(",");
        let mut node = Self {
            cluster,
            config,
            version,
            machine,
            hardware: &machine.hardware,
            names,
            member,
            definition,
            declared: definition.and_then(|line| line.gres).map(Declared::list).unwrap_or_default(),
            records: Vec::with_capacity(member.lines.len() + cluster.shared_lines.len()),
            own_autodetect: Vec::new(),
            parameters: SlurmdParameters::parse(&parameters, version),
            geometry: None,
            merge: Merge::default(),
            is_readable: definition.is_none_or(|line| !line.is_broken),
        };
        node.read_records()?;
        node.is_readable &= node.declared.iter().all(|entry| entry.count.is_some());
        if definition.is_none_or(|line| !line.is_broken) {
            let (shape, may_resplit) = (definition.map(|line| line.shape), cluster.select_type() != "linear");
            node.geometry = Geometry::new(shape, node.hardware, node.parameters, may_resplit, version);
        }
        node.merge = Merge::new(&node);
        Ok(node)
    }

    fn read_records(&mut self) -> Result<()> {
        let mut indexes = [&self.cluster.shared_lines[..], &self.member.lines].concat();
        indexes.sort_unstable();
        let mut devices = self.declared.len();
        for line in indexes.into_iter().map(|index| self.cluster.gres_line(index)) {
            self.is_readable &= !line.is_broken;
            if line.is_broken {
                continue;
            }
            let pairs = line.pairs();
            self.own_autodetect.extend(pairs.nodes.and(pairs.autodetect));
            let Some(name) = pairs.name else { continue };
            let (files, file_error) = match pairs.file.or(pairs.multiple_files).map(|pair| Hostlist::parse(pair.value))
            {
                Some(Ok(files)) => (Some(files), None),
                Some(Err(error)) => (None, Some(error)),
                None => (None, None),
            };
            devices += files.as_ref().map_or(1, |files| files.len() as usize);
            if devices > MAX_DEVICES {
                let error = Error::Limit(format!("one node has more than {MAX_DEVICES} records and device files"));
                return Err(error.at(format_args!("{}:{}", line.line.file, line.line.number)));
            }
            let record = Record {
                line: line.line,
                pairs,
                name,
                files: files.map(|files| files.expand()).unwrap_or_default(),
                file_error,
            };
            self.is_readable &= record.file_error.is_none() && record.written_count() != Some(None);
            self.records.push(record);
        }
        Ok(())
    }

    /// The `AutoDetect=` in force: the node's own, or else the global one.
    pub fn autodetect(&self) -> Option<Pair<'a>> {
        self.own_autodetect.first().copied().or(self.config.gres.autodetect)
    }

    /// `None` if the value is unknown to this Slurm, or its plugin is not installed.
    pub fn detector(&self) -> Option<Detector> {
        // CountOnly on the first record keeps the GPU plugin from loading, and detection with it.
        let is_count_only =
            |record: &Record| record.flags.is_some_and(|flags| contains_ignoring_case(flags.value, "CountOnly"));
        let Some(pair) = self
            .autodetect()
            .filter(|_| !self.records.iter().find(|record| record.is("gpu")).is_some_and(is_count_only))
        else {
            return Some(Detector::Off);
        };
        let (word, _, detector) = detector_named(pair.value, self.version)?;
        let lacks_plugin =
            self.machine.gpu_plugins.as_ref().is_some_and(|plugins| !plugins.iter().any(|plugin| plugin == word));
        (matches!(word, "off" | "full") || !lacks_plugin).then_some(detector)
    }

    pub fn detects(&self) -> bool {
        self.detector().is_some_and(|detector| detector != Detector::Off)
    }

    pub fn records_of(&self, name: &'a str) -> impl Iterator<Item = (usize, &Record<'a>)> + Clone {
        self.records.iter().enumerate().filter(move |(_, record)| record.is(name))
    }

    pub fn declared_count(&self, name: &str) -> u64 {
        self.declared
            .iter()
            .filter(|entry| entry.is(name))
            .map(|entry| entry.count.unwrap_or(1))
            .fold(0, u64::saturating_add)
    }

    /// The card behind a device or MIG capability file.
    pub fn card(&self, file: &str) -> Option<&'a Gpu> {
        let opens = |gpu: &&Gpu| {
            gpu.device.as_deref() == Some(file)
                || gpu.mig_instances().iter().any(|mig| mig.files.iter().any(|own| own == file))
        };
        self.hardware.ready_gpus().find(opens)
    }
}

impl<'a> Deref for Record<'a> {
    type Target = GresPairs<'a>;

    fn deref(&self) -> &GresPairs<'a> {
        &self.pairs
    }
}

impl<'a> Record<'a> {
    /// slurmd ignores the case of a name.
    pub fn is(&self, name: &str) -> bool {
        self.name.value.eq_ignore_ascii_case(name)
    }

    pub fn file_pair(&self) -> Option<Pair<'a>> {
        self.file.or(self.multiple_files)
    }

    /// Each device's files: one apiece, or all of `MultipleFiles=`.
    pub fn devices(&self) -> impl Iterator<Item = &[String]> {
        self.files.chunks(if self.file.is_some() { 1 } else { self.files.len().max(1) })
    }

    /// The inner `None` is a `Count=` that cannot be read.
    pub fn written_count(&self) -> Option<Option<u64>> {
        self.count.map(|count| {
            amount::count(count.value.trim_start_matches('+').as_bytes()).filter(|count| *count < i64::MAX as u64)
        })
    }

    /// How many of its GRES the record stands for. A share's files do not count it.
    pub fn size(&self, is_shared: bool) -> u64 {
        let devices = Some(self.devices().count() as u64).filter(|devices| *devices > 0);
        let written = self.written_count().flatten();
        (if is_shared { written.or(devices) } else { devices.or(written) }).unwrap_or(1)
    }

    pub fn type_name(&self) -> Option<&'a str> {
        self.model.map(|pair| pair.value)
    }

    /// `Cores=` wins over `CPUs=`.
    pub fn cores_pair(&self) -> Option<Pair<'a>> {
        self.cores.or(self.cpus)
    }

    /// `None` too if the list cannot be read. Slurm passes over brackets, and takes an empty item for core 0.
    pub fn core_set(&self) -> Option<IdSet> {
        let list = self.cores_pair()?.value.replace(['[', ']', ' ', '\''], "");
        let items = list.split(',').map(|item| IdSet::parse(if item.is_empty() { "0" } else { item }));
        Some(items.collect::<Option<Vec<_>>>()?.iter().collect())
    }
}
