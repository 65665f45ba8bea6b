//! Helpers for putting users' text into messages.

use std::borrow::Cow;

/// Replaces what a terminal would act on or hide: control characters other than tab and newline, direction marks and
/// zero-width characters. The replacements have the same length in bytes, so offsets into the text still hold.
pub fn printable(text: &str) -> Cow<'_, str> {
    let stand_in = |c: char| match c {
        '\t' | '\n' => None,
        '\0'..='\x1f' | '\x7f' => Some('?'),
        '\u{80}'..='\u{9f}' => Some('¿'),
        '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' => Some('\u{fffd}'),
        _ => None,
    };
    if text.chars().any(|c| stand_in(c).is_some()) {
        text.chars().map(|c| stand_in(c).unwrap_or(c)).collect()
    } else {
        text.into()
    }
}

/// At most `limit` characters, ending in `...` if some were cut.
pub fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    match text.chars().nth(limit) {
        Some(_) => text.chars().take(limit.saturating_sub(3)).chain("...".chars()).collect(),
        None => text.into(),
    }
}

/// `1 GPU`, `2 GPUs`.
pub fn plural(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The known word that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = shortened(word, 64).to_ascii_lowercase();
    let likeness = |candidate: &str| strsim::normalized_damerau_levenshtein(&word, &candidate.to_ascii_lowercase());
    let scored = known.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.filter(|(score, _)| *score >= 0.6).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, candidate)| candidate)
}

/// The end of a sentence, or nothing.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    closest(word, known).map_or(String::new(), |meant| format!("; did you mean {meant}?"))
}

/// Web pages and mail put no-break spaces into what is copied from them.
pub(crate) fn plain_blanks(text: &str) -> String {
    text.replace('\u{a0}', " ")
}

/// Whether two titles of a column differ only in case, blanks, `_` and `-`.
pub(crate) fn is_same_title(one: &[u8], other: &[u8]) -> bool {
    fn letters(title: &[u8]) -> impl Iterator<Item = u8> {
        title.iter().filter(|byte| !b" _-".contains(byte)).map(u8::to_ascii_lowercase)
    }
    letters(one).eq(letters(other))
}

pub(crate) fn contains_ignoring_case(text: &str, part: &str) -> bool {
    part.is_empty() || text.as_bytes().windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}
