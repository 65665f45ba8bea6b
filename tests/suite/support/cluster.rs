//! A whole Slurm cluster with fake GPUs, with gresky installed in it. Needs what `make test` sets up.

use std::os::unix::net::UnixDatagram;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use super::{Run, list, project, sandbox};

pub const PREFIX: &str = "/run/lab/gresky";
/// Mounts a file system that never answers over a node's /proc/driver.
pub const HANG_THE_DRIVER: &str = "mknod /run/node/fuse c 10 229; (exec 3<>/run/node/fuse; \
    mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 hung /proc/driver; sleep 600 >/dev/null 2>&1 &)";

pub struct Cluster {
    folder: TempDir,
    zone: String,
    syslog: Arc<Mutex<String>>,
}

fn script() -> Command {
    let mut command = Command::new("timeout");
    command.arg("300").arg(project("tests/lab/cluster"));
    command
}

impl Cluster {
    /// `options` are those of `tests/lab/cluster up`. `prepare` may add files to what becomes /run/lab.
    pub fn up(version: &str, options: &[&str], prepare: impl FnOnce(&Path)) -> Self {
        Self::launch("up", version, "UTC", options, prepare)
    }

    /// slurmdbd alone, with nothing in its database.
    pub fn empty(version: &str, zone: &str, options: &[&str]) -> Self {
        Self::launch("up-empty", version, zone, options, |_| {})
    }

    /// The same, with a month from `tests/lab/seed`.
    pub fn seeded(version: &str, zone: &str, options: &[&str], month: &str) -> Self {
        let cluster = Self::empty(version, zone, options);
        let run = Run::of(
            Command::new(project("tests/lab/seed")).env("TZ", zone).arg(cluster.folder.path()).args(month.split(' ')),
            b"",
        );
        assert_eq!(run.status, 0, "{run:?}");
        cluster
    }

    fn launch(how: &str, version: &str, zone: &str, options: &[&str], prepare: impl FnOnce(&Path)) -> Self {
        let [folder, files] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let cluster = Self { folder, zone: zone.to_owned(), syslog: Arc::default() };
        prepare(files.path());
        let mut up = script();
        up.env("TZ", zone).arg(how).arg(cluster.folder.path()).arg(sandbox::root(version)).args(options);
        let run = Run::of(up.arg("--files").arg(project("build/stage/run/lab")).arg("--files").arg(files.path()), b"");
        assert_eq!(run.status, 0, "{run:?}");
        let (socket, syslog) = (UnixDatagram::bind(cluster.path("syslog")).unwrap(), cluster.syslog.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length) = socket.recv(&mut buffer) {
                *syslog.lock().unwrap() += &(String::from_utf8_lossy(&buffer[..length]) + "\n");
            }
        });
        cluster
    }

    /// A path below /run/lab, as seen from outside.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// For a shell outside the cluster: what runs the rest of the line as that user.
    pub fn entrance(&self, user: &str) -> String {
        let (script, folder) = (project("tests/lab/cluster"), self.folder.path());
        format!(
            "cd /; PATH={PREFIX}/bin:/usr/sbin:/usr/bin {} run {} --user {user} --",
            script.display(),
            folder.display()
        )
    }

    /// `whom` is a user's name, a node's, or "root" for root on the head node.
    pub fn try_run(&self, whom: &str, shell_line: &str) -> Run {
        let mut command = script();
        command
            .current_dir("/")
            .env("TZ", &self.zone)
            .env("PATH", format!("{PREFIX}/bin:/usr/sbin:/usr/bin:/sbin:/bin"))
            .arg("run")
            .arg(self.folder.path());
        if whom != "root" {
            command.args([if whom.ends_with(|c: char| c.is_ascii_digit()) { "--node" } else { "--user" }, whom]);
        }
        Run::of(command.args(["--", "sh", "-ec", shell_line]), b"")
    }

    #[track_caller]
    pub fn run(&self, whom: &str, shell_line: &str) -> String {
        let run = self.try_run(whom, shell_line);
        assert_eq!(run.status, 0, "{shell_line}: {run:?}\n{}", self.syslog());
        run.stdout.trim_end().to_owned()
    }

    /// What gresky has logged.
    pub fn syslog(&self) -> String {
        self.syslog
            .lock()
            .unwrap()
            .lines()
            .filter(|line| line.contains("gresky["))
            .map(|line| format!("{line}\n"))
            .collect()
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, is_so: impl Fn() -> bool) {
        let start = Instant::now();
        while !is_so() {
            let state = || self.try_run("root", "squeue -t all; sinfo -R").stdout;
            assert!(start.elapsed().as_secs() < 90, "never: {what}\n{}{}", state(), self.syslog());
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    #[track_caller]
    pub fn wait_for_log(&self, words: &str) {
        self.wait_until(words, || self.syslog().contains(words));
    }

    #[track_caller]
    pub fn wait_until_idle(&self) {
        self.wait_until("no job is left", || self.run("root", "squeue --noheader").is_empty());
    }

    /// The reason for which a node is out of service, or "none".
    pub fn reason(&self, node: &str) -> String {
        self.run("root", &format!("sinfo --noheader --nodes={node} --format=%E"))
    }

    pub fn claims(&self, node: &str) -> Vec<Value> {
        let folder = self.path(&format!("nodes/{node}/run/jobs"));
        let files = if folder.exists() { list(folder) } else { Vec::new() };
        let claims = files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "json"));
        // An epilog may remove one meanwhile.
        claims.filter_map(|file| std::fs::read(file).ok()).map(|text| serde_json::from_slice(&text).unwrap()).collect()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        Run::of(script().arg("down").arg(self.folder.path()), b"");
    }
}
