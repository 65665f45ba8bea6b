//! `gpu-counts`: a row for each run that held a GPU.

use super::jobs::{self, WHO, types, who};
use super::{Kind, Report, Study, file_columns};
use crate::slurm::accounting::Column::State;
use crate::slurm::accounting::Job;
use crate::table::{self, Cell, Table};

pub(super) const KIND: Kind = Kind {
    name: "gpu-counts",
    title: "The GPUs of each run",
    file: "gpu_count_per_job",
    report,
    file_table,
    ..jobs::KIND
};

fn start_and_end(job: &Job) -> [Cell<'static>; 2] {
    let span = job.span.as_ref();
    [span.map(|span| span.start), span.filter(|_| !job.is_running).map(|span| span.end)]
        .map(|time| time.map(Cell::Time).into())
}

fn report(study: &Study) -> Report<'_> {
    let counts = [
        ("gpus", "GPUs"),
        ("whole_gpus", "Whole GPUs?"),
        ("mig_slices", "MIG slices?"),
        ("shards", "Shards?"),
        ("mps", "MPS?"),
    ];
    let rest = [
        ("types", "Types"),
        ("elapsed_seconds", "In window"),
        ("state", "State?"),
        ("start", "Start?"),
        ("end", "End?"),
    ];
    let table = Table::streamed(table::columns(&[&WHO[..], &counts, &rest].concat()), |visit| {
        study.for_each_run(|job, seconds| {
            if !job.held.is_any() {
                return Ok(());
            }
            let counts = [job.held.gpus()].into_iter().chain(job.held.0).map(Cell::Count);
            let rest = [types(job)?, Cell::Elapsed(seconds), job.word(State).into()];
            visit(&who(job).into_iter().chain(counts).chain(rest).chain(start_and_end(job)).collect::<Vec<_>>())
        })
    });
    Report::new("every run that held a GPU or a share of one within the window", table)
}

fn file_table(study: &Study) -> Table<'_> {
    Table::streamed(file_columns("JobID|JobName|User|Account|AllocGRES|Elapsed|State|Start|End"), |visit| {
        study.for_each_run(|job, seconds| {
            // With no type, which the usual pattern would take for the count in gpu:3g.40gb:1.
            let counts = [("gpu", job.held.gpus()), ("shard", job.held.0[2]), ("mps", job.held.0[3])];
            let Some((name, count)) = counts.into_iter().find(|(_, count)| *count > 0) else { return Ok(()) };
            let [id, job_name, user, account] = who(job);
            let [start, end] = start_and_end(job).map(|time| if time == Cell::None { "Unknown".into() } else { time });
            visit(&[
                id,
                job_name,
                user,
                account,
                format!("{name}:{count}").into(),
                Cell::Elapsed(seconds),
                job.word(State).into(),
                start,
                end,
            ])
        })
    })
}
