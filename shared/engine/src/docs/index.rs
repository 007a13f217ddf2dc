//! The code's symbols by the names that a document may use for them.

use std::cell::RefCell;

use codewake_contracts::graph::NodeKind;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Graph, Ix, Key, Relation, Symbol, Traits};
use crate::path;

/// From the hash of a name or path to the symbols that go by it, other than in the graph's base.
#[derive(Default)]
pub(super) struct Index(FxHashMap<Key, Vec<Key>>);

impl Index {
    /// Takes in the graph's uncommitted edits, and returns the lookups whose answers may differ.
    pub fn update(&mut self, graph: &Graph) -> Vec<Key> {
        let mut touched = Vec::new();
        let mut leaving: FxHashMap<Key, FxHashSet<Key>> = FxHashMap::default();
        let mut arriving = Vec::new();

        for (old, new) in graph.pending() {
            // What a type embeds can change while the type itself does not.
            touched.extend(new.filter(|new| new.kind.is_type()).map(Symbol::key));
            if old.zip(new).is_some_and(|(old, new)| reads_alike(old, new)) {
                continue;
            }
            if let Some(old) = old {
                for name in names(old) {
                    leaving.entry(name).or_default().insert(old.key());
                }
            }
            if let Some(new) = new {
                let key = new.key();
                arriving.extend(names(new).map(|name| (name, key)));
            }
        }

        for (name, keys) in leaving {
            touched.push(name);
            if let Some(symbols) = self.0.get_mut(&name) {
                symbols.retain(|key| !keys.contains(key));
            }
        }
        for (name, key) in arriving {
            touched.push(name);
            self.0.entry(name).or_default().push(key);
        }
        touched
    }
}

fn reads_alike(old: &Symbol, new: &Symbol) -> bool {
    old.kind == new.kind
        && old.traits == new.traits
        && old.name == new.name
        && old.path == new.path
        && old.package == new.package
        && old.signature == new.signature
}

/// Declarations of tests are left out: an example's `User` is not the `User` of some test.
fn names(symbol: &Symbol) -> impl Iterator<Item = Key> {
    let is_code = symbol.kind.is_declaration() && !symbol.traits.contains(Traits::TEST);
    let names: [&str; 3] = match symbol.kind {
        NodeKind::Package => [&symbol.package, &symbol.signature, &symbol.path],
        NodeKind::File if symbol.is_namespace() && !symbol.traits.contains(Traits::TEST) => {
            [&symbol.path, path::file_name(&symbol.path), &symbol.package]
        }
        NodeKind::File => [&symbol.path, path::file_name(&symbol.path), ""],
        _ if is_code => [&symbol.name, symbol.short_name(), ""],
        _ => [""; 3],
    };
    let is_new = move |&at: &usize| !names[at].is_empty() && !names[..at].contains(&names[at]);
    (0..3).filter(is_new).map(move |at| Key::of(names[at]))
}

/// Reads the index and the graph for one document, and notes each question.
pub(super) struct Lookups<'a> {
    index: &'a Index,
    graph: &'a Graph,
    /// In the order of asking, with repeats.
    watched: RefCell<Vec<Key>>,
    /// A document asks for the same few names again and again.
    answers: RefCell<FxHashMap<Key, Vec<Ix>>>,
}

impl<'a> Lookups<'a> {
    pub fn new(index: &'a Index, graph: &'a Graph) -> Self {
        Self {
            index,
            graph,
            watched: RefCell::default(),
            answers: RefCell::default(),
        }
    }

    /// Everything that goes by `name`, in no order.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &'a Symbol> + use<'a> {
        let (wanted, mut answers) = (self.watch(name), self.answers.borrow_mut());
        let answer = answers
            .entry(wanted)
            .or_insert_with(|| self.search(name, wanted));
        let graph = self.graph;
        answer
            .clone()
            .into_iter()
            .filter_map(|node| graph.get(node))
    }

    fn search(&self, name: &str, wanted: Key) -> Vec<Ix> {
        let graph = self.graph;
        let keys = self.index.0.get(&wanted).into_iter().flatten();
        let mut nodes = keys.filter_map(|&key| graph.lookup(key)).collect_vec();

        let goes_by_it = |symbol: &Symbol| names(symbol).contains(&wanted);
        let frozen = graph.base().going_by(name);
        nodes.extend(frozen.filter(|&node| graph.get(node).is_some_and(goes_by_it)));
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    /// The types that `owner` embeds or extends, by id.
    pub fn embedded_in(&self, owner: &Symbol) -> Vec<&'a Symbol> {
        self.watched.borrow_mut().push(owner.key());
        let sites = self.graph.lookup(owner.key()).into_iter();
        sites
            .flat_map(|node| self.graph.sites(node))
            .filter(|&(relation, ..)| matches!(relation, Relation::Embeds | Relation::Extends))
            .filter_map(|(_, to, _)| self.graph.get(to))
            .sorted_by_key(|symbol| &symbol.id)
            .collect()
    }

    /// Notes that the answer depends on what goes by a name or stands at a path.
    pub fn watch(&self, name: &str) -> Key {
        let key = Key::of(name);
        self.watched.borrow_mut().push(key);
        key
    }

    /// What was looked up since the last time that this was asked.
    pub fn take_watched(&self) -> Vec<Key> {
        self.watched.take()
    }
}
