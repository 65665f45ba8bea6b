//! Parsed TRES.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::boundary::{Strings, bytes, give, item, required};
use super::count::{gresky_syntax, syntax_of};
use super::status::{gresky_status, guard};
use crate::Tres;
use crate::syntax::tres::{Entry, TresIds, Unit};

/// Everything that a TRES, GRES or device string says.
pub struct gresky_tres {
    totals: gresky_totals,
    types: Vec<gresky_gpu_type>,
    entries: Vec<gresky_entry>,
    _strings: Strings,
}

#[repr(C)]
pub struct gresky_totals {
    pub gpus: u64,
    /// Those of the GPUs whose type the string does not give.
    pub untyped: u64,
    pub shards: u64,
    pub mps: u64,
    pub type_count: usize,
    pub entry_count: usize,
}

#[repr(C)]
pub struct gresky_gpu_type {
    /// In lower case, as in Slurm's accounting.
    pub name: *const c_char,
    pub gpus: u64,
}

/// One of the GRESKY_UNIT_ constants.
pub type gresky_unit = u32;
pub const GRESKY_UNIT_COUNT: gresky_unit = 0;
pub const GRESKY_UNIT_BYTES: gresky_unit = 1;
pub const GRESKY_UNIT_SECONDS: gresky_unit = 2;
pub const GRESKY_UNIT_JOULES: gresky_unit = 3;
pub const GRESKY_UNIT_PERCENT: gresky_unit = 4;

/// One entry as it stands in the string. Typed and untyped entries can overlap, so count with gresky_totals.
#[repr(C)]
pub struct gresky_entry {
    /// The TRES name in every grammar: "cpu", "gres/gpu", "license/matlab".
    pub name: *const c_char,
    /// NULL if it has none.
    pub r#type: *const c_char,
    /// What a node's GRES has in brackets, such as "IDX:0,2-3", or a list of devices, or NULL.
    pub detail: *const c_char,
    /// In `unit`, to the nearest whole number.
    pub value: u64,
    pub unit: gresky_unit,
}

impl gresky_tres {
    fn new(tres: &Tres) -> Self {
        let mut strings = Strings::default();
        let types: Vec<_> =
            tres.types.iter().map(|(name, gpus)| gresky_gpu_type { name: strings.keep(name), gpus: *gpus }).collect();
        let entry = |entry: &Entry| gresky_entry {
            name: strings.keep(&entry.name),
            r#type: strings.keep_or_null(entry.model.as_deref()),
            detail: strings.keep_or_null(entry.detail.as_deref()),
            value: entry.value,
            unit: match entry.unit {
                Unit::Count => GRESKY_UNIT_COUNT,
                Unit::Bytes => GRESKY_UNIT_BYTES,
                Unit::Seconds => GRESKY_UNIT_SECONDS,
                Unit::Joules => GRESKY_UNIT_JOULES,
                Unit::Percent => GRESKY_UNIT_PERCENT,
            },
        };
        let entries: Vec<_> = tres.entries.iter().map(entry).collect();
        let Tres { gpus, untyped, shards, mps, .. } = *tres;
        let totals = gresky_totals { gpus, untyped, shards, mps, type_count: types.len(), entry_count: entries.len() };
        Self { totals, types, entries, _strings: strings }
    }
}

/// Parses a string. `ids` may be NULL; it is the output of `sacctmgr -P show tres`, or a list such as
/// "1001=gres/gpu", with which the database's numeric lists ("1=8,1001=2") can be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gresky_tres_parse(
    text: *const c_char,
    syntax: gresky_syntax,
    ids: *const c_char,
    tres: Option<&mut MaybeUninit<Box<gresky_tres>>>,
) -> gresky_status {
    guard(|| {
        let text = required(unsafe { bytes(text) }, "text")?;
        let ids: Option<TresIds> = unsafe { bytes(ids) }.map(|ids| String::from_utf8_lossy(ids).parse()).transpose()?;
        give(tres, "tres", Box::new(gresky_tres::new(&Tres::parse_with_ids(text, syntax_of(syntax)?, ids.as_ref())?)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_tres_totals(
    tres: Option<&gresky_tres>,
    totals: Option<&mut MaybeUninit<*const gresky_totals>>,
) -> gresky_status {
    guard(|| give(totals, "totals", &raw const required(tres, "tres")?.totals))
}

/// The GPU types, sorted by name. `index` is below `type_count`.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_tres_type(
    tres: Option<&gresky_tres>,
    index: usize,
    gpu_type: Option<&mut MaybeUninit<*const gresky_gpu_type>>,
) -> gresky_status {
    guard(|| give(gpu_type, "gpu_type", item(&required(tres, "tres")?.types, index)?))
}

/// The entries, in the string's order. `index` is below `entry_count`.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_tres_entry(
    tres: Option<&gresky_tres>,
    index: usize,
    entry: Option<&mut MaybeUninit<*const gresky_entry>>,
) -> gresky_status {
    guard(|| give(entry, "entry", item(&required(tres, "tres")?.entries, index)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_tres_free(tres: Option<Box<gresky_tres>>) {
    drop(tres);
}
