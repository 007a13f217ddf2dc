//! Commits, and the order in which a history is walked.

use std::collections::BinaryHeap;

use codewake_contracts::{CommitSha, Diagnostic};
use git2::Oid;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mirror::BareDir;
use crate::repository::{lacking, sha};
use crate::{Repository, Result};

/// A commit's metadata.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub sha: CommitSha,
    /// The first parent first. Empty for a root, and at a shallow boundary.
    pub parents: Vec<CommitSha>,
    pub tree: Oid,
    pub author: String,
    /// The author's date, in seconds since 1970.
    pub time: i64,
    pub message: String,
    /// It has parents that this clone lacks, so what it changed is unknown.
    pub shallow: bool,
}

impl Commit {
    /// Tells the user of a [shallow](Self::shallow) commit why history ends there.
    pub fn boundary_diagnostic(&self) -> Diagnostic {
        let message = format!(
            "this shallow clone ends at {}, so what that commit changed is unknown; run `git fetch \
             --unshallow` for the rest",
            self.sha.short()
        );
        Diagnostic::info("shallow_boundary", message)
    }

    /// The first line of the message.
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl Repository {
    pub fn commit(&self, commit: &CommitSha) -> Result<Commit> {
        self.commit_by_id(self.commit_id(commit)?)
            .map(|visited| visited.commit)
    }

    pub fn tree_of(&self, commit: &CommitSha) -> Result<Oid> {
        let id = self.grafts().stand_in(self.commit_id(commit)?);
        Ok(self
            .git()
            .find_commit(id)
            .map_err(|error| lacking(id, error))?
            .tree_id())
    }

    /// The commits at which a shallow clone is cut off, sorted.
    pub fn shallow_boundary(&self) -> Result<Vec<CommitSha>> {
        let boundary = BareDir::at(self.git().commondir()).shallow()?;
        Ok(boundary.into_iter().map(CommitSha::from).collect())
    }

    /// The history of `tip`, parents before children: all of it, or the newest `limit` commits.
    ///
    /// A side branch directly follows the commit that it forked from, where its merges allow,
    /// so that an engine which takes this order moves as little as it can.
    pub fn history(&self, tip: &CommitSha, limit: Option<usize>) -> Result<Vec<Commit>> {
        let tip = self.commit_id(tip)?;
        let mut seen = FxHashSet::from_iter([tip]);
        let mut unread = vec![tip];
        let mut frontier = BinaryHeap::new();
        let mut waiting = FxHashMap::default();
        let mut commits = Vec::new();

        while commits.len() < limit.unwrap_or(usize::MAX) {
            for id in unread.drain(..) {
                let visited = self.commit_by_id(id)?;
                frontier.push((visited.committed, id));
                waiting.insert(id, visited);
            }

            let newest = frontier.pop().and_then(|(_, id)| waiting.remove(&id));
            let Some(visited) = newest else { break };
            for parent in visited.parents {
                if seen.insert(parent) {
                    unread.push(parent);
                }
            }
            commits.push(visited.commit);
        }
        Ok(parents_first(commits))
    }

    /// The commits that `head` has and `base` lacks, parents before children.
    pub fn commits_between(&self, base: &CommitSha, head: &CommitSha) -> Result<Vec<Commit>> {
        let (base, head) = (self.commit_id(base)?, self.commit_id(head)?);
        let ids: Vec<Oid> = if self.grafts().is_empty() {
            let git = self.git();
            let mut walk = git.revwalk()?;
            walk.push(head).map_err(|error| lacking(head, error))?;
            walk.hide(base).map_err(|error| lacking(base, error))?;
            walk.collect::<Result<_, _>>()?
        } else {
            // Git's own complaint would not tell a commit that is gone from any other failure.
            self.commit_by_id(base)?;
            self.ask_git(&["rev-list", &format!("{base}..{head}"), "--"])?
        };

        let commits = ids.into_iter().map(|id| Ok(self.commit_by_id(id)?.commit));
        commits.collect::<Result<_>>().map(parents_first)
    }

    fn commit_by_id(&self, id: Oid) -> Result<Visited> {
        let git = self.git();
        let commit = git.find_commit(self.grafts().stand_in(id));
        let commit = commit.map_err(|error| lacking(id, error))?;
        let parents = commit.parent_ids().filter(|_| !self.grafts().cuts_at(id));
        let parents: Vec<Oid> = parents.collect();
        let author = commit.author();

        Ok(Visited {
            commit: Commit {
                sha: sha(id),
                parents: parents.iter().copied().map(sha).collect(),
                tree: commit.tree_id(),
                author: String::from_utf8_lossy(author.name_bytes()).into_owned(),
                time: author.when().seconds(),
                message: String::from_utf8_lossy(commit.message_bytes())
                    .trim_end()
                    .to_owned(),
                // libgit2 hides the parents of a shallow boundary; the header still has them.
                shallow: parents.is_empty() && commit.header_field_bytes("parent").is_ok(),
            },
            committed: commit.time().seconds(),
            parents,
        })
    }
}

/// A commit, with what a walk needs to go on from it.
struct Visited {
    commit: Commit,
    /// The committer's date, by which a walk takes the newest first.
    committed: i64,
    parents: Vec<Oid>,
}

/// Sorts topologically, depth first, and at each fork takes the shorter line first.
fn parents_first(commits: Vec<Commit>) -> Vec<Commit> {
    let index: FxHashMap<&CommitSha, usize> = commits
        .iter()
        .enumerate()
        .map(|(at, commit)| (&commit.sha, at))
        .collect();

    let mut children = vec![Vec::new(); commits.len()];
    let mut first_parent = vec![None; commits.len()];
    let mut blockers = vec![0_usize; commits.len()];
    for (child, commit) in commits.iter().enumerate() {
        first_parent[child] = commit
            .parents
            .first()
            .and_then(|parent| index.get(parent).copied());
        for &parent in commit.parents.iter().filter_map(|parent| index.get(parent)) {
            children[parent].push(child);
            blockers[child] += 1;
        }
    }

    // Any topological order serves to weigh the lines; the weights then give the one to walk.
    let mut weights = vec![1_usize; commits.len()];
    for &commit in depth_first(&children, blockers.clone()).iter().rev() {
        if let Some(parent) = first_parent[commit] {
            weights[parent] += weights[commit];
        }
    }
    for siblings in &mut children {
        siblings.sort_by_key(|&child| std::cmp::Reverse(weights[child]));
    }

    let mut commits: Vec<_> = commits.into_iter().map(Some).collect();
    let order = depth_first(&children, blockers);
    order
        .into_iter()
        .filter_map(|at| commits[at].take())
        .collect()
}

/// Kahn's algorithm on a stack: of a commit's children, the last listed goes first.
fn depth_first(children: &[Vec<usize>], mut blockers: Vec<usize>) -> Vec<usize> {
    let mut ready: Vec<usize> = (0..children.len())
        .filter(|&at| blockers[at] == 0)
        .collect();
    let mut order = Vec::with_capacity(children.len());

    while let Some(commit) = ready.pop() {
        order.push(commit);
        for &child in &children[commit] {
            blockers[child] -= 1;
            if blockers[child] == 0 {
                ready.push(child);
            }
        }
    }
    order
}
