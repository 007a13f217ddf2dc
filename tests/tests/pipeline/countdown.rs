//! Picks out one write of a run, so that a test can try each in turn.

use std::sync::atomic::{AtomicU64, Ordering};

use codewake_ports::Result;

pub struct Countdown {
    writes_left: AtomicU64,
}

impl Countdown {
    /// To the write with this number, counted from 1.
    pub fn to(write: u64) -> Self {
        Self {
            writes_left: write.into(),
        }
    }

    /// Counts one write, and runs `act` if it is the one.
    pub fn tick(&self, act: impl FnOnce() -> Result<()>) -> Result<()> {
        match self.writes_left.fetch_sub(1, Ordering::SeqCst) {
            1 => act(),
            _ => Ok(()),
        }
    }
}
