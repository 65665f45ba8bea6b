//! The `gresky` program: arguments in, rendered results out.

mod accounting;
mod alert;
mod bill;
mod capture;
mod check;
mod count;
mod demo;
mod explain;
mod files;
mod fold;
mod hook;
mod manuals;
mod output;
mod render;
mod report;
mod source;
mod topology;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use output::{Failure, Outcome};

/// Count, check and bill the GPUs of a Slurm cluster
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  gresky check --demo\n  gresky count cpu=8,gres/gpu=2\n  gresky report accounts --demo\n\n\
    Exit status: 0 done; 1 a fault was found, or part of the work failed; 2 could not run"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

// Only the chosen command's flags are built.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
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
    /// Gather equal lines from many nodes under one hostlist
    Fold(fold::Fold),
    /// Print a shell's completions
    Completions(manuals::Completions),
    /// Write a man page for each command into a folder
    #[command(hide = true)]
    Man(manuals::Man),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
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
    };
    match result {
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
