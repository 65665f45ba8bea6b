//! A folder that stands in for a node, with a sampler on it and the stand-in for NVML.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use gresky::syntax::time;
use serde_json::{Value, json};

use super::{Run, list, project, write};

pub fn build_nvml(folder: &Path) {
    std::fs::create_dir_all(folder).unwrap();
    let mut compile = Command::new("cc");
    let run = Run::of(
        compile.args(["-shared", "-fPIC", "-o"]).arg(folder.join("libnvidia-ml.so.1")).arg(project("tests/lab/nvml.c")),
        b"",
    );
    assert_eq!(run.status, 0, "{run:?}");
}

pub struct Node {
    folder: tempfile::TempDir,
    pub sampler: Option<Child>,
}

/// A claim's entry for the card whose UUID ends in `card`.
pub fn nvidia(index: u32, card: &str) -> Value {
    json!({"index": index, "share": "whole", "files": [], "vendor": "nvidia", "uuid": format!("GPU-{card}")})
}

impl Node {
    /// `settings` are those under `usage:`, other than the folder.
    pub fn new(settings: &str) -> Self {
        let node = Self { folder: tempfile::tempdir().unwrap(), sampler: None };
        build_nvml(&node.path("nvml"));
        node.put("etc/gresky/gresky.yaml", &format!("usage: {{folder: /shared, {settings}}}"));
        ["shared/lab", "var/lib", "sys"].iter().for_each(|folder| std::fs::create_dir_all(node.path(folder)).unwrap());
        node
    }

    pub fn quick() -> Self {
        Self::new("interval_seconds: 0.05, refresh_seconds: 0.1, readers: everyone")
    }

    /// As the sampler sees it, with any mounts of its own.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        self.sampler
            .as_ref()
            .map_or(path.clone(), |child| format!("/proc/{}/root{}", child.id(), path.display()).into())
    }

    /// The sampler never sees half of it.
    pub fn put(&self, name: &str, text: &str) {
        let path = self.path(name);
        write(path.with_extension("new"), text);
        std::fs::rename(path.with_extension("new"), path).unwrap();
    }

    pub fn command(&self, mut program: Command) -> Command {
        let own = |name| self.folder.path().join(name);
        program.env("LD_LIBRARY_PATH", own("nvml")).env("STAND_IN_CARDS", own("nvml"));
        program.args(["sample", "--sysroot"]).arg(self.folder.path());
        program
    }

    pub fn start(&mut self, program: Command) {
        let log = std::fs::File::options().append(true).create(true).open(self.path("log")).unwrap();
        self.sampler = Some(self.command(program).stderr(log).spawn().unwrap());
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.sampler.take() {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.path("log")).unwrap_or_default()
    }

    pub fn claim(&self, job: u64, gpus: &[Value]) {
        self.claim_as(job, gpus, "lab", 0);
    }

    pub fn claim_as(&self, job: u64, gpus: &[Value], cluster: &str, restarts: u32) {
        let claim = json!({"gresky_claim": 1, "cluster": cluster, "node": "n1", "job_id": job, "restart_count": restarts,
            "uid": 1000, "started": time::now(), "gpus": gpus});
        self.put(&format!("run/gresky/jobs/{job}.json"), &claim.to_string());
    }

    pub fn end(&self, job: u64) {
        std::fs::remove_file(self.path(&format!("run/gresky/jobs/{job}.json"))).unwrap();
    }

    /// The fields of each record in a file.
    pub fn records(&self, file: impl AsRef<Path>) -> Vec<Vec<String>> {
        let text = std::fs::read_to_string(self.path("").join(file)).unwrap_or_default();
        text.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect()
    }

    /// Those of a cluster's runs that have ended.
    pub fn delivered(&self, cluster: &str) -> Vec<Vec<String>> {
        let days = list(self.path(&format!("shared/{cluster}"))).into_iter().filter(|day| !day.ends_with("running"));
        days.flat_map(|day| self.records(day.join("n1.tsv"))).collect()
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, is_so: impl Fn() -> bool) {
        let start = Instant::now();
        while !is_so() {
            assert!(start.elapsed().as_secs() < 30, "never: {what}\n{}", self.log());
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.kill();
    }
}
