//! The pointer checks and casts, so that exported functions hold next to no `unsafe`.
//!
//! Handles and result pointers arrive as `Option<&T>` and `Option<&mut MaybeUninit<T>>`, which have the layout of C
//! pointers.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

use super::status::{Outcome, refuse};

#[inline]
pub(super) fn required<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| refuse(format_args!("{name} is NULL")))
}

/// # Safety
/// `pointer` is NULL, or a string that outlives the call.
#[inline]
pub(super) unsafe fn bytes<'a>(pointer: *const c_char) -> Option<&'a [u8]> {
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_bytes())
}

/// # Safety
/// `pointer` is NULL, or an array of `length` items that outlives the call.
pub(super) unsafe fn array<'a, T>(pointer: *const T, length: usize) -> Option<&'a [T]> {
    if length == 0 {
        Some(&[])
    } else {
        (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, length) })
    }
}

/// # Safety
/// As for [`array`], and nothing else uses the array.
pub(super) unsafe fn results<'a, T>(pointer: *mut T, length: usize) -> Option<&'a mut [MaybeUninit<T>]> {
    if length == 0 {
        Some(&mut [])
    } else {
        (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts_mut(pointer.cast(), length) })
    }
}

pub(super) fn give<T>(out: Option<&mut MaybeUninit<T>>, name: &str, value: T) -> Outcome {
    required(out, name)?.write(value);
    Ok(())
}

pub(super) fn item<T>(items: &[T], index: usize) -> Outcome<&T> {
    items.get(index).ok_or_else(|| refuse(format_args!("index {index} is past the end: there are {}", items.len())))
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "?")).unwrap_or_default()
}

/// Owns the strings that a handle's structs point to.
#[derive(Default)]
pub(super) struct Strings(Vec<CString>);

impl Strings {
    pub fn keep(&mut self, text: &str) -> *const c_char {
        self.0.push(c_string(text));
        self.0[self.0.len() - 1].as_ptr()
    }

    pub fn keep_or_null(&mut self, text: Option<&str>) -> *const c_char {
        text.map_or(std::ptr::null(), |text| self.keep(text))
    }
}
