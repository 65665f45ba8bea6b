//! `gpu-summary`: how many GPUs each user's jobs ask for, however long they run.

use super::ledger::Sums;
use super::{Kind, Report, Study, file_columns};
use crate::slurm::accounting::Column;
use crate::table::{self, Cell, Table};

pub(super) const KIND: Kind = Kind {
    name: "gpu-summary",
    title: "GPU counts by account and user",
    file: "gpu_count_summary",
    file_has_header: true,
    columns: &[Column::Account, Column::User],
    is_hourly: false,
    report,
    file_table,
};

const COLUMNS: [(&str, &str); 10] = [
    ("account", "Account"),
    ("login", "Login"),
    ("runs", "Runs"),
    ("gpus", "GPUs"),
    ("mean_gpus", "Mean"),
    ("max_gpus", "Most"),
    ("whole_gpus", "Whole GPUs?"),
    ("mig_slices", "MIG slices?"),
    ("share_runs", "Runs on shares?"),
    ("shards", "Shards?"),
];

fn row<'a>(((account, user), sums): ((&'a str, &'a str), Sums)) -> Vec<Cell<'a>> {
    let (runs, gpus, [whole, mig, shards, _]) = (sums.runs_with_gpus, sums.held.gpus(), sums.held.0);
    let start = [account.into(), user.into(), Cell::Count(runs), Cell::Count(gpus), Cell::ratio(gpus, runs, 1, 1)];
    start.into_iter().chain([sums.most_gpus, whole, mig, sums.runs_with_shares, shards].map(Cell::Count)).collect()
}

/// The most runs first.
fn sorted(study: &Study) -> Vec<((&str, &str), Sums)> {
    let mut sums = Vec::from_iter(study.sums_by(|owner| (&*owner.account, &*owner.user)));
    sums.sort_by_key(|(_, sums)| std::cmp::Reverse(sums.runs_with_gpus));
    sums
}

fn report(study: &Study) -> Report<'_> {
    let table = Table::new(table::columns(&COLUMNS), sorted(study).into_iter().map(row).collect());
    Report::new(
        "every run that held a GPU within the window; a requeued job has several",
        table.with_total(row((("Total", ""), study.total()))),
    )
}

fn file_table(study: &Study) -> Table<'_> {
    let rows =
        sorted(study).into_iter().filter(|(_, sums)| sums.runs_with_gpus > 0).map(|sums| row(sums)[..6].to_vec());
    Table::new(file_columns("Account|User|TotalJobs|TotalGPUsAllocated|AvgGPUsPerJob|MaxGPUs"), rows.collect())
}
