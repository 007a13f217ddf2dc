//! The commits of a replay that it will come back to, each with the links that it had.

use std::collections::HashMap;

use codewake_contracts::CommitSha;
use codewake_engine::{Engine, Precedent};
use codewake_git::{Commit, Oid};

/// Each keeps alive what has been replaced since.
const MAX_KEPT: usize = 64;

pub(crate) struct Precedents<'a> {
    /// The position of the last commit that branches off each, or merges it.
    last_needed: HashMap<&'a CommitSha, usize>,
    kept: HashMap<&'a CommitSha, Precedent>,
    /// An engine that starts at a commit of the replay has that one's links already.
    start: Option<(Oid, Precedent)>,
}

impl<'a> Precedents<'a> {
    /// `engine` stands at the tree `start`.
    pub fn for_replay(commits: &'a [Commit], start: Option<Oid>, engine: &Engine) -> Self {
        let mut last_needed = HashMap::new();
        for (position, [previous, commit]) in (1..).zip(commits.array_windows()) {
            let follows = commit.parents.first() == Some(&previous.sha);
            let revisited = commit.parents.iter().take(2).skip(follows.into());
            last_needed.extend(revisited.map(|parent| (parent, position)));
        }
        let start = start.filter(|&tree| commits.iter().any(|it| it.tree == tree));
        Self {
            last_needed,
            kept: HashMap::new(),
            start: start.map(|tree| (tree, engine.precedent())),
        }
    }

    /// That of a commit's first parent.
    pub fn of_parent(&self, commit: &Commit) -> Option<&Precedent> {
        self.kept.get(commit.parents.first()?)
    }

    /// The one for a move from there to the commit: its own, or that of the branch which it merges.
    pub fn of_commit(&self, commit: &Commit) -> Option<&Precedent> {
        match &self.start {
            Some((tree, precedent)) if *tree == commit.tree => Some(precedent),
            _ => self.kept.get(commit.parents.get(1)?),
        }
    }

    /// Notes that `engine` stands at the commit at `position`.
    pub fn reach(&mut self, position: usize, commit: &'a Commit, engine: &Engine) {
        let Self {
            last_needed, kept, ..
        } = self;
        kept.retain(|sha, _| last_needed[sha] > position);
        if last_needed.contains_key(&commit.sha) {
            kept.insert(&commit.sha, engine.precedent());
        }

        if kept.len() > MAX_KEPT
            && let Some(&farthest) = kept.keys().max_by_key(|&sha| last_needed[sha])
        {
            kept.remove(farthest);
        }
    }
}
