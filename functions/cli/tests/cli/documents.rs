//! `docs`, and the filter that decides what is one.

use serde_json::json;

use crate::fixture;
use crate::harness::{Home, assert_has, column};

#[test]
fn a_document_is_read_whole_or_by_section() {
    let repo = fixture::web();
    let home = Home::indexed(&repo);
    let listed = &home.json(&["docs"])[0];
    assert_eq!(
        (&listed["file"], &listed["section_count"]),
        (&json!("README.md"), &json!(4))
    );

    assert_eq!(
        home.text(&["docs", listed["doc_id"].as_str().unwrap()]),
        fixture::README
    );

    let section = home.text(&["docs", "README.md#responses"]);
    assert!(
        section.starts_with("## Responses") && section.trim_end().ends_with("to stop."),
        "{section}"
    );
    assert_has(&home.refusal(&["docs", "context.go"]), "no document");
}

#[test]
fn a_stale_mention_is_listed_until_it_is_mended() {
    let repo = fixture::web();
    let culprit = repo
        .edit("context.go", fixture::ABORT, "")
        .commit("Remove Abort");
    repo.edit("README.md", "A small library.\n", "A small\nlibrary.\n")
        .commit("Shift the lines");
    repo.write("internal/notes.md", "# Done\n")
        .commit("Mend the notes");

    let stale = Home::indexed(&repo).json(&["docs", "--stale"]);
    assert_eq!(column(&stale, "/file"), ["README.md"]);
    assert_eq!(
        (&stale[0]["line"], &stale[0]["commit_sha"]),
        (&json!(12), &json!(culprit))
    );

    repo.edit("README.md", "`Context.Abort`", "nothing")
        .commit("Mend the README");
    assert_eq!(Home::indexed(&repo).json(&["docs", "--stale"]), json!([]));
}

#[test]
fn a_link_goes_through_a_symbolic_link() {
    let repo = fixture::web();
    repo.write("docs/index.md", "# Top\n\n## Install\n")
        .write("top.md", "# Top\n\n## Install\n")
        .write("docs/a.md", "[home](index.md#install)\n")
        .commit("Add a site");
    let index = repo.path().join("docs/index.md");
    std::fs::remove_file(&index).unwrap();
    std::os::unix::fs::symlink("../top.md", index).unwrap();

    let home = Home::new().within(repo.path());
    let stale = |range: &[&str]| home.json(&[&["diff"], range].concat())["stale_docs"].clone();
    assert_eq!(stale(&[]), json!([]));
    repo.commit("Link to the top page");
    assert_eq!(stale(&["HEAD~1..HEAD"]), json!([]));

    repo.edit("top.md", "Install", "Set up");
    assert_eq!(column(&stale(&[]), "/file"), ["docs/a.md"]);
    let culprit = repo.commit("Rename a heading");
    let standing = Home::indexed(&repo).json(&["docs", "--stale"]);
    assert_eq!(column(&standing, "/file"), ["docs/a.md"]);
    assert_eq!(standing[0]["commit_sha"], json!(culprit));
}

#[test]
fn a_filter_hides_a_document_from_every_answer_and_is_remembered() {
    let repo = fixture::web();
    repo.edit("context.go", fixture::ABORT, "")
        .commit("Remove Abort");
    let questions: [&[&str]; 10] = [
        &["docs"],
        &["docs", "--stale"],
        &["export"],
        &["export", "--at", "HEAD~1"],
        &["overview"],
        &["search", "launch"],
        &["symbol", "Context.Abort", "--at", "HEAD~1"],
        &["show", "HEAD"],
        &["diff", "HEAD~1..HEAD"],
        &["delta", "HEAD~1"],
    ];
    let home = Home::indexed(&repo);
    let shows_notes = |question| home.json(question).to_string().contains("notes.md");
    assert_eq!(questions.map(shows_notes), [true; 10]);
    assert_eq!(home.json(&["log"])[0]["stale_docs"], 2);

    home.json(&["index", "--exclude", "internal/*"]);
    assert_eq!(home.json(&["index"])["status"], "unchanged");
    assert_eq!(questions.map(shows_notes), [false; 10]);
    assert_eq!(home.json(&["log"])[0]["stale_docs"], 1);
    home.refusal(&["docs", "internal/notes.md"]);
    home.refusal(&["symbol", "Secret plan"]);

    home.json(&["index", "--exclude", ""]);
    assert_eq!(questions.map(shows_notes), [true; 10]);
}

#[test]
fn each_flag_replaces_only_its_own_list_and_an_empty_value_clears_it() {
    let repo = fixture::web();
    repo.write("docs/guide.md", "# Guide\n")
        .write("docs/draft.md", "# Draft\n")
        .commit("Add docs");
    let home = Home::new().within(repo.path());

    let steps: [(_, _, &[&str]); 5] = [
        ("--include", "docs/*", &["Draft", "Guide"]),
        ("--exclude", "*draft*", &["Guide"]),
        ("--include", "", &["Web", "Guide", "Secret plan"]),
        ("--include", "docs/*", &["Guide"]),
        ("--exclude", "", &["Draft", "Guide"]),
    ];
    for (flag, glob, titles) in steps {
        home.json(&["index", flag, glob]);
        let documents = home.json(&["docs"]);
        assert_eq!(column(&documents, "/title"), titles, "{flag} {glob:?}");
    }
}
