//! Decides whether a flagged user is due a mail now.

use std::collections::HashSet;

use chrono::NaiveDateTime;

use super::{Config, DAY, History, Person, Verdict};
use crate::syntax::time;
use crate::table::Cell;

pub enum Hold {
    /// As the site wants it.
    Rule(String),
    Fault(String),
}

pub struct Rota {
    /// `None` if the site keeps none.
    pub history: Option<History>,
    /// On the wall clock, as in the logs: a weekly cron job is then due in the week when the clocks change too.
    pub now: NaiveDateTime,
    days: i64,
    is_workday: bool,
    /// The logs that this run has mailed for, with the cluster and the partitions.
    served: HashSet<[String; 4]>,
}

impl Rota {
    pub fn new(config: &Config, now: i64, days: i64) -> Self {
        let (history, now) = (config.logs.as_deref().map(History::new), time::local(now));
        Self { history, now, days, is_workday: config.post.workdays.has(now.date()), served: HashSet::new() }
    }

    /// Where this finds nothing against a mail, it counts that mail as sent.
    pub fn hold(&mut self, verdict: &Verdict, person: &Person) -> Option<Hold> {
        let entry = verdict.entry;
        let last = match self.history.as_mut().map(|history| history.log(entry.kind, person.name)).transpose() {
            Ok(log) => log.and_then(|log| log.sent_for(entry).pop_last()),
            Err(fault) => return Some(Hold::Fault(fault)),
        };
        let recent = last.filter(|last| (self.now - *last).num_seconds() < self.days * DAY);
        let key = [entry.kind.name, person.name, &entry.cluster, &entry.logged_partitions()].map(str::to_owned);
        let reason = verdict
            .doubt(person)
            .or(recent.map(|last| {
                format!("had this mail on {}, and --days is {}", last.format("%Y-%m-%d at %H:%M"), self.days)
            }))
            .or_else(|| (!self.is_workday).then(|| "today is not a workday".to_owned()))
            .or_else(|| {
                (!self.served.insert(key)).then(|| "an entry above has the same cluster and partitions".to_owned())
            });
        reason.map(Hold::Rule)
    }

    /// For the `Emails` column.
    pub fn emails(&mut self, verdict: &Verdict, user: &str) -> Cell<'static> {
        self.history.as_mut().map_or(Cell::None, |history| history.summary(verdict.entry, user, self.now))
    }
}
