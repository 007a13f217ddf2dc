//! Facts on their way to fan-in, whose engine saves them. They travel in objects that no snapshot
//! names, which the run's pruning deletes.

use std::collections::HashMap;

use codewake_engine::facts::Facts;
use codewake_ports::{Result, content_name, is_named_for};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{RepoStore, RunPlan, codec};

/// Where a run keeps them, among its objects.
const FOLDER: &str = "facts/";

/// Objects that are in memory together.
const GROUP: usize = 16;

/// One file's facts, encoded. An object is a list of these.
#[derive(Serialize, Deserialize)]
pub(crate) struct Parcel {
    path: String,
    /// LZ4, which costs far less than zstd on a small file.
    #[serde(with = "serde_bytes")]
    facts: Vec<u8>,
}

impl Parcel {
    pub fn new(path: &str, facts: &Facts) -> Result<Self> {
        let mut facts = lz4_flex::compress_prepend_size(&codec::encode_plain(facts)?);
        facts.shrink_to_fit();
        let path = path.to_owned();
        Ok(Self { path, facts })
    }

    /// Its object must have matched its name, since the size that LZ4 finds in it is trusted.
    fn open(self) -> Result<(String, Facts)> {
        let plain = lz4_flex::decompress_size_prepended(&self.facts);
        let facts = codec::decode_plain(&plain.map_err(codec::unreadable::<Facts>)?)?;
        Ok((self.path, facts))
    }
}

impl RepoStore {
    pub(crate) fn put_facts(&self, plan: &RunPlan, parcels: &[Parcel]) -> Result<()> {
        if parcels.is_empty() {
            return Ok(());
        }
        let content = codec::encode_plain(parcels)?;
        let key = plan.object_key(&format!("{FOLDER}{}", content_name(&content)));
        self.ports().objects.put(&key, content.into())
    }

    /// The facts of these files, in order. The run must have parsed each. One that it parsed twice has
    /// the same facts in two objects, since the work list fixes its blob.
    pub fn facts(&self, plan: &RunPlan, paths: &[&str]) -> Result<Vec<Facts>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let objects = self.ports().objects.list(&plan.object_key(FOLDER))?;
        let mut found = HashMap::with_capacity(paths.len());

        for group in objects.chunks(GROUP) {
            let keys: Vec<_> = group.iter().map(|object| object.key.as_str()).collect();
            let opened = self.parcels(&keys)?.into_par_iter().map(Parcel::open);
            found.extend(opened.collect::<Result<Vec<_>>>()?);
        }

        let lost = |path| self.missing(&format!("what was read of {path}"), plan.snapshot_id());
        (paths.iter())
            .map(|&path| found.remove(path).ok_or_else(|| lost(path)))
            .collect()
    }

    fn parcels(&self, keys: &[&str]) -> Result<Vec<Parcel>> {
        let mut parcels = Vec::new();

        for (key, content) in keys.iter().zip(self.ports().objects.get_many(keys)?) {
            let Some(content) = content else { continue };
            if !is_named_for(key, &content) {
                return Err(self.damaged(key));
            }
            parcels.extend(codec::decode_plain::<Vec<Parcel>>(&content)?);
        }
        Ok(parcels)
    }
}
