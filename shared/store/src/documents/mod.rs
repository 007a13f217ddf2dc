//! The Markdown files of a source that became documents.
//!
//! A run writes each version that it reads as a record of its own, and fan-in lists the versions
//! that make up the snapshot in a catalog. Readers go through the head's catalog, so they see all
//! of a run's changes or none, and a repeated or abandoned run changes nothing.

mod outcome;

use std::collections::{BTreeMap, HashSet};

use codewake_contracts::{DocCounts, DocId, SnapshotId, digest};
use codewake_ports::{Collection, Error, Record, Result, Write};
use serde::{Deserialize, Serialize};

use crate::collections::{CATALOGS, DOCUMENTS};
use crate::{FileOutcome, FileReceipt, Manifest, Plan, Repo, Route, codec};
pub use outcome::{Decision, Outcome, decide};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// It stays the same through edits and moves.
    pub doc_id: DocId,
    pub file: String,
    pub title: String,
    pub section_count: usize,
    /// Git's id of the content.
    pub blob: String,
    /// Of the run that read this version.
    pub generation: u64,
}

impl Document {
    fn key(&self) -> String {
        version_key(self.generation, &self.file)
    }
}

/// What a run starts from and leads to.
pub struct Ingest {
    repo: Repo,
    plan: Plan,
    known: Vec<Document>,
    manifest: Manifest,
}

impl Ingest {
    /// The decision on each Markdown file of the run's tree, and on each document that is gone.
    fn decisions(&self) -> Vec<Decision<'_>> {
        let files = self.manifest.files().iter().map(|entry| &entry.file);
        let markdown = files
            .filter(|file| file.route == Route::Docs)
            .map(|file| (file.path.as_str(), file.blob.as_str()));
        decide(&self.known, markdown, &self.plan.target.filter)
    }

    /// The id of each file that becomes a document.
    pub fn ids(&self) -> BTreeMap<&str, DocId> {
        let taken: HashSet<&DocId> = self.known.iter().map(|old| &old.doc_id).collect();
        let mut ids = BTreeMap::new();

        for decision in self.decisions() {
            let id = match (decision.outcome, decision.previous) {
                (Outcome::Deleted | Outcome::Excluded, _) => continue,
                (_, Some(previous)) => previous.doc_id.clone(),
                (_, None) => self.new_id(decision.file, &taken),
            };
            ids.insert(decision.file, id);
        }
        ids
    }

    /// An id comes from the first path, so that a rebuilt store gives the same one. A document that
    /// has moved away may still hold it.
    fn new_id(&self, file: &str, taken: &HashSet<&DocId>) -> DocId {
        let mut seed = digest(&[self.repo.id().as_str(), file]);
        loop {
            let id = DocId::from(format!("doc_{seed}"));
            if !taken.contains(&id) {
                return id;
            }
            seed = digest(&[&seed]);
        }
    }

    /// The documents as this run's receipts leave them, and what became of how many.
    fn conclude(
        &self,
        receipts: &BTreeMap<String, FileReceipt>,
    ) -> Result<(Vec<Document>, DocCounts)> {
        // A run that failed on any file cannot prove that another is gone.
        let may_sweep = receipts.values().all(|r| r.outcome != FileOutcome::Failed);
        let mut counts = DocCounts::default();
        let mut catalog = Vec::new();
        let mut written = Vec::new();

        for decision in self.decisions() {
            let Decision {
                file,
                outcome,
                previous,
            } = decision;
            let receipt = receipts.get(file).map(|receipt| receipt.outcome);

            let (count, kept) = match (outcome, receipt) {
                (Outcome::Excluded, _) => continue,
                (Outcome::Deleted, _) if may_sweep => (Some(&mut counts.deleted), None),
                (Outcome::Deleted, _) | (_, Some(FileOutcome::Missing)) => (None, previous),
                (_, Some(FileOutcome::Failed)) => (Some(&mut counts.failed), previous),
                (_, Some(FileOutcome::Skipped)) => (previous.and(Some(&mut counts.deleted)), None),
                (Outcome::Unchanged, _) => (Some(&mut counts.unchanged), previous),
                // An earlier run passed the file over, and it has not changed since.
                (_, None) => (None, previous),
                (changed, Some(FileOutcome::Parsed)) => {
                    written.push(version_key(self.plan.generation, file));
                    let count = match changed {
                        Outcome::Added => &mut counts.added,
                        Outcome::Moved => &mut counts.moved,
                        _ => &mut counts.updated,
                    };
                    (Some(count), None)
                }
            };
            if let Some(count) = count {
                *count += 1;
            }
            catalog.extend(kept.cloned());
        }

        for record in self.repo.get_all(DOCUMENTS, &written)? {
            catalog.push(
                record
                    .ok_or_else(|| replaced(self.plan.snapshot_id()))?
                    .decode()?,
            );
        }
        catalog.sort_by(|left, right| left.file.cmp(&right.file));
        Ok((catalog, counts))
    }

    /// Deletes what earlier runs wrote, but for the base snapshot's, which readers may still hold.
    fn prune(&self, base: &SnapshotId) -> Result<()> {
        #[derive(Deserialize)]
        struct Written {
            generation: u64,
        }

        let mut kept: HashSet<String> = self.known.iter().map(Document::key).collect();
        kept.insert(base.to_string());

        let mut deletions = Vec::new();
        for collection in [DOCUMENTS, CATALOGS] {
            for record in self.repo.outlines(collection, "")? {
                let Written { generation } = record.decode()?;
                if generation < self.plan.generation && !kept.contains(&record.key) {
                    deletions.push(Write::Delete(collection, record.key));
                }
            }
        }
        self.repo.write(deletions)
    }
}

#[derive(Serialize)]
struct CatalogHeader {
    generation: u64,
    document_count: usize,
}

impl Repo {
    /// The documents of a finalised snapshot, by file.
    pub fn documents(&self, snapshot: &SnapshotId) -> Result<Vec<Document>> {
        codec::decode(&self.required(CATALOGS, snapshot.as_str())?.body)
    }

    /// A document's Markdown, with `\n` line endings.
    pub fn document_text(&self, document: &Document) -> Result<String> {
        codec::decode(&self.required(DOCUMENTS, &document.key())?.body)
    }

    pub fn ingest(&self, plan: &Plan) -> Result<Ingest> {
        let known = plan.base.as_ref().map(|base| self.documents(base));
        Ok(Ingest {
            repo: self.clone(),
            plan: plan.clone(),
            known: known.transpose()?.unwrap_or_default(),
            manifest: self.manifest(plan.snapshot_id())?,
        })
    }

    /// Stores versions with their texts. Readers see none until a catalog lists it.
    pub fn put_documents(&self, versions: &[(Document, String)]) -> Result<()> {
        let put = |(document, text): &(Document, String)| {
            let record = Record::new(document.key()).with_fields(document)?;
            Ok(Write::Put(
                DOCUMENTS,
                record.with_body(codec::encode(text)?),
            ))
        };
        self.write(versions.iter().map(put).collect::<Result<Vec<_>>>()?)
    }

    /// Writes the catalog of a run whose receipts cover its work list, sweeping the documents that
    /// are gone unless a file failed. Call it before the snapshot becomes the head.
    pub fn finalize_documents(
        &self,
        plan: &Plan,
        receipts: &BTreeMap<String, FileReceipt>,
    ) -> Result<DocCounts> {
        let ingest = self.ingest(plan)?;
        let (catalog, counts) = ingest.conclude(receipts)?;

        let header = CatalogHeader {
            generation: plan.generation,
            document_count: catalog.len(),
        };
        let record = Record::new(plan.snapshot_id().as_str()).with_fields(&header)?;
        self.records()
            .put(CATALOGS, record.with_body(codec::encode(&catalog)?))?;

        if let Some(base) = &plan.base {
            ingest.prune(base)?;
        }
        Ok(counts)
    }

    fn required(&self, collection: Collection, key: &str) -> Result<Record> {
        let record = self.records().get(collection, key)?;
        record.ok_or_else(|| replaced(key))
    }
}

fn version_key(generation: u64, file: &str) -> String {
    format!("{generation}/{}", digest(&[file]))
}

fn replaced(what: impl std::fmt::Display) -> Error {
    Error::Failed(format!("the documents of {what} have been replaced"))
}
