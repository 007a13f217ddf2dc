//! Commits with their verdicts, for a whole repository or for one symbol.

use codewake_contracts::CommitSha;
use codewake_engine::analysis::Verdict;
use codewake_engine::graph::View;
use codewake_store::{CommitInfo, SymbolEvent};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::answer::{Commit, Listing, LogEntry};
use crate::history::Logs;
use crate::{QueryError, RepoQueries, Result, Wording};

#[derive(Clone, Debug, Default)]
pub struct LogQuery {
    /// Only the commits that changed this symbol, or anything in this file or package.
    pub symbol: Option<String>,
    pub breaking: bool,
    /// The revision to go back from, in place of the latest snapshot, or a range such as `v1..v2`.
    pub at: Option<String>,
    pub limit: Option<usize>,
}

/// The commits that a log is about.
struct Stretch {
    /// The commit to go back from.
    tip: CommitSha,
    /// For a range, the commits that it holds.
    within: Option<FxHashSet<CommitSha>>,
}

impl RepoQueries {
    /// Newest first.
    pub fn log(&self, query: &LogQuery) -> Result<Listing<LogEntry>> {
        let Stretch { tip, within } = self.stretch(query.at.as_deref())?;
        let history = self.analysed_history(&tip)?;
        if history.commits().is_empty() && tip != self.tip()? {
            return Err(self.not_analyzed(tip));
        }

        let commits = history.commits();
        let mut matches: Vec<_> = match &query.symbol {
            None => commits.iter().map(|logged| (logged, None)).collect(),
            Some(symbol) => {
                let at = query.at.is_some().then_some(tip.as_str());
                let events = self.changes_to(symbol, at, &history)?.into_iter();
                events
                    .map(|event| (&commits[event.position], Some(event)))
                    .collect()
            }
        };
        matches.retain(|(logged, _)| !query.breaking || logged.verdict.breaking > 0);
        if let Some(within) = &within {
            matches.retain(|(logged, _)| within.contains(&logged.commit.sha));
        }

        let total = matches.len();
        matches.truncate(query.limit.unwrap_or(total));

        let shas = matches
            .iter()
            .map(|(logged, _)| logged.commit.sha.clone())
            .collect_vec();
        let mut filtered = self.filtered_verdicts(&shas)?.into_iter();
        let items = matches.into_iter().map(|(logged, event)| {
            let verdict = filtered
                .next()
                .flatten()
                .unwrap_or_else(|| logged.verdict.clone());
            entry(&logged.commit, verdict, event)
        });

        Ok(Listing {
            items: items.collect(),
            total,
            notes: self.history_note(&history)?.into_iter().collect(),
        })
    }

    fn stretch(&self, at: Option<&str>) -> Result<Stretch> {
        let Some(range) = at.filter(|at| at.contains("..")) else {
            let tip = at.map_or_else(|| self.tip(), |at| self.resolve(at))?;
            return Ok(Stretch { tip, within: None });
        };

        let range = self.range(Some(range))?;
        let tip = range.head.map_or_else(|| self.tip(), Ok)?;
        let commits = self.git()?.commits_between(&range.base, &tip)?;
        let within = Some(commits.into_iter().map(|commit| commit.sha).collect());
        Ok(Stretch { tip, within })
    }

    /// Why older commits are missing, if they are.
    pub(crate) fn history_note(&self, history: &Logs) -> Result<Option<String>> {
        if history.is_whole() {
            return Ok(None);
        }

        let commits = history.commits();
        let is_shallow = commits.iter().any(|logged| logged.verdict.shallow_boundary);
        let lacks_files = commits.iter().any(|logged| logged.commit.provisional);

        let Wording {
            with_code,
            with_history,
        } = self.wording;
        let source = self.source()?;
        let note = if source.docs_only {
            &format!("only the docs are indexed; index again {with_code} for the history")
        } else if source.in_flight().is_some() {
            "the sync that analyses the history has not finished"
        } else if is_shallow {
            "this shallow clone lacks the older commits; run `git fetch --unshallow` and index again"
        } else if lacks_files {
            "this partial clone lacks files of some commits, whose analyses are incomplete; run \
             `git fetch --refetch --no-filter` and index again"
        } else {
            &format!("older commits are not indexed; index again {with_history}")
        };
        Ok(Some(note.to_owned()))
    }

    fn changes_to(
        &self,
        symbol: &str,
        at: Option<&str>,
        history: &Logs,
    ) -> Result<Vec<SymbolEvent>> {
        // A name that an edit took away still has its committed past.
        let on_disk = self.at(at)?;
        let snapshot = match on_disk.resolve(symbol) {
            Err(QueryError::UnknownSymbol { .. }) if at.is_none() => self.committed(None)?,
            _ => on_disk,
        };
        let graph = snapshot.graph();

        let mut nodes = match snapshot.resolve(symbol) {
            Ok(nodes) => nodes,
            // A symbol that is gone is still known by its id.
            Err(unknown) if snapshot.hidden().contains_id(symbol.trim()) => return Err(unknown),
            Err(unknown) => {
                let events = history.changes_to([symbol.trim()]);
                return if events.is_empty() {
                    Err(unknown)
                } else {
                    Ok(events)
                };
            }
        };
        if !graph.kind(nodes[0]).is_declaration() {
            nodes.extend(graph.descendants(nodes[0]));
        }
        Ok(history.changes_to(nodes.iter().map(|&node| graph.id(node))))
    }

    /// Each commit's verdict without the hidden documents. Empty when none is hidden.
    fn filtered_verdicts(&self, commits: &[CommitSha]) -> Result<Vec<Option<Verdict>>> {
        let hidden = self.hidden()?;
        if hidden.is_empty() {
            return Ok(Vec::new());
        }
        self.read_analyses(commits, &hidden, |judged| judged.verdict)
    }
}

fn entry(commit: &CommitInfo, verdict: Verdict, event: Option<SymbolEvent>) -> LogEntry {
    let Commit {
        author,
        date,
        subject,
    } = Commit::new(&commit.author, commit.time, &commit.subject);

    LogEntry {
        commit_sha: commit.sha.to_string(),
        author,
        date,
        subject,
        shallow_boundary: verdict.shallow_boundary,
        summary: verdict.summary,
        semver: verdict.semver,
        risk: verdict.risk.level,
        breaking: verdict.breaking,
        stale_docs: verdict.stale_docs,
        complete: verdict.complete,
        change: event.as_ref().map(|event| event.change),
        symbol_id: event.as_ref().map(|event| event.id.to_string()),
        from_id: event.and_then(|event| event.from).map(String::from),
    }
}
