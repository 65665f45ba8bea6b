//! Times each feature beside its peer. `make bench` sets up what this needs. Arguments pick parts by name.

mod alerts;
mod dashboard;
mod reports;
mod sampler;

#[path = "../../tests/suite/support/mod.rs"]
pub mod support;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use serde_json::Value;
use support::machine::Machine;
use support::site::{SETTINGS, Site};
use support::{Run, project, sandbox, write};

fn main() {
    let parts: [(&str, fn()); 11] = [
        ("count", count),
        ("python", count_in_python),
        ("prolog", prolog),
        ("check", check_one_node),
        ("all-nodes", check_all_nodes),
        ("saved", reports::saved),
        ("live", reports::live),
        ("dashboard", dashboard::at_scale),
        ("alert", alerts::low_efficiency),
        ("sample", sampler::cost),
        ("growth", growth),
    ];
    let picked: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    parts
        .iter()
        .filter(|(name, _)| picked.is_empty() || picked.iter().any(|pick| pick == name))
        .for_each(|(_, run)| run());
}

fn program() -> String {
    project("build/bin/gresky").to_str().unwrap().to_owned()
}

fn succeed(command: &mut Command, input: &str) -> String {
    let run = Run::of(command, input.as_bytes());
    assert_eq!(run.status, 0, "{run:?}");
    run.stdout
}

fn numbers<const N: usize>(text: &str) -> [f64; N] {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect::<Vec<_>>().try_into().unwrap()
}

const HYPERFINE: [&str; 7] =
    ["hyperfine", "-N", "--style=none", "--warmup=5", "--min-runs=20", "--export-json", "/dev/shm/gresky-bench.json"];

/// Shell that times commands inside a sandbox, and prints what `medians` reads.
fn timing_script(arguments: &str) -> String {
    format!("{} {arguments} && cat {}", HYPERFINE.join(" "), HYPERFINE[6])
}

/// The median time of each command, in ms.
fn medians(json: &str) -> Vec<f64> {
    let export: Value = serde_json::from_str(json).unwrap();
    export["results"].as_array().unwrap().iter().map(|result| result["median"].as_f64().unwrap() * 1e3).collect()
}

fn median(times: impl Iterator<Item = f64>) -> f64 {
    let mut all = Vec::from_iter(times);
    all.sort_by(f64::total_cmp);
    all[all.len() / 2]
}

fn time(commands: &[&str]) -> Vec<f64> {
    let export = tempfile::NamedTempFile::new().unwrap();
    succeed(Command::new("hyperfine").args(&HYPERFINE[1..6]).arg(export.path()).args(commands), "");
    medians(&support::read(export.path()))
}

/// What sacct, squeue and sinfo print. Each string is one that the peer's pattern also counts rightly.
fn strings(total: usize) -> String {
    let mut rng = Rng::with_seed(7);
    let mut line = |_| {
        let (gpus, cpus, model) = (
            1 << rng.u8(..5),
            rng.u32(1..200),
            rng.choice(["a100", "h100", "l40s", "nvidia_h200", "1g.10gb"]).unwrap(),
        );
        let tail = format!("mem={}{},node={}", rng.u32(1..999), rng.choice(["M", "G", ".50G"]).unwrap(), rng.u8(1..9));
        match rng.u8(..10) {
            0..=3 => format!(
                "billing={},cpu={cpus},gres/gpu:{}={gpus},gres/gpu={gpus},{tail}\n",
                cpus * 3,
                model.replace("1g", "mig1g")
            ),
            4 | 5 => format!("billing={cpus},cpu={cpus},gres/gpu={gpus},{tail}\n"),
            6 | 7 => format!("billing={cpus},cpu={cpus},{tail}\n"),
            8 => format!("{}gpu:{gpus}\n", rng.choice(["", "gres:", "gres/"]).unwrap()),
            _ => format!("gpu:{gpus}(S:0-1)\n"),
        }
    };
    (0..total).map(&mut line).collect()
}

fn count() {
    let folder = tempfile::tempdir().unwrap();
    let (binary, lib) = (folder.path().join("count"), project("build/lib"));
    let mut compile = Command::new("cc");
    compile
        .args(["-O2", "-I"])
        .arg(project("include"))
        .arg(project("benches/count.c"))
        .arg("-L")
        .arg(&lib)
        .args(["-lgresky", "-o"]);
    succeed(compile.arg(&binary), "");
    let output = succeed(Command::new(binary).env("LD_LIBRARY_PATH", lib), &strings(200_000));
    let [ours, our_sum, peer, peer_sum] = numbers(&output);
    assert_eq!(our_sum, peer_sum);
    println!("count, C, 200,000 strings: {ours:.0} ns each; regexec {peer:.0} ns; {:.1}x", peer / ours);

    let file = folder.path().join("strings");
    write(&file, strings(1_000_000));
    let awk = "awk '{print match(\\$0, /gpu[=:][0-9]+/) ? substr(\\$0, RSTART + 4, RLENGTH - 4) : 0}'";
    let [ours, peer] = [format!("{} count", program()), awk.to_owned()]
        .map(|command| format!("sh -c \"{command} <{}\"", file.display()));
    let [our_lines, peer_lines] = [&ours, &peer].map(|command| succeed(Command::new("sh").args(["-c", command]), ""));
    assert!(our_lines == peer_lines);
    let times = time(&[&ours, &peer]);
    println!(
        "count, program, 1,000,000 lines: {:.0} ms; awk {:.0} ms; {:.1}x",
        times[0],
        times[1],
        times[1] / times[0]
    );
}

fn count_in_python() {
    for total in [100, 200_000] {
        let output =
            succeed(Command::new(project("build/venv/bin/python")).arg(project("benches/count.py")), &strings(total));
        let [batch, single, search, compiled] = numbers(&output);
        println!(
            "count, Python, {total} strings: gpu_counts {batch:.0} ns each, gpu_count {single:.0} ns; re.search {search:.0} ns, {:.1}x; compiled beforehand {compiled:.0} ns, {:.1}x",
            search / batch,
            compiled / batch
        );
    }
}

fn growth() {
    let mut python = Command::new(project("build/venv/bin/python"));
    print!("{}", succeed(python.arg("-B").arg(project("benches/growth.py")).arg(project("build")), ""));
}

/// The sandbox has no controller, and no network but its own.
fn prolog() {
    let exporters = "mkdir /run/e; mount --bind /run/e /etc/gresky; echo 'exporters: {jobstats_dir: /run/a, dcgm_dir: /run/b}' >/run/e/gresky.yaml";
    let first = "--prepare 'rm -rf /run/gresky'";
    for (what, nodes, gpus, setup, options) in [
        ("2 GPUs", 4, "0,1", "", ""),
        ("8 GPUs", 4, "0,1,2,3,4,5,6,7", "", ""),
        ("8 GPUs, 10,000 node lines", 10_000, "0,1,2,3,4,5,6,7", "", ""),
        ("8 GPUs, both exporters", 4, "0,1,2,3,4,5,6,7", exporters, ""),
        ("8 GPUs, the first under a slurmd", 4, "0,1,2,3,4,5,6,7", "", first),
        ("the same, 10,000 node lines", 10_000, "0,1,2,3,4,5,6,7", "", first),
    ] {
        let lines: String =
            (1..=nodes).map(|node| format!("NodeName=gpu{node:02} CPUs=64 Gres=gpu:a100:8\n")).collect();
        let site = Site::new(
            Machine::new(2, 16, &[0, 0, 0, 0, 1, 1, 1, 1]),
            &lines,
            "Name=gpu Type=a100 File=/dev/nvidia[0-7]",
        );
        let install = |lab: &Path| {
            succeed(
                Command::new("make").current_dir(project("")).arg("install").arg(format!("PREFIX={}", lab.display())),
                "",
            );
            succeed(Command::new("cc").args(["-O2", "-xc", "-", "-o"]).arg(lab.join("empty")), "int main(void) {}");
            write(lab.join("overlay/gresky/none"), "");
        };
        let script = format!(
            "export SLURM_JOB_ID=7 SLURM_JOB_UID=0 SLURMD_NODENAME=gpu01 SLURM_JOB_GPUS={gpus}\n{setup}\n\
             {} && cat /run/gresky/jobs/7.json >&2",
            timing_script(&format!("{options} /run/lab/empty /run/lab/libexec/gresky/prolog"))
        );
        let run = sandbox::run(&site, install, &["sh", "-ec", &script]);
        assert_eq!(run.stderr.matches("\"uuid\":\"GPU-").count(), gpus.split(',').count(), "{run:?}");
        let times = medians(&run.stdout);
        println!(
            "prolog, {what}: {:.2} ms; an empty C program {:.2} ms; {:.1}x as long",
            times[1],
            times[0],
            times[1] / times[0]
        );
    }
}

fn check_one_node() {
    for (_, version) in sandbox::RELEASES {
        let (mut site, _) = Site::from_case(&project("tests/cases/gres/dual-root-8gpu"));
        version.clone_into(&mut site.version);
        let node = &site.node;
        let script = format!(
            "hostname {node} && /run/lab/gresky check >&2 && {}",
            timing_script("'/run/lab/gresky check' 'slurmd -G'")
        );
        let run = sandbox::run(
            &site,
            |lab| _ = std::fs::copy(program(), lab.join("gresky")).unwrap(),
            &["sh", "-c", &script],
        );
        assert!(
            run.stderr.contains(&format!("{node}, Slurm {version}: ")) && !run.stderr.contains("not checked"),
            "{run:?}"
        );
        let times = medians(&run.stdout);
        println!(
            "check, 8 GPUs, Slurm {version}: {:.2} ms; slurmd -G {:.1} ms; {:.1}x",
            times[0],
            times[1],
            times[1] / times[0]
        );
    }
}

/// Nodes of several shapes, on lines for `per_line` nodes each, with one gres.conf line per GPU.
fn cluster(nodes: u32, per_line: u32) -> Site {
    let (mut slurm, mut gres, mut rng) = (SETTINGS.to_owned(), String::new(), Rng::with_seed(11));
    for first in (0..nodes).step_by(per_line as usize) {
        let names =
            if per_line == 1 { format!("n{first:06}") } else { format!("n[{first:06}-{:06}]", first + per_line - 1) };
        let (model, gpus, cores) =
            (rng.choice(["a100", "h100", "l40s"]).unwrap(), rng.choice([4, 8]).unwrap(), 8 * rng.u32(2..9));
        writeln!(slurm, "NodeName={names} Sockets=2 CoresPerSocket={cores} ThreadsPerCore=2 RealMemory=512000 Gres=gpu:{model}:{gpus}").unwrap();
        for gpu in 0..gpus {
            // One line in 500 has half a socket.
            let (first, width) = (gpu * 2 / gpus * cores, if rng.u32(..500) == 0 { cores / 2 } else { cores });
            writeln!(
                gres,
                "NodeName={names} Name=gpu Type={model} File=/dev/nvidia{gpu} Cores={first}-{}",
                first + width - 1
            )
            .unwrap();
        }
    }
    let site = Site::usual(&gres);
    site.write("slurm.conf", slurm);
    site
}

fn check_all_nodes() {
    for (nodes, per_line) in [(10_000, 40), (100_000, 40), (1_000, 1), (10_000, 1), (100_000, 1)] {
        let site = cluster(nodes, per_line);
        let command = format!("{} check --all-nodes --slurm-version 22.05 --conf {}", program(), site.conf().display());
        let run = Run::of(Command::new("time").args(["-f", "%M"]).args(command.split(' ')), b"");
        assert!(run.stdout.contains(&format!("{nodes} nodes, Slurm 22.05: ")), "{run:?}");
        let megabytes = run.stderr.trim().parse::<f64>().unwrap() / 1024.0;
        println!(
            "check --all-nodes, {nodes} nodes, {per_line} to a line: {:.1} ms, {megabytes:.0} MB",
            time(&[&command])[0]
        );
    }
}
