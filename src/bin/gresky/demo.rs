//! The example cluster of `--demo`.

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
