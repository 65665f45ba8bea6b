//! Records and `Gres=` entries that contradict themselves or one another.

use indexmap::IndexMap;

use super::{Family, Rule};
use crate::check::finding::Findings;
use crate::check::node::{Node, Record};
use crate::slurm::conf::Declared;
use crate::syntax::amount;
use crate::syntax::text::plural;

pub(super) const FAMILY: Family = Family {
    title: "Records",
    rules: &[COUNT_SYNTAX, COUNT_VS_FILE, MIXED_RECORDS, MULTIPLE_FILES],
    check_files: |_, _| {},
    check_node,
};

const COUNT_SYNTAX: Rule = Rule {
    code: "count-syntax",
    summary: "A count that Slurm cannot read.",
    level: "error",
    effect: "slurmd stops at start.",
    details: "A count is a whole number with an optional suffix: `K`, `M`, `G`, `T`, `P` and `KiB` to `PiB` are powers\n\
              of 1024, and `KB` to `PB` are powers of 1000. In `Gres=`, a last field that starts with a digit is the\n\
              count, so a type such as `2080ti` needs a count after it. There Slurm only logs the fault, and the node\n\
              has no usable GPU.",
    wrong: "NodeName=gpu01 Gres=gpu:2080ti",
    right: "NodeName=gpu01 Gres=gpu:2080ti:1",
};

pub(super) const COUNT_VS_FILE: Rule = Rule {
    code: "count-vs-file",
    summary: "Count differs from the number of device files.",
    level: "error",
    effect: "slurmd stops at start.",
    details: "Each file is one device, and all of `MultipleFiles` is one. Leave `Count` out, except for `mps` and\n\
              `shard`, where it is the number of shares.",
    wrong: "Name=gpu File=/dev/nvidia0 Count=4",
    right: "Name=gpu File=/dev/nvidia[0-3]",
};

pub(super) const MIXED_RECORDS: Rule = Rule {
    code: "mixed-records",
    summary: "Only some records of a name have a Type or a File.",
    level: "error",
    effect: "slurmd stops at start.",
    details: "A node's records of one name all have a `Type` or none has, and likewise for `File` and for the\n\
              entries of `Gres=`. With neither, there can be only one record. A line with no `NodeName=` is a record\n\
              of every node.",
    wrong: "Name=gpu Type=a100 File=/dev/nvidia0\nName=gpu File=/dev/nvidia1",
    right: "Name=gpu Type=a100 File=/dev/nvidia0\nName=gpu Type=a100 File=/dev/nvidia1",
};

const MULTIPLE_FILES: Rule = Rule {
    code: "multiple-files",
    summary: "MultipleFiles with one file, or beside File.",
    level: "error",
    effect: "slurmd stops at start.",
    details: "`MultipleFiles` lists two or more files that together open one device, such as a MIG instance.",
    wrong: "Name=gpu MultipleFiles=/dev/nvidia0",
    right: "Name=gpu File=/dev/nvidia0",
};

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let mut by_name: IndexMap<_, Vec<_>> = IndexMap::new();
    for record in &node.records {
        count(node, record, findings);
        multiple_files(record, findings);
        by_name.entry(record.name.value.to_ascii_lowercase()).or_default().push(record);
    }
    by_name.values().for_each(|records| mixed_records(node, records, findings));
    declared(node, findings);
}

fn count<'a>(node: &Node<'a>, record: &Record<'a>, findings: &mut Findings<'a>) {
    let Some(pair) = record.count else { return };
    let devices = record.devices().count() as u64;
    let is_counted_by_files = devices > 0 && !node.cluster.is_shared(record.name.value);
    match record.written_count().flatten() {
        None => {
            let digits = &pair.value[..amount::split_digits(pair.value.as_bytes()).0.len().min(18)];
            let fix = if is_counted_by_files || digits.is_empty() { pair.removed() } else { pair.with_value(digits) };
            let message = format!("{} is not a whole number with an optional K, M, G, T or P", pair.value);
            findings.error(&COUNT_SYNTAX, message).at_pair(pair, fix);
        }
        Some(count) if is_counted_by_files && count != devices => {
            // Where the count is the declared one, it is the list that is short.
            let is_meant = record.is("gpu") && count <= 64 && count > devices && node.declared_count("gpu") == count;
            let fix = match record.file.filter(|_| is_meant && record.files[0] == "/dev/nvidia0") {
                Some(file) if node.records_of("gpu").count() == 1 => {
                    file.with_value(&format!("/dev/nvidia[0-{}]", count - 1))
                }
                _ => pair.removed(),
            };
            let message = format!("Count is {count}, but the line lists {}", plural(devices, "device"));
            findings.error(&COUNT_VS_FILE, message).at_pair(pair, fix);
        }
        Some(_) => {}
    }
}

fn multiple_files<'a>(record: &Record<'a>, findings: &mut Findings<'a>) {
    match (record.multiple_files, record.file) {
        (Some(_), Some(file)) => {
            findings.error(&MULTIPLE_FILES, "File and MultipleFiles exclude each other").at_pair(file, file.removed());
        }
        (Some(pair), None) if record.files.len() == 1 => {
            let fix = record.line.rewritten(&[(pair.key, "File")]);
            findings.error(&MULTIPLE_FILES, "MultipleFiles has only one file").at_pair(pair, fix);
        }
        _ => {}
    }
}

fn mixed_records<'a>(node: &Node<'a>, records: &[&Record<'a>], findings: &mut Findings<'a>) {
    let name = records[0].name.value;
    let model = records.iter().find_map(|record| record.type_name());
    let has_files = records.iter().any(|record| record.file_pair().is_some());
    for (position, record) in records.iter().enumerate() {
        let (message, fix) = if has_files && record.file_pair().is_none() {
            (format!("this {name} record has no File, but others of the node have"), String::new())
        } else if let Some(model) = model.filter(|_| record.model.is_none()) {
            let unmet = node.merge.claims.iter().find(|claim| claim.entry.is(name) && claim.missing > 0);
            let message = format!("this {name} record has no Type, but others of the node have");
            (message, record.with_type(unmet.and_then(|claim| claim.entry.model).unwrap_or(model)))
        } else if position > 0 && !has_files && model.is_none() {
            (format!("a second {name} record needs a Type or a File, on both"), String::new())
        } else {
            continue;
        };
        findings.error(&MIXED_RECORDS, message).at_pair(record.name, fix);
    }
}

fn declared<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let Some(gres) = node.definition.and_then(|definition| definition.gres) else { return };
    for entry in &node.declared {
        let replaced = |new: String| gres.line.rewritten(&[(entry.text, &new)]);
        let is_typed_sibling =
            |other: &&Declared| other.is(entry.name) && other.model.is_some() && other.count.is_some();
        if entry.count.is_none() {
            let model = entry.model.or(entry.text.split(':').nth(1)).unwrap_or_default();
            let typed = node.records_of(entry.name).filter(|(_, record)| record.type_name() == Some(model));
            let listed = typed.map(|(_, record)| record.size(false)).fold(0, u64::saturating_add);
            let message = format!(
                "{} is not NAME[:TYPE][:COUNT], where a last field that starts with a digit is the count",
                entry.text
            );
            findings
                .error(&COUNT_SYNTAX, message)
                .at(gres.line, entry.text, replaced(format!("{}:{model}:{}", entry.name, listed.max(1))))
                .effect("Slurm logs an error, and no job can get this GRES.");
        } else if let Some(typed) = node.declared.iter().find(is_typed_sibling).filter(|_| entry.model.is_none()) {
            let is_undeclared = |model: &&str| node.declared.iter().all(|other| other.model != Some(model));
            let spare = node.records_of(entry.name).filter_map(|(_, record)| record.type_name()).find(is_undeclared);
            let (model, count) = (spare.or(typed.model).unwrap_or_default(), entry.count.unwrap_or(1));
            let message = format!("Gres= has {} both with and without a type", entry.name);
            let fix = replaced(format!("{}:{model}:{count}", entry.name));
            findings.error(&MIXED_RECORDS, message).at(gres.line, entry.text, fix);
        }
    }
}
