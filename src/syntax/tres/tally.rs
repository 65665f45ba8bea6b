//! The one place where entries become a total.

use arrayvec::ArrayVec;

use super::fault::{Fault, Flaw, Reading};
use super::{Item, Value, Visitor};
use crate::syntax::amount;

pub(super) const MAX_TYPES: usize = 100;

/// How a grammar relates the entries of one GRES.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repeats {
    /// A TRES list: the untyped entry is the total, which the typed ones break down.
    Breakdown,
    /// A request: the last entry of a type wins.
    Replace,
    /// A node's GRES or a device list: every entry counts.
    Add,
    /// A request or a node's GRES: there is an answer only if both give the same.
    Unknown,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    sum: u64,
    last: u64,
}

/// The entries of one GRES, by type. An untyped entry has the empty type.
pub(super) struct Tally<'a> {
    types: ArrayVec<(&'a [u8], Counts), MAX_TYPES>,
    repeated: bool,
}

impl<'a> Tally<'a> {
    #[inline]
    pub fn new() -> Self {
        Self { types: ArrayVec::new(), repeated: false }
    }

    #[inline]
    pub fn add(&mut self, item: Item<'a>) -> Reading<'a, ()> {
        let count = match item.value {
            Value::Count(count) => count,
            Value::Text(text) => amount::count(text).ok_or(Fault::Entry(text, Flaw::Count))?,
        };
        // Slurm matches a type to its TRES ignoring case.
        if let Some((_, known)) = self.types.iter_mut().find(|(model, _)| model.eq_ignore_ascii_case(item.model)) {
            *known = Counts { sum: known.sum.checked_add(count).ok_or(Fault::TooLarge)?, last: count };
            self.repeated = true;
            return Ok(());
        }
        self.types.try_push((item.model, Counts { sum: count, last: count })).map_err(|_| Fault::TooManyTypes)
    }

    #[inline]
    pub fn by_type(&self, repeats: Repeats) -> impl Iterator<Item = (&'a [u8], u64)> {
        let pick = move |counts: &Counts| if repeats == Repeats::Replace { counts.last } else { counts.sum };
        self.types.iter().map(move |(model, counts)| (*model, pick(counts)))
    }

    #[inline]
    pub fn total(&self, repeats: Repeats) -> Reading<'a, u64> {
        let (mut typed, mut untyped) = (0u64, None);
        for (model, count) in self.by_type(repeats) {
            match model {
                [] => untyped = Some(count),
                _ => typed = typed.checked_add(count).ok_or(Fault::TooLarge)?,
            }
        }
        match (repeats, untyped) {
            (Repeats::Breakdown, _) if self.repeated => Err(Fault::RepeatInList),
            (Repeats::Unknown, _) if self.repeated => Err(Fault::AddOrReplace),
            (_, None) => Ok(typed),
            (Repeats::Breakdown, Some(total)) if total < typed => Err(Fault::TypesExceedTotal),
            (Repeats::Breakdown, Some(total)) => Ok(total),
            (Repeats::Replace | Repeats::Unknown, Some(1..)) if typed > 0 => Err(Fault::TypedAndUntyped),
            (_, Some(untyped)) => untyped.checked_add(typed).ok_or(Fault::TooLarge),
        }
    }
}

/// Counts GPUs and passes over the rest.
impl<'a> Visitor<'a> for Tally<'a> {
    #[inline]
    fn visit(&mut self, item: Item<'a>) -> Reading<'a, ()> {
        if item.is_gpu() { self.add(item) } else { Ok(()) }
    }

    fn clear(&mut self) {
        self.types.clear();
        self.repeated = false;
    }
}
