//! `gresky capture`.

use std::path::PathBuf;

use gresky::Sysroot;

use crate::output::{self, Outcome, Result};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ssh gpu07 gresky capture > gpu07.json\n  gresky check --sysroot gpu07.json")]
pub struct Capture {
    /// Capture a folder laid out like / instead
    #[arg(long, value_name = "DIR", default_value = "/", hide_default_value = true)]
    sysroot: PathBuf,
}

impl Capture {
    pub fn run(self) -> Result {
        output::print(&(Sysroot::open(&self.sysroot)?.capture() + "\n"))?;
        Ok(Outcome::Done)
    }
}
