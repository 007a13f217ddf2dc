//! A library's documents: synced and read-only, or hand-written and editable.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use codewake_contracts::DocId;
use codewake_extract::markdown::is_markdown;
use codewake_store::documents::Document;
use codewake_store::tenancy::{Handwritten, Library};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::{Api, answer, blocking};
use crate::caller::{MayWrite, Owned};
use crate::input::{Body, Ids, Params, one_line};
use crate::page::{Page, Paging};
use crate::problem::{Problem, Result};
use crate::ui::render_markdown;
use crate::view::RepoView;

const MAX_HANDWRITTEN: usize = 2000;

/// The most characters of a title that go into a file's name.
const MAX_STEM_CHARS: usize = 80;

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
    fn from(
        Document {
            doc_id,
            file,
            title,
            section_count,
            ..
        }: Document,
    ) -> Self {
        Self {
            doc_id,
            file,
            title,
            origin: Origin::Remote,
            section_count,
            revision: None,
        }
    }
}

impl From<Handwritten> for DocumentEntry {
    fn from(
        Handwritten {
            doc_id,
            file,
            title,
            section_count,
            revision,
            ..
        }: Handwritten,
    ) -> Self {
        Self {
            doc_id,
            file,
            title,
            origin: Origin::Local,
            section_count,
            revision: Some(revision),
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

/// A hand-written document. Other fields are ignored, so one that was read can be sent back.
#[derive(Deserialize, ToSchema)]
struct Draft {
    /// The Markdown.
    content: String,
    /// By default, the title in the content.
    title: Option<String>,
    /// Its path, unique in the library. By default a new one is named after its title.
    file: Option<String>,
    /// The revision that was edited. If another has been saved since, the answer is 409.
    revision: Option<u32>,
}

impl Draft {
    fn save(
        self,
        api: &Api,
        library: &Library,
        previous: Option<&Handwritten>,
    ) -> Result<WholeDocument> {
        let mut others = api.tenancy.list_handwritten(&library.id)?;
        others.retain(|other| previous.is_none_or(|previous| previous.doc_id != other.doc_id));
        if others.len() >= MAX_HANDWRITTEN {
            return Err(Problem::conflict(format!(
                "a library holds at most {MAX_HANDWRITTEN} hand-written documents"
            )));
        }
        let is_free = |file: &String| others.iter().all(|other| other.file != *file);

        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let title = given(self.title)
            .map(|title| one_line("title", &title))
            .transpose()?;
        let file = given(self.file).map(|file| file_name(&file)).transpose()?;
        let file = file.or(previous.map(|previous| previous.file.clone()));

        let mut document = Handwritten::new(
            file.clone().unwrap_or("Untitled.md".into()),
            title,
            self.content,
        );
        if file.is_none() {
            document.file = names_after(&document.title)
                .find(is_free)
                .expect("the names never run out");
        } else if !is_free(&document.file) {
            return Err(Problem::conflict("file: another document has this path").at("file"));
        }

        let mut is_current = true;
        if let Some(previous) = previous {
            is_current = self
                .revision
                .is_none_or(|edited| edited == previous.revision);
            document = document.after(previous);
        }
        if !is_current || !api.tenancy.save_handwritten(&library.id, &document)? {
            return Err(Problem::conflict(
                "revision: someone else saved first; read the document again",
            )
            .at("revision"));
        }
        Ok(document.into())
    }
}

/// A path as it was typed, in the form that synced documents have.
fn file_name(typed: &str) -> Result<String> {
    let typed = one_line("file", typed)?;
    let segments: Vec<&str> = typed
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    if segments.is_empty() || segments.contains(&"..") {
        return Err(Problem::invalid(
            "file",
            "must be a path within the library, such as guides/setup.md",
        ));
    }

    let path = segments.join("/");
    Ok(if is_markdown(&path) {
        path
    } else {
        path + ".md"
    })
}

/// `release-notes.md`, `release-notes-2.md`, and so on.
fn names_after(title: &str) -> impl Iterator<Item = String> + use<> {
    let title: String = title.to_lowercase().chars().take(MAX_STEM_CHARS).collect();
    let words: Vec<&str> = title
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let stem = if words.is_empty() {
        "untitled".to_owned()
    } else {
        words.join("-")
    };

    (1..).map(move |number| match number {
        1 => format!("{stem}.md"),
        _ => format!("{stem}-{number}.md"),
    })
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

    Ok((
        StatusCode::CREATED,
        answer(move || draft.save(&api, &library, None)).await?,
    ))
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

    answer(move || draft.save(&api, &library, Some(&handwritten(&api, &library, &doc_id)?))).await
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
