//! What a run read from each file: how that went, and its text and chunks.
//!
//! The records are keyed by [`ArtifactId`], which names the run. A later snapshot shares them through
//! its manifest, so one that no manifest names will never be needed again.

use codewake_contracts::events::ChunkRef;
use codewake_contracts::{ArtifactId, Diagnostic, JobId, Subject};
use codewake_engine::facts::Facts;
use codewake_ports::{Error, Record, Result, Write};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::collections::{ARTIFACTS, CHUNKS};
use crate::facts::Parcel;
use crate::{FileOutcome, Manifest, ManifestFile, Published, RepoStore, RunPlan, codec};

/// The reading of one file for one snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParseJob {
    #[serde(flatten)]
    pub subject: Subject,
    pub file_path: String,
    pub outcome: FileOutcome,
    pub diagnostics: Vec<Diagnostic>,
}

impl ParseJob {
    pub fn new(
        subject: &Subject,
        file_path: &str,
        outcome: FileOutcome,
        diagnostics: Vec<Diagnostic>,
    ) -> Self {
        Self {
            subject: subject.clone(),
            file_path: file_path.to_owned(),
            outcome,
            diagnostics,
        }
    }

    pub fn job_id(&self) -> JobId {
        JobId::of_file(&self.subject.snapshot_id, &self.file_path)
    }

    pub fn artifact_id(&self) -> ArtifactId {
        ArtifactId::of_file(&self.subject.snapshot_id, &self.file_path)
    }
}

/// A source file's text, which all its chunks share.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChunkedText {
    pub text: String,
    pub chunks: Vec<ChunkRef>,
}

impl ChunkedText {
    /// Each chunk with its lines.
    pub fn hydrated(&self) -> impl Iterator<Item = (&ChunkRef, &str)> {
        let breaks = self.text.match_indices('\n').map(|(offset, _)| offset + 1);
        let starts: Vec<usize> = std::iter::once(0).chain(breaks).collect();

        self.chunks.iter().map(move |chunk| {
            let after = |lines: u32| *starts.get(lines as usize).unwrap_or(&self.text.len());
            (
                chunk,
                &self.text[after(chunk.start_line.saturating_sub(1))..after(chunk.end_line)],
            )
        })
    }
}

/// A job's records, encoded, so that the thread that parsed a file can drop its facts at once.
pub struct Artifact {
    job: Record,
    facts: Option<Parcel>,
    text: Option<Record>,
    published: Published,
}

impl Artifact {
    pub fn parsed(job: &ParseJob, facts: &Facts, text: &ChunkedText) -> Result<Self> {
        let record = record_of(job)?;
        Ok(Self {
            facts: Some(Parcel::new(&job.file_path, facts)?),
            text: Some(Record::new(&record.key).with_body(codec::encode(text)?)),
            job: record,
            published: Published::default(),
        })
    }

    pub fn passed_over(job: &ParseJob) -> Result<Self> {
        Ok(Self {
            job: record_of(job)?,
            facts: None,
            text: None,
            published: Published::default(),
        })
    }

    #[must_use]
    pub fn with_copies(self, published: Published) -> Self {
        Self { published, ..self }
    }
}

impl RepoStore {
    /// Without a `plan` the files are another producer's, which no merge reads, so no facts are kept.
    pub fn put_artifacts(
        &self,
        plan: Option<&RunPlan>,
        artifacts: impl IntoIterator<Item = Artifact>,
    ) -> Result<()> {
        let (jobs, facts, texts, published): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = artifacts
            .into_iter()
            .map(|it| (it.job, it.facts, it.text, it.published))
            .collect();
        self.publish(published)?;

        if let Some(plan) = plan {
            self.put_facts(plan, &Vec::from_iter(facts.into_iter().flatten()))?;
        }

        // A job's record goes last, so that it vouches for all the rest.
        let texts = texts
            .into_iter()
            .flatten()
            .map(|text| Write::Put(CHUNKS, text));
        self.write(texts.chain(jobs.into_iter().map(|job| Write::Put(ARTIFACTS, job))))
    }

    /// One answer for each id, in order.
    pub fn parse_jobs(&self, ids: &[ArtifactId]) -> Result<Vec<Option<ParseJob>>> {
        let records = self.get_all(ARTIFACTS, ids)?;
        records
            .iter()
            .map(|record| record.as_ref().map(Record::decode).transpose())
            .collect()
    }

    /// One answer for each id, in order.
    pub fn chunks(&self, ids: &[ArtifactId]) -> Result<Vec<Option<ChunkedText>>> {
        decode_bodies(self.get_all(CHUNKS, ids)?)
    }

    /// The text of each source or Markdown file of a snapshot, in order.
    pub fn texts(&self, manifest: &Manifest, paths: &[&str]) -> Result<Vec<Option<String>>> {
        let id = |path: &&str| manifest.get(path).and_then(ManifestFile::artifact_id);
        let ids: Vec<_> = paths
            .iter()
            .map(|path| id(path).unwrap_or_default())
            .collect();
        let records = self.get_all(CHUNKS, &ids)?;

        let absent = ids.iter().zip(&records).filter(|(_, text)| text.is_none());
        let absent: Vec<_> = absent.map(|(id, _)| id.clone()).collect();
        if self.had_texts(&absent)? {
            return Err(self.report(Error::damaged("the text of a file is missing")));
        }

        // The text is the first field of a `ChunkedText`, so its chunks need not be decoded.
        decode_bodies(records)
    }

    /// Whether any of these files was read, and so had its text stored. Its job is deleted first.
    pub(crate) fn had_texts(&self, ids: &[ArtifactId]) -> Result<bool> {
        if ids.is_empty() {
            return Ok(false);
        }
        let mut jobs = self.parse_jobs(ids)?.into_iter().flatten();
        Ok(jobs.any(|job| job.outcome == FileOutcome::Parsed))
    }
}

fn record_of(job: &ParseJob) -> Result<Record> {
    Record::new(job.artifact_id().as_str()).with_fields(job)
}

fn decode_bodies<T: DeserializeOwned>(records: Vec<Option<Record>>) -> Result<Vec<Option<T>>> {
    let decode = |record: Option<Record>| record.map(|record| codec::decode(&record.body));
    records
        .into_iter()
        .map(|record| decode(record).transpose())
        .collect()
}
