//! The flags that describe a job that the user has in mind.

use gresky::cluster::{Atlas, Demand, Gpus, Memory, megabytes};
use gresky::syntax::time;

#[derive(clap::Args)]
#[command(next_help_heading = "The job")]
pub struct Shape {
    /// CPUs for the job
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 20))]
    pub cpus: Option<u64>,
    /// Such as 64G. A bare number is GB, and `all` is the whole node
    #[arg(long, short, value_name = "SIZE", value_parser = memory)]
    pub mem: Option<u64>,
    /// Such as 30m, 2h, 3d or 1-12:00:00. A bare number is hours
    #[arg(long, short, value_name = "TIME", value_parser = seconds)]
    pub time: Option<i64>,
    /// [default: any of yours]
    #[arg(long, short = 'A', value_name = "NAME")]
    pub account: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The job")]
pub struct Wish {
    /// The type of GPU [default: any]
    #[arg(long, short, value_name = "TYPE")]
    pub gpu: Option<String>,
    /// How many, on one node
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1 << 20))]
    pub num: u64,
    #[command(flatten)]
    pub shape: Shape,
}

impl Shape {
    /// With one GPU.
    pub fn demand(&self) -> Demand {
        let small = Demand::default();
        Demand {
            cpus: self.cpus.unwrap_or(small.cpus),
            memory: self.mem.map_or(small.memory, Memory::PerNode),
            seconds: self.time.or(small.seconds),
            account: self.account.clone(),
            ..small
        }
    }
}

impl Wish {
    pub fn demand(&self, atlas: &Atlas) -> gresky::Result<Demand> {
        let model = self
            .gpu
            .as_deref()
            .filter(|name| !matches!(*name, "any" | "gpu"))
            .map(|name| atlas.model(name))
            .transpose()?;
        Ok(Demand { gpus: vec![Gpus { model, count: self.num, ..Gpus::default() }], ..self.shape.demand() })
    }
}

fn memory(text: &str) -> Result<u64, String> {
    let text = text.replace(' ', "");
    let size = match &*text {
        "all" | "0" => return Ok(0),
        _ if text.ends_with(|c: char| c.is_ascii_digit()) => megabytes(&format!("{text}G")),
        _ => megabytes(&text),
    };
    size.filter(|size| *size > 0).ok_or("this is not a size such as 64G or 500M".into())
}

pub fn seconds(text: &str) -> Result<i64, String> {
    let text = text.replace(' ', "").to_lowercase();
    let total = match (text.contains('-'), text.matches(':').count()) {
        (false, 0) => with_units(&text),
        (false, 1) => return Err("this could be hours or minutes; write 1h30m, or 1:30:00".into()),
        (_, colons) => time::duration((text + &":00".repeat(2usize.saturating_sub(colons))).as_bytes()),
    };
    total
        .filter(|total| (1..=366 * 86_400).contains(total))
        .ok_or("this is not a time of up to a year, such as 30m, 2h, 3d or 6:00:00".into())
}

fn with_units(mut text: &str) -> Option<i64> {
    let (mut total, is_bare) = (0.0, !text.contains(char::is_alphabetic));
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        let units = [
            ("days", 86_400.0),
            ("hours", 3600.0),
            ("hrs", 3600.0),
            ("minutes", 60.0),
            ("mins", 60.0),
            ("seconds", 1.0),
        ];
        let scale =
            if is_bare { 3600.0 } else { units.iter().find(|(name, _)| !unit.is_empty() && name.starts_with(unit))?.1 };
        (total, text) = (total + number.parse::<f64>().ok()? * scale, rest);
    }
    Some(total as i64)
}

#[cfg(test)]
mod tests {
    #[test]
    fn times_and_sizes() {
        for (text, seconds) in [
            ("2", 7200),
            ("30m", 1800),
            ("1h30m", 5400),
            ("1.5 Hours", 5400),
            ("3d", 259_200),
            ("6:00:00", 21_600),
            ("1-12", 129_600),
            ("90s", 90),
        ] {
            assert_eq!(super::seconds(text), Ok(seconds), "{text}");
        }
        assert!(["1:30", "", "0", "1h30", "soon", "-1", "1y"].iter().all(|text| super::seconds(text).is_err()));
        assert_eq!(
            ["32", "32gb", "500M", "1.5T", "all"].map(|text| super::memory(text).unwrap()),
            [32_768, 32_768, 500, 1_572_864, 0]
        );
    }
}
