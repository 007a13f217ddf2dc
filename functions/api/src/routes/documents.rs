//! A library's documents: synced and read-only, or hand-written and editable.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use codewake_contracts::DocId;
use codewake_store::documents::Document;
use codewake_tenancy::{Handwritten, Library};
use codewake_ui::render_markdown;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::{Api, answer, blocking};
use crate::caller::{MayWrite, Owned};
use crate::draft::Draft;
use crate::input::{Body, Ids, Params};
use crate::page::{Page, Paging};
use crate::problem::{Problem, Result};
use crate::view::RepoView;

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(list_documents, create_document))
        .routes(routes!(get_document, edit_document, delete_document))
        .routes(routes!(preview))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Origin {
    /// From a sync, and read-only.
    Remote,
    /// Hand-written.
    Local,
}

#[derive(Serialize, ToSchema)]
struct DocumentEntry {
    doc_id: DocId,
    file: String,
    title: String,
    origin: Origin,
    section_count: usize,
    /// How often a hand-written document has been saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    revision: Option<u32>,
}

impl From<Document> for DocumentEntry {
    fn from(document: Document) -> Self {
        Self {
            doc_id: document.doc_id,
            file: document.file,
            title: document.title,
            origin: Origin::Remote,
            section_count: document.section_count,
            revision: None,
        }
    }
}

impl From<Handwritten> for DocumentEntry {
    fn from(document: Handwritten) -> Self {
        Self {
            doc_id: document.doc_id,
            file: document.file,
            title: document.title,
            origin: Origin::Local,
            section_count: document.section_count,
            revision: Some(document.revision),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct WholeDocument {
    #[serde(flatten)]
    entry: DocumentEntry,
    /// The Markdown.
    content: String,
    /// The content rendered, with nothing in it that can run.
    html: String,
}

impl WholeDocument {
    fn new(entry: DocumentEntry, content: String) -> Self {
        Self {
            entry,
            html: render_markdown(&content),
            content,
        }
    }
}

impl From<Handwritten> for WholeDocument {
    fn from(mut document: Handwritten) -> Self {
        let content = std::mem::take(&mut document.content);
        Self::new(document.into(), content)
    }
}

/// Handlers ask this first, so that a synced library answers 403 whatever the body.
fn writable(library: &Library) -> Result<()> {
    match library.source {
        Some(_) => Err(Problem::forbidden(
            "synced documents are read-only; change them in the repository",
        )),
        None => Ok(()),
    }
}

fn handwritten(api: &Api, library: &Library, doc_id: &str) -> Result<Handwritten> {
    api.tenancy
        .handwritten(&library.id, doc_id)?
        .ok_or_else(|| Problem::not_found("document"))
}

/// List a library's documents by file. Of a shared source, only those that its own filter includes.
#[utoipa::path(get, path = "/v1/libraries/{id}/documents", tag = "documents", params(Paging),
    responses((status = OK, body = Page<DocumentEntry>)))]
async fn list_documents(
    State(api): State<Api>,
    Owned(library): Owned,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<DocumentEntry>>> {
    answer(move || {
        let id = library.id.clone();
        match RepoView::of_library(&api, library)? {
            Some(view) => paging.cut(view.documents()?.into_iter().map(Into::into)),
            None => paging.cut(
                api.tenancy
                    .list_handwritten(&id)?
                    .into_iter()
                    .map(Into::into),
            ),
        }
    })
    .await
}

/// Add a hand-written document. A library with a source answers 403.
#[utoipa::path(post, path = "/v1/libraries/{id}/documents", tag = "documents", request_body = Draft,
    responses((status = CREATED, body = WholeDocument)))]
async fn create_document(
    State(api): State<Api>,
    Owned(library): Owned,
    _: MayWrite,
    draft: Result<Body<Draft>>,
) -> Result<(StatusCode, Json<WholeDocument>)> {
    writable(&library)?;
    let Body(draft) = draft?;

    let created = answer(move || Ok(draft.save(&api, &library, None)?.into()));
    Ok((StatusCode::CREATED, created.await?))
}

/// Read a document, as Markdown and as HTML.
#[utoipa::path(get, path = "/v1/libraries/{id}/documents/{doc_id}", tag = "documents",
    responses((status = OK, body = WholeDocument)))]
async fn get_document(
    State(api): State<Api>,
    Owned(library): Owned,
    ids: Ids<(String, String)>,
) -> Result<Json<WholeDocument>> {
    let Ids((_, doc_id)) = ids;

    answer(move || {
        let Some(view) = RepoView::of_library(&api, library.clone())? else {
            return Ok(handwritten(&api, &library, &doc_id)?.into());
        };

        let document = view
            .documents()?
            .into_iter()
            .find(|document| document.doc_id.as_str() == doc_id);
        let document = document.ok_or_else(|| Problem::not_found("document"))?;
        let content = view.content()?.document_text(&document)?;
        Ok(WholeDocument::new(document.into(), content))
    })
    .await
}

/// Replace a hand-written document. A synced one answers 403.
#[utoipa::path(put, path = "/v1/libraries/{id}/documents/{doc_id}", tag = "documents", request_body = Draft,
    responses((status = OK, body = WholeDocument)))]
async fn edit_document(
    State(api): State<Api>,
    Owned(library): Owned,
    _: MayWrite,
    ids: Ids<(String, String)>,
    draft: Result<Body<Draft>>,
) -> Result<Json<WholeDocument>> {
    writable(&library)?;
    let (Ids((_, doc_id)), Body(draft)) = (ids, draft?);

    answer(move || {
        let previous = handwritten(&api, &library, &doc_id)?;
        Ok(draft.save(&api, &library, Some(&previous))?.into())
    })
    .await
}

/// Delete a hand-written document. A synced one answers 403.
#[utoipa::path(delete, path = "/v1/libraries/{id}/documents/{doc_id}", tag = "documents", responses((status = NO_CONTENT)))]
async fn delete_document(
    State(api): State<Api>,
    Owned(library): Owned,
    _: MayWrite,
    ids: Ids<(String, String)>,
) -> Result<StatusCode> {
    writable(&library)?;
    let Ids((_, doc_id)) = ids;

    blocking(move || {
        handwritten(&api, &library, &doc_id)?;
        api.tenancy.remove_handwritten(&library.id, &doc_id)?;
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

#[derive(Deserialize, ToSchema)]
struct Markdown {
    content: String,
}

#[derive(Serialize, ToSchema)]
struct Preview {
    html: String,
}

/// Render Markdown as a document's `html` would be. Nothing is stored, so a read-only key may ask.
#[utoipa::path(post, path = "/v1/markdown", tag = "documents", request_body = Markdown,
    responses((status = OK, body = Preview)))]
async fn preview(Body(markdown): Body<Markdown>) -> Result<Json<Preview>> {
    answer(move || {
        Ok(Preview {
            html: render_markdown(&markdown.content),
        })
    })
    .await
}
