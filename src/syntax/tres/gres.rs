//! Requests (`gres/gpu:a100=2`, `a100:2`) and a node's GRES (`gpu:a100:3(IDX:0,2-3)`).

use super::fault::{Fault, Flaw, Reading};
use super::{Item, Repeats, Value, Visitor, devices, entries, first_entry, split_word};
use crate::syntax::amount;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Request,
    Node,
}

/// Names that cannot be taken for the GPU type of a `--gpus` value.
#[inline]
fn is_well_known(name: &[u8]) -> bool {
    matches!(name, b"gpu" | b"shard" | b"mps" | b"nic" | b"mic" | b"cpu") || name.eq_ignore_ascii_case(b"gpu")
}

#[inline]
fn strip_gres_prefix(entry: &[u8]) -> Option<&[u8]> {
    entry.strip_prefix(b"gres/").or_else(|| entry.strip_prefix(b"gres:"))
}

/// False for the value of `--gpus`, which leaves the name out.
pub(super) fn names_its_gres(text: &[u8]) -> bool {
    entries(text).any(|entry| {
        strip_gres_prefix(entry).is_some()
            || is_well_known(split_word(entry).0)
            || entry.contains(&b'=')
            || entry.iter().filter(|byte| **byte == b':').count() > 1
    })
}

pub(super) fn has_only_counted_gres(text: &[u8]) -> bool {
    entries(text).all(|entry| {
        let last_field = entry.rsplit(|byte| matches!(byte, b':' | b'=')).next();
        strip_gres_prefix(entry).is_some() && last_field.and_then(amount::count).is_some()
    })
}

/// Reads the value of `--gpus` and its like: `[TYPE:]COUNT` or `TYPE`.
pub(super) fn read_gpus_option<'a>(text: &'a [u8], visitor: &mut impl Visitor<'a>) -> Reading<'a, Repeats> {
    for entry in entries(text) {
        let (first, last) = match split_word(entry) {
            (only @ [_, ..], []) => (None, only),
            (first @ [_, ..], [b':', last @ ..]) => (Some(first), last),
            _ => return Err(Fault::Entry(entry, Flaw::NotGres)),
        };
        let (model, count) = type_and_count(first, Some(last)).ok_or(Fault::Entry(entry, Flaw::Count))?;
        visitor.visit(Item {
            is_gres: true,
            name: b"gpu",
            model,
            value: Value::Count(count.unwrap_or(1)),
            detail: b"",
        })?;
    }
    Ok(Repeats::Replace)
}

/// Reads a comma list of GRES. With no `place`, the marks that only one grammar has decide which it is.
#[inline]
pub(super) fn read<'a>(
    text: &'a [u8],
    mut place: Option<Place>,
    visitor: &mut impl Visitor<'a>,
) -> Reading<'a, Repeats> {
    let (mut entry, mut surely_named) = (text, false);
    loop {
        let fields = Fields::split(entry)?;
        let fault = |flaw| Fault::Entry(&entry[..entry.len() - fields.rest.len()], flaw);
        if fields.mark.is_some_and(|mark| mark != *place.get_or_insert(mark)) {
            return Err(fault(Flaw::NotGres));
        }
        surely_named |= is_well_known(fields.name) || fields.first.is_some();
        visitor.visit(fields.item().map_err(fault)?)?;
        match fields.rest {
            [_comma, next @ ..] => entry = next,
            [] if b"gres/gp".starts_with(entry) || b"gres:gp".starts_with(entry) || entry == b"gp" => {
                return Err(Fault::Cut);
            }
            [] => break,
        }
    }
    match place {
        Some(Place::Request) => Ok(Repeats::Replace),
        Some(Place::Node) => Ok(Repeats::Add),
        None if surely_named => Ok(Repeats::Unknown),
        None => Err(Fault::NameOrType),
    }
}

/// `[gres/]NAME[:FIRST][:no_consume][:LAST][(DETAIL)]`, and the rest of the list.
struct Fields<'a> {
    name: &'a [u8],
    first: Option<&'a [u8]>,
    last: Option<&'a [u8]>,
    /// Whether `=` stands before the last field, which makes it a count.
    assigned: bool,
    detail: &'a [u8],
    /// The one grammar that allows this entry, if the other does not.
    mark: Option<Place>,
    rest: &'a [u8],
}

impl<'a> Fields<'a> {
    #[inline]
    fn split(entry: &'a [u8]) -> Reading<'a, Self> {
        let malformed = || Fault::Entry(first_entry(entry), Flaw::NotGres);
        let unprefixed = strip_gres_prefix(entry);
        let (name, rest) = split_word(unprefixed.unwrap_or(entry));
        let mark = unprefixed.map(|_| Place::Request);
        let mut fields = Self { name, first: None, last: None, assigned: false, detail: b"", mark, rest };
        while let ([separator @ (b':' | b'='), after @ ..], false) = (fields.rest, fields.assigned) {
            let (field, rest) = match after.strip_prefix(b"(null)") {
                Some(rest) => (None, rest),
                None => match split_word(after) {
                    ([], _) => return Err(malformed()),
                    (b"no_consume", rest) => (None, rest),
                    (field, rest) => (Some(field), rest),
                },
            };
            fields.rest = rest;
            fields.assigned = *separator == b'=';
            match field {
                None => fields.mark = Some(Place::Node),
                Some(_) if fields.first.is_some() => return Err(malformed()),
                Some(_) => (fields.first, fields.last) = (fields.last, field),
            }
        }
        if fields.assigned {
            fields.mark = Some(Place::Request);
            if fields.last.is_none() || !(unprefixed.is_some() || is_well_known(name) || name.contains(&b'/')) {
                return Err(malformed());
            }
        } else if let [b'(', opened @ ..] = fields.rest {
            let close = opened.iter().position(|byte| *byte == b')').ok_or(Fault::Cut)?;
            (fields.detail, fields.rest, fields.mark) = (&opened[..close], &opened[close + 1..], Some(Place::Node));
        }
        let is_name = name.first().is_some_and(u8::is_ascii_alphanumeric);
        if is_name && matches!(fields.rest, [] | [b',', ..]) { Ok(fields) } else { Err(malformed()) }
    }

    #[inline]
    fn item(&self) -> Result<Item<'a>, Flaw> {
        if self.name != b"gpu"
            && (self.name.eq_ignore_ascii_case(b"gpu") || self.name.eq_ignore_ascii_case(b"gres/gpu"))
        {
            return Err(Flaw::NameCase);
        }
        let (model, count) = type_and_count(self.first, self.last).ok_or(Flaw::Count)?;
        let count = match count {
            Some(count) => count,
            None if self.assigned => return Err(Flaw::Count),
            None => count_in_detail(self.detail).ok_or(Flaw::Count)?,
        };
        let is_gres = self.name != b"cpu" && !self.name.contains(&b'/');
        Ok(Item { is_gres, name: self.name, model, value: Value::Count(count), detail: self.detail })
    }
}

/// A lone field is a count if it reads as one. Otherwise it is a type, unless it is a failed number such as `1.5`.
#[inline]
fn type_and_count<'a>(first: Option<&'a [u8]>, last: Option<&'a [u8]>) -> Option<(&'a [u8], Option<u64>)> {
    let Some(last) = last else { return Some((b"", None)) };
    match (first, amount::count(last)) {
        (first, Some(count)) => Some((first.unwrap_or_default(), Some(count))),
        (Some(_), None) => None,
        (None, None) => {
            let overflows =
                matches!(amount::split_digits(last), ([_, ..], suffix) if amount::multiplier(suffix).is_some());
            (last.iter().any(u8::is_ascii_alphabetic) && !overflows).then_some((last, None))
        }
    }
}

/// `scontrol -d show job` can give the count as `CNT:4`, or as indexes alone.
fn count_in_detail(detail: &[u8]) -> Option<u64> {
    match (detail.strip_prefix(b"CNT:"), detail.strip_prefix(b"IDX:")) {
        (Some(count), _) => amount::count(count),
        (_, Some(b"N/A" | b"")) => Some(0),
        (_, Some(indexes)) => devices::count(indexes).ok(),
        _ => Some(1),
    }
}
