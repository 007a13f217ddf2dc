//! The one operation: take the graph from one tree to another.

use std::collections::{BTreeMap, BTreeSet};

use codewake_extract::Facts;
use smol_str::SmolStr;

use crate::docs::{Dangling, Docs};
use crate::go::{self, Precedent};
use crate::graph::{Changes, Graph, GraphDelta};
use crate::state::Shard;

/// A path's facts in the next tree, or `None` if it is gone.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: SmolStr,
    pub facts: Option<Facts>,
}

/// The graph of one tree. However it got there, it equals a cold build of that tree.
#[derive(Default)]
pub struct Engine {
    pub(crate) files: BTreeMap<SmolStr, Facts>,
    pub(crate) go: go::Linker,
    pub(crate) docs: Docs,
    pub(crate) graph: Graph,
    pub(crate) unsaved: BTreeSet<Shard>,
}

#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: SmolStr,
    pub before: Option<Facts>,
    pub after: Option<Facts>,
}

impl FileChange {
    /// Whether either side could not be read in full, so that what it lost or gained may not be real.
    pub fn is_unknown(&self) -> bool {
        self.before
            .iter()
            .chain(&self.after)
            .any(Facts::is_incomplete)
    }
}

/// What one advance did. It is valid beside the engine until the next.
pub struct Transition {
    /// Every changed path, of any language, sorted.
    pub files: Vec<FileChange>,
    pub graph: Changes,
    /// Mentions and links that are still written but no longer lead anywhere.
    pub dangling: Vec<Dangling>,
    pub go: go::Update,
}

impl Transition {
    /// How many source files had a declaration linked anew.
    pub fn relinked_files(&self) -> usize {
        self.go.relinked.len()
    }

    /// How many declarations were type-checked.
    pub fn checked_declarations(&self) -> usize {
        self.go.checked
    }

    /// The change as it is stored, without lineage.
    pub fn delta(&self, engine: &Engine) -> GraphDelta {
        let unknown = self.files.iter().filter(|file| file.is_unknown());
        GraphDelta {
            unknown_files: unknown.map(|file| file.path.clone()).collect(),
            ..self.graph.delta(&engine.graph)
        }
    }
}

impl Engine {
    /// The engine of the empty tree.
    pub fn new() -> Self {
        Self::default()
    }

    /// Applies the changes, one a path, and relinks whatever could read differently.
    pub fn advance(&mut self, changes: Vec<Change>) -> Transition {
        self.advance_with(changes, None)
    }

    /// The same, with the same result, but takes from `precedent` all links that hold for the next tree.
    pub fn advance_with(
        &mut self,
        changes: Vec<Change>,
        precedent: Option<&Precedent>,
    ) -> Transition {
        let files = self.apply(changes);
        let go = self.go.advance(&files, precedent, &mut self.graph);
        let dangling = self.link_docs(&files);

        let touched = files.iter().map(|file| &file.path).chain(&go.relinked);
        self.unsaved.extend(touched.map(|path| Shard::of(path)));
        Transition {
            files,
            graph: self.graph.commit(),
            dangling,
            go,
        }
    }

    /// What a later advance to this tree, or to one like it, need not work out again.
    pub fn precedent(&self) -> Precedent {
        self.go.precedent()
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Every path of the tree, of any language.
    pub fn files(&self) -> &BTreeMap<SmolStr, Facts> {
        &self.files
    }

    pub fn facts(&self, path: &str) -> Option<&Facts> {
        self.files.get(path)
    }

    pub(crate) fn apply(&mut self, mut changes: Vec<Change>) -> Vec<FileChange> {
        changes.sort_by(|left, right| left.path.cmp(&right.path));

        let apply = |Change { path, facts }| {
            let before = match &facts {
                Some(facts) => self.files.insert(path.clone(), facts.clone()),
                None => self.files.remove(&path),
            };
            (before.is_some() || facts.is_some()).then_some(FileChange {
                path,
                before,
                after: facts,
            })
        };
        changes.into_iter().filter_map(apply).collect()
    }

    /// How many documents the last advance had to link.
    pub fn relinked_documents(&self) -> usize {
        self.docs.relinked()
    }

    pub(crate) fn link_docs(&mut self, files: &[FileChange]) -> Vec<Dangling> {
        for FileChange {
            path,
            before,
            after,
        } in files
        {
            match (before, after) {
                (_, Some(Facts::Markdown(document))) => self.docs.set(path, Some(document.clone())),
                (Some(Facts::Markdown(_)), _) => self.docs.set(path, None),
                _ => {}
            }
        }

        let removed = files.iter().filter(|file| file.after.is_none());
        self.docs
            .link(&mut self.graph, removed.map(|file| file.path.as_str()))
    }
}
