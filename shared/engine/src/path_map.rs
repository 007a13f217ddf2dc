//! A table by path that is cheap to clone, and to compare with its clones.

use std::sync::Arc;
use std::{array, mem};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_64;

/// A change copies one shard, and a comparison skips those that two tables share.
const SHARDS: usize = 64;

#[derive(Clone)]
pub struct PathMap<V>([Arc<FxHashMap<SmolStr, V>>; SHARDS]);

impl<V> Default for PathMap<V> {
    fn default() -> Self {
        let empty = Arc::new(FxHashMap::default());
        Self(array::from_fn(|_| empty.clone()))
    }
}

impl<V: Clone> PathMap<V> {
    pub fn get(&self, path: &str) -> Option<&V> {
        self.0[shard_of(path)].get(path)
    }

    /// Gives back what was there.
    pub fn set(&mut self, path: &str, value: Option<V>) -> Option<V> {
        let shard = Arc::make_mut(&mut self.0[shard_of(path)]);
        match (value, shard.get_mut(path)) {
            (Some(value), Some(held)) => Some(mem::replace(held, value)),
            (Some(value), None) => shard.insert(path.into(), value),
            (None, _) => shard.remove(path),
        }
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = (&SmolStr, &V)> {
        self.0.iter().flat_map(|shard| shard.iter())
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    /// Each path that came, went or has a value that is not the same, with the earlier and the
    /// present one, in no order.
    pub fn differences<'a>(
        &'a self,
        before: &'a Self,
        is_same: fn(&V, &V) -> bool,
    ) -> impl Iterator<Item = (&'a SmolStr, Option<&'a V>, Option<&'a V>)> {
        let shards = before.0.iter().zip(&self.0);
        let shards = shards.filter(|(old, new)| !Arc::ptr_eq(old, new));

        shards.flat_map(move |(old, new)| {
            let gone = old.iter().filter(|(path, _)| !new.contains_key(*path));
            let present = new.iter().filter_map(move |(path, is)| {
                let was = old.get(path);
                (!was.is_some_and(|was| is_same(was, is))).then_some((path, was, Some(is)))
            });
            gone.map(|(path, was)| (path, Some(was), None))
                .chain(present)
        })
    }
}

impl<V: Clone> Extend<(SmolStr, V)> for PathMap<V> {
    fn extend<Entries: IntoIterator<Item = (SmolStr, V)>>(&mut self, entries: Entries) {
        for (path, value) in entries {
            Arc::make_mut(&mut self.0[shard_of(&path)]).insert(path, value);
        }
    }
}

fn shard_of(path: &str) -> usize {
    xxh3_64(path.as_bytes()) as usize % SHARDS
}
