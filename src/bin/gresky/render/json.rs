//! One object for a report, or one that holds several by name. Rows are written as they are made.

use std::io::{self, Write};

use gresky::Result;
use gresky::report::Report;
use gresky::table::{Cell, Column, Table};
use serde_json::json;
use serde_json::value::RawValue;

use super::{Document, failed};

fn write_row(table: &Table, row: &[Cell], out: &mut Vec<u8>) -> io::Result<()> {
    let is_for_programs = |(column, _): &(&Column, _)| !column.key.starts_with('_');
    for (index, (column, cell)) in table.columns.iter().zip(row).filter(is_for_programs).enumerate() {
        out.extend([if index == 0 { "{\"" } else { ",\"" }, &column.key, "\":"].iter().flat_map(|part| part.bytes()));
        match cell {
            Cell::None => out.extend(b"null"),
            Cell::Text(text) | Cell::Nested(_, text) => serde_json::to_writer(&mut *out, text)?,
            Cell::Count(number) | Cell::Used(number) | Cell::Elapsed(number) | Cell::Time(number) => {
                out.extend(itoa::Buffer::new().format(*number).bytes());
            }
            Cell::Number(number) | Cell::Figure(number, _) => write!(out, "{number}")?,
        }
    }
    out.write_all(b"}")
}

/// An object for each row, as text: a `Value` of many rows takes five times as long.
pub fn rows(table: &Table) -> Result<Box<RawValue>> {
    let mut text = Vec::new();
    write_array(table, &mut text)?;
    serde_json::from_slice(&text).map_err(|error| failed(error.into()))
}

fn write_rows(key: &str, table: &Table, out: &mut dyn Write) -> Result<()> {
    write!(out, ",\"{key}\":").map_err(failed).and_then(|()| write_array(table, out))
}

fn write_array(table: &Table, out: &mut dyn Write) -> Result<()> {
    let (mut text, mut separator) = (Vec::new(), "");
    write!(out, "[").map_err(failed)?;
    table.for_each(|row| {
        text.clear();
        text.extend(std::mem::replace(&mut separator, ",").bytes());
        write_row(table, row, &mut text).and_then(|()| out.write_all(&text)).map_err(failed)
    })?;
    write!(out, "]").map_err(failed)
}

fn write_report(document: &Document, report: &Report, out: &mut dyn Write) -> Result<()> {
    let (study, mut total) = (document.study, Vec::new());
    let (start, end) = study.window.map(|window| (window.start, window.end)).unzip();
    let head = json!({"report": report.name, "cluster": study.cluster, "start": start, "end": end, "basis": report.basis, "notes": study.notes});
    let head = head.to_string();
    out.write_all(&head.as_bytes()[..head.len() - 1]).map_err(failed)?;
    write_rows("rows", &report.table, out)?;
    report.details.iter().try_for_each(|(key, details)| write_rows(key, details, out))?;
    if let Some(row) = &report.table.total {
        let figures: Vec<_> =
            row.iter().map(|cell| if matches!(cell, Cell::Text(_)) { Cell::None } else { cell.clone() }).collect();
        total.extend(b",\"total\":");
        write_row(&report.table, &figures, &mut total).map_err(failed)?;
    }
    out.write_all(&total).and_then(|()| out.write_all(b"}")).map_err(failed)
}

pub fn document(document: &Document, out: &mut dyn Write) -> Result<()> {
    if let [report] = &document.reports[..] {
        return write_report(document, report, out).and_then(|()| writeln!(out).map_err(failed));
    }
    for (index, report) in document.reports.iter().enumerate() {
        write!(out, "{}\"{}\":", if index == 0 { "{" } else { "," }, report.name).map_err(failed)?;
        write_report(document, report, out)?;
    }
    writeln!(out, "}}").map_err(failed)
}
