//! One page that needs no script, font or network.

use std::io::{self, Write};

use gresky::Result;
use gresky::report::{Bar, Overview, Report, Step};
use gresky::syntax::text::shortened;
use gresky::table::{Cell, Table, hours};
use serde_json::{Value, json};

use super::{Document, failed, grouped, one_line, shapes, shown, tables, titles};

/// More than anyone reads, and few enough for a browser.
const MAX_ROWS: usize = 2000;
const AXIS_LABELS: usize = 6;

fn percent(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { (part / whole * 1e4).round() / 100.0 } else { 0.0 }
}

/// Whole hours, unless they are few.
fn rough_hours(seconds: i64) -> String {
    grouped(hours(seconds, u32::from((1..360_000).contains(&seconds))))
}

fn tiles(document: &Document, overview: &Overview) -> Vec<Value> {
    let [whole, mig, shards, _] = overview.seconds;
    let tile = |value: String, label: &str, detail: String| json!({"value": value, "label": label, "detail": detail});
    let split = if mig > 0 {
        format!("{} on whole GPUs, {} on MIG slices", rough_hours(whole), rough_hours(mig))
    } else {
        String::new()
    };
    let share = |capacity| {
        let share = format!("{:.1}%", percent((whole + mig) as f64, capacity as f64));
        tile(share, "of the cluster's capacity", format!("{} GPU-hours in all", rough_hours(capacity)))
    };
    let tiles = [
        document.cost.as_ref().map(|cost| tile(one_line(cost).into_owned(), "total cost", String::new())),
        Some(tile(rough_hours(whole + mig), "GPU-hours used by jobs", split)),
        overview.capacity.map(share),
        (shards > 0).then(|| tile(rough_hours(shards), "shard-hours", "parts of a GPU, counted apart".into())),
        Some(tile(
            grouped(overview.runs),
            "job runs",
            format!("by {} {}", grouped(overview.people), if overview.people == 1 { "person" } else { "people" }),
        )),
    ];
    tiles.into_iter().flatten().collect()
}

/// The mean number of GPUs in each step, so that a short day or month is no dip.
fn chart(overview: &Overview) -> Option<Value> {
    let mean = |step: &Step, seconds: i64| seconds as f64 / step.seconds.max(1) as f64;
    let highest = overview
        .steps
        .iter()
        .map(|step| mean(step, step.capacity.unwrap_or(0).max(step.whole + step.mig)))
        .reduce(f64::max)?;
    let unit = 10f64.powf((highest.max(1.0) / 4.0).log10().floor());
    let tick = [1.0, 2.0, 2.5, 5.0, 10.0].map(|factor| factor * unit).into_iter().find(|tick| tick * 5.0 >= highest)?;
    let top = (highest / tick).ceil().max(1.0) * tick;
    let every = overview.steps.len().div_ceil(AXIS_LABELS);
    let step = |(index, step): (usize, &Step)| {
        let height = |seconds| percent(mean(step, seconds), top);
        let capacity = step.capacity.map(|capacity| format!(" of {}", rough_hours(capacity))).unwrap_or_default();
        json!({
            "whole": height(step.whole), "mig": height(step.mig), "down": height(step.down), "capacity": step.capacity.map(height),
            "label": (index % every == 0).then_some(&step.name), "is_minor": index % (3 * every) != 0,
            "tip": format!("{}: {}{capacity} GPU-hours", step.name, rough_hours(step.whole + step.mig)),
        })
    };
    let ticks = (0..=(top / tick).round() as u32).map(|n| f64::from(n) * tick);
    Some(json!({
        "per": overview.step_name,
        "steps": overview.steps.iter().enumerate().map(step).collect::<Vec<_>>(),
        "ticks": ticks.map(|gpus| json!({"at": percent(gpus, top), "label": grouped((gpus * 100.0).round() / 100.0)})).collect::<Vec<_>>(),
        "has_capacity": overview.capacity.is_some(),
    }))
}

fn bars(title: &str, bars: &[Bar]) -> Value {
    let longest = bars.iter().map(|bar| bar.whole + bar.mig).max().unwrap_or(0) as f64;
    let bar = |Bar { name, whole, mig }: &Bar| json!({"name": one_line(name), "whole": percent(*whole as f64, longest), "mig": percent(*mig as f64, longest), "hours": rough_hours(whole + mig)});
    json!({"title": title, "bars": bars.iter().map(bar).collect::<Vec<_>>()})
}

fn table(table: &Table) -> Result<Value> {
    let shapes = shapes(table, |_| 0)?;
    let cells = |row: &[Cell]| -> Vec<_> {
        let cell = |(cell, is_numeric): (&Cell, bool)| {
            let depth = if let Cell::Nested(depth, _) = cell { *depth } else { 0 };
            json!({"text": shortened(&shown(cell), 200), "is_numeric": is_numeric, "depth": depth})
        };
        shapes.iter().map(|shape| cell((&row[shape.index], shape.is_numeric))).collect()
    };
    let (mut rows, mut count) = (Vec::new(), 0);
    table.for_each(|row| {
        count += 1;
        rows.extend((count <= MAX_ROWS).then(|| cells(row)));
        Ok(())
    })?;
    let titles = titles(table);
    let left_out = (count > MAX_ROWS).then(|| grouped(count - MAX_ROWS));
    Ok(
        json!({"titles": cells(&titles), "rows": rows, "total": table.total.as_deref().map(cells), "left_out": left_out, "is_long": count > 100}),
    )
}

fn section(report: &Report) -> Result<Value> {
    Ok(
        json!({"title": report.title, "basis": report.basis, "tables": tables(report).map(table).collect::<Result<Vec<_>>>()?}),
    )
}

pub fn document(document: &Document, out: &mut dyn Write) -> Result<()> {
    let overview = Overview::new(document.study);
    let page = json!({
        "title": if document.cost.is_some() { "GPU bill" } else { "GPU use" },
        "scope": document.scope(),
        "notes": document.study.notes.iter().map(|note| one_line(note)).collect::<Vec<_>>(),
        "tiles": tiles(document, &overview),
        "chart": chart(&overview),
        "has_mig": overview.seconds[1] > 0,
        "rankings": [bars("Top accounts", &overview.accounts), bars("Job sizes", &overview.sizes), bars("GPU types", &overview.types)],
        "sections": document.reports.iter().map(section).collect::<Result<Vec<_>>>()?,
    });
    // The name's ending turns escaping on.
    let page = minijinja::Environment::new().render_named_str(
        "page.html",
        include_str!("page.html"),
        minijinja::value::Serde(page),
    );
    page.map_err(io::Error::other).and_then(|page| writeln!(out, "{page}")).map_err(failed)
}
