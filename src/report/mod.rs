//! Chargeback: job records in, tables out.
//!
//! A [`Source`] is read once into a [`Study`]. Each report is then a function of that.

mod bill;
mod charges;
mod filter;
mod hourly;
mod ledger;
mod overview;
mod rates;
mod rollup;
mod source;
mod study;
mod window;

pub use bill::bill;
pub use charges::{By, Grouping};
pub use filter::Filter;
pub use overview::{Bar, Overview, Step};
pub use rates::Billing;
pub use source::{Saved, Source};
pub use study::{Needs, Study};
pub use window::{Per, Period, Window};

use crate::slurm::accounting::{Column, Held};
pub use crate::slurm::accounting::{Dump, proper_name};
use crate::table::{self, Cell, Table};

listed! {
    pub const KINDS: &[&Kind] = [
        accounts::KIND,
        top_users::KIND,
        job_sizes::KIND,
        cluster::KIND,
        jobs::KIND,
        gpu_counts::KIND,
        gpu_summary::KIND,
    ];
}

/// One of the reports.
pub struct Kind {
    pub name: &'static str,
    pub title: &'static str,
    /// The start of its name in `--output-dir`.
    pub file: &'static str,
    /// Whether that file has a header without being asked.
    pub file_has_header: bool,
    /// What a saved file must have.
    columns: &'static [Column],
    /// Whether it is about capacity, and so needs the events.
    pub is_hourly: bool,
    report: for<'a> fn(&'a Study) -> Report<'a>,
    /// With the columns that readers of the file expect.
    pub file_table: for<'a> fn(&'a Study) -> Table<'a>,
}

impl Kind {
    pub fn report<'a>(&self, study: &'a Study) -> Report<'a> {
        Report { name: self.name, title: self.title.to_owned(), ..(self.report)(study) }
    }
}

pub struct Report<'a> {
    pub name: &'static str,
    pub title: String,
    /// What the figures count.
    pub basis: String,
    pub table: Table<'a>,
    /// A second table, with its key in JSON.
    pub details: Option<(&'static str, Table<'a>)>,
}

impl<'a> Report<'a> {
    fn new(basis: impl Into<String>, table: Table<'a>) -> Self {
        Self { name: "", title: String::new(), basis: basis.into(), table, details: None }
    }
}

const USED: [(&str, &str); 5] = [
    ("gpu_seconds", "GPU-hours"),
    ("whole_seconds", "Whole GPUs?"),
    ("mig_seconds", "MIG slices?"),
    ("shard_seconds", "Shard-hours?"),
    ("mps_seconds", "MPS-hours?"),
];

/// Columns around those of [`used`].
fn around_used(before: &[(&'static str, &'static str)], after: &[(&'static str, &'static str)]) -> Vec<table::Column> {
    table::columns(&[before, &USED, after].concat())
}

/// A row whose cells go on with all GPUs as Slurm counts them, and then with each kind.
fn used<'a>(before: impl IntoIterator<Item = Cell<'a>>, seconds: Held) -> Vec<Cell<'a>> {
    before.into_iter().chain([seconds.gpus()].into_iter().chain(seconds.0).map(Cell::Used)).collect()
}

/// The files have whole hours, as sreport prints them.
fn whole_hours(seconds: i64) -> Cell<'static> {
    Cell::Number(table::hours(seconds, 0))
}

fn file_columns(titles: &'static str) -> Vec<table::Column> {
    table::columns(&titles.split('|').map(|title| (title, title)).collect::<Vec<_>>())
}
