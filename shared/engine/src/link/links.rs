//! What linking one unit found.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::graph::{Edge, Key, Relation};

/// A question that linking asks of the rest of the program. It is a short hash: a collision only
/// relinks something needlessly.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Lookup(#[serde(with = "postcard::fixint::le")] pub(super) u32);

impl Lookup {
    /// A language's `question` about a `subject` in a `place`, both of which are hashes.
    pub fn new(question: u64, place: u64, subject: u64) -> Self {
        Self(xxh3_64_with_seed(&subject.to_le_bytes(), place.wrapping_add(question)) as u32)
    }
}

/// It holds no absolute line and no pointer, so it outlives shifts and can be stored.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Links<Extra> {
    /// One for each symbol that the unit declares.
    pub nodes: Box<[LinkedNode]>,
    /// The edges that it makes for its file. Each offset counts from the unit's first line.
    pub file_edges: Box<[Edge]>,
    pub derived: Box<[DerivedEdge]>,
    /// The ids of the outside symbols and placeholders at the ends of all those edges.
    pub externals: Box<[SmolStr]>,
    /// The question that those who use its type ask.
    pub shape: Lookup,
    /// A digest of its type, if that is inferred. While it comes out the same, `shape` has the same
    /// answer, whatever was edited and whatever became of `header_lookups`.
    pub inferred: Option<u64>,
    /// What its type rests on.
    pub header_lookups: Box<[Lookup]>,
    pub body_lookups: Box<[Lookup]>,
    pub extra: Extra,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LinkedNode {
    pub key: Key,
    /// From [`Edge::sorted`].
    pub edges: Arc<[Edge]>,
}

/// An edge that leaves another unit's node, as from a base's method to its override.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DerivedEdge {
    pub from: Key,
    pub relation: Relation,
    pub to: Key,
}

impl<Extra> Links<Extra> {
    pub(super) fn lookups(&self) -> [&[Lookup]; 2] {
        [&self.header_lookups, &self.body_lookups]
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = Key> {
        self.nodes.iter().map(|node| node.key)
    }
}
