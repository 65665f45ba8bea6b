//! Signals in the middle of a write, and Slurm's commands that stop halfway or hang.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::ExitStatus;

use tempfile::TempDir;

use crate::support::{Run, list, name, program, project, read, write};

const ON_THE_CONTROLLER: [&str; 10] =
    ["", "gpus", "free", "users", "partitions", "list-partitions", "jobs", "why 1212", "wait", "grab --dry-run"];
const ON_THE_DATABASE: [&str; 4] = [
    "report accounts --month 2026-11",
    "report all --month 2026-11",
    "alert --usage-overview -S 2026-11-01",
    "usage 1004",
];

/// Signals a report once it has begun to replace `out/jobs.csv`. Gives how it ended, and what that file then has.
fn signalled(signal: i32, is_ignored: bool) -> (ExitStatus, String) {
    let folder = tempfile::tempdir().unwrap();
    let rows: String =
        (1..50_000).map(|id| format!("{id}|ann|{}|1793600000|gres/gpu=1\n", 1_793_500_000 + id)).collect();
    write(folder.path().join("sacct"), format!("JobID|User|Start|End|AllocTRES\n{rows}"));
    write(folder.path().join("out/jobs.csv"), "the old one");
    let (mut report, handling) = (program(), if is_ignored { libc::SIG_IGN } else { libc::SIG_DFL });
    // SAFETY: one system call, which a forked child may make.
    unsafe {
        report.pre_exec(move || {
            libc::signal(signal, handling);
            Ok(())
        })
    };
    let mut child =
        report.args("report jobs --input sacct -o out/jobs.csv".split(' ')).current_dir(&folder).spawn().unwrap();
    while list(folder.path().join("out")).len() == 1 {
        assert_eq!(child.try_wait().unwrap(), None);
    }
    // SAFETY: the child has not been waited for, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
    let status = child.wait().unwrap();
    assert_eq!(Vec::from_iter(list(folder.path().join("out")).iter().map(|file| name(file))), ["jobs.csv"]);
    (status, read(folder.path().join("out/jobs.csv")))
}

#[test]
fn a_signal_in_a_write_leaves_the_old_file_and_no_other() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let (status, text) = signalled(signal, false);
        assert_eq!((status.signal(), &*text), (Some(signal), "the old one"));
    }
    let (status, text) = signalled(libc::SIGHUP, true);
    assert_eq!((status.code(), text.lines().count()), (Some(0), 50_000));
}

/// The example cluster, behind clients whose output goes through `filter`.
fn mock(filter: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let real = folder.path().join("real");
    write(real.join("config.txt"), "ClusterName = demo\n");
    for (file, example) in [("scontrol", "scontrol"), ("job", "scontrol"), ("squeue", "squeue"), ("sacct", "sacct")] {
        symlink(project(&format!("demo/{example}.txt")), real.join(format!("{file}.txt"))).unwrap();
    }
    for client in ["scontrol", "squeue", "sacct", "sacctmgr"] {
        symlink(project("tests/lab/mock-slurm"), real.join(client)).unwrap();
        write(folder.path().join(client), format!("#!/bin/sh\n{}/{client} \"$@\" | {filter}\n", real.display()));
        std::fs::set_permissions(folder.path().join(client), PermissionsExt::from_mode(0o755)).unwrap();
    }
    folder
}

fn run(clients: &Path, command: &str) -> Run {
    let path = format!("{}:/usr/bin:/bin", clients.display());
    Run::of(program().env("PATH", path).env("TZ", "UTC").args(command.split_whitespace()), b"")
}

#[test]
fn a_command_that_stops_halfway_gives_no_result() {
    let whole = mock("cat");
    let cuts = ["head -n 3; kill -9 $$", "head -c 700; exit 1"].map(mock);
    for command in ON_THE_CONTROLLER.iter().chain(&ON_THE_DATABASE) {
        assert_eq!(run(whole.path(), command).status, 0, "{command}: {:?}", run(whole.path(), command));
        cuts.iter().for_each(|cut| run(cut.path(), command).assert_refused(" failed: "));
    }
}

#[test]
fn a_job_is_called_gone_only_if_scontrol_says_so() {
    for (said, told) in [("Job 7 not found", "knows no job 7"), ("auth plugin not found", "auth plugin not found")] {
        run(mock(&format!("{{ echo {said} >&2; exit 1; }}")).path(), "why 7").assert_refused(told);
    }
}

#[test]
fn an_error_of_sacct_is_a_failure_unless_it_is_about_slurm_conf() {
    let obsolete = "echo 'error: Ignoring obsolete FastSchedule=1 option' >&2";
    let lost = format!("head -n 3; {obsolete}; [ \"$1\" = --version ] || echo 'error: Socket timed out' >&2");
    let [whole, noisy, lost] = ["cat", &format!("cat; {obsolete}"), &lost].map(mock);
    for command in ON_THE_DATABASE {
        assert_eq!(run(noisy.path(), command).stdout, run(whole.path(), command).stdout);
        run(lost.path(), command).assert_refused("Socket timed out");
    }
}

#[test]
fn the_end_of_a_job_that_holds_no_gpu_gives_none_back() {
    let clients = mock("cat");
    let queue = clients.path().join("real/squeue.txt");
    let (titles, soon) = ("JobID|UserName|NodeList|EndTime|OverSubscribe|tres-alloc", gresky::syntax::time::now() + 99);
    std::fs::remove_file(&queue).unwrap();
    write(queue, format!("{titles}\n1|ann|gpu01|{soon}|NO|cpu=1\n"));
    assert!(run(clients.path(), "gpus --format json").json()["types"][0]["next_back_seconds"].is_null());
}

#[test]
#[ignore = "takes 30 seconds"]
fn a_controller_that_hangs_is_given_up() {
    let hung = mock("head -n 3; exec sleep 60");
    std::thread::scope(|scope| {
        for command in ON_THE_CONTROLLER {
            scope.spawn(|| run(hung.path(), command).assert_refused("no answer within 30s"));
        }
    });
}
