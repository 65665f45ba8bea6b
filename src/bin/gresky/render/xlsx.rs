//! A workbook with a sheet for each report. Figures are numbers, and text is never a formula.

use std::io::{self, Write};

use gresky::report::Report;
use gresky::syntax::text::{printable, shortened};
use gresky::syntax::time;
use gresky::table::{Cell, Table};
use gresky::{Error, Result};
use rust_xlsxwriter::{ExcelDateTime, Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError};

use super::{Document, Shape, failed, shapes, shown, tables, titles};

const MAX_ROWS: u32 = 1 << 20;
/// A cell takes 32,767 UTF-16 units.
const MAX_CELL_CHARS: usize = 16_000;

fn broken(error: XlsxError) -> Error {
    match error {
        XlsxError::IoError(error) => failed(error),
        other => failed(io::Error::other(other.to_string())),
    }
}

struct Sheet<'a> {
    sheet: &'a mut Worksheet,
    row: u32,
}

/// The formats of one kind of row.
struct Style {
    is_plain: bool,
    text: Format,
    whole: Format,
    decimal: Format,
    precise: Format,
    elapsed: Format,
    time: Format,
}

impl Style {
    fn new(text: Format) -> Self {
        let [whole, decimal, precise, elapsed, time] =
            ["#,##0", "#,##0.00", "#,##0.00########", "[h]:mm:ss", "yyyy-mm-dd hh:mm:ss"]
                .map(|code| text.clone().set_num_format(code));
        Self { is_plain: text == Format::new(), text, whole, decimal, precise, elapsed, time }
    }
}

impl Sheet<'_> {
    fn write_cell(&mut self, column: u16, cell: &Cell, style: &Style) -> Result<(), XlsxError> {
        let Self { sheet, row } = self;
        let safe = |text| printable(&shortened(text, MAX_CELL_CHARS)).into_owned();
        let (number, format) = match cell {
            // The library hashes a format for each cell that has one.
            Cell::None if style.is_plain => return Ok(()),
            Cell::Text(text) if style.is_plain => return sheet.write_string(*row, column, safe(text)).map(drop),
            Cell::None => return sheet.write_blank(*row, column, &style.text).map(drop),
            Cell::Text(text) => return sheet.write_string_with_format(*row, column, safe(text), &style.text).map(drop),
            Cell::Nested(depth, text) => {
                let format = style.text.clone().set_indent(*depth as u8);
                return sheet.write_string_with_format(*row, column, safe(text), &format).map(drop);
            }
            Cell::Count(count) => (*count as f64, &style.whole),
            Cell::Used(seconds) => (*seconds as f64 / 3600.0, &style.decimal),
            Cell::Number(number) | Cell::Figure(number, _) => (
                number.to_string().parse().unwrap_or(f64::NAN),
                if number.scale() > 2 { &style.precise } else { &style.decimal },
            ),
            Cell::Elapsed(seconds) => (*seconds as f64 / 86_400.0, &style.elapsed),
            Cell::Time(at) => {
                (ExcelDateTime::from_timestamp(time::local(*at).and_utc().timestamp())?.to_excel(), &style.time)
            }
        };
        sheet.write_number_with_format(*row, column, number, format).map(drop)
    }

    fn write_row<'a>(&mut self, cells: impl IntoIterator<Item = (&'a Cell<'a>, &'a Style)>) -> Result<()> {
        if self.row == MAX_ROWS {
            return Err(Error::Limit(format!("a sheet takes {MAX_ROWS} rows; use --format csv, or a shorter window")));
        }
        cells
            .into_iter()
            .zip(0..)
            .try_for_each(|((cell, style), column)| self.write_cell(column, cell, style))
            .map_err(broken)?;
        self.row += 1;
        Ok(())
    }

    fn write_table(&mut self, table: &Table, shapes: &[Shape]) -> Result<()> {
        let heading = Format::new().set_bold().set_border_bottom(FormatBorder::Thin);
        let [plain, left, right, total] = [
            Format::new(),
            heading.clone(),
            heading.set_align(FormatAlign::Right),
            Format::new().set_bold().set_border_top(FormatBorder::Thin),
        ]
        .map(Style::new);
        let titles = titles(table);
        self.row += 1;
        self.write_row(
            shapes.iter().map(|shape| (&titles[shape.index], if shape.is_numeric { &right } else { &left })),
        )?;
        table.for_each(|row| self.write_row(shapes.iter().map(|shape| (&row[shape.index], &plain))))?;
        table.total.iter().try_for_each(|row| self.write_row(shapes.iter().map(|shape| (&row[shape.index], &total))))
    }

    fn write_report(&mut self, document: &Document, report: &Report) -> Result<()> {
        let (bold, plain) = (Style::new(Format::new().set_bold()), Style::new(Format::new()));
        self.write_row([(&Cell::from(&*report.title), &bold)])?;
        let notes = document.study.notes.iter().map(|note| format!("Note: {note}"));
        for line in [document.scope(), format!("Basis: {}", report.basis)].into_iter().chain(notes) {
            self.write_row([(&line.into(), &plain)])?;
        }
        self.sheet.set_name(report.name).and_then(|sheet| sheet.set_freeze_panes(self.row + 2, 0)).map_err(broken)?;
        let mut widths = Vec::new();
        for table in tables(report) {
            let shapes = shapes(table, |cell| shown(cell).len())?;
            widths.resize(widths.len().max(shapes.len()), 0);
            for (width, shape) in widths.iter_mut().zip(&shapes) {
                *width = shape.width.max(table.columns[shape.index].title.len()).max(*width);
            }
            self.write_table(table, &shapes)?;
        }
        let mut columns = widths.into_iter().zip(0..);
        columns
            .try_for_each(|(width, column)| self.sheet.set_column_width(column, width.min(50) as f64 + 4.0).map(drop))
            .map_err(broken)
    }
}

pub fn document(document: &Document, out: &mut (dyn Write + Send)) -> Result<()> {
    let mut workbook = Workbook::new();
    // The usual level takes a third of the time.
    workbook.set_zip_compression_level(2);
    for report in &document.reports {
        Sheet { sheet: workbook.add_worksheet_with_constant_memory().map_err(broken)?, row: 0 }
            .write_report(document, report)?;
    }
    workbook.save_to_writer(out).map_err(broken)
}
