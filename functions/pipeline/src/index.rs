//! Indexing one repository for someone who waits for the result.

use std::sync::atomic::AtomicU64;

use codewake_contracts::{Run, TraceId};
use codewake_delivery::{Delivery, Until};
use codewake_git::Location;
use codewake_ports::{Error, Result};
use codewake_store::filter::FilterEdit;
use codewake_store::{History, Owner, RepoStore, Source, SyncRecord, SyncState};
use jiff::Timestamp;

use crate::Backend;
use crate::progress::{Observer, Phase, observing, record, wait_for};

/// How often a sync may fall idle unfinished, or be taken over, before giving up. Neither happens in a sound run.
const MAX_ROUNDS: usize = 50;

#[derive(Clone, Debug)]
pub struct Request {
    pub location: Location,
    /// `None` follows `HEAD`.
    pub git_ref: Option<String>,
    pub history: History,
    pub docs_only: bool,
    /// Reads all that is stored of the repository, and rebuilds what is damaged.
    pub verify: bool,
    /// What changes in the filter that the repository was last indexed with.
    pub filter: FilterEdit,
}

impl Request {
    /// The whole history of `HEAD`.
    pub fn new(location: Location) -> Self {
        Self {
            location,
            git_ref: None,
            history: History::All,
            docs_only: false,
            verify: false,
            filter: FilterEdit::default(),
        }
    }

    fn apply(&self, source: &mut Source) {
        source.location = self.location.to_string();
        source.git_ref.clone_from(&self.git_ref);
        source.history = self.history;
        source.docs_only = self.docs_only;
        self.filter.apply(&mut source.filter);
    }
}

impl Backend {
    /// Syncs a repository and waits until its last commit is analysed.
    ///
    /// [`Error::Invalid`] blames the request: its location, ref or credentials.
    pub fn index(&self, request: &Request) -> Result<Run> {
        self.run(request, None)
    }

    /// The same, telling `observer` several times a second how far it has come.
    pub fn index_observed(
        &self,
        request: &Request,
        observer: impl Fn(Phase) + Sync,
    ) -> Result<Run> {
        self.run(request, Some(&observer))
    }

    /// Makes a snapshot of a local repository's tip, and leaves its history for
    /// [`analyse`](Self::analyse). A registered source keeps its settings.
    pub fn index_tip(&self, location: &Location, observer: impl Fn(Phase) + Sync) -> Result<()> {
        let repo = self.store().repo(&location.repo_id());
        let stale = repo.head()?.map(|head| head.snapshot_id);
        let _lock = self.lock(repo.id(), || observer(Phase::Locked))?;
        // Whoever had the lock may have done just this.
        if repo.head()?.map(|head| head.snapshot_id) != stale {
            return Ok(());
        }

        let is_new = repo.source()?.is_none();
        if is_new {
            configure(&repo, &Request::new(location.clone()))?;
        }
        let delivery = self.local_delivery(self.sync_stage()?.without_history());
        let work = || sync(&repo, delivery.as_ref(), RepoStore::queue_sync);
        let result = observing(&repo, &AtomicU64::default(), &observer, work);

        if is_new && let Err(Error::Invalid(_)) = result {
            withdraw(&repo, None)?;
        }
        result.map(drop)
    }

    /// Syncs a registered source with the settings that it has.
    pub fn refresh(&self, repo: &RepoStore) -> Result<Run> {
        let _lock = self.lock(repo.id(), || ())?;
        let delivery = self.local_delivery(self.sync_stage()?);
        sync(repo, delivery.as_ref(), RepoStore::queue_sync)
    }

    fn run(&self, request: &Request, observer: Option<Observer<'_>>) -> Result<Run> {
        if self.is_shared() && request.location.path().is_some() {
            return Err(Error::Invalid(format!(
                "{} is a local path, which the shared back end cannot reach; give the repository's URL",
                request.location
            )));
        }

        let repo = self.store().repo(&request.location.repo_id());
        let _lock = self.lock(repo.id(), || {
            observer.into_iter().for_each(|tell| tell(Phase::Locked))
        })?;

        let mut stage = self.sync_stage()?;
        if let Some(url) = request.location.url() {
            stage = stage.with_login(url);
        }
        let received = stage.received();
        let delivery = self.local_delivery(stage);

        if request.verify {
            self.ports().records.verify()?;
        }
        let before = configure(&repo, request)?;
        if request.verify {
            repo.mark()?;
        }
        let work = || sync(&repo, delivery.as_ref(), RepoStore::queue_sync);
        let result = match observer {
            Some(observer) => observing(&repo, &received, observer, work),
            None => work(),
        };

        if let Err(Error::Invalid(_)) = result {
            withdraw(&repo, before)?;
        }
        if request.verify && result.is_ok() {
            self.verify_irreplaceable()?;
        }
        result
    }
}

/// Gives the source the request's settings, and returns it as it was.
fn configure(repo: &RepoStore, request: &Request) -> Result<Option<Source>> {
    let before = repo.source()?;
    if before.is_none() {
        let mut source = Source::new(repo.id().clone(), "", Owner::CommandLine);
        request.apply(&mut source);
        repo.register(source)?;
    }

    repo.update_source(|source| request.apply(source))?;
    Ok(before)
}

/// A mistyped URL or ref leaves no source behind, and does not spoil the settings of one that works.
fn withdraw(repo: &RepoStore, before: Option<Source>) -> Result<()> {
    let Some(before) = before else {
        let is_unused = repo
            .source()?
            .is_some_and(|source| source.head.is_none() && source.in_flight().is_none());
        return if is_unused { repo.forget() } else { Ok(()) };
    };

    repo.update_source(|source| {
        source.location.clone_from(&before.location);
        source.git_ref.clone_from(&before.git_ref);
        source.filter.clone_from(&before.filter);
        (source.history, source.docs_only) = (before.history, before.docs_only);
    })
}

/// Without a `delivery`, the stages run elsewhere.
pub(crate) fn sync(
    repo: &RepoStore,
    delivery: Option<&Delivery>,
    queue: impl FnOnce(&RepoStore, Timestamp) -> Result<TraceId>,
) -> Result<Run> {
    // The caller has the repository's lock, so whoever left a lease is dead.
    if delivery.is_some() {
        repo.break_lease()?;
    }
    let mut token = queue(repo, Timestamp::now())?;

    for _ in 0..MAX_ROUNDS {
        match delivery {
            Some(delivery) => drop(delivery.run(Until::Idle)?),
            None => wait_for(repo, &token)?,
        }

        match record(repo, &token)? {
            SyncRecord { run: Some(run), .. } => return Ok(run),
            SyncRecord {
                failure: Some(failure),
                ..
            } if failure.bad_input => return Err(Error::Invalid(failure.message)),
            SyncRecord {
                failure: Some(failure),
                ..
            } => return Err(Error::Failed(failure.message)),
            SyncRecord {
                state: SyncState::Superseded,
                ..
            } => token = successor(repo, &token)?,
            _ => repo.republish_requests(Timestamp::now())?,
        }
    }

    Err(Error::Failed(format!(
        "the sync of {} does not finish; see `codewake status` and `codewake dlq list`",
        repo.id()
    )))
}

/// The sync that took over from `token`. It has the same settings, since those are the source's.
fn successor(repo: &RepoStore, token: &TraceId) -> Result<TraceId> {
    match repo.source()?.and_then(|source| source.last_sync) {
        Some(last) if last != *token => Ok(last),
        _ => repo.queue_sync(Timestamp::now()),
    }
}
