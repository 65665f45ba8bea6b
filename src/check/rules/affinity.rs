//! `Cores=`: which cores are near which GPU.

use super::{Family, Rule};
use crate::check::finding::{Draft, Findings, Severity};
use crate::check::geometry::Geometry;
use crate::check::node::{Detector, Node, Record};
use crate::check::suggest::Listing;
use crate::syntax::conf::Pair;
use crate::syntax::{IdSet, Version};

pub(super) const FAMILY: Family = Family {
    title: "Cores",
    rules: &[CORES_RANGE, CORES_OS_IDS, CORES_BOUNDARY, CORES_WRONG_SOCKET, CORES_PARTIAL, CPUS_KEY],
    check_files: |_, _| {},
    check_node,
};

const OFF_BOUNDARY: &str = "The node drains: the cores do not match socket boundaries.";
const DROPPED: &str = "slurmd drops the GPU, as NVML reports other cores for it, and the node drains.";

const CORES_RANGE: Rule = Rule {
    code: "cores-range",
    summary: "Cores has a number that the node has no core for.",
    level: "error",
    effect: "The node drains, with the misleading reason that the count is too low.",
    details: "`Cores` counts cores from 0, socket by socket, whatever their number of threads. `nvidia-smi topo -m` and\n\
              `lscpu` show the OS's CPU numbers, which count threads. Before 24.11 the node stays up and loses the\n\
              affinity.",
    wrong: "# 2 sockets of 16 cores, 2 threads each\nName=gpu File=/dev/nvidia1 Cores=16-31,48-63",
    right: "Name=gpu File=/dev/nvidia1 Cores=16-31",
};

const CORES_OS_IDS: Rule = Rule {
    code: "cores-os-ids",
    summary: "Cores has the OS's interleaved CPU numbers.",
    level: "error",
    effect: OFF_BOUNDARY,
    details: "Some firmware gives the even CPU numbers to socket 0 and the odd ones to socket 1. Slurm still counts socket\n\
              by socket, so such a list names half of each. Before 24.11 the node stays up and binds jobs wrongly.",
    wrong: "Name=gpu File=/dev/nvidia1 Cores=1,3,5,7,9,11,13,15",
    right: "Name=gpu File=/dev/nvidia1 Cores=8-15",
};

const CORES_BOUNDARY: Rule = Rule {
    code: "cores-boundary",
    summary: "A GPU's cores, written or detected, are not whole sockets.",
    level: "error from Slurm 24.11; warning before",
    effect: OFF_BOUNDARY,
    details: "24.11 and 25.05 take one or more whole sockets; 25.11 and later take one socket or the whole node. With\n\
              NPS4 or sub-NUMA clustering, detection gives only a NUMA node. Then turn it off and write whole sockets,\n\
              or set `SlurmdParameters=numa_node_as_socket` and declare a socket for each NUMA node. Detection\n\
              also goes wrong on a node that declares fewer threads per core than it has.",
    wrong: "# 2 sockets of 16 cores\nName=gpu File=/dev/nvidia0 Cores=0-7",
    right: "Name=gpu File=/dev/nvidia0 Cores=0-15",
};

const CORES_WRONG_SOCKET: Rule = Rule {
    code: "cores-wrong-socket",
    summary: "Cores names another socket than the GPU's.",
    level: "error; warning if a paste leaves the device files open",
    effect: "The node looks healthy, and jobs are bound to the socket far from their GPU.",
    details: "The N of `/dev/nvidiaN` need not follow PCI order, and many boards hang all GPUs on one socket.\n\
              `gresky topology` shows each GPU's socket.",
    wrong: "# /dev/nvidia0 is on socket 1\nName=gpu File=/dev/nvidia0 Cores=0-15",
    right: "Name=gpu File=/dev/nvidia0 Cores=16-31",
};

const CORES_PARTIAL: Rule = Rule {
    code: "cores-partial",
    summary: "Only some of a node's GPU records have Cores.",
    level: "warning",
    effect: "The other GPUs count as near every core. Only slurmctld's log shows it.",
    details: "Give `Cores` to all of the records or to none.",
    wrong: "Name=gpu File=/dev/nvidia0 Cores=0-15\nName=gpu File=/dev/nvidia1",
    right: "Name=gpu File=/dev/nvidia0 Cores=0-15\nName=gpu File=/dev/nvidia1 Cores=16-31",
};

const CPUS_KEY: Rule = Rule {
    code: "cpus-key",
    summary: "The deprecated key CPUs in gres.conf.",
    level: "warning",
    effect: "Slurm reads it as Cores, although its name invites OS CPU numbers.",
    details: "`CPUs` is an old name of `Cores`, and counts cores too. `Cores` wins if a line has both.",
    wrong: "Name=gpu File=/dev/nvidia0 CPUs=0-15",
    right: "Name=gpu File=/dev/nvidia0 Cores=0-15",
};

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let used = || node.records.iter().enumerate().filter(|(index, _)| node.merge.uses(node, *index));
    for (index, record) in used() {
        let Some(pair) = record.cores_pair() else { continue };
        let found_before = findings.drafts.len();
        match (record.core_set(), &node.geometry) {
            (None, _) => {
                let message = format!("{} is not a list of cores such as 0-15", pair.value);
                findings
                    .error(&CORES_RANGE, message)
                    .at_pair(pair, right_line(node, index, None))
                    .effect("Slurm takes it for other cores than were meant, or rejects the node.");
            }
            (Some(cores), Some(geometry)) => Written { node, geometry, index, pair, cores }.check(findings),
            (Some(_), None) => findings.not_checked("Cores=: the node's sockets and cores are unknown"),
        }
        if let Some(cpus) = record.cpus {
            // Where the numbers are wrong too, both findings give the same line.
            let fix = match record.cores {
                _ if findings.drafts.len() > found_before => right_line(node, index, record.core_set().as_ref()),
                Some(_) => cpus.removed(),
                None => record.line.rewritten(&[(cpus.key, "Cores")]),
            };
            findings.warning(&CPUS_KEY, "CPUs is a deprecated name of Cores").at(cpus.line, cpus.key, fix);
        }
    }
    let is_written =
        |(index, record): &(usize, &Record)| record.is("gpu") && node.slots_of(*index).any(|slot| !slot.is_detected);
    let is_known = !node.detects() || node.merge.spare.is_some();
    if is_known && used().filter(is_written).any(|(_, record)| record.cores_pair().is_some()) {
        for (index, record) in used().filter(is_written).filter(|(_, record)| record.cores_pair().is_none()) {
            let message = "this record has no Cores, but others of the node have";
            findings
                .warning(&CORES_PARTIAL, message)
                .at_pair(record.name, right_line(node, index, node.geometry.as_ref().map(Geometry::all).as_ref()));
        }
    }
    detected(node, findings);
}

/// A record's text with each GPU's own socket, or else the whole socket nearest to `written`, or else no cores.
fn right_line(node: &Node, index: usize, written: Option<&IdSet>) -> String {
    let (record, geometry) = (&node.records[index], node.geometry.as_ref());
    let nearest = geometry.zip(written).and_then(|(geometry, written)| geometry.nearest_aligned(written));
    let listing = |(files, number): (&[String], usize)| {
        let slot = node.slots_of(index).nth(number);
        let right =
            geometry.zip(slot.and_then(|slot| slot.card)).and_then(|(geometry, card)| geometry.right_cores(card));
        // Detection has the say, and NVML drops a GPU for any other value.
        let cores = right.or(nearest.clone()).filter(|_| !slot.is_some_and(|slot| slot.is_detected));
        Listing { model: None, files: files.to_vec(), cores }
    };
    match (record.devices().zip(0..).map(listing).collect::<Vec<_>>(), record.cores_pair()) {
        (listings, Some(pair)) if listings.is_empty() || node.cluster.is_shared(record.name.value) => pair.removed(),
        (listings, _) => record.relisted(&listings),
    }
}

/// A record's `Cores=`.
struct Written<'n, 'a> {
    node: &'n Node<'a>,
    geometry: &'n Geometry,
    index: usize,
    pair: Pair<'a>,
    cores: IdSet,
}

impl<'a> Written<'_, 'a> {
    fn report<'f>(
        &self,
        findings: &'f mut Findings<'a>,
        severity: Severity,
        rule: &Rule,
        message: String,
    ) -> &'f mut Draft<'a> {
        findings.add(severity, rule, message).at_pair(self.pair, right_line(self.node, self.index, Some(&self.cores)))
    }

    fn check(&self, findings: &mut Findings<'a>) {
        let Self { node, geometry, cores, .. } = self;
        let (record, all, is_strict) = (&node.records[self.index], geometry.all(), node.version >= Version::V24_11);
        let detected = node.slots_of(self.index).filter(|slot| slot.is_detected).filter_map(|slot| slot.card);
        if !cores.is_subset(&all) {
            let message =
                format!("core {} does not exist: the node's cores are {all}", cores.last().unwrap_or_default());
            let draft = self.report(findings, Severity::Error, &CORES_RANGE, message);
            if !is_strict && !node.detects() {
                draft.effect("slurmd logs an error, and the GPU loses its affinity.");
            }
        } else if detected.clone().next().is_some() {
            let differs = |near: &IdSet| near != cores && node.detector() != Some(Detector::Nvidia);
            if let Some(near) = detected.filter_map(|card| geometry.reported(card)).find(differs) {
                let rule = if near.overlap(cores) == 0 { &CORES_WRONG_SOCKET } else { &CORES_BOUNDARY };
                self.report(
                    findings,
                    Severity::Error,
                    rule,
                    format!("detection gives the GPU cores {near}, not {cores}"),
                )
                .effect(DROPPED);
            }
        } else if record.files.is_empty() || node.cluster.is_shared(record.name.value) || geometry.counts_threads {
            // Slurm ignores these cores, or takes them from the GPU. Sockets of one thread have their own rule.
        } else if geometry.is_interleaved(cores) {
            let draft = self.report(
                findings,
                Severity::Error,
                &CORES_OS_IDS,
                "these are the OS's CPU numbers, not Slurm's cores".to_owned(),
            );
            if !is_strict {
                draft.effect("The node looks healthy, and jobs are bound to half of each socket.");
            }
        } else if !self.wrong_socket(findings) && !geometry.is_aligned(cores) {
            self.off_boundary(findings, is_strict);
        }
    }

    fn wrong_socket(&self, findings: &mut Findings<'a>) -> bool {
        let node = self.node;
        let mut cards = node.slots_of(self.index).filter_map(|slot| Some((slot, slot.card?)));
        let Some((slot, card)) = cards.find(|(_, card)| self.geometry.is_far(&self.cores, card)) else { return false };
        let right = self.geometry.right_cores(card).unwrap_or_default();
        let message = format!("{} is near cores {right}, not {}", slot.files[0], self.cores);
        let is_unproven = !node.hardware.shows_devices() && fits_in_some_order(node);
        let draft = self.report(
            findings,
            if is_unproven { Severity::Warning } else { Severity::Error },
            &CORES_WRONG_SOCKET,
            message,
        );
        if !node.hardware.shows_devices() {
            draft.advice(
                "This takes /dev/nvidiaN for GPU N of the paste. Confirm it with `nvidia-smi -q | grep Minor`.",
            );
        }
        true
    }

    fn off_boundary(&self, findings: &mut Findings<'a>, is_strict: bool) {
        let Self { node, geometry, cores, .. } = self;
        let has_other_sockets = node.parameters.numa_node_as_socket || node.parameters.l3cache_as_socket;
        let is_block = cores.runs().len() == 1
            && geometry.per_socket.is_multiple_of(cores.len())
            && cores.first().is_some_and(|first| first.is_multiple_of(cores.len()));
        if geometry.layout.is_none() && has_other_sockets && is_block {
            return findings
                .not_checked("whether Cores= is a whole NUMA node or L3 cache: the node's CPUs are unknown");
        }
        let shape = if geometry.widened(cores) == *cores {
            "more than one socket but not the whole node"
        } else {
            "not whole sockets"
        };
        let message = format!("cores {cores} are {shape}: a socket has {} cores", geometry.per_socket);
        let draft = self.report(
            findings,
            if is_strict { Severity::Error } else { Severity::Warning },
            &CORES_BOUNDARY,
            message,
        );
        if !is_strict {
            draft.effect("This release takes it. From Slurm 24.11 the node drains.");
        }
    }
}

/// Whether some way of matching the device files to the pasted GPUs would put every one on its socket.
fn fits_in_some_order(node: &Node) -> bool {
    let mut slots: Vec<_> = node.merge.gpus.iter().collect();
    let mut cards: Vec<_> = node.hardware.ready_gpus().collect();
    slots.sort_by_cached_key(|slot| cards.iter().filter(|card| !node.is_far(slot, card)).count());
    cards.sort_by_key(|card| card.cpus.is_none());
    slots
        .iter()
        .all(|slot| cards.iter().position(|card| !node.is_far(slot, card)).map(|index| cards.remove(index)).is_some())
}

fn detected<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let Some(geometry) = &node.geometry else { return };
    let cards = node.merge.gpus.iter().filter(|slot| slot.is_detected).filter_map(|slot| slot.card);
    let Some(near) = cards.filter_map(|card| geometry.reported(card)).find(|near| !geometry.is_aligned(near)) else {
        return;
    };
    let message = format!("detection gives a GPU cores {near}, but a socket has {} cores", geometry.per_socket);
    let draft = match node.version >= Version::V24_11 {
        true => findings.error(&CORES_BOUNDARY, message),
        false => findings
            .warning(&CORES_BOUNDARY, message)
            .effect("This release takes it. From Slurm 24.11 the node drains."),
    };
    node.list_detected(draft);
    draft.advice(match geometry.hides_threads() {
        true => "Or keep detection, and declare the node's real ThreadsPerCore.",
        false => {
            "Or keep detection, set SlurmdParameters=numa_node_as_socket, and declare a socket for each NUMA node."
        }
    });
}
