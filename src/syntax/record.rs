//! scontrol's records of `Key=Value` words, on one line or on several, alone or pasted among other text.

use super::{amount, time};

const HEADS: [(&str, &str); 6] = [
    ("NodeName=", ""),
    ("PartitionName=", ""),
    ("JobId=", ""),
    ("ReservationName=", "StartTime="),
    ("ClusterName=", "Account="),
    ("QOS=", "UsageRaw="),
];

pub struct Record<'a> {
    pub text: &'a str,
    /// From 1.
    pub line: usize,
    pairs: Vec<(&'a str, &'a str)>,
}

/// Without a mail's quote marks, or the prompt of an scontrol that reads its commands.
fn bare(line: &str) -> &str {
    line.trim_start_matches(|c: char| c == '>' || c.is_whitespace()).trim_start_matches("scontrol: ")
}

fn is_head(line: &str) -> bool {
    let starts = |(head, mark): &(&str, &str)| line.starts_with(head) && line.contains(mark);
    // A reservation lists its cores by node.
    HEADS.iter().any(starts)
        && !(line.starts_with("NodeName=") && line.split(' ').nth(1).is_some_and(|word| word.starts_with("CoreIDs=")))
}

/// Those whose first key is `head`. One ends where the next begins, or at a blank line that no pair follows.
pub fn records<'a>(text: &'a str, head: &'a str) -> impl Iterator<Item = Record<'a>> {
    let mut offset = 0;
    let lines = text.split_inclusive('\n').zip(1..).map(move |(line, number)| {
        offset += line.len();
        (bare(line), offset, number)
    });
    let mut lines = lines.filter(|(line, ..)| !line.is_empty()).peekable();
    std::iter::from_fn(move || {
        let is_own = |line: &str| line.strip_prefix(head).is_some_and(|rest| rest.starts_with('=')) && is_head(line);
        let (first, mut end, line) = lines.find(|(line, ..)| is_own(line))?;
        let start = end - first.len();
        // A job's name may have newlines in it.
        let mut is_in_name = head == "JobId" && !first.contains("UserId=");
        while let Some((next, next_end, _)) = lines.next_if(|(next, ..)| {
            is_in_name || (!is_head(next) && next.split_whitespace().next().is_some_and(|word| word.contains('=')))
        }) {
            (end, is_in_name) = (next_end, is_in_name && !next.contains("UserId="));
        }
        Some(Record::new(&text[start..end], line))
    })
}

impl<'a> Record<'a> {
    pub fn new(text: &'a str, line: usize) -> Self {
        let mut pairs = Vec::with_capacity(48);
        let (before, after) = text.split_once("JobName=").filter(|_| text.starts_with("JobId=")).unwrap_or((text, ""));
        // The name ends where the owner and the group stand side by side.
        let owner = after
            .rmatch_indices("UserId=")
            .find(|(at, _)| after[*at..].split(' ').nth(1).is_some_and(|word| word.starts_with("GroupId=")));
        let (name, after) = after.split_at(owner.map_or(0, |(at, _)| at));
        for word in before.split_ascii_whitespace().chain(after.split_ascii_whitespace()) {
            pairs.extend(word.bytes().position(|byte| byte == b'=').map(|at| (&word[..at], &word[at + 1..])));
        }
        pairs.push(("JobName", name.trim_end()));
        Self { text, line, pairs }
    }

    pub fn has(&self, key: &str) -> bool {
        self.pairs.iter().any(|(own, _)| *own == key)
    }

    /// Its first value. `None` too for Slurm's ways to say that there is none.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.all(key).next().filter(|value| !matches!(*value, "" | "(null)" | "N/A" | "None" | "Unknown"))
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &'a str> {
        self.pairs.iter().filter(move |(own, _)| *own == key).map(|(_, value)| *value)
    }

    /// With its blanks, up to the end of its line or one of these keys.
    pub fn sentence(&self, key: &str, ends: &[&str]) -> Option<&'a str> {
        let start = self.get(key)?.as_ptr() as usize - self.text.as_ptr() as usize;
        let line = self.text[start..].lines().next()?;
        Some(ends.iter().fold(line, |line, end| line.split(end).next().unwrap_or(line)).trim())
    }

    /// `None` for `UNLIMITED` too. Slurm writes 1024 as `1K` in some.
    pub fn number(&self, key: &str) -> Option<u64> {
        amount::count(self.get(key)?.as_bytes())
    }

    pub fn list(&self, key: &str) -> Vec<String> {
        self.get(key).map_or(Vec::new(), |list| list.split(',').map(str::to_owned).collect())
    }

    pub fn is_yes(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.eq_ignore_ascii_case("yes"))
    }

    pub fn time(&self, key: &str) -> Option<i64> {
        Some(time::read(self.get(key)?.as_bytes())??.first)
    }

    pub fn duration(&self, key: &str) -> Option<i64> {
        time::duration(self.get(key)?.as_bytes())
    }
}

/// `alice` of `alice(1001)`.
pub fn without_id(name: &str) -> &str {
    name.split('(').next().unwrap_or(name)
}

/// From `500`, `24000M` or `1.50T`.
pub fn megabytes(size: &str) -> Option<u64> {
    let (number, unit) = size.split_at(size.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(size.len()));
    let scale = if unit.is_empty() { 1 << 20 } else { amount::multiplier(&unit.as_bytes()[..1])? };
    number
        .parse::<f64>()
        .ok()
        .filter(|number| (0.0..1e12).contains(number))
        .map(|number| (number * scale as f64 / 1_048_576.0).round() as u64)
}
