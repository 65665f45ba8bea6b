//! A flag for each alert and report.

use clap::{Arg, ArgAction, ArgMatches, Command};
use gresky::alert::{KINDS, Kind, OVERVIEWS, Overview, UNSUPPORTED};

pub struct Choice {
    pub kinds: Vec<&'static Kind>,
    pub overviews: Vec<&'static Overview>,
    /// A sentence for each flag whose work gresky cannot do.
    pub lacks: Vec<String>,
}

impl clap::Args for Choice {
    fn augment_args(command: Command) -> Command {
        let flag = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
        command
            .args(KINDS.iter().map(|kind| flag(kind.name).help(kind.about).help_heading("Alerts")))
            .args(OVERVIEWS.map(|overview| flag(overview.name).help(overview.about).help_heading("Reports")))
            .args(UNSUPPORTED.map(|(name, _)| flag(name).hide(true)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Choice {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let lack = |(name, lack)| format!("--{name} was not run: gresky {lack}, so keep Job Defense Shield for it");
        Ok(Self {
            kinds: KINDS.iter().copied().filter(|kind| matches.get_flag(kind.name)).collect(),
            overviews: OVERVIEWS.into_iter().filter(|overview| matches.get_flag(overview.name)).collect(),
            lacks: UNSUPPORTED.into_iter().filter(|(name, _)| matches.get_flag(name)).map(lack).collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|choice| *self = choice)
    }
}
