//! A fake node: `/sys`, `/proc` and `/dev` in the kernel's layout, complete enough for hwloc too.

use std::path::Path;

use gresky::syntax::IdSet;
use serde::Deserialize;

use super::write;

#[derive(Clone, Debug, Deserialize)]
pub struct Machine {
    pub sockets: u32,
    pub cores_per_socket: u32,
    pub threads_per_core: u32,
    pub numbering: Numbering,
    pub numa_per_socket: Option<u32>,
    pub l3_per_socket: Option<u32>,
    pub gpus: Vec<Card>,
    #[serde(default)]
    pub extra_devices: Vec<String>,
    #[serde(default)]
    pub absent_devices: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Numbering {
    /// All first threads, socket by socket, and then their siblings.
    Linear,
    /// The same, but the sockets take turns.
    Interleaved,
    /// Siblings side by side.
    Adjacent,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Card {
    /// `None` if the driver does not hold it.
    pub minor: Option<u32>,
    pub pci: String,
    pub model: String,
    /// `None` if the firmware gives no locality.
    pub socket: Option<u32>,
    pub numa: Option<u32>,
}

impl Machine {
    /// Two threads per core, and A100s in PCI order on the given sockets.
    pub fn new(sockets: u32, cores_per_socket: u32, gpu_sockets: &[u32]) -> Self {
        let card = |(socket, minor): (&u32, u32)| Card {
            minor: Some(minor),
            pci: format!("0000:{:02x}:00.0", 0x17 + 8 * minor),
            model: "NVIDIA A100-SXM4-80GB".to_owned(),
            socket: Some(*socket),
            numa: None,
        };
        Self {
            sockets,
            cores_per_socket,
            threads_per_core: 2,
            numbering: Numbering::Linear,
            numa_per_socket: None,
            l3_per_socket: None,
            gpus: gpu_sockets.iter().zip(0..).map(card).collect(),
            extra_devices: Vec::new(),
            absent_devices: Vec::new(),
        }
    }

    pub fn cores(&self) -> u32 {
        self.sockets * self.cores_per_socket
    }

    /// The OS numbers of the threads of these cores.
    pub fn cpus(&self, cores: &IdSet) -> IdSet {
        let number = |core: u32, thread: u32| match self.numbering {
            Numbering::Linear => thread * self.cores() + core,
            Numbering::Interleaved => {
                thread * self.cores() + core % self.cores_per_socket * self.sockets + core / self.cores_per_socket
            }
            Numbering::Adjacent => core * self.threads_per_core + thread,
        };
        cores.iter().flat_map(|core| (0..self.threads_per_core).map(move |thread| number(core, thread))).collect()
    }

    /// The cores of one part, with each socket cut into `per_socket` parts.
    pub fn part(&self, per_socket: Option<u32>, index: u32) -> IdSet {
        let size = self.cores_per_socket / per_socket.unwrap_or(1);
        (index * size..(index + 1) * size).into()
    }

    fn numa(&self, card: &Card) -> Option<u32> {
        card.socket.map(|socket| card.numa.unwrap_or(socket * self.numa_per_socket.unwrap_or(1)))
    }

    pub fn near_cores(&self, card: &Card) -> IdSet {
        self.numa(card).map_or((0..self.cores()).into(), |node| self.part(self.numa_per_socket, node))
    }

    pub fn build(&self, root: &Path) {
        let put = |path: String, text: &dyn std::fmt::Display| write(root.join(path), format!("{text}\n"));
        let total = self.cores() * self.threads_per_core;
        let put_set = |mask: String, list: String, cpus: &IdSet| {
            let word = |word: u32| {
                format!("{:08x}", cpus.iter().filter(|cpu| cpu / 32 == word).map(|cpu| 1 << (cpu % 32)).sum::<u32>())
            };
            put(mask, &(0..total.div_ceil(32)).rev().map(word).collect::<Vec<_>>().join(","));
            put(list, cpus);
        };
        let (cpu_folder, node_folder) = ("sys/devices/system/cpu", "sys/devices/system/node");
        for name in ["online", "possible", "present"] {
            put(format!("{cpu_folder}/{name}"), &IdSet::from(0..total));
        }
        for core in 0..self.cores() {
            let (socket, local) = (core / self.cores_per_socket, core % self.cores_per_socket);
            let l3 = core * self.l3_per_socket.unwrap_or(1) / self.cores_per_socket;
            let (siblings, package) = (self.cpus(&(core..core + 1).into()), self.cpus(&self.part(None, socket)));
            for cpu in siblings.iter() {
                let (topology, cache) =
                    (format!("{cpu_folder}/cpu{cpu}/topology"), format!("{cpu_folder}/cpu{cpu}/cache/index3"));
                put(format!("{topology}/physical_package_id"), &socket);
                // Real ids have gaps, and restart in each package.
                put(format!("{topology}/core_id"), &(local + local / 5 * 3));
                for (name, cpus) in [
                    ("thread_siblings", &siblings),
                    ("core_cpus", &siblings),
                    ("core_siblings", &package),
                    ("package_cpus", &package),
                ] {
                    put_set(format!("{topology}/{name}"), format!("{topology}/{name}_list"), cpus);
                }
                for (name, value) in [("level", "3"), ("type", "Unified"), ("size", "32768K")] {
                    put(format!("{cache}/{name}"), &value);
                }
                put_set(
                    format!("{cache}/shared_cpu_map"),
                    format!("{cache}/shared_cpu_list"),
                    &self.cpus(&self.part(self.l3_per_socket, l3)),
                );
            }
        }
        let nodes = self.sockets * self.numa_per_socket.unwrap_or(1);
        put(format!("{node_folder}/online"), &IdSet::from(0..nodes));
        put("proc/meminfo".to_owned(), &"MemTotal: 268435456 kB");
        for node in 0..nodes {
            let folder = format!("{node_folder}/node{node}");
            put_set(
                format!("{folder}/cpumap"),
                format!("{folder}/cpulist"),
                &self.cpus(&self.part(self.numa_per_socket, node)),
            );
            put(format!("{folder}/meminfo"), &format!("Node {node} MemTotal: {} kB", (256 << 20) / nodes));
        }
        self.build_devices(root);
    }

    fn build_devices(&self, root: &Path) {
        let pci = |address: &str, vendor: &str, class: &str, card: Option<&Card>| {
            let numa = card.and_then(|card| self.numa(card)).map_or("-1".to_owned(), |node| node.to_string());
            let cpus = card.map(|card| self.cpus(&self.near_cores(card))).unwrap_or_default().to_string();
            for (name, value) in [("vendor", vendor), ("class", class), ("numa_node", &numa), ("local_cpulist", &cpus)]
            {
                write(root.join(format!("sys/bus/pci/devices/{address}/{name}")), format!("{value}\n"));
            }
            cpus
        };
        // The BMC's display, which is no GPU.
        pci("0000:02:00.0", "0x1a03", "0x030000", None);
        let mut devices = self.extra_devices.clone();
        for card in &self.gpus {
            let is_workstation = card.model.contains("RTX");
            let cpus = pci(&card.pci, "0x10de", if is_workstation { "0x030000" } else { "0x030200" }, Some(card));
            if is_workstation {
                pci(&card.pci.replace(".0", ".1"), "0x10de", "0x040300", Some(card));
            }
            let Some(minor) = card.minor else { continue };
            write(root.join(format!("sys/bus/pci/drivers/nvidia/{}/local_cpulist", card.pci)), cpus + "\n");
            let information = format!(
                "Model: \t\t {}\nGPU UUID: \t GPU-00000000-0000-4000-8000-{minor:012x}\nBus Location: \t {}\nDevice Minor: \t {minor}\nGPU Excluded:\t No\n",
                card.model, card.pci
            );
            write(root.join(format!("proc/driver/nvidia/gpus/{}/information", card.pci)), information);
            devices.extend([format!("/dev/nvidia{minor}"), "/dev/nvidiactl".to_owned()]);
        }
        std::fs::create_dir_all(root.join("dev")).unwrap();
        devices
            .iter()
            .filter(|device| !self.absent_devices.contains(device))
            .for_each(|device| write(root.join(&device[1..]), ""));
    }
}
