//! The site's settings, which every user may read. Each reader checks its own part, so that a slip in one harms no other.

use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::syntax::text::plain_blanks;
use crate::usage::Exporters;
use crate::{Error, Result, Root};

pub const FILE: &str = "/etc/gresky/gresky.yaml";

pub type Skip = IgnoredAny;

/// A part is `None` too where every line below its heading is a comment.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(feature = "reports"), expect(dead_code, reason = "the C library reads one part"))]
pub struct Parts<E = Skip, B = Skip, D = Skip, U = Skip> {
    pub exporters: Option<E>,
    pub billing: Option<B>,
    pub dashboard: Option<D>,
    pub usage: Option<U>,
}

/// Empty if there is no file.
pub fn text(root: &Root) -> Result<String> {
    if root.exists(FILE) == Some(false) { Ok(String::new()) } else { root.text(Path::new(FILE)) }
}

/// `None` if the text has no settings.
pub fn parse<T: DeserializeOwned>(text: &str, file: &str) -> Result<Option<T>> {
    let invalid = |error: serde_saphyr::Error| Error::Parse(error.without_snippet().to_string()).at(file);
    if text.is_empty() { Ok(None) } else { serde_saphyr::from_str(&plain_blanks(text)).map_err(invalid) }
}

pub fn exporters(root: &Root) -> Result<Exporters> {
    let exporters =
        parse::<Parts<Exporters>>(&text(root)?, FILE)?.and_then(|parts| parts.exporters).unwrap_or_default();
    exporters.validate().map_err(|error| error.at(FILE))?;
    Ok(exporters)
}
