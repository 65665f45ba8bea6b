//! The example cluster of `--demo`.

use std::path::Path;

use gresky::report::{Billing, Dump, Saved, Window};
use gresky::{Result, Root, Sysroot};

use crate::output;

pub const CONF_FOLDER: &str = "demo";

pub fn conf() -> Root {
    Root::with_files(&[
        ("demo/slurm.conf", include_str!("../../../demo/slurm.conf")),
        ("demo/gres.conf", include_str!("../../../demo/gres.conf")),
        ("demo/cgroup.conf", include_str!("../../../demo/cgroup.conf")),
    ])
}

pub fn node() -> Result<Sysroot> {
    output::note("this is the built-in example cluster, not this machine");
    Sysroot::from_capture(include_str!("../../../demo/gpu01.json"))
}

pub fn jobs() -> Result<Dump> {
    output::note("this is the built-in example month, not this cluster");
    Dump::read(Path::new(CONF_FOLDER), include_str!("../../../demo/sacct.txt").as_bytes())
}

pub const MEASURED_JOB: &str = "1004";

pub const USER: &str = "bob";
pub const NOW: i64 = 1_796_133_600;
pub const CLUSTER: &str = include_str!("../../../demo/scontrol.txt");
pub const QUEUE: &str = include_str!("../../../demo/squeue.txt");

pub const ALERTS: &str = "demo/config.yaml";

/// The alerts' configuration, or the one template that it names.
pub fn alert_file(path: &Path) -> Result<String> {
    let (config, template) =
        (include_str!("../../../demo/config.yaml"), include_str!("../../../demo/low_gpu_efficiency.txt"));
    Ok(if path == Path::new(ALERTS) { config } else { template }.to_owned())
}

/// With the window that it is for: November 2026, in UTC.
pub fn accounting() -> Result<(Saved, Window)> {
    let read = |text: &str| Dump::read(Path::new(CONF_FOLDER), text.as_bytes());
    let saved = Saved {
        jobs: jobs()?,
        associations: Some(read(include_str!("../../../demo/assoc.txt"))?),
        events: Some(read(include_str!("../../../demo/events.txt"))?),
        reservations: None,
        slurm_version: None,
    };
    Ok((saved, Window { start: 1_793_491_200, end: 1_796_083_200 }))
}

pub fn billing() -> Result<Billing> {
    Billing::parse(include_str!("../../../demo/gresky.yaml"), "demo/gresky.yaml")
}
