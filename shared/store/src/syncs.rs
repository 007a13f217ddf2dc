//! The history of a repository's syncs: one record for each token, from request to result.

use codewake_contracts::{RepoId, Run, SnapshotId, TraceId};
use codewake_ports::{Record, Result, Scan, Write};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::collections::SYNCS;
use crate::{Repo, codec};

/// How many finished syncs are remembered.
const KEPT: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SyncRecord {
    pub token: TraceId,
    pub repo_id: RepoId,
    pub state: SyncState,
    pub requested_at: Timestamp,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    /// Set once its work list is frozen: see [`Repo::progress`].
    pub snapshot_id: Option<SnapshotId>,
    pub failure: Option<Failure>,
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

    pub(crate) fn finish(&mut self, state: SyncState) {
        self.state = state;
        self.finished_at = Some(Timestamp::now());
    }
}

impl Repo {
    pub fn sync(&self, token: &TraceId) -> Result<Option<SyncRecord>> {
        let record = self.records().get(SYNCS, token.as_str())?;
        record.as_ref().map(SyncRecord::decode).transpose()
    }

    /// The recent syncs, newest first.
    pub fn syncs(&self) -> Result<Vec<SyncRecord>> {
        let records = self.records().scan(SYNCS, Scan::prefix(""))?;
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

    pub(crate) fn prune_syncs(&self) -> Result<()> {
        let records = self.outlines(SYNCS, "")?;
        let mut syncs: Vec<SyncRecord> =
            records.iter().map(Record::decode).collect::<Result<_>>()?;
        syncs.sort_by_key(|sync| std::cmp::Reverse(sync.requested_at));

        let old = syncs.iter().skip(KEPT);
        self.write(old.map(|sync| Write::Delete(SYNCS, sync.token.to_string())))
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
            run: None,
        }
    }
}
