//! [`Records`] in one SQLite table. Its write-ahead log lets other processes read during a write, and survives a kill.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use codewake_ports::{
    Collection, Error, Record, Records, Result, Scan, Version, Write, prefix_end,
};
use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::types::{Type, Value};
use rusqlite::{
    Connection, ErrorCode, OptionalExtension, Params, Row, TransactionBehavior, params,
};

/// The `user_version` that `schema.sql` sets.
const SCHEMA_VERSION: i64 = 1;

/// How long to wait for another process's write. Compacting a large store is the slowest one.
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

pub struct SqliteRecords {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
    /// This process's writers queue here, since SQLite makes them wait by sleeping.
    writing: Mutex<()>,
}

impl SqliteRecords {
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        let records = Self {
            path: path.into(),
            idle: Mutex::default(),
            writing: Mutex::default(),
        };

        // Two processes that both switch a new database to its log fail at once instead of waiting.
        let _lock = lock_beside(&records.path)?;
        let version = records.read(|connection| {
            connection.pragma_query_value(None, "user_version", |row| row.get(0))
        })?;

        match version {
            0 => records
                .change(|connection| connection.execute_batch(include_str!("sql/schema.sql")))?,
            SCHEMA_VERSION => {}
            newer => {
                let path = records.path.display();
                return Err(Error::Invalid(format!(
                    "{path} has format version {newer}, and this build reads {SCHEMA_VERSION}; upgrade codewake"
                )));
            }
        }
        Ok(records)
    }

    fn read<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let reused = self.idle.lock().pop();
        let mut connection = reused
            .map_or_else(|| connect(&self.path), Ok)
            .map_err(|cause| self.explain(cause))?;

        let answer = work(&mut connection).map_err(|cause| self.explain(cause))?;
        self.idle.lock().push(connection);
        Ok(answer)
    }

    fn change<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let _turn = self.writing.lock();
        self.read(work)
    }

    fn select(&self, sql: &str, parameters: impl Params) -> Result<Vec<Record>> {
        self.read(|connection| {
            connection
                .prepare_cached(sql)?
                .query_map(parameters, record_of)?
                .collect()
        })
    }

    fn explain(&self, cause: rusqlite::Error) -> Error {
        match cause.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                Error::unavailable(self.path.display(), cause)
            }
            _ => Error::failed(self.path.display(), cause),
        }
    }
}

impl Records for SqliteRecords {
    fn get_many(&self, collection: Collection, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        self.read(|connection| {
            let transaction = connection.transaction()?;
            let mut get = transaction.prepare_cached(include_str!("sql/get.sql"))?;
            keys.iter()
                .map(|key| get.query_row((collection.0, key), record_of).optional())
                .collect()
        })
    }

    fn scan(&self, collection: Collection, scan: Scan<'_>) -> Result<Vec<Record>> {
        let (mut start, mut end) = (scan.prefix.to_owned(), prefix_end(scan.prefix));
        match scan.after {
            Some(after) if scan.descending => end = end.into_iter().chain([after.to_owned()]).min(),
            Some(after) => start = start.max(format!("{after}\0")),
            None => {}
        }

        let sql = if scan.descending {
            include_str!("sql/scan_descending.sql")
        } else {
            include_str!("sql/scan_ascending.sql")
        };
        let limit = row_limit(scan.limit.unwrap_or(usize::MAX));
        self.select(
            sql,
            (collection.0, start, upper_bound(end), limit, scan.bodies),
        )
    }

    fn due(
        &self,
        collection: Collection,
        prefix: &str,
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<Record>> {
        let end = upper_bound(prefix_end(prefix));
        self.select(
            include_str!("sql/due.sql"),
            (
                collection.0,
                prefix,
                end,
                row_limit(limit),
                now.as_millisecond(),
            ),
        )
    }

    fn count(&self, collection: Collection, prefix: &str) -> Result<u64> {
        let range = (collection.0, prefix, upper_bound(prefix_end(prefix)));
        self.read(|connection| {
            connection.query_row(include_str!("sql/count.sql"), range, |row| row.get(0))
        })
        .map(i64::unsigned_abs)
    }

    fn write(&self, writes: Vec<Write>) -> Result<()> {
        if writes.is_empty() {
            return Ok(());
        }

        self.change(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            writes
                .iter()
                .try_for_each(|write| apply(&transaction, write))?;
            transaction.commit()
        })
    }

    fn swap(&self, collection: Collection, record: &Record) -> Result<Option<Version>> {
        self.change(|connection| {
            connection.pragma_update(None, "synchronous", "FULL")?;
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;

            let stored = transaction
                .prepare_cached(include_str!("sql/version.sql"))?
                .query_row((collection.0, &record.key), |row| row.get(0).map(Version))
                .optional()?;
            let version = (stored == record.version)
                .then(|| put(&transaction, collection, record))
                .transpose()?;

            transaction.commit()?;
            connection.pragma_update(None, "synchronous", "NORMAL")?;
            Ok(version)
        })
    }

    fn compact(&self) -> Result<()> {
        self.change(|connection| connection.execute_batch(include_str!("sql/compact.sql")))
    }
}

fn lock_beside(database: &Path) -> Result<File> {
    let path = database.with_extension("lock");
    let lock = File::create(&path).and_then(|file| file.lock().map(|()| file));
    lock.map_err(|cause| Error::failed(format_args!("cannot lock {}", path.display()), cause))
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch(include_str!("sql/connect.sql"))?;
    Ok(connection)
}

fn apply(connection: &Connection, write: &Write) -> rusqlite::Result<()> {
    match write {
        Write::Put(collection, record) => put(connection, *collection, record).map(drop),
        Write::Delete(collection, key) => connection
            .prepare_cached(include_str!("sql/delete.sql"))?
            .execute((collection.0, key))
            .map(drop),
        Write::DeletePrefix(collection, prefix) => {
            let range = (collection.0, prefix, upper_bound(prefix_end(prefix)));
            connection
                .prepare_cached(include_str!("sql/delete_range.sql"))?
                .execute(range)
                .map(drop)
        }
    }
}

fn put(
    connection: &Connection,
    collection: Collection,
    record: &Record,
) -> rusqlite::Result<Version> {
    let version = Version::fresh();
    let due_at = record.due_at.map(Timestamp::as_millisecond);
    let fields = serde_json::to_string(&record.fields)
        .map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?;

    let values = params![
        collection.0,
        record.key,
        version.0,
        due_at,
        fields,
        &record.body[..]
    ];
    connection
        .prepare_cached(include_str!("sql/put.sql"))?
        .execute(values)?;
    Ok(version)
}

fn record_of(row: &Row<'_>) -> rusqlite::Result<Record> {
    let fields = serde_json::from_str(row.get_ref(3)?.as_str()?)
        .map_err(|cause| rusqlite::Error::FromSqlConversionFailure(3, Type::Text, cause.into()))?;

    Ok(Record {
        key: row.get(0)?,
        version: Some(Version(row.get(1)?)),
        due_at: row
            .get::<_, Option<i64>>(2)?
            .and_then(|due_at| Timestamp::from_millisecond(due_at).ok()),
        fields,
        body: row.get::<_, Vec<u8>>(4)?.into(),
    })
}

/// SQLite sorts any blob after all text, which makes one the bound of an open range.
fn upper_bound(end: Option<String>) -> Value {
    end.map_or(Value::Blob(Vec::new()), Value::Text)
}

fn row_limit(limit: usize) -> i64 {
    i64::try_from(limit).unwrap_or(i64::MAX)
}
