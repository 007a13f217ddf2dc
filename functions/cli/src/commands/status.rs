//! `repos` and `status`: what is indexed, how fresh it is, and what failed.

use std::time::Duration;

use anyhow::Result;
use codewake_contracts::RunStatus;
use codewake_pipeline::INTERRUPTED;
use codewake_ports::Backlog;
use codewake_query::RepoQueries;
use codewake_query::answer::Status;
use codewake_store::SyncStatus;
use indicatif::HumanDuration;
use jiff::Timestamp;
use serde::Serialize;

use crate::failure::Misuse;
use crate::limit::Limit;
use crate::printout::Printout;
use crate::render::{self, short_sha};
use crate::session::Session;
use crate::text::{Text, bold, dim, green, plain, red, yellow};

const DIAGNOSTICS_SHOWN: usize = 15;

#[derive(Serialize)]
struct Health {
    #[serde(flatten)]
    repository: Option<Status>,
    /// All of them, when no one repository is meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    repositories: Vec<Status>,
    streams: Vec<Backlog>,
}

pub fn repos(session: &Session) -> Result<()> {
    let all = statuses(session)?;
    session.print(&all, |out| list(out, &all))
}

pub fn status(limit: Limit, session: &Session) -> Result<()> {
    let repository = match session.indexed_repository() {
        Ok(repository) => Some(status_of(&repository, session)?),
        Err(error) if error.is::<Misuse>() && session.repo.is_none() => {
            if let Some(checkout) = session.checkout()? {
                session.note(&format!("{} is not indexed", checkout.root().display()));
            }
            None
        }
        Err(error) => return Err(error),
    };
    let repositories = if repository.is_none() {
        statuses(session)?
    } else {
        Vec::new()
    };

    let streams = session.backend()?.ports().bus.backlog()?;
    let health = Health {
        repository,
        repositories,
        streams,
    };
    let limit = limit.resolve(session.json, DIAGNOSTICS_SHOWN);

    session.print(&health, |out| {
        match &health.repository {
            Some(status) => detail(out, status, limit),
            None => list(out, &health.repositories),
        }
        streams_in_use(out, &health.streams);
    })
}

fn statuses(session: &Session) -> Result<Vec<Status>> {
    let store = session.backend()?.store();
    let repositories = store
        .sources()?
        .into_iter()
        .map(|source| store.repo(&source.repo_id));
    let statuses = repositories.map(|repo| status_of(&RepoQueries::new(repo), session));
    statuses.collect()
}

/// The records alone cannot tell a running sync from one whose process was killed.
fn status_of(repository: &RepoQueries, session: &Session) -> Result<Status> {
    let mut status = repository.status()?;
    if session.backend()?.is_interrupted(repository.id())? {
        status.sync_status = SyncStatus::Idle;
        status.failure = Some(INTERRUPTED.to_owned());
    }
    Ok(status)
}

fn list(out: &mut Printout, all: &[Status]) {
    if all.is_empty() {
        out.line("Nothing is indexed yet. Run `codewake index PATH_OR_URL`.");
    }
    out.table(all.iter().map(|status| {
        vec![
            bold(&status.repo_id),
            yellow(short_sha(status.commit_sha.as_deref().unwrap_or_default())),
            state(status),
            dim(age(status)),
            dim(&status.location),
        ]
    }));
}

fn detail(out: &mut Printout, status: &Status, limit: usize) {
    out.heading(bold(&status.repo_id) + "  " + state(status));

    let snapshot = status
        .commit_sha
        .as_deref()
        .map(|sha| format!("{}, {}", short_sha(sha), age(status)));
    let graph = snapshot
        .is_some()
        .then(|| render::graph_size(status.node_count, status.edge_count));
    let outdated = (is_outdated(status) && status.failure.is_none()).then(|| {
        "from a backup or another version of Codewake; the next question rebuilds it".to_owned()
    });
    let history = if status.docs_only {
        "none (docs only)"
    } else {
        &status.history
    };
    let checkout = (status.moved_on_to.as_deref())
        .map(|sha| format!("at {} now; index it again to catch up", short_sha(sha)));
    let globs = |globs: &[String]| (!globs.is_empty()).then(|| globs.join("  "));

    let facts = [
        ("Location", Some(status.location.clone())),
        ("Ref", status.git_ref.clone()),
        ("Snapshot", snapshot.or(outdated)),
        ("Checkout", checkout),
        ("Graph", graph),
        ("History", Some(history.to_owned())),
        ("Include", globs(&status.include_globs)),
        ("Exclude", globs(&status.exclude_globs)),
        ("Failure", status.failure.clone()),
    ];
    out.table(
        facts
            .into_iter()
            .filter_map(|(label, fact)| Some(vec![dim(label), plain(fact?)])),
    );

    render::diagnostics(out, &status.diagnostics, limit, "--all shows them");
}

fn streams_in_use(out: &mut Printout, streams: &[Backlog]) {
    let busy: Vec<_> = streams
        .iter()
        .filter(|each| each.lag + each.pending + each.dead > 0)
        .collect();

    out.section("Streams", &busy, usize::MAX, |_, backlog| {
        let dead = format!("{} dead", backlog.dead);
        vec![
            plain(backlog.subscription.stream),
            dim(backlog.subscription.stage),
            plain(format!("{} waiting", backlog.lag)),
            plain(format!("{} pending", backlog.pending)),
            if backlog.dead > 0 {
                red(dead) + dim("  see `codewake dlq list`")
            } else {
                plain(dead)
            },
        ]
    });
}

fn state(status: &Status) -> Text {
    let degraded = status
        .last_run
        .as_ref()
        .is_some_and(|run| run.status == RunStatus::Degraded);

    match status.sync_status {
        SyncStatus::Idle if status.failure.is_some() => red("failed"),
        SyncStatus::Idle if is_outdated(status) => yellow("outdated"),
        SyncStatus::Idle if status.commit_sha.is_none() => yellow("not indexed"),
        SyncStatus::Idle if status.moved_on_to.is_some() => yellow("behind"),
        SyncStatus::Idle if degraded => yellow("degraded"),
        SyncStatus::Idle => green("indexed"),
        SyncStatus::Queued => yellow("queued"),
        SyncStatus::Running => yellow("running"),
    }
}

/// It was indexed once, and this version cannot read what that made.
fn is_outdated(status: &Status) -> bool {
    status.commit_sha.is_none() && status.indexed_at.is_some()
}

fn age(status: &Status) -> String {
    let indexed_at = status
        .indexed_at
        .as_deref()
        .and_then(|time| time.parse::<Timestamp>().ok());
    let age = indexed_at
        .map(|time| Duration::try_from(Timestamp::now().duration_since(time)).unwrap_or_default());
    age.map(|age| format!("{} ago", HumanDuration(age)))
        .unwrap_or_default()
}
