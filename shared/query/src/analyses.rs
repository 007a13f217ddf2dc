//! What the stages stored about a commit, less what is hidden from the asker.

use std::convert::identity;

use codewake_contracts::CommitSha;
use codewake_contracts::delta::Delta;
use codewake_engine::analysis::analyze;
use codewake_store::{Judged, Source};

use crate::hidden::Hidden;
use crate::{QueryError, RepoQueries, Result};

/// How many commits' evidence is held at once.
const BATCH: usize = 256;

impl RepoQueries {
    /// The stored change to the graph, against the commit's first parent.
    pub fn delta(&self, revision: &str) -> Result<Delta> {
        let commit = self.resolve(revision)?;
        if let Some(indexer) = &self.indexer
            && !self.head()?.docs_only
            && !self.repo().unanalyzed(vec![commit.clone()])?.is_empty()
        {
            indexer.analyse(&[self.git()?.commit(&commit)?])?;
        }

        let mut delta = self
            .repo()
            .delta(&commit)?
            .ok_or_else(|| self.not_analyzed(commit))?;

        self.hidden()?.withhold_from_delta(&mut delta);
        Ok(delta)
    }

    pub(crate) fn not_analyzed(&self, commit: CommitSha) -> QueryError {
        if let Err(damage) = self.repo().check_history() {
            return damage.into();
        }
        let explain = |source: Source| QueryError::NotAnalyzed {
            commit,
            how: if source.docs_only {
                self.wording.with_code
            } else {
                self.wording.with_history
            },
        };
        self.source().map_or_else(identity, explain)
    }

    /// What `read` makes of each commit's stored analysis, less what is `hidden`. `None` for a
    /// commit that has none. Every reader of a stored analysis comes through here.
    pub(crate) fn read_analyses<T>(
        &self,
        commits: &[CommitSha],
        hidden: &Hidden,
        read: impl Fn(Judged) -> T,
    ) -> Result<Vec<Option<T>>> {
        let shown = |mut judged: Judged| {
            // The summary, the risk and the counts may all rest on a hidden document.
            if !hidden.is_empty() {
                judged.evidence = hidden.withhold(judged.evidence);
                judged.verdict = analyze(&judged.evidence);
            }
            read(judged)
        };

        let mut results = Vec::new();
        for batch in commits.chunks(BATCH) {
            let stored = self.repo().judged(batch)?.into_iter();
            results.extend(stored.map(|judged| judged.map(shown)));
        }
        Ok(results)
    }
}
