//! Polls Slurm on a thread of its own, so that a slow controller does not hold up the keys.

use std::collections::HashSet;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use gresky::Result;
use gresky::cluster::{self, Atlas, Client, Demand, Event, Job, Whose};
use gresky::usage::RunningRecords;
use ratatui::text::Line;

use super::News;
use crate::dashboard::gpus::Glance;
use crate::dashboard::jobs::{self, Owner};
use crate::dashboard::sheet::{Lines, Sheet};
use crate::dashboard::view::{self, Source};
use crate::dashboard::{journal, users};

const SHOWN_EVENTS: usize = 12;
/// Holders take the whole job table, so they are asked for when the GPUs in use have changed, or after this long.
const HOLDERS_KEPT_FOR: Duration = Duration::from_secs(60);

pub enum Order {
    Poll,
    Cancel(String),
}

pub struct Snapshot {
    pub taken: Instant,
    pub now: i64,
    pub headline: Line<'static>,
    pub pool: Sheet,
    pub reasons: Lines,
    pub holders: Sheet,
    pub jobs: Vec<Job>,
    pub events: Vec<Event>,
    /// How many events this poll found.
    pub news: usize,
    pub notes: Vec<String>,
}

pub struct Poller {
    source: Source,
    pub me: String,
    /// Whose jobs make events.
    user: String,
    shows_all: bool,
    partitions: Vec<String>,
    warning: i64,
    /// The user's jobs at the last poll that worked.
    before: Option<Vec<Job>>,
    told: HashSet<String>,
    /// Events that could not be logged yet.
    unlogged: Vec<Event>,
    /// With when they were asked for, and the GPUs then in use on each node.
    running: (Vec<Job>, Instant, Vec<u64>),
    records: RunningRecords,
}

impl Poller {
    pub fn new(source: Source, owner: &Owner, partitions: &[String], warning: i64) -> Self {
        let me = source.user();
        Self {
            source,
            user: owner.user.clone().unwrap_or(me.clone()),
            me,
            shows_all: owner.all,
            partitions: partitions.to_vec(),
            warning,
            before: None,
            told: HashSet::new(),
            unlogged: Vec::new(),
            running: (Vec::new(), Instant::now(), Vec::new()),
            records: RunningRecords::default(),
        }
    }

    /// If it fails, nothing has changed.
    pub fn poll(&mut self) -> Result<Box<Snapshot>> {
        let (listed, state) = (
            self.source.start_jobs(if self.shows_all { Whose::Everyone } else { Whose::User(&self.user) })?,
            self.source.state()?,
        );
        let atlas = Atlas::new(&state, &self.partitions)?;
        let mut jobs = view::finish(listed, &atlas)?;
        let in_use: Vec<_> =
            state.nodes.iter().flat_map(|node| &node.gpus).map(|stock| stock.used + stock.shared).collect();
        if !self.shows_all && (in_use != self.running.2 || self.running.1.elapsed() > HOLDERS_KEPT_FOR) {
            self.running = (view::finish(self.source.start_jobs(Whose::Holders)?, &atlas)?, Instant::now(), in_use);
        }
        self.source.measure(&mut self.records, &atlas, jobs.iter_mut().chain(&mut self.running.0));
        let running = if self.shows_all { &jobs } else { &self.running.0 };
        let (glance, holders) =
            (Glance::new(&atlas, &Demand::default(), running)?, users::sheet(&atlas.holders(running), &self.me));
        let news = self.notice(
            jobs.iter().filter(|job| job.user == self.user).cloned().collect(),
            atlas.cluster_name(),
            state.now,
        );
        let mut notes: Vec<_> = state.notes.iter().cloned().chain(self.source.hidden_jobs()).collect();
        let events = self.log().unwrap_or_else(|error| {
            notes.push(error.to_string());
            self.unlogged.iter().rev().take(SHOWN_EVENTS).cloned().collect()
        });
        jobs.retain(|job| job.is_in(&self.partitions) && (!job.is_over() || job.user == self.user));
        jobs::sort(&mut jobs);
        let (headline, pool, reasons) = (glance.headline(), glance.sheet(&|_| true), glance.reasons(20));
        Ok(Box::new(Snapshot {
            taken: Instant::now(),
            now: state.now,
            headline,
            pool,
            reasons,
            holders,
            jobs,
            events,
            news,
            notes,
        }))
    }

    /// Gives the number of new events.
    fn notice(&mut self, own: Vec<Job>, cluster: &str, now: i64) -> usize {
        let gone: Vec<_> =
            cluster::vanished(self.before.as_deref().unwrap_or_default(), &own).iter().map(|job| job.raw_id).collect();
        let recalled: Vec<_> = gone.chunks(5000).flat_map(Client::outcomes).collect();
        let mut events = cluster::events(cluster, self.before.as_deref(), &own, &recalled, now, self.warning);
        events.retain(|event| event.is_in(&self.partitions) && self.told.insert(event.key.clone()));
        self.before = Some(own);
        self.unlogged.extend_from_slice(&events);
        events.len()
    }

    fn log(&mut self) -> Result<Vec<Event>> {
        if matches!(self.source, Source::Demo) {
            return Ok(self.unlogged.clone());
        }
        journal::record(&self.unlogged)?;
        self.unlogged.clear();
        journal::newest(SHOWN_EVENTS, 1 << 18, |event| event.is_in(&self.partitions))
    }

    /// No poll follows another within `least`, not even one that is asked for.
    pub fn spawn(mut self, news: Sender<News>, interval: Option<Duration>, least: Duration) -> Sender<Order> {
        let (sender, orders) = mpsc::channel();
        std::thread::spawn(move || {
            let (mut last, mut gap) = (Instant::now(), interval);
            loop {
                let said =
                    match orders.recv_timeout(gap.map_or(Duration::MAX, |gap| gap.saturating_sub(last.elapsed()))) {
                        Ok(Order::Poll) if last.elapsed() < least => format!(
                            "The next poll is in {} s, the least that the site allows.",
                            least.saturating_sub(last.elapsed()).as_secs() + 1
                        ),
                        Ok(Order::Cancel(_)) if matches!(self.source, Source::Demo) => {
                            "The example's jobs cannot be cancelled.".to_owned()
                        }
                        Ok(Order::Cancel(id)) => Client::cancel(&id)
                            .map_or_else(|error| error.to_string(), |()| format!("Job {id} is cancelled.")),
                        Ok(Order::Poll) | Err(RecvTimeoutError::Timeout) => {
                            let _ = news.send(News::Polled(self.poll()));
                            (last, gap) = (Instant::now(), interval);
                            continue;
                        }
                        Err(RecvTimeoutError::Disconnected) => return,
                    };
                gap = Some(least);
                let _ = news.send(News::Said(said));
            }
        });
        sender
    }
}
