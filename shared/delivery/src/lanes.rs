//! The messages that the loop holds, in one lane for each stage and repository, and whose turn is next.

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::time::Instant;

use codewake_contracts::{RepoId, SourceKind, StageName, Stream, Subscription};
use codewake_ports::{Entry, Invocation, Message};

use crate::{Limits, Settings};

/// The stages between a sync and a snapshot that can be queried.
const TIP_STAGES: [StageName; 3] = [
    StageName::ParseFile,
    StageName::DocsIngest,
    StageName::FanIn,
];

/// Fewer messages than this are not worth a second start.
const SHORTEST_STRETCH: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LaneId {
    pub stage: StageName,
    pub repo: RepoId,
}

#[derive(Clone, Debug)]
pub struct Held {
    pub stream: Stream,
    pub message: Message,
    /// The largest batch that it may join. Crashes halve this until the culprit is alone.
    pub max_batch: usize,
    /// Why it ran out of tries, once it has.
    pub abandon: Option<String>,
}

#[derive(Debug)]
pub struct Batch {
    pub lane: LaneId,
    pub held: Vec<Held>,
    /// The id of the message that came next in the lane.
    follower: Option<String>,
}

impl Batch {
    pub fn invocation(&self) -> Invocation {
        let entry = |held: &Held| Entry {
            stream: held.stream,
            payload: held.message.payload.clone(),
        };
        Invocation {
            messages: self.held.iter().map(entry).collect(),
            abandon: self.held[0].abandon.clone(),
        }
    }
}

/// Consecutive calls that got nowhere, and the wait that they earned.
#[derive(Default)]
pub struct Pause {
    strikes: u32,
    until: Option<Instant>,
}

impl Pause {
    pub fn extend(&mut self, settings: &Settings) {
        self.strikes = self.strikes.saturating_add(1);
        self.until = Some(Instant::now() + settings.wait_after(self.strikes));
    }

    pub fn lift(&mut self) {
        *self = Self::default();
    }

    pub fn ends_after(&self, now: Instant) -> Option<Instant> {
        self.until.filter(|&until| until > now)
    }
}

/// Failed messages, and when to try them again.
pub struct Rest {
    pub until: Instant,
    pub held: Vec<Held>,
}

#[derive(Default)]
pub struct Lane {
    pub ready: VecDeque<Held>,
    pub resting: Vec<Rest>,
    pub running: usize,
    pub pause: Pause,
    pub source_kind: Option<SourceKind>,
    last_turn: u64,
    /// Where the batches that have ended left off, the first to go on from first.
    bookmarks: VecDeque<String>,
}

impl Lane {
    pub fn end(&mut self, batch: &Batch) {
        self.running -= 1;
        self.bookmarks.extend(batch.follower.clone());
    }

    /// Puts messages back ahead of those not yet tried, keeping their order.
    pub fn put_back(&mut self, held: Vec<Held>) {
        if let Some(first) = held.first() {
            self.bookmarks.push_front(first.message.id.clone());
        }
        for held in held.into_iter().rev() {
            self.ready.push_front(held);
        }
    }

    fn is_idle(&self) -> bool {
        self.running == 0 && self.ready.is_empty() && self.resting.is_empty()
    }

    fn wake_rested(&mut self, now: Instant) {
        let rested: Vec<_> = self
            .resting
            .extract_if(.., |rest| rest.until <= now)
            .collect();
        self.put_back(rested.into_iter().flat_map(|rest| rest.held).collect());
    }

    /// Where the next batch starts in `ready`. See [`Limits::in_stretches`].
    fn next_start(&mut self, limits: &Limits) -> usize {
        if !limits.in_stretches {
            self.bookmarks.clear();
            return 0;
        }
        while let Some(id) = self.bookmarks.pop_front() {
            if let Some(start) = self.ready.iter().position(|held| held.message.id == id) {
                return start;
            }
        }
        match self.running > 0 && self.ready.len() >= 2 * SHORTEST_STRETCH {
            true => self.ready.len() / 2,
            false => 0,
        }
    }

    fn take(&mut self, id: LaneId, limits: &Limits) -> Batch {
        let start = self.next_start(limits);
        let abandon = self.ready[start].abandon.as_deref();
        let share = match limits.in_stretches {
            true => (self.ready.len() / limits.per_repo).max(SHORTEST_STRETCH),
            false => usize::MAX,
        };
        let (mut count, mut bytes, mut max_batch) = (0, 0, share.min(limits.max_messages));

        for held in self.ready.range(start..) {
            bytes += held.message.payload.len();
            max_batch = max_batch.min(held.max_batch);

            let fits = count < max_batch
                && bytes <= limits.max_bytes
                && held.abandon.as_deref() == abandon;
            if count > 0 && !fits {
                break;
            }
            count += 1;
        }

        self.running += 1;
        Batch {
            lane: id,
            held: self.ready.drain(start..start + count).collect(),
            follower: self.ready.get(start).map(|held| held.message.id.clone()),
        }
    }
}

#[derive(Default)]
pub struct Lanes {
    lanes: BTreeMap<LaneId, Lane>,
    stage_pauses: BTreeMap<StageName, Pause>,
    turn: u64,
}

impl Lanes {
    pub fn lane(&mut self, id: LaneId) -> &mut Lane {
        // A new lane joins the back of the line, so that a stream of newcomers starves nobody.
        let last_turn = self.turn;
        self.lanes.entry(id).or_insert_with(|| Lane {
            last_turn,
            ..Lane::default()
        })
    }

    pub fn stage_pause(&mut self, stage: StageName) -> &mut Pause {
        self.stage_pauses.entry(stage).or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.lanes.is_empty()
    }

    pub fn running(&self) -> usize {
        self.lanes.values().map(|lane| lane.running).sum()
    }

    /// Wakes the messages that have rested enough, and drops the lanes with nothing left.
    pub fn tidy(&mut self, now: Instant) {
        for lane in self.lanes.values_mut() {
            lane.wake_rested(now);
        }
        self.lanes.retain(|_, lane| !lane.is_idle());
    }

    /// Takes out every message that is not in flight.
    pub fn take_waiting(&mut self) -> Vec<(StageName, Vec<Held>)> {
        let take = |(id, lane): (&LaneId, &mut Lane)| {
            let resting = lane.resting.drain(..).flat_map(|rest| rest.held);
            (id.stage, lane.ready.drain(..).chain(resting).collect())
        };
        self.lanes.iter_mut().map(take).collect()
    }

    /// Takes a subscription's untried messages out of each lane, past the first `kept`.
    pub fn take_excess(&mut self, subscription: Subscription, kept: usize) -> Vec<Message> {
        let mut excess = Vec::new();
        let lanes = self.lanes.iter_mut();

        for (_, lane) in lanes.filter(|(id, _)| id.stage == subscription.stage) {
            let mut movable = 0;
            for held in mem::take(&mut lane.ready) {
                let is_movable = held.stream == subscription.stream && held.message.tries == 0;
                movable += usize::from(is_movable);

                if is_movable && movable > kept {
                    excess.push(held.message);
                } else {
                    lane.ready.push_back(held);
                }
            }
        }
        excess
    }

    /// When a wait next ends.
    pub fn next_wake(&self, now: Instant) -> Option<Instant> {
        let pauses = self
            .lanes
            .values()
            .map(|lane| &lane.pause)
            .chain(self.stage_pauses.values());
        let rests = self
            .lanes
            .values()
            .flat_map(|lane| lane.resting.iter().map(|rest| rest.until));
        pauses
            .filter_map(|pause| pause.ends_after(now))
            .chain(rests)
            .min()
    }

    /// The next batch of `stage`, which counts as running from now on.
    pub fn next_batch(
        &mut self,
        stage: StageName,
        settings: &Settings,
        now: Instant,
    ) -> Option<Batch> {
        let limits = settings.stages.get(&stage)?;
        if self.stage_pause(stage).ends_after(now).is_some() {
            return None;
        }

        let id = self.next_in_line(stage, settings, now)?.clone();
        self.turn += 1;
        let turn = self.turn;

        let lane = self.lane(id.clone());
        lane.last_turn = turn;
        Some(lane.take(id, limits))
    }

    /// Of the lanes that the limits let start a batch, the one that has the least in flight and has waited longest.
    fn next_in_line(&self, stage: StageName, settings: &Settings, now: Instant) -> Option<&LaneId> {
        let limits = settings.stages.get(&stage)?;
        let of_stage = || self.lanes.iter().filter(move |(id, _)| id.stage == stage);
        let busy: Vec<&Lane> = of_stage()
            .map(|(_, lane)| lane)
            .filter(|lane| lane.running > 0)
            .collect();
        if busy.iter().map(|lane| lane.running).sum::<usize>() >= limits.concurrency {
            return None;
        }

        let has_room = |kind| {
            let alike = busy.iter().filter(|lane| lane.source_kind == Some(kind));
            alike.count() < settings.max_syncs(kind)
        };
        let may_start = |lane: &Lane| {
            !lane.ready.is_empty()
                && lane.running < limits.per_repo
                && lane.pause.ends_after(now).is_none()
                && lane.source_kind.is_none_or(has_room)
        };
        of_stage()
            .filter(|(id, lane)| may_start(lane) && !self.waits_for_tip(id))
            .min_by_key(|(_, lane)| (lane.running, lane.last_turn))
            .map(|(id, _)| id)
    }

    /// History waits, so that the tip can be queried sooner and delta can go on from the engine that built it.
    fn waits_for_tip(&self, id: &LaneId) -> bool {
        let is_busy = |&stage| {
            self.lanes.contains_key(&LaneId {
                stage,
                repo: id.repo.clone(),
            })
        };
        id.stage == StageName::Delta && TIP_STAGES.iter().any(is_busy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_batches_walk_the_halves_of_a_history() {
        let (mut lanes, mut settings) = (Lanes::default(), Settings::default());
        let stage = StageName::Delta;
        settings.stages.get_mut(&stage).unwrap().max_messages = 1000;
        let id = LaneId {
            stage,
            repo: RepoId::new("repo"),
        };
        lanes
            .lane(id.clone())
            .ready
            .extend((0..9000).map(|number| Held {
                stream: Stream::CommitsChanged,
                message: Message {
                    id: number.to_string(),
                    payload: "".into(),
                    tries: 0,
                },
                max_batch: usize::MAX,
                abandon: None,
            }));

        let (mut running, mut starts, mut taken) = (VecDeque::new(), Vec::new(), 0);
        loop {
            while let Some(batch) = lanes.next_batch(stage, &settings, Instant::now()) {
                starts.push(batch.held[0].message.id.clone());
                taken += batch.held.len();
                running.push_back(batch);
            }
            let Some(batch) = running.pop_front() else {
                break;
            };
            lanes.lane(id.clone()).end(&batch);
        }
        assert_eq!(starts[..6], ["0", "5000", "1000", "6000", "2000", "7000"]);
        assert_eq!(taken, 9000);
    }
}
