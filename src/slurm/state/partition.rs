//! A partition, from `scontrol show partition` or from its line in slurm.conf.

use crate::syntax::record::{Record, megabytes};

/// Empty allows all.
#[derive(Clone, Default)]
pub struct Guests {
    pub allowed: Vec<String>,
    pub denied: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Partition {
    pub name: String,
    pub is_default: bool,
    /// Such as `down`, unless it is up.
    pub closed: Option<String>,
    pub groups: Vec<String>,
    pub accounts: Guests,
    pub qos: Guests,
    /// The QOS whose limits all of its jobs have.
    pub own_qos: Option<String>,
    /// The hostlist of those that may submit to it, unless all may.
    pub submit_hosts: Option<String>,
    pub is_for_root: bool,
    pub needs_reservation: bool,
    pub gives_whole_nodes: bool,
    pub has_one_user_a_node: bool,
    /// How many jobs may have one core.
    pub oversubscription: u64,
    pub max_seconds: Option<i64>,
    pub min_nodes: u64,
    pub max_nodes: Option<u64>,
    pub max_cpus_per_node: Option<u64>,
    /// In MB.
    pub default_memory_per_cpu: Option<u64>,
    pub max_memory_per_cpu: Option<u64>,
    /// Its own `SelectTypeParameters`.
    pub unit: Option<String>,
    /// By TRES, in lower case. Memory's is for one MB.
    pub billing_weights: Vec<(String, f64)>,
    pub(super) nodes: String,
}

impl Guests {
    /// `names` are one guest's.
    pub fn admit(&self, names: &[&str]) -> bool {
        let has =
            |list: &[String]| list.iter().any(|listed| names.iter().any(|name| listed.eq_ignore_ascii_case(name)));
        if self.allowed.is_empty() { !has(&self.denied) } else { has(&self.allowed) }
    }
}

impl Partition {
    /// One of which only the name is known.
    pub(super) fn open(name: &str) -> Self {
        Self { name: name.to_owned(), oversubscription: 1, ..Self::default() }
    }

    pub(super) fn read(record: &Record) -> Option<Self> {
        let unless_all =
            |key| record.list(key).into_iter().filter(|name| !name.eq_ignore_ascii_case("all")).collect::<Vec<_>>();
        let (sharing, exclusive) =
            (record.get("OverSubscribe").unwrap_or_default(), record.get("Exclusive").unwrap_or_default());
        let weight = |pair: &str| {
            let (name, text) = pair.split_once('=')?;
            let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
            Some((
                name.to_lowercase(),
                digits.parse::<f64>().ok()? / megabytes(&format!("1{}", &text[digits.len()..]))?.max(1) as f64,
            ))
        };
        Some(Self {
            name: record.get("PartitionName").filter(|name| *name != "DEFAULT")?.to_owned(),
            is_default: record.is_yes("Default"),
            closed: record.get("State").map(str::to_lowercase).filter(|state| state != "up"),
            groups: unless_all("AllowGroups"),
            accounts: Guests { allowed: unless_all("AllowAccounts"), denied: record.list("DenyAccounts") },
            qos: Guests { allowed: unless_all("AllowQos"), denied: record.list("DenyQos") },
            own_qos: record.get("QoS").map(str::to_owned),
            submit_hosts: record.get("AllocNodes").filter(|hosts| *hosts != "ALL").map(str::to_owned),
            is_for_root: record.is_yes("RootOnly"),
            needs_reservation: record.is_yes("ReqResv"),
            gives_whole_nodes: sharing == "EXCLUSIVE"
                || record.is_yes("ExclusiveTopo")
                || matches!(exclusive, "NODE" | "TOPO"),
            has_one_user_a_node: record.is_yes("ExclusiveUser") || exclusive == "USER",
            oversubscription: sharing
                .strip_prefix("FORCE")
                .map_or(1, |count| count.trim_start_matches(':').parse::<u16>().unwrap_or(4).max(1).into()),
            max_seconds: record
                .duration("MaxTime")
                .or(record.number("MaxTime").map(|minutes| minutes.min(1 << 32) as i64 * 60)),
            min_nodes: record.number("MinNodes").unwrap_or(0),
            max_nodes: record.number("MaxNodes"),
            max_cpus_per_node: record.number("MaxCPUsPerNode"),
            default_memory_per_cpu: record.number("DefMemPerCPU"),
            max_memory_per_cpu: record.number("MaxMemPerCPU").filter(|megabytes| *megabytes > 0),
            unit: record.get("SelectTypeParameters").filter(|unit| *unit != "NONE").map(str::to_owned),
            billing_weights: record
                .get("TRESBillingWeights")
                .unwrap_or_default()
                .split(',')
                .filter_map(weight)
                .collect(),
            nodes: record.get("Nodes").unwrap_or_default().to_owned(),
        })
    }
}
