//! The `billing` part of the site's settings: prices, and how to find a job's project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex_lite::Regex;
use rust_decimal::Decimal;
use serde::de;
use serde::{Deserialize, Deserializer};

use super::charges::Charge;
use crate::settings::{Parts, Skip};
use crate::slurm::accounting::Column;
use crate::syntax::text::closest;
use crate::{Error, Result, Root, settings};

/// `project-id:NAME` anywhere, or a comment of one word.
const PROJECT_PATTERN: &str = r#"(?i)project[-_ ]?id\s*[:=]\s*([^\s,;|"]+)|^\s*([^\s,;|"{}=:]+)\s*$"#;
const MAX_RATE: i64 = 1_000_000_000;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Billing {
    pub currency: Option<String>,
    rates: Named<Rate>,
    partitions: Named<Named<Rate>>,
    qos: Named<Named<Rate>>,
    project_from: Vec<ProjectField>,
    project_pattern: Pattern,
    #[serde(skip)]
    file: String,
}

impl Default for Billing {
    fn default() -> Self {
        Self {
            currency: None,
            rates: Named::default(),
            partitions: Named::default(),
            qos: Named::default(),
            project_from: vec![ProjectField::Comment, ProjectField::Wckey],
            project_pattern: Pattern(None),
            file: String::new(),
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ProjectField {
    Comment,
    Wckey,
}

/// By name, in any case.
struct Named<T>(BTreeMap<String, T>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Named<T> {
    fn get(&self, name: &str) -> Option<&T> {
        self.0.get(&name.to_lowercase())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut named = BTreeMap::new();
        for (name, value) in Option::<BTreeMap<String, T>>::deserialize(input)?.unwrap_or_default() {
            if named.insert(name.to_lowercase(), value).is_some() {
                return Err(de::Error::custom(format!("{name} is there twice")));
            }
        }
        Ok(Self(named))
    }
}

/// For one hour of one GPU, MIG slice, shard or MPS share. It is read as text, so no digit is lost to a float.
struct Rate(Decimal);

impl<'de> Deserialize<'de> for Rate {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let text = String::deserialize(input)?;
        let rate =
            Decimal::from_str_exact(text.trim()).ok().filter(|rate| (Decimal::ZERO..MAX_RATE.into()).contains(rate));
        rate.map(Self).ok_or_else(|| de::Error::custom(format!("{text:?} is not a price such as 1.25")))
    }
}

/// `None` is the default.
struct Pattern(Option<Regex>);

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let pattern = Regex::new(&String::deserialize(input)?);
        pattern
            .map(|pattern| Self(Some(pattern)))
            .map_err(|error| de::Error::custom(format!("project_pattern: {error}")))
    }
}

impl Billing {
    /// From that file, or from the site's.
    pub fn read(path: Option<&Path>) -> Result<Self> {
        match path {
            Some(path) => Self::parse(&crate::read_saved(path)?, &path.display().to_string()),
            None => Self::parse(&settings::text(&Root::default())?, settings::FILE),
        }
    }

    pub fn parse(text: &str, file: &str) -> Result<Self> {
        let mut billing =
            settings::parse::<Parts<Skip, Self>>(text, file)?.and_then(|parts| parts.billing).unwrap_or_default();
        billing.project_pattern.0 = billing.project_pattern.0.or_else(|| Regex::new(PROJECT_PATTERN).ok());
        Ok(Self { file: file.to_owned(), ..billing })
    }

    /// The QOS's, or else the partition's, or else the type's. `shard` stands for `shard:l40s` too.
    pub(super) fn rate(&self, model: &str, partition: &str, qos: &str) -> Option<Decimal> {
        let own = |rates: &Named<Rate>| {
            rates.get(model).or(model.split_once(':').and_then(|(family, _)| rates.get(family))).map(|rate| rate.0)
        };
        let overriding = |rates: Option<&Named<Rate>>| own(rates?).or_else(|| Some(rates?.get("all")?.0));
        overriding(self.qos.get(qos))
            .or_else(|| overriding(self.partitions.get(partition)))
            .or_else(|| own(&self.rates))
    }

    pub(super) fn lacks_rates(&self, types: &str) -> Error {
        Error::NotFound(format!(
            "{} has no rate for {types}; add each under billing: rates:, with 0 if it is free",
            self.file
        ))
    }

    /// A sentence for each override that priced nothing, and whose name is much like one that has none.
    pub(super) fn slips<'a>(&self, charges: impl Iterator<Item = Charge<'a>>) -> BTreeSet<String> {
        let mut seen: [BTreeSet<_>; 3] = Default::default();
        for Charge { partition, qos, model, .. } in charges {
            seen.iter_mut().zip([partition, qos, model]).for_each(|(names, name)| _ = names.insert(name));
        }
        let overrides = self.partitions.0.values().chain(self.qos.0.values());
        let types = overrides.flat_map(|rates| rates.0.keys()).filter(|model| self.rates.get(model).is_none());
        let named: [(_, Vec<_>); 3] = [
            ("partition", self.partitions.0.keys().collect()),
            ("QOS", self.qos.0.keys().collect()),
            ("type", types.filter(|model| !["all", "shard", "mps"].contains(&&***model)).collect()),
        ];
        let mut slips = BTreeSet::new();
        for ((what, names), seen) in named.iter().zip(&seen) {
            let unnamed = || seen.iter().map(|name| &**name).filter(|name| !names.contains(&&name.to_lowercase()));
            for name in names.iter().filter(|name| !seen.iter().any(|seen| seen.eq_ignore_ascii_case(name))) {
                slips.extend(closest(name, unnamed()).map(|meant| {
                    format!("{} has a rate for {what} {name}, which no job used; did you mean {meant}?", self.file)
                }));
            }
        }
        slips
    }

    /// The columns on which a price depends.
    pub(super) fn price_columns(&self) -> Vec<Column> {
        let columns = [(Column::Partition, &self.partitions), (Column::Qos, &self.qos)];
        columns.into_iter().filter(|(_, overrides)| !overrides.0.is_empty()).map(|(column, _)| column).collect()
    }

    pub(super) fn project_columns(&self) -> Vec<Column> {
        let column = |field: &ProjectField| match field {
            ProjectField::Comment => Column::Comment,
            ProjectField::Wckey => Column::WcKey,
        };
        self.project_from.iter().map(column).collect()
    }

    /// The pattern's first group that matches, or else all that it matches.
    pub(super) fn project_in<'a>(&self, comment: &'a str) -> Option<&'a str> {
        let found = self.project_pattern.0.as_ref()?.captures(comment)?;
        Some(found.iter().skip(1).flatten().next().or(found.get(0))?.as_str())
    }
}
