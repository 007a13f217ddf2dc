//! Which declarations are reached, by edges or by text, from those that must stay.

use codewake_engine::graph::{Ix, Relation, View};
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::owner;
use crate::visible::Visible;

#[derive(Clone)]
pub(super) struct TextualUse {
    pub within: Option<Ix>,
    pub named: Ix,
}

pub(super) struct Liveness<'a> {
    graph: &'a Visible,
    pub candidates: FxHashSet<Ix>,
    is_live: Vec<bool>,
}

impl<'a> Liveness<'a> {
    pub fn of(graph: &'a Visible, candidates: FxHashSet<Ix>) -> Self {
        let is_root = |&node: &Ix| {
            let is_free = !candidates.contains(&node) && owner(graph, node).is_none();
            is_free && !graph.kind(node).is_prose()
        };
        let roots = graph.nodes().filter(is_root).collect();

        let mut liveness = Self {
            is_live: vec![false; graph.capacity()],
            graph,
            candidates,
        };
        liveness.spread(roots, &FxHashMap::default());
        liveness
    }

    pub fn revive(&mut self, uses: &[TextualUse]) {
        let (mut roots, mut named_within) = (Vec::new(), FxHashMap::<Ix, Vec<Ix>>::default());
        for &TextualUse { within, named } in uses {
            match within {
                Some(user) => named_within.entry(user).or_default().push(named),
                None => roots.push(named),
            }
        }
        self.spread(roots, &named_within);
    }

    fn spread(&mut self, mut pending: Vec<Ix>, named_within: &FxHashMap<Ix, Vec<Ix>>) {
        while let Some(node) = pending.pop() {
            if self.is_live[node.index()] {
                continue;
            }
            self.is_live[node.index()] = true;

            // That a type fits an interface does not make anyone build one.
            let needed = (self.graph.outgoing(node))
                .filter(|(relation, _)| !matches!(relation, Relation::Dispatch));
            pending.extend(needed.map(|(_, to)| to));
            pending.extend(named_within.get(&node).into_iter().flatten());

            if self.graph.kind(node).is_declaration() {
                let members = self.graph.sources(node, Relation::Within);
                pending.extend(members.filter(|member| !self.candidates.contains(member)));
            }
        }
    }

    pub fn dead(&self) -> impl Iterator<Item = Ix> {
        let declarations =
            (self.graph.nodes()).filter(|&node| self.graph.kind(node).is_declaration());
        declarations.filter(|node| !self.is_live[node.index()])
    }
}
