//! Findings at their lines: SARIF, annotations, and the Action that prints them.

use std::path::Path;
use std::{env, fs, iter};

use codewake_tests::run_git;
use serde_json::{Value, json};

use crate::fixture;
use crate::harness::{Home, assert_has, path};

#[test]
fn a_file_name_stays_text() {
    let repo = fixture::web();
    repo.write("a, b:100%\n::error::é.lua", "return 1\n");
    let home = Home::new().within(repo.path());

    let annotations = home.text(&["diff", "--format", "github"]);
    assert_eq!(annotations.lines().count(), 1);
    assert_has(
        &annotations,
        "::notice file=a%2C b%3A100%25%0A%3A%3Aerror%3A%3Aé.lua,line=1,title=Not judged::",
    );

    let log: Value = serde_json::from_str(&home.text(&["diff", "--format", "sarif"])).unwrap();
    let location = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        location["artifactLocation"]["uri"],
        "a%2C%20b%3A100%25%0A%3A%3Aerror%3A%3A%C3%A9.lua"
    );
}

#[test]
fn a_removed_package_is_marked_in_one_of_its_files() {
    let repo = fixture::web();
    repo.write("gone/gone.go", "package gone\n\nfunc Gone() {}\n");
    repo.commit("Add a package");
    fs::remove_dir_all(repo.path().join("gone")).unwrap();
    let home = Home::new().within(repo.path());

    let annotations = home.text(&["diff", "--format", "github"]);
    assert_has(&annotations, "::error file=gone/gone.go,line=1,");
}

#[test]
fn the_action_judges_a_shallow_checkout_of_the_merge_ref() {
    let origin = fixture::web();
    let base = origin.head();
    origin.branch("trunk").branch("topic").switch("topic");
    origin.edit("context.go", fixture::ABORT, "");
    origin.commit("Remove Abort");
    origin.switch("trunk");
    origin.write(
        "stop.go",
        "package web\n\nfunc stop(c *Context) { c.Abort() }\n",
    );
    origin.commit("Use Abort");
    origin.edit("context.go", fixture::ABORT, "");
    let merge = origin.commit_merge("topic", "Merge").to_string();
    run_git(origin.path(), &["update-ref", "refs/pull/1/merge", &merge]);

    let runner = tempfile::tempdir().unwrap();
    let url = format!("file://{}", path(origin.path()));
    let git = |arguments: &[&str]| run_git(runner.path(), arguments);
    git(&["init", "--quiet"]);
    git(&["remote", "add", "origin", &url]);
    git(&[
        "fetch",
        "--quiet",
        "--depth=1",
        "origin",
        "refs/pull/1/merge",
    ]);
    git(&["checkout", "--quiet", "FETCH_HEAD"]);

    let binaries = Path::new(env!("CARGO_BIN_EXE_codewake")).with_file_name("");
    let inherited = env::var_os("PATH").unwrap();
    let search = env::join_paths(iter::once(binaries).chain(env::split_paths(&inherited)));
    let (search, home) = (search.unwrap(), tempfile::tempdir().unwrap());
    let review = |git_ref: &str, fail_on: &str| {
        let script = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../packaging/action/review.sh"
        );
        let output = std::process::Command::new(script)
            .current_dir(runner.path())
            .env("PATH", &search)
            .env("CODEWAKE_HOME", home.path())
            .envs([("GITHUB_REF", git_ref), ("GITHUB_SHA", &merge)])
            .envs([("BASE", base.as_str()), ("FAIL_ON", fail_on)])
            .envs([("GITHUB_STEP_SUMMARY", "summary"), ("SARIF", "sarif")])
            .output()
            .unwrap();
        (
            output.status.code(),
            String::from_utf8(output.stdout).unwrap(),
        )
    };
    let written = |name| fs::read_to_string(runner.path().join(name)).unwrap();

    let (status, annotations) = review("refs/pull/1/merge", "breaking, broken-uses");
    assert_eq!(status, Some(1));
    assert_has(&annotations, "title=Breaking change::Context.Abort");
    assert_has(
        &annotations,
        "::error file=stop.go,line=3,title=Broken use::",
    );
    assert_has(&written("summary"), "Context.Abort");
    let log: Value = serde_json::from_str(&written("sarif")).unwrap();
    assert_eq!(log["runs"][0]["results"][0]["level"], json!("error"));

    let (status, annotations) = review("refs/heads/trunk", "");
    assert_eq!(status, Some(0));
    assert_has(&annotations, "title=Breaking change::Context.Abort");
}
