//! Lost, repeated and reordered events, outages and races all end with the result of a clean run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use codewake_contracts::RunStatus;
use codewake_ports::watch::{Faults, Watcher};
use codewake_ports::{Error, Result};
use codewake_query::RepoQueries;
use codewake_store::RepoStore;
use codewake_tests::RandomHistory;

use crate::countdown::Countdown;
use crate::home::{Home, assert_same, impatient, request};
use crate::project::{rearrange, small_project};

/// Indexes a history twice as it grows, in batches of a few events, with `faults` on every port.
fn survives(faults: impl Fn(u64) -> Faults) {
    for seed in 0..4 {
        let mut history = RandomHistory::new(3000 + seed);
        let home = Home::new();

        let mut settings = impatient();
        for limits in settings.stages.values_mut() {
            limits.max_messages = 2 + 3 * seed as usize;
        }

        for round in 0..2 {
            let request = request(history.grow(4).repo());
            let faults = Arc::new(faults(2 * seed + round));
            let index = || {
                home.open()
                    .with_settings(settings.clone())
                    .watched(faults.clone())?
                    .index(&request)
            };

            // An outage may also hit the command itself, which its user then runs again.
            let mut results = std::iter::repeat_with(index).take(50);
            let run = results.find(|result| !matches!(result, Err(Error::Unavailable(_))));
            assert_ne!(
                run.unwrap().unwrap().status,
                RunStatus::Degraded,
                "seed {seed}"
            );
        }

        let checkout = history.repo();
        home.assert_as_cold(checkout, seed);
        assert_eq!(home.open().ports().bus.dead_letters().unwrap(), []);
    }
}

#[test]
fn duplicated_events() {
    survives(|seed| Faults::new(seed).duplicating(0.5));
}

#[test]
fn reordered_events() {
    survives(|seed| Faults::new(seed).reordering());
}

#[test]
fn dropped_events() {
    survives(|seed| Faults::new(seed).dropping(0.2));
}

#[test]
fn every_fault_at_once() {
    survives(|seed| {
        Faults::new(seed)
            .dropping(0.1)
            .duplicating(0.2)
            .reordering()
            .flaky(0.01)
    });
}

/// One write takes effect, but its caller is told that it failed.
struct LostAnswer {
    countdown: Countdown,
    happened: AtomicBool,
    repo: RepoStore,
}

impl Watcher for LostAnswer {
    fn after(&self, call: &'static str, _bytes: usize) -> Result<()> {
        let writes = ["write", "swap", "put", "delete", "append", "ack"];
        if !writes.iter().any(|verb| call.contains(verb)) {
            return Ok(());
        }

        self.countdown.tick(|| {
            // If that write took the lease, its holder does not know. Skip the wait for it to run out.
            self.repo.break_lease()?;
            self.happened.store(true, Ordering::SeqCst);
            Err(Error::failed(call, "the answer was lost"))
        })
    }
}

/// Unlike after a crash, the same messages come again, and meet what their first try left.
#[test]
fn a_retry_after_any_write() {
    let checkout = small_project();
    let base = Home::of(&checkout);
    rearrange(&checkout);
    let clean = Home::of(&checkout).answers(&checkout);

    for write in 1.. {
        let home = base.copy();
        let fault = Arc::new(LostAnswer {
            countdown: Countdown::to(write),
            happened: false.into(),
            repo: home.repo(&checkout),
        });

        let backend = home.open().watched(fault.clone()).unwrap();
        let run = backend
            .index(&request(&checkout))
            .unwrap_or_else(|_| home.index(&checkout));

        assert_ne!(run.status, RunStatus::Degraded, "write {write}");
        assert_same(
            &home.answers(&checkout),
            &clean,
            format_args!("write {write}"),
        );
        if !fault.happened.load(Ordering::SeqCst) {
            assert!(write > 20, "a sync makes more than {write} writes");
            break;
        }
    }
}

#[test]
fn runs_at_once_do_the_work_once() {
    let mut history = RandomHistory::new(4000);
    let checkout = history.grow(6).repo();
    let (home, request) = (Home::new(), request(checkout));

    let runs = thread::scope(|scope| {
        let index = || home.open().index(&request).unwrap();
        [scope.spawn(index), scope.spawn(index), scope.spawn(index)].map(|run| run.join().unwrap())
    });

    let analyzed: u64 = runs.iter().map(|run| run.commits_analyzed).sum();
    assert_eq!(analyzed, checkout.commits().len() as u64);
    home.assert_as_cold(checkout, "raced");
}

/// Asks for the export after every port call of a run.
struct Onlooker {
    repository: RepoQueries,
    seen: Mutex<Vec<usize>>,
}

impl Watcher for Onlooker {
    fn after(&self, _call: &'static str, _bytes: usize) -> Result<()> {
        let mut seen = self.seen.lock().unwrap();
        let snapshot = self.repository.at(None).unwrap();

        assert_eq!(snapshot.docs().unwrap().items.len(), 1);
        seen.push(snapshot.rows().count());
        Ok(())
    }
}

#[test]
fn a_query_during_a_run_sees_the_old_snapshot_or_the_new() {
    let checkout = small_project();
    let home = Home::of(&checkout);
    let old = home.export(&checkout).lines().count();
    rearrange(&checkout);

    let repository = RepoQueries::new(home.repo(&checkout));
    let onlooker = Arc::new(Onlooker {
        repository,
        seen: Vec::new().into(),
    });
    let run = home
        .open()
        .watched(onlooker.clone())
        .unwrap()
        .index(&request(&checkout));
    assert_eq!(run.unwrap().status, RunStatus::Complete);

    let mut seen = onlooker.seen.lock().unwrap();
    seen.dedup();
    assert_eq!(*seen, [old, home.export(&checkout).lines().count()]);
}
