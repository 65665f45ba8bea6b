//! Reads the keys of one mapping of config.yaml, and notes each fault with its line.

use std::fmt::Display;

use indexmap::IndexMap;
use lettre::message::Mailbox;

use crate::syntax::text::{shortened, suggestion};
use crate::syntax::yaml::{Node, Value};

/// The work that a fault stands in the way of.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Any,
    Judging,
    /// Reading or writing the violation logs.
    History,
    /// Of any mail.
    Sending,
    /// Writing to users.
    Letters,
    None,
}

pub struct Fault {
    pub line: u64,
    pub text: String,
    pub stops: Work,
    /// A missing key is not worth a word until it is needed.
    pub is_missing: bool,
}

pub struct Keys<'a> {
    map: &'a IndexMap<String, Node>,
    /// The entry's name and line.
    pub owner: (&'a str, u64),
    /// What faults in the keys that are read next stop.
    pub stops: Work,
    known: Vec<&'static str>,
    pub faults: Vec<Fault>,
}

impl<'a> Keys<'a> {
    pub fn new(map: &'a IndexMap<String, Node>, owner: (&'a str, u64)) -> Self {
        Self { map, owner, stops: Work::Any, known: Vec::new(), faults: Vec::new() }
    }

    pub fn node(&mut self, key: &'static str) -> Option<&'a Node> {
        self.known.push(key);
        self.map.get(key).filter(|node| !matches!(node.value, Value::Empty))
    }

    pub fn fault_at(&mut self, line: u64, stops: Work, text: String) {
        self.faults.push(Fault { line, text, stops, is_missing: false });
    }

    pub fn fault(&mut self, key: &str, text: impl Display) {
        self.fault_at(self.line(key), self.stops, format!("{key} {text}"));
    }

    pub fn note(&mut self, key: &str, text: impl Display) {
        self.fault_at(self.line(key), Work::None, format!("{key} {text}"));
    }

    pub fn line(&self, key: &str) -> u64 {
        self.map.get(key).map_or(self.owner.1, |node| node.line)
    }

    pub fn require(&mut self, key: &'static str, stops: Work, why: &str) {
        if self.node(key).is_none() {
            let text = format!("{} has no {key}, which {why}", self.owner.0);
            self.faults.push(Fault { line: self.line(key), text, stops, is_missing: true });
        }
    }

    /// A list of one will do.
    pub fn text(&mut self, key: &'static str) -> Option<&'a str> {
        let node = self.node(key)?;
        let text = scalar(node);
        if text.is_none() {
            self.fault(key, "takes one value");
        }
        text
    }

    /// A single value will do, with commas or without.
    pub fn list(&mut self, key: &'static str) -> Vec<String> {
        let items = self.items(key);
        let pieces = items.iter().flat_map(|item| item.split(',')).map(str::trim);
        pieces.filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
    }

    pub fn items(&mut self, key: &'static str) -> Vec<&'a str> {
        let nodes = match self.node(key) {
            Some(Node { value: Value::List(nodes), .. }) => nodes,
            node => node.map_or(&[][..], std::slice::from_ref),
        };
        let texts = nodes.iter().filter(|node| !matches!(node.value, Value::Empty)).map(scalar).collect::<Option<_>>();
        texts.unwrap_or_else(|| {
            self.fault(key, "takes a list of names");
            Vec::new()
        })
    }

    pub fn pairs(&mut self, key: &'static str) -> Vec<(&'a str, &'a str)> {
        let pairs = self.node(key).map_or(Some(Vec::new()), |node| match &node.value {
            Value::Map(map) => map.iter().map(|(name, node)| Some((&**name, scalar(node)?))).collect(),
            _ => None,
        });
        pairs.unwrap_or_else(|| {
            self.fault(key, "takes lines of the form `name: value`");
            Vec::new()
        })
    }

    pub fn number(&mut self, key: &'static str) -> Option<f64> {
        let text = self.text(key)?;
        let digits = if key.ends_with("_pct") { text.trim_end_matches('%') } else { text };
        let number = digits.trim().replace('_', "").parse().ok().filter(|number| (0.0..1e15).contains(number));
        if number.is_none() {
            self.fault(key, format_args!("is {:?}, which is not a number of 0 or more", shortened(text, 40)));
        }
        number
    }

    pub fn needed(&mut self, key: &'static str) -> f64 {
        self.require(key, Work::Judging, "this alert needs");
        self.number(key).unwrap_or(0.0)
    }

    pub fn flag(&mut self, key: &'static str) -> Option<bool> {
        let words = [("true", true), ("false", false), ("yes", true), ("no", false), ("on", true), ("off", false)];
        self.choice(key, &words)
    }

    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text(key)?;
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        if chosen.is_none() {
            let names = choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
            let lack =
                if text == "custom" { ", a change to Job Defense Shield's source that gresky lacks" } else { "" };
            self.fault(key, format_args!("is {:?}{lack}; it takes one of {names}", shortened(text, 40)));
        }
        chosen.map(|(_, value)| *value)
    }

    pub fn mailbox(&mut self, key: &'static str, text: &str) -> Option<Mailbox> {
        let mailbox = text.trim().parse().ok();
        if mailbox.is_none() {
            self.fault(key, format_args!("has {:?}, which is not an address", shortened(text, 80)));
        }
        mailbox
    }

    pub fn mailboxes(&mut self, key: &'static str) -> Vec<Mailbox> {
        self.list(key).iter().filter_map(|text| self.mailbox(key, text)).collect()
    }

    /// Each key that nobody asked for, and that `is_fine` does not know, is a fault.
    pub fn finish(mut self, more: &[&'static str], is_fine: impl Fn(&str, &Node) -> bool) -> Vec<Fault> {
        let map = self.map;
        for (key, node) in map.iter().filter(|(key, node)| !is_fine(key, node)) {
            if !self.known.contains(&&**key) {
                // What follows a slip in a line may be a password.
                let name = key.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next().unwrap_or_default();
                let hint = suggestion(name, self.known.iter().chain(more).copied());
                self.fault_at(
                    node.line,
                    Work::Any,
                    format!("{} is not a key of {}{hint}", shortened(name, 60), self.owner.0),
                );
            }
        }
        self.faults
    }
}

fn scalar(node: &Node) -> Option<&str> {
    match &node.value {
        Value::Text(text) => Some(text),
        Value::List(items) if items.len() == 1 => scalar(&items[0]),
        _ => None,
    }
}
