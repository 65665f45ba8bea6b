//! The ways in which a user may submit to a partition.

use super::Atlas;
use crate::slurm::state::{Association, Demand, Partition, Reservation};
use crate::syntax::Version;
use crate::syntax::time::Elapsed;
use crate::{Hostlist, syntax};

/// A partition, an account and a QOS that go together.
#[derive(Clone)]
pub(super) struct Way<'a> {
    pub partition: &'a Partition,
    pub association: Option<&'a Association>,
    pub qos: Option<&'a str>,
    /// Places in the user's limits.
    pub limits: Vec<usize>,
}

impl Way<'_> {
    /// The options that it takes beyond the user's defaults.
    pub fn options(&self) -> Vec<String> {
        let Some(own) = self.association else { return Vec::new() };
        let qos = self.qos.filter(|qos| own.qos.first().is_some_and(|default| default != qos));
        (!own.is_default)
            .then(|| format!("--account={}", own.accounts[0]))
            .into_iter()
            .chain(qos.map(|qos| format!("--qos={qos}")))
            .collect()
    }
}

impl<'a> Atlas<'a> {
    /// The user's defaults come first. The error says why there is none. Whether the partition is up is another matter.
    pub(super) fn ways(&self, partition: &'a Partition, demand: &Demand) -> Result<Vec<Way<'a>>, String> {
        let (name, rights) = (&partition.name, self.state.rights.as_ref());
        let refuse = |is_so: bool, words: &str| if is_so { Err(format!("partition {name} {words}")) } else { Ok(()) };
        if let Some(rights) = rights.filter(|rights| rights.user != "root") {
            let is_member =
                partition.groups.is_empty() || partition.groups.iter().any(|group| rights.groups.contains(group));
            refuse(!is_member, &format!("is for the groups {}", partition.groups.join(",")))?;
            refuse(partition.is_for_root, "is for root")?;
            let hosts = partition
                .submit_hosts
                .as_deref()
                .and_then(|hosts| Hostlist::parse(hosts).ok())
                .zip(rights.host.as_ref());
            refuse(hosts.is_some_and(|(hosts, host)| !hosts.expand().contains(host)), "takes no jobs from this host")?;
        }
        let associations = self.associations(partition, demand)?;
        let mut ways = Vec::new();
        for own in associations {
            let listed = own.iter().flat_map(|own| &own.qos).map(String::as_str);
            // A job's own QOS has been admitted already.
            let all = rights.iter().flat_map(|rights| rights.qos.keys()).map(String::as_str);
            let mut choices: Vec<_> = match &demand.qos {
                Some(asked) => all.filter(|qos| qos == asked).map(Some).collect(),
                None => listed.map(Some).collect(),
            };
            choices.extend(choices.is_empty().then_some(None));
            choices.retain(|qos| qos.or(demand.qos.as_deref()).is_none_or(|qos| partition.qos.admit(&[qos])));
            ways.extend(choices.into_iter().map(|qos| Way {
                partition,
                association: own,
                qos,
                limits: self.limits(partition, own, qos),
            }));
        }
        refuse(
            ways.is_empty(),
            &format!("does not take {}", demand.qos.as_ref().map_or("your QOS".to_owned(), |qos| format!("QOS {qos}"))),
        )?;
        let is_too_long = partition.max_seconds.is_some_and(|most| demand.seconds.is_none_or(|seconds| seconds > most));
        let bounds = [
            (
                is_too_long,
                "PartitionTimeLimit",
                format!("allows {} at most", Elapsed(partition.max_seconds.unwrap_or(0))),
            ),
            (
                demand.max_nodes < partition.min_nodes,
                "PartitionMinNodes",
                format!("takes jobs of {} nodes or more", partition.min_nodes),
            ),
            (
                partition.max_nodes.is_some_and(|most| demand.min_nodes > most),
                "PartitionMaxNodes",
                format!("allows {} at most", syntax::text::plural(partition.max_nodes.unwrap_or(0), "node")),
            ),
        ];
        for (_, exemption, words) in bounds.iter().filter(|(is_broken, ..)| *is_broken) {
            ways.retain(|way| self.has_flag(way.qos, exemption));
            refuse(ways.is_empty(), words)?;
        }
        Ok(ways)
    }

    /// `None` stands for a cluster or a text without accounts.
    fn associations(&self, partition: &Partition, demand: &Demand) -> Result<Vec<Option<&'a Association>>, String> {
        let (config, rights) = (&self.state.config, self.state.rights.as_ref());
        let all = rights.map_or(&[][..], |rights| &rights.associations);
        let is_here = |own: &Association| own.partition.as_ref() == Some(&partition.name);
        let applies = |own: &&Association| {
            let is_general = own.partition.is_none()
                && !all.iter().any(|other| is_here(other) && other.accounts[0] == own.accounts[0]);
            (is_here(own) || is_general)
                && demand.account.as_ref().is_none_or(|asked| own.accounts[0].eq_ignore_ascii_case(asked))
        };
        let mut found: Vec<_> = all.iter().filter(applies).map(Some).collect();
        if found.is_empty() && rights.is_some() && config.has("AccountingStorageEnforce", "associations") {
            let account =
                demand.account.as_ref().map_or("an account".to_owned(), |account| format!("account {account}"));
            return Err(format!("you do not have {account} for partition {}", partition.name));
        }
        found.extend(found.is_empty().then_some(None));
        // From 23.02 an account stands for those below it.
        let is_inherited =
            config.value("SLURM_VERSION").parse::<Version>().is_ok_and(|version| version >= Version::V23_02);
        found.retain(|own| match (own, &demand.account) {
            (Some(own), _) => partition.accounts.admit(
                &own.accounts
                    .iter()
                    .map(String::as_str)
                    .take(if is_inherited { usize::MAX } else { 1 })
                    .collect::<Vec<_>>(),
            ),
            (None, Some(account)) => partition.accounts.admit(&[account]),
            (None, None) => rights.is_none() || partition.accounts.allowed.is_empty(),
        });
        let whose = demand.account.as_ref().map_or("your accounts".to_owned(), |account| format!("account {account}"));
        if found.is_empty() { Err(format!("partition {} is closed to {whose}", partition.name)) } else { Ok(found) }
    }

    pub(super) fn has_flag(&self, qos: Option<&str>, flag: &str) -> bool {
        self.state
            .rights
            .as_ref()
            .zip(qos)
            .and_then(|(rights, qos)| rights.qos.get(qos))
            .is_some_and(|qos| qos.flags.contains(flag))
    }

    pub(super) fn needs_reservation(&self, way: &Way) -> bool {
        way.partition.needs_reservation || self.has_flag(way.qos, "RequiresReservation")
    }

    pub(super) fn admits(&self, reservation: &Reservation, way: &Way) -> bool {
        let Some(rights) = &self.state.rights else { return false };
        let accounts: Vec<_> = way.association.iter().flat_map(|own| &own.accounts).map(String::as_str).collect();
        let is_member =
            reservation.groups.is_empty() || reservation.groups.iter().any(|group| rights.groups.contains(group));
        is_member && reservation.users.admit(&[&rights.user]) && reservation.accounts.admit(&accounts)
    }
}
