//! A shortcut for counting the strings that nearly every job and node has.
//!
//! It answers only where there is nothing to judge: plain numbers, and at most one GPU type, which is the whole total.
//! All else goes to the grammars, and a property test holds the two together.

use super::{MAX_BYTES, Syntax, split_word};

#[inline(always)]
pub(super) fn count(text: &[u8], syntax: Syntax) -> Option<u64> {
    let (is_request, is_node) = (matches!(syntax, Syntax::Request | Syntax::Gres), syntax == Syntax::Node);
    match text {
        _ if text.len() > MAX_BYTES => None,
        [b'g', b'p', b'u', b':', rest @ ..] if syntax == Syntax::Auto || is_request || is_node => {
            gres(rest, !is_request)
        }
        [b'g', b'r', b'e', b's', b':' | b'/', b'g', b'p', b'u', b':', rest @ ..]
            if syntax == Syntax::Auto || is_request =>
        {
            gres(rest, false)
        }
        _ if matches!(syntax, Syntax::Auto | Syntax::Tres) => list(text).map(|list| list.gpus),
        _ => None,
    }
}

/// `[TYPE:]COUNT`, and on a node `(DETAIL)`.
#[inline(always)]
fn gres(text: &[u8], takes_detail: bool) -> Option<u64> {
    let counted = |text| match small_number(text)? {
        (count, []) => Some(count),
        (count, [b'(', detail @ .., b')']) if takes_detail && detail.iter().all(|byte| *byte != b')') => Some(count),
        _ => None,
    };
    counted(text).or_else(|| match split_word(text) {
        ([_, ..], [b':', count @ ..]) => counted(count),
        _ => None,
    })
}

pub(super) struct List<'a> {
    pub gpus: u64,
    /// That of all the GPUs, or empty.
    pub model: &'a [u8],
    pub has_shards: bool,
}

/// Tries the names in sacct's order, and goes round again for any other order.
#[inline(always)]
pub(super) fn list(mut rest: &[u8]) -> Option<List<'_>> {
    let (mut model, mut has_shards) = (&[][..], false);
    let (last, mut total, mut typed) = (u64::from_le_bytes(*rest.last_chunk()?), None, None);
    let skip_digits = |text| skip_digits(text, last);
    macro_rules! entry {
        ($name:literal, $value:ident => $after:expr) => {
            if let Some($value) = rest.strip_prefix($name) {
                match $after {
                    [b',', next @ ..] => rest = next,
                    [] => break,
                    _ => return None,
                }
            }
        };
    }
    loop {
        let length = rest.len();
        entry!(b"billing=", value => skip_digits(value)?);
        entry!(b"cpu=", value => skip_digits(value)?);
        entry!(b"energy=", value => skip_digits(value)?);
        entry!(b"gres/gpu:", value => match split_word(value) {
            (name @ [_, ..], [b'=', count @ ..]) => {
                model = name;
                read_once(count, &mut typed)?
            }
            _ => return None,
        });
        entry!(b"gres/gpu=", value => read_once(value, &mut total)?);
        entry!(b"gres/shard=", value => {
            has_shards = true;
            skip_digits(value)?
        });
        entry!(b"mem=", value => match skip_digits(value)? {
            [b'M' | b'G' | b'T', rest @ ..] | [b'.', b'0'..=b'9', b'0'..=b'9', b'M' | b'G' | b'T', rest @ ..] => rest,
            rest => rest,
        });
        entry!(b"node=", value => skip_digits(value)?);
        if rest.len() == length {
            return None;
        }
    }
    let gpus = total.or(typed).unwrap_or(0);
    typed.is_none_or(|typed| typed == gpus).then_some(List { gpus, model, has_shards })
}

#[inline(always)]
fn read_once<'a>(text: &'a [u8], slot: &mut Option<u64>) -> Option<&'a [u8]> {
    let (count, rest) = small_number(text)?;
    slot.replace(count).is_none().then_some(rest)
}

/// The first one or two digits.
#[inline(always)]
fn small_number(text: &[u8]) -> Option<(u64, &[u8])> {
    let digit = |index| u64::from(text.get(index).map_or(u8::MAX, |byte: &u8| byte.wrapping_sub(b'0')));
    let (first, second) = (digit(0), digit(1));
    let number = std::hint::select_unpredictable(second < 10, first * 10 + second, first);
    (first < 10).then_some((number, text.get(1 + usize::from(second < 10)..)?))
}

/// Passes up to eight digits in one step, so that a number's length costs no branch. `last` is the string's last bytes.
#[inline(always)]
fn skip_digits(text: &[u8], last: u64) -> Option<&[u8]> {
    const EACH: u64 = u64::MAX / 0xFF;
    let near_end = || last.unbounded_shr(64 - 8 * text.len() as u32);
    let values = text.first_chunk().map_or_else(near_end, |bytes| u64::from_le_bytes(*bytes)) ^ (EACH * 0x30);
    let count = ((values | values.wrapping_add(EACH * 6)) & (EACH * 0xF0)).trailing_zeros() as usize / 8;
    (1..=text.len()).contains(&count).then(|| &text[count..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_agrees_with_the_grammars() {
        const ENTRIES: [&str; 14] = [
            "billing=120",
            "cpu=8",
            "energy=12345678",
            "mem=62.50G",
            "mem=4000M",
            "node=1",
            "gres/gpu=2",
            "gres/gpu=16",
            "gres/gpu:a100=2",
            "gres/shard=3",
            "gpu:4",
            "gpu:a100:12(S:0-1)",
            "gres:gpu:1g.5gb:2",
            "gres/gpu:2",
        ];
        const SLIPS: &[u8] = b"019,=:.()+-/ GKx\0\xFA";
        let (mut rng, mut answers) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..100_000 {
            let entries: Vec<_> = (0..rng.u8(1..5)).map(|_| rng.choice(ENTRIES).unwrap()).collect();
            let mut text = entries.join(",").into_bytes();
            for _ in 0..rng.u8(..3) {
                let at = rng.usize(..text.len());
                text.splice(at..at + rng.usize(..2), rng.choice(SLIPS).copied().filter(|_| rng.bool()));
            }
            for syntax in [Syntax::Auto, Syntax::Tres, Syntax::Request, Syntax::Node, Syntax::Devices, Syntax::Gres] {
                if let Some(gpus) = count(&text, syntax) {
                    let by_grammar = super::super::count_by_grammar(&text, syntax).ok();
                    assert_eq!(Some(gpus), by_grammar, "{} as {syntax:?}", text.escape_ascii());
                    answers += 1;
                }
            }
        }
        assert!(answers > 20_000, "{answers}");
    }
}
