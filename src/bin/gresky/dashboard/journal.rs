//! The user's log of events, and `gresky log`.

use std::collections::{HashSet, VecDeque};
use std::fs::{DirBuilder, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;

use gresky::Error;
use gresky::cluster::{Event, EventKind};
use gresky::syntax::text::shortened;
use gresky::syntax::time::{self, Elapsed};
use gresky::table::{Table, columns};

use super::sheet::{Page, Sheet, plain};
use crate::output::{self, Format, Outcome, Result};

/// How far back a watcher looks for what another has logged: some 20,000 events.
const RECENT_BYTES: u64 = 8 << 20;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gresky log -n 50")]
pub struct Log {
    /// How many, the newest first
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Only jobs of these partitions
    #[arg(long, short, value_name = "LIST", value_delimiter = ',')]
    partition: Vec<String>,
    /// Empty the log
    #[arg(long, conflicts_with_all = ["limit", "partition"])]
    clear: bool,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
}

impl Log {
    pub fn run(self) -> Result {
        if self.clear {
            return Ok(change(|file| file.set_len(0)).map(|()| Outcome::Done)?);
        }
        match (self.format, newest(self.limit, u64::MAX, |event| event.is_in(&self.partition))?) {
            (Format::Json, events) => output::print_json(&serde_json::json!({"rows": events})).map(|()| Outcome::Done),
            (_, events) if events.is_empty() => {
                Page::default().line(plain("There are no events. gresky watch records them while it runs.")).print()
            }
            (_, events) => Page::default().sheet(&sheet(&events))?.print(),
        }
    }
}

fn path() -> gresky::Result<PathBuf> {
    let own = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let folder = own.or(std::env::home_dir().map(|home| home.join(".local/state")));
    Ok(folder
        .ok_or_else(|| Error::NotFound("there is no home folder for the event log".into()))?
        .join("gresky/events.jsonl"))
}

/// With the log to itself.
fn change(work: impl FnOnce(&mut File) -> io::Result<()>) -> gresky::Result<()> {
    let path = path()?;
    let open = || {
        DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(&path))?;
        let mut file = File::options().read(true).append(true).create(true).mode(0o600).open(&path)?;
        // Some shared file systems have no locks. A rare double is then better than no log, and readers drop it.
        let _ = file.lock();
        work(&mut file)
    };
    open().map_err(|source| Error::Write { path: path.clone(), source })
}

/// Those in the file's last so many bytes. A line that is not an event is skipped.
fn read(mut file: &File, bytes: u64) -> io::Result<impl Iterator<Item = Event>> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(bytes)))?;
    Ok(BufReader::new(file)
        .split(b'\n')
        .map_while(io::Result::ok)
        .filter_map(|line| serde_json::from_slice(&line).ok()))
}

/// Adds those that no other watcher has.
pub fn record(events: &[Event]) -> gresky::Result<()> {
    if events.is_empty() {
        return Ok(());
    }
    change(|file| {
        let (known, mut last): (HashSet<_>, _) = (read(file, RECENT_BYTES)?.map(|event| event.key).collect(), [b'\n']);
        // A full disk may have left half a line.
        let _ = file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
        let mut text = Vec::from_iter((last != [b'\n']).then_some(b'\n'));
        for event in events.iter().filter(|event| !known.contains(&event.key)) {
            serde_json::to_writer(&mut text, event)?;
            text.push(b'\n');
        }
        file.write_all(&text)
    })
}

pub fn newest(most: usize, bytes: u64, is_kept: impl Fn(&Event) -> bool) -> gresky::Result<Vec<Event>> {
    let (path, mut events, mut seen) = (path()?, VecDeque::new(), HashSet::new());
    let fill = |file: File| {
        for event in read(&file, bytes)?.filter(|event| is_kept(event) && seen.insert(event.key.clone())) {
            events.push_front(event);
            events.truncate(most);
        }
        Ok(())
    };
    match File::open(&path).and_then(fill) {
        Err(source) if source.kind() != io::ErrorKind::NotFound => Err(Error::Io { path, source }),
        _ => Ok(events.into()),
    }
}

pub fn sheet(events: &[Event]) -> Sheet {
    let titles = [
        ("date", "Date"),
        ("time", "Time"),
        ("job_id", "Job"),
        ("_event", "Event"),
        ("name", "Name"),
        ("partition", "Partition"),
        ("gpus", "GPUs"),
        ("stdout", "Output?"),
    ];
    let row = |event: &Event| {
        let what = match (event.kind, event.outcome.as_deref(), event.exit_code.as_deref()) {
            (EventKind::Started, ..) => "started".to_owned(),
            (EventKind::NearLimit, ..) => format!("ends in {}", Elapsed((event.end.unwrap_or(0) - event.time).max(0))),
            (_, Some("FAILED"), Some(exit)) => format!(
                "FAILED ({})",
                exit.strip_prefix("0:")
                    .map_or(format!("exit {}", exit.trim_end_matches(":0")), |signal| format!("signal {signal}"))
            ),
            (_, outcome, _) => outcome.unwrap_or("UNKNOWN").to_owned(),
        };
        let (time, name) = (time::local(event.time), shortened(&event.name, 20).into_owned());
        let texts = [
            time.date().to_string(),
            time.time().to_string(),
            event.job_id.clone(),
            what,
            name,
            event.partition.clone(),
            event.gpu_label.clone(),
        ];
        texts.into_iter().map(Some).chain([event.stdout.clone()]).map(Into::into).collect()
    };
    Sheet {
        table: Table::new(columns(&titles), events.iter().map(row).collect()),
        spare: &["stdout", "partition", "gpus", "date"],
    }
}
