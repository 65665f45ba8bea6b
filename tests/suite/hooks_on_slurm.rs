//! The installed hooks and the SPANK plugin, under real Slurm.

use serde_json::Value;

use crate::support::cluster::{Cluster, HANG_THE_DRIVER, PREFIX};
use crate::support::machine::Machine;
use crate::support::sandbox::RELEASES;
use crate::support::{column, read, write};

const NODES: [&str; 6] = ["a01", "a02", "h01", "m01", "s01", "c01"];

#[derive(Clone, Copy, PartialEq)]
enum Front {
    C,
    Spank,
}

/// On a02, Slurm's index, the device's number and nvidia-smi's index all differ.
fn up(suite: &str, version: &str, front: Front) -> Cluster {
    let hooks =
        ["Prolog=@/prolog", "Epilog=@/epilog"].map(|line| line.replace('@', &format!("{PREFIX}/libexec/gresky")));
    let plugin = format!("required /run/lab/{suite}/gresky/spank.so");
    let options = match front {
        Front::C => vec!["--conf", &hooks[0], "--conf", &hooks[1]],
        Front::Spank => vec!["--plugstack", &plugin],
    };
    Cluster::up(version, &options, |lab| {
        let mut machine = Machine::new(2, 16, &[0; 8]);
        machine.threads_per_core = 1;
        machine.gpus.iter_mut().for_each(|card| card.minor = card.minor.map(|minor| 7 - minor));
        machine.build(&lab.join("nodes/a02/sysroot"));
        write(
            lab.join("etc/gres.conf"),
            "NodeName=a01 Name=gpu Type=a6000 File=/dev/nvidia[0-7]\n\
             NodeName=a02 Name=gpu Type=a6000 File=/dev/nvidia[2-7]\n\
             NodeName=a02 Name=gpu Type=a6000 File=/dev/nvidia[0-1]\n\
             NodeName=h[01-03] Name=gpu Type=h200 File=/dev/nvidia[0-3]\n\
             NodeName=m01 Name=gpu Type=a100 File=/dev/nvidia0\n\
             NodeName=m01 Name=gpu Type=3g.40gb File=/dev/nvidia-caps/nvidia-cap10\n\
             NodeName=m01 Name=gpu Type=1g.10gb File=/dev/nvidia-caps/nvidia-cap[11-13]\n\
             NodeName=s01 Name=gpu Type=l40s File=/dev/nvidia[0-1]\n\
             NodeName=s01 Name=shard Type=l40s Count=8 File=/dev/nvidia1\n",
        );
        write(
            lab.join("settings/gresky.yaml"),
            "exporters:\n  jobstats_dir: /run/node/gpustat\n  dcgm_dir: /run/node/dcgm\n",
        );
    })
}

/// Submits a job that runs until it is cancelled, with a step on each of its nodes.
fn submit(cluster: &Cluster, options: &str) -> u64 {
    cluster.run("alice", &format!("sbatch --parsable -p scavenge {options} --wrap 'srun sleep 600'")).parse().unwrap()
}

#[track_caller]
fn claim(cluster: &Cluster, node: &str, job: u64) -> Value {
    let find = || cluster.claims(node).into_iter().find(|claim| claim["job_id"] == job);
    cluster.wait_until(&format!("job {job} has a claim on {node}"), || find().is_some());
    find().unwrap()
}

fn exported(cluster: &Cluster, node: &str) -> String {
    cluster.try_run(node, "cd /run/node; grep -r '' dcgm gpustat | sort").stdout
}

#[track_caller]
fn assert_clean(cluster: &Cluster) {
    cluster.wait_until_idle();
    for node in NODES {
        assert_eq!(
            (cluster.claims(node), &*exported(cluster, node), &*cluster.reason(node)),
            (vec![], "", "none"),
            "{node}"
        );
    }
}

fn each_kind_of_job_leaves_the_right_claim(cluster: &Cluster) {
    let typed = submit(cluster, "-w a02 --gres=gpu:a6000:2");
    let gpus = &claim(cluster, "a02", typed)["gpus"];
    assert_eq!(column(gpus, "index"), "0 1");
    assert_eq!(column(gpus, "device"), "/dev/nvidia2 /dev/nvidia3");
    assert_eq!(column(gpus, "pci"), "0000:3f:00.0 0000:37:00.0");
    assert_eq!(column(gpus, "type"), "a6000 a6000");
    let uuid = "GPU-00000000-0000-4000-8000-00000000000";
    let files =
        ["dcgm/4:@", "dcgm/5:@", "gpustat/4:@ 41001", "gpustat/5:@ 41001", "gpustat/#2:@ 41001", "gpustat/#3:@ 41001"];
    let wanted = files.map(|line| line.replace('@', &typed.to_string()).replace('#', uuid) + "\n").concat();
    cluster.wait_until("the exporters' files are written", || exported(cluster, "a02") == wanted);
    cluster.run(
        "a02",
        &format!("setpriv --reuid bob --regid bob --clear-groups cat /run/gresky/jobs/{typed}.json /run/node/*/4"),
    );

    let spread = submit(cluster, "-N2 -w a01,h01 --gpus=3");
    let array = submit(cluster, "-w a01 --array=1-2 --gres=gpu:1");
    let mig = submit(cluster, "-w m01 --gres=gpu:1g.10gb:2");
    let [shard, other_shard, whole] =
        ["shard:3", "shard:2", "gpu:1"].map(|gres| submit(cluster, &format!("-w s01 --gres={gres}")));
    let cpu_only = submit(cluster, "-w a01");
    let het = "sbatch --parsable -p scavenge -w h01 --gres=gpu:1 : -p scavenge -w m01 --gres=gpu:a100:1 --wrap 'srun sleep 600 : sleep 600'";
    let het: u64 = cluster.run("alice", het).parse().unwrap();

    let counts = ["a01", "h01"].map(|node| claim(cluster, node, spread)["gpu_count"].as_u64().unwrap());
    assert!(counts == [2, 1] || counts == [1, 2], "{counts:?}");
    cluster.wait_until("both tasks of the array run", || cluster.claims("a01").len() == 4);
    let tasks = cluster.run("root", &format!("squeue -h -j {array} -o %A"));
    assert_eq!(
        tasks.lines().map(|task| claim(cluster, "a01", task.parse().unwrap())["gpu_count"].clone()).collect::<Vec<_>>(),
        [1, 1]
    );
    let gpus = &claim(cluster, "m01", mig)["gpus"];
    assert_eq!(column(gpus, "device"), "/dev/nvidia-caps/nvidia-cap11 /dev/nvidia-caps/nvidia-cap12");
    assert_eq!(column(gpus, "type"), "1g.10gb 1g.10gb");
    let (nothing, second_part) = (claim(cluster, "a01", cpu_only), claim(cluster, "m01", het + 1));
    assert!(nothing["gpu_count"] == 0 && column(&nothing["gpus"], "index").is_empty());
    assert!(second_part["het_job_id"] == het && column(&second_part["gpus"], "type") == "a100");
    assert_eq!(column(&claim(cluster, "h01", het)["gpus"], "type"), "h200");

    for (job, count, said) in
        [(shard, Value::Null, "unknown"), (other_shard, Value::Null, "unknown"), (whole, 1.into(), "whole")]
    {
        let claim = claim(cluster, "s01", job);
        assert_eq!((&claim["gpu_count"], &*column(&claim["gpus"], "share")), (&count, said));
    }
    let on_second_gpu =
        || exported(cluster, "s01").lines().filter(|line| line.contains("/1:")).collect::<Vec<_>>().join(" ");
    let on_both = |line: String| [shard, other_shard].iter().all(|job| line.contains(&format!("dcgm/1:{job} ")));
    cluster.wait_until("both jobs are on the shared GPU", || on_both(on_second_gpu()));
    cluster.run("root", &format!("scancel {other_shard}"));
    cluster.wait_for_log(&format!("epilog of job {other_shard}: node=s01 uid=41001 restart=0 gpus=unknown"));
    assert_eq!(on_second_gpu(), format!("dcgm/1:{shard} gpustat/1:{shard} 41001"));

    cluster.run("root", &format!("scontrol requeue {typed}"));
    cluster.wait_for_log(&format!("epilog of job {typed}: node=a02 uid=41001 restart=0 gpus=2 types=a6000:2 devices=/dev/nvidia2,/dev/nvidia3 seconds="));
    cluster.wait_until("the job can start again", || {
        cluster.try_run("root", &format!("scontrol update job={typed} starttime=now+3")).status == 0
    });
    assert_eq!(claim(cluster, "a02", typed)["restart_count"], 1);

    cluster.run("root", "scancel --user=alice");
    assert_clean(cluster);
    // With no step there, the second node gets an epilog and no prolog.
    let idle: u64 = cluster.run("alice", "sbatch --parsable -N2 -w a01,h01 --gres=gpu:1 --wrap true").parse().unwrap();
    cluster.wait_for_log(&format!("epilog of job {idle}: node=h01 uid=41001 restart=0 gpus=1 types=h200:1"));
    assert_clean(cluster);
    assert!(cluster.syslog().lines().all(|line| line.starts_with("<30>")), "{}", cluster.syslog());
}

fn no_fault_but_a_lost_gpu_drains_a_node(cluster: &Cluster, front: Front) {
    let library = format!("{PREFIX}/lib/libgresky.so.0");
    let mut faults = vec![
        (
            "mount -t tmpfs -o size=4k full /run/gresky; head -c 4096 /dev/zero >/run/gresky/x".to_owned(),
            "umount /run/gresky".to_owned(),
            "No space left",
        ),
        ("mount -t tmpfs -o ro none /run/gresky".into(), "umount /run/gresky".into(), "Read-only"),
        (
            "mount --bind /etc/passwd /etc/gresky/gresky.yaml".into(),
            "umount /etc/gresky/gresky.yaml".into(),
            "/etc/gresky/gresky.yaml: ",
        ),
        (
            "rm -r /run/gresky/nodes; mount --bind /usr/bin/true /etc/slurm/gres.conf".into(),
            "umount /etc/slurm/gres.conf".into(),
            "gres.conf: line 1 has a NUL",
        ),
        (
            "sed s/0-7/8-15/ /etc/slurm/gres.conf >/run/node/slip; mount --bind /run/node/slip /etc/slurm/gres.conf"
                .into(),
            "umount /etc/slurm/gres.conf".into(),
            "changed since slurmd started",
        ),
        (HANG_THE_DRIVER.into(), "umount -l /proc/driver".into(), "no answer within 5s"),
    ];
    if front == Front::C {
        let back = format!("mv {library}.away {library}");
        faults.push((format!("mv {library} {library}.away"), back.clone(), "cannot open shared object"));
        faults.push((
            format!("mv {library} {library}.away; head -c 99999 {library}.away >{library}"),
            back,
            "is damaged",
        ));
    }
    for (inject, mend, logged) in faults {
        cluster.run("a01", &inject);
        assert_eq!(cluster.run("alice", "srun -w a01 --gres=gpu:8 echo ran"), "ran", "{inject}");
        cluster.wait_for_log(logged);
        assert_clean(cluster);
        cluster.run("a01", &mend);
    }

    cluster.run("h01", "rm /dev/nvidia3");
    assert_eq!(cluster.run("alice", "srun -w h01 --gres=gpu:1 echo ran"), "ran");
    write(cluster.path("nodes/a02/sysroot/sys/bus/pci/devices/0000:3f:00.0/config"), [0xff; 64]);
    for (node, gpus, logged) in
        [("h01", 4, "GPU 3 is gone: /dev/nvidia3 does not exist"), ("a02", 1, "0000:3f:00.0 has fallen off the bus")]
    {
        submit(cluster, &format!("-w {node} --gres=gpu:{gpus}"));
        cluster.wait_for_log(logged);
        cluster.wait_until("the node drains", || cluster.reason(node) == "Prolog error");
        assert!(cluster.claims(node).is_empty());
    }
}

fn on_each_release(front: Front) {
    for (suite, version) in RELEASES {
        let cluster = up(suite, version, front);
        each_kind_of_job_leaves_the_right_claim(&cluster);
        no_fault_but_a_lost_gpu_drains_a_node(&cluster, front);
        assert!(front == Front::C || read(cluster.path("log/slurmd-h01.log")).contains("gresky: prolog of job"));
    }
}

#[test]
#[ignore = "needs real Slurm"]
fn the_c_hooks_claim_rightly_and_harm_nothing() {
    on_each_release(Front::C);
}

#[test]
#[ignore = "needs real Slurm"]
fn the_spank_plugin_claims_rightly_and_harms_nothing() {
    on_each_release(Front::Spank);
}
