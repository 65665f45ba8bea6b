//! Alerts: jobs and their measurements in, who is told what out. They follow a site's Job Defense Shield files.
//!
//! A [`Config`] has entries, each of one [`Kind`]. An entry judges the window's [`Jobs`], which gives a [`Verdict`].

mod anonymous;
mod cells;
mod config;
mod entry;
mod explain;
mod figures;
mod history;
mod intake;
mod jobs;
mod keys;
mod kinds;
mod overviews;
mod post;
mod rota;
mod rule;
mod run;
mod template;
mod verdict;
mod workdays;

pub use config::{Config, Request, UNSUPPORTED};
use entry::Entry;
pub use history::{History, Log};
pub use jobs::{Jobs, Selection};
pub use kinds::KINDS;
pub use overviews::{OVERVIEWS, Overview};
pub use post::{Greeting, Ldap, Post, Transport};
pub use rota::{Hold, Rota};
pub use rule::Kind;
pub use template::Body;
pub use verdict::{Person, Verdict};

use crate::syntax::time::DAY;
