//! The readable copies of what events announce, which the shared back end keeps for other services.
//!
//! Nothing here reads them. Each is stored before the private record that it copies, so that one
//! vouches for it, and has a key that starts with that record's, so that they go together.

mod parts;

use codewake_contracts::analysis::Analysis;
use codewake_contracts::delta::Delta;
use codewake_contracts::records::{
    AnalysisRecord, ChunkRecord, DocumentRecord, Export, GraphRecord, Header, Origin, Section, uri,
};
use codewake_contracts::{AnalysisId, ArtifactId, Commit, CommitSha, DeltaId};
use codewake_ports::{Collection, Error, Record, Result, Write};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use self::parts::{Cut, cut};
use crate::documents::Document;
use crate::{ChunkedText, CommitInfo, ParseJob, RepoStore, StoredSnapshot};

/// Where records of one kind go, and where the parts of the large ones do.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub whole: Collection,
    pub parts: Collection,
}

impl Kind {
    pub const DELTA: Self = Self::new("published/graph_deltas", "published/graph_delta_parts");
    pub const ANALYSIS: Self = Self::new(
        "published/commit_analyses",
        "published/commit_analysis_parts",
    );
    pub const CHUNK: Self = Self::new("published/code_chunks", "published/code_chunk_parts");
    pub const DOCUMENT: Self = Self::new(
        "published/parsed_documents",
        "published/parsed_document_parts",
    );
    pub const GRAPH: Self = Self::new(
        "published/snapshot_graphs",
        "published/snapshot_graph_parts",
    );

    const fn new(whole: &'static str, parts: &'static str) -> Self {
        Self {
            whole: Collection(whole),
            parts: Collection(parts),
        }
    }
}

/// Records that are ready to be stored. There are none on the embedded back end.
#[derive(Default)]
pub struct Published {
    parts: Vec<Write>,
    wholes: Vec<Write>,
    bytes: usize,
}

impl Published {
    pub fn size(&self) -> usize {
        self.bytes
    }

    /// `owner` is the key of the private record.
    fn add(
        &mut self,
        repo: &RepoStore,
        kind: Kind,
        (owner, id): (&str, &str),
        content: &impl Serialize,
    ) -> Result<()> {
        let record = |id: String, json: Vec<u8>, part_uris| -> Result<Record> {
            let record = Record::new(format!("{owner}/{id}")).with_body(json);
            record.with_fields(&Header {
                id,
                repo_id: repo.id().clone(),
                part_uris,
            })
        };

        let Cut { whole, parts } =
            cut(content).map_err(|cause| Error::failed("cannot encode a record", cause))?;
        self.bytes += parts.iter().chain([&whole]).map(Vec::len).sum::<usize>();

        let mut part_uris = Vec::new();
        for (number, part) in parts.into_iter().enumerate() {
            let id = format!("{id}.{number}");
            part_uris.extend(kind.parts.published_as().map(|parts| uri(parts, &id)));
            let part = record(id, part, Vec::new())?;
            self.parts.push(Write::Put(kind.parts, part));
        }

        let whole = record(id.to_owned(), whole, part_uris)?;
        self.wholes.push(Write::Put(kind.whole, whole));
        Ok(())
    }
}

impl RepoStore {
    /// Whether other services can read this store.
    pub fn publishes(&self) -> bool {
        self.ports().mirror.is_shared()
    }

    /// Parts go first, so that whoever finds a record finds all of it.
    pub fn publish(&self, records: impl IntoIterator<Item = Published>) -> Result<()> {
        let (parts, wholes): (Vec<_>, Vec<_>) = records
            .into_iter()
            .map(|each| (each.parts, each.wholes))
            .unzip();
        self.write(parts.into_iter().chain(wholes).flatten())
    }

    pub fn published_chunks(
        &self,
        job: &ParseJob,
        language: &str,
        text: &ChunkedText,
    ) -> Result<Published> {
        self.publishing(|published| {
            let owner = job.artifact_id();
            text.hydrated().try_for_each(|(chunk, lines)| {
                let record = ChunkRecord {
                    origin: origin(job),
                    language: language.to_owned(),
                    chunk: chunk.clone(),
                    text: lines.to_owned(),
                };
                let ids = (owner.as_str(), chunk.chunk_id.as_str());
                published.add(self, Kind::CHUNK, ids, &record)
            })
        })
    }

    /// `headings` are the document's, each with its line.
    pub fn published_document<'a>(
        &self,
        job: &ParseJob,
        (document, text): (&Document, &str),
        headings: impl Iterator<Item = (u32, &'a str)>,
    ) -> Result<Published> {
        self.publishing(|published| {
            let record = DocumentRecord {
                origin: origin(job),
                doc_id: document.doc_id.clone(),
                title: document.title.clone(),
                sections: sections(text, headings),
            };
            let id = job.artifact_id();
            published.add(self, Kind::DOCUMENT, (id.as_str(), id.as_str()), &record)
        })
    }

    pub fn published_analysis(
        &self,
        commit: &CommitInfo,
        shallow_boundary: bool,
        analysis: impl FnOnce() -> Analysis,
    ) -> Result<Published> {
        self.publishing(|published| {
            let record = AnalysisRecord {
                analysis: analysis(),
                commit: Commit::new(&commit.author, commit.time, &commit.subject),
                shallow_boundary,
            };
            let (owner, id) = (
                AnalysisId::of(&commit.sha),
                AnalysisId::published(self.id(), &commit.sha),
            );
            published.add(self, Kind::ANALYSIS, (owner.as_str(), id.as_str()), &record)
        })
    }

    pub(crate) fn published_delta(
        &self,
        commit: &CommitSha,
        delta: impl FnOnce() -> Delta,
    ) -> Result<Published> {
        let (owner, id) = (DeltaId::of(commit), DeltaId::published(self.id(), commit));
        self.publishing(|published| {
            published.add(self, Kind::DELTA, (owner.as_str(), id.as_str()), &delta())
        })
    }

    pub(crate) fn published_graph(&self, snapshot: &StoredSnapshot) -> Result<Published> {
        let (repo, commit) = (self.id().as_str(), snapshot.commit_sha.as_str());
        let command = ["codewake", "export", "--repo", repo, "--at", commit];
        let record = GraphRecord {
            snapshot_id: snapshot.snapshot_id.clone(),
            commit_sha: snapshot.commit_sha.clone(),
            node_count: snapshot.node_count,
            edge_count: snapshot.edge_count,
            export: Export {
                command: command.map(str::to_owned).into(),
                route: format!(
                    "/v1/repos/{}/export?at={commit}",
                    utf8_percent_encode(repo, NON_ALPHANUMERIC)
                ),
            },
        };

        let id = ArtifactId::merged(&snapshot.snapshot_id);
        self.publishing(|published| {
            published.add(self, Kind::GRAPH, (id.as_str(), id.as_str()), &record)
        })
    }

    /// Adds to `writes` the deletion of the copies of each private record that they delete.
    pub(crate) fn with_copies(&self, writes: impl IntoIterator<Item = Write>) -> Vec<Write> {
        let mut writes = Vec::from_iter(writes);
        if !self.publishes() {
            return writes;
        }

        for (private, kind) in crate::collections::COPIES {
            let owners = writes.iter().filter_map(|write| match write {
                Write::Delete(collection, key) if *collection == private => Some(format!("{key}/")),
                _ => None,
            });
            let owners: Vec<String> = owners.collect();
            for collection in [kind.whole, kind.parts] {
                writes.extend(
                    owners
                        .iter()
                        .map(|owner| Write::DeletePrefix(collection, owner.clone())),
                );
            }
        }
        writes
    }

    fn publishing(&self, fill: impl FnOnce(&mut Published) -> Result<()>) -> Result<Published> {
        let mut published = Published::default();
        if self.publishes() {
            fill(&mut published)?;
        }
        Ok(published)
    }
}

fn origin(job: &ParseJob) -> Origin {
    Origin {
        snapshot_id: job.subject.snapshot_id.clone(),
        commit_sha: job.subject.commit_sha.clone(),
        file_path: job.file_path.clone(),
    }
}

fn sections<'a>(text: &str, headings: impl Iterator<Item = (u32, &'a str)>) -> Vec<Section> {
    let mut headings = headings.peekable();
    let mut sections: Vec<Section> = Vec::new();

    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let heading = headings.next_if(|&(start, _)| start <= number);
        match sections.last_mut().filter(|_| heading.is_none()) {
            Some(open) => {
                open.text.push_str(line);
                open.end_line = number;
            }
            None => sections.push(Section {
                heading: heading.map(|(_, heading)| heading.to_owned()),
                start_line: number,
                end_line: number,
                text: line.to_owned(),
            }),
        }
    }
    sections
}
