//! Which job holds which GPU, and how busy it keeps it.

mod claim;
mod claims;
mod exporters;
#[cfg(feature = "reports")]
mod jobstats;
#[cfg(feature = "reports")]
pub(crate) mod meter;

pub use claim::{Claim, Device, Mig, Share};
pub(crate) use claims::Claims;
pub(crate) use exporters::Exporters;
