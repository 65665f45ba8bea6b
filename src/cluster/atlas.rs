//! A state's nodes by name, partition and reservation.

use foldhash::HashMap;

use crate::slurm::state::{Node, Partition, Reservation, State};
use crate::syntax::text::{contains_ignoring_case, suggestion};
use crate::{Error, Hostlist, Result};

pub struct Atlas<'a> {
    pub state: &'a State,
    /// Those asked for, the default first, and those last in which a job takes a whole node.
    pub partitions: Vec<&'a Partition>,
    /// Their names, or none for all.
    pub(super) names: Vec<String>,
    places: HashMap<&'a str, usize>,
    members: HashMap<&'a str, Vec<usize>>,
    /// For each node, with the cores that are reserved unless all are.
    reservations: Vec<Vec<(&'a Reservation, Option<u64>)>>,
}

/// What reservations leave of a node to one job.
#[derive(Clone, Copy, Default)]
pub(super) struct Opening<'a> {
    pub withheld_cpus: u64,
    pub withheld_gpus: u64,
    /// When the job must be over, and for which reservation.
    pub until: Option<(i64, &'a Reservation)>,
}

impl<'a> Atlas<'a> {
    /// With no partitions named, all of them.
    pub fn new(state: &'a State, names: &[String]) -> Result<Self> {
        let known = || state.partitions.iter().map(|partition| &*partition.name);
        if let Some(name) = names.iter().find(|name| !known().any(|known| known == *name)) {
            return Err(unknown("partition", name, known().collect()));
        }
        let mut partitions: Vec<_> =
            state.partitions.iter().filter(|partition| names.is_empty() || names.contains(&partition.name)).collect();
        partitions.sort_by_key(|partition| (partition.gives_whole_nodes, !partition.is_default));
        let places: HashMap<_, _> = state.nodes.iter().map(|node| &*node.name).zip(0..).collect();
        let (mut members, mut reservations) = (HashMap::<_, Vec<_>>::default(), vec![Vec::new(); state.nodes.len()]);
        for (place, node) in state.nodes.iter().enumerate() {
            node.partitions.iter().for_each(|name| members.entry(&**name).or_default().push(place));
        }
        for reservation in
            state.reservations.iter().filter(|reservation| reservation.is_active || reservation.end > state.now)
        {
            for (place, cores) in
                reservation.nodes.iter().filter_map(|(name, cores)| Some((*places.get(&**name)?, *cores)))
            {
                let node: &Node = &state.nodes[place];
                let is_part = |cores: &u64| cores * node.cpus_per_core < node.cpus;
                reservations[place].push((reservation, cores.filter(is_part)));
            }
        }
        Ok(Self { state, partitions, names: names.to_vec(), places, members, reservations })
    }

    pub fn cluster_name(&self) -> &'a str {
        self.state.config.value("ClusterName")
    }

    pub(super) fn members(&self, partition: &Partition) -> &[usize] {
        self.members.get(&*partition.name).map_or(&[], |places| places)
    }

    pub fn nodes_of(&self, partition: &Partition) -> impl Iterator<Item = &'a Node> {
        self.members(partition).iter().map(|place| &self.state.nodes[*place])
    }

    pub(super) fn places_of(&self, hostlist: &str) -> Vec<usize> {
        let mut places = Vec::new();
        Hostlist::parse(hostlist).iter().for_each(|list| list.for_each(|name| places.extend(self.places.get(name))));
        places
    }

    /// The cluster's spelling of a type of GPU.
    pub fn model(&self, name: &str) -> Result<String> {
        let nodes = self.partitions.iter().flat_map(|partition| self.nodes_of(partition));
        let models: std::collections::BTreeSet<_> =
            nodes.flat_map(|node| &node.gpus).map(|stock| &*stock.model).collect();
        let found = models.iter().find(|model| model.eq_ignore_ascii_case(name)).map(|model| (*model).to_owned());
        found.ok_or_else(|| unknown("type of GPU", name, Vec::from_iter(models)))
    }

    pub(super) fn active_reservations(&self, place: usize) -> impl Iterator<Item = &'a Reservation> {
        self.reservations[place].iter().map(|(reservation, _)| *reservation).filter(|reservation| reservation.is_active)
    }

    /// For a job of so many seconds, which may run `inside` a reservation. The error is the reservation in its way, which
    /// is `None` if that is hidden.
    pub(super) fn opening(
        &self,
        place: usize,
        seconds: Option<i64>,
        inside: Option<&'a Reservation>,
    ) -> Result<Opening<'a>, Option<&'a Reservation>> {
        let (node, mut opening) = (&self.state.nodes[place], Opening::default());
        // The flag lags by some seconds, so it counts only where reservations may be missing.
        let may_be_missing = self.cluster_name().is_empty() || self.state.config.hides("reservations");
        if node.is_reserved && may_be_missing && self.active_reservations(place).next().is_none() {
            return Err(None);
        }
        opening.until = inside.filter(|own| !own.is_flexible).map(|own| (own.end, own));
        let end = seconds.map_or(i64::MAX, |seconds| self.state.now.saturating_add(seconds));
        for (reservation, cores) in &self.reservations[place] {
            // Inside one, only maintenance counts.
            if inside.is_some_and(|own| own.name == reservation.name || !reservation.is_maintenance) {
                continue;
            }
            match (reservation.is_active || reservation.start < end, cores) {
                (true, None) => return Err(Some(reservation)),
                (true, Some(cores)) => {
                    opening.withheld_cpus += cores * node.cpus_per_core;
                    opening.withheld_gpus += reservation.gpus_per_node;
                }
                (false, None) if opening.until.is_none_or(|(until, _)| reservation.start < until) => {
                    opening.until = Some((reservation.start, reservation))
                }
                (false, _) => {}
            }
        }
        Ok(opening)
    }

    pub(super) fn counts_memory(&self, partition: &Partition) -> bool {
        let unit = partition.unit.as_deref().unwrap_or(self.state.config.value("SelectTypeParameters"));
        unit.is_empty() || contains_ignoring_case(unit, "MEMORY")
    }

    /// The CPUs that a job takes on a node if it asks for so many.
    pub(super) fn allotted_cpus(&self, node: &Node, partition: &Partition, cpus: u64) -> u64 {
        let unit = partition.unit.as_deref().unwrap_or(self.state.config.value("SelectTypeParameters"));
        let step = match unit.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("CR_SOCKET")) {
            _ if self.gives_whole_nodes(partition) => node.cpus,
            true => node.cpus / node.sockets,
            false => node.cpus_per_core,
        };
        cpus.next_multiple_of(step.max(1))
    }

    pub(super) fn gives_whole_nodes(&self, partition: &Partition) -> bool {
        partition.gives_whole_nodes || self.state.config.value("SelectType") == "select/linear"
    }
}

fn unknown(what: &str, name: &str, known: Vec<&str>) -> Error {
    let hint = suggestion(name, known.iter().copied());
    Error::NotFound(format!("there is no {what} {name:?}, only {}{hint}", known.join(", ")))
}
