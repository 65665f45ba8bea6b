//! The time that a report covers, and the calendar's periods within it.

use std::fmt;
use std::ops::Range;

use chrono::{DateTime, Datelike, Days, Local, Months, NaiveDate, NaiveDateTime};

use crate::syntax::amount;
use crate::syntax::time::{self, Stamp};
use crate::{Error, Result};

const MAX_YEARS: i64 = 50;

/// From `start` up to, and not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub start: i64,
    pub end: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Period {
    /// The 7 days before today
    Weekly,
    /// The last whole calendar month
    Monthly,
    /// The last 12 whole calendar months
    Yearly,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Per {
    Day,
    /// From Monday
    Week,
    Month,
}

fn first_of_month(day: NaiveDate) -> NaiveDate {
    day - Days::new(day.day0().into())
}

impl Window {
    /// Whatever a saved file has.
    pub const OPEN: Self = Self { start: 0, end: i64::MAX };

    fn of_days(first: NaiveDate, after: NaiveDate) -> Self {
        Self { start: time::start_of(first), end: time::start_of(after) }
    }

    pub fn before(now: i64, period: Period) -> Self {
        let today = time::local(now).date();
        let month = first_of_month(today);
        match period {
            Period::Weekly => Self::of_days(today - Days::new(7), today),
            Period::Monthly => Self::of_days(month - Months::new(1), month),
            Period::Yearly => Self::of_days(month - Months::new(12), month),
        }
    }

    pub fn month(text: &str) -> Result<Self> {
        let first = date(&format!("{}-01", text.trim()))
            .ok_or_else(|| Error::Parse(format!("{text:?} is not a month such as 2026-11")))?;
        Ok(Self::of_days(first, first + Months::new(1)))
    }

    /// A date is its midnight.
    pub fn read_time(text: &str) -> Result<i64> {
        let text = text.trim();
        if let Some(time) = from_now(&text.to_ascii_lowercase()) {
            return Ok(time);
        }
        let minutes =
            ["%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M"].iter().find_map(|form| NaiveDateTime::parse_from_str(text, form).ok());
        // 20261101 is no date here, and must not pass for a time in 1970.
        let is_too_short = text.len() < 9 && text.bytes().all(|byte| byte.is_ascii_digit());
        let reading = match (date(text), minutes) {
            (Some(day), _) => return Ok(time::start_of(day)),
            (_, Some(local)) => time::place(local),
            _ => time::read(text.trim_start_matches("uts").as_bytes()).flatten().filter(|_| !is_too_short),
        };
        match reading {
            Some(time) if time.first == time.last => Ok(time.first),
            Some(_) => {
                Err(Error::Ambiguous(format!("{text} comes twice, as the clocks go back; add its offset from UTC")))
            }
            None => Err(Error::Parse(format!(
                "{text:?} is not a time in TZ such as 2026-11-01, 2026-11-01T08:00:00 or now-7days"
            ))),
        }
    }

    pub(super) fn validate(self) -> Result<Self> {
        match self.end.saturating_sub(self.start) {
            ..=0 => Err(Error::Parse(format!("there is no time from {} up to {}", Stamp(self.start), Stamp(self.end)))),
            seconds if seconds > MAX_YEARS * 366 * 86_400 => {
                Err(Error::Limit(format!("{self} is more than {MAX_YEARS} years")))
            }
            _ => Ok(self),
        }
    }

    /// The part of a span that is inside. A job of no length counts if it is.
    #[inline]
    pub(super) fn clip(self, span: &Range<i64>) -> Option<Range<i64>> {
        (span.start < self.end && (span.end > self.start || span.start == self.start))
            .then(|| span.start.max(self.start)..span.end.min(self.end))
    }

    /// Whether it looks meant as a whole month, but leaves out the last day.
    pub(super) fn stops_a_day_short(self) -> bool {
        let (start, end) = (time::local(self.start).date(), time::local(self.end).date());
        self == Self::of_days(start, end) && start.day() == 1 && (end + Days::new(1)).day() == 1
    }
}

/// As sacct takes them: `today`, `now`, and such as `now-7days`.
fn from_now(text: &str) -> Option<i64> {
    let units = [("seconds", 1), ("minutes", 60), ("hours", 3600), ("days", 86_400), ("weeks", 604_800)];
    let now = time::now();
    let (count, unit) = match text {
        "today" | "midnight" => return Some(time::start_of(time::local(now).date())),
        "now" => return Some(now),
        _ => amount::split_digits(text.strip_prefix("now-")?.as_bytes()),
    };
    let (_, seconds) = units.iter().find(|(name, _)| name.as_bytes().starts_with(unit))?;
    Some(now - i64::try_from(amount::number(count)?.checked_mul(*seconds)?).ok()?).filter(|time| *time > 0)
}

fn date(text: &str) -> Option<NaiveDate> {
    NaiveDate::parse_from_str(text, "%Y-%m-%d").ok().filter(|day| (1970..=9999).contains(&day.year()))
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |time: i64| {
            let local = DateTime::from_timestamp(time, 0).unwrap_or_default().with_timezone(&Local);
            local.format(if time % 60 == 0 { "%Y-%m-%d %H:%M %:z" } else { "%Y-%m-%d %H:%M:%S %:z" })
        };
        write!(f, "{} up to {}", show(self.start), show(self.end))
    }
}

impl Per {
    /// The period that a time is in, and its name.
    pub(super) fn around(self, time: i64) -> (Window, String) {
        let day = time::local(time).date();
        let monday = day - Days::new(day.weekday().num_days_from_monday().into());
        let (first, after, form) = match self {
            Self::Day => (day, day + Days::new(1), "%Y-%m-%d"),
            Self::Week => (monday, monday + Days::new(7), "%Y-%m-%d"),
            Self::Month => (first_of_month(day), first_of_month(day) + Months::new(1), "%Y-%m"),
        };
        let period = Window::of_days(first, after);
        // Where the clocks go back past midnight, a day comes again after the next has begun.
        (Window { end: period.end.max(time + 1), ..period }, first.format(form).to_string())
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
        }
    }
}
