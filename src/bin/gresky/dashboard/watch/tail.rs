//! The end of the selected job's output. It is read on a thread of its own, since a shared file system may hang.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use regex_lite::Regex;

use super::News;

const BYTES: u64 = 1 << 16;

/// Follows the last path that it is sent.
pub fn spawn(news: Sender<News>) -> Sender<Option<String>> {
    let (sender, paths) = mpsc::channel();
    std::thread::spawn(move || {
        let (colours, mut path) =
            (Regex::new("\x1b\\[[0-9;?]*[A-Za-z]").expect("a pattern of our own"), None::<String>);
        loop {
            match paths.recv_timeout(Duration::from_secs(2)) {
                Ok(next) => path = paths.try_iter().last().unwrap_or(next),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let Some(path) = &path else { continue };
            let text = read(path).unwrap_or_else(|error| format!("({})", error.kind()));
            // A progress bar draws its line again and again.
            let last_drawn = |line: &str| {
                colours
                    .replace_all(line.rsplit('\r').find(|part| !part.is_empty()).unwrap_or_default(), "")
                    .into_owned()
            };
            let _ = news.send(News::Tail(path.clone(), text.lines().map(last_drawn).collect()));
        }
    });
    sender
}

fn read(path: &str) -> io::Result<String> {
    // Opening a device can do harm, and any user can name one as a job's output.
    if !std::fs::metadata(path)?.is_file() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let (mut file, mut bytes) =
        (File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(BYTES)))?;
    file.take(BYTES).read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned())
}
