//! An engine, with the tree that it stands at. It moves to any other by reading what differs.

use std::collections::BTreeMap;

use codewake_engine::{Engine, Transition};
use codewake_git::{Oid, Repository, Result};
use codewake_languages::LANGUAGES;

use crate::WorkingTree;
use crate::feed::Feed;
use crate::working_tree::Digest;

pub struct Cursor {
    pub(crate) engine: Engine,
    /// `None` is the empty tree.
    pub(crate) tree: Option<Oid>,
    /// The paths at which the engine has uncommitted content, and not what `tree` has.
    pub(crate) uncommitted: BTreeMap<String, Digest>,
    pub(crate) feed: Feed,
}

impl Cursor {
    /// Stands at the empty tree.
    pub fn new(repository: Repository) -> Self {
        Self::resume(repository, Engine::new(LANGUAGES), None)
    }

    /// Takes an engine that stands at `tree`.
    pub fn resume(repository: Repository, engine: Engine, tree: impl Into<Option<Oid>>) -> Self {
        let feed = Feed::new(repository, &engine);
        Self {
            engine,
            tree: tree.into(),
            uncommitted: BTreeMap::new(),
            feed,
        }
    }

    /// Sees no file but Markdown, as the snapshots of a docs-only source do.
    pub fn markdown_only(mut self) -> Self {
        self.feed.markdown_only = true;
        self
    }

    /// Reads on through another handle on the same objects.
    pub fn reading(mut self, repository: Repository) -> Self {
        self.feed.repository = repository;
        self
    }

    pub fn repository(&self) -> &Repository {
        &self.feed.repository
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn into_engine(self) -> Engine {
        self.engine
    }

    /// The tree that it stands at: `None` for the empty one, and for uncommitted work.
    pub fn tree(&self) -> Option<Oid> {
        self.tree.filter(|_| self.uncommitted.is_empty())
    }

    /// Moves to `tree`, where `None` is the empty tree. On an error it stays where it was.
    pub fn advance(&mut self, tree: impl Into<Option<Oid>>) -> Result<Transition> {
        let tree = tree.into();
        let stale = Vec::from_iter(self.uncommitted.keys().cloned());
        let differences = self.feed.differences(self.tree, &stale, tree)?;
        let changes = self.feed.read(differences)?;

        self.tree = tree;
        self.uncommitted.clear();
        Ok(self.engine.advance(changes))
    }

    /// Moves to a working tree, reading only the edits that it does not hold already.
    pub fn advance_to(&mut self, files: &WorkingTree) -> Result<Transition> {
        let stale = Vec::from_iter(self.uncommitted.keys().cloned());
        let mut differences = self.feed.differences(self.tree, &stale, files.tree)?;
        differences.retain(|(path, _)| !files.is_edited(path));
        let mut changes = self.feed.read(differences)?;

        let edits = files.edits.iter().filter(|(path, _)| self.feed.sees(path));
        let fresh = (edits.clone())
            .filter(|&(path, edited)| self.uncommitted.get(path) != Some(&edited.digest))
            .map(|(_, edited)| edited);
        changes.extend(self.feed.read_edits(fresh, &self.engine)?);

        self.tree = files.tree;
        self.uncommitted = edits
            .map(|(path, edited)| (path.clone(), edited.digest))
            .collect();
        Ok(self.engine.advance(changes))
    }
}
