//! Seeded misbehaviour for tests: lost, repeated and reordered events, and flaky calls.

use fastrand::Rng;
use parking_lot::Mutex;

use super::Watcher;
use crate::{Entry, Error, Result};

/// Does nothing until a fault is chosen. Chances run from 0 to 1.
pub struct Faults {
    rng: Mutex<Rng>,
    drop_chance: f64,
    duplicate_chance: f64,
    outage_chance: f64,
    reorder: bool,
}

impl Faults {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Mutex::new(Rng::with_seed(seed)),
            drop_chance: 0.0,
            duplicate_chance: 0.0,
            outage_chance: 0.0,
            reorder: false,
        }
    }

    pub fn dropping(self, drop_chance: f64) -> Self {
        Self {
            drop_chance,
            ..self
        }
    }

    pub fn duplicating(self, duplicate_chance: f64) -> Self {
        Self {
            duplicate_chance,
            ..self
        }
    }

    pub fn reordering(self) -> Self {
        Self {
            reorder: true,
            ..self
        }
    }

    /// Each call to a store, and each publish, may find its server unavailable.
    pub fn flaky(self, outage_chance: f64) -> Self {
        Self {
            outage_chance,
            ..self
        }
    }
}

impl Watcher for Faults {
    fn before(&self, call: &'static str) -> Result<()> {
        let is_stage_call = call == "bus.append" || !call.starts_with("bus.");
        if is_stage_call && self.rng.lock().f64() < self.outage_chance {
            return Err(Error::unavailable(call, "injected outage"));
        }
        Ok(())
    }

    fn after(&self, _call: &'static str, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn tamper(&self, entries: &mut Vec<Entry>) {
        let mut rng = self.rng.lock();
        entries.retain(|_| rng.f64() >= self.drop_chance);

        let repeats: Vec<Entry> = entries
            .iter()
            .filter(|_| rng.f64() < self.duplicate_chance)
            .cloned()
            .collect();
        entries.extend(repeats);

        if self.reorder {
            rng.shuffle(entries);
        }
    }
}
