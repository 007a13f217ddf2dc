//! [`Records`] that never write to the store beneath.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use jiff::Timestamp;
use parking_lot::Mutex;

use super::LOG_TARGET;
use crate::{Collection, Record, Records, Result, Scan, Version, Write};

/// `None` hides a record of the base.
type Changes = BTreeMap<(Collection, String), Option<Record>>;

pub struct OverlayRecords {
    base: Arc<dyn Records>,
    changes: Mutex<Changes>,
}

impl OverlayRecords {
    pub fn new(base: Arc<dyn Records>) -> Self {
        Self {
            base,
            changes: Mutex::default(),
        }
    }

    /// Lays the changes under `prefix` over what the base found there. The result is sorted by key.
    fn merge(&self, collection: Collection, prefix: &str, stored: Vec<Record>) -> Vec<Record> {
        let mut merged: BTreeMap<_, _> = stored
            .into_iter()
            .map(|record| (record.key.clone(), Some(record)))
            .collect();

        let changes = self.changes.lock();
        let under_prefix = changes
            .range((collection, prefix.to_owned())..)
            .take_while(|((other, key), _)| *other == collection && key.starts_with(prefix));
        merged.extend(under_prefix.map(|((_, key), change)| (key.clone(), change.clone())));

        merged.into_values().flatten().collect()
    }
}

fn put(changes: &mut Changes, collection: Collection, record: Record) -> Version {
    tracing::info!(target: LOG_TARGET, %collection, key = record.key, "would write a record");

    let version = Version::fresh();
    changes.insert(
        (collection, record.key.clone()),
        Some(Record {
            version: Some(version),
            ..record
        }),
    );
    version
}

fn delete(changes: &mut Changes, collection: Collection, key: String) {
    tracing::info!(target: LOG_TARGET, %collection, key, "would delete a record");
    changes.insert((collection, key), None);
}

impl Records for OverlayRecords {
    fn get_many(&self, collection: Collection, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        let changed = |&key: &&str| {
            self.changes
                .lock()
                .get(&(collection, key.to_owned()))
                .cloned()
        };
        let changes: Vec<_> = keys.iter().map(changed).collect();

        // What a change hides may be damaged, so it is not read.
        let unchanged = keys
            .iter()
            .zip(&changes)
            .filter(|(_, change)| change.is_none());
        let unchanged: Vec<&str> = unchanged.map(|(&key, _)| key).collect();
        let mut stored = self.base.get_many(collection, &unchanged)?.into_iter();

        let latest = |change: Option<_>| change.or_else(|| stored.next()).flatten();
        Ok(changes.into_iter().map(latest).collect())
    }

    fn scan(&self, collection: Collection, scan: Scan<'_>) -> Result<Vec<Record>> {
        // Each change can hide one stored record, so that many more may be needed to fill the page.
        let limit = scan
            .limit
            .map(|limit| limit.saturating_add(self.changes.lock().len()));
        let widened = Scan {
            limit,
            ..scan.with_damaged()
        };
        let stored = self.base.scan(collection, widened)?;
        let mut records = self.merge(collection, scan.prefix, stored);

        if scan.descending {
            records.reverse();
        }
        if let Some(after) = scan.after {
            records.retain(|record| {
                if scan.descending {
                    *record.key < *after
                } else {
                    *record.key > *after
                }
            });
        }
        records.truncate(scan.limit.unwrap_or(usize::MAX));
        if !scan.damaged {
            (records.iter()).try_for_each(|record| record.require_sound(collection))?;
        }
        if !scan.bodies {
            records
                .iter_mut()
                .for_each(|record| record.body = Bytes::new());
        }
        Ok(records)
    }

    fn due(
        &self,
        collection: Collection,
        prefix: &str,
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<Record>> {
        let enough = limit.saturating_add(self.changes.lock().len());
        let stored = self.base.due(collection, prefix, now, enough)?;
        let mut records = self.merge(collection, prefix, stored);

        records.retain(|record| record.due_at.is_some_and(|due_at| due_at <= now));
        records.sort_by_key(|record| record.due_at);
        records.truncate(limit);
        Ok(records)
    }

    fn count(&self, collection: Collection, prefix: &str) -> Result<u64> {
        let scan = Scan::prefix(prefix).without_bodies().with_damaged();
        Ok(self.scan(collection, scan)?.len() as u64)
    }

    fn write(&self, writes: Vec<Write>) -> Result<()> {
        for write in writes {
            match write {
                Write::Put(collection, record) => {
                    put(&mut self.changes.lock(), collection, record);
                }
                Write::Delete(collection, key) => delete(&mut self.changes.lock(), collection, key),
                Write::DeletePrefix(collection, prefix) => {
                    let scan = Scan::prefix(&prefix).without_bodies().with_damaged();
                    for record in self.scan(collection, scan)? {
                        delete(&mut self.changes.lock(), collection, record.key);
                    }
                }
            }
        }
        Ok(())
    }

    fn swap(&self, collection: Collection, record: &Record) -> Result<Option<Version>> {
        let mut changes = self.changes.lock();
        let current = match changes.get(&(collection, record.key.clone())) {
            Some(changed) => changed.clone(),
            None => self.base.get(collection, &record.key)?,
        };

        let is_expected = current.and_then(|current| current.version) == record.version;
        Ok(is_expected.then(|| put(&mut changes, collection, record.clone())))
    }

    fn compact(&self) -> Result<()> {
        Ok(())
    }
}
