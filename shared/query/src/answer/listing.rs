//! A list that knows how long it was before it was cut.

use serde::Serialize;

/// The items of an answer, with what a reader must know to trust them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Listing<T> {
    pub items: Vec<T>,
    /// The exact number of items before any cut.
    pub total: usize,
    /// Why the true list could be longer, in whole sentences.
    pub notes: Vec<String>,
}

impl<T> Listing<T> {
    pub(crate) fn whole(items: Vec<T>) -> Self {
        Self {
            total: items.len(),
            items,
            notes: Vec::new(),
        }
    }

    pub(crate) fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// Keeps the first `limit` items.
    #[must_use]
    pub fn cut(mut self, limit: usize) -> Self {
        self.items.truncate(limit);
        self
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Listing<U> {
        Listing {
            items: self.items.into_iter().map(convert).collect(),
            total: self.total,
            notes: self.notes,
        }
    }

    /// Appends the items of `other`, and counts those that it left out.
    pub fn absorb(&mut self, other: Self) {
        self.items.extend(other.items);
        self.total += other.total;
    }

    /// How many items the cut removed.
    pub fn left_out(&self) -> usize {
        self.total - self.items.len()
    }
}
