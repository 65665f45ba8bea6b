//! `gresky users`.

use gresky::cluster::{Holder, Whose};
use gresky::table::{Table, columns};
use serde_json::{Value, json};

use super::sheet::{Page, Sheet, count, efficiency, plain};
use super::view::{self, View};
use crate::output::{self, Format, Outcome, Result};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gresky users -p gpu_h200")]
pub struct Users {
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    view: View,
}

impl Users {
    pub fn run(self) -> Result {
        let mut source = self.view.source();
        let (jobs, state) = (source.start_jobs(Whose::Holders)?, source.state_for(None)?);
        let atlas = self.view.atlas(&state)?;
        let mut jobs = view::finish(jobs, &atlas)?;
        source.measure(&mut Default::default(), &atlas, &mut jobs);
        source.hidden_jobs().iter().for_each(output::note);
        match (self.format, atlas.holders(&jobs)) {
            (Format::Json, holders) => output::print_json(&json!({"rows": json(&holders)})).map(|()| Outcome::Done),
            (_, holders) if holders.is_empty() => {
                Page::default().line(plain("No job that you can see holds a GPU.")).print()
            }
            (_, holders) => Page::default().sheet(&sheet(&holders, &source.user()))?.print(),
        }
    }
}

pub fn sheet(holders: &[Holder], me: &str) -> Sheet {
    let titles = [
        ("user", "User"),
        ("_mine", " ?"),
        ("gpus", "Total"),
        ("shards", "Shards?"),
        ("efficiency", "Busy?"),
        ("jobs", "Jobs"),
        ("types", "Types"),
    ];
    let row = |holder: &Holder| {
        let types: Vec<_> = holder.types.iter().map(|(model, count)| format!("{count} {model}")).collect();
        let mark = (holder.user == me).then_some("(you)").into();
        vec![
            holder.user.to_owned().into(),
            mark,
            count(holder.gpus),
            count(holder.shards),
            efficiency(holder.efficiency()),
            count(holder.jobs.len() as u64),
            types.join(", ").into(),
        ]
    };
    Sheet {
        table: Table::new(columns(&titles), holders.iter().map(row).collect()),
        spare: &["jobs", "_mine", "shards", "types", "efficiency"],
    }
}

pub fn json(holders: &[Holder]) -> Value {
    let row = |holder: &Holder| json!({"user": holder.user, "gpus": holder.gpus, "types": holder.types, "shards": holder.shards, "jobs": holder.jobs.len(), "efficiency": holder.efficiency().map(|percent| percent.round() as u64)});
    holders.iter().map(row).collect()
}
