//! Counting.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::boundary::{array, bytes, required, results};
use super::status::{GRESKY_ERROR_ARGUMENT, GRESKY_OK, Outcome, fail, gresky_status, guard, refuse, status_of};
use crate::Syntax;
use crate::syntax::tres::count_bytes;

/// The grammar of a string, which depends on where it comes from. One of the GRESKY_SYNTAX_ constants.
pub type gresky_syntax = u32;
/// Any string whose meaning is certain. A bare "3" is GRESKY_ERROR_AMBIGUOUS.
pub const GRESKY_SYNTAX_AUTO: gresky_syntax = 0;
/// AllocTRES, ReqTRES, CfgTRES: "cpu=8,gres/gpu=2".
pub const GRESKY_SYNTAX_TRES: gresky_syntax = 1;
/// --gres, --gpus, SLURM_GPUS, TresPerNode: "gpu:a100:2", "a100:2" or "2".
pub const GRESKY_SYNTAX_REQUEST: gresky_syntax = 2;
/// A node's Gres or GresUsed: "gpu:a100:4(S:0-1)".
pub const GRESKY_SYNTAX_NODE: gresky_syntax = 3;
/// SLURM_JOB_GPUS, CUDA_VISIBLE_DEVICES: "0,2,3".
pub const GRESKY_SYNTAX_DEVICES: gresky_syntax = 4;
/// A request that is never in the --gpus form, so "bandwidth:4" is no GPU: --gres, squeue %b.
pub const GRESKY_SYNTAX_GRES: gresky_syntax = 5;

/// What a batch gives for a string that it cannot count. Never 0, which is a real answer.
pub const GRESKY_GPUS_UNKNOWN: u64 = 0xFFFF_FFFF_FFFF_FFFF;

#[inline]
pub(super) fn syntax_of(syntax: gresky_syntax) -> Outcome<Syntax> {
    Ok(match syntax {
        GRESKY_SYNTAX_AUTO => Syntax::Auto,
        GRESKY_SYNTAX_TRES => Syntax::Tres,
        GRESKY_SYNTAX_REQUEST => Syntax::Request,
        GRESKY_SYNTAX_NODE => Syntax::Node,
        GRESKY_SYNTAX_DEVICES => Syntax::Devices,
        GRESKY_SYNTAX_GRES => Syntax::Gres,
        _ => return Err(refuse(format_args!("{syntax} is not a GRESKY_SYNTAX_ constant"))),
    })
}

/// Counts the GPUs in a string. Shards and MPS shares are not GPUs. Allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gresky_gpu_count(
    text: *const c_char,
    syntax: gresky_syntax,
    gpus: Option<&mut MaybeUninit<u64>>,
) -> gresky_status {
    guard(|| {
        let (text, gpus) = (required(unsafe { bytes(text) }, "text")?, required(gpus, "gpus")?);
        gpus.write(count_bytes(text, syntax_of(syntax)?).map_err(|refusal| fail(status_of(&refusal), refusal))?);
        Ok(())
    })
}

/// Counts `count` strings into `gpus`, and allocates nothing. A string that fails gets GRESKY_GPUS_UNKNOWN, and the
/// others are still counted; the call then returns the first failure, whose error text has its index. `statuses` may
/// be NULL, or gets each string's own status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gresky_gpu_count_batch(
    texts: *const *const c_char,
    count: usize,
    syntax: gresky_syntax,
    gpus: *mut u64,
    statuses: *mut gresky_status,
) -> gresky_status {
    guard(|| {
        let texts = required(unsafe { array(texts, count) }, "texts")?.iter().map(|text| unsafe { bytes(*text) });
        count_all(texts, syntax_of(syntax)?, unsafe { results(gpus, count) }, unsafe { results(statuses, count) })
    })
}

/// The same as gresky_gpu_count_batch, for strings that follow one another in `size` bytes, each with its NUL. There
/// must be exactly `count` of them. Other languages can build this faster than an array of pointers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gresky_gpu_count_packed(
    texts: *const c_char,
    size: usize,
    count: usize,
    syntax: gresky_syntax,
    gpus: *mut u64,
    statuses: *mut gresky_status,
) -> gresky_status {
    guard(|| {
        let packed = required(unsafe { array(texts.cast::<u8>(), size) }, "texts")?;
        if memchr::memchr_iter(0, packed).count() != count || packed.last().is_some_and(|last| *last != 0) {
            return Err(refuse(format_args!("texts is not {count} strings that each end in NUL")));
        }
        let mut start = 0;
        let texts =
            memchr::memchr_iter(0, packed).map(|end| Some(&packed[std::mem::replace(&mut start, end + 1)..end]));
        count_all(texts, syntax_of(syntax)?, unsafe { results(gpus, count) }, unsafe { results(statuses, count) })
    })
}

fn count_all<'a>(
    texts: impl Iterator<Item = Option<&'a [u8]>>,
    syntax: Syntax,
    gpus: Option<&mut [MaybeUninit<u64>]>,
    mut statuses: Option<&mut [MaybeUninit<gresky_status>]>,
) -> Outcome {
    let mut outcome = Ok(());
    for (index, (text, gpus)) in texts.zip(required(gpus, "gpus")?).enumerate() {
        let (count, status) = match text.map(|text| count_bytes(text, syntax)) {
            Some(Ok(count)) => (count, GRESKY_OK),
            Some(Err(refusal)) => {
                outcome =
                    outcome.and_then(|()| Err(fail(status_of(&refusal), format_args!("string {index}: {refusal}"))));
                (GRESKY_GPUS_UNKNOWN, status_of(&refusal))
            }
            None => {
                outcome = outcome.and_then(|()| Err(refuse(format_args!("string {index} is NULL"))));
                (GRESKY_GPUS_UNKNOWN, GRESKY_ERROR_ARGUMENT)
            }
        };
        gpus.write(count);
        if let Some(statuses) = &mut statuses {
            statuses[index].write(status);
        }
    }
    outcome
}
