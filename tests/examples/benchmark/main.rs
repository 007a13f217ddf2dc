//! Times Codewake, other indexers and a bare parse on the same files, in one run.
//!
//! `codewake` and GNU `time` must be on PATH. `codegraph` and `sem` take part if they are.

mod agent;
mod bare_parse;
mod load;
mod peers;
mod queries;
mod report;
mod server;
mod shapes;
mod updates;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use codewake_tests::sample::Sample;
use updates::Target;

#[derive(Parser)]
enum Benchmark {
    /// A cold index, one new commit, a query and the whole history, beside the other indexers.
    Peers {
        /// A git repository, which is only read.
        repository: PathBuf,
        /// The function whose callers to ask for. Its bare name must be unique.
        #[arg(long)]
        symbol: String,
        #[arg(long, default_value_t = 5)]
        runs: usize,
        /// Leaves the other languages' files out of the checkouts.
        #[arg(long)]
        language: Option<String>,
        /// Leaves out the whole history.
        #[arg(long)]
        tip_only: bool,
    },
    /// Adding one function to a file, in each repository.
    Updates {
        #[arg(value_name = "REPOSITORY:FILE", value_parser = Target::parse)]
        targets: Vec<Target>,
    },
    /// Every question, through the command line, HTTP and MCP.
    Queries { repository: PathBuf },
    /// Two routes under many clients, while the server analyses a history.
    Load { repository: PathBuf },
    /// A cold index of generated repositories of awkward shapes at two sizes, and of any given.
    Scale { repositories: Vec<PathBuf> },
    /// Parses and walks a folder's Go and outlined files with tree-sitter, on every core.
    BareParse { folder: PathBuf },
}

fn main() -> Result<()> {
    match Benchmark::parse() {
        Benchmark::Peers {
            repository,
            symbol,
            runs,
            language,
            tip_only,
        } => peers::run(&Sample::of(&repository, language)?, &symbol, runs, tip_only),
        Benchmark::Updates { targets } => updates::run(&targets),
        Benchmark::Queries { repository } => queries::run(&Sample::of(&repository, None)?),
        Benchmark::Load { repository } => load::run(&repository),
        Benchmark::Scale { repositories } => shapes::run(&repositories),
        Benchmark::BareParse { folder } => bare_parse::run(&folder),
    }
}
