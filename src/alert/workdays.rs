//! The days on which users get mail.

use std::path::Path;

use chrono::{Datelike, NaiveDate, Weekday};

use super::config::Files;
use super::keys::{Keys, Work};
use crate::syntax::text::shortened;

#[derive(Clone, Default)]
pub enum Workdays {
    #[default]
    Always,
    /// Weekdays, less the federal holidays as they are observed.
    Usa,
    /// Weekdays, less these.
    Without(Vec<NaiveDate>),
}

impl Workdays {
    pub(super) fn read(keys: &mut Keys, files: Files) -> Self {
        let path = keys.text("holidays-file");
        match keys.choice("workday-method", &[("always", "always"), ("usa", "usa"), ("file", "file")]) {
            Some("usa") => Self::Usa,
            Some("file") => {
                keys.require("holidays-file", Work::Letters, "workday-method: file needs");
                let read = |path| {
                    let text = files(Path::new(path)).map_err(|error| format!("is of no use: {error}"))?;
                    holidays(&text).map_err(|fault| format!("{path}: {fault}"))
                };
                let days = path.and_then(|path| read(path).map_err(|fault| keys.fault("holidays-file", fault)).ok());
                Self::Without(days.unwrap_or_default())
            }
            _ => Self::Always,
        }
    }

    pub fn has(&self, day: NaiveDate) -> bool {
        let is_weekday = day.weekday().num_days_from_monday() < 5;
        match self {
            Self::Always => true,
            Self::Usa => is_weekday && !is_federal_holiday(day),
            Self::Without(holidays) => is_weekday && !holidays.contains(&day),
        }
    }
}

/// A date to a line, with any words around it. A line with nothing like a date is a title or a comment.
fn holidays(text: &str) -> Result<Vec<NaiveDate>, String> {
    let mut days = Vec::new();
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let line = line.split('#').next().unwrap_or_default();
        let words = line.split(|c: char| !c.is_ascii_digit() && !"-/.".contains(c));
        let dates = words.map(|word| word.trim_matches(['-', '/', '.'])).filter(|word| {
            word.split(['-', '/', '.']).count() > 2 || word.len() > 4 && word.bytes().all(|byte| byte.is_ascii_digit())
        });
        let unclear = || format!("line {number}: {:?} is not a date such as 2026-12-25", shortened(line.trim(), 60));
        let before = days.len();
        for date in dates {
            let forms = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y"];
            let read = |form| NaiveDate::parse_from_str(date, form).ok().filter(|day| day.year() >= 1970);
            days.push(forms.into_iter().find_map(read).ok_or_else(unclear)?);
        }
        // Such as "Dec 25": a number that cannot be a title's year.
        let has_day = line.split(|c: char| !c.is_ascii_digit()).any(|digits| (1..=2).contains(&digits.len()));
        if days.len() == before && has_day {
            return Err(unclear());
        }
    }
    Ok(days)
}

/// For a weekday.
fn is_federal_holiday(day: NaiveDate) -> bool {
    let is_fixed = |day: NaiveDate| matches!((day.month(), day.day()), (1, 1) | (6, 19) | (7, 4) | (11, 11) | (12, 25));
    let is_observed = match (day.weekday(), day.month(), day.day()) {
        (Weekday::Mon, 1 | 2, 15..=21) | (Weekday::Mon, 5, 25..) | (Weekday::Mon, 9, ..=7) => true,
        (Weekday::Mon, 10, 8..=14) | (Weekday::Thu, 11, 22..=28) => true,
        (Weekday::Mon, ..) => day.pred_opt().is_some_and(is_fixed),
        (Weekday::Fri, ..) => day.succ_opt().is_some_and(is_fixed),
        _ => false,
    };
    is_fixed(day) || is_observed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_federal_holidays_of_2027() {
        let days = NaiveDate::from_ymd_opt(2027, 1, 1).unwrap().iter_days().take(365);
        let off = days.filter(|day| Workdays::Without(Vec::new()).has(*day) && !Workdays::Usa.has(*day));
        assert_eq!(
            off.map(|day| day.format("%m-%d").to_string()).collect::<Vec<_>>().join(" "),
            "01-01 01-18 02-15 05-31 06-18 07-05 09-06 10-11 11-11 11-25 12-24 12-31"
        );
    }

    #[test]
    fn holidays_as_people_list_them() {
        let text = "Holidays 2026\r\n\r\n2026-01-01 # New Year 1\r\n\"2026/3/20\",Spring\r\n- 25.12.2026\r\n2026-12-31 00:00:00";
        let days: Vec<_> = holidays(text).unwrap().iter().map(NaiveDate::to_string).collect();
        assert_eq!(days, ["2026-01-01", "2026-03-20", "2026-12-25", "2026-12-31"]);
        for unclear in ["03/04/2026", "Dec 25, 2026", "2026-13-01", "26-01-02"] {
            assert!(holidays(&format!("\n{unclear}")).unwrap_err().starts_with("line 2: "), "{unclear}");
        }
    }
}
