//! Counts with Slurm's suffixes: `4`, `2K`, `1kb`.

/// Digits alone, with no sign and no blank.
#[inline]
pub fn number(digits: &[u8]) -> Option<u64> {
    let push = |sum: u64, digit: &u8| {
        let value = Some(digit.wrapping_sub(b'0')).filter(|value| *value < 10)?;
        sum.checked_mul(10)?.checked_add(value.into())
    };
    if digits.is_empty() { None } else { digits.iter().try_fold(0, push) }
}

/// `K` to `P` and `KiB` to `PiB` are powers of 1024, and `KB` to `PB` are powers of 1000, in any case.
pub fn multiplier(suffix: &[u8]) -> Option<u64> {
    let Some((prefix, rest)) = suffix.split_first() else { return Some(1) };
    let (_, power) = b"kmgtp".iter().zip(1..).find(|(letter, _)| prefix.eq_ignore_ascii_case(letter))?;
    match rest {
        [] | [b'i' | b'I', b'b' | b'B'] => Some(1024u64.pow(power)),
        [b'b' | b'B'] => Some(1000u64.pow(power)),
        _ => None,
    }
}

/// Splits off the leading digits.
#[inline]
pub fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()))
}

/// A whole number with an optional suffix.
#[inline]
pub fn count(text: &[u8]) -> Option<u64> {
    number(text).or_else(|| {
        let (digits, suffix) = split_digits(text);
        number(digits)?.checked_mul(multiplier(suffix)?)
    })
}
