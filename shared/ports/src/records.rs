//! Keyed documents with bulk writes, ordered scans and compare-and-swap.

use std::fmt;
use std::hash::{BuildHasher, RandomState};

use bytes::Bytes;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result};

/// Keys sort by their bytes. No transaction spans records.
pub trait Records: Send + Sync {
    /// One answer for each key, in order.
    fn get_many(&self, collection: Collection, keys: &[&str]) -> Result<Vec<Option<Record>>>;

    fn scan(&self, collection: Collection, scan: Scan<'_>) -> Result<Vec<Record>>;

    /// Up to `limit` records under `prefix` whose `due_at` is no later than `now`, earliest first.
    fn due(
        &self,
        collection: Collection,
        prefix: &str,
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<Record>>;

    fn count(&self, collection: Collection, prefix: &str) -> Result<u64>;

    /// Applies the writes in order, whatever is stored. A failure leaves some leading part of them applied.
    ///
    /// Consecutive writes of one kind to one collection travel together, so group them.
    fn write(&self, writes: Vec<Write>) -> Result<()>;

    /// Stores `record` only if the stored version is `record.version`; `None` demands that there be no record.
    /// Returns the new version, or `None` if another writer came first.
    ///
    /// A successful swap survives a power cut, and so does every write before it.
    fn swap(&self, collection: Collection, record: &Record) -> Result<Option<Version>>;

    /// Gives back the space of deleted records, where that does not happen by itself.
    fn compact(&self) -> Result<()>;

    /// Visits every record outside the `skipped` collections, as of one moment if the database can.
    /// Damaged ones are among them. A view of part of a store refuses.
    fn export(&self, _skipped: &[Collection], _visit: Visitor<'_>) -> Result<()> {
        Err(Error::Invalid("only a whole store can be exported".into()))
    }

    /// Has the database check its own structure, and mend what it can.
    fn verify(&self) -> Result<()> {
        Ok(())
    }

    fn get(&self, collection: Collection, key: &str) -> Result<Option<Record>> {
        Ok(self.get_many(collection, &[key])?.pop().flatten())
    }

    fn put(&self, collection: Collection, record: Record) -> Result<()> {
        self.write(vec![Write::Put(collection, record)])
    }

    fn delete(&self, collection: Collection, key: &str) -> Result<()> {
        self.write(vec![Write::Delete(collection, key.to_owned())])
    }
}

pub type Visitor<'a> = &'a mut dyn FnMut(Collection, Record) -> Result<()>;

/// A named set of records: a collection in MongoDB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Collection(pub &'static str);

impl Collection {
    /// For a name that is only known at run time. It is never freed, so make one for each collection.
    pub fn named(name: String) -> Self {
        Self(name.leak())
    }

    /// The name under which other services read this collection, if it is called `published/NAME`.
    /// Its records are never read back. Each has a field `_id` that is unique across repositories, and
    /// for a body a JSON object, whose fields are stored beside the record's own.
    pub fn published_as(self) -> Option<&'static str> {
        self.0.strip_prefix("published/")
    }
}

impl fmt::Display for Collection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.0)
    }
}

/// Marks one write of a record. It is random, so a record deleted and made again never repeats one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version(pub i64);

impl Version {
    pub fn fresh() -> Self {
        Self(
            RandomState::new()
                .hash_one(std::process::id())
                .cast_signed(),
        )
    }
}

/// Top-level names must not start with `_` or `$`, and integers must fit an `i64`.
pub type Fields = serde_json::Map<String, Value>;

/// The only field of a record that could not be read.
const DAMAGED: &str = "_damaged";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub key: String,
    /// What an operator can query in the database. Anything that grows with the input belongs in `body`.
    pub fields: Fields,
    /// Opaque, and of any size.
    pub body: Bytes,
    /// Puts the record in reach of [`Records::due`]. Kept to the millisecond.
    pub due_at: Option<Timestamp>,
    /// The version that was read; `None` in a record that was never stored.
    pub version: Option<Version>,
}

impl Record {
    pub fn new(key: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            ..Self::default()
        }
    }

    /// Stands for a record that is not as it was written.
    pub fn damaged(key: impl Into<String>) -> Self {
        Self {
            fields: Fields::from_iter([(DAMAGED.to_owned(), Value::Null)]),
            ..Self::new(key)
        }
    }

    pub fn is_damaged(&self) -> bool {
        self.fields.contains_key(DAMAGED)
    }

    pub(crate) fn require_sound(&self, collection: Collection) -> Result<()> {
        if self.is_damaged() {
            let finding = format_args!("record {} of {collection} is damaged", self.key);
            return Err(Error::damaged(finding));
        }
        Ok(())
    }

    /// Replaces the fields with those of a struct.
    pub fn with_fields(mut self, fields: &impl Serialize) -> Result<Self> {
        self.fields = serde_json::to_value(fields)
            .and_then(|value| match value {
                Value::Object(fields) => Ok(fields),
                _ => Err(serde::ser::Error::custom("its fields are not a struct")),
            })
            .map_err(|cause| {
                Error::failed(format_args!("cannot encode record {}", self.key), cause)
            })?;
        Ok(self)
    }

    pub fn with_body(mut self, body: impl Into<Bytes>) -> Self {
        self.body = body.into();
        self
    }

    pub fn with_due_at(mut self, due_at: Option<Timestamp>) -> Self {
        self.due_at = due_at;
        self
    }

    /// Reads the fields as a struct.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.fields).map_err(|cause| {
            Error::failed(format_args!("cannot decode record {}", self.key), cause)
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    Put(Collection, Record),
    Delete(Collection, String),
    /// Deletes every record whose key starts with the prefix.
    DeletePrefix(Collection, String),
}

/// A page of the records whose keys share a prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scan<'a> {
    pub prefix: &'a str,
    /// The last key of the previous page, prefix included.
    pub after: Option<&'a str>,
    pub limit: Option<usize>,
    pub descending: bool,
    /// When false, bodies come back empty.
    pub bodies: bool,
    /// When true, a record that [is damaged](Record::is_damaged) comes back as such, and fails nothing.
    pub damaged: bool,
}

impl<'a> Scan<'a> {
    /// All of them, ascending, with their bodies.
    pub fn prefix(prefix: &'a str) -> Self {
        Self {
            prefix,
            after: None,
            limit: None,
            descending: false,
            bodies: true,
            damaged: false,
        }
    }

    pub fn after(self, after: Option<&'a str>) -> Self {
        Self { after, ..self }
    }

    pub fn limit(self, limit: usize) -> Self {
        Self {
            limit: Some(limit),
            ..self
        }
    }

    pub fn descending(self) -> Self {
        Self {
            descending: true,
            ..self
        }
    }

    pub fn with_damaged(self) -> Self {
        Self {
            damaged: true,
            ..self
        }
    }

    pub fn without_bodies(self) -> Self {
        Self {
            bodies: false,
            ..self
        }
    }
}

/// The least string above every key that starts with `prefix`, if there is one.
pub fn prefix_end(prefix: &str) -> Option<String> {
    let mut end = prefix.to_owned();
    while let Some(last) = end.pop() {
        if let Some(next) = (last..=char::MAX).nth(1) {
            end.push(next);
            return Some(end);
        }
    }
    None
}
