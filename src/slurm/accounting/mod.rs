//! Slurm's accounting: job records, associations, events and reservations, live or from saved output.
//!
//! Every source becomes a file of delimited rows, so there is one reader, and a report can go over it again.

mod blocks;
mod columns;
mod dump;
mod job;
mod json;
mod listings;
mod live;
mod records;
mod repeats;
mod rewriter;
mod saved;

pub use columns::Column;
pub use dump::Dump;
pub use job::{Held, Job};
pub use listings::{Association, Event, Listings, Reservation};
pub use live::{ALERT_COLUMNS, Purpose, Query, proper_name};
pub use records::Records;
