//! One run of the loop: take in messages, start batches, settle their answers.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use codewake_contracts::{StageName, Stream, Subscription};
use codewake_ports::{Error, InvokeError, Message, Reply, Result, Routing};

use crate::disposition::{Disposition, admit, charge};
use crate::lanes::{Batch, Held, LaneId, Lanes, Pause, Rest};
use crate::pending::Pending;
use crate::{Delivery, Signal, Tally, Totals, Until};

/// The first wait on a quiet bus. It doubles up to the setting.
const MIN_POLL: Duration = Duration::from_millis(5);

/// More commits than this, waiting for one repository, are a backfill.
const RECENT_COMMITS: usize = 64;

/// Stages recurse over syntax and types, so they get the stack of a main thread.
const STACK_BYTES: usize = 8 << 20;

pub struct Dispatcher<'a> {
    delivery: &'a Delivery,
    until: Until,
    pending: Pending<'a>,
    lanes: Lanes,
    totals: Totals,
    bus_pause: Pause,
    next_renewal: Instant,
    poll: Duration,
    /// Set when nothing new may start: with an error, or `Ok` for a requested stop.
    ending: Option<Result<()>>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(delivery: &'a Delivery, until: Until) -> Self {
        Self {
            delivery,
            until,
            pending: Pending::new(delivery.bus.as_ref(), &delivery.settings),
            lanes: Lanes::default(),
            totals: Totals::new(),
            bus_pause: Pause::default(),
            next_renewal: Instant::now(),
            poll: MIN_POLL,
            ending: None,
        }
    }

    pub fn run(mut self, sender: &Sender<Signal>, signals: &Receiver<Signal>) -> Result<Totals> {
        thread::scope(|scope| {
            loop {
                if self.delivery.stopper.is_stopped() {
                    self.ending.get_or_insert(Ok(()));
                }

                let is_read_out = self.tend_bus();
                let now = Instant::now();
                self.lanes.tidy(now);

                if self.ending.is_none() {
                    self.start_batches(scope, sender, now);
                } else {
                    self.hand_over();
                }
                if self.ending.is_some() && self.lanes.running() == 0 {
                    return;
                }
                if self.until == Until::Idle && is_read_out && self.lanes.is_empty() {
                    return;
                }

                let first = signals.recv_timeout(self.patience(now)).ok();
                for signal in first.into_iter().chain(signals.try_iter()) {
                    if let Signal::Answered(batch, answer) = signal {
                        self.settle(batch, answer);
                    }
                }
            }
        });

        self.ending.unwrap_or(Ok(())).map(|()| self.totals)
    }

    fn patience(&mut self, now: Instant) -> Duration {
        let poll = self.poll;
        self.poll = (poll * 2).min(self.delivery.settings.max_poll);

        let next_wake = self
            .lanes
            .next_wake(now)
            .map(|wake| wake.saturating_duration_since(now));
        next_wake.map_or(poll, |wake| wake.min(poll))
    }

    /// Renews, reclaims and receives. False if the bus could not be read.
    fn tend_bus(&mut self) -> bool {
        let now = Instant::now();
        if self.bus_pause.ends_after(now).is_some() {
            return false;
        }

        let is_renewal = now >= self.next_renewal;
        let mut result = if is_renewal {
            self.pending.renew_all()
        } else {
            Ok(())
        };

        if self.ending.is_none() {
            // Later stages are read first: whatever was published before their messages is then seen too.
            let stages = self.delivery.settings.stages.keys().rev();
            let mut subscriptions = stages.flat_map(|stage| stage.subscriptions());
            result = result.and_then(|()| {
                subscriptions.try_for_each(|subscription| self.take_in(subscription, is_renewal))
            });
        }

        if let Err(error) = result {
            self.bus_pause.extend(&self.delivery.settings);
            self.note(Err(error));
            return false;
        }

        self.bus_pause.lift();
        if is_renewal {
            self.next_renewal = now + self.delivery.settings.renew_every;
        }
        true
    }

    fn take_in(&mut self, subscription: Subscription, reclaim: bool) -> Result<()> {
        let mut arrived = Vec::new();
        let reclaimed = if reclaim {
            self.pending.reclaim(subscription, &mut arrived)
        } else {
            Ok(())
        };
        let received = reclaimed.and_then(|()| self.pending.receive(subscription, &mut arrived));

        let mut counts: BTreeMap<LaneId, u64> = BTreeMap::new();
        for message in arrived {
            let routing = Routing::of(&message.payload);
            let id = LaneId {
                stage: subscription.stage,
                repo: routing.repo_id,
            };
            *counts.entry(id.clone()).or_default() += 1;

            let mut held = Held {
                stream: subscription.stream,
                message,
                max_batch: usize::MAX,
                abandon: None,
            };
            admit(&mut held, &self.delivery.settings);

            let lane = self.lanes.lane(id);
            lane.source_kind = routing.source_kind;
            lane.ready.push_back(held);
        }

        for (id, received) in counts {
            self.report(
                &id,
                Tally {
                    received,
                    ..Tally::default()
                },
            );
        }
        received?;

        if subscription.stream == Stream::CommitsChanged && self.pending.is_full(subscription) {
            // Long histories fill the window, and another repository's new commit may be behind them.
            let backfills = self.lanes.take_excess(subscription, RECENT_COMMITS);
            self.pending
                .forward(subscription, &backfills, Stream::CommitsBackfill)?;
        }
        Ok(())
    }

    fn start_batches<'scope>(
        &mut self,
        scope: &'scope Scope<'scope, '_>,
        sender: &Sender<Signal>,
        now: Instant,
    ) where
        'a: 'scope,
    {
        let delivery = self.delivery;

        for &stage in delivery.settings.stages.keys() {
            while let Some(mut batch) = self.lanes.next_batch(stage, &delivery.settings, now) {
                batch.held.iter_mut().for_each(charge);
                self.record_tries(stage, &batch.held);

                let sender = sender.clone();
                let call = move || {
                    let answer = delivery.invoke(stage, &batch.invocation());
                    // The receiver outlives every batch.
                    let _ = sender.send(Signal::Answered(batch, answer));
                };
                thread::Builder::new()
                    .name(stage.to_string())
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, call)
                    .expect("the system has no thread to spare");
            }
        }
    }

    fn settle(&mut self, batch: Batch, answer: Result<Reply, InvokeError>) {
        let settings = &self.delivery.settings;
        let id = batch.lane.clone();
        self.lanes.lane(id.clone()).end(&batch);

        match answer {
            Err(InvokeError::Unavailable(_)) => self.lanes.stage_pause(id.stage).extend(settings),
            _ => self.lanes.stage_pause(id.stage).lift(),
        }

        let disposition = Disposition::of(batch, answer, settings);
        log(&id, &disposition);
        self.report(&id, Tally::of(&disposition));

        let lane = self.lanes.lane(id.clone());

        if disposition.is_stalled() {
            lane.pause.extend(settings);
        } else {
            lane.pause.lift();
        }

        let failed: Vec<Held> = without_reasons(disposition.failed).collect();
        if let Some(tries) = failed.iter().map(|held| held.message.tries).max() {
            lane.resting.push(Rest {
                until: Instant::now() + settings.wait_after(tries),
                held: failed,
            });
        }

        let refunded: Vec<Held> = without_reasons(disposition.deferred)
            .chain(disposition.split)
            .collect();
        self.record_tries(id.stage, &refunded);
        self.lanes.lane(id.clone()).put_back(refunded);

        let finished: Vec<Held> = without_reasons(disposition.skipped)
            .chain(disposition.done)
            .collect();
        for (subscription, messages) in by_subscription(id.stage, &finished) {
            let acked = self.pending.ack(subscription, &messages);
            self.note(acked);
        }

        for (held, reason) in disposition.dead {
            let buried = self.pending.bury(
                Subscription {
                    stage: id.stage,
                    stream: held.stream,
                },
                &held.message,
                &reason,
            );
            self.note(buried);
        }
    }

    /// What this run will not start need not wait for the batches that it is finishing.
    fn hand_over(&mut self) {
        for (stage, held) in self.lanes.take_waiting() {
            for (subscription, messages) in by_subscription(stage, &held) {
                let released = self.pending.release(subscription, &messages);
                self.note(released);
            }
        }
    }

    fn record_tries(&mut self, stage: StageName, held: &[Held]) {
        for (subscription, messages) in by_subscription(stage, held) {
            let recorded = self.pending.record_tries(subscription, &messages);
            self.note(recorded);
        }
    }

    /// A service outlasts any trouble with its bus. A run to idleness waits out only an outage.
    fn note(&mut self, result: Result<()>) {
        match result {
            Ok(()) => {}
            Err(error @ (Error::Failed(_) | Error::Invalid(_))) if self.until == Until::Idle => {
                self.ending.get_or_insert(Err(error));
            }
            Err(error) => tracing::warn!(%error, "the bus failed; trying again"),
        }
    }

    fn report(&mut self, id: &LaneId, tally: Tally) {
        self.poll = MIN_POLL;
        *self.totals.entry(id.stage).or_default() += tally;
        (self.delivery.observer)(id.stage, &id.repo, tally);
    }
}

fn without_reasons(held: Vec<(Held, String)>) -> impl Iterator<Item = Held> {
    held.into_iter().map(|(held, _)| held)
}

fn by_subscription(
    stage: StageName,
    held: &[Held],
) -> impl Iterator<Item = (Subscription, Vec<Message>)> + use<> {
    let mut streams: BTreeMap<Stream, Vec<Message>> = BTreeMap::new();
    for held in held {
        streams
            .entry(held.stream)
            .or_default()
            .push(held.message.clone());
    }
    streams
        .into_iter()
        .map(move |(stream, messages)| (Subscription { stage, stream }, messages))
}

/// One line for each kind of trouble in a batch: a thousand messages mostly fail for one reason.
fn log(id: &LaneId, disposition: &Disposition) {
    let troubles = [
        ("skipped", &disposition.skipped),
        ("failed", &disposition.failed),
        ("deferred", &disposition.deferred),
        ("moved to the dead letters", &disposition.dead),
    ];

    for (trouble, messages) in troubles {
        for alike in messages.chunk_by(|(_, left), (_, right)| left == right) {
            let (held, reason) = &alike[0];
            let trace_id = Routing::of(&held.message.payload).trace_id;
            let trace_id = trace_id.as_ref().map(|trace| trace.as_str());
            tracing::warn!(stage = %id.stage, repo_id = %id.repo, trace_id, count = alike.len(), reason, "{trouble}");
        }
    }
}
