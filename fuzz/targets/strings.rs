//! TRES, hostlists and times, and the first two through the C API. It catches panics, but libFuzzer sees them first.

#![no_main]

use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};

use gresky::syntax::{Version, time};

unsafe extern "C" {
    fn gresky_gpu_count(text: *const c_char, syntax: u32, gpus: *mut u64) -> u32;
    fn gresky_tres_parse(text: *const c_char, syntax: u32, ids: *const c_char, tres: *mut *mut c_void) -> u32;
    fn gresky_tres_entry(tres: *const c_void, index: usize, entry: *mut *const c_void) -> u32;
    fn gresky_tres_free(tres: *mut c_void);
    fn gresky_hostlist_expand(text: *const c_char, list: *mut *mut c_void) -> u32;
    fn gresky_hostlist_fold(list: *const c_void, text: *mut *const c_char) -> u32;
    fn gresky_hostlist_free(list: *mut c_void);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let words = String::from_utf8_lossy(bytes);
    let _ = (time::read(bytes), time::duration(bytes), words.parse::<Version>());
    let _ = (time::read_slashed(bytes), words.parse::<gresky::TresIds>(), gresky::report::Window::read_time(&words));
    let Ok(text) = CString::new(bytes) else { return };
    // SAFETY: each pointer is valid or null, as the header allows, and each object is freed once.
    unsafe {
        for syntax in 0..6 {
            let mut tres = null_mut();
            gresky_gpu_count(text.as_ptr(), syntax, &mut 0);
            gresky_tres_parse(text.as_ptr(), syntax, null(), &mut tres);
            gresky_tres_entry(tres, bytes.len() % 4, &mut null());
            gresky_tres_free(tres);
        }
        let mut list = null_mut();
        gresky_hostlist_expand(text.as_ptr(), &mut list);
        gresky_hostlist_fold(list, &mut null());
        gresky_hostlist_free(list);
    }
});
