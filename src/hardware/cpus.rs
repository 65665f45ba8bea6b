//! A node's cores in the order that `Cores=` counts them, which is hwloc's logical order.

use std::collections::BTreeMap;

use crate::syntax::text::contains_ignoring_case;
use crate::syntax::{IdSet, Version};

#[derive(Clone, Debug)]
pub struct Cpus {
    cores: Vec<Core>,
    /// The nodes that have CPUs, by their number.
    numa_nodes: BTreeMap<u32, IdSet>,
    packages: Vec<IdSet>,
    /// Empty if the source does not show them.
    l3_caches: Vec<IdSet>,
}

#[derive(Clone, Debug)]
struct Core {
    /// OS CPU numbers.
    threads: IdSet,
    is_efficiency: bool,
}

/// Sets of OS CPU numbers, as a source gives them.
#[derive(Default)]
pub(super) struct Groups {
    pub cores: Vec<IdSet>,
    pub packages: Vec<IdSet>,
    pub dies: Vec<IdSet>,
    pub numa_nodes: BTreeMap<u32, IdSet>,
    pub l3_caches: Vec<IdSet>,
    pub efficiency: IdSet,
}

/// The settings that change how slurmd sees the CPUs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SlurmdParameters {
    pub l3cache_as_socket: bool,
    pub numa_node_as_socket: bool,
    pub hides_efficiency_cores: bool,
    pub config_overrides: bool,
}

impl SlurmdParameters {
    pub fn parse(text: &str, version: Version) -> Self {
        let has = |word, since| version >= since && contains_ignoring_case(text, word);
        Self {
            l3cache_as_socket: has("l3cache_as_socket", Version::V21_08),
            numa_node_as_socket: has("numa_node_as_socket", Version::V22_05),
            hides_efficiency_cores: version >= Version::V23_02 && !has("allow_ecores", Version::V23_02),
            config_overrides: has("config_overrides", Version::OLDEST),
        }
    }
}

/// The CPUs as slurmd counts them.
#[derive(Clone, Debug)]
pub struct Layout {
    /// Each core's OS CPU numbers, by its index in `Cores=`.
    pub cores: Vec<IdSet>,
    /// Each socket's core indexes.
    pub sockets: Vec<IdSet>,
}

impl Cpus {
    pub(super) fn new(groups: Groups) -> Option<Self> {
        let Groups { cores, mut packages, dies, mut numa_nodes, l3_caches, efficiency } = groups;
        numa_nodes.retain(|_, cpus| !cpus.is_empty());
        packages.sort_by_key(IdSet::first);
        let mut cores: Vec<_> =
            cores.into_iter().map(|threads| Core { is_efficiency: threads.is_subset(&efficiency), threads }).collect();
        // Depth first through whatever holds the core, widest first, each level by its lowest CPU number.
        let mut holders = vec![Vec::new(); cores.iter().filter_map(|core| core.threads.last()).max()? as usize + 1];
        for group in packages.iter().chain(&dies).chain(numa_nodes.values()).chain(&l3_caches) {
            let holder = (std::cmp::Reverse(group.len()), group.first());
            for cpu in group.iter() {
                if let Some(path) = holders.get_mut(cpu as usize) {
                    path.push(holder);
                }
            }
        }
        cores.sort_by_cached_key(|core| {
            let mut path = holders[core.threads.first().unwrap_or(0) as usize].clone();
            path.sort_unstable();
            path.into_iter().map(|(_, first)| first).chain([core.threads.first()]).collect::<Vec<_>>()
        });
        (!packages.is_empty()).then_some(Self { cores, numa_nodes, packages, l3_caches })
    }

    /// Works out which OS CPUs share a core and a socket, where only their numbers and some NUMA nodes are known.
    /// Firmware numbers CPUs in one of three ways, and a NUMA node is whole cores of one socket, or whole sockets.
    pub fn infer(sockets: u32, per_socket: u32, threads: u32, numa_nodes: &BTreeMap<u32, IdSet>) -> Option<Self> {
        let cores = sockets.checked_mul(per_socket)?;
        let total = cores.checked_mul(threads).filter(|total| (1..=IdSet::LIMIT).contains(total))?;
        let numberings: [&dyn Fn(u32, u32, u32) -> u32; 3] = [
            &|socket, core, thread| thread * cores + socket * per_socket + core,
            &|socket, core, thread| thread * cores + core * sockets + socket,
            &|socket, core, thread| (socket * per_socket + core) * threads + thread,
        ];
        let mut fitting = numberings.into_iter().filter_map(|number| {
            let core =
                |index| (0..threads).map(|thread| number(index / per_socket, index % per_socket, thread)).collect();
            let cores: Vec<IdSet> = (0..cores).map(core).collect();
            let packages: Vec<IdSet> = cores.chunks(per_socket as usize).map(IdSet::from_iter).collect();
            let is_made_of =
                |node: &IdSet, parts: &[IdSet]| parts.iter().all(|part| [0, part.len()].contains(&part.overlap(node)));
            let fits = |node: &IdSet| {
                let is_in_one_socket = packages.iter().any(|package| node.is_subset(package));
                node.last() < Some(total)
                    && is_made_of(node, &cores)
                    && (is_in_one_socket || is_made_of(node, &packages))
            };
            numa_nodes.values().all(fits).then_some((cores, packages))
        });
        let (cores, packages) = fitting.next()?;
        let socket_of =
            |packages: &[IdSet], node: &IdSet| packages.iter().position(|package| package.overlap(node) > 0);
        if fitting
            .any(|(_, other)| numa_nodes.values().any(|node| socket_of(&other, node) != socket_of(&packages, node)))
        {
            return None;
        }
        Self::new(Groups { cores, packages, numa_nodes: numa_nodes.clone(), ..Groups::default() })
    }

    pub fn numa_nodes(&self) -> &BTreeMap<u32, IdSet> {
        &self.numa_nodes
    }

    /// `None` if the parameters call for caches or NUMA nodes that the source does not show.
    pub fn layout(&self, parameters: SlurmdParameters) -> Option<Layout> {
        let visible = self.cores.iter().filter(|core| !(core.is_efficiency && parameters.hides_efficiency_cores));
        let mut layout = Layout { cores: visible.map(|core| core.threads.clone()).collect(), sockets: Vec::new() };
        let groups: Vec<&IdSet> = match parameters {
            SlurmdParameters { l3cache_as_socket: true, .. } => self.l3_caches.iter().collect(),
            SlurmdParameters { numa_node_as_socket: true, .. } => self.numa_nodes.values().collect(),
            _ => self.packages.iter().collect(),
        };
        layout.sockets =
            groups.into_iter().map(|cpus| layout.cores_with(cpus)).filter(|cores| !cores.is_empty()).collect();
        layout.sockets.sort_by_key(IdSet::first);
        (!layout.sockets.is_empty()).then_some(layout)
    }
}

impl Layout {
    /// The indexes of the cores that have a thread among these OS CPUs.
    pub fn cores_with(&self, cpus: &IdSet) -> IdSet {
        self.cores.iter().zip(0u32..).filter(|(threads, _)| threads.overlap(cpus) > 0).map(|(_, index)| index).collect()
    }

    pub fn cpu_count(&self) -> u32 {
        self.cores.iter().map(IdSet::len).sum()
    }

    pub fn cores_per_socket(&self) -> u32 {
        (self.cores.len() / self.sockets.len()) as u32
    }

    pub fn threads_per_core(&self) -> u32 {
        self.cpu_count() / self.cores.len() as u32
    }
}
