//! Reads `lscpu`, either its summary or its table of CPUs (`-p`, `-e`).

use std::collections::BTreeMap;

use super::cpus::{Cpus, Groups};
use crate::syntax::IdSet;
use crate::{Error, Result};

/// `None` if the summary's numbers fit no known way of numbering CPUs.
pub(super) fn parse(text: &str) -> Result<Option<Cpus>> {
    let text = text.to_ascii_lowercase();
    let mut lines = text.lines().zip(1..);
    let is_header = |line: &str| ["cpu", "core", "socket"].iter().all(|name| cells(line).contains(name));
    match lines.find(|(line, _)| is_header(line)) {
        Some((header, _)) => table(&cells(header), lines),
        None => summary(&text),
    }
}

fn cells(line: &str) -> Vec<&str> {
    let line = line.trim_start_matches(['#', '"']).trim();
    let separator = [',', ';'].into_iter().find(|separator| line.contains(*separator));
    match separator {
        Some(separator) => line.split(separator).map(|cell| cell.trim_matches([' ', '"'])).collect(),
        None => line.split_whitespace().collect(),
    }
}

fn table<'a>(header: &[&str], rows: impl Iterator<Item = (&'a str, usize)>) -> Result<Option<Cpus>> {
    type Members<'a> = BTreeMap<(&'a str, &'a str), Vec<u32>>;
    let (mut cores, mut packages, mut nodes, mut caches) = <(Members, Members, Members, Members)>::default();
    let is_number = |cell: &&str| cell.starts_with(|c: char| c.is_ascii_digit());
    for (line, number) in rows.filter(|(line, _)| !line.starts_with('#')) {
        let row = cells(line);
        // A prompt or a remark may follow the table, but a damaged row must not pass for one.
        if !row.first().is_some_and(is_number) && (row.len() != header.len() || !row.iter().any(is_number)) {
            continue;
        }
        // `-e` joins the caches in one column, of which L3 is the last part.
        let cell = |name: &str| {
            row.get(header.iter().position(|title| title.rsplit(':').next() == Some(name))?)?.rsplit(':').next()
        };
        let cpu = cell("cpu").and_then(|cpu| cpu.parse::<u16>().ok());
        let (Some(cpu), Some(core), Some(socket)) = (cpu, cell("core"), cell("socket")) else {
            return Err(Error::Parse(format!("line {number} lacks a CPU, core or socket number")));
        };
        let is_known = |id: &&str| !matches!(*id, "" | "-");
        if !is_known(&core) {
            continue;
        }
        let keys = [
            Some((socket, core)),
            Some((socket, "")),
            cell("node").filter(is_known).zip(Some("")),
            Some(socket).zip(cell("l3").filter(is_known)),
        ];
        for (members, key) in [&mut cores, &mut packages, &mut nodes, &mut caches].into_iter().zip(keys) {
            if let Some(key) = key {
                members.entry(key).or_default().push(cpu.into());
            }
        }
    }
    let sets = |members: Members| members.into_values().map(IdSet::from_iter).collect();
    let numa_nodes = nodes
        .into_iter()
        .filter_map(|((node, _), cpus)| Some((node.parse().ok()?, cpus.into_iter().collect())))
        .collect();
    let groups = Groups {
        cores: sets(cores),
        packages: sets(packages),
        l3_caches: sets(caches),
        numa_nodes,
        ..Groups::default()
    };
    Cpus::new(groups).map(Some).ok_or_else(|| Error::Parse("the table has no CPU rows".into()))
}

fn summary(text: &str) -> Result<Option<Cpus>> {
    let fields: Vec<_> =
        text.lines().filter_map(|line| line.split_once(':')).map(|(key, value)| (key.trim(), value.trim())).collect();
    let number = |names: &[&str]| {
        let value = fields
            .iter()
            .filter(|(key, _)| names.iter().any(|name| name.eq_ignore_ascii_case(key)))
            .find_map(|(_, value)| value.parse::<u32>().ok());
        value.ok_or_else(|| {
            Error::Parse(format!("found no number for {:?}; paste the whole output of `LC_ALL=C lscpu`", names[0]))
        })
    };
    // On Arm, lscpu may call a socket a cluster.
    let sockets = number(&["Socket(s)", "CPU socket(s)", "Cluster(s)"])?;
    let (cores, threads) = (number(&["Core(s) per socket", "Core(s) per cluster"])?, number(&["Thread(s) per core"])?);
    let mut nodes = BTreeMap::new();
    for (key, list) in &fields {
        if let Some(node) =
            key.strip_prefix("numa node").and_then(|rest| rest.strip_suffix(" cpu(s)")?.parse::<u16>().ok())
        {
            let Some(cpus) = IdSet::parse(list) else { return Ok(None) };
            if nodes.insert(u32::from(node), cpus).is_some() {
                return Err(Error::Parse(format!("NUMA node{node} is there twice; paste one node's output")));
            }
        }
    }
    nodes.retain(|_, cpus| !cpus.is_empty());
    // Offline CPUs, cores of two kinds, and a list that the terminal wrapped all make the sums differ.
    let total = sockets.saturating_mul(cores).saturating_mul(threads);
    let listed = nodes.values().collect::<IdSet>().len();
    let is_complete = if nodes.is_empty() {
        sockets == 1 && number(&["CPU(s)"]).is_ok_and(|cpus| cpus == total)
    } else {
        listed == total
    };
    Ok(Cpus::infer(sockets, cores, threads, &nodes).filter(|_| is_complete))
}
