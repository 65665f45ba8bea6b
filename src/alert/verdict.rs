//! Runs an entry over the jobs: the filters, the ranking and the thresholds.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::figures::{hours, round};
use super::rule::{Gate, Test, Tests};
use super::run::Run;
use super::{Entry, Jobs};
use crate::syntax::text::{plural, suggestion};
use crate::usage::meter::Lack;

/// What became of a job under an entry.
#[derive(Clone, Copy)]
pub(super) enum Fate {
    /// By this key. It is in no figure.
    Barred(&'static str),
    /// For this reason. It is still a part of its user's proportion.
    Filtered(&'static str),
    Unmeasured(Lack),
    Failed(Test),
    Counted,
}

#[derive(Default)]
pub struct Person<'a> {
    pub name: &'a str,
    /// Those that count.
    pub(super) jobs: Vec<&'a Run>,
    pub(super) gpu_seconds: i64,
    /// Of all jobs in the entry's partitions, and the share of everyone's that this is.
    pub(super) all_gpu_seconds: i64,
    pub(super) proportion: f64,
    measured: Measured,
    is_present: bool,
    pub(super) is_excluded: bool,
    /// From 1, by GPU-seconds: without the excluded users, and with them.
    pub(super) rank: u32,
    pub(super) rank_among_all: u32,
    /// How many have a job in the entry's partitions.
    pub(super) peers: u32,
    /// From 1, by the rule's weight.
    pub(super) place: u32,
    pub(super) tests: Tests,
}

/// GPU-seconds of the jobs that passed the filters.
#[derive(Clone, Copy, Default)]
pub struct Measured {
    pub with: i64,
    pub without: i64,
}

pub struct Verdict<'a> {
    pub entry: &'a Entry,
    pub measured: Measured,
    /// Jobs and GPU-seconds.
    lacks: BTreeMap<Lack, (u64, i64)>,
    /// Those with a job that counts, by their place.
    pub(super) ranked: Vec<Person<'a>>,
    pub(super) jobs: &'a Jobs,
}

impl Entry {
    pub(super) fn fate(&self, job: &Run, tests: &mut Tests) -> Fate {
        self.bars(&job.labels).map_or_else(|| self.fate_past_labels(job, tests), Fate::Barred)
    }

    fn fate_past_labels(&self, job: &Run, tests: &mut Tests) -> Fate {
        if let Some((listed, figures)) = self.nodes.as_ref().zip(job.figures())
            && !figures.nodes.iter().all(|node| listed.contains(&**node))
        {
            return Fate::Barred("nodelist");
        }
        tests.all.clear();
        match &job.figures {
            _ if job.gpus == 0 && !self.kind.counts_cpu_jobs => Fate::Filtered("no GPU"),
            _ if (job.seconds as f64) < self.least_seconds => Fate::Filtered("shorter than min_run_time"),
            Err(lack) => Fate::Unmeasured(*lack),
            Ok(_) if job.is_running && !self.with_running => Fate::Unmeasured(Lack::Running),
            Ok(_) => match self.rule.test_job(job, tests) {
                None => Fate::Unmeasured(Lack::Partial),
                Some(()) => {
                    tests.all.iter().find(|test| !test.passes).map_or(Fate::Counted, |test| Fate::Failed(*test))
                }
            },
        }
    }

    pub fn judge<'a>(&'a self, jobs: &'a Jobs) -> Verdict<'a> {
        let mut verdict =
            Verdict { entry: self, measured: Measured::default(), lacks: BTreeMap::new(), ranked: Vec::new(), jobs };
        let (mut people, mut tests) = (Vec::new(), Tests::default());
        let (mut by_name, mut by_labels) = (HashMap::default(), HashMap::default());
        for job in &jobs.runs {
            // Shared labels are read once: at a large site, each reading misses the cache.
            let place = *by_labels.entry(Arc::as_ptr(&job.labels)).or_insert_with(|| {
                let name = &*job.labels.user;
                self.bars(&job.labels).is_none().then(|| {
                    *by_name.entry(name).or_insert_with(|| {
                        people.push(Person {
                            name,
                            is_excluded: self.excluded_users.contains(name),
                            ..Person::default()
                        });
                        people.len() - 1
                    })
                })
            });
            match place.map(|place| (&mut people[place], self.fate_past_labels(job, &mut tests))) {
                None | Some((_, Fate::Barred(_))) => {}
                Some((person, fate)) => verdict.add(person, job, fate),
            }
        }
        verdict.rank(people);
        verdict
    }
}

impl<'a> Verdict<'a> {
    fn add(&mut self, person: &mut Person<'a>, job: &'a Run, fate: Fate) {
        let held = job.gpu_seconds();
        // A job with no measurement is not known to be on the listed nodes.
        if self.entry.nodes.is_none() || job.figures.is_ok() {
            (person.is_present, person.all_gpu_seconds) = (true, person.all_gpu_seconds + held);
        }
        if let Fate::Counted = fate {
            person.jobs.push(job);
            person.gpu_seconds += self.entry.rule.gpu_seconds(job);
        }
        let (lack, without) = match fate {
            Fate::Barred(_) | Fate::Filtered(_) => return,
            Fate::Unmeasured(lack) => (lack, held),
            _ => (
                Lack::Partial,
                job.load().map_or(0, |load| job.seconds * i64::from(job.gpus.saturating_sub(load.gpus))),
            ),
        };
        for measured in [&mut person.measured].into_iter().chain((!person.is_excluded).then_some(&mut self.measured)) {
            (measured.with, measured.without) = (measured.with + held - without, measured.without + without);
        }
        if without > 0 && !person.is_excluded {
            let (jobs, seconds) = self.lacks.entry(lack).or_default();
            (*jobs, *seconds) = (*jobs + 1, *seconds + without);
        }
    }

    fn rank(&mut self, mut people: Vec<Person<'a>>) {
        let (rule, peers) = (&self.entry.rule, people.iter().filter(|person| person.is_present).count() as u32);
        let total: i64 = people.iter().map(|person| person.all_gpu_seconds).sum();
        people.retain(|person| person.gpu_seconds > 0);
        people.sort_by_key(|person| (Reverse(person.gpu_seconds), person.name));
        people.iter_mut().zip(1..).for_each(|(person, rank)| person.rank_among_all = rank);
        people.retain(|person| !person.is_excluded);
        people.iter_mut().zip(1..).for_each(|(person, rank)| person.rank = rank);
        people.sort_by_cached_key(|person| Reverse(rule.weight(person)));
        for (person, place) in people.iter_mut().zip(1..) {
            (person.place, person.peers) = (place, peers);
            person.proportion = 100.0 * person.all_gpu_seconds as f64 / total as f64;
            let mut tests = Tests::default();
            rule.test_user(person, &mut tests);
            person.tests = tests;
        }
        self.ranked = people;
    }

    /// Those who are due a mail.
    pub fn flagged(&self) -> impl Iterator<Item = &Person<'a>> {
        self.ranked.iter().filter(|person| person.tests.pass_but_for(Gate::Report))
    }

    /// Those in the report.
    pub fn listed(&self) -> impl Iterator<Item = &Person<'a>> {
        self.ranked.iter().filter(|person| person.tests.pass_but_for(Gate::Mail))
    }

    /// Why too little is known of a user's hours to write about them, if so.
    pub fn doubt(&self, person: &Person) -> Option<String> {
        let (Measured { with, without }, least) = (person.measured, self.entry.least_coverage);
        let coverage = with as f64 / (with + without) as f64;
        (coverage < least).then(|| {
            format!(
                "only {}% of their GPU-hours were measured, and min_coverage is {least}",
                round(100.0 * coverage, 1)
            )
        })
    }

    /// Whether GPUs were held, and none of that time was measured.
    pub fn is_blind(&self) -> bool {
        self.measured.with == 0 && self.measured.without > 0
    }

    /// What the report rests on, in sentences.
    pub fn basis(&self) -> Vec<String> {
        let shown = |seconds| {
            round(
                hours(seconds),
                [(180, 4), (18_000, 1)].iter().find(|(under, _)| seconds < *under).map_or(0, |(_, decimals)| *decimals),
            )
        };
        let (all, without) = (self.measured.with + self.measured.without, self.measured.without);
        let lack = |(lack, (jobs, seconds)): (&Lack, &(u64, i64))| {
            format!("  {} in {}: {}", shown(*seconds), plural(*jobs, "job"), lack.reason())
        };
        let mut lines = vec![format!(
            "{} of {} GPU-hours had no measurement{}",
            shown(without),
            shown(all),
            if without > 0 { ":" } else { "." }
        )];
        lines.extend(self.lacks.iter().map(lack));
        if self.is_blind() {
            lines.push("No job was measured, so nothing is known of how these GPUs were used.".into());
            lines.push("To get measurements, run `gresky sample` on the nodes, or have Jobstats write its summaries to AdminComment.".into());
            lines.push("A saved file needs the columns JobIDRaw, Start and End for the first, and AdminComment for the second.".into());
        } else if all == 0 {
            lines.push("No job with a GPU passed the filters. If some should have, see that AccountingStorageTRES has gres/gpu.".into());
        }
        if !self.entry.excluded_users.is_empty() {
            lines.push("The excluded_users are left out of these hours, and of any rank.".into());
        }
        let seen = self.jobs.partitions_of(self.entry);
        let unseen =
            self.entry.partitions.iter().filter(|name| *name != "*" && !seen.is_empty() && !seen.contains(&&***name));
        lines.extend(
            unseen.map(|name| format!("No job ran in partition {name}{}", suggestion(name, seen.iter().copied()))),
        );
        lines
    }

    /// Each job that could not be judged for a fault in its measurement, with that fault.
    pub fn unusable(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.jobs.runs.iter().filter_map(|job| match self.entry.fate(job, &mut Tests::default()) {
            Fate::Unmeasured(lack) if lack >= Lack::Partial => Some((&*job.id, lack.reason())),
            _ => None,
        })
    }
}
