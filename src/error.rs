use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call could not give an answer. A fault in a configuration is an answer: a [`Finding`](crate::check::Finding).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not what its grammar allows.
    #[error("{0}")]
    Parse(String),
    /// The input has several readings, and the caller must pick one.
    #[error("{0}")]
    Ambiguous(String),
    /// The input is past a documented limit.
    #[error("{0}")]
    Limit(String),
    /// A file that the call needs is not in any of its usual places.
    #[error("{0}")]
    NotFound(String),
    #[error("cannot read {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    /// Another process failed, or did not end in time.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub(crate) fn io(path: &Path, source: io::Error) -> Self {
        Self::Io { path: path.to_owned(), source }
    }

    /// Names the file or line that a message is about.
    #[must_use]
    pub fn at(mut self, place: impl std::fmt::Display) -> Self {
        if let Self::Parse(message) | Self::Ambiguous(message) | Self::Limit(message) = &mut self {
            *message = format!("{place}: {message}");
        }
        self
    }
}
