//! The one place that reads Slurm's files and runs its commands.

mod command;
pub(crate) mod conf;
pub(crate) mod installation;
