//! `gresky usage` and `gresky sample`.

use std::path::PathBuf;

use gresky::Sysroot;
use gresky::report::Dump;
use gresky::syntax::text::shortened;
use gresky::syntax::time::Elapsed;
use gresky::table::{Cell, Table, columns};
use gresky::usage::{self, Review, Store};
use ratatui::style::Stylize;

use crate::dashboard::sheet::{Page, Sheet, efficiency, plain, size};
use crate::dashboard::why::job_id;
use crate::demo;
use crate::output::{self, Format, Outcome, Result};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  systemctl enable --now gresky-sample\n\nIts settings are under `usage:` in /etc/gresky/gresky.yaml."
)]
pub struct Sample {
    /// Read and write below this folder, in place of /
    #[arg(long, value_name = "DIR")]
    sysroot: Option<PathBuf>,
}

impl Sample {
    pub fn run(self) -> Result {
        if let Some(path) = self.sysroot.as_ref().filter(|path| !path.is_dir()) {
            return Err(gresky::Error::NotFound(format!("{} is not a folder", path.display())).into());
        }
        let node = self.sysroot.as_deref().map(Sysroot::open).transpose()?.unwrap_or_default();
        usage::sample(&node, |line| output::complain(line))?;
        Ok(Outcome::Done)
    }
}

#[derive(clap::Args)]
pub struct Folder {
    /// The records of `gresky sample` [default: the folder in /etc/gresky/gresky.yaml]
    #[arg(long, value_name = "DIR", conflicts_with = "demo")]
    usage_dir: Option<PathBuf>,
}

impl Folder {
    pub fn open(&self, is_demo: bool) -> gresky::Result<Option<Store>> {
        if is_demo { Ok(None) } else { Store::open(self.usage_dir.as_deref()) }
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gresky usage 4211\n  gresky usage 4300_7 --format json\n  gresky usage --demo")]
pub struct Usage {
    /// A job, an array, or one of its tasks
    #[arg(value_name = "JOBID", required_unless_present = "demo", value_parser = job_id)]
    job: Option<String>,
    /// [default: this one]
    #[arg(long, short = 'M', value_name = "NAME")]
    cluster: Option<String>,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Saved output of sacct: -P or -p with its header, or --json
    #[arg(long, value_name = "SACCT")]
    input: Option<PathBuf>,
    #[command(flatten)]
    folder: Folder,
    /// As root on one of a running job's nodes, which this lists: take the samplers' newest figures, and ask no daemon
    #[arg(long, value_name = "HOSTLIST", conflicts_with_all = ["cluster", "input", "usage_dir", "demo"])]
    on_node: Option<String>,
    /// Use a built-in example
    #[arg(long, conflicts_with = "input")]
    demo: bool,
}

impl Usage {
    pub fn run(self) -> Result {
        let (id, store) =
            (self.job.as_deref().unwrap_or(demo::MEASURED_JOB), self.folder.open(self.demo || self.on_node.is_some())?);
        let reviews = if let Some(nodes) = &self.on_node {
            let raw_id = id.parse().map_err(|_| gresky::Error::Parse("--on-node takes the job's own number".into()))?;
            Vec::from_iter(Review::on_this_node(raw_id, &gresky::Hostlist::parse(nodes)?)?)
        } else {
            let saved =
                if self.demo { Some(demo::jobs()?) } else { self.input.as_deref().map(Dump::open).transpose()? };
            Review::of_job(id, self.cluster.as_deref(), saved, store.as_ref())?
        };
        if self.format == Format::Json {
            return output::print_json(&serde_json::json!({"jobs": reviews})).map(|()| Outcome::Done);
        }
        let mut page = Page::default();
        for (index, review) in reviews.iter().enumerate() {
            show(review, if index > 0 { page.gap() } else { &mut page })?;
        }
        page.print()
    }
}

fn memory(used: Option<u64>, all: Option<u64>) -> Option<String> {
    let used =
        used.map(
            |used| if (1024..10_240).contains(&used) { format!("{:.1}G", used as f64 / 1024.0) } else { size(used) },
        )?;
    Some(all.map_or(used.clone(), |all| format!("{used} of {}", size(all))))
}

fn show(review: &Review, page: &mut Page) -> Result<()> {
    let name = review.name.as_ref().map_or(String::new(), |name| format!(" ({})", shortened(name, 60)));
    let facts = [review.user.clone(), review.state.clone(), Some(Elapsed(review.seconds).to_string())];
    page.line(
        plain(format!("Job {}{name}: {}", review.job_id, Vec::from_iter(facts.into_iter().flatten()).join(", ")))
            .bold(),
    );
    if !review.gpus.is_empty() {
        let titles = [
            ("node", "Node"),
            ("gpu", "GPU"),
            ("efficiency", "Busy"),
            ("idle", "Idle?"),
            ("memory", "Peak memory?"),
            ("energy", "Energy?"),
            ("measured", "Measured?"),
        ];
        let rows = review.gpus.iter().map(|gpu| {
            vec![
                gpu.node.clone().into(),
                gpu.gpu.clone().into(),
                gpu.utilization.map_or("unknown".into(), |percent| efficiency(Some(percent))),
                gpu.idle_seconds.map_or(Cell::None, Cell::Elapsed),
                memory(gpu.peak_memory_mib, gpu.memory_mib).into(),
                gpu.watt_hours.map_or(Cell::None, |energy| Cell::Figure((energy.round() as i64).into(), " Wh")),
                efficiency(gpu.measured_percent),
            ]
        });
        page.sheet(&Sheet { table: Table::new(columns(&titles), rows.collect()), spare: &["energy", "idle"] })?;
    }
    let totals = [
        review.efficiency.map(|percent| format!("GPU efficiency {percent}%")),
        review.cpu_efficiency.map(|percent| format!("CPU efficiency {percent}%")),
        memory(review.peak_memory_mib, review.memory_mib).map(|memory| format!("CPU memory {memory}")),
    ];
    let totals = Vec::from_iter(totals.into_iter().flatten());
    page.lines(Vec::from_iter((!totals.is_empty()).then(|| plain(totals.join(", "))))).line(plain(&review.advice));
    Ok(())
}
