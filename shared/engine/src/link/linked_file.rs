//! A file's links, with a filter of all that they asked.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use smol_str::SmolStr;

use super::{Links, Lookup, LookupFilter};
use crate::{Lazy, Saved};

pub(super) type LinkedFiles<Extra> = FxHashMap<SmolStr, Arc<LinkedFile<Extra>>>;

pub(super) struct LinkedFile<Extra> {
    /// Those of each of its units, in order.
    pub links: Lazy<Vec<Arc<Links<Extra>>>>,
    pub asked: LookupFilter,
}

impl<Extra: Serialize + DeserializeOwned> LinkedFile<Extra> {
    pub fn new(links: Vec<Arc<Links<Extra>>>) -> Self {
        let lists = (links.iter()).flat_map(|it| [&*it.header_lookups, &*it.body_lookups]);
        Self {
            asked: LookupFilter::new(lists),
            links: links.into(),
        }
    }

    pub fn save(&self) -> Saved {
        Saved::new(&self.asked, &self.links)
    }

    pub fn restore(saved: Saved) -> Self {
        Self {
            asked: saved.filter(),
            links: Lazy::new(move || saved.notes()),
        }
    }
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
