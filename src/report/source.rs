//! Gathers a report's input.

use std::collections::HashSet;

use super::{Filter, Needs, Window};
use crate::Result;
use crate::slurm::accounting::{Association, Dump, Event, Listings, Purpose, Query, Records, Reservation};
use crate::syntax::Version;
use crate::syntax::time::Stamp;

pub struct Source {
    pub(super) records: Records,
    pub(super) listings: Listings,
    /// That of slurmdbd.
    pub(super) version: Version,
    /// The jobs that the controller knows, if it was asked and answered.
    pub(super) known_jobs: Option<HashSet<u64>>,
    pub(super) window: Window,
    pub(super) filter: Filter,
    pub(super) now: i64,
    pub(super) notes: Vec<String>,
}

/// Saved output of sacct, and of sacctmgr's three lists.
pub struct Saved {
    pub jobs: Dump,
    pub associations: Option<Dump>,
    pub events: Option<Dump>,
    pub reservations: Option<Dump>,
    pub slurm_version: Option<Version>,
}

/// The part that has passed.
fn up_to_now(window: Window, now: i64, notes: &mut Vec<String>) -> Result<Window> {
    if window.end != Window::OPEN.end && window.start != Window::OPEN.start {
        window.validate()?;
        notes.extend(window.stops_a_day_short().then(|| {
            "the end is not included, so the month's last day is left out; --month takes all of it".to_owned()
        }));
    }
    if window.end != Window::OPEN.end && window.end > now && window.start < now {
        notes.push(format!("the window is not over, so it is counted up to {}", Stamp(now)));
        return Ok(Window { end: now, ..window });
    }
    Ok(window)
}

impl Source {
    /// `slice` is the most seconds for one call of sacct. `progress` gets the number of each call, and how many there are.
    pub fn live(
        window: Window,
        filter: Filter,
        now: i64,
        slice: i64,
        needs: &Needs,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Self> {
        let mut notes = Vec::new();
        let window = up_to_now(window, now, &mut notes)?;
        let window = Window { end: window.end.min(now), ..window }.validate()?;
        let (cluster, users, accounts) = (filter.cluster.as_deref(), &filter.users, &filter.accounts);
        let live = Query {
            window: window.start..window.end,
            now,
            cluster,
            users,
            accounts,
            slice,
            purpose: if needs.bill.is_some() { Purpose::Bill } else { Purpose::Report },
        }
        .run(progress)?;
        notes.extend(live.notes);
        let version = live.version.unwrap_or(Version::NEWEST);
        Ok(Self {
            records: live.records,
            listings: live.listings,
            version,
            known_jobs: live.known_jobs,
            window,
            filter,
            now,
            notes,
        })
    }

    pub fn saved(saved: Saved, window: Window, filter: Filter, now: i64) -> Result<Self> {
        let mut notes = Vec::new();
        let listings = Listings {
            associations: saved.associations.as_ref().map(Association::list).transpose()?,
            events: saved.events.as_ref().map(Event::list).transpose()?,
            reservations: saved.reservations.as_ref().map(Reservation::list).transpose()?,
        };
        let is_dated = |event: &Event| event.is_planned(Version::OLDEST) != event.is_planned(Version::NEWEST);
        if saved.slurm_version.is_none() && listings.events.iter().flatten().any(is_dated) {
            notes.push(
                "powered-down nodes count as planned down, as from Slurm 23.11; for an older one, give --slurm-version"
                    .into(),
            );
        }
        if saved.jobs.is_script_list {
            notes.push("a list with these nine fields is most often made with --state and without -D, and then lacks many runs".into());
        }
        let (window, version) = (up_to_now(window, now, &mut notes)?, saved.slurm_version.unwrap_or(Version::NEWEST));
        Ok(Self {
            records: Records::saved(saved.jobs, now)?,
            listings,
            version,
            known_jobs: None,
            window,
            filter,
            now,
            notes,
        })
    }
}
