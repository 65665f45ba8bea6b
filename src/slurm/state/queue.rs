//! A job, from squeue.

use super::log_path;
use super::request::Gpus;
use crate::syntax::record::megabytes;
use crate::syntax::tres::{Kind, for_each_holding};
use crate::syntax::{Syntax, time};
use crate::{Error, Result};

/// Enough to say who holds what, and until when.
pub const HOLDING: &[&str] = &["JobID", "UserName", "NodeList", "Partition", "EndTime", "tres-alloc"];
/// For where AccountingStorageTRES has no GPUs.
pub const REQUEST: &[&str] = &[
    "NumNodes",
    "NumTasks",
    "Sockets",
    "OverSubscribe",
    "tres-per-job",
    "tres-per-node",
    "tres-per-socket",
    "tres-per-task",
];
pub const WAITING: &[&str] =
    &["JobArrayID", "State", "Reason", "PriorityLong", "StartTime", "SchedNodes", "Account", "QOS"];
pub const DETAILS: &[&str] = &[
    "ArrayJobID",
    "ArrayTaskID",
    "SubmitTime",
    "TimeLimit",
    "exit_code",
    "BatchFlag",
    "BatchHost",
    "Name",
    "WorkDir",
    "StdOut",
    "StdErr",
    "Command",
];

/// What was not asked for is empty.
#[derive(Clone, Debug, Default)]
pub struct Job {
    pub raw_id: u64,
    /// As users know it, such as `8_1`.
    pub id: String,
    pub user: String,
    pub account: String,
    pub qos: String,
    pub partition: String,
    pub state: String,
    /// A hostlist.
    pub nodes: String,
    pub node_count: u64,
    pub cpus: u64,
    /// In MB, over all nodes.
    pub memory: Option<u64>,
    /// By type, which is empty where Slurm does not say. For a job that waits, what it asks for.
    pub gpus: Vec<(String, u64)>,
    pub shards: u64,
    /// Whether it has all of its nodes' GPUs, and the TRES do not show that.
    pub has_whole_nodes: bool,
    /// For a job that waits, these are Slurm's estimates.
    pub start: Option<i64>,
    pub end: Option<i64>,
    /// Its GPUs' mean utilization so far. Slurm does not know it.
    pub efficiency: Option<f64>,
    pub more: Option<Box<More>>,
}

#[derive(Clone, Debug, Default)]
pub struct More {
    pub name: String,
    pub reason: String,
    pub priority: u64,
    /// The hostlist that the scheduler has in mind.
    pub planned_nodes: String,
    pub submitted: Option<i64>,
    pub limit: Option<i64>,
    /// As `status:signal`.
    pub exit: String,
    pub folder: String,
    pub command: Option<String>,
    pub stdout: Option<String>,
    pub stderr: Option<String>,
}

impl Job {
    /// Each field ends with `gap`, and each job with `end` in its place.
    pub(super) fn list(text: &str, fields: &[&str], gap: &str, end: &str) -> Result<Vec<Self>> {
        let (finder, mut cells) = (memchr::memmem::Finder::new(gap), Vec::new());
        let places: foldhash::HashMap<_, _> = fields.iter().copied().zip(0..).collect();
        let mut read = |row: &str| {
            let mut start = 0;
            cells.clear();
            cells.extend(
                finder
                    .find_iter(row.as_bytes())
                    .chain([row.len()])
                    .map(|at| std::mem::replace(&mut start, at + gap.len())..at),
            );
            if cells.len() != fields.len() {
                return Err(Error::Failed(format!(
                    "squeue gave {} fields where {} were asked for",
                    cells.len(),
                    fields.len()
                )));
            }
            let cell = |field: &str| places.get(field).map(|at: &usize| &row[cells[*at].clone()]);
            Self::read(|field| cell(field).filter(|cell| !matches!(*cell, "" | "N/A" | "(null)" | "n/a")))
        };
        text.split(end).map(str::trim_start).filter(|row| !row.is_empty()).map(&mut read).collect()
    }

    fn read<'a>(cell: impl Fn(&str) -> Option<&'a str>) -> Result<Self> {
        let (text, number) = (
            |field| cell(field).unwrap_or_default().to_owned(),
            |field| cell(field)?.split('-').next()?.parse::<u64>().ok(),
        );
        let time = |field| Some(time::read(cell(field)?.as_bytes())??.first);
        let tres = cell("tres-alloc").unwrap_or_default();
        let amount = |name: &str| tres.split(',').find_map(|entry| entry.strip_prefix(name));
        let count = |name| crate::syntax::amount::count(amount(name)?.as_bytes());
        let mut job = Self {
            raw_id: number("JobID").ok_or_else(|| Error::Failed("squeue gave a job with no id".into()))?,
            id: cell("JobArrayID").or(cell("JobID")).unwrap_or_default().to_owned(),
            user: text("UserName"),
            account: text("Account"),
            qos: text("QOS"),
            partition: text("Partition"),
            state: cell("State").unwrap_or("RUNNING").to_owned(),
            nodes: text("NodeList"),
            node_count: number("NumNodes").or(count("node=")).unwrap_or(1).max(1),
            cpus: count("cpu=").unwrap_or(0),
            memory: amount("mem=").and_then(megabytes),
            start: time("StartTime"),
            end: time("EndTime"),
            ..Self::default()
        };
        for_each_holding(tres.as_bytes(), Syntax::Tres, |held| match held.kind {
            Kind::Whole | Kind::Mig => job.gpus.push((String::from_utf8_lossy(held.model).into_owned(), held.count)),
            Kind::Shard => job.shards += held.count,
            Kind::Mps => {}
        })?;
        if job.gpus.iter().all(|(model, _)| model.is_empty()) {
            let asked = Gpus::read(["tres-per-node", "tres-per-job", "tres-per-task", "tres-per-socket"].map(&cell));
            job.has_whole_nodes = job.gpus.is_empty() && cell("OverSubscribe") == Some("NO") && !job.nodes.is_empty();
            let total = |gpus: &Gpus| {
                gpus.total(job.node_count, number("NumTasks").unwrap_or(1), number("Sockets").unwrap_or(1))
            };
            let asked: Vec<_> =
                asked.iter().map(|gpus| (gpus.model.clone().unwrap_or_default(), total(gpus))).collect();
            // The request names a type that is not accounted, if it comes to the same number.
            if job.gpus.is_empty() || job.gpu_count() == asked.iter().map(|(_, count)| count).sum::<u64>() {
                job.gpus = asked;
            }
        }
        if cell("State").is_some() {
            let path = |field| {
                cell(field).filter(|_| cell("BatchFlag") != Some("0")).map(|pattern| output_path(pattern, &cell))
            };
            let status = number("exit_code").map(|status| format!("{}:{}", status >> 8 & 0xff, status & 0x7f));
            job.more = Some(Box::new(More {
                name: text("Name"),
                reason: cell("Reason").filter(|reason| *reason != "None").unwrap_or_default().to_owned(),
                priority: number("PriorityLong").unwrap_or(0),
                planned_nodes: text("SchedNodes"),
                submitted: time("SubmitTime"),
                limit: cell("TimeLimit").and_then(|limit| time::duration(limit.as_bytes())),
                exit: status.unwrap_or(text("exit_code")),
                folder: text("WorkDir"),
                command: cell("Command").map(str::to_owned),
                stdout: path("StdOut"),
                stderr: path("StdErr").or(path("StdOut")),
            }));
        }
        Ok(job)
    }

    pub fn more(&self) -> &More {
        static NOTHING: once_cell::sync::Lazy<More> = once_cell::sync::Lazy::new(More::default);
        self.more.as_deref().unwrap_or(&NOTHING)
    }

    pub fn gpu_count(&self) -> u64 {
        self.gpus.iter().map(|(_, count)| count).sum()
    }

    /// Such as `2x h200`.
    pub fn gpu_label(&self) -> String {
        let each =
            self.gpus.iter().map(|(model, count)| format!("{count}x {}", if model.is_empty() { "gpu" } else { model }));
        let label =
            each.chain((self.shards > 0).then(|| format!("{}x shard", self.shards))).collect::<Vec<_>>().join(", ");
        if label.is_empty() { "-".into() } else { label }
    }

    pub fn is_in(&self, partitions: &[String]) -> bool {
        overlaps(&self.partition, partitions)
    }

    pub fn is_pending(&self) -> bool {
        self.state == "PENDING"
    }

    /// Whether it holds its GPUs.
    pub fn is_running(&self) -> bool {
        matches!(&*self.state, "RUNNING" | "CONFIGURING" | "SUSPENDED" | "STOPPED" | "SIGNALING" | "RESIZING")
    }

    pub fn is_over(&self) -> bool {
        let ends = [
            "COMPLETED",
            "CANCELLED",
            "FAILED",
            "TIMEOUT",
            "NODE_FAIL",
            "PREEMPTED",
            "BOOT_FAIL",
            "DEADLINE",
            "OUT_OF_MEMORY",
        ];
        ends.contains(&&*self.state)
    }
}

/// Whether a job's list of partitions has one of these. No partitions is all.
pub fn overlaps(list: &str, partitions: &[String]) -> bool {
    partitions.is_empty() || list.split(',').any(|name| partitions.iter().any(|own| own == name))
}

fn output_path<'a>(pattern: &str, cell: &impl Fn(&str) -> Option<&'a str>) -> String {
    const NO_TASK: &str = "4294967294";
    let (array, task) = (cell("ArrayJobID"), cell("ArrayTaskID"));
    let is_many = task.is_some_and(|task| task.parse::<u64>().is_err());
    let folder = cell("WorkDir").unwrap_or_default();
    log_path::expand(pattern, folder, |letter| match letter {
        'j' | 'J' => cell("JobID").filter(|_| !is_many),
        'A' => array.or(cell("JobID")),
        'a' => task.or(Some(NO_TASK)).filter(|_| !is_many),
        'b' => task.or(Some(NO_TASK)).filter(|_| !is_many).map(|task| &task[task.len() - 1..]),
        'x' => cell("Name"),
        'u' => cell("UserName"),
        'N' => cell("BatchHost"),
        'n' | 't' => Some("0"),
        's' => Some("batch"),
        _ => None,
    })
}
