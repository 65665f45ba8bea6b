//! The violation logs: a CSV file for each alert and user, in Job Defense Shield's form.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime};

use super::entry::ALL_PARTITIONS;
use super::figures::round;
use super::{DAY, Entry, Kind, Person, Verdict};
use crate::syntax::text::{is_same_title, printable, shortened};
use crate::table::Cell;
use crate::{Error, Result};

const SENT: &str = "Email-Sent";
const LIST: &str = "Alert-Partitions";

#[derive(Clone, Default)]
pub struct Log {
    titles: Vec<String>,
    rows: Vec<(Vec<String>, NaiveDateTime)>,
    /// Whether there is a file with nothing in it.
    pub is_blank: bool,
}

/// Reads each log once.
pub struct History {
    folder: PathBuf,
    logs: HashMap<PathBuf, Result<Log, String>>,
}

impl History {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), logs: HashMap::new() }
    }

    pub fn folder(&self, kind: &Kind) -> PathBuf {
        self.folder.join(kind.folder)
    }

    /// Refuses a name that could lead out of the folder, or be taken for something else in a header.
    pub fn path(&self, kind: &Kind, user: &str) -> Result<PathBuf, String> {
        let is_plain = |c: char| c.is_alphanumeric() || "._-@$+'\\".contains(c);
        match user.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            && user.chars().all(is_plain)
            && user.len() <= 200
        {
            true => Ok(self.folder(kind).join(format!("{user}.csv"))),
            false => Err("this is not a name that a login can have".into()),
        }
    }

    /// An empty one if there is no file.
    pub fn log(&mut self, kind: &Kind, user: &str) -> Result<&mut Log, String> {
        let read = |path: &PathBuf| match crate::read_saved(path) {
            Err(Error::Io { source, .. }) if source.kind() == std::io::ErrorKind::NotFound => Ok(Log::default()),
            text => text
                .and_then(|text| Log::parse(&text).map_err(|error| error.at(path.display())))
                .map_err(|error| error.to_string()),
        };
        self.logs.entry(self.path(kind, user)?).or_insert_with_key(read).as_mut().map_err(|fault| fault.clone())
    }

    /// Those who have a log of this alert.
    pub fn users(&self, kind: &Kind) -> Result<BTreeSet<String>> {
        let folder = self.folder(kind);
        let files = match std::fs::read_dir(&folder) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(BTreeSet::new()),
            files => files.map_err(|error| Error::io(&folder, error))?,
        };
        let user = |file: std::fs::DirEntry| Some(file.file_name().to_string_lossy().strip_suffix(".csv")?.to_owned());
        Ok(files.flatten().filter_map(user).filter(|user| !user.starts_with('.')).collect())
    }

    /// How many mails of this entry a user has had, and how many days ago the last was.
    pub fn summary(&mut self, entry: &Entry, user: &str, now: NaiveDateTime) -> Cell<'static> {
        let Ok(sent) = self.log(entry.kind, user).map(|log| log.sent_for(entry)) else { return "?".into() };
        let days = sent.last().map(|last| round((now - *last).num_seconds().max(0) as f64 / DAY as f64, 0));
        days.map_or("0".to_owned(), |days| format!("{} ({days})", sent.len())).into()
    }

    /// What was wrong with the logs that were read.
    pub fn faults(&self) -> BTreeSet<String> {
        let fault = |(path, log): (&PathBuf, &Result<Log, String>)| match log {
            Ok(log) => log.is_blank.then(|| format!("{} was empty, and counts as no mail so far", path.display())),
            Err(fault) => Some(fault.clone()),
        };
        self.logs.iter().filter_map(fault).collect()
    }
}

impl Log {
    fn parse(text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Ok(Self { is_blank: true, ..Self::default() });
        }
        let is_sent = |title: &str| is_same_title(title.as_bytes(), SENT.as_bytes());
        let above =
            text.split_inclusive('\n').take_while(|line| !line.trim().split([',', ';', '\t', '|', '"']).any(is_sent));
        let (skipped, start) = above.fold((0, 0), |(lines, bytes), line| (lines + 1, bytes + line.len()));
        let header = text[start..].lines().next().unwrap_or_default();
        let delimiter = header.bytes().find(|byte| b",;\t|".contains(byte)).unwrap_or(b',');
        let mut reader =
            csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(&text.as_bytes()[start..]);
        let invalid = |error: csv::Error| Error::Parse(error.to_string());
        let mut log =
            Self { titles: reader.headers().map_err(invalid)?.iter().map(str::to_owned).collect(), ..Self::default() };
        let sent = log.position(SENT).ok_or_else(|| Error::Parse(format!("there is no {SENT} column")))?;
        for record in reader.records() {
            let record = record.map_err(invalid)?;
            let (line, cell) = (
                skipped + record.position().map_or(0, csv::Position::line),
                record.get(sent).unwrap_or_default().trim(),
            );
            if !record.as_slice().trim().is_empty() && !is_sent(cell) {
                let unclear = || {
                    Error::Parse(format!(
                        "line {line}: {SENT} is {:?}, which is not a time such as 03/18/2026 09:00:00",
                        shortened(cell, 40)
                    ))
                };
                log.rows.push((record.iter().map(str::to_owned).collect(), read_time(cell).ok_or_else(unclear)?));
            }
        }
        Ok(log)
    }

    fn position(&self, title: &str) -> Option<usize> {
        self.titles.iter().position(|own| is_same_title(own.as_bytes(), title.as_bytes()))
    }

    pub fn sent(&self) -> impl Iterator<Item = NaiveDateTime> {
        self.rows.iter().map(|(_, time)| *time)
    }

    /// A row is the entry's if it has its partitions, or has some of them and is no other entry's.
    pub fn sent_for(&self, entry: &Entry) -> BTreeSet<NaiveDateTime> {
        let (own, cluster, list) = (entry.logged_partitions(), self.position("Cluster"), self.position(LIST));
        let is_own = |row: &[String]| {
            let cell = |position: Option<usize>| {
                position.and_then(|position| row.get(position)).map_or("", |cell| cell.trim())
            };
            // pandas may have made 2080.0 of partition 2080.
            let list = cell(list).strip_suffix(".0").filter(|number| *number == own).unwrap_or(cell(list));
            let overlaps = [list, &own].contains(&ALL_PARTITIONS)
                || list.split(',').any(|name| own.split(',').any(|own| own == name.trim()));
            entry.is_on(cell(cluster))
                && (list.is_empty()
                    || list == own
                    || (overlaps && !entry.sibling_lists.iter().any(|other| other == list)))
        };
        self.rows.iter().filter(|(row, _)| is_own(row)).map(|(_, time)| *time).collect()
    }

    /// With one more mail. Columns that it does not know are kept.
    pub fn with_mail<'a>(&self, verdict: &Verdict<'a>, person: &Person<'a>, now: NaiveDateTime) -> Result<Self> {
        let (mut log, table) = (self.clone(), verdict.log_table(person));
        let titles = ["User", "Cluster", LIST]
            .into_iter()
            .chain(table.columns.iter().map(|column| &*column.title))
            .chain([SENT]);
        let mut place = |title: &str| {
            log.position(title).unwrap_or_else(|| {
                log.titles.push(title.to_owned());
                log.titles.len() - 1
            })
        };
        let places: Vec<_> = titles.map(&mut place).collect();
        let text = |cell: &Cell| match cell {
            Cell::Figure(number, _) => number.to_string(),
            Cell::Text(text) => printable(text).into_owned(),
            _ => String::new(),
        };
        table.for_each(|cells| {
            let whose = [person.name.to_owned(), verdict.entry.cluster.clone(), verdict.entry.logged_partitions()];
            let cells =
                whose.into_iter().chain(cells.iter().map(text)).chain([now.format("%m/%d/%Y %H:%M:%S").to_string()]);
            let mut row = vec![String::new(); log.titles.len()];
            places.iter().zip(cells).for_each(|(place, cell)| row[*place] = cell);
            log.rows.push((row, now));
            Ok(())
        })?;
        Ok(log)
    }

    pub fn write(&self, out: impl std::io::Write) -> std::io::Result<()> {
        let mut out = csv::WriterBuilder::new().flexible(true).from_writer(out);
        for row in [&self.titles].into_iter().chain(self.rows.iter().map(|(row, _)| row)) {
            out.write_record(
                row.iter()
                    .map(String::as_str)
                    .chain(std::iter::repeat_n("", self.titles.len().saturating_sub(row.len()))),
            )?;
        }
        out.flush()
    }
}

/// With slashes the month comes first, as Job Defense Shield writes it.
fn read_time(text: &str) -> Option<NaiveDateTime> {
    let dates = ["%m/%d/%Y", "%m/%d/%y", "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"];
    let date = |form| NaiveDate::parse_and_remainder(text, form).ok().filter(|(day, _)| day.year() >= 1970);
    let (day, rest) = dates.into_iter().find_map(date)?;
    let times = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    match rest.trim_start_matches([' ', 'T', ',']) {
        "" => Some(day.and_time(NaiveTime::MIN)),
        rest => {
            times.into_iter().find_map(|form| NaiveTime::parse_from_str(rest, form).ok()).map(|time| day.and_time(time))
        }
    }
}
