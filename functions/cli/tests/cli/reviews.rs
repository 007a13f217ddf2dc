//! `show` and `diff`.

use codewake_tests::TestRepo;
use serde_json::json;

use crate::fixture;
use crate::harness::{Home, assert_has, column, names, path};

/// `feature` removes `Context.Abort`, while `main` goes on to add `Version`.
fn pull_request() -> TestRepo {
    let repo = fixture::web();
    repo.branch("feature")
        .write("scratch.go", "package web\n\nfunc Scratch() {}\n")
        .commit("Try");
    repo.remove("scratch.go")
        .edit("context.go", fixture::ABORT, "")
        .commit("Remove Abort");
    repo.switch("main")
        .write("version.go", "package web\n\nconst Version = 2\n")
        .commit("Add Version");
    repo.switch("feature");
    repo
}

#[test]
fn a_range_is_its_net_change_and_three_dots_start_at_the_merge_base() {
    let repo = pull_request();
    let home = Home::indexed(&repo);

    assert_eq!(
        names(&home.json(&["diff", "main...feature"])["changes"]),
        ["Context.Abort"]
    );
    assert_eq!(
        names(&home.json(&["diff", "main.."])["changes"]),
        ["Context.Abort", "Version"]
    );
    assert_eq!(
        home.json(&["diff", "HEAD~1..HEAD"]),
        home.json(&["show", "HEAD"])
    );
    assert_has(&home.refusal(&["show", "main..feature"]), "diff");
}

#[test]
fn diff_needs_no_index_and_fails_only_on_what_it_is_told_to() {
    let repo = pull_request();
    let home = Home::new().within(repo.path());

    home.exits(0, &["diff", "main...HEAD"]);
    home.exits(
        0,
        &["diff", "HEAD...main", "--fail-on", "breaking,stale-docs"],
    );
    home.exits(1, &["diff", "main...HEAD", "--fail-on", "stale-docs"]);

    let comment = home.exits(
        1,
        &[
            "diff",
            "main...HEAD",
            "--format",
            "markdown",
            "--fail-on",
            "breaking",
        ],
    );
    assert_has(
        &comment.out,
        "### Breaking changes (1)\n\n- `Context.Abort` (`context.go:21`)",
    );
    assert_has(&comment.out, "Not updated: `TestAbort`");
    assert_has(&comment.out, "`README.md:11`");
    assert_has(&comment.err, "1 breaking change");
}

#[test]
fn diff_alone_is_the_uncommitted_work() {
    let repo = fixture::web();
    let home = Home::indexed(&repo);
    assert_eq!(home.json(&["diff"])["changes"], json!([]));

    repo.edit("context.go", "first", "last")
        .write("new.go", "package web\n\nfunc New() {}\n");
    let analysis = home.json(&["diff"]);
    assert_eq!(names(&analysis["changes"]), ["Context.Fail", "New"]);
    assert_eq!(column(&analysis["tests"], "/name"), ["TestFail"]);
    assert_eq!(analysis["commit_sha"], json!(null));
}

#[test]
fn a_shallow_checkout_that_lacks_the_base_says_what_to_fetch() {
    let clone = fixture::shallow_clone(&pull_request());
    let home = Home::new().within(clone.path());
    assert_has(&home.refusal(&["diff", "origin/main...HEAD"]), "git fetch");
}

#[test]
fn the_commit_at_which_a_shallow_clone_ends_has_no_semver() {
    let repo = pull_request();
    let clone = fixture::shallow_clone(&repo);
    let home = Home::new().within(clone.path());
    home.json(&["index"]);

    for question in [&["show"][..], &["show", "--format", "markdown"], &["log"]] {
        let answer = home.text(question);
        assert!(
            answer.contains("unknown") && !answer.contains("patch"),
            "{answer}"
        );
    }
    assert_eq!(home.json(&["show"])["shallow_boundary"], true);
    assert_eq!(home.json(&["log"])[0]["shallow_boundary"], true);

    let whole = Home::indexed(&repo).text(&["log", "--json"]);
    assert!(!whole.contains("shallow_boundary"), "{whole}");
}

#[test]
fn a_break_lists_its_uses_in_other_repositories_on_request() {
    let library = pull_request();
    let source = "package main\n\nimport \"example.com/web\"\n\n\
                  func stop(c *web.Context) {\n\tc.Abort()\n}\n\nfunc answer(c *web.Context) {\n\tc.JSON(1)\n}\n";
    let user =
        TestRepo::with_files(&[("go.mod", "module example.com/shop\n"), ("main.go", source)]);
    let home = Home::indexed(&library);
    let alone = home.json(&["show"]);
    let user_id = home.json(&["index", path(user.path())])["repo_id"].clone();

    let uses = &home.json(&["show", "--uses-elsewhere"])["uses_elsewhere"];
    assert_eq!(names(uses), ["stop"]);
    assert_eq!(uses[0]["repo_id"], user_id);
    assert_eq!(uses[0]["sites"], json!([{"file": "main.go", "line": 6}]));
    assert_eq!(home.json(&["show"]), alone);

    let text = home.text(&["show", "--uses-elsewhere"]);
    assert_has(&text, "uses Context.Abort");
    let comment = home.text(&["show", "--uses-elsewhere", "--format", "markdown"]);
    assert_has(&comment, "uses `Context.Abort`");
}

#[test]
fn a_change_that_selects_no_test_says_so() {
    let repo = fixture::web();
    repo.write("lone.go", "package web\n\nfunc Lone() {}\n")
        .commit("Add Lone");

    let text = Home::indexed(&repo).text(&["show"]);
    assert_has(&text, "# no test reaches this change");
}

#[test]
fn short_text_names_every_break_and_puts_code_before_tests() {
    let repo = fixture::web();
    let functions = |prefix: &str, body: &str| -> String {
        let each = (0..12).map(|number| format!("func {prefix}{number}() {{ {body} }}\n"));
        format!("package web\n\n{}", each.collect::<String>())
    };
    repo.write("a_test.go", functions("check", ""))
        .write("old.go", functions("Old", ""))
        .commit("Add");
    repo.write("a_test.go", functions("check", "println()"))
        .remove("old.go")
        .commit("Remove");

    let text = Home::indexed(&repo).text(&["show"]);
    let (breaks, changes) = text.split_once("\nChanges (24)").unwrap();
    (0..12).for_each(|number| assert_has(breaks, &format!("Old{number}")));
    assert!(!changes.contains("check"), "{changes}");
}

#[test]
fn a_huge_commit_is_short_as_text_and_whole_as_json() {
    let repo = fixture::web();
    let functions: String = (0..3000)
        .map(|number| format!("func Generated{number}() {{}}\n"))
        .collect();
    repo.write("many.go", format!("package web\n\n{functions}"))
        .commit("Add many");
    let home = Home::indexed(&repo);

    assert!(home.text(&["show"]).lines().count() < 50);
    assert!(home.text(&["show", "--format", "markdown", "--all"]).len() < 65_536);
    assert_eq!(names(&home.json(&["show"])["changes"]).len(), 3000);

    let cut = home.json(&["show", "--limit", "2"]);
    assert_eq!(
        (names(&cut["changes"]).len(), &cut["complete"]),
        (2, &json!(false))
    );
}

#[test]
fn a_docs_only_index_hides_no_break_from_diff() {
    let repo = fixture::web();
    let home = Home::new().within(repo.path());
    home.json(&["index", "--docs-only"]);

    repo.edit("context.go", fixture::ABORT, "");
    let review = home.exits(1, &["diff", "--fail-on", "breaking"]);
    assert_has(&review.out, "Removes Context.Abort");
}
