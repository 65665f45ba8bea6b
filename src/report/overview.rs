//! The figures behind the page's tiles and charts. They are of jobs alone, in GPU-seconds.

use std::collections::BTreeMap;

use super::hourly::HOUR;
use super::ledger::SIZE_NAMES;
use super::{Per, Study, Window};
use crate::syntax::time;

const TOP_ACCOUNTS: usize = 10;

pub struct Overview {
    /// Whole GPUs, MIG slices, shards and MPS shares.
    pub seconds: [i64; 4],
    /// `None` if it is unknown.
    pub capacity: Option<i64>,
    pub people: usize,
    pub runs: i64,
    pub step_name: &'static str,
    pub steps: Vec<Step>,
    pub accounts: Vec<Bar>,
    pub sizes: Vec<Bar>,
    pub types: Vec<Bar>,
}

/// An hour, a day, a week or a month.
pub struct Step {
    pub name: String,
    pub seconds: i64,
    pub whole: i64,
    pub mig: i64,
    pub capacity: Option<i64>,
    /// Down, by plan or not.
    pub down: i64,
}

pub struct Bar {
    pub name: String,
    pub whole: i64,
    pub mig: i64,
}

impl Overview {
    pub fn new(study: &Study) -> Self {
        let (total, (step_name, steps)) =
            (study.total(), study.window.map_or(("", Vec::new()), |window| steps(study, window)));
        let bars = |sums: Vec<(&str, [i64; 4])>| {
            let mut bars: Vec<_> =
                sums.into_iter().map(|(name, [whole, mig, ..])| Bar { name: name.to_owned(), whole, mig }).collect();
            bars.retain(|bar| bar.whole + bar.mig > 0);
            bars.sort_by_key(|bar| std::cmp::Reverse(bar.whole + bar.mig));
            bars
        };
        let mut accounts = bars(
            study.sums_by(|owner| &*owner.account).into_iter().map(|(name, sums)| (name, sums.seconds.0)).collect(),
        );
        if accounts.len() > TOP_ACCOUNTS + 1 {
            let rest = accounts.split_off(TOP_ACCOUNTS);
            let (whole, mig) = (rest.iter().map(|bar| bar.whole).sum(), rest.iter().map(|bar| bar.mig).sum());
            accounts.push(Bar { name: format!("{} others", rest.len()), whole, mig });
        }
        let mut types = BTreeMap::<_, crate::slurm::accounting::Held>::new();
        for charge in study.ledger.charges.each() {
            *types.entry(if charge.model == "gpu" { "type not recorded".into() } else { charge.model }).or_default() +=
                charge.seconds;
        }
        let size = |(index, name): (usize, &str)| {
            let mig = total.mig_by_size[index];
            Bar { name: name.to_owned(), whole: total.by_size[index] - mig, mig }
        };
        Self {
            seconds: total.seconds.0,
            capacity: steps.iter().map(|step| step.capacity).sum::<Option<i64>>().filter(|capacity| *capacity > 0),
            people: study.sums_by(|owner| &*owner.user).len(),
            runs: total.runs_with_gpus + total.runs_with_shares,
            step_name,
            steps,
            accounts,
            sizes: SIZE_NAMES.into_iter().enumerate().map(size).collect(),
            types: bars(types.iter().map(|(name, seconds)| (&**name, seconds.0)).collect()),
        }
    }
}

fn steps(study: &Study, window: Window) -> (&'static str, Vec<Step>) {
    let per = match (window.end - window.start) / (24 * HOUR) {
        ..3 => None,
        3..100 => Some(Per::Day),
        100..400 => Some(Per::Week),
        _ => Some(Per::Month),
    };
    let (hours, mut steps, mut step_end) = (study.grid.hours(&(window.start..window.end)), Vec::<Step>::new(), 0);
    let utilization = study.rollup.iter().flat_map(|rollup| &rollup.hours);
    for ((hour, [all, mig, _]), utilization) in hours.clone().zip(study.ledger.used.by_hour(hours)).zip(utilization) {
        let span = study.grid.span(hour, window);
        if span.start >= step_end {
            let by_hour = || {
                (Window { start: span.start, end: span.end }, time::local(span.start).format("%m-%d %H:00").to_string())
            };
            let (period, name) = per.map_or_else(by_hour, |per| per.around(span.start));
            steps.push(Step {
                name,
                seconds: 0,
                whole: 0,
                mig: 0,
                capacity: study.has_capacity().then_some(0),
                down: 0,
            });
            step_end = period.end;
        }
        let Some(step) = steps.last_mut() else { break };
        (step.seconds, step.whole, step.mig) =
            (step.seconds + span.end - span.start, step.whole + all - mig, step.mig + mig);
        step.capacity = step.capacity.map(|capacity| capacity + utilization.reported[0]);
        step.down += utilization.down[0] + utilization.planned_down[0];
    }
    (per.map_or("hour", Per::name), steps)
}
