//! The `usage` part of the site's settings, and where in its folder the records lie.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::settings::{self, Parts, Skip};
use crate::syntax::time::DAY;
use crate::{Error, Result, Root};

/// The folder of the jobs that run, beside those of the days.
pub(super) const RUNNING: &str = "running";
pub(super) const SPOOL: &str = "/var/lib/gresky/usage";

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Site {
    pub folder: Option<PathBuf>,
    pub interval_seconds: f64,
    pub refresh_seconds: f64,
    pub readers: Readers,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Readers {
    /// Everyone, unless Slurm's PrivateData hides jobs or usage.
    Slurm,
    Admins,
    Everyone,
}

impl Default for Site {
    fn default() -> Self {
        Self { folder: None, interval_seconds: 5.0, refresh_seconds: 300.0, readers: Readers::Slurm }
    }
}

impl Site {
    pub fn read(root: &Root) -> Result<Self> {
        let parts = settings::parse::<Parts<Skip, Skip, Skip, Self>>(&settings::text(root)?, settings::FILE)?;
        let site = parts.and_then(|parts| parts.usage).unwrap_or_default();
        let fault = match () {
            _ if site.folder.as_deref().is_some_and(Path::is_relative) => "folder is not an absolute path",
            _ if !(0.05..=300.0).contains(&site.interval_seconds) => "interval_seconds is not from 0.05 to 300",
            _ if !(0.05..=1800.0).contains(&site.refresh_seconds) => "refresh_seconds is not from 0.05 to 1800",
            _ => return Ok(Self { folder: site.folder.map(|folder| root.on_disk(folder)), ..site }),
        };
        Err(Error::Parse(format!("usage: {fault}")).at(settings::FILE))
    }
}

/// The folder of the runs that ended on that day, in UTC.
pub(super) fn day_name(time: i64) -> String {
    chrono::DateTime::from_timestamp(time, 0).unwrap_or_default().date_naive().to_string()
}

/// In days since 1970.
pub(super) fn day_of(name: &str) -> Option<i64> {
    Some(name.parse::<chrono::NaiveDate>().ok()?.and_hms_opt(0, 0, 0)?.and_utc().timestamp() / DAY)
}

pub(super) fn file_in(folder: &Path, node: &str) -> PathBuf {
    folder.join(format!("{node}.tsv"))
}
