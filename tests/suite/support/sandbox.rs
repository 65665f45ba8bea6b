//! Real Slurm on a fake node. Needs root, and the roots that `make test` sets up.

use std::path::PathBuf;
use std::process::Command;

use super::site::{Site, copy};
use super::{Run, project, read, write};

/// The Debian suites, with their Slurm.
pub const RELEASES: [(&str, &str); 2] = [("bookworm", "22.05"), ("trixie", "24.11")];

/// With these, the daemons need no munge, cgroup or database.
const OVERRIDES: &str = "SlurmctldHost=localhost(127.0.0.1)\nSlurmUser=root\nSlurmdUser=root\nAuthType=auth/none\nCredType=cred/none\n\
    MpiDefault=none\nMailProg=/bin/true\nProctrackType=proctrack/pgid\nTaskPlugin=task/none\nStateSaveLocation=/run/lab/state\n\
    SlurmdSpoolDir=/run/lab/spool\nSlurmctldPidFile=/run/lab/ctld.pid\nSlurmdPidFile=/run/lab/d.pid\n\
    SlurmctldLogFile=/run/lab/ctld.log\nSlurmdLogFile=/run/lab/d.log\n";

pub fn root(version: &str) -> PathBuf {
    let (suite, _) = RELEASES.iter().find(|(_, release)| *release == version).expect("a release that can be run");
    PathBuf::from(std::env::var_os("GRESKY_ROOTS").expect("GRESKY_ROOTS is unset; use make test")).join(suite)
}

/// Runs a command in the sandbox of the site's release. `prepare` may add files to what becomes /run/lab.
pub fn run(site: &Site, prepare: impl FnOnce(&std::path::Path), command: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let (lab, etc) = (folder.path(), folder.path().join("etc"));
    copy(&site.conf(), &etc);
    site.machine.build(&lab.join("sysroot"));
    let conf = read(etc.join("slurm.conf"));
    let is_overridden = |line: &str| {
        let key = line.split('=').next().unwrap_or_default().trim().to_ascii_lowercase();
        let is_accounting = key.starts_with("accountingstorage") && conf.contains("slurmdbd");
        is_accounting || OVERRIDES.to_ascii_lowercase().lines().any(|own| own.split('=').next() == Some(&key))
    };
    let kept: Vec<_> = conf.lines().map(|line| if is_overridden(line) { "" } else { line }).collect();
    write(etc.join("slurm.conf"), format!("{}\n{OVERRIDES}", kept.join("\n")));
    // 22.05 has no "disabled". Its v1 plugin stays idle while nothing uses cgroups.
    write(
        etc.join("cgroup.conf"),
        if site.version == "22.05" { "CgroupPlugin=cgroup/v1\n" } else { "CgroupPlugin=disabled\n" },
    );
    simulate_nvml(site, &etc);
    let stem = site.node.trim_end_matches(|c: char| c.is_ascii_digit());
    let hosts: String = (0..10).map(|number| format!("127.0.0.1 {stem}0{number}\n")).collect();
    write(lab.join("overlay/hosts"), format!("127.0.0.1 localhost {}\n{hosts}", site.node));
    write(lab.join("overlay/nsswitch.conf"), "passwd: files\ngroup: files\nhosts: files\n");
    prepare(lab);
    Run::of(Command::new(project("tests/lab/sandbox")).arg(root(&site.version)).arg(lab).args(command), b"")
}

/// Debian's builds have no NVML. Slurm's test hook feeds the GPUs to the same merge code.
fn simulate_nvml(site: &Site, etc: &std::path::Path) {
    let (gres, machine) = (site.read("gres.conf").replace("=NVML", "=nvml"), &site.machine);
    let sets = |value: &str| gres.lines().any(|line| line.split('#').next().unwrap_or_default().contains(value));
    if sets("AutoDetect=nvml") && !sets("AutoDetect=off") {
        let mut cards: Vec<_> = machine.gpus.iter().filter(|card| card.minor.is_some()).collect();
        cards.sort_by_key(|card| &card.pci);
        let line = |card: &&super::machine::Card| {
            let links: Vec<_> = cards.iter().map(|other| if other.pci == card.pci { "-1" } else { "0" }).collect();
            let (model, threads) =
                (card.model.to_lowercase().replace(' ', "_"), machine.cores() * machine.threads_per_core);
            format!(
                "{model}|{threads}|{}|{}|/dev/nvidia{}\n",
                machine.near_cores(card),
                links.join(","),
                card.minor.unwrap()
            )
        };
        write(etc.join("fake_gpus.conf"), cards.iter().map(line).collect::<String>());
    }
    if sets("AutoDetect=nvml") {
        write(etc.join("gres.conf"), gres.replace("AutoDetect=nvml", "AutoDetect=off"));
    }
}

/// `stops`, `drains` or `idle GRES`, and then the daemons' complaints.
pub fn register(site: &Site) -> String {
    let run = run(site, |_| {}, &["/run/lab/register", &site.node]);
    assert!(["stops", "drains", "idle"].iter().any(|outcome| run.stdout.starts_with(outcome)), "{run:?}\n{site}");
    run.stdout
}
