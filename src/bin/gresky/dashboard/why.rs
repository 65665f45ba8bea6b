//! `gresky why`.

use std::path::PathBuf;

use gresky::Error;
use gresky::cluster::{Answer, Client, Request, Whose};
use gresky::syntax::text::shortened;
use gresky::table::{Table, columns};
use ratatui::style::Stylize;

use super::sheet::{Page, Sheet, count, plain};
use super::view::{self, NodeView, Source};
use crate::output::{self, Format, Outcome, Result};
use crate::{demo, render};

#[derive(clap::Args)]
#[command(after_help = "-p limits the partitions to which it may suggest a move.\n\n\
    Examples:\n  gresky why 4711\n  gresky why --demo\n  gresky why --job job.txt --nodes nodes.txt")]
pub struct Why {
    /// Such as 4711 or 4711_3. A saved text with one job needs none
    #[arg(value_name = "JOBID", value_parser = job_id, required_unless_present_any = ["job", "nodes", "demo"])]
    id: Option<String>,
    /// Saved output of `scontrol show job`. One file may hold the job, the nodes and the script
    #[arg(long, value_name = "FILE", conflicts_with = "demo")]
    job: Option<PathBuf>,
    /// The batch script [default: Slurm's copy, if the job is yours]
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    view: NodeView,
}

pub fn job_id(text: &str) -> std::result::Result<String, &'static str> {
    let id = text.split("_[").next().unwrap_or(text);
    let is_id = id.splitn(2, ['_', '+']).all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
    if is_id { Ok(id.to_owned()) } else { Err("this is not a job's id, such as 4711 or 4711_3") }
}

impl Why {
    pub fn run(self) -> Result {
        let mut files: Vec<_> = self.job.iter().chain(&self.view.nodes).collect();
        files.dedup();
        let name = files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>().join(" and ");
        let texts = files.iter().map(|file| gresky::read_saved(file)).collect::<gresky::Result<Vec<_>>>()?;
        let mut source =
            if files.is_empty() { self.view.view.source() } else { Source::Saved(texts.join("\n\n"), name.clone()) };
        let (request, mut script) = match &source {
            Source::Live(_) => {
                let id = self.id.as_deref().unwrap_or_default();
                let signs = ["Invalid job id".to_owned(), format!("Job {id} not found")];
                let gone = |error: Error| match signs.iter().any(|sign| error.to_string().contains(sign)) {
                    true => Error::NotFound(format!(
                        "the controller knows no job {id}: it has ended, or PrivateData hides it; try sacct -j {id}"
                    )),
                    false => error,
                };
                let request = Request::find(&Client::show_job(id).map_err(gone)?, Some(id))?;
                let script = self.script.is_none().then(|| Client::script(request.raw_id)).flatten();
                (request, script)
            }
            Source::Saved(text, _) => {
                (Request::find(text, self.id.as_deref()).map_err(|error| error.at(name))?, Some(text.clone()))
            }
            Source::Demo => (Request::find(demo::CLUSTER, self.id.as_deref())?, None),
        };
        if let Some(path) = &self.script {
            script = Some(gresky::read_saved(path)?);
        }
        let jobs = (request.state == "PENDING").then(|| source.start_jobs(Whose::Rivals)).transpose()?;
        let state = source.state_for(Some(&request.user))?;
        let atlas = self.view.view.atlas(&state)?;
        let mut answer =
            atlas.why(&request, &jobs.map_or(Ok(Vec::new()), |jobs| view::finish(jobs, &atlas))?, script.as_deref())?;
        answer.notes.extend(source.hidden_jobs());
        self.show(&request, &answer)
    }

    fn show(&self, request: &Request, answer: &Answer) -> Result {
        let row = |(cause, number, names): &(String, usize, String)| {
            vec![count(*number as u64), cause.clone().into(), names.clone().into()]
        };
        let table = Table::new(
            columns(&[("count", "Nodes"), ("cause", "Each"), ("nodes", "Which")]),
            answer.funnel.iter().map(row).collect(),
        );
        if self.format == Format::Json {
            let mut json = serde_json::to_value(answer).map_err(std::io::Error::from)?;
            (json["job_id"], json["reason"], json["nodes"]) = (
                request.id.clone().into(),
                request.reason.clone().into(),
                serde_json::json!(render::json::rows(&table)?),
            );
            return output::print_json(&json).map(|()| Outcome::Done);
        }
        let mut page = Page::default();
        page.line(plain(format!("Job {} ({}): {}", request.id, shortened(&request.name, 40), answer.headline)).bold());
        page.lines(answer.details.iter().map(plain).collect());
        if !request.reason.is_empty() {
            page.line(plain(format!("Slurm's own reason is {}.", request.reason)));
        }
        if !answer.funnel.is_empty() {
            page.gap().sheet(&Sheet { table, spare: &[] })?;
        }
        for (index, change) in answer.changes.iter().enumerate() {
            page.lines(Vec::from_iter((index == 0).then(Default::default)));
            page.line(plain(format!("{} {}:", if index == 0 { "To start it," } else { "Or" }, change.words)))
                .line(plain(format!("  {}", change.command)).green());
        }
        for note in &answer.notes {
            page.gap().line(plain(format!("Note: {note}")));
        }
        page.print()
    }
}
