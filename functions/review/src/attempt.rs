//! One try at a review: find how the pull request stands, fetch it, compare it, and post.

use codewake_comment::findings::findings;
use codewake_git::{FetchRules, GitError, LocalMirror, Repository};
use codewake_ports::{Error, Result};
use codewake_query::{QueryError, RepoQueries};
use codewake_store::filter::Filter;
use codewake_store::{PATIENCE, PostedReview, PullRequest, RepoStore};
use codewake_tenancy::github::Session;
use jiff::Timestamp;

use crate::github::Pull;
use crate::write_up::WriteUp;

/// More would take many requests, and nobody reads them. The summary has the counts.
const MAX_FINDINGS: usize = 250;

pub(crate) struct Attempt<'a> {
    pub repo: &'a RepoStore,
    pub held: &'a PullRequest,
    pub session: Session<'a>,
    /// The library's. A document that it hides is not posted.
    pub filter: Filter,
    pub rules: &'a FetchRules,
}

impl Attempt<'_> {
    /// Returns the comparison whose analysis GitHub now shows, if any.
    pub fn run(&self, gives_up: bool) -> Result<Option<String>> {
        let pull = Pull::read(&self.session, self.held.request.number)?;
        if pull.updated_at < self.held.request.updated_at && self.may_lag() {
            return Err(lagging());
        }

        let comparison = pull.comparison();
        if !pull.is_open() || self.held.reported.as_ref() == Some(&comparison) {
            return Ok(self.held.reported.clone());
        }

        let write_up = match gives_up {
            true => WriteUp::failed(&pull, "The server failed at it, and its log has the cause."),
            false => self.analyse(&pull).or_else(|error| explain(&pull, error))?,
        };

        let now = Pull::read(&self.session, pull.number)?;
        if now.comparison() != comparison || !self.repo.renew_review(self.held)? {
            return Err(Error::Unavailable("a newer push came first".to_owned()));
        }
        pull.post(&self.session, &write_up)?;

        let posted = PostedReview {
            request: self.held.request.clone(),
            head_sha: pull.head.sha,
            base_branch: pull.base.branch,
            conclusion: write_up.conclusion.as_str().to_owned(),
            title: write_up.title,
            posted_at: Timestamp::now(),
        };
        self.repo.record_review(self.held, &posted)?;
        Ok(write_up.merge_base.and(Some(comparison)))
    }

    fn analyse(&self, pull: &Pull) -> Result<WriteUp, QueryError> {
        let git = self.fetch(pull)?;
        let base = git.resolve(&format!("refs/heads/{}", pull.base.branch))?;

        let queries = RepoQueries::new(self.repo.clone())
            .with_filter(self.filter.clone())
            .with_checkout(git);
        let report = queries.diff(Some(&format!("{base}...{}", pull.head.sha)))?;
        let findings = findings(&report.analysis, &queries, MAX_FINDINGS)?;
        Ok(WriteUp::of(pull, &report, findings))
    }

    /// A fork's commits come from the base repository, under the pull request's ref. They stay out
    /// of the mirror, where every library of the source could read them.
    fn fetch(&self, pull: &Pull) -> Result<Repository, GitError> {
        let head = format!("refs/pull/{}/head", pull.number);
        self.session.with_remote(&head, self.rules, |remote| {
            if remote.tip()?.is_none_or(|(_, tip)| tip != pull.head.sha) {
                return Err(match self.may_lag() {
                    true => lagging().into(),
                    false => Error::Failed(format!("{head} is not at {}", pull.head.sha)).into(),
                });
            }

            let directory = match self.repo.ports().mirror.open(self.repo.id())? {
                Some(mirror) => LocalMirror::scratch_over(mirror)?,
                None => LocalMirror::scratch()?,
            };
            remote.fetch(&directory)?;
            Repository::from_git_dir(directory)
        })
    }

    /// A webhook can arrive before GitHub's API and its git servers know what it tells.
    fn may_lag(&self) -> bool {
        self.held.requested_at + PATIENCE > Timestamp::now()
    }
}

fn lagging() -> Error {
    Error::Unavailable("GitHub does not show the latest push yet".to_owned())
}

/// What no retry can mend is reported to the pull request.
fn explain(pull: &Pull, error: QueryError) -> Result<WriteUp> {
    match error {
        QueryError::Store(error) | QueryError::Git(GitError::Port(error)) => Err(error),
        _ if error.kind().is_askers_fault() => Ok(WriteUp::failed(pull, &error.to_string())),
        _ => Err(Error::Failed(error.to_string())),
    }
}
