//! The app at work on one repository, with a token that reaches no other.

use codewake_git::{FetchRules, GitError, Grant, Login, Remote, RemoteUrl};
use codewake_ports::Error;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::calls::Call;
use super::{GitHubApp, GitHubError, InstalledRepository, Method, Result, Scope, Token};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum RepositoryKey {
    Id(u64),
    /// Without its owner. Format 1 stored nothing else.
    Name(String),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Sync,
    Review,
}

impl RepositoryKey {
    pub(super) fn token_request(&self, purpose: Purpose) -> Value {
        let permissions = match purpose {
            Purpose::Sync => json!({ "contents": "read" }),
            Purpose::Review => {
                json!({ "contents": "read", "checks": "write", "pull_requests": "write" })
            }
        };
        match self {
            Self::Id(id) => json!({ "repository_ids": [id], "permissions": permissions }),
            Self::Name(name) => json!({ "repositories": [name], "permissions": permissions }),
        }
    }
}

/// Until when an outage of GitHub is waited out. After that, its failures cost tries like any other.
#[derive(Clone, Copy)]
struct Patience(Timestamp);

impl Patience {
    const NONE: Self = Self(Timestamp::MIN);

    fn lasts(self) -> bool {
        self.0 > Timestamp::now()
    }

    fn with_api(self, error: GitHubError) -> GitHubError {
        match error {
            GitHubError::Unavailable(cause) if self.lasts() => GitHubError::Outage(cause),
            error => error,
        }
    }

    fn with_git(self, error: GitError) -> GitError {
        match error {
            GitError::Unreachable { .. } if self.lasts() => {
                Error::Unavailable(error.to_string()).into()
            }
            error => error,
        }
    }
}

pub struct Session<'a> {
    app: &'a GitHubApp,
    installation: u64,
    token: Token,
    patience: Patience,
    /// As it is named now.
    pub repository: InstalledRepository,
}

impl GitHubApp {
    pub(crate) fn sync_session(
        &self,
        installation: u64,
        repository: RepositoryKey,
    ) -> Result<Session<'_>> {
        let scope = Scope {
            installation,
            repository: Some((repository, Purpose::Sync)),
        };
        self.session(&scope, Patience::NONE)
    }

    /// Until `waits_until`, an outage of the API or of the git servers fails its opening and all that
    /// it does as [`Error::Unavailable`].
    pub fn review_session(
        &self,
        installation: u64,
        repository_id: u64,
        waits_until: Timestamp,
    ) -> Result<Session<'_>> {
        let scope = Scope {
            installation,
            repository: Some((RepositoryKey::Id(repository_id), Purpose::Review)),
        };
        self.session(&scope, Patience(waits_until))
    }

    /// Asks GitHub what the token reaches, which shows that it still works, and where the repository is.
    fn session(&self, scope: &Scope, patience: Patience) -> Result<Session<'_>> {
        let installation = scope.installation;
        let open = || {
            let token = self.token(scope.clone())?;
            let repository = self.reached_by(installation, &token)?.pop();
            let gone = || GitHubError::Revoked("the repository has left the installation".into());
            Ok(Session {
                repository: repository.ok_or_else(gone)?,
                app: self,
                installation,
                token,
                patience,
            })
        };

        let was_cached = self.tokens.lock().contains_key(scope);
        let session = match open() {
            Err(GitHubError::Refused { .. } | GitHubError::Revoked(_)) if was_cached => {
                self.tokens.lock().remove(scope);
                open()
            }
            session => session,
        };
        session.map_err(|error| patience.with_api(error))
    }
}

impl Session<'_> {
    pub(crate) fn grant(&self) -> codewake_git::Result<Grant> {
        Ok(Grant {
            url: RemoteUrl::parse(&self.repository.clone_url)?,
            login: Login::token(self.token.token.expose()),
            issued: Some(self.token.issued),
        })
    }

    /// Lists one ref of the repository, and lets `work` fetch it.
    pub fn with_remote<T>(
        &self,
        git_ref: &str,
        rules: &FetchRules,
        work: impl FnOnce(Remote) -> codewake_git::Result<T>,
    ) -> codewake_git::Result<T> {
        let remote = self.grant()?.list(Some(git_ref), rules);
        remote
            .and_then(work)
            .map_err(|error| self.patience.with_git(error))
    }

    /// `path` is under the repository's, as in `pulls/7`.
    pub fn call<T: DeserializeOwned>(
        &self,
        method: &Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<T> {
        let url = &self.url(path);
        let call = Call { method, url, body };
        let answer = self.app.call_with(self.installation, &self.token, call);
        Ok(answer.map_err(|error| self.patience.with_api(error))?.body)
    }

    pub fn pages<T: DeserializeOwned>(&self, path: &str) -> impl Iterator<Item = Result<T>> {
        self.app
            .pages(self.installation, &self.token, self.url(path))
            .map(|page| page.map_err(|error| self.patience.with_api(error)))
    }

    /// Whether `app`, as GitHub describes the maker of a comment or a check run, is this one.
    pub fn is_own_app(&self, app: &Value) -> bool {
        let id = self.app.id.as_str();
        app["client_id"] == id || id.parse::<u64>().is_ok_and(|number| app["id"] == number)
    }

    fn url(&self, path: &str) -> String {
        format!(
            "{}/repos/{}/{path}",
            self.app.api_url, self.repository.full_name
        )
    }
}
