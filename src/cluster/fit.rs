//! Whether a job fits: on each node, and on a partition as a whole.

use foldhash::HashMap;

use super::access::Way;
use super::limits::Cost;
use super::tally::reserved;
use super::{Atlas, Verdict};
use crate::slurm::state::{Condition, Demand, Job, Limit, Memory, Node, Partition, Per};

/// What rules a node out, in the order in which it is looked for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    NotAskedFor,
    Features,
    NoSuchGres,
    TooFew(&'static str),
    Offline(&'static str),
    Reserved(String),
    Taken(&'static str),
    Occupied,
    PoweredDown,
    Planned,
}

/// What is looked at besides the nodes' configuration.
#[derive(Clone, Copy)]
pub(super) struct Lens {
    pub health: bool,
    pub reservations: bool,
    pub usage: bool,
    pub plans: bool,
}

impl Lens {
    pub const ALL: Self = Self { health: true, reservations: true, usage: true, plans: true };
    pub const NONE: Self = Self { health: false, reservations: false, usage: false, plans: false };
}

pub(super) struct Scene<'a, 'b> {
    pub atlas: &'b Atlas<'a>,
    /// When a job that is ahead in the queue is to start on a node.
    pub plans: HashMap<usize, i64>,
    /// The jobs that are taken to have ended, by node.
    pub ended: HashMap<usize, Vec<&'b Job>>,
    /// Whether the job is in the queue, and so counts as submitted already.
    pub is_queued: bool,
}

/// How a job stands in one partition.
pub(super) struct Standing<'a> {
    pub verdict: Verdict,
    pub partition: &'a Partition,
    pub way: Option<Way<'a>>,
    pub limit: Option<&'a Limit>,
    /// A rule that stops it, whatever the nodes.
    pub rule: Option<String>,
}

impl Cause {
    pub fn words(&self) -> String {
        match self {
            Self::NotAskedFor => "the job's node list leaves it out".into(),
            Self::Features => "lacks the features".into(),
            Self::NoSuchGres => "has no such GPU or GRES".into(),
            Self::TooFew(what) => format!("has too {what}, even when empty"),
            Self::Offline(words) => format!("is {words}"),
            Self::Reserved(words) => words.clone(),
            Self::Taken(what) => format!("has too {what} left"),
            Self::Occupied => "runs other jobs, which it cannot share the node with".into(),
            Self::PoweredDown => "is powered down".into(),
            Self::Planned => "is planned for a job that is ahead".into(),
        }
    }
}

impl<'a, 'b> Scene<'a, 'b> {
    pub fn new(atlas: &'b Atlas<'a>) -> Self {
        Self { atlas, plans: HashMap::default(), ended: HashMap::default(), is_queued: false }
    }

    /// The GPUs and the CPUs that the node could give the job.
    pub fn check(&self, place: usize, demand: &Demand, partition: &Partition, lens: Lens) -> Result<(u64, u64), Cause> {
        let (atlas, node) = (self.atlas, &self.atlas.state.nodes[place]);
        let fail = |is_so: bool, cause: Cause| if is_so { Err(cause) } else { Ok(()) };
        fail(
            demand.excluded_nodes.contains(&node.name)
                || (demand.required_nodes.len() as u64 >= demand.max_nodes
                    && !demand.required_nodes.contains(&node.name)),
            Cause::NotAskedFor,
        )?;
        fail(!has_features(&node.features, &demand.features), Cause::Features)?;
        let lacks_type = demand.gpus.iter().any(|gpus| !node.gpus.iter().any(|stock| gpus.suits(&stock.model)));
        fail(lacks_type || demand.other_gres.iter().any(|name| !node.other_gres.contains(name)), Cause::NoSuchGres)?;
        let whole = self.spare(node, demand, partition, (0, 0, 0), &|_| 0).map_err(Cause::TooFew)?;
        if let (Condition::Offline(words), true) = (node.condition, lens.health) {
            return Err(Cause::Offline(words));
        }
        let withheld = if lens.reservations { self.withheld(place, demand)? } else { (0, 0) };
        let outside = self
            .spare(node, demand, partition, (withheld.0, 0, withheld.1), &|_| 0)
            .map_err(|_| Cause::Reserved("a reservation has part of the node".into()))?;
        if !lens.usage {
            return Ok(whole.min(outside));
        }
        let ended = self.ended.get(&place).map_or(&[][..], |jobs| jobs);
        let freed =
            |amount: &dyn Fn(&Job) -> u64| ended.iter().map(|job| amount(job).div_ceil(job.node_count)).sum::<u64>();
        let (cpus, memory) = (
            node.used_cpus.saturating_sub(freed(&|job| job.cpus)),
            node.used_memory.saturating_sub(freed(&|job| job.memory.unwrap_or(0))),
        );
        let user = atlas.state.rights.as_ref().map(|rights| &rights.user);
        let is_others = node.owner.as_ref().map_or(partition.has_one_user_a_node, |owner| Some(owner) != user);
        let taken = |index: usize| {
            let stock = &node.gpus[index];
            let of_type = |job: &Job| {
                job.gpus
                    .iter()
                    .filter(|(model, _)| model.is_empty() || model.eq_ignore_ascii_case(&stock.model))
                    .map(|(_, count)| count)
                    .sum()
            };
            if cpus == 0 && !ended.is_empty() { 0 } else { stock.used.saturating_sub(freed(&of_type)) + stock.shared }
        };
        let left = self
            .spare(node, demand, partition, (cpus + withheld.0, memory, withheld.1), &taken)
            .map_err(Cause::Taken)?;
        fail(cpus > 0 && (is_others || demand.is_exclusive || atlas.gives_whole_nodes(partition)), Cause::Occupied)?;
        fail(node.condition == Condition::PoweredDown, Cause::PoweredDown)?;
        let is_in_the_way = |start: &i64| demand.seconds.is_none_or(|seconds| atlas.state.now + seconds > *start);
        // For a new job, only the node's flag tells of a plan.
        fail(
            lens.plans && self.plans.get(&place).map_or(node.is_planned && !self.is_queued, is_in_the_way),
            Cause::Planned,
        )?;
        Ok(left)
    }

    /// The CPUs and the GPUs that reservations keep from the job.
    fn withheld(&self, place: usize, demand: &Demand) -> Result<(u64, u64), Cause> {
        let atlas = self.atlas;
        let inside = atlas.state.reservations.iter().find(|own| Some(&own.name) == demand.reservation.as_ref());
        if let Some(own) = inside
            .filter(|own| !own.is_flexible && atlas.active_reservations(place).all(|other| other.name != own.name))
        {
            return Err(Cause::Reserved(if own.is_active {
                format!("is outside reservation {}", own.name)
            } else {
                reserved(Some(own), atlas.state.now)
            }));
        }
        let opening = atlas
            .opening(place, demand.seconds, inside)
            .map_err(|own| Cause::Reserved(reserved(own, atlas.state.now)))?;
        Ok((opening.withheld_cpus, opening.withheld_gpus))
    }

    /// `used` is CPUs, memory and GPUs of any type, and `taken` gives the GPUs of each type. The error is what runs short.
    fn spare(
        &self,
        node: &Node,
        demand: &Demand,
        partition: &Partition,
        used: (u64, u64, u64),
        taken: &dyn Fn(usize) -> u64,
    ) -> Result<(u64, u64), &'static str> {
        let is_alone = demand.max_nodes == 1;
        let (mut least_gpus, mut spare_gpus) = (0, u64::MAX);
        for gpus in &demand.gpus {
            let need = match gpus.per {
                Per::Job if !is_alone => 1,
                _ => gpus.total(1, if is_alone { demand.tasks } else { 1 }, demand.sockets),
            };
            let stocks = node.gpus.iter().enumerate().filter(|(_, stock)| gpus.suits(&stock.model));
            let spare = stocks.map(|(index, stock)| stock.total - taken(index)).sum::<u64>().saturating_sub(used.2);
            if spare < need {
                return Err("few GPUs");
            }
            (least_gpus, spare_gpus) = (least_gpus + need, spare_gpus.min(spare));
        }
        let least_cpus = if is_alone { demand.cpus.max(demand.cpus_per_node) } else { demand.cpus_per_node };
        let cpus = (node.cpus * partition.oversubscription)
            .saturating_sub(used.0)
            .min(partition.max_cpus_per_node.unwrap_or(u64::MAX))
            .min(node.cpus);
        let memory = if self.atlas.counts_memory(partition) { node.memory.saturating_sub(used.1) } else { u64::MAX };
        let (least_memory, memory_per_cpu) = match demand.memory {
            Memory::PerNode(0) => (node.memory, 0),
            Memory::PerNode(each) => (each, 0),
            Memory::PerCpu(each) => (each.saturating_mul(least_cpus.next_multiple_of(node.cpus_per_core)), each),
            Memory::PerGpu(each) => (each.saturating_mul(least_gpus), 0),
            Memory::Little => (1000, 0),
        };
        match (cpus < least_cpus, memory < least_memory) {
            (true, _) => Err("few CPUs"),
            (_, true) => Err("little memory"),
            _ => Ok((spare_gpus, cpus.min(memory.checked_div(memory_per_cpu).unwrap_or(cpus)))),
        }
    }

    pub fn fits(&self, demand: &Demand, partition: &Partition, lens: Lens) -> bool {
        let offer = |place: &usize| {
            let is_required = demand.required_nodes.contains(&self.atlas.state.nodes[*place].name);
            Some((is_required, self.check(*place, demand, partition, lens).ok()?))
        };
        let mut offers = self.atlas.members(partition).iter().filter_map(offer);
        if demand.max_nodes == 1 {
            return offers.next().is_some();
        }
        let mut offers: Vec<_> = offers.collect();
        offers.sort_unstable_by(|one, other| other.cmp(one));
        let has_required = offers.iter().filter(|(is_required, _)| *is_required).count() == demand.required_nodes.len();
        offers.truncate(demand.max_nodes.min(partition.max_nodes.unwrap_or(u64::MAX)).try_into().unwrap_or(usize::MAX));
        let (gpus, cpus) =
            offers.iter().fold((0u64, 0), |sum, (_, (gpus, cpus))| (sum.0.saturating_add(*gpus), sum.1 + cpus));
        has_required
            && offers.len() as u64 >= demand.min_nodes
            && cpus >= demand.cpus
            && demand.gpus.iter().all(|own| gpus >= demand.total(own))
    }

    /// By the best of the user's ways into the partition.
    pub fn standing(&self, demand: &Demand, partition: &'a Partition) -> Standing<'a> {
        let (atlas, cost) = (self.atlas, Cost::of(demand));
        let refusal = |verdict, rule| Standing { verdict, partition, way: None, limit: None, rule };
        let ways = match atlas.ways(partition, demand) {
            Ok(ways) => ways,
            Err(rule) => return refusal(Verdict::Never, Some(rule)),
        };
        let of_nodes = self.verdict_of_nodes(demand, partition);
        let of_way = |way: Way<'a>| {
            let limits = atlas.limits_of(&way).map(|(_, limit)| (limit, cost.under(limit, partition)));
            let is_reached = |(limit, cost): &(&Limit, u64)| {
                !(self.is_queued && limit.resource == "submitted") && atlas.room(limit, *cost, 0) == 0
            };
            let reached = limits
                .filter(is_reached)
                .map(|(limit, cost)| (if cost > limit.cap { Verdict::Never } else { Verdict::Limit }, limit));
            let (verdict, limit) =
                reached.min_by_key(|(verdict, _)| *verdict).filter(|(verdict, _)| *verdict <= of_nodes).unzip();
            let mut standing = Standing { limit, ..refusal(verdict.unwrap_or(of_nodes), limit.map(Limit::words)) };
            if atlas.needs_reservation(&way) && demand.reservation.is_none() {
                standing = refusal(Verdict::Never, Some(format!("partition {} needs a reservation", partition.name)));
            } else if let Some(state) = partition
                .closed
                .as_ref()
                .filter(|state| standing.verdict > Verdict::Never && !(self.is_queued && *state == "drain"))
            {
                standing = refusal(Verdict::Person, Some(format!("partition {} is {state}", partition.name)));
            }
            Standing { way: Some(way), ..standing }
        };
        ways.into_iter()
            .map(of_way)
            .min_by_key(|standing| std::cmp::Reverse(standing.verdict))
            .unwrap_or(refusal(Verdict::Never, None))
    }

    fn verdict_of_nodes(&self, demand: &Demand, partition: &Partition) -> Verdict {
        let (fits, healthy) = (|lens| self.fits(demand, partition, lens), Lens { health: true, ..Lens::NONE });
        match () {
            () if fits(Lens::ALL) => Verdict::Unexplained,
            () if !fits(Lens::NONE) => Verdict::Never,
            () if !fits(healthy) => Verdict::Person,
            () if fits(Lens { plans: false, ..Lens::ALL }) => Verdict::Turn,
            () if fits(Lens { usage: true, ..healthy }) || !fits(Lens { reservations: true, ..healthy }) => {
                Verdict::Reservation
            }
            () => Verdict::Hardware,
        }
    }
}

/// Slurm works `a&b|c` out from left to right. A feature with a count, `a*2`, is not about any one node.
fn has_features(features: &str, expression: &str) -> bool {
    let (mut value, mut is_either, mut outer) = (true, false, Vec::new());
    let join = |value: bool, is_either: bool, next: bool| if is_either { value || next } else { value && next };
    for piece in expression.split_inclusive(['&', ',', '|', '(', ')', '[', ']']) {
        let name = piece.trim_end_matches(['&', ',', '|', '(', ')', '[', ']']);
        if !name.is_empty() && !name.starts_with('*') {
            value = join(value, is_either, name.contains('*') || features.split(',').any(|own| own == name));
        }
        match &piece[name.len()..] {
            "(" | "[" => outer.push((std::mem::replace(&mut value, true), std::mem::take(&mut is_either))),
            ")" | "]" => value = outer.pop().map_or(value, |(before, was_either)| join(before, was_either, value)),
            operator => is_either = operator == "|",
        }
    }
    value
}

#[cfg(test)]
mod tests {
    #[test]
    fn features() {
        let cases =
            [("", true), ("a", true), ("c", false), ("a&c", false), ("c|b", true), ("a,b", true), ("c&(a|b)", false)];
        for (expression, is_met) in
            cases.into_iter().chain([("(c&a)|(a&b)", true), ("[c|d]&a", false), ("[a*2&c*1]", true)])
        {
            assert_eq!(super::has_features("a,b", expression), is_met, "{expression}");
        }
    }
}
