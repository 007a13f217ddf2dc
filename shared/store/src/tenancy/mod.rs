//! Who may see what: organizations, their keys and their libraries.
//!
//! Unlike a graph, none of this can be rebuilt, so every write here is a durable swap.

mod handwritten;
mod keys;
mod libraries;
mod organizations;
mod retired;
mod subscriptions;

use std::sync::Arc;

use codewake_contracts::TraceId;
use codewake_ports::{Collection, Error, Record, Records, Result, Scan};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Store;

pub use handwritten::Handwritten;
pub use keys::ApiKey;
pub use libraries::{Access, Library, LibraryId, LibrarySource};
pub use organizations::{OrgName, OrgNameError, Organization};

/// The records that belong to organizations rather than to a repository.
#[derive(Clone)]
pub struct Tenancy {
    records: Arc<dyn Records>,
}

impl Store {
    pub fn tenancy(&self) -> Tenancy {
        Tenancy::new(self.ports().records.clone())
    }
}

impl Tenancy {
    /// `records` must not be scoped to a repository.
    pub fn new(records: Arc<dyn Records>) -> Self {
        Self { records }
    }

    fn read<T: DeserializeOwned>(&self, collection: Collection, key: &str) -> Result<Option<T>> {
        let record = self.records.get(collection, key)?;
        record.as_ref().map(Record::decode).transpose()
    }

    fn list<T: DeserializeOwned>(&self, collection: Collection, prefix: &str) -> Result<Vec<T>> {
        let records = self
            .records
            .scan(collection, Scan::prefix(prefix).without_bodies())?;
        records.iter().map(Record::decode).collect()
    }

    /// Stores a record whose key is random, and so cannot be taken.
    fn insert(&self, collection: Collection, record: &Record) -> Result<()> {
        match self.records.swap(collection, record)? {
            Some(_) => Ok(()),
            None => Err(Error::failed(collection, "the record exists already")),
        }
    }

    /// Replaces a value by what `change` makes of it, again if another writer came first.
    /// Writes nothing when `change` answers `None`.
    fn change<T: Serialize + DeserializeOwned>(
        &self,
        collection: Collection,
        key: &str,
        mut change: impl FnMut(Option<T>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        loop {
            let stored = self.records.get(collection, key)?;
            let Some(value) = change(stored.as_ref().map(Record::decode).transpose()?)? else {
                return Ok(None);
            };

            let record = stored
                .unwrap_or_else(|| Record::new(key))
                .with_fields(&value)?;
            if self.records.swap(collection, &record)?.is_some() {
                return Ok(Some(value));
            }
        }
    }
}

/// Digits that no other record has. They are no secret: keys decide access, never ids.
fn unique_digits(count: usize) -> String {
    TraceId::random().as_str()[..count].to_owned()
}
