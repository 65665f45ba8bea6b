//! Which jobs a report is about.

use std::collections::HashSet;

use crate::slurm::accounting::{Association, Column, Dump, Job};
use crate::{Error, Result};

/// An empty list lets all pass.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub cluster: Option<String>,
    pub accounts: Vec<String>,
    pub users: Vec<String>,
    pub partitions: Vec<String>,
}

fn passes(names: &[String], name: &[u8]) -> bool {
    names.is_empty() || names.iter().any(|wanted| wanted.as_bytes().eq_ignore_ascii_case(name))
}

impl Filter {
    pub(super) fn lists(&self) -> [(Column, &[String]); 3] {
        [(Column::Account, &self.accounts), (Column::User, &self.users), (Column::Partition, &self.partitions)]
    }

    /// Such as `account ml,bio; user alice`.
    pub fn describe(&self) -> Option<String> {
        let lists = [(Column::Cluster, self.cluster.as_slice())]
            .into_iter()
            .chain(self.lists())
            .filter(|(_, names)| !names.is_empty());
        let parts: Vec<_> =
            lists.map(|(column, names)| format!("{} {}", column.title().to_lowercase(), names.join(","))).collect();
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    pub(super) fn require_columns(&self, dump: &Dump) -> Result<()> {
        let mut used = self.lists().into_iter().filter(|(_, names)| !names.is_empty());
        used.try_for_each(|(column, _)| dump.require(&[column], "the filter needs"))
    }

    /// With the accounts below those that are named. A name that Slurm does not know is a slip, not an empty bill.
    pub(super) fn resolved(&self, associations: &[Association]) -> Result<Self> {
        let unknown = |names: &[String], own: fn(&Association) -> &String| {
            names.iter().find(|name| !associations.iter().any(|known| own(known).eq_ignore_ascii_case(name))).cloned()
        };
        // With no user in the list, the cluster does not enforce associations.
        let has_users = associations.iter().any(|known| !matches!(&*known.user, "" | "root"));
        let slip = unknown(&self.accounts, |known| &known.account).or(unknown(&self.users, |known| &known.user));
        if let Some(name) = slip.filter(|_| has_users) {
            return Err(Error::NotFound(format!("no association has the account or user {name:?}")));
        }
        let mut accounts: HashSet<_> = self.accounts.iter().map(|name| name.to_ascii_lowercase()).collect();
        while associations
            .iter()
            .filter(|child| accounts.contains(&child.parent) && accounts.insert(child.account.clone()))
            .count()
            > 0
        {}
        Ok(Self { accounts: accounts.into_iter().collect(), ..self.clone() })
    }

    /// A record that does not name its cluster is of the one that is asked for.
    pub(super) fn has_cluster(&self, name: &[u8]) -> bool {
        name.is_empty() || passes(self.cluster.as_slice(), name)
    }

    pub(super) fn wants(&self, job: &Job) -> bool {
        self.has_cluster(job.word(Column::Cluster))
            && self.lists().iter().all(|(column, names)| passes(names, job.word(*column)))
    }

    /// A reservation's idle time is in no partition.
    pub(super) fn wants_idle_time_of(&self, association: &Association) -> bool {
        self.partitions.is_empty()
            && passes(&self.accounts, association.account.as_bytes())
            && passes(&self.users, association.user.as_bytes())
    }
}
