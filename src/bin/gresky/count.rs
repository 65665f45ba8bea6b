//! `gresky count`.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gresky::syntax::tres::{MAX_BYTES, TresIds};
use gresky::{Error, Syntax, Tres};

use crate::output::{self, Format, Outcome, Result};

const MAX_COMPLAINTS: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gresky count cpu=8,gres/gpu:a100=2,gres/gpu=2\n  \
    gresky count --syntax devices \"$SLURM_JOB_GPUS\"\n  sacct -XnP -o AllocTRES | gresky count --format json")]
pub struct Count {
    /// Without any, or with -, one string per line of standard input
    #[arg(value_name = "STRING", allow_negative_numbers = true)]
    strings: Vec<OsString>,
    /// The strings' grammar
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    syntax: Syntax,
    /// Saved output of `sacctmgr -P show tres`, to read numeric lists such as 1=8,1001=2
    #[arg(long, value_name = "FILE")]
    tres_ids: Option<PathBuf>,
    /// As text the number alone; as JSON an object to a line, with types, shares and every entry
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
}

struct Counter<W> {
    syntax: Syntax,
    ids: Option<TresIds>,
    format: Format,
    /// Whether a refused string still takes a line, which keeps the others in their places.
    is_batch: bool,
    refused: usize,
    out: W,
}

impl Count {
    pub fn run(self) -> Result {
        let read_ids =
            |path: &PathBuf| gresky::read_saved(path)?.parse().map_err(|error: Error| error.at(path.display()));
        let reads_input = self.strings.is_empty() || self.strings == ["-"];
        let mut counter = Counter {
            syntax: self.syntax,
            ids: self.tres_ids.as_ref().map(read_ids).transpose()?,
            format: self.format,
            is_batch: reads_input || self.strings.len() > 1,
            refused: 0,
            out: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
        };
        if reads_input {
            counter.count_lines(encoding_rs_io::DecodeReaderBytes::new(io::stdin().lock()))?;
        } else {
            self.strings.iter().try_for_each(|text| counter.count(text.as_bytes(), None))?;
        }
        counter.out.flush()?;
        if counter.refused > MAX_COMPLAINTS {
            output::complain(format_args!("{} strings in all could not be counted", counter.refused));
        }
        Ok(Outcome::fault_if(counter.refused > 0))
    }
}

impl<W: Write> Counter<W> {
    fn count_lines(&mut self, input: impl Read) -> Result<()> {
        let (mut input, mut line) = (BufReader::with_capacity(1 << 16, input), Vec::new());
        let limit = 2 * MAX_BYTES;
        let mut numbers = 1..;
        loop {
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', input.buffer()) {
                self.count(input.buffer()[start..end].trim_ascii_end(), numbers.next())?;
                start = end + 1;
            }
            input.consume(start);
            // Answers at once to someone who types, or to a program that waits.
            self.out.flush()?;
            line.clear();
            let read = input.by_ref().take(limit as u64).read_until(b'\n', &mut line);
            match read.map_err(|source| Error::Io { path: Path::new("standard input").into(), source })? {
                0 => return Ok(()),
                length if length == limit => {
                    return Err(Error::Limit(format!("line {} is longer than {MAX_BYTES} bytes", numbers.start)).into());
                }
                _ => self.count(&line, numbers.next())?,
            }
        }
    }

    fn count(&mut self, text: &[u8], line: Option<u64>) -> io::Result<()> {
        let parsed = || Tres::parse_with_ids(text, self.syntax, self.ids.as_ref());
        let written = match self.format {
            Format::Json => parsed().map(|tres| serde_json::to_writer(&mut self.out, &tres).map_err(io::Error::from)),
            Format::Text => {
                let gpus = if self.ids.is_some() {
                    parsed().map(|tres| tres.gpus)
                } else {
                    gresky::gpu_count(text, self.syntax)
                };
                gpus.map(|gpus| self.out.write_all(itoa::Buffer::new().format(gpus).as_bytes()))
            }
        };
        match written {
            Ok(written) => written.and_then(|()| self.out.write_all(b"\n")),
            Err(error) => self.refuse(error, line),
        }
    }

    fn refuse(&mut self, error: Error, line: Option<u64>) -> io::Result<()> {
        match self.format {
            Format::Json => writeln!(self.out, "{}", serde_json::json!({"gpus": null, "error": error.to_string()}))?,
            Format::Text if self.is_batch => writeln!(self.out, "error")?,
            Format::Text => {}
        }
        self.refused += 1;
        if self.refused <= MAX_COMPLAINTS {
            output::complain(match line {
                Some(number) => error.at(format_args!("line {number}")),
                None => error,
            });
        }
        Ok(())
    }
}
