//! What the numbers in `Cores=` mean on one node.

use std::collections::BTreeMap;

use crate::hardware::{Cpus, Gpu, Hardware, Layout, SlurmdParameters};
use crate::slurm::conf::Shape;
use crate::syntax::{IdSet, Version};

/// The sockets and cores that slurmd reports to slurmctld.
pub(super) struct Geometry {
    pub sockets: u32,
    pub per_socket: u32,
    threads: u32,
    /// `CPUs=N` alone makes each thread a socket, and `Cores=` then counts threads.
    pub counts_threads: bool,
    /// The real CPUs, if known.
    pub layout: Option<Layout>,
    version: Version,
}

impl Geometry {
    /// `may_resplit` is whether slurmd prefers the hardware's sockets to an equal number of cores split otherwise.
    pub fn new(
        declared: Option<Shape>,
        hardware: &Hardware,
        parameters: SlurmdParameters,
        may_resplit: bool,
        version: Version,
    ) -> Option<Self> {
        let layout = hardware.cpus.as_ref().and_then(|cpus| cpus.layout(parameters));
        let real = layout.as_ref().map(Shape::from);
        let counts_threads = declared
            .zip(real)
            .is_some_and(|(declared, real)| declared.sockets == real.cpus && declared.threads() == real.cpus);
        let shape = match (declared, real) {
            (Some(declared), Some(real)) if !counts_threads && !parameters.config_overrides => {
                let resplit = Shape { threads_per_core: declared.threads_per_core, ..real };
                match may_resplit && declared.cores() == real.cores() {
                    _ if real.cpus < declared.cpus => real,
                    true => resplit,
                    false => declared,
                }
            }
            (declared, real) => declared.or(real)?,
        };
        let layout = layout.or_else(|| layout_from_gpus(declared.filter(|_| hardware.cpus.is_none())?, hardware));
        let sockets = shape.sockets.min(IdSet::LIMIT / shape.cores_per_socket).max(1);
        Some(Self {
            sockets,
            per_socket: shape.cores_per_socket,
            threads: shape.threads_per_core,
            counts_threads,
            layout,
            version,
        })
    }

    pub fn all(&self) -> IdSet {
        (0..self.sockets * self.per_socket).into()
    }

    pub fn socket(&self, index: u32) -> IdSet {
        (index * self.per_socket..(index + 1) * self.per_socket).into()
    }

    /// The sockets that have any of these cores.
    pub fn sockets_of(&self, cores: &IdSet) -> IdSet {
        let cores = cores.intersection(&self.all());
        cores.runs().iter().map(|run| run.start / self.per_socket..(run.end - 1) / self.per_socket + 1).collect()
    }

    /// The whole of the sockets that have any of these cores.
    pub fn widened(&self, cores: &IdSet) -> IdSet {
        self.sockets_of(cores).runs().iter().map(|run| run.start * self.per_socket..run.end * self.per_socket).collect()
    }

    /// Whether slurmctld takes these cores, or will from 24.11.
    pub fn is_aligned(&self, cores: &IdSet) -> bool {
        let is_allowed_count = self.version < Version::V25_11 || cores.len() == self.per_socket || *cores == self.all();
        self.widened(cores) == *cores && is_allowed_count
    }

    /// The whole socket that has most of these cores.
    pub fn best_socket(&self, cores: &IdSet) -> Option<IdSet> {
        let sockets = self.sockets_of(cores);
        sockets.iter().map(|index| self.socket(index)).min_by_key(|socket| std::cmp::Reverse(socket.overlap(cores)))
    }

    /// The cores as they are if slurmctld takes them, or else the socket that they most likely stand for.
    pub fn nearest_aligned(&self, written: &IdSet) -> Option<IdSet> {
        let cores = written.intersection(&self.all());
        match written.first() {
            Some(first) if self.is_interleaved(written) => Some(self.socket(first % self.sockets)),
            _ if !cores.is_empty() && self.is_aligned(&cores) => Some(cores),
            _ => self.best_socket(&cores),
        }
    }

    /// Whether the numbers are one socket's OS CPUs on a machine that deals them out to the sockets in turn.
    pub fn is_interleaved(&self, cores: &IdSet) -> bool {
        let turn = cores.first().unwrap_or(0) % self.sockets;
        self.sockets > 1
            && self.per_socket > 1
            && cores.len() > 2
            && cores.iter().all(|core| core % self.sockets == turn)
    }

    fn indexes(&self, layout: &Layout, cores: IdSet) -> IdSet {
        let threads = if self.counts_threads { layout.threads_per_core() } else { 1 };
        cores.runs().iter().map(|run| run.start * threads..run.end * threads).collect()
    }

    /// The cores that detection gives a GPU. `None` if unknown, or if it is no nearer to some than to others.
    pub fn near(&self, gpu: &Gpu) -> Option<IdSet> {
        let layout = self.layout.as_ref()?;
        let cores = layout.cores_with(gpu.cpus.as_ref()?);
        (!cores.is_empty() && (cores.len() as usize) < layout.cores.len()).then(|| self.indexes(layout, cores))
    }

    /// Whether the node's line declares fewer threads per core than there are.
    pub fn hides_threads(&self) -> bool {
        !self.counts_threads && self.layout.as_ref().is_some_and(|layout| self.threads < layout.threads_per_core())
    }

    /// The cores that slurmd reports for a detected GPU. It looks at only as many OS CPUs as the node declares, as if
    /// siblings had adjacent numbers, so a node that declares fewer can get a list with holes.
    pub fn reported(&self, gpu: &Gpu) -> Option<IdSet> {
        let (layout, cpus) = (self.layout.as_ref()?, gpu.cpus.as_ref()?);
        if self.counts_threads {
            return self.near(gpu);
        }
        let (stride, total) = (layout.threads_per_core(), self.all().len());
        let is_seen = |cpu: u32| cpus.contains(cpu) && cpu % stride < self.threads && cpu / stride < total;
        let cores = layout
            .cores
            .iter()
            .cycle()
            .zip(0..total)
            .filter(|(threads, _)| threads.iter().take(self.threads as usize).any(is_seen));
        Some(cores.map(|(_, index)| index).collect()).filter(|cores: &IdSet| !cores.is_empty())
    }

    /// The real sockets that a GPU hangs on, counted in cores whatever `Cores=` counts.
    pub fn home_cores(&self, gpu: &Gpu) -> Option<IdSet> {
        let layout = self.near(gpu).and(self.layout.as_ref())?;
        let cores = layout.cores_with(gpu.cpus.as_ref()?);
        Some(layout.sockets.iter().filter(|socket| socket.overlap(&cores) > 0).collect())
    }

    fn home(&self, gpu: &Gpu) -> Option<IdSet> {
        Some(self.indexes(self.layout.as_ref()?, self.home_cores(gpu)?))
    }

    /// The `Cores=` to write for a GPU.
    pub fn right_cores(&self, gpu: &Gpu) -> Option<IdSet> {
        let home = self.home(gpu)?;
        let sockets: Vec<_> = self.sockets_of(&home).iter().map(|index| self.socket(index)).collect();
        let cores: IdSet = sockets.iter().filter(|socket| socket.overlap(&home) * 2 > socket.len()).collect();
        if !cores.is_empty() && (self.is_aligned(&cores) || self.per_socket == 1) {
            Some(cores)
        } else {
            self.best_socket(&home)
        }
    }

    /// Whether these cores lie mostly on other sockets than the GPU's.
    pub fn is_far(&self, cores: &IdSet, gpu: &Gpu) -> bool {
        let is_mostly_away = self.home(gpu).is_some_and(|home| cores.overlap(&home) * 2 < cores.len());
        is_mostly_away && self.right_cores(gpu).is_some_and(|right| !right.is_subset(cores))
    }
}

impl From<&Layout> for Shape {
    fn from(layout: &Layout) -> Self {
        Self {
            sockets: layout.sockets.len() as u32,
            cores_per_socket: layout.cores_per_socket().max(1),
            threads_per_core: layout.threads_per_core(),
            cpus: layout.cpu_count(),
        }
    }
}

/// Without lscpu, the CPU lists of nvidia-smi can still be placed in the sockets that slurm.conf declares.
fn layout_from_gpus(declared: Shape, hardware: &Hardware) -> Option<Layout> {
    let lists: BTreeMap<_, _> = hardware
        .ready_gpus()
        .filter_map(|gpu| gpu.cpus.clone())
        .filter_map(|cpus| Some((cpus.first()?, cpus)))
        .collect();
    if lists.is_empty() || lists.values().any(|cpus| !declared.threads().is_multiple_of(cpus.len())) {
        return None;
    }
    Cpus::infer(declared.sockets, declared.cores_per_socket, declared.threads_per_core, &lists)?
        .layout(SlurmdParameters::default())
}
