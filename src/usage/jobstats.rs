//! Jobstats' summary in AdminComment: `JS1:`, and then gzipped JSON in base64.

use std::fmt;
use std::marker::PhantomData;

use base64::Engine;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::meter::{GpuUsage, Lack, NodeUsage, Usage};

/// A job on 10,000 nodes takes half of this.
const MAX_JSON_BYTES: usize = 8 << 20;

pub struct Decoder {
    inflater: Box<sirocco::inflate::Decoder>,
    packed: Vec<u8>,
    json: Vec<u8>,
}

impl Default for Decoder {
    fn default() -> Self {
        let inflater = Box::new(sirocco::inflate::Decoder::new(sirocco::Format::Gzip));
        Self { inflater, packed: Vec::new(), json: vec![0; MAX_JSON_BYTES] }
    }
}

impl Decoder {
    pub fn decode(&mut self, comment: &[u8]) -> Result<Usage<'_>, Lack> {
        let payload = match comment {
            b"" | b"JS1:None" => return Err(Lack::Absent),
            b"JS1:Short" => return Err(Lack::TooShort),
            [b'j', b's', b'1', b':', ..] => return Err(Lack::LowerCase),
            _ => comment.strip_prefix(b"JS1:").ok_or(Lack::OtherText)?,
        };
        self.packed.clear();
        base64::prelude::BASE64_STANDARD.decode_vec(payload, &mut self.packed).map_err(|_| Lack::Broken)?;
        self.inflater.reset();
        let length = match self.inflater.decompress(&self.packed, &mut self.json, true) {
            Ok(progress) if progress.done => progress.output.len(),
            Ok(_) => return Err(Lack::Oversized),
            Err(_) => return Err(Lack::Broken),
        };
        let json = &mut self.json[..length];
        // Python writes NaN, which JSON lacks. An empty string of the same length is as unknown.
        let is_nan = |at: &usize| json[*at..].starts_with(b"NaN") && json[..*at].trim_ascii_end().ends_with(b":");
        for at in memchr::memchr_iter(b'N', json).filter(is_nan).collect::<Vec<_>>() {
            json[at..at + 3].copy_from_slice(b"\"\" ");
        }
        let summary: Summary =
            std::str::from_utf8(json).ok().and_then(|json| serde_json::from_str(json).ok()).ok_or(Lack::Broken)?;
        let sum = |figure: fn(&Node) -> Option<f64>| summary.nodes.0.iter().map(|(_, node)| figure(node)).sum();
        Ok(Usage {
            gpu_count: summary.gpus.0,
            cpus: sum(|node| node.cpus.0),
            cpu_seconds: sum(|node| node.total_time.0),
            peak_memory: sum(|node| node.used_memory.0),
            memory_limit: sum(|node| node.total_memory.0),
            is_sampled: false,
            nodes: summary.nodes.0.iter().map(NodeUsage::from).collect(),
        })
    }
}

#[derive(Deserialize)]
struct Summary<'a> {
    #[serde(borrow)]
    nodes: Pairs<'a, Node<'a>>,
    #[serde(default)]
    gpus: Figure,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node<'a> {
    cpus: Figure,
    total_time: Figure,
    used_memory: Figure,
    total_memory: Figure,
    #[serde(borrow)]
    gpu_utilization: Pairs<'a, Figure>,
    gpu_used_memory: Pairs<'a, Figure>,
    gpu_total_memory: Pairs<'a, Figure>,
}

impl<'a> From<&(&'a str, Node<'a>)> for NodeUsage<'a> {
    fn from((name, node): &(&'a str, Node<'a>)) -> Self {
        // A MIG slice may have memory figures alone.
        let named = if node.gpu_utilization.0.is_empty() { &node.gpu_total_memory } else { &node.gpu_utilization };
        let gpu = |(index, (name, _)): (usize, &(&'a str, Figure))| GpuUsage {
            name: (*name).into(),
            utilization: node.gpu_utilization.figure(index, name).filter(|percent| *percent <= 100.0),
            peak_memory: node.gpu_used_memory.figure(index, name),
            memory: node.gpu_total_memory.figure(index, name),
            ..GpuUsage::default()
        };
        Self { name: (*name).into(), gpus: named.0.iter().enumerate().map(gpu).collect() }
    }
}

/// An object's members.
#[derive(Default)]
struct Pairs<'a, T>(Vec<(&'a str, T)>);

impl Pairs<'_, Figure> {
    /// It is most likely at `index`. No node has more GPUs than are looked through.
    fn figure(&self, index: usize, name: &str) -> Option<f64> {
        self.0.get(index).into_iter().chain(self.0.iter().take(256)).find(|(own, _)| *own == name)?.1.0
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Pairs<'a, T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Members<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Members<T> {
            type Value = Vec<(&'de str, T)>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }
        }
        input.deserialize_map(Members(PhantomData)).map(Self)
    }
}

/// A number of 0 or more, which may be in quotes. Anything else is unknown.
#[derive(Default)]
struct Figure(Option<f64>);

impl<'de> Deserialize<'de> for Figure {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Self(None))
    }
}

impl Visitor<'_> for Figure {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        Ok(Self(Some(number).filter(|number| (0.0..1e20).contains(number))))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self, E> {
        self.visit_f64(number as f64)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        self.visit_f64(text.parse().unwrap_or(f64::NAN))
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }
}
