//! The process that measures a node's jobs. Slurm and the hooks never wait for it.
//!
//! The driver and the shared folder can each hang, so each has a thread of its own, and this one only keeps the sums.

mod amd;
mod cgroup;
mod courier;
mod gauge;
mod nvidia;
mod readers;
mod run;
mod spool;

use std::fs::{File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::time::{Duration, Instant};

use self::courier::Courier;
use self::gauge::Gauge;
use self::run::Run;
use self::spool::Spool;
use super::Claims;
use super::site::Site;
use crate::syntax::time;
use crate::{Error, Result, Root, Sysroot, public_file, settings};

const LOCK: &str = "/run/gresky/sampler.lock";

/// Says a fault once, and once that it is over.
struct Complaint {
    subject: &'static str,
    say: fn(&str),
    last: Option<String>,
}

impl Complaint {
    fn about(subject: &'static str, say: fn(&str)) -> Self {
        Self { subject, say, last: None }
    }

    fn update(&mut self, fault: Option<impl ToString>) {
        let fault = fault.map(|fault| fault.to_string());
        if fault != self.last {
            (self.say)(&format!("{}: {}", self.subject, fault.as_deref().unwrap_or("works again")));
            self.last = fault;
        }
    }
}

/// Returns only if it cannot start. It may be killed at any time.
pub fn sample(node: &Sysroot, say: fn(&str)) -> Result<()> {
    let (root, site) = (&node.root, Site::read(&node.root)?);
    let no_folder = || Error::NotFound(format!("{} names no folder under `usage:`", settings::FILE));
    let (folder, _lock) = (site.folder.clone().ok_or_else(no_folder)?, lock(root)?);
    let (spool, interval) = (Spool::under(root), Duration::from_secs_f64(site.interval_seconds));
    let [mut of_disk, mut of_driver] = ["this node's disk", "the GPUs"].map(|subject| Complaint::about(subject, say));
    let saved = spool.running().map_err(|error| of_disk.update(Some(error))).unwrap_or_default();
    let (mut runs, mut gauge) = (Vec::from_iter(saved.into_iter().map(Run::from)), Gauge::start(root.clone()));
    let (courier, mut last, mut is_saved) = (Courier::start(folder, &site, spool.clone(), say), Instant::now(), true);
    loop {
        // A sample is charged only to a claim that was there both before it and after it.
        let (readings, fault) = gauge.read(run::wanted(&runs), interval.max(Duration::from_secs(2)));
        of_driver.update(fault);
        let (claims, passed) = (Claims::unlocked(root).with_gpus(), last.elapsed());
        last += passed;
        let weight = if passed > 2 * interval + Duration::from_secs(1) { interval } else { passed };
        run::advance(&mut runs, claims, readings, weight, time::now(), root);
        if !runs.is_empty() || !is_saved {
            let saved = save(&mut runs, &spool);
            is_saved = saved.is_ok();
            of_disk.update(saved.err());
        }
        // It is not waited for. What it misses now, it gets next time.
        let _ = courier.try_send(runs.iter().map(|run| run.record.clone()).collect());
        // At uneven times, so that no job's rhythm falls in step with them.
        std::thread::sleep(interval.mul_f64(0.5 + fastrand::f64()));
    }
}

/// A run that has ended stays among the running ones until it is on the disk.
fn save(runs: &mut Vec<Run>, spool: &Spool) -> Result<()> {
    let mut fault = Ok(());
    runs.retain(|run| !run.is_over() || spool.put_ended(&run.record).map_err(|error| fault = Err(error)).is_err());
    spool.put_running(runs.iter().map(|run| &run.record)).and(fault)
}

fn lock(root: &Root) -> Result<File> {
    let path = root.on_disk(LOCK);
    let failed = |source| Error::Write { path: path.clone(), source };
    path.parent().map(public_file::make_folder).transpose().map_err(failed)?;
    let file = File::options().append(true).create(true).mode(0o600).open(&path).map_err(failed)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::Failed("a sampler is already running on this node".into())),
        locked => locked.map(|()| file).map_err(|error| failed(error.into())),
    }
}
