//! The low-efficiency alert beside Job Defense Shield, on one week's jobs with Jobstats' payloads, and with
//! the same figures as the sampler's records.

use std::process::Command;

use crate::reports::{peak_megabytes, time};
use crate::support::{project, read, write};
use crate::{program, succeed};

const END: &str = "2026-03-18T09:00:00";

pub fn low_efficiency() {
    for jobs in [2_000, 200_000] {
        let folder = tempfile::tempdir().unwrap();
        let place = |name: &str| folder.path().join(name).display().to_string();
        let mut make = Command::new("python3");
        write(
            place("sacct.txt"),
            succeed(make.arg(project("tests/lab/jobstats_dump.py")).args([&jobs.to_string(), "5", END]), ""),
        );
        write(place("sacct"), format!("#!/bin/sh\nexec tail -n +2 {}\n", place("sacct.txt")));
        succeed(Command::new("chmod").args(["+x", &place("sacct")]), "");
        let site = project("tests/alerts/site");
        let config = read(site.join("config.yaml"))
            .replace("violations/", &place("logs"))
            .replace("holidays.txt", &format!("{}/holidays.txt", site.display()));
        let first_entry = config
            .split("low-gpu-efficiency-2")
            .next()
            .unwrap()
            .replace("email/", &format!("{}/email", site.display()));
        write(place("config.yaml"), first_entry + "  show_all_users: True\n");
        let flags = format!("--low-gpu-efficiency --config-file {} -E {END}", place("config.yaml"));
        let ours = format!("env TZ=UTC {} alert {flags} --input {}", program(), place("sacct.txt"));
        let peer = format!(
            "env TZ=UTC PATH={}:/bin {} {flags}",
            place(""),
            project("build/peer/bin/job_defense_shield").display()
        );
        let convert = project("tests/lab/payloads_to_records.py");
        write(
            place("bare.txt"),
            succeed(Command::new("python3").arg(convert).arg(place("usage")), &read(place("sacct.txt"))),
        );
        let sampled = format!("{} --usage-dir {}", ours.replace("sacct.txt", "bare.txt"), place("usage"));
        let [our_rows, sampled_rows, peer_rows] = [&ours, &sampled, &peer].map(|command| {
            let text = succeed(Command::new("sh").args(["-c", command]), "");
            let rows = text.lines().map(|line| line.split_whitespace().map(str::to_owned).collect::<Vec<_>>());
            rows.filter(|row| row.len() == 10 && row[1].starts_with('u')).collect::<Vec<_>>()
        });
        assert!(our_rows.len() == 15 && our_rows == peer_rows, "{our_rows:?} {peer_rows:?}");
        assert_eq!(sampled_rows, our_rows);
        let [own, of_records, theirs] = time(&[&ours, &sampled, &peer])[..] else { unreachable!() };
        println!(
            "alert, {jobs} jobs, from the sampler's records: {of_records:.1} ms, {:.0} MB",
            peak_megabytes(&sampled)
        );
        println!(
            "alert, {jobs} jobs: {own:.1} ms, {:.0} MB; Job Defense Shield {theirs:.0} ms, {:.0} MB; {:.0}x",
            peak_megabytes(&ours),
            peak_megabytes(&peer),
            theirs / own
        );
    }
}
