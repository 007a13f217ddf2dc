//! Small steps through a graph that every traversal here takes.

use std::mem;

use codewake_contracts::graph::NodeKind;

use crate::graph::{Ix, Relation, Traits, View};
use crate::path;

/// A set of one graph's nodes.
pub(super) struct Visited(Vec<bool>);

impl Visited {
    pub fn new(view: &impl View) -> Self {
        Self(vec![false; view.capacity()])
    }

    /// Adds a node, and says whether it is new.
    pub fn insert(&mut self, node: Ix) -> bool {
        !mem::replace(&mut self.0[node.index()], true)
    }

    pub fn contains(&self, node: Ix) -> bool {
        self.0[node.index()]
    }
}

/// The far ends of the edges with one relation.
pub(super) fn related(
    edges: impl Iterator<Item = (Relation, Ix)>,
    wanted: Relation,
) -> impl Iterator<Item = Ix> {
    edges.filter_map(move |(relation, node)| (relation == wanted).then_some(node))
}

pub(super) fn children(view: &impl View, node: Ix) -> impl Iterator<Item = Ix> {
    related(view.incoming(node), Relation::Within)
}

/// Whether a node is written inside its type, as a field or an interface's method is.
pub(super) fn is_part_of_type(view: &impl View, node: Ix) -> bool {
    view.kind(node) == NodeKind::Field || view.traits(node).contains(Traits::ABSTRACT)
}

/// The type that a field or method belongs to, with its twins under other build constraints.
pub(super) fn owners(view: &impl View, member: Ix) -> impl Iterator<Item = Ix> {
    related(view.outgoing(member), Relation::Within).filter(|&parent| view.kind(parent).is_type())
}

pub(super) fn owner(view: &impl View, member: Ix) -> Option<Ix> {
    owners(view, member).min_by_key(|&owner| view.id(owner))
}

/// The directory that holds a node; empty at the root.
pub(super) fn directory(view: &impl View, node: Ix) -> &str {
    match view.kind(node) {
        NodeKind::Package => view.path(node),
        _ => path::directory(view.path(node)),
    }
}

/// The nodes, with each file or package replaced by all that it declares.
pub(super) fn declarations(view: &impl View, nodes: &[Ix]) -> Vec<Ix> {
    let (mut pending, mut found): (Vec<Ix>, Vec<Ix>) = nodes
        .iter()
        .partition(|&&node| matches!(view.kind(node), NodeKind::Package | NodeKind::File));

    let mut visited = Visited::new(view);
    while let Some(node) = pending.pop() {
        pending.extend(children(view, node).filter(|&child| visited.insert(child)));
        if view.kind(node).is_declaration() {
            found.push(node);
        }
    }
    found
}
