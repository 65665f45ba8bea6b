//! What the labelled cases leave out: other releases, pastes, MIG, AMD, and finding the files.

use std::os::unix::fs::PermissionsExt;

use crate::support::machine::Machine;
use crate::support::site::{SETTINGS, Site};
use crate::support::{Run, codes, gresky, program, write};

const HALVES: &str = "Name=gpu File=/dev/nvidia[0-1] Cores=0-7\nName=gpu File=/dev/nvidia[2-3] Cores=8-15";

#[track_caller]
fn assert_finds(site: &Site, verdict: &str, wanted: &[&str]) {
    let report = site.report();
    assert_eq!((report["verdict"].as_str().unwrap(), &*codes(&report)), (verdict, wanted), "{}", site.check("").stdout);
    assert_eq!(site.mend(), Ok(()), "{site}");
}

fn on(version: &str, mut site: Site) -> Site {
    version.clone_into(&mut site.version);
    site
}

#[test]
fn gres_conf_faults_get_their_code_and_a_working_fix() {
    let all = "Name=gpu File=/dev/nvidia[0-3]";
    for (gres, verdict, code) in [
        (format!("\u{feff}{all}"), "error", "syntax"),
        ("Name=gpu\u{a0}File=/dev/nvidia[0\u{2013}3]".to_owned(), "error", "syntax"),
        ("Name=gpu File=/dev/nvidia0, /dev/nvidia[1-3]".to_owned(), "error", "syntax"),
        (format!("{all} Cores="), "error", "syntax"),
        (format!("AutoDetect=off {all}"), "error", "syntax"),
        (format!("{all}\nNodeName=other Name=gpu Fille=/dev/nvidia0"), "error", "syntax"),
        (format!("{all}\nInclude absent.conf"), "error", "include"),
        (format!("{all}\nInclude gres.conf"), "error", "include"),
        (format!("{all} AutoDetect=nvml"), "error", "autodetect-value"),
        ("AutoDetect=nvlm".to_owned(), "error", "autodetect-value"),
        (format!("{all} Flags=no_gpu_env,amd_gpu_env"), "error", "flags"),
        (format!("{all} Cores=all"), "error", "cores-range"),
        (format!("{all} Cores=0-15 Links=-1,0,0,0,0"), "error", "links"),
        (format!("{all} Links=0,0,0,0"), "warning", "links"),
        (format!("{all} Type=a100"), "warning", "type-mismatch"),
        (format!("NodeName=DEFAULT {all}"), "error", "node-unmatched"),
        (format!("NodeName=gpu01.example.org {all}"), "error", "node-unmatched"),
        ("Name=gpu File=/dev/nvidia[0-2],/dev/nvidiactl".to_owned(), "error", "device-not-gpu"),
        ("AutoDetect=nvml\nName=gpu File=/dev/nvidia[0-3] Cores=0-15".to_owned(), "error", "cores-boundary"),
        (String::new(), "error", "gpu-no-file"),
    ] {
        assert_finds(&Site::usual(&gres), verdict, &[code]);
    }
}

#[test]
fn a_pasted_blank_in_a_node_line_is_named() {
    for line in ["gpu01\u{a0}Sockets=2 CoresPerSocket=8 Gres=gpu:4", "gpu01 Gres=gpu:4\u{a0}Sockets=2 CoresPerSocket=8"]
    {
        let site = Site::new(Machine::new(2, 8, &[0, 0, 1, 1]), &format!("NodeName={line}"), HALVES);
        let report = site.run("check --conf etc --sysroot sysroot --format json").json();
        let mut findings = report["findings"].as_array().unwrap().iter();
        let mended = format!("NodeName={}", line.replace('\u{a0}', " "));
        assert!(findings.any(|finding| finding["code"] == "syntax" && finding["fix"] == *mended), "{report:#}");
    }
}

#[test]
fn cores_that_differ_from_the_detected_ones_are_an_error_on_one_socket_too() {
    let (line, gres) = ("Sockets=1 CoresPerSocket=6 ThreadsPerCore=2", "Name=gpu File=/dev/nvidia0 Cores=0");
    let site = Site::new(
        Machine::new(1, 6, &[0]),
        &format!("NodeName=gpu01 {line} Gres=gpu:1"),
        &format!("AutoDetect=nvml\n{gres}"),
    );
    assert_finds(&site, "error", &["cores-boundary"]);
}

#[test]
fn rules_follow_the_release() {
    let flags = "Name=gpu File=/dev/nvidia[0-1]\nName=gpu File=/dev/nvidia[2-3] Flags=CountOnly";
    assert_finds(&on("22.05", Site::usual(flags)), "ok", &[]);
    assert_finds(&on("23.02", Site::usual(flags)), "error", &["flags"]);
    assert_finds(&on("26.05", Site::usual(flags)), "ok", &[]);
    let two_of_four = || {
        Site::new(
            Machine::new(4, 4, &[0]),
            "NodeName=gpu01 Sockets=4 CoresPerSocket=4 Gres=gpu:1",
            "Name=gpu File=/dev/nvidia0 Cores=0-7",
        )
    };
    assert_finds(&on("25.05", two_of_four()), "ok", &[]);
    assert_finds(&on("25.11", two_of_four()), "error", &["cores-boundary"]);
    let cons_res = Site::usual(HALVES);
    cons_res.write("slurm.conf", cons_res.read("slurm.conf").replace("cons_tres", "cons_res"));
    assert_finds(&cons_res, "error", &["select-plugin"]);
}

#[test]
fn detection_goes_wrong_where_a_node_hides_its_threads_or_a_gpu() {
    let site = |line: &str, gres: &str| {
        Site::new(Machine::new(1, 6, &[0, 0]), &format!("NodeName=gpu01 Sockets=1 CoresPerSocket=6 {line}"), gres)
    };
    assert_finds(&site("ThreadsPerCore=1 Gres=gpu:2", "AutoDetect=nvidia"), "error", &["cores-boundary"]);
    assert_finds(&site("ThreadsPerCore=2 Gres=gpu:1", "AutoDetect=nvidia"), "warning", &["gpu-unused"]);
    assert_finds(&site("ThreadsPerCore=2 Gres=gpu:1", "AutoDetect=nvml"), "error", &["gpu-unused"]);
    assert_finds(&site("ThreadsPerCore=2 Gres=gpu:3", "AutoDetect=nvml"), "error", &["count-low"]);
    assert_finds(
        &site("ThreadsPerCore=2 Gres=gpu:a100:2", "AutoDetect=nvml\nName=gpu File=/dev/nvidia[0-1]"),
        "warning",
        &["type-mismatch"],
    );
}

/// One-GPU jobs wait beside idle nodes, on a cluster that never set SelectType.
#[test]
fn the_default_select_plugin_of_an_old_cluster_is_diagnosed_from_its_files_alone() {
    let site = Site::usual("AutoDetect=NVML");
    site.write("slurm.conf", "NodeName=node[01-04] Procs=64 CoresPerSocket=16 Sockets=2 ThreadsPerCore=2 Gres=gpu:4\n");
    let report = site.run("check --conf etc --all-nodes --slurm-version 20.02.6 --format json").json();
    assert!(
        ["select-linear-affinity", "accounting-tres"].iter().all(|code| codes(&report).contains(code)),
        "{report:#}"
    );
    let assumed = site.run("check --conf etc --all-nodes");
    assert!(
        assumed.stdout.contains("not checked: SelectType") && assumed.stderr.contains("26.05 is assumed"),
        "{assumed:?}"
    );
}

#[test]
fn a_paste_proves_a_wrong_socket_only_if_no_numbering_of_the_devices_could_explain_it() {
    let verdict = |affinities: [&str; 4], gres: &str| {
        let site = Site::usual(gres);
        let rows: String = affinities.iter().zip(0..).map(|(cpus, gpu)| format!("GPU{gpu}\t X \t{cpus}\n")).collect();
        write(site.path("topo"), format!("\tGPU0\tGPU1\tGPU2\tGPU3\tCPU Affinity\n{rows}"));
        site.run("check --conf etc --topo topo --slurm-version 24.11 --format json").json()["verdict"].clone()
    };
    let (first, second) = ("0-7,16-23", "8-15,24-31");
    assert_eq!(verdict([first, first, second, second], HALVES), "ok");
    assert_eq!(verdict([second, second, first, first], HALVES), "warning");
    assert_eq!(verdict([first; 4], HALVES), "error");
    assert_eq!(verdict(["1,3,5,7,9,11"; 4], HALVES), "ok");
}

#[test]
fn a_line_for_every_node_is_kept_off_nodes_without_gpus() {
    let site = Site::new(
        Machine::new(1, 4, &[]),
        "NodeName=gpu01 CPUs=8\nNodeName=g[1-2] CPUs=8 Gres=gpu:1",
        "Name=gpu File=/dev/nvidia0",
    );
    assert_eq!(site.report()["findings"][0]["fix"], "NodeName=g[1-2] Name=gpu File=/dev/nvidia0");
}

#[test]
fn a_fix_keeps_the_lines_comments_and_continuations() {
    let site = Site::usual("Name=gpu \\ # all four\r\n  File=/dev/nvidia[0-3] CPUs=0-15 # both sockets\r");
    let finding = &site.report()["findings"][0];
    assert_eq!(
        (&finding["line"], &finding["fix"]),
        (&2.into(), &"  File=/dev/nvidia[0-3] Cores=0-15 # both sockets".into())
    );
}

#[test]
fn strict_turns_a_warning_into_status_1() {
    let site = Site::usual(&HALVES.replace("Cores", "CPUs"));
    assert_eq!((site.check("").status, site.check("--strict").status), (0, 1));
    assert_eq!(
        site.check("--format line").stdout,
        "gresky: warning cpus-key at gres.conf:1: CPUs is a deprecated name of Cores (+1 more)\n"
    );
}

#[test]
fn the_files_the_node_and_the_version_are_found_as_slurmd_would() {
    let site = Site::usual(HALVES);
    site.write(
        "slurm.conf",
        format!("{SETTINGS}NodeName=n[1-2] NodeHostname=host[1-2] Sockets=2 CoresPerSocket=8 Gres=gpu:4"),
    );
    write(site.sysroot().join("proc/sys/kernel/hostname"), "host2.example.org\n");
    write(site.path("bin/slurmd"), "#!/bin/sh\necho slurm 23.11.4\n");
    std::fs::set_permissions(site.path("bin/slurmd"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = program();
    command.env("SLURM_CONF", site.conf().join("slurm.conf")).env("PATH", site.path("bin"));
    assert_eq!(Run::of(command.arg("check").arg("--sysroot").arg(site.sysroot()), b"").stdout, "n2, Slurm 23.11: ok\n");
}

#[test]
fn a_node_that_slurm_conf_lacks_is_an_error() {
    let mut site = Site::usual(HALVES);
    "gpu9".clone_into(&mut site.node);
    assert_eq!(site.report()["findings"][0]["message"], "slurm.conf defines no node gpu9");
}

#[test]
fn every_code_is_explained() {
    let listed = gresky(&["explain"]).stdout;
    assert_eq!(listed.lines().count(), 1 + 35);
    for rule in gresky::check::rules() {
        assert!(listed.contains(rule.code) && gresky(&["explain", rule.code]).stdout.contains(rule.effect));
    }
    gresky(&["explain", "core-range"]).assert_refused("did you mean cores-range?");
}
