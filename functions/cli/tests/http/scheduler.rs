//! The timer: who claims a due source, and what happens when a server dies with it.

use std::collections::HashSet;
use std::thread;

use codewake_contracts::RepoId;
use codewake_store::{Owner, Source, SyncState, SyncStatus};
use codewake_tests::Behaviour;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::client::{eventually, text};
use crate::site::Site;

on_both_back_ends!(
    a_due_source_is_synced_and_scheduled_an_hour_on,
    two_schedulers_claim_each_of_a_thousand_sources_once,
    #[ignore = "needs a minute on the shared back end, for the dead server's lease to run out"]
    a_restarted_server_finishes_the_sync_that_it_was_killed_in,
    #[ignore = "needs minutes, for the dead server's work to count as overdue"]
    a_killed_server_strands_none_of_a_thousand_sources,
);

const SOURCES: usize = 1000;

fn register_due(site: &Site, url: &str) -> Vec<RepoId> {
    let register = |number| {
        let id = RepoId::new(format!("due-{number}"));
        let mut source = Source::new(id.clone(), url, Owner::Public);
        source.docs_only = true;
        source.next_sync_at = Some(Timestamp::now() - SignedDuration::from_mins(1));

        site.store().repo(&id).register(source).unwrap().repo_id
    };
    (0..SOURCES).map(register).collect()
}

fn a_due_source_is_synced_and_scheduled_an_hour_on(site: Site) {
    let site = site.with("CODEWAKE_TICK_SECONDS", "1");
    let (repo, url) = site.publish("acme/docs", &[("README.md", "# Docs")]);
    let (_server, client) = site.start();
    let library = client.import(&url, json!({}));

    repo.write("new.md", "# New").commit("Add");
    let stored = site.only_repo();
    stored
        .update_source(|source| source.next_sync_at = Some(Timestamp::now()))
        .unwrap();
    eventually(|| (client.files(&library).len() == 2).then_some(()));

    let finished: Timestamp = text(&client.settled(&library)["finished_at"])
        .parse()
        .unwrap();
    let next: Timestamp = text(&client.read(&library)["next_sync_at"])
        .parse()
        .unwrap();
    assert!((48..=72).contains(&next.duration_since(finished).as_mins()));
}

fn two_schedulers_claim_each_of_a_thousand_sources_once(site: Site) {
    let ids = register_due(&site, &site.git.origin());
    let now = Timestamp::now();

    let ticks = thread::scope(|scope| {
        let ticking = [(); 2].map(|()| scope.spawn(|| site.store().tick(now).unwrap()));
        ticking.map(|tick| tick.join().unwrap())
    });

    let claimed: Vec<_> = ticks
        .iter()
        .flat_map(|tick| &tick.claimed)
        .map(|(id, _)| id)
        .collect();
    assert_eq!(claimed.len(), SOURCES);
    assert_eq!(HashSet::<_>::from_iter(claimed), ids.iter().collect());
    assert_eq!(site.store().tick(now).unwrap().claimed, []);
}

fn a_restarted_server_finishes_the_sync_that_it_was_killed_in(site: Site) {
    let site = site.with("CODEWAKE_TICK_SECONDS", "86400");
    let (_repo, url) = site.publish("acme/docs", &[("README.md", "# Docs")]);
    let (server, key) = (site.serve(), site.key("acme"));
    let client = server.client(&key);

    site.git.behave(Behaviour::Silent);
    let library =
        client.create(json!({ "name": "Docs", "source": { "kind": "public", "url": url } }));
    eventually(|| (client.read(&library)["sync_status"] == "running").then_some(()));
    drop(server);

    site.git.behave(Behaviour::Open);
    let server = site.serve();
    assert_eq!(server.client(&key).settled(&library)["state"], "done");
}

fn a_killed_server_strands_none_of_a_thousand_sources(site: Site) {
    let site = site
        .with("CODEWAKE_TICK_SECONDS", "1")
        .with("CODEWAKE_GIT_TIMEOUT_SECONDS", "600");
    let (_repo, url) = site.publish("acme/docs", &[("README.md", "# Docs")]);
    let count = |status| {
        site.store()
            .sources()
            .unwrap()
            .iter()
            .filter(|source| source.status() == status)
            .count()
    };

    // The first server hangs on the host with leases in hand, and dies with a long queue.
    site.git.behave(Behaviour::Silent);
    let doomed = site.serve();
    let ids = thread::scope(|scope| {
        let registering = scope.spawn(|| register_due(&site, &url));
        eventually(|| (count(SyncStatus::Running) >= 4).then_some(()));
        registering.join().unwrap()
    });
    site.git.behave(Behaviour::Open);
    let _survivor = site.serve();

    drop(doomed);
    eventually(|| {
        thread::sleep(std::time::Duration::from_secs(2));
        site.store()
            .sources()
            .unwrap()
            .iter()
            .all(|source| source.head.is_some() && source.status() == SyncStatus::Idle)
            .then_some(())
    });

    for id in ids {
        let states: Vec<_> = site
            .store()
            .repo(&id)
            .syncs()
            .unwrap()
            .iter()
            .map(|sync| sync.state)
            .collect();
        assert_eq!(states, [SyncState::Done], "{id}");
    }
}
