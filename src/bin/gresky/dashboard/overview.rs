//! `gresky` with no command: the GPUs, their holders, the partitions and the user's jobs.

use gresky::cluster::{Demand, Whose};
use ratatui::style::Stylize;
use serde_json::json;

use super::gpus::Glance;
use super::sheet::{self, Page, plain};
use super::view::{self, NodeView};
use super::{jobs, partitions, users};
use crate::output::{self, Format, Outcome, Result};
use crate::render::json::rows;

const MOST_HOLDERS: usize = 5;
const MOST_JOBS: usize = 20;

#[derive(clap::Args)]
pub struct Overview {
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    view: NodeView,
}

impl Overview {
    pub fn run(self) -> Result {
        let mut source = self.view.source()?;
        let me = source.user();
        let (own, running, state) =
            (source.start_jobs(Whose::User(&me))?, source.start_jobs(Whose::Holders)?, source.state()?);
        let atlas = self.view.view.atlas(&state)?;
        let (mut own, running) = (view::finish(own, &atlas)?, view::finish(running, &atlas)?);
        source.hidden_jobs().iter().for_each(output::note);
        own.retain(|job| !job.is_over() && job.is_in(&self.view.view.partition));
        jobs::sort(&mut own);
        let (glance, mut holders, partitions) = (
            Glance::new(&atlas, &Demand::default(), &running)?,
            atlas.holders(&running),
            partitions::sheet(&atlas, false),
        );
        if self.format == Format::Json {
            let mut json = glance.json(&|_| true)?;
            (json["users"], json["partitions"]) = (users::json(&holders), json!(rows(&partitions.table)?));
            json["jobs"] = json!(rows(&jobs::sheet(&own, false, state.now).table)?);
            return output::print_json(&json).map(|()| Outcome::Done);
        }
        let mut page = Page::default();
        page.line(glance.headline());
        if !glance.pool.types.is_empty() {
            page.gap().sheet(&glance.sheet(&|_| true))?.line(plain(sheet::LEGEND)).lines(glance.reasons(6));
        }
        let (mut place, everyone) = (0, holders.len());
        holders.retain(|holder| {
            place += 1;
            place <= MOST_HOLDERS || holder.user == me
        });
        if !holders.is_empty() {
            page.gap().sheet(&users::sheet(&holders, &me))?.lines(more(everyone - holders.len(), "users"));
        }
        page.gap().sheet(&partitions)?;
        let shown = &own[..own.len().min(MOST_JOBS)];
        match shown {
            _ if self.view.nodes.is_some() => page.print(),
            [] => page.gap().line(plain("You have no jobs.").bold()).print(),
            _ => page
                .gap()
                .sheet(&jobs::sheet(shown, false, state.now))?
                .lines(more(own.len() - shown.len(), "jobs"))
                .print(),
        }
    }
}

fn more(count: usize, command: &str) -> sheet::Lines {
    Vec::from_iter((count > 0).then(|| plain(format!("... and {count} more in gresky {command}"))))
}
