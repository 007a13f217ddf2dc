//! Counts calls and bytes, for cost estimates and for tests that work did not happen.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use serde::Serialize;

use super::Watcher;
use crate::Result;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    pub calls: u64,
    pub bytes: u64,
}

#[derive(Default)]
pub struct Counter(Mutex<BTreeMap<&'static str, Usage>>);

impl Counter {
    /// The usage by call since the last time, which starts the count again.
    pub fn take(&self) -> BTreeMap<&'static str, Usage> {
        std::mem::take(&mut self.0.lock())
    }
}

impl Watcher for Counter {
    fn after(&self, call: &'static str, bytes: usize) -> Result<()> {
        let mut counts = self.0.lock();
        let usage = counts.entry(call).or_default();
        usage.calls += 1;
        usage.bytes += bytes as u64;
        Ok(())
    }
}
