//! What every command is given: the global flags, the back end, and the way to print an answer.

mod output;
mod paths;
mod selection;

use std::cell::OnceCell;
use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use codewake_pipeline::Backend;
use codewake_query::{RepoQueries, Snapshot, SnapshotCache};
use directories::ProjectDirs;

use crate::Options;
use crate::checkout::Checkouts;
use crate::failure::Misuse;

/// What a command needs of the back end.
#[derive(Clone, Copy)]
pub enum Opening {
    Plain,
    /// It can do without a home.
    Optional,
    /// It runs for long.
    Resident,
}

pub struct Session {
    pub json: bool,
    pub repo: Option<String>,
    pub at: Option<String>,
    opening: Opening,
    backend: OnceCell<Backend>,
    cache: SnapshotCache,
    /// The root of the checkout that is asked about, if the working directory lies in it.
    root: OnceCell<PathBuf>,
}

impl Session {
    pub fn new(options: Options, opening: Opening) -> Self {
        Self {
            json: options.json,
            repo: options.repo,
            at: options.at,
            opening,
            backend: OnceCell::new(),
            cache: SnapshotCache::default(),
            root: OnceCell::new(),
        }
    }

    pub fn home(&self) -> Result<PathBuf> {
        if let Some(home) = env::var_os("CODEWAKE_HOME").filter(|home| !home.is_empty()) {
            return Ok(std::path::absolute(home)?);
        }
        let directories = ProjectDirs::from("", "", "codewake");
        let directories =
            directories.context("this user has no home directory; set CODEWAKE_HOME")?;
        Ok(directories.data_local_dir().to_owned())
    }

    pub fn backend(&self) -> Result<&Backend> {
        if let Some(backend) = self.backend.get() {
            return Ok(backend);
        }
        let home = self.home()?;
        let backend = match self.opening {
            Opening::Plain => Backend::open(&home)?,
            Opening::Optional => Backend::open_or_empty(&home)?,
            Opening::Resident => Backend::open(&home)?.resident()?,
        };
        Ok(self.backend.get_or_init(|| backend))
    }

    pub fn checkouts(&self) -> Result<Checkouts> {
        Ok(Checkouts {
            backend: self.backend()?.clone(),
            cache: self.cache.clone(),
        })
    }

    pub fn replace_backend(&mut self, backend: Backend) {
        self.backend = backend.into();
        self.cache = SnapshotCache::default();
    }

    /// The graph that `--repo` and `--at` pick.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let repository = self.repository()?;
        let snapshot = repository.at(self.at.as_deref())?;

        self.note_caveat(&repository)?;
        snapshot.notes().iter().for_each(|note| self.note(note));
        Ok(snapshot)
    }

    /// The same, without uncommitted work.
    pub fn committed(&self) -> Result<Snapshot> {
        Ok(self.repository()?.committed(self.at.as_deref())?)
    }

    /// The commit that an argument or `--at` names, or else the tip.
    pub fn revision(&self, repository: &RepoQueries, argument: Option<String>) -> Result<String> {
        match (argument, &self.at) {
            (Some(_), Some(_)) => Err(Misuse::of("name the commit once, with or without --at")),
            (Some(revision), None) => Ok(revision),
            (None, Some(revision)) => Ok(revision.clone()),
            (None, None) => {
                self.note_caveat(repository)?;
                Ok(repository.tip()?.to_string())
            }
        }
    }

    pub fn note_caveat(&self, repository: &RepoQueries) -> Result<()> {
        if self.at.is_none()
            && let Some(caveat) = repository.caveat()?
        {
            self.note(&caveat);
        }
        Ok(())
    }
}
