//! Real sites' files. They are other people's, so they stay outside the project, and these tests skip without them.

use std::io::Write;
use std::path::PathBuf;

use crate::support::reports::{NEW_YORK, assert_accounts_equal, assert_cluster_equal, sreport_rows};
use crate::support::{Run, codes, column, gresky, list, name, program, project, read};

fn samples(kind: &str) -> Vec<PathBuf> {
    let folder = project("../shared/samples/wild").join(kind);
    if !folder.is_dir() {
        // Past the test runner, which hides what a passing test prints.
        _ = writeln!(std::io::stderr(), "skipped: there is no {}", folder.display());
        return Vec::new();
    }
    list(folder)
}

/// The sites with an error. Model-labelled; one node of each was also started on Slurm 22.05 and 24.11.
const ERRORS: [(&str, &str); 13] = [
    ("aws-parallelcluster", "gres-types"),
    ("deepops-mig", "gres-types"),
    ("dgx1-guide", "cores-range"),
    ("factotum", "gpu-no-file gres-types"),
    ("harrier", "cores-range gres-types"),
    ("jetson-homelab", "type-mismatch"),
    ("k80-mps", "count-vs-file syntax"),
    ("lambda", "cores-range"),
    ("mixed-rack", "cores-range node-unmatched"),
    ("nebius-gb300", "syntax"),
    ("nebius-h100", "syntax"),
    ("two-servers", "node-unmatched"),
    ("ub-simulated", "gpu-no-file"),
];

#[test]
fn each_site_has_just_its_known_errors() {
    for folder in samples("conf") {
        let mut report =
            gresky(&["check", "--all-nodes", "--format", "json", "--conf", folder.to_str().unwrap()]).json();
        report["findings"].as_array_mut().unwrap().retain(|finding| finding["severity"] == "error");
        let known = ERRORS.iter().find(|(site, _)| *site == name(&folder)).map_or("", |(_, codes)| codes);
        assert_eq!(codes(&report).join(" "), known, "{}", name(&folder));
    }
}

#[test]
fn each_topo_paste_gives_its_gpus_and_no_guess_at_a_cut_list() {
    for file in samples("topo/topo-m") {
        let (run, name) = (gresky(&["topology", "--format", "json", "--topo", file.to_str().unwrap()]), name(&file));
        if name.starts_with("not-topo") {
            run.assert_refused("found no header");
            continue;
        }
        let gpus = run.json()["gpus"].as_array().unwrap().clone();
        let count = name[..1].parse().unwrap_or(if name.starts_with("dgx1") { 8 } else { 4 });
        let is_cut = ["interleaved", "empty-affinity", "fused"].iter().any(|word| name.contains(word));
        assert!(gpus.len() == count && gpus.iter().all(|gpu| gpu["cpus"].is_null() == is_cut), "{name}: {gpus:?}");
    }
}

#[test]
fn each_lscpu_paste_gives_its_sockets() {
    for file in samples("topo/lscpu") {
        let shown = gresky(&["topology", "--format", "json", "--lscpu", file.to_str().unwrap()]).json();
        assert_eq!(shown["sockets"], if name(&file) == "gh200.txt" { 1 } else { 2 }, "{}", name(&file));
    }
}

#[test]
fn each_sacct_file_gives_its_gpu_seconds_or_a_true_reason() {
    let is_sacct = |file: &PathBuf| name(file).starts_with("sacct");
    for file in
        samples("slurm-output/sacct").into_iter().chain(samples("slurm-output/json").into_iter().filter(is_sacct))
    {
        let run = gresky(&["report", "jobs", "--format", "json", "--input", file.to_str().unwrap()]);
        let wanted = match name(&file) {
            "fixed-width-truncated.txt" => Err("the header is missing"),
            "utc-offsets.txt" | "xdmod-2016.txt" => Err("no header"),
            "running-steps.txt" => Err("every row is of a step"),
            known => Ok(SACCT_SECONDS.iter().find(|(name, _)| *name == known).expect(known).1),
        };
        match wanted {
            Ok(seconds) => assert_eq!(run.json()["total"]["gpu_seconds"], seconds, "{}", name(&file)),
            Err(words) => run.assert_refused(words),
        }
    }
}

/// Worked out by a separate script. multiline-submitline.txt has one record three times, which counts once.
const SACCT_SECONDS: [(&str, u64); 9] = [
    ("invalid-utf8.txt", 8_004),
    ("multiline-submitline.txt", 103_664_640),
    ("production-301-rows.txt", 3_360_033),
    ("fixed-width-steps.txt", 4_104),
    ("sacct-21.8.8.json", 94_363),
    ("sacct-22.5.9.json", 1_990_448),
    ("sacct-23.11.5.json", 204_457_952),
    ("sacct-23.2.6.json", 167_706_662),
    ("sacct-day-typed-gpus.json", 24_996),
];

#[test]
fn a_saved_month_equals_sreports_saved_figures() {
    let Some(folder) = samples("../accounting").first().map(|file| file.parent().unwrap().to_owned()) else { return };
    let report = |name: &str, release: &str, input: &str, window: &str| {
        let lists = "--assoc sacctmgr-assoc.txt --events sacctmgr-event.txt --reservations sacctmgr-reservation.txt";
        let arguments = format!("report {name} --input {input} {lists} {window} --format json");
        Run::of(program().current_dir(folder.join(release)).env("TZ", NEW_YORK).args(arguments.split(' ')), b"").json()
    };
    for (release, input) in [("", "sacct-rich.txt"), ("", "sacct-safe.txt"), ("v24.11", "sacct.txt")] {
        let (ours, theirs) =
            (report("all", release, input, "--month 2026-11"), |name: &str| read(folder.join(release).join(name)));
        assert_accounts_equal(&ours["accounts"], &theirs("sreport-account-seconds.txt"), !release.is_empty());
        assert_cluster_equal(&ours["cluster"], &theirs("sreport-utilization-seconds.txt"));
        let people = read(folder.join("sreport-top-group-seconds.txt"));
        let people =
            sreport_rows(&people).into_iter().filter(|row| row[2] != "0").map(|row| row[2]).collect::<Vec<_>>();
        assert_eq!(column(&ours["top-users"]["rows"], "gpu_seconds"), people.join(" "));
    }
    let long_day = report("accounts", "", "sacct-rich.txt", "--start 2026-11-01 --end 2026-11-02");
    assert_accounts_equal(&long_day, &read(folder.join("sreport-account-dst-day-seconds.txt")), false);
}

#[test]
fn real_clusters_nodes_are_read() {
    for file in samples("slurm-output/scontrol").iter().filter(|file| name(file).contains("nodes")) {
        let ours = gresky(&["gpus", "--format=json", "--nodes", file.to_str().unwrap()]).json();
        assert_eq!([&ours["total"], &ours["free"]], if name(file).starts_with("20.11") { [24, 0] } else { [40, 40] });
    }
}
