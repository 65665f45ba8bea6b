//! Where files come from: this machine, a folder that stands in for `/`, or a snapshot in memory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::{Error, Result};

/// The most that is read from one file.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// Paths with their text. A path with none was only seen to exist.
pub(crate) type Snapshot = BTreeMap<String, Option<String>>;

/// A file tree to read. The default is this machine's.
#[derive(Clone, Debug, Default)]
pub struct Root {
    store: Store,
    /// Collects what is read, for a capture.
    recording: Option<Arc<Mutex<Snapshot>>>,
}

#[derive(Clone, Debug, Default)]
enum Store {
    #[default]
    Host,
    Folder(PathBuf),
    Snapshot(Arc<Snapshot>),
}

impl Root {
    pub(crate) fn folder(path: &Path) -> Self {
        Self { store: Store::Folder(path.to_owned()), recording: None }
    }

    pub(crate) fn snapshot(files: Snapshot) -> Self {
        Self { store: Store::Snapshot(Arc::new(files)), recording: None }
    }

    /// A tree of just these files.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        Self::snapshot(files.iter().map(|(path, text)| ((*path).to_owned(), Some((*text).to_owned()))).collect())
    }

    pub(crate) fn is_host(&self) -> bool {
        matches!(self.store, Store::Host)
    }

    /// Everything that `probe` reads, so that a snapshot gives it the same answers.
    pub(crate) fn record(&self, probe: impl FnOnce(&Root)) -> Snapshot {
        let recording = Arc::<Mutex<Snapshot>>::default();
        probe(&Self { store: self.store.clone(), recording: Some(recording.clone()) });
        recording.lock().map(|files| files.clone()).unwrap_or_default()
    }

    fn note(&self, path: &Path, text: Option<&str>) {
        if let Some(Ok(mut files)) = self.recording.as_ref().map(|recording| recording.lock()) {
            let entry = files.entry(path.to_string_lossy().into_owned()).or_default();
            *entry = text.map(str::to_owned).or(entry.take());
        }
    }

    pub(crate) fn on_disk(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        match &self.store {
            Store::Folder(folder) => folder.join(path.strip_prefix("/").unwrap_or(path)),
            _ => path.to_owned(),
        }
    }

    /// The first `limit` bytes of a file. Never waits on a pipe.
    pub(crate) fn head(&self, path: &Path, limit: usize) -> io::Result<String> {
        let text = match &self.store {
            Store::Snapshot(files) => {
                files.get(&*path.to_string_lossy()).cloned().flatten().ok_or(io::ErrorKind::NotFound)?
            }
            _ => {
                let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(self.on_disk(path))?;
                let (mut file, mut start) = (file.take(limit as u64), [0; 512]);
                let length = file.read(&mut start)?;
                let mut bytes = start[..length].to_vec();
                // sysfs gives a short value in one piece, and a check reads hundreds of them.
                if length == start.len() || !path.starts_with("/sys") {
                    file.read_to_end(&mut bytes)?;
                }
                String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
            }
        };
        self.note(path, Some(&text));
        Ok(text)
    }

    /// A small kernel file, trimmed. A file that cannot be read is an unknown, not an error.
    pub(crate) fn value(&self, path: impl AsRef<Path>) -> Option<String> {
        self.head(path.as_ref(), 1 << 20).ok().map(|text| text.trim().to_owned())
    }

    /// A text file, with the bytes that Slurm would see.
    pub(crate) fn text(&self, path: &Path) -> Result<String> {
        let text = self.head(path, MAX_FILE_BYTES + 1).map_err(|error| Error::io(path, error))?;
        require_text(&text).map_err(|error| error.at(path.display()))?;
        Ok(text)
    }

    /// `None` if the answer is hidden, as by a folder that may not be entered.
    pub(crate) fn exists(&self, path: impl AsRef<Path>) -> Option<bool> {
        let path = path.as_ref();
        let exists = match &self.store {
            Store::Snapshot(files) => {
                files.contains_key(&*path.to_string_lossy()) || below(files, path).next().is_some()
            }
            _ => match self.on_disk(path).try_exists() {
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return None,
                exists => exists.unwrap_or(false),
            },
        };
        if exists {
            self.note(path, None);
        }
        Some(exists)
    }

    pub(crate) fn is_folder(&self, path: &Path) -> bool {
        match &self.store {
            Store::Snapshot(files) => below(files, path).next().is_some(),
            _ => self.on_disk(path).is_dir(),
        }
    }

    /// The names in a folder, sorted.
    pub(crate) fn list(&self, path: impl AsRef<Path>) -> Option<Vec<String>> {
        let path = path.as_ref();
        let mut names: Vec<String> = match &self.store {
            Store::Snapshot(files) => {
                self.exists(path).filter(|exists| *exists)?;
                below(files, path).filter_map(|rest| rest.split('/').next()).map(str::to_owned).collect()
            }
            _ => {
                let entries = fs::read_dir(self.on_disk(path)).ok()?.flatten();
                entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
            }
        };
        names.sort_unstable();
        names.dedup();
        if self.recording.is_some() {
            self.note(path, None);
            names.iter().for_each(|name| self.note(&path.join(name), None));
        }
        Some(names)
    }
}

/// The paths below a folder, relative to it.
fn below<'a>(files: &'a Snapshot, folder: &Path) -> impl Iterator<Item = &'a str> + use<'a> {
    let prefix = format!("{}/", folder.to_string_lossy().trim_end_matches('/'));
    files.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix))
}

fn require_text(text: &str) -> Result<()> {
    if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        let line = text[..at].matches('\n').count() + 1;
        return Err(Error::Parse(format!(
            "line {line} has a NUL byte: this is a binary or UTF-16 file, not plain text"
        )));
    }
    if text.len() > MAX_FILE_BYTES {
        return Err(Error::Limit(format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(())
}

/// Saved or pasted output of some tool. Pipes are waited for, and `-` is standard input.
pub fn read_saved(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let mut fill = |source: &mut dyn Read| source.take(MAX_FILE_BYTES as u64 + 4).read_to_end(&mut bytes);
    let read = if path == Path::new("-") {
        fill(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| fill(&mut file))
    };
    read.map_err(|error| Error::io(path, error))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    require_text(&text).map_err(|error| error.at(path.display()))?;
    // Some programs end a line with a carriage return alone.
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}
