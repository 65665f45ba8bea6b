//! The records on the node's own disk: one file of the runs that go on, and one for each that waits to be delivered.

use std::fmt::Display;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::usage::record::{self, HEADER, Record};
use crate::usage::site::{self, RUNNING, SPOOL};
use crate::{Error, Result, Root, public_file};

#[derive(Clone)]
pub struct Spool(PathBuf);

impl Spool {
    pub fn under(root: &Root) -> Self {
        Self(root.on_disk(SPOOL))
    }

    pub fn running(&self) -> Result<Vec<Record<'static>>> {
        record::read_records(&site::file_in(&self.0, RUNNING))
    }

    pub fn put_running<'a>(&self, records: impl Iterator<Item = &'a Record<'a>>) -> Result<()> {
        self.put(RUNNING, records)
    }

    pub fn put_ended(&self, record: &Record) -> Result<()> {
        let (job, start, restarts, ..) = record.key();
        self.put(&format!("ended-{job}-{start}-{restarts}"), [record].into_iter())
    }

    fn put(&self, name: &str, lines: impl Iterator<Item = impl Display>) -> Result<()> {
        let made = public_file::make_folder(self.0.parent().unwrap_or(&self.0))
            .and_then(|()| DirBuilder::new().recursive(true).mode(0o700).create(&self.0));
        made.map_err(|source| Error::Write { path: self.0.clone(), source })?;
        replace(&site::file_in(&self.0, name), lines)
    }

    pub fn ended(&self) -> Vec<PathBuf> {
        let names = Root::default().list(&self.0).unwrap_or_default();
        names.iter().filter(|name| name.starts_with("ended-")).map(|name| self.0.join(name)).collect()
    }
}

/// Whole or not at all, and on the disk when it returns. The file has one writer, so a killed one leaves no litter.
pub fn replace(path: &Path, lines: impl Iterator<Item = impl Display>) -> Result<()> {
    let text = lines.fold(HEADER.to_owned(), |text, line| text + &format!("{line}\n"));
    let draft = path.with_file_name(format!(".{}.new", path.file_name().unwrap_or_default().display()));
    let write = || {
        let mut file =
            File::options().write(true).create(true).truncate(true).custom_flags(libc::O_NOFOLLOW).open(&draft)?;
        file.set_permissions(Permissions::from_mode(0o644))?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(&draft, path)?;
        File::open(path.parent().unwrap_or(path))?.sync_all()
    };
    write().map_err(|source| Error::Write { path: path.to_owned(), source })
}
