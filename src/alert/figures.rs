//! A job's measurement, boiled down to what the alerts compare. The rounding is Job Defense Shield's.

use rust_decimal::Decimal;

use crate::table::Cell;
use crate::usage::meter::Usage;

const GB: f64 = (1u64 << 30) as f64;

/// `None` is unknown.
pub struct Figures {
    pub load: Option<Load>,
    pub gpu_memory: Option<GpuMemory>,
    pub cpu_percent: Option<f64>,
    pub memory: Option<Memory>,
    /// Empty unless an entry has a `nodelist`.
    pub nodes: Box<[Box<str>]>,
    pub is_sampled: bool,
}

#[derive(Clone, Copy)]
pub struct Load {
    pub gpus: u32,
    pub idle_gpus: u32,
    pub busy_seconds: f64,
    pub mean_percent: f64,
}

#[derive(Clone, Copy)]
pub struct GpuMemory {
    pub largest_gb: f64,
    pub mean_percent: f64,
}

/// In whole GB, over all nodes.
#[derive(Clone, Copy)]
pub struct Memory {
    pub used: f64,
    pub allocated: f64,
}

impl Figures {
    pub fn of(usage: &Usage, seconds: i64, with_nodes: bool) -> Self {
        let within =
            |used: Option<f64>, all: Option<f64>| used.zip(all).filter(|(used, all)| used <= all && *all > 0.0);
        let cpu = within(usage.cpu_seconds, usage.cpus.map(|cpus| cpus * seconds as f64));
        let memory = within(usage.peak_memory, usage.memory_limit);
        Self {
            load: load(usage, seconds as f64),
            gpu_memory: gpu_memory(usage),
            cpu_percent: cpu.map(|(used, all)| round(100.0 * used / all, 1)),
            memory: memory.map(|(used, all)| Memory { used: round(used / GB, 0), allocated: round(all / GB, 0) }),
            nodes: usage.nodes.iter().filter(|_| with_nodes).map(|node| (*node.name).into()).collect(),
            is_sampled: usage.is_sampled,
        }
    }
}

fn load(usage: &Usage, seconds: f64) -> Option<Load> {
    let mut load = Load { gpus: 0, idle_gpus: 0, busy_seconds: 0.0, mean_percent: 0.0 };
    for gpu in usage.all_gpus()? {
        let percent = gpu.utilization?;
        load.gpus += 1;
        load.idle_gpus += u32::from(percent == 0.0);
        load.busy_seconds += seconds * (percent / 100.0);
        load.mean_percent += percent;
    }
    Some(Load { mean_percent: load.mean_percent / f64::from(load.gpus), ..load })
}

fn gpu_memory(usage: &Usage) -> Option<GpuMemory> {
    let (mut largest_gb, mut percents, mut count) = (0f64, 0.0, 0.0);
    for gpu in usage.all_gpus()? {
        let (used, all) = gpu.peak_memory.zip(gpu.memory).filter(|(used, all)| used <= all && *all >= GB / 10.0)?;
        let used = round(used / GB, 1);
        (largest_gb, percents, count) =
            (largest_gb.max(used), percents + 100.0 * used / round(all / GB, 1), count + 1.0);
    }
    Some(GpuMemory { largest_gb, mean_percent: round(percents / count, 1) })
}

/// As Python rounds: by the number's exact value, and a true tie to the even digit.
pub fn round(number: f64, decimals: u32) -> f64 {
    let scale = f64::from(10u32.pow(decimals));
    let (scaled, nearest) = (number * scale, (number * scale).round_ties_even());
    let lost = if (scaled - nearest).abs() == 0.5 { number.mul_add(scale, -scaled) } else { 0.0 };
    (if lost == 0.0 { nearest } else { scaled + 0.5f64.copysign(lost) }) / scale
}

pub fn figure(number: f64, decimals: u32, unit: &'static str) -> Cell<'static> {
    let digits = (round(number, decimals) * f64::from(10u32.pow(decimals))).round();
    if digits.is_finite() { Cell::Figure(Decimal::new(digits as i64, decimals), unit) } else { Cell::None }
}

pub fn whole(number: impl Into<f64>) -> Cell<'static> {
    figure(number.into(), 0, "")
}

/// With a decimal if it is under `limit`.
pub fn fine_under(limit: f64, number: f64, unit: &'static str) -> Cell<'static> {
    figure(number, u32::from(number < limit), unit)
}

/// With a decimal unless that is 0.
pub fn tenths(number: f64, unit: &'static str) -> Cell<'static> {
    figure(number, u32::from(round(number, 1).fract() != 0.0), unit)
}

pub fn hours(seconds: i64) -> f64 {
    seconds as f64 / 3600.0
}

/// Kahan's, as in pandas, so that a figure that is exactly on a threshold or a half falls on the same side.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub total: f64,
    lost: f64,
}

impl Sum {
    #[must_use]
    pub fn plus(self, number: f64) -> Self {
        let total = self.total + (number - self.lost);
        Self { total, lost: total - self.total - (number - self.lost) }
    }
}

pub fn sum(numbers: impl Iterator<Item = f64>) -> f64 {
    numbers.fold(Sum::default(), Sum::plus).total
}

#[cfg(test)]
mod tests {
    #[test]
    fn rounding_agrees_with_exact_formatting() {
        for number in (0..20_000).map(|thousandths| f64::from(thousandths) / 1000.0) {
            for decimals in 0..3 {
                assert_eq!(
                    super::round(number, decimals),
                    format!("{number:.0$}", decimals as usize).parse::<f64>().unwrap()
                );
            }
        }
    }
}
