//! What slurmd makes of `Gres=`, gres.conf and detection together.
//!
//! slurm.conf decides how many there are. Each `Gres=` entry takes records of its name and type until it is full, and
//! detection then supplies the GPUs that have no file.

use std::cmp::Reverse;

use super::node::{Detector, Node};
use crate::hardware::{Gpu, MigInstance, Vendor};
use crate::slurm::conf::Declared;
use crate::syntax::Version;
use crate::syntax::hostlist::natural_order;
use crate::syntax::text::contains_ignoring_case;
use crate::syntax::tres::is_mig_type;

#[derive(Default)]
pub(super) struct Merge<'a> {
    /// The `Gres=` entries, with repeats added up.
    pub claims: Vec<Claim<'a>>,
    /// By record: the claim that took it, and how much of it.
    pub taken: Vec<Option<(usize, u64)>>,
    /// The GPUs that the node ends up with, in the order of Slurm's index.
    pub gpus: Vec<Slot<'a>>,
    /// What detection finds and no claim wants. `None` if there is no detection, or its result is unknown.
    pub spare: Option<Vec<Device<'a>>>,
}

pub(super) struct Claim<'a> {
    pub entry: Declared<'a>,
    pub count: u64,
    /// How many no record supplies. For GPUs: how many have neither a file nor a detected device.
    pub missing: u64,
}

/// A whole card or one of its MIG instances.
#[derive(Clone, Copy)]
pub(super) struct Device<'a> {
    pub card: &'a Gpu,
    pub mig: Option<&'a MigInstance>,
}

/// One GPU in Slurm's list.
pub(super) struct Slot<'a> {
    pub record: Option<usize>,
    pub model: Option<&'a str>,
    pub files: Vec<String>,
    pub card: Option<&'a Gpu>,
    /// Then its cores are the detected ones.
    pub is_detected: bool,
}

impl Device<'_> {
    pub fn files(&self) -> Vec<String> {
        self.card.device.iter().chain(self.mig.iter().flat_map(|mig| &mig.files)).cloned().collect()
    }

    /// `None` if only the vendor's library could tell: the end of a MIG instance's type is its profile.
    pub fn detected_type(&self) -> Option<String> {
        self.card.detected_type().filter(|_| self.mig.is_none() && self.card.vendor == Vendor::Nvidia)
    }

    pub fn all_of(card: &Gpu) -> Vec<Device<'_>> {
        match card.mig_instances() {
            [] => vec![Device { card, mig: None }],
            instances => instances.iter().map(|mig| Device { card, mig: Some(mig) }).collect(),
        }
    }
}

impl<'a> Merge<'a> {
    pub fn new(node: &Node<'a>) -> Self {
        let mut merge = Self { claims: claims(node), taken: vec![None; node.records.len()], ..Self::default() };
        // Lines for every node come before those with a NodeName.
        let mut order: Vec<_> = (0..node.records.len()).collect();
        order.sort_by_key(|index| node.records[*index].nodes.is_some());
        for claim in 0..merge.claims.len() {
            merge.take(node, claim, &order);
        }
        if node.definition.is_none() {
            order.iter().for_each(|index| _ = merge.add_gpus(node, *index, node.records[*index].type_name(), u64::MAX));
        }
        if let Some(devices) = detected(node) {
            merge.detect(node, devices);
        } else if !node.hardware.shows_devices() {
            merge.guess_cards(node);
        }
        merge
    }

    /// Whether slurmd keeps any of a record. With no node line to say, it keeps all.
    pub fn uses(&self, node: &Node, record: usize) -> bool {
        self.taken[record].is_some() || node.definition.is_none()
    }

    fn take(&mut self, node: &Node<'a>, claim: usize, order: &[usize]) {
        let (entry, mut wanted) = (self.claims[claim].entry, self.claims[claim].count);
        for &index in order {
            let record = &node.records[index];
            let has_type = |model: &str| record.type_name().is_some_and(|own| own.eq_ignore_ascii_case(model));
            if wanted > 0 && self.taken[index].is_none() && record.is(entry.name) && entry.model.is_none_or(has_type) {
                let count = record.size(node.cluster.is_shared(entry.name)).min(wanted);
                self.taken[index] = Some((claim, count));
                wanted -= count;
                let supplied = if entry.is("gpu") { self.add_gpus(node, index, entry.model, count) } else { count };
                self.claims[claim].missing -= supplied;
            }
        }
    }

    fn add_gpus(&mut self, node: &Node<'a>, index: usize, model: Option<&'a str>, most: u64) -> u64 {
        let (record, before) = (&node.records[index], self.gpus.len());
        for (files, _) in record.devices().zip(0..most).filter(|_| record.is("gpu")) {
            let card = files.iter().find_map(|file| node.card(file));
            self.gpus.push(Slot { record: Some(index), model, files: files.to_vec(), card, is_detected: false });
        }
        (self.gpus.len() - before) as u64
    }

    fn detect(&mut self, node: &Node<'a>, mut spare: Vec<Device<'a>>) {
        let fits = |device: &Device, model: Option<&str>| {
            model.zip(device.detected_type()).is_none_or(|(model, detected)| contains_ignoring_case(&detected, model))
        };
        for slot in &mut self.gpus {
            let is_same = |device: &Device| device.files() == slot.files || device.card.device.is_none();
            if let Some(index) = spare.iter().position(|device| is_same(device) && fits(device, slot.model)) {
                (slot.card, slot.is_detected) = (Some(spare.remove(index).card), true);
            }
        }
        // Longer types are matched first. A device of unknown type is the last resort.
        let mut claims: Vec<_> =
            self.claims.iter_mut().enumerate().filter(|(_, claim)| claim.entry.is("gpu")).collect();
        claims.sort_by_key(|(_, claim)| Reverse(claim.entry.model.map(str::len)));
        for takes_unknown in [false, true] {
            for (index, claim) in &mut claims {
                let model = claim.entry.model;
                let is_fileless = |record: &usize| {
                    node.records[*record].files.is_empty() && self.taken[*record].is_some_and(|(by, _)| by == *index)
                };
                let record = (0..node.records.len()).find(is_fileless);
                let is_listed =
                    |device: &Device| self.gpus.iter().any(|slot| slot.files == device.files() && !slot.is_detected);
                let is_wanted = |device: &mut Device| {
                    (takes_unknown || device.detected_type().is_some()) && fits(device, model) && !is_listed(device)
                };
                let found: Vec<_> =
                    spare.extract_if(.., is_wanted).take(claim.missing.try_into().unwrap_or(usize::MAX)).collect();
                claim.missing -= found.len() as u64;
                let slot = |device: Device<'a>| Slot {
                    record,
                    model,
                    files: device.files(),
                    card: Some(device.card),
                    is_detected: true,
                };
                self.gpus.extend(found.into_iter().map(slot));
            }
        }
        self.gpus.sort_by(|a, b| {
            a.files.iter().map(|file| natural_order(file)).cmp(b.files.iter().map(|file| natural_order(file)))
        });
        if node.detector() != Some(Detector::Nvidia) && node.version >= Version::V21_08 {
            self.gpus.sort_by_key(|slot| {
                slot.card.filter(|_| slot.is_detected).map_or(usize::MAX, |card| node.position(card))
            });
        }
        self.spare = Some(spare);
    }

    /// A paste has no device files. Records in nvidia-smi's order are taken as such if their cores allow it; if not,
    /// `/dev/nvidiaN` is taken for GPU N.
    fn guess_cards(&mut self, node: &Node<'a>) {
        let cards = node.hardware.gpus.as_deref().unwrap_or_default();
        let minor = |slot: &Slot| slot.files.first()?.strip_prefix("/dev/nvidia")?.parse::<usize>().ok();
        let is_far = |(slot, card): (&Slot, &Gpu)| node.is_far(slot, card);
        let is_in_order = self.gpus.len() == cards.len() && !self.gpus.iter().zip(cards).any(is_far);
        for (position, slot) in self.gpus.iter_mut().enumerate() {
            slot.card = minor(slot).and_then(|minor| cards.get(if is_in_order { position } else { minor }));
        }
    }
}

fn claims<'a>(node: &Node<'a>) -> Vec<Claim<'a>> {
    let mut claims: Vec<Claim> = Vec::new();
    for entry in &node.declared {
        let count = entry.count.unwrap_or(1);
        match claims.iter_mut().find(|claim| claim.entry.name == entry.name && claim.entry.model == entry.model) {
            Some(claim) => {
                (claim.count, claim.missing) = (claim.count.saturating_add(count), claim.count.saturating_add(count))
            }
            None => claims.push(Claim { entry: *entry, count, missing: count }),
        }
    }
    claims
}

/// What detection will find, by device file, if the hardware shows that.
fn detected<'a>(node: &Node<'a>) -> Option<Vec<Device<'a>>> {
    let detector = node.detector()?;
    let vendor = match detector {
        Detector::Nvml | Detector::Nvidia => Vendor::Nvidia,
        Detector::Rsmi if node.hardware.shows_devices() => Vendor::Amd,
        _ => return None,
    };
    node.hardware.gpus.as_ref()?;
    let wants_mig = node.declared.iter().any(|entry| entry.model.is_some_and(is_mig_type));
    let mut devices = Vec::new();
    for card in node.hardware.ready_gpus().filter(|card| card.vendor == vendor) {
        match detector {
            Detector::Nvidia => devices.push(Device { card, mig: None }),
            _ if card.mig.is_none() && (wants_mig || vendor == Vendor::Amd) => return None,
            _ => devices.extend(Device::all_of(card)),
        }
    }
    devices.sort_by_key(|device| device.card.device.as_deref().map(natural_order));
    Some(devices)
}

impl<'a> Node<'a> {
    /// A card's index in nvidia-smi.
    pub fn position(&self, card: &Gpu) -> usize {
        self.hardware.ready_gpus().position(|other| std::ptr::eq(other, card)).unwrap_or(usize::MAX)
    }

    /// Whether a GPU's written cores would be on the wrong socket, if it were this card.
    pub fn is_far(&self, slot: &Slot, card: &Gpu) -> bool {
        let cores = slot.record.and_then(|index| self.records[index].core_set());
        self.geometry.as_ref().zip(cores).is_some_and(|(geometry, cores)| geometry.is_far(&cores, card))
    }

    /// Whether a GPU's written cores, read as threads, are anything but its socket's.
    pub fn is_misread(&self, slot: &Slot) -> bool {
        let Some((geometry, card)) = self.geometry.as_ref().zip(slot.card) else { return false };
        let written = slot.record.and_then(|index| self.records[index].core_set());
        written.zip(geometry.right_cores(card)).is_some_and(|(written, right)| !written.is_subset(&right))
    }

    pub fn slots_of(&self, record: usize) -> impl Iterator<Item = &Slot<'a>> + Clone {
        self.merge.gpus.iter().filter(move |slot| slot.record == Some(record))
    }
}
