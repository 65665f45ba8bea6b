//! `gresky gpus` and `gresky free`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gresky::cluster::{Atlas, Bucket, Demand, Job, Pool, Row, Whose};
use gresky::syntax::hostlist::fold_sorted;
use gresky::syntax::text::{plural, shortened};
use gresky::syntax::time::Stamp;
use gresky::table::{Cell, Column, Table, columns};
use ratatui::style::Stylize;
use serde_json::{Value, json};

use super::shape::Shape;
use super::sheet::{self, Lines, Page, Sheet, bar, count, percent, plain};
use super::view::{self, NodeView};
use super::{prometheus, users};
use crate::output::{self, Outcome, Result};
use crate::render::json::rows;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// For node_exporter's textfile collector, with no user's access or limits in it
    Prometheus,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gresky gpus -p gpu_h200\n  gresky gpus --users\n  \
    gresky gpus --format prometheus --output /var/lib/node_exporter/gresky.prom")]
pub struct Gpus {
    /// Leave out what has nothing free, and load no jobs
    #[arg(long, short)]
    free: bool,
    /// Show who holds them too
    #[arg(long, short, conflicts_with = "nodes")]
    users: bool,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Write the metrics to this file, whole or not at all
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    view: NodeView,
    #[command(flatten)]
    shape: Shape,
}

#[derive(clap::Args)]
#[command(
    after_help = "A GPU is free if you can start a job on it now: by default one with 1 CPU and up to 1 GB, for 10 minutes.\n\n\
    Examples:\n  gresky free\n  gresky free --time 12h --mem 64G"
)]
pub struct Free {
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: output::Format,
    #[command(flatten)]
    view: NodeView,
    #[command(flatten)]
    shape: Shape,
}

impl Free {
    pub fn run(self) -> Result {
        let format = if self.format == output::Format::Json { Format::Json } else { Format::Text };
        Gpus { free: true, users: false, format, output: None, view: self.view, shape: self.shape }.run()
    }
}

impl Gpus {
    pub fn run(self) -> Result {
        let (mut source, demand) = (self.view.source()?, self.shape.demand());
        if self.format == Format::Prometheus {
            return prometheus::write(
                &self.view.view.atlas(&source.state_for(None)?)?,
                &demand,
                self.output.as_deref(),
            );
        }
        if self.output.is_some() {
            return Err(gresky::Error::Parse("--output is for --format prometheus".into()).into());
        }
        let jobs = (self.users || !self.free).then(|| source.start_jobs(Whose::Holders)).transpose()?;
        let state = source.state()?;
        let atlas = self.view.view.atlas(&state)?;
        jobs.as_ref().and_then(|_| source.hidden_jobs()).iter().for_each(output::note);
        let jobs = jobs.map_or(Ok(Vec::new()), |jobs| view::finish(jobs, &atlas))?;
        let glance = Glance::new(&atlas, &demand, &jobs)?;
        let (is_kept, holders) =
            (|row: &Row| !self.free || row.tally.count(Bucket::Free) > 0, self.users.then(|| atlas.holders(&jobs)));
        if self.format == Format::Json {
            let mut json = glance.json(&is_kept)?;
            json["partitions"] = json!(rows(&by_partition(&atlas, &demand, &is_kept).table)?);
            holders.iter().for_each(|holders| json["users"] = users::json(holders));
            return output::print_json(&json).map(|()| Outcome::Done);
        }
        let mut page = Page::default();
        page.line(glance.headline());
        if glance.pool.types.iter().any(is_kept) {
            page.gap()
                .sheet(&glance.sheet(&is_kept))?
                .line(plain(sheet::LEGEND))
                .gap()
                .sheet(&by_partition(&atlas, &demand, &is_kept))?;
            page.lines(Vec::from_iter(
                (atlas.partitions.len() > 1).then(|| plain("Partitions may share nodes, so their rows do not add up.")),
            ));
        }
        page.lines(glance.reasons(if self.free { 8 } else { 20 }));
        if let Some(holders) = holders {
            page.gap().sheet(&users::sheet(&holders, &source.user()))?;
        }
        page.print()
    }
}

/// The GPUs of each type, and their nodes.
type Held<'a> = (BTreeMap<&'a str, u64>, Vec<&'a str>);

/// The pool of GPUs, as the commands show it.
pub struct Glance<'a> {
    atlas: &'a Atlas<'a>,
    pub pool: Pool<'a>,
}

impl<'a> Glance<'a> {
    pub fn new(atlas: &'a Atlas<'a>, demand: &Demand, jobs: &[Job]) -> gresky::Result<Self> {
        Ok(Self { atlas, pool: atlas.pool(demand, jobs)? })
    }

    pub fn headline(&self) -> ratatui::text::Line<'static> {
        let (pool, state) = (&self.pool, self.atlas.state);
        let part = |is_mig, noun| {
            format!("{} of {}", pool.count(Bucket::Free, Some(is_mig)), plural(pool.total(Some(is_mig)), noun))
        };
        let slices =
            if pool.total(Some(true)) > 0 { format!(", and {}", part(true, "MIG slice")) } else { String::new() };
        let whom = state.rights.as_ref().map_or(String::new(), |rights| format!(" for {}", rights.user));
        let place = Some(self.atlas.cluster_name())
            .filter(|name| !name.is_empty())
            .map_or(String::new(), |name| format!(" on {name} at {}", &Stamp(state.now).to_string()[11..]));
        plain(format!("Free{whom}{place}: {}{slices}", part(false, "GPU"))).bold()
    }

    pub fn sheet(&self, is_kept: &dyn Fn(&Row) -> bool) -> Sheet {
        let now = self.atlas.state.now;
        let bucket = |(bucket, key, title): &(Bucket, &'static str, &'static str)| Column {
            key: (*key).into(),
            title: (*title).into(),
            is_optional: *bucket > Bucket::Used,
        };
        let titles = [
            columns(&[("type", ""), ("kind", ""), ("_type", "Type"), ("_bar", "Use")]),
            Bucket::ALL.iter().map(bucket).collect(),
            columns(&[
                ("total", "Total"),
                ("largest_block", "Block"),
                ("free_for_seconds", "Free for?"),
                ("next_back_seconds", "Next back?"),
            ]),
        ];
        let row = |row: &Row| {
            let tally = &row.tally;
            let kind = if row.is_mig { "mig" } else { "whole" };
            let in_time = |time: Option<i64>| {
                time.filter(|time| *time < i64::MAX).map_or(Cell::None, |time| Cell::Elapsed((time - now).max(0)))
            };
            let start = [row.model.to_owned().into(), kind.into(), label(row), use_bar(row)].into_iter();
            let end =
                [count(tally.total()), count(tally.largest_block), in_time(tally.free_until), in_time(row.next_back)];
            start.chain(Bucket::ALL.map(|(bucket, ..)| count(tally.count(bucket)))).chain(end).collect()
        };
        Sheet {
            table: Table::new(titles.concat(), self.pool.types.iter().filter(|row| is_kept(row)).map(row).collect()),
            spare: &[
                "free_for_seconds",
                "powered_down",
                "planned",
                "shared",
                "not_open",
                "reserved",
                "offline",
                "stranded",
                "next_back_seconds",
                "largest_block",
                "_bar",
            ],
        }
    }

    /// By bucket and reason.
    fn causes(&self) -> BTreeMap<(Bucket, &str), Held<'_>> {
        let mut causes = BTreeMap::<_, (BTreeMap<_, _>, Vec<_>)>::new();
        for row in &self.pool.types {
            for ((bucket, reason), (count, nodes)) in &row.tally.reasons {
                let (types, all) = causes.entry((*bucket, &**reason)).or_default();
                types.insert(row.model, *count);
                all.extend(nodes);
            }
        }
        causes
    }

    /// What holds the GPUs that are neither free nor used: the largest so many causes, after a blank line.
    pub fn reasons(&self, most: usize) -> Lines {
        let mut causes = Vec::from_iter(self.causes());
        causes.sort_by_key(|((bucket, _), (types, _))| {
            (*bucket != Bucket::Free, std::cmp::Reverse(types.values().sum::<u64>()))
        });
        let more = (causes.len() > most)
            .then(|| plain(format!("... and {} more, which gresky gpus --format json lists.", causes.len() - most)));
        causes.truncate(most);
        causes.sort_by_key(|(cause, _)| cause.0);
        let line = |((bucket, reason), (types, nodes)): ((Bucket, &str), Held)| {
            let types: Vec<_> = types.iter().map(|(model, count)| format!("{count} {model}")).collect();
            plain(format!(
                "{}: {} on {}: {}",
                Bucket::ALL[bucket as usize].2,
                types.join(", "),
                shortened(&fold_sorted(nodes), 40),
                shortened(reason, 150)
            ))
        };
        let is_short = self.pool.types.iter().map(|row| row.tally.count(Bucket::Free)).sum::<u64>()
            > self.pool.count(Bucket::Free, None);
        let rivalry = is_short.then(|| plain("Each type is counted alone. They draw on the same CPUs, memory or limits, so you cannot have all at once."));
        let lines: Lines = causes.into_iter().map(line).chain(more).chain(rivalry).collect();
        (!lines.is_empty()).then(Default::default).into_iter().chain(lines).collect()
    }

    pub fn json(&self, is_kept: &dyn Fn(&Row) -> bool) -> gresky::Result<Value> {
        let counts = |is_mig| {
            let buckets = Bucket::ALL.map(|(bucket, key, _)| (key, self.pool.count(bucket, is_mig)));
            Value::from_iter(buckets.into_iter().chain([("total", self.pool.total(is_mig))]))
        };
        let reason = |((bucket, reason), (types, nodes)): ((Bucket, &str), Held)| json!({"bucket": Bucket::ALL[bucket as usize].1, "reason": reason, "types": types, "nodes": fold_sorted(nodes)});
        let (mut json, state) = (counts(None), self.atlas.state);
        (json["whole"], json["mig"], json["types"]) =
            (counts(Some(false)), counts(Some(true)), json!(rows(&self.sheet(is_kept).table)?));
        (json["cluster"], json["time"], json["notes"]) =
            (self.atlas.cluster_name().into(), state.now.into(), state.notes.clone().into());
        (json["user"], json["reasons"]) =
            (state.rights.as_ref().map(|rights| &*rights.user).into(), self.causes().into_iter().map(reason).collect());
        Ok(json)
    }
}

fn label(row: &Row) -> Cell<'static> {
    format!("{}{}", row.model, if row.is_mig { " MIG" } else { "" }).into()
}

fn in_use(row: &Row) -> u64 {
    row.tally.count(Bucket::Used) + row.tally.count(Bucket::Shared)
}

fn use_bar(row: &Row) -> Cell<'static> {
    bar(in_use(row), row.tally.count(Bucket::Free), row.tally.total())
}

fn by_partition(atlas: &Atlas, demand: &Demand, is_kept: &dyn Fn(&Row) -> bool) -> Sheet {
    let titles = columns(&[
        ("partition", "Partition"),
        ("type", ""),
        ("_type", "Type"),
        ("_bar", "Use"),
        ("used_pct", "%"),
        ("free", "Free"),
        ("used", "Used"),
        ("total", "Total"),
        ("largest_block", "Block"),
        ("nodes", "Nodes"),
        ("unavailable_nodes", "Out?"),
        ("options", "Ask with?"),
    ]);
    let mut rows = Vec::new();
    for partition in &atlas.partitions {
        for row in atlas.partition_pool(partition, demand).types.iter().filter(|row| is_kept(row)) {
            let (tally, options) =
                (&row.tally, Vec::from_iter(row.tally.options.iter().map(String::as_str)).join(" or "));
            let start = [
                partition.name.clone().into(),
                row.model.to_owned().into(),
                label(row),
                use_bar(row),
                percent(in_use(row), tally.total()),
            ];
            let counts = [
                tally.count(Bucket::Free),
                tally.count(Bucket::Used),
                tally.total(),
                tally.largest_block,
                tally.nodes,
                tally.unavailable_nodes,
            ];
            rows.push(start.into_iter().chain(counts.map(count)).chain([options.into()]).collect());
        }
    }
    Sheet {
        table: Table::new(titles, rows),
        spare: &["used_pct", "unavailable_nodes", "nodes", "_bar", "largest_block"],
    }
}
