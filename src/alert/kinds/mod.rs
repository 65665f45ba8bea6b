//! The alerts, one to a file.

use super::Kind;

listed! {
    /// In the order in which they run.
    pub const KINDS: &[&Kind] = [
        zero_utilization::KIND,
        low_efficiency::KIND,
        memory_per_gpu::KIND,
        cores_per_gpu::KIND,
        model_too_powerful::KIND,
        fragmentation::KIND,
        time_limits::KIND,
    ];
}

/// What an alert is written with.
mod prelude {
    pub(super) use crate::alert::cells::ids;
    pub(super) use crate::alert::figures::*;
    pub(super) use crate::alert::keys::Keys;
    pub(super) use crate::alert::rule::Is::*;
    pub(super) use crate::alert::rule::Rows::*;
    pub(super) use crate::alert::rule::{Gate, In, Limit, Rule, Tests};
    pub(super) use crate::alert::run::Run;
    pub(super) use crate::alert::{Kind, Person};
    pub(super) use crate::slurm::accounting::Column;
    pub(super) use crate::table::Cell;
}
