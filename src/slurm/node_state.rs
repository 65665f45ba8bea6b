//! Asks the controller for a node's state, and changes it.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::command::{self, Running};
use crate::{Error, Result};

/// Two calls and a check must fit into the 60 seconds that Slurm gives a HealthCheckProgram.
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct NodeState {
    /// The base state and its flags, such as `IDLE` and `DRAIN`.
    pub flags: Vec<String>,
    pub hostname: Option<String>,
    /// Without the user and the time that Slurm adds.
    pub reason: Option<String>,
}

impl NodeState {
    /// From `scontrol show node`. `None` unless the text is about this node alone.
    pub fn parse(text: &str, node: &str) -> Option<Self> {
        let value = |key: &str| text.split_whitespace().find_map(|word| word.strip_prefix(key));
        let reason = text.lines().find_map(|line| line.trim_start().strip_prefix("Reason="));
        let flags = value("State=")?.split('+').map(|flag| flag.trim_end_matches(|c: char| !c.is_ascii_alphabetic()));
        (value("NodeName=")? == node).then(|| Self {
            flags: flags.map(str::to_owned).collect(),
            hostname: value("NodeHostName=").map(str::to_owned),
            reason: reason.map(|reason| reason.rsplit_once(" [").map_or(reason, |(text, _)| text).trim().to_owned()),
        })
    }

    pub fn has(&self, flag_start: &str) -> bool {
        self.flags.iter().any(|flag| flag.starts_with(flag_start))
    }
}

pub struct Controller {
    /// The slurm.conf that names it, if scontrol may not find one by itself.
    pub conf: Option<PathBuf>,
}

impl Controller {
    fn scontrol(&self, arguments: &[&str]) -> Result<String> {
        let program = command::find("scontrol").ok_or_else(|| Error::NotFound("scontrol is not in PATH".into()))?;
        let mut command = Command::new(program);
        command.args(arguments).envs(self.conf.iter().map(|conf| ("SLURM_CONF", conf)));
        let output = Running::start(&mut command, TIMEOUT).and_then(Running::output);
        output.map_err(|error| Error::Failed(format!("scontrol {}: {error}", arguments[..2].join(" "))))
    }

    pub fn node(&self, name: &str) -> Result<NodeState> {
        NodeState::parse(&self.scontrol(&["show", &format!("node={name}")])?, name)
            .ok_or_else(|| Error::Failed(format!("scontrol shows no single node {name:?}")))
    }

    pub fn drain(&self, name: &str, reason: &str) -> Result<()> {
        self.scontrol(&["update", &format!("nodename={name}"), "state=drain", &format!("reason={reason}")]).map(drop)
    }

    pub fn resume(&self, name: &str) -> Result<()> {
        self.scontrol(&["update", &format!("nodename={name}"), "state=resume"]).map(drop)
    }
}
