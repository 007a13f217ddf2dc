//! One source for all who name a URL: its union filter, its quarantine, and its removal.

use std::thread;

use codewake_store::{Source, SyncStatus};
use codewake_tests::{Behaviour, GitDaemon, GitServer, TestRepo};
use serde_json::json;

use crate::client::{as_repo, column, eventually, text};
use crate::mcp::call;
use crate::site::Site;

on_both_back_ends!(
    organizations_share_a_source_and_each_sees_its_own_subset,
    a_hit_that_several_libraries_share_is_found_once,
    libraries_created_at_once_all_get_their_documents,
    going_private_quarantines_and_an_outage_does_not,
    a_docs_only_source_fetches_nothing_but_markdown,
    a_docs_only_library_sees_no_code_that_another_had_indexed,
    deleting_a_library_removes_what_only_it_used,
);

const TREE: &[(&str, &str)] = &[
    ("go.mod", "module example.com/lib\n"),
    ("lib.go", "package lib\n\nfunc Open() {}\n"),
    (
        "guide/start.md",
        "# Start\n\nCall `lib.Open` on a walrus.\n",
    ),
    (
        "internal/plan.md",
        "# Plan\n\nDrop `lib.Open` for a narwhal.\n",
    ),
    ("other.md", "# Other\n"),
];

fn organizations_share_a_source_and_each_sees_its_own_subset(site: Site) {
    let (_repo, url) = site.publish("open/lib", TREE);
    let (server, acme) = site.start();
    let rival = server.client(&site.key("rival"));

    let guide = acme.import(&url, json!({ "exclude_globs": ["internal/*", "other.md"] }));
    site.git.take_log();
    let plan = rival.import(
        &format!(" {url}.git/ "),
        json!({ "include_globs": ["internal/*"] }),
    );

    let sources = site.store().sources().unwrap();
    let ingested = site
        .store()
        .repo(&sources[0].repo_id)
        .documents(&sources[0].head.as_ref().unwrap().snapshot_id);
    assert_eq!((sources.len(), ingested.unwrap().len()), (1, 2));
    assert!(
        site.git
            .take_log()
            .iter()
            .all(|request| request.command != "fetch")
    );
    assert_eq!(acme.files(&guide), ["guide/start.md"]);
    assert_eq!(rival.files(&plan), ["internal/plan.md"]);

    let hidden = &column(&rival.read(&format!("{plan}/documents")), "/doc_id")[0];
    acme.get(&format!("{guide}/documents/{hidden}")).expect(404);
    acme.get(&format!(
        "{}/document?file=internal/plan.md",
        as_repo(&guide)
    ))
    .expect(404);

    for query in [
        "symbol?symbol=Open",
        "search?q=narwhal+walrus",
        "docs",
        "export",
        "overview",
        "delta?rev=HEAD",
    ] {
        let reply = acme.get(&format!("{}/{query}", as_repo(&guide)));
        assert!(
            reply.text.contains("guide/start.md") && !reply.text.contains("plan.md"),
            "{query}: {}",
            reply.text
        );
    }

    let events = rival.get(&format!("{}/events", as_repo(&plan))).text;
    assert!(
        events.contains("plan.md") && !events.contains("start.md"),
        "{events}"
    );
}

fn a_hit_that_several_libraries_share_is_found_once(site: Site) {
    let (_repo, url) = site.publish("open/lib", TREE);
    let (server, acme) = site.start();
    server.client(&site.key("rival")).import(&url, json!({}));

    let [guide, both, _] = [
        json!({ "include_globs": ["guide/*"], "source": { "docs_only": true } }),
        json!({ "include_globs": ["guide/*", "internal/*"] }),
        json!({ "include_globs": ["guide/*"] }),
    ]
    .map(|library| acme.import(&url, library).replace("/v1/libraries/", ""));

    let found = acme.read("/v1/search?q=open+other");
    let (files, libraries) = (
        column(&found, "/symbol/file"),
        column(&found, "/library_id"),
    );
    let mut places: Vec<_> = files.iter().map(String::as_str).zip(&libraries).collect();
    places.sort();
    assert_eq!(
        places,
        [
            ("guide/start.md", &guide),
            ("internal/plan.md", &both),
            ("lib.go", &both)
        ]
    );
    assert_eq!(found["total"], 3);

    let answer = call(&acme, "search", json!({"query": "open other"})).unwrap();
    assert!(answer.starts_with("Hits (3):"), "{answer}");
}

fn libraries_created_at_once_all_get_their_documents(site: Site) {
    let names: Vec<String> = (0..8).map(|number| format!("{number}.md")).collect();
    let files: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), name.as_str()))
        .collect();
    let (_repo, url) = site.publish("open/lib", &files);
    let (_server, client) = site.start();

    let libraries: Vec<String> = thread::scope(|scope| {
        let import = |name| {
            scope.spawn({
                let (client, url) = (&client, &url);
                move || client.import(url, json!({ "include_globs": [name] }))
            })
        };
        let imports: Vec<_> = names.iter().map(import).collect();
        imports
            .into_iter()
            .map(|import| import.join().unwrap())
            .collect()
    });

    assert_eq!(site.store().sources().unwrap().len(), 1);
    for (library, name) in libraries.iter().zip(&names) {
        assert_eq!(client.files(library), [name.as_str()]);
    }
}

fn going_private_quarantines_and_an_outage_does_not(site: Site) {
    let (_repo, url) = site.publish("open/lib", TREE);
    let site = site.with("CODEWAKE_GIT_TOKENS", "127.0.0.1=operators-token");
    let (_server, client) = site.start();
    let library = client.import(&url, json!({}));
    let artifact = format!(
        "/artifacts/art_{}_merged",
        text(&client.settled(&library)["run"]["snapshot_id"])
    );

    site.git.behave(Behaviour::Status(503));
    let outage = client.sync(&library);
    assert!(
        outage["state"] == "failed" && text(&outage["error"]).contains("503"),
        "{outage}"
    );
    assert_eq!(client.files(&library).len(), 3);

    site.git.behave(Behaviour::token("operators-token"));
    client.sync(&library);
    assert_eq!(client.read(&library)["quarantined"], true);
    assert!(
        site.git
            .take_log()
            .iter()
            .all(|request| request.password.is_none())
    );

    let repo = as_repo(&library);
    for path in [
        format!("{library}/documents"),
        format!("{repo}/symbol?symbol=Open"),
        format!("{repo}/events"),
        artifact,
    ] {
        client.get(&path).expect(410);
    }
    assert_eq!(client.read("/v1/search?q=walrus")["total"], 0);

    site.git.behave(Behaviour::Status(503));
    client.sync(&library);
    client.get(&format!("{library}/documents")).expect(410);

    site.git.behave(Behaviour::Open);
    client.sync(&library);
    assert_eq!(client.files(&library).len(), 3);
}

fn a_docs_only_source_fetches_nothing_but_markdown(site: Site) {
    const BALLAST: usize = 200_000;

    let (repo, url) = site.publish("open/lib", TREE);
    let mut random = fastrand::Rng::with_seed(1);
    repo.write(
        "ballast.bin",
        (0..BALLAST).map(|_| random.u8(..)).collect::<Vec<_>>(),
    )
    .commit("Add weight");
    let (_server, client) = site.start();
    let fetched = || {
        site.git
            .take_log()
            .iter()
            .map(|request| request.bytes)
            .sum::<usize>()
    };

    let docs = client.import(&url, json!({ "source": { "docs_only": true } }));
    assert!(fetched() < BALLAST / 20);
    assert_eq!(client.files(&docs).len(), 3);

    let code = client.import(&url, json!({}));
    assert!(fetched() > BALLAST);
    client.read(&format!("{}/symbol?symbol=Open", as_repo(&code)));

    // What one library sees does not depend on who else subscribes.
    client
        .get(&format!("{}/symbol?symbol=Open", as_repo(&docs)))
        .expect(409);
    let hits = client.read(&format!("{docs}/search?q=Open"));
    assert_eq!(column(&hits, "/symbol/kind"), ["section", "section"]);
}

fn a_docs_only_library_sees_no_code_that_another_had_indexed(site: Site) {
    let (repo, url) = site.publish("open/lib", TREE);
    let (server, acme) = site.start();
    let rival = server.client(&site.key("rival"));

    let library = acme.import(&url, json!({ "source": { "docs_only": true } }));
    let docs = as_repo(&library);
    repo.write("lib.go", "package lib\n\nfunc Unlatch() {}\n")
        .commit("Rename to Unlatch");
    repo.write("draft/broken.go", "package draft\n\nfunc (")
        .commit("Start a draft");
    acme.sync(&library);

    let queries = [
        "export",
        "graph",
        "overview",
        "packages",
        "search?q=lib+walrus",
    ];
    let answers = || queries.map(|query| acme.read_text(&format!("{docs}/{query}")));
    let alone = answers();
    let code = as_repo(&rival.import(&url, json!({})));
    assert_eq!(answers(), alone);

    for (query, trace) in [
        ("events?limit=1000", "lib.go"),
        ("events?limit=1000", "Unlatch"),
        ("docs/stale", "guide/start.md"),
        ("runs", "broken.go"),
        ("status", "broken.go"),
    ] {
        assert!(
            rival.read_text(&format!("{code}/{query}")).contains(trace),
            "{query}"
        );
        assert!(
            !acme.read_text(&format!("{docs}/{query}")).contains(trace),
            "{query}"
        );
    }

    let diagnostics = rival.read(&format!("{code}/events?stream=parser.diagnostics.ready"));
    let job = &column(&diagnostics, "/payload/job_id")[0];
    let artifact = job.replacen("job_", "art_", 1);
    for path in [
        format!("/parse-jobs/{job}"),
        format!("/artifacts/{artifact}"),
    ] {
        rival.read(&path);
        acme.get(&path).expect(404);
    }

    rival.read(&format!("{code}/docs?at=HEAD~1"));
    acme.get(&format!("{docs}/docs?at=HEAD~1")).expect(404);

    for (tool, arguments) in [
        ("search", json!({"query": "Unlatch"})),
        ("overview", json!({})),
    ] {
        let [theirs, ours] =
            [&rival, &acme].map(|client| call(client, tool, arguments.clone()).unwrap());
        assert!(
            theirs.contains("function") && !ours.contains("function"),
            "{theirs}\n{ours}"
        );
    }
}

fn deleting_a_library_removes_what_only_it_used(site: Site) {
    let (_repo, url) = site.publish("open/lib", TREE);
    let (server, acme) = site.start();
    let rival = server.client(&site.key("rival"));
    let everything = acme.import(&url, json!({}));
    let guide = rival.import(&url, json!({ "include_globs": ["guide/*"] }));
    let repo = site.only_repo();

    acme.send("DELETE", &everything, "").expect(204);
    acme.get(&everything).expect(404);
    let idle = |source: &Source| source.status() == SyncStatus::Idle;
    let head = eventually(|| repo.source().unwrap().filter(idle)).head;
    assert_eq!(repo.documents(&head.unwrap().snapshot_id).unwrap().len(), 1);
    assert_eq!(rival.files(&guide), ["guide/start.md"]);

    rival.send("DELETE", &guide, "").expect(204);
    assert_eq!(site.store().sources().unwrap(), []);
    assert_eq!(
        (
            repo.ports().objects.list("").unwrap().len(),
            repo.syncs().unwrap().len()
        ),
        (0, 0)
    );
    assert!(repo.ports().mirror.open(repo.id()).unwrap().is_none());

    assert_eq!(acme.files(&acme.import(&url, json!({}))).len(), 3);
}

#[test]
fn no_rule_of_the_operators_git_leads_a_fetch_past_the_host_check() {
    let (repo, user) = (TestRepo::with_files(TREE), tempfile::tempdir().unwrap());
    let (older, daemon) = (GitServer::start().without_v2(), GitDaemon::start());
    let urls = [older.serve("o/r", repo.path()), daemon.url(repo.path())];

    let unlisted = GitServer::start();
    let target = unlisted.serve("o/r", repo.path());
    let rules = urls.iter().map(|url| format!("insteadOf = {url}\n"));
    let settings = format!("[url \"{target}\"]\n{}", rules.collect::<String>());
    std::fs::write(user.path().join(".gitconfig"), settings).unwrap();

    let hosts = urls.each_ref().map(|url| url.split('/').nth(2).unwrap());
    let site = Site::embedded()
        .with("HOME", user.path().to_str().unwrap())
        .with("CODEWAKE_GIT_HOSTS", hosts.join(","));
    let (_server, client) = site.start();

    for url in &urls {
        let library = client.import(url, json!({"include_globs": ["guide/*"]}));
        assert_eq!(client.files(&library), ["guide/start.md"], "{url}");
    }
    assert!(unlisted.take_log().is_empty());
}
