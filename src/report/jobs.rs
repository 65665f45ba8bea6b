//! `jobs`: a row for each run. The rows are made as they are written, and never all held.

use std::io::Write;

use super::{Kind, Report, Study, around_used, file_columns, used};
use crate::Result;
use crate::slurm::accounting::Column::{Account, Comment, JobName, Partition, State, User};
use crate::slurm::accounting::Job;
use crate::table::{Cell, Table};

pub(super) const KIND: Kind = Kind {
    name: "jobs",
    title: "Each run of each job",
    file: "jobs_detailed",
    file_has_header: false,
    columns: &[],
    is_hourly: false,
    report,
    file_table,
};

pub(super) const WHO: [(&str, &str); 4] =
    [("job_id", "Job"), ("name", "Name?"), ("login", "Login?"), ("account", "Account?")];

pub(super) fn who<'a>(job: &Job<'a>) -> [Cell<'a>; 4] {
    [job.id().into(), job.text(JobName).into(), job.word(User).into(), job.word(Account).into()]
}

/// Such as `a100:2,shard:4`.
pub(super) fn types(job: &Job) -> Result<Cell<'static>> {
    let mut text = Vec::new();
    job.for_each_holding(|holding| {
        holding.write_name(&mut text);
        let _ = write!(text, ":{},", holding.count);
    })?;
    text.pop();
    Ok(String::from_utf8_lossy(&text).into_owned().into())
}

fn report(study: &Study) -> Report<'_> {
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

fn file_table(study: &Study) -> Table<'_> {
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
