//! The queries about one symbol.

use axum::Json;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use codewake_query::answer::{
    Dependent, Implementation, Listing, Neighbour, SymbolDetail, Tests, Unused,
};
use codewake_query::{QueryError, Snapshot, Use};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::{Api, answer, blocking};
use crate::caller::Caller;
use crate::input::Params;
use crate::page::{Page, Paging};
use crate::problem::{Problem, Result};
use crate::view::RepoView;

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(symbol))
        .routes(routes!(callers))
        .routes(routes!(callees))
        .routes(routes!(refs))
        .routes(routes!(impls))
        .routes(routes!(impact))
        .routes(routes!(tests))
        .routes(routes!(unused))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct WhichSymbol {
    /// As a person types it: `JSON`, `Context.JSON`, `gin.Context.JSON`, `context.go:1255` or a node id.
    symbol: String,
    /// A synced commit or ref. By default, the latest snapshot.
    at: Option<String>,
}

impl WhichSymbol {
    async fn ask<T: Send + 'static>(
        self,
        view: RepoView,
        question: impl FnOnce(&Snapshot, &str) -> Result<T, QueryError> + Send + 'static,
    ) -> Result<T> {
        blocking(move || {
            Ok(question(
                &view.open_code()?.at(self.at.as_deref())?,
                &self.symbol,
            )?)
        })
        .await
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Breadth {
    /// Also look in the other repositories that the key may see. Each item then has a `repo_id`.
    #[serde(default)]
    all_repos: bool,
}

/// What `callers` and `refs` are asked.
struct UsersQuestion {
    caller: Caller,
    view: RepoView,
    which: WhichSymbol,
    breadth: Breadth,
}

impl<S: Send + Sync> FromRequestParts<S> for UsersQuestion {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        Ok(Self {
            caller: Caller::from_request_parts(parts, state).await?,
            view: RepoView::from_request_parts(parts, state).await?,
            which: Params::from_request_parts(parts, state).await?.0,
            breadth: Params::from_request_parts(parts, state).await?.0,
        })
    }
}

impl UsersQuestion {
    fn users(&self, how: Use) -> Result<Listing<Neighbour>> {
        let snapshot = self.view.open_code()?.at(self.which.at.as_deref())?;
        let symbol = self.which.symbol.as_str();
        let users = match how {
            Use::Call => snapshot.callers(symbol, "the `refs` route")?,
            Use::Reference => snapshot.references(symbol)?,
        };

        if !self.breadth.all_repos {
            return Ok(users);
        }
        Ok(snapshot.with_users_elsewhere(users, symbol, how, &self.caller.code()?)?)
    }
}

/// A symbol's signature, doc comment, source, and the docs that mention it.
#[utoipa::path(get, path = "/v1/repos/{repo}/symbol", tag = "queries", params(WhichSymbol),
    responses((status = OK, body = SymbolDetail)))]
async fn symbol(view: RepoView, Params(which): Params<WhichSymbol>) -> Result<Json<SymbolDetail>> {
    which.ask(view, Snapshot::symbol).await.map(Json)
}

/// Its direct callers with their call sites, those through an interface marked so.
#[utoipa::path(get, path = "/v1/repos/{repo}/callers", tag = "queries", params(WhichSymbol, Breadth, Paging),
    responses((status = OK, body = Page<Neighbour>)))]
async fn callers(
    question: UsersQuestion,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Neighbour>>> {
    answer(move || paging.of(question.users(Use::Call)?)).await
}

/// What it calls, with the call sites.
#[utoipa::path(get, path = "/v1/repos/{repo}/callees", tag = "queries", params(WhichSymbol, Paging),
    responses((status = OK, body = Page<Neighbour>)))]
async fn callees(
    view: RepoView,
    Params(which): Params<WhichSymbol>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Neighbour>>> {
    paging
        .of(which.ask(view, Snapshot::callees).await?)
        .map(Json)
}

/// The declarations that use it other than by a call.
#[utoipa::path(get, path = "/v1/repos/{repo}/refs", tag = "queries", params(WhichSymbol, Breadth, Paging),
    responses((status = OK, body = Page<Neighbour>)))]
async fn refs(
    question: UsersQuestion,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Neighbour>>> {
    answer(move || paging.of(question.users(Use::Reference)?)).await
}

/// What implements it, and what it implements.
#[utoipa::path(get, path = "/v1/repos/{repo}/impls", tag = "queries", params(WhichSymbol, Paging),
    responses((status = OK, body = Page<Implementation>)))]
async fn impls(
    view: RepoView,
    Params(which): Params<WhichSymbol>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Implementation>>> {
    paging.of(which.ask(view, Snapshot::impls).await?).map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Reach {
    /// The most hops from the symbol. By default there is no limit.
    depth: Option<u32>,
}

/// All that depends on it, nearest first, each with the path that leads there.
#[utoipa::path(get, path = "/v1/repos/{repo}/impact", tag = "queries", params(WhichSymbol, Reach, Paging),
    responses((status = OK, body = Page<Dependent>)))]
async fn impact(
    view: RepoView,
    Params(which): Params<WhichSymbol>,
    Params(reach): Params<Reach>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Dependent>>> {
    let dependents = which.ask(view, move |snapshot, symbol| {
        snapshot.impact(symbol, reach.depth)
    });
    paging.of(dependents.await?).map(Json)
}

/// One page of `tests`, with the packages and commands of them all.
#[derive(Serialize, ToSchema)]
struct TestsPage {
    #[serde(flatten)]
    selection: Tests,
    next: Option<String>,
}

/// The tests that can reach it.
#[utoipa::path(get, path = "/v1/repos/{repo}/tests", tag = "queries", params(WhichSymbol, Paging),
    responses((status = OK, body = TestsPage)))]
async fn tests(
    view: RepoView,
    Params(which): Params<WhichSymbol>,
    Params(paging): Params<Paging>,
) -> Result<Json<TestsPage>> {
    let selection = which.ask(view, Snapshot::tests).await?;

    let Page { items, next, .. } = paging.cut(selection.tests)?;
    Ok(Json(TestsPage {
        selection: Tests {
            tests: items,
            ..selection
        },
        next,
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Moment {
    /// A synced commit or ref. By default, the latest snapshot.
    at: Option<String>,
}

/// The declarations that nothing reaches from an entry point, a test or the public API.
#[utoipa::path(get, path = "/v1/repos/{repo}/unused", tag = "queries", params(Moment, Paging),
    responses((status = OK, body = Page<Unused>)))]
async fn unused(
    view: RepoView,
    Params(moment): Params<Moment>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Unused>>> {
    let unused = blocking(move || Ok(view.open_code()?.at(moment.at.as_deref())?.unused()?));
    paging.of(unused.await?).map(Json)
}
