//! Which job holds which GPU, and how busy it keeps it.

mod claim;
mod claims;
mod exporters;
#[cfg(feature = "reports")]
mod jobstats;
#[cfg(feature = "reports")]
pub(crate) mod meter;
#[cfg(feature = "reports")]
mod record;
#[cfg(feature = "reports")]
mod review;
#[cfg(feature = "reports")]
mod running;
#[cfg(feature = "reports")]
mod sampler;
#[cfg(feature = "reports")]
mod site;
#[cfg(feature = "reports")]
mod store;

pub use claim::{Claim, Device, Mig, Share};
pub(crate) use claims::Claims;
pub(crate) use exporters::Exporters;
#[cfg(feature = "reports")]
pub use {review::Review, running::RunningRecords, sampler::sample, store::Store};
