//! Periodic work beside a long call: renewing a lease, reporting progress, writing metrics.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// Runs `work`, while another thread does `chore` after each `period` of it.
pub fn with_chore<T>(period: Duration, chore: impl Fn() + Send, work: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                chore();
            }
        });
        work()
    })
}
