//! The whole store: its format version, and the few questions that span repositories.

use codewake_contracts::{RepoId, TraceId};
use codewake_ports::{
    Collection, Error, Ports, Record, Result, Scan, scope_prefix, unless_damaged,
};
use serde::{Deserialize, Serialize};

use crate::collections::{SETTINGS, SOURCES, SYNCS};
use crate::snapshots::OBJECT_PREFIX;
use crate::source::SOURCE_KEY;
use crate::{RepoStore, Source, SyncRecord};

/// Raised when a record that cannot be rebuilt from git changes its shape.
pub const FORMAT_VERSION: u32 = 1;

const FORMAT_KEY: &str = "format";

#[derive(Serialize, Deserialize)]
struct Format {
    version: u32,
    written_by: String,
}

#[derive(Clone)]
pub struct Store {
    ports: Ports,
}

impl Store {
    /// Takes unscoped ports. Marks an empty store with this format, and refuses any other.
    ///
    /// One that has objects and no records was emptied, and is refused too.
    pub fn open(ports: Ports) -> Result<Self> {
        let store = Self { ports };
        if store.check_format()? {
            return Ok(store);
        }

        // A source is registered before its objects are written, so they are looked at first.
        if store.has_objects()? && store.ports.records.count(SOURCES, "")? == 0 {
            return Err(Error::damaged(
                "the database is empty, though the store has objects; \
                 delete those, or use another place, to start anew",
            ));
        }
        Self::adopt(store.ports)
    }

    /// The same, but it takes a store that was emptied, in order to restore it.
    pub fn adopt(ports: Ports) -> Result<Self> {
        let store = Self { ports };
        if !store.check_format()? {
            store.ports.records.put(SETTINGS, format_record()?)?;
        }
        Ok(store)
    }

    /// For ports that [open](Store::open) the store themselves, before their first call.
    pub fn unopened(ports: Ports) -> Self {
        Self { ports }
    }

    /// False if the store does not say which format it has.
    fn check_format(&self) -> Result<bool> {
        let found: Format = match self.ports.records.get(SETTINGS, FORMAT_KEY) {
            Ok(Some(record)) => record.decode()?,
            Ok(None) | Err(Error::Damaged(_)) => return Ok(false),
            Err(error) => return Err(error),
        };

        if found.version != FORMAT_VERSION {
            return Err(Error::Failed(format!(
                "the store has format {}, written by Codewake {}, and this Codewake reads format \
                 {FORMAT_VERSION}; upgrade it, or point it at another store",
                found.version, found.written_by
            )));
        }
        Ok(true)
    }

    fn has_objects(&self) -> Result<bool> {
        let is_ours = |key: &str| key.split('/').nth(1) == OBJECT_PREFIX.strip_suffix('/');
        let objects = self.ports.objects.list("")?;
        Ok(objects.iter().any(|object| is_ours(&object.key)))
    }

    /// A swap outlasts a power cut, and takes every earlier write with it.
    pub(crate) fn make_durable(&self) -> Result<()> {
        let stored = self.ports.records.get(SETTINGS, FORMAT_KEY)?;
        let record = stored.map_or_else(format_record, Ok)?;
        self.ports.records.swap(SETTINGS, &record).map(drop)
    }

    /// Unscoped, for the records that belong to no repository.
    pub fn ports(&self) -> &Ports {
        &self.ports
    }

    /// A handle that reaches one repository's data and no other's. It need not exist yet.
    pub fn repo(&self, id: &RepoId) -> RepoStore {
        RepoStore::new(id.clone(), self.ports.scoped(id))
    }

    /// Every registered source, by id.
    pub fn sources(&self) -> Result<Vec<Source>> {
        let records = self.ports.records.scan(SOURCES, Scan::prefix(""))?;
        let mut sources: Vec<Source> = records.iter().map(Record::decode).collect::<Result<_>>()?;

        sources.sort_by(|left, right| left.repo_id.cmp(&right.repo_id));
        Ok(sources)
    }

    /// The same, less those whose record is damaged, for work that one source must not hold up.
    pub fn sound_sources(&self) -> Result<Vec<Source>> {
        let records = (self.ports.records).scan(SOURCES, Scan::prefix("").with_damaged())?;
        let sound = records.iter().filter(|record| !record.is_damaged());
        sound.map(Record::decode).collect()
    }

    /// The sync that `token` names, if it belongs to one of `repos`.
    pub fn find_sync(&self, token: &TraceId, repos: &[RepoId]) -> Result<Option<SyncRecord>> {
        if let Some(record) = self.get_in_each(repos, SYNCS, token.as_str())?.first() {
            return SyncRecord::decode(record).map(Some);
        }

        let sources = unless_damaged(self.get_in_each(repos, SOURCES, SOURCE_KEY))?;
        for record in sources.unwrap_or_default() {
            let source: Source = record.decode()?;
            if source.work.has_in_flight(token) {
                return self.repo(&source.repo_id).sync(token);
            }
        }
        Ok(None)
    }

    /// The record with this key, from each of the repositories that has one.
    fn get_in_each(
        &self,
        repos: &[RepoId],
        collection: Collection,
        key: &str,
    ) -> Result<Vec<Record>> {
        let keys: Vec<_> = repos.iter().map(|repo| scope_prefix(repo) + key).collect();
        let found = self
            .ports
            .records
            .get_many(collection, &crate::borrowed(&keys))?;
        Ok(found.into_iter().flatten().collect())
    }
}

fn format_record() -> Result<Record> {
    Record::new(FORMAT_KEY).with_fields(&Format {
        version: FORMAT_VERSION,
        written_by: env!("CARGO_PKG_VERSION").to_owned(),
    })
}
