//! The parse-file stage: turns each changed source file into facts and chunks.

mod parse;

use std::collections::HashMap;

use codewake_contracts::events::{ChunksReady, FileChanged, ParserDiagnosticsReady};
use codewake_contracts::{ArtifactId, ChangeType, Diagnostic, Event, JobId, StageName, Subject};
use codewake_git::{Blobs, GitError, object_id};
use codewake_languages::Reader;
use codewake_ports::{Context, Error, Outcome, Result, Stage, object_key};
use codewake_store::{FileReceipt, RepoStore, Route, RunPlan, Standing};
use rayon::prelude::*;

use self::parse::{Parsed, parse};

/// Files that are stored together. One thread's write overlaps the others' parsing.
const SLICE: usize = 128;

#[derive(Clone, Copy, Debug, Default)]
pub struct ParseFile;

impl Stage for ParseFile {
    fn name(&self) -> StageName {
        StageName::ParseFile
    }

    fn handle(&self, context: &Context, events: &[Event]) -> Result<Vec<Outcome>> {
        let batch = Batch {
            context,
            repo: RepoStore::of(context),
            blobs: Blobs::new(context),
        };
        let mut outcomes = vec![Outcome::Done; events.len()];

        for (subject, mut files) in source_files(events) {
            let plan = match batch.repo.standing(&subject.snapshot_id)? {
                Standing::Open(plan) => Some(plan),
                Standing::Foreign => None,
                Standing::Head | Standing::Past => continue,
            };
            if plan.is_some() {
                files = batch.on_work_list(subject, files)?;
            }

            let slices: Vec<_> = files
                .par_chunks(SLICE)
                .map(|slice| batch.process(plan.as_deref(), slice))
                .collect();

            let mut receipts = Vec::new();
            for (file, result) in files.iter().zip(slices.into_iter().flatten()) {
                match result {
                    Ok(receipt) => receipts.push(receipt),
                    Err(outcome) => outcomes[file.position] = outcome,
                }
            }
            if plan.is_some() {
                batch.repo.put_file_receipts(subject, &receipts)?;
            }
        }
        Ok(outcomes)
    }

    fn abandon(&self, context: &Context, events: &[Event], reason: &str) -> Result<()> {
        let repo = RepoStore::of(context);

        for (subject, files) in source_files(events) {
            let failed =
                |file: &File| FileReceipt::failed(&file.event.file_path, Route::Code, reason);
            let receipts: Vec<_> = files.iter().map(failed).collect();

            context.ports.bus.publish(receipts.iter().map(|receipt| {
                diagnostics_event(subject, &receipt.path, receipt.diagnostics.clone())
            }))?;
            if let Standing::Open(_) = repo.standing(&subject.snapshot_id)? {
                repo.put_file_receipts(subject, &receipts)?;
            }
        }
        Ok(())
    }
}

struct File<'a> {
    /// Of its event in the batch.
    position: usize,
    event: &'a FileChanged,
    reader: Reader,
    /// From the work list. Another producer's file is found by its commit and path.
    blob: Option<String>,
}

/// The events that are this stage's concern, by snapshot.
fn source_files(events: &[Event]) -> HashMap<&Subject, Vec<File<'_>>> {
    let mut files = HashMap::<_, Vec<_>>::new();

    for (position, event) in events.iter().enumerate() {
        if let Event::FileChanged(event) = event
            && event.change_type != ChangeType::Deleted
            && let Some(reader) = Reader::for_path(&event.file_path)
            && reader != Reader::Markdown
        {
            let file = File {
                position,
                event,
                reader,
                blob: None,
            };
            files.entry(&event.subject).or_default().push(file);
        }
    }
    files
}

struct Batch<'a> {
    context: &'a Context,
    repo: RepoStore,
    blobs: Blobs,
}

impl Batch<'_> {
    fn on_work_list<'a>(&self, subject: &Subject, files: Vec<File<'a>>) -> Result<Vec<File<'a>>> {
        let paths: Vec<_> = files
            .iter()
            .map(|file| file.event.file_path.as_str())
            .collect();
        let rows = self.repo.file_work(&subject.snapshot_id, &paths)?;

        let listed = files.into_iter().zip(rows).filter_map(|(file, row)| {
            let row = row.filter(|row| row.is_for(Route::Code))?;
            Some(File {
                blob: Some(row.file.blob),
                ..file
            })
        });
        Ok(listed.collect())
    }

    /// A receipt for each file that is stored and announced, or else the outcome of its event.
    fn process(&self, plan: Option<&RunPlan>, files: &[File]) -> Vec<Result<FileReceipt, Outcome>> {
        if self.context.deadline.has_passed() {
            return vec![Err(Outcome::out_of_time()); files.len()];
        }
        self.try_process(plan, files)
            .unwrap_or_else(|error| vec![Err(error.into()); files.len()])
    }

    fn try_process(
        &self,
        plan: Option<&RunPlan>,
        files: &[File],
    ) -> Result<Vec<Result<FileReceipt, Outcome>>> {
        let stored = self.already_parsed(files)?;
        let mut results: Vec<Result<Parsed>> = files
            .par_iter()
            .zip(stored)
            .map(|(file, stored)| stored.map_or_else(|| self.read(file), Ok))
            .collect();

        let artifacts = results
            .iter_mut()
            .flatten()
            .filter_map(|parsed| parsed.artifact.take());
        self.repo.put_artifacts(plan, artifacts)?;

        let mut events = Vec::new();
        let receipts = files
            .iter()
            .zip(results)
            .map(|(file, result)| conclude(file.event, result, &mut events));
        let receipts = receipts.collect();

        self.context.ports.bus.publish(events)?;
        Ok(receipts)
    }

    /// What an earlier delivery of the same events stored.
    fn already_parsed(&self, files: &[File]) -> Result<Vec<Option<Parsed>>> {
        let id = |File { event, .. }: &File| {
            ArtifactId::of_file(&event.subject.snapshot_id, &event.file_path)
        };
        let ids: Vec<_> = files.iter().map(id).collect();

        let jobs = self.repo.parse_jobs(&ids)?;
        if jobs.iter().all(Option::is_none) {
            return Ok(files.iter().map(|_| None).collect());
        }

        let stored = jobs
            .into_iter()
            .zip(self.repo.chunks(&ids)?)
            .map(|(job, text)| {
                Some(Parsed {
                    job: job?,
                    chunks: text.unwrap_or_default().chunks,
                    artifact: None,
                })
            });
        Ok(stored.collect())
    }

    fn read(&self, file: &File) -> Result<Parsed> {
        let pack = file.event.artifact_uri.as_deref();
        if let Some(uri) = pack {
            object_key(&self.context.repo, uri)?;
        }

        let content = match &file.blob {
            Some(blob) => (object_id(blob).and_then(|id| self.blobs.read(pack, id)))
                .map_err(GitError::never_final)?,
            None => self.blobs.read_event(file.event)?,
        };
        parse(&self.repo, file.event, file.reader, content)
    }
}

/// Adds the events that announce a file's result.
fn conclude(
    file: &FileChanged,
    result: Result<Parsed>,
    events: &mut Vec<Event>,
) -> Result<FileReceipt, Outcome> {
    let FileChanged {
        subject,
        file_path,
        language,
        ..
    } = file;

    let Parsed { job, chunks, .. } = result.inspect_err(|error| {
        if let Error::Invalid(reason) = error {
            let diagnostic = Diagnostic::error("file_unavailable", reason).in_file(file_path);
            events.push(diagnostics_event(subject, file_path, vec![diagnostic]).into());
        }
    })?;

    if !chunks.is_empty() {
        events.push(ChunksReady::new(subject, file_path, language, chunks).into());
    }
    if !job.diagnostics.is_empty() {
        events.push(diagnostics_event(subject, file_path, job.diagnostics.clone()).into());
    }

    Ok(FileReceipt {
        path: job.file_path,
        route: Route::Code,
        outcome: job.outcome,
        diagnostics: job.diagnostics,
    })
}

fn diagnostics_event(
    subject: &Subject,
    path: &str,
    diagnostics: Vec<Diagnostic>,
) -> ParserDiagnosticsReady {
    ParserDiagnosticsReady::new(
        subject,
        JobId::of_file(&subject.snapshot_id, path),
        diagnostics,
    )
}
