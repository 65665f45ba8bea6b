//! Hostlists such as `gpu[01-04,07]`, expanded in Slurm's order and with its repeats.

use std::fmt::Write;

use super::amount;
use super::text::shortened;
use crate::{Error, Result};

/// Slurm's own limit for one range.
const MAX_RANGE: u64 = 1 << 16;
pub const MAX_HOSTS: u64 = 1 << 20;
const MAX_EXPANDED_BYTES: u64 = 64 << 20;

/// A parsed hostlist. It is as small as its text until it is expanded.
#[derive(Clone, Debug)]
pub struct Hostlist<'a> {
    patterns: Vec<Pattern<'a>>,
    len: u64,
}

#[derive(Clone, Debug)]
struct Pattern<'a> {
    brackets: Vec<Bracket<'a>>,
    suffix: &'a str,
}

#[derive(Clone, Debug)]
struct Bracket<'a> {
    prefix: &'a str,
    spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug)]
struct Span {
    first: u64,
    last: u64,
    /// The low bound's digits set the zero padding.
    width: usize,
}

impl<'a> Hostlist<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut list = Self { patterns: Vec::new(), len: 0 };
        // What sacct and scontrol print for a job with no nodes.
        if matches!(text.trim(), "None assigned" | "(null)") {
            return Ok(list);
        }
        let place = |error: Error| error.at(format_args!("hostlist {:?}", shortened(text, 80)));
        let (mut in_bracket, mut bytes) = (false, 0u64);
        let separates = |c: char| {
            in_bracket = c == '[' || (in_bracket && c != ']');
            !in_bracket && (c == ',' || c.is_ascii_whitespace())
        };
        for word in text.split(separates).filter(|word| !word.is_empty()) {
            let pattern = Pattern::parse(word).map_err(place)?;
            list.len = list.len.saturating_add(pattern.len());
            bytes = bytes.saturating_add(pattern.len().saturating_mul(pattern.longest_name()));
            if list.len > MAX_HOSTS || bytes > MAX_EXPANDED_BYTES {
                return Err(place(Error::Limit(format!("it has more than {MAX_HOSTS} names, or 64 MiB of them"))));
            }
            list.patterns.push(pattern);
        }
        Ok(list)
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether text follows a last bracket, as in `n[1-2]-ib`. Slurm takes that from 23.11.
    pub fn has_suffix(&self) -> bool {
        self.patterns.iter().any(|pattern| !pattern.brackets.is_empty() && !pattern.suffix.is_empty())
    }

    pub fn for_each(&self, mut visit: impl FnMut(&str)) {
        self.patterns.iter().for_each(|pattern| pattern.for_each(&mut visit));
    }

    pub fn expand(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.for_each(|name| names.push(name.to_owned()));
        names
    }
}

impl<'a> Pattern<'a> {
    fn parse(mut rest: &'a str) -> Result<Self> {
        let mut brackets = Vec::new();
        while let Some((prefix, opened)) = rest.split_once('[') {
            let (inside, after) = opened.split_once(']').ok_or_else(|| Error::Parse("a [ is never closed".into()))?;
            brackets.push(Bracket { prefix, spans: inside.split(',').map(Span::parse).collect::<Result<_>>()? });
            rest = after;
        }
        Ok(Self { brackets, suffix: rest })
    }

    fn len(&self) -> u64 {
        let size = |bracket: &Bracket| bracket.spans.iter().map(|span| span.last - span.first + 1).sum();
        self.brackets.iter().map(size).fold(1, u64::saturating_mul)
    }

    fn longest_name(&self) -> u64 {
        let digits = |span: &Span| span.width.max(digit_count(span.last));
        let width = |bracket: &Bracket| bracket.prefix.len() + bracket.spans.iter().map(digits).max().unwrap_or(0);
        (self.brackets.iter().map(width).sum::<usize>() + self.suffix.len()) as u64
    }

    fn for_each(&self, visit: &mut impl FnMut(&str)) {
        let Some(last) = self.brackets.len().checked_sub(1) else { return visit(self.suffix) };
        // An odometer of (span, number). Slurm turns the last bracket fastest, and then the others from the first on.
        let mut dials: Vec<_> = self.brackets.iter().map(|bracket| (0, bracket.spans[0].first)).collect();
        let mut name = String::new();
        loop {
            name.clear();
            for (bracket, (span, number)) in self.brackets.iter().zip(&dials) {
                name.push_str(bracket.prefix);
                push_padded(&mut name, *number, bracket.spans[*span].width);
            }
            name.push_str(self.suffix);
            visit(&name);
            if !std::iter::once(last).chain(0..last).any(|index| self.brackets[index].advance(&mut dials[index])) {
                return;
            }
        }
    }
}

fn digit_count(number: u64) -> usize {
    number.checked_ilog10().unwrap_or(0) as usize + 1
}

fn push_padded(text: &mut String, number: u64, width: usize) {
    text.extend(std::iter::repeat_n('0', width.saturating_sub(digit_count(number))));
    let _ = write!(text, "{number}");
}

impl Bracket<'_> {
    /// False when the dial wraps around.
    fn advance(&self, (span, number): &mut (usize, u64)) -> bool {
        if *number < self.spans[*span].last {
            *number += 1;
            return true;
        }
        *span = (*span + 1) % self.spans.len();
        *number = self.spans[*span].first;
        *span != 0
    }
}

impl Span {
    fn parse(text: &str) -> Result<Self> {
        let (low, high) = text.split_once('-').unwrap_or((text, ""));
        let high = if high.is_empty() { low } else { high };
        let bound = |digits: &str| amount::number(digits.trim_start().as_bytes());
        let shown = shortened(text, 40);
        match (bound(low), bound(high)) {
            (Some(first), Some(last)) if first > last => Err(Error::Parse(format!("the range {shown} runs backwards"))),
            (Some(first), Some(last)) if last - first >= MAX_RANGE => {
                Err(Error::Limit(format!("the range {shown} has more than Slurm's limit of {MAX_RANGE} names")))
            }
            (Some(first), Some(last)) => Ok(Self { first, last, width: low.len() }),
            _ => Err(Error::Parse(format!("{shown:?} is neither a number nor a range such as 01-04"))),
        }
    }

    /// Extends the span by `next`, if that is its next name.
    fn absorb(&mut self, next: &Span) -> bool {
        let follows = self.last.checked_add(1) == Some(next.first)
            && next.width == self.width.max(digit_count(next.first))
            && next.first - self.first < MAX_RANGE;
        self.last += u64::from(follows);
        follows
    }
}

/// Splits a name around its last number.
fn stem_and_digits(name: &str) -> (&str, &str) {
    name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

/// Puts `n2` before `n10`.
pub fn natural_order(name: &str) -> (&str, usize, &str) {
    let (stem, digits) = stem_and_digits(name);
    (stem, digits.len(), digits)
}

/// A hostlist that expands to these names, in this order.
pub fn fold<S: AsRef<str>>(names: &[S]) -> String {
    let numbered = |name| {
        let (stem, digits) = stem_and_digits(S::as_ref(name));
        amount::number(digits.as_bytes())
            .map(|number| (stem, Span { first: number, last: number, width: digits.len() }))
    };
    let same_stem = |a, b| matches!((numbered(a), numbered(b)), (Some(a), Some(b)) if a.0 == b.0);
    let mut text = String::new();
    let mut rest = names;
    while let Some(first) = rest.first() {
        let (group, after) = rest.split_at(1 + rest[1..].iter().take_while(|name| same_stem(first, name)).count());
        rest = after;
        text.push_str(if text.is_empty() { "" } else { "," });
        if group.len() == 1 {
            text.push_str(first.as_ref());
            continue;
        }
        let mut spans: Vec<_> = group.iter().filter_map(numbered).map(|(_, span)| span).collect();
        spans.dedup_by(|next, run| run.absorb(next));
        text.push_str(stem_and_digits(first.as_ref()).0);
        for (index, span) in spans.iter().enumerate() {
            text.push(if index == 0 { '[' } else { ',' });
            push_padded(&mut text, span.first, span.width);
            if span.last > span.first {
                text.push('-');
                push_padded(&mut text, span.last, span.width);
            }
        }
        text.push(']');
    }
    text
}

/// A short hostlist for a set of names.
pub fn fold_sorted(mut names: Vec<&str>) -> String {
    names.retain(|name| !name.is_empty());
    names.sort_by_cached_key(|name| natural_order(name));
    names.dedup();
    fold(&names)
}
