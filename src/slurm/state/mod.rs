//! The cluster as the controller shows it to an ordinary user, live or saved.

mod client;
mod log_path;
mod node;
mod partition;
mod paste;
mod queue;
mod request;
mod reservation;
mod rights;

pub use client::{Client, Whose};
pub use node::{Condition, Node, Stock};
pub use partition::Partition;
pub use queue::{Job, overlaps};
pub use request::{Demand, Gpus, Memory, Per, Request};
pub use reservation::Reservation;
pub use rights::{Association, Limit, Rights, Scope};

use super::Config;
use crate::syntax::record::records;
use crate::{Error, Result};

#[derive(Default)]
pub struct State {
    pub nodes: Vec<Node>,
    pub partitions: Vec<Partition>,
    pub reservations: Vec<Reservation>,
    pub(crate) config: Config,
    /// Those of the user for whom it is judged. With none, access and limits are left out.
    pub rights: Option<Rights>,
    pub now: i64,
    pub notes: Vec<String>,
}

impl State {
    /// From scontrol's nodes, and any of its partitions and reservations among them.
    pub fn parse(text: &str, now: i64) -> Result<Self> {
        let shown = records(text, "NodeName").filter(|record| record.has("CPUAlloc"));
        let mut state = Self {
            nodes: shown
                .map(|record| Node::read(&record).map_err(|error| error.at(format_args!("line {}", record.line))))
                .collect::<Result<_>>()?,
            partitions: records(text, "PartitionName").filter_map(|record| Partition::read(&record)).collect(),
            reservations: records(text, "ReservationName")
                .map(|record| Reservation::read(&record))
                .collect::<Result<_>>()?,
            now,
            ..Self::default()
        };
        paste::add_listed_nodes(text, &mut state)?;
        // A node that was pasted twice is as it was last.
        let mut seen = foldhash::HashSet::default();
        state.nodes.reverse();
        state.nodes.retain(|node| seen.insert(node.name.clone()));
        state.nodes.reverse();
        let named: std::collections::BTreeSet<_> = state.nodes.iter().flat_map(|node| &node.partitions).collect();
        let unlisted =
            named.into_iter().filter(|name| state.partitions.iter().all(|partition| partition.name != **name));
        let unlisted: Vec<_> = unlisted.map(|name| Partition::open(name)).collect();
        state.partitions.extend(unlisted);
        Ok(state)
    }

    /// For a user of whom only the name is known.
    #[must_use]
    pub fn for_user(self, user: &str) -> Self {
        Self { rights: Some(Rights { user: user.to_owned(), ..Rights::default() }), ..self }
    }

    /// As [`parse`](Self::parse), where a text with no node is a mistake.
    pub fn saved(text: &str, name: &str, now: i64) -> Result<Self> {
        let mut state = Self::parse(text, now).map_err(|error| error.at(name))?;
        if state.nodes.is_empty() {
            return Err(Error::Parse("it has no node; save the output of scontrol -d show node".into()).at(name));
        }
        if state.partitions.is_empty() {
            state.partitions.push(Partition::open("all"));
            state.nodes.iter_mut().for_each(|node| node.partitions.push("all".into()));
        }
        Ok(state)
    }
}
