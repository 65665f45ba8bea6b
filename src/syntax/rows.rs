//! The rows of sacct's and sacctmgr's `-P` and `-p` output.
//!
//! Slurm escapes nothing, so a name or a comment can add delimiters and lines to its row. The columns whose form is
//! known then show where the row's cells are.

use std::ops::Range;

use wide::u8x16;

use super::text::plural;
use crate::{Error, Result};

/// The most that one row may take, with all its lines.
pub const MAX_ROW_BYTES: usize = 1 << 20;
const MAX_ROW_LINES: usize = 2000;
const MAX_TRIES: usize = 100_000;

#[derive(Clone, Copy)]
pub enum Form {
    /// Users' text.
    Free,
    /// Has no delimiter and no newline.
    Word,
    Checked(fn(&[u8]) -> bool),
}

#[derive(Clone)]
pub struct Layout {
    pub delimiter: Vec<u8>,
    /// With `-p`, an empty cell ends each row.
    pub forms: Vec<Form>,
    /// Whether no cell can hold the delimiter.
    pub is_exact: bool,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    text: &'a [u8],
    /// Where each cell starts, and where one more would.
    starts: &'a [usize],
    gap: usize,
    /// The starts under which the later free cells are shortest, if text can be shared out in several ways.
    other_starts: Option<&'a [usize]>,
}

impl<'a> Row<'a> {
    #[inline]
    pub fn cell(&self, column: usize) -> &'a [u8] {
        &self.text[self.starts[column]..self.starts[column + 1] - self.gap]
    }

    /// A free cell's other reading. [`cell`](Self::cell) gives doubtful text to the last column that can take it.
    pub fn other_cell(&self, column: usize) -> &'a [u8] {
        Self { starts: self.other_starts.unwrap_or(self.starts), ..*self }.cell(column)
    }

    /// In the block.
    pub fn offset(&self) -> usize {
        self.starts[0]
    }
}

/// A row that has been found, and that later lines may still belong to.
#[derive(Default)]
struct Found {
    starts: Vec<usize>,
    other_starts: Vec<usize>,
    /// Where the next line starts.
    next: usize,
}

impl Layout {
    /// Appends where each cell of one line starts, and one more. Gives the start of the next line.
    #[inline]
    fn split_line(&self, text: &[u8], start: usize, starts: &mut Vec<usize>) -> usize {
        let (gap, mut base, mut padded) = (self.delimiter.len(), start, [b'\n'; 64]);
        starts.push(start);
        loop {
            let window = text[base..].first_chunk::<64>().unwrap_or_else(|| {
                padded[..text.len() - base].copy_from_slice(&text[base..]);
                &padded
            });
            let newlines = positions(window, b'\n');
            let mut marks = positions(window, self.delimiter[0]) & (newlines & newlines.wrapping_neg()).wrapping_sub(1);
            while marks != 0 {
                let at = base + marks.trailing_zeros() as usize;
                if gap == 1
                    || (text[at..].starts_with(&self.delimiter) && starts.last().is_some_and(|last| at >= *last))
                {
                    starts.push(at + gap);
                }
                marks &= marks - 1;
            }
            if newlines != 0 {
                let end = base + newlines.trailing_zeros() as usize;
                starts.push(end - usize::from(end > start && text[end - 1] == b'\r') + gap);
                return text.len().min(end + 1);
            }
            base += 64;
        }
    }

    /// Hands out the rows of a block of whole rows. An error comes with its offset.
    #[inline]
    pub fn for_each(&self, text: &[u8], mut visit: impl FnMut(Row) -> Result<()>) -> Result<(), (usize, Error)> {
        let (mut held, mut line, mut at) = (Found::default(), Found::default(), 0);
        let mut hand_out = |found: &Found| {
            let other_starts = Some(&found.other_starts[..]).filter(|starts| !starts.is_empty());
            let row = Row { text, starts: &found.starts, gap: self.delimiter.len(), other_starts };
            if found.starts.is_empty() { Ok(()) } else { visit(row).map_err(|error| (row.offset(), error)) }
        };
        while at < text.len() {
            line.starts.clear();
            line.other_starts.clear();
            line.next = self.split_line(text, at, &mut line.starts);
            let is_plain = line.starts.len() == self.forms.len() + 1;
            if is_plain || self.read_odd_line(text, &mut line, &mut held).map_err(|error| (at, error))? {
                hand_out(&held)?;
                std::mem::swap(&mut held, &mut line);
                at = held.next;
            } else {
                at = line.next;
            }
        }
        hand_out(&held)
    }

    /// Whether a row starts at this line, which then becomes that row. If not, it is blank or belongs to `held`.
    #[cold]
    fn read_odd_line(&self, text: &[u8], line: &mut Found, held: &mut Found) -> Result<bool> {
        let (at, cells) = (line.starts[0], line.starts.len() - 1);
        if text[at..line.next].iter().all(|byte| byte.is_ascii_whitespace() || self.delimiter.contains(byte)) {
            return Ok(false);
        }
        if let Some(row) = self.row_at(text, at)? {
            *line = row;
            return Ok(true);
        }
        let cell = |column: usize| &text[line.starts[column]..line.starts[column + 1] - self.delimiter.len()];
        let mut checks = self.forms.iter().zip(0..cells - 1).filter_map(|(form, column)| match form {
            Form::Checked(is_valid) => Some(is_valid(cell(column).trim_ascii())),
            _ => None,
        });
        let is_damaged_row =
            cells > self.forms.len() || (checks.next() == Some(true) && checks.all(|is_valid| is_valid));
        let whole = held.starts.first().map(|start| *start..line.next).filter(|_| !is_damaged_row && !self.is_exact);
        match whole.map(|whole| self.share_out(text, whole)).transpose()?.flatten() {
            Some(row) => *held = row,
            None => {
                return Err(Error::Parse(format!(
                    "it has {} where {} belong, and the other fields do not show why",
                    plural(cells, "field"),
                    self.forms.len()
                )));
            }
        }
        Ok(false)
    }

    /// Where the last row that surely starts in `text` starts, if not at its beginning. The last line may be cut.
    pub fn last_row_start(&self, text: &[u8]) -> Option<usize> {
        let text = &text[..memchr::memrchr(b'\n', text)? + 1];
        let mut starts = memchr::memrchr_iter(b'\n', text).skip(1).map(|newline| newline + 1);
        starts.find(|start| self.is_plain_line(text, *start) || self.is_row_at(text, *start))
    }

    fn is_plain_line(&self, text: &[u8], start: usize) -> bool {
        let mut starts = Vec::new();
        self.split_line(text, start, &mut starts);
        starts.len() == self.forms.len() + 1 && self.forms[0].allows(&text[start..starts[1] - self.delimiter.len()])
    }

    pub fn is_row_at(&self, text: &[u8], start: usize) -> bool {
        matches!(self.row_at(text, start), Ok(Some(_)))
    }

    /// The fewest lines from `start` that make a row. They take in no line that is a row by itself.
    fn row_at(&self, text: &[u8], start: usize) -> Result<Option<Found>> {
        let (mut end, mut cells, mut starts) = (start, 1, Vec::new());
        for _ in 0..MAX_ROW_LINES {
            starts.clear();
            let is_first = end == start;
            end = self.split_line(text, end, &mut starts);
            let cell = |column: usize| &text[starts[column]..starts[column + 1] - self.delimiter.len()];
            let mut leading = self.forms.iter().take_while(|form| !matches!(form, Form::Free)).zip(0..);
            let is_hopeless = match is_first {
                true => leading.any(|(form, column)| column + 2 >= starts.len() || !form.allows(cell(column))),
                false => self.is_plain_line(text, starts[0]),
            };
            cells += starts.len() - 2;
            if is_hopeless || (self.is_exact && cells > self.forms.len()) {
                break;
            }
            if cells >= self.forms.len()
                && let Some(row) = self.share_out(text, start..end)?
            {
                return Ok(Some(row));
            }
            if end == text.len() {
                break;
            }
        }
        Ok(None)
    }

    /// Gives the spare delimiters of these lines to the free cells, so that every other cell has its form.
    fn share_out(&self, text: &[u8], lines: Range<usize>) -> Result<Option<Found>> {
        if lines.len() > MAX_ROW_BYTES || memchr::memchr_iter(b'\n', &text[lines.clone()]).count() > MAX_ROW_LINES {
            return Err(Error::Limit(format!("its row is longer than {MAX_ROW_BYTES} bytes or {MAX_ROW_LINES} lines")));
        }
        let (mut pieces, mut at) = (Vec::new(), lines.start);
        while at < lines.end {
            // A newline does not end a piece.
            let joint = pieces.len();
            at = self.split_line(text, at, &mut pieces);
            pieces.drain(joint.saturating_sub(1)..if joint > 0 { joint + 1 } else { 0 });
        }
        let mut search =
            Search { layout: self, text, pieces: &pieces, starts: vec![lines.start], found: None, tries: 0 };
        if pieces.len() > self.forms.len() {
            search.place(0)?;
        }
        Ok(search.found.map(|(starts, other)| Found {
            other_starts: if other == starts { Vec::new() } else { other },
            starts,
            next: lines.end,
        }))
    }
}

impl Form {
    fn allows(&self, cell: &[u8]) -> bool {
        match self {
            Self::Free => true,
            _ if cell.contains(&b'\n') => false,
            Self::Word => true,
            Self::Checked(is_valid) => is_valid(cell.trim_ascii()),
        }
    }
}

struct Search<'a> {
    layout: &'a Layout,
    text: &'a [u8],
    /// Where each piece between two delimiters starts, and where one more would.
    pieces: &'a [usize],
    starts: Vec<usize>,
    /// The first way and the last.
    found: Option<(Vec<usize>, Vec<usize>)>,
    tries: usize,
}

impl Search<'_> {
    /// Places the next column at this piece, and so on to the end.
    fn place(&mut self, mut piece: usize) -> Result<()> {
        let (forms, gap, placed) = (&self.layout.forms, self.layout.delimiter.len(), self.starts.len());
        let unclear = || {
            Error::Ambiguous("a name or a comment holds the delimiter, and the row can be read in several ways".into())
        };
        let cell = |start: usize, next: usize| &self.text[start..next - gap];
        self.tries += 1;
        if self.tries > MAX_TRIES {
            return Err(unclear());
        }
        let mut rest = &forms[placed - 1..];
        while let [form @ (Form::Word | Form::Checked(_)), after @ ..] = rest
            && form.allows(cell(self.pieces[piece], self.pieces[piece + 1]))
        {
            (piece, rest) = (piece + 1, after);
            self.starts.push(self.pieces[piece]);
        }
        let spare = self.pieces.len() - 1 - piece - rest.len();
        match rest {
            [] if spare == 0 => {
                let (first, last) = self.found.get_or_insert_with(|| (self.starts.clone(), Vec::new()));
                let differs = |(column, form): (usize, &Form)| {
                    !matches!(form, Form::Free)
                        && cell(first[column], first[column + 1]) != cell(self.starts[column], self.starts[column + 1])
                };
                if forms.iter().enumerate().any(differs) {
                    return Err(unclear());
                }
                last.clone_from(&self.starts);
            }
            [Form::Free, after @ ..] => {
                let is_last_free = !after.iter().any(|form| matches!(form, Form::Free));
                for next in piece + 1 + if is_last_free { spare } else { 0 }..=piece + 1 + spare {
                    self.starts.push(self.pieces[next]);
                    self.place(next)?;
                    self.starts.pop();
                }
            }
            _ => {}
        }
        self.starts.truncate(placed);
        Ok(())
    }
}

/// One bit for each byte of the window that is `byte`.
#[inline]
fn positions(window: &[u8; 64], byte: u8) -> u64 {
    let parts = window.as_chunks::<16>().0.iter().zip([0, 16, 32, 48]);
    parts.fold(0, |bits, (part, shift)| {
        bits | u64::from(u8x16::from(*part).simd_eq(u8x16::splat(byte)).to_bitmask()) << shift
    })
}
