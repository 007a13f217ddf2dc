//! Streams of events, delivered at least once to each subscription.

use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use codewake_contracts::{Event, RepoId, SourceKind, Stream, Subscription, TraceId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Result;

/// One value is one consumer: what it receives stays pending in its name until it is acked or reclaimed.
/// No call blocks waiting for messages.
pub trait Bus: Send + Sync {
    /// Appends the entries in order. Stages call [`publish`](#method.publish) instead.
    fn append(&self, entries: Vec<Entry>) -> Result<()>;

    /// Up to `limit` messages that the subscription has never been given, oldest first.
    fn receive(&self, subscription: Subscription, limit: usize) -> Result<Vec<Message>>;

    /// Takes over up to `limit` pending messages that nobody has renewed for `idle`.
    fn reclaim(
        &self,
        subscription: Subscription,
        idle: Duration,
        limit: usize,
    ) -> Result<Vec<Message>>;

    /// Restarts the idle time of pending messages, and stores their `tries`.
    fn renew(&self, subscription: Subscription, messages: &[Message]) -> Result<()>;

    /// Lets another consumer reclaim pending messages at once. A bus that ignores this makes it wait.
    fn release(&self, _subscription: Subscription, _messages: &[Message]) -> Result<()> {
        Ok(())
    }

    fn ack(&self, subscription: Subscription, messages: &[Message]) -> Result<()>;

    /// Adds a message to the dead letters, then acks it.
    fn bury(&self, subscription: Subscription, message: &Message, reason: &str) -> Result<()>;

    /// Oldest first within a stream.
    fn dead_letters(&self) -> Result<Vec<DeadLetter>>;

    fn discard(&self, letters: &[DeadLetter]) -> Result<()>;

    /// One for each subscription.
    fn backlog(&self) -> Result<Vec<Backlog>>;

    /// A repository's entries that the bus still holds, acked or not, in order within each stream.
    fn retained(&self, repo: &RepoId) -> Result<Vec<Entry>>;

    /// Drops what the bus keeps about a repository and would not drop by itself, such as its dead letters.
    fn forget(&self, repo: &RepoId) -> Result<()>;

    /// Asks to be woken at each append. A bus that cannot tell ignores this, and is polled.
    fn notify(&self, _waker: Waker) {}
}

impl dyn Bus + '_ {
    /// Validates all the events, then appends them in order.
    pub fn publish<E: Into<Event>>(&self, events: impl IntoIterator<Item = E>) -> Result<()> {
        let started = Instant::now();
        let entries = events
            .into_iter()
            .map(|event| Entry::of(&event.into()))
            .collect::<Result<Vec<_>>>()?;
        let Some(stream) = entries.first().map(|entry| entry.stream) else {
            return Ok(());
        };

        let count = entries.len();
        self.append(entries)?;

        let publish_duration_ms = started.elapsed().as_secs_f64() * 1e3;
        tracing::info!(%stream, count, publish_duration_ms, "published");
        Ok(())
    }

    /// Publishes dead letters again, and discards them.
    pub fn redrive(&self, letters: &[DeadLetter]) -> Result<()> {
        let entries = letters.iter().map(|letter| Entry {
            stream: letter.subscription.stream,
            payload: letter.payload.clone(),
        });
        self.append(entries.collect())?;
        self.discard(letters)
    }
}

/// An event as it travels. The payload should be JSON, but another producer's may be anything.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub stream: Stream,
    pub payload: Arc<str>,
}

impl Entry {
    pub fn of(event: &Event) -> Result<Self> {
        Ok(Self {
            stream: event.stream(),
            payload: event.encode()?.into(),
        })
    }

    pub fn routing(&self) -> Routing {
        Routing::of(&self.payload)
    }
}

/// The few fields of a payload that decide where it waits. All are empty if it is malformed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Routing {
    pub repo_id: RepoId,
    pub trace_id: Option<TraceId>,
    pub source_kind: Option<SourceKind>,
}

impl Routing {
    pub fn of(payload: &str) -> Self {
        serde_json::from_str(payload).unwrap_or_default()
    }
}

/// An entry, delivered to a subscription.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// Unique within its stream.
    pub id: String,
    pub payload: Arc<str>,
    /// Zero when first received, then whatever [`Bus::renew`] last stored. Being reclaimed does not raise it,
    /// so messages that only waited in a consumer that died are not blamed.
    pub tries: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeadLetter {
    /// Unique within its stream's dead letters.
    pub id: String,
    #[serde(flatten)]
    pub subscription: Subscription,
    pub payload: Arc<str>,
    pub reason: String,
    pub tries: u32,
    pub failed_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Backlog {
    #[serde(flatten)]
    pub subscription: Subscription,
    /// Not yet received.
    pub lag: u64,
    /// Received, and not yet acked.
    pub pending: u64,
    pub dead: u64,
}
