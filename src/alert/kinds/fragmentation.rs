//! Jobs that spread their GPUs over more nodes than they need.

use super::prelude::*;

pub const KIND: Kind = Kind {
    name: "multinode-gpu-fragmentation",
    about: "Jobs that would have fitted on fewer nodes",
    title: "Multinode GPU Jobs with Fragmentation",
    subject: "Multinode GPU Jobs with Fragmentation",
    folder: "multinode_gpu_fragmentation",
    report: PerJob("JobID|User|GPUs|Nodes|GPUs-per-Node|Hours|GPU-Eff|Emails?"),
    mail: PerJob("JobID|User|GPUs|Nodes|GPUs-per-Node|Hours|GPU-Eff"),
    log: PerJob("JobID|Partition|Nodes|GPUs-per-Node|Hours"),
    settings: &[("GPUS-PER-NODE", "gpus_per_node", None)],
    read: |keys| Box::new(Fragmentation { gpus_per_node: keys.needed("gpus_per_node") }),
    ..Kind::USUAL
};

struct Fragmentation {
    gpus_per_node: f64,
}

impl Rule for Fragmentation {
    fn test_job(&self, job: &Run, tests: &mut Tests) -> Option<()> {
        let fewest = (f64::from(job.gpus) / self.gpus_per_node).ceil();
        job.load().map(|_| tests.require("fit on fewer nodes, at gpus_per_node each", fewest < job.nodes.into()))
    }
}
