//! [`Objects`] that never write to the store beneath.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::RwLock;

use super::LOG_TARGET;
use crate::{Error, ObjectInfo, Objects, Result, check_object_key};

pub struct OverlayObjects {
    base: Arc<dyn Objects>,
    /// `None` hides an object of the base.
    changes: RwLock<BTreeMap<String, Option<Bytes>>>,
}

impl OverlayObjects {
    pub fn new(base: Arc<dyn Objects>) -> Self {
        Self {
            base,
            changes: RwLock::default(),
        }
    }

    fn changed(&self, key: &str) -> Option<Option<Bytes>> {
        self.changes.read().get(key).cloned()
    }
}

impl Objects for OverlayObjects {
    fn put_many(&self, objects: Vec<(String, Bytes)>) -> Result<()> {
        for (key, content) in objects {
            check_object_key(&key)?;
            tracing::info!(target: LOG_TARGET, key, bytes = content.len(), "would write an object");
            self.changes.write().insert(key, Some(content));
        }
        Ok(())
    }

    fn get_many(&self, keys: &[&str]) -> Result<Vec<Option<Bytes>>> {
        let stored = self.base.get_many(keys)?;
        Ok(keys
            .iter()
            .zip(stored)
            .map(|(key, stored)| self.changed(key).unwrap_or(stored))
            .collect())
    }

    fn upload(&self, key: &str, source: &Path) -> Result<()> {
        let content = fs::read(source).map_err(|cause| Error::failed(source.display(), cause))?;
        self.put(key, content.into())
    }

    fn download(&self, key: &str, destination: &Path) -> Result<bool> {
        match self.changed(key) {
            None => self.base.download(key, destination),
            Some(None) => Ok(false),
            Some(Some(content)) => {
                fs::write(destination, content)
                    .map_err(|cause| Error::failed(destination.display(), cause))?;
                Ok(true)
            }
        }
    }

    fn list(&self, prefix: &str) -> Result<Vec<ObjectInfo>> {
        let mut objects = self.base.list(prefix)?;
        let changes = self.changes.read();
        objects.retain(|object| !changes.contains_key(&object.key));

        for (key, content) in changes.iter().filter(|(key, _)| key.starts_with(prefix)) {
            let describe = |content: &Bytes| ObjectInfo {
                key: key.clone(),
                size: content.len() as u64,
            };
            objects.extend(content.as_ref().map(describe));
        }

        objects.sort_by(|left, right| left.key.cmp(&right.key));
        Ok(objects)
    }

    fn delete(&self, keys: &[&str]) -> Result<()> {
        for &key in keys {
            tracing::info!(target: LOG_TARGET, key, "would delete an object");
            self.changes.write().insert(key.to_owned(), None);
        }
        Ok(())
    }
}
