//! `watch` in tmux, and `wait` and `grab`, against real Slurm.

use std::process::Command;

use crate::support::cluster::Cluster;
use crate::support::sandbox::RELEASES;
use crate::support::{Run, column, live, write};

/// A terminal of its own, with bob's shell in it.
struct Terminal<'a> {
    cluster: &'a Cluster,
    folder: tempfile::TempDir,
}

impl<'a> Terminal<'a> {
    fn open(cluster: &'a Cluster, size: [&str; 2], line: &str) -> Self {
        let terminal = Self { cluster, folder: tempfile::tempdir().unwrap() };
        let shell =
            format!("{} sh -c 'sleep 0.3; {line}; echo \"status $?\"; stty -a; sleep 600'", cluster.entrance("bob"));
        terminal.tmux(&["new-session", "-d", "-x", size[0], "-y", size[1], &shell]);
        terminal.tmux(&["pipe-pane", &format!("cat >{}/raw", terminal.folder.path().display())]);
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        tmux.env("LANG", "C.UTF-8")
            .env_remove("NO_COLOR")
            .args(["-f", "/dev/null", "-S"])
            .arg(self.folder.path().join("socket"));
        Run::of(tmux.args(arguments), b"").stdout
    }

    fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    #[track_caller]
    fn shows(&self, words: &str) -> String {
        let is_shown = (0..600)
            .any(|_| (std::thread::sleep(std::time::Duration::from_millis(100)), self.screen().contains(words)).1);
        assert!(is_shown, "no {words:?} in\n{}{}", self.screen(), self.cluster.run("bob", "gresky log"));
        self.screen()
    }

    fn press(&self, keys: &str) {
        self.tmux(&["send-keys"].into_iter().chain(keys.split(' ')).collect::<Vec<_>>());
    }

    fn bells(&self) -> usize {
        std::fs::read(self.folder.path().join("raw")).unwrap().iter().filter(|byte| **byte == 7).count()
    }

    #[track_caller]
    fn assert_restored(&self, status: u8) {
        self.shows(&format!("status {status}"));
        let screen = self.shows("icanon");
        assert!(!screen.contains("-icanon") && !screen.contains("-echo "), "{screen}");
        assert_eq!(self.tmux(&["display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}"]), "001\n");
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

/// Each event's job and kind or outcome, sorted.
fn logged(cluster: &Cluster) -> String {
    let rows = &cluster.json("bob", "log -n 99")["rows"];
    let event = |row: &serde_json::Value| {
        format!("{} {}", row["job_id"], if row["outcome"].is_null() { &row["kind"] } else { &row["outcome"] })
    };
    let mut events: Vec<_> = rows.as_array().unwrap().iter().map(event).collect();
    events.sort();
    events.join(", ").replace('"', "")
}

#[test]
#[ignore = "needs real Slurm"]
fn two_watchers_see_each_event_and_log_it_once() {
    for (_, version) in RELEASES {
        let cluster = live::up(version, &["MessageTimeout=2"]);
        let small = Terminal::open(&cluster, ["80", "24"], "gresky watch -i 2 -I");
        let large = Terminal::open(&cluster, ["180", "50"], "gresky watch -i 2 --no-bell");
        small.shows("Free for bob on lab");
        large.shows("Free for bob on lab");
        let talk = "printf 'epoch 1\\\\r\\\\033[1mepoch 2\\\\033]0;x\\\\007\\\\n'; sleep 600";
        cluster
            .run("bob", &format!("sbatch --gres=gpu:a6000:2 -J \"$(printf '训练|\\033[2J\\nx')\" --wrap \"{talk}\""));
        assert!(!small.shows("epoch 2").contains("epoch 1") && large.shows("2 a6000").contains("训练|?[2J x"));
        cluster.run("bob", "sbatch --wrap 'exit 3'; sbatch --wrap true; sbatch -t 20 --wrap 'sleep 600'");
        large.shows("FAILED (exit 3)");
        cluster.wait_until("it runs", || logged(&cluster).contains("4 started"));
        cluster.run("root", "scontrol requeuehold 4");
        large.shows("REQUEUED");

        small.press("c n");
        small.shows("Nothing was cancelled");
        large.press("c");
        large.shows("watch -I");
        assert_eq!(cluster.field("1", "State"), "RUNNING");
        small.press("x");
        small.shows("Cancel job 1 ");
        small.press("y");
        large.shows("CANCELLED");
        let events = "1 CANCELLED, 1 started, 2 FAILED, 2 started, 3 COMPLETED, 3 started, 4 REQUEUED, 4 started";
        cluster.wait_until("each has rung", || small.bells() == 8 && logged(&cluster) == events);

        cluster.run("root", "pkill -STOP slurmctld");
        assert!(small.shows("The data is 00:00:").contains("a6000"));
        cluster.run("root", "pkill -CONT slurmctld");
        small.shows("Free for bob");
        assert_eq!((logged(&cluster), small.bells(), large.bells()), (events.to_owned(), 8, 0));
        small.press("q");
        small.assert_restored(0);
        cluster.run("bob", "pkill -TERM -x gresky");
        large.assert_restored(143);
        cluster.run("bob", "gresky log --clear");
        assert_eq!(logged(&cluster), "");
    }
}

#[test]
#[ignore = "needs real Slurm"]
fn a_manual_watcher_keeps_the_sites_pace_and_learns_of_forgotten_jobs() {
    let cluster = live::up("24.11", &["MinJobAge=2"]);
    write(cluster.path("settings/gresky.yaml"), "dashboard: {least_interval_seconds: 6}");
    let job = cluster.run("bob", "sbatch --parsable -t 1 --wrap 'until [ -e stop ]; do sleep 0.2; done; exit 7'");
    cluster.wait_until("it runs", || cluster.field(&job, "State") == "RUNNING");
    let terminal = Terminal::open(&cluster, ["80", "24"], "gresky watch --manual");
    terminal.shows("manual");
    terminal.press("r");
    terminal.shows("the least that the site allows");
    cluster.run("bob", "sleep 30");
    assert_eq!(logged(&cluster), "");
    terminal.press("r");
    terminal.shows("ends in 00:00:");
    cluster.run("bob", "touch stop");
    cluster.wait_until("it is forgotten", || cluster.run("root", "squeue -h -t all").is_empty());
    terminal.press("r");
    terminal.shows("FAILED (exit 7)");
    assert_eq!(logged(&cluster), "1 FAILED, 1 near_limit");
    terminal.press("C-c");
    terminal.assert_restored(0);
}

#[test]
#[ignore = "needs real Slurm"]
fn wait_and_grab() {
    for (_, version) in RELEASES {
        let cluster = live::up(version, &["PartitionName=gpu_devel Nodes=s01 MaxTime=8:00:00"]);
        let holder = cluster.start("alice", "--gres=gpu:h200:2");
        assert_eq!(cluster.try_run("bob", "gresky wait -g h200 -n 3 --timeout 1s").status, 1);
        cluster.try_run("bob", "gresky wait -g h200 -n 5").assert_refused("can never start");
        cluster.run("bob", "gresky wait -g a6000 -n 12 --spread");
        let waited =
            cluster.try_run("root", &format!("(sleep 1; scancel {holder}) & gresky wait -g H200 -n 3 -i 2 -A root"));
        assert!(
            waited.status == 0 && waited.stderr.contains('\x07') && waited.stdout.contains("--partition=gpu"),
            "{waited:?}"
        );

        let salloc = |flags: &str| cluster.run("bob", &format!("gresky grab --dry-run {flags}"));
        assert_eq!(
            salloc(""),
            "salloc --partition=gpu_devel --gres=gpu:1 --nodes=1 --ntasks=1 --cpus-per-task=8 --mem=32G --time=06:00:00"
        );
        assert!(salloc("-a").contains("--partition=gpu "));
        assert!(salloc("-g h200 -p priority -t 3d -m all").ends_with("--mem=0 --time=3-00:00:00 --account=vision"));
        assert_eq!(cluster.try_run("bob", "echo n | gresky grab").status, 1);
        let typed = "(echo 1; echo y; sleep 3; echo 'squeue -hj $SLURM_JOB_ID -O tres-alloc:99')";
        let granted = cluster.run("bob", &format!("{typed} | gresky grab --free -g a6000 -n 2 -c 3 -m 5 -t 30m"));
        assert!(granted.contains("cpu=3,mem=5G") && granted.contains("gres/gpu:a6000=2"), "{granted}");
        assert_eq!(column(&cluster.json("bob", "partitions -g -p cpu,gpu_h200")["rows"], "down_nodes"), "2 0");
    }
}
