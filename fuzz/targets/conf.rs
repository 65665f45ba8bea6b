//! slurm.conf, a form feed, and gres.conf, against the example node.

#![no_main]

use std::sync::LazyLock;

use gresky::check::{HardwareSource, Nodes, Request};
use gresky::{Root, Sysroot};

static NODE: LazyLock<Sysroot> =
    LazyLock::new(|| Sysroot::from_capture(include_str!("../../demo/gpu01.json")).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (slurm, gres) = text.split_once('\x0c').unwrap_or((include_str!("../../demo/slurm.conf"), text));
    let is_of_all = text.len() % 2 == 0;
    let mut request = Request::default();
    request.conf = Some("etc".into());
    request.conf_root = Root::with_files(&[("etc/slurm.conf", slurm), ("etc/gres.conf", gres)]);
    request.nodes = if is_of_all { Nodes::All } else { Nodes::This };
    request.hardware = if is_of_all { HardwareSource::None } else { HardwareSource::Sysroot(NODE.clone()) };
    request.slurm_version = ["20.11", "22.05", "26.05"][text.len() % 3].parse().ok();
    let _ = request.run().map(|report| (report.to_text(false), report.to_line(), report.to_json()));
});
