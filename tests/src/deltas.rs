//! The check that a commit's stored delta, applied to its parent's graph, gives a cold build.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use anyhow::{Context, Result, bail, ensure};
use codewake_contracts::CommitSha;
use codewake_contracts::delta::Delta;
use codewake_contracts::graph::{Edge, Node, Row};
use codewake_engine::graph::rows;
use codewake_git::{Commit, Repository};
use codewake_replay::Cursor;
use codewake_store::RepoStore;
use rayon::prelude::*;

/// Commits that one thread checks in a row. Most are the parent of the next, which saves a build.
const STRETCH: usize = 32;

/// Checks every commit that the indexed repository's head reaches, and returns how many that is.
pub fn check_deltas(repo: &RepoStore) -> Result<usize> {
    let head = repo.head()?.context("the repository is not indexed")?;
    let repository = Repository::from_mirror(&*repo.ports().mirror, repo.id())?;

    let mut commits = repository.history(&head.commit_sha, None)?;
    commits.retain(|commit| !commit.shallow);

    commits
        .par_chunks(STRETCH)
        .try_for_each(|stretch| check_stretch(repo, &repository, stretch))?;
    Ok(commits.len())
}

fn check_stretch(repo: &RepoStore, repository: &Repository, commits: &[Commit]) -> Result<()> {
    let mut last: Option<(&CommitSha, Shape)> = None;

    for commit in commits {
        let mut shape = match (commit.parents.first(), last) {
            (None, _) => Shape::default(),
            (Some(parent), Some((sha, shape))) if sha == parent => shape,
            (Some(parent), _) => Shape::cold(repository, parent)?,
        };
        let cold = Shape::cold(repository, &commit.sha)?;

        let delta = repo.delta(&commit.sha)?;
        (delta.context("it has no delta"))
            .and_then(|delta| shape.apply(delta))
            .and_then(|()| shape.expect(&cold))
            .with_context(|| format!("commit {} ({})", commit.sha, commit.subject()))?;

        last = Some((&commit.sha, cold));
    }
    Ok(())
}

/// A graph, positions aside.
#[derive(Default)]
struct Shape {
    nodes: BTreeMap<String, Node>,
    edges: BTreeSet<Edge>,
}

impl Shape {
    /// Built by a new engine, from newly parsed files.
    fn cold(repository: &Repository, commit: &CommitSha) -> Result<Self> {
        let mut cursor = Cursor::new(repository.clone());
        cursor.advance(repository.tree_of(commit)?)?;

        let mut shape = Self::default();
        for row in rows(cursor.engine().graph()) {
            match row {
                Row::Node(node) => ensure!(shape.set(node).is_none(), "two nodes share an id"),
                Row::Edge(edge) => ensure!(shape.edges.insert(edge), "an edge is there twice"),
            }
        }
        Ok(shape)
    }

    fn set(&mut self, node: Node) -> Option<Node> {
        let node = Node {
            start_line: None,
            end_line: None,
            ..node
        };
        self.nodes.insert(node.id.clone(), node)
    }

    fn apply(&mut self, Delta { nodes, edges, .. }: Delta) -> Result<()> {
        for Node { id, .. } in nodes.removed {
            ensure!(
                self.nodes.remove(&id).is_some(),
                "the removed {id} was not there"
            );
        }
        for node in nodes.added {
            let id = node.id.clone();
            ensure!(self.set(node).is_none(), "the added {id} was there before");
        }
        for node in nodes.modified {
            let id = node.id.clone();
            ensure!(self.set(node).is_some(), "the modified {id} was not there");
        }

        for edge in edges.removed {
            ensure!(
                self.edges.remove(&edge),
                "the removed {edge:?} was not there"
            );
        }
        for edge in edges.added {
            ensure!(
                self.edges.insert(edge.clone()),
                "the added {edge:?} was there before"
            );
        }
        Ok(())
    }

    fn expect(&self, cold: &Self) -> Result<()> {
        let mut differences = Vec::new();

        for (side, own, other) in [("parent + delta", self, cold), ("cold build", cold, self)] {
            let nodes = own
                .nodes
                .values()
                .filter(|node| other.nodes.get(&node.id) != Some(node));
            let edges = own.edges.difference(&other.edges);

            let only = nodes
                .map(|node| node as &dyn Debug)
                .chain(edges.map(|edge| edge as _));
            differences.extend(
                only.take(10)
                    .map(|item| format!("only in the {side}: {item:?}")),
            );
        }

        if !differences.is_empty() {
            bail!("the graphs differ\n{}", differences.join("\n"));
        }
        Ok(())
    }
}
