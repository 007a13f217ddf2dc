//! Records in MongoDB.

mod client;
mod document;
mod export;
mod parts;
mod table;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::mem::discriminant;
use std::sync::OnceLock;

use codewake_ports::{Collection, Error, Record, Records, Result, Scan, Version, Visitor, Write};
use itertools::Itertools;
use jiff::Timestamp;
use mongodb::IndexModel;
use mongodb::bson::doc;
use mongodb::error::{ErrorKind, WriteFailure};
use mongodb::options::{FindOptions, IndexOptions};
use mongodb::sync::{Client, Database};
use parking_lot::Mutex;

use self::client::Address;
use self::document::{BODY, DUE_AT, KEY, PARTS, PUBLISHED_KEY, starts_with};
use self::table::{KEYS_AT_ONCE, Table};
use crate::Settings;

const DEFAULT_DATABASE: &str = "adpilot_code_parser";
const DELTAS: &str = "graph_deltas";
const DELTA_PARTS: &str = "graph_delta_parts";
const PARTS_SUFFIX: &str = "_parts";

/// The collections that [`Records::due`] is asked about. Every other query is served by the key.
const SCHEDULED: &[&str] = &["repositories"];

/// The server's codes for a document that it will never take: malformed, too deep or too large.
const BAD_DOCUMENT: [i32; 7] = [2, 9, 15, 22, 52, 10334, 17419];

pub struct MongoRecords {
    address: Address,
    database: String,
    deltas_database: String,
    /// Made at the first call, so that a function that starts during an outage can still defer its work.
    client: OnceLock<Client>,
    /// The collections whose index this process has seen to.
    indexed: Mutex<HashSet<Collection>>,
}

impl MongoRecords {
    pub fn new(settings: &Settings) -> Result<Self> {
        let address = Address::new(settings)?;
        let database = settings.database.as_ref().or(address.default_database());
        let database = database.map_or(DEFAULT_DATABASE, String::as_str).to_owned();

        Ok(Self {
            deltas_database: settings
                .deltas_database
                .as_ref()
                .unwrap_or(&database)
                .clone(),
            database,
            address,
            client: OnceLock::new(),
            indexed: Mutex::default(),
        })
    }

    fn client(&self) -> Result<&Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let client = self.address.connect()?;
        Ok(self.client.get_or_init(|| client))
    }

    fn database(&self, name: &str) -> Result<Database> {
        Ok(self.client()?.database(name))
    }

    fn table(&self, collection: Collection) -> Result<Table> {
        let (name, key) = match collection.published_as() {
            Some(name) => (name, PUBLISHED_KEY),
            None => (collection.0, KEY),
        };
        Ok(match name {
            DELTAS | DELTA_PARTS => Table::new(
                &self.database(&self.deltas_database)?,
                name,
                DELTA_PARTS,
                key,
            ),
            _ => Table::new(
                &self.database(&self.database)?,
                name,
                &[name, PARTS_SUFFIX].concat(),
                key,
            ),
        })
    }

    /// The table, with the index that its records need. One that is only read needs no right to make it.
    fn table_to_write(&self, collection: Collection) -> Result<Table> {
        let table = self.table(collection)?;
        let field = match table.key {
            KEY if SCHEDULED.contains(&collection.0) => DUE_AT,
            KEY => return Ok(table),
            key => key,
        };

        if !self.indexed.lock().contains(&collection) {
            let sparse = IndexOptions::builder().sparse(true).build();
            let index = IndexModel::builder()
                .keys(doc! { field: 1 })
                .options(sparse);
            (table.records.create_index(index.build()).run()).map_err(classify)?;
            self.indexed.lock().insert(collection);
        }
        Ok(table)
    }
}

impl Records for MongoRecords {
    fn get_many(&self, collection: Collection, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        let table = self.table(collection)?;
        let mut found = HashMap::new();
        for keys in keys.chunks(KEYS_AT_ONCE) {
            let options = FindOptions::builder().batch_size(KEYS_AT_ONCE as u32 + 1);
            let records = table.find(doc! { table.key: { "$in": keys } }, options.build())?;
            found.extend(
                records
                    .into_iter()
                    .map(|record| (record.key.clone(), record)),
            );
        }
        Ok(keys.iter().map(|&key| found.get(key).cloned()).collect())
    }

    fn scan(&self, collection: Collection, scan: Scan<'_>) -> Result<Vec<Record>> {
        // To MongoDB, a limit of zero is none.
        if scan.limit == Some(0) {
            return Ok(Vec::new());
        }

        let (direction, past) = if scan.descending {
            (-1, "$lt")
        } else {
            (1, "$gt")
        };
        let table = self.table(collection)?;
        let mut conditions = vec![doc! { table.key: starts_with(scan.prefix) }];
        conditions.extend(scan.after.map(|key| doc! { table.key: { past: key } }));

        let options = FindOptions::builder()
            .sort(doc! { table.key: direction })
            .limit(scan.limit.and_then(|limit| i64::try_from(limit).ok()))
            .projection((!scan.bodies).then(|| doc! { BODY: 0, PARTS: 0 }));
        table.find(doc! { "$and": conditions }, options.build())
    }

    fn due(
        &self,
        collection: Collection,
        prefix: &str,
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<Record>> {
        if limit == 0 {
            return Ok(Vec::new());
        }

        let filter = doc! { DUE_AT: { "$lte": document::date(now) }, KEY: starts_with(prefix) };
        let options = FindOptions::builder()
            .sort(doc! { DUE_AT: 1, KEY: 1 })
            .limit(i64::try_from(limit).ok());
        self.table(collection)?.find(filter, options.build())
    }

    fn count(&self, collection: Collection, prefix: &str) -> Result<u64> {
        let Table { records, key, .. } = self.table(collection)?;
        let count = records.count_documents(doc! { key: starts_with(prefix) });
        count.run().map_err(classify)
    }

    fn write(&self, writes: Vec<Write>) -> Result<()> {
        let runs = writes.into_iter().chunk_by(|write| {
            let (Write::Put(collection, _)
            | Write::Delete(collection, _)
            | Write::DeletePrefix(collection, _)) = write;
            (*collection, discriminant(write))
        });
        for ((collection, _), run) in &runs {
            self.table_to_write(collection)?.write_alike(run)?;
        }
        Ok(())
    }

    fn swap(&self, collection: Collection, record: &Record) -> Result<Option<Version>> {
        self.table_to_write(collection)?.swap(record)
    }

    fn compact(&self) -> Result<()> {
        let names = self.database(&self.database)?.list_collection_names().run();
        let names = names.map_err(classify)?;
        let split = names.iter().filter(|name| *name != DELTA_PARTS);
        let split = split.filter_map(|name| name.strip_suffix(PARTS_SUFFIX));

        for name in split.chain([DELTAS]) {
            let table = self.table(Collection::named(name.to_owned()))?;
            table.parts.delete_orphans(&table.records)?;
        }
        Ok(())
    }

    fn export(&self, skipped: &[Collection], visit: Visitor<'_>) -> Result<()> {
        self.export_all(skipped, visit)
    }
}

/// Blames the work only for a document that MongoDB refuses. All else, a bad login included, is an outage.
fn classify(error: mongodb::error::Error) -> Error {
    let code = match error.kind.as_ref() {
        ErrorKind::InvalidArgument { .. }
        | ErrorKind::BsonSerialization(_)
        | ErrorKind::BsonDeserialization(_) => return Error::failed("MongoDB", error.kind),
        ErrorKind::Command(refusal) => Some(refusal.code),
        ErrorKind::Write(WriteFailure::WriteError(refusal)) => Some(refusal.code),
        ErrorKind::InsertMany(failure) => {
            let mut refusals = failure.write_errors.iter().flatten();
            refusals.next().map(|refusal| refusal.code)
        }
        _ => None,
    };
    classify_code(code, error.kind)
}

fn classify_code(code: Option<i32>, cause: impl Display) -> Error {
    match code {
        Some(code) if BAD_DOCUMENT.contains(&code) => Error::failed("MongoDB", cause),
        _ => Error::unavailable("MongoDB", cause),
    }
}
