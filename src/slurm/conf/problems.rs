//! What Slurm's parser would stumble over.

use super::keys::{Key, Scope};
use crate::syntax::conf::{Line, Pair, Pairs, plain_form};

const MAX_KEPT: usize = 200;
const MAX_PER_LINE: usize = 4;

pub enum Problem<'a> {
    /// Text where a pair or the line's end belongs, after the given pair.
    Stray {
        line: &'a Line,
        text: &'a str,
        after: Option<Pair<'a>>,
    },
    UnknownKey(Pair<'a>, Scope),
    /// A gres.conf line that starts with none of Name, NodeName and AutoDetect, or has NodeName further on.
    OutOfOrder(Pair<'a>),
    /// With what the value should be.
    BadValue(Pair<'a>, &'static str),
    NotInDefault(Pair<'a>),
}

#[derive(Default)]
pub struct Problems<'a> {
    /// The first of them.
    pub found: Vec<Problem<'a>>,
    pub count: usize,
    /// Keys that only some releases take.
    pub dated: Vec<(Pair<'a>, &'static Key)>,
}

impl<'a> Problems<'a> {
    pub(super) fn known_key(&mut self, pair: Pair<'a>, scope: Scope) -> Option<&'static Key> {
        let key = scope.key(pair.key);
        match key {
            None => self.push(Problem::UnknownKey(pair, scope)),
            Some(key) if !key.is_in_every_release() && self.dated.len() < MAX_KEPT => self.dated.push((pair, key)),
            Some(_) => {}
        }
        key
    }

    /// Slurm takes nothing but blanks after a line's last pair.
    pub(super) fn require_end(&mut self, line: &'a Line, pairs: &Pairs<'a>, after: Option<Pair<'a>>) {
        if !pairs.rest().is_empty() {
            self.push(Problem::Stray { line, text: pairs.rest(), after });
        }
    }

    /// False if a part of the line has a word processor's blank, dash or quote, which Slurm takes for a letter.
    pub(super) fn require_plain(&mut self, line: &'a Line, part: &'a str) -> bool {
        let stray = part.matches(|c: char| !c.is_ascii() && plain_form(c).is_some()).next();
        stray.map(|text| self.push(Problem::Stray { line, text, after: None })).is_none()
    }

    pub(super) fn push(&mut self, problem: Problem<'a>) {
        self.count += 1;
        let on_this_line = self.found.iter().rev().take_while(|other| std::ptr::eq(other.line(), problem.line()));
        if self.found.len() < MAX_KEPT && on_this_line.count() < MAX_PER_LINE {
            self.found.push(problem);
        }
    }
}

impl<'a> Problem<'a> {
    fn line(&self) -> &'a Line {
        match self {
            Self::Stray { line, .. } => line,
            Self::UnknownKey(pair, _) | Self::OutOfOrder(pair) | Self::BadValue(pair, _) | Self::NotInDefault(pair) => {
                pair.line
            }
        }
    }
}
