//! The reports for admins that need no entry in config.yaml.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::cells::columns;
use super::figures::{Sum, figure, fine_under, hours, round, whole};
use super::run::{Labels, Run, Waiting};
use super::{DAY, Jobs};
use crate::slurm::accounting::Column;
use crate::table::{Cell, Table};

const TOP: usize = 10;

type Tables<'a> = Vec<(&'static str, Table<'a>)>;

pub struct Overview {
    pub name: &'static str,
    pub about: &'static str,
    /// With their titles.
    pub tables: fn(&Jobs) -> Tables,
    pub(super) is_of_waiting_jobs: bool,
    pub(super) shows_efficiency: bool,
    pub(super) columns: &'static [&'static [Column]],
}

const USAGE: Overview = Overview {
    name: "usage-overview",
    about: "CPU-hours and GPU-hours by cluster and partition",
    tables: |jobs| {
        vec![
            ("Usage Overview by Cluster", usage(jobs, "Cluster", true)),
            ("Usage Overview by Cluster and Partition", usage(jobs, "Cluster|Partition", true)),
        ]
    },
    is_of_waiting_jobs: false,
    shows_efficiency: false,
    columns: &[],
};

pub const OVERVIEWS: [&Overview; 4] = [
    &USAGE,
    &Overview {
        name: "usage-by-slurm-account",
        about: "The same by account and user",
        tables: |jobs| {
            vec![
                ("Usage by Slurm Account", usage(jobs, "Cluster|Partition|Account", true)),
                ("Usage by Slurm Account and User", usage(jobs, "Cluster|Partition|Account|User", false)),
            ]
        },
        columns: &[&[Column::Account]],
        ..USAGE
    },
    &Overview {
        name: "most-gpus",
        about: "The jobs with the most GPUs",
        tables: most_gpus,
        shows_efficiency: true,
        ..USAGE
    },
    &Overview {
        name: "longest-queued",
        about: "The jobs that have waited longest",
        tables: longest_queued,
        is_of_waiting_jobs: true,
        columns: &[&[Column::State], &[Column::Submit], &[Column::Eligible]],
        ..USAGE
    },
];

#[derive(Default)]
struct Sums<'a> {
    users: HashSet<&'a str>,
    /// Of cores, and of GPUs.
    hours: [Sum; 2],
}

/// `levels` are the first of cluster, partition, account and user. A share is of the level above the last.
fn usage<'a>(jobs: &'a Jobs, levels: &'static str, with_shares: bool) -> Table<'a> {
    let (depth, mut sums) = (levels.split('|').count(), HashMap::<[&str; 4], Sums>::default());
    for job in &jobs.runs {
        let Labels { cluster, partition, account, user, .. } = &*job.labels;
        let mut key = [cluster, partition, account, user].map(String::as_str);
        key[depth..].fill("");
        let sum = sums.entry(key).or_default();
        sum.users.insert(user);
        sum.hours = [(0, job.cores), (1, job.gpus)]
            .map(|(kind, count)| sum.hours[kind].plus(hours(job.seconds * i64::from(count))));
    }
    let mut sums = Vec::from_iter(sums);
    sums.sort_by(|(one, own), (other, others)| {
        // Clusters are in the order of their names.
        let above = (depth - 1).max(1);
        one[..above]
            .cmp(&other[..above])
            .then(others.hours[0].total.total_cmp(&own.hours[0].total))
            .then(one.cmp(other))
    });
    let (whole_hours, mut rows) = (|sum: &Sums, kind: usize| round(sum.hours[kind].total, 0), Vec::new());
    for group in sums.chunk_by(|(one, _), (other, _)| one[..depth - 1] == other[..depth - 1]) {
        let totals = [0, 1].map(|kind| group.iter().map(|(_, sum)| whole_hours(sum, kind)).sum::<f64>());
        for (key, sum) in group {
            let mut row: Vec<Cell> = key[..depth].iter().map(|label| (*label).into()).collect();
            row.extend(with_shares.then(|| whole(sum.users.len() as f64)));
            for kind in [0, 1] {
                row.push(whole(whole_hours(sum, kind)));
                row.extend(with_shares.then(|| figure(100.0 * whole_hours(sum, kind) / totals[kind], 0, "%")));
            }
            rows.push(row);
        }
    }
    let figures = if with_shares { "Users|CPU-Hours|CPU-Share|GPU-Hours|GPU-Share" } else { "CPU-Hours|GPU-Hours" };
    Table::new([columns(levels), columns(figures)].concat(), rows)
}

/// Each user's first item of the greatest size, and of those the greatest.
fn top<'a, T, S: Ord>(
    items: impl Iterator<Item = (&'a Run, T)>,
    size: impl Fn(&Run, &T) -> (i64, S),
) -> Vec<(&'a Run, T)> {
    let mut best = BTreeMap::<&str, (&Run, T)>::new();
    for (job, item) in items {
        if best.get(&*job.labels.user).is_none_or(|(other, its)| size(job, &item).0 > size(other, its).0) {
            best.insert(&job.labels.user, (job, item));
        }
    }
    let mut best: Vec<_> = best.into_values().collect();
    best.sort_by_key(|(job, item)| Reverse(size(job, item)));
    best.truncate(TOP);
    best
}

fn cells<'a>(job: &'a Run, titles: &str) -> Vec<Cell<'a>> {
    let cell =
        |title| if title == "Hours" { fine_under(2.0, job.hours(), "") } else { job.cell(title).unwrap_or(Cell::None) };
    titles.split('|').map(cell).collect()
}

fn most_gpus(jobs: &Jobs) -> Tables<'_> {
    let titles = "JobID|User|Cluster|GPUs|Nodes|Cores|State|Partition|Hours|GPU-Eff";
    let with_gpus = jobs.runs.iter().filter(|job| job.gpus > 0).map(|job| (job, ()));
    let rows = top(with_gpus, |job, ()| (job.gpus.into(), job.seconds)).into_iter().map(|(job, ())| cells(job, titles));
    vec![("Jobs with the Most GPUs (1 Job per User)", Table::new(columns(titles), rows.collect()))]
}

fn longest_queued(jobs: &Jobs) -> Tables<'_> {
    let (titles, end) = ("JobID|User|Cluster|Nodes|QOS|Partition", jobs.window.as_ref().map_or(0, |window| window.end));
    let days = |since: i64| round((end - since) as f64 / DAY as f64, 0);
    let is_listed = |job: &&Waiting| {
        !job.run.id.contains('_') && !job.run.labels.partition.contains(',') && days(job.submitted) >= 3.0
    };
    let longest = top(jobs.waiting.iter().filter(is_listed).map(|job| (&job.run, job)), |_, job| {
        (days(job.submitted) as i64, -job.submitted)
    });
    let rows = longest
        .into_iter()
        .map(|(run, job)| [cells(run, titles), vec![whole(days(job.submitted)), whole(days(job.eligible))]].concat());
    let columns = [columns(titles), columns("Submit-Days|Eligible-Days")].concat();
    vec![("Longest Queue Times (1 job per user, ignoring job arrays, 3+ days)", Table::new(columns, rows.collect()))]
}
