//! The sockets, cores and threads on a node's line.

use super::{Family, Rule};
use crate::check::finding::Findings;
use crate::check::node::Node;
use crate::slurm::conf::Shape;

pub(super) const FAMILY: Family =
    Family { title: "The node's line", rules: &[NODE_TOPOLOGY], check_files: |_, _| {}, check_node };

const NODE_TOPOLOGY: Rule = Rule {
    code: "node-topology",
    summary: "The node's line in slurm.conf does not describe its CPUs.",
    level: "error",
    effect: "The node drains: Low socket*core*thread count.",
    details: "A node may declare fewer CPUs than it has, but not more, unless `SlurmdParameters` has `config_overrides`.\n\
              `CPUs=N` alone makes each thread a socket, and `Cores` in gres.conf then counts threads.",
    wrong: "NodeName=gpu01 CPUs=64 Gres=gpu:4",
    right: "NodeName=gpu01 Sockets=2 CoresPerSocket=16 ThreadsPerCore=2 Gres=gpu:4",
};

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let Some((definition, geometry)) = node.definition.zip(node.geometry.as_ref()) else { return };
    let Some(real) = geometry.layout.as_ref().filter(|_| node.hardware.cpus.is_some()).map(Shape::from) else { return };
    let declared = definition.shape;
    if declared.cpus > real.cpus || declared.threads() > real.cpus {
        if !node.parameters.config_overrides {
            let message = format!("slurm.conf declares {} CPUs, but the node has {}", declared.threads(), real.cpus);
            node.declare_shape(findings.error(&NODE_TOPOLOGY, message), real);
        }
    } else if geometry.counts_threads && node.merge.gpus.iter().any(|slot| !slot.is_detected && node.is_misread(slot)) {
        let draft = findings
            .error(&NODE_TOPOLOGY, "CPUs= alone makes each thread a socket, so Cores= in gres.conf counts threads");
        node.declare_shape(draft.effect("The node looks healthy, and jobs are bound to the wrong CPUs."), real);
    }
}
