//! Who is asking. Every lookup of a library or a repository goes through a [`Caller`], and finds
//! only what belongs to its organization.

use axum::extract::{FromRequestParts, Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use codewake_contracts::RepoId;
use codewake_query::RepoQueries;
use codewake_tenancy::{ApiKey, Library, OrgName, Secret};

use crate::api::{Api, blocking};
use crate::input::Ids;
use crate::keys;
use crate::problem::{Problem, Result};
use crate::view::RepoView;

/// The holder of a valid key.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) api: Api,
    pub(crate) key: ApiKey,
}

impl Caller {
    pub(crate) fn organization(&self) -> &OrgName {
        &self.key.organization
    }

    /// The GitHub App installation that an operator linked to the organization.
    pub(crate) fn installation(&self) -> Result<Option<u64>> {
        let organization = self.api.tenancy.organization(self.organization())?;
        Ok(organization.and_then(|organization| organization.github_installation))
    }

    pub(crate) fn libraries(&self) -> Result<Vec<Library>> {
        Ok(self.api.tenancy.libraries(self.organization())?)
    }

    pub(crate) fn library(&self, id: &str) -> Result<Library> {
        let library = self.api.tenancy.library(self.organization(), id)?;
        library.ok_or_else(|| Problem::not_found("library"))
    }

    /// The source-backed libraries and, for the local organization, what the command line indexed.
    pub(crate) fn repos(&self) -> Result<Vec<RepoView>> {
        self.repos_where(|_| true)
    }

    /// Some of [`repos`](Self::repos), without reading the sources of the others.
    pub(crate) fn repos_where(&self, wanted: impl Fn(&RepoId) -> bool) -> Result<Vec<RepoView>> {
        let mut views = Vec::new();
        for library in self.libraries()? {
            if library
                .source
                .as_ref()
                .is_some_and(|source| wanted(&source.repo_id))
            {
                views.extend(RepoView::of_library(&self.api, library)?);
            }
        }

        views.extend(
            self.command_line_repos()?
                .filter(|view| wanted(&view.source.repo_id)),
        );
        Ok(views)
    }

    /// The sources behind [`repos`](Self::repos).
    pub(crate) fn repo_ids(&self) -> Result<Vec<RepoId>> {
        let imported = self
            .libraries()?
            .into_iter()
            .filter_map(|library| Some(library.source?.repo_id));
        Ok(imported
            .chain(self.command_line_repos()?.map(|view| view.source.repo_id))
            .collect())
    }

    fn command_line_repos(&self) -> Result<impl Iterator<Item = RepoView>> {
        let sources = self
            .organization()
            .is_local()
            .then(|| self.api.store.sources())
            .transpose()?;
        Ok(sources
            .into_iter()
            .flatten()
            .filter_map(|source| RepoView::of_command_line(&self.api, source)))
    }

    /// The repositories whose code the key may see, by id.
    pub(crate) fn code(&self) -> Result<Vec<RepoQueries>> {
        let mut views = self.repos()?;
        views.sort_by(|left, right| left.source.repo_id.cmp(&right.source.repo_id));
        views.retain(|view| view.is_readable() && !view.docs_only());
        views.iter().map(RepoView::open).collect()
    }

    /// The one of [`repos`](Self::repos) with this [`id`](RepoView::id).
    pub(crate) fn repo(&self, id: &str) -> Result<RepoView> {
        let view = match self.api.tenancy.library(self.organization(), id)? {
            Some(library) => RepoView::of_library(&self.api, library)?,
            None if self.organization().is_local() => {
                let source = self.api.store.repo(&RepoId::new(id)).source()?;
                source.and_then(|source| RepoView::of_command_line(&self.api, source))
            }
            None => None,
        };
        view.ok_or_else(|| Problem::not_found("repository"))
    }
}

/// Refuses a request without a valid key, and leaves its [`Caller`] in the extensions.
pub(crate) async fn authenticate(
    State(api): State<Api>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let refuse = |cause| Problem::new(StatusCode::UNAUTHORIZED, cause).at("Authorization");
    let secret = bearer(request.headers()).ok_or_else(|| {
        refuse("send `Authorization: Bearer KEY`; `codewake key create --org NAME` makes a key")
    })?;

    let caller = blocking(move || match keys::find(&api.tenancy, &secret)? {
        Some(key) if key.revoked_at.is_none() => Ok(Caller { api, key }),
        Some(_) => Err(refuse("this key was revoked")),
        None => Err(refuse("this key is not known here")),
    });
    request.extensions_mut().insert(caller.await?);
    Ok(next.run(request).await)
}

fn bearer(headers: &HeaderMap) -> Option<Secret> {
    let (scheme, key) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then(|| Secret::new(key))
}

impl<S: Send + Sync> FromRequestParts<S> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let caller = parts.extensions.get().cloned();
        caller.ok_or_else(|| Problem::internal("a route that needs a key is mounted outside them"))
    }
}

/// Proof that the caller's key may write.
pub(crate) struct MayWrite;

impl<S: Send + Sync> FromRequestParts<S> for MayWrite {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        if Caller::from_request_parts(parts, state)
            .await?
            .key
            .read_only
        {
            return Err(Problem::forbidden("this key is read-only"));
        }
        Ok(Self)
    }
}

/// The caller's library that `{id}` in the path names.
pub(crate) struct Owned(pub Library);

impl<S: Send + Sync> FromRequestParts<S> for Owned {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        look_up(parts, state, Caller::library).await.map(Self)
    }
}

/// The caller's repository that `{repo}` in the path names.
impl<S: Send + Sync> FromRequestParts<S> for RepoView {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        look_up(parts, state, Caller::repo).await
    }
}

/// Finds what the first parameter of the path names.
async fn look_up<S: Send + Sync, T: Send + 'static>(
    parts: &mut Parts,
    state: &S,
    find: fn(&Caller, &str) -> Result<T>,
) -> Result<T> {
    let caller = Caller::from_request_parts(parts, state).await?;
    let Ids::<Vec<String>>(ids) = Ids::from_request_parts(parts, state).await?;

    blocking(move || find(&caller, &ids[0])).await
}
