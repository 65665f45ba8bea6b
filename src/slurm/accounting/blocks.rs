//! Goes over a dump in blocks of whole rows, on several threads if the order does not matter.

use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::dump::{Cells, Dump};
use crate::syntax::rows::MAX_ROW_BYTES;
use crate::{Error, Result};

/// Fits the processor's cache.
const BLOCK_BYTES: usize = 1 << 18;
const BYTES_PER_THREAD: u64 = 1 << 21;
const MAX_THREADS: usize = 8;

/// The offset of the next block, until the end or the first error.
type Cursor = Mutex<Option<u64>>;

impl Dump {
    pub(super) fn bytes(&self) -> u64 {
        self.file.metadata().map_or(0, |file| file.len())
    }

    /// How many threads its size is worth.
    pub(super) fn threads(&self) -> usize {
        let worth = (1 + self.bytes() / BYTES_PER_THREAD) as usize;
        if worth == 1 {
            1
        } else {
            std::thread::available_parallelism().map_or(1, usize::from).min(worth).min(MAX_THREADS)
        }
    }

    /// Each state gets a thread, and some of the rows with their offsets. With one state, it gets them in order.
    pub(super) fn share<S: Send>(
        &self,
        states: &mut [S],
        visit: impl Fn(&mut S, Cells, u64) -> Result<()> + Sync,
    ) -> Result<()> {
        let (cursor, visit) = (&Cursor::new(Some(self.start)), &visit);
        let faults = std::thread::scope(|scope| {
            let work = |state: &mut S| self.work(cursor, |cells, offset| visit(state, cells, offset)).err();
            let Some((own, others)) = states.split_first_mut() else { return Vec::new() };
            let others: Vec<_> = others.iter_mut().map(|state| scope.spawn(move || work(state))).collect();
            let own = work(own);
            let others =
                others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            others.chain([own]).flatten().collect()
        });
        faults
            .into_iter()
            .min_by_key(|(offset, _)| *offset)
            .map_or(Ok(()), |(offset, error)| Err(self.locate(offset, error)))
    }

    pub(super) fn for_each(&self, visit: impl FnMut(Cells, u64) -> Result<()>) -> Result<()> {
        self.work(&Cursor::new(Some(self.start)), visit).map_err(|(offset, error)| self.locate(offset, error))
    }

    /// What `read` makes of the first row.
    pub(super) fn first<T>(&self, read: impl Fn(Cells) -> T) -> Result<Option<T>> {
        let (cursor, mut first) = (Cursor::new(Some(self.start)), None);
        let done = self.work(&cursor, |cells, _| {
            first.get_or_insert_with(|| read(cells));
            *cursor.lock().unwrap_or_else(PoisonError::into_inner) = None;
            Ok(())
        });
        done.map(|()| first).map_err(|(offset, error)| self.locate(offset, error))
    }

    fn work(&self, cursor: &Cursor, mut visit: impl FnMut(Cells, u64) -> Result<()>) -> Result<(), (u64, Error)> {
        let mut buffer = vec![0; BLOCK_BYTES];
        let lock = || cursor.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let mut next = lock();
            let Some(offset) = next.take() else { return Ok(()) };
            let (length, is_last) = self.read_block(offset, &mut buffer).map_err(|error| (offset, error))?;
            *next = (!is_last).then_some(offset + length as u64);
            drop(next);
            let done = self
                .layout
                .for_each(&buffer[..length], |row| visit(Cells { dump: self, row }, offset + row.offset() as u64));
            done.map_err(|(at, error)| (offset + at as u64, error)).inspect_err(|_| *lock() = None)?;
        }
    }

    fn read_block(&self, offset: u64, buffer: &mut Vec<u8>) -> Result<(usize, bool)> {
        loop {
            let length = self.fill(offset, buffer)?;
            if length < buffer.len() {
                return Ok((length, true));
            }
            match self.layout.last_row_start(buffer) {
                Some(end) => return Ok((end, false)),
                None if length > 2 * MAX_ROW_BYTES => {
                    // A fault in the first lines is the better message.
                    return self
                        .layout
                        .for_each(buffer, |_| Ok(()))
                        .map_err(|(_, error)| error)
                        .and(Err(Error::Limit(format!("no row ends within {MAX_ROW_BYTES} bytes"))));
                }
                None => buffer.resize(2 * length, 0),
            }
        }
    }

    pub(super) fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        fill(&self.file, offset, buffer).map_err(|error| Error::io(Path::new(&self.name), error))
    }

    fn locate(&self, offset: u64, error: Error) -> Error {
        if !self.has_own_lines {
            return error.at(&self.name);
        }
        let (mut buffer, mut line) = (vec![0; BLOCK_BYTES], 1);
        for start in (0..offset).step_by(BLOCK_BYTES) {
            let length = self.fill(start, &mut buffer[..BLOCK_BYTES.min((offset - start) as usize)]).unwrap_or(0);
            line += memchr::memchr_iter(b'\n', &buffer[..length]).count();
        }
        error.at(format_args!("{}: line {line}", self.name))
    }
}

/// Reads until the buffer is full or the file ends.
pub(super) fn fill(file: &std::fs::File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    let mut length = 0;
    while let read @ 1.. = file.read_at(&mut buffer[length..], offset + length as u64)? {
        length += read;
    }
    Ok(length)
}
