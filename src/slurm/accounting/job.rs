//! One run of a job, from one record of sacct.

use std::ops::Range;

use super::columns::Column;
use super::dump::Cells;
use crate::syntax::record::megabytes;
use crate::syntax::time::{self, Clock, Reading};
use crate::syntax::tres::{Holding, for_each_holding};
use crate::syntax::{Syntax, amount};
use crate::{Error, Result};

/// Far above any cluster, and low enough that no sum overflows.
const MAX_COUNT: u64 = 1 << 24;

/// Whole GPUs, MIG instances, shards and MPS shares, or the seconds for which they were held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Held(pub [i64; 4]);

impl Held {
    pub(super) fn parse(text: &[u8]) -> Result<Self> {
        let mut held = Self::default();
        held.add_list(text, Syntax::Tres).map(|()| held)
    }

    #[inline(always)]
    fn add_list(&mut self, text: &[u8], syntax: Syntax) -> Result<()> {
        let mut total = 0;
        for_each_holding(text, syntax, |holding| {
            self.0[holding.kind as usize] += holding.count.min(MAX_COUNT) as i64;
            total += holding.count.min(MAX_COUNT);
        })?;
        if total < MAX_COUNT { Ok(()) } else { Err(Error::Limit(format!("a record has {MAX_COUNT} GPUs or more"))) }
    }

    /// As Slurm counts `gres/gpu`: whole GPUs and MIG instances.
    pub fn gpus(&self) -> i64 {
        self.0[0] + self.0[1]
    }

    pub fn is_any(&self) -> bool {
        self.0 != [0; 4]
    }

    #[must_use]
    pub fn times(self, seconds: i64) -> Self {
        Self(self.0.map(|count| count * seconds))
    }
}

impl std::ops::AddAssign for Held {
    fn add_assign(&mut self, other: Self) {
        self.0 = std::array::from_fn(|kind| self.0[kind].saturating_add(other.0[kind]));
    }
}

pub struct Job<'a> {
    pub(super) cells: Cells<'a>,
    /// Grows with its place in the file.
    pub offset: u64,
    pub held: Held,
    /// `None` if the record has only a duration. For a running job, it ends when the record was made.
    pub span: Option<Range<i64>>,
    /// With time suspended, if the record shows that.
    pub seconds: i64,
    pub is_running: bool,
    /// Whether its start or its end may be an hour later, because that local time came twice.
    pub is_doubtful: bool,
}

impl<'a> Job<'a> {
    /// Empty if there is no such column.
    #[inline]
    pub fn word(&self, column: Column) -> &'a [u8] {
        self.cells.word(column)
    }

    /// With any blanks around it.
    #[inline]
    pub fn text(&self, column: Column) -> &'a [u8] {
        self.cells.text(column)
    }

    #[inline]
    pub fn number(&self, column: Column) -> Result<Option<u64>> {
        self.cells.number(column)
    }

    /// A name or a comment. The two differ only if a saved row leaves open which cell some text belongs to.
    pub fn readings(&self, column: Column) -> [&'a [u8]; 2] {
        [self.cells.text(column), self.cells.other_text(column)]
    }

    pub fn id(&self) -> &'a [u8] {
        self.word(if self.cells.dump.has(Column::JobId) { Column::JobId } else { Column::JobIdRaw })
    }

    pub fn is_pending(&self) -> bool {
        self.word(Column::State).eq_ignore_ascii_case(b"PENDING")
    }

    /// The last moment that the record tells of.
    pub fn last_moment(&self) -> Result<Option<i64>> {
        let Some(span) = &self.span else { return Ok(None) };
        Ok(Some(if self.is_running { span.start + self.stated_seconds()?.unwrap_or(0) } else { span.end }))
    }

    /// In seconds. `None` for `UNLIMITED` and `Partition_Limit`, which Slurm also stores as the largest numbers.
    pub fn limit(&self) -> Option<i64> {
        let minutes = self.number(Column::LimitRaw).ok().flatten().filter(|minutes| (1..0xffff_fff0).contains(minutes));
        minutes.map(|minutes| minutes as i64 * 60).or_else(|| time::duration(self.word(Column::Limit)))
    }

    pub fn cpus(&self) -> Option<u64> {
        self.amount(Column::Cpus, b"cpu=")
    }

    pub fn nodes(&self) -> Option<u64> {
        self.amount(Column::Nodes, b"node=")
    }

    /// In bytes, over all nodes.
    pub fn memory(&self) -> Option<f64> {
        Some(megabytes(std::str::from_utf8(self.tres_entry(b"mem=")?).ok()?)? as f64 * f64::from(1 << 20))
    }

    /// From its own column, or else from AllocTRES. sacct writes 1024 as `1K`.
    fn amount(&self, column: Column, entry: &[u8]) -> Option<u64> {
        self.number(column).ok().flatten().or_else(|| amount::count(self.tres_entry(entry)?))
    }

    fn tres_entry(&self, entry: &[u8]) -> Option<&'a [u8]> {
        self.tres().split(|byte| *byte == b',').find_map(|each| each.strip_prefix(entry))
    }

    pub fn time(&self, column: Column) -> Option<i64> {
        Some(self.cells.time(column).ok()??.first)
    }

    pub fn tres(&self) -> &'a [u8] {
        tres(&self.cells).0
    }

    pub fn for_each_holding(&self, visit: impl FnMut(Holding<'a>)) -> Result<()> {
        let (text, syntax) = tres(&self.cells);
        for_each_holding(text, syntax, visit)
    }

    #[inline(always)]
    pub(super) fn unread(cells: Cells<'a>, offset: u64) -> Self {
        Self { cells, offset, held: Held::default(), span: None, seconds: 0, is_running: false, is_doubtful: false }
    }

    /// False for a step, and for a job that never ran. It works in place: moving a job costs a quarter of reading it.
    #[inline(always)]
    pub(super) fn read(&mut self, clock: &mut Clock, now: i64) -> Result<bool> {
        let cells = &self.cells;
        let (tres, syntax) = tres(cells);
        if is_step(cells) || tres.is_empty() {
            return Ok(false);
        }
        self.held.add_list(tres, syntax)?;
        let start =
            if let Some(time) = clock.read(cells.word(Column::Start)) { time } else { cells.time(Column::Start)? };
        let end = if let Some(time) = clock.read(cells.word(Column::End)) { time } else { cells.time(Column::End)? };
        match (start, end) {
            (Some(start), Some(end))
                if start.first == start.last && end.first == end.last && start.first <= end.first =>
            {
                (self.span, self.seconds) = (Some(start.first..end.first), end.first - start.first);
                Ok(true)
            }
            _ => self.place(start, end, now),
        }
    }

    /// For all but a plain start and end.
    #[cold]
    fn place(&mut self, start: Option<Reading>, end: Option<Reading>, now: i64) -> Result<bool> {
        let (dump, elapsed) = (self.cells.dump, self.elapsed()?);
        let is_twice = [start, end].iter().flatten().any(|time| time.first != time.last);
        self.is_running = end.is_none() && (dump.has(Column::End) || self.word(Column::State) == b"RUNNING");
        self.is_doubtful = is_twice;
        self.span = match (start, end, elapsed) {
            (None, _, _) if dump.has(Column::Start) => match elapsed {
                Some(1..) => return Err(self.cells.invalid(Column::Start, "a time, though the job ran")),
                _ => return Ok(false),
            },
            (Some(start), Some(end), _) => {
                let spans = [start.first, start.last].into_iter().flat_map(|start| [start..end.first, start..end.last]);
                // Elapsed leaves out time suspended, so the run is at least that long.
                let slack = |span: &Range<i64>| span.end - span.start - elapsed.unwrap_or(0);
                let mut spans: Vec<_> = spans.filter(|span| span.start <= span.end).collect();
                spans.sort_by_key(|span| (slack(span) < 0, slack(span).abs()));
                self.is_doubtful = elapsed.is_none() && spans.iter().any(|span| slack(span) != slack(&spans[0]));
                Some(spans.first().cloned().ok_or_else(|| self.cells.invalid(Column::End, "after the start"))?)
            }
            (Some(start), None, Some(elapsed)) if elapsed > 0 || !self.is_running => {
                Some(start.first..start.first + elapsed)
            }
            (Some(start), None, _) => Some(start.first..now.max(start.first)),
            (None, Some(end), _) => Some(end.first - elapsed.unwrap_or(0)..end.first),
            (None, None, _) => None,
        };
        self.seconds = self.span.as_ref().map_or(elapsed.unwrap_or(0), |span| span.end - span.start);
        Ok(true)
    }

    fn duration(&self, column: Column) -> Result<Option<i64>> {
        match self.word(column) {
            b"" => Ok(None),
            cell => time::duration(cell).map(Some).ok_or_else(|| self.cells.invalid(column, "a duration")),
        }
    }

    /// Without time suspended. `None` if the record has only a start and an end.
    pub fn stated_seconds(&self) -> Result<Option<i64>> {
        Ok(match self.number(Column::ElapsedRaw)?.map(u32::try_from) {
            Some(raw) => Some(raw.map_err(|_| self.cells.invalid(Column::ElapsedRaw, "a job's seconds"))?.into()),
            None => self.duration(Column::Elapsed)?,
        })
    }

    fn elapsed(&self) -> Result<Option<i64>> {
        let elapsed = self.stated_seconds()?;
        if elapsed.is_none() && !(self.cells.dump.has(Column::Start) && self.cells.dump.has(Column::End)) {
            return Err(self.cells.invalid(Column::Elapsed, "a duration"));
        }
        Ok(elapsed.zip(self.duration(Column::Suspended)?.or(Some(0))).map(|(ran, suspended)| ran + suspended))
    }
}

#[inline(always)]
pub(super) fn is_step(cells: &Cells) -> bool {
    match [Column::JobId, Column::JobIdRaw].into_iter().find(|column| cells.dump.has(*column)) {
        Some(id) => cells.text(id).iter().fold(false, |has_dot, byte| has_dot | (*byte == b'.')),
        None => cells.word(Column::User).is_empty(),
    }
}

#[inline(always)]
fn tres<'a>(cells: &Cells<'a>) -> (&'a [u8], Syntax) {
    match cells.dump.has(Column::AllocTres) {
        true => (cells.word(Column::AllocTres), Syntax::Tres),
        false => (cells.word(Column::AllocGres), Syntax::Gres),
    }
}
