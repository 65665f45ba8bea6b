//! `gresky check`.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use gresky::Error;
use gresky::check::{HardwareSource, Nodes, Request, Verdict};
use gresky::hook::drain_or_resume;
use gresky::syntax::Version;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::output::{self, Outcome, Result};
use crate::source::Source;
use crate::{demo, duration, signals};

const ON_A_NODE: &str = "At boot, or as a health check";
const DEFAULT_TIMEOUT: u32 = 30;
const RETRY: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gresky check\n  gresky check --all-nodes --conf ./slurm\n  \
    gresky check --node gpu07 --topo topo.txt --lscpu lscpu.txt --slurm-version 24.11\n  \
    gresky check --wait 60 --drain --format line")]
pub struct Check {
    /// The folder with Slurm's files, or slurm.conf or gres.conf in it [default: where slurmd looks]
    #[arg(long, value_name = "DIR|FILE")]
    conf: Option<PathBuf>,
    /// The node to check [default: this host]
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Check every node's lines, without hardware
    #[arg(long, conflicts_with_all = ["node", "source"])]
    all_nodes: bool,
    #[command(flatten)]
    source: Source,
    /// Check the files alone
    #[arg(long, conflicts_with = "source")]
    no_hardware: bool,
    /// The release whose rules apply, such as 24.11 [default: the installed one]
    #[arg(long, value_name = "VERSION")]
    slurm_version: Option<Version>,
    /// Exit with 1 on warnings too
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Check a built-in example cluster
    #[arg(long, conflicts_with_all = ["conf", "source"])]
    demo: bool,
    /// While devices are missing, check again for up to this long
    #[arg(long, value_name = "SECONDS", default_value_t = 0, value_parser = duration::in_seconds, help_heading = ON_A_NODE)]
    wait: u32,
    /// Give up with 2 on a check that takes longer, as when a driver hangs [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = duration::timeout, help_heading = ON_A_NODE)]
    timeout: Option<u32>,
    /// Drain the node if it has a fault. If it has none, resume it, but only from a drain of ours
    #[arg(long, conflicts_with_all = ["all_nodes", "demo"], help_heading = ON_A_NODE)]
    drain: bool,
    /// Exit with 0 if there is no slurm.conf, as on a configless node's first boot
    #[arg(long, help_heading = ON_A_NODE)]
    if_configured: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Each finding with its line and its fix
    #[default]
    Text,
    Json,
    /// The worst finding on one line, for a drain reason or nhc.conf
    Line,
}

/// What one run of the check sends back from its process.
#[derive(Deserialize, Serialize)]
struct Answer {
    output: String,
    notes: Vec<String>,
    nodes: String,
    /// As a drain reason.
    fault: Option<String>,
    lacks_devices: bool,
}

impl Check {
    pub fn run(self) -> Result {
        let (request, start) = (self.request()?, Instant::now());
        let has_colour = output::has_colour();
        let answer = loop {
            let attempt = || self.answer(&request, has_colour).map_err(|error| error.to_string());
            match self.by_deadline(attempt)?.map_err(Error::Failed)? {
                None => {
                    output::note("this node has no slurm.conf yet, so nothing was checked");
                    return Ok(Outcome::Done);
                }
                Some(answer) if answer.lacks_devices && start.elapsed().as_secs() < self.wait.into() => sleep(RETRY),
                Some(answer) => break answer,
            }
        };
        answer.notes.iter().for_each(output::note);
        let printed = output::print(&answer.output);
        let drained = self.drain.then(|| drain_or_resume(&request, &answer.nodes, answer.fault.as_deref())).transpose();
        match &drained {
            Ok(done) => done.iter().flatten().for_each(output::complain),
            Err(error) => output::complain(error),
        }
        printed.map(|()| Outcome::fault_if(answer.fault.is_some() || drained.is_err()))
    }

    /// Only a process of its own outlasts a read that not even a kill can end. That slows a check by an eighth, so one
    /// that no flag marks as unattended has timers instead.
    fn by_deadline<T: Serialize + DeserializeOwned>(&self, work: impl FnOnce() -> T) -> gresky::Result<T> {
        let timeout = Duration::from_secs(self.timeout.unwrap_or(DEFAULT_TIMEOUT).into());
        if self.timeout.is_some() || self.wait > 0 || self.drain {
            return gresky::within("the check", timeout, work);
        }
        let hung = format!("gresky: the check: no answer within {timeout:?}; a GPU driver or a file system may hang\n");
        let _fuses = signals::fuses(timeout, hung).map_err(|error| Error::Failed(format!("the check: {error}")))?;
        Ok(work())
    }

    fn answer(&self, request: &Request, has_colour: bool) -> gresky::Result<Option<Answer>> {
        if self.if_configured && !request.has_files() {
            return Ok(None);
        }
        let report = request.run()?;
        let least_fault = if self.strict { Verdict::Warning } else { Verdict::Error };
        Ok(Some(Answer {
            output: match self.format {
                Format::Text => report.to_text(has_colour),
                Format::Json => report.to_json() + "\n",
                Format::Line => report.to_line() + "\n",
            },
            fault: (report.verdict >= least_fault).then(|| report.to_line()),
            lacks_devices: report.lacks_devices(),
            notes: report.notes,
            nodes: report.nodes,
        }))
    }

    fn request(&self) -> Result<Request> {
        let mut request = Request::default();
        request.conf.clone_from(&self.conf);
        request.slurm_version = self.slurm_version;
        request.hardware = self.source.open(self.demo)?;
        if self.demo {
            (request.conf, request.conf_root) = (Some(demo::CONF_FOLDER.into()), demo::conf());
        }
        if self.no_hardware {
            request.hardware = HardwareSource::None;
        }
        request.nodes = if self.all_nodes { Nodes::All } else { self.node.clone().map_or(Nodes::This, Nodes::Named) };
        Ok(request)
    }
}
