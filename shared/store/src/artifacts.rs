//! What a run read from each file: its facts, and for source code its text and chunks.
//!
//! The records are keyed by [`ArtifactId`], which names the run. A later snapshot shares them through
//! its manifest, so one that no manifest names will never be needed again.
//!
//! Facts are only on their way to fan-in, whose engine saves them. So they travel in objects that no
//! snapshot names, which the run's pruning deletes.

use std::collections::BTreeSet;
use std::mem;
use std::ops::Range;

use codewake_contracts::events::ChunkRef;
use codewake_contracts::{ArtifactId, Diagnostic, JobId, Subject};
use codewake_engine::facts::Facts;
use codewake_ports::{Bytes, Error, Record, Result, Write, content_name, is_named_for};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::collections::{ARTIFACTS, CHUNKS};
use crate::{FileOutcome, Manifest, ManifestFile, Published, RepoStore, RunPlan, codec};

/// The reading of one file for one snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParseJob {
    pub job_id: JobId,
    pub artifact_id: ArtifactId,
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
            job_id: JobId::of_file(&subject.snapshot_id, file_path),
            artifact_id: ArtifactId::of_file(&subject.snapshot_id, file_path),
            subject: subject.clone(),
            file_path: file_path.to_owned(),
            outcome,
            diagnostics,
        }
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
    facts: Bytes,
    text: Option<Record>,
    published: Published,
}

/// The body of a job's record: where its facts lie until its run is merged.
#[derive(Serialize, Deserialize)]
struct FactsPlace {
    object: String,
    bytes: Range<usize>,
}

#[derive(Serialize)]
struct ChunkFields<'a> {
    #[serde(flatten)]
    subject: &'a Subject,
    file_path: &'a str,
    chunk_count: usize,
}

impl Artifact {
    /// A file that was passed over has [`Facts::Unreadable`] and no text.
    pub fn new(job: &ParseJob, facts: &Facts, text: Option<&ChunkedText>) -> Result<Self> {
        let record = || Record::new(job.artifact_id.as_str());
        let encode_text = |text: &ChunkedText| -> Result<Record> {
            let fields = ChunkFields {
                subject: &job.subject,
                file_path: &job.file_path,
                chunk_count: text.chunks.len(),
            };
            Ok(record()
                .with_fields(&fields)?
                .with_body(codec::encode(text)?))
        };

        Ok(Self {
            job: record().with_fields(job)?,
            facts: codec::encode_passing(facts)?,
            text: text.map(encode_text).transpose()?,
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
        let (mut jobs, facts, texts, published): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = artifacts
            .into_iter()
            .map(|it| (it.job, it.facts, it.text, it.published))
            .collect();
        self.publish(published)?;

        if let Some(plan) = plan.filter(|_| !jobs.is_empty()) {
            for (job, place) in jobs.iter_mut().zip(self.put_facts(plan, &facts)?) {
                job.body = codec::encode_passing(&place)?;
            }
        }

        // A job's record goes last, so that it vouches for all the rest.
        let texts = texts
            .into_iter()
            .flatten()
            .map(|text| Write::Put(CHUNKS, text));
        self.write(texts.chain(jobs.into_iter().map(|job| Write::Put(ARTIFACTS, job))))
    }

    fn put_facts(&self, plan: &RunPlan, facts: &[Bytes]) -> Result<Vec<FactsPlace>> {
        let content = Bytes::from(facts.concat());
        let object = plan.object_key(&format!("facts/{}", content_name(&content)));
        self.ports().objects.put(&object, content)?;

        let places = facts.iter().scan(0, |end, encoded| {
            let start = mem::replace(end, *end + encoded.len());
            Some(FactsPlace {
                object: object.clone(),
                bytes: start..*end,
            })
        });
        Ok(places.collect())
    }

    /// One answer for each id, in order.
    pub fn parse_jobs(&self, ids: &[ArtifactId]) -> Result<Vec<Option<ParseJob>>> {
        let records = self.get_all(ARTIFACTS, ids)?;
        records
            .iter()
            .map(|record| record.as_ref().map(Record::decode).transpose())
            .collect()
    }

    /// One answer for each id, in order. A run that has been merged or replaced has none.
    pub fn facts(&self, ids: &[ArtifactId]) -> Result<Vec<Option<Facts>>> {
        let places: Vec<Option<FactsPlace>> =
            decode_bodies(self.get_all(ARTIFACTS, ids)?, codec::decode_passing)?;
        let keys = places.iter().flatten().map(|place| place.object.as_str());
        let keys = Vec::from_iter(BTreeSet::from_iter(keys));
        let objects = self.ports().objects.get_many(&keys)?;

        for (key, content) in keys.iter().zip(&objects) {
            if content.as_ref().is_some_and(|it| !is_named_for(key, it)) {
                return Err(self.damaged(key));
            }
        }

        let encoded = |place: &FactsPlace| {
            let object = objects[keys.binary_search(&place.object.as_str()).ok()?].as_ref()?;
            object.get(place.bytes.clone())
        };
        (places.par_iter())
            .map(|place| {
                place
                    .as_ref()
                    .and_then(encoded)
                    .map(codec::decode_passing)
                    .transpose()
            })
            .collect()
    }

    /// One answer for each id, in order.
    pub fn chunks(&self, ids: &[ArtifactId]) -> Result<Vec<Option<ChunkedText>>> {
        decode_bodies(self.get_all(CHUNKS, ids)?, codec::decode)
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
        let decode = |record: Option<Record>| record.map(|record| codec::decode(&record.body));
        (records.into_iter())
            .map(|record| decode(record).transpose())
            .collect()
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

fn decode_bodies<T: Send>(
    records: Vec<Option<Record>>,
    decode: fn(&[u8]) -> Result<T>,
) -> Result<Vec<Option<T>>> {
    let decode = |record: Option<Record>| record.map(|record| decode(&record.body));
    records
        .into_par_iter()
        .map(|record| decode(record).transpose())
        .collect()
}
