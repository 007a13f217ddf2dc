//! What a long-running process keeps between questions. No entry can go stale: each key names content.

use std::sync::Arc;

use codewake_contracts::RepoId;
use codewake_engine::image::Image;
use codewake_search::Index;
use codewake_store::Manifest;
use quick_cache::sync::Cache;

use crate::hidden::Hidden;
use crate::history::History;
use crate::visible::Visible;

const ENTRIES: usize = 32;

type Shelf<Value> = Cache<(RepoId, String), Value>;

/// Opened graphs, search indexes and logs. Clones share them.
#[derive(Clone, Default)]
pub struct SnapshotCache(pub(crate) Arc<Shelves>);

pub(crate) struct Shelves {
    pub images: Shelf<Image>,
    pub views: Cache<((RepoId, String), Hidden), Visible>,
    pub manifests: Shelf<Arc<Manifest>>,
    pub indexes: Shelf<Arc<Index>>,
    pub histories: Shelf<Arc<History>>,
}

impl Default for Shelves {
    fn default() -> Self {
        Self {
            images: Cache::new(ENTRIES),
            views: Cache::new(ENTRIES),
            manifests: Cache::new(ENTRIES),
            indexes: Cache::new(ENTRIES),
            histories: Cache::new(ENTRIES),
        }
    }
}
