//! `log` and `delta`.

use serde_json::json;

use crate::fixture;
use crate::harness::{Home, assert_has, column};

#[test]
fn a_symbols_log_crosses_renames_and_moves_and_skips_the_rest() {
    let repo = fixture::web();
    let source = "package web\n\nfunc parse(text string) int {\n\treturn len(text) * 2\n}\n";
    repo.write("query.go", source).commit("Add");
    repo.edit("query.go", "* 2", "* 3").commit("Edit");
    repo.edit("context.go", "first", "last")
        .commit("Something else");
    repo.edit("query.go", "parse", "measure").commit("Rename");
    repo.rename("query.go", "size.go").commit("Move");
    let home = Home::indexed(&repo);

    let log = home.json(&["log", "measure"]);
    assert_eq!(column(&log, "/subject"), ["Move", "Rename", "Edit", "Add"]);
    assert_eq!(
        column(&log, "/change"),
        ["moved", "renamed", "body", "added"]
    );
    assert_eq!(
        column(&home.json(&["log", "parse", "--at", "HEAD~2"]), "/subject"),
        ["Edit", "Add"]
    );
    assert_eq!(home.json(&["symbol", "measure"])["commit_count"], 4);

    let rename = home.json(&["delta", "HEAD~1"]);
    assert_eq!(column(&rename["lineage"], "/from/name"), ["parse"]);
    assert_eq!(column(&rename["lineage"], "/to/name"), ["measure"]);
}

#[test]
fn a_merge_is_in_a_symbols_log_only_if_it_made_the_change() {
    let repo = fixture::web();
    repo.branch("side")
        .edit("context.go", "first", "last")
        .commit("On the side");
    repo.switch("main")
        .write("other.go", "package web\n")
        .commit("On main");
    repo.edit("context.go", "first", "last");
    repo.edit("context.go", "Abort() {}", "Abort() { println() }");
    repo.commit_merge("side", "Merge");
    let home = Home::indexed(&repo);

    assert_eq!(
        column(&home.json(&["log", "Context.Fail"]), "/subject"),
        ["On the side", "Start"]
    );
    assert_eq!(
        column(&home.json(&["log", "Context.Abort"]), "/subject"),
        ["Merge", "Start"]
    );
}

#[test]
fn a_narrow_history_says_so_and_a_wider_one_fills_it_in() {
    let repo = fixture::web();
    repo.edit("context.go", fixture::ABORT, "").commit("Break");
    repo.edit("context.go", "first", "last").commit("Edit");
    let home = Home::new().within(repo.path());

    home.json(&["index", "--history", "1"]);
    assert_has(&home.exits(0, &["log"]).err, "--history all");
    assert_eq!(home.json(&["log", "--breaking"]), json!([]));
    let worked_out = ["HEAD~1", "HEAD~2"].map(|commit| home.json(&["show", commit]));

    assert_eq!(home.json(&["index"])["commits_analyzed"], 2);
    assert_eq!(
        ["HEAD~1", "HEAD~2"].map(|commit| home.json(&["show", commit])),
        worked_out
    );
    assert_eq!(home.exits(0, &["log"]).err, "");
    assert_eq!(
        column(&home.json(&["log", "--breaking"]), "/subject"),
        ["Break"]
    );
    assert_eq!(
        column(&home.json(&["log", "--limit", "2"]), "/subject"),
        ["Edit", "Break"]
    );
}
