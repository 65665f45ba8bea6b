//! The `Gres=` of a node line, read as slurm.conf's parser does. It is stricter than the GRES that Slurm prints.

use crate::syntax::amount;
use crate::syntax::conf::Pair;

/// One `NAME[:TYPE][:no_consume][:COUNT]`.
#[derive(Clone, Copy, Debug)]
pub struct Declared<'a> {
    pub text: &'a str,
    pub name: &'a str,
    pub model: Option<&'a str>,
    /// `None` if Slurm cannot read the entry.
    pub count: Option<u64>,
}

impl<'a> Declared<'a> {
    pub fn list(gres: Pair<'a>) -> Vec<Self> {
        let mut in_brackets = false;
        let separates = |c| {
            in_brackets = c == '(' || (in_brackets && c != ')');
            c == ',' && !in_brackets
        };
        gres.value.split(separates).filter(|text| !text.is_empty() && *text != "(null)").map(Self::parse).collect()
    }

    fn parse(text: &'a str) -> Self {
        let mut fields = text.rsplit_once('(').map_or(text, |(fields, _sockets)| fields).split(':');
        let name = fields.next().unwrap_or_default();
        // The last field is the count if it starts with a digit.
        let has_count = fields.clone().next_back().is_some_and(|last| last.starts_with(|c: char| c.is_ascii_digit()));
        let count =
            if has_count { fields.next_back().and_then(|last| amount::count(last.as_bytes())) } else { Some(1) };
        let mut models = fields.filter(|field| !field.is_empty() && !field.eq_ignore_ascii_case("no_consume"));
        Self { text, name, model: models.next(), count: count.filter(|_| models.next().is_none()) }
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// `gpu` or `gpu:a100`.
    pub fn label(&self) -> String {
        self.model.map_or(self.name.to_owned(), |model| format!("{}:{model}", self.name))
    }
}
