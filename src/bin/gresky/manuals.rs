//! `gresky completions`, and the man pages that `make install` installs.

use std::path::PathBuf;

use clap::CommandFactory;

use crate::Arguments;
use crate::output::{self, Outcome, Result};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(gresky completions bash)")]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut whole_command(), "gresky", &mut script);
        output::print(&String::from_utf8_lossy(&script))?;
        Ok(Outcome::Done)
    }
}

#[derive(clap::Args)]
pub struct Man {
    folder: PathBuf,
}

impl Man {
    pub fn run(self) -> Result {
        clap_mangen::generate_to(whole_command(), self.folder)?;
        Ok(Outcome::Done)
    }
}

fn whole_command() -> clap::Command {
    let mut command = Arguments::command().disable_help_subcommand(true);
    command.build();
    command
}
