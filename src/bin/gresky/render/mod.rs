//! Tables and reports in each format. A cell's text stays text in all of them.

pub mod delimited;
pub mod html;
pub mod json;
pub mod text;
pub mod xlsx;

use std::borrow::Cow;
use std::io;

use gresky::report::{Report, Study};
use gresky::syntax::text::printable;
use gresky::syntax::time::{Elapsed, Stamp};
use gresky::table::{Cell, Table, hours};
use gresky::{Error, Result};

/// Reports that go out together.
pub struct Document<'a> {
    pub study: &'a Study,
    pub reports: Vec<Report<'a>>,
    /// A bill's total, with its currency.
    pub cost: Option<String>,
}

impl Document<'_> {
    /// The cluster, the window and the filter.
    pub fn scope(&self) -> String {
        let study = self.study;
        let cluster = (!study.cluster.is_empty()).then(|| format!("Cluster {}", study.cluster));
        let window = study.window.map_or("every record of the file".to_owned(), |window| window.to_string());
        let parts =
            cluster.into_iter().chain([window]).chain(study.selection().map(|selection| format!("only {selection}")));
        one_line(&parts.collect::<Vec<_>>().join(", ")).into_owned()
    }
}

pub fn failed(source: io::Error) -> Error {
    Error::Write { path: "the result".into(), source }
}

pub fn one_line(text: &str) -> Cow<'_, str> {
    match text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        true => text.into(),
        false => printable(&text.replace(['\n', '\r', '\t'], " ")).into_owned().into(),
    }
}

/// `1234.5` as `1,234.5`.
pub fn grouped(number: impl ToString) -> String {
    let mut text = number.to_string();
    let digits = text.find('.').unwrap_or(text.len());
    (usize::from(text.starts_with('-')) + 1..digits).rev().skip(2).step_by(3).for_each(|at| text.insert(at, ','));
    text
}

/// As people read it.
fn shown<'a>(cell: &'a Cell) -> Cow<'a, str> {
    match cell {
        Cell::None => "".into(),
        Cell::Text(text) | Cell::Nested(_, text) => one_line(text),
        Cell::Count(count) => grouped(count).into(),
        Cell::Used(seconds) => grouped(hours(*seconds, 1)).into(),
        Cell::Number(number) => grouped(number).into(),
        Cell::Figure(number, unit) => format!("{number}{unit}").into(),
        Cell::Elapsed(seconds) => Elapsed(*seconds).to_string().into(),
        Cell::Time(time) => Stamp(*time).to_string().into(),
    }
}

/// A column as people see it.
#[derive(Clone, Default)]
struct Shape {
    index: usize,
    is_numeric: bool,
    width: usize,
}

/// Leaves out the columns with no title, the optional ones that have only zeros, and whole GPUs where all GPUs are whole.
fn shapes(table: &Table, width: impl Fn(&Cell) -> usize) -> Result<Vec<Shape>> {
    let mut shapes: Vec<_> =
        (0..table.columns.len()).map(|index| (Shape { index, ..Shape::default() }, false, false)).collect();
    let mut measure = |row: &[Cell]| {
        for ((shape, has_value, differs), cell) in shapes.iter_mut().zip(row) {
            let is_text = matches!(cell, Cell::Text(_) | Cell::Nested(..));
            shape.width = shape.width.max(width(cell));
            shape.is_numeric |= !is_text && !matches!(cell, Cell::None | Cell::Time(_));
            *has_value |= !matches!(cell, Cell::None | Cell::Count(0) | Cell::Used(0)) && *cell != Cell::from("");
            *differs |= is_text || shape.index == 0 || row[shape.index - 1] != *cell;
        }
        Ok(())
    };
    table.for_each(&mut measure)?;
    table.total.iter().try_for_each(|total| measure(total))?;
    let is_shown = |(shape, has_value, differs): &(Shape, bool, bool)| {
        let column = &table.columns[shape.index];
        !column.title.is_empty()
            && (!column.is_optional || (*has_value && (*differs || !column.key.starts_with("whole"))))
    };
    Ok(shapes.into_iter().filter(is_shown).map(|(shape, ..)| shape).collect())
}

fn tables<'a, 'b>(report: &'a Report<'b>) -> impl Iterator<Item = &'a Table<'b>> {
    [&report.table].into_iter().chain(report.details.iter().map(|(_, details)| details))
}

pub fn titles<'a>(table: &'a Table) -> Vec<Cell<'a>> {
    table.columns.iter().map(|column| Cell::from(&*column.title)).collect()
}
