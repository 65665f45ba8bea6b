//! Reports against real slurmdbd and sreport.

use serde_json::Value;

use crate::support::cluster::Cluster;
use crate::support::reports::{assert_accounts_equal, assert_cluster_equal};
use crate::support::sandbox::RELEASES;
use crate::support::{column, example, write};

/// Each with a month in which its clocks change, or with hours that start at half past.
const ZONES: [(&str, &str, &str); 4] = [
    ("America/New_York", "2025-11", "2025-12"),
    ("Europe/Berlin", "2025-03", "2025-04"),
    ("Asia/Kolkata", "2025-02", "2025-03"),
    ("Australia/Sydney", "2025-04", "2025-05"),
];

/// Gives the counts of runs, which sreport does not have.
fn assert_equals_sreport(cluster: &Cluster, version: &str, start: &str, end: &str, flags: &str) -> Value {
    let sreport = |report: &str| {
        cluster.run("root", &format!("sreport -nP -t Seconds -T gres/gpu cluster {report} Start={start} End={end}"))
    };
    let ours = cluster.json("root", &format!("report all --start {start} --end {end} {flags}"));
    assert_accounts_equal(
        &ours["accounts"],
        &sreport("AccountUtilizationByUser format=Account,Login,Used"),
        version != "22.05",
    );
    assert_cluster_equal(
        &ours["cluster"],
        &sreport("utilization format=Cluster,Allocated,Down,PlannedDown,Idle,Reserved,Reported"),
    );
    ours["gpu-summary"]["rows"].clone()
}

/// `GRESKY_MONTHS=10-19` picks other seeds.
#[test]
#[ignore = "needs real Slurm"]
fn accounts_and_cluster_equal_sreport_to_the_second() {
    let seeds = std::env::var("GRESKY_MONTHS").unwrap_or("2-5".to_owned());
    let (first, last) = seeds.split_once('-').unwrap();
    for seed in first.parse::<usize>().unwrap()..=last.parse().unwrap() {
        let ((_, version), (zone, month, next)) = (RELEASES[(seed + seed / 4) % 2], ZONES[seed % 4]);
        println!("seed {seed}: {zone}, Slurm {version}");
        let cluster =
            Cluster::seeded(version, zone, &[], &format!("--jobs 1500 --seed {seed} --month {month} --steps"));
        let [whole, sliced] = ["", "--slice-days 2"].map(|flags| {
            assert_equals_sreport(&cluster, version, &format!("{month}-01"), &format!("{next}-01"), flags)
        });
        assert_eq!(whole, sliced);
        assert_equals_sreport(&cluster, version, &format!("{month}-13T11:00:00"), &format!("{month}-25T18:00:00"), "");
    }
}

#[test]
#[ignore = "needs real Slurm"]
fn the_docs_commands_for_saving_give_the_live_result() {
    for (_, version) in RELEASES {
        let cluster = Cluster::seeded(version, "America/New_York", &[], "--jobs 300 --month 2026-11 --no-rollup");
        let run = |script: &str| {
            serde_json::from_str::<Value>(&cluster.run("root", &format!("cd /run/lab; {script}"))).unwrap()
        };
        let saved =
            run(&format!("{} --slurm-version {version} --format json", example("chargeback", "sacct -aXDP").trim()));
        let live = cluster.json("root", "report all --month 2026-11");
        for report in ["accounts", "top-users", "job-sizes", "cluster", "gpu-summary"] {
            assert_eq!(saved[report]["rows"], live[report]["rows"], "{report} on {version}");
        }
        let (save, alert) = (example("alerts", "sacct -aXP"), "alert --usage-overview -S 2026-11-02 -E 2026-11-30");
        let saved =
            run(&format!("{} gresky {alert} --input week.txt --format json", save.replace("now-7days", "2026-11-02")));
        assert_eq!(saved["reports"], cluster.json("root", alert)["reports"]);
    }
}

#[test]
#[ignore = "needs real Slurm"]
fn an_ordinary_user_gets_the_whole_bill_or_the_reason_why_not() {
    for (_, version) in RELEASES {
        let options = ["--dbd-conf", "MaxQueryTimeRange=5-00:00:00"];
        let cluster = Cluster::seeded(version, "UTC", &options, "--jobs 300 --month 2025-06 --no-rollup");
        let year = "report top-users --start 2025-01-01 --end 2026-01-01";
        assert_eq!(cluster.json("alice", year)["rows"], cluster.json("root", year)["rows"]);

        let cluster = Cluster::up(version, &["--dbd-conf", "PrivateData=jobs,events"], |_| {});
        cluster.run("bob", "srun --gres=gpu:1 sleep 1");
        let today = format!("--start {}", cluster.run("root", "date -d '1 hour ago' +%s"));
        cluster.wait_until("the job is accounted", || {
            cluster.json("bob", &format!("report jobs {today} --user bob"))["rows"][0]["state"] == "COMPLETED"
        });
        cluster.try_run("alice", &format!("gresky report accounts {today}")).assert_refused("PrivateData=jobs");
        cluster.try_run("bob", &format!("gresky report cluster {today} --user bob")).assert_refused("PrivateData");
        cluster.run("root", "sacctmgr -i modify user alice set adminlevel=operator");
        assert_eq!(column(&cluster.json("alice", &format!("report top-users {today}"))["rows"], "login"), "bob");
    }
}

#[test]
#[ignore = "needs real Slurm"]
fn real_jobs_keep_their_text_and_a_runaway_is_pointed_out() {
    for (_, version) in RELEASES {
        let text = "=a|b\n9|x\x1f\x1e\x1f\n";
        let cluster =
            Cluster::up(version, &[], |lab| write(lab.join("text"), [text.as_bytes(), b"\xc3\xa9."].concat()));
        let today = format!("--start {}", cluster.run("root", "date -d '1 hour ago' +%s"));
        cluster.run(
            "alice",
            "srun -J \"$(cat /run/lab/text)\" --comment=\"$(cat /run/lab/text)\" --gres=gpu:a6000:2 sleep 1",
        );
        cluster.run("bob", "sbatch --gres=gpu:1 --wrap 'sleep 600'");
        let jobs = || cluster.json("root", &format!("report jobs {today}"));
        cluster.wait_until("both jobs are accounted", || column(&jobs()["rows"], "state") == "COMPLETED RUNNING");
        let first = &jobs()["rows"][0];
        assert!(
            first["name"] == format!("{text}é.") && first["comment"] == first["name"] && first["types"] == "a6000:2",
            "{first}"
        );

        // Both records get older, and the first becomes that of a job which never ended.
        let sql = "update lab_job_table set time_start = time_start - 600, time_end = 0, state = 1, id_job = if(id_job = 1, 99, id_job)";
        cluster.run("root", &format!("mariadb -S /run/mysqld/mysqld.sock slurm_acct_db -e '{sql}'"));
        assert!(
            jobs()["notes"]
                .to_string()
                .contains("1 GPU job that slurmdbd takes for running, but the controller does not know (99)"),
            "{}",
            jobs()
        );

        let failing = "printf '#!/bin/sh\\necho 1; echo sacct: error: broken >&2\\n' >/run/sacct; chmod +x /run/sacct; PATH=/run:$PATH";
        cluster
            .try_run("root", &format!("{failing} gresky report accounts {today}"))
            .assert_refused("sacct failed: sacct: error: broken");
        let untracked = Cluster::empty(version, "UTC", &[]);
        untracked.try_run("root", "gresky report accounts").assert_refused("add gres/gpu to AccountingStorageTRES");
    }
}
