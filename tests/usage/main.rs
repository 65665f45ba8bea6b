//! From jobs on real Slurm, through the hooks and the samplers, to a mail. Needs what `make test` sets up.

#[path = "../suite/support/mod.rs"]
pub mod support;

use std::os::unix::fs::PermissionsExt;

use support::cluster::{Cluster, PREFIX};
use support::machine::Machine;
use support::node::build_nvml;
use support::sandbox::RELEASES;
use support::{column, read, write};

const NODES: [&str; 2] = ["a01", "a02"];
const SETTINGS: &str =
    "usage: {folder: /run/lab/usage, interval_seconds: 0.1, refresh_seconds: 1}\nbilling: {rates: {a6000: 3600}}\n";
const ALERTS: &str = "
violation-logs-path: /run/lab/logs
email-files-path: /run/lab
email-domain-name: '@example.org'
sender: gpus@example.org
reply-to: gpus@example.org
greeting-method: basic
workday-method: always
mail-transport: sendmail
low-gpu-efficiency-1:
  cluster: lab
  partitions: [gpu]
  eff_thres_pct: 15
  eff_target_pct: 50
  proportion_thres_pct: 0
  absolute_thres_hours: 0
  num_top_users: 15
  include_running_jobs: True
  email_file: mail.txt
";

/// The mean of a card's curve. Device numbers are the reverse of the cards' order, and a01's first is idle.
fn mean(node: &str, device: u32) -> u32 {
    if node == "a02" { 20 + device } else { (30 + 8 * device) * device.min(1) }
}

/// Of the devices that Slurm gave the job.
fn means(cluster: &Cluster, job: &str) -> Vec<f64> {
    let of_node = |node: &&str| {
        let shown = cluster.run(node, &format!("cat /run/gresky/jobs/{job}.json 2>&- || true"));
        let numbers = shown.split("\"device\":\"/dev/nvidia").skip(1).map(|rest| rest[..1].parse().unwrap());
        Vec::from_iter(numbers.map(|device| f64::from(mean(node, device))))
    };
    NODES.iter().flat_map(of_node).collect()
}

fn up(suite: &str, version: &str, more: &[&str]) -> Cluster {
    let plugin = format!("required /run/lab/{suite}/gresky/spank.so summary={PREFIX}/bin/gresky");
    let options = [&["--plugstack", &plugin, "--conf", "PrologFlags=Alloc"], more].concat();
    let cluster = Cluster::up(version, &options, |lab| {
        for node in NODES {
            let mut machine = Machine::new(2, 16, &[0; 8]);
            machine.threads_per_core = 1;
            machine.gpus.iter_mut().for_each(|card| card.minor = card.minor.map(|minor| 7 - minor));
            machine.build(&lab.join(format!("nodes/{node}/sysroot")));
            for minor in 0..8 {
                let mean = mean(node, minor);
                let load = format!("{} {}", mean - mean.min(5), mean + mean.min(5));
                write(lab.join(format!("nodes/{node}/cards/GPU-00000000-0000-4000-8000-{minor:012x}")), load);
            }
        }
        build_nvml(&lab.join("nvml"));
        write(lab.join("settings/gresky.yaml"), SETTINGS);
        write(lab.join("settings/config.yaml"), ALERTS);
        write(lab.join("mail.txt"), "<GREETING>\n<JOBSTATS>\n");
        write(lab.join("gresky/bin/sendmail"), "#!/bin/sh\ncat >>/run/lab/mailbox\n");
        std::fs::set_permissions(lab.join("gresky/bin/sendmail"), PermissionsExt::from_mode(0o755)).unwrap();
    });
    cluster.run("root", "mkdir -p /run/lab/usage/lab");
    for node in NODES {
        let variables = format!("LD_LIBRARY_PATH=/run/lab/nvml STAND_IN_CARDS=/run/lab/nodes/{node}/cards");
        cluster.run(node, &format!("{variables} setsid -f gresky sample >/run/lab/log/{node}.log 2>&1"));
    }
    cluster
}

/// It runs until /run/lab/stop is there.
fn start(cluster: &Cluster, user: &str, options: &str) -> String {
    let script = "until [ -e /run/lab/stop ]; do sleep 0.2; done; echo done";
    let job = cluster.run(user, &format!("sbatch --parsable -o out {options} --wrap '{script}'"));
    cluster.wait_until(options, || cluster.field(&job, "State") == "RUNNING");
    job
}

fn stop(cluster: &Cluster) {
    write(cluster.path("stop"), "");
    cluster.wait_until("sacct has every end", || {
        cluster.run("root", "sacct -aXn -o state | sort -u").trim() == "COMPLETED"
    });
    cluster.wait_until("all is delivered", || {
        cluster.run("root", "cat /run/lab/usage/lab/running/* | sort -u") == "gresky-usage\t1"
    });
}

#[track_caller]
fn assert_near(figures: &str, means: &[f64]) {
    let figures: Vec<f64> = figures.split(' ').map(|figure| figure.parse().expect(figures)).collect();
    assert!(
        figures.len() == means.len() && figures.iter().zip(means).all(|(figure, mean)| (figure - mean).abs() <= 1.0),
        "{figures:?}"
    );
}

#[test]
fn only_the_idle_jobs_owner_gets_mail() {
    for (suite, version) in RELEASES {
        let cluster = up(suite, version, &[]);
        let idle = start(&cluster, "bob", "-w a01 --gres=gpu:1");
        let busy = start(&cluster, "alice", "-w a01 --gres=gpu:2");
        let wide = start(&cluster, "carol", "-w a01,a02 -N2 --gres=gpu:1");
        std::thread::sleep(std::time::Duration::from_secs(10));
        let curves = [&idle, &busy, &wide].map(|job| means(&cluster, job));
        assert!(curves[0] == [0.0] && curves[1].len() == 2 && curves[2].len() == 2, "{curves:?}");
        let [bob, alice, carol] = curves.each_ref().map(|means| means.iter().sum::<f64>() / means.len() as f64);

        assert_near(&column(&cluster.json("dave", "jobs --all")["rows"], "efficiency"), &[bob, alice, carol]);
        assert_near(&column(&cluster.json("dave", "users")["rows"], "efficiency"), &[alice, carol, bob]);
        let preview = || cluster.run("root", "gresky alert --low-gpu-efficiency --preview");
        cluster.wait_until("a running job is judged", || preview().contains(&format!("$ gresky usage {idle}")));
        let watching = format!(
            "(sleep 2; echo q) | {} script -qc 'stty rows 40 cols 150; gresky watch' /dev/null",
            cluster.entrance("bob").replace("cd /; ", "")
        );
        let screen = support::Run::of(std::process::Command::new("sh").args(["-c", &watching]), b"").stdout;
        assert!(screen.contains("Busy") && screen.contains("0%"), "{screen}");

        stop(&cluster);
        for (job, means) in [&idle, &busy, &wide].into_iter().zip(&curves) {
            assert_near(
                &column(&cluster.json("dave", &format!("usage {job}"))["jobs"][0]["gpus"], "utilization"),
                means,
            );
        }
        let output = read(cluster.path("home/carol/out"));
        assert!(
            output.starts_with(&format!("done\n\nJob {wide}")) && NODES.iter().all(|node| output.contains(node)),
            "{output}"
        );
        let bill = cluster.json("root", "bill --start $(date -d yesterday +%F) --by user");
        assert_near(&column(&bill["rows"], "efficiency"), &[alice, bob, carol]);

        cluster.run("root", "gresky alert --low-gpu-efficiency --email");
        let mail = read(cluster.path("mailbox"));
        assert_eq!(Vec::from_iter(mail.lines().filter(|line| line.starts_with("To:"))), ["To: bob@example.org"]);
        assert!(mail.contains(&format!("$ gresky usage {idle}")), "{mail}");
    }
}

#[test]
fn private_data_closes_the_records_and_a_hung_driver_holds_up_no_job() {
    for ((suite, version), option) in RELEASES.into_iter().zip(["--conf", "--dbd-conf"]) {
        let cluster = up(suite, version, &[option, "PrivateData=jobs"]);
        cluster.run("a02", "for card in /run/lab/nodes/a02/cards/*; do echo hung >$card; done");
        let [job, _] = [("bob", "a01"), ("alice", "a02")]
            .map(|(user, node)| start(&cluster, user, &format!("-w {node} --gres=gpu:1")));
        cluster.wait_until("the driver hangs", || read(cluster.path("log/a02.log")).contains("does not answer"));
        std::thread::sleep(std::time::Duration::from_secs(3));
        stop(&cluster);
        assert!(read(cluster.path("home/bob/out")).contains("No GPU did any work"));
        assert!(cluster.run("bob", &format!("gresky usage {job}")).contains("Permission denied"));
        assert_eq!(cluster.json("root", &format!("usage {job}"))["jobs"][0]["efficiency"], 0.0);
        assert_eq!(cluster.reason("a02"), "none");
    }
}
