//! Each verdict of `why` on a real waiting job, and that its change starts the job.

use serde_json::Value;

use crate::support::cluster::Cluster;
use crate::support::live;
use crate::support::sandbox::RELEASES;

/// `options` are sbatch's, for bob. The answer must have `words`, and a command with `change` must start the job.
#[track_caller]
fn assert_cured(cluster: &Cluster, options: &str, verdict: &str, words: &str, change: &str) {
    let job = cluster.submit("bob", options);
    assert_cures(cluster, &job, verdict, words, change);
}

#[track_caller]
fn ask(cluster: &Cluster, job: &str, verdict: &str, words: &str) -> Value {
    let answer = || cluster.json("bob", &format!("why {job}"));
    cluster.wait_until("the scheduler has seen it", || {
        cluster.field(job, "Reason").lines().any(|reason| reason.trim() != "None")
    });
    // Backfill's plans come a moment later.
    let is_right = |answer: &Value| answer["verdict"] == verdict && answer.to_string().contains(words);
    let mut tries = (0..40).map(|_| (answer(), std::thread::sleep(std::time::Duration::from_millis(150))).0);
    tries.find(is_right).unwrap_or_else(|| {
        panic!(
            "not {verdict} with {words:?}: {}",
            cluster.run("bob", &format!("gresky why {job}; scontrol show job {job}"))
        )
    })
}

#[track_caller]
fn assert_cures(cluster: &Cluster, job: &str, verdict: &str, words: &str, change: &str) {
    let answer = ask(cluster, job, verdict, words);
    let (first, running) = (&answer["changes"][0], || cluster.field(job, "State").matches("RUNNING").count());
    let (command, before) = (first["command"].as_str().unwrap_or_default(), running());
    assert!(command.contains(change), "{answer:#}");
    cluster.run(if first["words"].to_string().contains("admin") { "root" } else { "bob" }, command);
    cluster.wait_until(command, || running() > before);
    cluster.run("root", &format!("scancel {job}"));
    cluster.wait_until("it is gone", || cluster.run("root", &format!("squeue -h -j {job}")).is_empty());
}

fn each_release(test: fn(&Cluster)) {
    std::thread::scope(|scope| {
        for (_, version) in RELEASES {
            let settings = ["SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=1"];
            std::thread::Builder::new()
                .name(version.into())
                .spawn_scoped(scope, move || test(&live::up(version, &settings)))
                .unwrap();
        }
    });
}

#[test]
#[ignore = "needs real Slurm"]
fn never_and_needs_a_person() {
    each_release(|cluster| {
        assert_cured(
            cluster,
            "-p gpu_h200 -t 25:00:00 --gres=gpu:1",
            "never",
            "allows 1-00:00:00 at most",
            "TimeLimit=1-00:00:00",
        );
        assert_cured(cluster, "-p priority --gres=gpu:1", "never", "closed to account physics", "Partition=");
        let failed = cluster.run("bob", "sbatch --parsable --wrap false");
        assert_cured(cluster, &format!("-d afterok:{failed}"), "never", "can never be met", "Dependency=");
        cluster.run("root", "sacctmgr -i modify qos normal set MaxTRESPerUser=gres/gpu=2; sleep 1");
        assert_cured(cluster, "--gres=gpu:3", "never", "MaxTRESPerUser gres/gpu=2", "gpu:2");
        let job = cluster.submit("bob", "-H --gres=gpu:h200:1");
        cluster.run("root", &format!("scontrol update jobid={job} partition=cpu"));
        assert_cures(cluster, &job, "never", "has no such GPU", "Partition=");

        assert_cured(cluster, "-H --gpus=1", "needs_person", "on hold", "scontrol release");
        assert_cured(cluster, "-w h02 --gres=gpu:1", "needs_person", "lab: drain on purpose", "ReqNodeList=");
        cluster.run("root", "scontrol update nodename=m01 state=drain reason=fan");
        assert_cured(cluster, "--gres=gpu:3g.40gb:1", "needs_person", "fan", "=");
        let job = cluster.submit("bob", "-H");
        cluster.run("root", &format!("scontrol hold {job}"));
        assert_cures(cluster, &job, "needs_person", "An admin", "scontrol release");
        cluster.run("root", "scontrol update partition=gpu_h200 state=down");
        assert_cured(cluster, "-p gpu_h200 --gres=gpu:1", "needs_person", "gpu_h200 is down", "Partition=");
        assert_cured(cluster, "--begin=now+1hour", "begin_time", "may not begin", "StartTime=now");
    });
}

#[test]
#[ignore = "needs real Slurm"]
fn own_jobs_and_reservations() {
    each_release(|cluster| {
        let first = cluster.start("bob", "--gres=gpu:2");
        assert_cured(cluster, &format!("-d afterany:{first}"), "own_jobs", "is not met yet", "Dependency=");
        let array = cluster.start("bob", "--array=1-3%1");
        assert_cures(cluster, &array, "own_jobs", "1 task at a time", "ArrayTaskThrottle=2");
        cluster.run("root", "sacctmgr -i modify account science set GrpTRES=gres/gpu=3; sleep 1");
        assert_cured(
            cluster,
            "--gres=gpu:2",
            "own_jobs",
            "science has GrpTRES gres/gpu=3, of which 2 in use",
            "Account=vision",
        );
        cluster.run("root", "sacctmgr -i modify qos normal set MaxJobsPerUser=1; sleep 1");
        assert_cured(cluster, "--gres=gpu:1", "own_jobs", &format!("job {first} has ended"), "scancel");
        cluster.run(
            "root",
            "sacctmgr -i modify qos normal set MaxJobsPerUser=-1; \
            scontrol create reservation=service nodes=ALL users=root flags=maint starttime=now+2hours duration=60",
        );
        assert_cured(cluster, "--gres=gpu:1 -t 6:00:00", "reservation", "reservation service begins", "TimeLimit=01:5");
        cluster.run("root", "scontrol create reservation=ours nodes=m01 users=bob starttime=now duration=90");
        assert_cured(
            cluster,
            "--gres=gpu:3g.40gb:1",
            "reservation",
            "reservation ours has the node",
            "ReservationName=ours",
        );
    });
}

#[test]
#[ignore = "needs real Slurm"]
fn hardware_turn_and_the_unexplained() {
    each_release(|cluster| {
        let holder = cluster.start("alice", "-p gpu_h200 --gres=gpu:1 -c4 --mem=200000 -t 90");
        let frees = format!("when job {holder} ends");
        assert_cured(cluster, "--gres=gpu:h200:1 --mem=64000", "hardware", &frees, "MinMemoryNode=56000");
        assert_cured(cluster, "--gres=gpu:h200:1 -c14", "hardware", "too few CPUs left", "CPUsPerTask=12");
        assert_cured(cluster, "--gpus=h200:4 -N1", "hardware", "too few GPUs left", "gpu:");
        let job = cluster.submit("bob", "--gpus-per-task=h200:4 -n1");
        let command = ask(cluster, &job, "hardware", "too few GPUs left")["changes"][0]["command"].to_string();
        match command.strip_prefix("\"sbatch ") {
            Some(option) => {
                _ = cluster
                    .run("bob", &format!("scancel {job} {}", cluster.start("bob", &option.replace("...\"", "-n1"))))
            }
            None => assert_cures(cluster, &job, "hardware", "", "TresPerTask="),
        }

        let ahead = cluster.submit("alice", "-p gpu_h200 --gres=gpu:4");
        cluster.wait_until("it is planned", || cluster.field(&ahead, "SchedNodes") == "h01");
        assert_cured(
            cluster,
            "-p gpu_h200 --gres=gpu:1 -t 5:00:00",
            "turn",
            "planned for a job that is ahead",
            "TimeLimit=01:2",
        );
        cluster.clear();

        // One socket has GPUs and no cores left, and the other cores and no GPUs.
        let bound = "-w h01 --gres-flags=enforce-binding";
        cluster.start("alice", &format!("{bound} --gres=gpu:1 -c8"));
        cluster.start("alice", &format!("{bound} --gres=gpu:2 -c1 --sockets-per-node=1"));
        let job = cluster.run(
            "bob",
            &format!("sbatch --parsable {bound} --gres=gpu:1 --wrap 'export CUDA_VISIBLE_DEVICES=0; sleep 99'"),
        );
        let answer = ask(cluster, &job, "unexplained", "--gres-flags=enforce-binding").to_string();
        assert!(
            ["h01 fits on paper", "gresky check", "overwrites CUDA_VISIBLE_DEVICES"]
                .iter()
                .all(|words| answer.contains(words)),
            "{answer}"
        );
        cluster.run("bob", &format!("scancel {job}"));
        let job = cluster.start("bob", "-w h01 --gres=gpu:1");
        assert_eq!(cluster.json("bob", &format!("why {job}"))["verdict"], "not_waiting");
        cluster.try_run("bob", "gresky why 9999").assert_refused("knows no job 9999");
    });
}
