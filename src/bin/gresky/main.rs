//! The `gresky` program: arguments in, rendered results out.

mod accounting;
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

#[derive(Subcommand)]
enum Command {
    Count(count::Count),
    Check(check::Check),
    Explain(explain::Explain),
    Topology(topology::Topology),
    Capture(capture::Capture),
    Report(report::Report),
    Bill(bill::Bill),
    Hook(hook::Hook),
    Fold(fold::Fold),
    Completions(manuals::Completions),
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
