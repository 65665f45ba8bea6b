//! Says which filter or threshold kept a user in or out.

use indexmap::IndexMap;

use super::Verdict;
use super::figures::{hours, round};
use super::rule::{Gate, Tests};
use super::run::Run;
use super::verdict::Fate;
use crate::syntax::text::plural;

impl Verdict<'_> {
    /// The conclusion, and then its grounds.
    pub fn explain(&self, user: &str) -> (&'static str, Vec<String>) {
        let mut fates = IndexMap::<String, Vec<&Run>>::new();
        for job in self.jobs.runs.iter().filter(|job| job.labels.user == user) {
            let fate = match self.entry.fate(job, &mut Tests::default()) {
                Fate::Counted => "counted".to_owned(),
                Fate::Barred(key) => format!("left out by {key}"),
                Fate::Filtered(why) => format!("left out: {why}"),
                Fate::Unmeasured(lack) => format!("not measured: {}", lack.reason()),
                Fate::Failed(test) => format!("left out: {}", test.demand()),
            };
            fates.entry(fate).or_default().push(job);
        }
        fates.sort_keys();
        let line = |(fate, jobs): (&String, &Vec<&Run>)| {
            let gpu_hours = round(hours(jobs.iter().map(|job| job.gpu_seconds()).sum()), 1);
            format!("{}, {gpu_hours} GPU-hours, {fate} [{}]", plural(jobs.len(), "job"), super::cells::ids(jobs, 3))
        };
        let mut grounds: Vec<_> = fates.iter().map(line).collect();
        let tests = self.ranked.iter().find(|person| person.name == user).map(|person| &person.tests);
        grounds.extend(tests.iter().flat_map(|tests| &tests.all).map(ToString::to_string));
        let conclusion = match tests {
            _ if self.entry.excluded_users.contains(user) => "not flagged: in excluded_users",
            _ if fates.is_empty() => "not flagged: no job ran in the window",
            None => "not flagged: no job counts",
            Some(tests) if tests.pass_but_for(Gate::Report) => "flagged",
            Some(tests) if tests.pass_but_for(Gate::Mail) => "in the report, and not flagged",
            Some(_) => "not flagged",
        };
        (conclusion, grounds)
    }
}
