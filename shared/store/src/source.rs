//! A repository's one mutable record: what to sync, who is syncing it, and which snapshot is current.
//!
//! Everything else is written first, and takes effect when a compare-and-swap here points at it.

use std::collections::BTreeMap;

use codewake_contracts::{CommitSha, RepoId, SnapshotId, SourceKind, TraceId};
use codewake_ports::{Error, Record, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::collections::SOURCES;
use crate::filter::{Filter, FilterUnion};
use crate::health::Health;
use crate::work::Work;
use crate::{ENGINE_VERSION, History, RepoStore};

pub(crate) const SOURCE_KEY: &str = "source";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub repo_id: RepoId,
    /// A path, or a URL without credentials.
    pub location: String,
    pub owner: Owner,
    /// `None` follows the remote's `HEAD`.
    pub git_ref: Option<String>,
    pub history: History,
    pub docs_only: bool,
    pub filter: FilterUnion,
    /// The filter of each library that shows it, by id. `filter` is their union.
    #[serde(default)]
    pub libraries: BTreeMap<String, Filter>,
    /// It stopped being public, or its owner took back the access. Nothing of it may be served.
    pub quarantined: bool,
    /// A fingerprint of the remote's refs as the mirror has them.
    pub listed_refs: Option<String>,
    pub next_sync_at: Option<Timestamp>,
    pub created_at: Timestamp,
    /// The latest finalised snapshot.
    pub head: Option<Head>,
    /// The sync that was requested last, finished or not.
    pub last_sync: Option<TraceId>,
    /// One of the blobs that history was analysed without, because a partial clone lacked it.
    /// Its arrival is the sign that those commits are worth another look.
    pub missing_blob: Option<String>,
    /// A fingerprint of the replace refs through which the history was read, if there were any.
    #[serde(default)]
    pub replacements: Option<String>,
    pub(crate) work: Work,
    #[serde(default)]
    pub(crate) health: Health,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Owner {
    /// Registered by the operator, from the command line or by a direct invoke.
    CommandLine,
    /// Shared by every library that names its URL.
    Public,
    Private {
        library_id: String,
    },
}

impl Owner {
    pub(crate) fn source_kind(&self) -> Option<SourceKind> {
        match self {
            Self::CommandLine => None,
            Self::Public => Some(SourceKind::Public),
            Self::Private { .. } => Some(SourceKind::Private),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub snapshot_id: SnapshotId,
    pub commit_sha: CommitSha,
    pub generation: u64,
    pub finalised_at: Timestamp,
}

/// Where a source's ref stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tip {
    pub commit_sha: CommitSha,
    /// The commits at which a shallow clone is cut off, sorted. Deepening one is a change.
    pub boundary: Vec<CommitSha>,
}

/// The settings and the position that a run indexes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub tip: Tip,
    pub history: History,
    pub docs_only: bool,
    pub filter: FilterUnion,
    #[serde(default)]
    pub libraries: BTreeMap<String, Filter>,
    pub engine_version: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SyncStatus {
    Idle,
    Queued,
    Running,
}

impl Source {
    /// A source with the default settings, which has never been synced.
    pub fn new(repo_id: RepoId, location: impl Into<String>, owner: Owner) -> Self {
        Self {
            repo_id,
            location: location.into(),
            owner,
            git_ref: None,
            history: History::default(),
            docs_only: false,
            filter: FilterUnion::default(),
            libraries: BTreeMap::new(),
            quarantined: false,
            listed_refs: None,
            next_sync_at: None,
            created_at: Timestamp::now(),
            head: None,
            last_sync: None,
            missing_blob: None,
            replacements: None,
            work: Work::default(),
            health: Health::new(),
        }
    }

    /// A sync is running until its last commit is analysed.
    pub fn status(&self) -> SyncStatus {
        match (self.work.running(), &self.work.queued) {
            (Some(_), _) => SyncStatus::Running,
            (None, Some(_)) => SyncStatus::Queued,
            (None, None) => SyncStatus::Idle,
        }
    }

    /// The token of the sync that is running, or else queued.
    pub fn in_flight(&self) -> Option<&TraceId> {
        self.work.running().or(self.work.queued.as_ref())
    }

    /// The snapshot of the run that has opened and not yet settled.
    pub fn active_snapshot(&self) -> Option<&SnapshotId> {
        self.work.active.as_ref().map(|run| &run.snapshot_id)
    }

    pub(crate) fn is_head(&self, snapshot: &SnapshotId) -> bool {
        self.head
            .as_ref()
            .is_some_and(|head| head.snapshot_id == *snapshot)
    }

    /// Whether indexing `tip` with the present settings would change nothing.
    pub fn is_current(&self, tip: &Tip) -> bool {
        let wanted = self.target(tip.clone());

        // A run whose process died as it ended is left to the next, which takes over from it.
        let indexed = (self.work.indexed.as_ref()).filter(|_| self.work.active.is_none());
        indexed.is_some_and(|indexed| {
            let history = indexed.history;
            history >= wanted.history && *indexed == Target { history, ..wanted }
        })
    }

    /// A commit whose every ancestor has its analysis, so that a walk back from `tip` can stop there.
    pub fn analyzed_through(&self, tip: &Tip) -> Option<&CommitSha> {
        let indexed = self.work.indexed.as_ref()?;
        let holds = indexed.history == History::All
            && indexed.engine_version == ENGINE_VERSION
            && indexed.tip.boundary == tip.boundary;

        holds.then_some(&indexed.tip.commit_sha)
    }

    pub(crate) fn target(&self, tip: Tip) -> Target {
        Target {
            tip,
            history: if self.docs_only {
                History::None
            } else {
                self.history
            },
            docs_only: self.docs_only,
            filter: self.filter.clone(),
            libraries: self.libraries.clone(),
            engine_version: ENGINE_VERSION,
        }
    }

    pub(crate) fn to_record(&self) -> Result<Record> {
        let due_at = match self.in_flight() {
            Some(_) => self.work.check_at,
            None => self.next_sync_at,
        };

        Ok(Record::new(SOURCE_KEY)
            .with_fields(self)?
            .with_due_at(due_at))
    }
}

impl RepoStore {
    pub fn source(&self) -> Result<Option<Source>> {
        let mut source = self.read(SOURCES, SOURCE_KEY)?;
        if let (Some(viewer), Some(source)) = (&self.viewer, &mut source) {
            viewer.narrow_source(source);
        }
        Ok(source)
    }

    /// Stores `source` unless the repository has one, and returns whichever is stored.
    pub fn register(&self, source: Source) -> Result<Source> {
        loop {
            if let Some(stored) = self.source()? {
                return Ok(stored);
            }
            if self
                .records()
                .swap(SOURCES, &source.to_record()?)?
                .is_some()
            {
                return Ok(source);
            }
        }
    }

    /// Applies `change` atomically and returns its answer. It runs again if another writer came first.
    ///
    /// A repository that is not registered is an [`Error::Invalid`].
    pub fn update_source<T>(&self, mut change: impl FnMut(&mut Source) -> T) -> Result<T> {
        loop {
            let Some(stored) = self.records().get(SOURCES, SOURCE_KEY)? else {
                return Err(Error::Invalid(format!("{} is not registered", self.id())));
            };

            let before: Source = stored.decode()?;
            let mut after = before.clone();
            let answer = change(&mut after);
            if after == before {
                return Ok(answer);
            }

            let record = Record {
                version: stored.version,
                ..after.to_record()?
            };
            if self.records().swap(SOURCES, &record)?.is_some() {
                return Ok(answer);
            }
        }
    }

    /// Notes that the clone has fetched content that it lacked, so that nothing counts as indexed
    /// before it is looked at again. Returns the source as it then is.
    pub fn content_arrived(&self) -> Result<Source> {
        self.update_source(|source| {
            source.missing_blob = None;
            source.work.indexed = None;
            source.clone()
        })
    }

    pub(crate) fn delete_source(&self) -> Result<()> {
        self.records().delete(SOURCES, SOURCE_KEY)
    }
}
