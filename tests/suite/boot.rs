//! The flags of `gresky check` for boot, and `gresky fold`, with no Slurm.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use crate::support::site::Site;
use crate::support::{Run, gresky, program, write};

const ALL: &str = "Name=gpu File=/dev/nvidia[0-3]";

fn with_program(site: &Site, name: &str, script: &str, arguments: &str) -> Run {
    write(site.path(name), format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(site.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    let arguments = format!("check --conf etc --sysroot sysroot --node gpu01 {arguments}");
    Run::of(program().current_dir(site.path("")).env("PATH", site.path("")).args(arguments.split(' ')), b"")
}

#[test]
fn wait_allows_for_a_late_device_and_for_nothing_else() {
    let site = Site::usual(ALL);
    let device = site.sysroot().join("dev/nvidia3");
    std::fs::remove_file(&device).unwrap();
    assert_eq!(site.check("--wait 1").status, 1);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| site.check("--wait 600"));
        std::thread::sleep(Duration::from_millis(400));
        write(&device, "");
        assert_eq!(waiting.join().unwrap().stdout, "gpu01, Slurm 24.11: ok\n");
    });
    assert_eq!(Site::usual(&format!("{ALL} Cores=0-99")).check("--wait 99999").status, 1);
}

#[test]
fn a_check_that_hangs_is_given_up_and_drains_nothing() {
    with_program(&Site::usual(ALL), "slurmd", "exec /bin/sleep 2", "--timeout 1 --drain")
        .assert_refused("no answer within 1s");
}

#[test]
fn a_plain_check_says_so_when_its_time_is_up() {
    with_program(&Site::usual(ALL), "slurmd", "kill -ALRM $PPID", "--strict").assert_refused("no answer within 30s");
}

#[test]
fn a_failure_of_scontrol_is_told_in_its_own_words() {
    let run =
        with_program(&Site::usual(ALL), "scontrol", "echo no controller >&2; exit 1", "--slurm-version 24.11 --drain");
    assert!(
        run.status == 1 && run.stdout.ends_with(": ok\n") && run.stderr.contains("node=gpu01: no controller"),
        "{run:?}"
    );
}

#[test]
fn only_if_configured_lets_a_node_without_files_pass() {
    let site = Site::usual("Name=gpu");
    std::fs::create_dir(site.path("cache")).unwrap();
    for conf in ["cache", "absent", "cache/slurm.conf"] {
        let [plain, lenient] =
            ["", "--if-configured --drain"].map(|flags| site.run(&format!("check --conf {conf} {flags}")).status);
        assert_eq!((plain, lenient), (2, 0), "{conf}");
    }
    assert_eq!(site.check("--if-configured").status, 1);
    gresky(&["check", "--all-nodes", "--drain"]).assert_refused("cannot be used with");
}

#[test]
fn fold_gathers_equal_lines_and_names_those_it_cannot() {
    let run = Run::of(program().arg("fold"), b"n10: ok\r\nn9: bad: \x1b[0m\n\nn11:ok\nno node\nn2: ok\n");
    assert_eq!((run.status, &*run.stdout), (1, "n[2,10-11]: ok\nn9: bad: ?[0m\n"));
    assert!(run.stderr.contains("line 5"));
}
