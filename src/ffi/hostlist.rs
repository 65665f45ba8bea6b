//! Hostlists.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use once_cell::sync::OnceCell;

use super::boundary::{bytes, c_string, give, item, required};
use super::status::{gresky_status, guard};
use crate::Hostlist;
use crate::syntax::hostlist;

/// The names of an expanded hostlist.
#[derive(Default)]
pub struct gresky_hostlist {
    /// Each name with its NUL.
    packed: String,
    starts: Vec<usize>,
    folded: OnceCell<CString>,
}

/// Expands a list such as "gpu[01-04,07]" in Slurm's order and with its repeats, up to 1,048,576 names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gresky_hostlist_expand(
    text: *const c_char,
    list: Option<&mut MaybeUninit<Box<gresky_hostlist>>>,
) -> gresky_status {
    guard(|| {
        let mut names = Box::<gresky_hostlist>::default();
        Hostlist::parse(&String::from_utf8_lossy(required(unsafe { bytes(text) }, "text")?))?.for_each(|name| {
            names.starts.push(names.packed.len());
            names.packed.extend([name, "\0"]);
        });
        give(list, "list", names)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_hostlist_count(
    list: Option<&gresky_hostlist>,
    count: Option<&mut MaybeUninit<usize>>,
) -> gresky_status {
    guard(|| give(count, "count", required(list, "list")?.starts.len()))
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_hostlist_name(
    list: Option<&gresky_hostlist>,
    index: usize,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> gresky_status {
    guard(|| {
        let list = required(list, "list")?;
        give(name, "name", list.packed[*item(&list.starts, index)?..].as_ptr().cast())
    })
}

/// All the names at once: they follow one another in `size` bytes, each with its NUL.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_hostlist_packed(
    list: Option<&gresky_hostlist>,
    names: Option<&mut MaybeUninit<*const c_char>>,
    size: Option<&mut MaybeUninit<usize>>,
) -> gresky_status {
    guard(|| {
        let (list, names, size) = (required(list, "list")?, required(names, "names")?, required(size, "size")?);
        names.write(list.packed.as_ptr().cast());
        size.write(list.packed.len());
        Ok(())
    })
}

/// A short hostlist for the same names in the same order: "n1,n2,n3" gives "n[1-3]".
#[unsafe(no_mangle)]
pub extern "C" fn gresky_hostlist_fold(
    list: Option<&gresky_hostlist>,
    text: Option<&mut MaybeUninit<*const c_char>>,
) -> gresky_status {
    guard(|| {
        let list = required(list, "list")?;
        let fold = || c_string(&hostlist::fold(&list.packed.split_terminator('\0').collect::<Vec<_>>()));
        give(text, "text", list.folded.get_or_init(fold).as_ptr())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_hostlist_free(list: Option<Box<gresky_hostlist>>) {
    drop(list);
}
