//! The dashboard on saved text, on the example, and with Slurm's commands missing or broken.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{Run, column, gresky, list, name, program, project, read, write};

const NODE: &str = "NodeName=n1 CoresPerSocket=4 CPUAlloc=0 CPUTot=8 Gres=gpu:a:2,gpu:b:2 RealMemory=64000 AllocMem=0 Sockets=2 State=IDLE";

fn on(arguments: &str, text: &str) -> Run {
    Run::of(program().args(arguments.split(' ')).args(["--nodes", "-"]), text.as_bytes())
}

fn counts(text: &str) -> Value {
    on("gpus --format json", text).json()
}

#[test]
fn the_reported_cases() {
    let cases: Vec<_> =
        list(project("tests/cases/reported")).into_iter().filter(|case| name(case).starts_with("nodes-")).collect();
    assert_eq!(cases.len(), 2);
    for case in cases {
        let (expected, text) = (
            &serde_json::from_str::<Value>(&read(case.join("case.json"))).unwrap()["expect"],
            read(case.join("nodes.txt")),
        );
        let quoted = text.lines().map(|line| format!("> {}\r\n", line.trim())).collect::<String>();
        for text in [format!("\u{feff}$ scontrol show node\n{text}{text}"), quoted, text] {
            for ours in ["gpus", "free"].map(|command| on(&format!("{command} --format json"), &text).json()) {
                assert_eq!([&ours["total"], &ours["free"]], [&expected["total"], &expected["free"]], "{text}");
            }
        }
    }
}

#[test]
fn each_state_has_its_bucket() {
    for (bucket, states) in [
        ("free", "IDLE MIXED+DYNAMIC_NORM IDLE+CLOUD IDLE+REBOOT_REQUESTED"),
        (
            "offline",
            "IDLE+DRAIN IDLE* DOWN* IDLE+NOT_RESPONDING IDLE+INVALID_REG MIXED+FAIL UNKNOWN IDLE+COMPLETING DOWN+POWERED_DOWN",
        ),
        ("powered_down", "IDLE+CLOUD+POWERED_DOWN IDLE+POWER IDLE~ MIXED+NOT_RESPONDING+POWERING_UP"),
        ("reserved", "IDLE+RESERVED MAINT IDLE+MAINTENANCE+RESERVED"),
        ("planned", "IDLE+PLANNED mixed-"),
    ] {
        for state in states.split(' ') {
            assert_eq!(counts(&NODE.replace("IDLE", state))[bucket], 4, "{state}");
        }
    }
}

#[test]
fn cpus_and_memory_strand_gpus() {
    let busy = |from: &str, to: &str| counts(&format!("{} GresUsed=gpu:0", NODE.replace(from, to)));
    let three_cpus = busy("CPUAlloc=0", "CPUAlloc=5");
    assert_eq!([&three_cpus["free"], &three_cpus["stranded"]], [3, 1]);
    assert_eq!(column(&three_cpus["types"], "free"), "2 2");
    assert_eq!(busy("CPUAlloc=0 CPUTot=8", "CPUAlloc=12 CPUTot=16")["free"], 2);
    assert_eq!(busy("AllocMem=0", "AllocMem=62000 FreeMem=64000")["free"], 1);
    assert_eq!(busy("AllocMem=0", "AllocMem=60000 MemSpecLimit=4000")["free"], 0);
}

#[test]
fn use_is_read_from_whichever_field_has_it() {
    let busy = NODE.replace("CPUAlloc=0", "CPUAlloc=1").replace("gpu:b:2", "gpu:b:2,shard:16");
    for (fields, used, shared) in [
        ("GresUsed=gpu:a:1(IDX:0),gpu:b:2(IDX:2-3)", "1 2", "0 0"),
        ("GresUsed=gpu:a:0,gpu:b:0,shard:b:2(IDX:2-3)", "0 0", "0 2"),
        ("GresUsed=gpu:a:0,gpu:b:0,shard:(null):3(3/4,0/4,0/4,0/4)", "0 0", "1 0"),
        ("AllocTRES=cpu=1,gres/gpu=3,gres/gpu:b=2", "1 2", "0 0"),
    ] {
        let types = &counts(&format!("{busy} {fields}"))["types"];
        assert_eq!([column(types, "used"), column(types, "shared")], [used, shared], "{fields}");
    }
    on("free", &format!("{busy} CfgTRES=cpu=8 AllocTRES=cpu=1")).assert_refused("scontrol -d show node");
    on("free", NODE.split(" State").next().unwrap()).assert_refused("line 1: node n1 has no State");
    on("free", "nothing").assert_refused("it has no node");
    on("free -p gpuu", &format!("{NODE} Partitions=gpu")).assert_refused("did you mean gpu?");
}

#[test]
fn a_pasted_report_of_a_job_that_fits_on_paper() {
    let paste = "My job is stuck:\n\nJobId=7 JobName=x JobState=RUNNING y\n UserId=ann(1) GroupId=ann(1)\n Priority=9 QOS=normal\n \
        JobState=PENDING Reason=ReqNodeNotAvail,_UnavailableNodes:n4 Dependency=(null)\n TimeLimit=UNLIMITED Partition=main\n \
        NumNodes=1 NumCPUs=4 NumTasks=4 MinMemoryNode=24000M\n TresPerNode=gpu:1\nThe script:\n  export CUDA_VISIBLE_DEVICES=$idle\n\
        NodeName=n[2-4] Procs=64 RealMemory=257024 Gres=gpu:4\nPartitionName=main Nodes=n[2-4]\n\
        PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\nmain up infinite 1 down* n4\nmain up infinite 2 idle n[2-3]\n";
    let answer = on("why --format json", paste).json();
    assert_eq!([&answer["verdict"], &answer["changes"][0]["command"]], ["unexplained", "gresky check"]);
    assert_eq!(column(&answer["nodes"], "nodes"), "n4 n[2-3]");
    let text = on("why 7", paste).stdout;
    assert!(
        ["n4 is incidental", "n2 and n3 fit on paper", "overwrites CUDA_VISIBLE_DEVICES"]
            .iter()
            .all(|words| text.contains(words)),
        "{text}"
    );
    for harmless in [
        "echo CUDA_VISIBLE_DEVICES=$idle",
        "# CUDA_VISIBLE_DEVICES=0",
        "CUDA_VISIBLE_DEVICES=${CUDA_VISIBLE_DEVICES:-0}",
    ] {
        assert!(
            !on("why", &paste.replace("export CUDA_VISIBLE_DEVICES=$idle", harmless)).stdout.contains("overwrites"),
            "{harmless}"
        );
    }
    on("why 8", paste).assert_refused("there is no job 8");
}

#[test]
fn each_command_runs_on_the_example() {
    for (command, words) in [
        ("", "Free for bob: 9 of 44 GPUs, and 5 of 7 MIG slices"),
        ("gpus -u", "Stranded: 3 a100 on gpu02: no CPU is left"),
        ("free -p h100", "until reservation service begins"),
        ("users", "bob    (you)"),
        ("partitions", "scavenge"),
        ("list-partitions --plain", "gpu\nh100\nmig\n"),
        ("jobs", "/home/bob/logs/train-1204.out"),
        ("why", "TimeLimit=04:58:00"),
        ("grab -g a100 -n 2", "salloc --partition=gpu --gres=gpu:a100:2 "),
        ("wait -g h100 -n 4", "--partition=h100"),
    ] {
        let run = gresky(&command.split_whitespace().chain(["--demo"]).collect::<Vec<_>>());
        assert!(
            run.status == 0
                && run.stdout.contains(words)
                && !run.stdout.contains('\x1b')
                && run.stderr.contains("example"),
            "{run:?}"
        );
    }
}

#[test]
fn a_missing_or_failing_command_gives_one_line() {
    let folder = tempfile::tempdir().unwrap();
    for command in ["scontrol", "squeue"] {
        write(
            folder.path().join(command),
            "#!/bin/sh\necho 'NodeName=half'; echo 'Unable to contact slurm controller' >&2; exit 1",
        );
        std::fs::set_permissions(folder.path().join(command), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    for command in ["", "gpus", "free", "users", "partitions", "list-partitions", "jobs", "why 1", "wait", "grab"] {
        for (path, words) in [("/nonexistent".as_ref(), "is not in PATH"), (folder.path(), "Unable to contact")] {
            let run = Run::of(program().env("PATH", path).args(command.split_whitespace()), b"");
            run.assert_refused(words);
            assert_eq!(run.stderr.lines().count(), 1, "{run:?}");
        }
    }
    gresky(&["watch"]).assert_refused("needs a terminal");
}

#[test]
fn every_kind_of_line_end_gives_the_same_counts() {
    let text = include_str!("../../demo/scontrol.txt");
    for end in ["\r", "\r\n"] {
        let [clean, saved] = [text, &text.replace('\n', end)].map(counts);
        assert_eq!([&saved["total"], &saved["free"]], [&clean["total"], &clean["free"]]);
    }
}
