//! A cluster with jobs on it, as its users see it.

use serde_json::Value;

use super::cluster::Cluster;
use super::project;

pub fn up(version: &str, lines: &[impl AsRef<str>]) -> Cluster {
    let options: Vec<_> = lines.iter().flat_map(|line| ["--conf", line.as_ref()]).collect();
    Cluster::up(version, &options, |lab| _ = std::fs::copy(project("tests/lab/probe"), lab.join("probe")).unwrap())
}

impl Cluster {
    #[track_caller]
    pub fn json(&self, whom: &str, arguments: &str) -> Value {
        serde_json::from_str(&self.run(whom, &format!("gresky {arguments} --format json"))).unwrap()
    }

    /// A job that sleeps. Gives its id.
    #[track_caller]
    pub fn submit(&self, user: &str, options: &str) -> String {
        self.run(user, &format!("sbatch --parsable {options} --wrap 'sleep 3000'"))
    }

    pub fn field(&self, job: &str, field: &str) -> String {
        self.run("root", &format!("squeue -ah -t all -j {job} -O {field}:100")).trim().to_owned()
    }

    #[track_caller]
    pub fn start(&self, user: &str, options: &str) -> String {
        let job = self.submit(user, options);
        self.wait_until(options, || self.field(&job, "State").contains("RUNNING"));
        job
    }

    /// Cancels every job.
    pub fn clear(&self) {
        self.run("root", "squeue -aho %F | xargs -r scancel -Q || true");
        self.wait_until_idle();
    }
}
