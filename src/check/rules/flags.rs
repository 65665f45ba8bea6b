//! `Flags=`.

use super::{Family, Rule};
use crate::check::finding::Findings;
use crate::check::node::{Node, Record};
use crate::syntax::Version;
use crate::syntax::conf::Pair;
use crate::syntax::text::{closest, contains_ignoring_case};

pub(super) const FAMILY: Family =
    Family { title: "Flags", rules: &[FLAGS, FLAG_UNKNOWN], check_files: |_, _| {}, check_node };

const FLAGS: Rule = Rule {
    code: "flags",
    summary: "Flags that contradict each other or the line before.",
    level: "error, from Slurm 21.08",
    effect: "slurmd stops at start.",
    details: "Successive lines of one name need the same flags. A line with none takes those of the line before, and a\n\
              first `gpu` line with none has every `*_env` flag. `no_gpu_env` excludes the other `*_env` flags. Slurm\n\
              21.08 and 22.05 compare only the `*_env` flags.",
    wrong: "Name=gpu File=/dev/nvidia0\nName=gpu File=/dev/nvidia1 Flags=nvidia_gpu_env",
    right: "Name=gpu File=/dev/nvidia0 Flags=nvidia_gpu_env\nName=gpu File=/dev/nvidia1",
};

const FLAG_UNKNOWN: Rule = Rule {
    code: "flag-unknown",
    summary: "A flag that this Slurm does not know.",
    level: "warning",
    effect: "Slurm ignores the word without a message.",
    details: "From 23.02 to 25.11, any `Flags` on a `gpu` line also removes the default `*_env` flags, so a misspelt\n\
              one leaves jobs with no `CUDA_VISIBLE_DEVICES`.",
    wrong: "Name=gpu File=/dev/nvidia0 Flags=nvidia_env",
    right: "Name=gpu File=/dev/nvidia0 Flags=nvidia_gpu_env",
};

/// A set of flags has one bit for each row.
const KNOWN: [(&str, Version); 10] = [
    ("nvidia_gpu_env", Version::V21_08),
    ("amd_gpu_env", Version::V21_08),
    ("opencl_env", Version::V21_08),
    ("intel_gpu_env", Version::V22_05),
    ("no_gpu_env", Version::V21_08),
    ("one_sharing", Version::V22_05),
    ("all_sharing", Version::V22_05),
    ("CountOnly", Version::V20_02),
    ("explicit", Version::V23_02),
    ("env_uuid", Version::V26_05),
];
const VENDOR_ENV: u32 = 0b1111;
const NO_ENV: u32 = 1 << 4;
const ONE_SHARING: u32 = 1 << 5;
const ALL_SHARING: u32 = 1 << 6;
/// What a `gpu` line has by default. No written set equals it.
const DEFAULT_ENV: u32 = 1 << 31;

fn bits(value: &str, version: Version) -> u32 {
    let rows =
        KNOWN.iter().zip(0..).filter(|((word, since), _)| version >= *since && contains_ignoring_case(value, word));
    rows.map(|(_, row)| 1 << row).sum()
}

/// The flags that Slurm holds against the line before. `None` if it leaves the line to its defaults.
fn compared(record: &Record, version: Version) -> Option<u32> {
    let mut flags = bits(record.flags?.value, version);
    if record.is("mps") && flags & ALL_SHARING == 0 {
        flags |= ONE_SHARING;
    }
    let env = Some(flags & (VENDOR_ENV | NO_ENV)).filter(|env| *env != 0);
    match version {
        _ if version < Version::V23_02 => env,
        _ if version < Version::V26_05 => Some(flags & !ALL_SHARING),
        _ => env.map(|_| flags & !ALL_SHARING),
    }
}

fn check_node<'a>(node: &Node<'a>, findings: &mut Findings<'a>) {
    let mut previous: Option<(&Record, u32)> = None;
    for record in &node.records {
        record.flags.into_iter().for_each(|pair| unknown_flags(node, record, pair, findings));
        let before = previous.filter(|(before, _)| before.name.value == record.name.value);
        match (record.flags, compared(record, node.version)) {
            (Some(pair), Some(flags)) => {
                if flags & NO_ENV != 0 && flags & VENDOR_ENV != 0 {
                    let kept: Vec<_> = pair.items().filter(|item| bits(item, node.version) != NO_ENV).collect();
                    let message = "no_gpu_env excludes the other *_env flags";
                    findings.error(&FLAGS, message).at_pair(pair, pair.with_value(&kept.join(",")));
                } else if let Some((before, _)) = before.filter(|(_, known)| *known != flags) {
                    conflict(before, pair, findings);
                    continue;
                }
                previous = Some((record, flags));
            }
            (None, _) if before.is_some_and(|(_, flags)| flags != 0) => {}
            _ if record.is("gpu") => previous = Some((record, DEFAULT_ENV)),
            _ => {}
        }
    }
}

fn conflict<'a>(before: &Record<'a>, pair: Pair<'a>, findings: &mut Findings<'a>) {
    let (theirs, fix) = match before.flags {
        Some(theirs) => (theirs.text, pair.with_value(theirs.value)),
        None => ("the default flags", pair.removed()),
    };
    let message = format!("these flags differ from those of the {} line before, which has {theirs}", before.name.value);
    findings.error(&FLAGS, message).at_pair(pair, fix).advice("Or put these flags on the first such line.");
}

fn unknown_flags<'a>(node: &Node<'a>, record: &Record<'a>, pair: Pair<'a>, findings: &mut Findings<'a>) {
    let version = node.version;
    let Some(unknown) = pair.items().find(|item| bits(item, version) == 0).filter(|_| version <= Version::NEWEST)
    else {
        return;
    };
    let too_new =
        |item: &str| KNOWN.iter().find(|(word, since)| version < *since && contains_ignoring_case(item, word));
    let meant = |item: &str| {
        let known = KNOWN.iter().filter(|(_, since)| version >= *since).map(|(word, _)| *word);
        closest(item, known).filter(|_| too_new(item).is_none())
    };
    let mended: Vec<_> =
        pair.items().filter_map(|item| if bits(item, version) == 0 { meant(item) } else { Some(item) }).collect();
    let message = match (too_new(unknown), meant(unknown)) {
        (Some((word, since)), _) => format!("the flag {word} needs Slurm {since}, and this is {version}"),
        (None, Some(word)) => format!("unknown flag {unknown}; did you mean {word}?"),
        (None, None) => format!("unknown flag {unknown}"),
    };
    let fix = if mended.is_empty() { pair.removed() } else { pair.with_value(&mended.join(",")) };
    let draft = findings.warning(&FLAG_UNKNOWN, message).at(pair.line, unknown, fix);
    if record.is("gpu") && compared(record, version).is_some_and(|flags| flags & (VENDOR_ENV | NO_ENV) == 0) {
        draft.effect("Slurm ignores the word and drops the default flags: jobs get no CUDA_VISIBLE_DEVICES.");
    }
}
