//! [`Records`] that carry a checksum, so that no read takes a damaged one for what was written.

use jiff::Timestamp;
use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{Collection, Fields, Record, Records, Result, Scan, Version, Visitor, Write};

/// Eight digits for the key and the fields, then eight for the body, which a scan may leave unread.
/// A record without it is taken as it is: one of format 1, or one that an operator has edited.
const CHECKSUM: &str = "_checksum";

pub struct CheckedRecords<Inner>(pub Inner);

impl<Inner: Records> Records for CheckedRecords<Inner> {
    fn get_many(&self, collection: Collection, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        let found = self.0.get_many(collection, keys)?.into_iter();
        let check = |record| required(collection, check(collection, record, true));
        found.map(|record| record.map(check).transpose()).collect()
    }

    fn scan(&self, collection: Collection, scan: Scan<'_>) -> Result<Vec<Record>> {
        let found = self.0.scan(collection, scan)?.into_iter();
        let checked = found.map(|record| check(collection, record, scan.bodies));
        if scan.damaged {
            return Ok(checked.collect());
        }
        checked.map(|record| required(collection, record)).collect()
    }

    /// Passes over a damaged record, which would otherwise hold up all that is due after it.
    fn due(
        &self,
        collection: Collection,
        prefix: &str,
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<Record>> {
        let found = self.0.due(collection, prefix, now, limit)?.into_iter();
        let sound = found.filter_map(|record| {
            required(collection, check(collection, record, true))
                .inspect_err(|error| tracing::error!(%error, "passed over"))
                .ok()
        });
        Ok(sound.collect())
    }

    fn count(&self, collection: Collection, prefix: &str) -> Result<u64> {
        self.0.count(collection, prefix)
    }

    fn write(&self, mut writes: Vec<Write>) -> Result<()> {
        for write in &mut writes {
            if let Write::Put(collection, record) = write {
                seal(*collection, record);
            }
        }
        self.0.write(writes)
    }

    fn swap(&self, collection: Collection, record: &Record) -> Result<Option<Version>> {
        let mut record = record.clone();
        seal(collection, &mut record);
        self.0.swap(collection, &record)
    }

    fn compact(&self) -> Result<()> {
        self.0.compact()
    }

    fn export(&self, skipped: &[Collection], visit: Visitor<'_>) -> Result<()> {
        self.0.export(skipped, &mut |collection, record| {
            visit(collection, check(collection, record, true))
        })
    }

    fn verify(&self) -> Result<()> {
        self.0.verify()
    }
}

fn seal(collection: Collection, record: &mut Record) {
    // Only other services read these.
    if collection.published_as().is_some() {
        return;
    }

    let checksum = outline_digits(collection, record) + &digits(xxh3_64(&record.body));
    record.fields.insert(CHECKSUM.to_owned(), checksum.into());
}

/// The record without its checksum, or else a stand-in that says that it is damaged.
fn check(collection: Collection, mut record: Record, has_body: bool) -> Record {
    let Some(checksum) = record.fields.remove(CHECKSUM) else {
        return record;
    };

    let is_sound = (checksum.as_str())
        .and_then(|checksum| checksum.strip_prefix(&outline_digits(collection, &record)))
        .is_some_and(|rest| !has_body || rest == digits(xxh3_64(&record.body)));
    if is_sound {
        record
    } else {
        Record::damaged(record.key)
    }
}

fn required(collection: Collection, record: Record) -> Result<Record> {
    record.require_sound(collection).map(|()| record)
}

fn outline_digits(collection: Collection, record: &Record) -> String {
    let due_at = record.due_at.map_or(0, Timestamp::as_millisecond);
    let seed = xxh3_64_with_seed(collection.0.as_bytes(), due_at.cast_unsigned());
    let seed = xxh3_64_with_seed(record.key.as_bytes(), seed);
    digits(hash_fields(&record.fields, seed))
}

/// A database may give fields back in any order, so theirs are summed.
fn hash_fields(fields: &Fields, seed: u64) -> u64 {
    let hash = |(name, value): (&String, _)| hash(value, xxh3_64_with_seed(name.as_bytes(), seed));
    fields.iter().map(hash).fold(seed, u64::wrapping_add)
}

fn hash(value: &Value, seed: u64) -> u64 {
    let tagged = |tag: u64, bytes: &[u8]| xxh3_64_with_seed(bytes, seed ^ tag);

    match value {
        Value::Null => tagged(1, &[]),
        Value::Bool(truth) => tagged(2, &[u8::from(*truth)]),
        Value::Number(number) => match number.as_i64() {
            Some(integer) => tagged(3, &integer.to_le_bytes()),
            // The last digit of a fraction does not always survive being text.
            None => tagged(4, &(number.as_f64().unwrap_or(0.0) as f32).to_le_bytes()),
        },
        Value::String(text) => tagged(5, text.as_bytes()),
        Value::Array(items) => (items.iter()).fold(tagged(6, &[]), |seed, item| hash(item, seed)),
        Value::Object(fields) => hash_fields(fields, tagged(7, &[])),
    }
}

fn digits(hash: u64) -> String {
    format!("{:08x}", hash as u32)
}
