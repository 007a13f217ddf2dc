//! Asking for a sync, by hand or by the timer, and noticing when its events were lost.

use codewake_contracts::events::SyncRequested;
use codewake_contracts::{RepoId, SnapshotId, TraceId};
use codewake_ports::{Error, Result};
use jiff::{SignedDuration, Timestamp};

use crate::audience::Audience;
use crate::collections::SOURCES;
use crate::work::Trigger;
use crate::{RepoStore, Source, Store, SyncState};

const SYNC_INTERVAL: SignedDuration = SignedDuration::from_hours(1);
const JITTER: f64 = 0.2;
const RATE_WINDOW: SignedDuration = SignedDuration::from_hours(1);

/// The most sources that one tick attends to. The rest are first in line at the next.
const TICK_LIMIT: usize = 10_000;

/// How long a sync may show no progress before the timer publishes its events again.
pub const PATIENCE: SignedDuration = SignedDuration::from_mins(2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Requested {
    /// A sync that has yet to look at the source will run under this token.
    Queued(TraceId),
    InFlight(TraceId),
    Limited {
        retry_after: SignedDuration,
    },
}

/// What one tick of the timer did, and what it leaves to the sync stage.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tick {
    /// Sources whose time had come. Each is claimed by one tick, however many run at once.
    pub claimed: Vec<(RepoId, TraceId)>,
    /// Runs that stopped making progress. Their requests are published again, on which sync
    /// finds them [underway](crate::Acquired::Underway) and publishes what is outstanding.
    pub stalled: Vec<(RepoId, SnapshotId)>,
}

/// An hour from `now`, give or take a fifth, so that sources drift apart.
pub(crate) fn next_sync_after(now: Timestamp) -> Timestamp {
    now + SYNC_INTERVAL.mul_f64(1.0 + JITTER * (2.0 * fastrand::f64() - 1.0))
}

impl RepoStore {
    /// Queues a sync that someone asked for, unless one of theirs is in flight or they asked too often.
    pub fn request_sync(&self, per_hour: usize, now: Timestamp) -> Result<Requested> {
        self.dismiss_finished()?;
        let (requested, source) = self.update_source(|source| {
            (
                source.request(self.library(), per_hour, now),
                source.clone(),
            )
        })?;

        if let Requested::Queued(token) = &requested {
            self.announce(&source, token)?;
        }
        Ok(requested)
    }

    /// Queues a sync for a push, new settings or the command line, behind any that may have missed it.
    pub fn queue_sync(&self, now: Timestamp) -> Result<TraceId> {
        let (token, source) =
            self.update_source(|source| (source.enqueue(self.library(), now), source.clone()))?;
        self.announce(&source, &token)?;
        Ok(token)
    }

    /// Publishes again the request of every unfinished sync that no live lease covers.
    pub fn republish_requests(&self, now: Timestamp) -> Result<()> {
        let Some(source) = self.source()? else {
            return Ok(());
        };

        let unattended = source
            .work
            .running()
            .filter(|_| !source.work.is_leased(now));
        for token in unattended.into_iter().chain(&source.work.queued) {
            self.announce(&source, token)?;
        }
        Ok(())
    }

    fn record_request(&self, source: &Source, token: &TraceId) -> Result<()> {
        let audience = &source.work.queued_for;
        let is_queued = source.work.has_queued(token);
        if self
            .recorded_sync(token)?
            .is_none_or(|sync| is_queued && sync.audience != *audience)
        {
            self.update_sync(token, |sync| {
                if sync.state == SyncState::Queued {
                    sync.audience = audience.clone();
                }
            })?;
        }
        Ok(())
    }

    pub(crate) fn announce(&self, source: &Source, token: &TraceId) -> Result<()> {
        self.record_request(source, token)?;
        let event =
            SyncRequested::new(self.id().clone(), token.clone(), source.owner.source_kind());
        self.ports().bus.publish([event])
    }

    fn attend(&self, now: Timestamp, tick: &mut Tick) -> Result<()> {
        let Some(turn) = self.update_source(|source| source.take_turn(now))? else {
            return Ok(());
        };

        match turn {
            Turn::Claimed(source, token) => {
                self.announce(&source, &token)?;
                tick.claimed.push((self.id().clone(), token));
            }
            Turn::Check(None) => self.republish_requests(now)?,
            Turn::Check(Some(snapshot)) => {
                if self
                    .last_progress(&snapshot)?
                    .is_none_or(|last| last + PATIENCE <= now)
                {
                    self.republish_requests(now)?;
                    tick.stalled.push((self.id().clone(), snapshot));
                }
            }
        }
        Ok(())
    }
}

enum Turn {
    Claimed(Box<Source>, TraceId),
    /// Something is in flight; the snapshot is that of its run, if nothing waits behind that.
    Check(Option<SnapshotId>),
}

impl Source {
    fn request(&mut self, library: Option<&str>, per_hour: usize, now: Timestamp) -> Requested {
        let work = &mut self.work;
        let running = work
            .running()
            .filter(|_| work.running_for.includes(library));
        let queued = (work.queued.as_ref()).filter(|_| work.queued_for.includes(library));
        if let Some(token) = running.or(queued) {
            return Requested::InFlight(token.clone());
        }

        work.triggers
            .retain(|trigger| trigger.at + RATE_WINDOW > now);
        let own = |trigger: &&Trigger| trigger.library.as_deref() == library;
        let recent: Vec<_> = work.triggers.iter().filter(own).collect();
        if let Some(excess) = recent.len().checked_sub(per_hour) {
            let frees_a_place = recent.get(excess).map_or(now, |trigger| trigger.at) + RATE_WINDOW;
            return Requested::Limited {
                retry_after: now.duration_until(frees_a_place),
            };
        }

        work.triggers.push(Trigger {
            library: library.map(str::to_owned),
            at: now,
        });
        Requested::Queued(self.enqueue(library, now))
    }

    pub(crate) fn enqueue(&mut self, library: Option<&str>, now: Timestamp) -> TraceId {
        match self.work.queued {
            Some(_) => self.work.queued_for.join(Audience::of(library)),
            None => self.work.queued_for = Audience::of(library),
        }
        let token = self.work.queued.get_or_insert_with(TraceId::random).clone();

        self.work.check_at = Some(now + PATIENCE);
        self.last_sync = Some(token.clone());
        self.health.in_place = None;
        token
    }

    fn take_turn(&mut self, now: Timestamp) -> Option<Turn> {
        if self.in_flight().is_none() {
            self.next_sync_at.filter(|&time| time <= now)?;
            let token = self.enqueue(None, now);
            return Some(Turn::Claimed(Box::new(self.clone()), token));
        }

        self.work.check_at.filter(|&time| time <= now)?;
        self.work.check_at = Some(now + PATIENCE);

        let is_last = self.work.queued.is_none() && self.work.leaseholder().is_none();
        Some(Turn::Check(
            self.active_snapshot().filter(|_| is_last).cloned(),
        ))
    }
}

impl Store {
    /// Queues every source that is due, and publishes again the requests of overdue syncs and reviews.
    pub fn tick(&self, now: Timestamp) -> Result<Tick> {
        let mut tick = Tick::default();
        self.rebuild_outdated()?;

        for record in self.ports().records.due(SOURCES, "", now, TICK_LIMIT)? {
            let source: Source = record.decode()?;

            match self.repo(&source.repo_id).attend(now, &mut tick) {
                // It was forgotten since the listing.
                Ok(()) | Err(Error::Invalid(_)) => {}
                Err(error @ Error::Damaged(_)) => tracing::warn!(%error, "passed over a source"),
                Err(error) => return Err(error),
            }
        }
        self.republish_reviews(now)?;
        self.sweep_retired(now)?;
        Ok(tick)
    }
}
