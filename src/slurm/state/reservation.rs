//! A reservation, from `scontrol show reservation`.

use super::partition::Guests;
use crate::syntax::record::Record;
use crate::syntax::{IdSet, Syntax};
use crate::{Hostlist, Result, Tres};

pub struct Reservation {
    pub name: String,
    pub start: i64,
    pub end: i64,
    /// As Slurm said, which holds for a saved text too.
    pub is_active: bool,
    pub is_maintenance: bool,
    /// Whether its jobs may run outside it too.
    pub is_flexible: bool,
    /// Each with the cores that are reserved, unless all are.
    pub nodes: Vec<(String, Option<u64>)>,
    /// On each node of which it has only a part.
    pub gpus_per_node: u64,
    pub users: Guests,
    pub accounts: Guests,
    pub groups: Vec<String>,
}

impl Reservation {
    pub(super) fn read(record: &Record) -> Result<Self> {
        let guests = |key| {
            let (denied, allowed): (Vec<_>, Vec<_>) =
                record.list(key).into_iter().partition(|name| name.starts_with('-'));
            Guests { allowed, denied: denied.iter().map(|name| name[1..].to_owned()).collect() }
        };
        let cores: foldhash::HashMap<_, _> = record.all("NodeName").zip(record.all("CoreIDs")).collect();
        let with_cores = |name: String| {
            let count = cores.get(&*name).map(|ids| IdSet::parse(ids).map_or(0, |ids| ids.len().into()));
            (name, count)
        };
        let names = Hostlist::parse(record.get("Nodes").unwrap_or_default())?.expand();
        let gpus = Tres::parse(record.get("TRES").unwrap_or_default(), Syntax::Tres).map_or(0, |tres| tres.gpus);
        let flags = record.list("Flags");
        Ok(Self {
            name: record.get("ReservationName").unwrap_or_default().to_owned(),
            start: record.time("StartTime").unwrap_or(0),
            end: record.time("EndTime").unwrap_or(i64::MAX),
            is_active: record.get("State") == Some("ACTIVE"),
            is_maintenance: flags.iter().any(|flag| flag == "MAINT"),
            is_flexible: flags.iter().any(|flag| flag == "FLEX"),
            gpus_per_node: gpus.div_ceil(names.len().max(1) as u64),
            nodes: names.into_iter().map(with_cores).collect(),
            users: guests("Users"),
            accounts: guests("Accounts"),
            groups: record.list("Groups"),
        })
    }
}
