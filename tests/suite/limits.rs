//! Each limit of docs/limits.md: input past it is refused by name, under a cap on memory and on CPU time.

use std::process::Command;

use crate::support::site::Site;
use crate::support::{Run, program};

const CAPS: &str = "ulimit -d 400000; ulimit -t 60";
const ENDLESS: &str = "yes 'NodeName=n1 Name=gpu' |";
const JOBS: &str = "echo 'JobID|User|Start|End|AllocTRES|Comment'; echo '1|ann|1|9|gres/gpu=1|'";

#[track_caller]
fn assert_stopped(site: &Site, script: &str, words: &str) {
    let script = format!("{CAPS}; gresky() {{ \"$0\" \"$@\"; }}; {script}");
    let run =
        Run::of(Command::new("sh").current_dir(site.path("")).args(["-c", &script]).arg(program().get_program()), b"");
    let said = run.stdout + &run.stderr;
    assert!([1, 2].contains(&run.status) && said.contains(words), "{script}: {}: {said:.600}", run.status);
}

#[test]
fn strings() {
    for (script, words) in [
        ("gresky count </dev/zero", "longer than 65536 bytes"),
        ("gresky count $(seq -s, -f gpu:t%g:1 101)", "100"),
        ("gresky count --syntax devices $(seq -s, 0 1024)", "1024"),
        ("gresky topology --demo --node 'n[1-65537]'", "Slurm's limit"),
        ("gresky topology --demo --node 'a[1-2000]b[1-2000]'", "1048576 names"),
        ("gresky topology --demo --node \"$(printf %02000d 0)x[1-60000]\"", "64 MiB"),
    ] {
        assert_stopped(&Site::usual(""), script, words);
    }
}

#[test]
fn slurms_files() {
    let nodes = |lines: &str| format!("{lines} >>etc/slurm.conf");
    for (setup, words) in [
        (format!("{ENDLESS} head -c 68M >etc/gres.conf"), "64 MiB"),
        ("yes | head -n 2000001 >etc/gres.conf".into(), "2000000 lines"),
        ("head -c 2M /dev/zero | tr '\\0' x >etc/gres.conf".into(), "1 MiB"),
        ("for n in $(seq 40); do echo Include $((n + 1)) >etc/$n; done; echo Include 1 >etc/gres.conf".into(), "32"),
        ("seq -f 'Include absent%g' 201 >etc/gres.conf".into(), "200"),
        (nodes("seq -f 'NodeName=r%gn[1-60000]' 20"), "1048576 nodes"),
        (
            nodes("echo 'NodeName=n[1-60000]'") + "; yes 'NodeName=n[1-60000] Name=gpu' | head -n 150 >etc/gres.conf",
            "8388608",
        ),
        ("yes Name=gpu | head -n 4097 >etc/gres.conf".into(), "4096"),
    ] {
        assert_stopped(&Site::usual(""), &format!("{setup}; gresky check --conf etc --all-nodes"), words);
    }
}

#[test]
fn pastes_and_settings() {
    let site = Site::usual("");
    for command in [
        "topology --topo -",
        "topology --lscpu -",
        "topology --sysroot -",
        "free --nodes -",
        "why --job -",
        "fold",
        "bill --demo --config -",
        "alert --low-gpu-efficiency --config-file -",
    ] {
        assert_stopped(&site, &format!("{ENDLESS} gresky {command}"), "64 MiB");
    }
    let wide =
        "{ seq -s '\t' -f GPU%g 0 1024 | sed 's/$/\tCPU Affinity/'; seq -f GPU%g 0 1024; } | gresky topology --topo -";
    assert_stopped(&site, wide, "1024");
}

#[test]
fn accounting() {
    for (script, words) in [
        ("gresky report cluster --demo -S 1971-01-01 -E 2026-01-01".to_owned(), "50 years"),
        (format!("{{ {JOBS}; yes | head -n 3000; }} | gresky report jobs --input -"), "2000 lines"),
        (format!("{{ {JOBS}; head -c 50M /dev/zero; }} | gresky report jobs --input -"), "1048576 bytes"),
        (format!("{{ {JOBS}; head -c 50M /dev/zero; }} | tr '|' , | gresky report jobs --input -"), "1048576 bytes"),
    ] {
        assert_stopped(&Site::usual(""), &script, words);
    }
}
