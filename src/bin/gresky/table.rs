//! Tables for the terminal.

use gresky::syntax::text::printable;

pub struct Table<const N: usize> {
    rows: Vec<[String; N]>,
}

impl<const N: usize> Table<N> {
    pub fn new(titles: [&str; N]) -> Self {
        Self { rows: vec![titles.map(str::to_owned)] }
    }

    pub fn push(&mut self, row: [String; N]) {
        self.rows.push(row.map(|cell| printable(&cell).replace(['\n', '\t'], " ")));
    }

    /// Leaves out the columns that are empty in every row.
    pub fn to_text(&self) -> String {
        let columns = (0..N).filter(|column| self.rows[1..].iter().any(|row| !row[*column].is_empty()));
        let width = |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = columns.map(|column| (column, width(column))).collect();
        let line = |row: &[String; N]| {
            let cell = |(column, width): &(usize, usize)| {
                format!("{:width$}", if row[*column].is_empty() { "-" } else { &row[*column] })
            };
            widths.iter().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
        };
        self.rows.iter().map(line).collect()
    }
}
