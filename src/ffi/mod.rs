//! The C API. Its doc comments become the header, which is the C reference.

#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

// In the order of the header.
mod status;

mod boundary;
mod count;
mod tres;

mod check;
mod report;

mod hostlist;

mod hook;

use std::ffi::c_char;

/// Rises with each release that adds to this header.
pub const GRESKY_ABI_VERSION: u32 = 1;

/// The release of the loaded library, such as "0.1.0". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The GRESKY_ABI_VERSION of the loaded library. It has all that a header with this number or a lower one declares.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_abi_version() -> u32 {
    GRESKY_ABI_VERSION
}
