//! The timer and the direct invoke, which both go through `sync.requested`.

use codewake_contracts::{RunStatus, Stream};
use codewake_git::HostPolicy;
use codewake_store::{History, Owner, SyncState};
use codewake_sync::Registration;
use codewake_tests::{Behaviour, GitServer};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::{World, project};

/// Ticks as if `minutes` had passed, and returns how many sources were claimed.
fn tick_after(world: &World, minutes: i64) -> usize {
    world.tap.events.lock().unwrap().clear();
    let now = Timestamp::now() + SignedDuration::from_mins(minutes);
    world.backend.store().tick(now).unwrap().claimed.len()
}

#[test]
fn the_timer_syncs_a_source_about_hourly_and_sooner_after_an_outage() {
    let (checkout, server) = (project(), GitServer::start());
    let world = World::embedded(&server.serve("o/r", checkout.path()), Owner::Public);
    world.sync();
    let commit = checkout.write("b.go", "package a\n").commit("Later");

    assert_eq!(
        [45, 75, 75].map(|minutes| tick_after(&world, minutes)),
        [0, 1, 0]
    );
    server.behave(Behaviour::Status(503));
    world.deliver();

    assert_eq!([5, 15].map(|minutes| tick_after(&world, minutes)), [0, 1]);
    server.behave(Behaviour::Open);
    world.deliver();
    assert_eq!(world.source().head.unwrap().commit_sha, commit);
}

#[test]
fn the_timer_publishes_again_only_what_was_lost() {
    for (lost, files, commits) in [(Stream::FilesChanged, 4, 0), (Stream::CommitsChanged, 0, 3)] {
        let checkout = project();
        let world = World::local(&checkout);
        *world.tap.losing.lock().unwrap() = vec![lost];
        let stalled = world.attempt();
        assert_eq!(stalled.state, SyncState::Running);

        world.tap.losing.lock().unwrap().clear();
        tick_after(&world, 5);
        world.deliver();
        assert_eq!(
            (world.files().len(), world.commits().len()),
            (files, commits)
        );
        assert_eq!(
            world.record(&stalled.token).run.unwrap().status,
            RunStatus::Complete
        );
    }
}

#[test]
fn a_direct_invoke_registers_a_url_and_syncs_it() {
    let (checkout, server) = (project(), GitServer::start());
    let url = server.serve("o/r", checkout.path());
    let world = World::shared(&url);
    let store = world.backend.store();
    let submit = |payload| {
        let registration: Registration = serde_json::from_value(payload).unwrap();
        registration.submit_within(store, &HostPolicy::parse(&server.host()))
    };

    for payload in [
        json!({"url": checkout.path()}),
        json!({"url": url.replace("://", "://token@")}),
        json!({"url": url, "history": "some"}),
    ] {
        assert!(submit(payload).is_err());
    }
    assert_eq!(store.sources().unwrap().len(), 1);

    let first = submit(json!({"url": url, "history": 2})).unwrap();
    world.deliver();
    let repo = store.repo(&first.repo_id);
    assert_eq!(
        repo.sync(&first.token)
            .unwrap()
            .unwrap()
            .run
            .unwrap()
            .commits_analyzed,
        2
    );

    let again = submit(json!({"url": format!("{url}.git/")})).unwrap();
    assert_eq!(again.repo_id, first.repo_id);
    assert_eq!(repo.source().unwrap().unwrap().history, History::Last(2));
}
