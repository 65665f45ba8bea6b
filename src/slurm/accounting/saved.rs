//! Opens saved output, in whatever form it was saved.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::blocks::fill;
use super::columns::Column::{self, *};
use super::dump::{Dump, scratch_error};
use super::json;
use super::rewriter::Rewriter;
use crate::syntax::rows::MAX_ROW_BYTES;
use crate::{Error, Result};

const HEAD_BYTES: usize = 1 << 16;
const BUFFER_BYTES: usize = 1 << 16;
const MAX_COLUMNS: usize = 1000;

/// What the usual chargeback script writes, with no header.
const SCRIPT_LIST: &str = "JobID|JobName|User|Account|Partition|State|Elapsed|AllocTRES|Comment";
/// What the command in docs/chargeback.md for a header-less, safely delimited file writes.
const SAFE_LIST: &str =
    "JobID|DBIndex|AssocID|Account|User|Partition|State|Start|End|ElapsedRaw|ReservationId|AllocTRES|JobName|Comment|";
const SAFE_DELIMITER: &[u8] = b"\x1f\x1e\x1f";

impl Dump {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |error| Error::io(path, error);
        if path == Path::new("-") {
            return Self::read(Path::new("standard input"), io::stdin());
        }
        let (file, mut mark) = (File::open(path).map_err(failed)?, [0; 3]);
        let is_plain = file.metadata().map_err(failed)?.is_file()
            && fill(&file, 0, &mut mark).is_ok_and(|_| encoding_rs::Encoding::for_bom(&mark).is_none());
        if is_plain { Self::recognise(path, file) } else { Self::read(path, file) }
    }

    /// Through a scratch file.
    pub fn read(name: &Path, source: impl Read) -> Result<Self> {
        let mut file = tempfile::tempfile().map_err(scratch_error)?;
        let mut text =
            encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        io::copy(&mut text, &mut file).map_err(|error| Error::io(name, error))?;
        Self::recognise(name, file)
    }

    fn recognise(path: &Path, mut file: File) -> Result<Self> {
        let (mut head, name) = (vec![0; HEAD_BYTES], path.display().to_string());
        let length = fill(&file, 0, &mut head).map_err(|error| Error::io(path, error))?;
        let head = &head[..length];
        let mut rewind =
            |offset: usize| file.seek(SeekFrom::Start(offset as u64)).map_err(|error| Error::io(path, error));
        if head.trim_ascii_start().starts_with(b"{") {
            rewind(0)?;
            return json::rewrite(path, file);
        }
        // Spreadsheets on a Mac offer this.
        if head.contains(&b'\r') && !head.contains(&b'\n') {
            rewind(0)?;
            return Self::read(path, WithNewlines(file));
        }
        let first_row = length - head.trim_ascii_start().len();
        let (mut start, mut lines) = (0, head.split_inclusive(|byte| *byte == b'\n').zip(1..).take(200).peekable());
        while let Some((line, number)) = lines.next() {
            let rule = lines.peek().map(|(next, _)| *next).filter(|next| is_rule(next));
            match (rule, find_delimiter(line)) {
                (Some(rule), None) if known_titles(line.split(|byte| byte.is_ascii_whitespace())) >= 2 => {
                    rewind(start + line.len() + rule.len())?;
                    return rewrite_fixed_width(path, file, line, rule, number + 2);
                }
                (_, Some(delimiter @ &[byte]))
                    if byte == b',' || line.starts_with(b"\"") || (byte != b'|' && head.contains(&b'"')) =>
                {
                    rewind(start)?;
                    return rewrite_csv(path, file, delimiter[0], number);
                }
                (_, Some(delimiter)) => {
                    let mut dump = Self::new(name, file, &split(line, delimiter), delimiter);
                    dump.start = (start + line.len()) as u64;
                    return Ok(dump);
                }
                _ => start += line.len(),
            }
        }
        let is_safe = memchr::memmem::find(head, SAFE_DELIMITER).is_some();
        let (titles, delimiter) = if is_safe { (SAFE_LIST, SAFE_DELIMITER) } else { (SCRIPT_LIST, &b"|"[..]) };
        let mut dump = Self::new(name, file, &titles.split('|').collect::<Vec<_>>(), delimiter);
        dump.is_script_list = !is_safe;
        if dump.layout.is_row_at(head, first_row) {
            return Ok(dump);
        }
        let cause = match head {
            _ if first_row == length => "the file is empty",
            [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => "this is a compressed file or a workbook, not text",
            _ if is_rule(head[first_row..].split(|byte| *byte == b'\n').next().unwrap_or_default()) => {
                "the header is missing above the dashes"
            }
            _ => "there is no header that names the columns",
        };
        Err(Error::Parse(format!("{cause}; save the output of sacct or sacctmgr with -P, and without -n"))
            .at(&dump.name))
    }
}

/// Turns each carriage return into a newline.
struct WithNewlines(File);

impl Read for WithNewlines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        buffer[..length].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        Ok(length)
    }
}

fn known_titles<'a>(cells: impl IntoIterator<Item = &'a [u8]>) -> usize {
    cells.into_iter().filter(|cell| Column::titled(cell).is_some()).count()
}

fn split<'a>(line: &'a [u8], delimiter: &[u8]) -> Vec<&'a [u8]> {
    let ends = memchr::memmem::find_iter(line, delimiter).chain([line.len()]).take(MAX_COLUMNS);
    let mut start = 0;
    let cell = |end: usize| line[std::mem::replace(&mut start, end + delimiter.len())..end].trim_ascii();
    ends.map(cell)
        .map(|cell| cell.strip_prefix(b"\"").and_then(|cell| cell.strip_suffix(b"\"")).unwrap_or(cell))
        .collect()
}

/// What stands between a header's first two titles, if the line is a header.
fn find_delimiter(line: &[u8]) -> Option<&[u8]> {
    let is_of_title = |byte: &u8| byte.is_ascii_alphanumeric() || b" _-\"\r\n".contains(byte);
    let rest = &line[line.iter().position(|byte| !is_of_title(byte))?..];
    let delimiter = &rest[..rest.iter().position(is_of_title).unwrap_or(rest.len())];
    let titles = split(line, delimiter);
    let is_title = |cell: &&[u8]| cell.iter().all(is_of_title) && !cell.first().is_some_and(u8::is_ascii_digit);
    (titles.iter().all(is_title) && known_titles(titles.iter().copied()) >= 2).then_some(delimiter)
}

fn is_rule(line: &[u8]) -> bool {
    line.starts_with(b"-") && line.iter().all(|byte| *byte == b'-' || byte.is_ascii_whitespace())
}

/// As a spreadsheet saves it.
fn rewrite_csv(path: &Path, file: File, delimiter: u8, first_line: u64) -> Result<Dump> {
    let room = (MAX_ROW_BYTES + BUFFER_BYTES) as u64;
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .flexible(true)
        .buffer_capacity(BUFFER_BYTES)
        .from_reader(file.take(room));
    let failed = |error: csv::Error| Error::io(path, error.into());
    let (titles, mut record, mut out) =
        (reader.byte_headers().map_err(failed)?.clone(), csv::ByteRecord::new(), Rewriter::new()?);
    // At its limit the file seems to end.
    while reader.read_byte_record(&mut record).map_err(failed)? || reader.get_ref().limit() == 0 {
        let line = first_line - 1 + record.position().map_or(1, csv::Position::line);
        let place = |error: Error| error.at(format_args!("{}: line {line}", path.display()));
        if reader.get_ref().limit() == 0 {
            return Err(place(Error::Limit(format!("no row ends within {MAX_ROW_BYTES} bytes; a quote may be open"))));
        }
        reader.get_mut().set_limit(room);
        if record.len() == titles.len() {
            out.push(line, &record)?;
        } else if !record.as_slice().trim_ascii().is_empty() {
            let fault = format!("it has {} fields, and the header has {}", record.len(), titles.len());
            return Err(place(Error::Parse(fault)));
        }
    }
    out.finish(path, &titles.iter().collect::<Vec<_>>())
}

fn cut<'a>(line: &'a [u8], spans: &[Range<usize>]) -> Vec<&'a [u8]> {
    spans.iter().map(|span| line[span.start.min(line.len())..span.end.min(line.len())].trim_ascii()).collect()
}

/// Slurm's default output. It is good only where nothing that is counted has been cut.
fn rewrite_fixed_width(path: &Path, file: File, header: &[u8], rule: &[u8], first_line: u64) -> Result<Dump> {
    let mut start = 0;
    let span = |dashes: &[u8]| {
        start += dashes.len() + 1;
        start - dashes.len() - 1..start
    };
    let spans: Vec<_> = rule.trim_ascii_end().split(|byte| *byte == b' ').map(span).collect();
    let (titles, mut out, mut input) = (cut(header, &spans), Rewriter::new()?, BufReader::new(file));
    let columns: Vec<_> = titles.iter().map(|title| Column::titled(title).map(|(column, _)| column)).collect();
    // With no column of GPUs, that lack is the fault to tell.
    let is_of_use =
        !columns.contains(&Some(JobId)) || columns.iter().any(|column| matches!(column, Some(AllocTres | AllocGres)));
    let mut line = Vec::new();
    for number in (first_line..).take_while(|_| is_of_use) {
        line.clear();
        if input
            .by_ref()
            .take(MAX_ROW_BYTES as u64)
            .read_until(b'\n', &mut line)
            .map_err(|error| Error::io(path, error))?
            == 0
        {
            break;
        }
        let cells = cut(&line, &spans);
        let is_step = cells
            .iter()
            .zip(&columns)
            .any(|(cell, column)| matches!(column, Some(JobId | JobIdRaw)) && cell.contains(&b'.'));
        let is_cut = |(cell, column): &(&&[u8], &Option<Column>)| {
            cell.ends_with(b"+")
                && !matches!(column, None | Some(JobName | State | AdminComment | Limit | LimitRaw | Other))
                && !is_step
        };
        let is_shifted =
            spans.iter().any(|span| line.get(span.end - 1).is_some_and(|byte| !byte.is_ascii_whitespace()));
        let fault = match cells.iter().zip(&columns).find(is_cut) {
            _ if is_shifted => "it does not fit the columns' widths".to_owned(),
            Some((cell, Some(column))) => {
                format!("{} was cut short, to {:?}", column.title(), String::from_utf8_lossy(cell))
            }
            _ => {
                out.push(number, &cells)?;
                continue;
            }
        };
        let error = Error::Parse(format!("{fault}; save the output with -P, which cuts nothing"));
        return Err(error.at(format_args!("{}: line {number}", path.display())));
    }
    out.finish(path, &titles)
}
