//! Saving and restoring an engine, in shards, so that a small change rewrites little.

use std::collections::BTreeMap;
use std::mem;

use codewake_extract::Facts;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Change, Engine, go};

/// Raised whenever the same tree would give other facts, links or saved bytes.
pub const VERSION: u32 = 1;

/// One part of a saved engine: the files whose paths hash to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Shard(pub u8);

impl Shard {
    const COUNT: u64 = 32;

    pub(crate) fn of(path: &str) -> Self {
        Self((xxh3_64(path.as_bytes()) % Self::COUNT) as u8)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the saved engine state cannot be read: {0}")]
pub struct RestoreError(#[from] postcard::Error);

#[derive(Serialize, Deserialize)]
struct SavedFile {
    path: SmolStr,
    facts: Facts,
    links: go::FileLinks,
}

impl Engine {
    /// The shards that changed since this engine was made, restored or last saved.
    pub fn save_changed(&mut self) -> Vec<(Shard, Vec<u8>)> {
        let unsaved = mem::take(&mut self.unsaved);
        let mut shards: BTreeMap<Shard, Vec<SavedFile>> = unsaved
            .into_iter()
            .map(|shard| (shard, Vec::new()))
            .collect();
        for (path, facts) in &self.files {
            if let Some(files) = shards.get_mut(&Shard::of(path)) {
                files.push(SavedFile {
                    path: path.clone(),
                    facts: facts.clone(),
                    links: self.go.links_of(path),
                });
            }
        }

        let encode = |(shard, files)| {
            (
                shard,
                postcard::to_stdvec(&files).expect("state is plain data"),
            )
        };
        shards.into_par_iter().map(encode).collect()
    }

    /// Rebuilds an engine from the latest bytes of each of its shards, parsing and linking nothing.
    pub fn restore<Bytes: AsRef<[u8]> + Sync>(shards: &[Bytes]) -> Result<Self, RestoreError> {
        let decode = |shard: &Bytes| postcard::from_bytes::<Vec<SavedFile>>(shard.as_ref());
        let saved: Vec<Vec<SavedFile>> = shards.par_iter().map(decode).collect::<Result<_, _>>()?;

        let split = |SavedFile { path, facts, links }| {
            (
                Change {
                    path: path.clone(),
                    facts: Some(facts),
                },
                (path, links),
            )
        };
        let (changes, links): (Vec<_>, Vec<_>) = saved.into_iter().flatten().map(split).unzip();

        let mut engine = Self::new();
        let files = engine.apply(changes);
        engine.go = go::Linker::restore(&files, links, &mut engine.graph);
        engine.link_docs(&files);
        engine.graph.commit();
        Ok(engine)
    }
}
