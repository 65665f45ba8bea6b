//! Writes gres.conf lines for GPUs.

use indexmap::IndexMap;

use super::geometry::Geometry;
use super::merge::Device;
use crate::hardware::{Gpu, Hardware, SlurmdParameters, State, Vendor};
use crate::slurm::conf::Shape;
use crate::syntax::{IdSet, Version, hostlist};

/// One GPU to write.
#[derive(Clone)]
pub(super) struct Listing {
    pub model: Option<String>,
    pub files: Vec<String>,
    pub cores: Option<IdSet>,
}

/// Neighbours that can share a line.
pub(super) fn runs(listings: &[Listing]) -> impl Iterator<Item = &[Listing]> {
    listings.chunk_by(|a, b| a.model == b.model && a.cores == b.cores && a.files.len() == 1 && b.files.len() == 1)
}

/// The `File=` or `MultipleFiles=` of one of [`runs`].
pub(super) fn file_pair(run: &[Listing]) -> String {
    match run {
        [Listing { files, .. }] if files.len() > 1 => format!("MultipleFiles={}", files.join(",")),
        _ => format!("File={}", hostlist::fold(&run.iter().flat_map(|listing| &listing.files).collect::<Vec<_>>())),
    }
}

pub(super) fn lines(nodes: &str, listings: &[Listing], flags: Option<&str>) -> String {
    let line = |run: &[Listing]| {
        let pairs = [
            Some(nodes).filter(|nodes| !nodes.is_empty()).map(|nodes| format!("NodeName={nodes}")),
            Some("Name=gpu".to_owned()),
            run[0].model.as_ref().map(|model| format!("Type={model}")),
            Some(file_pair(run)),
            run[0].cores.as_ref().map(|cores| format!("Cores={cores}")),
            flags.map(|flags| format!("Flags={flags}")),
        ];
        pairs.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    runs(listings).map(line).collect::<Vec<_>>().join("\n")
}

/// The `Gres=` entries for GPUs of these types, in the order of their first use.
pub(super) fn gres_entries<'a>(models: impl IntoIterator<Item = Option<&'a str>>) -> Vec<String> {
    let mut counts: IndexMap<_, u64> = IndexMap::new();
    models.into_iter().for_each(|model| *counts.entry(model).or_default() += 1);
    let entry = |(model, count): (Option<&str>, u64)| {
        model.map_or(format!("gpu:{count}"), |model| format!("gpu:{model}:{count}"))
    };
    counts.into_iter().map(entry).collect()
}

/// The `Cores=` for each card. Either all get one or none does: a card that is near no socket gets every core.
pub(super) fn cores_for(geometry: Option<&Geometry>, cards: &[&Gpu]) -> Vec<Option<IdSet>> {
    let right: Vec<_> = cards.iter().map(|card| geometry?.right_cores(card)).collect();
    let rest = geometry.filter(|_| right.iter().any(Option::is_some)).map(Geometry::all);
    right.into_iter().map(|cores| cores.or(rest.clone())).collect()
}

/// A device's files. For a paste, GPU N is taken to be `/dev/nvidiaN`.
pub(super) fn files_of(device: &Device, position: usize) -> Vec<String> {
    Some(device.files())
        .filter(|_| device.card.device.is_some())
        .unwrap_or_else(|| vec![format!("/dev/nvidia{position}")])
}

/// A type that stays one word in every Slurm file.
pub(super) fn type_of(device: &Device) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let model = device.card.detected_type()?.replace(|c| !is_plain(c), "_");
    Some(if device.mig.is_some() { model + "_mig" } else { model })
}

/// The configuration that fits a node's hardware.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The lines for gres.conf, in PCI order.
    pub gres_conf: String,
    /// The value of `Gres=`. Empty if there is no GPU.
    pub gres: String,
    /// The pairs for the node's line in slurm.conf, `Gres=` among them.
    pub slurm_conf: String,
    /// What to look at before using them.
    pub caveats: Vec<String>,
}

/// `nodes` is the hostlist for the lines to start with, or empty.
pub(super) fn suggest(hardware: &Hardware, nodes: &str, parameters: SlurmdParameters) -> Suggestion {
    let geometry = Geometry::new(None, hardware, parameters, false, Version::NEWEST);
    let devices: Vec<_> = hardware
        .compute_gpus()
        .enumerate()
        .flat_map(|(position, card)| Device::all_of(card).into_iter().zip(std::iter::repeat(position)))
        .collect();
    let cards: Vec<_> = devices.iter().map(|(device, _)| device.card).collect();
    // Slurm wants a type on every record or on none.
    let is_typed = cards.iter().any(|card| card.model.is_some());
    let listing = |((device, position), cores): (&(Device, usize), _)| Listing {
        model: type_of(device).or(is_typed.then(|| "unknown".to_owned())),
        files: files_of(device, *position),
        cores,
    };
    let listings: Vec<_> = devices.iter().zip(cores_for(geometry.as_ref(), &cards)).map(listing).collect();
    let gres = gres_entries(listings.iter().map(|listing| listing.model.as_deref())).join(",");
    let shape =
        geometry.as_ref().and_then(|geometry| geometry.layout.as_ref()).map(|layout| shape_pairs(layout.into()));
    let pairs = [
        (!nodes.is_empty()).then(|| format!("NodeName={nodes}")),
        shape,
        (!gres.is_empty()).then(|| format!("Gres={gres}")),
    ];
    let is_amd = !cards.is_empty() && cards.iter().all(|card| card.vendor == Vendor::Amd);
    let caveats = [
        (
            cards.iter().any(|card| card.device.is_none()),
            "GPU N is taken to be /dev/nvidiaN. Confirm it on the node: `nvidia-smi -q | grep Minor`.",
        ),
        (
            !cards.is_empty() && geometry.is_none(),
            "The sockets are unknown, so no line has cores. Add the output of lscpu.",
        ),
        (
            devices.iter().any(|(device, _)| device.mig.is_some()),
            "MIG profiles need NVML. Rename each type that ends in _mig after `nvidia-smi -L`.",
        ),
        (
            cards.iter().any(|card| card.vendor == Vendor::Amd && card.mig.is_none()),
            "A card is partitioned, and only its first partition is listed. Use rsmi detection.",
        ),
        (
            hardware.gpus.iter().flatten().any(|card| card.state == State::Lost),
            "A card that its driver does not hold is left out.",
        ),
    ];
    Suggestion {
        gres_conf: lines(nodes, &listings, is_amd.then_some("amd_gpu_env")),
        slurm_conf: pairs.into_iter().flatten().collect::<Vec<_>>().join(" "),
        caveats: caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, caveat)| caveat.to_owned()).collect(),
        gres,
    }
}

pub(super) fn shape_pairs(shape: Shape) -> String {
    format!(
        "Sockets={} CoresPerSocket={} ThreadsPerCore={}",
        shape.sockets, shape.cores_per_socket, shape.threads_per_core
    )
}
