//! Chargeback: a saved dump beside three general tools, and a live month beside sacct and the usual script.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use gresky::syntax::time::{Elapsed, Stamp};
use serde_json::Value;

use crate::support::cluster::Cluster;
use crate::support::reports::NEW_YORK;
use crate::support::{Run, project, read, write};
use crate::{median, medians, program, succeed};

const HEADER: &str = "Account|User|AllocTRES|Elapsed|JobID|Partition|State|Start|End|ElapsedRaw\n";

/// Jobs of 400 people, in local times and within one month, so that the peers' plain sum is right too.
fn rows(count: u32, first_id: u32) -> String {
    let (mut rng, mut text) = (Rng::with_seed(5), String::new());
    for id in 0..count {
        let (user, gpus, seconds) =
            (rng.u32(..20) * rng.u32(..20) + rng.u32(..39), 1 << rng.u8(..4), rng.i64(0..200) * rng.i64(1..200));
        let start = 1_762_146_000 + i64::from(id) * 2_300_000 / i64::from(count);
        let (partition, gres) = match rng.u8(..20) {
            0..5 => ("a100", format!("gres/gpu:a100={gpus},gres/gpu={gpus},")),
            5..9 => ("h100", format!("gres/gpu:h100={gpus},gres/gpu={gpus},")),
            9..12 => ("v100", format!("gres/gpu={gpus},")),
            12..14 => ("mig", "gres/gpu:1g.10gb=1,gres/gpu=1,".to_owned()),
            14 => ("shard", format!("gres/shard={gpus},")),
            _ => ("cpu", String::new()),
        };
        let account =
            ["ml-nlp", "ml-vision", "physics", "search", "ml", "bio", "speech", "teaching"][user as usize % 8];
        let (state, cpus) =
            (rng.choice(["COMPLETED", "COMPLETED", "FAILED", "CANCELLED by 20021"]).unwrap(), gpus * rng.u32(1..17));
        let tres = format!("billing={cpus},cpu={cpus},{gres}mem={}G,node=1", cpus * 4);
        let (elapsed, from, to) = (Elapsed(seconds), Stamp(start), Stamp(start + seconds));
        writeln!(
            text,
            "{account}|u{user:03}|{tres}|{elapsed}|{}|{partition}|{state}|{from}|{to}|{seconds}",
            first_id + id
        )
        .unwrap();
    }
    text
}

/// The median ms of each command.
pub fn time(commands: &[&str]) -> Vec<f64> {
    let export = tempfile::NamedTempFile::new().unwrap();
    succeed(
        Command::new("hyperfine")
            .args(["-N", "--warmup=1", "--runs=7", "--export-json"])
            .arg(export.path())
            .args(commands),
        "",
    );
    medians(&read(export.path()))
}

pub fn peak_megabytes(command: &str) -> f64 {
    let run = Run::of(Command::new("time").args(["-f", "%M"]).args(command.split(' ')), b"");
    run.stderr.lines().last().unwrap().parse::<f64>().unwrap() / 1024.0
}

pub fn saved() {
    let folder = tempfile::tempdir().unwrap();
    let dump = folder.path().join("sacct.txt");
    write(&dump, [HEADER, &rows(1_000_000, 100_000)].concat());
    write(folder.path().join("rates.yaml"), "billing: {rates: {a100: 2, h100: 3, gpu: 1, 1g.10gb: 0.3, shard: 0.1}}");
    let ours = |what: &str| format!("{} {what} --month 2025-11 --input {}", program(), dump.display());
    let here = |name: &str| project("benches").join(name).display().to_string();
    let python = |tool| {
        format!(
            "{} {} {tool} {}",
            project("build/venv/bin/python").display(),
            here("sum_gpu_seconds.py"),
            dump.display()
        )
    };
    let peers =
        [format!("mawk -F| -f {} {}", here("sum_gpu_seconds.awk"), dump.display()), python("duckdb"), python("polars")];
    let output = |command: &str| succeed(Command::new("env").args(command.split(' ')), "");
    let total =
        serde_json::from_str::<Value>(&output(&ours("report accounts --format json"))).unwrap()["total"]["gpu_seconds"]
            .to_string();
    peers.iter().for_each(|peer| assert_eq!(output(peer).trim(), total));
    let accounts = ours("report accounts");
    let [own, mawk, duckdb, polars] = time(&[&accounts, &peers[0], &peers[1], &peers[2]])[..] else { unreachable!() };
    println!(
        "report accounts, 1,000,000 saved rows: {own:.0} ms, {:.0} MB; mawk {mawk:.0} ms, DuckDB {duckdb:.0} ms, Polars {polars:.0} ms; {:.1}x",
        peak_megabytes(&accounts),
        mawk.min(duckdb).min(polars) / own
    );
    let scratch = folder.path().display();
    for what in [
        format!("bill --config {scratch}/rates.yaml --by user,type --per day"),
        format!("report all --output-dir {scratch}/out"),
        "report accounts --format html".into(),
    ] {
        let name = what.split(' ').filter(|word| !word.contains('/')).collect::<Vec<_>>().join(" ");
        println!("{name}, the same rows: {:.0} ms, {:.0} MB", time(&[&ours(&what)])[0], peak_megabytes(&ours(&what)));
    }
    (1..10).for_each(|part| append(&dump, &rows(1_000_000, 100_000 + part * 1_000_000)));
    println!(
        "report accounts, 10,000,000 saved rows: {:.0} ms, {:.0} MB",
        time(&[&accounts])[0],
        peak_megabytes(&accounts)
    );
}

fn append(path: &Path, text: &str) {
    std::io::Write::write_all(&mut std::fs::File::options().append(true).open(path).unwrap(), text.as_bytes()).unwrap();
}

pub fn live() {
    std::fs::create_dir_all(project("build/stage/run/lab")).unwrap();
    let cluster = Cluster::seeded("22.05", NEW_YORK, &[], "--jobs 200000 --seed 1 --month 2025-11 --no-rollup");
    std::fs::copy(program(), cluster.path("program")).unwrap();
    std::fs::copy(project("benches/usual-script"), cluster.path("script")).unwrap();
    let timed = |runs: u32, commands: &str| {
        medians(&cluster.run(
            "root",
            &format!("hyperfine -N --runs={runs} --export-json /run/times {commands} >&2; cat /run/times"),
        ))
    };
    let fields =
        "JobIDRaw,JobID,Cluster,AssocID,Account,User,Partition,State,Start,End,ReservationId,AllocTRES,JobName,Comment";
    let sacct = format!("env SLURM_TIME_FORMAT=%s sacct -aXDnp -S 2025-11-01 -E 2025-12-01 -o {fields}");
    // In turns, as the database's speed drifts by more than the two differ.
    let both = format!("'/run/lab/program report all --month 2025-11 --output-dir /run/lab/out' '{sacct}'");
    let rounds: Vec<_> = (0..11).map(|_| timed(1, &both)).collect();
    let times = [0, 1].map(|side| median(rounds.iter().map(|round| round[side])));
    let script = timed(1, "'/run/lab/script 2025-11-01 2025-12-01'")[0];
    println!(
        "report all, live, 200,000 jobs: {:.0} ms; its sacct call {:.0} ms, {:.2}x as long; the usual script {script:.0} ms, {:.1}x",
        times[0],
        times[1],
        times[0] / times[1],
        script / times[0]
    );
}
