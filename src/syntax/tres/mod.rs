//! The strings in which Slurm counts GPUs: TRES lists, requests, node GRES and device lists.
//!
//! Each grammar hands its entries to a visitor, so counting and parsing share one reader, and counting allocates nothing.

mod devices;
mod fault;
mod gres;
mod holdings;
mod ids;
mod list;
mod parsed;
mod tally;
mod usual;

pub(crate) use fault::Refusal;
use fault::{Fault, Reading};
pub use holdings::{Holding, Kind, for_each_holding, is_mig_type};
pub use ids::TresIds;
pub use parsed::{Entry, Tres, Unit};
use tally::{Repeats, Tally};

use crate::Result;

/// The longest string that is read.
pub const MAX_BYTES: usize = 1 << 16;

/// The grammar of a string, which depends on where it comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Syntax {
    /// Any string whose meaning is certain
    #[default]
    Auto,
    /// AllocTRES, ReqTRES, CfgTRES: cpu=8,gres/gpu=2
    Tres,
    /// --gres, --gpus, SLURM_GPUS, TresPerNode: gpu:a100:2, a100:2 or 2
    Request,
    /// A node's Gres or GresUsed: gpu:a100:4(S:0-1)
    Node,
    /// SLURM_JOB_GPUS, CUDA_VISIBLE_DEVICES: 0,2,3
    Devices,
    /// A request that is never in the --gpus form, so bandwidth:4 is no GPU: --gres, squeue %b
    Gres,
}

/// One entry as it stands in a string.
#[derive(Clone, Copy)]
struct Item<'a> {
    /// Whether `name` is a GRES, written here without `gres/`.
    is_gres: bool,
    name: &'a [u8],
    /// Empty if there is none.
    model: &'a [u8],
    value: Value<'a>,
    /// What stands in brackets after a node's GRES.
    detail: &'a [u8],
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Count(u64),
    /// A number with decimals or a suffix, or a time. Only parsing needs its worth.
    Text(&'a [u8]),
}

impl Item<'_> {
    #[inline]
    fn is_gpu(&self) -> bool {
        self.is_gres && self.name == b"gpu"
    }
}

trait Visitor<'a> {
    fn visit(&mut self, item: Item<'a>) -> Reading<'a, ()>;
    /// Forgets a reading that failed, before another grammar is tried.
    fn clear(&mut self);
}

/// The number of GPUs in a string. Shards and MPS shares are not GPUs.
///
/// ```
/// use gresky::{Syntax, gpu_count};
/// assert_eq!(gpu_count("cpu=8,gres/gpu:a100=2,gres/gpu=2", Syntax::Auto).unwrap(), 2);
/// assert!(gpu_count("3", Syntax::Auto).is_err());
/// ```
pub fn gpu_count(text: impl AsRef<[u8]>, syntax: Syntax) -> Result<u64> {
    Ok(count_bytes(text.as_ref(), syntax)?)
}

/// [`gpu_count`] with an error that allocates nothing either.
#[inline]
pub(crate) fn count_bytes(text: &[u8], syntax: Syntax) -> Result<u64, Refusal<'_>> {
    usual::count(text, syntax).map_or_else(|| count_by_grammar(text, syntax), Ok)
}

#[inline(never)]
fn count_by_grammar(text: &[u8], syntax: Syntax) -> Result<u64, Refusal<'_>> {
    let mut gpus = Tally::new();
    let counted = read(text, syntax, None, &mut gpus).and_then(|repeats| gpus.total(repeats));
    counted.map_err(|fault| Refusal { text, fault })
}

#[inline]
fn read<'a>(
    text: &'a [u8],
    syntax: Syntax,
    ids: Option<&'a TresIds>,
    visitor: &mut impl Visitor<'a>,
) -> Reading<'a, Repeats> {
    let text = text.trim_ascii();
    match text {
        _ if text.len() > MAX_BYTES => return Err(Fault::TooLong),
        b"" | b"N/A" | b"(null)" | b"none" | b"NONE" => return Ok(Repeats::Add),
        [.., b'+' | b','] => return Err(Fault::Cut),
        _ => {}
    }
    match syntax {
        Syntax::Tres => list::read(text, ids, visitor),
        Syntax::Devices => devices::read(text, visitor),
        Syntax::Request if !gres::names_its_gres(text) => gres::read_gpus_option(text, visitor),
        Syntax::Request | Syntax::Gres => gres::read(text, Some(gres::Place::Request), visitor),
        Syntax::Node => gres::read(text, Some(gres::Place::Node), visitor),
        Syntax::Auto if text.starts_with(b"gpu") || text.starts_with(b"gres:") => gres::read(text, None, visitor),
        Syntax::Auto => list::read(text, ids, visitor).or_else(|fault| {
            visitor.clear();
            read_other_than_list(text, fault, visitor)
        }),
    }
}

fn read_other_than_list<'a>(
    text: &'a [u8],
    as_list: Fault<'a>,
    visitor: &mut impl Visitor<'a>,
) -> Reading<'a, Repeats> {
    if text.contains(&b'=') {
        // A cut TRES list must not pass as a request, whose counts may be left out.
        let is_request = gres::has_only_counted_gres(text);
        let as_request = is_request.then(|| gres::read(text, Some(gres::Place::Request), visitor).ok());
        as_request.flatten().ok_or(as_list)
    } else if text.iter().all(u8::is_ascii_digit) {
        Err(Fault::CountOrIndex)
    } else if devices::is_device_list(text) {
        devices::read(text, visitor)
    } else {
        gres::read(text, None, visitor)
    }
}

/// Whether a byte may be part of a name or a type. The separators of other formats may not, so that a row pasted
/// whole is refused instead of counted as no GPUs.
#[inline]
fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut index) = ([false; 256], 0);
        while index < table.len() {
            let byte = index as u8;
            table[index] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'+' | b'@' | b'/' | 0x80..);
            index += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

#[inline]
fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !is_word_byte(*byte)).unwrap_or(text.len()))
}

fn entries(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b',')
}

/// The entry that `text` starts with, to name in a fault.
fn first_entry(text: &[u8]) -> &[u8] {
    entries(text).next().unwrap_or(text)
}
