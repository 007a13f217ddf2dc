//! Documents from sync to sync: the four outcomes, the filter and the guarded sweep.

use codewake_contracts::{DocCounts, Event, RunStatus};
use codewake_pipeline::Request;
use codewake_store::documents::Document;
use codewake_store::filter::FilterEdit;
use codewake_tests::TestRepo;

use crate::home::{Home, request};
use crate::sabotage::sync_with;

fn handbook() -> TestRepo {
    TestRepo::with_files(&[
        ("README.md", "# Handbook\n"),
        (
            "docs/setup.MDX",
            "---\r\ntitle: Setup\r\n---\r\nInstall\r\n=======\r\n",
        ),
        ("docs/old.md", "# Old\n"),
        ("rules/style.mdc", "No heading.\n"),
    ])
}

fn documents(home: &Home, checkout: &TestRepo) -> Vec<Document> {
    let repo = home.repo(checkout);
    let head = repo.head().unwrap().unwrap();
    repo.documents(&head.snapshot_id).unwrap()
}

fn files(home: &Home, checkout: &TestRepo) -> Vec<String> {
    let documents = documents(home, checkout).into_iter();
    documents.map(|document| document.file).collect()
}

/// Added, updated, moved, unchanged, deleted and failed.
fn outcomes(docs: DocCounts) -> [u64; 6] {
    [
        docs.added,
        docs.updated,
        docs.moved,
        docs.unchanged,
        docs.deleted,
        docs.failed,
    ]
}

#[test]
fn a_document_keeps_its_id_through_edits_and_moves() {
    let checkout = handbook();
    let home = Home::new();
    assert_eq!(outcomes(home.index(&checkout).docs), [4, 0, 0, 0, 0, 0]);
    let before = documents(&home, &checkout);

    checkout
        .write("README.md", "# Manual\n")
        .rename("docs/setup.MDX", "docs/start.md")
        .remove("docs/old.md")
        .write("rules/z-copy.md", "No heading.\n")
        .commit("Rearrange");
    assert_eq!(outcomes(home.index(&checkout).docs), [1, 1, 1, 1, 1, 0]);

    let after = documents(&home, &checkout);
    let titles: Vec<&str> = after.iter().map(|document| &*document.title).collect();
    assert_eq!(titles, ["Manual", "Setup", "style", "z-copy"]);
    assert_eq!(after[0].doc_id, before[0].doc_id);
    assert_eq!(after[1].doc_id, before[2].doc_id);
    assert_eq!(
        home.repo(&checkout).document_text(&after[1]).unwrap(),
        "---\ntitle: Setup\n---\nInstall\n=======\n"
    );

    checkout
        .write("docs/setup.MDX", "# Another\n")
        .commit("Reuse the path");
    home.index(&checkout);
    assert_ne!(documents(&home, &checkout)[1].doc_id, before[2].doc_id);
}

#[test]
fn a_changed_filter_takes_effect_with_no_new_commit() {
    let checkout = handbook();
    let home = Home::of(&checkout);
    let index = |include: &str, exclude: &str| {
        let filtered = Request {
            filter: FilterEdit::new(Some(vec![include.into()]), Some(vec![exclude.into()]))
                .unwrap(),
            ..request(&checkout)
        };
        outcomes(home.open().index(&filtered).unwrap().docs)
    };

    assert_eq!(index("docs/*", "*old*"), [0, 0, 0, 1, 3, 0]);
    assert_eq!(files(&home, &checkout), ["docs/setup.MDX"]);
    assert!(!home.export(&checkout).contains("README.md"));

    assert_eq!(index("", ""), [3, 0, 0, 1, 0, 0]);
    assert_eq!(documents(&home, &checkout).len(), 4);
}

#[test]
fn a_failure_keeps_the_old_text_and_puts_off_the_sweep() {
    let checkout = handbook();
    let home = Home::of(&checkout);
    checkout
        .remove("docs/old.md")
        .write("README.md", "# Manual\n")
        .commit("Rewrite");

    let run = sync_with(&home, &checkout, |stage, context, events| {
        let is_fatal = |event: &Event| matches!(event, Event::FileChanged(file) if file.file_path == "README.md");
        assert!(!events.iter().any(is_fatal), "a bad file");
        stage.handle(context, events)
    });
    assert_eq!(run.status, RunStatus::Degraded);
    assert_eq!(outcomes(run.docs), [0, 0, 0, 2, 0, 1]);
    let kept = documents(&home, &checkout);
    assert_eq!((kept.len(), &*kept[0].title), (4, "Handbook"));

    assert_eq!(outcomes(home.index(&checkout).docs), [0, 1, 0, 2, 1, 0]);
}

#[test]
fn a_refused_file_is_no_failure() {
    let checkout = handbook();
    let home = Home::of(&checkout);
    checkout
        .remove("docs/old.md")
        .write("README.md", b"\0binary")
        .commit("Break");

    let run = home.index(&checkout);
    assert_eq!(run.status, RunStatus::Complete);
    assert_eq!(run.diagnostics[0].code, "binary_content");
    assert_eq!(
        files(&home, &checkout),
        ["docs/setup.MDX", "rules/style.mdc"]
    );
}
