//! Each commit's graph delta and analysis, keyed by the commit alone: every run shares them.

use std::borrow::Cow;
use std::collections::HashSet;

use codewake_contracts::analysis::Analysis;
use codewake_contracts::delta::Delta;
use codewake_contracts::{AnalysisId, CommitSha, DeltaId};
use codewake_engine::analysis::{Evidence, Verdict, analyze};
use codewake_engine::graph::GraphDelta;
use codewake_ports::{Collection, Record, Result, Write};
use serde::{Deserialize, Serialize};

use crate::collections::{ANALYSES, DELTAS};
use crate::{ENGINE_VERSION, Published, RepoStore, codec};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitInfo {
    pub sha: CommitSha,
    /// The first parent first.
    pub parents: Vec<CommitSha>,
    pub author: String,
    /// The author's date, in seconds since 1970.
    pub time: i64,
    /// The first line of the message.
    pub subject: String,
    /// The clone lacked its parents or some content, so its delta is made again when it is next asked for.
    pub provisional: bool,
}

/// What the delta stage hands to analyze.
#[derive(Serialize, Deserialize)]
pub struct CommitEvidence {
    pub commit: CommitInfo,
    pub evidence: Evidence,
}

/// A commit's evidence, with what analyze made of it.
pub struct Judged {
    pub commit: CommitInfo,
    pub evidence: Evidence,
    pub verdict: Verdict,
}

/// The body of a delta's record. It starts as a [`CommitEvidence`], so that analyze need not decode the graph.
#[derive(Serialize, Deserialize)]
struct DeltaBody<'a> {
    commit: Cow<'a, CommitInfo>,
    evidence: Cow<'a, Evidence>,
    graph: Cow<'a, GraphDelta>,
}

/// The fields of a delta's record and of an analysis's.
#[derive(Serialize, Deserialize)]
pub(crate) struct CommitFields {
    pub commit_sha: CommitSha,
    pub engine_version: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub provisional: bool,
}

impl CommitFields {
    fn of(commit: &CommitInfo) -> Self {
        Self {
            commit_sha: commit.sha.clone(),
            engine_version: ENGINE_VERSION,
            provisional: commit.provisional,
        }
    }
}

#[derive(Serialize)]
struct AnalysisFields<'a> {
    #[serde(flatten)]
    commit: CommitFields,
    summary: &'a str,
    breaking_count: u32,
}

/// A delta's record, encoded, so that the thread that walks history holds little.
pub struct EncodedDelta(Record, Published);

impl EncodedDelta {
    pub fn new(
        repo: &RepoStore,
        commit: &CommitInfo,
        evidence: &Evidence,
        graph: &GraphDelta,
    ) -> Result<Self> {
        let published = repo.published_delta(&commit.sha, || wire(commit, graph))?;
        let record = Record::new(DeltaId::of(&commit.sha).as_str());
        let record = record.with_fields(&CommitFields::of(commit))?;

        let body = codec::encode(&DeltaBody {
            commit: Cow::Borrowed(commit),
            evidence: Cow::Borrowed(evidence),
            graph: Cow::Borrowed(graph),
        })?;
        Ok(Self(record.with_body(body), published))
    }

    pub fn size(&self) -> usize {
        self.0.body.len() + self.1.size()
    }
}

/// A delta's record as it was read, to be decoded on any thread.
pub struct StoredDelta(Record);

impl StoredDelta {
    pub fn evidence(&self) -> Result<CommitEvidence> {
        codec::decode(&self.0.body)
    }
}

impl RepoStore {
    pub fn put_deltas(&self, deltas: impl IntoIterator<Item = EncodedDelta>) -> Result<()> {
        let deltas = deltas
            .into_iter()
            .map(|delta| (Write::Put(DELTAS, delta.0), delta.1));
        let (writes, published): (Vec<_>, Vec<_>) = deltas.unzip();

        self.publish(published)?;
        self.write(writes)
    }

    /// One answer for each commit, in order.
    pub fn stored_deltas(&self, commits: &[CommitSha]) -> Result<Vec<Option<StoredDelta>>> {
        let records = self.current(DELTAS, commits.iter().map(DeltaId::of))?;
        Ok(records
            .into_iter()
            .map(|record| record.map(StoredDelta))
            .collect())
    }

    /// The commit's delta against its first parent.
    pub fn delta(&self, commit: &CommitSha) -> Result<Option<Delta>> {
        let Some(record) = self.current(DELTAS, [DeltaId::of(commit)])?.pop().flatten() else {
            return Ok(None);
        };

        let DeltaBody { commit, graph, .. } = codec::decode(&record.body)?;
        Ok(Some(wire(&commit, &graph)))
    }

    /// One answer for each commit, in order. The long lists of an analysis are stored once, in its
    /// delta's evidence, and joined to its verdict here.
    pub fn judged(&self, commits: &[CommitSha]) -> Result<Vec<Option<Judged>>> {
        let verdicts = self.current(ANALYSES, commits.iter().map(AnalysisId::of))?;
        let join = |delta: StoredDelta, verdict: Option<Record>| {
            let CommitEvidence { commit, evidence } = delta.evidence()?;
            let verdict = match verdict {
                Some(record) => codec::decode(&record.body)?,
                // The analyze stage is about to store just this.
                None => analyze(&evidence),
            };
            Ok(Judged {
                commit,
                evidence,
                verdict,
            })
        };

        let stored = self.stored_deltas(commits)?.into_iter().zip(verdicts);
        stored
            .map(|(delta, verdict)| delta.map(|delta| join(delta, verdict)).transpose())
            .collect()
    }

    /// With nothing hidden.
    pub fn analysis(&self, commit: &CommitSha) -> Result<Option<Analysis>> {
        let judged = self.judged(std::slice::from_ref(commit))?.pop().flatten();
        Ok(judged.map(
            |Judged {
                 commit,
                 evidence,
                 verdict,
             }| {
                verdict.render(&evidence, Some(commit.sha), commit.parents.first().cloned())
            },
        ))
    }

    /// Those of `commits` that still need an analysis, in order.
    pub fn unanalyzed(&self, mut commits: Vec<CommitSha>) -> Result<Vec<CommitSha>> {
        let records = self.get_all(ANALYSES, commits.iter().map(AnalysisId::of))?;
        let done = settled_commits(records.iter().flatten())?;

        commits.retain(|commit| !done.contains(commit));
        Ok(commits)
    }

    /// Those of `commits` whose delta is stored for good.
    pub fn with_deltas(&self, commits: &[CommitSha]) -> Result<HashSet<CommitSha>> {
        let records = self.get_all(DELTAS, commits.iter().map(DeltaId::of))?;
        settled_commits(records.iter().flatten())
    }

    pub(crate) fn analysis_record(commit: &CommitInfo, verdict: &Verdict) -> Result<Record> {
        let fields = AnalysisFields {
            commit: CommitFields::of(commit),
            summary: &verdict.summary,
            breaking_count: verdict.breaking,
        };

        let record = Record::new(AnalysisId::of(&commit.sha).as_str()).with_fields(&fields)?;
        Ok(record.with_body(codec::encode(verdict)?))
    }

    /// The key and the fields of every delta, or of every analysis.
    pub(crate) fn commit_records(
        &self,
        collection: Collection,
    ) -> Result<Vec<(String, CommitFields)>> {
        let records = self.outlines(collection, "")?.into_iter();
        records
            .map(|record| Ok((record.key.clone(), record.decode()?)))
            .collect()
    }

    /// The records that this version of the engine wrote.
    fn current(
        &self,
        collection: Collection,
        keys: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<Option<Record>>> {
        if let Some(source) = self.source()? {
            self.check_version(&source)?;
        }
        let mut records = self.get_all(collection, keys)?;

        for slot in &mut records {
            if let Some(record) = slot
                && record.decode::<CommitFields>()?.engine_version != ENGINE_VERSION
            {
                *slot = None;
            }
        }
        Ok(records)
    }
}

fn wire(commit: &CommitInfo, graph: &GraphDelta) -> Delta {
    let parent = commit.parents.first().map(CommitSha::as_str);
    graph.to_wire(commit.sha.as_str(), parent)
}

fn settled_commits<'a>(
    records: impl IntoIterator<Item = &'a Record>,
) -> Result<HashSet<CommitSha>> {
    let mut commits = HashSet::new();

    for record in records {
        let fields: CommitFields = record.decode()?;
        if fields.engine_version == ENGINE_VERSION && !fields.provisional {
            commits.insert(fields.commit_sha);
        }
    }
    Ok(commits)
}
