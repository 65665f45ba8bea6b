//! Puts each GPU into one bucket, by placing one-GPU jobs as the scheduler would until no more start.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::Atlas;
use super::access::Way;
use super::atlas::Opening;
use super::limits::Cost;
use crate::slurm::state::{Condition, Demand, Memory, Node, Partition, Reservation, Stock};
use crate::syntax::time::{Elapsed, Stamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bucket {
    Free,
    Used,
    Shared,
    Stranded,
    Reserved,
    Planned,
    PoweredDown,
    Offline,
    NotOpen,
}

impl Bucket {
    /// With their keys and titles.
    pub const ALL: [(Self, &str, &str); 9] = [
        (Self::Free, "free", "Free"),
        (Self::Used, "used", "Used"),
        (Self::Shared, "shared", "Shared"),
        (Self::Stranded, "stranded", "Stranded"),
        (Self::Reserved, "reserved", "Reserved"),
        (Self::Planned, "planned", "Planned"),
        (Self::PoweredDown, "powered_down", "Powered down"),
        (Self::Offline, "offline", "Offline"),
        (Self::NotOpen, "not_open", "Not open"),
    ];
}

/// Of one type of GPU.
#[derive(Clone, Default)]
pub struct Tally<'a> {
    counts: [u64; 9],
    /// The most free ones on one node.
    pub largest_block: u64,
    /// The latest time at which a job that starts now must be over. `i64::MAX` is never.
    pub free_until: Option<i64>,
    pub nodes: u64,
    pub unavailable_nodes: u64,
    /// Why GPUs are in a bucket, with how many and where. Free ones are here if they have a condition.
    pub reasons: BTreeMap<(Bucket, String), (u64, Vec<&'a str>)>,
    /// What some of the free ones must be asked for with.
    pub options: BTreeSet<String>,
    /// Whether jobs on other types may have taken what stops some of these.
    pub(super) has_rivals: bool,
    /// The nodes on which the end of a job may free one, with whether that may be any job.
    pub(super) busy_nodes: Vec<(usize, bool)>,
}

impl<'a> Tally<'a> {
    pub fn count(&self, bucket: Bucket) -> u64 {
        self.counts[bucket as usize]
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    fn add(&mut self, bucket: Bucket, count: u64, node: &'a Node, reason: Option<&str>) {
        self.counts[bucket as usize] += count;
        if let Some(reason) = reason.filter(|_| count > 0) {
            let (total, nodes) = self.reasons.entry((bucket, reason.to_owned())).or_default();
            *total += count;
            nodes.push(&node.name);
        }
    }
}

/// What keeps a node's other idle GPUs from the user. Of several, the one that is met last is told.
#[derive(Clone, PartialEq, PartialOrd)]
struct Stop(u8, Bucket, String);

struct Placer<'a, 'b> {
    atlas: &'b Atlas<'a>,
    demand: &'b Demand,
    /// By partition, with its place in the order in which they are tried.
    ways: HashMap<&'a str, (usize, Result<Vec<Way<'a>>, String>)>,
    /// Of each limit, by the jobs placed so far.
    spent: HashMap<usize, u64>,
    tallies: BTreeMap<&'a str, Tally<'a>>,
}

/// A node while jobs are placed on it.
struct Site<'a> {
    node: &'a Node,
    cpus: u64,
    memory: u64,
    /// Each type, with the GPUs that are left, and what stops them.
    stocks: Vec<(&'a Stock, u64, Stop)>,
}

impl<'a> Atlas<'a> {
    /// By type. With several types, a job on one takes the CPUs, the memory and the limits that another could have had.
    pub(super) fn tally(
        &self,
        partitions: Option<&[&'a Partition]>,
        model: Option<&str>,
        demand: &Demand,
    ) -> BTreeMap<&'a str, Tally<'a>> {
        let ways = |(place, partition): (usize, &&'a Partition)| {
            let closed = partition.closed.as_ref().map(|state| format!("partition {} is {state}", partition.name));
            (&*partition.name, (place, closed.map_or_else(|| self.ways(partition, demand), Err)))
        };
        let ways = partitions.unwrap_or(&self.partitions).iter().enumerate().map(ways).collect();
        let mut placer = Placer { atlas: self, demand, ways, spent: HashMap::default(), tallies: BTreeMap::new() };
        let places: BTreeSet<_> = match partitions {
            Some(partitions) => partitions.iter().flat_map(|partition| self.members(partition)).copied().collect(),
            None => (0..self.state.nodes.len()).collect(),
        };
        places.into_iter().for_each(|place| placer.fill(place, model));
        placer.tallies
    }
}

impl<'a> Placer<'a, '_> {
    fn fill(&mut self, place: usize, model: Option<&str>) {
        let node = &self.atlas.state.nodes[place];
        let stocks = node.gpus.iter().filter(|stock| model.is_none_or(|model| stock.model == model));
        let unreached = || Stop(0, Bucket::NotOpen, String::new());
        let mut site = Site {
            node,
            cpus: node.used_cpus,
            memory: node.used_memory,
            stocks: stocks.map(|stock| (stock, stock.idle(), unreached())).collect(),
        };
        if site.stocks.is_empty() {
            return;
        }
        if let Condition::Offline(words) = node.condition {
            site.stop(Stop(
                9,
                Bucket::Offline,
                node.reason.as_ref().map_or(words.to_owned(), |reason| format!("{words} ({reason})")),
            ));
        } else {
            let all = std::mem::take(&mut self.ways);
            let mut own: Vec<_> = node.partitions.iter().filter_map(|name| all.get(&**name)).collect();
            own.sort_by_key(|(place, _)| *place);
            own.dedup_by_key(|(place, _)| *place);
            for (_, ways) in own {
                match ways {
                    Ok(ways) => ways.iter().for_each(|way| self.enter(place, way, &mut site)),
                    Err(reason) => site.stop(Stop(1, Bucket::NotOpen, reason.clone())),
                }
            }
            self.ways = all;
        }
        for (stock, left, Stop(stage, bucket, reason)) in site.stocks {
            let tally = self.tallies.entry(&stock.model).or_default();
            tally.add(Bucket::Used, stock.used, node, None);
            tally.add(Bucket::Shared, stock.shared, node, Some("other jobs have shards or MPS shares of them"));
            tally.add(bucket, left, node, Some(if stage == 0 { "in no partition" } else { &reason }));
            tally.largest_block = tally.largest_block.max(stock.idle() - left);
            tally.nodes += 1;
            tally.has_rivals |= left > 0 && stage >= 4 && (node.gpus.len() > 1 || bucket == Bucket::NotOpen);
            tally.unavailable_nodes += u64::from(node.condition != Condition::Up);
            tally.busy_nodes.extend((4..9).contains(&stage).then_some((place, left > 0 && bucket == Bucket::Stranded)));
        }
    }

    fn enter(&mut self, place: usize, way: &Way<'a>, site: &mut Site<'a>) {
        let (atlas, node, seconds) = (self.atlas, site.node, self.demand.seconds);
        if site.stocks.iter().all(|(_, left, stop)| *left == 0 && stop.0 >= 4) {
            return;
        }
        let user = atlas.state.rights.as_ref().map(|rights| &rights.user);
        let is_others = node
            .owner
            .as_ref()
            .map_or(way.partition.has_one_user_a_node && node.used_cpus > 0, |owner| Some(owner) != user);
        if is_others {
            return site.stop(Stop(
                2,
                Bucket::NotOpen,
                format!("the node is kept for {}", node.owner.as_deref().unwrap_or("one user")),
            ));
        }
        if node.condition == Condition::PoweredDown {
            return site.stop(Stop(2, Bucket::PoweredDown, "a job would start once the node has booted".into()));
        }
        let own = atlas.active_reservations(place).filter(|reservation| atlas.admits(reservation, way));
        let outside = (!atlas.needs_reservation(way)).then_some(None);
        if outside.is_none() {
            site.stop(Stop(1, Bucket::NotOpen, format!("partition {} needs a reservation", way.partition.name)));
        }
        for inside in outside.into_iter().chain(own.map(Some)) {
            match atlas.opening(place, seconds, inside) {
                Ok(opening) => self.place(way, site, opening, inside),
                Err(reservation) => site.stop(Stop(3, Bucket::Reserved, reserved(reservation, atlas.state.now))),
            }
        }
    }

    /// The CPUs and the memory of one job.
    fn share(&self, node: &Node, partition: &Partition) -> (u64, u64) {
        let (atlas, asked) = (self.atlas, self.demand.cpus);
        let default = partition
            .default_memory_per_cpu
            .or(atlas.state.config.value("DefMemPerCPU").parse().ok())
            .filter(|each| *each > 0);
        let memory = match self.demand.memory {
            Memory::Little => {
                default.map_or(1024, |each| each.saturating_mul(atlas.allotted_cpus(node, partition, asked)).min(1024))
            }
            Memory::PerNode(0) => node.memory,
            _ => Cost::of(self.demand).memory,
        };
        // Slurm adds CPUs to make up for memory.
        let most = partition
            .max_memory_per_cpu
            .or(atlas.state.config.value("MaxMemPerCPU").parse().ok())
            .filter(|each| *each > 0);
        (
            atlas.allotted_cpus(node, partition, most.map_or(asked, |each| memory.div_ceil(each).max(asked))),
            memory.max(1),
        )
    }

    fn place(&mut self, way: &Way<'a>, site: &mut Site<'a>, opening: Opening, inside: Option<&Reservation>) {
        let (atlas, node, partition) = (self.atlas, site.node, way.partition);
        let (cpus, memory) = self.share(node, partition);
        let mut withheld_gpus = opening.withheld_gpus;
        for index in 0..site.stocks.len() {
            let (stock, left, _) = site.stocks[index];
            if left == 0 {
                site.stocks[index].2.0 = 4;
                continue;
            }
            let all_cpus = node.cpus * partition.oversubscription;
            // Other partitions' jobs do not count against MaxCPUsPerNode, and the node does not show whose are whose.
            let own_cpus = if node.partitions.len() == 1 { site.cpus } else { site.cpus - node.used_cpus };
            let by_cpus = |withheld| all_cpus.saturating_sub(site.cpus + withheld) / cpus;
            let by_memory = if atlas.counts_memory(partition) {
                node.memory.saturating_sub(site.memory) / memory
            } else {
                u64::MAX
            };
            let cost = Cost { demand: self.demand, cpus, memory, model: Some(&stock.model) };
            // Jobs on one node count that node once.
            let charges = atlas.limits_of(way).map(|(place, limit)| (place, limit, cost.under(limit, partition)));
            let charges: Vec<_> =
                charges.filter(|(_, limit, _)| limit.resource != "node" || site.cpus == node.used_cpus).collect();
            let rooms = charges.iter().map(|(place, limit, charge)| {
                match atlas.room(limit, *charge, self.spent.get(place).copied().unwrap_or(0)) {
                    1.. if limit.resource == "node" => (u64::MAX, *limit),
                    room => (room, *limit),
                }
            });
            let (by_limits, limit) = rooms.min_by_key(|(room, _)| *room).unzip();
            let bounds = [
                (
                    by_cpus(0),
                    Bucket::Stranded,
                    if atlas.gives_whole_nodes(partition) { "one job gets the whole node" } else { "no CPU is left" },
                ),
                (by_memory, Bucket::Stranded, "no memory is left"),
                (
                    partition.max_cpus_per_node.map_or(u64::MAX, |most| most.saturating_sub(own_cpus) / cpus),
                    Bucket::Stranded,
                    "the partition's MaxCPUsPerNode is reached",
                ),
                (
                    by_cpus(opening.withheld_cpus).min(left.saturating_sub(withheld_gpus)),
                    Bucket::Reserved,
                    "a reservation has part of the node",
                ),
                (
                    if node.is_planned { 0 } else { u64::MAX },
                    Bucket::Planned,
                    "the scheduler keeps the node for a waiting job; a short one may fit before it",
                ),
                (by_limits.unwrap_or(u64::MAX), Bucket::NotOpen, ""),
            ];
            let (stage, (count, bucket, reason)) =
                (4..).zip(bounds).min_by_key(|(_, (count, ..))| *count).unwrap_or((4, bounds[0]));
            let (count, reason) = (
                count.min(left),
                limit
                    .filter(|_| reason.is_empty())
                    .map_or(reason.to_owned(), |limit| format!("your limit: {}", limit.words())),
            );
            withheld_gpus = withheld_gpus.saturating_sub(left);
            (site.cpus, site.memory) =
                (site.cpus + count * cpus, site.memory.saturating_add(count.saturating_mul(memory)));
            for (place, limit, charge) in charges {
                let spent = self.spent.entry(place).or_default();
                *spent = spent.saturating_add(charge.saturating_mul(if limit.resource == "node" {
                    count.min(1)
                } else {
                    count
                }));
            }
            let (_, left, stop) = &mut site.stocks[index];
            *left -= count;
            if count > 0 || stage.min(8) > stop.0 {
                *stop = Stop(stage.min(8), bucket, reason);
            }
            if count > 0 {
                self.note_free(stock, count, node, way, opening, inside);
            }
        }
    }

    fn note_free(
        &mut self,
        stock: &'a Stock,
        count: u64,
        node: &'a Node,
        way: &Way,
        opening: Opening,
        inside: Option<&Reservation>,
    ) {
        let (tally, now) = (self.tallies.entry(&stock.model).or_default(), self.atlas.state.now);
        let options = way
            .options()
            .into_iter()
            .chain(inside.map(|own| format!("--reservation={}", own.name)))
            .collect::<Vec<_>>()
            .join(" ");
        let deadline = opening.until.map(|(time, reservation)| {
            let event = if inside.is_some_and(|own| own.name == reservation.name) { "ends" } else { "begins" };
            format!("for {}, until reservation {} {event}", Elapsed((time - now).max(0)), reservation.name)
        });
        let conditions = (!options.is_empty())
            .then(|| format!("with {options}"))
            .into_iter()
            .chain(deadline)
            .collect::<Vec<_>>()
            .join(", ");
        tally.add(Bucket::Free, count, node, Some(&*conditions).filter(|conditions| !conditions.is_empty()));
        tally.free_until = tally.free_until.max(Some(opening.until.map_or(i64::MAX, |(time, _)| time)));
        tally.options.extend((!options.is_empty()).then_some(options));
    }
}

impl Site<'_> {
    fn stop(&mut self, stop: Stop) {
        self.stocks.iter_mut().filter(|(.., own)| own.0 < stop.0).for_each(|(.., own)| own.clone_from(&stop));
    }
}

pub(super) fn reserved(reservation: Option<&Reservation>, now: i64) -> String {
    match reservation {
        None => "in a reservation that is not shown".into(),
        Some(own) if own.is_active => {
            format!("reservation {} has the node until {}", own.name, Stamp(own.end.min(now + (1 << 32))))
        }
        Some(own) => format!("reservation {} begins in {}", own.name, Elapsed((own.start - now).max(0))),
    }
}
