//! Files that appear whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use gresky::{Error, Result};
use tempfile::NamedTempFile;

use crate::signals::Drafts;

/// Written, and not yet in its place. Dropping it removes it, and so does Ctrl-C.
pub struct Pending {
    file: NamedTempFile,
    path: PathBuf,
}

impl Pending {
    pub fn write(path: &Path, fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<Self> {
        let failed = |source| Error::Write { path: path.to_owned(), source };
        // A link keeps pointing at the result, and a device is never replaced.
        let (path, old) =
            (path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(failed)?, fs::metadata(path).ok());
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(failed(io::Error::other("it is not a plain file")));
        }
        let permissions = old.map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let mut drafts = Drafts::hold();
        let file = tempfile::Builder::new()
            .permissions(permissions)
            .tempfile_in(path.parent().unwrap_or(&path))
            .map_err(failed)?;
        drafts.add(file.path());
        drop(drafts);
        let mut out = BufWriter::with_capacity(1 << 16, file.as_file());
        fill(&mut out).map_err(|error| if let Error::Write { source, .. } = error { failed(source) } else { error })?;
        out.flush().and_then(|()| file.as_file().sync_data()).map_err(failed)?;
        drop(out);
        Ok(Self { file, path })
    }

    pub fn publish(self) -> Result<()> {
        self.file.persist(&self.path).map(drop).map_err(|error| Error::Write { path: self.path, source: error.error })
    }
}
