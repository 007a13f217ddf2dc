//! One repository, as one asker may see it.

use std::sync::{Arc, OnceLock};

use codewake_contracts::RepoId;
use codewake_git as git;
use codewake_store::filter::{Filter, FilterUnion};
use codewake_store::{RepoStore, Source};

use crate::cache::{Caches, Key};
use crate::hidden::Hidden;
use crate::{Indexer, QueryError, Result, SnapshotCache, Wording};

/// Cheap to make and to clone. Each question reads the store as it stands.
#[derive(Clone)]
pub struct RepoQueries {
    repo: RepoStore,
    /// `None` takes the source's own.
    filter: Option<FilterUnion>,
    hides_code: bool,
    /// Set on a server: the largest mirror that it will read.
    max_mirror_bytes: Option<u64>,
    cache: SnapshotCache,
    git: Arc<OnceLock<git::Repository>>,
    /// Set for a checkout that is followed.
    pub(crate) indexer: Option<Arc<dyn Indexer>>,
    pub(crate) wording: Wording,
}

impl RepoQueries {
    pub fn new(repo: RepoStore) -> Self {
        Self {
            repo,
            filter: None,
            hides_code: false,
            max_mirror_bytes: None,
            cache: SnapshotCache::default(),
            git: Arc::default(),
            indexer: None,
            wording: Wording::default(),
        }
    }

    /// Hides from every answer the documents that `filter` leaves out.
    #[must_use]
    pub fn with_filter(mut self, filter: Filter) -> Self {
        self.filter = Some(filter.into());
        self
    }

    /// Gives only the latest snapshot's documents, as a source that indexes nothing else would.
    /// The caller must refuse questions about commits itself.
    #[must_use]
    pub fn without_code(mut self) -> Self {
        self.hides_code = true;
        self
    }

    /// Answers only about synced commits, never about a working tree, and reads no larger mirror.
    #[must_use]
    pub fn served(mut self, max_mirror_bytes: u64) -> Self {
        self.max_mirror_bytes = Some(max_mirror_bytes);
        self
    }

    #[must_use]
    pub fn with_cache(mut self, cache: SnapshotCache) -> Self {
        self.cache = cache;
        self
    }

    #[must_use]
    pub fn with_wording(mut self, wording: Wording) -> Self {
        self.wording = wording;
        self
    }

    /// Reads revisions from `checkout` and not from the mirror, so that [`diff`](Self::diff) needs no index.
    #[must_use]
    pub fn with_checkout(mut self, checkout: git::Repository) -> Self {
        self.git = Arc::new(OnceLock::from(checkout));
        self
    }

    pub fn id(&self) -> &RepoId {
        self.repo.id()
    }

    pub(crate) fn hiding(mut self, hidden: Hidden) -> Self {
        self.filter = Some(hidden.filter);
        self.hides_code = hidden.code;
        self
    }

    pub(crate) fn repo(&self) -> &RepoStore {
        &self.repo
    }

    pub(crate) fn is_served(&self) -> bool {
        self.max_mirror_bytes.is_some()
    }

    pub(crate) fn caches(&self) -> &Caches {
        &self.cache.0
    }

    pub(crate) fn key(&self, content: &str) -> Key {
        (self.id().clone(), content.to_owned())
    }

    pub(crate) fn source(&self) -> Result<Source> {
        self.repo.source()?.ok_or_else(|| self.not_indexed())
    }

    pub(crate) fn hidden(&self) -> Result<Hidden> {
        let filter = match &self.filter {
            Some(filter) => filter.clone(),
            None => (self.repo.source()?.map(|source| source.filter)).unwrap_or_default(),
        };
        Ok(Hidden {
            filter,
            code: self.hides_code,
        })
    }

    pub(crate) fn git(&self) -> Result<&git::Repository> {
        if let Some(git) = self.git.get() {
            return Ok(git);
        }
        let git = git::Repository::from_mirror(&*self.repo.ports().mirror, self.id())
            .map_err(|error| self.suspecting_clone(error.into()))?;
        Ok(self.git.get_or_init(|| git))
    }

    /// The same, for work that reads whole trees.
    pub(crate) fn readable_git(&self) -> Result<&git::Repository> {
        let git = self.git()?;
        match self.max_mirror_bytes {
            Some(limit) if git.packed_bytes() > limit => Err(QueryError::MirrorTooLarge {
                size_mb: git.packed_bytes().div_ceil(1 << 20),
                limit_mb: limit >> 20,
            }),
            _ => Ok(git),
        }
    }

    pub(crate) fn not_indexed(&self) -> QueryError {
        QueryError::NotIndexed(self.id().clone())
    }
}
