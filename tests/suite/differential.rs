//! Our verdict against that of real slurmd and slurmctld.

use std::sync::Mutex;

use serde_json::Value;

use crate::support::sandbox::{self, RELEASES};
use crate::support::site::Site;
use crate::support::{codes, column, list, project, random_site};

/// Runs on two threads, and reports every failure.
fn for_each<T: Send>(items: impl Iterator<Item = T> + Send, fault: impl Fn(T) -> Option<String> + Sync) {
    let (items, faults) = (Mutex::new(items), Mutex::new(Vec::new()));
    let work = || {
        while let Some(item) = { items.lock().unwrap().next() } {
            let found = fault(item);
            faults.lock().unwrap().extend(found);
        }
    };
    std::thread::scope(|scope| _ = [scope.spawn(work), scope.spawn(work)]);
    let faults = faults.into_inner().unwrap();
    assert!(faults.is_empty(), "{} faults:\n\n{}", faults.len(), faults.join("\n==========\n"));
}

/// `GRESKY_SEEDS=1000-1999` picks others.
fn seeds() -> impl Iterator<Item = (u64, &'static str)> + Send {
    let range = std::env::var("GRESKY_SEEDS").unwrap_or("0-79".to_owned());
    let (first, last) = range.split_once('-').unwrap();
    (first.parse().unwrap()..=last.parse().unwrap()).flat_map(|seed| RELEASES.map(|(_, version)| (seed, version)))
}

fn foretells_a_stop_or_drain(report: &Value) -> bool {
    let effects = report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    effects.map(|finding| finding["effect"].as_str().unwrap()).any(|effect| {
        (effect.contains("stops") || effect.contains("drains"))
            && !effect.contains("unless")
            && !effect.contains(", or ")
    })
}

fn disagreement(site: &Site) -> Option<String> {
    let (report, outcome) = (site.report(), sandbox::register(site));
    let fault = match outcome.starts_with("idle") {
        false if report["verdict"] != "error" => "missed",
        // A GRES that the node does not get hides its other faults from Slurm.
        true if foretells_a_stop_or_drain(&report)
            && !["idle (null)", "idle gpu:0"].iter().any(|none| outcome.starts_with(none))
            && !codes(&report).contains(&"gres-types") =>
        {
            "false alarm"
        }
        _ => return None,
    };
    let findings = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| format!("{} {}", finding["code"], finding["message"]));
    Some(format!("{fault}: {site}--- Slurm: {outcome}--- we: {:?}", findings.collect::<Vec<_>>()))
}

fn fault_after_mending(site: &Site) -> Option<String> {
    let before = site.to_string();
    site.report()["findings"].get(0)?;
    let outcome = site.mend().map_or_else(|fault| fault, |()| sandbox::register(site));
    (!outcome.starts_with("idle")).then(|| format!("mended in vain: {before}--- became\n{site}--- Slurm: {outcome}"))
}

#[test]
#[ignore = "needs real Slurm"]
fn generated_configurations_get_slurms_verdict_and_run_once_mended() {
    for_each(seeds(), |(seed, version)| {
        let site = random_site::site(seed, version);
        disagreement(&site).or_else(|| fault_after_mending(&site)).map(|fault| format!("seed {seed}, {fault}"))
    });
}

#[test]
#[ignore = "needs real Slurm"]
fn every_faulty_case_runs_once_mended() {
    for_each(list(project("tests/cases/gres")).into_iter(), |folder| fault_after_mending(&Site::from_case(&folder).0));
}

#[test]
#[ignore = "needs real Slurm"]
fn slurm_accepts_the_lines_that_topology_writes() {
    for_each(seeds().take(24), |(seed, version)| {
        let mut site = Site::new(random_site::machine(&mut fastrand::Rng::with_seed(seed)), "", "");
        version.clone_into(&mut site.version);
        let lines = site.run("topology --sysroot sysroot --node gpu01 --format gres-conf").stdout;
        let (_, node_line) = lines.split_once("# slurm.conf: ").unwrap();
        site.write("slurm.conf", site.read("slurm.conf") + node_line + "PartitionName=main Nodes=ALL");
        site.write("gres.conf", &lines);
        let (outcome, report) = (sandbox::register(&site), site.report());
        let is_accepted = outcome.starts_with("idle gpu:") && !outcome.contains("gres") && report["verdict"] == "ok";
        (!is_accepted).then(|| format!("{site}{outcome}{report}"))
    });
}

#[test]
#[ignore = "needs real Slurm"]
fn a_hook_numbers_the_gpus_as_slurmd_does() {
    let compared = Mutex::new(0);
    for_each(seeds(), |(seed, version)| {
        let site = random_site::site(seed, version);
        if site.report()["verdict"] == "error" {
            site.mend().unwrap();
        }
        let printed = sandbox::run(&site, |_| {}, &["slurmd", "-G", "-N", &site.node]).stderr;
        let value = |line: &str, key: &str| Some(line.split(' ').find_map(|word| word.strip_prefix(key))?.to_owned());
        let mut theirs = Vec::new();
        for files in
            printed.lines().filter(|line| line.contains("Gres Name=gpu ")).filter_map(|line| value(line, "File="))
        {
            theirs.extend(gresky::Hostlist::parse(&files).unwrap().expand());
        }
        let indexes: Vec<_> = (0..theirs.len()).map(|index| index.to_string()).collect();
        let claim = site.hook("show --format json", &format!("SLURM_JOB_GPUS={}", indexes.join(","))).json();
        *compared.lock().unwrap() += theirs.len();
        (column(&claim["gpus"], "device") != theirs.join(" ")).then(|| format!("seed {seed}, {site}{printed}{claim}"))
    });
    assert!(compared.into_inner().unwrap() > seeds().count());
}

#[test]
#[ignore = "needs real Slurm"]
fn the_installed_release_is_learnt() {
    for (_, version) in RELEASES {
        let mut site = Site::usual("Name=gpu File=/dev/nvidia[0-3]");
        version.clone_into(&mut site.version);
        let install =
            |lab: &std::path::Path| _ = std::fs::copy(env!("CARGO_BIN_EXE_gresky"), lab.join("gresky")).unwrap();
        let report = sandbox::run(&site, install, &["/run/lab/gresky", "check", "--format", "json"]).json();
        assert!(report["slurm_version"] == version && report["slurm_version_source"] == "installed", "{report:#}");
    }
}

#[test]
#[ignore = "needs real Slurm"]
fn hostlists_expand_as_scontrol_does() {
    let lists = [
        "n[3,1,2]",
        "n[098-101]",
        "n[001-10]",
        "n1,n1 n2",
        "r[1-2]c[1-2]n[1-2]",
        "a,b[1-2,07]",
        "n[1-2]-ib",
        "n[9-11]",
    ];
    let site = Site::usual("");
    for text in lists {
        let theirs = sandbox::run(&site, |_| {}, &["scontrol", "show", "hostnames", text]).stdout;
        assert_eq!(gresky::Hostlist::parse(text).unwrap().expand(), theirs.lines().collect::<Vec<_>>(), "{text}");
    }
}
