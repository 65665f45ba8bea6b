//! YAML as a tree in which each value has its line, and each scalar is the text that was typed: user `007` is not 7.

use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use crate::{Error, Result};

#[derive(Clone)]
pub enum Value {
    Empty,
    Text(String),
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

#[derive(Clone)]
pub struct Node {
    /// That of its key, if it has one.
    pub line: u64,
    pub value: Value,
}

/// The last of two equal keys wins.
pub fn parse(text: &str) -> Result<Node> {
    let text = &super::text::plain_blanks(text);
    let options = serde_saphyr::options! {
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        with_snippet: false,
        reject_unsupported_tags: true,
    };
    let invalid = |error: serde_saphyr::Error| {
        let line = error.location().map_or(1, |place| place.line());
        let mut nearby = text.lines().skip((line as usize).saturating_sub(2)).take(2);
        Error::Parse(match nearby.any(|line| super::text::contains_ignoring_case(line, "password")) {
            // The parser's words may quote the text.
            true => {
                format!("line {line}: this is not valid YAML; put a blank after the colon, and a password in quotes")
            }
            false => error.to_string(),
        })
    };
    Ok(node(serde_saphyr::from_str_with_options(text, options).map_err(invalid)?, text))
}

fn node(raw: Spanned<Raw>, source: &str) -> Node {
    let value = match raw.value {
        Raw::Empty => Value::Empty,
        Raw::Text(text) => Value::Text(text),
        Raw::Typed => {
            let span = raw.defined.span();
            let (start, length) = (span.byte_offset().unwrap_or(0) as usize, span.byte_len().unwrap_or(0) as usize);
            Value::Text(source.get(start..start + length).unwrap_or_default().to_owned())
        }
        Raw::List(items) => Value::List(items.into_iter().map(|item| node(item, source)).collect()),
        Raw::Map(pairs) => Value::Map(
            pairs
                .into_iter()
                .map(|(key, raw)| (key.value, Node { line: key.defined.line(), ..node(raw, source) }))
                .collect(),
        ),
    };
    Node { line: raw.referenced.line(), value }
}

enum Raw {
    Empty,
    Text(String),
    /// A number or a boolean, whose text is still in the source.
    Typed,
    List(Vec<Spanned<Raw>>),
    Map(Vec<(Spanned<String>, Spanned<Raw>)>),
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Self::Typed)
    }
}

impl<'de> Visitor<'de> for Raw {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(Self::Empty)
    }

    fn visit_bool<E: de::Error>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E: de::Error>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self::Text(text.to_owned()))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<Self, S::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Self::List)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut pairs: M) -> Result<Self, M::Error> {
        std::iter::from_fn(|| pairs.next_entry().transpose()).collect::<Result<_, _>>().map(Self::Map)
    }
}
