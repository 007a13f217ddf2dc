//! What a long-running process keeps between questions. No entry can go stale: each key names content.

use std::sync::Arc;

use codewake_contracts::RepoId;
use codewake_engine::image::Image;
use codewake_search::Index;
use quick_cache::sync::Cache;

use crate::history::History;

const ENTRIES: usize = 32;

type Shelf<Value> = Cache<(RepoId, String), Value>;

/// Opened graphs, search indexes and logs. Clones share them.
#[derive(Clone, Default)]
pub struct SnapshotCache(pub(crate) Arc<Shelves>);

pub(crate) struct Shelves {
    pub images: Shelf<Image>,
    pub indexes: Shelf<Arc<Index>>,
    pub histories: Shelf<Arc<History>>,
}

impl Default for Shelves {
    fn default() -> Self {
        Self {
            images: Cache::new(ENTRIES),
            indexes: Cache::new(ENTRIES),
            histories: Cache::new(ENTRIES),
        }
    }
}
