//! A server and `index` at work on one repository, in one home.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use codewake_contracts::RunStatus;
use codewake_delivery::Until;
use codewake_pipeline::Phase;
use codewake_ports::Result;
use codewake_ports::watch::Watcher;
use codewake_store::{SyncState, SyncStatus};
use jiff::Timestamp;

use crate::countdown::Countdown;
use crate::home::{Home, assert_same, repo_id, request};
use crate::project::{rearrange, small_project};

/// Stands still after one write, until the sender that it hands over is dropped.
struct Halt {
    countdown: Countdown,
    halted: Sender<Option<Sender<()>>>,
}

impl Watcher for Halt {
    fn after(&self, call: &'static str, _bytes: usize) -> Result<()> {
        let writes = ["write", "swap", "put", "delete", "append"];
        // Two processes would not share a thread pool.
        let is_in_pool = rayon::current_thread_index().is_some();
        if is_in_pool || !writes.iter().any(|verb| call.ends_with(verb)) {
            return Ok(());
        }

        self.countdown.tick(|| {
            let (hold, released) = mpsc::channel();
            self.halted.send(Some(hold)).unwrap();
            released.recv().ok();
            Ok(())
        })
    }
}

#[test]
fn index_may_start_after_any_write_of_a_servers_sync() {
    let checkout = small_project();
    let base = Home::of(&checkout);
    rearrange(&checkout);
    let (clean, request) = (Home::of(&checkout).answers(&checkout), request(&checkout));

    for write in 1.. {
        let home = base.copy();
        let server = home.open();
        let repo = server.store().repo(&repo_id(&checkout));
        let token = repo.queue_sync(Timestamp::now()).unwrap();

        let (halted, halts) = mpsc::channel();
        let halt = Halt {
            countdown: Countdown::to(write),
            halted: halted.clone(),
        };
        let delivery = server.watched(Arc::new(halt)).unwrap().delivery().unwrap();

        let run = thread::scope(|scope| {
            scope.spawn(|| {
                let totals = delivery.run(Until::Idle);
                halted.send(None).unwrap();
                assert!(totals.unwrap().values().all(|tally| tally.dead == 0));
            });

            // The server goes on once `index` waits for it, or has finished.
            let hold = Mutex::new(Some(halts.recv().unwrap()?));
            let run = home.open().index_observed(&request, |phase| {
                if phase == Phase::Locked {
                    hold.lock().unwrap().take();
                }
            });
            Some(run.unwrap())
        });
        let Some(run) = run else {
            assert!(write > 20, "a sync makes more than {write} writes");
            return;
        };

        let context = format!("after write {write}");
        assert_ne!(run.status, RunStatus::Degraded, "{context}");
        assert_eq!(run.commit_sha, checkout.head(), "{context}");
        assert_same(&home.answers(&checkout), &clean, &context);

        let served = repo.sync(&token).unwrap().unwrap();
        assert!(
            matches!(served.state, SyncState::Done | SyncState::Superseded),
            "{context}: {served:?}"
        );
        assert_eq!(
            repo.source().unwrap().unwrap().status(),
            SyncStatus::Idle,
            "{context}"
        );
        assert!(
            served.snapshot_id.is_some(),
            "{context}: the server lost its lease"
        );
    }
}
