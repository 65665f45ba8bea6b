//! The site's settings, which every user may read. Each reader checks its own part, so that a slip in one harms no other.

use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::usage::Exporters;
use crate::{Error, Result, Root};

pub const FILE: &str = "/etc/gresky/gresky.yaml";

/// Empty if there is no file.
pub fn text(root: &Root) -> Result<String> {
    if root.exists(FILE) == Some(false) { Ok(String::new()) } else { root.text(Path::new(FILE)) }
}

pub fn parse<T: DeserializeOwned + Default>(text: &str, file: &str) -> Result<T> {
    let invalid = |error: serde_saphyr::Error| Error::Parse(error.without_snippet().to_string()).at(file);
    if text.is_empty() {
        Ok(T::default())
    } else {
        Ok(serde_saphyr::from_str::<Option<T>>(text).map_err(invalid)?.unwrap_or_default())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ForHooks {
    /// `None` too where every line below the heading is a comment.
    exporters: Option<Exporters>,
    #[serde(rename = "billing")]
    _billing: IgnoredAny,
}

pub fn exporters(root: &Root) -> Result<Exporters> {
    let exporters = parse::<ForHooks>(&text(root)?, FILE)?.exporters.unwrap_or_default();
    exporters.validate().map_err(|error| error.at(FILE))?;
    Ok(exporters)
}
