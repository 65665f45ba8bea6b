//! Edits that several rules offer as their fix.

use super::finding::Draft;
use super::merge::{Device, Slot};
use super::node::{Node, Record};
use super::suggest::{self, Listing};
use crate::hardware::{Gpu, State};
use crate::slurm::conf::{Config, Declared, Shape};
use crate::syntax::Version;
use crate::syntax::conf::Pairs;
use crate::syntax::text::contains_ignoring_case;

/// Sets a slurm.conf key, on its line or on a new one.
pub(super) fn set<'a>(draft: &mut Draft<'a>, config: &Config<'a>, key: &str, value: &str) {
    match config.slurm.get(key) {
        Some(pair) => draft.at_pair(pair, pair.with_value(value)),
        None => draft.in_file(&config.files.slurm.path, format!("{key}={value}")),
    };
}

/// Adds an item to a comma list in slurm.conf.
pub(super) fn extend<'a>(draft: &mut Draft<'a>, config: &Config<'a>, key: &str, item: &str) {
    let items = config.slurm.value(key).split(',').filter(|old| !old.is_empty() && !old.eq_ignore_ascii_case(item));
    set(
        draft,
        config,
        key,
        &items.filter(|old| !matches!(*old, "task/none" | "none")).chain([item]).collect::<Vec<_>>().join(","),
    );
}

/// Switches to the plugin that schedules GPUs in full. It refuses to start on select/linear's parameters.
pub(super) fn select_cons_tres<'a>(draft: &mut Draft<'a>, config: &Config<'a>) {
    set(draft, config, "SelectType", "select/cons_tres");
    let parameters = config.slurm.value("SelectTypeParameters");
    if !["CR_CPU", "CR_Core", "CR_Socket"].iter().any(|unit| contains_ignoring_case(parameters, unit)) {
        let unit = if contains_ignoring_case(parameters, "CR_Memory") { "CR_Core_Memory" } else { "CR_Core" };
        set(draft, config, "SelectTypeParameters", unit);
    }
}

impl<'a> Node<'a> {
    /// What to say first when cards are on the bus but out of their driver's hands.
    pub fn lost_cards(&self) -> Option<String> {
        let lost = self.hardware.gpus.iter().flatten().filter(|card| card.state == State::Lost);
        let addresses: Vec<_> = lost.filter_map(|card| card.pci.as_deref()).collect();
        (!addresses.is_empty()).then(|| {
            format!("No driver holds the GPU at {}. Bring it back before you change the files.", addresses.join(", "))
        })
    }

    /// Keeps lines that are for every node away from this one, if it declares none of their GRES and others do.
    pub fn restrict_to_gpu_nodes<'r>(
        &self,
        draft: &mut Draft<'a>,
        records: impl Iterator<Item = &'r Record<'a>> + Clone,
    ) -> bool
    where
        'a: 'r,
    {
        let is_for_others = |record: &Record| record.nodes.is_none() && self.declared_count(record.name.value) == 0;
        let applies = self.definition.is_some()
            && self.declared_count("gpu") == 0
            && records.clone().all(is_for_others)
            && !self.cluster.gpu_nodes().is_empty();
        for record in records.filter(|_| applies) {
            let text = format!("NodeName={} {}", self.cluster.gpu_nodes(), record.line.text().trim_start());
            draft.at_pair(record.file_pair().unwrap_or(record.name), text);
        }
        applies
    }

    /// Renames a GPU type in `Gres=` and on the node's records.
    pub fn retype(&self, draft: &mut Draft<'a>, old: &str, new: &str) {
        let renamed = |entry: &Declared| match entry.model {
            Some(model) if model == old => entry.text.replacen(&format!(":{old}"), &format!(":{new}"), 1),
            _ => entry.text.to_owned(),
        };
        self.declare(draft, "gpu", self.declared.iter().filter(|entry| entry.is("gpu")).map(renamed).collect());
        for pair in self.records_of("gpu").filter_map(|(_, record)| record.model).filter(|pair| pair.value == old) {
            draft.at_pair(pair, pair.with_value(new));
        }
    }

    /// Replaces the entries of one name in the node's `Gres=`.
    pub fn declare(&self, draft: &mut Draft<'a>, name: &str, entries: Vec<String>) {
        let Some(definition) = self.definition else { return };
        let mut all: Vec<_> =
            self.declared.iter().filter(|entry| !entry.is(name)).map(|entry| entry.text.to_owned()).collect();
        let position = self.declared.iter().position(|entry| entry.is(name)).unwrap_or(0);
        all.splice(position..position, entries);
        let line = definition.names.line;
        match definition.gres {
            Some(gres) if all.is_empty() => draft.at_pair(gres, gres.removed()),
            Some(gres) => draft.at_pair(gres, gres.with_value(&all.join(","))),
            None => draft.at(
                line,
                definition.names.text,
                line.rewritten(&[(line.end(), &format!(" Gres={}", all.join(",")))]),
            ),
        };
    }

    pub fn declare_gpus<'m>(&self, draft: &mut Draft<'a>, models: impl IntoIterator<Item = Option<&'m str>>) {
        self.declare(draft, "gpu", suggest::gres_entries(models));
    }

    /// Replaces the sockets, cores and threads on the node's line.
    pub fn declare_shape(&self, draft: &mut Draft<'a>, shape: Shape) {
        let Some(names) = self.definition.map(|definition| definition.names) else { return };
        let old: Vec<_> = Pairs::new(names.line).filter(|pair| Shape::KEYS.iter().any(|key| pair.is(key))).collect();
        let new = format!("{} CPUs={} {}", names.text, shape.threads(), suggest::shape_pairs(shape));
        let changes: Vec<_> = old.iter().map(|pair| (pair.text, "")).chain([(names.text, &*new)]).collect();
        draft.at(names.line, old.first().unwrap_or(&names).text, names.line.rewritten(&changes));
    }

    /// The node's devices that gres.conf does not list, with their files.
    pub fn unlisted(&self) -> Vec<(Device<'a>, Vec<String>)> {
        let devices = self.hardware.compute_gpus().flat_map(Device::all_of);
        let devices = devices.map(|device| (device, suggest::files_of(&device, self.position(device.card))));
        // A card's own file lists the card; only their capability files tell its instances apart.
        let is_listed = |files: &[String]| {
            let lists = |record: &Record| {
                record
                    .files
                    .iter()
                    .any(|file| Some(file) == files.last() || (record.file.is_some() && files.contains(file)))
            };
            self.records_of("gpu").any(|(_, record)| lists(record))
        };
        devices.filter(|(_, files)| !is_listed(files)).collect()
    }

    /// The declared type that suits a device, or else its model.
    pub fn type_for(&self, device: &Device) -> Option<String> {
        let declared: Vec<_> = self.declared.iter().filter(|entry| entry.is("gpu")).map(|entry| entry.model).collect();
        let detected = device.card.detected_type().unwrap_or_default();
        let named = declared
            .iter()
            .flatten()
            .filter(|model| contains_ignoring_case(&detected, model))
            .max_by_key(|model| model.len());
        let is_one_model = self.hardware.compute_gpus().all(|card| card.model == device.card.model);
        match (named, &declared[..]) {
            (Some(model), _) => Some((*model).to_owned()),
            (None, [None, ..]) => None,
            (None, [Some(only)]) if is_one_model => Some((*only).to_owned()),
            _ => suggest::type_of(device),
        }
    }

    /// Listings for unlisted devices, with a type and cores where the node's other lines have them.
    pub fn listings_for(&self, devices: &[(Device<'a>, Vec<String>)]) -> Vec<Listing> {
        let sibling = self.records_of("gpu").map(|(_, record)| record).find(|record| !record.files.is_empty());
        let geometry = self.geometry.as_ref().filter(|_| sibling.is_none_or(|record| record.cores_pair().is_some()));
        let cores = suggest::cores_for(geometry, &devices.iter().map(|(device, _)| device.card).collect::<Vec<_>>());
        let model = |device| match sibling {
            Some(record) => record.type_name().map(|own| self.type_for(device).unwrap_or(own.to_owned())),
            None => self.type_for(device),
        };
        devices
            .iter()
            .zip(cores)
            .map(|((device, files), cores)| Listing { model: model(device), files: files.clone(), cores })
            .collect()
    }

    /// Listings for all that `Gres=` declares: the node's devices if they are known, or else NVIDIA's usual names.
    pub fn declared_listings(&self) -> Vec<Listing> {
        let devices = self.unlisted();
        if !devices.is_empty() {
            return self.listings_for(&devices);
        }
        let claims = self.merge.claims.iter().filter(|claim| claim.entry.is("gpu"));
        let models = claims.flat_map(|claim| (0..claim.missing.min(64)).map(|_| claim.entry.model.map(str::to_owned)));
        models
            .zip(0..)
            .map(|(model, minor)| Listing { model, files: vec![format!("/dev/nvidia{minor}")], cores: None })
            .collect()
    }

    /// Adds lines for the node to gres.conf.
    pub fn list(&self, draft: &mut Draft<'a>, listings: &[Listing]) {
        draft.in_file(&self.config.files.gres.path, suggest::lines(&self.names, listings, None));
    }

    /// A GPU as it is listed now, but with the right cores where they are known.
    pub fn corrected(&self, slot: &Slot) -> Listing {
        let record = slot.record.map(|index| &self.records[index]);
        let right = || self.geometry.as_ref()?.right_cores(slot.card?);
        Listing {
            model: record.and_then(Record::type_name).or(slot.model).map(str::to_owned),
            files: slot.files.clone(),
            cores: record.and_then(Record::core_set).map(|written| right().unwrap_or(written)),
        }
    }

    /// Switches detection off for this node, and lists what it would have found, in PCI order and with whole sockets.
    pub fn list_detected(&self, draft: &mut Draft<'a>) {
        let Some(autodetect) = self.autodetect() else { return };
        let mut slots: Vec<_> = self.merge.gpus.iter().filter_map(|slot| Some((slot, slot.card?))).collect();
        slots.sort_by_key(|(_, card)| self.position(card));
        let cores =
            suggest::cores_for(self.geometry.as_ref(), &slots.iter().map(|(_, card)| *card).collect::<Vec<_>>());
        let listing = |((slot, card), cores): (&(&Slot, &Gpu), _)| {
            let files = if slot.files.is_empty() {
                suggest::files_of(&Device { card, mig: None }, self.position(card))
            } else {
                slot.files.clone()
            };
            Listing { model: slot.model.map(str::to_owned), files, cores }
        };
        let lines = suggest::lines(&self.names, &slots.iter().zip(cores).map(listing).collect::<Vec<_>>(), None);
        let own_nodes = Pairs::new(autodetect.line).next().filter(|pair| pair.is("NodeName"));
        let new_text = match own_nodes {
            Some(nodes) => format!("{} AutoDetect=off\n{lines}", nodes.text),
            None if self.version < Version::V20_11 || self.names.is_empty() => lines,
            None => format!("{}\nNodeName={} AutoDetect=off\n{lines}", autodetect.line.text(), self.names),
        };
        draft.at_pair(autodetect, new_text);
        for (_, record) in self.records_of("gpu").filter(|(_, record)| !std::ptr::eq(record.line, autodetect.line)) {
            draft.at(record.line, record.line.text(), String::new());
        }
    }
}

impl Record<'_> {
    pub fn with_type(&self, model: &str) -> String {
        match self.model {
            Some(pair) => pair.with_value(model),
            None => self.line.rewritten(&[(self.name.text, &format!("{} Type={model}", self.name.text))]),
        }
    }

    /// The record's text for other devices or cores, on as many lines as they need. Empty if there are none.
    pub fn relisted(&self, listings: &[Listing]) -> String {
        let line = |run: &[Listing]| {
            let (file, Listing { model, cores, .. }) = (suggest::file_pair(run), &run[0]);
            let is_unchanged = run.iter().flat_map(|listing| &listing.files).eq(&self.files);
            let cores = cores.as_ref().map_or(String::new(), |cores| format!("Cores={cores}"));
            let mut added = String::new();
            let mut changes = Vec::new();
            for (old, new) in [(self.file_pair(), &file), (self.cores_pair(), &cores)] {
                match old {
                    Some(old) => changes.push((old.text, &**new)),
                    None if !new.is_empty() => added = format!("{added} {new}"),
                    None => {}
                }
            }
            if is_unchanged {
                changes.retain(|(_, new)| *new != file);
            } else {
                changes.extend([self.count, self.links].into_iter().flatten().map(|pair| (pair.text, "")));
            }
            changes.extend(self.cores.and(self.cpus).map(|overridden| (overridden.text, "")));
            changes.extend(self.model.zip(model.as_deref()).map(|(old, new)| (old.value, new)));
            self.line.rewritten(&changes) + &added
        };
        suggest::runs(listings).map(line).collect::<Vec<_>>().join("\n")
    }
}
