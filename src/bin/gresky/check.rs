//! `gresky check`.

use std::path::PathBuf;

use gresky::check::{HardwareSource, Nodes, Request, Verdict};
use gresky::syntax::Version;

use crate::demo;
use crate::output::{self, Outcome, Result};
use crate::source::Source;

/// Validate gres.conf against slurm.conf and the node's hardware
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gresky check\n  gresky check --all-nodes --conf ./slurm\n  \
    gresky check --node gpu07 --topo topo.txt --lscpu lscpu.txt --slurm-version 24.11")]
pub struct Check {
    /// The folder with Slurm's files, or slurm.conf or gres.conf in it [default: where slurmd looks]
    #[arg(long, value_name = "DIR|FILE")]
    conf: Option<PathBuf>,
    /// The node to check [default: this host]
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Check every node's lines, without hardware
    #[arg(long, conflicts_with_all = ["node", "source"])]
    all_nodes: bool,
    #[command(flatten)]
    source: Source,
    /// Check the files alone
    #[arg(long, conflicts_with = "source")]
    no_hardware: bool,
    /// The release whose rules apply, such as 24.11 [default: the installed one]
    #[arg(long, value_name = "VERSION")]
    slurm_version: Option<Version>,
    /// Exit with 1 on warnings too
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Check a built-in example cluster
    #[arg(long, conflicts_with_all = ["conf", "source"])]
    demo: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Each finding with its line and its fix
    #[default]
    Text,
    Json,
    /// The worst finding on one line, for a drain reason or nhc.conf
    Line,
}

impl Check {
    pub fn run(self) -> Result {
        let report = self.request()?.run()?;
        report.notes.iter().for_each(output::note);
        output::print(&match self.format {
            Format::Text => report.to_text(output::has_colour()),
            Format::Json => report.to_json() + "\n",
            Format::Line => report.to_line() + "\n",
        })?;
        let least_fault = if self.strict { Verdict::Warning } else { Verdict::Error };
        Ok(if report.verdict >= least_fault { Outcome::Fault } else { Outcome::Done })
    }

    fn request(&self) -> Result<Request> {
        let mut request = Request::default();
        request.conf.clone_from(&self.conf);
        request.slurm_version = self.slurm_version;
        request.hardware = self.source.open(self.demo)?;
        if self.demo {
            (request.conf, request.conf_root) = (Some(demo::CONF_FOLDER.into()), demo::conf());
        }
        if self.no_hardware {
            request.hardware = HardwareSource::None;
        }
        request.nodes = if self.all_nodes { Nodes::All } else { self.node.clone().map_or(Nodes::This, Nodes::Named) };
        Ok(request)
    }
}
