//! The login with which sync fetches a private source, and the session in which a library reviews.

use std::path::Path;
use std::sync::Arc;

use codewake_git::{GitError, Grant, Login, RemoteUrl};
use codewake_ports::{Error, Records, Result};
use jiff::Timestamp;

use crate::github::{GitHubApp, GitHubError, RepositoryKey, Session};
use crate::{Access, Library, OrgName, Tenancy, Vault};

pub struct Credentials {
    tenancy: Tenancy,
    pub vault: Vault,
    pub github: Option<GitHubApp>,
}

impl Credentials {
    /// `records` are unscoped. For `home`, see [`Vault::from_env`].
    pub fn from_env(records: Arc<dyn Records>, home: Option<&Path>) -> Result<Self> {
        Ok(Self {
            tenancy: Tenancy::new(records),
            vault: Vault::from_env(home),
            github: GitHubApp::from_env()?,
        })
    }

    /// The library with this id and a session on its repository, unless it no longer reviews one.
    /// For `waits_until`, see [`GitHubApp::review_session`].
    pub fn reviewer(
        &self,
        organization: &str,
        id: &str,
        waits_until: Timestamp,
    ) -> Result<Option<(Library, Session<'_>)>> {
        let organization = organization
            .parse::<OrgName>()
            .map_err(|cause| Error::Invalid(cause.to_string()))?;
        let library = self.tenancy.library(&organization, id)?;
        let Some((repository, library)) =
            library.and_then(|library| Some((library.reviewed_repository?, library)))
        else {
            return Ok(None);
        };

        let (app, installation) = self.installation(&library)?;
        let session = app.review_session(installation, repository, waits_until)?;
        Ok(Some((library, session)))
    }

    /// It is looked up at each use, so unlinking it ends the access.
    fn installation(&self, library: &Library) -> Result<(&GitHubApp, u64)> {
        let app = self.github.as_ref().ok_or_else(|| {
            Error::Invalid(
                "this process has no GitHub App; set GITHUB_APP_ID and its private key".into(),
            )
        })?;
        let organization = self.tenancy.organization(&library.organization)?;
        let installation = organization
            .and_then(|organization| organization.github_installation)
            .ok_or_else(|| {
                Error::Invalid("the organization has no GitHub App installation".into())
            })?;
        Ok((app, installation))
    }

    fn installation_grant(
        &self,
        library: &Library,
        key: RepositoryKey,
    ) -> codewake_git::Result<Grant> {
        let (app, installation) = self.installation(library)?;
        let session = match app.sync_session(installation, key.clone()) {
            Err(error @ GitHubError::Revoked(_)) => {
                return Err(GitError::Revoked(error.to_string()));
            }
            session => session.map_err(Error::from)?,
        };

        if let RepositoryKey::Name(_) = key {
            self.learn_id(library, session.repository.id)?;
        }
        session.grant()
    }

    fn learn_id(&self, library: &Library, learned: u64) -> Result<()> {
        if let Some(source) = &library.source {
            self.tenancy.note_url(learned, &source.url)?;
        }
        let edit = |library: &mut Library| {
            let access = library.source.as_mut().map(|source| &mut source.access);
            if let Some(Access::Installation { id, .. }) = access {
                *id = Some(learned);
            }
            Ok(())
        };
        self.tenancy.edit_library(library, edit).map(drop)
    }
}

impl codewake_git::Credentials for Credentials {
    fn grant(&self, library_id: &str, url: &RemoteUrl) -> codewake_git::Result<Grant> {
        let deleted = || Error::Invalid("no library owns this source".into());
        let library = self
            .tenancy
            .owner(&url.canonical(), library_id)?
            .ok_or_else(deleted)?;

        match library.source.as_ref().map(|source| &source.access) {
            Some(Access::Installation { repository, id }) => {
                let by_name = || RepositoryKey::Name(repository.clone());
                self.installation_grant(&library, id.map_or_else(by_name, RepositoryKey::Id))
            }
            Some(Access::Token { sealed }) => {
                let token = self.vault.open(sealed, library_id);
                let token = token.map_err(|cause| Error::Invalid(cause.to_string()))?;
                Ok(Grant {
                    url: url.clone(),
                    login: Login::token(token.expose()),
                    issued: None,
                })
            }
            Some(Access::Public) | None => Err(deleted().into()),
        }
    }
}
