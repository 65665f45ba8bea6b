//! Reads the matrix of `nvidia-smi topo -m`. Pastes lose tabs and alignment, so cells are told apart by what they hold.

use crate::syntax::IdSet;
use crate::{Error, Result};

const MAX_GPUS: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub cpus: Option<IdSet>,
    pub may_be_cut: bool,
    pub numa: Option<IdSet>,
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || matches!(c, '|' | ';' | '"' | '`' | '*')).filter(|word| !word.is_empty())
}

fn gpu_index(word: &str) -> Option<usize> {
    word.strip_prefix("gpu")?.parse().ok()
}

pub(super) fn parse(text: &str) -> Result<Vec<Row>> {
    let text = text.to_ascii_lowercase();
    let mut lines = text.lines().zip(1..);
    let is_header =
        |line: &str| line.contains("gpu0") && line.contains("affinity") && !words(line).any(|word| word == "x");
    let Some((header, _)) = lines.find(|(line, _)| is_header(line)) else {
        let message = "found no header with GPU0 and CPU Affinity; paste the whole output of `nvidia-smi topo -m`";
        return Err(Error::Parse(message.into()));
    };
    // Header cells can run together, as in GPU0GPU1.
    let count = header.split("gpu").filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).count();
    if count > MAX_GPUS {
        return Err(Error::Limit(format!("the matrix has more than {MAX_GPUS} GPUs")));
    }
    let columns = 1 + header.matches("numa").count();
    let mut rows: Vec<Option<Row>> = vec![None; count];
    for (line, number) in lines.filter(|(line, _)| words(line).any(|word| word == "x") || is_header(line)) {
        let Some(index) = words(line).find_map(gpu_index) else { continue };
        let slot = rows.get_mut(index).filter(|slot| slot.is_none() && !is_header(line)).ok_or_else(|| {
            Error::Parse(format!("line {number} does not belong to the first matrix; paste one node's output"))
        })?;
        *slot = Some(
            Row::parse(line, columns)
                .ok_or_else(|| Error::Parse(format!("line {number} has a CPU or NUMA list that cannot be read")))?,
        );
    }
    if let Some(missing) = rows.iter().position(Option::is_none) {
        return Err(Error::Parse(format!("the header has {count} GPUs, but the row of GPU{missing} is missing")));
    }
    Ok(rows.into_iter().flatten().collect())
}

impl Row {
    /// `columns` counts the cells for CPUs, NUMA node and the GPU's own NUMA id that the header has.
    fn parse(line: &str, columns: usize) -> Option<Self> {
        let mut cells: Vec<_> =
            words(line).filter(|word| *word == "n/a" || word.starts_with(|c: char| c.is_ascii_digit())).collect();
        // An empty CPU cell leaves no word, and the NUMA node would move into its place.
        if cells.len() + 1 == columns && cells.first().is_some_and(|cell| *cell == "n/a" || cell.parse::<u8>().is_ok())
        {
            cells.insert(0, "n/a");
        }
        let cell = |index: usize| cells.get(index).filter(|cell| **cell != "n/a" && index < columns);
        let listed = cell(0).copied().unwrap_or_default();
        let whole_items = || listed.rsplit_once(',').map_or("", |(whole, _)| whole);
        let (cpus, may_be_cut) = match IdSet::parse(listed) {
            // A list of single CPUs stops after a dozen characters or so, with no mark.
            Some(cpus) => (cpus, listed.contains(',') && !listed.contains('-') && listed.len() <= 16),
            None => (IdSet::parse(whole_items())?, true),
        };
        let numa = match cell(1) {
            Some(list) => Some(IdSet::parse(list)?),
            None => None,
        };
        Some(Self { cpus: Some(cpus).filter(|cpus| !cpus.is_empty()), may_be_cut, numa })
    }
}
