//! `gresky wait`, and the pace at which it and `watch` poll.

use std::time::{Duration, Instant};

use gresky::cluster::{self, Atlas};
use gresky::syntax::text::{plural, printable};
use serde_json::json;

use super::shape::Wish;
use super::view::View;
use crate::duration;
use crate::output::{self, Format, Outcome, Result};

#[derive(clap::Args)]
pub struct Pace {
    /// Seconds between polls. The site may set a least value
    #[arg(long, short, value_name = "SECONDS", default_value_t = 10, value_parser = duration::in_seconds)]
    pub interval: u32,
    /// Do not ring the terminal's bell
    #[arg(long)]
    no_bell: bool,
}

#[derive(clap::Args)]
#[command(after_help = "It takes nothing, so another job may still come first. Exit status 1 is the timeout.\n\n\
    Example:\n  gresky wait --gpu h200 --num 4 --time 8h && sbatch train.sh")]
pub struct Wait {
    /// Give up after this long, such as 90 or 2h
    #[arg(long, value_name = "SECONDS", value_parser = duration::timeout)]
    timeout: Option<u32>,
    /// The GPUs may be on several nodes
    #[arg(long)]
    spread: bool,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    pace: Pace,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    wish: Wish,
}

impl Pace {
    /// The time between polls, and the least that the site allows.
    pub fn intervals(&self) -> gresky::Result<[Duration; 2]> {
        let least = cluster::least_interval()?;
        if (1..least).contains(&self.interval) {
            output::note(format_args!("the least interval here is {least} seconds"));
        }
        Ok([self.interval.max(least), least].map(|seconds| Duration::from_secs(seconds.into())))
    }

    pub fn ring(&self) {
        if !self.no_bell {
            output::ring();
        }
    }
}

impl Wait {
    pub fn run(self) -> Result {
        let (mut source, [interval, _]) = (self.view.source(), self.pace.intervals()?);
        let deadline = self.timeout.map(|seconds| Instant::now() + Duration::from_secs(seconds.into()));
        let what =
            plural(self.wish.num, &self.wish.gpu.as_ref().map_or("GPU".to_owned(), |model| format!("{model} GPU")));
        let mut polled = Ok(source.state()?);
        for round in 0.. {
            match polled.and_then(|state| {
                self.look(&if round == 0 {
                    self.view.atlas(&state)?
                } else {
                    Atlas::new(&state, &self.view.partition)?
                })
            }) {
                Ok(Some((partition, options))) => return self.announce(&what, &partition, &options),
                Ok(None) if round == 0 => {
                    output::note(format_args!("waiting for {what}, and looking every {} seconds", interval.as_secs()))
                }
                Ok(None) => {}
                Err(error) if round == 0 => return Err(error.into()),
                Err(error) => output::note(format_args!("{error}; still waiting")),
            }
            let left = deadline.map_or(interval, |deadline| deadline.saturating_duration_since(Instant::now()));
            std::thread::sleep(left.min(interval));
            if left < interval {
                break;
            }
            polled = source.state();
        }
        output::complain(format_args!("{what} did not come free in time"));
        Ok(Outcome::Fault)
    }

    /// The partition and the options with which the job starts now, if any.
    fn look(&self, atlas: &Atlas) -> gresky::Result<Option<(String, Vec<String>)>> {
        let demand = self.wish.demand(atlas)?;
        let offers = atlas.offers(&if self.spread { demand.spread() } else { demand })?;
        Ok(offers.into_iter().find(|offer| offer.starts_now).map(|offer| (offer.partition.name.clone(), offer.options)))
    }

    fn announce(&self, what: &str, partition: &str, options: &[String]) -> Result {
        self.pace.ring();
        match self.format {
            Format::Json => output::print_json(&json!({"partition": partition, "options": options}))?,
            Format::Text => output::print(&printable(&format!(
                "{what} can start now with {}\n",
                [&[format!("--partition={partition}")], options].concat().join(" ")
            )))?,
        }
        Ok(Outcome::Done)
    }
}
