//! A file's links, with a filter of all that they asked.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::filter::Sketch;
use super::{Kept, Links, Lookup, LookupFilter};
use crate::{Lazy, PathMap, Saved};

pub(super) type LinkedFiles<Extra> = PathMap<Arc<LinkedFile<Extra>>>;

/// With more questions than this, the sketches of a file's units rule out too few of them.
const MAX_SKETCHED_QUESTIONS: usize = 16;

pub(super) struct LinkedFile<Extra> {
    /// Those of each of its units, in order.
    pub links: Lazy<Vec<Arc<Links<Extra>>>>,
    asked: LookupFilter,
    /// One for each unit, unless the file is as it was restored.
    sketches: Vec<Sketch>,
}

impl<Extra> LinkedFile<Extra> {
    /// The positions of at least the units that asked any of `lookups`.
    pub fn suspects(&self, lookups: &[Lookup]) -> Vec<usize> {
        let asked = self.asked.among(lookups);
        match asked.map(|asked| asked.take(MAX_SKETCHED_QUESTIONS + 1).collect_vec()) {
            Some(asked) if asked.is_empty() => Vec::new(),
            Some(asked) if asked.len() <= MAX_SKETCHED_QUESTIONS && !self.sketches.is_empty() => {
                let sketches = self.sketches.iter();
                sketches.positions(|it| it.may_have_any(&asked)).collect()
            }
            _ => (0..self.links.len()).collect(),
        }
    }
}

impl<Extra: Serialize + DeserializeOwned> LinkedFile<Extra> {
    /// `kept` says which of `links` are those of `old`, and where it has them.
    pub fn new(links: Vec<Arc<Links<Extra>>>, kept: &Kept, old: Option<&Self>) -> Self {
        let units = links.iter().zip(kept);
        let fresh = units.clone().filter(|(_, kept)| kept.is_none());
        let asked = old.and_then(|old| old.asked.with(fresh.flat_map(|(it, _)| it.lookups())));

        let sketches = units.map(|(links, &kept)| {
            let known = old
                .zip(kept)
                .and_then(|(old, position)| old.sketches.get(position));
            known.copied().unwrap_or_else(|| Sketch::of(links))
        });
        Self {
            asked: asked.unwrap_or_else(|| filter_of(&links)),
            sketches: sketches.collect(),
            links: links.into(),
        }
    }

    /// Its own filter may have more than the links ask, by the way that it came about.
    pub fn save(&self) -> Saved {
        Saved::new(&filter_of(&self.links), &self.links)
    }

    pub fn restore(saved: Saved) -> Self {
        Self {
            asked: saved.filter(),
            sketches: Vec::new(),
            links: Lazy::new(move || saved.notes()),
        }
    }
}

fn filter_of<Extra>(links: &[Arc<Links<Extra>>]) -> LookupFilter {
    LookupFilter::new(links.iter().flat_map(|it| it.lookups()))
}

/// The links of the tree that a linker was restored at. The default has none.
#[derive(Default)]
pub struct Restored<Extra>(pub(super) Arc<[Arc<LinkedFile<Extra>>]>);

impl<Extra> Clone for Restored<Extra> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<Extra> Restored<Extra> {
    /// Those with `lookup` among their body's. It reads few files but theirs.
    pub fn asking(&self, lookup: Lookup) -> impl Iterator<Item = &Links<Extra>> {
        let files = self.0.iter();
        let suspects = files.filter(move |file| file.asked.may_have_any(&[lookup]));
        (suspects.flat_map(|file| file.links.iter().map(Arc::as_ref)))
            .filter(move |links| links.body_lookups.contains(&lookup))
    }
}
