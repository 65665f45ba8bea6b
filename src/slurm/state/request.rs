//! What a job asks for, from `scontrol show job`.

use std::sync::Arc;

use foldhash::HashSet;

use crate::syntax::Syntax;
use crate::syntax::record::{Record, megabytes, records, without_id};
use crate::{Error, Hostlist, Result, Tres};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Per {
    #[default]
    Node,
    Job,
    Task,
    Socket,
}

#[derive(Clone, Debug, Default)]
pub struct Gpus {
    /// `None` is any.
    pub model: Option<String>,
    pub count: u64,
    pub per: Per,
}

/// In MB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memory {
    /// 0 is all that it has.
    PerNode(u64),
    PerCpu(u64),
    PerGpu(u64),
    /// The site's for each CPU, up to 1 GB.
    Little,
}

/// The part of a job that decides whether it fits.
#[derive(Clone, Debug)]
pub struct Demand {
    pub partitions: Vec<String>,
    pub account: Option<String>,
    pub qos: Option<String>,
    pub reservation: Option<String>,
    /// `None` is no limit.
    pub seconds: Option<i64>,
    pub gpus: Vec<Gpus>,
    pub other_gres: Vec<String>,
    pub memory: Memory,
    pub cpus: u64,
    pub cpus_per_node: u64,
    pub tasks: u64,
    pub sockets: u64,
    pub min_nodes: u64,
    pub max_nodes: u64,
    pub features: String,
    /// These two are shared, as a job may list thousands, and `why` tries many copies of it.
    pub required_nodes: Arc<HashSet<String>>,
    pub excluded_nodes: Arc<HashSet<String>>,
    pub is_exclusive: bool,
}

pub struct Request {
    pub raw_id: u64,
    /// As `scontrol update` takes it.
    pub id: String,
    pub name: String,
    pub user: String,
    pub state: String,
    /// Slurm's.
    pub reason: String,
    pub priority: u64,
    pub dependency: Option<String>,
    pub eligible: Option<i64>,
    pub start: Option<i64>,
    pub throttle: Option<u64>,
    /// Its options that rule nodes out in ways that cannot be seen from outside.
    pub unseen: Vec<&'static str>,
    /// How this Slurm starts a GRES: `gres/`, `gres:` or nothing.
    pub gres_prefix: &'static str,
    pub demand: Demand,
}

impl Gpus {
    /// From the requests in the order of [`Per`]. The one that binds a job's number comes first, and alone.
    pub(super) fn read(requests: [Option<&str>; 4]) -> Vec<Self> {
        let of = |(text, per): (Option<&str>, Per)| {
            let entries = Tres::parse(text?, Syntax::Gres).ok()?.entries.into_iter();
            let gpus = entries.filter(|entry| entry.name == "gres/gpu" && entry.value > 0);
            Some(
                gpus.map(|entry| Self { model: entry.model, count: entry.value.min(1 << 24), per }).collect::<Vec<_>>(),
            )
        };
        let each = requests.into_iter().zip([Per::Node, Per::Job, Per::Task, Per::Socket]);
        each.filter_map(of).find(|gpus| !gpus.is_empty()).unwrap_or_default()
    }

    pub fn total(&self, nodes: u64, tasks: u64, sockets: u64) -> u64 {
        self.count.saturating_mul([nodes, 1, tasks, nodes.saturating_mul(sockets)][self.per as usize])
    }

    pub fn suits(&self, model: &str) -> bool {
        self.model.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(model))
    }
}

/// The smallest job that is of use: one GPU and one CPU for ten minutes.
impl Default for Demand {
    fn default() -> Self {
        Self {
            partitions: Vec::new(),
            account: None,
            qos: None,
            reservation: None,
            seconds: Some(600),
            gpus: vec![Gpus { count: 1, ..Gpus::default() }],
            other_gres: Vec::new(),
            memory: Memory::Little,
            cpus: 1,
            cpus_per_node: 1,
            tasks: 1,
            sockets: 1,
            min_nodes: 1,
            max_nodes: 1,
            features: String::new(),
            required_nodes: Arc::default(),
            excluded_nodes: Arc::default(),
            is_exclusive: false,
        }
    }
}

impl Demand {
    pub fn total(&self, gpus: &Gpus) -> u64 {
        gpus.total(self.min_nodes, self.tasks, self.sockets)
    }

    pub fn gpu_count(&self) -> u64 {
        self.gpus.iter().fold(0, |sum, gpus| sum.saturating_add(self.total(gpus)))
    }

    /// With its GPUs on as many nodes as it takes.
    #[must_use]
    pub fn spread(self) -> Self {
        let gpus = self.gpus.iter().map(|gpus| Gpus { per: Per::Job, ..gpus.clone() }).collect();
        Self { max_nodes: self.gpu_count(), gpus, ..self }
    }

    fn read(record: &Record) -> Result<Self> {
        let owned = |key| record.get(key).map(str::to_owned);
        let count = |text: &str| crate::syntax::amount::count(text.as_bytes()).map(|count| count.clamp(1, 1 << 24));
        let range = |key| record.get(key).map_or(Vec::new(), |range| range.split('-').filter_map(count).collect());
        let (least, nodes) = (|key| range(key).first().copied().unwrap_or(1), range("NumNodes"));
        let hosts = |key| Ok::<_, Error>(Hostlist::parse(record.get(key).unwrap_or_default())?.expand());
        let requests = ["TresPerNode", "TresPerJob", "TresPerTask", "TresPerSocket"].map(|key| record.get(key));
        let (gpus, size) = (Gpus::read(requests), |key| megabytes(record.get(key)?.rsplit([':', '=']).next()?));
        let others = requests
            .iter()
            .flatten()
            .filter_map(|text| Tres::parse(text, Syntax::Gres).ok())
            .flat_map(|tres| tres.entries);
        let mut demand = Self {
            partitions: record.list("Partition"),
            account: owned("Account"),
            qos: owned("QOS"),
            reservation: owned("Reservation"),
            // The scheduler may cut the limit down to TimeMin.
            seconds: record.duration("TimeMin").or(record.duration("TimeLimit")),
            other_gres: others
                .filter_map(|entry| Some(entry.name.strip_prefix("gres/").filter(|name| *name != "gpu")?.to_owned()))
                .collect(),
            memory: (size("MemPerTres").map(Memory::PerGpu).or(size("MinMemoryCPU").map(Memory::PerCpu)))
                .unwrap_or(Memory::PerNode(size("MinMemoryNode").unwrap_or(1))),
            cpus: least("NumCPUs"),
            cpus_per_node: least("MinCPUsNode").max(least("CPUs/Task")),
            tasks: least("NumTasks"),
            sockets: least("Socks/Node"),
            min_nodes: least("NumNodes"),
            max_nodes: 0,
            features: owned("Features").unwrap_or_default(),
            required_nodes: Arc::new(HashSet::from_iter(hosts("ReqNodeList")?)),
            excluded_nodes: Arc::new(HashSet::from_iter(hosts("ExcNodeList")?)),
            is_exclusive: record
                .get("Exclusive")
                .map_or(record.get("OverSubscribe") == Some("NO"), |kind| kind == "NODE"),
            gpus,
        };
        let spread = demand.gpus.iter().filter(|gpus| gpus.per == Per::Job).map(|gpus| gpus.count);
        demand.max_nodes = nodes.get(1).copied().unwrap_or(spread.fold(demand.tasks, u64::max)).max(demand.min_nodes);
        demand.cpus = demand.cpus.max(size("CpusPerTres").unwrap_or(0).saturating_mul(demand.gpu_count()));
        Ok(demand)
    }
}

impl Request {
    /// Of an array or a heterogeneous job, a part that waits comes first. With no id, the text must have one job.
    pub fn find(text: &str, id: Option<&str>) -> Result<Self> {
        let mut found: Vec<_> = records(text, "JobId").filter(|record| record.has("JobState")).collect();
        let is_asked = |record: &Record, id: &str| {
            let (leader, part) = id.split_once(['_', '+']).unzip();
            let is_part = |key| {
                record.get(key).is_some_and(|own| part.is_none_or(|part| own == part || own.parse::<u64>().is_err()))
            };
            record.get("JobId") == Some(id)
                || [("ArrayJobId", "ArrayTaskId"), ("HetJobId", "HetJobOffset")]
                    .iter()
                    .any(|(head, key)| record.get(head) == leader.or(Some(id)) && is_part(key))
        };
        found.retain(|record| id.is_none_or(|id| is_asked(record, id)));
        if id.is_none() && found.len() > 1 {
            return Err(Error::Ambiguous(format!("there are {} jobs; name one", found.len())));
        }
        let exact = |record: &&Record| {
            id.and_then(|id| id.split_once('_')).is_some_and(|(_, task)| record.get("ArrayTaskId") == Some(task))
        };
        let record = found
            .iter()
            .find(exact)
            .or(found.iter().find(|record| record.get("JobState") == Some("PENDING")))
            .or(found.first());
        let missing = || {
            Error::Parse(format!(
                "there is no job{}; save the output of scontrol show job",
                id.map_or(String::new(), |id| format!(" {id}"))
            ))
        };
        Self::read(record.ok_or_else(missing)?)
    }

    fn read(record: &Record) -> Result<Self> {
        let text = |key| record.get(key).unwrap_or_default().to_owned();
        let unseen = [
            ("--gres-flags=enforce-binding", record.is_yes("GresEnforceBind")),
            ("--contiguous", record.number("Contiguous") == Some(1)),
            ("--switches", record.has("Switches")),
            ("--licenses", record.get("Licenses").is_some()),
            ("--tmp", record.number("MinTmpDiskNode").is_some_and(|size| size > 0)),
            ("--exclusive=user", record.get("OverSubscribe") == Some("USER")),
        ];
        let task = record.get("ArrayTaskId").filter(|task| task.parse::<u64>().is_ok());
        Ok(Self {
            raw_id: record
                .number("JobId")
                .ok_or_else(|| Error::Parse(format!("line {}: JobId is not a number", record.line)))?,
            id: record.get("ArrayJobId").zip(task).map_or(text("JobId"), |(array, task)| format!("{array}_{task}")),
            name: text("JobName"),
            user: without_id(&text("UserId")).to_owned(),
            state: text("JobState"),
            reason: text("Reason").replace(",_", ", ").replace('_', " "),
            priority: record.number("Priority").unwrap_or(1),
            dependency: record.get("Dependency").map(str::to_owned),
            eligible: record.time("EligibleTime"),
            start: record.time("StartTime"),
            throttle: record.number("ArrayTaskThrottle"),
            unseen: unseen.into_iter().filter_map(|(option, is_set)| is_set.then_some(option)).collect(),
            gres_prefix: ["gres/", "gres:"]
                .into_iter()
                .find(|prefix| record.text.contains(&format!("={prefix}gpu")))
                .unwrap_or(""),
            demand: Demand::read(record)?,
        })
    }
}
