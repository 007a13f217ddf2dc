//! The whole store: its format version, and the few questions that span repositories.

use codewake_contracts::{RepoId, TraceId};
use codewake_ports::{Collection, Error, Ports, Record, Result, Scan, scope_prefix};
use serde::{Deserialize, Serialize};

use crate::collections::{SOURCES, SYNCS};
use crate::{Repo, Source, SyncRecord};

/// Raised when a record that cannot be rebuilt from git changes its shape.
pub const FORMAT_VERSION: u32 = 1;

const SETTINGS: Collection = Collection("settings");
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
    pub fn open(ports: Ports) -> Result<Self> {
        let found: Format = loop {
            if let Some(record) = ports.records.get(SETTINGS, FORMAT_KEY)? {
                break record.decode()?;
            }

            let ours = Format {
                version: FORMAT_VERSION,
                written_by: env!("CARGO_PKG_VERSION").to_owned(),
            };
            let record = Record::new(FORMAT_KEY).with_fields(&ours)?;
            ports.records.swap(SETTINGS, &record)?;
        };

        if found.version != FORMAT_VERSION {
            return Err(Error::Failed(format!(
                "the store has format {}, written by Codewake {}, and this Codewake reads format \
                 {FORMAT_VERSION}; upgrade it, or point it at another store",
                found.version, found.written_by
            )));
        }
        Ok(Self { ports })
    }

    /// Unscoped, for the records that belong to no repository.
    pub fn ports(&self) -> &Ports {
        &self.ports
    }

    /// A handle that reaches one repository's data and no other's. It need not exist yet.
    pub fn repo(&self, id: &RepoId) -> Repo {
        Repo::new(id.clone(), self.ports.scoped(id))
    }

    /// Every registered source, by id.
    pub fn sources(&self) -> Result<Vec<Source>> {
        let records = self.ports.records.scan(SOURCES, Scan::prefix(""))?;
        let mut sources: Vec<Source> = records.iter().map(Record::decode).collect::<Result<_>>()?;

        sources.sort_by(|left, right| left.repo_id.cmp(&right.repo_id));
        Ok(sources)
    }

    /// The sync that `token` names, if it belongs to one of `repos`.
    pub fn find_sync<'a>(
        &self,
        token: &TraceId,
        repos: impl IntoIterator<Item = &'a RepoId>,
    ) -> Result<Option<SyncRecord>> {
        let key = |repo| format!("{}{token}", scope_prefix(repo));
        let keys: Vec<_> = repos.into_iter().map(key).collect();

        let found = self
            .ports
            .records
            .get_many(SYNCS, &crate::borrowed(&keys))?;
        let record = found.into_iter().flatten().next();
        record.as_ref().map(SyncRecord::decode).transpose()
    }
}
