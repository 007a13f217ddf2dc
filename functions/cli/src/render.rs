//! How answers look as text.

pub mod analysis;
pub mod names;

use std::cmp::Reverse;

use codewake_contracts::analysis::{Analysis, ChangeKind};
use codewake_contracts::graph::{Node, NodeKind};
use codewake_contracts::{Diagnostic, Severity};
use codewake_query::answer::Commit;

use crate::printout::Printout;
use crate::text::{Text, bold, count, cyan, dim, plain, red, yellow};

/// A longer command is of no use to read, so a short answer leaves it out.
const LONGEST_COMMAND: usize = 2000;

pub fn short_sha(sha: &str) -> &str {
    sha.get(..8).unwrap_or(sha)
}

/// The date of an RFC 3339 time.
pub fn day(time: &str) -> &str {
    time.split('T').next().unwrap_or(time)
}

/// A name with its package, which can be typed back as a symbol.
pub fn qualified(node: &Node) -> Text {
    let package = names::qualifier(node);
    let takes_package = node.kind.is_declaration()
        || (node.kind == NodeKind::External && node.package.as_ref() != Some(&node.name));

    match package {
        Some(package) if takes_package => dim(format!("{package}.")) + bold(&node.name),
        _ => bold(&node.name),
    }
}

pub fn node_row(out: &Printout, node: &Node) -> Vec<Text> {
    vec![dim(node.kind), qualified(node), out.place(node)]
}

/// Puts first what a reader of a cut list most needs: code before tests, and the gravest changes.
pub fn rank(analysis: &mut Analysis) {
    let gravity = |kind| match kind {
        ChangeKind::Removed => 0,
        ChangeKind::Signature => 1,
        ChangeKind::Renamed | ChangeKind::Moved => 2,
        ChangeKind::Added | ChangeKind::Body => 3,
        ChangeKind::Comment => 4,
    };

    analysis.changes.sort_by_key(|entry| {
        (
            entry.symbol.test,
            gravity(entry.change),
            !entry.symbol.exported,
        )
    });
    analysis
        .impacted
        .sort_by_key(|entry| (entry.distance, entry.symbol.test));
    for finding in &mut analysis.breaking {
        finding.users.sort_by_key(|user| user.symbol.test);
    }
}

pub fn graph_size(nodes: u64, edges: u64) -> String {
    let nodes = count(nodes as usize, "node");
    format!("{nodes}, {}", count(edges as usize, "edge"))
}

pub fn commit_line(sha: &str, commit: &Commit) -> Text {
    let byline = format!("  {}, {}", commit.author, day(&commit.date));
    yellow(short_sha(sha)) + "  " + bold(&commit.subject) + dim(byline)
}

/// Shell lines to copy. None is ever cut, since a cut one would run too few tests.
pub fn test_commands(out: &mut Printout, commands: &[String], limit: usize) {
    let fits = |command: &&String| limit == usize::MAX || command.len() <= LONGEST_COMMAND;
    let shown: Vec<&String> = commands.iter().filter(fits).take(limit).collect();

    shown.iter().for_each(|command| out.line(command.as_str()));
    if shown.len() < commands.len() {
        let hidden = count(commands.len() - shown.len(), "command");
        out.line(dim(format!(
            "# {hidden} left out for length; --all prints every one"
        )));
    }
}

/// A section with the gravest first. `more` says how to see those that are left out.
pub fn diagnostics(out: &mut Printout, diagnostics: &[Diagnostic], limit: usize, more: &str) {
    if diagnostics.is_empty() {
        return;
    }
    out.heading(bold("Diagnostics") + dim(format!(" ({})", diagnostics.len())));

    let mut sorted: Vec<&Diagnostic> = diagnostics.iter().collect();
    sorted.sort_by_key(|diagnostic| Reverse(diagnostic.severity));
    sorted.truncate(limit);

    out.rows(&sorted, |out, diagnostic| {
        let severity = match diagnostic.severity {
            Severity::Error => red("error"),
            Severity::Warning => yellow("warning"),
            Severity::Info => dim("info"),
        };
        let place = match (&diagnostic.file_path, diagnostic.line) {
            (Some(file), Some(line)) => out.location(file, line),
            (Some(file), None) => cyan(out.path(file)),
            (None, _) => Text::default(),
        };
        vec![severity, place, plain(&diagnostic.message)]
    });
    if sorted.len() < diagnostics.len() {
        let left_out = diagnostics.len() - sorted.len();
        out.line(dim(format!("… and {left_out} more ({more})")));
    }
}
