//! One file, from its bytes to the records that are stored of it.

use codewake_contracts::events::{ChunkRef, FileChanged};
use codewake_contracts::{ChunkId, Diagnostic};
use codewake_engine::facts::{Chunk, Problem, decode};
use codewake_git::{Content, Skipped};
use codewake_languages::Reader;
use codewake_ports::Result;
use codewake_store::{Artifact, ChunkedText, FileOutcome, ParseJob, RepoStore};

/// A file that is not in its language at all has a problem on most lines. The first few say enough.
const MAX_DIAGNOSTICS: usize = 5;

pub(crate) struct Parsed {
    pub job: ParseJob,
    pub chunks: Vec<ChunkRef>,
    /// Until it is stored.
    pub artifact: Option<Artifact>,
}

pub(crate) fn parse(
    repo: &RepoStore,
    file: &FileChanged,
    reader: Reader,
    content: Content,
) -> Result<Parsed> {
    let path = &file.file_path;
    let bytes = match content {
        Ok(bytes) => bytes,
        Err(reason) => return pass_over(file, reason),
    };

    let facts = reader.extract(&bytes, None);
    let problems = facts.problems().iter().take(MAX_DIAGNOSTICS);
    let diagnostics = problems.map(|problem| diagnostic(path, problem)).collect();
    let job = ParseJob::new(&file.subject, path, FileOutcome::Parsed, diagnostics);

    let text = ChunkedText {
        text: decode(&bytes).into_owned(),
        chunks: reader
            .chunks(&facts)
            .iter()
            .map(|chunk| chunk_ref(file, chunk))
            .collect(),
    };

    let copies = repo.published_chunks(&job, &file.language, &text)?;
    Ok(Parsed {
        artifact: Some(Artifact::parsed(&job, &facts, &text)?.with_copies(copies)),
        job,
        chunks: text.chunks,
    })
}

fn pass_over(file: &FileChanged, reason: Skipped) -> Result<Parsed> {
    let outcome = match reason {
        Skipped::Missing => FileOutcome::Missing,
        _ => FileOutcome::Skipped,
    };
    let path = &file.file_path;
    let job = ParseJob::new(&file.subject, path, outcome, vec![reason.diagnostic(path)]);

    Ok(Parsed {
        artifact: Some(Artifact::passed_over(&job)?),
        job,
        chunks: Vec::new(),
    })
}

fn diagnostic(path: &str, problem: &Problem) -> Diagnostic {
    Diagnostic::error(problem.kind.code(), &problem.message)
        .in_file(path)
        .at_line(problem.line)
}

fn chunk_ref(file: &FileChanged, chunk: &Chunk) -> ChunkRef {
    ChunkRef {
        chunk_id: ChunkId::of(
            &file.subject,
            &file.file_path,
            &chunk.name,
            chunk.start_line,
        ),
        symbol_name: chunk.name.to_string(),
        symbol_type: chunk.kind.to_string(),
        start_line: chunk.start_line,
        end_line: chunk.end_line,
    }
}
