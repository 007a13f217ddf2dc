//! A mirror as Objects holds it: git packs, and numbered manifests that list them.
//!
//! A save uploads the new packs, then a manifest that lists them all. The highest number is the
//! mirror, so a save that dies halfway changes nothing.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use codewake_contracts::RepoId;
use codewake_ports::{Error, Objects, Result, scoped_objects};
use serde::{Deserialize, Serialize};

use crate::mirror::bare::{BareDir, State};
use crate::mirror::packs;

const MANIFESTS: &str = "mirror/manifests/";
const PACKS: &str = "mirror/packs/";

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub packs: Vec<String>,
    pub bytes: u64,
    pub state: State,
}

impl Manifest {
    pub fn of(bare: &BareDir) -> Result<Self> {
        let (packs, directory) = (bare.packs(), bare.pack_directory());
        let files = packs::files(&packs).filter_map(|file| directory.join(file).metadata().ok());

        Ok(Self {
            bytes: files.map(|file| file.len()).sum(),
            packs,
            state: bare.state()?,
        })
    }
}

/// One repository's mirror in Objects.
pub(super) struct Stored {
    objects: Arc<dyn Objects>,
}

impl Stored {
    pub fn of(objects: &Arc<dyn Objects>, repo: &RepoId) -> Self {
        Self {
            objects: scoped_objects(objects, repo),
        }
    }

    /// Oldest first.
    pub fn manifest_keys(&self) -> Result<Vec<String>> {
        self.keys(MANIFESTS)
    }

    /// `None` if it is gone or damaged.
    pub fn manifest(&self, key: &str) -> Result<Option<Manifest>> {
        let bytes = self.objects.get(key)?;
        let bytes = bytes.filter(|bytes| key.ends_with(&digits(bytes)));
        Ok(bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()))
    }

    /// Whether every file of `manifest` is there, and their sizes add up.
    pub fn has_packs_of(&self, manifest: &Manifest) -> Result<bool> {
        let wanted: HashSet<String> = pack_keys(&manifest.packs).collect();
        let mut found = self.objects.list(PACKS)?;
        found.retain(|object| wanted.contains(&object.key));

        let bytes: u64 = found.iter().map(|object| object.size).sum();
        Ok(found.len() == wanted.len() && bytes == manifest.bytes)
    }

    /// False if the file is missing. A damaged one is deleted, so that every machine finds it missing.
    pub fn download(&self, file: &str, destination: &Path) -> Result<bool> {
        let key = pack_key(file);
        if !self.objects.download(&key, destination)? {
            return Ok(false);
        }

        let is_whole = packs::is_whole(destination);
        if !is_whole {
            self.objects.delete(&[&key])?;
        }
        Ok(is_whole)
    }

    /// Uploads those of the packs in `directory` that are not stored yet.
    pub fn upload(&self, names: &[String], directory: &Path) -> Result<()> {
        let present = self.keys(PACKS)?;
        for file in packs::files(names) {
            let key = pack_key(&file);
            if !present.contains(&key) {
                self.objects.upload(&key, &directory.join(file))?;
            }
        }
        Ok(())
    }

    /// Makes `manifest` the mirror, after the one at the key `latest`, and returns its own key.
    pub fn append(&self, manifest: &Manifest, latest: Option<&str>) -> Result<String> {
        let bytes = postcard::to_stdvec(manifest)
            .map_err(|error| Error::failed("cannot encode a mirror's manifest", error))?;
        let number = latest.and_then(number_of).unwrap_or(0) + 1;

        // The hash keeps two racing saves from writing different content under one key.
        let key = format!("{MANIFESTS}{number:012}-{}", digits(&bytes));
        self.objects.put(&key, bytes.into())?;
        Ok(key)
    }

    /// Deletes the manifests at `keys`, and those of their packs that are not `live`.
    pub fn prune(&self, keys: &[String], live: &[String]) -> Result<()> {
        let mut dead = Vec::new();
        for key in keys.iter().rev() {
            let mut names = self.manifest(key)?.unwrap_or_default().packs;
            names.retain(|name| !live.contains(name));
            dead.extend(pack_keys(&names));
            dead.push(key.clone());
        }
        self.delete(&dead)
    }

    pub fn remove(&self) -> Result<()> {
        self.delete(&self.keys(MANIFESTS)?)?;
        self.delete(&self.keys(PACKS)?)
    }

    fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        let objects = self.objects.list(prefix)?;
        Ok(objects.into_iter().map(|object| object.key).collect())
    }

    fn delete(&self, keys: &[String]) -> Result<()> {
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        self.objects.delete(&keys)
    }
}

fn pack_key(file: &str) -> String {
    format!("{PACKS}{file}")
}

fn pack_keys(names: &[String]) -> impl Iterator<Item = String> {
    packs::files(names).map(|file| pack_key(&file))
}

fn number_of(manifest_key: &str) -> Option<u64> {
    let (number, _) = manifest_key.strip_prefix(MANIFESTS)?.split_once('-')?;
    number.parse().ok()
}

fn digits(manifest: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(manifest))
}
