//! The Markdown files of a source that became documents.
//!
//! A run writes each version that it reads as a record of its own, and fan-in lists the versions
//! that make up the snapshot in a catalog. Readers go through the head's catalog, so they see all
//! of a run's changes or none, and a repeated or abandoned run changes nothing.

mod catalog;
mod ingest;
mod outcome;
mod recovery;

use std::collections::BTreeMap;

use codewake_contracts::{DocCounts, DocId, SnapshotId, digest};
use codewake_ports::{Error, Record, Result, Write};
pub use ingest::Ingest;
pub use outcome::{Decision, Outcome, decide};
use serde::{Deserialize, Serialize};

use self::catalog::Catalog;
use crate::collections::{CATALOGS, DOCUMENTS};
use crate::filter::Filter;
use crate::{RepoStore, codec};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// It stays the same through edits and moves, and never names another document.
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

impl RepoStore {
    /// The documents of a finalised snapshot, by file. A library that no run has seen yet gets the
    /// source's, whose ids will be its own.
    pub fn documents(&self, snapshot: &SnapshotId) -> Result<Vec<Document>> {
        let catalog = self.catalog(snapshot)?;
        let shelf = (self.library()).and_then(|library| catalog.shelves.get(library));
        Ok(match shelf {
            Some(shelf) => catalog.shelved(shelf),
            None => catalog.documents,
        })
    }

    /// What a snapshot's run did to the documents of each of its source's `libraries`.
    pub(crate) fn library_docs(
        &self,
        libraries: &BTreeMap<String, Filter>,
        snapshot: &SnapshotId,
    ) -> Result<BTreeMap<String, DocCounts>> {
        if libraries.is_empty() {
            return Ok(BTreeMap::new());
        }
        let shelves = self.catalog(snapshot)?.shelves.into_iter();
        Ok(shelves.map(|(id, shelf)| (id, shelf.counts)).collect())
    }

    /// A document's Markdown, with `\n` line endings.
    pub fn document_text(&self, document: &Document) -> Result<String> {
        if let Some(record) = self.records().get(DOCUMENTS, &document.key())? {
            return codec::decode(&record.body);
        }

        match self.source()?.and_then(|source| source.head) {
            Some(head) if !self.has_documents(&head.snapshot_id)? => {
                Err(self.missing("a document", &head.snapshot_id))
            }
            _ => Err(replaced(&document.file)),
        }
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

    fn catalog(&self, snapshot: &SnapshotId) -> Result<Catalog> {
        let record = self.records().get(CATALOGS, snapshot.as_str())?;
        Catalog::decode(&record.ok_or_else(|| self.missing("the list of documents", snapshot))?)
    }
}

fn version_key(generation: u64, file: &str) -> String {
    format!("{generation}/{}", digest(&[file]))
}

fn replaced(what: impl std::fmt::Display) -> Error {
    Error::Failed(format!("the documents of {what} have been replaced"))
}
