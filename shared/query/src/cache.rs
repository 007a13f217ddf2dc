//! What a long-running process keeps between questions. No entry can go stale: each key names content.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use codewake_contracts::RepoId;
use codewake_engine::image::Image;
use codewake_replay::Cursor;
use codewake_search::Index;
use codewake_store::Manifest;
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use rustc_hash::FxHashMap;

use crate::hidden::Hidden;
use crate::history::Logs;
use crate::visible::Visible;

const ENTRIES: usize = 32;

pub(crate) type Key = (RepoId, String);

/// A graph, as one asker may see it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ViewKey {
    pub graph: Key,
    pub hidden: Hidden,
}

/// Opened graphs, search indexes and logs. Clones share them.
#[derive(Clone, Default)]
pub struct SnapshotCache(pub(crate) Arc<Caches>);

pub(crate) struct Caches {
    pub images: Cache<Key, Image>,
    pub views: Cache<ViewKey, Visible>,
    pub manifests: Cache<Key, Arc<Manifest>>,
    pub indexes: Cache<Key, Arc<Index>>,
    pub histories: Cache<Key, Arc<Logs>>,
    /// The engine that last answered for a followed checkout.
    pub cursor: Mutex<Option<(RepoId, Cursor)>>,
    /// The view of each checkout's latest edits.
    latest_edits: Mutex<FxHashMap<PathBuf, ViewKey>>,
}

impl Caches {
    /// Drops the graph of a checkout's earlier edits, to which it seldom comes back.
    pub fn supersede(&self, checkout: &Path, view: &ViewKey) {
        let earlier = (self.latest_edits.lock()).insert(checkout.to_owned(), view.clone());
        if let Some(earlier) = earlier.filter(|earlier| earlier != view) {
            self.views.remove(&earlier);
            self.images.remove(&earlier.graph);
            self.indexes.remove(&earlier.graph);
        }
    }
}

impl Drop for Caches {
    /// Freeing a large engine takes longer than most questions.
    fn drop(&mut self) {
        if let Some(cursor) = self.cursor.get_mut().take() {
            drop(thread::Builder::new().spawn(move || drop(cursor)));
        }
    }
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            images: Cache::new(ENTRIES),
            views: Cache::new(ENTRIES),
            manifests: Cache::new(ENTRIES),
            indexes: Cache::new(ENTRIES),
            histories: Cache::new(ENTRIES),
            cursor: Mutex::default(),
            latest_edits: Mutex::default(),
        }
    }
}
