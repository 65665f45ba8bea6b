//! `gresky bill`.

use std::path::PathBuf;

use gresky::report::{Billing, By, Grouping, Needs, Per, bill};
use gresky::usage::Store;

use crate::accounting::Accounting;
use crate::demo;
use crate::output::{self, Outcome, Result};
use crate::render::{Document, grouped};
use crate::usage::Folder;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gresky bill --month 2026-11\n  \
    gresky bill --by account,project --per week --output bill.xlsx\n  gresky bill --demo --by type")]
pub struct Bill {
    /// What each row is for
    #[arg(long, value_enum, value_name = "LIST", value_delimiter = ',', default_value = "account", ignore_case = true)]
    by: Vec<By>,
    /// Split the rows by the calendar too
    #[arg(long, value_enum, ignore_case = true)]
    per: Option<Per>,
    /// The settings with the rates [default: /etc/gresky/gresky.yaml]
    #[arg(long, alias = "config-file", value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    accounting: Accounting,
}

impl Bill {
    pub fn run(self) -> Result {
        let billing = match &self.config {
            None if self.accounting.is_demo() => demo::billing()?,
            path => Billing::read(path.as_deref())?,
        };
        // The charges do not depend on it.
        let store = self.folder.open(self.accounting.is_demo()).map_err(output::note).unwrap_or_default();
        let grouping = Grouping::new(&self.by, self.per, &billing).with_records(store.as_ref());
        let study = self.accounting.study(Needs { bill: Some(&grouping), ..Needs::default() })?;
        let (report, total) = bill(&study, &grouping, &billing)?;
        store.iter().filter_map(Store::fault).for_each(output::note);
        let cost = format!("{} {}", grouped(total), billing.currency.as_deref().unwrap_or_default());
        self.accounting.write(&Document { study: &study, reports: vec![report], cost: Some(cost) })?;
        Ok(Outcome::Done)
    }
}
