//! The graph that the engine edits: an image, which is empty in a cold build, and edits on top.

mod commit;
mod reading;

use std::mem;
use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::column::{Column, Thawed};
use super::{Connection, Edge, Ground, Ix, Key, Relation, Size, Symbol, Traits, View};
use crate::image::Image;

struct Entry {
    symbol: Symbol,
    edges: Arc<[Edge]>,
}

#[derive(Default)]
struct Slot {
    entry: Option<Box<Entry>>,
    /// Edges that follow from the whole program, with how many reasons each has.
    derived: FxHashMap<(Relation, Ix), u32>,
    /// Whether it was edited since the last commit.
    is_journaled: bool,
}

/// A key keeps its index for the graph's life, so an index can name a node that is gone.
#[derive(Default)]
pub struct Graph {
    base: Image,
    base_symbols: Thawed<Symbol>,
    /// Of the keys that `base` lacks.
    indices: FxHashMap<Key, Ix>,
    slots: Column<Slot>,
    /// Apart from the slots, because traversals read little else.
    incoming: Column<Vec<(Relation, Ix)>>,
    labels: Column<(NodeKind, Traits)>,
    /// These two are as of the last commit.
    packages: FxHashSet<Ix>,
    size: Size,
    /// Each edited node as the last commit left it. In the order of editing, neighbours stay together.
    journal: Vec<(Ix, Option<Box<Entry>>)>,
    /// The net number of times that each derived edge appeared since then.
    derived_journal: FxHashMap<Connection, i32>,
    /// See [`Changes::shifted`](super::Changes::shifted).
    shifted: Vec<(Ix, u32)>,
}

impl Graph {
    /// The graph of an image, whose nodes keep their indices. It reads them as it needs them.
    pub(crate) fn over(base: Image) -> Self {
        let nodes = base.capacity();
        Self {
            base_symbols: Thawed::over(nodes),
            slots: Column::over(nodes),
            incoming: Column::over(nodes),
            labels: Column::over(nodes),
            packages: base.of_kind(NodeKind::Package).collect(),
            size: base.size(),
            base,
            ..Self::default()
        }
    }

    /// Adds or replaces a node with its own edges, which come from [`Edge::sorted`].
    pub fn put(&mut self, symbol: Symbol, edges: Arc<[Edge]>) {
        let (node, label) = (self.index(symbol.key()), (symbol.kind, symbol.traits));
        *self.labels.edit(node, || label) = label;
        self.replace(node, Some(Box::new(Entry { symbol, edges })));
    }

    pub fn remove(&mut self, key: Key) {
        let node = self.index(key);
        self.replace(node, None);
    }

    /// Moves a node up or down its file, which is no change.
    pub(crate) fn shift(&mut self, key: Key, lines: i32) {
        let node = self.index(key);
        let Some(Entry { symbol, .. }) = self.slot(node).entry.as_deref_mut() else {
            return;
        };

        let start_line = symbol.start_line;
        for line in [
            &mut symbol.doc_line,
            &mut symbol.start_line,
            &mut symbol.end_line,
        ] {
            *line = line.wrapping_add_signed(lines);
        }
        self.shifted.push((node, start_line));
    }

    /// Makes sure of an outside symbol, which lasts as long as something points at it.
    pub fn require(&mut self, key: Key, describe: impl FnOnce() -> Symbol) {
        if self.lookup(key).is_none() {
            self.put(describe(), Arc::default());
        }
    }

    /// Adds one reason for an edge that no single node's text makes.
    pub fn derive(&mut self, from: Key, relation: Relation, to: Key) {
        let (from, to) = (self.index(from), self.index(to));
        let reasons = self.slot(from).derived.entry((relation, to)).or_default();
        *reasons += 1;
        if *reasons == 1 {
            let edge = Connection { from, relation, to };
            *self.derived_journal.entry(edge).or_default() += 1;
        }
    }

    /// Takes back one [`Graph::derive`].
    pub fn retract(&mut self, from: Key, relation: Relation, to: Key) {
        let (from, to) = (self.index(from), self.index(to));
        let derived = &mut self.slot(from).derived;
        match derived.get_mut(&(relation, to)) {
            Some(1) => {
                derived.remove(&(relation, to));
                let edge = Connection { from, relation, to };
                *self.derived_journal.entry(edge).or_default() -= 1;
            }
            Some(reasons) => *reasons -= 1,
            None => {}
        }
    }

    fn index(&mut self, key: Key) -> Ix {
        self.known_index(key).unwrap_or_else(|| {
            let node = Ix(self.capacity() as u32);
            self.indices.insert(key, node);
            self.slots.push(Slot::default());
            self.incoming.push(Vec::new());
            self.labels.push((NodeKind::External, Traits::empty()));
            node
        })
    }

    fn known_index(&self, key: Key) -> Option<Ix> {
        let added = self.indices.get(&key).copied();
        added.or_else(|| self.base.with_key(key))
    }

    fn replace(&mut self, node: Ix, entry: Option<Box<Entry>>) {
        let slot = self.slot(node);
        let old = mem::replace(&mut slot.entry, entry);
        if !mem::replace(&mut slot.is_journaled, true) {
            self.journal.push((node, old));
        }
    }

    fn slot(&mut self, node: Ix) -> &mut Slot {
        self.slots.edit(node, || Slot::thaw(&self.base, node))
    }
}

impl Slot {
    fn thaw(image: &Image, node: Ix) -> Self {
        let symbol = image.symbol(node);
        let (mut edges, mut derived) = (Vec::new(), FxHashMap::default());
        for (relation, to, ground) in image.grounds(node) {
            match ground {
                Ground::Line(line) => {
                    edges.push(Edge::new(relation, image.key(to), line - symbol.start_line));
                }
                Ground::Derived(reasons) => _ = derived.insert((relation, to), reasons),
            }
        }

        let edges = Edge::sorted(edges);
        Self {
            entry: Some(Box::new(Entry { symbol, edges })),
            derived,
            is_journaled: false,
        }
    }
}
