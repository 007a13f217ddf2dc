//! Admitting a library's source: its URL, its token, and what the organization's installation reaches.

use codewake_git::{RemoteUrl, Transport};
use codewake_tenancy::github::InstalledRepository;
use codewake_tenancy::{Access, LibraryId, LibrarySource, Secret};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::api::Api;
use crate::caller::Caller;
use crate::problem::{Problem, Result};

const MAX_TOKEN_BYTES: usize = 4096;

/// Hosts that serve every repository over HTTPS, however its URL was typed.
const FORGES: [&str; 4] = [
    "github.com/",
    "gitlab.com/",
    "bitbucket.org/",
    "codeberg.org/",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SourceKind {
    /// Fetched without credentials, once for all organizations.
    Public,
    /// Fetched for this library alone.
    Private,
}

impl SourceKind {
    pub(crate) fn of(source: &LibrarySource) -> Self {
        match source.access {
            Access::Public => Self::Public,
            Access::Installation { .. } | Access::Token { .. } => Self::Private,
        }
    }
}

/// The repository behind a library. All but its token is fixed at creation.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewSource {
    kind: SourceKind,
    #[schema(example = "https://github.com/gin-gonic/gin")]
    url: String,
    /// Index the tip's Markdown and nothing else.
    #[serde(default)]
    docs_only: bool,
    /// An access token, or `USER:TOKEN`, for a private source. It is stored encrypted and never
    /// shown. Without one, the repository must be in the organization's GitHub App installation.
    #[schema(value_type = Option<String>, write_only)]
    token: Option<Secret>,
}

impl NewSource {
    /// Checks that the caller may use this source. Nothing is stored.
    pub(crate) fn admit(self, caller: &Caller, library: &LibraryId) -> Result<LibrarySource> {
        let url = fetch_url(&caller.api, &self.url)?;
        let token = self.token.filter(|token| !token.expose().is_empty());

        let access = match (self.kind, token) {
            (SourceKind::Public, None) => Access::Public,
            (SourceKind::Public, Some(_)) => {
                return Err(Problem::invalid(
                    "source.token",
                    "a public source takes no token; make it private",
                ));
            }
            (SourceKind::Private, token) => {
                check_confidential(&url)?;
                match token {
                    Some(token) => seal(&caller.api, &token, library)?,
                    None => installation_access(caller, &url)?,
                }
            }
        };

        Ok(LibrarySource {
            url: url.to_string(),
            address: url.canonical(),
            repo_id: url.repo_id(),
            access,
            docs_only: self.docs_only,
        })
    }
}

/// The URL that sync will fetch, for one as a person typed it.
pub(crate) fn fetch_url(api: &Api, typed: &str) -> Result<RemoteUrl> {
    let invalid = |cause| Problem::invalid("source.url", cause);
    let url = RemoteUrl::parse(typed).map_err(invalid)?;
    if url.login().is_some() {
        return Err(Problem::invalid(
            "source.url",
            "holds a credential; give that as source.token of a private source",
        ));
    }

    let address = url.canonical();
    let text = if FORGES.iter().any(|forge| address.starts_with(forge)) {
        format!("https://{address}")
    } else if url.transport() == Transport::Ssh {
        return Err(Problem::invalid(
            "source.url",
            "a server has no SSH keys; give the https URL",
        ));
    } else {
        url.to_string()
    };
    api.settings.hosts.remote(&text).map_err(invalid)
}

/// A token must not cross a network in the clear.
fn check_confidential(url: &RemoteUrl) -> Result<()> {
    let is_loopback = matches!(url.host(), "localhost" | "127.0.0.1" | "[::1]");
    if url.transport() == Transport::Http && (is_loopback || url.to_string().starts_with("https:"))
    {
        return Ok(());
    }
    Err(Problem::invalid(
        "source.url",
        "a private source needs an https URL",
    ))
}

pub(crate) fn seal(api: &Api, token: &Secret, library: &LibraryId) -> Result<Access> {
    let text = token.expose();
    if text.is_empty() || text.len() > MAX_TOKEN_BYTES || text.contains(char::is_control) {
        let cause = format!("must be one line of 1 to {MAX_TOKEN_BYTES} bytes");
        return Err(Problem::invalid("source.token", cause));
    }

    let sealed = api.credentials.vault.seal(token, library.as_str())?;
    Ok(Access::Token { sealed })
}

fn installation_access(caller: &Caller, url: &RemoteUrl) -> Result<Access> {
    let repository =
        installed_repository(caller, &url.to_string(), "source.url")?.ok_or_else(|| {
            Problem::invalid(
                "source.token",
                "is required, since the organization has no GitHub App installation",
            )
        })?;
    Ok(Access::Installation {
        repository: repository.name,
        id: Some(repository.id),
    })
}

/// GitHub's id of the repository whose pull requests a library with this source would review.
pub(crate) fn reviewable(caller: &Caller, source: Option<&LibrarySource>) -> Result<u64> {
    const FIELD: &str = "review_pull_requests";

    let source = source.filter(|source| !source.docs_only);
    let source =
        source.ok_or_else(|| Problem::invalid(FIELD, "needs a source whose code is indexed"))?;
    if let Access::Installation { id: Some(id), .. } = source.access {
        return Ok(id);
    }

    let repository = installed_repository(caller, &source.url, FIELD)?;
    let unlinked = || {
        Problem::invalid(
            FIELD,
            "needs the organization to have a GitHub App installation",
        )
    };
    Ok(repository.ok_or_else(unlinked)?.id)
}

/// The repository at `url` in the caller's installation, if it has one. Its webhooks will find
/// sources at that URL whatever it is called later.
fn installed_repository(
    caller: &Caller,
    url: &str,
    field: &str,
) -> Result<Option<InstalledRepository>> {
    let Some(repositories) = installation_repositories(caller)? else {
        return Ok(None);
    };

    let address = |url: &str| RemoteUrl::parse(url).ok().map(|url| url.canonical());
    let mut repositories = repositories.into_iter();
    let repository = repositories.find(|listed| address(&listed.clone_url) == address(url));
    let repository = repository.ok_or_else(|| {
        let cause =
            format!("{url} is not a repository of the organization's GitHub App installation");
        Problem::invalid(field, cause)
    })?;

    caller.api.tenancy.note_url(repository.id, url)?;
    Ok(Some(repository))
}

/// What the caller's own installation may read. `None` if it has none.
pub(crate) fn installation_repositories(
    caller: &Caller,
) -> Result<Option<Vec<InstalledRepository>>> {
    let linked = caller
        .api
        .credentials
        .github
        .as_ref()
        .zip(caller.installation()?);
    Ok(linked
        .map(|(app, installation)| app.repositories(installation))
        .transpose()?)
}
