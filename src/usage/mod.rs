//! Which job holds which GPU on this node.

mod claim;
mod claims;
mod exporters;

pub use claim::{Claim, Device, Mig, Share};
pub(crate) use claims::Claims;
pub(crate) use exporters::Exporters;
