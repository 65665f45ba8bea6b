//! Device lists from a job's environment: `0,2,3`, or `GPU-` and `MIG-` ids.

use super::fault::{Fault, Flaw, Reading};
use super::{Item, Repeats, Value, Visitor, entries, split_word};
use crate::syntax::amount;

/// Slurm's limit on the devices of one GRES on a node.
const MAX_DEVICES: usize = 1024;

fn is_none(text: &[u8]) -> bool {
    matches!(text, b"NoDevFiles" | b"-1")
}

fn is_uuid(entry: &[u8]) -> bool {
    matches!(entry.strip_prefix(b"GPU-").or(entry.strip_prefix(b"MIG-")).map(split_word), Some(([_, ..], [])))
}

pub(super) fn is_device_list(text: &[u8]) -> bool {
    is_none(text) || entries(text).all(|entry| is_uuid(entry) || indexes(entry).is_some())
}

fn indexes(entry: &[u8]) -> Option<std::ops::RangeInclusive<usize>> {
    let index = |digits| usize::try_from(amount::number(digits)?).ok().filter(|index| *index < MAX_DEVICES);
    match amount::split_digits(entry) {
        (only, []) => Some(index(only)?..=index(only)?),
        (first, [b'-', last @ ..]) => Some(index(first)?..=index(last)?).filter(|range| !range.is_empty()),
        _ => None,
    }
}

/// The number of devices in a list, none of which may be there twice.
pub(super) fn count(text: &[u8]) -> Reading<'_, u64> {
    let (mut seen, mut count) = ([0u64; MAX_DEVICES / 64], 0);
    for (position, entry) in entries(text).enumerate() {
        let repeated = if is_uuid(entry) && position < MAX_DEVICES {
            count += 1;
            entries(text).take(position).any(|earlier| earlier == entry)
        } else {
            indexes(entry).ok_or(Fault::Entry(entry, Flaw::NotADevice))?.any(|index| {
                count += 1;
                seen[index / 64] ^= 1 << (index % 64);
                seen[index / 64] & (1 << (index % 64)) == 0
            })
        };
        if repeated {
            return Err(Fault::Entry(entry, Flaw::RepeatedDevice));
        }
    }
    Ok(count)
}

pub(super) fn read<'a>(text: &'a [u8], visitor: &mut impl Visitor<'a>) -> Reading<'a, Repeats> {
    if !is_none(text) {
        visitor.visit(Item {
            is_gres: true,
            name: b"gpu",
            model: b"",
            value: Value::Count(count(text)?),
            detail: text,
        })?;
    }
    Ok(Repeats::Add)
}
