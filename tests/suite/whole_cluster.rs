//! `gresky check --all-nodes`.

use serde_json::json;

use crate::support::machine::Machine;
use crate::support::site::Site;

#[test]
fn equal_findings_on_many_lines_become_one_with_a_hostlist() {
    let cores = |node| if node % 100 < 3 { "0-3" } else { "0-7" };
    let gres: String = (0..300)
        .map(|node| format!("NodeName=n{node:03} Name=gpu File=/dev/nvidia0 Cores={}\n", cores(node)))
        .collect();
    let site = Site::new(
        Machine::new(1, 1, &[]),
        "NodeName=DEFAULT Sockets=2 CoresPerSocket=8\nNodeName=n[000-301] Gres=gpu:1\nNodeName=c[1-9]",
        &gres,
    );
    let report = site.run("check --conf etc --all-nodes --slurm-version 24.11 --format json").json();
    let findings = report["findings"].as_array().unwrap();
    let groups: Vec<_> = findings
        .iter()
        .map(|finding| json!([finding["code"], finding["nodes"], finding["repeated_at"].as_array().unwrap().len()]))
        .collect();
    assert_eq!(
        groups,
        [json!(["cores-boundary", "n[000-002,100-102,200-202]", 8]), json!(["node-unmatched", "n[300-301]", 0])]
    );
    assert_eq!(report["node_count"], 311);
}

#[test]
fn a_gres_conf_on_its_own_is_checked_as_far_as_it_goes() {
    let site = Site::usual("NodeName=a1 Name=gpu File=/dev/nvidia0 Count=2");
    std::fs::remove_file(site.conf().join("slurm.conf")).unwrap();
    let run = site.run("check --conf etc/gres.conf --all-nodes");
    assert!(
        run.stdout.contains("error[count-vs-file]") && run.stdout.contains("not checked: the counts and types"),
        "{run:?}"
    );
}
