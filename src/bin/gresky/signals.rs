//! How the program ends when a signal ends it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;
use std::{fs, io, ptr};

use nix::sys::signal::{SigEvent, SigevNotify, Signal};
use nix::sys::timer::{Expiration, Timer, TimerSetTimeFlags};
use nix::time::ClockId;
use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level;

/// Those that ask a program to stop, less any that it was started to ignore, as by nohup.
pub fn stops() -> io::Result<Signals> {
    // SAFETY: with no new action the call only fills in the old one, for which zeros are a valid start.
    let is_heeded = |signal: &i32| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(*signal, ptr::null(), &mut action) == 0 && action.sa_sigaction != libc::SIG_IGN
    };
    Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(is_heeded))
}

/// Files that a stop removes. It waits while this is held.
pub struct Drafts(MutexGuard<'static, Vec<PathBuf>>);

impl Drafts {
    pub fn hold() -> Self {
        static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
        static WATCH: Once = Once::new();
        let lock = || PATHS.lock().unwrap_or_else(PoisonError::into_inner);
        WATCH.call_once(|| {
            let Ok(mut stops) = stops() else { return };
            std::thread::spawn(move || {
                let (signal, paths) = (stops.forever().next().unwrap_or(SIGTERM), lock());
                paths.iter().for_each(|path| _ = fs::remove_file(path));
                low_level::emulate_default_handler(signal)
            });
        });
        Self(lock())
    }

    /// The name must be a random one: it stays on the list once the file has gone.
    pub fn add(&mut self, path: &Path) {
        self.0.push(path.to_owned());
    }
}

/// Until they are dropped, they end the program after `timeout`, with status 2 and these last words.
pub fn fuses(timeout: Duration, last_words: String) -> io::Result<[Timer; 2]> {
    // SAFETY: the handler makes two system calls, both of which a handler may make.
    unsafe {
        low_level::register(SIGALRM, move || {
            libc::write(libc::STDERR_FILENO, last_words.as_ptr().cast(), last_words.len());
            low_level::exit(2)
        })?;
    }
    let timer = |signal, after: Duration| -> nix::Result<_> {
        let mut timer =
            Timer::new(ClockId::CLOCK_MONOTONIC, SigEvent::new(SigevNotify::SigevSignal { signal, si_value: 0 }))?;
        timer.set(Expiration::OneShot(after.into()), TimerSetTimeFlags::empty()).map(|()| timer)
    };
    // A read of NFS wakes for no handler.
    Ok([timer(Signal::SIGALRM, timeout)?, timer(Signal::SIGKILL, timeout + Duration::from_secs(2))?])
}
