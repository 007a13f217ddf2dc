//! The history of a repository's syncs: one record for each token, from request to result.

use std::collections::{BTreeMap, HashMap};

use codewake_contracts::{DocCounts, RepoId, Run, SnapshotId, TraceId};
use codewake_ports::{Record, Result, Scan, Write};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::audience::Audience;
use crate::collections::SYNCS;
use crate::{RepoStore, Source, codec};

/// How many finished syncs are remembered for each library.
const KEPT: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SyncRecord {
    pub token: TraceId,
    pub repo_id: RepoId,
    pub state: SyncState,
    pub requested_at: Timestamp,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    /// Set once its work list is frozen: see [`RepoStore::progress`].
    pub snapshot_id: Option<SnapshotId>,
    pub failure: Option<Failure>,
    #[serde(default)]
    pub(crate) audience: Audience,
    /// What it did to each library's documents.
    #[serde(default)]
    pub(crate) library_docs: BTreeMap<String, DocCounts>,
    /// The result of a sync that is done. It is the record's body, since diagnostics can be many.
    #[serde(skip)]
    pub run: Option<Run>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SyncState {
    Queued,
    Running,
    Done,
    Failed,
    /// A later sync took over what this one had left.
    Superseded,
}

impl SyncState {
    pub fn is_finished(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    /// The source's location, ref or credentials are to blame, so trying again will not help.
    pub bad_input: bool,
}

impl SyncRecord {
    pub(crate) fn decode(record: &Record) -> Result<Self> {
        let mut sync: Self = record.decode()?;
        if !record.body.is_empty() {
            sync.run = Some(codec::decode_json(&record.body)?);
        }
        Ok(sync)
    }

    pub fn was_asked_by(&self, library: &str) -> bool {
        self.audience.libraries.contains(library)
    }

    pub(crate) fn finish(&mut self, state: SyncState) {
        self.state = state;
        self.finished_at = Some(Timestamp::now());
    }
}

impl RepoStore {
    /// A source names a sync a moment before its asker records it. Until then it is queued.
    pub fn sync(&self, token: &TraceId) -> Result<Option<SyncRecord>> {
        if let Some(recorded) = self.recorded_sync(token)? {
            return Ok(Some(recorded));
        }

        match self
            .source()?
            .filter(|source| source.work.has_in_flight(token))
        {
            Some(Source { work, .. }) => Ok(Some(SyncRecord {
                audience: match work.has_queued(token) {
                    true => work.queued_for,
                    false => work.running_for,
                },
                ..self.queued_sync(token)
            })),
            // It may have been recorded, and have finished, between the two reads.
            None => self.recorded_sync(token),
        }
    }

    pub(crate) fn recorded_sync(&self, token: &TraceId) -> Result<Option<SyncRecord>> {
        let record = self.records().get(SYNCS, token.as_str())?;
        let mut sync = record.as_ref().map(SyncRecord::decode).transpose()?;

        if let (Some(viewer), Some(sync)) = (&self.viewer, &mut sync) {
            viewer.narrow_sync(sync);
        }
        Ok(sync)
    }

    /// The recent syncs, newest first.
    pub fn syncs(&self) -> Result<Vec<SyncRecord>> {
        let mut syncs = self.scan_syncs(Scan::prefix(""))?;

        if let Some(viewer) = &self.viewer {
            syncs.retain(|sync| viewer.concerns(sync));
            syncs.truncate(KEPT);
            syncs.iter_mut().for_each(|sync| viewer.narrow_sync(sync));
        }
        Ok(syncs)
    }

    /// The sync of `source` that is in flight, or else the latest.
    pub fn latest_sync(&self, source: &Source) -> Result<Option<SyncRecord>> {
        if let Some(token) = source.in_flight() {
            return self.sync(token);
        }

        let last = source.last_sync.as_ref().map(|token| self.sync(token));
        match (last.transpose()?.flatten(), &self.viewer) {
            (last, Some(viewer)) if last.as_ref().is_none_or(|last| !viewer.concerns(last)) => {
                Ok(self.syncs()?.into_iter().next())
            }
            (last, _) => Ok(last),
        }
    }

    fn scan_syncs(&self, scan: Scan<'_>) -> Result<Vec<SyncRecord>> {
        let records = self.records().scan(SYNCS, scan)?;
        let mut syncs: Vec<_> = records
            .iter()
            .map(SyncRecord::decode)
            .collect::<Result<_>>()?;

        syncs.sort_by_key(|sync| std::cmp::Reverse(sync.requested_at));
        Ok(syncs)
    }

    /// Changes a sync's record, which is made if need be. A finished one never changes again.
    pub(crate) fn update_sync(
        &self,
        token: &TraceId,
        change: impl Fn(&mut SyncRecord),
    ) -> Result<()> {
        loop {
            let stored = self.records().get(SYNCS, token.as_str())?;
            let mut sync = match &stored {
                Some(record) => record.decode()?,
                None => self.queued_sync(token),
            };
            if sync.state.is_finished() {
                return Ok(());
            }
            change(&mut sync);

            let mut record = Record::new(token.as_str()).with_fields(&sync)?;
            record.version = stored.and_then(|record| record.version);
            if let Some(run) = &sync.run {
                record.body = codec::encode_json(run)?;
            }
            if self.records().swap(SYNCS, &record)?.is_some() {
                return Ok(());
            }
        }
    }

    /// Counts each library's syncs apart, so that none can push out another's.
    pub(crate) fn prune_syncs(&self) -> Result<()> {
        let syncs = self.scan_syncs(Scan::prefix("").without_bodies())?;
        if syncs.len() <= KEPT {
            return Ok(());
        }

        let libraries = self.source()?.map(|source| source.libraries);
        let libraries = libraries.unwrap_or_default();
        let mut counts = HashMap::<Option<&String>, usize>::new();
        let mut deletions = Vec::new();

        for sync in syncs.iter().filter(|sync| sync.state.is_finished()) {
            let askers = sync.audience.libraries.iter();
            let askers = askers.filter(|id| libraries.contains_key(*id)).map(Some);
            let holders: Vec<_> = askers
                .chain(sync.audience.everyone.then_some(None))
                .collect();

            for &holder in &holders {
                *counts.entry(holder).or_default() += 1;
            }
            if holders.iter().all(|holder| counts[holder] > KEPT) {
                deletions.push(Write::Delete(SYNCS, sync.token.to_string()));
            }
        }
        self.write(deletions)
    }

    fn queued_sync(&self, token: &TraceId) -> SyncRecord {
        SyncRecord {
            token: token.clone(),
            repo_id: self.id().clone(),
            state: SyncState::Queued,
            requested_at: Timestamp::now(),
            started_at: None,
            finished_at: None,
            snapshot_id: None,
            failure: None,
            audience: Audience::default(),
            library_docs: BTreeMap::new(),
            run: None,
        }
    }
}
