//! Reading a graph, whether it is live or frozen.

use codewake_contracts::graph::{EdgeKind, NodeKind};
use serde::{Deserialize, Serialize};

use super::{Symbol, Traits};

/// A node's place in one graph. It depends on how that graph came about, so no result may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ix(pub u32);

impl Ix {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An edge's meaning. Every relation points from a node to something that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Relation {
    /// From a file to its package, a declaration to its file, a field or method to its type, and
    /// a section to what holds it. Users see it reversed, as `contains`.
    Within,
    /// From a file to a package, or to another file.
    Imports,
    Calls,
    References,
    /// From a type to an interface.
    Implements,
    Embeds,
    Mentions,
    Links,
    /// From an interface's or base's method, a standard one's included, to each that can answer it.
    Dispatch,
    /// From a caller to each method that can answer its call through an interface with no node:
    /// an unnamed or function-local one.
    MayCall,
    /// From a caller to the placeholder for a name that it calls on a value of unknown type.
    Unresolved,
    /// From a class or interface to its base.
    Extends,
}

impl Relation {
    /// Every relation, in the order of its discriminant.
    pub const ALL: [Self; 12] = [
        Self::Within,
        Self::Imports,
        Self::Calls,
        Self::References,
        Self::Implements,
        Self::Embeds,
        Self::Mentions,
        Self::Links,
        Self::Dispatch,
        Self::MayCall,
        Self::Unresolved,
        Self::Extends,
    ];

    /// The edge that users see for `from -> to`, if this is not one of the engine's own.
    pub fn published<End>(self, from: End, to: End) -> Option<(EdgeKind, End, End)> {
        let kind = match self {
            Self::Within => return Some((EdgeKind::Contains, to, from)),
            Self::Imports => EdgeKind::Imports,
            Self::Calls => EdgeKind::Calls,
            Self::References => EdgeKind::References,
            Self::Implements => EdgeKind::Implements,
            Self::Embeds => EdgeKind::Embeds,
            Self::Extends => EdgeKind::Extends,
            Self::Mentions => EdgeKind::Mentions,
            Self::Links => EdgeKind::Links,
            Self::Dispatch | Self::MayCall | Self::Unresolved => return None,
        };
        Some((kind, from, to))
    }
}

/// How many nodes and edges users see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub nodes: u64,
    pub edges: u64,
}

/// A graph to walk. Iterators yield each item once, in no particular order.
pub trait View {
    /// One past the highest index, for sizing a table.
    fn capacity(&self) -> usize;

    fn nodes(&self) -> impl Iterator<Item = Ix>;

    fn find(&self, id: &str) -> Option<Ix>;

    fn symbol(&self, node: Ix) -> Symbol;

    fn id(&self, node: Ix) -> &str;

    fn name(&self, node: Ix) -> &str;

    /// See [`Symbol::path`].
    fn path(&self, node: Ix) -> &str;

    fn kind(&self, node: Ix) -> NodeKind;

    fn traits(&self, node: Ix) -> Traits;

    fn outgoing(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix)>;

    fn incoming(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix)>;

    /// What a node lies [within](Relation::Within).
    fn holders(&self, node: Ix) -> impl Iterator<Item = Ix> {
        let edges = self.outgoing(node);
        edges.filter_map(|(relation, to)| (relation == Relation::Within).then_some(to))
    }

    /// The lines of `from`'s file that make an edge, ascending. A reference has only its first.
    fn lines(&self, from: Ix, relation: Relation, to: Ix) -> Vec<u32>;

    /// Whether a view of a change shows a node only as it was.
    fn is_removed(&self, _node: Ix) -> bool {
        false
    }

    /// The placeholder of the unresolved calls that could be of a declaration, by its name.
    fn placeholder_for(&self, node: Ix) -> Option<Ix> {
        let (scheme, _) = self.id(node).split_once(':')?;
        let name = self.name(node).rsplit('.').next()?;
        self.find(&Symbol::placeholder_id(scheme, name))
    }
}
