//! The graph of one commit or working tree. The other modules of this crate add its questions.

use std::sync::Arc;

use codewake_contracts::CommitSha;
use codewake_contracts::graph::Node;
use codewake_contracts::is_markdown;
use codewake_engine::facts::decode;
use codewake_engine::graph::Ix;
use codewake_replay::WorkingTree;
use codewake_store as store;

use crate::cache::Key;
use crate::hidden::Hidden;
use crate::visible::Visible;
use crate::{QueryError, RepoQueries, Result, lookup, notes};

#[derive(Clone)]
pub struct Snapshot {
    pub(crate) repository: RepoQueries,
    pub(crate) head: store::StoredSnapshot,
    pub(crate) commit: CommitSha,
    pub(crate) origin: Origin,
    /// `None` for the stored snapshot, unless it was reached through a checkout.
    pub(crate) files: Option<Arc<WorkingTree>>,
    /// Names its graph in the cache.
    pub(crate) key: Key,
    pub(crate) graph: Visible,
    pub(crate) hidden: Hidden,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    Stored,
    /// Built for another commit.
    Commit,
    /// Built for a working tree with this fingerprint.
    Disk(u128),
}

impl Snapshot {
    pub fn repository(&self) -> &RepoQueries {
        &self.repository
    }

    /// For a working tree, the commit that its edits are on top of.
    pub fn commit(&self) -> &CommitSha {
        &self.commit
    }

    /// What holds for every answer from it.
    pub fn notes(&self) -> Vec<String> {
        let Some(files) = &self.files else {
            return Vec::new();
        };
        notes::in_mid_edit(&self.graph, files).into_iter().collect()
    }

    /// The node that a person means by `symbol`; of several builds of one declaration, the first.
    pub fn find(&self, symbol: &str) -> Result<Node> {
        Ok(self.meaning(symbol)?.node(&self.graph))
    }

    /// At least one node.
    pub(crate) fn resolve(&self, symbol: &str) -> Result<Vec<Ix>> {
        Ok(self.meaning(symbol)?.nodes)
    }

    pub(crate) fn meaning(&self, symbol: &str) -> Result<lookup::Meaning> {
        lookup::resolve(&self.graph, symbol).map_err(|error| match error {
            QueryError::UnknownSymbol { symbol, .. } if self.head.docs_only => {
                QueryError::CodeNotIndexed {
                    symbol,
                    how: self.repository.wording.with_code,
                }
            }
            other => other,
        })
    }

    pub(crate) fn graph(&self) -> &Visible {
        &self.graph
    }

    pub(crate) fn hidden(&self) -> &Hidden {
        &self.hidden
    }

    /// The latest stored snapshot, which this one may be older or newer than.
    pub(crate) fn head(&self) -> &store::StoredSnapshot {
        &self.head
    }

    pub(crate) fn is_head(&self) -> bool {
        self.origin == Origin::Stored
    }

    /// The text of each file, with `\n` line endings, unless it could not be read.
    pub(crate) fn texts(&self, paths: &[&str]) -> Result<Vec<Option<String>>> {
        if let Some(files) = self.files.as_ref().filter(|_| !self.is_head()) {
            let git = self.repository.git()?;
            let text = |path: &&str| Ok(files.text(git, path)?.map(|text| decode(&text).into()));
            return (self.repository).vouching_for_clone(paths.iter().map(text).collect());
        }

        let repo = self.repository.repo();
        let (id, manifests) = (&self.head.snapshot_id, &self.repository.caches().manifests);
        let key = self.repository.key(id.as_str());
        let manifest = manifests.get_or_insert_with(&key, || repo.manifest(id).map(Arc::new))?;

        let mut texts = repo.texts(&manifest, paths)?;
        if paths.iter().any(|path| is_markdown(path)) {
            let documents = repo.documents(&self.head.snapshot_id)?;
            for (path, text) in paths.iter().zip(&mut texts) {
                if let Ok(found) =
                    documents.binary_search_by(|stored| stored.file.as_str().cmp(path))
                {
                    *text = Some(repo.document_text(&documents[found])?);
                }
            }
        }
        Ok(texts)
    }

    pub(crate) fn text(&self, path: &str) -> Result<Option<String>> {
        Ok(self.texts(&[path])?.pop().flatten())
    }
}

/// The lines of `text` from `first` to `last`, which count from 1.
pub(crate) fn lines(text: &str, first: u32, last: u32) -> impl Iterator<Item = &str> {
    text.lines()
        .take(last as usize)
        .skip(first.saturating_sub(1) as usize)
}
