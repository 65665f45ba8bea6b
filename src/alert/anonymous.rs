//! The jobs with their users' names replaced, for a bug report.

use foldhash::HashMap;

use super::Jobs;
use crate::slurm::accounting::{ALERT_COLUMNS, Column};
use crate::table::{self, Cell, Table};

impl Jobs {
    /// The records as sacct gave them, less every name of a user or a job. `--input` reads them again.
    pub fn anonymous_records(&self) -> Table<'_> {
        use Column::*;
        let all = ALERT_COLUMNS.into_iter().filter(|column| *column != JobName).chain([Elapsed, Limit]);
        let columns: Vec<_> = all.filter(|column| self.records.dump.has(*column)).collect();
        let titles: Vec<_> = columns.iter().map(|column| (column.title(), column.title())).collect();
        Table::streamed(table::columns(&titles), move |visit| {
            let mut aliases = Aliases::default();
            self.records.for_each(|job| {
                let cell = |column: &Column| match (column, job.word(*column)) {
                    (User, name) => aliases.of(name),
                    (State, state) => state.split(|byte| *byte == b' ').next().into(),
                    (AdminComment, text) if !text.starts_with(b"JS1:") => Cell::None,
                    (_, text) => text.into(),
                };
                visit(&columns.iter().map(cell).collect::<Vec<_>>())
            })
        })
    }

    /// The jobs that were kept, as the alerts see them.
    pub fn anonymous_runs(&self) -> Table<'_> {
        let titles = "JobID|User|Cluster|Partition|State|Seconds|GPUs|Cores|Nodes|GPU-Eff|CPU-Eff|Unmeasured";
        Table::streamed(super::cells::columns(titles), move |visit| {
            let mut aliases = Aliases::default();
            self.runs.iter().try_for_each(|run| {
                let cell = |title| {
                    if title == "User" {
                        aliases.of(run.labels.user.as_bytes())
                    } else {
                        run.cell(title).unwrap_or(Cell::None)
                    }
                };
                visit(&titles.split('|').map(cell).collect::<Vec<_>>())
            })
        })
    }
}

#[derive(Default)]
struct Aliases(HashMap<Vec<u8>, usize>);

impl Aliases {
    fn of(&mut self, name: &[u8]) -> Cell<'static> {
        let next = self.0.len() + 1;
        format!("user{}", self.0.entry(name.to_owned()).or_insert(next)).into()
    }
}
