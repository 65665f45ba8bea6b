//! The nodes that a pasted report shows only through slurm.conf and sinfo.

use foldhash::{HashMap, HashSet};

use super::{Node, State};
use crate::syntax::record::{Record, records};
use crate::{Hostlist, Result};

/// Adds each node that slurm.conf's lines declare, and that sinfo's show as idle or out of service.
pub fn add_listed_nodes(text: &str, state: &mut State) -> Result<()> {
    let Some((_, listing)) = text.split_once("TIMELIMIT") else { return Ok(()) };
    let mut states = HashMap::default();
    for row in listing.lines().skip(1).map(|line| line.split_whitespace().collect::<Vec<_>>()) {
        let [.., _, _, _, _, condition, names] = row[..] else { break };
        let Ok(names) = Hostlist::parse(names) else { break };
        names.for_each(|name| _ = states.insert(name.to_owned(), condition));
    }
    let mut partitions = HashMap::<String, Vec<&str>>::default();
    for partition in &state.partitions {
        Hostlist::parse(&partition.nodes)?
            .for_each(|name| partitions.entry(name.to_owned()).or_default().push(&partition.name));
    }
    let (shown, mut added): (HashSet<_>, _) = (state.nodes.iter().map(|node| &node.name).collect(), Vec::new());
    for line in records(text, "NodeName").filter(|record| !record.has("CPUAlloc")) {
        let shape = ["Sockets", "CoresPerSocket", "ThreadsPerCore"].map(|key| line.number(key).unwrap_or(1));
        let cpus =
            line.number("CPUs").or(line.number("Procs")).unwrap_or(shape.into_iter().fold(1, u64::saturating_mul));
        let (Some(memory), features) =
            (line.number("RealMemory"), line.get("Feature").or(line.get("Features")).unwrap_or_default())
        else {
            continue;
        };
        for name in Hostlist::parse(line.get("NodeName").unwrap_or_default())?
            .expand()
            .iter()
            .filter(|name| !shown.contains(name))
        {
            let Some(condition) = states
                .get(name)
                .filter(|condition| ["idle", "down", "drain"].iter().any(|known| condition.starts_with(known)))
            else {
                continue;
            };
            let text = format!(
                "NodeName={name} State={condition} CPUTot={cpus} Sockets={} CoresPerSocket={} RealMemory={memory} AvailableFeatures={features} Gres={} Partitions={}",
                shape[0],
                shape[1],
                line.get("Gres").unwrap_or_default(),
                partitions.get(name).map_or(String::new(), |names| names.join(","))
            );
            added.push(Node::read(&Record::new(&text, line.line))?);
        }
    }
    if !added.is_empty() {
        let names = crate::syntax::hostlist::fold_sorted(added.iter().map(|node| &*node.name).collect());
        state.notes.push(format!("scontrol's output lacks {names}, so slurm.conf's and sinfo's lines stand in"));
    }
    state.nodes.append(&mut added);
    Ok(())
}
