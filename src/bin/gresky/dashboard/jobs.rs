//! `gresky jobs`.

use gresky::cluster::{Job, Whose};
use gresky::syntax::text::shortened;
use gresky::syntax::time::{Elapsed, Stamp};
use gresky::table::{Cell, Table, columns};
use ratatui::style::Stylize;

use super::sheet::{Lines, Page, Sheet, bar, count, efficiency, plain, print_rows, size};
use super::view::{self, View};
use crate::output::{self, Format, Result};

#[derive(clap::Args)]
pub struct Owner {
    /// This user's jobs [default: yours]
    #[arg(long, short, value_name = "LOGIN")]
    pub user: Option<String>,
    /// Everyone's jobs
    #[arg(long, short, conflicts_with = "user")]
    pub all: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gresky jobs\n  gresky jobs --all -p gpu_h200")]
pub struct Jobs {
    #[command(flatten)]
    owner: Owner,
    /// One line for each job, as with --all
    #[arg(long, short)]
    table: bool,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    view: View,
}

impl Jobs {
    pub fn run(self) -> Result {
        let mut source = self.view.source();
        let (user, now) = (self.owner.user.clone().unwrap_or(source.user()), source.now());
        let pending = source.start_jobs(if self.owner.all { Whose::Everyone } else { Whose::User(&user) })?;
        // The nodes only add to the jobs, and PrivateData may hide them.
        let mut jobs = match source.state_for(None) {
            Ok(state) => {
                let atlas = self.view.atlas(&state)?;
                let mut jobs = view::finish(pending, &atlas)?;
                source.measure(&mut Default::default(), &atlas, &mut jobs);
                jobs
            }
            Err(_) => pending()?,
        };
        jobs.retain(|job| !job.is_over() && job.is_in(&self.view.partition));
        sort(&mut jobs);
        (self.owner.all || user != source.user()).then(|| source.hidden_jobs()).flatten().iter().for_each(output::note);
        let (mut page, sheet) = (Page::default(), || sheet(&jobs, self.owner.all, now));
        match self.format {
            Format::Json => print_rows(&sheet()),
            _ if jobs.is_empty() => page
                .line(plain(if self.owner.all { "There are no jobs.".into() } else { format!("{user} has no jobs.") }))
                .print(),
            _ if self.table || self.owner.all => page.sheet(&sheet())?.print(),
            _ => page.lines(jobs.iter().map(|job| panel(job, now)).collect::<Vec<_>>().join(&plain(""))).print(),
        }
    }
}

/// Those that run, those that wait, and those that have just ended.
pub fn sort(jobs: &mut [Job]) {
    jobs.sort_by_key(|job| (job.is_over(), job.is_pending(), job.raw_id));
}

/// The seconds that it has run, and those that are left.
fn progress(job: &Job, now: i64) -> (Option<i64>, Option<i64>) {
    let (start, end) =
        (job.start.filter(|_| job.is_running()), job.end.filter(|_| job.is_running() && job.more().limit.is_some()));
    (start.map(|start| (now - start).max(0)), end.map(|end| (end - now).max(0)))
}

fn progress_bar(job: &Job, now: i64) -> Cell<'static> {
    let (ran, left) = progress(job, now);
    ran.zip(left).map_or(Cell::None, |(ran, left)| bar(ran as u64, left as u64, (ran + left) as u64))
}

pub fn sheet(jobs: &[Job], with_users: bool, now: i64) -> Sheet {
    let titles = columns(&[
        ("job_id", "Job"),
        ("user", if with_users { "User" } else { "" }),
        ("_name", "Name"),
        ("partition", "Partition"),
        ("state", "State"),
        ("gpu_label", "GPUs"),
        ("efficiency", "Busy?"),
        ("cpus", "CPUs"),
        ("_memory", "Memory"),
        ("_place", "Node or reason"),
        ("_bar", "Progress?"),
        ("left_seconds", "Time left?"),
    ]);
    let unseen =
        "name gpus memory_mb nodes node_count reason start end limit_seconds account work_dir command stdout stderr";
    let row = |job: &Job| {
        let (more, text) = (job.more(), |text: &str| Cell::from(text.to_owned()));
        let place = if job.is_pending() {
            format!("({})", shortened(&more.reason, 22))
        } else {
            shortened(&job.nodes, 24).into_owned()
        };
        let (time, span) = (
            |time: Option<i64>| time.map_or(Cell::None, Cell::Time),
            |seconds: Option<i64>| seconds.map_or(Cell::None, Cell::Elapsed),
        );
        let shown = [
            text(&job.id),
            text(&job.user),
            text(&shortened(&more.name, 20)),
            text(&job.partition),
            text(&job.state),
            text(&job.gpu_label()),
            efficiency(job.efficiency),
            count(job.cpus),
        ];
        let placed = [job.memory.map(size).into(), place.into(), progress_bar(job, now), span(progress(job, now).1)];
        let named = [
            text(&more.name),
            count(job.gpu_count()),
            job.memory.map_or(Cell::None, count),
            text(&job.nodes),
            count(job.node_count),
            text(&more.reason),
        ];
        let timed = [time(job.start), time(job.end), span(more.limit), text(&job.account), text(&more.folder)];
        let files = [&more.command, &more.stdout, &more.stderr].map(|path| path.clone().into());
        shown.into_iter().chain(placed).chain(named).chain(timed).chain(files).collect()
    };
    let titles = [titles, columns(&unseen.split(' ').map(|key| (key, "")).collect::<Vec<_>>())].concat();
    Sheet {
        table: Table::new(titles, jobs.iter().map(row).collect()),
        spare: &["_memory", "cpus", "partition", "_bar", "efficiency", "gpu_label"],
    }
}

fn panel(job: &Job, now: i64) -> Lines {
    let (more, (ran, left)) = (job.more(), progress(job, now));
    let limit = more.limit.map_or("no limit".to_owned(), |limit| Elapsed(limit).to_string());
    let memory = job.memory.map_or(String::new(), |memory| format!(", {}", size(memory)));
    let gpus = Some(job.gpu_label()).filter(|label| label != "-").unwrap_or("no GPU".into());
    let nodes = gresky::syntax::text::plural(job.node_count, "node");
    let facts = [
        ("Size", Some(format!("{gpus}, {}{memory}, {nodes}", gresky::syntax::text::plural(job.cpus, "CPU")))),
        ("Busy", job.efficiency.map(|percent| format!("{percent:.0}% so far; see gresky usage {}", job.id))),
        ("Nodes", Some(job.nodes.clone()).filter(|nodes| !nodes.is_empty())),
        (
            "Reason",
            job.is_pending().then(|| {
                format!(
                    "{}; see gresky why {}",
                    if more.reason.is_empty() { "none yet" } else { &more.reason },
                    job.raw_id
                )
            }),
        ),
        ("Start", job.start.filter(|_| job.is_pending()).map(|start| format!("expected at {}", Stamp(start)))),
        ("Time", Some(ran.map_or(limit.clone(), |ran| format!("{} of {limit}", Elapsed(ran))))),
        ("Left", left.zip(job.end).map(|(left, end)| format!("{}, until {}", Elapsed(left), Stamp(end)))),
        ("Folder", Some(more.folder.clone())),
        ("Command", more.command.clone()),
        ("StdOut", more.stdout.clone()),
        ("StdErr", more.stderr.clone().filter(|path| Some(path) != more.stdout.as_ref())),
    ];
    let line = |(title, fact): (&str, Option<String>)| {
        let line = plain(format!("  {title:8} {}", fact?));
        Some(if title == "Left" {
            line.style(super::sheet::style("left_seconds", &Cell::Elapsed(left?)))
        } else {
            line
        })
    };
    let head = plain(format!("{}  {}  {} in {}", job.id, shortened(&more.name, 200), job.state, job.partition)).bold();
    [head].into_iter().chain(facts.into_iter().filter_map(line)).collect()
}
