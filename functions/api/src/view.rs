//! A repository as one library, or the local organization, sees it.

use axum::http::StatusCode;
use codewake_contracts::is_markdown;
use codewake_query::RepoQueries;
use codewake_store::documents::Document;
use codewake_store::{Owner, RepoStore, Source};
use codewake_tenancy::Library;

use crate::api::Api;
use crate::problem::{Problem, Result};
use crate::sharing::blank_source;

pub(crate) struct RepoView {
    pub(crate) api: Api,
    /// `None` for a repository that the command line indexed.
    pub(crate) library: Option<Library>,
    pub(crate) source: Source,
}

impl RepoView {
    /// `None` for a library of hand-written documents.
    pub(crate) fn of_library(api: &Api, library: Library) -> Result<Option<Self>> {
        let Some(blank) = blank_source(&library) else {
            return Ok(None);
        };

        // A creation that was cut short leaves a library whose source its next sync will register.
        let source = api.repo_of(&library, &blank.repo_id).source()?;

        // Format 1 did not list a source's libraries.
        if (source.as_ref()).is_some_and(|source| source.libraries.is_empty())
            && let Err(problem) = api.reconcile(&library)
        {
            tracing::warn!(%problem, "cannot list a source's libraries");
        }
        Ok(Some(Self {
            api: api.clone(),
            library: Some(library),
            source: source.unwrap_or(blank),
        }))
    }

    /// For a request that makes no sense without a source.
    pub(crate) fn of_source_backed(api: &Api, library: Library) -> Result<Self> {
        Self::of_library(api, library)?.ok_or_else(|| {
            Problem::invalid(
                "source",
                "this library has none; its documents are hand-written",
            )
        })
    }

    pub(crate) fn of_command_line(api: &Api, source: Source) -> Option<Self> {
        (source.owner == Owner::CommandLine).then(|| Self {
            api: api.clone(),
            library: None,
            source,
        })
    }

    /// What names it in a path: its library's id, or else its own.
    pub(crate) fn id(&self) -> &str {
        self.library
            .as_ref()
            .map_or(self.source.repo_id.as_str(), |library| library.id.as_str())
    }

    pub(crate) fn name(&self) -> &str {
        let mut parts = self.source.location.rsplit(['/', '\\', ':']);
        let last = parts.find(|part| !matches!(*part, "" | ".git"));
        match &self.library {
            Some(library) => &library.name,
            None => last.unwrap_or_default().trim_end_matches(".git"),
        }
    }

    /// Whether it was asked to index docs only, whatever other subscribers of its source index.
    pub(crate) fn docs_only(&self) -> bool {
        let own = self
            .library
            .as_ref()
            .and_then(|library| library.source.as_ref());
        own.map_or(self.source.docs_only, |source| source.docs_only)
    }

    /// Whether `path` is a document outside this view's filter, or code in a view of docs only.
    pub(crate) fn hides(&self, path: &str) -> bool {
        if !is_markdown(path) {
            return self.docs_only();
        }

        match &self.library {
            Some(library) => library.filter.hides(path),
            None => !self.source.filter.includes(path),
        }
    }

    /// Whether it has been indexed, and may be served.
    pub(crate) fn is_readable(&self) -> bool {
        self.source.head.is_some() && !self.source.quarantined
    }

    /// Its records, for what says nothing of its content, such as the state of a sync.
    pub(crate) fn records(&self) -> RepoStore {
        match &self.library {
            Some(library) => self.api.repo_of(library, &self.source.repo_id),
            None => self.api.store.repo(&self.source.repo_id),
        }
    }

    /// Its records, unless it is quarantined.
    pub(crate) fn content(&self) -> Result<RepoStore> {
        if self.source.quarantined {
            let detail = match self.source.owner {
                Owner::Private { .. } => "the GitHub App has lost its access to this repository",
                _ => "the host shows no public repository at this URL",
            };
            let detail = format!("{detail}, so nothing of it is served until a sync can read it");
            return Err(Problem::new(StatusCode::GONE, detail));
        }
        Ok(self.records())
    }

    /// The synced documents that it shows, by file. None before the first sync.
    pub(crate) fn documents(&self) -> Result<Vec<Document>> {
        let repo = self.content()?;
        let Some(head) = &self.source.head else {
            return Ok(Vec::new());
        };

        let mut documents = repo.documents(&head.snapshot_id)?;
        documents.retain(|document| !self.hides(&document.file));
        Ok(documents)
    }

    /// The handle that answers queries, through this view's filter.
    pub(crate) fn open(&self) -> Result<RepoQueries> {
        let mut repository = RepoQueries::new(self.content()?)
            .served(self.api.settings.max_mirror_bytes)
            .with_cache(self.api.snapshots.clone());
        if self.docs_only() {
            repository = repository.without_code();
        }

        Ok(match &self.library {
            Some(library) => repository.with_filter(library.filter.clone()),
            None => repository,
        })
    }

    /// [`open`](Self::open), for a question about code or history.
    pub(crate) fn open_code(&self) -> Result<RepoQueries> {
        if self.docs_only() {
            return Err(Problem::conflict(
                "only this repository's docs are indexed, not its code or history",
            ));
        }
        self.open()
    }
}
