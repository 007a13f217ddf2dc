//! Telling a failure of git from damage to the clone that Codewake keeps.

use codewake_git::GitError;
use codewake_ports::{Error, Scrutiny};

use crate::{QueryError, RepoQueries, Result};

impl RepoQueries {
    /// Has the next sync check the clone, if damage to it could have caused `error`.
    pub(crate) fn suspecting_clone(&self, error: QueryError) -> QueryError {
        let is_damaged = match &error {
            QueryError::Git(cause) if cause.may_be_damage() => self.has_own_clone(),
            // Git takes a commit that it cannot read for one that is not there.
            QueryError::Git(GitError::UnknownRevision(_) | GitError::BeyondShallow(_))
            | QueryError::NotSynced(_) => self.has_unsound_clone(),
            _ => false,
        };
        if is_damaged {
            self.damaged_clone()
        } else {
            error
        }
    }

    /// The outcome of work that read the clone, unless a damaged clone kept a file from it.
    pub(crate) fn vouching_for_clone<T>(&self, outcome: Result<T>) -> Result<T> {
        let outcome = outcome.map_err(|error| self.suspecting_clone(error))?;
        if self.git()?.lacked_blob().is_some() && self.has_unsound_clone() {
            return Err(self.damaged_clone());
        }
        Ok(outcome)
    }

    fn has_own_clone(&self) -> bool {
        (self.source()).is_ok_and(|source| source.is_cloned() && source.head.is_some())
    }

    /// A shared mirror's packs are checked as they are downloaded. A server does not read every
    /// pack for each mistyped revision.
    fn has_unsound_clone(&self) -> bool {
        let mirror = &self.repo().ports().mirror;
        let scrutiny = match self.is_served() {
            true => Scrutiny::Quick,
            false => Scrutiny::Thorough,
        };
        !mirror.is_shared()
            && self.has_own_clone()
            && matches!(mirror.is_sound(self.id(), scrutiny), Ok(false))
    }

    fn damaged_clone(&self) -> QueryError {
        let finding = "the repository's clone is missing or damaged";
        self.repo().report(Error::damaged(finding)).into()
    }
}
