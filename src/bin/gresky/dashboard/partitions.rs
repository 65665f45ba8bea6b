//! `gresky partitions` and `gresky list-partitions`.

use gresky::cluster::{Atlas, Bucket, Condition, Demand, Node, Partition};
use gresky::table::{Cell, Table, columns};

use super::sheet::{Page, Sheet, bar, count, plain, print_rows, size};
use super::view::NodeView;
use crate::output::{Format, Result};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gresky partitions --gpu")]
pub struct Partitions {
    /// Only those with GPUs
    #[arg(long, short)]
    gpu: bool,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    view: NodeView,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gresky list-partitions --plain")]
pub struct ListPartitions {
    /// The names alone, one to a line
    #[arg(long)]
    plain: bool,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    view: NodeView,
}

impl Partitions {
    pub fn run(self) -> Result {
        let state = self.view.source()?.state()?;
        let atlas = self.view.view.atlas(&state)?;
        atlas.require_known_use()?;
        let sheet = sheet(&atlas, self.gpu);
        if self.format == Format::Json { print_rows(&sheet) } else { Page::default().sheet(&sheet)?.print() }
    }
}

impl ListPartitions {
    pub fn run(self) -> Result {
        let state = self.view.source()?.state_for(None)?;
        let partitions = self.view.view.atlas(&state)?.partitions;
        let titles =
            [("partition", "Partition"), ("state", "State"), ("max_seconds", "Time limit"), ("default", "Default")];
        let row = |own: &&Partition| {
            vec![own.name.clone().into(), status(own), limit(own), own.is_default.then_some("yes").into()]
        };
        let sheet = Sheet { table: Table::new(columns(&titles), partitions.iter().map(row).collect()), spare: &[] };
        match self.format {
            Format::Json => print_rows(&sheet),
            _ if self.plain => {
                Page::default().lines(partitions.iter().map(|partition| plain(&partition.name)).collect()).print()
            }
            _ => Page::default().sheet(&sheet)?.print(),
        }
    }
}

fn status(partition: &Partition) -> Cell<'static> {
    partition.closed.clone().unwrap_or("up".into()).into()
}

fn limit(partition: &Partition) -> Cell<'static> {
    partition.max_seconds.map_or(Cell::None, Cell::Elapsed)
}

pub fn sheet(atlas: &Atlas, only_with_gpus: bool) -> Sheet {
    let titles = columns(&[
        ("partition", "Partition"),
        ("state", "State"),
        ("nodes", "Nodes"),
        ("idle_nodes", "Idle"),
        ("mixed_nodes", "Mix"),
        ("allocated_nodes", "Alloc"),
        ("down_nodes", "Down"),
        ("powered_down_nodes", "Off?"),
        ("used_cpus", ""),
        ("cpus", ""),
        ("used_memory_mb", ""),
        ("memory_mb", ""),
        ("free_gpus", "Free GPUs"),
        ("gpus", "GPUs"),
        ("_gpu_bar", "GPU use?"),
        ("_cpu_bar", "CPU use"),
        ("_cpus", "CPUs"),
        ("_memory", "Memory"),
        ("max_seconds", "Time limit"),
    ]);
    let row = |partition: &&Partition| {
        let (pool, sum) = (atlas.partition_pool(partition, &Demand::default()), |amount: fn(&Node) -> u64| {
            atlas.nodes_of(partition).map(amount).sum::<u64>()
        });
        let mut states = [0; 5];
        for node in atlas.nodes_of(partition) {
            states[match node.condition {
                Condition::Up if node.used_cpus == 0 => 0,
                Condition::Up if node.used_cpus < node.cpus => 1,
                Condition::Up => 2,
                Condition::Offline(_) => 3,
                Condition::PoweredDown => 4,
            }] += 1;
        }
        let amounts @ [used_cpus, cpus, used_memory, memory] =
            [sum(|node| node.used_cpus), sum(|node| node.cpus), sum(|node| node.used_memory), sum(|node| node.memory)];
        let idle_cpus =
            sum(|node| if node.condition == Condition::Up { node.cpus.saturating_sub(node.used_cpus) } else { 0 });
        let (free, gpus) = (pool.count(Bucket::Free, None), pool.total(None));
        let counts = [states.iter().sum()].into_iter().chain(states).chain(amounts).chain([free, gpus]).map(count);
        let shown = [
            bar(pool.count(Bucket::Used, None) + pool.count(Bucket::Shared, None), free, gpus),
            bar(used_cpus, idle_cpus, cpus),
            format!("{used_cpus}/{cpus}").into(),
            format!("{}/{}", size(used_memory), size(memory)).into(),
            limit(partition),
        ];
        (gpus > 0 || !only_with_gpus).then(|| {
            [partition.name.clone().into(), status(partition)].into_iter().chain(counts).chain(shown).collect()
        })
    };
    let spare = &["max_seconds", "_cpu_bar", "_memory", "powered_down_nodes", "state", "_gpu_bar", "_cpus"];
    Sheet { table: Table::new(titles, atlas.partitions.iter().filter_map(row).collect()), spare }
}
