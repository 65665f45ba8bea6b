//! For the terminal.

use std::borrow::Cow;
use std::io::Write;

use gresky::Result;
use gresky::syntax::text::shortened;
use gresky::table::{Cell, Table};
use unicode_width::UnicodeWidthStr;

use super::{Document, failed, one_line, shapes, shown, tables, titles};

/// One user's long name must not push every other row off the screen.
const MAX_CELL_CHARS: usize = 100;

fn cell<'a>(cell: &'a Cell) -> Cow<'a, str> {
    match (cell, shown(cell)) {
        (Cell::Nested(depth, _), text) => format!("{:depth$}{text}", "").into(),
        (_, text) if text.len() > MAX_CELL_CHARS => shortened(&text, MAX_CELL_CHARS).into_owned().into(),
        (_, text) => text,
    }
}

pub fn table(table: &Table, out: &mut dyn Write) -> Result<()> {
    let titles = titles(table);
    let mut shapes = shapes(table, |each| cell(each).width())?;
    shapes.iter_mut().for_each(|shape| shape.width = shape.width.max(cell(&titles[shape.index]).width()));
    let mut line = String::new();
    let mut write = |row: &[Cell]| {
        line.clear();
        for shape in &shapes {
            let text = cell(&row[shape.index]);
            let gap = " ".repeat(shape.width.saturating_sub(text.width()));
            line.extend(if shape.is_numeric { [&gap, &*text, "  "] } else { [&*text, &gap, "  "] });
        }
        writeln!(out, "{}", line.trim_end()).map_err(failed)
    };
    write(&titles)?;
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
