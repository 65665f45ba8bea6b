//! `job-sizes`: GPU-hours by account, and by how many GPUs the job had.

use super::ledger::{SIZE_NAMES, Sums};
use super::{Kind, Report, Study, around_used, used, whole_hours};
use crate::slurm::accounting::Column;
use crate::table::{self, Cell, Table};

pub(super) const KIND: Kind = Kind {
    name: "job-sizes",
    title: "GPU-hours by account and job size",
    file: "job_sizes",
    file_has_header: false,
    columns: &[Column::Account],
    is_hourly: false,
    report,
    file_table,
};

const KEYS: [&str; 5] =
    ["size_1_seconds", "size_2_seconds", "size_3_4_seconds", "size_5_8_seconds", "size_9_up_seconds"];

fn size_columns() -> Vec<(&'static str, &'static str)> {
    KEYS.into_iter().zip(SIZE_NAMES).collect()
}

fn report(study: &Study) -> Report<'_> {
    let total = study.total();
    let row = |(account, sums): (&str, Sums)| {
        let sizes = [account.to_owned().into()].into_iter().chain(sums.by_size.map(Cell::Used));
        [used(sizes, sums.seconds), vec![Cell::ratio(sums.seconds.gpus(), total.seconds.gpus(), 100, 1)]].concat()
    };
    let columns = around_used(&[vec![("account", "Account")], size_columns()].concat(), &[("percent", "%")]);
    let table = Table::new(columns, study.sums_by(|owner| &*owner.account).into_iter().map(row).collect());
    Report::new(study.basis(), table.with_total(row(("Total", total))))
}

fn file_table(study: &Study) -> Table<'_> {
    let total = study.total().seconds.gpus();
    let row = |(account, sums): (&str, Sums)| {
        let share = match Cell::ratio(sums.seconds.gpus(), total, 100, 2) {
            Cell::Number(share) => format!("{share}%"),
            _ => "0.00%".to_owned(),
        };
        let names = [study.cluster.clone().into(), account.to_owned().into()];
        names.into_iter().chain(sums.by_size.map(whole_hours)).chain([share.into()]).collect()
    };
    let columns = [vec![("", "Cluster"), ("", "Account")], size_columns(), vec![("", "% of cluster")]].concat();
    Table::new(table::columns(&columns), study.sums_by(|owner| &*owner.account).into_iter().map(row).collect())
}
