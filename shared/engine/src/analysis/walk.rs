//! Small steps through a graph that every traversal here takes.

use std::mem;

use codewake_contracts::graph::NodeKind;

use crate::graph::{Ix, Relation, Traits, View};
use crate::path;

/// A set of one graph's nodes.
pub struct Visited(Vec<bool>);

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
pub fn related(
    edges: impl Iterator<Item = (Relation, Ix)>,
    wanted: Relation,
) -> impl Iterator<Item = Ix> {
    edges.filter_map(move |(relation, node)| (relation == wanted).then_some(node))
}

pub fn children(view: &impl View, node: Ix) -> impl Iterator<Item = Ix> {
    related(view.incoming(node), Relation::Within)
}

/// Whether a node is written inside its type, as a field or a class's method is.
pub fn is_part_of_type(view: &impl View, node: Ix) -> bool {
    match view.kind(node) {
        NodeKind::Field => true,
        NodeKind::Method => view
            .traits(node)
            .intersects(Traits::ABSTRACT | Traits::FILE_SCOPED),
        _ => false,
    }
}

/// The type that a field or method belongs to, with its twins under other build constraints.
pub fn owners(view: &impl View, member: Ix) -> impl Iterator<Item = Ix> {
    view.holders(member)
        .filter(|&parent| view.kind(parent).is_type())
}

pub fn owner(view: &impl View, member: Ix) -> Option<Ix> {
    owners(view, member).min_by_key(|&owner| view.id(owner))
}

/// See [`Symbol::namespace`](crate::graph::Symbol::namespace).
pub fn namespace(view: &impl View, node: Ix) -> &str {
    match view.kind(node) {
        _ if view.traits(node).contains(Traits::FILE_SCOPED) => view.path(node),
        NodeKind::Package => view.path(node),
        _ => path::directory(view.path(node)),
    }
}

/// The nodes, with each file or package replaced by all that it declares.
pub fn declarations(view: &impl View, nodes: &[Ix]) -> Vec<Ix> {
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
