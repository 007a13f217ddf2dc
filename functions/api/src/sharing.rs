//! Keeping a source in step with the libraries that share it, from the first one's creation to the last one's deletion.

use std::collections::BTreeMap;

use codewake_contracts::RepoId;
use codewake_store::{Owner, RepoStore, Source, Viewer};
use codewake_tenancy::Library;
use jiff::Timestamp;

use crate::api::Api;
use crate::problem::Result;
use crate::sources::SourceKind;

/// The record of a library's source before its first sync.
pub(crate) fn blank_source(library: &Library) -> Option<Source> {
    let source = library.source.as_ref()?;
    let owner = match SourceKind::of(source) {
        SourceKind::Public => Owner::Public,
        SourceKind::Private => Owner::Private {
            library_id: library.id.to_string(),
        },
    };
    Some(Source::new(source.repo_id.clone(), &source.url, owner))
}

impl Api {
    /// The records of a library's source, with its own documents, syncs and hourly limit.
    pub(crate) fn repo_of(&self, library: &Library, source: &RepoId) -> RepoStore {
        self.store.repo(source).seen_by(Viewer {
            library: library.id.to_string(),
            since: library.created_at,
            docs_only: (library.source.as_ref()).is_some_and(|source| source.docs_only),
        })
    }

    /// Stores a new library, and queues its source's first sync.
    pub(crate) fn create_library(&self, library: &mut Library) -> Result<()> {
        self.tenancy.subscribe(library)?;
        self.tenancy.add_library(library)?;
        self.resync(library)
    }

    /// Makes a change to a library take effect without waiting for a commit.
    pub(crate) fn resync(&self, library: &Library) -> Result<()> {
        self.reconcile(library)?;
        self.queue(library)
    }

    /// Removes a library and what only it used. Its own record goes last, so a failed attempt
    /// can be repeated.
    pub(crate) fn delete_library(&self, library: &Library) -> Result<()> {
        if let Some(source) = &library.source {
            self.tenancy.unsubscribe(library)?;

            if self.tenancy.subscribers(library)?.is_none() {
                self.store.retire(&source.repo_id)?;
            } else if self.reconcile(library)? {
                self.queue(library)?;
            }
        }
        Ok(self.tenancy.remove_library(library)?)
    }

    /// Makes the source index what its subscribers want between them. True if that is a change.
    pub(crate) fn reconcile(&self, library: &Library) -> Result<bool> {
        let Some(blank) = blank_source(library) else {
            return Ok(false);
        };
        let repo = self.store.repo(&blank.repo_id);
        let mut changed = false;

        // Subscribers can change during a write, so only a pass that writes nothing ends this.
        loop {
            let subscribers = self.tenancy.subscribers(library)?.unwrap_or_default();
            if subscribers.is_empty() {
                return Ok(changed);
            }

            let libraries: BTreeMap<_, _> = (subscribers.iter())
                .map(|each| (each.id.to_string(), each.filter.clone()))
                .collect();
            let docs_only = subscribers
                .iter()
                .flat_map(|each| &each.source)
                .all(|source| source.docs_only);

            let stored = repo.register(blank.clone())?;
            if stored.libraries == libraries && stored.docs_only == docs_only {
                return Ok(changed);
            }

            repo.update_source(|source| {
                source.filter = libraries.values().cloned().collect();
                source.libraries = libraries.clone();
                source.docs_only = docs_only;
            })?;
            changed = true;
        }
    }

    fn queue(&self, library: &Library) -> Result<()> {
        if let Some(source) = &library.source {
            self.repo_of(library, &source.repo_id)
                .queue_sync(Timestamp::now())?;
        }
        Ok(())
    }
}
