//! A node's hardware in Slurm's terms.

use std::collections::BTreeMap;

use serde::Serialize;

use super::geometry::Geometry;
use super::suggest::{Suggestion, suggest};
use crate::hardware::{Gpu, Hardware, SlurmdParameters, State};
use crate::slurm::conf::Shape;
use crate::syntax::{IdSet, Version};

/// `None` is unknown.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Topology<'a> {
    pub sockets: Option<u32>,
    pub cores_per_socket: Option<u32>,
    pub threads_per_core: Option<u32>,
    /// The OS CPU numbers of each NUMA node that has some.
    pub numa_nodes: BTreeMap<u32, IdSet>,
    pub gpus: Option<Vec<Placement<'a>>>,
    #[serde(flatten)]
    pub suggestion: Suggestion,
    /// What the source cannot show.
    pub unknown: &'a [String],
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Placement<'a> {
    /// In PCI order among the cards that work, as nvidia-smi counts.
    pub index: Option<usize>,
    #[serde(flatten)]
    pub gpu: &'a Gpu,
    /// The value for `Cores=`.
    pub cores: Option<IdSet>,
}

impl<'a> Topology<'a> {
    /// `nodes` is the hostlist for the suggested lines to start with, or empty.
    pub fn new(hardware: &'a Hardware, nodes: &str, parameters: SlurmdParameters) -> Self {
        let geometry = Geometry::new(None, hardware, parameters, false, Version::NEWEST);
        let shape = geometry.as_ref().and_then(|geometry| geometry.layout.as_ref()).map(Shape::from);
        let mut indexes = 0..;
        let mut place = |gpu: &'a Gpu| Placement {
            index: if gpu.state == State::Ready { indexes.next() } else { None },
            cores: geometry.as_ref().and_then(|geometry| geometry.right_cores(gpu)),
            gpu,
        };
        Self {
            sockets: shape.map(|shape| shape.sockets),
            cores_per_socket: shape.map(|shape| shape.cores_per_socket),
            threads_per_core: shape.map(|shape| shape.threads_per_core),
            numa_nodes: hardware.cpus.as_ref().map(|cpus| cpus.numa_nodes().clone()).unwrap_or_default(),
            gpus: hardware.gpus.as_ref().map(|gpus| gpus.iter().map(&mut place).collect()),
            suggestion: suggest(hardware, nodes, parameters),
            unknown: &hardware.gaps,
        }
    }
}
