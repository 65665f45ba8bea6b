//! Delivers the records to the shared folder. Every step can be repeated, so one that is cut short does no harm.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};

use super::Complaint;
use super::readers::Door;
use super::spool::{Spool, replace};
use crate::usage::record::{self, Record};
use crate::usage::site::{self, RUNNING, Site};
use crate::{Error, Result, public_file};

const RETRY: Duration = Duration::from_secs(30);

pub struct Courier {
    folder: PathBuf,
    door: Door,
}

/// What one node of one cluster has to deliver.
#[derive(Default)]
struct Parcel {
    running: Vec<Record<'static>>,
    ended: Vec<Record<'static>>,
    spooled: Vec<PathBuf>,
}

impl Courier {
    /// It takes the records of the running jobs whenever it is not busy.
    pub fn start(folder: PathBuf, site: &Site, spool: Spool, say: fn(&str)) -> SyncSender<Vec<Record<'static>>> {
        let ((sender, news), refresh) =
            (mpsc::sync_channel::<Vec<_>>(0), Duration::from_secs_f64(site.refresh_seconds));
        let mut courier = Self { folder, door: Door::new(site.readers, say) };
        std::thread::spawn(move || {
            let (mut complaint, mut last) = (Complaint::about("the usage folder", say), Instant::now());
            for running in news {
                let ended = spool.ended();
                if !ended.is_empty() || (!running.is_empty() && last.elapsed() >= refresh) {
                    let fault = courier.deliver_all(running, ended).err();
                    let pause = fault.as_ref().map_or(Duration::ZERO, |_| RETRY.min(refresh));
                    complaint.update(fault.map(|fault| format!("{fault}; the records wait on this node")));
                    last = Instant::now();
                    std::thread::sleep(pause);
                }
            }
        });
        sender
    }

    fn deliver_all(&mut self, running: Vec<Record<'static>>, ended: Vec<PathBuf>) -> Result<()> {
        let (mut parcels, mut outcome) = (BTreeMap::<_, Parcel>::new(), Ok(()));
        let place = |record: &Record| (record.cluster.to_string(), record.node.to_string());
        running.into_iter().for_each(|record| parcels.entry(place(&record)).or_default().running.push(record));
        for path in ended {
            for record in record::read_records(&path).map_err(|error| outcome = Err(error)).unwrap_or_default() {
                let parcel = parcels.entry(place(&record)).or_default();
                parcel.ended.push(record);
                parcel.spooled.push(path.clone());
            }
        }
        parcels
            .into_iter()
            .map(|((cluster, node), parcel)| self.deliver(&cluster, &node, parcel))
            .fold(outcome, Result::and)
    }

    fn deliver(&mut self, cluster: &str, node: &str, mut parcel: Parcel) -> Result<()> {
        let folder = self.folder.join(cluster);
        // If it were made here, records could land on the bare mount point of a file system that is not mounted yet.
        if !folder.is_dir() {
            return Err(Error::NotFound(format!("there is no folder {}; mount it, or make it once", folder.display())));
        }
        self.door.set(&folder)?;
        let file = |shelf: &str| {
            let shelf = folder.join(shelf);
            public_file::make_folder(&shelf)
                .map(|()| site::file_in(&shelf, node))
                .map_err(|source| Error::Write { path: shelf, source })
        };
        let mut days = BTreeMap::<_, Vec<_>>::new();
        parcel.ended.iter().for_each(|record| days.entry(site::day_name(record.end)).or_default().push(record));
        days.iter().try_for_each(|(day, records)| merge(&file(day)?, records))?;
        parcel.running.retain(|record| parcel.ended.iter().all(|ended| ended.key() != record.key()));
        replace(&file(RUNNING)?, parcel.running.iter())?;
        parcel.spooled.iter().try_for_each(|path| public_file::remove(path))
    }
}

/// Lines that cannot be read are kept as they are.
fn merge(path: &Path, records: &[&Record]) -> Result<()> {
    let text = record::read_lines(path)?;
    let old: Vec<_> = text.lines().map(|line| (line, Record::parse(line))).collect();
    let mut new = BTreeMap::from_iter(records.iter().map(|record| (record.key(), *record)));
    let mut lines = Vec::new();
    for (line, record) in &old {
        let better =
            record.as_ref().and_then(|record| new.remove(&record.key()).filter(|new| new.worth() > record.worth()));
        lines.push(better.map_or((*line).to_owned(), ToString::to_string));
    }
    replace(path, lines.into_iter().chain(new.values().map(ToString::to_string)))
}
