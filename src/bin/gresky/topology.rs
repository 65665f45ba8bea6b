//! `gresky topology`.

use gresky::check::{Placement, Topology as View};
use gresky::hardware::{SlurmdParameters, State};
use gresky::syntax::text::{plural, printable};
use gresky::syntax::{IdSet, Version};
use gresky::table::{Cell, Table, columns};
use gresky::{Error, Hostlist};

use crate::output::{self, Outcome, Result};
use crate::render;
use crate::source::Source;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gresky topology\n  gresky topology --format gres-conf --node 'gpu[01-08]'\n  \
    gresky topology --topo topo.txt --lscpu lscpu.txt")]
pub struct Topology {
    #[command(flatten)]
    source: Source,
    /// Start the lines with NodeName= and these names
    #[arg(long, value_name = "HOSTLIST")]
    node: Option<String>,
    /// The site's SlurmdParameters, such as numa_node_as_socket
    #[arg(long, value_name = "LIST", default_value = "", hide_default_value = true)]
    slurmd_parameters: String,
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Show a built-in example node
    #[arg(long, conflicts_with = "source")]
    demo: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// Lines for gres.conf, and a comment with the pairs for slurm.conf
    GresConf,
}

impl Topology {
    pub fn run(self) -> Result {
        let nodes = self.node.unwrap_or_default();
        Hostlist::parse(&nodes)?;
        if nodes.contains(|c: char| !c.is_ascii_graphic() || matches!(c, '#' | '"' | '\\')) {
            return Err(Error::Parse(format!("--node {nodes:?} is not one hostlist such as gpu[01-08]")).into());
        }
        let hardware = self.source.open(self.demo)?.read()?;
        let view = View::new(&hardware, &nodes, SlurmdParameters::parse(&self.slurmd_parameters, Version::NEWEST));
        match self.format {
            Format::Text => output::print(&text(&view)?),
            Format::Json => output::print_json(&view),
            Format::GresConf if view.suggestion.gres_conf.is_empty() => {
                return Err(Error::NotFound("no GPU was found, so there is no line to write".into()).into());
            }
            Format::GresConf => {
                output::print(&format!("{}\n# slurm.conf: {}\n", view.suggestion.gres_conf, view.suggestion.slurm_conf))
            }
        }?;
        view.unknown.iter().for_each(|gap| output::note(format_args!("unknown: {gap}")));
        view.suggestion.caveats.iter().for_each(output::note);
        Ok(Outcome::Done)
    }
}

fn text(view: &View) -> Result<String> {
    let mut text = match (view.sockets, view.cores_per_socket, view.threads_per_core) {
        (Some(sockets), Some(cores), Some(threads)) => {
            let numa = if view.numa_nodes.is_empty() {
                String::new()
            } else {
                format!(", {}", plural(view.numa_nodes.len(), "NUMA node"))
            };
            format!("{} x {} x {}{numa}\n", plural(sockets, "socket"), plural(cores, "core"), plural(threads, "thread"))
        }
        _ => "Sockets and cores: unknown\n".to_owned(),
    };
    let Some(gpus) = view.gpus.as_ref().filter(|gpus| !gpus.is_empty()) else {
        return Ok(text + if view.gpus.is_some() { "No GPUs\n" } else { "GPUs: unknown\n" });
    };
    let titles =
        ["GPU", "Device?", "PCI?", "Model?", "NUMA?", "OS CPUs?", "Slurm cores?", "State?"].map(|title| ("", title));
    let rows = gpus.iter().map(|placement| row(placement).map(Cell::from).to_vec());
    text += &format!("\n{}", render::text::to_string(&Table::new(columns(&titles), rows.collect()))?);
    if !view.suggestion.gres_conf.is_empty() {
        let lines = view.suggestion.gres_conf.replace('\n', "\n  ");
        text += &printable(&format!("\ngres.conf:\n  {lines}\nslurm.conf:\n  {}\n", view.suggestion.slurm_conf));
    }
    Ok(text)
}

fn row(Placement { index, gpu, cores, .. }: &Placement) -> [String; 8] {
    let set = |ids: &Option<IdSet>| ids.as_ref().map(IdSet::to_string).unwrap_or_default();
    let state = match (gpu.state, gpu.mig_instances().len()) {
        (State::Lost, _) => "lost by its driver".to_owned(),
        (State::Passthrough, _) => "passed to a VM".to_owned(),
        (State::Ready, 0) => String::new(),
        (State::Ready, instances) => plural(instances, "MIG instance"),
    };
    let [device, pci, model] = [&gpu.device, &gpu.pci, &gpu.model].map(|text| text.clone().unwrap_or_default());
    [
        index.map(|index| index.to_string()).unwrap_or_default(),
        device,
        pci,
        model,
        set(&gpu.numa),
        set(&gpu.cpus),
        set(cores),
        state,
    ]
}
