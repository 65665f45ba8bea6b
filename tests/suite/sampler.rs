//! `gresky sample` on a fake node: what it charges to whom, and what each fault loses.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::node::{Node, nvidia};
use crate::support::{Run, list, program, read};

const SPOOLED: &str = "var/lib/gresky/usage/running.tsv";
const REFRESHED: &str = "shared/lab/running/n1.tsv";
const CPU_MS: usize = 6;
const MEASURED_MS: usize = 9;

fn figure(node: &Node, file: &str, job: u64, field: usize) -> u64 {
    let records = node.records(file);
    records
        .iter()
        .find(|record| record[0] == job.to_string())
        .and_then(|record| record[field].parse().ok())
        .unwrap_or(0)
}

/// Waits until that much more of the job is in the file. Gives how much that is.
#[track_caller]
fn measure(node: &Node, file: &str, job: u64, more_ms: u64) -> u64 {
    let goal = figure(node, file, job, MEASURED_MS) + more_ms;
    node.wait_until("the job is measured", || figure(node, file, job, MEASURED_MS) >= goal);
    figure(node, file, job, MEASURED_MS)
}

#[track_caller]
fn delivered(node: &Node, count: usize) -> Vec<Vec<String>> {
    let is_empty =
        || list(node.path("var/lib/gresky/usage")).iter().all(|file| !file.to_string_lossy().contains("ended-"));
    node.wait_until("the records are delivered", || node.delivered("lab").len() >= count && is_empty());
    let mut records = node.delivered("lab");
    records.sort();
    assert_eq!(records.len(), count, "{records:?}");
    records
}

/// Each GPU's name, percent busy, percent idle, peak and size in MiB, and tens of watts.
fn summary(record: &[String]) -> String {
    let gpu = |gpu: &[String]| {
        let per_ms = |field: usize, scale: f64| match (gpu[field].parse::<f64>(), gpu[1].parse::<f64>()) {
            (Ok(sum), Ok(ms @ 1.0..)) => format!("{:.0}", scale * sum / ms),
            _ => "-".to_owned(),
        };
        format!("{} {} {} {} {} {}", gpu[0], per_ms(2, 100.0), per_ms(3, 100.0), gpu[4], gpu[5], per_ms(6, 100.0))
    };
    record[8..].chunks(7).map(gpu).collect::<Vec<_>>().join(", ")
}

fn with(mut gpu: Value, more: Value) -> Value {
    gpu.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    gpu
}

fn busy_node() -> Node {
    let node = Node::quick();
    node.put("nvml/GPU-a", "100 100");
    node.claim(1, &[nvidia(0, "a")]);
    node
}

#[test]
fn each_kind_of_gpu_gets_what_its_driver_can_attribute() {
    let mut node = Node::quick();
    let by_address = |index, pci: &str| with(nvidia(index, ""), json!({"uuid": null, "pci": pci}));
    let slice = |gpu, id: u32| with(gpu, json!({"mig": {"gpu_instance": id}}));
    let amd = |index, pci| with(by_address(index, pci), json!({"vendor": "amd"}));
    let amd_files = [
        ("gpu_busy_percent", 100u64),
        ("mem_info_vram_used", 1 << 30),
        ("mem_info_vram_total", 64 << 30),
        ("hwmon/hwmon4/power1_input", 400_000_000),
    ];
    for (file, value) in amd_files {
        ["c1", "c2"]
            .iter()
            .for_each(|bus| node.put(&format!("sys/bus/pci/devices/0000:{bus}:00.0/{file}"), &value.to_string()));
    }
    let cards = [
        ("GPU-a", "100 100"),
        ("0000:17:00.0", "0 0"),
        ("GPU-m", "0 100"),
        ("0000:18:00.0", "5 5"),
        ("GPU-s", "100 100 71:100 72:0"),
        ("GPU-p", "100 100 99:100"),
        ("GPU-l", "lost"),
    ];
    cards.iter().for_each(|(card, load)| node.put(&format!("nvml/{card}"), load));
    node.put("proc/71/cgroup", "0::/system.slice/slurmstepd.scope/job_3/step_0/user/task_0\n");
    node.put("proc/72/cgroup", "5:cpuset:/\n4:memory:/slurm/uid_1000/job_4/step_0\n");
    node.put("proc/99/cgroup", "0::/system.slice/mps.service\n");
    let shares = [nvidia(5, "s"), nvidia(6, "p"), amd(7, "0000:c2:00.0")];
    node.claim(1, &[nvidia(1, "a"), by_address(0, "0000:17:00.0"), amd(8, "0000:c1:00.0"), nvidia(9, "l")]);
    node.claim(2, &[slice(nvidia(2, "m"), 2), slice(nvidia(3, "m"), 1), slice(by_address(4, "0000:18:00.0"), 1)]);
    [3, 4].iter().for_each(|job| node.claim(*job, &shares));
    node.start(program());
    measure(&node, SPOOLED, 4, 1500);
    node.kill();
    (1..=4).for_each(|job| node.end(job));
    node.start(program());
    assert_eq!(
        Vec::from_iter(delivered(&node, 4).iter().map(|record| summary(record))),
        [
            "GPU-a 100 0 10000 81920 50, 0000:17:00.0 0 100 0 81920 0, 0000:c1:00.0 100 0 1024 65536 40, GPU-l - - - - -",
            "GPU-m/2 100 0 200 20480 -, GPU-m/1 0 100 100 10240 -, 0000:18:00.0/1 - - 100 10240 -",
            "GPU-s 100 0 300 81920 -, GPU-p - - - 81920 -, 0000:c2:00.0 - - - 65536 -",
            "GPU-s 0 100 300 81920 -, GPU-p - - - 81920 -, 0000:c2:00.0 - - - 65536 -",
        ]
    );
    assert_eq!(node.log().matches("GPU-l").count(), 1, "{}", node.log());
}

#[test]
fn cpu_time_and_memory_come_from_either_cgroup_and_outlast_it() {
    let mut node = busy_node();
    node.claim(2, &[nvidia(1, "b")]);
    let (new, old) = ("sys/fs/cgroup/system.slice/slurmstepd.scope/job_1", "slurm/uid_1000/job_2");
    node.put(&format!("{new}/memory.stat"), "anon 3145728\nfile 999999999\nanon_thp 9\nshmem 1048576\n");
    node.put(&format!("{new}/cpu.stat"), "usage_usec 7000000\nuser_usec 5\n");
    node.put(&format!("sys/fs/cgroup/memory/{old}/memory.stat"), "rss 1\ntotal_cache 999999999\ntotal_rss 8388608\n");
    node.put(&format!("sys/fs/cgroup/cpuacct/{old}/cpuacct.usage"), "2000000000\n");
    node.start(program());
    measure(&node, SPOOLED, 1, 100);
    node.put(&format!("{new}/memory.stat"), "anon 0\n");
    node.put(&format!("{new}/cpu.stat"), "usage_usec 500000\n");
    node.wait_until("the next step is added", || figure(&node, SPOOLED, 1, CPU_MS) == 7500);
    (1..=2).for_each(|job| node.end(job));
    assert_eq!(Vec::from_iter(delivered(&node, 2).iter().map(|record| record[6..8].join(" "))), ["7500 4", "2000 8"]);
}

#[test]
fn a_cgroup_is_found_by_the_jobs_sluid_in_any_slice() {
    let (mut node, cgroup) = (Node::quick(), "batch.slice/slurmstepd.scope/s8FXJCCR3F9Z00");
    node.put("nvml/GPU-a", "100 100 71:100");
    node.put("proc/71/cgroup", &format!("0::/{cgroup}/step_0/user/task_0\n"));
    node.put(&format!("sys/fs/cgroup/{cgroup}/cpu.stat"), "usage_usec 7000000\n");
    (1..=2).for_each(|job| node.claim(job, &[nvidia(0, "a")]));
    let claim = serde_json::from_str(&read(node.path("run/gresky/jobs/1.json"))).unwrap();
    node.put("run/gresky/jobs/1.json", &with(claim, json!({"sluid": "s8FXJCCR3F9Z00"})).to_string());
    node.start(program());
    measure(&node, SPOOLED, 2, 300);
    node.kill();
    let figures = |field| [1, 2].map(|job| figure(&node, SPOOLED, job, field));
    assert_eq!([figures(CPU_MS), figures(MEASURED_MS + 1)], [[7000, 0], [figures(MEASURED_MS)[0], 0]]);
}

#[test]
fn a_killed_sampler_goes_on_where_it_was() {
    let mut node = busy_node();
    let mut before = 0;
    for _ in 0..5 {
        node.start(program());
        assert!(measure(&node, SPOOLED, 1, 1) > before);
        node.kill();
        before = figure(&node, SPOOLED, 1, MEASURED_MS);
    }
    node.start(program());
    let measured = measure(&node, REFRESHED, 1, before);
    Run::of(&mut node.command(program()), b"").assert_refused("already running");
    node.end(1);
    assert!(delivered(&node, 1)[0][MEASURED_MS].parse::<u64>().unwrap() >= measured);
    node.wait_until("it is no longer among the running, and NVML is closed", || {
        node.records(REFRESHED).is_empty() && !node.path("nvml/open").exists()
    });
}

#[test]
fn after_a_reboot_a_run_is_delivered_once_however_often_that_is_cut_short() {
    let mut node = busy_node();
    node.start(program());
    measure(&node, SPOOLED, 1, 100);
    node.kill();
    let (saved, text) = (node.records(SPOOLED), crate::support::read(node.path(SPOOLED)));
    std::fs::remove_dir_all(node.path("run")).unwrap();
    for left_over in [SPOOLED, SPOOLED, "var/lib/gresky/usage/ended-1.tsv"] {
        node.put(left_over, &text);
        node.start(program());
        node.wait_until("the run is over", || node.records(SPOOLED).is_empty());
        assert_eq!(delivered(&node, 1), saved);
        node.kill();
    }
}

#[test]
fn records_wait_for_a_shared_folder_that_is_absent() {
    let mut node = busy_node();
    std::fs::remove_dir(node.path("shared/lab")).unwrap();
    node.start(program());
    measure(&node, SPOOLED, 1, 100);
    node.end(1);
    node.wait_until("the fault is said", || node.log().contains("mount it") && node.records(SPOOLED).is_empty());
    node.kill();
    assert!(list(node.path("shared")).is_empty());
    std::fs::create_dir(node.path("shared/lab")).unwrap();
    node.start(program());
    assert!(summary(&delivered(&node, 1)[0]).starts_with("GPU-a 100 0 "));
}

#[test]
#[ignore = "needs root"]
fn a_full_disk_here_or_there_loses_nothing() {
    for (disk, other_copy) in [("var/lib", REFRESHED), ("shared/lab", SPOOLED)] {
        let (mut node, mut mounted) = (busy_node(), Command::new("unshare"));
        let script = "mount -t tmpfs -o size=64k small \"$0\"; cat /dev/zero >\"$0/.filler\" 2>&-; exec \"$@\"";
        mounted.args(["--mount", "sh", "-c", script]).arg(node.path(disk)).arg(program().get_program());
        node.start(mounted);
        let measured = measure(&node, other_copy, 1, 200);
        node.end(1);
        node.wait_until("the fault is said", || node.log().contains("No space left"));
        std::thread::sleep(std::time::Duration::from_millis(300));
        std::fs::remove_file(node.path(&format!("{disk}/.filler"))).unwrap();
        assert!(delivered(&node, 1)[0][MEASURED_MS].parse::<u64>().unwrap() >= measured);
    }
}

#[test]
fn time_with_a_hung_or_missing_driver_is_unmeasured_and_not_idle() {
    for fault in ["does not answer", "cannot load NVML"] {
        let mut node = busy_node();
        node.put(if fault.contains("load") { "nvml/libnvidia-ml.so.1" } else { "nvml/GPU-a" }, "hung");
        node.start(program());
        node.wait_until(fault, || node.log().contains(fault));
        node.end(1);
        assert_eq!(summary(&delivered(&node, 1)[0]), "GPU-a - - - - -");
    }
}

#[test]
fn runs_with_one_id_stay_apart() {
    let mut node = busy_node();
    std::fs::create_dir(node.path("shared/other")).unwrap();
    node.put("nvml/GPU-b", "0 0");
    node.start(program());
    for (card, cluster, restarts) in [("a", "lab", 0), ("b", "lab", 1), ("b", "Other", 0)] {
        node.claim_as(1, &[nvidia(0, card)], cluster, restarts);
        let is_it = |record: &Vec<String>| {
            record[1] == cluster.to_lowercase() && record[3] == restarts.to_string() && record[MEASURED_MS] != "0"
        };
        node.wait_until("the run is measured", || node.records(SPOOLED).iter().any(is_it));
    }
    node.end(1);
    node.wait_until("the last one is delivered", || node.delivered("other").len() == 1);
    let runs = delivered(&node, 2);
    assert!(
        summary(runs.last().unwrap()).starts_with("GPU-b 0 100") && summary(&runs[0]).starts_with("GPU-a 100 0"),
        "{runs:?}"
    );
}

#[test]
fn where_slurm_cannot_be_asked_the_records_are_closed() {
    let (mut node, mut without_slurm) = (Node::new("interval_seconds: 0.05, refresh_seconds: 0.05"), program());
    node.claim(1, &[nvidia(0, "a")]);
    without_slurm.env("PATH", "/nonexistent");
    node.start(without_slurm);
    node.wait_until("it is refreshed", || !node.records(REFRESHED).is_empty());
    let others = |folder| node.path(folder).metadata().unwrap().permissions().mode() & 7;
    assert_eq!([others("shared/lab"), others("var/lib/gresky/usage")], [0, 0]);
}

#[test]
fn bad_settings_are_named() {
    let node = Node::quick();
    for (settings, words) in [
        ("", "names no folder"),
        ("usage: {folder: here}", "absolute"),
        ("usage: {foldr: /a}", "line 1"),
        ("usage: {interval_seconds: 0}", "interval_seconds"),
    ] {
        node.put("etc/gresky/gresky.yaml", settings);
        Run::of(&mut node.command(program()), b"").assert_refused(words);
    }
}
