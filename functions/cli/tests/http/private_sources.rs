//! Sources that need a credential: an installation's token, or a stored one.

use codewake_tenancy::Tenancy;
use codewake_tests::Behaviour;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::client::{as_repo, column, text};
use crate::site::Site;
use crate::steps::retry_after;

on_both_back_ends!(
    an_installation_reads_its_own_repositories_and_no_others,
    tokens_are_reused_until_they_near_their_expiry,
    a_spent_rate_limit_is_waited_out,
    a_stored_token_is_used_and_never_shown,
);

const README: &[(&str, &str)] = &[("README.md", "# Secret plans")];

fn private(url: &str) -> Value {
    json!({ "name": "Private", "source": { "kind": "private", "url": url } })
}

fn an_installation_reads_its_own_repositories_and_no_others(site: Site) {
    let (site, github) = site.with("RUST_LOG", "debug").with_github();
    let (_repo, url) = site.publish("acme/plans", README);
    let mut names: Vec<_> = (0..250)
        .map(|number| format!("acme/filler-{number}"))
        .collect();
    names.push("acme/plans".to_owned());
    github
        .hub()
        .installations
        .extend([(1, names), (2, vec!["rival/plans".to_owned()])]);

    let (server, acme) = site.start();
    let rival = server.client(&site.key("rival"));
    acme.get("/v1/github/repositories").expect(409);
    acme.send("POST", "/v1/libraries", private(&url)).blames(
        422,
        "source.token",
        "no GitHub App installation",
    );

    let unknown = site
        .command(&["org", "link", "acme", "--installation", "3"])
        .output()
        .unwrap();
    assert_eq!(unknown.status.code(), Some(2));
    site.run(&["org", "link", "acme", "--installation", "1"]);
    site.run(&["org", "link", "rival", "--installation", "2"]);

    let last_page = acme.read("/v1/github/repositories?cursor=250");
    assert_eq!(
        (column(&last_page, "/full_name"), &last_page["total"]),
        (vec!["acme/plans".to_owned()], &json!(251))
    );
    rival.send("POST", "/v1/libraries", private(&url)).blames(
        422,
        "source.url",
        "not a repository of",
    );

    let library = acme.create(private(&url));
    assert_eq!(acme.settled(&library)["state"], "done");
    assert_eq!(acme.files(&library), ["README.md"]);
    let scope = json!({ "repository_ids": [github.hub().id("acme/plans")], "permissions": { "contents": "read" } });
    assert_eq!(github.hub().minted.last().unwrap().scope, scope);
    assert!(!site.has_written("ghs_minted") && !site.has_written("PRIVATE KEY"));

    // Naming the same URL as a public source reaches nothing that the private one fetched.
    let guess = rival.import(&url, json!({}));
    rival.get(&format!("{guess}/documents")).expect(410);

    site.run(&["org", "unlink", "acme"]);
    assert!(text(&acme.sync(&library)["error"]).contains("no GitHub App installation"));
}

fn tokens_are_reused_until_they_near_their_expiry(site: Site) {
    let (site, github) = site.with_github();
    let (_repo, url) = site.publish("acme/plans", README);
    github
        .hub()
        .installations
        .insert(1, vec!["acme/plans".to_owned()]);
    github.hub().token_lifetime = SignedDuration::from_mins(5);

    let (_server, client) = site.start();
    site.run(&["org", "link", "acme", "--installation", "1"]);
    let library = client.create(private(&url));
    client.settled(&library);

    let minted_by_a_sync = || {
        let before = github.hub().minted.len();
        assert_eq!(client.sync(&library)["state"], "done");
        github.hub().minted.len() - before
    };
    assert_eq!(minted_by_a_sync(), 1);

    github.hub().installations.insert(1, Vec::new());
    assert!(text(&client.sync(&library)["error"]).contains("not accessible"));

    github
        .hub()
        .installations
        .insert(1, vec!["acme/plans".to_owned()]);
    github.hub().token_lifetime = SignedDuration::from_hours(1);
    assert_eq!([minted_by_a_sync(), minted_by_a_sync()], [1, 0]);
}

fn a_spent_rate_limit_is_waited_out(site: Site) {
    let (site, github) = site.with_github();
    github.hub().installations.insert(1, Vec::new());
    let (_server, client) = site.start();
    site.run(&["org", "link", "acme", "--installation", "1"]);

    github.hub().spent_until = Some(Timestamp::now() + SignedDuration::from_mins(30));
    let before = github.hub().requests;
    for _ in 0..3 {
        let wait = retry_after(&client.get("/v1/github/repositories"));
        assert!((1200..=1800).contains(&wait), "{wait}");
    }
    assert_eq!(github.hub().requests, before + 1);
}

fn a_stored_token_is_used_and_never_shown(site: Site) {
    let site = site.with("RUST_LOG", "debug");
    let (_repo, url) = site.publish("acme/plans", README);
    site.git.behave(Behaviour::token("glpat-right"));
    let (_server, client) = site.start();

    let mut new = private(&url);
    new["source"]["token"] = json!("glpat-wrong");
    let library = client.create(new);
    assert!(text(&client.settled(&library)["error"]).contains("refused the login"));

    client
        .send(
            "PATCH",
            &library,
            json!({ "source": { "token": " glpat-right\n" } }),
        )
        .expect(200);
    assert_eq!(client.settled(&library)["state"], "done");
    let dry_run = client
        .send("POST", &format!("{library}/dry-run"), "{}")
        .expect(200);
    assert_eq!(dry_run["counts"], json!({ "unchanged": 1 }));

    let repo = as_repo(&library);
    let mut seen = [
        library.clone(),
        format!("{library}/runs"),
        format!("{repo}/status"),
        format!("{repo}/events"),
    ]
    .map(|path| client.read(&path).to_string())
    .concat();
    seen += &format!(
        "{:?}",
        Tenancy::of(site.store()).libraries(&"acme".parse().unwrap())
    );
    assert!(
        seen.contains("sealed") && !seen.contains("glpat-"),
        "{seen}"
    );
    assert!(site.log().contains("opened a run") && !site.has_written("glpat-"));
}
