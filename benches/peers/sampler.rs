//! What the sampler costs with its default settings, for 8 jobs on 8 GPUs of the stand-in for NVML.

use std::process::Command;
use std::time::Duration;

use crate::program;
use crate::support::node::{Node, nvidia};
use crate::support::{list, read};

const SECONDS: u64 = 60;

pub fn cost() {
    let mut node = Node::new("readers: everyone");
    for gpu in 0..8 {
        let cgroup = format!("sys/fs/cgroup/system.slice/slurmstepd.scope/job_{gpu}");
        node.put(&format!("{cgroup}/cpu.stat"), "usage_usec 1000");
        node.put(&format!("{cgroup}/memory.stat"), "anon 1000");
        node.put(&format!("nvml/GPU-{gpu}"), "20 80");
        node.claim(gpu.into(), &[nvidia(gpu, &gpu.to_string())]);
    }
    node.start(Command::new(program()));
    std::thread::sleep(Duration::from_secs(SECONDS));
    let process = format!("/proc/{}", node.sampler.as_ref().unwrap().id());
    let first_number = |text: &str| text.split_whitespace().next().unwrap().parse::<f64>().unwrap();
    let nanoseconds: f64 =
        list(format!("{process}/task")).iter().map(|task| first_number(&read(task.join("schedstat")))).sum();
    let megabytes = first_number(read(format!("{process}/status")).split_once("VmHWM:").unwrap().1) / 1024.0;
    let records = node.records("var/lib/gresky/usage/running.tsv");
    assert!(records.len() == 8 && records.iter().all(|record| first_number(&record[9]) > 800.0 * SECONDS as f64));
    println!("sample, 8 GPUs, {SECONDS} s: {:.3}% of a core, {megabytes:.1} MB", nanoseconds / 1e7 / SECONDS as f64);
}
