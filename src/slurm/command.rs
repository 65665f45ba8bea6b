//! Runs other programs with a deadline.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::deadline::Channel;

const MAX_OUTPUT_BYTES: u64 = 1 << 30;

/// Slurm starts hooks with no PATH.
const DEFAULT_PATH: &str =
    "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/slurm/sbin:/opt/slurm/bin";

/// Looks in PATH's absolute folders only, so that root never runs a program from the current one.
pub fn find(program: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_else(|| DEFAULT_PATH.into());
    let is_program =
        |file: &PathBuf| file.metadata().is_ok_and(|meta| meta.is_file() && meta.permissions().mode() & 0o111 != 0);
    std::env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(program))
        .find(is_program)
}

/// One of Slurm's clients. It prints times as seconds since 1970, and none of the user's variables narrows its answer.
#[cfg(feature = "reports")]
pub fn client(name: &str) -> Option<Command> {
    let mut command = Command::new(find(name)?);
    let prefixes = ["SQUEUE_", "SCONTROL_", "SACCT_", "SCANCEL_", "SLURM_JSON", "SLURM_YAML"];
    for (variable, _) in std::env::vars_os() {
        if prefixes.iter().any(|prefix| variable.as_encoded_bytes().starts_with(prefix.as_bytes())) {
            command.env_remove(variable);
        }
    }
    // With no TZ, the C library looks for the zone's file again at every time that it prints.
    command.env("SLURM_TIME_FORMAT", "%s").env("TZ", "UTC0");
    Some(command)
}

/// A delimiter that no user can have typed.
#[cfg(feature = "reports")]
pub(crate) fn secret_delimiter() -> String {
    use std::hash::{BuildHasher, RandomState};
    format!("\x1f{:012x}", RandomState::new().hash_one(0) >> 16)
}

/// A started program. Dropping it ends the program.
pub struct Running {
    child: Child,
    output: Channel,
    complaints: Channel,
    /// Where its output goes instead.
    file: Option<File>,
}

impl Running {
    pub fn start(command: &mut Command, timeout: Duration) -> io::Result<Self> {
        Self::fed(command, Stdio::null(), timeout)
    }

    pub fn fed(command: &mut Command, input: impl Into<Stdio>, timeout: Duration) -> io::Result<Self> {
        Self::spawn(command.stdin(input), None, timeout)
    }

    /// With these lines as its input. Its output gathers in memory, which spares this process a wake-up for each 4 KB.
    #[cfg(feature = "reports")]
    pub fn gathered(command: &mut Command, lines: &str, timeout: Duration) -> io::Result<Self> {
        use nix::sys::memfd::{MFdFlags, memfd_create};
        let (input, mut feed) = io::pipe()?;
        io::Write::write_all(&mut feed, lines.as_bytes())?;
        let file = File::from(memfd_create("output", MFdFlags::MFD_CLOEXEC)?);
        let mut running = Self::spawn(command.stdin(input), Some(file.try_clone()?.into()), timeout)?;
        running.file = Some(file);
        Ok(running)
    }

    /// Runs a program to its end, with its output going straight into a file. An error that it prints is a failure, as
    /// sacct exits with 0 after some. Those about slurm.conf are not: it prints them even beside its version.
    #[cfg(feature = "reports")]
    pub fn save(command: &mut Command, file: &File, timeout: Duration) -> io::Result<()> {
        let (_, complaints) =
            Self::spawn(command.stdin(Stdio::null()), Some(file.try_clone()?.into()), timeout)?.finish()?;
        let mut errors = complaints.lines().filter(|line| line.contains("error:")).peekable();
        let usual = || Self::start(Command::new(command.get_program()).arg("--version"), timeout)?.finish();
        let usual = errors.peek().and_then(|_| usual().ok()).filter(|(version, _)| version.starts_with("slurm"));
        let (_, usual) = usual.unwrap_or_default();
        errors.find(|line| !usual.contains(line)).map_or(Ok(()), |line| Err(io::Error::other(line)))
    }

    fn spawn(command: &mut Command, file: Option<OwnedFd>, timeout: Duration) -> io::Result<Self> {
        let ((output, stdout), (complaints, stderr)) = (Channel::new(timeout)?, Channel::new(timeout)?);
        let child = command.stdout(file.unwrap_or(stdout.into())).stderr(OwnedFd::from(stderr)).spawn();
        // The command holds the child's ends, and the channels end only once those are closed.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { child: child?, output, complaints, file: None })
    }

    /// All that it prints. If it fails, the error has its own words.
    pub fn output(self) -> io::Result<String> {
        Ok(self.finish()?.0)
    }

    fn finish(mut self) -> io::Result<(String, String)> {
        let read = |channel: &mut dyn Read| {
            let mut bytes = Vec::new();
            match channel.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)? as u64 {
                MAX_OUTPUT_BYTES => Err(io::Error::other(format!("it prints more than {MAX_OUTPUT_BYTES} bytes"))),
                _ => Ok(String::from_utf8(bytes)
                    .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())),
            }
        };
        let (mut output, complaints) = (read(&mut self.output)?, read(&mut self.complaints)?);
        let status = self.child.wait()?;
        if let Some(file) = &mut self.file {
            output = io::Seek::rewind(file).and_then(|()| read(file))?;
        }
        if status.success() {
            return Ok((output, complaints));
        }
        let last_words = [complaints, output].iter().find_map(|text| Some(text.trim().lines().last()?.to_owned()));
        Err(io::Error::other(last_words.unwrap_or(status.to_string())))
    }
}

impl Read for Running {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.output.read(buffer)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) && self.child.kill().is_ok() {
            let _ = self.child.wait();
        }
    }
}
