//! Lengths of time in flags. All take the same forms, and differ only in what a bare number is.

use gresky::syntax::time;

pub fn in_seconds(text: &str) -> Result<u32, String> {
    read(text, 1.0)
}

pub fn in_minutes(text: &str) -> Result<u32, String> {
    read(text, 60.0)
}

pub fn timeout(text: &str) -> Result<u32, String> {
    in_seconds(text).and_then(above_zero)
}

pub fn time_limit(text: &str) -> Result<i64, String> {
    read(text, 3600.0).and_then(above_zero).map(i64::from)
}

fn above_zero(seconds: u32) -> Result<u32, String> {
    if seconds > 0 { Ok(seconds) } else { Err("this is less than a second".into()) }
}

fn read(text: &str, bare_unit: f64) -> Result<u32, String> {
    let text = text.replace(' ', "").to_lowercase();
    let total = match (text.contains('-'), text.matches(':').count()) {
        (false, 0) => with_units(&text, bare_unit),
        (false, 1) => return Err("this could be hours or minutes; write 1h30m, or 1:30:00".into()),
        (_, colons) => time::duration((text.clone() + &":00".repeat(2usize.saturating_sub(colons))).as_bytes()),
    };
    total
        .and_then(|total| u32::try_from(total).ok())
        .filter(|total| *total <= 366 * 86_400 && !text.is_empty())
        .ok_or("this is not a time of up to a year, such as 30m, 2h, 3d or 6:00:00".into())
}

fn with_units(mut text: &str, bare_unit: f64) -> Option<i64> {
    let (mut total, is_bare) = (0.0, !text.contains(char::is_alphabetic));
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        let units = [
            ("days", 86_400.0),
            ("hours", 3600.0),
            ("hrs", 3600.0),
            ("minutes", 60.0),
            ("mins", 60.0),
            ("seconds", 1.0),
        ];
        let scale = if is_bare {
            bare_unit
        } else {
            units.iter().find(|(name, _)| !unit.is_empty() && name.starts_with(unit))?.1
        };
        (total, text) = (total + number.parse::<f64>().ok()? * scale, rest);
    }
    Some(total as i64)
}

#[cfg(test)]
mod tests {
    #[test]
    fn times() {
        for (text, seconds) in [
            ("2", 7200),
            ("30m", 1800),
            ("1h30m", 5400),
            ("1.5 Hours", 5400),
            ("3d", 259_200),
            ("6:00:00", 21_600),
            ("1-12", 129_600),
            ("90s", 90),
        ] {
            assert_eq!(super::time_limit(text), Ok(seconds), "{text}");
        }
        assert!(["1:30", "", "0", "1h30", "soon", "-1", "1y"].iter().all(|text| super::time_limit(text).is_err()));
        assert_eq!([super::timeout("60"), super::timeout("1m"), super::in_minutes("1")], [Ok(60), Ok(60), Ok(60)]);
    }
}
