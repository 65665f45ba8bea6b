//! A file of delimited rows, with the meaning of its columns.

use std::fs::File;
use std::io;

use once_cell::sync::OnceCell;

use super::columns::{COLUMN_COUNT, Column, TRAILER};
use crate::syntax::amount;
use crate::syntax::rows::{Form, Layout, Row};
use crate::syntax::time::{self, Reading};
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
    /// Whether all of its dates with slashes can be read with the day first, and whether with the month first.
    date_orders: OnceCell<[bool; 2]>,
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

    pub fn string(&self, column: Column) -> String {
        String::from_utf8_lossy(self.word(column)).into_owned()
    }

    /// `None` is a time that Slurm does not have.
    #[cold]
    pub fn time(&self, column: Column) -> Result<Option<Reading>> {
        let readings = match time::read(self.word(column)) {
            Some(time) => return Ok(time),
            None => time::read_slashed(self.word(column)),
        };
        if readings == [None; 2] {
            return Err(self.invalid(column, "a time in TZ with its seconds, such as 2026-11-30T23:59:00"));
        }
        match self.dump.date_orders.get_or_try_init(|| self.dump.find_date_orders())? {
            [true, false] => Ok(readings[0]),
            [false, true] => Ok(readings[1]),
            _ if readings[0] == readings[1] => Ok(readings[0]),
            _ => Err(self.invalid(
                column,
                "one time: the file does not show whether the day or the month comes first; save dates as 2026-11-30",
            )),
        }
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

    /// Whether the row is the header, once more. One with other columns is an error.
    pub fn is_header(&self) -> Result<bool> {
        let titled = |position: usize| Column::titled(self.row.cell(position)).map(|(column, _)| column as usize);
        let mut known = self.dump.positions.iter().zip(0..).filter_map(|(place, column)| Some(((*place)?, column)));
        if (0..self.dump.layout.forms.len()).filter_map(titled).count() < known.clone().count().max(2) {
            return Ok(false);
        }
        if known.all(|(position, column)| titled(position.into()) == Some(column)) {
            return Ok(true);
        }
        Err(Error::Parse("this header's columns are not the first one's; join only dumps of one format".into()))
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
        Self {
            name,
            file,
            start: 0,
            layout,
            has_own_lines: true,
            is_script_list: false,
            positions,
            date_orders: OnceCell::new(),
        }
    }

    pub fn has(&self, column: Column) -> bool {
        self.positions[column as usize].is_some()
    }

    fn find_date_orders(&self) -> Result<[bool; 2]> {
        let mut orders = [true; 2];
        self.for_each(|cells, _| {
            let times = [Column::Submit, Column::Eligible, Column::Start, Column::End].map(|column| cells.word(column));
            for readings in times.map(time::read_slashed).into_iter().filter(|readings| *readings != [None; 2]) {
                orders = [0, 1].map(|order| orders[order] && readings[order].is_some());
            }
            Ok(())
        })?;
        Ok(orders)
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
