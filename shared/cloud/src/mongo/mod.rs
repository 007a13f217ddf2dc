//! Records in MongoDB.

mod document;
mod parts;
mod table;

use std::collections::HashMap;
use std::fmt::Display;
use std::mem::discriminant;
use std::sync::OnceLock;
use std::time::Duration;

use codewake_ports::{Collection, Error, Record, Records, Result, Scan, Version, Write};
use itertools::Itertools;
use jiff::Timestamp;
use mongodb::IndexModel;
use mongodb::bson::{Document, doc};
use mongodb::error::{ErrorKind, WriteFailure};
use mongodb::options::{ClientOptions, ConnectionString, FindOptions, IndexOptions, WriteConcern};
use mongodb::sync::{Client, Database};

use self::document::{BODY, DUE_AT, KEY, PARTS, starts_with};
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
    address: ConnectionString,
    database: String,
    deltas_database: String,
    /// Made at the first call, so that a function that starts during an outage can still defer its work.
    client: OnceLock<Client>,
}

impl MongoRecords {
    pub fn new(settings: &Settings) -> Result<Self> {
        // The driver's own message could quote the password.
        let address = ConnectionString::parse(&settings.mongodb_uri).map_err(|_| {
            Error::invalid(
                "MONGODB_URI is malformed",
                "expected mongodb://[USER:PASSWORD@]HOST[:PORT][/DATABASE][?OPTIONS], percent-encoded",
            )
        })?;

        let database = settings
            .database
            .as_ref()
            .or(address.default_database.as_ref());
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
        })
    }

    fn client(&self) -> Result<&Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let client = self.connect().map_err(classify)?;
        Ok(self.client.get_or_init(|| client))
    }

    fn connect(&self) -> mongodb::error::Result<Client> {
        let mut options = ClientOptions::parse(self.address.clone()).run()?;
        options
            .app_name
            .get_or_insert_with(|| "codewake".to_owned());
        options
            .server_selection_timeout
            .get_or_insert(Duration::from_secs(5));
        // A message is acked once its records are written, so those must outlive a crash or a failover.
        options
            .write_concern
            .get_or_insert_with(WriteConcern::majority);
        let client = Client::with_options(options)?;

        for name in SCHEDULED {
            let sparse = IndexOptions::builder().sparse(true).build();
            let index = IndexModel::builder()
                .keys(doc! { DUE_AT: 1 })
                .options(sparse);
            let collection = client.database(&self.database).collection::<Document>(name);
            collection.create_index(index.build()).run()?;
        }
        Ok(client)
    }

    fn database(&self, name: &str) -> Result<Database> {
        Ok(self.client()?.database(name))
    }

    fn table(&self, name: &str) -> Result<Table> {
        if name == DELTAS {
            let database = self.database(&self.deltas_database)?;
            return Ok(Table::new(&database, DELTAS, DELTA_PARTS));
        }
        let database = self.database(&self.database)?;
        Ok(Table::new(&database, name, &[name, PARTS_SUFFIX].concat()))
    }

    /// The writes are of one kind, and to one collection.
    fn write_alike(&self, table: &Table, writes: impl Iterator<Item = Write>) -> Result<()> {
        let (mut puts, mut deletes) = (Vec::new(), Vec::new());
        for write in writes {
            match write {
                Write::Put(_, record) => puts.push(record),
                Write::Delete(_, key) => deletes.push(key),
                Write::DeletePrefix(_, prefix) => {
                    table.delete(doc! { KEY: starts_with(&prefix) })?;
                }
            }
        }

        for records in puts.chunks(KEYS_AT_ONCE) {
            table.put(records)?;
        }
        for keys in deletes.chunks(KEYS_AT_ONCE) {
            table.delete(doc! { KEY: { "$in": keys } })?;
        }
        Ok(())
    }
}

impl Records for MongoRecords {
    fn get_many(&self, collection: Collection, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        let table = self.table(collection.0)?;
        let mut found = HashMap::new();
        for keys in keys.chunks(KEYS_AT_ONCE) {
            let options = FindOptions::builder().batch_size(KEYS_AT_ONCE as u32 + 1);
            let records = table.find(doc! { KEY: { "$in": keys } }, options.build())?;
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
        let mut conditions = vec![doc! { KEY: starts_with(scan.prefix) }];
        conditions.extend(scan.after.map(|key| doc! { KEY: { past: key } }));

        let options = FindOptions::builder()
            .sort(doc! { KEY: direction })
            .limit(scan.limit.and_then(|limit| i64::try_from(limit).ok()))
            .projection((!scan.bodies).then(|| doc! { BODY: 0, PARTS: 0 }));
        self.table(collection.0)?
            .find(doc! { "$and": conditions }, options.build())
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
        self.table(collection.0)?.find(filter, options.build())
    }

    fn count(&self, collection: Collection, prefix: &str) -> Result<u64> {
        let records = self.table(collection.0)?.records;
        let count = records.count_documents(doc! { KEY: starts_with(prefix) });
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
            self.write_alike(&self.table(collection.0)?, run)?;
        }
        Ok(())
    }

    fn swap(&self, collection: Collection, record: &Record) -> Result<Option<Version>> {
        self.table(collection.0)?.swap(record)
    }

    fn compact(&self) -> Result<()> {
        let names = self.database(&self.database)?.list_collection_names().run();
        let names = names.map_err(classify)?;
        let split = names.iter().filter(|name| *name != DELTA_PARTS);
        let split = split.filter_map(|name| name.strip_suffix(PARTS_SUFFIX));

        for name in split.chain([DELTAS]) {
            let table = self.table(name)?;
            table.parts.delete_orphans(&table.records)?;
        }
        Ok(())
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
