//! The `gresky` program: arguments in, rendered results out.

mod accounting;
mod alert;
mod bill;
mod capture;
mod check;
mod count;
mod dashboard;
mod demo;
mod duration;
mod explain;
mod files;
mod fold;
mod hook;
mod manuals;
mod output;
mod render;
mod report;
mod signals;
mod source;
mod topology;
mod usage;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use output::{Failure, Outcome};

/// The GPUs of a Slurm cluster: see what is free, check the nodes, bill the use. With no command, an overview
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    after_help = "Examples:\n  gresky\n  gresky free\n  gresky check --demo\n  gresky count cpu=8,gres/gpu=2\n  gresky report accounts --demo\n\n\
    Exit status: 0 done; 1 a fault was found, or part of the work failed; 2 could not run"
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    overview: dashboard::Overview,
}

// Only the chosen command's flags are built.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Show what each GPU is doing, by type and partition
    Gpus(dashboard::Gpus),
    /// Show the GPUs that you can start on now
    Free(dashboard::Free),
    /// Show who holds the GPUs
    Users(dashboard::Users),
    /// Show each partition's nodes, CPUs, memory and GPUs
    Partitions(dashboard::Partitions),
    /// List the partitions' names
    ListPartitions(dashboard::ListPartitions),
    /// Show your jobs, with their time left and their log files
    Jobs(dashboard::Jobs),
    /// Watch the cluster full screen, and ring when your jobs start or end
    Watch(dashboard::Watch),
    /// Show the starts and ends that watch has seen
    Log(dashboard::Log),
    /// Take GPUs for interactive work, through salloc
    #[command(visible_alias = "alloc")]
    Grab(dashboard::Grab),
    /// Wait until some GPUs can be had, and ring
    Wait(dashboard::Wait),
    /// Say why a job waits, and what would start it
    Why(dashboard::Why),
    /// Show how well a job used its GPUs
    Usage(usage::Usage),
    /// Count the GPUs in TRES, GRES or device strings
    Count(count::Count),
    /// Validate gres.conf against slurm.conf and the node's hardware
    Check(check::Check),
    /// Explain a finding's code, or list them all
    Explain(explain::Explain),
    /// Show a node's sockets and GPUs, or write its gres.conf lines
    Topology(topology::Topology),
    /// Write this node's hardware facts as JSON, for --sysroot on another machine
    Capture(capture::Capture),
    /// Report GPU use for chargeback, from Slurm's accounting
    Report(report::Report),
    /// Price GPU use by account, user, project, partition or type
    Bill(bill::Bill),
    /// Find poor use of GPUs and mail its owners, from Job Defense Shield's files
    Alert(alert::Alert),
    /// Act as a node's Prolog or Epilog, or show its job's GPUs
    Hook(hook::Hook),
    /// Measure this node's jobs on their GPUs, until it is stopped
    Sample(usage::Sample),
    /// Gather equal lines from many nodes under one hostlist
    Fold(fold::Fold),
    /// Print a shell's completions
    Completions(manuals::Completions),
    /// Write a man page for each command into a folder
    #[command(hide = true)]
    Man(manuals::Man),
}

fn run(command: Command) -> output::Result {
    match command {
        Command::Gpus(command) => command.run(),
        Command::Free(command) => command.run(),
        Command::Users(command) => command.run(),
        Command::Partitions(command) => command.run(),
        Command::ListPartitions(command) => command.run(),
        Command::Jobs(command) => command.run(),
        Command::Watch(command) => command.run(),
        Command::Log(command) => command.run(),
        Command::Grab(command) => command.run(),
        Command::Wait(command) => command.run(),
        Command::Why(command) => command.run(),
        Command::Usage(command) => command.run(),
        Command::Sample(command) => command.run(),
        Command::Count(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Explain(command) => command.run(),
        Command::Topology(command) => command.run(),
        Command::Capture(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Bill(command) => command.run(),
        Command::Alert(command) => command.run(),
        Command::Hook(command) => command.run(),
        Command::Fold(command) => command.run(),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
    }
}

fn main() -> ExitCode {
    let Arguments { command, overview } = Arguments::parse();
    match command.map_or_else(|| overview.run(), run) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Fault) => ExitCode::from(1),
        Err(Failure::Output(source) | Failure::Input(gresky::Error::Write { source, .. }))
            if output::is_closed_pipe(&source) =>
        {
            ExitCode::SUCCESS
        }
        Err(failure) => {
            output::complain(failure);
            ExitCode::from(2)
        }
    }
}
