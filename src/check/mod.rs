//! Holds Slurm's configuration against a node's hardware.
//!
//! [`Request::run`] gathers the input. Everything after that is a function of it.

mod cluster;
mod drain;
mod finding;
mod geometry;
mod grouping;
mod inventory;
mod judge;
mod mend;
mod merge;
mod node;
mod render;
mod request;
mod rules;
mod suggest;
mod topology;

pub(crate) use drain::{Step, step};
pub use finding::{Finding, Location, Place, Report, Severity, Verdict, VersionSource};
pub(crate) use inventory::Inventory;
pub use request::{HardwareSource, Nodes, Request};
pub use rules::{Rule, manual, rule, rules};
#[doc(hidden)]
pub use topology::{Placement, Topology};
