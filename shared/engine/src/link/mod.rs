//! Keeps a language's nodes and edges equal to what a cold build would give, by linking again only
//! the units that a change could affect.
//!
//! A *unit* is a declaration or a top-level statement. Linking one records each question that it
//! asked, answered or not, as a [`Lookup`]. A [`Resolver`] says which answers a change alters, and
//! the [`Linker`] does the rest.

mod filter;
mod linked_file;
mod linker;
mod links;
mod placement;
mod plan;
mod precedent;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use filter::LookupFilter;
pub use linked_file::Restored;
pub use linker::Linker;
pub use links::{DerivedEdge, LinkedNode, Links, Lookup};
pub use plan::{Kept, Plan};
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;
use smol_str::SmolStr;

use crate::FileChange;
use crate::graph::{Edge, Graph, Symbol};
use crate::language::{Findings, Inquiry, Module};

/// The declarations of one tree, and what their names mean. It is cloned at every advance, so a
/// clone should share nearly all.
pub trait Resolver: Clone + Default + Send + Sync + 'static {
    /// What else linking a unit finds, for [`Resolver::derive`].
    type Extra: Default + Serialize + DeserializeOwned + Send + Sync + 'static;
    /// What [`Resolver::derive`] keeps between advances.
    type Derivation: Default + Send + Sync;

    fn apply(&mut self, changes: &[FileChange]);

    /// The same, from the empty tree to a saved one, opening as few facts as it can.
    fn restore(&mut self, files: &[FileChange]) {
        self.apply(files);
    }

    /// How many files differ between the two. It decides whether comparing them is worth it.
    fn distance(&self, other: &Self) -> usize;

    /// Tells `plan` which files differ from those of `before`, and which lookups have other answers.
    fn compare(&self, before: &Self, plan: &mut Plan);

    /// The links of each unit, in order. They must not depend on which units are linked together.
    fn link(&self, units: &[Unit]) -> Vec<Links<Self::Extra>>;

    /// The node of a file, or `None` if the tree has no such file of its own.
    fn file(&self, path: &str) -> Option<FileNode>;

    /// The first line of each unit of a file, in order.
    fn first_lines(&self, path: &str) -> Vec<u32>;

    /// The symbols that a unit declares, in the order of its [`Links::nodes`].
    fn symbols(&self, unit: Unit) -> Vec<Symbol>;

    /// Adds to those symbols what only linking could tell of them.
    fn refine(_symbols: &mut [Symbol], _extra: &Self::Extra) {}

    /// The node for an id in [`Links::externals`] that is no placeholder.
    fn outside(id: &SmolStr) -> Symbol;

    /// Brings up to date the nodes that hold several files.
    fn place_packages(&self, _before: &Self, _plan: &Plan, _graph: &mut Graph) {}

    /// Brings up to date the edges that follow from the whole program, as links go and come.
    fn derive(
        _derivation: &mut Self::Derivation,
        _outgoing: &[Arc<Links<Self::Extra>>],
        _incoming: &[Arc<Links<Self::Extra>>],
        _graph: &mut Graph,
    ) {
    }

    /// What [`Resolver::derive`] goes on from at a saved tree, whose graph has its edges already.
    fn resume(_links: Restored<Self::Extra>) -> Self::Derivation {
        Self::Derivation::default()
    }

    /// See [`Session::findings`](crate::language::Session::findings).
    fn findings(&self, update: &Update<Self>, inquiry: &Inquiry) -> Findings;

    fn module_of(&self, _path: &str) -> Option<Module> {
        None
    }
}

/// A declaration or top-level statement, by its place among those of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unit<'a> {
    pub path: &'a str,
    pub position: usize,
}

pub struct FileNode {
    pub symbol: Symbol,
    /// Those that no unit makes. Each offset counts from the file's first line.
    pub edges: Vec<Edge>,
    /// The ids of the outside symbols that they point at.
    pub externals: Vec<SmolStr>,
}

/// What the last advance did to a program.
pub struct Update<'a, R: Resolver> {
    pub before: &'a R,
    /// The lookups that have other answers now.
    pub changed: &'a FxHashSet<Lookup>,
    /// The files with a unit that has other links now, sorted.
    pub relinked: &'a [SmolStr],
    kept: &'a BTreeMap<SmolStr, Kept>,
    files: &'a linked_file::LinkedFiles<R::Extra>,
}

impl<'a, R: Resolver> Update<'a, R> {
    /// The present links of each unit of a file, in order.
    pub fn links(&self, path: &str) -> &'a [Arc<Links<R::Extra>>] {
        self.files.get(path).map_or(&[], |file| &file.links[..])
    }

    /// The units that were edited or asked a changed question, in order, each with its present links.
    pub fn relinked_units(&self) -> impl Iterator<Item = (Unit<'a>, &'a Links<R::Extra>)> {
        let files = self
            .kept
            .iter()
            .map(|(path, kept)| (path, kept, self.links(path)));
        files.flat_map(|(path, kept, links)| {
            plan::stale(kept).map(|position| (Unit { path, position }, &*links[position]))
        })
    }
}
