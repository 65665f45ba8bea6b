//! Real sites' files. They are other people's, so they stay outside the project, and these tests skip without them.

use std::io::Write;
use std::path::PathBuf;

use crate::support::{codes, gresky, list, name, project};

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
