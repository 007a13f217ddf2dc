//! `log`: commits with their verdicts, or the life of one symbol.

use anyhow::Result;
use codewake_query::LogQuery;
use codewake_query::answer::LogEntry;

use crate::failure::Misuse;
use crate::limit::Limit;
use crate::render::{analysis, day, names, short_sha};
use crate::session::Session;
use crate::text::{Text, dim, plain, red, yellow};

const SCREENFUL: usize = 30;
const LONGEST_SUBJECT: usize = 72;

#[derive(clap::Args)]
pub struct Args {
    /// Only the commits of BASE..HEAD, or that changed a symbol, across renames and moves
    #[arg(value_name = "RANGE | SYMBOL", num_args = ..=2)]
    subjects: Vec<String>,

    /// Only the commits that break the public API
    #[arg(long)]
    breaking: bool,

    #[command(flatten)]
    limit: Limit,
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let repository = session.repository()?;
    session.note_caveat(&repository)?;

    let (mut ranges, mut symbols): (Vec<_>, Vec<_>) =
        args.subjects.into_iter().partition(|it| is_range(it));
    ranges.extend(session.at.clone());
    if ranges.len() > 1 || symbols.len() > 1 {
        return Err(Misuse::of("name at most one symbol, and one range or --at"));
    }

    let log = repository.log(&LogQuery {
        symbol: symbols.pop().map(|symbol| session.rooted(&symbol)),
        breaking: args.breaking,
        at: ranges.pop(),
        limit: Some(args.limit.resolve(session.json, SCREENFUL)),
    })?;

    let is_empty = log.total == 0;
    session.print_list(log, |out, entries| {
        if is_empty {
            out.line("No indexed commit matches.");
        }
        out.table(entries.iter().map(row));
    })
}

/// The dots of `../tree.go` stand alone between slashes, and those of a signature beside spaces.
fn is_range(argument: &str) -> bool {
    let is_path = argument.split('/').any(|part| part == "..");
    argument.contains("..") && !is_path && !argument.contains([' ', '('])
}

fn row(entry: &LogEntry) -> Vec<Text> {
    let verdict = entry
        .change
        .map_or_else(|| analysis::semver(entry.semver()), analysis::change);

    let mut line = plain(console::truncate_str(&entry.subject, LONGEST_SUBJECT, "…"));
    if let Some(former) = &entry.from_id {
        line += dim(format!("  was {}", names::readable_id(former)));
    }
    if entry.breaking > 0 {
        line += red(format!("  {} breaking", entry.breaking));
    }
    if entry.stale_docs > 0 {
        line += yellow(format!("  {} stale in docs", entry.stale_docs));
    }

    vec![
        yellow(short_sha(&entry.commit_sha)),
        dim(day(&entry.date)),
        verdict,
        line,
    ]
}
