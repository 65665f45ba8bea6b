//! The commands that show the cluster as it is now, to an ordinary user.

mod gpus;
mod grab;
mod jobs;
mod journal;
mod overview;
mod partitions;
mod prometheus;
mod shape;
pub mod sheet;
mod users;
mod view;
mod wait;
mod watch;
pub mod why;

pub use gpus::{Free, Gpus};
pub use grab::Grab;
pub use jobs::Jobs;
pub use journal::Log;
pub use overview::Overview;
pub use partitions::{ListPartitions, Partitions};
pub use users::Users;
pub use wait::Wait;
pub use watch::Watch;
pub use why::Why;
