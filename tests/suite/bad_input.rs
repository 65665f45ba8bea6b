//! Input that cannot be used, and users' text in the output.

use std::process::{Command, Stdio};

use crate::support::site::Site;
use crate::support::{program, write};

#[test]
fn files_that_cannot_be_read_are_named() {
    let site = Site::usual("");
    site.run("check --conf absent").assert_refused("cannot read absent");
    site.run("check --conf sysroot").assert_refused("neither slurm.conf nor gres.conf");
    site.run("check --conf etc --sysroot absent").assert_refused("cannot read absent");
    site.run("check --conf etc --sysroot etc/slurm.conf").assert_refused("not the output of `gresky capture`");
    site.run("topology --topo etc/slurm.conf").assert_refused("etc/slurm.conf: found no header");
    site.write("lscpu", "# CPU,Core,Socket\n0,0,0\nl,1,0\n2,2,0\n");
    site.run("topology --lscpu etc/lscpu").assert_refused("etc/lscpu: line 3 lacks a CPU");
    site.run("topology --lscpu etc/slurm.conf").assert_refused("etc/slurm.conf: found no number");
    site.run("check --conf etc --slurm-version 17.11").assert_refused("too old");
    site.write("gres.conf", b"Name=gpu\n\x7fELF\0\0");
    site.check("").assert_refused("etc/gres.conf: line 2 has a NUL byte");
    site.write("gres.conf", "Include /dev/zero");
    site.check("").assert_refused("/dev/zero");
}

#[test]
fn a_pipe_in_place_of_a_file_does_not_hang() {
    let site = Site::usual("Include pipe");
    assert!(Command::new("mkfifo").arg(site.conf().join("pipe")).status().unwrap().success());
    assert_eq!(site.check("").status, 1);
}

#[test]
fn huge_lists_are_refused_with_their_place() {
    for (gres, words) in [
        ("NodeName=n[1-999999999] Name=gpu File=/dev/nvidia0", "more than Slurm's limit"),
        ("NodeName=a[1-60000]b[1-60000] Name=gpu File=/dev/nvidia0", "more than 1048576 names"),
        ("Name=gpu File=/dev/nvidia[0-999999999]", "more than Slurm's limit"),
    ] {
        let run = Site::usual(gres).check("");
        assert!(run.status == 1 && run.stdout.contains(words) && run.stdout.contains("gres.conf:1"), "{run:?}");
    }
    Site::usual("Name=gpu File=/dev/nvidia[0-60000]").check("").assert_refused("gres.conf:1: one node has more than");
}

#[test]
fn includes_that_multiply_are_stopped() {
    let site = Site::usual("Include 0.conf");
    for level in 0..20 {
        site.write(&format!("{level}.conf"), format!("Include {}.conf\n", level + 1).repeat(4));
    }
    site.write("20.conf", "");
    site.check("").assert_refused("50000 files");
}

#[test]
fn text_from_the_files_cannot_drive_a_terminal_or_a_shell() {
    let site = Site::usual("Name=gpu File=/dev/\x1b[2J$(x);`y`'\u{202e}\u{9b}");
    write(site.path("topo"), "\x1b]0;x\x07");
    for run in
        [site.check(""), site.check("--format line"), site.run("count gpu:\x1b:1"), site.run("check --conf \x1b[2J")]
    {
        assert!(
            run.status != 0 && !(run.stdout.clone() + &run.stderr).contains(['\x1b', '\u{202e}', '\u{9b}']),
            "{run:?}"
        );
    }
    assert!(!site.check("--format line").stdout.contains(['$', '`', '\'', ';', '"']));
}

#[test]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = program().args(["check", "--demo"]).stdout(writer).output().unwrap();
    assert!(
        closed.status.code() == Some(1) && !String::from_utf8_lossy(&closed.stderr).contains("cannot"),
        "{closed:?}"
    );
    let disk = std::fs::File::create("/dev/full").unwrap();
    let full = program().args(["count", "gpu:1"]).stdout(disk).stderr(Stdio::piped()).output().unwrap();
    assert!(
        full.status.code() == Some(2) && String::from_utf8_lossy(&full.stderr).contains("cannot write"),
        "{full:?}"
    );
}
