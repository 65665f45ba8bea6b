//! The cluster at a glance: what is free, who holds the rest, why a job waits, and what has changed.

mod access;
mod atlas;
mod changes;
mod events;
mod fit;
mod holders;
mod limits;
mod offers;
mod pool;
mod tally;
mod why;

pub use atlas::Atlas;
use changes::Change;
pub use events::{Event, EventKind, events, vanished};
pub use holders::Holder;
pub use offers::Offer;
pub use pool::{Pool, Row};
pub use tally::Bucket;
use tally::Tally;
pub use why::{Answer, Verdict};

use crate::settings::{self, Parts, Skip};
pub use crate::slurm::state::{Client, Condition, Demand, Gpus, Job, Memory, Node, Partition, Request, State, Whose};
pub use crate::syntax::record::megabytes;

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Dashboard {
    least_interval_seconds: u32,
}

/// The fewest seconds that the site allows between two polls.
pub fn least_interval() -> crate::Result<u32> {
    let parts =
        settings::parse::<Parts<Skip, Skip, Dashboard>>(&settings::text(&crate::Root::default())?, settings::FILE)?;
    Ok(parts.and_then(|parts| parts.dashboard).map_or(0, |dashboard| dashboard.least_interval_seconds).max(2))
}
