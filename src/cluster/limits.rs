//! Holds a job against the limits of its QOS and its accounts.

use super::Atlas;
use super::access::Way;
use crate::slurm::state::{Association, Demand, Limit, Memory, Partition, Scope};

/// What one job takes. Memory is in MB.
#[derive(Clone, Copy)]
pub(super) struct Cost<'a> {
    pub demand: &'a Demand,
    pub cpus: u64,
    pub memory: u64,
    /// The type that it gets, if it asks for none.
    pub model: Option<&'a str>,
}

impl<'a> Cost<'a> {
    pub fn of(demand: &'a Demand) -> Self {
        let memory = match demand.memory {
            Memory::PerNode(each) => each.saturating_mul(demand.min_nodes),
            Memory::PerCpu(each) => each.saturating_mul(demand.cpus),
            Memory::PerGpu(each) => each.saturating_mul(demand.gpu_count()),
            Memory::Little => 1,
        };
        Self { demand, cpus: demand.cpus, memory, model: None }
    }

    fn minutes(&self) -> u64 {
        self.demand.seconds.map_or(u32::MAX.into(), |seconds| (seconds as u64).div_ceil(60))
    }

    fn amount(&self, resource: &str, partition: &Partition) -> u64 {
        let (demand, weights) = (self.demand, partition.billing_weights.iter().filter(|(name, _)| name != "billing"));
        match resource {
            "jobs" | "submitted" => 1,
            "minutes" => self.minutes(),
            "cpu" => self.cpus,
            "mem" => self.memory,
            "node" => demand.min_nodes,
            "gres/gpu" => demand.gpu_count(),
            "billing" if partition.billing_weights.is_empty() => self.cpus,
            "billing" => weights.map(|(name, weight)| weight * self.amount(name, partition) as f64).sum::<f64>() as u64,
            _ => {
                let is_typed = |model: Option<&str>| {
                    model
                        .zip(resource.strip_prefix("gres/gpu:"))
                        .is_some_and(|(own, named)| own.eq_ignore_ascii_case(named))
                };
                demand
                    .gpus
                    .iter()
                    .filter(|gpus| is_typed(gpus.model.as_deref().or(self.model)))
                    .map(|gpus| demand.total(gpus))
                    .sum()
            }
        }
    }

    pub fn under(&self, limit: &Limit, partition: &Partition) -> u64 {
        let amount = self.amount(&limit.resource, partition);
        match limit.scope {
            Scope::Job | Scope::Running => amount,
            Scope::Node => amount.div_ceil(self.demand.min_nodes),
            Scope::JobMinutes | Scope::RunningMinutes | Scope::Budget => amount.saturating_mul(self.minutes()),
        }
    }
}

impl Limit {
    pub(super) fn is_of_one_job(&self) -> bool {
        matches!(self.scope, Scope::Job | Scope::Node | Scope::JobMinutes)
    }

    pub(super) fn words(&self) -> String {
        let unit = if self.resource == "mem" { "M" } else { "" };
        let value = match &*self.resource {
            "jobs" | "submitted" => self.cap.to_string(),
            "minutes" => crate::syntax::time::Elapsed(self.cap.min(1 << 32) as i64 * 60).to_string(),
            tres => format!("{tres}={}{unit}", self.cap),
        };
        let used = if self.is_of_one_job() { String::new() } else { format!(", of which {}{unit} in use", self.used) };
        format!("{} has {} {value}{used}", self.owner, self.class)
    }
}

impl<'a> Atlas<'a> {
    /// Where several set the same limit, the partition's QOS wins, then the job's, and then the accounts.
    pub(super) fn limits(&self, partition: &Partition, own: Option<&Association>, qos: Option<&str>) -> Vec<usize> {
        let is_enforced = ["limits", "safe"].iter().any(|word| self.state.config.has("AccountingStorageEnforce", word));
        let Some(rights) = self.state.rights.as_ref().filter(|_| is_enforced) else { return Vec::new() };
        let mut order = [partition.own_qos.as_deref(), qos];
        if self.has_flag(qos, "OverPartQOS") {
            order.reverse();
        }
        let layers =
            order.into_iter().filter_map(|qos| Some(&rights.qos.get(qos?)?.limits)).chain(own.map(|own| &own.limits));
        let mut chosen: Vec<usize> = Vec::new();
        for layer in layers {
            let applies = |place: &&usize| {
                let limit = &rights.limits[**place];
                // A QOS's MaxJobsPerUser also stands for an association's MaxJobs.
                let overrides = |earlier: &Limit| {
                    earlier.resource == limit.resource
                        && earlier.scope == limit.scope
                        && earlier.class.starts_with(limit.class)
                };
                let is_own =
                    limit.account.as_ref().is_none_or(|account| own.is_some_and(|own| own.accounts[0] == *account));
                is_own && !chosen.iter().any(|earlier| overrides(&rights.limits[*earlier]))
            };
            chosen.extend(layer.iter().filter(applies).collect::<Vec<_>>());
        }
        chosen
    }

    pub(super) fn limits_of(&self, way: &Way) -> impl Iterator<Item = (usize, &'a Limit)> {
        way.limits.iter().filter_map(|place| Some((*place, self.state.rights.as_ref()?.limits.get(*place)?)))
    }

    /// How many more jobs of this cost a limit lets start, once `spent` more is in use.
    pub(super) fn room(&self, limit: &Limit, cost: u64, spent: u64) -> u64 {
        let left = limit.cap.saturating_sub(limit.used.saturating_add(spent));
        match cost {
            0 => u64::MAX,
            _ if limit.is_of_one_job() => u64::MAX * u64::from(cost <= limit.cap),
            _ if limit.scope == Scope::Budget && !self.state.config.has("AccountingStorageEnforce", "safe") => {
                u64::MAX * u64::from(limit.used < limit.cap)
            }
            _ => left / cost,
        }
    }
}
