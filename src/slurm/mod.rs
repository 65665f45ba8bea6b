//! The one place that reads Slurm's files and runs its commands.

#[cfg(feature = "reports")]
pub(crate) mod accounting;
pub mod command;
pub(crate) mod conf;
#[cfg(feature = "reports")]
mod config;
mod hook_environment;
pub(crate) mod installation;
mod node_state;
#[cfg(feature = "reports")]
pub(crate) mod state;

#[cfg(feature = "reports")]
pub(crate) use config::Config;
pub(crate) use hook_environment::{Allocated, HookEnvironment, Number};
pub(crate) use node_state::{Controller, NodeState};
