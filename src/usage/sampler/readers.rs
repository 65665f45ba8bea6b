//! Who may read a cluster's records. The mode of its folder decides that, for the old ones too.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use super::Complaint;
use crate::slurm::Config;
use crate::slurm::command::{self, Running};
use crate::usage::site::Readers;
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(10);
const ASKED_EVERY: Duration = Duration::from_secs(3600);
const RETRY: Duration = Duration::from_secs(60);

pub struct Door {
    readers: Readers,
    /// Slurm's last answer.
    shows_all: Option<bool>,
    next_question: Instant,
    complaint: Complaint,
}

impl Door {
    pub fn new(readers: Readers, say: fn(&str)) -> Self {
        Self {
            readers,
            shows_all: None,
            next_question: Instant::now(),
            complaint: Complaint::about("asking Slurm", say),
        }
    }

    pub fn set(&mut self, folder: &Path) -> Result<()> {
        let others = if self.is_open() { 0o005 } else { 0 };
        let set = || match folder.metadata()?.permissions().mode() {
            mode if mode & 0o007 == others => Ok(()),
            mode => fs::set_permissions(folder, Permissions::from_mode(mode & 0o7770 | others)),
        };
        set().map_err(|source| Error::Write { path: folder.to_owned(), source })
    }

    fn is_open(&mut self) -> bool {
        match self.readers {
            Readers::Admins => return false,
            Readers::Everyone => return true,
            Readers::Slurm if self.next_question > Instant::now() => {}
            Readers::Slurm => {
                let answer = slurm_shows_all();
                self.next_question = Instant::now() + if answer.is_some() { ASKED_EVERY } else { RETRY };
                self.shows_all = answer.or(self.shows_all);
                let fault = "scontrol and sacctmgr do not tell PrivateData, so the records are closed to users";
                self.complaint.update(self.shows_all.is_none().then_some(fault));
            }
        }
        self.shows_all == Some(true)
    }
}

fn slurm_shows_all() -> Option<bool> {
    let ask = |program| {
        let text = Running::start(command::client(program)?.args(["show", "config"]), TIMEOUT)
            .and_then(Running::output)
            .ok()?;
        Some(Config::parse(&text)).filter(|config| !config.value("PrivateData").is_empty())
    };
    let (controller, is_open) = (ask("scontrol")?, |config: &Config| !config.hides("jobs") && !config.hides("usage"));
    Some(is_open(&controller) && (!controller.has("AccountingStorageType", "slurmdbd") || is_open(&ask("sacctmgr")?)))
}
