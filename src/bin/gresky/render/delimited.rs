//! CSV, and the `|` files of `--output-dir`.

use std::borrow::Cow;
use std::io::{self, Write};

use gresky::Result;
use gresky::syntax::text::printable;
use gresky::syntax::time::{Elapsed, Stamp};
use gresky::table::{Cell, Table, hours};

use super::{failed, one_line, titles};

/// Puts a `'` wherever a spreadsheet could start a cell and find a formula, whichever separator it takes.
fn defused(text: Cow<'_, str>) -> Cow<'_, str> {
    let is_formula = |text: &str| text.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
    let is_separator = |c| matches!(c, ',' | ';' | '\t' | '\n');
    if !text.split(is_separator).any(is_formula) {
        return text;
    }
    text.split_inclusive(is_separator).flat_map(|piece| [if is_formula(piece) { "'" } else { "" }, piece]).collect()
}

fn write_number(cell: &Cell, out: &mut Vec<u8>) -> io::Result<()> {
    match cell {
        Cell::None | Cell::Text(_) | Cell::Nested(..) => Ok(()),
        Cell::Count(count) => write!(out, "{count}"),
        Cell::Used(seconds) => write!(out, "{}", hours(*seconds, 4)),
        Cell::Number(number) | Cell::Figure(number, _) => write!(out, "{number}"),
        Cell::Elapsed(seconds) => write!(out, "{}", Elapsed(*seconds)),
        Cell::Time(time) => write!(out, "{}", Stamp(*time)),
    }
}

pub fn csv(table: &Table, out: &mut dyn Write) -> Result<()> {
    let (mut out, mut number) = (csv::Writer::from_writer(out), Vec::new());
    let failed = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => failed(error),
        other => failed(io::Error::other(format!("{other:?}"))),
    };
    let title =
        |key: &str| if key == "elapsed_seconds" { "elapsed".to_owned() } else { key.replace("seconds", "hours") };
    out.write_record(table.columns.iter().map(|column| title(&column.key))).map_err(failed)?;
    table.for_each(|row| {
        for cell in row {
            number.clear();
            match cell {
                Cell::Text(text) | Cell::Nested(_, text) => out.write_field(&*defused(printable(text))),
                _ => write_number(cell, &mut number).map_err(csv::Error::from).and_then(|()| out.write_field(&number)),
            }
            .map_err(failed)?;
        }
        out.write_record(None::<&[u8]>).map_err(failed)
    })?;
    out.flush().map_err(super::failed)
}

/// Its readers split on every `|` and newline, and know no quoting. So text has neither, and opens no quote.
pub fn piped(table: &Table, has_header: bool, out: &mut dyn Write) -> Result<()> {
    let mut line = Vec::new();
    let mut write = |row: &[Cell]| {
        line.clear();
        for cell in row {
            match cell {
                Cell::Text(text) | Cell::Nested(_, text) => {
                    let text = defused(one_line(text));
                    line.extend(text.starts_with('"').then_some(b'\''));
                    line.extend_from_slice(
                        if text.contains('|') { text.replace('|', "¦").into() } else { text }.as_bytes(),
                    );
                }
                _ => write_number(cell, &mut line).map_err(failed)?,
            }
            line.push(b'|');
        }
        line.pop();
        line.push(b'\n');
        out.write_all(&line).map_err(failed)
    };
    if has_header {
        write(&titles(table))?;
    }
    table.for_each(write)
}
