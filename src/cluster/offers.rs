//! Where a new job could go.

use super::fit::Scene;
use super::{Atlas, Verdict};
use crate::slurm::state::{Demand, Partition};
use crate::{Error, Result};

pub struct Offer<'a> {
    pub partition: &'a Partition,
    pub starts_now: bool,
    /// For salloc, beyond the user's defaults.
    pub options: Vec<String>,
}

impl<'a> Atlas<'a> {
    /// Each partition that could ever run it, with those first that start it now. It is an error if there is none.
    pub fn offers(&self, demand: &Demand) -> Result<Vec<Offer<'a>>> {
        let (scene, mut offers, mut rules) = (Scene::new(self), Vec::new(), Vec::new());
        for partition in &self.partitions {
            let outside = scene.standing(demand, partition);
            let inside = self
                .state
                .reservations
                .iter()
                .filter(|own| own.is_active && outside.verdict != Verdict::Unexplained)
                .find_map(|own| {
                    let standing =
                        scene.standing(&Demand { reservation: Some(own.name.clone()), ..demand.clone() }, partition);
                    let way =
                        standing.way.filter(|way| standing.verdict == Verdict::Unexplained && self.admits(own, way))?;
                    Some([way.options(), vec![format!("--reservation={}", own.name)]].concat())
                });
            match (inside, outside.verdict, outside.way) {
                (Some(options), ..) => offers.push(Offer { partition, starts_now: true, options }),
                (None, verdict, Some(way)) if verdict != Verdict::Never => offers.push(Offer {
                    partition,
                    starts_now: verdict == Verdict::Unexplained,
                    options: way.options(),
                }),
                _ => rules.extend(
                    outside
                        .rule
                        .filter(|rule| !rules.contains(rule) && scene.fits(demand, partition, super::fit::Lens::NONE)),
                ),
            }
        }
        offers.sort_by_key(|offer| (!offer.starts_now, !offer.options.is_empty()));
        let cause = if rules.is_empty() {
            "no node has that many GPUs and CPUs and that much memory".to_owned()
        } else {
            rules.join("; ")
        };
        if offers.is_empty() {
            Err(Error::NotFound(format!("such a job can never start: {cause}")))
        } else {
            Ok(offers)
        }
    }
}
