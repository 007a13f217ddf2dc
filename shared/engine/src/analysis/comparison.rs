//! The graphs before and after a change, read from the later one and the record of what changed.

use std::cell::OnceCell;

use codewake_contracts::graph::NodeKind;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::walk;
use crate::graph::{Changes, Connection, Graph, Ix, Key, Relation, Symbol, Traits, View};

type Adjacency = FxHashMap<Ix, Vec<(Relation, Ix)>>;

/// As a [`View`], it is the later graph with each removed node still attached as it was.
pub struct Comparison<'a> {
    pub graph: &'a Graph,
    pub changes: &'a Changes,
    severed_into: Adjacency,
    severed_from: Adjacency,
    connected: OnceCell<FxHashSet<Connection>>,
    removed: OnceCell<FxHashMap<Key, Ix>>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(graph: &'a Graph, changes: &'a Changes) -> Self {
        let (mut severed_into, mut severed_from) = (Adjacency::default(), Adjacency::default());
        for &Connection { from, relation, to } in &changes.severed {
            severed_into.entry(to).or_default().push((relation, from));
            severed_from.entry(from).or_default().push((relation, to));
        }
        Self {
            graph,
            changes,
            severed_into,
            severed_from,
            connected: OnceCell::new(),
            removed: OnceCell::new(),
        }
    }

    pub fn before(&self, node: Ix) -> Option<&'a Symbol> {
        self.changes.before(self.graph, node)
    }

    pub fn after(&self, node: Ix) -> Option<&'a Symbol> {
        self.graph.get(node)
    }

    /// The node that had an id before the change.
    pub fn find_before(&self, id: &str) -> Option<Ix> {
        let removed = self.removed.get_or_init(|| {
            let gone = self
                .changes
                .previous
                .iter()
                .filter(|&(&node, _)| self.after(node).is_none());
            gone.filter_map(|(&node, old)| Some((old.as_ref()?.key(), node)))
                .collect()
        });
        let node = self
            .graph
            .find(id)
            .or_else(|| removed.get(&Key::of(id)).copied());
        node.filter(|&node| self.before(node).is_some())
    }

    /// The symbol as it is, or as it was if it is gone.
    pub fn latest(&self, node: Ix) -> &'a Symbol {
        let symbol = self.after(node).or_else(|| self.before(node));
        symbol.expect("an index from one of the two graphs")
    }

    /// The later graph's packages, and the removed files that were namespaces.
    pub(super) fn unit_nodes(&self) -> impl Iterator<Item = Ix> {
        let removed = self.changes.previous.keys().copied().filter(|&node| {
            self.kind(node) == NodeKind::File
                && self.after(node).is_none()
                && self.latest(node).is_namespace()
        });
        self.graph.packages().sorted_unstable().chain(removed)
    }

    /// The edges into a node that are gone.
    pub fn severed_into(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix)> {
        self.severed_into.get(&node).into_iter().flatten().copied()
    }

    pub fn incoming_before(&self, to: Ix) -> impl Iterator<Item = (Relation, Ix)> {
        let present = self.graph.incoming(to);
        let kept = present.filter(move |&(relation, from)| !self.is_new(from, relation, to));
        kept.chain(self.severed_into(to))
    }

    pub fn outgoing_before(&self, from: Ix) -> impl Iterator<Item = (Relation, Ix)> {
        let present = self.graph.outgoing(from);
        let kept = present.filter(move |&(relation, to)| !self.is_new(from, relation, to));
        kept.chain(self.severed_from.get(&from).into_iter().flatten().copied())
    }

    fn is_new(&self, from: Ix, relation: Relation, to: Ix) -> bool {
        let connected = self
            .connected
            .get_or_init(|| self.changes.connected.iter().copied().collect());
        connected.contains(&Connection { from, relation, to })
    }

    fn if_removed<'s>(&self, severed: &'s Adjacency, node: Ix) -> &'s [(Relation, Ix)] {
        severed
            .get(&node)
            .filter(|_| self.is_removed(node))
            .map_or(&[], Vec::as_slice)
    }
}

impl View for Comparison<'_> {
    fn capacity(&self) -> usize {
        self.graph.capacity()
    }

    fn nodes(&self) -> impl Iterator<Item = Ix> {
        self.graph.nodes()
    }

    fn find(&self, id: &str) -> Option<Ix> {
        self.graph.find(id)
    }

    fn symbol(&self, node: Ix) -> Symbol {
        self.latest(node).clone()
    }

    fn id(&self, node: Ix) -> &str {
        &self.latest(node).id
    }

    fn name(&self, node: Ix) -> &str {
        &self.latest(node).name
    }

    fn path(&self, node: Ix) -> &str {
        &self.latest(node).path
    }

    fn kind(&self, node: Ix) -> NodeKind {
        self.graph.kind(node)
    }

    fn traits(&self, node: Ix) -> Traits {
        self.graph.traits(node)
    }

    fn outgoing(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix)> {
        self.graph
            .outgoing(node)
            .chain(self.if_removed(&self.severed_from, node).iter().copied())
    }

    fn holders(&self, node: Ix) -> impl Iterator<Item = Ix> {
        let former = self.if_removed(&self.severed_from, node).iter().copied();
        self.graph
            .holders(node)
            .chain(walk::related(former, Relation::Within))
    }

    fn incoming(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix)> {
        self.graph
            .incoming(node)
            .chain(self.if_removed(&self.severed_into, node).iter().copied())
    }

    fn lines(&self, from: Ix, relation: Relation, to: Ix) -> Vec<u32> {
        self.graph.lines(from, relation, to)
    }

    fn is_removed(&self, node: Ix) -> bool {
        !self.graph.is_present(node)
    }
}
