//! The boot check, the health check and the examples of docs/nodes.md, under real Slurm.

use std::os::unix::fs::PermissionsExt;

use crate::support::cluster::{Cluster, HANG_THE_DRIVER, PREFIX};
use crate::support::sandbox::RELEASES;
use crate::support::{project, read, write};

const RESTART_SLURMD: &str =
    "kill $(cat /run/node/slurmd.pid); while [ -s /run/node/slurmd.pid ]; do sleep 0.1; done; slurmd";

fn break_gres_conf(cluster: &Cluster) -> impl Fn() + use<> {
    let path = cluster.path("etc/gres.conf");
    let sound = read(&path);
    write(
        &path,
        sound.replace(
            "a[01-02] Name=gpu Type=a6000 File=/dev/nvidia[4-7]",
            "a[01-02] Name=gpu Type=a6000 File=/dev/nvidia[4-6]",
        ),
    );
    move || write(&path, &sound)
}

#[test]
#[ignore = "needs real Slurm"]
fn the_unit_drains_a_node_with_a_bad_gres_conf_and_resumes_it_once_mended() {
    for (_, version) in RELEASES {
        let cluster = Cluster::up(version, &[], |_| {});
        let unit = read(cluster.path("gresky/lib/systemd/system/gresky-check.service"));
        let boot =
            unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap().replace("--wait 60", "--wait 1");
        let on = |node: &str| cluster.try_run(node, &format!("env -i PATH=/usr/sbin:/usr/bin {boot}"));
        cluster.run("root", "scontrol update nodename=a02 state=drain reason='new fan'");

        let mend = break_gres_conf(&cluster);
        assert_eq!([on("a01").status, on("a02").status, on("h01").status], [1, 1, 0]);
        assert!(cluster.reason("a01").starts_with("gresky: error count-low at "), "{}", cluster.reason("a01"));
        let from_afar = cluster.try_run("root", "gresky check --node h01 --drain");
        assert!(from_afar.stderr.contains("h01 is left as it is"), "{from_afar:?}");
        assert_eq!(cluster.try_run("h01", "gresky check --node 'h0[1-3]' --drain").status, 1);
        assert_eq!([cluster.reason("a02"), cluster.reason("h01")], ["new fan", "none"]);

        mend();
        assert_eq!([on("a01").status, on("a02").status], [0, 0]);
        assert_eq!([cluster.reason("a01"), cluster.reason("a02")], ["none", "new fan"]);
        assert_eq!(cluster.run("alice", "srun -w a01 --gres=gpu:8 echo ran"), "ran");

        // A reboot with the bad file, on which Slurm also finds the node invalid, and another with the mended one.
        let mend = break_gres_conf(&cluster);
        on("a01");
        cluster.run("a01", RESTART_SLURMD);
        cluster.wait_until("the node is invalid", || {
            cluster.run("root", "scontrol show node a01").contains("INVALID_REG")
        });
        mend();
        on("a01");
        cluster.run("a01", RESTART_SLURMD);
        // 24.11 puts its own reason in the place of any other, so it may have been someone else's.
        let end = if version == "22.05" { "resumed a01" } else { "lower than configured (7 < 8)\", is not ours" };
        cluster.wait_until(end, || on("a01").stderr.contains(end));

        let configless = cluster.try_run("c01", &format!("mount -t tmpfs none /etc/slurm; {boot}"));
        assert!(configless.status == 0 && configless.stderr.contains("no slurm.conf yet"), "{configless:?}");
    }
}

#[test]
#[ignore = "needs real Slurm"]
fn the_health_check_the_shell_hook_and_the_check_from_the_head_node_work() {
    for (_, version) in RELEASES {
        let health = format!("HealthCheckProgram={PREFIX}/libexec/gresky/health-check");
        let lines =
            [&health, "HealthCheckInterval=2", "Prolog=/run/lab/hook", "Epilog=/run/lab/hook", "PrologFlags=Alloc"];
        let cluster = Cluster::up(version, &lines.map(|line| ["--conf", line]).concat(), |lab| {
            write(lab.join("hook"), read(project("examples/prolog.sh")).replace("/usr/local", PREFIX));
            std::fs::set_permissions(lab.join("hook"), PermissionsExt::from_mode(0o755)).unwrap();
        });
        let claim = cluster.run("alice", "srun -w h01 --gres=gpu:2 sh -c 'cat /run/gresky/jobs/$SLURM_JOB_ID.json'");
        assert!(claim.contains("/dev/nvidia1"), "{claim}");
        cluster.wait_for_log("epilog of job 1: node=h01 uid=41001 restart=0 gpus=2");

        let folded =
            cluster.run("alice", &format!("sh {PREFIX}/share/doc/gresky/examples/check-cluster.sh | cut -d' ' -f1-4"));
        assert_eq!(
            folded,
            "a[01-02],h01,m01,s01: gresky: warning devices-unconstrained\nc01: gresky: ok\nh[02-03]: not checked: no"
        );

        cluster.run("h01", "mv /dev/nvidia2 /dev/away");
        cluster.wait_until("the node drains", || cluster.reason("h01").contains("/dev/nvidia2 does not exist"));
        cluster.run("h01", "mv /dev/away /dev/nvidia2");
        cluster.wait_until("the node is resumed", || cluster.reason("h01") == "none");
        assert_eq!(cluster.reason("h02"), "lab: drain on purpose");
    }
}

#[test]
#[ignore = "needs real Slurm"]
fn a_hung_driver_ends_the_check_and_drains_nothing() {
    let cluster = Cluster::up("24.11", &[], |_| {});
    cluster.run("a01", HANG_THE_DRIVER);
    cluster.try_run("a01", "gresky check --wait 60 --timeout 1 --drain").assert_refused("no answer within 1s");
    // This read wakes for no handler, so the second timer ends it.
    assert_eq!(cluster.run("a01", "gresky check || kill -l $?"), "KILL");
    assert_eq!(cluster.reason("a01"), "none");
}
