//! Libraries that share a public source: each has its own document ids, counts, history and limit.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use crate::client::{Client, as_repo, column, text};
use crate::site::Site;
use crate::steps::refilter;

on_both_back_ends!(
    a_move_keeps_its_id_whatever_a_neighbour_includes,
    a_neighbours_syncs_stay_out_of_the_history_and_the_limit,
    a_neighbour_cannot_push_runs_out_of_the_history,
    an_id_never_names_another_document,
);

const TREE: &[(&str, &str)] = &[
    ("guide/start.md", "# Start\n"),
    ("other/one.md", "# One\n"),
    ("other/two.md", "# Two\n"),
];

/// By file. Both routes that list documents must agree.
fn ids(client: &Client, library: &str) -> BTreeMap<String, String> {
    let listed = client.read(&format!("{library}/documents"));
    let queried = client.read(&format!("{}/docs", as_repo(library)));
    assert_eq!(column(&listed, "/doc_id"), column(&queried, "/doc_id"));

    let files = column(&listed, "/file").into_iter();
    files.zip(column(&listed, "/doc_id")).collect()
}

/// The counts of a sync that are not zero.
fn outcomes(sync: &Value) -> Value {
    let mut counts = sync["run"]["docs"].as_object().unwrap().clone();
    counts.retain(|_, count| *count != 0);
    counts.into()
}

fn a_move_keeps_its_id_whatever_a_neighbour_includes(site: Site) {
    let (repo, url) = site.publish("open/lib", TREE);
    let (server, acme) = site.start();
    let rival = server.client(&site.key("rival"));
    let guide = acme.import(&url, json!({ "include_globs": ["guide/*"] }));
    let other = rival.import(&url, json!({ "include_globs": ["other/*"] }));
    assert_eq!(outcomes(&rival.settled(&other)), json!({ "added": 2 }));
    let before = ids(&acme, &guide);

    repo.rename("guide/start.md", "guide/begin.md")
        .write("other/copy.md", "# Start\n")
        .commit("Move and copy");
    assert_eq!(
        outcomes(&rival.sync(&other)),
        json!({ "added": 1, "unchanged": 2 })
    );
    assert_eq!(outcomes(&acme.settled(&guide)), json!({ "moved": 1 }));

    let id = &before["guide/start.md"];
    assert_eq!(ids(&acme, &guide)["guide/begin.md"], *id);
    assert_eq!(
        acme.read(&format!("{guide}/documents/{id}"))["file"],
        "guide/begin.md"
    );
    assert_eq!(outcomes(&acme.sync(&guide)), json!({ "unchanged": 1 }));

    repo.write("guide/begin.md", "# Begin\n").commit("Edit");
    assert_eq!(outcomes(&acme.sync(&guide)), json!({ "updated": 1 }));
    assert_eq!(ids(&acme, &guide)["guide/begin.md"], *id);
}

fn a_neighbours_syncs_stay_out_of_the_history_and_the_limit(site: Site) {
    let (_repo, url) = site.publish("open/lib", TREE);
    let (server, acme) = site.start();
    let rival = server.client(&site.key("rival"));
    let guide = acme.import(&url, json!({ "include_globs": ["guide/*"] }));
    let seen = || {
        let status = acme.read(&format!("{}/status", as_repo(&guide)));
        let runs = acme.read(&format!("{guide}/runs"));
        (runs, acme.settled(&guide), status["last_run"].clone())
    };
    let alone = seen();

    let other = rival.import(&url, json!({}));
    refilter(&rival, &other, json!({ "include_globs": ["other/one.md"] }));
    for _ in 0..5 {
        rival.sync(&other);
    }
    rival.send("POST", &format!("{other}/sync"), "").expect(429);
    assert_eq!(rival.read(&format!("{other}/runs"))["total"], 7);
    let events = acme.read(&format!("{}/events?limit=100", as_repo(&guide)));
    let traces = column(&events, "/payload/trace_id");
    assert!(traces.iter().all(|trace| alone.1["token"] == **trace));
    rival.send("DELETE", &other, "").expect(204);

    assert_eq!(seen(), alone);
    assert_eq!(outcomes(&acme.sync(&guide)), json!({ "unchanged": 1 }));
}

fn a_neighbour_cannot_push_runs_out_of_the_history(site: Site) {
    let site = site.with("CODEWAKE_SYNCS_PER_HOUR", "100");
    let (_repo, url) = site.publish("open/lib", TREE);
    let (server, acme) = site.start();
    let rival = server.client(&site.key("rival"));
    let (ours, theirs) = (acme.import(&url, json!({})), rival.import(&url, json!({})));
    acme.sync(&ours);

    for _ in 0..52 {
        rival.sync(&theirs);
    }
    assert_eq!(acme.read(&format!("{ours}/runs"))["total"], 2);
    assert_eq!(rival.read(&format!("{theirs}/runs"))["total"], 50);
}

fn an_id_never_names_another_document(site: Site) {
    let (repo, url) = site.publish("open/lib", &[("a.md", "# First\n")]);
    let (server, acme) = site.start();
    let library = acme.import(&url, json!({}));

    repo.rename("a.md", "b.md").commit("Move");
    acme.sync(&library);
    repo.write("a.md", "# Second\n")
        .commit("Use the path again");
    acme.sync(&library);
    let mut used: HashSet<String> = ids(&acme, &library).into_values().collect();

    // Once alone, and once while a neighbour keeps the documents in the source.
    for _ in 0..2 {
        let emptied = refilter(&acme, &library, json!({ "exclude_globs": ["*"] }));
        assert_eq!(outcomes(&emptied), json!({ "deleted": 2 }));
        let filled = refilter(&acme, &library, json!({ "exclude_globs": [] }));
        assert_eq!(outcomes(&filled), json!({ "added": 2 }));

        for (file, id) in ids(&acme, &library) {
            let document = acme.read(&format!("{library}/documents/{id}"));
            assert_eq!(text(&document["file"]), file);
            assert!(used.insert(id), "{file} has an id that was used before");
        }
        server.client(&site.key("rival")).import(&url, json!({}));
    }
}
