//! Slurm's small languages. Nothing here does I/O.

pub(crate) mod amount;
pub(crate) mod conf;
pub mod hostlist;
mod idset;
pub mod text;
pub mod tres;
mod version;

pub use idset::IdSet;
pub use version::Version;
