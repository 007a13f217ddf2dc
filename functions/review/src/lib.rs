//! The review stage: analyses a pull request from its merge base, and reports to GitHub.
//!
//! A request only says when to look. GitHub says how the pull request stands and what has been
//! posted, so a repeated, late or lost delivery changes nothing.

mod attempt;
mod github;
mod write_up;

use std::sync::Arc;

use codewake_contracts::{Event, StageName};
use codewake_git::FetchRules;
use codewake_ports::{Context, Error, Outcome, Result, Stage, with_chore};
use codewake_store::{LEASE_DURATION, PullRequest, RepoStore, Taken};
use codewake_tenancy::Credentials;
use jiff::{SignedDuration, Timestamp};

use self::attempt::Attempt;

/// A pull request that this many processes have died with is reported as failed.
const MAX_DEATHS: u32 = 3;

/// How long a review waits for GitHub to answer again, before its failures count as tries.
const LONGEST_OUTAGE: SignedDuration = SignedDuration::from_hours(6);

pub struct Review {
    credentials: Arc<Credentials>,
    rules: FetchRules,
}

impl Review {
    /// Fetches under the hosts and limits that the environment sets for a server.
    pub fn from_env(credentials: Arc<Credentials>) -> Result<Self> {
        Ok(Self {
            credentials,
            rules: FetchRules::server()?,
        })
    }

    /// With `gives_up`, it reports that there will be no analysis.
    fn answer(&self, repo: &RepoStore, event: &Event, gives_up: bool) -> Result<()> {
        let Event::ReviewRequested(request) = event else {
            return Ok(());
        };
        let held = match repo.take_review(request.pull_request, Timestamp::now())? {
            Taken::Held(held) => held,
            Taken::Busy => return Err(Error::Unavailable("another review is under way".into())),
            Taken::Answered => return Ok(()),
        };

        let renew = || {
            if let Err(error) = repo.renew_review(&held) {
                tracing::warn!(%error, "cannot renew the hold on a pull request");
            }
        };
        let work = || self.review(repo, &held, gives_up || held.deaths >= MAX_DEATHS);
        let reported = with_chore(LEASE_DURATION.unsigned_abs() / 3, renew, work);

        match &reported {
            Ok(reported) => repo.finish_review(&held, reported.as_deref())?,
            Err(Error::Invalid(_)) => repo.finish_review(&held, None)?,
            Err(Error::Failed(_)) if gives_up => repo.finish_review(&held, None)?,
            Err(_) => repo.release_review(&held)?,
        }
        reported.map(drop)
    }

    fn review(
        &self,
        repo: &RepoStore,
        held: &PullRequest,
        gives_up: bool,
    ) -> Result<Option<String>> {
        let request = &held.request;
        let waits_until = held.requested_at + LONGEST_OUTAGE;
        let reviewer =
            self.credentials
                .reviewer(&request.organization, &request.library, waits_until)?;
        let Some((library, session)) = reviewer else {
            return Ok(None);
        };

        let attempt = Attempt {
            repo,
            held,
            session,
            filter: library.filter,
            rules: &self.rules,
        };
        attempt.run(gives_up)
    }
}

impl Stage for Review {
    fn name(&self) -> StageName {
        StageName::Review
    }

    fn handle(&self, context: &Context, events: &[Event]) -> Result<Vec<Outcome>> {
        let repo = RepoStore::of(context);
        let answer = |event| match context.deadline.has_passed() {
            true => Outcome::out_of_time(),
            false => self.answer(&repo, event, false).into(),
        };
        Ok(events.iter().map(answer).collect())
    }

    fn abandon(&self, context: &Context, events: &[Event], _reason: &str) -> Result<()> {
        let repo = RepoStore::of(context);
        events
            .iter()
            .try_for_each(|event| self.answer(&repo, event, true))
    }
}
