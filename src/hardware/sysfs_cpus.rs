//! Reads the CPU layout from sysfs, one file per group instead of one per CPU.

use std::collections::BTreeMap;

use super::cpus::{Cpus, Groups};
use crate::Root;
use crate::syntax::IdSet;

const CPU: &str = "/sys/devices/system/cpu";
const SIBLINGS: &str = "topology/thread_siblings_list";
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
    let packages = partition("topology/core_siblings_list");
    let siblings = |cpu: u32| list(&format!("{CPU}/cpu{cpu}/{SIBLINGS}"));
    let by_pattern = |packages: &Vec<IdSet>| {
        packages.iter().map(|package| even_cores(package, siblings)).collect::<Option<Vec<_>>>()
    };
    let cores = packages.as_ref().and_then(by_pattern).map(|cores| cores.concat()).or_else(|| partition(SIBLINGS))?;
    let l3_index = (0..5).rev().find(|index| {
        let level = online.first().and_then(|cpu| root.value(format!("{CPU}/cpu{cpu}/cache/index{index}/level")));
        level.as_deref() == Some("3")
    });
    let numa_node = |name: String| {
        Some((name.strip_prefix("node")?.parse().ok()?, list(&format!("{NODE}/{name}/cpulist"))?.intersection(&online)))
    };
    Cpus::new(Groups {
        packages: packages.or_else(|| packages_by_id(root, &cores))?,
        dies: partition("topology/die_cpus_list").unwrap_or_default(),
        l3_caches: l3_index
            .and_then(|index| partition(&format!("cache/index{index}/shared_cpu_list")))
            .unwrap_or_default(),
        numa_nodes: root.list(NODE).into_iter().flatten().filter_map(numa_node).collect(),
        efficiency: list("/sys/devices/cpu_atom/cpus").unwrap_or_default(),
        cores,
    })
}

/// A package's cores, if its first core's spacing of threads tiles it and ends in its last core. Offline threads and cores
/// of two kinds break that, and each core is then read.
fn even_cores(package: &IdSet, siblings: impl Fn(u32) -> Option<IdSet>) -> Option<Vec<IdSet>> {
    let (first, last) = (package.first()?, package.last()?);
    let pattern = siblings(first).filter(|threads| threads.first() == Some(first))?;
    let (mut cores, mut is_placed) = (Vec::<IdSet>::new(), vec![false; last as usize + 1]);
    for cpu in package.iter() {
        if !is_placed[cpu as usize] {
            let threads = || pattern.iter().map(|thread| thread - first + cpu);
            if !threads()
                .all(|thread| package.contains(thread) && !std::mem::replace(&mut is_placed[thread as usize], true))
            {
                return None;
            }
            cores.push(threads().collect());
        }
    }
    (cores.last() == siblings(last).as_ref()).then_some(cores)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_even_cores_are_inferred() {
        for (cores, is_even) in [
            ("0,4 1,5 2,6 3,7", true),
            ("0-1 2-3 4-5", true),
            ("1,9 3,11 5,13", true),
            ("0 1 2", true),
            ("0-1 2-3 4 5", false),
            ("0,4 1 2,6 3,7", false),
            ("0 1,5 2,6", false),
        ] {
            let cores: Vec<_> = cores.split(' ').map(|core| IdSet::parse(core).unwrap()).collect();
            let siblings = |cpu| cores.iter().find(|core| core.contains(cpu)).cloned();
            assert_eq!(even_cores(&cores.iter().collect(), siblings).as_ref(), is_even.then_some(&cores));
        }
    }
}
