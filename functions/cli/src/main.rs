//! The `codewake` command.

mod checkout;
mod commands;
mod failure;
mod gate;
mod limit;
mod logging;
mod mending;
mod printout;
mod progress;
mod render;
mod session;
mod test_runs;
mod text;

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use clap::{ArgAction, Parser};

use crate::commands::Command;
use crate::session::Session;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A graph of a git repository's code and docs, with an analysis of every commit.
#[derive(Parser)]
#[command(name = "codewake", version, max_term_width = 100, after_help = include_str!("help/overview.txt"))]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Everywhere")]
pub struct Options {
    /// Print one JSON value
    #[arg(long, global = true)]
    json: bool,

    /// The repository [default: the checkout around the working directory; outside one, the only
    /// one indexed]
    #[arg(long, global = true, value_name = "ID|PATH|URL")]
    repo: Option<String>,

    /// Ask about this commit, branch or tag [default: the files on the disk]
    #[arg(long, global = true, value_name = "REV")]
    at: Option<String>,

    /// Log to standard error; twice for more
    #[arg(long, short, global = true, action = ArgAction::Count)]
    verbose: u8,
}

fn main() -> ExitCode {
    let Cli { command, options } = Cli::parse();
    logging::start(options.verbose, command.log_style());
    let mut session = Session::new(options, command.opening());

    // A panic has printed its message, and is one more failure to a script.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| mending::run(command, &mut session)));
    match outcome.map(failure::ignore_closed_pipe) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => failure::report(&error, session.printout()),
        Err(_) => ExitCode::from(failure::OTHER_FAILURE),
    }
}
