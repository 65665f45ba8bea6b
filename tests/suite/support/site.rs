//! Slurm's files and a fake node, in a temporary folder.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use super::machine::Machine;
use super::{Run, list, program, read, write};

/// A sound slurm.conf, but for its nodes.
pub const SETTINGS: &str = "ClusterName=test\nSlurmctldHost=localhost\nSelectType=select/cons_tres\nTaskPlugin=task/cgroup\n\
    AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageTRES=gres/gpu\nGresTypes=gpu\n";

pub struct Site {
    folder: TempDir,
    pub machine: Machine,
    pub node: String,
    pub version: String,
}

impl Site {
    pub fn empty(machine: Machine, node: &str, version: &str) -> Self {
        let site =
            Self { folder: tempfile::tempdir().unwrap(), machine, node: node.to_owned(), version: version.to_owned() };
        site.machine.build(&site.sysroot());
        site
    }

    /// gpu01 on Slurm 24.11. `slurm` follows [`SETTINGS`].
    pub fn new(machine: Machine, slurm: &str, gres: &str) -> Self {
        let site = Self::empty(machine, "gpu01", "24.11");
        site.write("slurm.conf", format!("{SETTINGS}{slurm}\n"));
        site.write("gres.conf", format!("{gres}\n"));
        site.write("cgroup.conf", "ConstrainDevices=yes\n");
        site
    }

    /// Two sockets of 8 cores, with two A100s on each.
    pub fn usual(gres: &str) -> Self {
        Self::new(
            Machine::new(2, 8, &[0, 0, 1, 1]),
            "NodeName=gpu[01-04] Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 Gres=gpu:4",
            gres,
        )
    }

    pub fn from_case(folder: &Path) -> (Self, Value) {
        let case: Value = serde_json::from_str(&read(folder.join("case.json"))).unwrap();
        let machine = serde_json::from_value(case["hardware"].clone()).unwrap();
        let site = Self::empty(machine, case["node"].as_str().unwrap(), case["slurm_version"].as_str().unwrap());
        copy(folder, &site.conf());
        (site, case)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn conf(&self) -> PathBuf {
        self.path("etc")
    }

    pub fn sysroot(&self) -> PathBuf {
        self.path("sysroot")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        write(self.conf().join(name), content);
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.conf().join(name)).unwrap_or_default()
    }

    /// Runs the program in the site's folder, which has `etc` and `sysroot`.
    pub fn run(&self, arguments: &str) -> Run {
        Run::of(program().current_dir(self.folder.path()).args(arguments.split_whitespace()), b"")
    }

    pub fn check(&self, more: &str) -> Run {
        self.run(&format!(
            "check --conf etc --sysroot sysroot --node {} --slurm-version {} {more}",
            self.node, self.version
        ))
    }

    /// Runs `gresky hook` for job 7, with these variables more.
    pub fn hook(&self, arguments: &str, variables: &str) -> Run {
        let variables = format!("SLURM_JOB_ID=7 SLURM_JOB_UID=1000 SLURMD_NODENAME={} {variables}", self.node);
        let mut command = program();
        command.envs(variables.split_whitespace().filter_map(|pair| pair.split_once('=')));
        command.env("SLURM_CONF", self.conf().join("slurm.conf")).args(["hook", "--sysroot"]).arg(self.sysroot());
        Run::of(command.args(arguments.split(' ')), b"")
    }

    pub fn report(&self) -> Value {
        self.check("--format json").json()
    }

    /// Takes the first finding's fix, again and again, until there is none.
    pub fn mend(&self) -> Result<(), String> {
        for _ in 0..16 {
            let report = self.report();
            let Some(finding) = report["findings"].get(0) else { return Ok(()) };
            let mut places: Vec<_> = std::iter::once(finding).chain(finding["also"].as_array().unwrap()).collect();
            places.retain(|place| place["fix"].is_string());
            places.sort_by_key(|place| std::cmp::Reverse(place["line"].as_u64().unwrap_or(u64::MAX)));
            places.into_iter().for_each(|place| self.apply(place));
        }
        Err(format!("the fixes do not come to an end: {}", self.check("--format line").stdout))
    }

    fn apply(&self, place: &Value) {
        let path = self.path(place["file"].as_str().unwrap());
        let (old, fix) = (std::fs::read_to_string(&path).unwrap_or_default(), place["fix"].as_str().unwrap());
        let Some(line) = place["line"].as_u64() else { return write(path, format!("{old}\n{fix}\n")) };
        let start: usize = old.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
        let rest = old[start..].strip_prefix(place["source"].as_str().unwrap()).expect("the source is the file's text");
        write(path, [&old[..start], fix, rest].concat());
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let slurm = self.read("slurm.conf");
        let own: Vec<_> = slurm.lines().filter(|line| !SETTINGS.lines().any(|usual| usual == *line)).collect();
        write!(
            f,
            "Slurm {}, {:?}\n--- slurm.conf\n{}\n--- gres.conf\n{}",
            self.version,
            self.machine,
            own.join("\n"),
            self.read("gres.conf")
        )
    }
}

pub fn copy(from: &Path, to: &Path) {
    for path in list(from) {
        let target = to.join(path.file_name().unwrap());
        if path.is_dir() { copy(&path, &target) } else { write(target, std::fs::read(path).unwrap()) }
    }
}
