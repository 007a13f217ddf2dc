//! The router. Each route is declared once, for axum and for the OpenAPI document together.

#![allow(unused_qualifications, reason = "utoipa's `params` expands to one")]

mod contents;
mod debug;
mod documents;
mod dry_run;
mod events;
mod github;
mod health;
mod history;
mod libraries;
mod repos;
mod reviews;
mod search;
mod symbols;
mod syncs;
mod webhook;

use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::get;
use axum::{Router, middleware};
use tower_http::set_header::SetResponseHeaderLayer;
use utoipa_axum::router::OpenApiRouter;

use crate::api::Api;
use crate::caller::{Caller, authenticate};
use crate::openapi;
use crate::problem::{Problem, Result};
use crate::slashes::Slashes;
use crate::turns::Turns;

/// The API, the MCP endpoint and the web UI, as the Lambda function runs them.
pub fn router(api: Api) -> Router {
    router_with(api, |routes| routes)
}

/// The same, with what `extend` adds to the routes or lays over them.
pub(crate) fn router_with(api: Api, extend: impl FnOnce(Router) -> Router) -> Router {
    let queries = OpenApiRouter::new()
        .merge(events::routes())
        .merge(symbols::routes())
        .merge(contents::routes())
        .merge(history::routes())
        .merge(search::routes())
        .merge(debug::routes())
        .route_layer(middleware::from_fn_with_state(api.clone(), queue_query));
    let tools = OpenApiRouter::new()
        .route_service(
            "/mcp",
            codewake_mcp::service::<Caller>(&api.settings.mcp_origins),
        )
        .route_layer(middleware::from_fn_with_state(api.clone(), queue_tool_call));
    let mut keyed = OpenApiRouter::new()
        .merge(libraries::routes())
        .merge(documents::routes())
        .merge(dry_run::routes())
        .merge(syncs::routes())
        .merge(repos::routes())
        .merge(reviews::routes())
        .merge(github::routes())
        .merge(queries)
        .merge(tools)
        .route_layer(middleware::from_fn_with_state(api.clone(), authenticate));
    openapi::require_key(keyed.get_openapi_mut());

    let (router, document) = keyed
        .merge(webhook::routes())
        .merge(health::routes())
        .split_for_parts();
    let slashes = Slashes::new(api.clone(), document.paths.paths.keys());
    let document = serde_json::to_vec(&openapi::complete(document)).expect("its keys are strings");
    let document = ([(CONTENT_TYPE, "application/json")], Bytes::from(document));

    let header =
        |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    let routes = router
        .route("/openapi.json", get(async || document))
        .layer(header(CACHE_CONTROL, "no-store"))
        .with_state(api)
        .merge(codewake_ui::router())
        .fallback(async || Problem::not_found("route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "the Allow header lists this route's methods",
            )
        })
        .layer(header(X_CONTENT_TYPE_OPTIONS, "nosniff"));
    slashes.restore_before(extend(routes))
}

/// Makes queries take turns, and those that may build a graph among themselves.
async fn queue_query(State(api): State<Api>, request: Request, next: Next) -> Result<Response> {
    let turns = match may_build(request.uri()) {
        true => &api.builds,
        false => &api.queries,
    };
    in_turn(turns, request, next).await
}

fn may_build(uri: &Uri) -> bool {
    const READING_GIT: [&str; 3] = ["/show", "/tags", "/unused"];

    let mut parameters = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    READING_GIT.iter().any(|end| uri.path().ends_with(end))
        || parameters.any(|(name, _)| name == "at" || name == "range")
}

async fn queue_tool_call(State(api): State<Api>, request: Request, next: Next) -> Result<Response> {
    in_turn(&api.tool_calls, request, next).await
}

async fn in_turn(turns: &Turns, request: Request, next: Next) -> Result<Response> {
    let turn = turns.take().await?;
    let work = tokio::spawn(async move {
        let _turn = turn;
        next.run(request).await
    });
    work.await.map_err(Problem::internal)
}
