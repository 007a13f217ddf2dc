//! What one commit of the graph changed, in its own indices.

use rustc_hash::FxHashMap;

use super::{Graph, Ix, Relation, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Connection {
    pub from: Ix,
    pub relation: Relation,
    pub to: Ix,
}

/// Valid beside the graph until that is edited again. Nothing here is in any order.
///
/// The previous graph's edges are the present ones, less `connected`, plus `severed`.
#[derive(Debug, Default)]
pub struct Changes {
    /// What stood at each index whose symbol was added, removed or more than shifted.
    pub previous: FxHashMap<Ix, Option<Box<Symbol>>>,
    /// The first line that each symbol had which only went up or down its file.
    pub shifted: Vec<(Ix, u32)>,
    pub connected: Vec<Connection>,
    pub severed: Vec<Connection>,
}

impl Changes {
    /// The symbol at an index before the change. If it only shifted, it has its new lines.
    pub fn before<'a>(&'a self, graph: &'a Graph, node: Ix) -> Option<&'a Symbol> {
        self.previous
            .get(&node)
            .map_or_else(|| graph.get(node), Option::as_deref)
    }
}
