//! A repository on this machine, opened so that answers follow its files and it indexes itself.

use std::path::Path;
use std::sync::Arc;

use codewake_contracts::RepoId;
use codewake_git::{self as git, Commit, Location};
use codewake_pipeline::Backend;
use codewake_ports::Result;
use codewake_query::{Indexer, RepoQueries, SnapshotCache, Wording};
use codewake_store::Source;

use crate::progress::Progress;

const WORDING: Wording = Wording {
    with_code: "without --docs-only",
    with_history: "with --history all",
};

#[derive(Clone)]
pub struct Checkouts {
    pub backend: Backend,
    pub cache: SnapshotCache,
}

impl Checkouts {
    pub fn open(&self, checkout: git::Repository) -> Result<RepoQueries> {
        let location = self.indexed_as(&checkout)?;
        let repository = self.stored(&location.repo_id());
        if self.backend.is_shared() {
            return Ok(repository.with_checkout(checkout));
        }

        let backend = self.backend.clone();
        Ok(repository.following(checkout, Arc::new(OnDemand { backend, location })))
    }

    /// A source whose checkout is gone, or that is a URL, answers from its latest snapshot.
    pub fn open_source(&self, source: &Source) -> Result<RepoQueries> {
        let root = Path::new(&source.location);
        let checkout = root.is_absolute().then(|| git::Repository::discover(root));
        match checkout {
            Some(Ok(checkout)) if location_of(&checkout).repo_id() == source.repo_id => {
                self.open(checkout)
            }
            _ => Ok(self.stored(&source.repo_id)),
        }
    }

    /// A linked worktree shares its repository's index, unless it was given one of its own.
    pub fn indexed_as(&self, checkout: &git::Repository) -> Result<Location> {
        let own = location_of(checkout);
        let Some(main) = checkout.linked_to().filter(|main| main.head().is_ok()) else {
            return Ok(own);
        };

        match self.backend.store().repo(&own.repo_id()).source()? {
            Some(_) => Ok(own),
            None => Ok(location_of(&main)),
        }
    }

    fn stored(&self, id: &RepoId) -> RepoQueries {
        RepoQueries::new(self.backend.store().repo(id))
            .with_cache(self.cache.clone())
            .with_wording(WORDING)
    }
}

fn location_of(checkout: &git::Repository) -> Location {
    Location::Path(checkout.root().to_owned())
}

struct OnDemand {
    backend: Backend,
    location: Location,
}

impl Indexer for OnDemand {
    fn index_tip(&self) -> Result<()> {
        let progress = Progress::on_terminal();
        self.backend.index_tip(&self.location, |phase| {
            if let Some(progress) = &progress {
                progress.show(phase);
            }
        })
    }

    fn analyse(&self, commits: &[Commit]) -> Result<()> {
        let progress = Progress::on_terminal();
        let show = |done| {
            if let Some(progress) = &progress {
                progress.commits(done, commits.len());
            }
        };
        self.backend
            .analyse(&self.location.repo_id(), commits, show)
    }
}
