//! Finds GPUs on the PCI bus and in their drivers' files.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use once_cell::unsync::OnceCell;

use super::{Gpu, MigInstance, State, Vendor};
use crate::Root;
use crate::syntax::IdSet;

const PCI: &str = "/sys/bus/pci/devices";
const NVIDIA: &str = "/proc/driver/nvidia";

pub(super) fn read(root: &Root, gaps: &mut Vec<String>) -> Option<Vec<Gpu>> {
    let on_bus = root.list(PCI).unwrap_or_default();
    let held = root.list(format!("{NVIDIA}/gpus")).unwrap_or_default();
    let addresses: BTreeSet<_> = on_bus.iter().chain(&held).map(|address| (address.len(), address)).collect();
    if addresses.is_empty() {
        gaps.push("which GPUs the node has: neither the PCI bus nor a GPU driver is visible".to_owned());
        return None;
    }
    // `None` if the driver does not show MIG.
    let mig_minors = (root.exists(format!("{NVIDIA}/capabilities")) == Some(true)).then(OnceCell::new);
    let mut gpus = Vec::new();
    for (_, address) in addresses {
        let card = Card { root, address };
        let is_held = held.contains(address);
        // The base class and subclass: VGA, 3D, other display, or processing accelerator.
        let class = card.value("class").unwrap_or_default();
        let class = class.get(2..6).unwrap_or_default();
        if !is_held && !matches!(class, "0300" | "0302" | "0380" | "1200") {
            continue;
        }
        let gpu = match if is_held { Some("0x10de".to_owned()) } else { card.value("vendor") }.as_deref() {
            Some("0x10de") if is_held || is_held_out_of_sight(root, address) => card.nvidia(mig_minors.as_ref(), gaps),
            Some("0x10de") => Gpu { state: card.state_without_driver(), ..Gpu::default() },
            Some("0x1002") => card.amd(),
            vendor => {
                // A plain VGA device of another vendor is the BMC's or the processor's display.
                if class != "0300" {
                    gaps.push(format!(
                        "the accelerator at {address}: its vendor {} is unknown",
                        vendor.unwrap_or("id")
                    ));
                }
                continue;
            }
        };
        let gpu = Gpu {
            pci: Some(address.clone()),
            cpus: card.value("local_cpulist").and_then(|list| IdSet::parse(&list)).filter(|cpus| !cpus.is_empty()),
            numa: card.value("numa_node").and_then(|node| IdSet::parse(&node)),
            is_display: class == "0300",
            ..gpu
        };
        // Old servers have an ATI chip for their console, with no render node.
        if !(gpu.may_be_onboard() && gpu.device.is_none()) {
            gpus.push(gpu);
        }
    }
    Some(gpus)
}

/// A card that has fallen off the bus stays in sysfs, and every read of it gives all ones.
pub(super) fn is_silent(root: &Root, address: &str) -> bool {
    let header = root.head(Path::new(&format!("{PCI}/{address}/config")), 8).unwrap_or_default();
    header.chars().filter(|c| *c == char::REPLACEMENT_CHARACTER).count() == 8
}

/// For a card that its driver once held. It asks the driver nothing, so it works while that hangs.
pub fn why_card_is_gone(root: &Root, address: &str, vendor: Vendor) -> Option<String> {
    let sign_of_driver = match vendor {
        Vendor::Nvidia => format!("{NVIDIA}/gpus/{address}"),
        Vendor::Amd => format!("{PCI}/{address}/drm"),
    };
    if root.exists(sign_of_driver) == Some(false) && !is_held_out_of_sight(root, address) {
        return Some(format!("the driver no longer holds the card at {address}"));
    }
    is_silent(root, address).then(|| format!("the card at {address} has fallen off the bus"))
}

/// A container can hide NVIDIA's part of /proc.
fn is_held_out_of_sight(root: &Root, address: &str) -> bool {
    root.exists(NVIDIA) != Some(true) && root.exists(format!("/sys/bus/pci/drivers/nvidia/{address}")) == Some(true)
}

struct Card<'a> {
    root: &'a Root,
    address: &'a str,
}

impl Card<'_> {
    fn value(&self, name: &str) -> Option<String> {
        self.root.value(format!("{PCI}/{}/{name}", self.address))
    }

    fn state_without_driver(&self) -> State {
        match self.root.exists(format!("/sys/bus/pci/drivers/vfio-pci/{}", self.address)) {
            Some(true) => State::Passthrough,
            _ => State::Lost,
        }
    }

    fn nvidia(&self, mig_minors: Option<&OnceCell<HashMap<String, String>>>, gaps: &mut Vec<String>) -> Gpu {
        let information = self.root.value(format!("{NVIDIA}/gpus/{}/information", self.address)).unwrap_or_default();
        let field = |key: &str| {
            let value = information.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?.trim();
            // The driver prints these for a card that it has not started yet.
            (value != "Unknown" && !value.contains('?')).then(|| value.to_owned())
        };
        let minor: Option<u32> = field("Device Minor").and_then(|minor| minor.parse().ok());
        if minor.is_none() {
            gaps.push(format!("the device file of the GPU at {}: its driver does not give it", self.address));
        }
        Gpu {
            state: if field("GPU Excluded").as_deref() == Some("Yes") { State::Lost } else { State::Ready },
            model: field("Model"),
            uuid: field("GPU UUID"),
            device: minor.map(|minor| format!("/dev/nvidia{minor}")),
            mig: minor.and_then(|minor| self.mig_instances(minor, mig_minors?)),
            ..Gpu::default()
        }
    }

    fn mig_instances(&self, minor: u32, mig_minors: &OnceCell<HashMap<String, String>>) -> Option<Vec<MigInstance>> {
        let numbered = |folder: &str, prefix: &str| -> BTreeSet<u32> {
            let names = self.root.list(format!("{NVIDIA}/capabilities/gpu{minor}/mig{folder}")).unwrap_or_default();
            names.iter().filter_map(|name| name.strip_prefix(prefix)?.parse().ok()).collect()
        };
        let file = |instance: String| {
            let minors = mig_minors.get_or_init(|| {
                let table = self.root.value("/proc/driver/nvidia-caps/mig-minors").unwrap_or_default();
                table
                    .lines()
                    .filter_map(|row| row.split_once(' '))
                    .map(|(name, minor)| (name.into(), minor.trim().into()))
                    .collect()
            });
            Some(format!("/dev/nvidia-caps/nvidia-cap{}", minors.get(&format!("gpu{minor}/{instance}/access"))?))
        };
        let mut instances = Vec::new();
        for gi in numbered("", "gi") {
            for ci in numbered(&format!("/gi{gi}"), "ci") {
                let files = [file(format!("gi{gi}"))?, file(format!("gi{gi}/ci{ci}"))?];
                instances.push(MigInstance { gpu_instance: gi, compute_instance: ci, files });
            }
        }
        Some(instances)
    }

    fn amd(&self) -> Gpu {
        let nodes = self.root.list(format!("{PCI}/{}/drm", self.address)).unwrap_or_default();
        let device = nodes.iter().find(|node| node.starts_with("renderD")).map(|node| format!("/dev/dri/{node}"));
        let text = |name| self.value(name).filter(|text| !text.is_empty());
        let is_whole = self.value("current_compute_partition").is_none_or(|mode| mode == "SPX");
        Gpu {
            vendor: Vendor::Amd,
            state: if device.is_some() { State::Ready } else { self.state_without_driver() },
            model: text("product_name"),
            uuid: text("unique_id").map(|id| format!("GPU-{id}")),
            mig: is_whole.then(Vec::new),
            device,
            ..Gpu::default()
        }
    }
}
