//! The buckets, for node_exporter's textfile collector.

use std::fmt::Write;
use std::path::Path;

use gresky::cluster::{Atlas, Bucket, Demand, Pool};

use crate::files::Pending;
use crate::output::{self, Outcome, Result};
use crate::render;

pub fn write(atlas: &Atlas, demand: &Demand, path: Option<&Path>) -> Result {
    let (pool, cluster) = (atlas.pool(demand, &[])?, label("cluster", atlas.cluster_name()));
    let mut text = heading("gpus", "GPUs and MIG slices, each in one bucket") + &buckets("gpus", &cluster, &pool);
    text += &heading("partition_gpus", "The same by partition; partitions may share nodes");
    for partition in &atlas.partitions {
        text += &buckets(
            "partition_gpus",
            &format!("{cluster},{}", label("partition", &partition.name)),
            &atlas.partition_pool(partition, demand),
        );
    }
    text += &heading("largest_free_block", "The most free GPUs of a type on one node");
    for row in &pool.types {
        let _ = writeln!(
            text,
            "gresky_largest_free_block{{{cluster},{}}} {}",
            label("type", row.model),
            row.tally.largest_block
        );
    }
    match path {
        Some(path) => Pending::write(path, |out| out.write_all(text.as_bytes()).map_err(render::failed))?.publish()?,
        None => output::print(&text)?,
    }
    Ok(Outcome::Done)
}

fn heading(name: &str, help: &str) -> String {
    format!("# HELP gresky_{name} {help}.\n# TYPE gresky_{name} gauge\n")
}

fn label(name: &str, value: &str) -> String {
    format!("{name}=\"{}\"", render::one_line(value).replace('\\', "\\\\").replace('"', "\\\""))
}

fn buckets(name: &str, labels: &str, pool: &Pool) -> String {
    let mut text = String::new();
    for row in &pool.together {
        let (model, kind) = (label("type", row.model), if row.is_mig { "mig" } else { "whole" });
        for (bucket, key, _) in Bucket::ALL {
            let _ = writeln!(
                text,
                "gresky_{name}{{{labels},{model},kind=\"{kind}\",bucket=\"{key}\"}} {}",
                row.tally.count(bucket)
            );
        }
    }
    text
}
