//! The stored form of a change to the graph.

use codewake_contracts::delta::{Delta, EdgeChanges, Lineage, NodeChanges};
use codewake_contracts::graph::{Edge, EdgeKind};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Symbol;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeltaEdge {
    pub from: SmolStr,
    pub kind: EdgeKind,
    pub to: SmolStr,
}

/// Every list is sorted, so equal changes have equal bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GraphDelta {
    pub added: Vec<Symbol>,
    pub removed: Vec<Symbol>,
    /// As they are after the change.
    pub modified: Vec<Symbol>,
    pub edges_added: Vec<DeltaEdge>,
    pub edges_removed: Vec<DeltaEdge>,
    /// Renames and moves, old then new. The analysis pairs them.
    pub lineage: Vec<(Symbol, Symbol)>,
    /// Changed files that could not be read in full on one side.
    pub unknown_files: Vec<SmolStr>,
    /// The parent is missing from a shallow clone.
    pub shallow_boundary: bool,
}

impl GraphDelta {
    pub fn to_wire(&self, commit_sha: &str, parent_sha: Option<&str>) -> Delta {
        let nodes = |symbols: &[Symbol]| symbols.iter().map(Symbol::to_node).collect();
        let edges = |edges: &[DeltaEdge]| edges.iter().map(DeltaEdge::to_wire).collect();
        let pair = |(from, to): &(Symbol, Symbol)| Lineage {
            from: from.to_node(),
            to: to.to_node(),
        };

        Delta {
            commit_sha: commit_sha.to_owned(),
            parent_sha: parent_sha.map(str::to_owned),
            nodes: NodeChanges {
                added: nodes(&self.added),
                removed: nodes(&self.removed),
                modified: nodes(&self.modified),
            },
            edges: EdgeChanges {
                added: edges(&self.edges_added),
                removed: edges(&self.edges_removed),
            },
            lineage: self.lineage.iter().map(pair).collect(),
            unknown_files: self.unknown_files.iter().map(SmolStr::to_string).collect(),
            shallow_boundary: self.shallow_boundary,
        }
    }
}

impl DeltaEdge {
    fn to_wire(&self) -> Edge {
        Edge {
            kind: self.kind,
            from: self.from.to_string(),
            to: self.to.to_string(),
        }
    }
}
