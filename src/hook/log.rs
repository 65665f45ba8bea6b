//! What a hook has to say.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::os::unix::net::UnixDatagram;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::syntax::text::{printable, shortened};
use crate::usage::Claim;

/// Worse is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Outcome {
    Done,
    /// Part of the work failed. The job must run all the same.
    Incomplete,
    /// The one reason to fail a prolog.
    GpuLost,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Line {
    pub outcome: Outcome,
    /// One line, safe to print.
    pub text: String,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Log {
    subject: String,
    pub lines: Vec<Line>,
}

impl Log {
    pub(super) fn new(subject: String) -> Self {
        Self { subject, lines: Vec::new() }
    }

    /// The first of the worst lines.
    pub fn worst(&self) -> Option<&Line> {
        self.lines.iter().rev().max_by_key(|line| line.outcome)
    }

    pub fn outcome(&self) -> Outcome {
        self.worst().map_or(Outcome::Done, |line| line.outcome)
    }

    fn push(&mut self, outcome: Outcome, text: impl Display) {
        let text = printable(&format!("{}: {text}", self.subject)).replace(['\n', '\t'], " ");
        self.lines.push(Line { outcome, text: shortened(&text, 4000).into_owned() });
    }

    pub(super) fn inform(&mut self, text: impl Display) {
        self.push(Outcome::Done, text);
    }

    pub(super) fn warn(&mut self, text: impl Display) {
        self.push(Outcome::Incomplete, text);
    }

    pub(super) fn fail(&mut self, text: impl Display) {
        self.push(Outcome::GpuLost, text);
    }

    pub(super) fn attempt<T>(&mut self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.warn(error)).ok()
    }

    /// Not through syslog(3), which waits for a stuck daemon without end, and whose settings are the host program's.
    pub(super) fn send_to_syslog(&self) {
        for Line { outcome, text } in &self.lines {
            let level = match outcome {
                Outcome::Done => libc::LOG_INFO,
                Outcome::Incomplete => libc::LOG_WARNING,
                Outcome::GpuLost => libc::LOG_ERR,
            };
            let message = format!("<{}>gresky[{}]: {text}", libc::LOG_DAEMON | level, std::process::id());
            let _ = UnixDatagram::unbound().and_then(|socket| {
                socket.set_write_timeout(Some(std::time::Duration::from_millis(100)))?;
                socket.send_to(message.as_bytes(), "/dev/log")
            });
        }
    }
}

/// The epilog's line.
pub(super) fn summary(claim: &Claim, ended: i64) -> String {
    fn or_unknown(value: Option<impl ToString>) -> String {
        value.map_or("unknown".to_owned(), |value| value.to_string())
    }
    let list = |items: Vec<String>| if items.is_empty() { "none".to_owned() } else { items.join(",") };
    let mut types = BTreeMap::new();
    claim.gpus.iter().for_each(|gpu| *types.entry(gpu.model.as_deref().unwrap_or("gpu")).or_insert(0) += 1);
    let seconds = claim.started.map(|started| ended.saturating_sub(started).max(0) as u64);
    let gpu_seconds = claim.gpu_count.and_then(|gpus| if gpus == 0 { Some(0) } else { gpus.checked_mul(seconds?) });
    format!(
        "node={} uid={} restart={} gpus={} types={} devices={} seconds={} gpu_hours={}",
        claim.node,
        or_unknown(claim.uid),
        claim.restart_count,
        or_unknown(claim.gpu_count),
        list(types.iter().map(|(model, count)| format!("{model}:{count}")).collect()),
        list(claim.gpus.iter().map(|gpu| or_unknown(gpu.files.last())).collect()),
        or_unknown(seconds),
        or_unknown(gpu_seconds.map(|seconds| format!("{:.4}", seconds as f64 / 3600.0))),
    )
}
