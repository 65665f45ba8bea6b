//! What an allocation holds of GPUs and their shares, type by type. Allocates nothing.

use super::fault::Reading;
use super::{Item, Refusal, Syntax, Tally, Visitor, usual};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Whole,
    Mig,
    Shard,
    Mps,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Holding<'a> {
    pub kind: Kind,
    /// Empty for those whose type is not accounted.
    pub model: &'a [u8],
    pub count: u64,
}

/// Whether a type names a MIG profile, such as `3g.40gb`.
pub fn is_mig_type(model: impl AsRef<[u8]>) -> bool {
    model.as_ref().windows(4).any(|part| matches!(part, [b'0'..=b'9', b'g' | b'G', b'.', b'0'..=b'9']))
}

impl Holding<'_> {
    /// `a100`, `gpu` for no type, `shard`, or `shard:l40s`.
    pub fn write_name(&self, name: &mut Vec<u8>) {
        let family: &[u8] = match self.kind {
            Kind::Shard => b"shard",
            Kind::Mps => b"mps",
            _ if self.model.is_empty() => b"gpu",
            _ => b"",
        };
        name.extend(family);
        name.extend((!family.is_empty() && !self.model.is_empty()).then_some(b':'));
        name.extend(self.model.iter().map(u8::to_ascii_lowercase));
    }
}

const FAMILIES: [(&[u8], Kind); 3] = [(b"gpu", Kind::Whole), (b"shard", Kind::Shard), (b"mps", Kind::Mps)];

struct Tallies<'a>([Tally<'a>; 3]);

impl<'a> Visitor<'a> for Tallies<'a> {
    fn visit(&mut self, item: Item<'a>) -> Reading<'a, ()> {
        let family = FAMILIES.iter().position(|(name, _)| item.is_gres && item.name == *name);
        family.map_or(Ok(()), |family| self.0[family].add(item))
    }

    fn clear(&mut self) {
        self.0.iter_mut().for_each(Visitor::clear);
    }
}

/// Gives each GPU and each share once: the untyped entry of a TRES list stands for what the typed ones leave.
#[inline(always)]
pub fn for_each_holding<'a>(text: &'a [u8], syntax: Syntax, mut visit: impl FnMut(Holding<'a>)) -> Result<()> {
    let mut hold = |kind, model: &'a [u8], count| {
        if count > 0 {
            visit(Holding {
                kind: if kind == Kind::Whole && is_mig_type(model) { Kind::Mig } else { kind },
                model,
                count,
            });
        }
    };
    match usual::list(text).filter(|list| !list.has_shards && syntax == Syntax::Tres) {
        Some(list) => hold(Kind::Whole, list.model, list.gpus),
        None => by_grammar(text, syntax, &mut hold).map_err(|fault| Refusal { text, fault })?,
    }
    Ok(())
}

#[inline(never)]
fn by_grammar<'a>(text: &'a [u8], syntax: Syntax, hold: &mut dyn FnMut(Kind, &'a [u8], u64)) -> Reading<'a, ()> {
    let mut tallies = Tallies([Tally::new(), Tally::new(), Tally::new()]);
    let repeats = super::read(text, syntax, None, &mut tallies)?;
    for (tally, (_, kind)) in tallies.0.iter().zip(FAMILIES) {
        let mut untyped = tally.total(repeats)?;
        for (model, count) in tally.by_type(repeats).filter(|(model, _)| !model.is_empty()) {
            hold(kind, model, count);
            untyped -= count;
        }
        hold(kind, b"", untyped);
    }
    Ok(())
}
