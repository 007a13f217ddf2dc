//! Manual triggers, webhooks, and how many syncs run at once.

use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use codewake_tests::Behaviour;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::client::{Client, eventually, text};
use crate::github::{deliver, push};
use crate::site::Site;
use crate::steps::retry_after;

on_both_back_ends!(
    of_many_triggers_at_two_instances_one_wins,
    the_sixth_trigger_in_an_hour_is_refused_by_every_instance,
    the_hourly_limit_is_a_setting,
    a_signed_push_to_the_default_branch_queues_a_sync,
    a_push_during_a_sync_is_not_lost,
    filter_changes_during_a_sync_queue_only_one_more,
    a_library_deleted_during_its_fetch_leaves_nothing,
    private_syncs_keep_to_their_limit_and_hold_up_no_public_one,
);

const README: &[(&str, &str)] = &[("README.md", "# First")];

/// Holds the git host's authenticated requests, so that a sync stays in flight as long as a case needs.
#[derive(Default)]
struct Turnstile {
    state: Mutex<TurnstileState>,
    opened: Condvar,
}

#[derive(Default)]
struct TurnstileState {
    /// How many more requests may pass. `None` lets all through.
    passes: Option<usize>,
    waiting: usize,
}

impl Turnstile {
    fn guarding(site: &Site) -> Arc<Self> {
        let turnstile = Arc::<Self>::default();
        let guard = turnstile.clone();

        site.git.behave(Behaviour::Guarded(Arc::new(move |_| {
            let mut state = guard.state.lock().unwrap();
            state.waiting += 1;
            let mut state = guard
                .opened
                .wait_while(state, |state| state.passes == Some(0))
                .unwrap();
            state.waiting -= 1;
            state.passes = state.passes.map(|passes| passes - 1);
            true
        })));
        turnstile
    }

    fn let_pass(&self, passes: Option<usize>) {
        self.state.lock().unwrap().passes = passes;
        self.opened.notify_all();
    }

    fn await_waiting(&self, requests: usize) {
        eventually(|| (self.state.lock().unwrap().waiting >= requests).then_some(()));
    }
}

fn create_private(client: &Client, url: &str) -> String {
    client.create(
        json!({ "name": "Private", "source": { "kind": "private", "url": url, "token": "token" } }),
    )
}

fn of_many_triggers_at_two_instances_one_wins(site: Site) {
    let (_repo, url) = site.publish("acme/docs", README);
    let turnstile = Turnstile::guarding(&site);
    let (servers, key) = ([site.serve(), site.serve()], site.key("acme"));
    let clients = servers.each_ref().map(|server| server.client(&key));
    let library = create_private(&clients[0], &url);
    clients[0].settled(&library);

    turnstile.let_pass(Some(0));
    let trigger = format!("{library}/sync");
    let mut replies: Vec<_> = thread::scope(|scope| {
        let senders = clients.iter().cycle().take(16);
        let sent: Vec<_> = senders
            .map(|client| scope.spawn(|| client.send("POST", &trigger, "")))
            .collect();
        sent.into_iter()
            .map(|request| request.join().unwrap())
            .collect()
    });

    replies.sort_by_key(|reply| reply.status);
    let token = &replies[0].expect(202)["token"];
    assert!(
        replies[1..]
            .iter()
            .all(|reply| reply.expect(409)["token"] == *token)
    );

    turnstile.await_waiting(1);
    assert_eq!(clients[1].read(&library)["sync_status"], "running");
    assert_eq!(
        clients[1].read(&format!("/v1/syncs/{}", text(token)))["state"],
        "running"
    );

    turnstile.let_pass(None);
    assert_eq!(clients[1].settled(&library)["token"], *token);
    assert_eq!(clients[1].read(&format!("{library}/runs"))["total"], 2);
}

fn the_sixth_trigger_in_an_hour_is_refused_by_every_instance(site: Site) {
    let (_repo, url) = site.publish("acme/docs", README);
    let (servers, key) = ([site.serve(), site.serve()], site.key("acme"));
    let clients = servers.each_ref().map(|server| server.client(&key));
    let library = clients[0].import(&url, json!({}));

    for client in clients.iter().cycle().take(5) {
        assert_eq!(client.sync(&library)["state"], "done");
    }
    for client in &clients {
        let wait = retry_after(&client.send("POST", &format!("{library}/sync"), ""));
        assert!((1800..=3600).contains(&wait), "{wait}");
    }
}

fn the_hourly_limit_is_a_setting(site: Site) {
    let site = site.with("CODEWAKE_SYNCS_PER_HOUR", "1");
    let (_repo, url) = site.publish("acme/docs", README);
    let (server, client) = site.start();
    let library = client.import(&url, json!({}));

    client.sync(&library);
    client
        .send("POST", &format!("{library}/sync"), "")
        .expect(429);
    deliver(server.anonymous(), "push", &push(&url, "main")).expect(202);
}

fn a_signed_push_to_the_default_branch_queues_a_sync(site: Site) {
    let (repo, url) = site.publish("acme/docs", README);
    let (server, client) = site.start();
    let library = client.import(&url, json!({}));
    let send = |event, body: &str| deliver(server.anonymous(), event, body);
    repo.write("new.md", "# New").commit("Add");

    let forged = server.anonymous().with_header("X-GitHub-Event", "push");
    forged
        .send("POST", "/v1/webhooks/github", push(&url, "main"))
        .blames(401, "X-Hub-Signature-256", "missing");
    let forged = forged.with_header("X-Hub-Signature-256", &format!("sha256={}", "0".repeat(64)));
    forged
        .send("POST", "/v1/webhooks/github", push(&url, "main"))
        .blames(401, "X-Hub-Signature-256", "does not match");

    send("ping", "{}").expect(204);
    send("push", "{}").blames(422, "repository", "required");
    send("push", &push(&url, "feature")).expect(204);
    send("push", &push(&format!("{url}-other"), "main")).expect(204);
    assert_eq!(client.read(&format!("{library}/runs"))["total"], 1);

    send("push", &push(&url, "main")).expect(202);
    client.settled(&library);
    assert_eq!(client.files(&library), ["README.md", "new.md"]);

    let form: String = push(&url, "main")
        .bytes()
        .map(|byte| format!("%{byte:02X}"))
        .collect();
    send("push", &format!("payload={form}")).expect(202);
}

fn a_push_during_a_sync_is_not_lost(site: Site) {
    let (repo, url) = site.publish("acme/docs", README);
    let turnstile = Turnstile::guarding(&site);
    let (server, client) = site.start();

    // The sync lists the refs in two requests, and then waits for its pack.
    turnstile.let_pass(Some(2));
    let library = create_private(&client, &url);
    eventually(|| {
        site.git
            .take_log()
            .iter()
            .any(|request| request.command == "ls-refs")
            .then_some(())
    });
    turnstile.await_waiting(1);

    let second = repo.write("new.md", "# New").commit("Add");
    deliver(server.anonymous(), "push", &push(&url, "main")).expect(202);
    turnstile.let_pass(None);
    client.settled(&library);

    assert_eq!(client.files(&library), ["README.md", "new.md"]);
    assert_eq!(client.read(&library)["commit_sha"], second.as_str());
    assert_eq!(client.read(&format!("{library}/runs"))["total"], 2);
}

fn filter_changes_during_a_sync_queue_only_one_more(site: Site) {
    let (_repo, url) = site.publish("acme/docs", &[("0.md", "# First"), ("9.md", "# Last")]);
    let turnstile = Turnstile::guarding(&site);
    let (_server, client) = site.start();

    turnstile.let_pass(Some(0));
    let library = create_private(&client, &url);
    turnstile.await_waiting(1);
    for number in 0..10 {
        let change = json!({ "include_globs": [format!("{number}.md")] });
        client.send("PATCH", &library, change).expect(200);
    }
    turnstile.let_pass(None);
    client.settled(&library);

    assert_eq!(client.files(&library), ["9.md"]);
    assert_eq!(client.read(&format!("{library}/runs"))["total"], 2);
}

fn a_library_deleted_during_its_fetch_leaves_nothing(site: Site) {
    let (_repo, url) = site.publish("acme/docs", README);
    let turnstile = Turnstile::guarding(&site);
    let (_server, client) = site.start();

    turnstile.let_pass(Some(0));
    let library = create_private(&client, &url);
    turnstile.await_waiting(1);
    let repo = site.only_repo();
    client.send("DELETE", &library, "").expect(204);

    turnstile.let_pass(None);
    eventually(|| {
        client
            .get("/metrics")
            .text
            .lines()
            .any(|line| {
                line.starts_with(r#"codewake_stage_messages_total{stage="sync""#)
                    && line.ends_with(" 1")
            })
            .then_some(())
    });
    site.store()
        .tick(Timestamp::now() + SignedDuration::from_mins(21))
        .unwrap();

    assert_eq!(site.store().sources().unwrap(), []);
    assert!(repo.ports().objects.list("").unwrap().is_empty() && repo.syncs().unwrap().is_empty());
    assert!(repo.ports().mirror.open(repo.id()).unwrap().is_none());
}

fn private_syncs_keep_to_their_limit_and_hold_up_no_public_one(site: Site) {
    let site = site.with("CODEWAKE_MAX_CONCURRENT_PRIVATE", "2");
    let (_repo, url) = site.publish("acme/docs", README);
    let turnstile = Turnstile::guarding(&site);
    let (_server, client) = site.start();

    turnstile.let_pass(Some(0));
    let libraries: Vec<_> = (0..4).map(|_| create_private(&client, &url)).collect();
    turnstile.await_waiting(2);

    // It was queued last and has finished, so the others have had their chance to start.
    client.import(&url, json!({}));
    let states = libraries
        .iter()
        .map(|library| text(&client.read(library)["sync_status"]).to_owned());
    assert_eq!(states.filter(|state| state == "queued").count(), 2);

    turnstile.let_pass(None);
    assert!(
        libraries
            .iter()
            .all(|library| client.settled(library)["state"] == "done")
    );
}
