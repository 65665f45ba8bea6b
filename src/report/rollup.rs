//! slurmdbd's hourly rollup, from which sreport reads: capacity, down time, and reservations' idle time.
//!
//! It follows Slurm in its oddities too, so that the figures are sreport's to the second.

use std::ops::Range;

use foldhash::HashMap;

use super::Window;
use super::hourly::{Grid, Hourly, Measures, add, measures, overlap};
use crate::slurm::accounting::{Event, Listings, Reservation};
use crate::syntax::Version;

/// What the pass over the jobs needs to know.
pub(super) struct Plan<'a> {
    grid: Grid,
    events: &'a [Event],
    reservations: Option<&'a [Reservation]>,
    /// A reservation has a record for each time that it was changed.
    records_by_id: HashMap<u64, Vec<usize>>,
    /// The times in which the controller was down, in order, each with the latest end so far.
    outages: Vec<(&'a Event, i64)>,
    /// Whether the cluster's figures are wanted, and not just the reservations'.
    is_whole: bool,
}

/// What that pass gathers.
#[derive(Default)]
pub(super) struct Load {
    allocated: Hourly,
    /// By reservation record: the seconds of its jobs, whatever their size.
    filled: HashMap<usize, Hourly>,
    during_outages: HashMap<usize, Hourly>,
}

impl Load {
    pub fn merge(&mut self, other: Self) {
        self.allocated.merge(other.allocated);
        for (own, theirs) in [(&mut self.filled, other.filled), (&mut self.during_outages, other.during_outages)] {
            theirs.into_iter().for_each(|(index, hourly)| own.entry(index).or_default().merge(hourly));
        }
    }
}

/// In seconds.
#[derive(Clone, Copy, Default)]
pub(super) struct Utilization {
    pub allocated: Measures,
    pub down: Measures,
    pub planned_down: Measures,
    pub reported: Measures,
}

pub(super) struct Rollup {
    /// For each hour of the window.
    pub hours: Vec<Utilization>,
    /// By association id.
    pub idle_in_reservations: HashMap<u64, Measures>,
}

/// An hour while it is worked out.
#[derive(Default)]
struct Hour {
    sums: Utilization,
    /// When the cluster existed, and its last size.
    size: Option<(Range<i64>, Measures)>,
    outages: Vec<Piece>,
    reservations: Vec<Piece>,
}

/// One hour of an outage or a reservation.
struct Piece {
    index: usize,
    span: Range<i64>,
    seconds: Measures,
    taken_by_jobs: Measures,
}

fn length(span: &Range<i64>) -> i64 {
    span.end - span.start
}

fn subtract(from: &mut Measures, counts: Measures, times: i64) {
    add(from, counts, -times);
    *from = from.map(|seconds| seconds.max(0));
}

impl<'a> Plan<'a> {
    pub fn new(listings: &'a Listings, grid: Grid, is_whole: bool) -> Self {
        let (events, reservations) = (listings.events.as_deref().unwrap_or_default(), listings.reservations.as_deref());
        let mut records_by_id = HashMap::<_, Vec<_>>::default();
        for (index, reservation) in reservations.into_iter().flatten().enumerate() {
            records_by_id.entry(reservation.id).or_default().push(index);
        }
        let outages = events.iter().filter(|event| event.node.is_empty() && event.state != 0);
        let outages = outages.scan(0, |latest, event| {
            *latest = event.span.end.max(*latest);
            Some((event, *latest))
        });
        Self { grid, events, reservations, records_by_id, outages: outages.collect(), is_whole }
    }

    pub fn needs_jobs(&self) -> bool {
        self.is_whole || self.reservations.into_iter().flatten().any(|reservation| reservation.held.is_any())
    }

    /// `span` is a job's part of the window.
    pub fn add(&self, load: &mut Load, counts: Measures, reservation: Option<u64>, span: &Range<i64>) {
        let grid = self.grid;
        let first = self.outages.partition_point(|(_, latest_end)| *latest_end <= span.start);
        let outages =
            self.outages.iter().enumerate().skip(first).take_while(|(_, (outage, _))| outage.span.start < span.end);
        for (index, during) in outages.map(|(index, (outage, _))| (index, overlap(span, &outage.span))) {
            if self.is_whole && !during.is_empty() {
                load.during_outages.entry(index).or_default().add(grid, &during, counts);
            }
        }
        let Some((id, reservations)) = reservation.zip(self.reservations) else {
            return if self.is_whole {
                load.allocated.add(grid, span, counts)
            };
        };
        for index in self.records_by_id.get(&id).into_iter().flatten() {
            let inside = overlap(span, &reservations[*index].span);
            if !inside.is_empty() {
                load.filled.entry(*index).or_default().add(grid, &inside, counts.map(|count| count.min(1)));
                if reservations[*index].ignores_jobs {
                    load.allocated.add(grid, &inside, counts);
                }
            }
        }
    }

    pub fn roll_up(&self, load: &Load, window: Window, version: Version) -> Rollup {
        let (grid, whole) = (self.grid, window.start..window.end);
        let (all, reservations, none) = (grid.hours(&whole), self.reservations.unwrap_or_default(), Hourly::default());
        let mut hours: Vec<_> = all.clone().map(|_| Hour::default()).collect();
        let parts = |span: &Range<i64>| {
            let span = overlap(span, &whole);
            grid.hours(&span).map(move |hour| ((hour - all.start) as usize, overlap(&grid.span(hour, window), &span)))
        };
        let mut cut = |index,
                       span: &Range<i64>,
                       counts: Measures,
                       jobs: Option<&Hourly>,
                       list: fn(&mut Hour) -> &mut Vec<Piece>| {
            let taken = jobs.unwrap_or(&none).by_hour(grid.hours(&overlap(span, &whole)));
            for ((hour, span), taken_by_jobs) in parts(span).zip(taken) {
                let seconds = counts.map(|count| count * length(&span));
                list(&mut hours[hour]).push(Piece { index, span, seconds, taken_by_jobs });
            }
        };
        for (index, reservation) in reservations.iter().enumerate() {
            cut(index, &reservation.span, measures(reservation.held), load.filled.get(&index), |hour| {
                &mut hour.reservations
            });
        }
        for (index, (outage, _)) in self.outages.iter().enumerate() {
            cut(index, &outage.span, measures(outage.held), load.during_outages.get(&index), |hour| &mut hour.outages);
        }
        let mut by_node = HashMap::<&str, Vec<_>>::default();
        for (index, reservation) in reservations.iter().enumerate() {
            reservation.nodes.iter().for_each(|node| by_node.entry(node).or_default().push((index, reservation)));
        }
        // The cluster's own events come first.
        for event in
            self.events.iter().filter(|event| event.held.is_any() && (event.state == 0 || !event.node.is_empty()))
        {
            let reserving = by_node.get(&*event.node).map_or(&[][..], Vec::as_slice);
            for (hour, span) in parts(&event.span) {
                match event.node.is_empty() {
                    true => hours[hour].add_size(span, measures(event.held)),
                    false => hours[hour].add_down_node(event, &span, reserving, event.is_planned(version)),
                }
            }
        }
        let mut idle_in_reservations = HashMap::default();
        let finish = |(hour, allocated): (Hour, Measures)| {
            hour.share_idle_time(reservations, &mut idle_in_reservations);
            hour.finish(allocated, reservations)
        };
        let hours = hours.into_iter().zip(load.allocated.by_hour(all)).map(finish).collect();
        Rollup { hours, idle_in_reservations }
    }
}

impl Hour {
    fn add_size(&mut self, span: Range<i64>, counts: Measures) {
        add(&mut self.sums.reported, counts, length(&span));
        self.size = Some((self.size.as_ref().map_or(span.start, |(since, _)| since.start)..span.end, counts));
    }

    /// `reserving` are the reservations that have the node at any time, each with its index.
    fn add_down_node(
        &mut self,
        event: &Event,
        span: &Range<i64>,
        reserving: &[(usize, &Reservation)],
        is_planned: bool,
    ) {
        let (Some((existence, size)), counts) = (&self.size, measures(event.held)) else { return };
        let mut book = |is_planned, seconds: i64| {
            add(if is_planned { &mut self.sums.planned_down } else { &mut self.sums.down }, counts, seconds.max(0));
        };
        // Slurm keeps the last reservation's overlap even where that is negative, and so counts the gap as down.
        let mut reserved = 0;
        for (index, reservation) in reserving {
            let Ok(place) = self.reservations.binary_search_by_key(index, |piece| piece.index) else { continue };
            let piece = &mut self.reservations[place];
            reserved = length(&overlap(span, &piece.span));
            book(reservation.is_maintenance, reserved);
            subtract(&mut piece.seconds, counts, reserved.max(0));
        }
        let seconds = length(&overlap(span, existence));
        if seconds > 0 {
            book(is_planned, seconds - reserved);
            for outage in &mut self.outages {
                subtract(&mut outage.seconds, *size, length(&overlap(span, &outage.span)).max(0));
            }
        }
    }

    fn share_idle_time(&self, reservations: &[Reservation], shares: &mut HashMap<u64, Measures>) {
        for piece in self.reservations.iter().filter(|piece| piece.seconds != [0; 3]) {
            let Reservation { held, associations, .. } = &reservations[piece.index];
            let idle = |measure: usize| {
                (piece.seconds[measure] - piece.taken_by_jobs[measure] * measures(*held)[measure]).max(0)
            };
            for id in associations {
                add(
                    shares.entry(*id).or_default(),
                    std::array::from_fn(|measure| idle(measure) / associations.len() as i64),
                    1,
                );
            }
        }
    }

    fn finish(self, allocated: Measures, reservations: &[Reservation]) -> Utilization {
        let mut sums = Utilization { allocated, ..self.sums };
        for piece in self.reservations.iter().filter(|piece| !reservations[piece.index].ignores_jobs) {
            add(
                if reservations[piece.index].is_maintenance { &mut sums.planned_down } else { &mut sums.allocated },
                piece.seconds,
                1,
            );
        }
        for mut outage in self.outages {
            subtract(&mut outage.seconds, outage.taken_by_jobs, 1);
            add(&mut sums.down, outage.seconds, 1);
        }
        let mut left = sums.reported;
        for part in [&mut sums.allocated, &mut sums.down, &mut sums.planned_down] {
            *part = std::array::from_fn(|measure| part[measure].min(left[measure]));
            add(&mut left, *part, -1);
        }
        sums
    }
}
