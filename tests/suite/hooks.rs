//! The hooks on a fake node, with no Slurm.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::machine::Machine;
use crate::support::site::Site;
use crate::support::{Run, column, list, name, project, read, write};

const ALL: &str = "Name=gpu File=/dev/nvidia[0-3]";

fn gpus(site: &Site, variables: &str, key: &str) -> String {
    column(&site.hook("show --format json", variables).json()["gpus"], key)
}

fn files(site: &Site, folder: &str) -> Vec<String> {
    list(site.sysroot().join(folder)).iter().map(|file| format!("{}={}", name(file), read(file).trim_end())).collect()
}

fn with_exporters(site: Site) -> Site {
    write(
        site.sysroot().join("etc/gresky/gresky.yaml"),
        "exporters:\n  jobstats_dir: /run/gpustat\n  dcgm_dir: /run/dcgm\n",
    );
    site
}

fn start_slurmd(site: &Site) {
    // File times are coarser than these steps.
    let pause = || std::thread::sleep(std::time::Duration::from_millis(20));
    pause();
    write(site.sysroot().join("var/run/slurmd.pid"), "1");
    pause();
}

#[track_caller]
fn assert_says(run: &Run, status: i32, words: &str) {
    assert!(run.status == status && run.stderr.contains(words), "no {status} with {words:?} in {run:?}");
}

fn reversed_minors(line: &str, gres: &str) -> Site {
    let mut machine = Machine::new(1, 4, &[0; 4]);
    machine.gpus.iter_mut().for_each(|card| card.minor = card.minor.map(|minor| 3 - minor));
    Site::new(machine, &format!("NodeName=gpu01 CPUs=8 {line}"), gres)
}

#[test]
fn an_index_is_a_place_in_slurms_list() {
    for (line, gres, devices, cards) in [
        ("Gres=gpu:4", ALL, "/dev/nvidia0 /dev/nvidia3", "3 0"),
        ("Gres=gpu:4", "AutoDetect=nvml", "/dev/nvidia3 /dev/nvidia0", "0 3"),
        ("Gres=gpu:4", "AutoDetect=nvidia", "/dev/nvidia0 /dev/nvidia3", "3 0"),
        (
            "Gres=gpu:b:2,gpu:a:2",
            "Name=gpu Type=a File=/dev/nvidia[0-1]\nName=gpu Type=b File=/dev/nvidia[2-3]",
            "/dev/nvidia2 /dev/nvidia1",
            "1 2",
        ),
        ("Gres=gpu:4", "AutoDetect=oneapi", "null null", "null null"),
        ("Gres=gpu:4", "Name=gpu File=/dev/nvidia[0-2]", "null null", "null null"),
    ] {
        let site = reversed_minors(line, gres);
        assert_eq!(
            ["device", "card_index"].map(|key| gpus(&site, "SLURM_JOB_GPUS=0,3", key)),
            [devices, cards],
            "{gres}"
        );
    }
}

#[test]
fn up_to_slurm_20_11_a_number_is_the_devices_own() {
    let site = reversed_minors("Gres=gpu:2", "Name=gpu File=/dev/nvidia[2-3]");
    assert_eq!(["index", "device"].map(|key| gpus(&site, "CUDA_VISIBLE_DEVICES=3", key)), ["1", "/dev/nvidia3"]);
}

#[test]
fn a_share_is_never_counted_as_a_gpu() {
    let (spread, everywhere, on_last) = (
        "\nSelectTypeParameters=CR_Core,MULTIPLE_SHARING_GRES_PJ",
        "Name=shard Count=8",
        "Name=shard Count=8 File=/dev/nvidia3",
    );
    for (declared, line, variables, count) in [
        ("shard:8", everywhere, "SLURM_JOB_GPUS=1", Value::Null),
        ("shard:8", "", "SLURM_JOB_GPUS=1", Value::Null),
        ("shard:8", everywhere, "SLURM_JOB_GPUS=1,2", 2.into()),
        (&format!("shard:8{spread}"), everywhere, "SLURM_JOB_GPUS=1,2", Value::Null),
        ("shard:8", on_last, "SLURM_JOB_GPUS=1", 1.into()),
        ("shard:a100:8", on_last, "SLURM_JOB_GPUS=1", Value::Null),
        ("shard:8", on_last, "SLURM_JOB_GPUS=3", Value::Null),
        ("mps:400", "Name=mps Count=400", "SLURM_JOB_GPUS=1", 1.into()),
        ("mps:400", "Name=mps Count=400", "SLURM_JOB_GPUS=1 CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50", 0.into()),
        ("shard:8", everywhere, "", 0.into()),
    ] {
        let site = reversed_minors(&format!("Gres=gpu:4,{declared}"), &format!("{ALL}\n{line}"));
        assert_eq!(site.hook("show --format json", variables).json()["gpu_count"], count, "{line} {variables}");
    }
    let untold = reversed_minors("Gres=gpu:4", "Name=gpu Count=4 Flags=CountOnly");
    assert_eq!(untold.hook("show", "").stdout, "GPUs: unknown\n");
}

#[test]
fn a_detected_mig_instance_has_its_card_and_no_guessed_type() {
    let site = with_exporters(Site::new(
        Machine::new(1, 4, &[0, 0]),
        "NodeName=gpu01 CPUs=8 Gres=gpu:a100:1,gpu:3g.40gb:1,gpu:1g.10gb:1",
        "AutoDetect=nvml",
    ));
    let driver = site.sysroot().join("proc/driver");
    write(
        driver.join("nvidia-caps/mig-minors"),
        "gpu0/gi2/access 21\ngpu0/gi2/ci0/access 22\ngpu0/gi11/access 102\ngpu0/gi11/ci0/access 103\n",
    );
    [2, 11].iter().for_each(|gi| write(driver.join(format!("nvidia/capabilities/gpu0/mig/gi{gi}/ci0/access")), ""));
    [21, 22, 102, 103]
        .iter()
        .for_each(|minor| write(site.sysroot().join(format!("dev/nvidia-caps/nvidia-cap{minor}")), ""));
    let variables = "SLURM_JOB_GPUS=1,2 CUDA_VISIBLE_DEVICES=MIG-abc,2";
    assert_eq!(["pci", "type"].map(|key| gpus(&site, variables, key)), ["0000:17:00.0 0000:1f:00.0", "null a100"]);
    assert_eq!(site.hook("prolog", variables).stderr, "");
    assert_eq!(files(&site, "run/dcgm"), ["0.11=7", "1=7"]);
    assert_eq!(files(&site, "run/gpustat")[3], "MIG-abc=7 1000");
}

#[test]
fn numbers_hold_after_a_detected_gpu_is_lost() {
    let site = reversed_minors("Gres=gpu:4", "AutoDetect=nvml");
    let lose = || fs::remove_dir_all(site.sysroot().join("proc/driver/nvidia/gpus/0000:17:00.0")).unwrap();
    site.hook("prolog", "");
    lose();
    assert_says(&site.hook("prolog", "SLURM_JOB_GPUS=0"), 1, "no longer holds the card at 0000:17:00.0");
    assert_eq!(
        (site.hook("prolog", "SLURM_JOB_GPUS=1").status, &*gpus(&site, "SLURM_JOB_GPUS=1", "device")),
        (0, "/dev/nvidia2")
    );
    // With no earlier prolog, only the count can prove a loss.
    fs::remove_dir_all(site.sysroot().join("run")).unwrap();
    assert_says(&site.hook("prolog", "SLURM_JOB_GPUS=0"), 0, "declares 4 GPUs, but 3 can be found");
    assert_says(&site.hook("prolog", "SLURM_JOB_GPUS=0,1,2,3"), 1, "the driver holds 3");
}

#[test]
fn a_device_file_with_no_card_is_a_lost_gpu_unless_the_driver_is_out_of_sight() {
    let site = Site::usual(ALL);
    fs::remove_dir_all(site.sysroot().join("proc/driver/nvidia/gpus/0000:17:00.0")).unwrap();
    assert_says(&site.hook("prolog", "SLURM_JOB_GPUS=0"), 1, "/dev/nvidia0 is no GPU that the driver holds");
    fs::remove_dir_all(site.sysroot().join("proc/driver")).unwrap();
    assert_eq!(site.hook("prolog", "SLURM_JOB_GPUS=0").status, 0);
}

#[test]
fn an_edit_that_slurmd_has_not_read_fails_no_job_and_hides_no_loss() {
    let site = Site::usual(ALL);
    start_slurmd(&site);
    site.write("gres.conf", "Name=gpu File=/dev/nvidia[1-4]");
    assert_says(&site.hook("prolog", "SLURM_JOB_GPUS=3"), 0, "changed since slurmd started");
    site.write("gres.conf", ALL);
    fs::remove_file(site.sysroot().join("dev/nvidia3")).unwrap();
    assert_says(&site.hook("prolog", "SLURM_JOB_GPUS=3"), 1, "/dev/nvidia3 does not exist");

    write(site.sysroot().join("dev/nvidia3"), "");
    site.hook("prolog", "");
    for slip in ["Name=gpu File=/dev/nvidia[1-4]", "Name=gpu Fille=x", "Include absent", ""] {
        site.write("gres.conf", slip);
        assert_eq!(
            (site.hook("prolog", "SLURM_JOB_GPUS=3").status, &*gpus(&site, "SLURM_JOB_GPUS=3", "device")),
            (0, "/dev/nvidia3"),
            "{slip}"
        );
    }
    site.write("gres.conf", "Name=gpu File=/dev/nvidia3,/dev/nvidia[0-2]");
    start_slurmd(&site);
    assert_eq!(gpus(&site, "SLURM_JOB_GPUS=3", "device"), "/dev/nvidia2");
}

#[test]
fn the_epilog_logs_hours_only_where_it_knows_the_start() {
    let site = Site::usual(ALL);
    let job = "SLURM_JOB_GPUS=0,1 SLURM_JOB_START_TIME=1000 SLURM_JOB_END_TIME=6400";
    assert_says(
        &site.hook("epilog", job),
        0,
        "gpus=2 types=gpu:2 devices=/dev/nvidia0,/dev/nvidia1 seconds=5400 gpu_hours=3.0000\n",
    );
    assert_says(&site.hook("epilog", "SLURM_JOB_GPUS=0"), 0, "seconds=unknown gpu_hours=unknown\n");
    // The claim of an earlier run, whose epilog could not work.
    site.hook("prolog", "SLURM_JOB_GPUS=3 SLURM_JOB_START_TIME=1");
    assert_says(&site.hook("epilog", &format!("{job} SLURM_JOB_RESTART_COUNT=1")), 0, "restart=1 gpus=2");
    assert!(files(&site, "run/gresky/jobs").is_empty());
}

#[test]
fn a_claim_whose_epilog_never_ran_gives_way_to_the_gpus_next_job() {
    let site = with_exporters(Site::usual(ALL));
    site.hook("prolog", "SLURM_JOB_ID=5 SLURM_JOB_GPUS=0,1");
    site.hook("prolog", "SLURM_JOB_ID=6 SLURM_JOB_GPUS=2");
    assert_says(&site.hook("prolog", "SLURM_JOB_GPUS=1"), 0, "dropped the claim of job 5");
    assert_eq!(files(&site, "run/dcgm"), ["1=7", "2=6"]);
    // The epilog cleans up where the prolog wrote.
    fs::remove_dir_all(site.sysroot().join("etc")).unwrap();
    site.hook("epilog", "");
    assert_eq!((files(&site, "run/dcgm"), files(&site, "run/gresky/jobs").len()), (vec!["2=6".to_owned()], 1));
    let mode = |path: &str| site.sysroot().join(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(["run/gresky/jobs", "run/gresky/jobs/6.json", "run/gresky/lock"].map(mode), [0o755, 0o644, 0o600]);
}

#[test]
fn jobs_that_start_and_end_at_once_on_one_gpu_lose_no_line() {
    let site = with_exporters(reversed_minors("Gres=gpu:4,shard:64", ALL));
    let at_once = |action: &str, jobs: std::ops::Range<u32>| {
        let site = &site;
        std::thread::scope(|scope| {
            jobs.for_each(|job| {
                _ = scope.spawn(move || {
                    site.hook(action, &format!("SLURM_JOB_ID={job} SLURM_JOB_GPUS=3 SLURM_JOB_START_TIME=1"))
                })
            })
        });
    };
    at_once("prolog", 1..17);
    at_once("epilog", 1..14);
    assert_eq!(files(&site, "run/dcgm"), ["0=14\n15\n16"]);
    at_once("prolog", 1..2);
    assert_eq!(files(&site, "run/gpustat")[0], "0=16 1000");
}

#[test]
fn bad_settings_are_named_and_the_claim_is_still_written() {
    for (settings, words) in [
        ("exporters:\n  dcgm_dri: /run/x\n", "unknown field `dcgm_dri`"),
        ("exporters:\n  dcgm_dir: x\n", "not an absolute path"),
        ("exporters: {dcgm_dir: /x, jobstats_dir: /x/}", "a folder each"),
        ("exporters:\n  dcgm_dir: /dev/nvidia0/x\n", "cannot write"),
        (&read(project("packaging/gresky.yaml")), ""),
        ("", ""),
    ] {
        let site = Site::usual(ALL);
        write(site.sysroot().join("etc/gresky/gresky.yaml"), settings);
        let run = site.hook("prolog", "SLURM_JOB_GPUS=0");
        assert_says(&run, 0, words);
        assert_eq!((run.stderr.is_empty(), files(&site, "run/gresky/jobs").len()), (words.is_empty(), 1), "{run:?}");
    }
}

#[test]
fn a_place_where_slurm_does_not_tell_the_gpus_is_refused() {
    let site = Site::usual(ALL);
    for (variables, words) in [
        ("SLURM_SCRIPT_CONTEXT=prolog_slurmctld", "this is prolog_slurmctld"),
        ("SLURM_TASK_PID=9 SLURM_JOB_GPUS=0", "this is a job"),
        ("SLURM_JOB_ID=", "SLURM_JOB_ID is not set"),
        ("SLURM_JOB_ID=../x", "not a number"),
        ("SLURM_JOB_GPUS=0,x", "SLURM_JOB_GPUS has \"x\""),
    ] {
        site.hook("show", variables).assert_refused(words);
        assert_says(&site.hook("prolog", variables), 0, words);
    }
}

#[test]
fn a_claim_in_format_1_still_opens() {
    let site = with_exporters(Site::usual(""));
    write(site.sysroot().join("run/gresky/jobs/7.json"), read(project("tests/cases/claim-1.json")));
    write(site.sysroot().join("run/dcgm/0.11"), "7\n");
    let run = site.hook("epilog", "SLURM_JOB_END_TIME=1790003600");
    assert_says(
        &run,
        0,
        "node=gpu01 uid=1000 restart=0 gpus=2 types=1g.10gb:1,a100:1 devices=/dev/nvidia-caps/nvidia-cap103,/dev/nvidia1 seconds=3600 gpu_hours=2.0000",
    );
    assert!(files(&site, "run/dcgm").is_empty());
}
