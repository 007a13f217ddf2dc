//! Which repository a command is about.

use std::env;
use std::path::Path;

use anyhow::Result;
use codewake_contracts::RepoId;
use codewake_git::{self as git, GitError, Location};
use codewake_query::RepoQueries;
use codewake_store::{Owner, Source};
use itertools::Itertools;

use super::Session;
use crate::failure::Misuse;

const IDS_SHOWN: usize = 10;

impl Session {
    /// The one that `--repo` names, else the checkout around the working directory. Only outside any
    /// checkout does the only indexed one stand in.
    pub fn repository(&self) -> Result<RepoQueries> {
        let checkouts = self.checkouts()?;
        if let Some(checkout) = self.checkout()? {
            self.enter(checkout.root());
            return Ok(checkouts.open(checkout)?);
        }

        let source = match &self.repo {
            Some(name) => self.source_named(name)?,
            None => self.only_source()?,
        };
        self.enter(Path::new(&source.location));
        Ok(checkouts.open_source(&source)?)
    }

    /// The same, for a command that is about the index itself, and so makes none.
    pub fn indexed_repository(&self) -> Result<RepoQueries> {
        let (repository, store) = (self.repository()?, self.backend()?.store());
        match self.checkout()? {
            Some(checkout) if store.repo(repository.id()).source()?.is_none() => {
                Err(Misuse::of(format!(
                    "{} is not indexed; run `codewake index` there, or pick another repository \
                     with --repo; {}",
                    checkout.root().display(),
                    choices(store.sources()?.iter())
                )))
            }
            _ => Ok(repository),
        }
    }

    /// The checkout that `--repo` or else the working directory picks, if either picks one.
    pub fn checkout(&self) -> Result<Option<git::Repository>> {
        match &self.repo {
            None => Ok(checkout_around(".")?),
            Some(name) if !Path::new(name).exists() || self.is_namesake(name)? => Ok(None),
            Some(path) => Ok(checkout_around(path)?),
        }
    }

    /// All that may be read: a source that stopped being public is left out.
    pub fn repositories(&self) -> Result<Vec<RepoQueries>> {
        let (checkouts, here) = (self.checkouts()?, self.checkout().ok().flatten());
        let here = here.map(|checkout| checkouts.open(checkout)).transpose()?;
        let mut repositories = Vec::from_iter(here.clone());

        for source in self.backend()?.store().sources()? {
            let is_here = here
                .as_ref()
                .is_some_and(|here| *here.id() == source.repo_id);
            if !source.quarantined && !is_here {
                repositories.push(checkouts.open_source(&source)?);
            }
        }
        Ok(repositories)
    }

    /// The source with this id, at this path or URL, or with this name alone, such as `gin`.
    pub fn source_named(&self, name: &str) -> Result<Source> {
        let store = self.backend()?.store();
        if let Some(source) = store.repo(&RepoId::new(name)).source()? {
            return Ok(source);
        }

        let location = Location::parse(name);
        if let Ok(location) = &location
            && !self.is_namesake(name)?
            && let Some(source) = store.repo(&location.repo_id()).source()?
        {
            return Ok(source);
        }

        let sources = store.sources()?;
        let matching = sources
            .iter()
            .filter(|source| answers_to(source, name))
            .collect_vec();
        match (&matching[..], location) {
            ([source], _) => Ok((*source).clone()),
            ([], Ok(location)) => Err(Misuse::of(format!(
                "{location} is not indexed; run `codewake index {location}`"
            ))),
            ([], Err(cause @ GitError::Unopenable { .. })) => Err(cause.into()),
            // The name is not repeated, since a URL that does not parse may hold a token.
            ([], Err(_)) => Err(Misuse::of(format!(
                "no indexed repository has that id, path or URL; {}",
                choices(sources.iter())
            ))),
            _ => Err(Misuse::of(format!(
                "several repositories have that name; {}",
                choices(matching.into_iter())
            ))),
        }
    }

    /// Whether `name` is an indexed repository's, and only by chance also that of a folder here.
    fn is_namesake(&self, name: &str) -> Result<bool> {
        let path = Path::new(name);
        if path.file_name() != Some(path.as_os_str()) || !path.exists() {
            return Ok(false);
        }

        let is_root = |checkout: git::Repository| {
            path.canonicalize()
                .is_ok_and(|folder| folder == checkout.root())
        };
        let sources = self.backend()?.store().sources()?;
        Ok(sources.iter().any(|source| answers_to(source, name))
            && !git::Repository::discover(path).is_ok_and(is_root))
    }

    fn only_source(&self) -> Result<Source> {
        if env::var_os("GIT_DIR").is_some_and(|directory| !directory.is_empty()) {
            return Err(Misuse::of(
                "GIT_DIR is not followed; run this in the checkout, or name it with --repo",
            ));
        }

        let sources = self.backend()?.store().sources()?;
        let own_first = sources
            .iter()
            .min_set_by_key(|source| source.owner != Owner::CommandLine);

        match own_first[..] {
            [source] => Ok(source.clone()),
            [] => Err(Misuse::of(
                "nothing is indexed yet; run `codewake index PATH_OR_URL`",
            )),
            _ => Err(Misuse::of(format!(
                "the working directory is in no indexed repository, so pick one with --repo; {}",
                choices(sources.iter())
            ))),
        }
    }
}

/// `None` outside any checkout. One that cannot be opened is an error, since whatever stood in for
/// it would answer about other code.
fn checkout_around(path: &str) -> Result<Option<git::Repository>, GitError> {
    match git::Repository::discover(Path::new(path)) {
        Err(GitError::NotARepository(_)) => Ok(None),
        found => found.map(Some),
    }
}

/// Whether `name` is the end of the source's location. A checkout that is gone is still found so.
fn answers_to(source: &Source, name: &str) -> bool {
    let bare = |text: &'_ str| {
        text.trim_end_matches('/')
            .trim_end_matches(".git")
            .to_owned()
    };
    let name = bare(name);
    !name.is_empty() && Path::new(&bare(&source.location)).ends_with(name)
}

fn choices<'a>(sources: impl ExactSizeIterator<Item = &'a Source>) -> String {
    let more = match sources.len() {
        0 => return "nothing is indexed yet".to_owned(),
        1..=IDS_SHOWN => "",
        _ => ", …",
    };
    let mut ids = sources.take(IDS_SHOWN).map(|source| &source.repo_id);
    format!("the ids are {}{more}", ids.join(", "))
}
