//! Files that root writes and everyone reads, whatever the umask.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::{Error, Result};

pub fn make_folder(folder: &Path) -> io::Result<()> {
    if !folder.is_dir() {
        folder.parent().map(make_folder).transpose()?;
        match fs::create_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            made => made.and_then(|()| fs::set_permissions(folder, Permissions::from_mode(0o755)))?,
        }
    }
    Ok(())
}

/// A reader sees the old content or the new, whole.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    let replace = || {
        let folder = path.parent().unwrap_or(path);
        make_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.as_file().set_permissions(Permissions::from_mode(0o644))?;
        file.as_file_mut().write_all(content)?;
        Ok(file.persist(path).map(drop)?)
    };
    replace().map_err(|source| Error::Write { path: path.to_owned(), source })
}

/// It need not exist.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(source) if !matches!(source.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Err(Error::Write { path: path.to_owned(), source })
        }
        _ => Ok(()),
    }
}
