//! What a reviewer should look at, each at its line in the newer tree.

use std::cell::LazyCell;
use std::collections::HashMap;

use codewake_contracts::analysis::{Analysis, Break, ChangeKind};
use codewake_contracts::graph::Node;
use codewake_engine::path;
use codewake_query::{QueryError, RepoQueries};
use itertools::Itertools;

use crate::words::printable;

/// GitHub takes 64 KB.
const MAX_MESSAGE_CHARS: usize = 4000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Failure,
    Warning,
    Notice,
}

#[derive(PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    pub title: &'static str,
    pub level: Level,
}

impl Rule {
    const BREAK: Self = Self::new("breaking", "Breaking change", Level::Failure);
    const BROKEN_USE: Self = Self::new("broken-use", "Broken use", Level::Failure);
    const NOTICE: Self = Self::new("notice", "Notice", Level::Warning);
    const STALE_DOC: Self = Self::new("stale-doc", "Stale doc", Level::Warning);
    const UNJUDGED: Self = Self::new("unjudged", "Not judged", Level::Notice);
    const ACCEPTED: Self = Self::new("accepted", "Accepted breaking change", Level::Notice);

    const fn new(id: &'static str, title: &'static str, level: Level) -> Self {
        Self { id, title, level }
    }

    fn at(self, (file, line): (&str, u32), reason: &str) -> Finding {
        Finding {
            rule: self,
            file: file.to_owned(),
            line: line.max(1),
            message: printable(reason).chars().take(MAX_MESSAGE_CHARS).collect(),
        }
    }
}

pub struct Finding {
    pub rule: Rule,
    pub file: String,
    pub line: u32,
    /// One line of plain text.
    pub message: String,
}

/// At most `limit` of them, the gravest first.
pub fn findings(
    analysis: &Analysis,
    queries: &RepoQueries,
    limit: usize,
) -> Result<Vec<Finding>, QueryError> {
    let uses = (analysis.broken_uses.iter())
        .map(|found| Rule::BROKEN_USE.at((&found.file, found.line), &found.reason));
    let notices = (analysis.notices.iter())
        .map(|found| Rule::NOTICE.at((&found.file, found.line), &found.reason));
    let stale = (analysis.stale_docs.iter())
        .map(|found| Rule::STALE_DOC.at((&found.file, found.line), &found.reason));
    let unjudged =
        (analysis.unjudged.iter()).map(|found| Rule::UNJUDGED.at((&found.file, 1), &found.reason));

    let successors = successors(analysis);
    let first_files = LazyCell::new(|| first_former_files(analysis));
    let locate = |broken: &Break| {
        // A removed package is marked in one of the files that it had.
        let first_file = || {
            let directory = broken.symbol.directory.as_deref()?;
            first_files.get(directory).copied()
        };
        let (file, line) = match successors.get(broken.symbol.id.as_str()) {
            Some(successor) => place(successor),
            None => former_place(&broken.symbol, first_file(), analysis, queries)?,
        };
        let rule = match broken.accepted {
            true => Rule::ACCEPTED,
            false => Rule::BREAK,
        };
        let reason = format!("{}: {}", broken.symbol.name, broken.reason);
        Ok(rule.at((file, line), &reason))
    };
    let breaks = |accepted| {
        let those = analysis.breaking.iter();
        those
            .filter(move |broken| broken.accepted == accepted)
            .map(&locate)
    };

    let others = uses.chain(notices).chain(stale).chain(unjudged).map(Ok);
    let all = breaks(false).chain(others).chain(breaks(true));
    all.take(limit).collect()
}

/// What each changed symbol is now, by the id that it had.
fn successors(analysis: &Analysis) -> HashMap<&str, &Node> {
    let changes = analysis.changes.iter();
    changes
        .filter(|change| change.change != ChangeKind::Removed)
        .map(|change| {
            (
                change.from.as_ref().unwrap_or(&change.symbol).id.as_str(),
                &change.symbol,
            )
        })
        .collect()
}

/// The line of the head that stands where the broken declaration stood.
fn former_place<'a>(
    broken: &'a Node,
    first_file: Option<&'a str>,
    analysis: &Analysis,
    queries: &RepoQueries,
) -> Result<(&'a str, u32), QueryError> {
    let (file, line) = first_file.map_or(place(broken), |file| (file, 1));
    let followed = match (
        &broken.start_line,
        &analysis.parent_sha,
        &analysis.commit_sha,
    ) {
        (Some(_), Some(base), Some(head)) => queries.follow_line([base, head], file, line)?,
        _ => None,
    };
    Ok((file, followed.unwrap_or(line)))
}

/// For each directory, as a package names it, the first of the files that changed symbols were in.
fn first_former_files(analysis: &Analysis) -> HashMap<&str, &str> {
    let changes = analysis.changes.iter();
    let former = changes.map(|change| change.from.as_ref().unwrap_or(&change.symbol));
    former
        .filter_map(|node| node.file.as_deref())
        .into_grouping_map_by(|&file| path::shown(path::directory(file)))
        .min()
}

/// A package has no line, and may have no file.
fn place(node: &Node) -> (&str, u32) {
    (
        node.file.as_deref().unwrap_or("."),
        node.start_line.unwrap_or(1),
    )
}
