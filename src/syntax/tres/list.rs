//! TRES lists: `cpu=8,gres/gpu:a100=2,gres/gpu=2`, or by id, `1=8,1001=2`.

use super::fault::{Fault, Flaw, Reading};
use super::{Item, Repeats, TresIds, Value, Visitor, first_entry, ids, split_word};
use crate::syntax::amount;

/// The database's mark for a TRES that has no value.
const UNSET: &[u8] = b"18446744073709551614";

#[inline]
pub(super) fn read<'a>(
    text: &'a [u8],
    ids: Option<&'a TresIds>,
    visitor: &mut impl Visitor<'a>,
) -> Reading<'a, Repeats> {
    let mut entry = text;
    loop {
        let fault = |flaw| Fault::Entry(first_entry(entry), flaw);
        let (name, rest) = split_name(entry, ids).map_err(fault)?;
        let (value, rest) = split_value(rest).ok_or_else(|| fault(Flaw::Value))?;
        if value != UNSET {
            let item = Item {
                is_gres: name.is_gres,
                name: name.name,
                model: name.model,
                value: Value::Text(value),
                detail: b"",
            };
            visitor.visit(item).map_err(|error| match error {
                Fault::Entry(_, flaw) => fault(flaw),
                other => other,
            })?;
        }
        match rest {
            [] => return Ok(Repeats::Breakdown),
            [_comma, next @ ..] => entry = next,
        }
    }
}

#[derive(Clone, Copy)]
struct Name<'a> {
    is_gres: bool,
    name: &'a [u8],
    model: &'a [u8],
}

/// Splits after the `=`. The names in nearly every job are matched whole, without a look at each byte.
#[inline]
fn split_name<'a>(entry: &'a [u8], ids: Option<&'a TresIds>) -> Result<(Name<'a>, &'a [u8]), Flaw> {
    let plain = |name, rest| Ok((Name { is_gres: false, name, model: b"" }, rest));
    if let Some(rest) = entry.strip_prefix(b"cpu=") {
        plain(b"cpu", rest)
    } else if let Some(rest) = entry.strip_prefix(b"mem=") {
        plain(b"mem", rest)
    } else if let Some(rest) = entry.strip_prefix(b"node=") {
        plain(b"node", rest)
    } else if let Some(rest) = entry.strip_prefix(b"billing=") {
        plain(b"billing", rest)
    } else if let Some(rest) = entry.strip_prefix(b"gres/gpu=") {
        Ok((Name { is_gres: true, name: b"gpu", model: b"" }, rest))
    } else if let Some((model @ [_, ..], [b'=', rest @ ..])) = entry.strip_prefix(b"gres/gpu:").map(split_word) {
        Ok((Name { is_gres: true, name: b"gpu", model }, rest))
    } else {
        let equals = first_entry(entry).iter().position(|byte| *byte == b'=').ok_or(Flaw::NotAPair)?;
        let name = match amount::number(&entry[..equals]) {
            Some(id) => ids::name(ids, id).ok_or(Flaw::UnknownId)?,
            None => &entry[..equals],
        };
        Ok((classify(name).ok_or(Flaw::UnknownTres)?, &entry[equals + 1..]))
    }
}

/// Slurm matches TRES names ignoring case.
fn classify(text: &[u8]) -> Option<Name<'_>> {
    let (name, model) = match split_word(text) {
        (name, []) => (name, &[][..]),
        (name, [b':', model @ ..]) if model.split(|byte| *byte == b':').all(is_word) => (name, model),
        _ => return None,
    };
    let Some(slash) = name.iter().position(|byte| *byte == b'/') else {
        let known = ids::FIXED.iter().find(|fixed| fixed.as_bytes().eq_ignore_ascii_case(text))?;
        return Some(Name { is_gres: false, name: known.as_bytes(), model });
    };
    match (&name[..slash], &name[slash + 1..]) {
        (_, []) => None,
        (family, gres) if family.eq_ignore_ascii_case(b"gres") => {
            Some(Name { is_gres: true, name: if gres.eq_ignore_ascii_case(b"gpu") { b"gpu" } else { gres }, model })
        }
        (family, _) => {
            let known = ["bb", "fs", "ic", "license"].iter().any(|known| known.as_bytes().eq_ignore_ascii_case(family));
            known.then_some(Name { is_gres: false, name: text, model: b"" })
        }
    }
}

fn is_word(text: &[u8]) -> bool {
    matches!(split_word(text), ([_, ..], []))
}

/// Splits at the end of a value: `8`, `62.50G` or `1-02:03:04`.
#[inline]
fn split_value(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut rest = text;
    loop {
        rest = match amount::split_digits(rest) {
            ([], _) => return None,
            (_, rest @ ([] | [b',', ..])) => break Some(rest),
            (_, [b'G' | b'M', rest @ ..]) if matches!(rest, [] | [b',', ..]) => break Some(rest),
            (_, [b'.' | b':' | b'-', rest @ ..]) => rest,
            (_, rest) => break amount::multiplier(first_entry(rest)).map(|_| &rest[first_entry(rest).len()..]),
        }
    }
    .map(|rest| text.split_at(text.len() - rest.len()))
}
