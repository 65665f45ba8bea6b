//! A mail's template. Its own text may have HTML in it, and what fills its placeholders never does.

use once_cell::sync::Lazy;
use regex_lite::{Captures, Regex};

use crate::syntax::text::suggestion;

const ELEMENTS: &str = "a|b|i|u|s|p|br|hr|em|strong|code|tt|pre|span|div|font|small|big|sub|sup|mark|center|blockquote|\
    ul|ol|li|img|h[1-6]|table|thead|tbody|tr|td|th";

static MARKUP: Lazy<Regex> = Lazy::new(|| pattern(&format!(r"(?i)</?({ELEMENTS})(\s[^<>]*)?/?>")));
static LINK: Lazy<Regex> =
    Lazy::new(|| pattern(r#"(?is)<a\s[^<>]*href=["']?(?:mailto:)?([^"'\s<>]+)[^<>]*>(.*?)</a>"#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a pattern of our own")
}

/// Text, and then a placeholder if one follows.
#[derive(Default)]
pub struct Template(Vec<(String, Option<&'static str>)>);

#[derive(Clone)]
pub struct Body {
    pub text: String,
    pub html: String,
}

impl Template {
    /// With its faults.
    pub fn parse(text: &str, known: &[&'static str]) -> (Self, Vec<String>) {
        let (mut pieces, mut faults, mut piece) = (Vec::new(), Vec::new(), String::new());
        for (line, number) in text.lines().zip(1..) {
            if line.contains(char::REPLACEMENT_CHARACTER) {
                faults.push(format!("line {number}: this is not UTF-8; save the file as that"));
            }
            for part in line.split_inclusive('>') {
                let (before, name) = part.strip_suffix('>').and_then(|part| part.rsplit_once('<')).unwrap_or_default();
                if let Some(tag) = known.iter().find(|tag| **tag == name) {
                    pieces.push((std::mem::take(&mut piece) + before, Some(*tag)));
                    continue;
                }
                let is_in_capitals = name.starts_with(|c: char| c.is_ascii_uppercase())
                    && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_'));
                let is_meant = is_in_capitals || known.iter().any(|tag| tag.eq_ignore_ascii_case(name.trim()));
                if is_meant && !MARKUP.is_match(&part[before.len()..]) {
                    let hint = Some(suggestion(name, known.iter().copied())).filter(|hint| !hint.is_empty());
                    let hint = hint.unwrap_or(format!("; it has {}. Write &lt; for a plain <", known.join(", ")));
                    faults.push(format!("line {number}: <{name}> is not a placeholder of this alert{hint}"));
                }
                piece += part;
            }
            piece.push('\n');
        }
        if text.trim().is_empty() {
            faults.push("the file is empty".into());
        }
        pieces.push((piece, None));
        (Self(pieces), faults)
    }

    pub fn has(&self, tag: &str) -> bool {
        self.0.iter().any(|(_, own)| *own == Some(tag))
    }

    /// In one pass, so that a value that looks like a placeholder stays as it is.
    pub fn fill(&self, value: impl Fn(&str) -> String) -> Body {
        let source: String = self
            .0
            .iter()
            .map(|(text, tag)| text.clone() + &tag.map_or(String::new(), |tag| escaped(&value(tag))))
            .collect();
        let mut html = String::new();
        for (between, markup) in
            MARKUP.split(&source).zip(MARKUP.find_iter(&source).map(|found| found.as_str()).chain([""]))
        {
            html.extend([&between.replace('<', "&lt;"), markup]);
        }
        let link = |found: &Captures| {
            if found[1] == found[2] { found[1].to_owned() } else { format!("{} ({})", &found[2], &found[1]) }
        };
        let line_break = |found: &Captures| if found[1].eq_ignore_ascii_case("br") { "\n" } else { "" };
        let text = MARKUP.replace_all(&LINK.replace_all(&source, link), line_break).into_owned();
        let entities = ESCAPES.iter().rev().chain(&[(" ", "&nbsp;")]);
        Body { text: entities.fold(text, |text, (plain, entity)| text.replace(entity, plain)), html: page(&html) }
    }
}

const ESCAPES: [(&str, &str); 5] = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];

fn escaped(text: &str) -> String {
    ESCAPES.iter().fold(text.to_owned(), |text, (plain, entity)| text.replace(plain, entity))
}

fn page(html: &str) -> String {
    format!("<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\"></head><body>\n<pre>{html}</pre>\n</body></html>\n")
}

impl Body {
    pub fn plain(text: String) -> Self {
        Self { html: page(&escaped(&text)), text }
    }
}
