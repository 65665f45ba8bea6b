//! A node, from `scontrol show node`.

use crate::syntax::record::{Record, without_id};
use crate::syntax::tres::{Entry, is_mig_type};
use crate::syntax::{IdSet, Syntax};
use crate::{Error, Result, Tres};

/// Far above any node, and low enough that no sum overflows.
const MAX_COUNT: u64 = 1 << 32;

/// Each flag that keeps jobs off a node, in the order in which they are told.
const OFFLINE: [(&str, &str); 13] = [
    ("DOWN", "down"),
    ("DRAIN", "drained"),
    ("DRAINED", "drained"),
    ("DRAINING", "drained"),
    ("INVALID_REG", "badly registered"),
    ("FAIL", "failing"),
    ("NOT_RESPONDING", "not responding"),
    ("REBOOT_ISSUED", "rebooting"),
    ("REBOOT", "rebooting"),
    ("UNKNOWN", "not heard from yet"),
    ("FUTURE", "not installed yet"),
    ("ERROR", "in error"),
    ("COMPLETING", "cleaning up after a job"),
];
/// Older releases, and sinfo, put these after the state.
const MARKS: [(char, &str); 8] = [
    ('*', "NOT_RESPONDING"),
    ('~', "POWERED_DOWN"),
    ('#', "POWERING_UP"),
    ('%', "POWERING_DOWN"),
    ('!', "POWER_DOWN"),
    ('$', "MAINT"),
    ('^', "REBOOT_ISSUED"),
    ('-', "PLANNED"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Up,
    PoweredDown,
    Offline(&'static str),
}

/// A node's GPUs of one type.
#[derive(Clone, Debug)]
pub struct Stock {
    /// `gpu` if they have no type.
    pub model: String,
    pub total: u64,
    pub used: u64,
    /// Those that some shard or MPS share is on.
    pub shared: u64,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub partitions: Vec<String>,
    pub condition: Condition,
    /// Why an admin or Slurm took it out.
    pub reason: Option<String>,
    pub is_reserved: bool,
    pub is_planned: bool,
    /// The user or the label that has it to itself.
    pub owner: Option<String>,
    pub features: String,
    pub cpus: u64,
    pub used_cpus: u64,
    pub cpus_per_core: u64,
    pub sockets: u64,
    /// In MB.
    pub memory: u64,
    pub used_memory: u64,
    pub gpus: Vec<Stock>,
    /// The names of its other GRES.
    pub other_gres: Vec<String>,
    /// False if it runs jobs, and the text does not show their GPUs.
    pub is_use_known: bool,
}

impl Stock {
    pub fn idle(&self) -> u64 {
        self.total - self.used - self.shared
    }

    pub fn is_mig(&self) -> bool {
        is_mig_type(&self.model)
    }
}

impl Node {
    pub(super) fn read(record: &Record) -> Result<Self> {
        let name = record.get("NodeName").unwrap_or_default();
        let lacks = |key| Error::Parse(format!("node {name} has no {key}; the text may be cut short"));
        let number = |key| record.number(key).map(|number| number.min(MAX_COUNT));
        let state = record.get("State").ok_or_else(|| lacks("State"))?.to_ascii_uppercase();
        let marks = MARKS.iter().filter(|(mark, _)| state.contains(*mark)).map(|(_, flag)| *flag);
        let flags: Vec<_> = state
            .split('+')
            .map(|flag| flag.trim_end_matches(|c: char| !c.is_ascii_alphabetic()))
            .chain(marks)
            .collect();
        let is_off = flags.iter().any(|flag| flag.starts_with("POWER"));
        // A node that is off does not respond.
        let offline = OFFLINE.iter().find(|(flag, _)| flags.contains(flag) && !(is_off && *flag == "NOT_RESPONDING"));
        let (all_cpus, sockets) =
            (number("CPUTot").ok_or_else(|| lacks("CPUTot"))?, number("Sockets").unwrap_or(1).max(1));
        let cpus_per_core = number("CoresPerSocket")
            .and_then(|cores| all_cpus.checked_div(cores.saturating_mul(sockets)))
            .unwrap_or(1)
            .max(1);
        let mut node = Self {
            name: name.to_owned(),
            partitions: record.list("Partitions"),
            condition: offline.map_or(if is_off { Condition::PoweredDown } else { Condition::Up }, |(_, words)| {
                Condition::Offline(words)
            }),
            reason: record
                .sentence("Reason", &[" Comment=", " Extra="])
                .map(|reason| reason.rsplit_once(" [").map_or(reason, |(text, _)| text).to_owned()),
            is_reserved: flags.iter().any(|flag| matches!(*flag, "RESERVED" | "RESV") || flag.starts_with("MAINT")),
            is_planned: flags.contains(&"PLANNED"),
            owner: record
                .get("Owner")
                .or(record.get("MCS_label"))
                .or(flags.contains(&"BLOCKED").then_some("a block's job"))
                .map(|owner| without_id(owner).to_owned()),
            features: record.get("AvailableFeatures").unwrap_or_default().to_owned(),
            cpus: number("CPUEfctv")
                .unwrap_or(all_cpus.saturating_sub(number("CoreSpecCount").unwrap_or(0).saturating_mul(cpus_per_core))),
            used_cpus: number("CPUAlloc").unwrap_or(0),
            cpus_per_core,
            sockets,
            memory: number("RealMemory")
                .ok_or_else(|| lacks("RealMemory"))?
                .saturating_sub(number("MemSpecLimit").unwrap_or(0)),
            used_memory: number("AllocMem").unwrap_or(0),
            gpus: Vec::new(),
            other_gres: Vec::new(),
            is_use_known: true,
        };
        node.read_gres(record).map_err(|error| error.at(name))?;
        Ok(node)
    }

    fn read_gres(&mut self, record: &Record) -> Result<()> {
        let entries = |key, syntax| {
            record.get(key).map_or(Ok(Vec::new()), |text| Ok::<_, Error>(Tres::parse(text, syntax)?.entries))
        };
        let configured = entries("Gres", Syntax::Node)?;
        for entry in &configured {
            let (model, total) = (entry.model.as_deref().unwrap_or("gpu"), entry.value.min(MAX_COUNT));
            match self.gpus.iter_mut().find(|stock| stock.model == model) {
                _ if entry.name != "gres/gpu" => {
                    self.other_gres.push(entry.name.trim_start_matches("gres/").to_owned())
                }
                Some(stock) => stock.total += total,
                None => {
                    self.gpus.extend((total > 0).then(|| Stock { model: model.to_owned(), total, used: 0, shared: 0 }))
                }
            }
        }
        if self.gpus.is_empty() {
            return Ok(());
        }
        let is_detailed = record.has("GresUsed");
        let mut used =
            if is_detailed { entries("GresUsed", Syntax::Node)? } else { entries("AllocTRES", Syntax::Tres)? };
        self.is_use_known = is_detailed
            || self.used_cpus == 0
            || record.get("CfgTRES").is_some_and(|tres| tres.contains("gres/gpu=")) && record.has("AllocTRES")
            || used.iter().any(|entry| entry.name == "gres/gpu");
        used.sort_by_key(|entry| entry.model.is_none());
        for entry in used.iter().filter(|entry| entry.name == "gres/gpu") {
            // In a TRES list, the untyped entry includes the typed ones.
            let counted =
                if entry.model.is_none() && !is_detailed { self.gpus.iter().map(|stock| stock.used).sum() } else { 0 };
            self.take(entry.model.as_deref(), entry.value.saturating_sub(counted), |stock| &mut stock.used);
        }
        for name in ["gres/shard", "gres/mps"] {
            let shares = configured
                .iter()
                .filter(|entry| entry.name == name)
                .fold(0u64, |sum, entry| sum.saturating_add(entry.value));
            let per_gpu = (shares / self.gpus.iter().map(|stock| stock.total).sum::<u64>()).max(1);
            for entry in used.iter().filter(|entry| entry.name == name && entry.value > 0).take(if is_detailed {
                usize::MAX
            } else {
                1
            }) {
                self.take(entry.model.as_deref(), gpus_under(entry, per_gpu), |stock| &mut stock.shared);
            }
        }
        Ok(())
    }

    /// From that type, or with none from each type in turn.
    fn take(&mut self, model: Option<&str>, mut count: u64, bucket: fn(&mut Stock) -> &mut u64) {
        let model = model.filter(|model| self.gpus.iter().any(|stock| stock.model.eq_ignore_ascii_case(model)));
        for stock in
            self.gpus.iter_mut().filter(|stock| model.is_none_or(|model| stock.model.eq_ignore_ascii_case(model)))
        {
            let taken = count.min(stock.idle());
            *bucket(stock) += taken;
            count -= taken;
        }
    }
}

/// How many GPUs these shares are on: 22.05 lists those GPUs, and later releases give each GPU's shares.
fn gpus_under(shares: &Entry, per_gpu: u64) -> u64 {
    let detail = shares.detail.as_deref().unwrap_or_default();
    match detail.strip_prefix("IDX:").and_then(IdSet::parse) {
        Some(indexes) => indexes.len().into(),
        _ if detail.starts_with(|c: char| c.is_ascii_digit()) => {
            detail.split(',').filter(|each| !each.starts_with("0/")).count() as u64
        }
        _ => shares.value.div_ceil(per_gpu),
    }
}
