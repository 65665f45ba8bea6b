//! Writes rows of another form into a scratch file.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::dump::{Dump, scratch_error};
use crate::Result;
use crate::syntax::rows::Form;

/// Neither byte is ever part of UTF-8 text, so a cell is shown the same with one in place of the other.
const DELIMITER: u8 = 0xff;
const STAND_IN: u8 = 0xfe;
const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct Rewriter {
    file: File,
    buffer: Vec<u8>,
    line: u64,
}

impl Rewriter {
    pub fn new() -> Result<Self> {
        Ok(Self { file: tempfile::tempfile().map_err(scratch_error)?, buffer: Vec::new(), line: 1 })
    }

    /// The row keeps its line's number, for messages. It starts with a delimiter, so that no newline is in its first cell.
    pub fn push<T: AsRef<[u8]>>(&mut self, line: u64, cells: impl IntoIterator<Item = T> + Clone) -> Result<()> {
        let buffer = &mut self.buffer;
        buffer.resize(buffer.len() + line.saturating_sub(self.line) as usize, b'\n');
        let (start, mut count) = (buffer.len(), 0);
        for cell in cells.clone() {
            buffer.push(DELIMITER);
            buffer.extend_from_slice(cell.as_ref());
            count += 1;
        }
        if memchr::memchr_iter(DELIMITER, &buffer[start..]).count() > count {
            buffer.truncate(start);
            for cell in cells {
                buffer.push(DELIMITER);
                buffer.extend(cell.as_ref().iter().map(|byte| STAND_IN.min(*byte)));
            }
        }
        buffer.extend([DELIMITER, b'\n']);
        self.line = self.line.max(line) + memchr::memchr_iter(b'\n', &buffer[start..]).count() as u64;
        if buffer.len() < BUFFER_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        self.file.write_all(&self.buffer).map(|()| self.buffer.clear()).map_err(scratch_error)
    }

    pub fn finish<T: AsRef<[u8]>>(mut self, name: &Path, titles: &[T]) -> Result<Dump> {
        self.flush()?;
        let titles: Vec<&[u8]> =
            [&b""[..]].into_iter().chain(titles.iter().map(AsRef::as_ref)).chain([&b""[..]]).collect();
        let mut dump = Dump::new(name.display().to_string(), self.file, &titles, &[DELIMITER]);
        dump.layout.is_exact = true;
        // Any cell may have any text, until it is read.
        dump.layout.forms[1..titles.len() - 1].fill(Form::Free);
        Ok(dump)
    }
}
