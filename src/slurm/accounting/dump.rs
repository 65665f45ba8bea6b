//! A file of delimited rows, with the meaning of its columns.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::columns::{COLUMN_COUNT, Column, TRAILER};
use crate::slurm::command::secret_delimiter;
use crate::syntax::amount;
use crate::syntax::rows::{Form, Layout, Row};
use crate::{Error, Result};

pub struct Dump {
    /// What messages call it.
    pub name: String,
    pub(super) file: File,
    /// Where the rows begin.
    pub(super) start: u64,
    pub(super) layout: Layout,
    /// Whether its lines are those of a file that the user has.
    pub(super) has_own_lines: bool,
    /// Whether it is the header-less list of jobs that the usual chargeback script writes.
    pub is_script_list: bool,
    positions: [Option<u16>; COLUMN_COUNT],
}

/// A row, by column.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub dump: &'a Dump,
    pub row: Row<'a>,
}

impl<'a> Cells<'a> {
    /// Empty if there is no such column.
    #[inline]
    pub fn text(&self, column: Column) -> &'a [u8] {
        self.dump.positions[column as usize].map_or(b"", |position| self.row.cell(position.into()))
    }

    #[inline]
    pub fn word(&self, column: Column) -> &'a [u8] {
        self.text(column).trim_ascii()
    }

    /// `None` if the cell is empty. pandas writes `.0` after each number of a column that has an empty cell.
    #[inline]
    pub fn number(&self, column: Column) -> Result<Option<u64>> {
        match self.word(column) {
            b"" => Ok(None),
            cell => amount::number(cell.strip_suffix(b".0").unwrap_or(cell))
                .map(Some)
                .ok_or_else(|| self.invalid(column, "a whole number")),
        }
    }

    pub fn other_text(&self, column: Column) -> &'a [u8] {
        self.dump.positions[column as usize].map_or(b"", |position| self.row.other_cell(position.into()))
    }

    #[cold]
    pub fn invalid(&self, column: Column, wanted: &str) -> Error {
        let cell = String::from_utf8_lossy(self.word(column));
        Error::Parse(format!(
            "{} is {:?}, which is not {wanted}",
            column.title(),
            crate::syntax::text::shortened(&cell, 80)
        ))
    }

    /// Whether the row is the header, once more.
    pub fn is_header(&self) -> bool {
        let cells = (0..self.dump.layout.forms.len()).map(|position| self.row.cell(position));
        cells.filter(|cell| Column::titled(cell).is_some()).count()
            >= self.dump.positions.iter().flatten().count().max(2)
    }
}

impl Dump {
    pub(super) fn new<T: AsRef<[u8]>>(name: String, file: File, titles: &[T], delimiter: &[u8]) -> Self {
        let (mut positions, mut forms) = ([None; COLUMN_COUNT], Vec::new());
        for (title, position) in titles.iter().map(AsRef::as_ref).zip(0..) {
            let (column, form) =
                Column::titled(title).unwrap_or((Column::Other, if title.is_empty() { TRAILER } else { Form::Word }));
            if column != Column::Other {
                positions[column as usize].get_or_insert(position);
            }
            forms.push(form);
        }
        let layout = Layout { delimiter: delimiter.to_owned(), forms, is_exact: false };
        Self { name, file, start: 0, layout, has_own_lines: true, is_script_list: false, positions }
    }

    pub fn has(&self, column: Column) -> bool {
        self.positions[column as usize].is_some()
    }

    /// It must have one of these. `why` ends the sentence "..., which".
    pub fn require(&self, columns: &[Column], why: &str) -> Result<()> {
        if columns.iter().any(|column| self.has(*column)) {
            return Ok(());
        }
        let title = columns[0].title();
        Err(Error::Parse(format!("there is no {title} column, which {why}; add {title} to the command's format"))
            .at(&self.name))
    }
}

pub(super) fn scratch_error(source: io::Error) -> Error {
    Error::Write { path: std::env::temp_dir(), source }
}

/// Writes rows of another form into a scratch file.
pub(super) struct Rewriter {
    out: BufWriter<File>,
    delimiter: String,
    line: u64,
}

impl Rewriter {
    pub fn new() -> Result<Self> {
        Ok(Self {
            out: BufWriter::new(tempfile::tempfile().map_err(scratch_error)?),
            delimiter: secret_delimiter(),
            line: 1,
        })
    }

    /// The row keeps its line's number, for messages. It starts with a delimiter, so that no newline is in its first cell.
    pub fn push<T: AsRef<[u8]>>(&mut self, line: u64, cells: impl IntoIterator<Item = T>) -> Result<()> {
        let write = move || {
            self.out.write_all(&b"\n".repeat(line.saturating_sub(self.line) as usize))?;
            self.line = self.line.max(line) + 1;
            for cell in cells {
                self.line += memchr::memchr_iter(b'\n', cell.as_ref()).count() as u64;
                self.out.write_all(self.delimiter.as_bytes())?;
                self.out.write_all(cell.as_ref())?;
            }
            writeln!(self.out, "{}", self.delimiter)
        };
        (write)().map_err(scratch_error)
    }

    pub fn finish<T: AsRef<[u8]>>(self, name: &Path, titles: &[T]) -> Result<Dump> {
        let file = self.out.into_inner().map_err(|error| scratch_error(error.into_error()))?;
        let titles: Vec<&[u8]> =
            [&b""[..]].into_iter().chain(titles.iter().map(AsRef::as_ref)).chain([&b""[..]]).collect();
        let mut dump = Dump::new(name.display().to_string(), file, &titles, self.delimiter.as_bytes());
        dump.layout.is_exact = true;
        // Any cell may have any text, until it is read.
        dump.layout.forms[1..titles.len() - 1].fill(Form::Free);
        Ok(dump)
    }
}
