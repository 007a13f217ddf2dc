//! What is saved of a file beside its facts.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::layers::Blob;
use crate::link::LookupFilter;

/// Notes on one file, and a filter that says without them whether a change can concern it.
#[derive(Clone)]
pub struct Saved {
    pub(super) filter: Blob,
    pub(super) notes: Blob,
}

impl Saved {
    pub fn new(filter: &LookupFilter, notes: &impl Serialize) -> Self {
        Self {
            filter: Blob::new(&filter.to_bytes()),
            notes: Blob::encode(notes),
        }
    }

    pub fn filter(&self) -> LookupFilter {
        let blob = self.filter.clone();
        LookupFilter::from_bytes(move || blob.bytes())
    }

    pub fn notes<T: DeserializeOwned>(&self) -> T {
        self.notes.decode()
    }
}
