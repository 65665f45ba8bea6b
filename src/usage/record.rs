//! What one node measured of one run of a job. Its text is a stored format, which docs/usage.md describes.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use crate::syntax::amount;
use crate::{Error, Result};

pub const HEADER: &str = "gresky-usage\t1\n";
pub const MIB: u64 = 1 << 20;

/// `None` is unknown. Times are in seconds since 1970.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record<'a> {
    pub job: u64,
    pub cluster: Cow<'a, str>,
    pub node: Cow<'a, str>,
    pub restarts: u64,
    pub start: i64,
    /// When its claim was last seen.
    pub end: i64,
    pub cpu_ms: Option<u64>,
    pub peak_mib: Option<u64>,
    pub gpus: Vec<Sums<'a>>,
}

/// Of one GPU. `busy_ms` over `measured_ms` is its mean utilization.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sums<'a> {
    pub name: Cow<'a, str>,
    pub measured_ms: u64,
    pub busy_ms: u64,
    pub idle_ms: u64,
    pub peak_mib: Option<u64>,
    pub size_mib: Option<u64>,
    pub joules: Option<u64>,
}

struct Fields<'a>(Option<&'a str>);

impl<'a> Fields<'a> {
    #[inline]
    fn text(&mut self) -> Option<&'a str> {
        let rest = self.0?;
        // The fields are too short for memchr to pay.
        let end = rest.bytes().position(|byte| byte == b'\t').unwrap_or(rest.len());
        self.0 = rest.get(end + 1..);
        Some(&rest[..end])
    }

    #[inline]
    fn optional(&mut self) -> Option<Option<u64>> {
        match self.text()? {
            "-" => Some(None),
            digits => amount::number(digits.as_bytes()).filter(|number| *number < 1 << 53).map(Some),
        }
    }

    #[inline]
    fn number(&mut self) -> Option<u64> {
        self.optional()?
    }
}

impl<'a> Record<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut fields = Fields(Some(line));
        let mut record = Self {
            job: fields.number()?,
            cluster: fields.text()?.into(),
            node: fields.text()?.into(),
            restarts: fields.number()?,
            start: fields.number()? as i64,
            end: fields.number()? as i64,
            cpu_ms: fields.optional()?,
            peak_mib: fields.optional()?,
            gpus: Vec::new(),
        };
        while let Some(name) = fields.text() {
            let gpu = Sums {
                name: name.into(),
                measured_ms: fields.number()?,
                busy_ms: fields.number()?,
                idle_ms: fields.number()?,
                peak_mib: fields.optional()?,
                size_mib: fields.optional()?,
                joules: fields.optional()?,
            };
            record.gpus.push(Some(gpu).filter(|gpu| gpu.busy_ms + gpu.idle_ms <= gpu.measured_ms)?);
        }
        Some(record).filter(|record| !record.gpus.is_empty())
    }

    pub fn into_owned(self) -> Record<'static> {
        let own = |text: Cow<str>| text.into_owned().into();
        let gpus = self.gpus.into_iter().map(|gpu| Sums { name: own(gpu.name), ..gpu }).collect();
        Record { cluster: own(self.cluster), node: own(self.node), gpus, ..self }
    }

    /// Tells runs apart, even those of a requeued job or a reused id.
    pub fn key(&self) -> (u64, i64, u64, &str, &str) {
        (self.job, self.start, self.restarts, &self.node, &self.cluster)
    }

    /// Of two records of one run, that with the greater worth stands.
    pub fn worth(&self) -> (u64, i64) {
        (self.gpus.iter().map(|gpu| gpu.measured_ms).fold(0, u64::saturating_add), self.end)
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let figures = |f: &mut fmt::Formatter, all: &[Option<u64>]| {
            all.iter().try_for_each(|figure| match figure {
                Some(number) => write!(f, "\t{number}"),
                None => f.write_str("\t-"),
            })
        };
        write!(f, "{}\t{}\t{}\t{}\t{}\t{}", self.job, self.cluster, self.node, self.restarts, self.start, self.end)?;
        figures(f, &[self.cpu_ms, self.peak_mib])?;
        self.gpus.iter().try_for_each(|gpu| {
            write!(f, "\t{}\t{}\t{}\t{}", gpu.name, gpu.measured_ms, gpu.busy_ms, gpu.idle_ms)?;
            figures(f, &[gpu.peak_mib, gpu.size_mib, gpu.joules])
        })
    }
}

/// A file's whole lines of records. A file that is not there has none.
pub fn read_lines(path: &Path) -> Result<String> {
    let mut text = match crate::Root::default().text(path) {
        Err(Error::Io { source, .. }) if source.kind() == std::io::ErrorKind::NotFound => String::new(),
        text => text?,
    };
    if !text.is_empty() && !text.starts_with(HEADER) {
        let fault = "line 1: these are not usage records of version 1; a newer gresky may have written them";
        return Err(Error::Parse(fault.into()).at(path.display()));
    }
    text.truncate(text.rfind('\n').map_or(0, |last| last + 1));
    text.drain(..HEADER.len().min(text.len()));
    Ok(text)
}

pub fn read_records(path: &Path) -> Result<Vec<Record<'static>>> {
    Ok(read_lines(path)?.lines().filter_map(Record::parse).map(Record::into_owned).collect())
}

/// A name that can stand as a field and as a file's name.
pub fn safe_name(name: &str) -> String {
    let name = name.replace(|c: char| c.is_control() || c == '/', "_");
    if name.is_empty() || name.starts_with('.') { format!("_{name}") } else { name }
}

#[cfg(test)]
mod tests {
    use super::Record;

    const LINE: &str = "7\tlab\ta01\t0\t100\t200\t-\t64\t0000:17:00.0\t95000\t40000\t5000\t1024\t81559\t-";

    #[test]
    fn a_line_reads_back_as_it_was_written() {
        assert_eq!(Record::parse(LINE).unwrap().to_string(), LINE);
    }

    #[test]
    fn a_cut_or_impossible_line_is_no_record() {
        (0..LINE.len()).for_each(|length| assert_eq!(Record::parse(&LINE[..length]), None));
        assert_eq!(Record::parse(&LINE.replace("40000", "90001")), None);
    }
}
