//! The files of one snapshot in one batch: read, stored, announced, and only then receipted.

use codewake_contracts::events::{FileChanged, ParserDiagnosticsReady};
use codewake_contracts::{Diagnostic, DocId, JobId, Subject};
use codewake_git::{Blobs, GitError, object_id};
use codewake_ports::{Context, Outcome, Result, object_key};
use codewake_store::{FileReceipt, FileWork, RepoStore, Route, RunPlan};
use rayon::prelude::*;

use crate::reading::{Identity, Reading, read};

/// Files that are held in memory and stored together.
const SLICE: usize = 256;

pub(crate) struct Batch<'a> {
    context: &'a Context,
    subject: &'a Subject,
    repo: RepoStore,
    blobs: Blobs,
}

impl<'a> Batch<'a> {
    pub fn new(context: &'a Context, subject: &'a Subject) -> Self {
        Self {
            context,
            subject,
            repo: RepoStore::of(context),
            blobs: Blobs::new(context),
        }
    }

    /// Files of the active run. Its work list decides what they hold, whatever their events say.
    pub fn planned(&self, plan: &RunPlan, files: &[&FileChanged]) -> Result<Vec<Outcome>> {
        let paths: Vec<&str> = files.iter().map(|file| file.file_path.as_str()).collect();
        let rows = self.repo.file_work(plan.snapshot_id(), &paths)?;
        let ingest = self.repo.ingest(plan)?;
        let ids = ingest.ids();

        let read_row = |file: &FileChanged, row: &FileWork| {
            let identity = ids.get(file.file_path.as_str()).map(|doc_id| Identity {
                doc_id: doc_id.clone(),
                blob: &row.file.blob,
                generation: plan.generation,
            });
            let pack = file.artifact_uri.as_deref();
            if let Some(uri) = pack {
                object_key(self.repo.id(), uri)?;
            }
            let content = object_id(&row.file.blob).and_then(|id| self.blobs.read(pack, id));
            read(
                &self.repo,
                file,
                content.map_err(GitError::never_final)?,
                identity,
            )
        };

        let work: Vec<_> = files.iter().zip(&rows).collect();
        let (outcomes, receipts) = self.process(Some(plan), &work, |(file, row)| {
            let row = row.as_ref().filter(|row| row.is_for(Route::Docs));
            row.map(|row| read_row(file, row)).transpose()
        })?;
        self.repo.put_file_receipts(self.subject, &receipts)?;
        Ok(outcomes)
    }

    /// Files that another producer announced. They get artifacts and events, but belong to no
    /// snapshot of ours, and so leave the documents as they are.
    pub fn foreign(&self, files: &[&FileChanged]) -> Result<Vec<Outcome>> {
        let source = self.repo.source()?;
        let is_included = |path| source.as_ref().is_none_or(|s| s.filter.includes(path));

        let (outcomes, _) = self.process(None, files, |&file| {
            let identity = is_included(&file.file_path).then(|| Identity {
                doc_id: DocId::of(&self.subject.snapshot_id, &file.file_path),
                blob: "",
                generation: 0,
            });
            let reading = read(&self.repo, file, self.blobs.read_event(file)?, identity)?;
            Ok(Some(Reading {
                document: None,
                ..reading
            }))
        })?;

        let refusals = files.iter().zip(&outcomes).filter_map(|(file, outcome)| {
            let Outcome::Skip(reason) = outcome else {
                return None;
            };
            let job = JobId::of_file(&self.subject.snapshot_id, &file.file_path);
            let diagnostic = Diagnostic::error("file_unavailable", reason).in_file(&file.file_path);
            Some(ParserDiagnosticsReady::new(
                self.subject,
                job,
                vec![diagnostic],
            ))
        });
        self.context.ports.bus.publish(refusals)?;
        Ok(outcomes)
    }

    /// An outcome for each item, and a receipt for each that was read.
    fn process<Item: Sync>(
        &self,
        plan: Option<&RunPlan>,
        items: &[Item],
        read_item: impl Fn(&Item) -> Result<Option<Reading>> + Sync,
    ) -> Result<(Vec<Outcome>, Vec<FileReceipt>)> {
        let mut outcomes = Vec::with_capacity(items.len());
        let mut receipts = Vec::new();

        for slice in items.chunks(SLICE) {
            if self.context.deadline.has_passed() {
                break;
            }
            let (mut artifacts, mut documents, mut events) = (Vec::new(), Vec::new(), Vec::new());

            for result in slice.par_iter().map(&read_item).collect::<Vec<_>>() {
                outcomes.push(Outcome::from(result.map(|reading| {
                    let Some(reading) = reading else { return };
                    artifacts.push(reading.artifact);
                    documents.extend(reading.document);
                    events.extend(reading.event);
                    receipts.push(reading.receipt);
                })));
            }
            self.repo.put_artifacts(plan, artifacts)?;
            self.repo.put_documents(&documents)?;
            self.context.ports.bus.publish(events)?;
        }

        outcomes.resize(items.len(), Outcome::out_of_time());
        Ok((outcomes, receipts))
    }
}
