//! Who gets to sync a source, and when: triggers, leases and the timer.

use std::collections::BTreeSet;
use std::thread;

use codewake_contracts::{RepoId, TraceId};
use codewake_delivery::Until;
use codewake_ports::Collection;
use codewake_store::{
    Acquired, Failure, LEASE_DURATION, Lease, Owner, PATIENCE, RepoStore, Requested, Source,
    SyncState, SyncStatus, Tip, Tree,
};
use jiff::{SignedDuration, Timestamp};

use crate::home::{Home, repo_id};
use crate::project::{rearrange, small_project};

fn registered(home: &Home) -> RepoStore {
    let repo = home.open().store().repo(&"example.com/shop".into());
    repo.register(Source::new(
        repo.id().clone(),
        "https://example.com/shop",
        Owner::Public,
    ))
    .unwrap();
    repo
}

fn request(repo: &RepoStore, per_hour: usize, now: Timestamp) -> TraceId {
    match repo.request_sync(per_hour, now).unwrap() {
        Requested::Queued(token) => token,
        refused => panic!("{refused:?}"),
    }
}

fn lease(repo: &RepoStore, token: &TraceId, now: Timestamp) -> Lease {
    match repo.acquire(token, now).unwrap() {
        Acquired::Lease(lease) => *lease,
        refused => panic!("{refused:?}"),
    }
}

fn empty_tree() -> Tree {
    Tree {
        tip: Tip {
            commit_sha: "abc123".into(),
            boundary: Vec::new(),
        },
        git_ref: "main".to_owned(),
        files: Vec::new(),
        commits: Vec::new(),
        diagnostics: Vec::new(),
    }
}

#[test]
fn manual_triggers_are_refused_in_flight_and_past_the_limit() {
    let home = Home::new();
    let repo = registered(&home);
    let per_hour = 2;
    let start = Timestamp::now();
    let minute = |count| start + SignedDuration::from_mins(count);

    for now in [minute(0), minute(10)] {
        let token = request(&repo, per_hour, now);
        assert_eq!(
            repo.request_sync(per_hour, now).unwrap(),
            Requested::InFlight(token.clone())
        );

        let failure = Failure {
            message: "unreachable".to_owned(),
            bad_input: false,
        };
        repo.fail_sync(&token, &failure).unwrap();
    }

    let retry_after = SignedDuration::from_mins(40);
    assert_eq!(
        repo.request_sync(per_hour, minute(20)).unwrap(),
        Requested::Limited { retry_after }
    );
    request(&repo, per_hour, minute(60));
}

#[test]
fn a_sync_is_queued_for_all_before_its_asker_has_recorded_it() {
    let home = Home::new();
    let (repo, now) = (registered(&home), Timestamp::now());
    let token = request(&repo, 5, now);
    let records = &repo.ports().records;
    records.delete(Collection("syncs"), token.as_str()).unwrap();
    assert_eq!(
        repo.request_sync(5, now).unwrap(),
        Requested::InFlight(token.clone())
    );

    for sync in [
        repo.sync(&token),
        repo.latest_sync(&repo.source().unwrap().unwrap()),
        home.open().store().find_sync(&token, &[repo.id().clone()]),
    ] {
        assert_eq!(sync.unwrap().unwrap().state, SyncState::Queued);
    }
    assert_eq!(repo.sync(&TraceId::random()).unwrap(), None);
}

#[test]
fn a_push_during_a_sync_waits_for_it_and_is_not_lost() {
    let home = Home::new();
    let (repo, now) = (registered(&home), Timestamp::now());

    let first = lease(&repo, &repo.queue_sync(now).unwrap(), now);
    let second = repo.queue_sync(now).unwrap();
    assert_ne!(second, first.token);
    assert_eq!(
        repo.queue_sync(now).unwrap(),
        second,
        "pushes that wait together share a sync"
    );
    assert!(matches!(
        repo.acquire(&second, now).unwrap(),
        Acquired::Busy
    ));

    repo.open_run(&first, empty_tree()).unwrap();
    repo.release(&first).unwrap();
    repo.open_run(&lease(&repo, &second, now), empty_tree())
        .unwrap();

    assert_eq!(
        repo.sync(&first.token).unwrap().unwrap().state,
        SyncState::Superseded
    );
    assert_eq!(repo.source().unwrap().unwrap().in_flight(), Some(&second));
}

#[test]
fn an_expired_lease_is_taken_over_and_its_holder_can_do_nothing() {
    let home = Home::new();
    let (repo, now) = (registered(&home), Timestamp::now());
    let token = repo.queue_sync(now).unwrap();

    let stalled = lease(&repo, &token, now);
    let successor = lease(&repo, &token, now + LEASE_DURATION);

    assert!(!repo.renew(&stalled, now).unwrap());
    assert!(repo.open_run(&stalled, empty_tree()).is_err());
    repo.release(&stalled).unwrap();
    assert!(repo.renew(&successor, now + LEASE_DURATION).unwrap());
}

#[test]
fn two_timers_claim_each_due_source_once() {
    let home = Home::new();
    let (backend, now) = (home.open(), Timestamp::now());

    for number in 0..60 {
        let id = RepoId::from(format!("example.com/{number}"));
        let mut source = Source::new(id.clone(), "", Owner::Public);
        source.next_sync_at = Some(now + SignedDuration::from_secs(number - 49));
        backend.store().repo(&id).register(source).unwrap();
    }

    let claimed = thread::scope(|scope| {
        let tick = || home.open().store().tick(now).unwrap().claimed;
        [scope.spawn(tick), scope.spawn(tick)]
            .map(|timer| timer.join().unwrap())
            .concat()
    });

    let sources: BTreeSet<_> = claimed.iter().map(|(repo, _)| repo).collect();
    assert_eq!((claimed.len(), sources.len()), (50, 50));
}

#[test]
fn the_timer_revives_a_sync_whose_request_was_lost_then_waits_an_hour() {
    let checkout = small_project();
    let home = Home::of(&checkout);
    rearrange(&checkout);

    // This handle's bus is dropped with the request on it.
    let now = Timestamp::now();
    let token = home.repo(&checkout).queue_sync(now).unwrap();

    let server = home.open();
    let repo = server.store().repo(&repo_id(&checkout));
    for (time, state) in [
        (now, SyncState::Queued),
        (now + PATIENCE * 2, SyncState::Done),
    ] {
        server.store().tick(time).unwrap();
        server.delivery().unwrap().run(Until::Idle).unwrap();
        assert_eq!(repo.sync(&token).unwrap().unwrap().state, state);
    }

    let source = repo.source().unwrap().unwrap();
    let finished_at = repo.sync(&token).unwrap().unwrap().finished_at.unwrap();
    let wait = finished_at.duration_until(source.next_sync_at.unwrap());
    assert_eq!(source.status(), SyncStatus::Idle);
    assert!((48..=72).contains(&wait.as_mins()), "{wait}");
}
