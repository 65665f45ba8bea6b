//! `jobs` and `gpu-counts`: a row for each run. The rows are made as they are written, and never all held.

use std::io::Write;

use super::{Kind, Report, Study, around_used, file_columns, used};
use crate::Result;
use crate::slurm::accounting::Column::{Account, Comment, JobName, Partition, State, User};
use crate::slurm::accounting::Job;
use crate::table::{self, Cell, Table};

pub(super) const JOBS: Kind = Kind {
    name: "jobs",
    title: "Each run of each job",
    file: "jobs_detailed",
    file_has_header: false,
    columns: &[],
    is_hourly: false,
    report: jobs,
    file_table: jobs_file,
};

pub(super) const GPU_COUNTS: Kind = Kind {
    name: "gpu-counts",
    title: "The GPUs of each run",
    file: "gpu_count_per_job",
    report: gpu_counts,
    file_table: gpu_counts_file,
    ..JOBS
};

const WHO: [(&str, &str); 4] = [("job_id", "Job"), ("name", "Name?"), ("login", "Login?"), ("account", "Account?")];

fn who<'a>(job: &Job<'a>) -> [Cell<'a>; 4] {
    [job.id().into(), job.text(JobName).into(), job.word(User).into(), job.word(Account).into()]
}

/// Such as `a100:2,shard:4`.
fn types(job: &Job) -> Result<Cell<'static>> {
    let mut text = Vec::new();
    job.for_each_holding(|holding| {
        holding.write_name(&mut text);
        let _ = write!(text, ":{},", holding.count);
    })?;
    text.pop();
    Ok(String::from_utf8_lossy(&text).into_owned().into())
}

fn start_and_end(job: &Job) -> [Cell<'static>; 2] {
    let span = job.span.as_ref();
    [span.map(|span| span.start), span.filter(|_| !job.is_running).map(|span| span.end)]
        .map(|time| time.map(Cell::Time).into())
}

fn jobs(study: &Study) -> Report<'_> {
    let before =
        [("partition", "Partition?"), ("state", "State?"), ("elapsed_seconds", "In window"), ("types", "GPUs")];
    let columns = around_used(&[&WHO[..], &before].concat(), &[("alloc_tres", ""), ("comment", "Comment?")]);
    let table = Table::streamed(columns, |visit| {
        study.for_each_run(|job, seconds| {
            let before = [job.word(Partition).into(), job.word(State).into(), Cell::Elapsed(seconds), types(job)?];
            let mut row = used(who(job).into_iter().chain(before), job.held.times(seconds));
            row.extend([job.tres().into(), job.text(Comment).into()]);
            visit(&row)
        })
    });
    let total = used(["Total".into()].into_iter().chain(vec![Cell::None; 7]), study.total().seconds);
    Report::new(study.basis(), table.with_total([total, vec![Cell::None; 2]].concat()))
}

fn jobs_file(study: &Study) -> Table<'_> {
    Table::streamed(file_columns("JobID|JobName|User|Account|Partition|State|Elapsed|AllocTRES|Comment"), |visit| {
        study.for_each_run(|job, seconds| {
            let ([id, name, user, account], [partition, state]) =
                (who(job), [Partition, State].map(|column| job.word(column).into()));
            visit(&[
                id,
                name,
                user,
                account,
                partition,
                state,
                Cell::Elapsed(seconds),
                job.tres().into(),
                job.text(Comment).into(),
            ])
        })
    })
}

fn gpu_counts(study: &Study) -> Report<'_> {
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

fn gpu_counts_file(study: &Study) -> Table<'_> {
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
