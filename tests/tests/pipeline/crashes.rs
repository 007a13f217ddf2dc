//! A process that dies at any point leaves a store on which the next `index` gives a clean result.
//!
//! The process is this test binary, run again for one test with [`VICTIM`] set.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, thread};

use codewake_contracts::RunStatus;
use codewake_git::Location;
use codewake_pipeline::Request;
use codewake_ports::Result;
use codewake_ports::watch::Watcher;
use codewake_tests::{RandomHistory, TestRepo};
use serde::{Deserialize, Serialize};

use crate::home::{self, Home, assert_same};
use crate::project::{rearrange, small_project};

const VICTIM: &str = "CODEWAKE_TEST_VICTIM";
const CRASHED: i32 = 99;
const CALL_MARK: &str = "port call";

#[derive(Serialize, Deserialize)]
struct Victim {
    home: PathBuf,
    checkout: PathBuf,
    crash_after: Option<u64>,
    calls: AtomicU64,
}

impl Watcher for Victim {
    fn after(&self, call: &'static str, _bytes: usize) -> Result<()> {
        // The loop's own calls reach only the queues in its memory.
        if call.starts_with("bus.") && call != "bus.append" {
            return Ok(());
        }

        if Some(self.calls.fetch_add(1, Ordering::SeqCst) + 1) == self.crash_after {
            process::exit(CRASHED);
        }
        println!("{CALL_MARK}");
        Ok(())
    }
}

impl Victim {
    /// In the child process, indexes and exits. In the parent, does nothing.
    fn take_over() {
        let Ok(orders) = env::var(VICTIM) else { return };
        let victim: Self = serde_json::from_str(&orders).unwrap();

        let request = Request::new(Location::of_path(&victim.checkout).unwrap());
        let backend = home::open(&victim.home).watched(Arc::new(victim)).unwrap();
        backend.index(&request).unwrap();
        process::exit(0);
    }

    fn command(home: &Home, checkout: &TestRepo, crash_after: Option<u64>) -> Command {
        let victim = Self {
            home: home.path().to_owned(),
            checkout: checkout.path().to_owned(),
            crash_after,
            calls: AtomicU64::new(0),
        };

        let mut command = Command::new(env::current_exe().unwrap());
        command
            .args(["--exact", "--nocapture", thread::current().name().unwrap()])
            .env(VICTIM, serde_json::to_string(&victim).unwrap());
        command
    }
}

fn has_done_sync(home: &Home, checkout: &TestRepo) -> bool {
    let syncs = home.repo(checkout).syncs().unwrap();
    let mut runs = syncs.into_iter().filter_map(|sync| sync.run);
    runs.any(|run| run.commit_sha == checkout.head())
}

fn recovers_from_every_crash(base: &Home, checkout: &TestRepo) {
    let clean = Home::of(checkout).answers(checkout);

    for calls in 1.. {
        let home = base.copy();
        let child = Victim::command(&home, checkout, Some(calls))
            .output()
            .unwrap();
        if child.status.success() {
            assert!(calls > 40, "a sync makes more than {calls} calls");
            return;
        }
        assert_eq!(child.status.code(), Some(CRASHED), "{child:?}");

        // A sync that was seen to end has left nothing for the next.
        let expected = match has_done_sync(&home, checkout) {
            true => RunStatus::Unchanged,
            false => RunStatus::Complete,
        };
        assert_eq!(
            home.index(checkout).status,
            expected,
            "crash after call {calls}"
        );
        assert_same(
            &home.answers(checkout),
            &clean,
            format_args!("crash after call {calls}"),
        );
        assert_eq!(
            home.index(checkout).status,
            RunStatus::Unchanged,
            "crash after call {calls}"
        );
    }
}

#[test]
fn a_crash_after_any_port_call_of_a_first_sync() {
    Victim::take_over();
    recovers_from_every_crash(&Home::new(), &small_project());
}

#[test]
fn a_crash_after_any_port_call_of_a_later_sync() {
    Victim::take_over();

    // With two snapshots behind it, this sync also prunes one.
    let checkout = small_project();
    let base = Home::of(&checkout);
    checkout
        .edit("main.go", "Total()", "Total(); cart.Tax()")
        .commit("Call Tax");
    base.index(&checkout);

    rearrange(&checkout);
    recovers_from_every_crash(&base, &checkout);
}

#[test]
fn kill_9_again_and_again() {
    Victim::take_over();

    let mut history = RandomHistory::new(5000);
    let mut rng = fastrand::Rng::with_seed(5000);
    let home = Home::new();
    let mut killed = 0;

    for _ in 0..5 {
        let checkout = history.grow(3).repo();

        for _ in 0..4 {
            let mut child = Victim::command(&home, checkout, None)
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();

            // The child runs on while the signal travels, so it lands inside calls as well as between.
            let mut lines = BufReader::new(child.stdout.take().unwrap())
                .lines()
                .map(|line| line.unwrap());
            lines
                .by_ref()
                .filter(|line| line.ends_with(CALL_MARK))
                .nth(rng.usize(..100));
            child.kill().unwrap();
            killed += usize::from(!child.wait().unwrap().success());
        }

        assert_ne!(home.index(checkout).status, RunStatus::Degraded);
        home.assert_as_cold(checkout, "killed");
    }
    assert!(
        killed >= 5,
        "only {killed} runs were still going when they were killed"
    );
}
