//! A [`Bus`] inside one process. Undelivered messages die with it, and the next start republishes unsettled work.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use codewake_contracts::{RepoId, Subscription};
use codewake_ports::{Backlog, Bus, DeadLetter, Entry, Message, Records, Result};
use parking_lot::Mutex;

use crate::journal::Journal;

pub struct ProcessBus {
    journal: Journal,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    queues: BTreeMap<Subscription, Queue>,
    appended: u64,
    waker: Option<Waker>,
}

#[derive(Default)]
struct Queue {
    unread: VecDeque<Message>,
    /// By id, with the time of the last renewal.
    pending: BTreeMap<String, (Message, Instant)>,
}

impl ProcessBus {
    /// `records` keeps the latest run's events and the dead letters.
    pub fn new(records: Arc<dyn Records>) -> Self {
        Self {
            journal: Journal::new(records),
            state: Mutex::default(),
        }
    }

    fn with_queue<T>(&self, subscription: Subscription, work: impl FnOnce(&mut Queue) -> T) -> T {
        work(self.state.lock().queues.entry(subscription).or_default())
    }
}

impl Bus for ProcessBus {
    fn append(&self, entries: Vec<Entry>) -> Result<()> {
        self.journal.keep(&entries)?;

        let mut state = self.state.lock();
        for entry in entries {
            state.appended += 1;
            let message = Message {
                id: format!("{:016x}", state.appended),
                payload: entry.payload,
                tries: 0,
            };

            for subscription in entry.stream.subscriptions() {
                state
                    .queues
                    .entry(subscription)
                    .or_default()
                    .unread
                    .push_back(message.clone());
            }
        }

        if let Some(waker) = &state.waker {
            waker.wake_by_ref();
        }
        Ok(())
    }

    fn receive(&self, subscription: Subscription, limit: usize) -> Result<Vec<Message>> {
        let now = Instant::now();
        Ok(self.with_queue(subscription, |queue| {
            let messages: Vec<Message> = queue
                .unread
                .drain(..limit.min(queue.unread.len()))
                .collect();
            queue.pending.extend(
                messages
                    .iter()
                    .map(|message| (message.id.clone(), (message.clone(), now))),
            );
            messages
        }))
    }

    fn reclaim(
        &self,
        subscription: Subscription,
        idle: Duration,
        limit: usize,
    ) -> Result<Vec<Message>> {
        let take_over = |(message, renewed): &mut (Message, Instant)| {
            *renewed = Instant::now();
            message.clone()
        };
        Ok(self.with_queue(subscription, |queue| {
            let stale = queue
                .pending
                .values_mut()
                .filter(|(_, renewed)| renewed.elapsed() >= idle);
            stale.take(limit).map(take_over).collect()
        }))
    }

    fn renew(&self, subscription: Subscription, messages: &[Message]) -> Result<()> {
        let now = Instant::now();
        self.with_queue(subscription, |queue| {
            for message in messages {
                if let Some((pending, renewed)) = queue.pending.get_mut(&message.id) {
                    (pending.tries, *renewed) = (message.tries, now);
                }
            }
        });
        Ok(())
    }

    fn ack(&self, subscription: Subscription, messages: &[Message]) -> Result<()> {
        self.with_queue(subscription, |queue| {
            for message in messages {
                queue.pending.remove(&message.id);
            }
        });
        Ok(())
    }

    fn bury(&self, subscription: Subscription, message: &Message, reason: &str) -> Result<()> {
        self.journal.bury(subscription, message, reason)?;
        self.ack(subscription, std::slice::from_ref(message))
    }

    fn dead_letters(&self) -> Result<Vec<DeadLetter>> {
        self.journal.dead_letters()
    }

    fn discard(&self, letters: &[DeadLetter]) -> Result<()> {
        self.journal.discard(letters)
    }

    fn backlog(&self) -> Result<Vec<Backlog>> {
        let letters = self.dead_letters()?;
        let backlog = |subscription| {
            let (lag, pending) = self.with_queue(subscription, |queue| {
                (queue.unread.len(), queue.pending.len())
            });
            let dead = letters
                .iter()
                .filter(|letter| letter.subscription == subscription)
                .count();
            Backlog {
                subscription,
                lag: lag as u64,
                pending: pending as u64,
                dead: dead as u64,
            }
        };
        Ok(Subscription::all().map(backlog).collect())
    }

    fn retained(&self, repo: &RepoId) -> Result<Vec<Entry>> {
        self.journal.entries(repo)
    }

    fn forget(&self, repo: &RepoId) -> Result<()> {
        self.journal.forget(repo)
    }

    fn notify(&self, waker: Waker) {
        self.state.lock().waker = Some(waker);
    }
}
