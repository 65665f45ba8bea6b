//! The `gresky` program: arguments in, rendered results out.

mod capture;
mod check;
mod count;
mod demo;
mod explain;
mod fold;
mod hook;
mod manuals;
mod output;
mod source;
mod table;
mod topology;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use output::{Failure, Outcome};

/// Count GPUs and validate gres.conf on Slurm clusters
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  gresky check --demo\n  gresky count cpu=8,gres/gpu=2\n\n\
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
        Command::Hook(command) => command.run(),
        Command::Fold(command) => command.run(),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
    };
    match result {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Fault) => ExitCode::from(1),
        Err(Failure::Output(error)) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(failure) => {
            output::complain(failure);
            ExitCode::from(2)
        }
    }
}
