//! Slurm's times and durations. A time is seconds since 1970; one with no zone is in `TZ`.

use std::cell::Cell;
use std::fmt;

use chrono::{DateTime, Datelike, Local, MappedLocalTime, NaiveDate, NaiveDateTime, NaiveTime, TimeZone, Timelike};
use foldhash::HashMap;

use super::amount;
pub use crate::deadline::now;

pub const DAY: i64 = 86_400;
/// The end of the year 9999.
const LATEST: i64 = 253_402_300_799;
const SPELLINGS: [&str; 5] =
    ["%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y/%m/%d %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%d %b %Y %H:%M:%S"];

/// A local time comes twice in the hour before the clocks go back. Any other has the same `first` and `last`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub first: i64,
    pub last: i64,
}

impl Reading {
    fn later(self, seconds: i64) -> Self {
        Self { first: self.first + seconds, last: self.last + seconds }
    }
}

impl From<i64> for Reading {
    fn from(time: i64) -> Self {
        Self { first: time, last: time }
    }
}

/// Reads times. Asking the zone's rules is slow, so it does that once for each day, or on a day when the clocks change
/// once for each quarter of an hour.
pub struct Clock {
    midnights: Box<[([u8; 11], Option<i64>); 1024]>,
    quarters: HashMap<([u8; 11], i64), Option<Reading>>,
}

impl Default for Clock {
    fn default() -> Self {
        Self { midnights: Box::new([([0; 11], None); 1024]), quarters: HashMap::default() }
    }
}

impl Clock {
    /// The inner `None` is a time that Slurm does not have. The outer one is text that is no time.
    #[inline(always)]
    pub fn read(&mut self, text: &[u8]) -> Option<Option<Reading>> {
        let Some((date, &[h1, h2, b':', m1, m2, b':', s1, s2])) = text.split_first_chunk::<11>() else {
            return read(text);
        };
        let of_day = pair(h1, h2, 24)? * 3600 + pair(m1, m2, 60)? * 60 + pair(s1, s2, 60)?;
        let digit = |index: usize| usize::from(date[index] & 15);
        let slot = (digit(3) * 384 + (digit(5) * 10 + digit(6)) * 32 + digit(8) * 10 + digit(9)) % 1024;
        match self.midnights[slot] {
            (known, Some(midnight)) if known == *date => Some(Some((midnight + of_day).into())),
            _ => self.read_on_new_day(date, slot, of_day).map(Some).or_else(|| read(text)),
        }
    }

    #[cold]
    fn read_on_new_day(&mut self, date: &[u8; 11], slot: usize, of_day: i64) -> Option<Reading> {
        let at = |second| read(&[&date[..], Elapsed(second).to_string().as_bytes()].concat()).flatten();
        let if_even = |start, length| at(start).filter(|time| at(start + length - 1) == Some(time.later(length - 1)));
        if self.midnights[slot].0 != *date {
            self.midnights[slot] =
                (*date, if_even(0, DAY).filter(|time| time.first == time.last).map(|time| time.first));
        }
        if let Some(midnight) = self.midnights[slot].1 {
            return Some((midnight + of_day).into());
        }
        let into_quarter = of_day % 900;
        let quarter = self.quarters.entry((*date, of_day / 900)).or_insert_with(|| if_even(of_day - into_quarter, 900));
        quarter.map(|time| time.later(into_quarter))
    }
}

#[inline]
fn pair(tens: u8, ones: u8, limit: i64) -> Option<i64> {
    let (tens, ones) = (i64::from(tens.wrapping_sub(b'0')), i64::from(ones.wrapping_sub(b'0')));
    Some(tens * 10 + ones).filter(|value| ones < 10 && *value < limit)
}

/// As [`Clock::read`], for a few times.
pub fn read(text: &[u8]) -> Option<Option<Reading>> {
    if let Some(epoch) = amount::number(text) {
        return (epoch <= LATEST as u64).then(|| (epoch > 0).then(|| (epoch as i64).into()));
    }
    if text.is_empty() || [&b"Unknown"[..], b"None"].iter().any(|word| text.eq_ignore_ascii_case(word)) {
        return Some(None);
    }
    let text = std::str::from_utf8(text).ok()?;
    let local = SPELLINGS.iter().find_map(|spelling| NaiveDateTime::parse_from_str(text, spelling).ok());
    let reading = match local {
        Some(local) => place(local)?,
        None => text.parse::<DateTime<chrono::FixedOffset>>().ok()?.timestamp().into(),
    };
    (1..=LATEST).contains(&reading.first).then_some(Some(reading))
}

/// A date such as `11/30/2026` with its time of day: as read with the day first, and with the month first.
pub fn read_slashed(text: &[u8]) -> [Option<Reading>; 2] {
    let text = std::str::from_utf8(text).unwrap_or_default();
    ["%d/%m/%Y ", "%m/%d/%Y "].map(|form| {
        let (day, rest) = NaiveDate::parse_and_remainder(text, form).ok()?;
        let of_day = ["%H:%M:%S", "%I:%M:%S %p"].iter().find_map(|form| NaiveTime::parse_from_str(rest, form).ok())?;
        place(day.and_time(of_day)).filter(|time| (1..=LATEST).contains(&time.first))
    })
}

/// `None` for a time that the clocks skip.
pub fn place(local: NaiveDateTime) -> Option<Reading> {
    // chrono also offers an offset for the very second at which it ends.
    let is_real = |time: &i64| self::local(*time) == local;
    let (one, other) = match Local.from_local_datetime(&local) {
        MappedLocalTime::Single(time) => (time, time),
        MappedLocalTime::Ambiguous(one, other) => (one, other),
        MappedLocalTime::None => return None,
    };
    let times = [one.timestamp(), other.timestamp()].into_iter().filter(is_real);
    Some(Reading { first: times.clone().min()?, last: times.max()? })
}

pub fn local(time: i64) -> NaiveDateTime {
    thread_local! {
        /// Days since 1970, each with its offset from UTC if that holds all day.
        static OFFSETS: [Cell<(i64, Option<i64>)>; 64] = const { [const { Cell::new((i64::MIN, None)) }; 64] };
    }
    let offset =
        |time| Local.timestamp_opt(time, 0).single().map_or(0, |time| i64::from(time.offset().local_minus_utc()));
    let day = time.div_euclid(DAY);
    let of_day = OFFSETS.with(|offsets| {
        let slot = &offsets[day.rem_euclid(64) as usize];
        if slot.get().0 != day {
            slot.set((
                day,
                Some(offset(day * DAY)).filter(|first| *first == offset(day.saturating_add(1).saturating_mul(DAY))),
            ));
        }
        slot.get().1
    });
    DateTime::from_timestamp(time.saturating_add(of_day.unwrap_or_else(|| offset(time))), 0)
        .unwrap_or_default()
        .naive_utc()
}

/// A day's first second, which is not 00:00 where the clocks skip that.
pub fn start_of(day: NaiveDate) -> i64 {
    let at = |hour| place(day.and_time(NaiveTime::from_hms_opt(hour, 0, 0)?));
    (0..24).find_map(at).map_or(day.and_time(NaiveTime::MIN).and_utc().timestamp(), |time| time.first)
}

/// `[DAYS-]HOURS:MINUTES:SECONDS`, or `MINUTES:SECONDS`.
pub fn duration(text: &[u8]) -> Option<i64> {
    let mut fields = text.rsplit(|byte| matches!(byte, b':' | b'-')).map(amount::number);
    let seconds = fields.next()??.checked_add(fields.next()??.checked_mul(60)?)?;
    let mut units = [3600, 86_400].into_iter();
    let total = fields.try_fold(seconds, |sum, field| sum.checked_add(field?.checked_mul(units.next()?)?))?;
    (total <= LATEST as u64).then_some(total as i64)
}

/// Shows seconds as sacct's Elapsed does.
pub struct Elapsed(pub i64);

impl fmt::Display for Elapsed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(seconds) = *self;
        if seconds >= 86_400 {
            write!(f, "{}-", seconds / 86_400)?;
        }
        write!(f, "{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
    }
}

/// Shows a time as sacct does.
pub struct Stamp(pub i64);

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = local(self.0);
        let of_day = Elapsed(time.num_seconds_from_midnight().into());
        write!(f, "{}-{:02}-{:02}T{of_day}", time.year(), time.month(), time.day())
    }
}
