//! One node's CPUs and GPUs, from sysfs and /proc or from pasted output. No vendor library is loaded.

mod cpus;
mod lscpu;
mod paste;
mod sysfs_cpus;
mod sysfs_gpus;
mod topo;

use serde::{Deserialize, Serialize};

pub use cpus::{Cpus, Layout, SlurmdParameters};
pub use paste::Paste;
pub(crate) use sysfs_gpus::why_card_is_gone;

use crate::Root;
use crate::syntax::IdSet;

/// What is known of a node. `None` is unknown, never none.
#[derive(Clone, Debug, Default)]
pub struct Hardware {
    pub cpus: Option<Cpus>,
    /// In PCI order, which is nvidia-smi's.
    pub gpus: Option<Vec<Gpu>>,
    /// What the source cannot show, and why.
    pub gaps: Vec<String>,
    /// Where device files can be looked up.
    root: Option<Root>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Gpu {
    pub vendor: Vendor,
    pub state: State,
    pub pci: Option<String>,
    pub model: Option<String>,
    pub uuid: Option<String>,
    /// `/dev/nvidiaN`, or AMD's render node.
    pub device: Option<String>,
    /// The OS numbers of the CPUs near it.
    pub cpus: Option<IdSet>,
    pub numa: Option<IdSet>,
    /// Its MIG instances. Empty if it is whole; `None` if it may be split in a way that cannot be seen.
    pub mig: Option<Vec<MigInstance>>,
    /// Whether it can drive a screen. Such a card may be in the node for that alone.
    #[serde(skip)]
    pub is_display: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Vendor {
    #[default]
    Nvidia,
    Amd,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Ready,
    /// On the bus, but its driver does not hold it, or it no longer answers.
    Lost,
    /// Handed to a virtual machine.
    Passthrough,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MigInstance {
    pub gpu_instance: u32,
    pub compute_instance: u32,
    /// The two capability files that open it, beside the card's own device.
    pub files: [String; 2],
}

impl Hardware {
    /// Reads `/sys`, `/proc` and `/dev` below a root.
    pub fn read(root: &Root) -> Self {
        let mut hardware = Self { cpus: sysfs_cpus::read(root), ..Self::listed_by_drivers(root) };
        if hardware.cpus.is_none() {
            hardware.gaps.insert(0, "sockets and cores: /sys/devices/system/cpu does not show them".to_owned());
        }
        for gpu in hardware.gpus.iter_mut().flatten().filter(|gpu| gpu.state == State::Ready) {
            if gpu.pci.as_ref().is_some_and(|address| sysfs_gpus::is_silent(root, address)) {
                gpu.state = State::Lost;
            }
        }
        hardware
    }

    /// The GPUs alone. One that has fallen off the bus keeps its place, as it does in a running slurmd.
    pub(crate) fn listed_by_drivers(root: &Root) -> Self {
        let mut gaps = Vec::new();
        let gpus = sysfs_gpus::read(root, &mut gaps);
        Self { cpus: None, gpus, gaps, root: Some(root.clone()) }
    }

    pub(crate) fn unknown(why: &str) -> Self {
        Self { gaps: vec![why.to_owned()], ..Self::default() }
    }

    /// Whether a file that gres.conf names exists, if that can be known.
    pub fn has_device(&self, path: &str) -> Option<bool> {
        let root = self.root.as_ref()?;
        // A copy of a node holds only its /dev.
        root.exists(path).filter(|exists| *exists || root.is_host() || path.starts_with("/dev/"))
    }

    /// False for a paste, which has no device files.
    pub fn shows_devices(&self) -> bool {
        self.root.is_some()
    }

    pub fn ready_gpus(&self) -> impl Iterator<Item = &Gpu> {
        self.gpus.iter().flatten().filter(|gpu| gpu.state == State::Ready)
    }

    /// The GPUs that jobs would want. Beside real accelerators, an AMD display is most often the processor's own.
    pub fn compute_gpus(&self) -> impl Iterator<Item = &Gpu> {
        let has_better = self.gpus.iter().flatten().any(|gpu| !gpu.may_be_onboard());
        self.ready_gpus().filter(move |gpu| !(has_better && gpu.may_be_onboard()))
    }
}

impl Gpu {
    pub fn may_be_onboard(&self) -> bool {
        self.vendor == Vendor::Amd && self.is_display
    }

    /// The model as Slurm's detection spells it.
    pub fn detected_type(&self) -> Option<String> {
        self.model.as_ref().map(|model| model.to_ascii_lowercase().replace(' ', "_"))
    }

    pub fn mig_instances(&self) -> &[MigInstance] {
        self.mig.as_deref().unwrap_or_default()
    }
}
