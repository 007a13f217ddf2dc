//! The reads and writes of one collection, together with its parts.

use codewake_ports::{Error, Record, Result, Version, Write};
use mongodb::bson::{self, Document, RawArrayBuf, RawDocumentBuf, doc, rawdoc};
use mongodb::error::{ErrorKind, WriteFailure};
use mongodb::options::FindOptions;
use mongodb::sync::{Collection, Database};

use super::classify;
use super::document::{self, KEY, PART_BYTES, PARTS, Stored, VERSION, starts_with};
use super::parts::Parts;

const DUPLICATE_KEY: i32 = 11000;

/// Keeps a command well under the limit on one document, whatever the keys.
pub const KEYS_AT_ONCE: usize = 2000;

/// Each takes a scan of the index of its own.
const RANGES_AT_ONCE: usize = 100;

pub struct Table {
    database: Database,
    pub records: Collection<RawDocumentBuf>,
    pub parts: Parts,
    /// The field that holds a record's key.
    pub key: &'static str,
}

impl Table {
    pub fn new(database: &Database, name: &str, parts_name: &str, key: &'static str) -> Self {
        Self {
            database: database.clone(),
            records: database.collection(name),
            parts: Parts(database.collection(parts_name)),
            key,
        }
    }

    fn is_published(&self) -> bool {
        self.key != KEY
    }

    pub fn find(&self, filter: Document, options: FindOptions) -> Result<Vec<Record>> {
        let documents = self.records.find(filter).with_options(options);
        let mut records = Vec::new();
        for document in documents.run().map_err(classify)? {
            let stored = document::decode(&document.map_err(classify)?, self.key)?;
            records.extend(self.with_body(stored)?);
        }
        Ok(records)
    }

    /// The writes are of one kind.
    pub fn write_alike(&self, writes: impl Iterator<Item = Write>) -> Result<()> {
        let (mut puts, mut deletes, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
        for write in writes {
            match write {
                Write::Put(_, record) => puts.push(record),
                Write::Delete(_, key) => deletes.push(key),
                Write::DeletePrefix(_, prefix) => {
                    ranges.push(doc! { self.key: starts_with(&prefix) })
                }
            }
        }

        for records in puts.chunks(KEYS_AT_ONCE) {
            self.put(records)?;
        }
        for keys in deletes.chunks(KEYS_AT_ONCE) {
            self.delete(doc! { self.key: { "$in": keys } })?;
        }
        for ranges in ranges.chunks(RANGES_AT_ONCE) {
            self.delete(doc! { "$or": ranges })?;
        }
        Ok(())
    }

    /// Inserting is several times as fast as replacing, and most records are new.
    fn put(&self, records: &[Record]) -> Result<()> {
        let prepare = |record| self.prepare(record, Version::fresh());
        let mut documents = records.iter().map(prepare).collect::<Result<Vec<_>>>()?;

        let Err(error) = self.records.insert_many(&documents).run() else {
            return Ok(());
        };
        let inserted = first_duplicate(&error).ok_or_else(|| classify(error))?;

        let keys: Vec<_> = records[inserted..]
            .iter()
            .map(|record| &record.key)
            .collect();
        self.supersede(doc! { self.key: { "$in": &keys } }, || {
            self.replace(keys.iter().copied().zip(documents.drain(inserted..)))
        })
    }

    /// A record's document. Any parts of its body are stored by then.
    fn prepare(&self, record: &Record, version: Version) -> Result<RawDocumentBuf> {
        if self.is_published() {
            return document::encode_published(record, version);
        }
        let document = document::encode(record, version)?;
        self.parts.write(record, version)?;
        Ok(document)
    }

    fn delete(&self, filter: Document) -> Result<()> {
        self.supersede(filter.clone(), || {
            let deleted = self.records.delete_many(filter).run();
            deleted.map(drop).map_err(classify)
        })
    }

    pub fn swap(&self, record: &Record) -> Result<Option<Version>> {
        let version = Version::fresh();
        let document = self.prepare(record, version)?;

        let won = match record.version {
            None => self.create(document)?,
            Some(expected) => self.replace_version(&record.key, expected, document)?,
        };
        if !won && document::is_split(record) {
            self.parts.delete(version)?;
        }
        Ok(won.then_some(version))
    }

    fn create(&self, document: RawDocumentBuf) -> Result<bool> {
        match self.records.insert_one(document).run() {
            Ok(_) => Ok(true),
            Err(error) if first_duplicate(&error).is_some() => Ok(false),
            Err(error) => Err(classify(error)),
        }
    }

    fn replace_version(&self, key: &str, expected: Version, new: RawDocumentBuf) -> Result<bool> {
        let filter = doc! { self.key: key, VERSION: expected.0 };
        let replace = self.records.find_one_and_replace(filter, new);
        let replaced = replace.projection(doc! { PARTS: 1 }).run();
        let Some(old) = replaced.map_err(classify)? else {
            return Ok(false);
        };

        if document::decode(&old, self.key)?.parts > 0 {
            self.parts.delete(expected)?;
        }
        Ok(true)
    }

    /// Runs a change that replaces or deletes the matching records, then deletes the parts that they had.
    fn supersede(&self, mut filter: Document, change: impl FnOnce() -> Result<()>) -> Result<()> {
        // A published record's body is never split.
        if self.is_published() {
            return change();
        }

        filter.insert(PARTS, doc! { "$exists": true });
        let split = self.records.distinct(VERSION, filter).run();
        let split = split.map_err(classify)?;

        change()?;
        let mut versions = split.iter().filter_map(|version| version.as_i64());
        versions.try_for_each(|version| self.parts.delete(Version(version)))
    }

    /// Upserts through the `update` command, because the driver's bulk write needs server 8.0.
    fn replace<'a>(&self, new: impl Iterator<Item = (&'a String, RawDocumentBuf)>) -> Result<()> {
        let mut updates = RawArrayBuf::new();
        for (key, document) in new {
            let size = updates.as_bytes().len() + document.as_bytes().len();
            if size > PART_BYTES && !updates.is_empty() {
                self.update(std::mem::take(&mut updates))?;
            }
            updates
                .push(rawdoc! { "q": { self.key: key.as_str() }, "u": document, "upsert": true });
        }
        self.update(updates)
    }

    fn update(&self, updates: RawArrayBuf) -> Result<()> {
        let mut command = rawdoc! { "update": self.records.name(), "updates": updates, "ordered": !self.is_published() };
        if let Some(concern) = self.records.write_concern() {
            let concern = bson::to_raw_document_buf(concern)
                .map_err(|cause| Error::failed("MongoDB's write concern", cause))?;
            command.append("writeConcern", concern);
        }

        let reply = self.database.run_raw_command(command).run();
        let reply = reply.map_err(classify)?;
        if let Some(cause) = reply.get("writeConcernError") {
            return Err(Error::unavailable("MongoDB", cause));
        }

        for cause in reply.get_array("writeErrors").into_iter().flatten() {
            let code = (cause.as_document()).and_then(|cause| cause.get_i32("code").ok());
            // Another producer can give two repositories' snapshots one id. The first keeps its records.
            if code == Some(DUPLICATE_KEY) && self.is_published() {
                tracing::warn!(%cause, "another repository has published this id");
                continue;
            }
            return Err(super::classify_code(code, cause));
        }
        Ok(())
    }

    /// `None` if the record was deleted while its parts were being read.
    pub fn with_body(&self, mut stored: Stored) -> Result<Option<Record>> {
        loop {
            let Stored { mut record, parts } = stored;
            let Some(version) = record.version.filter(|_| parts > 0) else {
                return Ok(Some(record));
            };
            if let Some(body) = self.parts.read(version, parts)? {
                record.body = body;
                return Ok(Some(record));
            }

            let current = self.records.find_one(doc! { self.key: &record.key }).run();
            let Some(current) = current.map_err(classify)? else {
                return Ok(None);
            };
            stored = document::decode(&current, self.key)?;
            if stored.record.version == Some(version) {
                return Ok(Some(Record::damaged(record.key)));
            }
        }
    }
}

/// Where an insert stopped, if that was only because the key is taken.
fn first_duplicate(error: &mongodb::error::Error) -> Option<usize> {
    match error.kind.as_ref() {
        ErrorKind::Write(WriteFailure::WriteError(first)) => {
            (first.code == DUPLICATE_KEY).then_some(0)
        }
        ErrorKind::InsertMany(failure) => {
            let first = failure.write_errors.as_ref()?.first()?;
            (first.code == DUPLICATE_KEY).then_some(first.index)
        }
        _ => None,
    }
}
