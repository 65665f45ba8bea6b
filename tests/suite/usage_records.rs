//! Stored usage records, as `usage` and `bill` read them.

use serde_json::Value;

use crate::support::{Run, column, gresky, write};

/// 2026-11-02T00:00:00 in UTC.
const T: i64 = 1_793_577_600;
const HOUR: i64 = 3600;

struct Site(tempfile::TempDir);

impl Site {
    /// A job is its id, cluster, account, first and last hour, and GPUs.
    fn new(jobs: &[(u64, &str, &str, i64, i64, u32)]) -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        let row = |(id, cluster, account, from, to, gpus): &(u64, &str, &str, i64, i64, u32)| {
            format!(
                "{id}|{id}|{cluster}|{account}|ann|{}|{}|cpu=2,mem=7.50G,gres/gpu={gpus}\n",
                T + from * HOUR,
                T + to * HOUR
            )
        };
        let rows: String = jobs.iter().map(row).collect();
        write(site.0.path().join("sacct"), format!("JobID|JobIDRaw|Cluster|Account|User|Start|End|AllocTRES\n{rows}"));
        write(site.0.path().join("rates"), "billing: {rates: {gpu: 2}}");
        site
    }

    /// `file` is CLUSTER/DAY/NODE. A run is its job, first and last hour, hours measured, and percent busy.
    fn store(&self, file: &str, runs: &[(u64, i64, i64, i64, i64)]) {
        let [cluster, _, node] = file.split('/').collect::<Vec<_>>()[..] else { unreachable!() };
        let line = |(job, from, to, measured, percent): &(u64, i64, i64, i64, i64)| {
            let (start, end, ms) = (T + from * HOUR + 1, T + to * HOUR - 2, measured * HOUR * 1000);
            format!(
                "{job}\t{cluster}\t{node}\t0\t{start}\t{end}\t{ms}\t512\tg\t{ms}\t{}\t0\t100\t81920\t7200\n",
                ms * percent / 100
            )
        };
        write(
            self.0.path().join(format!("usage/{file}.tsv")),
            format!("gresky-usage\t1\n{}", runs.iter().map(line).collect::<String>()),
        );
    }

    fn run(&self, line: &str) -> Run {
        let line = format!("{line} --input @/sacct --usage-dir @/usage").replace('@', self.0.path().to_str().unwrap());
        gresky(&line.split(' ').collect::<Vec<_>>())
    }

    fn usage(&self, job: u64) -> Value {
        self.run(&format!("usage {job} --format json")).json()["jobs"].take()
    }
}

#[test]
fn each_run_gets_its_own_records() {
    let site = Site::new(&[
        (1, "lab", "a", 0, 2, 1),
        (1, "lab", "a", 2, 4, 1),
        (1, "far", "a", 0, 2, 1),
        (1, "lab", "a", 48, 50, 1),
        (2, "lab", "a", 20, 24, 2),
    ]);
    site.store("lab/2026-11-02/n1", &[(1, 0, 2, 2, 10), (1, 2, 4, 2, 20), (2, 20, 24, 4, 30)]);
    site.store("lab/2026-11-03/n2", &[(2, 20, 24, 4, 70)]);
    site.store("lab/running/n1", &[(2, 20, 23, 3, 99)]);
    site.store("lab/2026-11-04/n1", &[(1, 48, 50, 2, 40)]);
    site.store("far/2026-11-02/n1", &[(1, 0, 2, 2, 90)]);
    assert_eq!(column(&site.usage(1), "efficiency"), "10.0 20.0 90.0 40.0");
    let job = &site.usage(2)[0];
    assert_eq!(column(&job["gpus"], "utilization"), "30.0 70.0");
    assert_eq!([&job["efficiency"], &job["cpu_efficiency"], &job["gpus"][0]["watt_hours"]], [50.0, 100.0, 2.0]);
    assert_eq!([&job["peak_memory_mib"], &job["memory_mib"]], [1024, 7680]);
    site.run("usage 3").assert_refused("no job 3");
}

#[test]
fn a_part_of_a_run_does_not_stand_for_the_whole() {
    let site = Site::new(&[
        (1, "lab", "a", 0, 10, 1),
        (2, "lab", "a", 0, 10, 2),
        (3, "lab", "a", 0, 10, 1),
        (4, "lab", "a", 0, 10, 1),
    ]);
    site.store("lab/2026-11-02/n1", &[(1, 0, 10, 4, 0), (2, 0, 10, 10, 0), (3, 0, 12, 12, 0), (4, 0, 10, 6, 0)]);
    for (job, words) in [(1, "under half"), (2, "Some of its GPUs"), (3, "unknown"), (4, "No GPU did any work")] {
        let review = &site.usage(job)[0];
        assert!(
            review["advice"].as_str().unwrap().contains(words) && review["efficiency"].is_null() == (job < 4),
            "{review}"
        );
    }
}

#[test]
fn a_bill_shows_the_idle_part_of_what_was_measured() {
    let site = Site::new(&[
        (1, "lab", "a", 0, 10, 1),
        (2, "lab", "a", 0, 30, 1),
        (3, "lab", "a", 0, 5, 1),
        (4, "lab", "b", 0, 1, 1),
    ]);
    site.store("lab/2026-11-02/n1", &[(1, 0, 10, 10, 10)]);
    site.store("lab/2026-11-03/n1", &[(2, 0, 30, 30, 50)]);
    let bill = site.run("bill --config @/rates --format csv").stdout;
    let ends =
        ["cost,measured_hours,efficiency,idle_hours,idle_cost", "90.00,40.0000,40.0,24.0000,48.00", "2.00,0.0000,,,"];
    assert!(bill.lines().count() == 3 && bill.lines().zip(ends).all(|(line, end)| line.ends_with(end)), "{bill}");
    let page = site.run("bill --config @/rates --format html").stdout;
    assert!(["Idle cost", "40.0%", "48.00"].iter().all(|words| page.contains(words)));
}

#[test]
fn only_the_days_of_the_jobs_are_read_and_damage_is_named() {
    let site = Site::new(&[(1, "lab", "a", 1, 2, 1), (2, "lab", "a", 49, 50, 1)]);
    site.store("lab/2026-11-02/n1", &[(1, 1, 2, 1, 10)]);
    for (text, words) in [
        ("gresky-usage\t2\n", "newer gresky"),
        ("gresky-usage\t1\nx\n", "line 2"),
        ("gresky-usage\t1\n2\tlab\n", "job 2"),
    ] {
        write(site.0.path().join("usage/lab/2026-11-04/n1.tsv"), text);
        assert_eq!(site.run("bill --config @/rates --end 2026-11-03").stderr, "");
        assert!(site.run("bill --config @/rates").stderr.contains(words) && site.run("usage 2").stdout.contains(words));
    }
}

#[test]
fn a_payload_of_jobstats_is_shown_too() {
    let job = &gresky(&["usage", "--demo", "--format", "json"]).json()["jobs"][0];
    assert!(
        job["source"] == "jobstats" && job["efficiency"].is_number() && column(&job["gpus"], "gpu") == "0 1 2 3",
        "{job}"
    );
}
