//! `cluster`: sreport's cluster utilization.

use super::hourly::{Measures, add};
use super::rollup::Utilization;
use super::{Kind, Report, Study, file_columns, whole_hours};
use crate::table::{self, Cell, Table};

pub(super) const KIND: Kind = Kind {
    name: "cluster",
    title: "The cluster's GPU capacity and its use",
    file: "cluster_utilization",
    file_has_header: false,
    columns: &[],
    is_hourly: true,
    report,
    file_table,
};

type Pick = fn(Measures) -> i64;

const COLUMNS: [(&str, &str); 6] = [
    ("allocated_gpu_seconds", "Allocated"),
    ("down_gpu_seconds", "Down"),
    ("planned_down_gpu_seconds", "Planned down"),
    ("idle_gpu_seconds", "Idle"),
    ("reported_gpu_seconds", "Capacity"),
    ("allocated_percent", "Allocated %"),
];

/// Allocated, down, planned down, idle and reported, if they are known.
fn seconds(study: &Study, pick: Pick) -> Option<[i64; 5]> {
    let mut sums = [[0; 3]; 4];
    for Utilization { allocated, down, planned_down, reported } in
        &study.rollup.as_ref().filter(|_| study.has_capacity())?.hours
    {
        sums.iter_mut().zip([allocated, down, planned_down, reported]).for_each(|(sum, part)| add(sum, *part, 1));
    }
    let [allocated, down, planned_down, reported] = sums.map(pick);
    Some([allocated, down, planned_down, reported - allocated - down - planned_down, reported])
}

fn row(name: &str, seconds: Option<[i64; 5]>) -> Vec<Cell<'_>> {
    let share = seconds.map(|[allocated, .., reported]| Cell::ratio(allocated, reported, 100, 1));
    [name.into()]
        .into_iter()
        .chain((0..5).map(|part| seconds.map(|seconds| Cell::Used(seconds[part])).into()))
        .chain([share.into()])
        .collect()
}

fn report(study: &Study) -> Report<'_> {
    let columns = |first| table::columns(&[&[first], &COLUMNS[..]].concat());
    let kinds: [(_, Pick); 3] = [
        ("whole GPUs", |[all, mig, _]| all - mig),
        ("MIG slices", |[_, mig, _]| mig),
        ("shards", |[.., shards]| shards),
    ];
    let kinds = kinds.into_iter().map(|(name, pick)| (name, seconds(study, pick)));
    let kinds: Vec<_> = kinds
        .filter(|(_, seconds)| seconds.is_some_and(|[.., reported]| reported > 0))
        .map(|(name, seconds)| row(name, seconds))
        .collect();
    let table =
        Table::new(columns(("cluster", "Cluster?")), vec![row(&study.cluster, seconds(study, |[all, ..]| all))]);
    let basis = "GPU-hours of the whole cluster, as in sreport: reserved GPUs count as allocated, and jobs in a reservation of CPUs alone do not";
    let details = (kinds.len() > 1).then(|| ("kinds", Table::new(columns(("kind", "Kind")), kinds)));
    Report { details, ..Report::new(basis, table) }
}

fn file_table(study: &Study) -> Table<'_> {
    // Slurm plans CPUs only, so Reserved is always 0.
    let seconds = seconds(study, |[all, ..]| all).map(|[allocated, down, _, idle, _]| [allocated, down, idle, 0]);
    let hours = (0..4).map(|part| seconds.map(|seconds| whole_hours(seconds[part])).into());
    Table::new(
        file_columns("Cluster|Allocated|Down|Idle|Reserved"),
        vec![[(&*study.cluster).into()].into_iter().chain(hours).collect()],
    )
}
