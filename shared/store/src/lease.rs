//! The right to fetch a source and open its next run, held by one sync at a time.

use std::mem;

use codewake_contracts::{Run, RunStatus, SnapshotId, TraceId};
use codewake_ports::{Error, Result, unless_damaged};
use jiff::{SignedDuration, Timestamp};

use crate::queue::{PATIENCE, next_sync_after};
use crate::work::Tenure;
use crate::{Failure, RepoStore, RunPlan, Source, SyncState};

/// How long a lease lasts unless it is renewed. Renew it every third of this.
pub const LEASE_DURATION: SignedDuration = SignedDuration::from_secs(45);

#[derive(Clone, Debug)]
pub struct Lease {
    pub token: TraceId,
    /// That of the request, for the run's events to carry on.
    pub span_id: Option<String>,
    /// Unique to this lease. Once a later one is given, this one can change nothing.
    pub generation: u64,
    /// The source as it was when the lease was given.
    pub source: Source,
}

#[derive(Debug)]
pub enum Acquired {
    Lease(Box<Lease>),
    /// Another holds the lease: defer.
    Busy,
    /// This sync has opened its run. Publish what is [outstanding](RepoStore::outstanding), and
    /// [settle](RepoStore::settle) it.
    Underway(Box<RunPlan>),
    Finished,
}

enum Claim {
    Granted {
        source: Box<Source>,
        displaced: Option<TraceId>,
    },
    Busy,
    Underway(SnapshotId),
}

impl Source {
    fn claim(&mut self, token: &TraceId, now: Timestamp) -> Claim {
        if self.work.is_leased(now) {
            return Claim::Busy;
        }

        if let Some(run) = self.work.active.clone().filter(|run| run.token == *token) {
            self.work
                .lease
                .take_if(|lease| lease.token.as_ref() == Some(token));
            return Claim::Underway(run.snapshot_id);
        }

        // A holder that had opened its run is displaced only when the next run opens.
        let displaced = self.work.leaseholder().cloned().filter(|holder| {
            holder != token
                && self
                    .work
                    .active
                    .as_ref()
                    .is_none_or(|run| run.token != *holder)
        });

        // It takes over the work of the sync before it, and so answers to that one's libraries too.
        let work = &mut self.work;
        if work.queued.take_if(|queued| queued == token).is_some() {
            let asked = mem::take(&mut work.queued_for);
            match work.running() {
                Some(_) => work.running_for.join(asked),
                None => work.running_for = asked,
            }
        }
        if self.work.queued.is_none() {
            self.last_sync = Some(token.clone());
        }
        self.grant(Some(token.clone()), now);
        self.next_sync_at = Some(next_sync_after(now));

        Claim::Granted {
            source: Box::new(self.clone()),
            displaced,
        }
    }

    pub(crate) fn grant(&mut self, token: Option<TraceId>, now: Timestamp) {
        self.work.generation += 1;
        self.work.forgotten = false;
        self.work.lease = Some(Tenure {
            token,
            expires_at: now + LEASE_DURATION,
        });
        self.work.check_at = Some(now + PATIENCE);
    }

    /// The lease of this generation, if it has not been given up or given to another.
    pub(crate) fn tenure(&mut self, generation: u64) -> Option<&mut Tenure> {
        self.work
            .lease
            .as_mut()
            .filter(|_| self.work.generation == generation)
    }

    /// Takes a finished sync out of whichever places it holds.
    pub(crate) fn dismiss(&mut self, token: &TraceId) {
        let queued = self.work.queued.take_if(|queued| queued == token);
        let lease = self
            .work
            .lease
            .take_if(|lease| lease.token.as_ref() == Some(token));
        let active = self.work.active.take_if(|run| run.token == *token);

        if queued.is_some() || lease.is_some() || active.is_some() {
            self.next_sync_at = Some(next_sync_after(Timestamp::now()));
        }
    }
}

impl RepoStore {
    /// Decides what a `sync.requested` with this token calls for.
    pub fn acquire(&self, token: &TraceId, now: Timestamp) -> Result<Acquired> {
        if self
            .recorded_sync(token)?
            .is_some_and(|sync| sync.state.is_finished())
        {
            self.update_source(|source| source.dismiss(token))?;
            return Ok(Acquired::Finished);
        }

        self.dismiss_finished()?;
        match self.update_source(|source| source.claim(token, now))? {
            Claim::Busy => Ok(Acquired::Busy),
            Claim::Underway(snapshot) => Ok(match self.plan(&snapshot)? {
                Some(plan) => Acquired::Underway(Box::new(plan)),
                None => {
                    // If it was lost rather than pruned, this queues the sync that takes over.
                    drop(self.missing("the plan of a run", &snapshot));
                    Acquired::Finished
                }
            }),
            Claim::Granted { source, displaced } => {
                if let Some(displaced) = displaced {
                    self.update_sync(&displaced, |sync| sync.finish(SyncState::Superseded))?;
                }
                self.update_sync(token, |sync| {
                    sync.state = SyncState::Running;
                    sync.started_at.get_or_insert(now);
                    sync.audience = source.work.running_for.clone();
                })?;

                Ok(Acquired::Lease(Box::new(Lease {
                    token: token.clone(),
                    span_id: None,
                    generation: source.work.generation,
                    source: *source,
                })))
            }
        }
    }

    /// A sync's record says that it has finished a moment before its source lets go of it.
    pub(crate) fn dismiss_finished(&self) -> Result<()> {
        let source = self.source()?;
        let Some(token) = source.as_ref().and_then(|source| source.work.running()) else {
            return Ok(());
        };

        let sync = unless_damaged(self.unreported().recorded_sync(token))?.flatten();
        if sync.is_some_and(|sync| sync.state.is_finished()) {
            self.update_source(|source| source.dismiss(token))?;
        }
        Ok(())
    }

    /// Extends the lease. False if it was lost.
    pub fn renew(&self, lease: &Lease, now: Timestamp) -> Result<bool> {
        self.set_expiry(lease.generation, now + LEASE_DURATION)
    }

    /// Lets the lease run out at once, so that a retry of the same request need not wait.
    pub fn surrender(&self, lease: &Lease) -> Result<()> {
        self.set_expiry(lease.generation, Timestamp::UNIX_EPOCH)
            .map(drop)
    }

    /// Ends the sync stage's part in a run whose events are all published.
    pub fn release(&self, lease: &Lease) -> Result<()> {
        self.end_lease(lease.generation)
    }

    pub(crate) fn end_lease(&self, generation: u64) -> Result<()> {
        self.update_source(|source| {
            if source.tenure(generation).is_some() {
                source.work.lease = None;
            }
        })
    }

    /// Lets whatever lease there is run out, for a caller that knows its holder to be dead.
    pub fn break_lease(&self) -> Result<()> {
        self.update_source(|source| {
            if let Some(lease) = &mut source.work.lease {
                lease.expires_at = Timestamp::UNIX_EPOCH;
            }
        })
    }

    /// Ends a sync that found its source [current](Source::is_current).
    pub fn finish_unchanged(&self, lease: &Lease) -> Result<()> {
        let snapshot = self.head()?.ok_or_else(|| lost(lease))?;
        let mut library_docs = self.library_docs(&lease.source.libraries, &snapshot.snapshot_id)?;
        for counts in library_docs.values_mut() {
            *counts = counts.left_unchanged();
        }

        let run = Run {
            repo_id: self.id().clone(),
            snapshot_id: snapshot.snapshot_id,
            commit_sha: snapshot.commit_sha,
            status: RunStatus::Unchanged,
            files_parsed: 0,
            commits_analyzed: 0,
            docs: snapshot.docs.left_unchanged(),
            skipped_languages: Default::default(),
            diagnostics: Vec::new(),
        };

        self.update_sync(&lease.token, |sync| {
            sync.run = Some(run.clone());
            sync.library_docs = library_docs.clone();
            sync.finish(SyncState::Done);
        })?;
        self.update_source(|source| {
            source.dismiss(&lease.token);
            source.work.crashes = Default::default();
        })?;
        self.prune_syncs()
    }

    /// Ends a sync for good, wherever it stands. The head stays as it is.
    pub fn fail_sync(&self, token: &TraceId, failure: &Failure) -> Result<()> {
        // Failing for a source that was forgotten must not leave a record behind.
        if self.source()?.is_none() {
            return Ok(());
        }

        self.update_sync(token, |sync| {
            sync.failure = Some(failure.clone());
            sync.finish(SyncState::Failed);
        })?;
        self.update_source(|source| source.dismiss(token))?;
        self.prune_syncs()
    }

    pub(crate) fn set_expiry(&self, generation: u64, expires_at: Timestamp) -> Result<bool> {
        self.update_source(|source| {
            let tenure = source.tenure(generation);
            tenure
                .map(|tenure| tenure.expires_at = expires_at)
                .is_some()
        })
    }
}

pub(crate) fn lost(lease: &Lease) -> Error {
    Error::Unavailable(format!(
        "another sync of {} took over",
        lease.source.repo_id
    ))
}
