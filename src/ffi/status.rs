//! Statuses, the per-thread error text, and the guard around every call.

use std::cell::RefCell;
use std::ffi::c_char;
use std::fmt::{self, Display, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrayvec::ArrayString;

use crate::Error;
use crate::syntax::tres::Refusal;

/// GRESKY_OK or a GRESKY_ERROR_ constant. Later releases may add errors.
pub type gresky_status = u32;
pub const GRESKY_OK: gresky_status = 0;
/// A NULL pointer, an unknown constant, an index past the end, or options that exclude each other.
pub const GRESKY_ERROR_ARGUMENT: gresky_status = 1;
/// The text is not what its grammar allows.
pub const GRESKY_ERROR_PARSE: gresky_status = 2;
/// The input has several readings. The error text names them.
pub const GRESKY_ERROR_AMBIGUOUS: gresky_status = 3;
/// The input is past a documented limit.
pub const GRESKY_ERROR_LIMIT: gresky_status = 4;
/// Something that the call needs is in none of its usual places.
pub const GRESKY_ERROR_NOT_FOUND: gresky_status = 5;
/// A file cannot be read or written.
pub const GRESKY_ERROR_IO: gresky_status = 6;
/// A bug in the library.
pub const GRESKY_ERROR_INTERNAL: gresky_status = 7;
/// Part of the work failed, or did not end in time.
pub const GRESKY_ERROR_FAILED: gresky_status = 8;
/// A GPU that the job was given is gone.
pub const GRESKY_ERROR_GPU_LOST: gresky_status = 9;

/// A status whose text has been stored.
pub(super) struct Failed(pub gresky_status);

pub(super) type Outcome<T = ()> = Result<T, Failed>;

/// Ends in NUL once it is written. It is fixed in size, so that failing allocates nothing, and has no destructor, so
/// that the library can be unloaded while threads live.
struct Message(ArrayString<1024>);

thread_local! {
    static LAST_ERROR: RefCell<Message> = const { RefCell::new(Message(ArrayString::new_const())) };
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for c in text.chars().filter(|c| *c != '\0') {
            if self.0.remaining_capacity() <= c.len_utf8() {
                return Err(fmt::Error);
            }
            self.0.push(if c.is_control() { '?' } else { c });
        }
        Ok(())
    }
}

#[cold]
pub(super) fn fail(status: gresky_status, text: impl Display) -> Failed {
    LAST_ERROR.with_borrow_mut(|message| {
        message.0.clear();
        let _ = write!(message, "{text}");
        message.0.push('\0');
    });
    Failed(status)
}

pub(super) fn refuse(text: impl Display) -> Failed {
    fail(GRESKY_ERROR_ARGUMENT, text)
}

pub(super) fn status_of(refusal: &Refusal) -> gresky_status {
    match refusal {
        _ if refusal.is_ambiguous() => GRESKY_ERROR_AMBIGUOUS,
        _ if refusal.is_past_limit() => GRESKY_ERROR_LIMIT,
        _ => GRESKY_ERROR_PARSE,
    }
}

impl From<Error> for Failed {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Parse(_) => GRESKY_ERROR_PARSE,
            Error::Ambiguous(_) => GRESKY_ERROR_AMBIGUOUS,
            Error::Limit(_) => GRESKY_ERROR_LIMIT,
            Error::NotFound(_) => GRESKY_ERROR_NOT_FOUND,
            Error::Io { .. } | Error::Write { .. } => GRESKY_ERROR_IO,
            Error::Failed(_) => GRESKY_ERROR_FAILED,
        };
        fail(status, error)
    }
}

/// Runs the body of an exported function. No panic gets past it.
#[inline]
pub(super) fn guard(body: impl FnOnce() -> Outcome) -> gresky_status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => GRESKY_OK,
        Ok(Err(Failed(status))) => status,
        Err(_) => fail(GRESKY_ERROR_INTERNAL, "internal error in gresky; please report it").0,
    }
}

/// Why this thread's latest failed call failed, on one line, or "" if none has. The string lasts until the thread's
/// next failure. Never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_last_error() -> *const c_char {
    LAST_ERROR.with_borrow(|message| if message.0.is_empty() { c"".as_ptr() } else { message.0.as_ptr().cast() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_error() -> String {
        // SAFETY: the text ends in NUL.
        unsafe { std::ffi::CStr::from_ptr(gresky_last_error()) }.to_str().unwrap().to_owned()
    }

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("on purpose")), GRESKY_ERROR_INTERNAL);
        assert!(last_error().contains("internal"));
    }

    #[test]
    fn a_long_error_is_cut_between_characters() {
        assert_eq!(guard(|| Err(refuse("é".repeat(2000)))), GRESKY_ERROR_ARGUMENT);
        assert_eq!(last_error(), "é".repeat(511));
    }
}
