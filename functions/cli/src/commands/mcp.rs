//! `mcp`: the Model Context Protocol server on standard input and output.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use codewake_contracts::RepoId;
use codewake_git::{self as git, GitError};
use codewake_mcp::{Content, Need, Refusal, Shelf, Workspace, serve_stdio};
use codewake_query::{QueryError, RepoQueries};
use codewake_store::Owner;

use crate::checkout::Checkouts;
use crate::session::Session;

/// How long a tool call waits for the index. Clients commonly give up after a minute.
const PATIENCE: Duration = Duration::from_secs(40);

pub fn run(session: &Session) -> Result<()> {
    let target = match checkout_root(session)? {
        Some(root) => Some(Target::Checkout(root)),
        None if session.repo.is_some() => Some(Target::Source(session.repository()?.id().clone())),
        None => None,
    };
    let workspace = Arc::new(Local {
        checkouts: session.checkouts()?,
        target,
    });

    // Dying in the middle of it is safe, and whatever fails here fails a call too, which says why.
    let ahead = workspace.clone();
    thread::spawn(move || ahead.prepare());

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let served = runtime.block_on(serve_stdio(workspace));

    // A call may still be waiting for the index, and its client is gone.
    runtime.shutdown_background();
    Ok(served?)
}

/// A checkout that cannot be opened is still the one meant. Each call says what is wrong with it,
/// where the agent can read that.
fn checkout_root(session: &Session) -> Result<Option<PathBuf>> {
    match session.checkout() {
        Ok(checkout) => Ok(checkout.map(|checkout| checkout.root().to_owned())),
        Err(error) => match error.downcast_ref() {
            Some(GitError::Unopenable { path, .. }) => Ok(Some(path.clone())),
            _ => Err(error),
        },
    }
}

/// What the command line indexed, and any checkout on this machine.
struct Local {
    checkouts: Checkouts,
    target: Option<Target>,
}

/// What a call that names no repository is about.
enum Target {
    Checkout(PathBuf),
    Source(RepoId),
}

impl Local {
    /// Gets ready for the first call, then for the first edit, then for questions about history.
    fn prepare(&self) -> Result<(), Refusal> {
        let Some(Target::Checkout(root)) = &self.target else {
            return Ok(());
        };
        let repository = self.open_checkout(root)?;

        repository.at(None)?;
        repository.warm_up()?;
        Ok(repository.analyse_history(&repository.tip()?)?)
    }

    fn open_checkout(&self, root: &Path) -> Result<RepoQueries, Refusal> {
        self.mended(self.checkouts.open(discover(root)?)?)
    }

    /// Rebuilds an index that an earlier release wrote, or that an earlier call found damaged.
    fn mended(&self, repository: RepoQueries) -> Result<RepoQueries, Refusal> {
        let backend = &self.checkouts.backend;
        let source = backend.store().repo(repository.id()).source()?;
        if source.is_some_and(|source| source.awaits_rebuild()) {
            backend.rebuild(repository.id())?;
        }
        Ok(repository)
    }

    fn shelf_at(&self, path: &Path) -> Result<Shelf, Refusal> {
        let checkout = discover(path)?;
        Ok(Shelf {
            id: self.checkouts.indexed_as(&checkout)?.repo_id().to_string(),
            name: checkout.root().display().to_string(),
            checkout: Some(checkout.root().to_owned()),
        })
    }
}

fn discover(path: &Path) -> Result<git::Repository, QueryError> {
    Ok(git::Repository::discover(path)?)
}

impl Workspace for Local {
    fn shelves(&self) -> Result<Vec<Shelf>, Refusal> {
        let sources = self.checkouts.backend.store().sources()?.into_iter();
        let mut shelves: Vec<Shelf> = sources
            .filter(|source| source.owner == Owner::CommandLine)
            .map(|source| Shelf::new(source.repo_id, source.location.trim_end_matches(".git")))
            .collect();

        // The checkout is there before its first sync, and a linked worktree stands for its repository.
        if let Some(Target::Checkout(root)) = &self.target
            && let Ok(own) = self.shelf_at(root)
        {
            shelves.retain(|shelf| shelf.id != own.id);
            shelves.insert(0, own);
        }
        Ok(shelves)
    }

    fn default_shelf(&self) -> Result<Option<Shelf>, Refusal> {
        match &self.target {
            Some(Target::Checkout(root)) => self.shelf_at(root).map(Some),
            Some(Target::Source(id)) => Ok(Some(Shelf::new(id, id))),
            None => Ok(None),
        }
    }

    fn at_path(&self, path: &Path) -> Result<Option<Shelf>, Refusal> {
        let path = match &self.target {
            Some(Target::Checkout(root)) => root.join(path),
            _ => path.to_owned(),
        };
        path.exists().then(|| self.shelf_at(&path)).transpose()
    }

    fn open(&self, shelf: &Shelf, _: Need) -> Result<Content, Refusal> {
        if let Some(root) = &shelf.checkout {
            return self.open_checkout(root).map(Content::Repository);
        }

        let id = RepoId::new(&shelf.id);
        let source = self.checkouts.backend.store().repo(&id).source()?;
        let source = source.ok_or(QueryError::NotIndexed(id))?;
        (self.mended(self.checkouts.open_source(&source)?)).map(Content::Repository)
    }

    fn patience(&self) -> Option<Duration> {
        Some(PATIENCE)
    }

    fn describe_failure(&self, cause: &str) -> String {
        format!("{cause}. Try again; if it persists, `codewake status` may say why.")
    }
}
