//! Which repository a command is about.

use std::path::Path;

use anyhow::Result;
use codewake_contracts::RepoId;
use codewake_git::{self as git, Location};
use codewake_query::Repository;
use codewake_store::{Owner, Source};
use itertools::Itertools;

use crate::failure::Usage;
use crate::session::Session;

const IDS_SHOWN: usize = 10;

impl Session {
    /// The one that `--repo` names, else the one around the working directory, else the only one.
    pub fn repository(&self) -> Result<Repository> {
        if let Some(name) = &self.repo {
            return self.open(&self.source_named(name)?);
        }

        let checkout = git::Repository::discover(Path::new(".")).ok();
        if let Some(checkout) = &checkout {
            let repo = self.backend()?.store().repo(&id_of(checkout));
            if repo.source()?.is_some() {
                self.enter(checkout.root());
                return Ok(Repository::new(repo).with_checkout(checkout.clone()));
            }
        }

        let source = self.only_source()?;
        if checkout.is_some() {
            self.note(&format!(
                "this checkout is not indexed, so the answer is about {}",
                source.repo_id
            ));
        }
        self.open(&source)
    }

    /// The same, but a checkout will do even if it was never indexed.
    pub fn repository_or_checkout(&self) -> Result<Repository> {
        let path = Path::new(self.repo.as_deref().unwrap_or("."));
        let Ok(checkout) = git::Repository::discover(path) else {
            return self.repository();
        };

        self.enter(checkout.root());
        let repo = self.backend()?.store().repo(&id_of(&checkout));
        Ok(Repository::new(repo).with_checkout(checkout))
    }

    /// All that may be read: a source that stopped being public is left out.
    pub fn repositories(&self) -> Result<Vec<Repository>> {
        let store = self.backend()?.store();
        let readable = store
            .sources()?
            .into_iter()
            .filter(|source| !source.quarantined);
        Ok(readable
            .map(|source| Repository::new(store.repo(&source.repo_id)))
            .collect())
    }

    /// The source with this id, at this path or URL, or with this name alone, such as `gin`.
    pub fn source_named(&self, name: &str) -> Result<Source> {
        let store = self.backend()?.store();
        if let Some(source) = store.repo(&RepoId::new(name)).source()? {
            return Ok(source);
        }

        let location = Location::parse(name);
        if let Ok(location) = &location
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
            ([], Ok(location)) => Err(Usage::of(format!(
                "{location} is not indexed; run `codewake index {location}`"
            ))),
            // The name is not repeated, since a URL that does not parse may hold a token.
            ([], Err(_)) => Err(Usage::of(format!(
                "no indexed repository has that id, path or URL; {}",
                choices(sources.iter())
            ))),
            _ => Err(Usage::of(format!(
                "several repositories have that name; {}",
                choices(matching.into_iter())
            ))),
        }
    }

    fn only_source(&self) -> Result<Source> {
        let sources = self.backend()?.store().sources()?;
        let own_first = sources
            .iter()
            .min_set_by_key(|source| source.owner != Owner::CommandLine);

        match own_first[..] {
            [source] => Ok(source.clone()),
            [] => Err(Usage::of(
                "nothing is indexed yet; run `codewake index PATH_OR_URL`",
            )),
            _ => Err(Usage::of(format!(
                "the working directory is in no indexed repository, so pick one with --repo; {}",
                choices(sources.iter())
            ))),
        }
    }

    fn open(&self, source: &Source) -> Result<Repository> {
        self.enter(Path::new(&source.location));
        Ok(Repository::new(
            self.backend()?.store().repo(&source.repo_id),
        ))
    }
}

fn id_of(checkout: &git::Repository) -> RepoId {
    Location::Path(checkout.root().to_owned()).repo_id()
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
    let more = if sources.len() > IDS_SHOWN {
        ", …"
    } else {
        ""
    };
    match sources
        .take(IDS_SHOWN)
        .map(|source| &source.repo_id)
        .join(", ")
    {
        ids if ids.is_empty() => "nothing is indexed yet".to_owned(),
        ids => format!("the ids are {ids}{more}"),
    }
}
