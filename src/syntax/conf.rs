//! The line syntax that slurm.conf, gres.conf and cgroup.conf share: comments, continuations, escapes and pairs.

use std::ops::Range;
use std::sync::Arc;

/// One line as Slurm sees it, which may be several lines of the file.
#[derive(Debug)]
pub struct Line {
    pub file: Arc<str>,
    /// Of its first line in the file, from 1.
    pub number: u32,
    /// As in the file, comments included.
    raw: Box<str>,
    text: Text,
}

#[derive(Debug)]
enum Text {
    /// With no backslash, the text is this many bytes from the start of `raw`.
    Prefix(usize),
    Joined(Box<Joined>),
}

#[derive(Debug, Default)]
struct Joined {
    text: String,
    /// Where each byte of the text is in `raw`.
    origins: Vec<u32>,
}

/// The lines of the file that hold a marked part of a [`Line`], and what they become after an edit.
#[derive(Debug, PartialEq)]
pub struct Excerpt {
    pub number: u32,
    pub source: String,
    pub mark: Range<usize>,
    pub edited: Option<String>,
}

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Trims what C's `isspace` calls blank. A no-break space is text to Slurm.
pub fn trim(text: &str) -> &str {
    let end = text.bytes().rposition(|byte| !is_blank(byte)).map_or(0, |last| last + 1);
    trim_start(&text[..end])
}

fn trim_start(text: &str) -> &str {
    &text[text.bytes().position(|byte| !is_blank(byte)).unwrap_or(text.len())..]
}

/// The ASCII behind a character that web pages and word processors put in its place, and that Slurm does not know.
pub fn plain_form(c: char) -> Option<&'static str> {
    match c {
        '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' => Some(" "),
        '\u{2010}'..='\u{2014}' | '\u{2212}' => Some("-"),
        '\u{201c}' | '\u{201d}' => Some("\""),
        '\u{200b}' | '\u{feff}' => Some(""),
        _ => None,
    }
}

/// The first run of non-blanks, and what follows it.
pub fn split_word(text: &str) -> (&str, &str) {
    let text = trim_start(text);
    text.split_at(text.bytes().position(is_blank).unwrap_or(text.len()))
}

fn is_escaped(text: &str, at: usize) -> bool {
    text[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1
}

/// The length of a file line's content, and whether the next line continues it.
fn content(line: &str) -> (usize, bool) {
    let comment = memchr::memchr_iter(b'#', line.as_bytes()).find(|at| !is_escaped(line, *at));
    let end =
        line[..comment.unwrap_or(line.len())].bytes().rposition(|byte| !is_blank(byte)).map_or(0, |last| last + 1);
    let continued = is_escaped(line, end);
    (end - usize::from(continued), continued)
}

/// The lines of a file that hold more than a comment.
pub fn lines(file: Arc<str>, source: &str) -> impl Iterator<Item = Line> {
    let mut rest = source;
    let mut next_number = 1;
    let all = std::iter::from_fn(move || {
        let (number, mut end) = (next_number, 0);
        let length = loop {
            let start = end;
            end = memchr::memchr(b'\n', &rest.as_bytes()[start..]).map_or(rest.len(), |at| start + at + 1);
            next_number += 1;
            let (length, continued) = content(&rest[start..end]);
            if !continued || end == rest.len() {
                break length;
            }
        };
        let (raw, after) = rest.split_at(end);
        rest = after;
        (end > 0).then_some((number, raw.trim_end_matches(['\n', '\r']), length))
    });
    all.filter_map(move |(number, raw, length)| {
        let text = match memchr::memchr(b'\\', raw.as_bytes()) {
            Some(_) => Text::Joined(Box::new(Joined::new(raw))),
            None if length == 0 => return None,
            None => Text::Prefix(length),
        };
        Some(Line { file: file.clone(), number, raw: raw.into(), text }).filter(|line| !trim(line.text()).is_empty())
    })
}

impl Joined {
    fn new(raw: &str) -> Self {
        let (mut joined, mut start) = (Self::default(), 0);
        for line in raw.split_inclusive('\n') {
            let mut chars = line[..content(line).0].char_indices();
            while let Some((at, c)) = chars.next() {
                let Some((at, c)) = (if c == '\\' { chars.next() } else { Some((at, c)) }) else { break };
                joined.text.push(c);
                joined.origins.extend((start + at..start + at + c.len_utf8()).map(|origin| origin as u32));
            }
            start += line.len();
        }
        joined
    }
}

impl Line {
    /// Without comments, continuations and escapes.
    pub fn text(&self) -> &str {
        match &self.text {
            Text::Prefix(length) => &self.raw[..*length],
            Text::Joined(joined) => &joined.text,
        }
    }

    /// Where `part`, a slice of [`Self::text`], lies in it.
    fn span(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text().as_ptr().addr();
        start..start + part.len()
    }

    fn raw_span(&self, span: Range<usize>) -> Range<usize> {
        let Text::Joined(joined) = &self.text else { return span };
        let after = |offset: usize| offset.checked_sub(1).map_or(0, |last| joined.origins[last] as usize + 1);
        let start = if span.is_empty() { after(span.start) } else { joined.origins[span.start] as usize };
        start - usize::from(is_escaped(&self.raw, start))..after(span.end)
    }

    /// The text with some of its slices replaced. A slice that is removed takes the blanks before it along.
    pub fn rewritten(&self, changes: &[(&str, &str)]) -> String {
        let mut changes: Vec<_> = changes.iter().map(|(part, new)| (self.span(part), *new)).collect();
        changes.sort_by_key(|(span, _)| std::cmp::Reverse((span.start, span.end)));
        let mut text = self.text().to_owned();
        for (span, new) in changes {
            let start = if new.is_empty() { text[..span.start].trim_ascii_end().len() } else { span.start };
            text.replace_range(start..span.end, new);
        }
        text
    }

    /// The empty slice at the end of the text, to add a pair at.
    pub fn end(&self) -> &str {
        &self.text()[self.text().len()..]
    }

    /// Carries a new [`Self::text`] back to the file's own lines, which keep their comments and continuations.
    /// An empty new text comments the line out.
    pub fn excerpt(&self, mark: &str, new_text: Option<&str>) -> Excerpt {
        let mark = self.raw_span(self.span(mark));
        let edit = new_text.map(|new| match new {
            "" => (0..self.raw.len(), format!("#{}", self.raw.replace('\n', "\n#"))),
            new => {
                let (span, inserted) = difference(self.text(), new);
                (self.raw_span(span), inserted.replace('\\', "\\\\").replace('#', "\\#"))
            }
        });
        let touched = edit.as_ref().map_or(&mark, |(span, _)| span);
        let (first, last) = (mark.start.min(touched.start), mark.end.max(touched.end));
        let start = self.raw[..first].rfind('\n').map_or(0, |newline| newline + 1);
        let end = self.raw[last..].find(['\r', '\n']).map_or(self.raw.len(), |newline| last + newline);
        Excerpt {
            number: self.number + self.raw[..start].matches('\n').count() as u32,
            source: self.raw[start..end].to_owned(),
            mark: mark.start - start..mark.end - start,
            edited: edit.map(|(span, new)| [&self.raw[start..span.start], &new, &self.raw[span.end..end]].concat()),
        }
    }
}

/// The one span of `old` to replace, and with what, to get `new`.
fn difference<'a>(old: &str, new: &'a str) -> (Range<usize>, &'a str) {
    let shared = |a: &mut dyn Iterator<Item = char>, b: &mut dyn Iterator<Item = char>| -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
    };
    let head = shared(&mut old.chars(), &mut new.chars());
    let tail = shared(&mut old[head..].chars().rev(), &mut new[head..].chars().rev());
    (head..old.len() - tail, &new[head..new.len() - tail])
}

/// `Key=Value`, with the line that it stands on. The strings are slices of that line's text.
#[derive(Clone, Copy, Debug)]
pub struct Pair<'a> {
    pub line: &'a Line,
    pub text: &'a str,
    pub key: &'a str,
    pub value: &'a str,
}

impl<'a> Pair<'a> {
    pub fn is(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }

    /// The line's text with another value here.
    pub fn with_value(&self, value: &str) -> String {
        self.line.rewritten(&[(self.value, value)])
    }

    /// The line's text without this pair.
    pub fn removed(&self) -> String {
        self.line.rewritten(&[(self.text, "")])
    }

    /// The items of a comma list.
    pub fn items(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.value.split(',').filter(|item| !item.is_empty())
    }
}

/// Yields a line's pairs, and stops at the first text that is not one.
pub struct Pairs<'a> {
    line: &'a Line,
    rest: &'a str,
}

impl<'a> Pairs<'a> {
    pub fn new(line: &'a Line) -> Self {
        Self { line, rest: line.text() }
    }

    /// What has not been read yet.
    pub fn rest(&self) -> &'a str {
        trim(self.rest)
    }
}

impl<'a> Iterator for Pairs<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        let start = trim_start(self.rest);
        let key_length =
            start.bytes().position(|byte| !(byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')))?;
        let (key, after_key) = start.split_at(key_length);
        // Slurm's parser also takes `+=` and its like here, and treats them as `=`.
        let operator = trim_start(after_key);
        let unquoted = trim_start(operator.strip_prefix(['+', '-', '*', '/']).unwrap_or(operator).strip_prefix('=')?);
        let quoted = unquoted.strip_prefix('"').and_then(|opened| opened.split_once('"'));
        let (value, rest) = match quoted.filter(|(_, after)| after.bytes().next().is_none_or(is_blank)) {
            Some(quoted) => quoted,
            None => Some(split_word(unquoted)).filter(|(value, _)| !value.is_empty())?,
        };
        if key.is_empty() {
            return None;
        }
        self.rest = rest;
        Some(Pair { line: self.line, text: &start[..start.len() - rest.len()], key, value })
    }
}
