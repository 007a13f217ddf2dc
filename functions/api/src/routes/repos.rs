//! What the caller has: its organization and its repositories.

use axum::Json;
use codewake_contracts::RepoId;
use codewake_query::answer::Status;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::syncs::Freshness;
use crate::api::{Api, answer};
use crate::caller::Caller;
use crate::input::Params;
use crate::page::{Page, Paging};
use crate::problem::Result;
use crate::view::RepoView;

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(me))
        .routes(routes!(list_repos))
        .routes(routes!(get_repo))
        .routes(routes!(status))
}

#[derive(Serialize, ToSchema)]
struct Me {
    organization: Named,
    key_id: String,
    read_only: bool,
    /// The GitHub App installation that an operator linked to the organization.
    github_installation: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Organization)]
struct Named {
    name: String,
}

/// Tell whose key this is, and what it may do.
#[utoipa::path(get, path = "/v1/me", tag = "repositories", responses((status = OK, body = Me)))]
async fn me(caller: Caller) -> Result<Json<Me>> {
    answer(move || {
        Ok(Me {
            organization: Named {
                name: caller.organization().to_string(),
            },
            github_installation: caller.installation()?,
            read_only: caller.key.read_only,
            key_id: caller.key.id,
        })
    })
    .await
}

#[derive(Serialize, ToSchema)]
#[schema(as = Repository)]
struct RepoBody {
    /// What names it in a path: its library's id, or else its `repo_id`.
    id: String,
    repo_id: RepoId,
    name: String,
    /// For one that the command line indexed, this may be a path.
    url: String,
    library_id: Option<String>,
    docs_only: bool,
    #[serde(flatten)]
    freshness: Freshness,
}

impl RepoBody {
    fn new(view: RepoView) -> Result<Self> {
        Ok(Self {
            id: view.id().to_owned(),
            name: view.name().to_owned(),
            docs_only: view.docs_only(),
            freshness: Freshness::of(&view)?,
            library_id: view.library.map(|library| library.id.to_string()),
            repo_id: view.source.repo_id,
            url: view.source.location,
        })
    }
}

/// List the repositories that queries can ask about.
///
/// They are the source-backed libraries and, for the organization `local`, what the command line indexed.
#[utoipa::path(get, path = "/v1/repos", tag = "repositories", params(Paging),
    responses((status = OK, body = Page<RepoBody>)))]
async fn list_repos(
    caller: Caller,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<RepoBody>>> {
    answer(move || paging.cut(caller.repos()?)?.try_map(RepoBody::new)).await
}

/// Read a repository, with the state of its syncing.
#[utoipa::path(get, path = "/v1/repos/{repo}", tag = "repositories", responses((status = OK, body = RepoBody)))]
async fn get_repo(view: RepoView) -> Result<Json<RepoBody>> {
    answer(move || RepoBody::new(view)).await
}

/// What is indexed of a repository, with which settings, and what failed.
#[utoipa::path(get, path = "/v1/repos/{repo}/status", tag = "repositories", responses((status = OK, body = Status)))]
async fn status(view: RepoView) -> Result<Json<Status>> {
    answer(move || Ok(view.open()?.status()?)).await
}
