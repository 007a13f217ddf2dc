//! What a commit, a range or uncommitted work did.

use std::convert::identity;
use std::path::Path;
use std::slice;

use codewake_contracts::CommitSha;
use codewake_engine::analysis::{Evidence, Scope, Verdict, analyze};
use codewake_git::{self as git, Oid};
use codewake_replay::WorkingTree;
use codewake_store::Judged;

use crate::answer::{Commit, Report};
use crate::revision::Range;
use crate::{QueryError, RepoQueries, Result};

/// The later side of a comparison, unless that is the working tree.
struct Head {
    sha: CommitSha,
    about: Commit,
}

impl From<git::Commit> for Head {
    fn from(commit: git::Commit) -> Self {
        Self {
            about: Commit::new(&commit.author, commit.time, commit.subject()),
            sha: commit.sha,
        }
    }
}

impl RepoQueries {
    /// Where a line of the first commit stands in the second, or what took its place.
    pub fn follow_line(
        &self,
        commits: [&CommitSha; 2],
        path: &str,
        line: u32,
    ) -> Result<Option<u32>> {
        Ok(self.git()?.follow_line(commits, path, line)?)
    }

    /// The analysis of a commit: the stored one, or else one that is worked out here and now.
    pub fn show(&self, revision: &str) -> Result<Report> {
        let commit = self.resolve(revision)?;
        let stored = self.read_analyses(slice::from_ref(&commit), &self.hidden()?, identity)?;
        let Judged {
            commit,
            evidence,
            verdict,
        } = match stored.into_iter().flatten().next() {
            Some(judged) if !self.may_know_better(&judged)? => judged,
            _ => return self.show_unstored(commit),
        };

        let parent = commit.parents.first().cloned();
        let head = Head {
            about: Commit::new(&commit.author, commit.time, &commit.subject),
            sha: commit.sha,
        };
        Ok(render(&evidence, &verdict, parent, Some(head)))
    }

    /// Whether a followed checkout may have fetched what an analysis lacked, or replaced its commits.
    fn may_know_better(&self, judged: &Judged) -> Result<bool> {
        Ok(self.indexer.is_some() && (judged.commit.provisional || !self.means_the_same()?))
    }

    fn show_unstored(&self, commit: CommitSha) -> Result<Report> {
        if (self.repo().source()?).is_some_and(|source| source.docs_only) {
            return Err(self.not_analyzed(commit));
        }

        let git = self.git()?;
        let commit = git.commit(&commit)?;
        let parent = commit.parents.first().cloned();
        let evidence = if commit.shallow {
            Evidence::shallow_boundary()
        } else {
            let base = parent.as_ref().map(|parent| git.tree_of(parent));
            self.compare(base.transpose()?, &WorkingTree::clean(commit.tree))?
        };

        self.report(evidence, parent, Some(commit.into()))
    }

    /// `None` is the empty tree.
    fn compare(&self, base: Option<Oid>, files: &WorkingTree) -> Result<Evidence> {
        let evidence = self.with_cursor(|cursor| {
            cursor.advance(base)?;
            let transition = cursor.advance_to(files)?;
            Ok(Evidence::gather(cursor.engine(), &transition, Scope::Whole))
        });
        self.vouching_for_clone(evidence)
    }

    /// The net change over `BASE..HEAD` or `BASE...HEAD`, or from `BASE` or `HEAD` to the working
    /// tree. It is worked out here and now, so neither side need be indexed.
    pub fn diff(&self, range: Option<&str>) -> Result<Report> {
        let Range { base, head } = self.range(range)?;
        let git = self.git()?;
        let head = head.map(|head| git.commit(&head)).transpose()?;

        let files = match &head {
            Some(head) => WorkingTree::clean(head.tree),
            None => WorkingTree::read(git)?,
        };
        let evidence = self.compare(Some(git.tree_of(&base)?), &files)?;
        check_policy(&evidence)?;

        self.report(evidence, Some(base), head.map(Head::from))
    }

    /// The root of the working tree, which must be at `commit` if one is given.
    pub fn checkout_at(&self, commit: Option<&CommitSha>) -> Result<&Path> {
        let git = self.git()?;
        let refusal = match commit {
            _ if !git.root().join(".git").exists() => {
                "tests run in a checkout, and this repository has none here".to_owned()
            }
            Some(commit) if *commit != git.head()? => format!(
                "tests run on the working tree; check out {} first",
                commit.short()
            ),
            _ => return Ok(git.root()),
        };
        Err(QueryError::Invalid(refusal))
    }

    fn report(
        &self,
        evidence: Evidence,
        base: Option<CommitSha>,
        head: Option<Head>,
    ) -> Result<Report> {
        let evidence = self.hidden()?.withhold(evidence);
        Ok(render(&evidence, &analyze(&evidence), base, head))
    }
}

/// A mistake in the policy is the asker's to mend, so it is an error and not a finding.
pub(crate) fn check_policy(evidence: &Evidence) -> Result<()> {
    match evidence.policy_mistake() {
        Some(mistake) => Err(QueryError::Invalid(mistake.to_owned())),
        None => Ok(()),
    }
}

fn render(
    evidence: &Evidence,
    verdict: &Verdict,
    base: Option<CommitSha>,
    head: Option<Head>,
) -> Report {
    let (commit_sha, commit) = head.map(|head| (head.sha, head.about)).unzip();
    Report {
        analysis: verdict.render(evidence, commit_sha, base),
        shallow_boundary: verdict.shallow_boundary,
        commit,
        uses_elsewhere: None,
        churn: None,
    }
}
