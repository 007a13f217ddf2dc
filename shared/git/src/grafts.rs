//! Where git sees another history than libgit2: replace refs, and the shallow boundary of a linked
//! worktree. Commits are read through these, and git itself walks a history that has any.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use git2::Oid;
use xxhash_rust::xxh3::Xxh3;

use crate::mirror::BareDir;
use crate::{Repository, Result, object_id, program};

pub(crate) const REPLACE_REFS: &str = "refs/replace/";

/// How far git follows a replacement that is itself replaced.
const MAX_REPLACEMENTS: usize = 5;

#[derive(Default)]
pub(crate) struct Grafts {
    replacements: BTreeMap<Oid, Oid>,
    /// libgit2 looks for `shallow` in a linked worktree's own directory, where there is none.
    boundary: BTreeSet<Oid>,
}

impl Grafts {
    pub fn of(git: &git2::Repository) -> Result<Self> {
        let mut grafts = Self::default();
        if git.is_worktree() {
            for commit in BareDir::at(git.commondir()).shallow()? {
                grafts.boundary.insert(object_id(&commit)?);
            }
        }

        let is_off = std::env::var_os("GIT_NO_REPLACE_OBJECTS").is_some()
            || git.config()?.get_bool("core.useReplaceRefs") == Ok(false);
        if is_off {
            return Ok(grafts);
        }

        let references = git.references_glob(&format!("{REPLACE_REFS}*"))?;
        grafts.replacements = (references.flatten())
            .filter_map(|reference| {
                let replaced = object_id(reference.name().ok()?.rsplit('/').next()?).ok()?;
                Some((replaced, reference.target()?))
            })
            .collect();
        Ok(grafts)
    }

    pub fn is_empty(&self) -> bool {
        self.replacements.is_empty() && self.boundary.is_empty()
    }

    /// The commit whose tree, parents and message count as those of `id`.
    pub fn stand_in(&self, id: Oid) -> Oid {
        let chain = iter::successors(Some(id), |id| self.replacements.get(id).copied());
        chain.take(MAX_REPLACEMENTS + 1).last().unwrap_or(id)
    }

    pub fn cuts_at(&self, id: Oid) -> bool {
        self.boundary.contains(&id)
    }
}

impl Repository {
    /// Changes when the replace refs do, and with them what a commit's id means. `None` without any.
    pub fn replacements(&self) -> Option<String> {
        let replacements = &self.grafts().replacements;
        let mut hasher = Xxh3::new();
        for (replaced, replacement) in replacements {
            hasher.update(replaced.as_bytes());
            hasher.update(replacement.as_bytes());
        }
        (!replacements.is_empty()).then(|| format!("{:016x}", hasher.digest()))
    }

    /// The ids that a git command prints. None if it finds none.
    pub(crate) fn ask_git(&self, arguments: &[&str]) -> Result<Vec<Oid>> {
        let mut command = program::git_in(self.root());
        let purpose = "follow this repository's replace refs or shallow boundary";

        let printed = program::output(command.args(arguments), purpose)?;
        printed.unwrap_or_default().lines().map(object_id).collect()
    }
}
