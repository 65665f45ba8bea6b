//! The flags that describe a job that the user has in mind.

use gresky::cluster::{Atlas, Demand, Gpus, Memory, megabytes};

use crate::duration;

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
    #[arg(long, short, value_name = "TIME", value_parser = duration::time_limit)]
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

#[cfg(test)]
mod tests {
    #[test]
    fn sizes() {
        assert_eq!(
            ["32", "32gb", "500M", "1.5T", "all"].map(|text| super::memory(text).unwrap()),
            [32_768, 32_768, 500, 1_572_864, 0]
        );
    }
}
