//! `gresky hook`.

use std::path::PathBuf;

use gresky::hook::{self, Job, Log};
use gresky::table::{Cell, Table, columns};
use gresky::usage::Device;
use gresky::{Error, Sysroot};

use crate::output::{self, Format, Outcome, Result};
use crate::render::text;

#[derive(clap::Args)]
#[command(after_help = "Examples, in a Prolog:\n  gresky hook prolog || exit\n  gresky hook show --format json")]
pub struct Hook {
    #[command(subcommand)]
    action: Action,
    /// Read and write below a folder laid out like /, to try a hook out
    #[arg(long, value_name = "DIR", global = true)]
    sysroot: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Confirm the job's GPUs and write its claim. Exits with 1 if a GPU is gone, and else with 0
    Prolog,
    /// Remove the job's claim, and log its GPUs and GPU-hours. Exits with 0
    Epilog,
    /// Show the job's GPUs on this node, and write nothing. Exits with 1 if one is gone
    Show {
        /// As JSON, the claim that the prolog would write
        #[arg(long, value_enum, ignore_case = true, default_value = "text")]
        format: Format,
    },
}

impl Hook {
    pub fn run(self) -> Result {
        let node = match &self.sysroot {
            Some(path) if !path.is_dir() => return Err(Error::NotFound(format!("no folder {}", path.display())).into()),
            Some(path) => Sysroot::open(path)?,
            None => Sysroot::default(),
        };
        match self.action {
            Action::Prolog => Ok(echo(&hook::prolog(&node))),
            Action::Epilog => Ok(echo(&hook::epilog(&node))),
            Action::Show { format } => show(&Job::of_this_hook(&node)?, format),
        }
    }
}

fn echo(log: &Log) -> Outcome {
    log.lines.iter().for_each(|line| output::complain(&line.text));
    Outcome::fault_if(log.outcome() == hook::Outcome::GpuLost)
}

fn show(job: &Job, format: Format) -> Result {
    let titles = ["Index", "Type?", "Share", "Device?", "PCI?", "UUID?"].map(|title| ("", title));
    let table = Table::new(columns(&titles), job.claim.gpus.iter().map(row).collect());
    output::print(&match format {
        Format::Text if job.claim.gpus.is_empty() && job.claim.gpu_count.is_none() => "GPUs: unknown\n".to_owned(),
        Format::Text if job.claim.gpus.is_empty() => "No GPUs\n".to_owned(),
        Format::Text => text::to_string(&table)?,
        Format::Json => job.claim.to_json() + "\n",
    })?;
    job.notes.iter().for_each(output::note);
    job.lost.iter().for_each(output::complain);
    Ok(Outcome::fault_if(!job.lost.is_empty()))
}

fn row(gpu: &Device) -> Vec<Cell<'_>> {
    let uuid = gpu.mig.as_ref().map_or(&gpu.uuid, |mig| &mig.uuid);
    let [model, pci, uuid] = [&gpu.model, &gpu.pci, uuid].map(|text| text.as_deref().into());
    vec![gpu.index.to_string().into(), model, gpu.share.name().into(), gpu.files.join(",").into(), pci, uuid]
}
