//! Finds a run's records in the site's usage folder. A day's files are read when a job first needs them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::meter::Stint;
use super::record::{self, Record};
use super::site::{self, RUNNING, Site};
use crate::syntax::amount;
use crate::syntax::time::DAY;
use crate::{Error, Result, Root};

pub struct Store {
    clusters: Vec<Cluster>,
    fault: OnceLock<String>,
}

struct Cluster {
    name: String,
    running: Shelf,
    days: OnceLock<BTreeMap<i64, Shelf>>,
}

/// A folder with a file for each node.
struct Shelf {
    path: PathBuf,
    lines: OnceLock<Lines>,
}

#[derive(Default)]
struct Lines {
    files: Vec<String>,
    /// Each line's job, file and bytes there, by job.
    index: Vec<(u32, u32, Range<u32>)>,
}

impl Store {
    /// `None` if neither `folder` nor the site's settings name one.
    pub fn open(folder: Option<&Path>) -> Result<Option<Self>> {
        let folder = if folder.is_some() { folder.map(Path::to_owned) } else { Site::read(&Root::default())?.folder };
        Ok(folder.map(|folder| {
            let mut store = Self { clusters: Vec::new(), fault: OnceLock::new() };
            let cluster = |name: String| Cluster {
                running: Shelf::at(folder.join(&name).join(RUNNING)),
                days: OnceLock::new(),
                name,
            };
            store.clusters =
                store.list(&folder).into_iter().filter(|name| folder.join(name).is_dir()).map(cluster).collect();
            store
        }))
    }

    /// The first thing that could not be read.
    pub fn fault(&self) -> Option<String> {
        self.fault.get().map(|fault| format!("some usage records are missing: {fault}"))
    }

    fn attempt<T: Default>(&self, result: Result<T>) -> T {
        let words = |error: Error| match &error {
            Error::Io { source, .. } if source.kind() == std::io::ErrorKind::PermissionDenied => {
                format!("{error}; a site that hides others' jobs keeps the records for its admins")
            }
            _ => error.to_string(),
        };
        result.map_err(|error| self.fault.set(words(error))).unwrap_or_default()
    }

    /// Without the files that are being written.
    fn list(&self, folder: &Path) -> Vec<String> {
        let names = std::fs::read_dir(folder).and_then(|entries| {
            entries
                .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
                .collect::<std::io::Result<Vec<_>>>()
        });
        let mut names = self.attempt(names.map_err(|error| Error::io(folder, error)));
        names.retain(|name| !name.starts_with('.'));
        names
    }

    /// A job that names no cluster can only be of the only one.
    fn cluster(&self, name: &[u8]) -> Option<&Cluster> {
        match &self.clusters[..] {
            [only] if name.is_empty() => Some(only),
            all => all.iter().find(|cluster| cluster.name.as_bytes().eq_ignore_ascii_case(name)),
        }
    }

    pub(super) fn find(&self, cluster: &[u8], stint: &Stint) -> Vec<Record<'_>> {
        let mut found = Vec::new();
        let Some(cluster) = self.cluster(cluster) else { return found };
        // A run is put under its day before it is taken from the running ones, so in this order none is missed.
        self.add(&cluster.running, stint, &mut found);
        let days = cluster.days.get_or_init(|| {
            let folder = cluster.running.path.parent().unwrap_or(&cluster.running.path);
            let shelf = |name: String| Some((site::day_of(&name)?, Shelf::at(folder.join(name))));
            self.list(folder).into_iter().filter_map(shelf).collect()
        });
        // A record that ends before the run's middle has too little of it.
        let (middle, latest) = (stint.span.start.midpoint(stint.span.end), stint.latest_end());
        let unended = found.len();
        for (_, shelf) in days.range(middle / DAY..=latest / DAY).rev() {
            self.add(shelf, stint, &mut found);
            if found[unended..].iter().map(|record| record.gpus.len() as u64).sum::<u64>() >= stint.gpus.max(1) {
                break;
            }
        }
        found
    }

    fn add<'s>(&'s self, shelf: &'s Shelf, stint: &Stint, found: &mut Vec<Record<'s>>) {
        let Lines { files, index } = shelf.lines.get_or_init(|| self.read(&shelf.path));
        let first = index.partition_point(|(job, ..)| u64::from(*job) < stint.job);
        for (_, file, bytes) in index[first..].iter().take_while(|(job, ..)| u64::from(*job) == stint.job) {
            match Record::parse(&files[*file as usize][bytes.start as usize..bytes.end as usize]) {
                Some(record) => found.extend(stint.has(&record).then_some(record)),
                None => self.attempt(Err(damaged(&shelf.path, format_args!("job {}", stint.job)))),
            }
        }
    }

    fn read(&self, folder: &Path) -> Lines {
        let mut lines = Lines::default();
        let names = if folder.try_exists().is_ok_and(|exists| !exists) { Vec::new() } else { self.list(folder) };
        for path in names.iter().filter(|name| name.ends_with(".tsv")).map(|name| folder.join(name)) {
            let (text, mut start) = (self.attempt(record::read_lines(&path)), 0);
            for (end, number) in memchr::memchr_iter(b'\n', text.as_bytes()).zip(2..) {
                let job = amount::number(amount::split_digits(&text.as_bytes()[start..end]).0);
                match job.and_then(|job| job.try_into().ok()) {
                    Some(job) => lines.index.push((job, lines.files.len() as u32, start as u32..end as u32)),
                    None => self.attempt(Err(damaged(&path, format_args!("line {number}")))),
                }
                start = end + 1;
            }
            lines.files.push(text);
        }
        lines.index.sort_unstable_by_key(|(job, ..)| *job);
        lines
    }
}

impl Shelf {
    fn at(path: PathBuf) -> Self {
        Self { path, lines: OnceLock::new() }
    }
}

fn damaged(path: &Path, place: std::fmt::Arguments) -> Error {
    Error::Parse(format!("{place}: the record is damaged")).at(path.display())
}
