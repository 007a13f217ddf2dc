//! `--fail-on`, the policy that lets it pass, and `--run-tests`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use codewake_tests::TestRepo;
use serde_json::json;

use crate::fixture;
use crate::harness::{Home, assert_has, column};

const GATE: [&str; 3] = ["diff", "--fail-on", "breaking"];

fn without_abort() -> TestRepo {
    let repo = fixture::web();
    repo.edit("context.go", fixture::ABORT, "");
    repo
}

#[test]
fn the_lines_that_a_tripped_gate_prints_let_it_pass() {
    let repo = without_abort();
    repo.write("plugin/init.lua", "return {}\n");
    let home = Home::new().within(repo.path());

    let refusal = home.exits(1, &GATE).err;
    assert_has(&refusal, "1 breaking change and 1 unjudged file");
    let lines = &refusal[refusal.find("[[api.accept]]").unwrap()..];
    repo.write(
        ".codewake.toml",
        format!("\u{feff}{}", lines.replace('\n', "\r\n")),
    );

    home.exits(0, &GATE);
    let analysis = home.json(&["diff"]);
    assert_eq!(analysis["breaking"][0]["accepted"], true);
    assert_eq!(analysis["semver"], "major");
}

#[test]
fn source_that_nothing_reads_never_passes_for_safe() {
    let repo = fixture::web();
    repo.write("a.lua", "return 1\n")
        .write("b.lua", "return 2\n")
        .write("run.sh", "true\n");
    let home = Home::new().within(repo.path());

    let analysis = home.json(&["diff"]);
    assert_eq!(
        analysis["summary"],
        "Updates 1 other file; touches 2 Lua files."
    );
    assert_eq!(column(&analysis["unanalysed"], "/file"), ["a.lua", "b.lua"]);
    assert_eq!(
        [
            &analysis["semver"],
            &analysis["risk"]["level"],
            &analysis["complete"]
        ],
        [&json!("unknown"), &json!("unknown"), &json!(false)]
    );
    home.exits(1, &GATE);
}

#[test]
fn a_mistake_in_the_policy_is_an_error_in_diff_and_a_diagnostic_in_history() {
    let repo = without_abort();
    repo.write(".codewake.toml", "[api]\napplicaton = true\n");
    let home = Home::new().within(repo.path());
    assert_has(
        &home.refusal(&["diff"]),
        ".codewake.toml:2: unknown field `applicaton`",
    );

    repo.commit("Misspell");
    assert_has(&home.text(&["index", "--json"]), "invalid_policy");
    assert_eq!(home.json(&["show"])["semver"], "major");
}

#[test]
fn run_tests_runs_the_selection_from_the_root_and_fails_with_it() {
    let repo = fixture::web();
    repo.edit("context.go", "first", "last");
    let home = Home::new().within(repo.path().join("render"));

    let tools = tempfile::tempdir().unwrap();
    let runner = tools.path().join("go");
    fs::write(
        &runner,
        "#!/bin/sh\ntest -f go.mod && echo \"ran $*\"\nexit $STATUS\n",
    )
    .unwrap();
    fs::set_permissions(&runner, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!(
        "{}:{}",
        tools.path().display(),
        std::env::var("PATH").unwrap()
    );

    for status in [0, 1] {
        let mut command = home.command(&["diff", "--run-tests", "--json"]);
        let output = command
            .env("PATH", &path)
            .env("STATUS", status.to_string())
            .output()
            .unwrap();

        assert_eq!(output.status.code(), Some(status));
        assert_has(
            &String::from_utf8_lossy(&output.stderr),
            "ran test . -run ^(TestFail)$",
        );
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap();
    }

    repo.commit("Edit");
    assert_has(
        &home.refusal(&["diff", "HEAD..HEAD~1", "--run-tests"]),
        "check out",
    );
}

#[test]
fn a_comment_with_nothing_to_report_is_a_few_lines() {
    let repo = fixture::web();
    repo.edit("context.go", "first", "last");

    let comment = Home::new()
        .within(repo.path())
        .text(&["diff", "--format", "markdown"]);
    assert_eq!(comment.lines().count(), 3, "{comment}");
}

#[test]
fn a_private_signature_is_shown_before_and_after() {
    let repo = fixture::web();
    repo.write("a.go", "package web\n\nfunc tidy(a int) {}\n")
        .commit("Add tidy");
    repo.edit("a.go", "a int", "a, b int");

    let text = Home::new().within(repo.path()).text(&["diff"]);
    assert_has(&text, "- func tidy(a int)\n  + func tidy(a, b int)");
}

#[test]
fn source_in_testdata_is_data() {
    let repo = fixture::web();
    repo.write("testdata/broken.js", "function (")
        .write("testdata/input.lua", "return 1\n")
        .write("testdata/Cart.java", "public class Cart {}\n");

    let analysis = Home::new().within(repo.path()).json(&["diff"]);
    assert_eq!(analysis["semver"], "patch");
    assert_eq!(analysis["risk"]["level"], "low");
    assert_eq!(analysis["test_packages"].as_array().unwrap().len(), 1);
}

/// What `diff` makes of a commit that rewrites one file.
fn rewriting(path: &str, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> serde_json::Value {
    let repo = TestRepo::new();
    repo.write(path, old).commit("Start");
    repo.write(path, new).commit("Rewrite");
    (Home::new().within(repo.path())).json(&["diff", "HEAD~1..HEAD"])
}

#[test]
fn a_spec_outside_a_spec_folder_is_no_test() {
    let (function, method) = ("pub fn run() {}\n", "def run; end\n");
    assert_eq!(
        rewriting("src/job_spec.rs", function, "")["semver"],
        "unknown"
    );
    assert_eq!(rewriting("spec/job_spec.rb", method, "")["semver"], "patch");
}

#[test]
fn utf16_is_judged_as_utf8_is() {
    let script = "-- Tidy\r\nDROP TABLE café;\r\n";
    let units = || {
        format!("\u{feff}{script}")
            .encode_utf16()
            .collect::<Vec<_>>()
    };
    let notices = |bytes: Vec<u8>| rewriting("1_tidy.sql", "", bytes)["notices"].take();

    let clean = notices(script.into());
    assert_has(&clean.to_string(), "Drops the table café.");
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(
            notices(units().into_iter().flat_map(order).collect()),
            clean
        );
    }
}

#[test]
fn a_file_that_was_not_read_is_not_blamed_on_its_syntax() {
    let pointer = "version https://git-lfs.github.com/spec/v1\n";
    let analysis = rewriting("a.go", pointer, "package a\n");

    assert_eq!(analysis["risk"]["level"], "unknown");
    assert!(!analysis.to_string().contains("syntax"), "{analysis}");
    assert_has(&analysis["unjudged"].to_string(), "an LFS pointer");
}

#[test]
fn a_change_cannot_hide_its_edit_by_marking_the_file_as_vendored() {
    let repo = TestRepo::with_files(&[
        ("lib/Cart.java", "public class Cart {}\n"),
        ("lib/Kept.java", "public class Kept {}\n"),
    ]);
    let home = Home::new().within(repo.path());
    repo.write(".gitattributes", "lib/** linguist-vendored\n");
    home.exits(0, &["diff", "--fail-on", "breaking"]);

    repo.write("lib/Cart.java", "");
    let printed = home.exits(1, &["diff", "--fail-on", "breaking"]);
    assert_has(&printed.err, "1 unjudged file");
}
