//! Reads the three files into lines, with each `Include` in its place.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::root::MAX_FILE_BYTES;
use crate::syntax::conf::{self, Line, Pairs};
use crate::{Error, Result, Root};

const MAX_DEPTH: usize = 32;
const MAX_FILES: usize = 50_000;
const MAX_LINES: usize = 2_000_000;
const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_BAD_INCLUDES: usize = 200;

pub struct Files {
    pub slurm: File,
    pub gres: File,
    pub cgroup: File,
    /// The three, whether or not they exist, and all that they include.
    pub paths: Vec<PathBuf>,
}

pub struct File {
    pub path: String,
    pub exists: bool,
    pub lines: Vec<Line>,
    pub bad_includes: Vec<BadInclude>,
}

pub struct BadInclude {
    pub line: Line,
    pub fault: IncludeFault,
}

pub enum IncludeFault {
    /// With the path that was tried, and a like name beside slurm.conf.
    Missing(String, Option<String>),
    /// With the files that the pattern was meant for.
    Glob(Vec<String>),
    Cycle,
    NoClusterName,
    TrailingText,
}

/// The path after `Include`, and what follows it. The word counts only in the first column.
pub fn included_path(text: &str) -> Option<(&str, &str)> {
    let rest = text.get(7..).filter(|rest| rest.bytes().next().is_some_and(conf::is_blank))?;
    text[..7].eq_ignore_ascii_case("include").then(|| conf::split_word(rest))
}

impl Files {
    /// `path` is the folder, its slurm.conf under any name, or its gres.conf.
    pub fn read(root: &Root, path: &Path) -> Result<Self> {
        let is_folder = root.is_folder(path);
        let folder = if is_folder { path } else { path.parent().unwrap_or(path) };
        let [mut slurm, mut gres, cgroup] = ["slurm.conf", "gres.conf", "cgroup.conf"].map(|name| folder.join(name));
        if !is_folder {
            let is_gres = path.file_name().is_some_and(|name| name.to_string_lossy().contains("gres"));
            if path != cgroup {
                path.clone_into(if is_gres { &mut gres } else { &mut slurm });
            }
            // The error for a missing file is the system's own.
            root.head(path, 0).map_err(|error| Error::io(path, error))?;
        }
        let mut reader = Reader { root, folder, open: Vec::new(), cluster_name: None, bytes: 0, paths: Vec::new() };
        let files = Self {
            slurm: reader.file(&slurm)?,
            gres: reader.file(&gres)?,
            cgroup: reader.file(&cgroup)?,
            paths: reader.paths,
        };
        if !files.slurm.exists && !files.gres.exists {
            return Err(Error::NotFound(format!("{} has neither slurm.conf nor gres.conf", folder.display())));
        }
        Ok(files)
    }
}

struct Reader<'a> {
    root: &'a Root,
    /// Relative includes start here, whichever file has them.
    folder: &'a Path,
    open: Vec<PathBuf>,
    cluster_name: Option<String>,
    bytes: usize,
    paths: Vec<PathBuf>,
}

impl Reader<'_> {
    fn file(&mut self, path: &Path) -> Result<File> {
        let exists = self.root.exists(path) != Some(false);
        let mut file =
            File { path: path.to_string_lossy().into_owned(), exists, lines: Vec::new(), bad_includes: Vec::new() };
        self.cluster_name = None;
        if exists {
            self.append(path, &mut file)?;
        } else {
            self.paths.push(path.to_owned());
        }
        Ok(file)
    }

    fn append(&mut self, path: &Path, into: &mut File) -> Result<()> {
        let text = self.root.text(path)?;
        let past_limit =
            |what: String| Error::Limit(format!("the configuration has more than {what}")).at(path.display());
        self.bytes += text.len();
        self.paths.push(path.to_owned());
        if self.bytes > MAX_FILE_BYTES || self.paths.len() > MAX_FILES || self.open.len() > MAX_DEPTH {
            let megabytes = MAX_FILE_BYTES >> 20;
            return Err(past_limit(format!("{megabytes} MiB, {MAX_FILES} files or {MAX_DEPTH} levels of Include")));
        }
        self.open.push(path.to_owned());
        for line in conf::lines(path.to_string_lossy().into(), &text) {
            if into.lines.len() == MAX_LINES || into.bad_includes.len() > MAX_BAD_INCLUDES {
                return Err(past_limit(format!("{MAX_LINES} lines, or {MAX_BAD_INCLUDES} Includes that fail")));
            }
            if line.text().len() > MAX_LINE_BYTES {
                return Err(past_limit(format!("1 MiB on line {}", line.number)));
            }
            match included_path(line.text()).map(|(name, rest)| self.resolve(name, rest)) {
                Some(Ok(included)) => self.append(&included, into)?,
                Some(Err(fault)) => into.bad_includes.push(BadInclude { line, fault }),
                None => {
                    self.note_cluster_name(&line);
                    into.lines.push(line);
                }
            }
        }
        self.open.pop();
        Ok(())
    }

    fn note_cluster_name(&mut self, line: &Line) {
        if line.text().trim_start().starts_with(['c', 'C'])
            && let Some(pair) = Pairs::new(line).next().filter(|pair| pair.is("ClusterName"))
        {
            self.cluster_name = Some(pair.value.to_ascii_lowercase());
        }
    }

    fn resolve(&self, name: &str, rest: &str) -> Result<PathBuf, IncludeFault> {
        let name = match &self.cluster_name {
            Some(cluster) => name.replace("%c", cluster),
            None if name.contains("%c") => return Err(IncludeFault::NoClusterName),
            None => name.to_owned(),
        };
        let path = self.folder.join(&name);
        if !conf::trim(rest).is_empty() {
            Err(IncludeFault::TrailingText)
        } else if name.contains('*') {
            Err(IncludeFault::Glob(self.matches(Path::new(&name))))
        } else if self.root.exists(&path) == Some(false) {
            let neighbours = self.names_in(Path::new(""));
            let wanted = path.file_name().unwrap_or_default().to_string_lossy();
            let like = neighbours.into_iter().find(|name| name.eq_ignore_ascii_case(wanted.trim_matches('"')));
            Err(IncludeFault::Missing(path.to_string_lossy().into_owned(), like))
        } else if self.is_open(&path) {
            Err(IncludeFault::Cycle)
        } else {
            Ok(path)
        }
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        self.root.list(Path::new(".").join(self.folder).join(folder)).unwrap_or_default()
    }

    fn matches(&self, pattern: &Path) -> Vec<String> {
        let (folder, name) =
            (pattern.parent().unwrap_or(pattern), pattern.file_name().unwrap_or_default().to_string_lossy());
        let Some((start, end)) = name.split_once('*') else { return Vec::new() };
        let named = self.names_in(folder).into_iter().filter(|name| name.starts_with(start) && name.ends_with(end));
        let included = named.map(|name| folder.join(name)).filter(|path| !self.is_open(&self.folder.join(path)));
        included.map(|path| path.to_string_lossy().into_owned()).collect()
    }

    /// Under any name.
    fn is_open(&self, path: &Path) -> bool {
        let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
        let own = identity(path);
        self.open.iter().any(|open| open == path || (own.is_some() && identity(open) == own))
    }
}
