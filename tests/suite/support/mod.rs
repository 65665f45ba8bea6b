pub mod cluster;
pub mod live;
pub mod machine;
pub mod node;
pub mod random_site;
pub mod reports;
pub mod sandbox;
pub mod site;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

/// The entries of a folder, sorted.
pub fn list(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The text of the first block of code in a page of the docs that has these words.
pub fn example(page: &str, words: &str) -> String {
    let text = read(project(&format!("docs/{page}.md")));
    let block = text.split("```").skip(1).step_by(2).find(|block| block.contains(words)).expect(words);
    block.split_once('\n').unwrap().1.to_owned()
}

pub fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Asserts that the program could not run, and said so with these words.
    #[track_caller]
    pub fn assert_refused(&self, words: &str) {
        assert!(self.status == 2 && self.stdout.is_empty() && self.stderr.contains(words), "no {words:?} in {self:?}");
    }
}

/// The program, with no Slurm in sight.
pub fn program() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gresky"));
    command.env_clear().env("PATH", "/nonexistent");
    command
}

pub fn gresky(arguments: &[&str]) -> Run {
    Run::of(program().args(arguments), b"")
}

/// One key of each object in a list, joined by blanks.
pub fn column(rows: &Value, key: &str) -> String {
    let cell = |row: &Value| row[key].as_str().map_or(row[key].to_string(), str::to_owned);
    rows.as_array().unwrap().iter().map(cell).collect::<Vec<_>>().join(" ")
}

pub fn codes(report: &Value) -> Vec<&str> {
    let mut codes: Vec<_> =
        report["findings"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap()).collect();
    codes.sort_unstable();
    codes.dedup();
    codes
}
