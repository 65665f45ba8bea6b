//! `free` and the overview beside nodetop and slmtop, on a real controller with 2,000 nodes and 20,000 jobs.

use std::process::Command;

use crate::support::cluster::Cluster;
use crate::support::{live, project};
use crate::{median, program, succeed};

/// The median CPU seconds, with those of Slurm's clients, and the peak MB of the largest process.
fn cost(cluster: &Cluster, command: &str) -> (f64, f64) {
    let line = format!("hyperfine -N --warmup=1 --runs=1 --export-json times '{command}' >&2; cat times");
    let seconds = |_| {
        let run = &serde_json::from_str::<serde_json::Value>(&cluster.run("bob", &line)).unwrap()["results"][0];
        run["user"].as_f64().unwrap() + run["system"].as_f64().unwrap()
    };
    (
        median((0..7).map(seconds)),
        cluster
            .run("bob", &format!("/usr/bin/time -f %M {command} 2>&1 >/dev/null | tail -n 1"))
            .parse::<f64>()
            .unwrap()
            / 1024.0,
    )
}

/// The nodes share one slurmd, which answers the controller; allocations need no more.
fn crowded() -> Cluster {
    let mut lines = vec![
        "MaxJobCount=30000".to_owned(),
        "SlurmdTimeout=30".into(),
        "TreeWidth=65000".into(),
        "SchedulerParameters=sched_interval=600,bf_interval=600".into(),
    ];
    for (index, model) in ["a6000", "h200", "l40s", "a100"].iter().enumerate() {
        let names = format!("n[{:04}-{:04}]", index * 500, index * 500 + 499);
        lines.push(format!(
            "NodeName={names} NodeAddr={} Port=17008 CPUs=64 RealMemory=512000 Gres=gpu:{model}:8",
            ["c01"; 500].join(",")
        ));
        lines.push(format!("PartitionName=p{index} Nodes={names}"));
    }
    let cluster = live::up("22.05", &lines);
    cluster.wait_until("the nodes answer", || cluster.run("root", "sinfo -hp p0,p1,p2,p3 -o %t") == "idle");
    for (index, user) in ["alice", "carol", "dave", "alice"].iter().enumerate() {
        cluster.run(
            user,
            &format!("seq 1750 | xargs -P2 -I@ salloc -Q --no-shell -I -p p{index} -t 600 -c8 --gres=gpu:2"),
        );
        cluster.run(user, &format!("seq 3246 | xargs -P2 -I@ sbatch -Q -H -p p{index} --gres=gpu:2 --wrap true"));
    }
    cluster.run("bob", "seq 16 | xargs -I@ salloc -Q --no-shell -I -p p0 -t 600 --gres=gpu:1");
    cluster
}

pub fn at_scale() {
    let cluster = crowded();
    std::fs::copy(program(), cluster.path("program")).unwrap();
    let mut pip = Command::new(project("build/venv/bin/pip"));
    succeed(
        pip.args(["install", "--quiet", "nodetop==0.7.0", "slmtop==0.1.0", "--target"]).arg(cluster.path("peers")),
        "",
    );
    let peer = |name: &str| format!("env PYTHONPATH=/run/lab/peers python3 /run/lab/peers/bin/{name}");
    let free = cluster.run("bob", "/run/lab/program free -p p0,p1,p2,p3");
    assert!(free.contains("1984 of 16000 GPUs"), "{free}");
    let [nodetop, slmtop] = ["nodetop status --static --all", "slmtop"].map(|command| cost(&cluster, &peer(command)));
    println!(
        "2,000 nodes, 20,000 jobs: nodetop {:.3} CPU s, {:.0} MB; slmtop {:.3} CPU s, {:.0} MB",
        nodetop.0, nodetop.1, slmtop.0, slmtop.1
    );
    for command in
        ["free", "", "gpus", "users", "partitions", "jobs", "jobs --all", "why 19000", "gpus --format prometheus"]
    {
        let (seconds, megabytes) = cost(&cluster, &format!("/run/lab/program {command}"));
        println!(
            "gresky {command}: {seconds:.3} CPU s, {megabytes:.0} MB; nodetop {:.1}x, slmtop {:.1}x",
            nodetop.0 / seconds,
            slmtop.0 / seconds
        );
    }
}
