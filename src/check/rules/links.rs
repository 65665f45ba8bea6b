//! `Links=`.

use super::{Family, Rule};
use crate::check::finding::Findings;
use crate::check::node::{Detector, Node};
use crate::syntax::text::plural;

pub(super) const FAMILY: Family = Family { title: "Links", rules: &[LINKS], check_files: |_, _| {}, check_node };

const LINKS: Rule = Rule {
    code: "links",
    summary: "Links is not one number for each of the node's GPUs.",
    level: "error with too many numbers; otherwise warning",
    effect: "Slurm places multi-GPU jobs without the right link counts.",
    details: "Each GPU needs a line of its own, with its number of links to every GPU in the node's order, and -1 for\n\
              itself. `AutoDetect=nvml` fills it in, and drops a GPU for which a written value differs.",
    wrong: "Name=gpu File=/dev/nvidia[0-1] Links=-1,2",
    right: "Name=gpu File=/dev/nvidia0 Links=-1,2\nName=gpu File=/dev/nvidia1 Links=2,-1",
};

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    for (index, record) in node.records.iter().enumerate().filter(|(index, _)| node.merge.uses(node, *index)) {
        let Some(pair) = record.links else { continue };
        let total = match node.definition {
            Some(_) => node.declared_count(record.name.value),
            None => {
                node.records_of(record.name.value).map(|(_, record)| record.size(false)).fold(0, u64::saturating_add)
            }
        };
        let numbers: Option<Vec<_>> =
            pair.items().map(|item| item.parse::<i32>().ok().filter(|links| (-2..=1023).contains(links))).collect();
        let is_valid = numbers.is_some_and(|numbers| numbers.iter().filter(|links| **links == -1).count() == 1);
        let written = pair.value.split(',').count() as u64;
        let counts =
            format!("Links has {}, but the node has {total} of {}", plural(written, "number"), record.name.value);
        let is_compared = node.detector() == Some(Detector::Nvml) && node.slots_of(index).any(|slot| slot.is_detected);
        let draft = if !is_valid {
            findings
                .warning(&LINKS, "Links needs numbers from -2 to 1023, with exactly one -1")
                .effect("slurmd logs an error, and drops Links.")
        } else if !node.is_readable || record.files.is_empty() {
            continue;
        } else if is_compared && (written != total || record.size(false) > 1) {
            findings
                .error(&LINKS, "Links differs from what NVML reports")
                .effect("slurmd drops the GPU, and the node drains.")
        } else if written > total {
            let is_read =
                node.records_of(record.name.value).any(|(_, record)| record.cores_pair().or(record.model).is_some());
            findings.error(&LINKS, counts).effect(match is_read {
                true => "The node drains: Invalid GRES Links value.",
                false => "Slurm ignores Links while no line has Cores or a Type, and then rejects the node.",
            })
        } else if written < total {
            findings.warning(&LINKS, counts)
        } else if record.size(false) > 1 {
            findings.warning(&LINKS, format!("one Links list is given to {}", plural(record.size(false), "device")))
        } else {
            continue;
        };
        draft.at_pair(pair, pair.removed()).advice("`nvidia-smi topo -m` shows the links: NV4 stands for 4.");
    }
}
