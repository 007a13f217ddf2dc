//! Filters, the four outcomes, dry runs, and hand-written documents.

use serde_json::{Value, json};

use crate::client::{column, text};
use crate::site::Site;
use crate::steps::refilter;

on_both_back_ends!(
    globs_match_whole_paths_and_exclusion_wins,
    globs_mean_what_was_typed,
    each_file_has_one_outcome_and_a_move_keeps_its_id,
    a_dry_run_tells_each_outcome_and_writes_nothing,
    synced_documents_are_read_only,
    hand_written_documents_are_editable_and_searchable,
);

const DASHBOARD: &str = ".agents/skills/hosting-integration-authoring/resources/dashboard-ux.md";

const TREE: &[(&str, &str)] = &[
    (".agents/skills/debugging/SKILL.md", "# Debugging"),
    (DASHBOARD, "# Dashboards"),
    ("README.md", "# Read me"),
    ("docs/A.MD", "# A"),
    ("docs/deep/b.mdx", "# B"),
    ("docs/notes.txt", "not Markdown"),
    ("rules/c.mdc", "# C"),
];

/// No commit is made between the filters.
fn globs_match_whole_paths_and_exclusion_wins(site: Site) {
    let (_repo, url) = site.publish("acme/docs", TREE);
    let (_server, client) = site.start();

    let filter =
        json!({ "include_globs": [".agents/skills/*"], "exclude_globs": [".agents/skills/d*"] });
    let library = client.import(&url, filter);
    assert_eq!(client.files(&library), [DASHBOARD]);

    let files = |include: Value, exclude: Value| {
        let filter = json!({ "include_globs": include, "exclude_globs": exclude });
        refilter(&client, &library, filter);
        client.files(&library)
    };
    let markdown: Vec<_> = TREE
        .iter()
        .map(|file| file.0)
        .filter(|path| !path.ends_with(".txt"))
        .collect();
    assert_eq!(files(json!([]), json!([])), markdown);
    assert_eq!(
        files(json!(["DOCS/*"]), json!([])),
        ["docs/A.MD", "docs/deep/b.mdx"]
    );
    assert_eq!(
        files(json!(["docs/?.md", "*.txt"]), json!([])),
        ["docs/A.MD"]
    );
    assert_eq!(
        files(json!(["README.md", "rules/*"]), json!(["readme.md"])),
        ["rules/c.mdc"]
    );
}

fn globs_mean_what_was_typed(site: Site) {
    let (_repo, url) = site.publish("acme/docs", TREE);
    let (_server, client) = site.start();

    let typed = json!({ "include_globs": "\r\n  /docs/*  \r\n\r\n./rules\\*\r\n", "exclude_globs": ["", " .\\docs\\deep\\* "] });
    let library = client.import(&url, typed);

    assert_eq!(client.files(&library), ["docs/A.MD", "rules/c.mdc"]);
    assert_eq!(
        client.read(&library)["include_globs"],
        json!(["docs/*", "rules/*"])
    );
}

fn each_file_has_one_outcome_and_a_move_keeps_its_id(site: Site) {
    let files = [
        ("edited.md", "# Before"),
        ("gone.md", "# Gone"),
        ("kept.md", "# Kept"),
        ("old.md", "# Wanderer"),
        ("twin-1.md", "# Twin"),
        ("twin-2.md", "# Twin"),
    ];
    let (repo, url) = site.publish("acme/docs", &files);
    let (_server, client) = site.start();
    let library = client.import(&url, json!({}));
    let before = column(&client.read(&format!("{library}/documents")), "/doc_id");

    repo.write("edited.md", "# After")
        .remove("gone.md")
        .rename("old.md", "new/place.md");
    repo.rename("twin-1.md", "twin-3.md").commit("Rearrange");
    let sync = client.sync(&library);

    // Two documents had the twin's content, so its move cannot be told from a copy.
    let counts =
        json!({ "added": 1, "updated": 1, "moved": 1, "unchanged": 2, "deleted": 2, "failed": 0 });
    assert_eq!(sync["run"]["docs"], counts);

    let after = client.read(&format!("{library}/documents"));
    let ids = column(&after, "/doc_id");
    assert_eq!(
        column(&after, "/title"),
        ["After", "Kept", "Wanderer", "Twin", "Twin"]
    );
    assert_eq!((&ids[0], &ids[2]), (&before[0], &before[3]));
    assert!(!before.contains(&ids[4]));

    let runs = client.read(&format!("{library}/runs"));
    assert_eq!(
        (&runs["items"][0], &runs["items"][1]["run"]["docs"]["added"]),
        (&sync, &json!(6))
    );
    assert_eq!(client.sync(&library)["run"]["status"], "unchanged");
}

fn a_dry_run_tells_each_outcome_and_writes_nothing(site: Site) {
    let files = [
        ("a.md", "# A"),
        ("b.md", "# B"),
        ("c.md", "# C"),
        ("drop.md", "# Drop"),
        ("later/e.md", "# E"),
    ];
    let (repo, url) = site.publish("acme/docs", &files);
    let (_server, client) = site.start();
    let library = client.import(&url, json!({ "exclude_globs": ["later/*"] }));

    repo.write("b.md", "# B, again")
        .rename("c.md", "moved.md")
        .write("draft.md", "# Draft");
    repo.write("binary.md", [0, 1, 2, 0]).commit("Edit");
    let state = || {
        (
            site.store().sources().unwrap(),
            client.read(&library),
            client.files(&library),
        )
    };
    let before = state();

    let dry_run = client
        .send(
            "POST",
            &format!("{library}/dry-run"),
            json!({ "exclude_globs": ["d*"] }),
        )
        .expect(200);
    let expected = json!([
        { "file": "a.md", "outcome": "unchanged" },
        { "file": "b.md", "outcome": "updated" },
        { "file": "draft.md", "outcome": "excluded" },
        { "file": "drop.md", "outcome": "deleted" },
        { "file": "later/e.md", "outcome": "added" },
        { "file": "moved.md", "outcome": "moved", "old_file": "c.md" },
    ]);
    assert_eq!(dry_run["files"], expected);
    assert_eq!(dry_run["diagnostics"][0]["file_path"], "binary.md");
    assert_eq!(state(), before);

    let filter = json!({ "include_globs": [], "exclude_globs": ["d*"] });
    let sync = refilter(&client, &library, filter);
    assert_eq!(
        client.files(&library),
        ["a.md", "b.md", "later/e.md", "moved.md"]
    );
    assert_eq!(sync["run"]["diagnostics"], dry_run["diagnostics"]);
}

fn synced_documents_are_read_only(site: Site) {
    let (_repo, url) = site.publish(
        "acme/docs",
        &[("README.md", "# Title\n\n<script>alert(1)</script>\n")],
    );
    let (_server, client) = site.start();
    let library = client.import(&url, json!({}));

    let documents = format!("{library}/documents");
    let path = format!(
        "{documents}/{}",
        column(&client.read(&documents), "/doc_id")[0]
    );
    let document = client.read(&path);
    assert_eq!(
        (&document["origin"], &document["title"]),
        (&json!("remote"), &json!("Title"))
    );
    assert!(
        text(&document["content"]).contains("<script>")
            && !text(&document["html"]).contains("<script")
    );

    client
        .send("PUT", &path, json!({ "content": "# Mine" }))
        .expect(403);
    client.send("DELETE", &path, "").expect(403);
    client
        .send("POST", &documents, json!({ "content": "# Mine" }))
        .expect(403);
    assert_eq!(client.read(&path), document);
}

fn hand_written_documents_are_editable_and_searchable(site: Site) {
    let (_server, client) = site.start();
    let library = client.create(json!({ "name": " Handbook " }));
    let documents = format!("{library}/documents");
    let found = |words: &str| {
        column(
            &client.read(&format!("{library}/search?q={words}")),
            "/doc_id",
        )
    };
    assert_eq!(client.read(&library)["name"], "Handbook");

    let draft = json!({ "content": "# On call\n\nRestart the turbine." });
    let first = client.send("POST", &documents, &draft).expect(201);
    let (id, path) = (
        text(&first["doc_id"]),
        format!("{documents}/{}", text(&first["doc_id"])),
    );
    assert_eq!(
        (&first["origin"], found("turbine")),
        (&json!("local"), vec![id.to_owned()])
    );

    let edit = json!({ "content": "# On call\n\nCheck the furnace.", "revision": 1 });
    assert_eq!(client.send("PUT", &path, &edit).expect(200)["revision"], 2);
    client
        .send("PUT", &path, &edit)
        .blames(409, "revision", "saved first");
    assert_eq!((found("turbine").len(), found("furnace").len()), (0, 1));
    assert_eq!(
        column(&client.read("/v1/search?q=furnace"), "/doc_id"),
        [id]
    );
    let mistyped = format!("{library}/search?q=furnace&language=md");
    let refusal = client.get(&mistyped).expect(422);
    assert!(text(&refusal["detail"]).contains("no language named `md`"));

    client.send("POST", &documents, &draft).expect(201);
    client
        .send(
            "POST",
            &documents,
            json!({ "content": "", "file": ".\\guides\\setup" }),
        )
        .expect(201);
    client
        .send(
            "POST",
            &documents,
            json!({ "content": "", "file": "on-call.md" }),
        )
        .blames(409, "file", "another");
    assert_eq!(
        client.files(&library),
        ["guides/setup.md", "on-call-2.md", "on-call.md"]
    );

    client.send("DELETE", &path, "").expect(204);
    client.send("PUT", &path, &draft).expect(404);
    client
        .send("POST", &format!("{library}/sync"), "")
        .blames(422, "source", "hand-written");

    client.send("DELETE", &library, "").expect(204);
    let left = site
        .store()
        .ports()
        .records
        .count(codewake_ports::Collection("library_documents"), "");
    assert_eq!(left, Ok(0));
}
