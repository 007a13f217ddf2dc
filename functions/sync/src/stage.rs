//! Answers `sync.requested`: takes the source's lease, does the sync, and says how it ended.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use codewake_contracts::events::SyncRequested;
use codewake_contracts::{Event, StageName, TraceId, is_markdown};
use codewake_git::{Credentials, Entry, GitError, HostPolicy, LocalMirror, RemoteUrl, Repository};
use codewake_ports::{Context, Error, Outcome, Result, Stage, with_chore};
use codewake_store::{
    Acquired, Failure, History, LEASE_DURATION, Lease, RepoStore, RunPlan, Source,
};
use jiff::{SignedDuration, Timestamp};

use crate::access::Access;
use crate::announce::{Announcement, announce};
use crate::fetch::peek;
use crate::mend::{fetch_and_mend, may_be_damage};
use crate::survey::{has_gained_content, survey};

/// How soon the timer tries again after a remote was out of reach.
const RETRY_AFTER: SignedDuration = SignedDuration::from_mins(10);

pub struct SyncStage {
    access: Access,
    skips_history: bool,
}

impl SyncStage {
    /// Reads the hosts, tokens and limits that the environment sets.
    pub fn from_env() -> Result<Self> {
        Ok(Self {
            access: Access::from_env()?,
            skips_history: false,
        })
    }

    /// Lets it sync private sources.
    pub fn with_credentials(mut self, credentials: Arc<dyn Credentials>) -> Self {
        self.access.credentials = Some(credentials);
        self
    }

    /// Uses the credential that was typed in `url`, if any, for that repository alone.
    pub fn with_login(mut self, url: &RemoteUrl) -> Self {
        self.access.typed = url.login().map(|login| (url.canonical(), login.clone()));
        self
    }

    /// Announces no commits, whatever depth a source is set to.
    pub fn without_history(mut self) -> Self {
        self.skips_history = true;
        self
    }

    /// Overrides `CODEWAKE_GIT_HOSTS`.
    pub fn with_hosts(mut self, hosts: HostPolicy) -> Self {
        self.access.server.hosts = hosts;
        self
    }

    /// The bytes that its fetches have received, for a progress bar.
    pub fn received(&self) -> Arc<AtomicU64> {
        self.access.command_line.received.clone()
    }

    /// The Markdown at a source's tip right now, with nothing stored. The files can be read as long
    /// as the repository lives.
    pub fn markdown_at_tip(
        &self,
        repo: &RepoStore,
        source: &Source,
    ) -> Result<(Repository, Vec<Entry>), GitError> {
        let fetched = peek(&self.access, repo, source, LocalMirror::scratch()?)?;
        let repository = fetched.repository;

        let mut files = repository.files(repository.tree_of(&fetched.tip.commit_sha)?)?;
        files.retain(|file| is_markdown(&file.path));
        Ok((repository, files))
    }

    fn answer(&self, context: &Context, request: &SyncRequested) -> Result<Outcome> {
        let (repo, token) = (RepoStore::of(context), &request.trace_id);
        let attempt = match repo.acquire(token, Timestamp::now())? {
            Acquired::Busy => {
                return Ok(Outcome::Deferred("another sync has the lease".to_owned()));
            }
            Acquired::Finished => Ok(()),
            Acquired::Underway(plan) => resume(context, &plan),
            Acquired::Lease(mut lease) => {
                lease.span_id.clone_from(&request.span_id);
                let attempt = holding(&repo, &lease, || self.sync(context, Lease::clone(&lease)));
                if attempt.is_err() {
                    repo.surrender(&lease)?;
                }
                attempt
            }
        };

        match attempt {
            Ok(()) => {}
            // Trouble with our own stores is for the delivery loop to retry.
            Err(GitError::Port(error)) if !matches!(error, Error::Invalid(_)) => {
                return Err(error);
            }
            Err(error) => fail(&repo, token, &error)?,
        }
        Ok(Outcome::Done)
    }

    fn sync(&self, context: &Context, mut lease: Lease) -> Result<(), GitError> {
        match self.attempt(context, lease.clone()) {
            Err(error) if may_be_damage(&error, &lease.source) => {
                lease.source = RepoStore::of(context).mark()?;
                self.attempt(context, lease)
            }
            outcome => outcome,
        }
    }

    fn attempt(&self, context: &Context, mut lease: Lease) -> Result<(), GitError> {
        let repo = RepoStore::of(context).unreported();
        let Some(fetched) = fetch_and_mend(&self.access, &repo, &mut lease)? else {
            return Ok(repo.finish_unchanged(&lease)?);
        };

        let replacements = fetched.repository.replacements();
        if lease.source.replacements != replacements {
            lease.source = repo.forget_history(replacements)?;
        }
        if has_gained_content(&repo, &lease.source, &fetched)? {
            lease.source = repo.content_arrived()?;
        }
        if self.skips_history {
            lease.source.history = History::None;
        }
        if lease.source.is_current(&fetched.tip) {
            return Ok(repo.finish_unchanged(&lease)?);
        }

        let (tree, commits) = survey(&repo, &lease.source, &fetched)?;
        let (plan, files) = repo.open_run(&lease, tree)?;
        tracing::info!(
            snapshot_id = %plan.snapshot_id(),
            files = files.len(),
            commits = commits.len(),
            "opened a run"
        );

        let announcement = Announcement {
            plan: &plan,
            files: &files,
            commits: &commits,
        };
        announce(context, &fetched.repository, announcement)?;
        Ok(repo.release(&lease)?)
    }
}

impl Stage for SyncStage {
    fn name(&self) -> StageName {
        StageName::Sync
    }

    fn handle(&self, context: &Context, events: &[Event]) -> Result<Vec<Outcome>> {
        let outcomes = events.iter().map(|event| match event {
            _ if context.deadline.has_passed() => Outcome::out_of_time(),
            Event::SyncRequested(request) => {
                self.answer(context, request).unwrap_or_else(Outcome::from)
            }
            _ => Outcome::Done,
        });
        Ok(outcomes.collect())
    }

    fn abandon(&self, context: &Context, events: &[Event], reason: &str) -> Result<()> {
        let failure = Failure {
            message: reason.to_owned(),
            bad_input: false,
        };
        let mut tokens = events.iter().filter_map(Event::trace_id);
        tokens.try_for_each(|token| RepoStore::of(context).fail_sync(token, &failure))
    }
}

/// Publishes again what an open run has no receipt for.
fn resume(context: &Context, plan: &RunPlan) -> Result<(), GitError> {
    let repo = RepoStore::of(context);
    let outstanding = repo.outstanding(plan)?;
    let repository = Repository::from_mirror(&*context.ports.mirror, &context.repo)?;

    let commits = outstanding
        .commits
        .iter()
        .map(|commit| repository.commit(commit));
    let commits: Vec<_> = commits.collect::<Result<_, _>>()?;
    let announcement = Announcement {
        plan,
        files: &outstanding.files,
        commits: &commits,
    };
    announce(context, &repository, announcement)?;
    Ok(repo.settle(plan.snapshot_id())?)
}

/// Ends a sync that its source let down. The index stays as it was.
///
/// A remote's outage is left to the timer: retries in quick succession would only keep a user
/// waiting through several timeouts, and then fill the dead letters.
fn fail(repo: &RepoStore, token: &TraceId, error: &GitError) -> Result<()> {
    tracing::info!(%error, "the sync failed");
    let failure = Failure {
        message: error.to_string(),
        bad_input: !error.is_transient(),
    };
    repo.fail_sync(token, &failure)?;

    if error.is_transient() {
        let retry_at = Timestamp::now() + RETRY_AFTER;
        repo.update_source(|source| source.next_sync_at = Some(retry_at))?;
    }
    Ok(())
}

/// Runs `work` while another thread keeps the lease alive, since a clone can outlast it.
fn holding<T>(repo: &RepoStore, lease: &Lease, work: impl FnOnce() -> T) -> T {
    let renew = || {
        if let Err(error) = repo.renew(lease, Timestamp::now()) {
            tracing::warn!(%error, "cannot renew the lease");
        }
    };
    with_chore(LEASE_DURATION.unsigned_abs() / 3, renew, work)
}
