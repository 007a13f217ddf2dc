//! The queries about a whole snapshot: its documents, its packages and its graph.

use axum::Json;
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use codewake_contracts::graph::Row;
use codewake_query::answer::{Document, DocumentText, Overview, PackageMap, StillStale};
use codewake_query::{ExportFormat, Snapshot};
use codewake_ui::render_marking;
use futures_util::stream;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::{Api, answer, blocking};
use crate::input::Params;
use crate::page::{Page, Paging};
use crate::problem::{Problem, Result};
use crate::view::RepoView;

/// About 100 KB.
const EXPORT_PART_ROWS: usize = 500;

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(overview))
        .routes(routes!(packages))
        .routes(routes!(docs))
        .routes(routes!(stale_docs))
        .routes(routes!(document))
        .routes(routes!(graph))
        .routes(routes!(export))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct At {
    /// A branch, a tag or a commit, as of the latest sync. By default, the latest snapshot.
    at: Option<String>,
}

impl At {
    pub(super) const LATEST: Self = Self { at: None };

    pub(super) fn snapshot(&self, view: &RepoView) -> Result<Snapshot> {
        Ok(view.open()?.at(self.at.as_deref())?)
    }
}

/// What a repository holds: counts, packages, the most used symbols and the documents.
#[utoipa::path(get, path = "/v1/repos/{repo}/overview", tag = "queries", params(At),
    responses((status = OK, body = Overview)))]
async fn overview(view: RepoView, Params(at): Params<At>) -> Result<Json<Overview>> {
    answer(move || Ok(at.snapshot(&view)?.overview()?)).await
}

/// Its own packages, and the imports between them.
#[utoipa::path(get, path = "/v1/repos/{repo}/packages", tag = "queries", params(At),
    responses((status = OK, body = PackageMap)))]
async fn packages(view: RepoView, Params(at): Params<At>) -> Result<Json<PackageMap>> {
    answer(move || Ok(at.snapshot(&view)?.packages()?)).await
}

/// Its ingested documents.
#[utoipa::path(get, path = "/v1/repos/{repo}/docs", tag = "queries", params(At, Paging),
    responses((status = OK, body = Page<Document>)))]
async fn docs(
    view: RepoView,
    Params(at): Params<At>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Document>>> {
    answer(move || paging.of(at.snapshot(&view)?.docs()?)).await
}

/// The mentions and links that are still stale, each with the commit that made it so.
#[utoipa::path(get, path = "/v1/repos/{repo}/docs/stale", tag = "queries", params(At, Paging),
    responses((status = OK, body = Page<StillStale>)))]
async fn stale_docs(
    view: RepoView,
    Params(at): Params<At>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<StillStale>>> {
    answer(move || paging.of(at.snapshot(&view)?.stale_docs()?)).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct WhichDocument {
    /// A path, `PATH#SECTION` or a `doc_id`.
    file: String,
    /// A line of `content` to mark in `html`.
    line: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct RenderedDocument {
    #[serde(flatten)]
    text: DocumentText,
    /// The content rendered, with nothing in it that can run.
    html: String,
}

/// A document or one of its sections, with its outline.
#[utoipa::path(get, path = "/v1/repos/{repo}/document", tag = "queries", params(WhichDocument, At),
    responses((status = OK, body = RenderedDocument)))]
async fn document(
    view: RepoView,
    Params(which): Params<WhichDocument>,
    Params(at): Params<At>,
) -> Result<Json<RenderedDocument>> {
    answer(move || {
        let text = at.snapshot(&view)?.document(&which.file)?;
        Ok(RenderedDocument {
            html: render_marking(&text.content, which.line),
            text,
        })
    })
    .await
}

/// The rows of its export, a page at a time.
#[utoipa::path(get, path = "/v1/repos/{repo}/graph", tag = "queries", params(At, Paging),
    responses((status = OK, body = Page<Row>)))]
async fn graph(
    view: RepoView,
    Params(at): Params<At>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Row>>> {
    answer(move || {
        let snapshot = at.snapshot(&view)?;
        let rows = snapshot.rows_in(paging.bounds()?);
        paging.around(rows.collect(), snapshot.row_count())
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ExportOptions {
    #[serde(default)]
    #[param(inline)]
    format: ExportFormat,
}

/// Its whole graph, byte for byte as the command line exports it.
#[utoipa::path(get, path = "/v1/repos/{repo}/export", tag = "queries", params(ExportOptions, At),
    responses((status = OK, content((String = "application/x-ndjson"), (String = "text/vnd.graphviz")))))]
async fn export(
    view: RepoView,
    Params(options): Params<ExportOptions>,
    Params(at): Params<At>,
) -> Result<impl IntoResponse> {
    let media_type = match options.format {
        ExportFormat::Jsonl => "application/x-ndjson",
        ExportFormat::Dot => "text/vnd.graphviz",
    };

    let turns = view.api.queries.running();
    let (snapshot, row_count) = blocking(move || {
        let snapshot = at.snapshot(&view)?;
        let row_count = snapshot.row_count();
        Ok((snapshot, row_count))
    })
    .await?;

    // A part is made only when the client has taken the last, so a slow one holds no thread.
    let parts = stream::try_unfold(Some((snapshot, 0)), move |rest| {
        let turns = turns.clone();
        async move {
            let Some((snapshot, start)) = rest else {
                return Ok(None);
            };
            let turn = turns.acquire_owned().await;
            blocking(move || {
                let _turn = turn;
                let (mut part, end) = (Vec::new(), start + EXPORT_PART_ROWS);
                let written = snapshot.export_part(options.format, start..end, &mut part);
                written.map_err(Problem::internal)?;

                let rest = (end < row_count).then_some((snapshot, end));
                Ok(Some((part, rest)))
            })
            .await
        }
    });
    Ok(([(CONTENT_TYPE, media_type)], Body::from_stream(parts)))
}
