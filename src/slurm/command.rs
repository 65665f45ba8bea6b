//! Runs Slurm's programs with a deadline.

use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::deadline::Channel;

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

/// A started program. Dropping it ends the program.
pub struct Running {
    child: Child,
    output: Channel,
    complaints: Channel,
}

impl Running {
    pub fn start(command: &mut Command, timeout: Duration) -> io::Result<Self> {
        let ((output, stdout), (complaints, stderr)) = (Channel::new(timeout)?, Channel::new(timeout)?);
        let child = command.stdin(Stdio::null()).stdout(OwnedFd::from(stdout)).stderr(OwnedFd::from(stderr)).spawn();
        // The command holds the child's ends, and the channels end only once those are closed.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { child: child?, output, complaints })
    }

    /// All that a program with little to say prints. If it fails, the error has its own words.
    pub fn output(mut self) -> io::Result<String> {
        let read = |channel: &mut Channel| {
            let mut bytes = Vec::new();
            channel.take(1 << 20).read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned())
        };
        let (output, complaints) = (read(&mut self.output)?, read(&mut self.complaints)?);
        match self.child.wait()? {
            status if status.success() => Ok(output),
            status => {
                let last_words =
                    [complaints, output].iter().find_map(|text| Some(text.trim().lines().last()?.to_owned()));
                Err(io::Error::other(last_words.unwrap_or(status.to_string())))
            }
        }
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
