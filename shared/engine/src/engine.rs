//! The one operation: take the graph from one tree to another.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::docs::{self, Dangling, Docs};
use crate::facts::Facts;
use crate::graph::Graph;
use crate::language::{Languages, Module, Role};
use crate::layers::Layer;
use crate::sessions::{Likeness, Precedent, Sessions};
use crate::settings::{Settings, Vendored};
use crate::{FileChange, Transition};

/// A path's facts in the next tree, or `None` if it is gone.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: SmolStr,
    pub facts: Option<Facts>,
}

/// The graph of one tree. However it got there, it equals a cold build of that tree.
pub struct Engine {
    pub(crate) files: BTreeMap<SmolStr, Facts>,
    pub(crate) sessions: Sessions,
    pub(crate) vendored: Vendored,
    pub(crate) docs: Docs,
    pub(crate) graph: Graph,
    /// The layers that it was restored from or last saved, and the paths that differ from them.
    pub(crate) state: Vec<Layer>,
    pub(crate) unsaved: FxHashSet<SmolStr>,
    pub(crate) is_restored: bool,
}

impl Engine {
    /// The engine of the empty tree.
    pub fn new(languages: Languages) -> Self {
        Self {
            files: BTreeMap::new(),
            sessions: Sessions::new(languages),
            vendored: Vendored::default(),
            docs: Docs::default(),
            graph: Graph::default(),
            state: Vec::new(),
            unsaved: FxHashSet::default(),
            is_restored: false,
        }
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
        self.step(changes, precedent.map(|it| (it, Likeness::Near)))
    }

    /// Applies the changes that lead to the very tree of `precedent`, and takes all links from it.
    pub fn return_to(&mut self, changes: Vec<Change>, precedent: &Precedent) {
        self.step(changes, Some((precedent, Likeness::Same)));
    }

    fn step(
        &mut self,
        changes: Vec<Change>,
        precedent: Option<(&Precedent, Likeness)>,
    ) -> Transition {
        let vendored_before = self.vendored.clone();
        let (files, own) = self.apply(changes);
        let relinked = self.sessions.advance(&own, precedent, &mut self.graph);
        let dangling = self.link_docs(&files);

        let touched = files
            .iter()
            .chain(&own)
            .map(|file| &file.path)
            .chain(&relinked.files)
            .chain(self.docs.relinked());
        self.unsaved.extend(touched.cloned());
        Transition {
            files,
            graph: self.graph.commit(),
            dangling,
            vendored_before,
            relinked,
        }
    }

    /// What a later advance to this tree, or to one like it, need not work out again.
    pub fn precedent(&self) -> Precedent {
        self.sessions.precedent()
    }

    pub fn languages(&self) -> Languages {
        self.sessions.languages
    }

    /// The module that holds a file that some language claims, or that did before the last advance.
    pub fn module_of(&self, path: &str) -> Option<Module> {
        self.sessions.claiming(path)?.module_of(path)
    }

    /// Every module that a manifest declares, in order of directory.
    pub fn modules(&self) -> Vec<Module> {
        let is_manifest = |path: &&SmolStr| {
            let claim = self.languages().claim(path);
            claim.is_some_and(|(position, claim)| {
                claim.role == Role::Manifest || self.languages().0[position].is_build_script(path)
            })
        };
        let manifests = self.files.keys().filter(is_manifest);
        let modules = manifests.filter_map(|manifest| self.module_of(manifest));
        modules.sorted().dedup().collect()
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

    /// What changed, and the same as the sessions are to see it. Both are sorted by path.
    pub(crate) fn apply(&mut self, mut changes: Vec<Change>) -> (Vec<FileChange>, Vec<FileChange>) {
        changes.sort_by(|left, right| left.path.cmp(&right.path));

        let apply = |Change { path, facts }| {
            let before = match &facts {
                Some(facts) => self.files.insert(path.clone(), facts.clone()),
                None => self.files.remove(&path),
            };
            (before.is_some() || facts.is_some()).then(|| FileChange {
                claimed: self.sessions.languages.claim(&path),
                path,
                before,
                after: facts,
            })
        };
        let files: Vec<FileChange> = changes.into_iter().filter_map(apply).collect();
        let own = self.without_vendored(&files);
        (files, own)
    }

    /// To a language, source is absent while it is marked as vendored.
    fn without_vendored(&mut self, files: &[FileChange]) -> Vec<FileChange> {
        let before = self.vendored.clone();
        let mut is_remarked = false;
        for file in files
            .iter()
            .filter(|file| Settings::at(&file.path) == Some(Settings::Attributes))
        {
            is_remarked |= self.vendored.set(&file.path, file.after.as_ref());
        }

        let all = is_remarked.then_some(&self.files).into_iter().flatten();
        let remarked =
            all.filter(|(path, _)| before.contains(path) != self.vendored.contains(path));
        let remarked = remarked.map(|(path, facts)| FileChange {
            path: path.clone(),
            before: Some(facts.clone()),
            after: Some(facts.clone()),
            claimed: self.sessions.languages.claim(path),
        });

        let as_seen = |mut file: FileChange| {
            if file.is_code() {
                file.before.take_if(|_| before.contains(&file.path));
                file.after.take_if(|_| self.vendored.contains(&file.path));
            }
            (file.claimed.is_some() && (file.before.is_some() || file.after.is_some()))
                .then_some(file)
        };
        (files.iter().cloned())
            .merge_join_by(remarked, |left, right| left.path.cmp(&right.path))
            .filter_map(|sides| as_seen(sides.into_left()))
            .collect()
    }

    /// How many documents the last advance had to link.
    pub fn relinked_documents(&self) -> usize {
        self.docs.relinked().len()
    }

    fn link_docs(&mut self, files: &[FileChange]) -> Vec<Dangling> {
        for FileChange {
            path,
            before,
            after,
            ..
        } in files
        {
            match (before, after) {
                (_, Some(Facts::Document(document))) => self.docs.set(path, Some(document.clone())),
                (Some(Facts::Document(_)), _) => self.docs.set(path, None),
                _ => {}
            }
        }

        let tree = docs::Tree {
            languages: self.sessions.languages,
            files: &self.files,
            root_modules: self.sessions.root_modules(),
        };
        self.docs.link(&mut self.graph, &tree, files)
    }
}
