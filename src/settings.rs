//! The site's settings, which every user may read.

use std::path::Path;

use serde::Deserialize;

use crate::usage::Exporters;
use crate::{Error, Result, Root};

const FILE: &str = "/etc/gresky/gresky.yaml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `None` too where every line below the heading is a comment.
    pub exporters: Option<Exporters>,
}

impl Settings {
    /// With no file, the defaults.
    pub fn read(root: &Root) -> Result<Self> {
        if root.exists(FILE) == Some(false) {
            return Ok(Self::default());
        }
        let invalid = |error: serde_saphyr::Error| Error::Parse(error.without_snippet().to_string()).at(FILE);
        let settings: Option<Self> = serde_saphyr::from_str(&root.text(Path::new(FILE))?).map_err(invalid)?;
        let settings = settings.unwrap_or_default();
        settings.exporters.iter().try_for_each(Exporters::validate).map_err(|error| error.at(FILE))?;
        Ok(settings)
    }
}
