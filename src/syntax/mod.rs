//! Slurm's small languages. Nothing here does I/O, but for learning the time and its zone.

pub(crate) mod amount;
pub(crate) mod conf;
pub mod hostlist;
mod idset;
#[cfg(feature = "reports")]
pub(crate) mod record;
#[cfg(feature = "reports")]
pub(crate) mod rows;
pub mod text;
#[cfg(feature = "reports")]
pub mod time;
pub mod tres;
mod version;
#[cfg(feature = "reports")]
pub(crate) mod yaml;

pub use idset::IdSet;
pub use tres::Syntax;
pub use version::Version;
