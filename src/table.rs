//! The one table type. Every command's tables go through the same renderers.

use std::borrow::Cow;

use rust_decimal::Decimal;

use crate::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Unknown, or not to be had for this row.
    None,
    /// Untrusted.
    Text(Cow<'a, str>),
    /// The same, set in by its depth in a tree.
    Nested(usize, Cow<'a, str>),
    Count(i64),
    /// GPU-seconds, which people see as hours.
    Used(i64),
    /// With the decimals that it has.
    Number(Decimal),
    /// A number and its unit, shown with no separators. Programs get the number alone.
    Figure(Decimal, &'static str),
    Elapsed(i64),
    Time(i64),
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<&'a [u8]> for Cell<'a> {
    fn from(text: &'a [u8]) -> Self {
        Self::Text(String::from_utf8_lossy(text))
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl Cell<'_> {
    /// `part` over `whole`, times `scale`, to so many decimals.
    pub fn ratio(part: i64, whole: i64, scale: i64, decimals: u32) -> Self {
        let ratio = (Decimal::from(part) * Decimal::from(scale)).checked_div(whole.into());
        ratio.map_or(Self::None, |ratio| Self::Number(rounded(ratio, decimals)))
    }
}

/// Ties go to the even digit, as in sreport.
pub fn rounded(number: Decimal, decimals: u32) -> Decimal {
    let mut number = number.round_dp(decimals);
    number.rescale(decimals);
    number
}

/// As [`rounded`] gives them, without its slow division.
pub fn hours(seconds: i64, decimals: u32) -> Decimal {
    let scaled = i128::from(seconds) * 10i128.pow(decimals);
    let (whole, rest) = (scaled.div_euclid(3600), scaled.rem_euclid(3600));
    Decimal::from_i128_with_scale(whole + i128::from(rest > 1800 - (whole & 1)), decimals)
}

#[derive(Clone, Debug)]
pub struct Column {
    /// For JSON. That of a column of `Used` ends in `seconds`, and CSV has `hours` in that place. A column whose
    /// key starts with `_` is for people alone, and one with no title for programs alone.
    pub key: Cow<'static, str>,
    pub title: Cow<'static, str>,
    /// Whether people are spared the column if it has nothing but zeros.
    pub is_optional: bool,
}

/// From pairs of a key and a title. A title that ends in `?` marks an optional column.
pub fn columns(pairs: &[(&'static str, &'static str)]) -> Vec<Column> {
    let column = |(key, title): &(&'static str, &'static str)| Column {
        key: (*key).into(),
        title: title.trim_end_matches('?').into(),
        is_optional: title.ends_with('?'),
    };
    pairs.iter().map(column).collect()
}

impl Column {
    /// With a key made from the title: `Eff(%)` gives `eff_pct`.
    pub fn titled(title: &'static str) -> Self {
        let plain = title.replace("(s)", "s").replace('%', " pct").replace('/', " per ").to_lowercase();
        let words: Vec<_> = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        Self {
            key: words.join("_").into(),
            title: title.trim_end_matches('?').into(),
            is_optional: title.ends_with('?'),
        }
    }
}

pub type Visit<'v> = &'v mut dyn FnMut(&[Cell]) -> Result<()>;
type Rows<'a> = Box<dyn Fn(Visit) -> Result<()> + Send + Sync + 'a>;

pub struct Table<'a> {
    pub columns: Vec<Column>,
    rows: Rows<'a>,
    /// A last row for people. Programs add the rows up themselves.
    pub total: Option<Vec<Cell<'a>>>,
}

impl<'a> Table<'a> {
    pub fn new(columns: Vec<Column>, rows: Vec<Vec<Cell<'a>>>) -> Self {
        Self::streamed(columns, move |visit| rows.iter().try_for_each(|row| visit(row)))
    }

    /// For more rows than memory should hold. `rows` makes them anew each time.
    pub fn streamed(columns: Vec<Column>, rows: impl Fn(Visit) -> Result<()> + Send + Sync + 'a) -> Self {
        Self { columns, rows: Box::new(rows), total: None }
    }

    #[must_use]
    pub fn with_total(self, total: Vec<Cell<'a>>) -> Self {
        Self { total: Some(total), ..self }
    }

    pub fn for_each(&self, mut visit: impl FnMut(&[Cell]) -> Result<()>) -> Result<()> {
        (self.rows)(&mut visit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_are_rounded_as_decimals_are() {
        for (seconds, decimals) in
            (1..8000).chain([-5400, i64::MAX]).flat_map(|seconds| [0, 1, 4].map(|own| (seconds, own)))
        {
            let exact = rounded(Decimal::from(seconds) / Decimal::from(3600), decimals);
            assert_eq!(hours(seconds, decimals).to_string(), exact.to_string());
        }
    }
}
