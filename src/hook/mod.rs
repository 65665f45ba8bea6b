//! What Slurm runs on a node: the prolog and the epilog, for the C hooks, the SPANK plugin and the program alike.
//!
//! They are guests of Slurm: they end by a deadline, ask no daemon, and fail only for a GPU that is gone.

mod health;
mod job;
mod log;
mod presence;
mod remembered;

use std::time::Duration;

pub use health::drain_or_resume;
pub use job::Job;
pub use log::{Line, Log, Outcome};

use crate::deadline::now;
use crate::slurm::HookEnvironment;
use crate::usage::{Claim, Claims};
use crate::{Result, Root, Sysroot, settings, within};

/// Half of Slurm's default MessageTimeout and BatchStartTimeout.
const DEADLINE: Duration = Duration::from_secs(5);

/// Confirms that the job's GPUs are there, and writes its claim.
pub fn prolog(node: &Sysroot) -> Log {
    run("prolog", |environment, log| {
        let job = Job::learn(environment, node, true)?;
        job.notes.iter().for_each(|note| log.warn(note));
        job.lost.iter().for_each(|lost| log.fail(lost));
        if !job.lost.is_empty() {
            return Ok(());
        }
        let mut claim = job.claim;
        claim.started = claim.started.or(Some(now()));
        if !claim.gpus.is_empty() {
            claim.exporters = log.attempt(settings::exporters(&node.root)).unwrap_or_default();
        }
        add(&node.root, &claim, log)
    })
}

/// Removes the job's claim, and logs its GPUs and GPU-hours.
pub fn epilog(node: &Sysroot) -> Log {
    run("epilog", |environment, log| {
        let stored = remove(&node.root, environment, log).filter(|claim| is_of_this_run(claim, environment));
        let claim = stored.map_or_else(|| Job::learn(environment, node, false).map(|job| job.claim), Ok)?;
        let ended = environment.end_time.filter(|end| Some(*end) >= claim.started).map_or(now(), |end| end.min(now()));
        log.inform(log::summary(&claim, ended));
        Ok(())
    })
}

fn run(name: &str, work: impl FnOnce(&HookEnvironment, &mut Log) -> Result<()>) -> Log {
    let environment = HookEnvironment::read();
    let subject = environment.as_ref().map_or(name.to_owned(), |job| format!("{name} of job {}", job.job_id));
    let mut log = Log::new(subject);
    let done = environment.and_then(|environment| {
        within("given up", DEADLINE, || {
            let mut log = log.clone();
            let done = work(&environment, &mut log);
            log.attempt(done);
            log
        })
    });
    let log = log.attempt(done).unwrap_or(log);
    log.send_to_syslog();
    log
}

fn add(root: &Root, claim: &Claim, log: &mut Log) -> Result<()> {
    let claims = Claims::lock(root);
    let others = if claim.gpus.is_empty() { Vec::new() } else { claims.with_gpus() };
    let is_over = |other: &Claim| other.job_id == claim.job_id || claim.contradicts(other);
    let (over, mut running): (Vec<_>, Vec<_>) = others.into_iter().partition(is_over);
    for old in over.iter().filter(|old| old.job_id != claim.job_id) {
        log.warn(format_args!("dropped the claim of job {}, whose epilog never ran", old.job_id));
        log.attempt(claims.remove(old.job_id));
    }
    let written = claims.put(claim);
    running.extend(written.is_ok().then(|| claim.clone()));
    over.iter().chain([claim]).for_each(|changed| export(root, changed, &running, log));
    written
}

fn remove(root: &Root, environment: &HookEnvironment, log: &mut Log) -> Option<Claim> {
    let claims = Claims::lock(root);
    let claim = log.attempt(claims.get(environment.job_id)).flatten();
    log.attempt(claims.remove(environment.job_id));
    claim.inspect(|claim| {
        if claim.exporters.is_any() {
            export(root, claim, &claims.with_gpus(), log);
        }
    })
}

fn export(root: &Root, changed: &Claim, running: &[Claim], log: &mut Log) {
    changed.exporters.update(root, &changed.gpus, running).first().into_iter().for_each(|error| log.warn(error));
}

/// A claim can outlive its run, if that run's epilog could not work.
fn is_of_this_run(claim: &Claim, environment: &HookEnvironment) -> bool {
    matches!(environment.restart_count.checked_sub(claim.restart_count), Some(0 | 1))
        && environment.start_time.is_none_or(|start| claim.started == Some(start))
        && environment.node.as_ref().is_none_or(|node| *node == claim.node)
}
