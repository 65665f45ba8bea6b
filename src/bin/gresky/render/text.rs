//! For the terminal.

use std::borrow::Cow;
use std::io::Write;

use gresky::Result;
use gresky::syntax::text::shortened;
use gresky::table::{Cell, Table};
use unicode_width::UnicodeWidthStr;

use super::{Document, Shape, failed, one_line, shapes, shown, tables, titles};

/// One user's long name must not push every other row off the screen.
const MAX_CELL_CHARS: usize = 100;
const GAP: &str = "  ";

fn cell<'a>(cell: &'a Cell) -> Cow<'a, str> {
    match (cell, shown(cell)) {
        (Cell::Nested(depth, _), text) => format!("{:depth$}{text}", "").into(),
        (_, text) if text.len() > MAX_CELL_CHARS => shortened(&text, MAX_CELL_CHARS).into_owned().into(),
        (_, text) => text,
    }
}

/// The columns that people see, each as wide as its widest cell.
pub struct Layout(Vec<Shape>);

impl Layout {
    pub fn of(table: &Table) -> Result<Self> {
        let (titles, mut shapes) = (titles(table), shapes(table, |each| cell(each).width())?);
        shapes.iter_mut().for_each(|shape| shape.width = shape.width.max(cell(&titles[shape.index]).width()));
        Ok(Self(shapes))
    }

    /// Leaves out the columns with these keys, one by one, until a line fits.
    pub fn narrow(&mut self, table: &Table, width: usize, spare: &[&str]) {
        for key in spare {
            if self.0.iter().map(|shape| shape.width + GAP.len()).sum::<usize>() > width + GAP.len() {
                self.0.retain(|shape| table.columns[shape.index].key != *key);
            }
        }
    }

    /// Each cell with its column's place, padded, and with the gap that follows it.
    pub fn pieces(&self, row: &[Cell]) -> impl Iterator<Item = (usize, String)> {
        self.0.iter().map(|shape| {
            let text = cell(&row[shape.index]);
            let fill = " ".repeat(shape.width.saturating_sub(text.width()));
            (shape.index, if shape.is_numeric { [&fill, &*text, GAP] } else { [&*text, &fill, GAP] }.concat())
        })
    }
}

pub fn table(table: &Table, out: &mut dyn Write) -> Result<()> {
    let (layout, mut line) = (Layout::of(table)?, String::new());
    let mut write = |row: &[Cell]| {
        line.clear();
        line.extend(layout.pieces(row).map(|(_, piece)| piece));
        writeln!(out, "{}", line.trim_end()).map_err(failed)
    };
    write(&titles(table))?;
    table.for_each(&mut write)?;
    table.total.iter().try_for_each(|total| write(total))
}

pub fn to_string(shown: &Table) -> Result<String> {
    let mut bytes = Vec::new();
    table(shown, &mut bytes).map(|()| String::from_utf8_lossy(&bytes).into_owned())
}

pub fn document(document: &Document, out: &mut dyn Write) -> Result<()> {
    for (index, report) in document.reports.iter().enumerate() {
        let gap = if index == 0 { "" } else { "\n" };
        writeln!(out, "{gap}{}\n{}\nBasis: {}", report.title, document.scope(), one_line(&report.basis))
            .map_err(failed)?;
        for each in tables(report) {
            writeln!(out).map_err(failed)?;
            table(each, out)?;
        }
    }
    Ok(())
}
