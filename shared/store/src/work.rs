//! The part of a source's record that says which syncs are queued and running.

use codewake_contracts::{SnapshotId, TraceId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Target;
use crate::audience::Audience;
use crate::crashes::Crashes;

/// A sync passes from `queued` through `lease` to `active`. Three different ones may hold them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    /// Counts the leases ever given.
    pub generation: u64,
    pub queued: Option<TraceId>,
    #[serde(default)]
    pub queued_for: Audience,
    pub lease: Option<Tenure>,
    pub active: Option<Active>,
    /// Whom `lease` and `active` concern.
    #[serde(default)]
    pub running_for: Audience,
    /// What the last run indexed, if it had no failure and no other run has opened since.
    pub indexed: Option<Target>,
    /// When the timer next looks for lost events.
    pub check_at: Option<Timestamp>,
    /// The manual triggers of the last hour.
    #[serde(default)]
    pub triggers: Vec<Trigger>,
    #[serde(default)]
    pub crashes: Crashes,
    /// `forget` has begun.
    pub forgotten: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trigger {
    pub library: Option<String>,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tenure {
    /// `None` while `gc` holds it.
    pub token: Option<TraceId>,
    pub expires_at: Timestamp,
}

/// The one run whose snapshot may become the head.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Active {
    pub token: TraceId,
    pub snapshot_id: SnapshotId,
}

impl Work {
    pub(crate) fn running(&self) -> Option<&TraceId> {
        self.leaseholder()
            .or(self.active.as_ref().map(|run| &run.token))
    }

    pub(crate) fn has_queued(&self, token: &TraceId) -> bool {
        self.queued.as_ref() == Some(token)
    }

    pub(crate) fn has_in_flight(&self, token: &TraceId) -> bool {
        self.has_queued(token) || self.running() == Some(token)
    }

    pub(crate) fn leaseholder(&self) -> Option<&TraceId> {
        self.lease.as_ref()?.token.as_ref()
    }

    pub(crate) fn is_leased(&self, now: Timestamp) -> bool {
        self.lease
            .as_ref()
            .is_some_and(|lease| lease.expires_at > now)
    }
}
