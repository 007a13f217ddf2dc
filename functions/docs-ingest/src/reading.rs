//! One Markdown file, from its bytes to what is stored and announced of it.

use codewake_contracts::events::{ChunkRef, DocsParsedReady, FileChanged, ParserDiagnosticsReady};
use codewake_contracts::graph::NodeKind;
use codewake_contracts::{ChunkId, DocId, Event, records};
use codewake_engine::docs::document::{self, Chunk};
use codewake_engine::facts::{Facts, decode};
use codewake_git::{Content, Skipped};
use codewake_markdown as markdown;
use codewake_ports::Result;
use codewake_store::documents::Document;
use codewake_store::{Artifact, ChunkedText, FileOutcome, FileReceipt, ParseJob, RepoStore, Route};

pub(crate) struct Reading {
    pub artifact: Artifact,
    /// With its text.
    pub document: Option<(Document, String)>,
    pub event: Option<Event>,
    pub receipt: FileReceipt,
}

/// What makes a file a document. One that the filter leaves out has none.
pub(crate) struct Identity<'a> {
    pub doc_id: DocId,
    pub blob: &'a str,
    pub generation: u64,
}

/// Facts are kept of every file, so that no filter changes the stored graph.
pub(crate) fn read(
    repo: &RepoStore,
    file: &FileChanged,
    content: Content,
    identity: Option<Identity<'_>>,
) -> Result<Reading> {
    let bytes = match content {
        Ok(bytes) => bytes,
        Err(reason) => return pass_over(file, reason, identity.is_some()),
    };
    let path = &file.file_path;
    let job = ParseJob::new(&file.subject, path, FileOutcome::Parsed, vec![]);
    let text = markdown::normalize(&decode(&bytes)).into_owned();
    let outline = codewake_languages::read_document(&text);

    let document = identity.map(|identity| Document {
        doc_id: identity.doc_id,
        file: path.clone(),
        title: outline.title_or_file_name(path).to_owned(),
        section_count: outline.sections.len(),
        blob: identity.blob.to_owned(),
        generation: identity.generation,
    });
    let chunked = ChunkedText {
        chunks: chunks(file, &outline),
        text,
    };

    let headings = (outline.sections.iter()).map(|section| (section.start_line, &*section.heading));
    let copies = (document.as_ref())
        .map(|document| repo.published_document(&job, (document, &chunked.text), headings));
    let copies = copies.transpose()?.unwrap_or_default();

    Ok(Reading {
        artifact: Artifact::parsed(&job, &Facts::document(outline), &chunked)?.with_copies(copies),
        event: document.as_ref().map(|document| announce(&job, document)),
        document: document.map(|document| (document, chunked.text)),
        receipt: receipt(job),
    })
}

fn chunks(file: &FileChanged, outline: &document::Document) -> Vec<ChunkRef> {
    let path = &file.file_path;
    let chunk_ref = |chunk: &Chunk| {
        let (name, kind) = match chunk.section {
            Some(index) => (
                &*outline.sections[index as usize].heading,
                NodeKind::Section,
            ),
            None => (outline.title_or_file_name(path), NodeKind::Document),
        };
        ChunkRef {
            chunk_id: ChunkId::of(&file.subject, path, name, chunk.start_line),
            symbol_name: name.to_owned(),
            symbol_type: kind.to_string(),
            start_line: chunk.start_line,
            end_line: chunk.end_line,
        }
    };
    outline.chunks.iter().map(chunk_ref).collect()
}

fn pass_over(file: &FileChanged, reason: Skipped, is_wanted: bool) -> Result<Reading> {
    let outcome = match reason {
        Skipped::Missing => FileOutcome::Missing,
        _ => FileOutcome::Skipped,
    };
    let diagnostics = Vec::from_iter(is_wanted.then(|| reason.diagnostic(&file.file_path)));
    let job = ParseJob::new(&file.subject, &file.file_path, outcome, diagnostics);
    let report =
        || ParserDiagnosticsReady::new(&job.subject, job.job_id(), job.diagnostics.clone());

    Ok(Reading {
        artifact: Artifact::passed_over(&job)?,
        document: None,
        event: is_wanted.then(|| report().into()),
        receipt: receipt(job),
    })
}

fn announce(job: &ParseJob, document: &Document) -> Event {
    let uri = records::uri(records::DOCUMENTS, job.artifact_id());
    let event = DocsParsedReady {
        title: Some(document.title.clone()),
        section_count: Some(document.section_count as u64),
        ..DocsParsedReady::new(&job.subject, &document.file, document.doc_id.clone(), uri)
    };
    event.into()
}

fn receipt(job: ParseJob) -> FileReceipt {
    FileReceipt {
        path: job.file_path,
        route: Route::Docs,
        outcome: job.outcome,
        diagnostics: job.diagnostics,
    }
}
