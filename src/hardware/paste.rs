//! A node as its admin pastes it: the output of `nvidia-smi topo -m` and of `lscpu`.

use std::path::Path;

use super::{Cpus, Gpu, Hardware, lscpu, topo};
use crate::syntax::IdSet;
use crate::syntax::text::plain_blanks;
use crate::{Result, root};

/// A tool's output, and the name of its file for messages.
#[derive(Clone, Debug)]
pub struct Paste {
    pub name: String,
    pub text: String,
}

impl Paste {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { name: path.to_string_lossy().into_owned(), text: root::read_saved(path)? })
    }

    /// Without what terminals, editors and mail add: underlining, no-break spaces and quote marks.
    fn plain_text(&self) -> String {
        let text = plain_blanks(&self.text).replace("[4m", "").replace("[0m", "").replace('\x1b', "");
        text.lines().map(|line| line.trim_start_matches(['>', ' '])).collect::<Vec<_>>().join("\n")
    }
}

impl Hardware {
    pub fn from_pastes(topo: Option<&Paste>, lscpu: Option<&Paste>) -> Result<Self> {
        let mut hardware = Self::default();
        if let Some(paste) = lscpu {
            hardware.cpus = lscpu::parse(&paste.plain_text()).map_err(|error| error.at(&paste.name))?;
            if hardware.cpus.is_none() {
                hardware
                    .gaps
                    .push(format!("which CPUs share a core: {} does not settle it; paste `lscpu -p`", paste.name));
            }
        }
        let Some(paste) = topo else {
            hardware.gaps.push("which GPUs the node has: there is no output of `nvidia-smi topo -m`".to_owned());
            return Ok(hardware);
        };
        let rows = topo::parse(&paste.plain_text()).map_err(|error| error.at(&paste.name))?;
        let mut doubts: Vec<(&str, Vec<u32>)> = Vec::new();
        let mut gpus = Vec::new();
        for (row, index) in rows.into_iter().zip(0..) {
            let cpus = near_cpus(&row, hardware.cpus.as_ref());
            if let Err(why) = cpus {
                match doubts.iter_mut().find(|(known, _)| *known == why) {
                    Some((_, indexes)) => indexes.push(index),
                    None => doubts.push((why, vec![index])),
                }
            }
            gpus.push(Gpu { cpus: cpus.ok(), numa: row.numa, ..Gpu::default() });
        }
        let gap = |(why, indexes)| format!("the CPUs near GPU {}: {why}", IdSet::from_iter::<Vec<u32>>(indexes));
        hardware.gaps.extend(doubts.into_iter().map(gap));
        hardware.gpus = Some(gpus);
        Ok(hardware)
    }
}

/// nvidia-smi cuts long lists without a mark, and inside a job lists only that job's CPUs. lscpu has the whole node.
fn near_cpus(row: &topo::Row, cpus: Option<&Cpus>) -> Result<IdSet, &'static str> {
    let listed = row.cpus.as_ref().filter(|listed| listed.len() > 1);
    let Some(nodes) = cpus.map(Cpus::numa_nodes).filter(|nodes| !nodes.is_empty()) else {
        return match listed {
            None => Err("the paste lists none, or just one; add the output of lscpu"),
            Some(_) if row.may_be_cut => Err("nvidia-smi cuts such lists; add the output of lscpu"),
            Some(listed) => Ok(listed.clone()),
        };
    };
    let near: IdSet = match (&row.numa, listed) {
        (Some(numa), _) => nodes.iter().filter(|(node, _)| numa.contains(**node)).map(|(_, cpus)| cpus).collect(),
        (None, Some(listed)) => nodes.values().filter(|node| node.overlap(listed) > 0).collect(),
        (None, None) => return Err("the paste has neither its CPUs nor its NUMA node"),
    };
    let agrees = !near.is_empty() && listed.is_none_or(|listed| listed.is_subset(&near));
    agrees.then_some(near).ok_or("nvidia-smi and lscpu disagree; are both from this node?")
}
