use std::fmt;

use crate::Error;

pub(super) type Reading<'a, T> = Result<T, Fault<'a>>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Fault<'a> {
    TooLong,
    TooManyTypes,
    TooLarge,
    Cut,
    /// An entry, and what is wrong with it.
    Entry(&'a [u8], Flaw),
    TypesExceedTotal,
    TypedAndUntyped,
    RepeatInList,
    CountOrIndex,
    NameOrType,
    AddOrReplace,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Flaw {
    NotAPair,
    UnknownTres,
    UnknownId,
    Value,
    Count,
    NameCase,
    NotGres,
    NotADevice,
    RepeatedDevice,
}

/// A string and why it has no count.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Refusal<'a> {
    pub(super) text: &'a [u8],
    pub(super) fault: Fault<'a>,
}

impl Refusal<'_> {
    pub fn is_ambiguous(&self) -> bool {
        matches!(self.fault, Fault::CountOrIndex | Fault::NameOrType | Fault::AddOrReplace)
    }

    pub fn is_past_limit(&self) -> bool {
        matches!(self.fault, Fault::TooLong | Fault::TooManyTypes)
    }
}

struct Quoted<'a>(&'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, cut) = self.0.split_at(self.0.len().min(120));
        write!(f, "\"{}{}\"", shown.escape_ascii(), if cut.is_empty() { "" } else { "..." })
    }
}

impl fmt::Display for Refusal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot count {}: ", Quoted(self.text))?;
        f.write_str(match self.fault {
            Fault::Entry(entry, flaw) if entry == self.text => return write!(f, "it {}", flaw.text()),
            Fault::Entry(entry, flaw) => return write!(f, "{} {}", Quoted(entry), flaw.text()),
            Fault::TooLong => return write!(f, "it is longer than {} bytes", super::MAX_BYTES),
            Fault::TooManyTypes => return write!(f, "it has more than {} types", super::tally::MAX_TYPES),
            Fault::TooLarge => "a count does not fit in 64 bits",
            Fault::Cut => "it was cut short; ask Slurm for a wider field, or use sacct -P",
            Fault::TypesExceedTotal => "its types add up to more than its total",
            Fault::TypedAndUntyped => "it mixes typed and untyped entries of one GRES, which Slurm rejects",
            Fault::RepeatInList => "it has one TRES twice",
            Fault::CountOrIndex => {
                "a bare number is a count in SLURM_GPUS (syntax \"request\") but one GPU's index in SLURM_JOB_GPUS \
                 (syntax \"devices\"); name the syntax"
            }
            Fault::NameOrType => {
                "it names GPU types in --gpus (syntax \"request\") but other resources in --gres (syntax \"gres\") or \
                 on a node (syntax \"node\"); name the syntax"
            }
            Fault::AddOrReplace => {
                "a repeated entry replaces the first in a job (syntax \"request\") but adds to it on a node (syntax \
                 \"node\"); name the syntax"
            }
        })
    }
}

impl Flaw {
    fn text(self) -> &'static str {
        match self {
            Self::NotAPair => "is not NAME=VALUE; is the list cut short?",
            Self::UnknownTres => "names no TRES; pass the field's value alone, in which GPUs are gres/gpu",
            Self::UnknownId => "has an id that differs by site; give the ids from `sacctmgr show tres`",
            Self::Value => "has a value that is neither a number nor a time",
            Self::Count => "has a count that is not a whole number below 2^64",
            Self::NameCase => "needs a lower-case gpu: GRES names are case-sensitive",
            Self::NotGres => "is not NAME[:TYPE][:COUNT]",
            Self::NotADevice => "is neither a GPU's index nor a GPU- or MIG- id",
            Self::RepeatedDevice => "is listed twice",
        }
    }
}

impl From<Refusal<'_>> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal.to_string() {
            message if refusal.is_ambiguous() => Self::Ambiguous(message),
            message if refusal.is_past_limit() => Self::Limit(message),
            message => Self::Parse(message),
        }
    }
}
