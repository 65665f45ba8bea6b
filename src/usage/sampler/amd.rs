//! Reads an AMD card through amdgpu's files in sysfs, which tell only of the whole card.

use super::gauge::{Reading, Wanted};
use crate::Root;

pub fn read(wanted: &Wanted, root: &Root) -> Result<Reading, String> {
    let card = format!("/sys/bus/pci/devices/{}", wanted.gpu.pci.as_deref().ok_or("a claim names no card")?);
    let number = |file: &str| root.value(format!("{card}/{file}"))?.parse::<u64>().ok();
    let all_bytes = number("mem_info_vram_total");
    if wanted.is_shared {
        return Ok(Reading { all_bytes, ..Reading::default() });
    }
    // Older cards have the first file and newer ones the second, both in microwatts.
    let power = |monitor: &String| {
        ["average", "input"].iter().find_map(|kind| number(&format!("hwmon/{monitor}/power1_{kind}")))
    };
    let microwatts = root.list(format!("{card}/hwmon")).iter().flatten().find_map(power);
    Ok(Reading {
        percent: Some(number("gpu_busy_percent").ok_or(format!("cannot read {card}/gpu_busy_percent"))? as f64),
        used_bytes: number("mem_info_vram_used"),
        all_bytes,
        watts: microwatts.map(|power| power as f64 / 1e6),
    })
}
