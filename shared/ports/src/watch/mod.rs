//! Wraps a back end so that a [`Watcher`] sees every call to its stores and its bus, and may fail it.

mod counter;
mod faults;

use std::path::Path;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use bytes::Bytes;
use codewake_contracts::{RepoId, Subscription};
use jiff::Timestamp;

pub use self::counter::{Counter, Usage};
pub use self::faults::Faults;
use crate::{
    Backlog, Bus, Collection, DeadLetter, Entry, Message, ObjectInfo, Objects, Ports, Record,
    Records, Result, Scan, Version, Write,
};

/// Calls are named after their port and method, as in `records.swap`.
pub trait Watcher: Send + Sync {
    /// An error keeps the call from being made.
    fn before(&self, _call: &'static str) -> Result<()> {
        Ok(())
    }

    /// Follows a call that succeeded and moved `bytes` of content. An error hides that success from the caller.
    fn after(&self, call: &'static str, bytes: usize) -> Result<()>;

    /// May change what is about to be published.
    fn tamper(&self, _entries: &mut Vec<Entry>) {}
}

impl Ports {
    pub fn watched(&self, watcher: Arc<dyn Watcher>) -> Self {
        Self {
            objects: Arc::new(Watched {
                inner: self.objects.clone(),
                watcher: watcher.clone(),
            }),
            records: Arc::new(Watched {
                inner: self.records.clone(),
                watcher: watcher.clone(),
            }),
            bus: Arc::new(Watched {
                inner: self.bus.clone(),
                watcher,
            }),
            mirror: self.mirror.clone(),
        }
    }
}

struct Watched<T: ?Sized> {
    inner: Arc<T>,
    watcher: Arc<dyn Watcher>,
}

impl<T: ?Sized> Watched<T> {
    fn measure<R>(
        &self,
        name: &'static str,
        call: impl FnOnce(&T) -> Result<R>,
        size: impl FnOnce(&R) -> usize,
    ) -> Result<R> {
        self.watcher.before(name)?;
        let answer = call(&self.inner)?;
        self.watcher.after(name, size(&answer))?;
        Ok(answer)
    }

    fn call<R>(&self, name: &'static str, call: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        self.measure(name, call, |_| 0)
    }
}

fn file_size(path: &Path) -> usize {
    path.metadata()
        .map_or(0, |metadata| metadata.len() as usize)
}

fn record_size(record: &Record) -> usize {
    record.key.len()
        + serde_json::to_vec(&record.fields).map_or(0, |json| json.len())
        + record.body.len()
}

impl Objects for Watched<dyn Objects> {
    fn put_many(&self, objects: Vec<(String, Bytes)>) -> Result<()> {
        let bytes = objects.iter().map(|(_, content)| content.len()).sum();
        self.measure("objects.put", |inner| inner.put_many(objects), |()| bytes)
    }

    fn get_many(&self, keys: &[&str]) -> Result<Vec<Option<Bytes>>> {
        self.measure(
            "objects.get",
            |inner| inner.get_many(keys),
            |found| found.iter().flatten().map(Bytes::len).sum(),
        )
    }

    fn upload(&self, key: &str, source: &Path) -> Result<()> {
        self.measure(
            "objects.upload",
            |inner| inner.upload(key, source),
            |()| file_size(source),
        )
    }

    fn download(&self, key: &str, destination: &Path) -> Result<bool> {
        self.measure(
            "objects.download",
            |inner| inner.download(key, destination),
            |_| file_size(destination),
        )
    }

    fn list(&self, prefix: &str) -> Result<Vec<ObjectInfo>> {
        self.call("objects.list", |inner| inner.list(prefix))
    }

    fn delete(&self, keys: &[&str]) -> Result<()> {
        self.call("objects.delete", |inner| inner.delete(keys))
    }
}

impl Records for Watched<dyn Records> {
    fn get_many(&self, collection: Collection, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        self.measure(
            "records.get",
            |inner| inner.get_many(collection, keys),
            |found| found.iter().flatten().map(record_size).sum(),
        )
    }

    fn scan(&self, collection: Collection, scan: Scan<'_>) -> Result<Vec<Record>> {
        self.measure(
            "records.scan",
            |inner| inner.scan(collection, scan),
            |found| found.iter().map(record_size).sum(),
        )
    }

    fn due(
        &self,
        collection: Collection,
        prefix: &str,
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<Record>> {
        self.measure(
            "records.due",
            |inner| inner.due(collection, prefix, now, limit),
            |found| found.iter().map(record_size).sum(),
        )
    }

    fn count(&self, collection: Collection, prefix: &str) -> Result<u64> {
        self.call("records.count", |inner| inner.count(collection, prefix))
    }

    fn write(&self, writes: Vec<Write>) -> Result<()> {
        let size = |write: &Write| match write {
            Write::Put(_, record) => record_size(record),
            Write::Delete(_, key) | Write::DeletePrefix(_, key) => key.len(),
        };
        let bytes = writes.iter().map(size).sum();
        self.measure("records.write", |inner| inner.write(writes), |()| bytes)
    }

    fn swap(&self, collection: Collection, record: &Record) -> Result<Option<Version>> {
        self.measure(
            "records.swap",
            |inner| inner.swap(collection, record),
            |_| record_size(record),
        )
    }

    fn compact(&self) -> Result<()> {
        self.call("records.compact", |inner| inner.compact())
    }
}

impl Bus for Watched<dyn Bus> {
    fn append(&self, mut entries: Vec<Entry>) -> Result<()> {
        self.watcher.tamper(&mut entries);
        let bytes = entries.iter().map(|entry| entry.payload.len()).sum();
        self.measure("bus.append", |inner| inner.append(entries), |()| bytes)
    }

    fn receive(&self, subscription: Subscription, limit: usize) -> Result<Vec<Message>> {
        self.deliver("bus.receive", |inner| inner.receive(subscription, limit))
    }

    fn reclaim(
        &self,
        subscription: Subscription,
        idle: Duration,
        limit: usize,
    ) -> Result<Vec<Message>> {
        self.deliver("bus.reclaim", |inner| {
            inner.reclaim(subscription, idle, limit)
        })
    }

    fn renew(&self, subscription: Subscription, messages: &[Message]) -> Result<()> {
        self.call("bus.renew", |inner| inner.renew(subscription, messages))
    }

    fn release(&self, subscription: Subscription, messages: &[Message]) -> Result<()> {
        self.call("bus.release", |inner| inner.release(subscription, messages))
    }

    fn ack(&self, subscription: Subscription, messages: &[Message]) -> Result<()> {
        self.call("bus.ack", |inner| inner.ack(subscription, messages))
    }

    fn bury(&self, subscription: Subscription, message: &Message, reason: &str) -> Result<()> {
        self.call("bus.bury", |inner| {
            inner.bury(subscription, message, reason)
        })
    }

    fn dead_letters(&self) -> Result<Vec<DeadLetter>> {
        self.call("bus.dead_letters", |inner| inner.dead_letters())
    }

    fn discard(&self, letters: &[DeadLetter]) -> Result<()> {
        self.call("bus.discard", |inner| inner.discard(letters))
    }

    fn backlog(&self) -> Result<Vec<Backlog>> {
        self.call("bus.backlog", |inner| inner.backlog())
    }

    fn retained(&self, repo: &RepoId) -> Result<Vec<Entry>> {
        self.call("bus.retained", |inner| inner.retained(repo))
    }

    fn forget(&self, repo: &RepoId) -> Result<()> {
        self.call("bus.forget", |inner| inner.forget(repo))
    }

    fn notify(&self, waker: Waker) {
        self.inner.notify(waker);
    }
}

impl Watched<dyn Bus> {
    /// An empty poll is not reported afterwards: how many there are depends on timing alone.
    fn deliver(
        &self,
        name: &'static str,
        call: impl FnOnce(&dyn Bus) -> Result<Vec<Message>>,
    ) -> Result<Vec<Message>> {
        self.watcher.before(name)?;
        let messages = call(self.inner.as_ref())?;

        if !messages.is_empty() {
            self.watcher.after(
                name,
                messages.iter().map(|message| message.payload.len()).sum(),
            )?;
        }
        Ok(messages)
    }
}
