//! The delivery loop's rules, on the in-process bus with scripted stages.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use codewake_contracts::events::{CommitsChanged, FileChanged, SnapshotProgress, SyncRequested};
use codewake_contracts::{
    ChangeType, Event, FileKind, SourceKind, StageName, Stream, Subject, Subscription,
};
use codewake_delivery::{Delivery, Settings, Tally, Totals, Until};
use codewake_git::LocalMirror;
use codewake_ports::{
    Context, DirectInvoker, Entry, Error, Message, Outcome, Ports, Result, Stage,
};
use parking_lot::Mutex;
use tempfile::{TempDir, tempdir};

const DELTA: Subscription = Subscription {
    stage: StageName::Delta,
    stream: Stream::CommitsChanged,
};

type Script = dyn Fn(StageName, &Context, &[Event]) -> Result<Vec<Outcome>> + Send + Sync;

/// Every stage follows one script, and notes its calls.
struct Scripted {
    name: StageName,
    script: Arc<Script>,
    calls: Arc<Mutex<Vec<String>>>,
}

impl Stage for Scripted {
    fn name(&self) -> StageName {
        self.name
    }

    fn handle(&self, context: &Context, events: &[Event]) -> Result<Vec<Outcome>> {
        self.calls
            .lock()
            .push(format!("{} {} {}", self.name, context.repo, events.len()));
        (self.script)(self.name, context, events)
    }

    fn abandon(&self, context: &Context, events: &[Event], reason: &str) -> Result<()> {
        assert!(
            context.ports.bus.dead_letters()?.is_empty(),
            "the stage hears of it first"
        );
        self.calls
            .lock()
            .push(format!("abandon {}: {reason}", events.len()));
        Ok(())
    }
}

struct Rig {
    ports: Ports,
    settings: Settings,
    calls: Arc<Mutex<Vec<String>>>,
    _home: TempDir,
}

impl Rig {
    fn new() -> Self {
        let home = tempdir().unwrap();
        let settings = Settings {
            backoff: Duration::from_micros(100),
            max_backoff: Duration::from_millis(1),
            ..Settings::default()
        };
        Self {
            ports: codewake_local::open(
                home.path(),
                Arc::new(LocalMirror::new(home.path().join("mirrors"))),
            )
            .unwrap(),
            settings,
            calls: Arc::default(),
            _home: home,
        }
    }

    /// Makes the delta stage take one batch at a time, so that the order of its calls is fixed.
    fn serial(mut self, max_messages: usize) -> Self {
        let limits = self.settings.stages.get_mut(&StageName::Delta).unwrap();
        (limits.concurrency, limits.per_repo, limits.max_messages) = (1, 1, max_messages);
        self
    }

    fn publish_commits(&self, repo: &str, count: usize) {
        let commits = (0..count).map(|number| CommitsChanged::new(&subject(repo, number), None));
        self.ports.bus.publish(commits).unwrap();
    }

    fn delivery(
        &self,
        script: impl Fn(StageName, &Context, &[Event]) -> Result<Vec<Outcome>> + Send + Sync + 'static,
    ) -> Delivery {
        let script: Arc<Script> = Arc::new(script);
        let stage = |&name| {
            Arc::new(Scripted {
                name,
                script: script.clone(),
                calls: self.calls.clone(),
            }) as Arc<dyn Stage>
        };
        let invoker = DirectInvoker::new(
            self.ports.clone(),
            StageName::ALL.iter().map(stage).collect(),
        );
        Delivery::new(
            self.ports.bus.clone(),
            Arc::new(invoker),
            self.settings.clone(),
        )
    }

    fn run(
        &self,
        script: impl Fn(StageName, &Context, &[Event]) -> Result<Vec<Outcome>> + Send + Sync + 'static,
    ) -> Totals {
        let totals = self.delivery(script).run(Until::Idle).unwrap();
        assert!(
            self.ports
                .bus
                .backlog()
                .unwrap()
                .iter()
                .all(|backlog| backlog.lag + backlog.pending == 0)
        );
        totals
    }

    fn calls(&self) -> Vec<String> {
        self.calls.lock().clone()
    }

    fn dead_commits(&self) -> Vec<usize> {
        let letters = self.ports.bus.dead_letters().unwrap();
        letters
            .iter()
            .map(|letter| number(&Event::decode(DELTA.stream, &letter.payload).unwrap()))
            .collect()
    }
}

fn subject(repo: &str, number: usize) -> Subject {
    Subject {
        repo_id: repo.into(),
        snapshot_id: "snap".into(),
        commit_sha: format!("{number:06}").into(),
        trace_id: None,
        span_id: None,
    }
}

fn number(event: &Event) -> usize {
    event
        .subject()
        .unwrap()
        .commit_sha
        .as_str()
        .parse()
        .unwrap()
}

fn done(events: &[Event]) -> Result<Vec<Outcome>> {
    Ok(vec![Outcome::Done; events.len()])
}

#[test]
fn bad_messages_are_acked_and_counted_while_the_rest_go_on() {
    let rig = Rig::new();
    let from_the_future = Entry::of(&CommitsChanged::new(&subject("shop", 9), None).into())
        .unwrap()
        .payload
        .replace("\"v1\"", "\"v9\"");
    let bad = ["{", r#"{"repo_id": "shop"}"#, &from_the_future];
    rig.ports
        .bus
        .append(
            bad.map(|payload| Entry {
                stream: DELTA.stream,
                payload: payload.into(),
            })
            .into(),
        )
        .unwrap();
    rig.publish_commits("shop", 2);

    let tally = rig.run(|_, _, events| done(events))[&StageName::Delta];
    assert_eq!((tally.done, tally.skipped, tally.dead), (2, 3, 0));
    assert_eq!(rig.calls(), ["delta shop 2"]);
}

#[test]
fn five_failed_tries_make_a_dead_letter_that_can_be_redriven() {
    let rig = Rig::new();
    rig.publish_commits("shop", 3);

    let answer = |event: &Event| {
        if number(event) == 1 {
            Outcome::Retry("no luck".into())
        } else {
            Outcome::Done
        }
    };
    rig.run(move |_, _, events| Ok(events.iter().map(answer).collect()));
    assert_eq!(
        rig.calls(),
        [
            "delta shop 3",
            "delta shop 1",
            "delta shop 1",
            "delta shop 1",
            "delta shop 1",
            "abandon 1: no luck"
        ]
    );
    assert_eq!(rig.dead_commits(), [1]);

    rig.ports
        .bus
        .redrive(&rig.ports.bus.dead_letters().unwrap())
        .unwrap();
    assert_eq!(
        rig.run(|_, _, events| done(events))[&StageName::Delta].done,
        1
    );
    assert_eq!(rig.dead_commits(), [0; 0]);
}

#[test]
fn an_outage_and_a_deadline_cost_no_tries() {
    let rig = Rig::new();
    rig.publish_commits("shop", 8);

    let calls = AtomicUsize::new(0);
    let totals = rig.run(
        move |_, _, events| match calls.fetch_add(1, Ordering::SeqCst) {
            ..20 => Err(Error::Unavailable("the database is down".into())),
            call => {
                assert_eq!(
                    number(&events[0]),
                    call - 20,
                    "deferred messages keep their order"
                );
                Ok([Outcome::Done]
                    .into_iter()
                    .chain(vec![Outcome::out_of_time(); events.len() - 1])
                    .collect())
            }
        },
    );

    let tally = totals[&StageName::Delta];
    assert_eq!(
        (tally.done, tally.failed, tally.dead, tally.invocations),
        (8, 0, 0, 28)
    );
}

#[test]
fn a_crashed_batch_is_split_until_the_culprit_is_alone() {
    let rig = Rig::new();
    rig.publish_commits("shop", 100);

    let totals = rig.run(|_, _, events| {
        assert!(events.iter().all(|event| number(event) != 37), "poison");
        done(events)
    });

    assert_eq!(rig.dead_commits(), [37]);
    assert!(
        matches!(
            totals[&StageName::Delta],
            Tally {
                done: 99,
                failed: 5,
                dead: 1,
                invocations: ..=20,
                ..
            }
        ),
        "{totals:?}"
    );
    assert!(
        rig.calls()
            .contains(&"abandon 1: the stage crashed: poison".to_owned())
    );
}

#[test]
fn a_dead_consumers_messages_are_taken_over_with_their_tries() {
    let mut rig = Rig::new().serial(100);
    rig.settings.reclaim_after = Duration::ZERO;
    rig.publish_commits("shop", 5);

    let taken = rig.ports.bus.receive(DELTA, 5).unwrap();
    let tried: Vec<_> = taken
        .into_iter()
        .zip([0, 1, 3, 3, 5])
        .map(|(message, tries)| Message { tries, ..message })
        .collect();
    rig.ports.bus.renew(DELTA, &tried).unwrap();

    rig.run(|_, _, events| done(events));
    assert_eq!(
        rig.calls()[..3],
        ["delta shop 2", "delta shop 1", "delta shop 1"]
    );
    assert_eq!(rig.dead_commits(), [4]);
}

#[test]
fn a_backfill_takes_turns_with_another_repositorys_commit() {
    let rig = Rig::new().serial(1000);
    rig.publish_commits("large", 5000);
    rig.publish_commits("small", 1);

    rig.run(|_, _, events| done(events));
    assert_eq!(rig.calls().len(), 6);
    assert!(
        rig.calls()[..2].contains(&"delta small 1".to_owned()),
        "{:?}",
        rig.calls()
    );
}

#[test]
fn a_backfill_larger_than_the_window_does_not_hide_the_commit_behind_it() {
    let mut rig = Rig::new().serial(100);
    rig.settings.window_bytes = 100_000;
    rig.publish_commits("old", 6000);
    rig.publish_commits("new", 1);

    let totals = rig.run(|_, _, events| done(events));

    assert_eq!(totals[&StageName::Delta].done, 6001);
    let turn = rig.calls().iter().position(|call| call == "delta new 1");
    assert!(turn.unwrap() <= 3, "{turn:?}");
}

#[test]
fn a_batch_keeps_within_its_bytes() {
    let mut rig = Rig::new().serial(1000);
    let size = Entry::of(&CommitsChanged::new(&subject("shop", 0), None).into())
        .unwrap()
        .payload
        .len();
    rig.settings
        .stages
        .get_mut(&StageName::Delta)
        .unwrap()
        .max_bytes = size * 4 + 1;
    rig.publish_commits("shop", 10);

    rig.run(|_, _, events| done(events));
    assert_eq!(
        rig.calls(),
        ["delta shop 4", "delta shop 4", "delta shop 2"]
    );
}

#[test]
fn the_tip_is_finished_before_a_backfill_starts() {
    let mut rig = Rig::new();
    rig.settings.stages.remove(&StageName::DocsIngest);
    rig.publish_commits("shop", 100);
    rig.ports
        .bus
        .publish([FileChanged::new(
            &subject("shop", 0),
            "a.go",
            ("go", FileKind::Code),
            ChangeType::Added,
        )])
        .unwrap();

    let delivery = rig.delivery(|stage, context, events| {
        if stage == StageName::ParseFile {
            context
                .ports
                .bus
                .publish([SnapshotProgress::new(&subject("shop", 0), "receipt")])?;
        }
        done(events)
    });
    delivery.run(Until::Idle).unwrap();
    assert_eq!(
        rig.calls(),
        ["parse-file shop 1", "fan-in shop 1", "delta shop 100"]
    );
}

#[test]
fn public_and_private_syncs_have_their_own_bounds() {
    let mut rig = Rig::new();
    (
        rig.settings.max_public_syncs,
        rig.settings.max_private_syncs,
    ) = (2, 1);
    for (number, kind) in [SourceKind::Public, SourceKind::Private]
        .repeat(4)
        .into_iter()
        .enumerate()
    {
        rig.ports
            .bus
            .publish([SyncRequested::new(
                format!("{kind:?}{number}").into(),
                "trace".into(),
                Some(kind),
            )])
            .unwrap();
    }

    // Stopping at the first answer leaves just the batches that were started together.
    let delivery = rig.delivery(|_, _, events| done(events));
    let stopper = delivery.stopper();
    let delivery = delivery.observe(move |_, _, tally| {
        if tally.invocations > 0 {
            stopper.stop();
        }
    });
    delivery.run(Until::Stopped).unwrap();

    let started = |kind| {
        rig.calls()
            .iter()
            .filter(|call| call.contains(kind))
            .count()
    };
    assert_eq!((started("Public"), started("Private")), (2, 1));
}

#[test]
fn a_stop_finishes_what_is_running_and_starts_nothing_more() {
    let rig = Rig::new().serial(1);
    let gate = Arc::new(Barrier::new(2));

    let inside = gate.clone();
    let delivery = rig.delivery(move |_, _, events| {
        inside.wait();
        inside.wait();
        done(events)
    });

    let totals = std::thread::scope(|scope| {
        let running = scope.spawn(|| delivery.run(Until::Stopped));
        rig.publish_commits("shop", 3);

        gate.wait();
        delivery.stopper().stop();
        gate.wait();
        running.join().unwrap().unwrap()
    });

    assert_eq!(totals[&StageName::Delta].done, 1);
    assert_eq!(
        rig.ports
            .bus
            .reclaim(DELTA, Duration::ZERO, 10)
            .unwrap()
            .len(),
        2
    );
}
