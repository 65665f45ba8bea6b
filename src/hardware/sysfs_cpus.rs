//! Reads the CPU layout from sysfs, one file per group instead of one per CPU.

use std::collections::BTreeMap;

use super::cpus::{Cpus, Groups};
use crate::Root;
use crate::syntax::IdSet;

const CPU: &str = "/sys/devices/system/cpu";
const NODE: &str = "/sys/devices/system/node";

pub(super) fn read(root: &Root) -> Option<Cpus> {
    let list = |path: &str| IdSet::parse(&root.value(path)?);
    let online = list(&format!("{CPU}/online"))?;
    let partition = |file: &str| {
        let (mut groups, mut placed) = (Vec::new(), vec![false; online.last()? as usize + 1]);
        for cpu in online.iter() {
            if !placed[cpu as usize] {
                let group =
                    list(&format!("{CPU}/cpu{cpu}/{file}")).filter(|group| group.contains(cpu))?.intersection(&online);
                group.iter().for_each(|member| placed[member as usize] = true);
                groups.push(group);
            }
        }
        Some(groups)
    };
    let cores = partition("topology/thread_siblings_list")?;
    let l3_index = (0..5).rev().find(|index| {
        let level = online.first().and_then(|cpu| root.value(format!("{CPU}/cpu{cpu}/cache/index{index}/level")));
        level.as_deref() == Some("3")
    });
    let numa_node = |name: String| {
        Some((name.strip_prefix("node")?.parse().ok()?, list(&format!("{NODE}/{name}/cpulist"))?.intersection(&online)))
    };
    Cpus::new(Groups {
        packages: partition("topology/core_siblings_list").or_else(|| packages_by_id(root, &cores))?,
        dies: partition("topology/die_cpus_list").unwrap_or_default(),
        l3_caches: l3_index
            .and_then(|index| partition(&format!("cache/index{index}/shared_cpu_list")))
            .unwrap_or_default(),
        numa_nodes: root.list(NODE).into_iter().flatten().filter_map(numa_node).collect(),
        efficiency: list("/sys/devices/cpu_atom/cpus").unwrap_or_default(),
        cores,
    })
}

/// For a sysfs without the list of a package's CPUs, which the kernel marks as deprecated.
fn packages_by_id(root: &Root, cores: &[IdSet]) -> Option<Vec<IdSet>> {
    let mut packages: BTreeMap<String, Vec<&IdSet>> = BTreeMap::new();
    for core in cores {
        let id = root.value(format!("{CPU}/cpu{}/topology/physical_package_id", core.first()?))?;
        packages.entry(id).or_default().push(core);
    }
    Some(packages.into_values().map(IdSet::from_iter).collect())
}
