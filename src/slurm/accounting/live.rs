//! Asks slurmdbd, through sacct and sacctmgr.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::columns::{Column, format_of};
use super::dump::{Dump, scratch_error};
use super::listings::{Association, Event, Listings, Reservation};
use super::records::Records;
use crate::slurm::Config;
use crate::slurm::command::{self, Running, secret_delimiter};
use crate::syntax::Version;
use crate::syntax::time::{self, Stamp};
use crate::{Error, Result};

const LISTING_TIMEOUT: Duration = Duration::from_secs(600);
const SLICE_TIMEOUT: Duration = Duration::from_secs(4 * 3600);
/// The controller's answer only sharpens a note, so it is not waited for long.
const SQUEUE_TIMEOUT: Duration = Duration::from_secs(2);

/// An id comes first: no line of a name or a comment can then pass for the start of a row.
const COLUMNS: [Column; 14] = {
    use Column::*;
    [
        JobIdRaw,
        JobId,
        Cluster,
        AssocId,
        Account,
        User,
        Partition,
        State,
        Start,
        End,
        ReservationId,
        AllocTres,
        JobName,
        Comment,
    ]
};
/// sacct asks slurmdbd for more to print these.
const BILL_COLUMNS: [Column; 3] = [Column::Qos, Column::WcKey, Column::AdminComment];

pub const ALERT_COLUMNS: [Column; 19] = {
    use Column::*;
    [
        JobId,
        JobIdRaw,
        User,
        Cluster,
        Account,
        Partition,
        ElapsedRaw,
        LimitRaw,
        Nodes,
        Cpus,
        AllocTres,
        Submit,
        Eligible,
        Start,
        End,
        Qos,
        State,
        AdminComment,
        JobName,
    ]
};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose<'a> {
    Report,
    Bill,
    /// Only the last run of a requeued job, which is the one that Jobstats describes.
    Alert {
        partitions: &'a [String],
    },
}

type List<T> = Result<Vec<T>>;

pub struct Query<'a> {
    pub window: Range<i64>,
    pub now: i64,
    pub cluster: Option<&'a str>,
    /// The users and accounts that the result is for, if not all.
    pub users: &'a [String],
    pub accounts: &'a [String],
    /// The most seconds that one call of sacct covers.
    pub slice: i64,
    pub purpose: Purpose<'a>,
}

pub struct Live {
    pub records: Records,
    pub listings: Listings,
    pub version: Option<Version>,
    /// The jobs that the controller knows, if it answered.
    pub known_jobs: Option<HashSet<u64>>,
    pub notes: Vec<String>,
}

impl Config {
    /// How far back the job records go, at the least.
    fn job_lifetime(&self) -> Option<i64> {
        let (count, unit) = self.value("PurgeJobAfter").split_once(' ')?;
        let units = [("hour", 3600), ("day", 86_400), ("month", 28 * 86_400)];
        count.parse::<i64>().ok()?.checked_mul(units.iter().find(|(name, _)| unit.starts_with(name))?.1)
    }
}

fn program(name: &str) -> Result<Command> {
    let missing = || {
        Error::NotFound(format!("{name} is not in PATH; run this on the cluster, or give saved output with --input"))
    };
    command::client(name).ok_or_else(missing)
}

fn failed(what: &str) -> impl Fn(std::io::Error) -> Error {
    move |error| {
        Error::Failed(format!(
            "{what} failed: {error}; nothing was counted. Check that slurmdbd is up, and run it by hand"
        ))
    }
}

/// Starts at once. The closure waits for the answer.
fn sacctmgr(arguments: &[&str]) -> Result<impl FnOnce() -> Result<String> + use<>> {
    let what = format!("sacctmgr show {}", arguments[0]);
    let running = Running::start(program("sacctmgr")?.args(["-P", "show"]).args(arguments), LISTING_TIMEOUT)
        .map_err(failed(&what))?;
    Ok(move || running.output().map_err(failed(&what)))
}

/// An empty dump, and what makes a call of sacct whose rows it can take.
fn sacct(columns: &[Column], cluster: Option<&str>) -> Result<(Dump, impl Fn() -> Result<Command> + use<>)> {
    let titles: Vec<_> = columns.iter().map(|column| column.title()).chain([""]).collect();
    let (delimiter, file) = (secret_delimiter(), tempfile::tempfile().map_err(scratch_error)?);
    let mut dump = Dump::new("sacct".into(), file, &titles, delimiter.as_bytes());
    (dump.has_own_lines, dump.layout.is_exact) = (false, true);
    let options = [
        format!("--format={}", format_of(columns)),
        format!("--delimiter={delimiter}"),
        cluster.map_or("--local".to_owned(), |cluster| format!("--clusters={cluster}")),
    ];
    Ok((dump, move || {
        let mut sacct = program("sacct")?;
        sacct.args(["--allusers", "--allocations", "--noheader", "--parsable"]).args(&options);
        Ok(sacct)
    }))
}

impl Query<'_> {
    /// `progress` gets the slice that is being fetched, and how many there are.
    pub fn run(&self, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Live> {
        let (config, tres) = (sacctmgr(&["config"])?, sacctmgr(&["tres", "format=Type,Name"])?);
        // All at once, in the hope that the configuration forbids none of it.
        let (records, listings, known_jobs) = std::thread::scope(|scope| {
            let (listings, known_jobs) = (scope.spawn(|| self.listings()), scope.spawn(|| self.known_jobs()));
            (self.records(self.slice, progress), listings.join(), known_jobs.join())
        });
        let config = Config::parse(&config()?);
        if !tres()?.lines().any(|line| line == "gres|gpu") {
            return Err(Error::NotFound(
                "slurmdbd does not account GPUs, so its records have none; add gres/gpu to AccountingStorageTRES in slurm.conf".into(),
            ));
        }
        let mut notes = Vec::new();
        let is_limited = self.is_limited(&config)?;
        if config.job_lifetime().is_some_and(|lifetime| self.window.start < self.now - lifetime) {
            let after = config.value("PurgeJobAfter");
            notes.push(format!(
                "slurmdbd purges jobs after {after}, so those from {} on may be missing",
                Stamp(self.window.start)
            ));
        }
        let widest = time::duration(config.value("MaxQueryTimeRange").as_bytes()).filter(|seconds| *seconds > 0);
        let records = match widest.filter(|widest| *widest < self.slice && records.is_err()) {
            Some(widest) => self.records(widest, progress)?,
            None => records?,
        };
        let (associations, events, reservations) = listings.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        // A hidden list fails, or is cut short. Down time and idle time can be worked out only from everyone's jobs.
        let is_open = |parts: &[&str]| !is_limited || !parts.iter().any(|part| config.hides(part));
        let listings = Listings {
            associations: is_open(&["user", "account"]).then_some(associations).transpose()?,
            events: is_open(&["event", "jobs"]).then_some(events).transpose()?,
            reservations: is_open(&["reservation", "jobs", "user", "account"]).then_some(reservations).transpose()?,
        };
        if listings.events.is_none() || listings.reservations.is_none() {
            notes.push(format!(
                "slurmdbd has PrivateData={}, which hides part of its data from you",
                config.value("PrivateData")
            ));
        }
        let version = config.value("SLURMDBD_VERSION").parse().ok();
        Ok(Live { records, listings, version, known_jobs: known_jobs.ok().flatten(), notes })
    }

    /// The jobs alone.
    pub fn jobs(&self) -> Result<Records> {
        if !nix::unistd::getuid().is_root() {
            self.is_limited(&Config::parse(&sacctmgr(&["config"])?()?))?;
        }
        self.records(self.slice, &|_, _| {})
    }

    /// Whether PrivateData applies to this user. Fails if it hides jobs that are asked for.
    fn is_limited(&self, config: &Config) -> Result<bool> {
        let uid = nix::unistd::getuid();
        let is_slurm = config.value("SlurmUser").ends_with(&format!("({uid})"));
        if matches!(config.value("PrivateData"), "" | "none") || uid.is_root() || is_slurm {
            return Ok(false);
        }
        let name = nix::unistd::User::from_uid(uid).ok().flatten().map_or(uid.to_string(), |user| user.name);
        let shown = sacctmgr(&["user", &format!("name={name}"), "withcoord", "format=AdminLevel,Coordinators"])?()?;
        let (level, coordinated) = shown.lines().nth(1).and_then(|line| line.split_once('|')).unwrap_or_default();
        let is_own = (!self.users.is_empty() && self.users.iter().all(|user| *user == name))
            || (!self.accounts.is_empty()
                && self.accounts.iter().all(|account| coordinated.split(',').any(|own| own == account)));
        match level {
            "Operator" | "Administrator" => Ok(false),
            _ if is_own || !config.hides("jobs") => Ok(true),
            _ => Err(Error::Failed(format!(
                "slurmdbd has PrivateData=jobs, so sacct would hide other users' jobs from you; run this as root or as \
                 an operator{}",
                match self.purpose {
                    Purpose::Alert { .. } => String::new(),
                    _ => format!(", or ask for your own with --user {name}, or for an --account that you coordinate"),
                }
            ))),
        }
    }

    /// The last run of one job, or of each member of an array.
    pub fn job(id: &str, cluster: Option<&str>, now: i64) -> Result<Records> {
        let (dump, sacct) = sacct(&ALERT_COLUMNS, cluster)?;
        Running::save(sacct()?.arg(format!("--jobs={id}")), &dump.file, LISTING_TIMEOUT).map_err(failed("sacct"))?;
        Ok(Records::new(dump, Vec::new(), now))
    }

    fn records(&self, slice: i64, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Records> {
        let Range { start, end } = self.window;
        let starts: Vec<_> = (start..end).step_by(slice as usize).collect();
        let (columns, selection) = match self.purpose {
            Purpose::Report => (COLUMNS.to_vec(), Some("--duplicates".to_owned())),
            Purpose::Bill => ([&COLUMNS[..], &BILL_COLUMNS].concat(), Some("--duplicates".to_owned())),
            Purpose::Alert { partitions } => (
                ALERT_COLUMNS.to_vec(),
                (!partitions.is_empty()).then(|| format!("--partition={}", partitions.join(","))),
            ),
        };
        let ((dump, sacct), mut slices) = (sacct(&columns, self.cluster)?, Vec::new());
        for (index, from) in starts.iter().enumerate() {
            progress(index, starts.len());
            let (to, mut sacct) = (end.min(from + slice), sacct()?);
            sacct.args([format!("--starttime=uts{from}"), format!("--endtime=uts{to}")]).args(&selection);
            Running::save(&mut sacct, &dump.file, SLICE_TIMEOUT).map_err(failed("sacct"))?;
            let length = dump.file.metadata().map_err(scratch_error)?.len();
            slices.push((length, if index == 0 { i64::MIN } else { *from }..if to == end { i64::MAX } else { to }));
        }
        Ok(Records::new(dump, slices, self.now))
    }

    fn listings(&self) -> (List<Association>, List<Event>, List<Reservation>) {
        let (start, end) = (format!("Start=uts{}", self.window.start), format!("End=uts{}", self.window.end));
        let cluster = self.cluster.map(|cluster| format!("Clusters={cluster}"));
        let list = |arguments: &[&str], format: &str| {
            let format = format!("format={format}");
            let text = sacctmgr(&[arguments, &[&format], cluster.as_deref().as_slice()].concat())?()?;
            Dump::read(Path::new(&format!("sacctmgr show {}", arguments[0])), text.as_bytes())
        };
        (
            list(&["assoc", "WithDeleted"], Association::FORMAT).and_then(|dump| Association::list(&dump)),
            list(&["event", &start, &end], Event::FORMAT).and_then(|dump| Event::list(&dump)),
            list(&["reservation", &start, &end], Reservation::FORMAT).and_then(|dump| Reservation::list(&dump)),
        )
    }

    fn known_jobs(&self) -> Option<HashSet<u64>> {
        let mut squeue = program("squeue").ok()?;
        squeue.args(["--noheader", "--all", "--states=R,S,CG,CF,ST,RS,SI,SO,CD,F,CA,TO,OOM,PR,NF", "--format=%A"]);
        squeue.args(self.cluster.map(|cluster| format!("--clusters={cluster}")));
        let listed = Running::start(&mut squeue, SQUEUE_TIMEOUT).and_then(Running::output).ok()?;
        Some(listed.lines().filter_map(|id| id.trim().parse().ok()).collect())
    }
}

/// A user's name as sreport shows it.
pub fn proper_name(login: &str) -> Option<String> {
    let user = nix::unistd::User::from_name(login).ok()??;
    Some(user.gecos.to_string_lossy().split(',').next()?.to_owned())
}
