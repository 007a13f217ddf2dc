//! A record as a BSON document: its own fields as they are, and ours with a leading underscore.

use codewake_ports::{Bytes, Error, Fields, Record, Result, Version, prefix_end};
use jiff::Timestamp;
use mongodb::bson::spec::BinarySubtype;
use mongodb::bson::{
    self, Bson, DateTime, Document, RawBinaryRef, RawBsonRef, RawDocument, RawDocumentBuf, doc,
};
use serde::Serialize;
use serde_transcode::Transcoder;

pub const KEY: &str = "_id";
/// Where a published record has its key, since its `_id` is the one that events name.
pub const PUBLISHED_KEY: &str = "_key";
pub const VERSION: &str = "_version";
pub const DUE_AT: &str = "_due_at";
pub const BODY: &str = "_body";
/// In place of a body that is stored in parts: how many there are.
pub const PARTS: &str = "_parts";

/// Half of MongoDB's limit on a document, which leaves the other half to the fields.
pub const PART_BYTES: usize = 8 << 20;

/// A record as read. If `parts` is not zero, its body is still to be fetched.
pub struct Stored {
    pub record: Record,
    pub parts: usize,
}

pub fn is_split(record: &Record) -> bool {
    record.body.len() > PART_BYTES
}

pub fn encode(record: &Record, version: Version) -> Result<RawDocumentBuf> {
    let mut document = document_of(record, &record.fields)?;

    document.append_ref(KEY, record.key.as_str());
    document.append(VERSION, version.0);
    if let Some(due_at) = record.due_at {
        document.append(DUE_AT, date(due_at));
    }
    if is_split(record) {
        document.append(PARTS, record.body.len().div_ceil(PART_BYTES) as i64);
    } else if !record.body.is_empty() {
        document.append_ref(BODY, binary(&record.body));
    }
    Ok(document)
}

/// A published record, whose body is JSON that becomes fields of the document.
pub fn encode_published(record: &Record, version: Version) -> Result<RawDocumentBuf> {
    #[derive(Serialize)]
    struct Spread<'a, Body> {
        #[serde(flatten)]
        fields: &'a Fields,
        #[serde(flatten)]
        body: Body,
    }

    let mut json = serde_json::Deserializer::from_slice(&record.body);
    let spread = Spread {
        fields: &record.fields,
        body: Transcoder::new(&mut json),
    };

    let mut document = document_of(record, &spread)?;
    document.append_ref(PUBLISHED_KEY, record.key.as_str());
    document.append(VERSION, version.0);
    Ok(document)
}

fn document_of(record: &Record, fields: &impl Serialize) -> Result<RawDocumentBuf> {
    bson::to_raw_document_buf(fields)
        .map_err(|cause| Error::failed(format_args!("cannot encode record {}", record.key), cause))
}

/// `key` names the field that holds the record's key.
pub fn decode(document: &RawDocument, key: &str) -> Result<Stored> {
    let malformed = |cause| Error::failed("a MongoDB document is malformed", cause);
    let mut record = Record::default();
    let mut parts = 0;

    for element in document {
        match element.map_err(malformed)? {
            (name, RawBsonRef::String(text)) if name == key => record.key = text.to_owned(),
            (VERSION, RawBsonRef::Int64(version)) => record.version = Some(Version(version)),
            (DUE_AT, RawBsonRef::DateTime(due_at)) => {
                record.due_at = Timestamp::from_millisecond(due_at.timestamp_millis()).ok();
            }
            (BODY, RawBsonRef::Binary(body)) => record.body = Bytes::copy_from_slice(body.bytes),
            (PARTS, RawBsonRef::Int64(count)) => parts = count as usize,
            (name, value) => {
                let value = Bson::try_from(value).map_err(malformed)?;
                let value = value.into_relaxed_extjson();
                record.fields.insert(name.to_owned(), value);
            }
        }
    }
    Ok(Stored { record, parts })
}

pub fn binary(bytes: &[u8]) -> RawBinaryRef<'_> {
    RawBinaryRef {
        subtype: BinarySubtype::Generic,
        bytes,
    }
}

pub fn date(timestamp: Timestamp) -> DateTime {
    DateTime::from_millis(timestamp.as_millisecond())
}

/// The condition on a key that it starts with `prefix`, as a range that the index can serve.
pub fn starts_with(prefix: &str) -> Document {
    let mut range = doc! { "$gte": prefix };
    if let Some(end) = prefix_end(prefix) {
        range.insert("$lt", end);
    }
    range
}
