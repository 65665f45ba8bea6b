//! The labelled configurations under tests/cases.

use serde_json::Value;

use crate::support::site::Site;
use crate::support::{Run, codes, gresky, list, name, program, project, read, write};

#[test]
fn each_case_gets_its_verdict_and_code_and_is_mended_by_the_fixes() {
    let folders = list(project("tests/cases/gres"));
    assert_eq!(folders.len(), 68);
    for folder in folders {
        let (site, case) = Site::from_case(&folder);
        let run = site.check("--format json");
        let (report, name) = (run.json(), name(&folder));
        assert_eq!(report["verdict"], case["expect"], "{name}: {report:#}");
        assert_eq!(run.status, i32::from(case["expect"] == "error"), "{name}");
        assert!(case["kind"].as_str().is_none_or(|kind| codes(&report).contains(&kind)), "{name}: {report:#}");
        assert_eq!(site.mend(), Ok(()), "{name}");
    }
}

#[test]
fn a_capture_gives_the_same_report_as_its_node_and_no_hardware_gives_no_false_alarm() {
    for folder in list(project("tests/cases/gres")) {
        let (site, case) = Site::from_case(&folder);
        write(site.path("node.json"), site.run("capture --sysroot sysroot").stdout);
        let check = |source: &str| {
            site.run(&format!(
                "check --conf etc --node {} --slurm-version {} --format json {source}",
                site.node, site.version
            ))
            .json()
        };
        assert_eq!(check("--sysroot node.json"), site.report(), "{}", name(&folder));
        if case["expect"] == "ok" {
            assert_eq!(check("--no-hardware")["verdict"], "ok", "{}", name(&folder));
        }
    }
}

#[test]
fn reported_faults_get_their_answers() {
    for folder in list(project("tests/cases/reported")) {
        let case: Value = serde_json::from_str(&read(folder.join("case.json"))).unwrap();
        let (expect, name) = (&case["expect"], name(&folder));
        let input = |role: &str| folder.join(case["inputs"][role].as_str().unwrap());
        match case["kind"].as_str().unwrap() {
            "tres" => assert_eq!(gresky(&["count", &read(input("tres"))]).json(), expect["gpus"], "{name}"),
            "sacct" => {
                let [zone, start, end] = ["timezone", "start", "end"].map(|key| case[key].as_str().unwrap());
                let arguments = ["report", "accounts", "--format", "json", "--start", start, "--end", end, "--input"];
                let report = Run::of(program().env("TZ", zone).args(arguments).arg(input("sacct")), b"").json();
                assert_eq!(report["total"]["gpu_seconds"], expect["gpu_hours"].as_u64().unwrap() * 3600, "{name}");
            }
            // These are in dashboard.rs.
            "nodes" => {}
            "topo" => {
                let shown = gresky(&["topology", "--format", "json", "--topo", input("topo").to_str().unwrap()]).json();
                let column =
                    |key: &str| shown["gpus"].as_array().unwrap().iter().map(|gpu| gpu[key].clone()).collect::<Value>();
                assert_eq!([&column("cpus"), &column("numa")], [&expect["cpu_affinity"], &expect["numa_affinity"]]);
            }
            _ => {
                let root = tempfile::tempdir().unwrap();
                read(input("devices")).split_whitespace().for_each(|device| write(root.path().join(&device[1..]), ""));
                let [node, version] = ["node", "slurm_version"].map(|key| case[key].as_str().unwrap());
                let (conf, root) = (folder.to_str().unwrap(), root.path().to_str().unwrap());
                let run =
                    gresky(&["check", "--conf", conf, "--sysroot", root, "--node", node, "--slurm-version", version]);
                assert_eq!(run.status, i32::from(expect["verdict"] == "error"), "{name}: {run:?}");
            }
        }
    }
}
