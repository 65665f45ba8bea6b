//! `--check`: who has had which mail, day by day.

use std::collections::BTreeSet;
use std::fmt::Write;

use chrono::{Datelike, Days, NaiveDate};
use gresky::alert::{Config, History, Kind};
use gresky::syntax::time;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::output::{self, Format, Result};
use crate::render::one_line;

pub fn show(kinds: &[&Kind], config: &Config, days: i64, format: Format, faults: &mut Vec<String>) -> Result<()> {
    let mut history =
        History::new(config.logs.as_deref().ok_or(gresky::Error::NotFound("the example keeps no history".into()))?);
    let today = time::local(time::now()).date();
    let range: Vec<_> = (today - Days::new(days as u64 - 1)).iter_days().take(days as usize).collect();
    let (mut text, mut alerts) = (Vec::new(), Vec::new());
    for kind in kinds {
        let mut rows = Vec::new();
        for user in history.users(kind)? {
            let log = history.log(kind, &user).map_err(|fault| faults.push(format!("{user}: {fault}")));
            let sent = log.iter().flat_map(|log| log.sent()).map(|time| time.date());
            let sent: BTreeSet<_> = sent.filter(|day| (range[0]..=today).contains(day)).collect();
            rows.extend((!sent.is_empty()).then_some((user, sent)));
        }
        let row = |(user, sent): &(String, BTreeSet<NaiveDate>)| json!({"user": user, "days": Vec::from_iter(sent.iter().map(ToString::to_string))});
        alerts.push(json!({"name": kind.name, "mailed": Vec::from_iter(rows.iter().map(row))}));
        let folder = history.folder(kind);
        text.push(format!(
            "{}: mails sent\n{}Violation files: {}/\n",
            kind.title,
            grid(&rows, &range),
            folder.display()
        ));
    }
    history.faults().iter().filter(|fault| !faults.iter().any(|told| told.ends_with(*fault))).for_each(output::note);
    match format {
        Format::Text => output::print(&text.join("\n\n")),
        Format::Json => output::print_json(&json!({"alerts": alerts})),
    }
}

fn grid(rows: &[(String, BTreeSet<NaiveDate>)], range: &[NaiveDate]) -> String {
    let width = rows.iter().map(|(user, _)| user.width()).max().unwrap_or(0);
    let mut text =
        format!("\n{:width$} {:<2$}today\n", "", range[0].to_string(), range.len().saturating_sub(5).max(11));
    for (user, sent) in rows {
        let mark = |day: &NaiveDate| match day.weekday().num_days_from_monday() {
            _ if sent.contains(day) => 'X',
            ..5 => '_',
            _ => ' ',
        };
        let _ = writeln!(text, "{:>width$} {}", one_line(user), range.iter().map(mark).collect::<String>());
    }
    let marks: usize = rows.iter().map(|(_, sent)| sent.len()).sum();
    format!("{text}\nNumber of X: {marks}\nNumber of users: {}\n", rows.len())
}
