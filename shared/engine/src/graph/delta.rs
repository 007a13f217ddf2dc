//! The stored form of a change to the graph. Equal changes have equal bytes.

use codewake_contracts::delta::{Delta, EdgeChanges, Lineage, NodeChanges};
use codewake_contracts::graph::{Edge, EdgeKind, Node};
use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::table::SymbolTable;
use super::texts::Texts;
use super::{Changes, Connection, Graph, Ix, Symbol, Traits};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GraphDelta {
    added: SymbolTable,
    removed: SymbolTable,
    /// As they are after the change.
    modified: SymbolTable,
    edges_added: EdgeTable,
    edges_removed: EdgeTable,
    /// Each old symbol, then its successor.
    lineage: SymbolTable,
    /// Changed files that could not be read in full on one side.
    pub(crate) unknown_files: Vec<SmolStr>,
    /// The parent is missing from a shallow clone.
    pub shallow_boundary: bool,
}

/// Edges in order, by column. Their ends are positions in `ids`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct EdgeTable {
    ids: Texts,
    /// How far each start is past the one before.
    steps: Vec<u32>,
    kinds: Vec<EdgeKind>,
    targets: Vec<u32>,
}

impl GraphDelta {
    /// The nodes and edges that users can see.
    pub(crate) fn new(changes: &Changes, graph: &Graph) -> Self {
        let (mut added, mut removed, mut modified) = (Vec::new(), Vec::new(), Vec::new());

        for (&node, old) in &changes.previous {
            match (old.as_deref(), graph.get(node)) {
                (None, Some(new)) => added.push(new),
                (Some(old), None) => removed.push(old),
                (Some(_), Some(new)) => modified.push(new),
                (None, None) => {}
            }
        }

        Self {
            added: by_place(added),
            removed: by_place(removed),
            modified: by_place(modified),
            edges_added: EdgeTable::new(&changes.connected, |node| graph.get(node)),
            edges_removed: EdgeTable::new(&changes.severed, |node| changes.before(graph, node)),
            ..Self::default()
        }
    }

    /// Adds the renames and moves, old then new, which the analysis pairs.
    pub fn with_lineage(self, pairs: &[(Symbol, Symbol)]) -> Self {
        let symbols = pairs
            .iter()
            .flat_map(|(old, new)| [(old, true), (new, true)]);
        Self {
            lineage: SymbolTable::new(symbols),
            ..self
        }
    }

    pub fn to_wire(&self, commit_sha: &str, parent_sha: Option<&str>) -> Delta {
        let by_id = |table| nodes(table).sorted_unstable_by(|left, right| left.id.cmp(&right.id));
        let lineage = nodes(&self.lineage).tuples();

        Delta {
            commit_sha: commit_sha.to_owned(),
            parent_sha: parent_sha.map(str::to_owned),
            nodes: NodeChanges {
                added: by_id(&self.added).collect(),
                removed: by_id(&self.removed).collect(),
                modified: by_id(&self.modified).collect(),
            },
            edges: EdgeChanges {
                added: self.edges_added.to_wire(),
                removed: self.edges_removed.to_wire(),
            },
            lineage: lineage.map(|(from, to)| Lineage { from, to }).collect(),
            unknown_files: self.unknown_files.iter().map(SmolStr::to_string).collect(),
            shallow_boundary: self.shallow_boundary,
        }
    }
}

fn by_place(mut symbols: Vec<&Symbol>) -> SymbolTable {
    symbols.retain(|symbol| !symbol.traits.contains(Traits::PLACEHOLDER));
    symbols.sort_unstable_by_key(|symbol| {
        (symbol.path.as_str(), symbol.start_line, symbol.id.as_str())
    });
    SymbolTable::new(symbols.into_iter().map(|symbol| (symbol, true)))
}

fn nodes(table: &SymbolTable) -> impl Iterator<Item = Node> {
    table.symbols().into_iter().map(|symbol| symbol.to_node())
}

impl EdgeTable {
    fn new<'a>(connections: &[Connection], symbol: impl Fn(Ix) -> Option<&'a Symbol>) -> Self {
        let published = (connections.iter())
            .filter_map(|edge| edge.relation.published(edge.from, edge.to))
            .collect_vec();
        let ends = published.iter().flat_map(|&(_, from, to)| [from, to]);
        let ends = (ends.sorted_unstable().dedup())
            .filter_map(|node| Some((&symbol(node)?.id, node)))
            .sorted_unstable_by_key(|&(id, _)| id.as_str());

        let (mut table, mut positions) = (Self::default(), FxHashMap::default());
        for ((id, node), position) in ends.zip(0..) {
            table.ids.push(id);
            positions.insert(node, position);
        }
        let edges = published.into_iter().filter_map(|(kind, from, to)| {
            Some((*positions.get(&from)?, kind, *positions.get(&to)?))
        });

        let mut previous = 0;
        for (from, kind, to) in edges.sorted_unstable() {
            table.steps.push(from - previous);
            table.kinds.push(kind);
            table.targets.push(to);
            previous = from;
        }
        table
    }

    fn to_wire(&self) -> Vec<Edge> {
        let id = |position: u32| self.ids[position as usize].to_string();
        let starts = self.steps.iter().scan(0, |start, step| {
            *start += step;
            Some(*start)
        });

        let edge = |(from, &kind, &to)| Edge {
            kind,
            from: id(from),
            to: id(to),
        };
        izip!(starts, &self.kinds, &self.targets)
            .map(edge)
            .collect()
    }
}
