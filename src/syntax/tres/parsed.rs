//! A string's entries as owned values, with their units.

use std::collections::BTreeMap;

use serde::Serialize;

use super::fault::{Fault, Flaw, Reading};
use super::{Item, Refusal, Repeats, Syntax, Tally, TresIds, Value, Visitor};
use crate::Result;
use crate::syntax::amount;

/// Everything that a TRES, GRES or device string says.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tres {
    pub gpus: u64,
    /// GPUs by type, in lower case as in Slurm's accounting.
    pub types: BTreeMap<String, u64>,
    /// GPUs whose type the string does not give.
    pub untyped: u64,
    pub shards: u64,
    pub mps: u64,
    /// In the string's order. Typed and untyped entries can overlap, so use the totals above to count.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// The TRES name in every grammar: `cpu`, `gres/gpu`, `license/matlab`.
    pub name: String,
    #[serde(rename = "type")]
    pub model: Option<String>,
    /// In `unit`, to the nearest whole number.
    pub value: u64,
    pub unit: Unit,
    /// What a node's GRES has in brackets, such as `IDX:0,2-3`, or the devices of a device list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Count,
    Bytes,
    Seconds,
    Joules,
    Percent,
}

impl Tres {
    pub fn parse(text: impl AsRef<[u8]>, syntax: Syntax) -> Result<Self> {
        Self::parse_with_ids(text, syntax, None)
    }

    /// Also reads the database's numeric lists, such as `1=8,1001=2`.
    pub fn parse_with_ids(text: impl AsRef<[u8]>, syntax: Syntax, ids: Option<&TresIds>) -> Result<Self> {
        let (text, mut items) = (text.as_ref(), Vec::new());
        let parsed = super::read(text, syntax, ids, &mut items).and_then(|repeats| Self::new(&items, repeats));
        Ok(parsed.map_err(|fault| Refusal { text, fault })?)
    }

    fn new<'a>(items: &[Item<'a>], repeats: Repeats) -> Reading<'a, Self> {
        let mut tres = Self::default();
        for (name, total) in [("gpu", &mut tres.gpus), ("shard", &mut tres.shards), ("mps", &mut tres.mps)] {
            let mut tally = Tally::new();
            let mut named = items.iter().filter(|item| item.is_gres && item.name.eq_ignore_ascii_case(name.as_bytes()));
            named.try_for_each(|item| tally.add(*item))?;
            *total = tally.total(repeats)?;
            let typed =
                tally.by_type(repeats).filter(|(model, count)| name == "gpu" && !model.is_empty() && *count > 0);
            for (model, count) in typed {
                *tres.types.entry(owned(model).to_ascii_lowercase()).or_default() += count;
            }
        }
        tres.untyped = tres.gpus - tres.types.values().sum::<u64>();
        let is_usage = items.iter().any(|item| matches!(item.value, Value::Text(text) if text.contains(&b':')));
        tres.entries = items.iter().map(|item| Entry::new(item, is_usage)).collect::<Reading<_>>()?;
        Ok(tres)
    }
}

impl<'a> Visitor<'a> for Vec<Item<'a>> {
    fn visit(&mut self, item: Item<'a>) -> Reading<'a, ()> {
        self.push(item);
        Ok(())
    }

    fn clear(&mut self) {
        Vec::clear(self);
    }
}

fn owned(text: &[u8]) -> String {
    String::from_utf8_lossy(text).into_owned()
}

impl Entry {
    fn new<'a>(item: &Item<'a>, is_usage: bool) -> Reading<'a, Self> {
        let name =
            if item.is_gres { ["gres/", &String::from_utf8_lossy(item.name)].concat() } else { owned(item.name) };
        let sized_in_megabytes = matches!(&*name, "mem" | "gres/gpumem") || name.starts_with("bb/");
        let unit = match &*name {
            "energy" => Unit::Joules,
            "gres/gpuutil" => Unit::Percent,
            _ if sized_in_megabytes || name == "vmem" || name.starts_with("fs/") || name.starts_with("ic/") => {
                Unit::Bytes
            }
            _ => Unit::Count,
        };
        // A size with no suffix is in MB in an allocation, and in bytes in the usage fields.
        let plain_scale = if sized_in_megabytes && !is_usage { 1 << 20 } else { 1 };
        let (value, unit) = match item.value {
            Value::Count(count) => (count, unit),
            Value::Text(text) => {
                let value = if text.contains(&b':') {
                    seconds(text).zip(Some(Unit::Seconds))
                } else {
                    scaled(text, plain_scale).zip(Some(unit))
                };
                value.ok_or(Fault::Entry(text, Flaw::Count))?
            }
        };
        let present = |text: &[u8]| (!text.is_empty()).then(|| owned(text));
        Ok(Self { name, model: present(item.model), value, unit, detail: present(item.detail) })
    }
}

/// `62.50G`, to the nearest whole number.
fn scaled(text: &[u8], plain_scale: u64) -> Option<u64> {
    let (whole, rest) = amount::split_digits(text);
    let (decimals, suffix) = rest.strip_prefix(b".").map_or((&b"0"[..], rest), amount::split_digits);
    let scale = u128::from(if suffix.is_empty() { plain_scale } else { amount::multiplier(suffix)? });
    let decimals = &decimals[..decimals.len().min(18)];
    let divisor = 10u128.pow(decimals.len() as u32);
    let fraction = (u128::from(amount::number(decimals)?) * scale + divisor / 2) / divisor;
    (u128::from(amount::number(whole)?) * scale + fraction).try_into().ok()
}

/// `[DAYS-][HOURS:]MINUTES:SECONDS[.FRACTION]`.
fn seconds(text: &[u8]) -> Option<u64> {
    let mut fields = text.rsplit(|byte| matches!(byte, b':' | b'-'));
    let seconds = scaled(fields.next()?, 1)?;
    let mut units = [60, 3600, 86400].into_iter();
    fields.try_fold(seconds, |sum, field| sum.checked_add(amount::number(field)?.checked_mul(units.next()?)?))
}
