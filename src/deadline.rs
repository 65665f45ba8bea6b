//! Work that ends by a deadline, with no thread or signal handler: the caller may be any C program.

use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// In seconds since 1970.
pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64)
}

/// Our end of a channel from another process. A socket, unlike a pipe, can be read with a timeout.
pub(crate) struct Channel {
    stream: UnixStream,
    timeout: Duration,
    start: Instant,
}

impl Channel {
    /// With the other end.
    pub fn new(timeout: Duration) -> io::Result<(Self, UnixStream)> {
        let (stream, theirs) = UnixStream::pair()?;
        Ok((Self { stream, timeout, start: Instant::now() }, theirs))
    }
}

impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.timeout.saturating_sub(self.start.elapsed());
        self.stream.set_read_timeout(Some(left.max(Duration::from_micros(1))))?;
        self.stream.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock => {
                io::Error::new(io::ErrorKind::TimedOut, format!("no answer within {:?}", self.timeout))
            }
            _ => error,
        })
    }
}

/// Runs `work` in a child process, and gives up on it after `timeout`.
///
/// A read of a hung driver or file system can sleep through every signal, and its process then cannot end. Only a
/// process of its own can be left behind.
#[allow(unsafe_code)]
pub fn within<T: Serialize + DeserializeOwned>(what: &str, timeout: Duration, work: impl FnOnce() -> T) -> Result<T> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::TimedOut => Error::Failed(format!("{what}: {error}; a GPU driver or a file system may hang")),
        _ => Error::Failed(format!("{what}: {error}")),
    };
    let (mut ours, mut theirs) = Channel::new(timeout).map_err(failed)?;
    // SAFETY: the child never returns into the caller's code, and libc keeps its allocator usable across a fork.
    let child = unsafe { libc::fork() };
    if child < 0 {
        return Err(failed(io::Error::last_os_error()));
    }
    if child == 0 {
        drop(ours);
        // SAFETY: plain system calls. Whoever reads the caller's output must not have to wait for a hung child.
        unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::dup2(theirs.as_raw_fd(), libc::STDOUT_FILENO);
            libc::dup2(theirs.as_raw_fd(), libc::STDERR_FILENO);
        }
        let _ = catch_unwind(AssertUnwindSafe(|| theirs.write_all(&serde_json::to_vec(&work())?)));
        // SAFETY: it skips the caller's exit handlers, which are not the child's to run.
        unsafe { libc::_exit(0) }
    }
    drop(theirs);
    let mut answer = Vec::new();
    let read = ours.read_to_end(&mut answer);
    // SAFETY: plain system calls on our own child.
    let reap = |flags| unsafe { libc::waitpid(child, std::ptr::null_mut(), flags) };
    if let Err(error) = read {
        unsafe { libc::kill(child, libc::SIGKILL) };
        std::thread::sleep(Duration::from_millis(50));
        reap(libc::WNOHANG);
        return Err(failed(error));
    }
    reap(0);
    serde_json::from_slice(&answer).map_err(|_| {
        let said = String::from_utf8_lossy(&answer);
        Error::Failed(format!("{what} ended with no answer. {}", crate::syntax::text::shortened(said.trim(), 300)))
    })
}
