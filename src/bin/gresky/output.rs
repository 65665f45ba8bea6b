//! Results go to stdout, and notes to stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use gresky::syntax::text::printable;

pub type Result<T = Outcome> = std::result::Result<T, Failure>;

#[derive(Clone, Copy)]
pub enum Outcome {
    Done,
    /// A fault was found, or part of the work failed.
    Fault,
}

impl Outcome {
    pub fn fault_if(is_fault: bool) -> Self {
        if is_fault { Self::Fault } else { Self::Done }
    }
}

/// For a command with no other formats.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Why a command could not run.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Input(#[from] gresky::Error),
    #[error("cannot write the result: {0}")]
    Output(#[from] io::Error),
}

pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// Prints a whole result. A reader that has seen enough does not change the exit status.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if !is_closed_pipe(&error) => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&(serde_json::to_string(value).map_err(io::Error::from)? + "\n"))
}

pub fn has_colour() -> bool {
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    io::stdout().is_terminal() && !is_refused && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub fn ring() {
    let _ = io::stderr().write_all(b"\x07");
}

pub fn note(text: impl Display) {
    complain(format_args!("note: {text}"));
}

pub fn complain(text: impl Display) {
    let _ = io::stderr().write_all(format!("gresky: {}\n", printable(&text.to_string())).as_bytes());
}
