//! Repositories and files as people really have them give the same graph as clean ones.

use std::fs;
use std::path::Path;

use codewake_tests::{GitDaemon, GitServer, TestRepo, run_git};
use serde_json::json;
use tempfile::TempDir;

use crate::fixture::{self, FILES};
use crate::harness::{Home, assert_has, column, names, path};

fn export_of(location: &str) -> String {
    let home = Home::new();
    assert_eq!(
        home.json(&["index", location])["status"],
        "complete",
        "{location}"
    );
    home.text(&["export"])
}

#[test]
fn every_kind_of_checkout_gives_the_same_graph() {
    let repo = fixture::web();
    let clean = export_of(path(repo.path()));
    let elsewhere = TempDir::new().unwrap();
    let [linked, bare, spaced] =
        ["linked", "bare.git", "my café"].map(|name| elsewhere.path().join(name));

    run_git(
        repo.path(),
        &["worktree", "add", "-b", "side", path(&linked)],
    );
    run_git(repo.path(), &["clone", "--bare", ".", path(&bare)]);
    run_git(repo.path(), &["clone", ".", path(&spaced)]);
    run_git(&spaced, &["checkout", "--detach"]);
    run_git(&bare, &["branch", "--move", "main", "trunk/1.x"]);

    for location in [&repo.path().join("render"), &linked, &bare, &spaced] {
        assert_eq!(export_of(path(location)), clean, "{}", location.display());
    }
    assert_eq!(export_of(&format!("file://{}", path(&bare))), clean);
}

#[test]
fn every_spelling_of_a_url_is_one_repository() {
    let repo = fixture::web();
    run_git(repo.path(), &["branch", "--move", "trunk"]);
    let server = GitServer::start();
    let url = server.serve("team/web", repo.path());
    let url = url.trim_end_matches(".git");

    let home = Home::new();
    assert_eq!(home.json(&["index", url])["status"], "complete");
    for spelling in [".git", "/", ".git/"].map(|ending| format!("{url}{ending}")) {
        assert_eq!(home.json(&["index", &spelling])["status"], "unchanged");
        assert_eq!(
            names(&home.json(&["callers", "Context.JSON", "--repo", &spelling])),
            ["Context.Fail"]
        );
    }

    let clean = export_of(path(repo.path()));
    assert_eq!(home.text(&["export", "--repo", "web"]), clean);
    assert_eq!(export_of(&GitDaemon::start().url(repo.path())), clean);
}

#[test]
fn how_files_were_saved_changes_nothing() {
    let clean = fixture::web();
    let answers = |repo: &TestRepo| {
        let home = Home::indexed(repo);
        let questions: [&[&str]; 3] = [
            &["export"],
            &["symbol", "Context.JSON", "--json"],
            &["docs", "README.md"],
        ];
        questions.map(|question| home.text(question))
    };

    let ways: [fn(&str) -> String; 3] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.trim_end().to_owned(),
    ];
    let expected = answers(&clean);
    for save in ways {
        let repo = TestRepo::new();
        for (file, text) in FILES {
            repo.write(file, save(text));
        }
        repo.commit("Start");
        assert_eq!(answers(&repo), expected);
    }
}

#[test]
fn odd_names_stray_bytes_and_every_kind_of_heading_are_read() {
    let repo = fixture::web();
    repo.write(
        "my café/größe.go",
        b"package size\n\n// Caf\xe9.\nfunc Of() {}\n\nfunc Twice() { Of() }\n",
    );
    repo.write(
        "my café/Read Me.MD",
        "Title\n=====\n\n```sh\n# a comment\n```\n\nPart\n----\n",
    );
    repo.commit("Add odd files");
    let home = Home::indexed(&repo);

    let callers = home.json(&["callers", "my café/größe.go:4"]);
    assert_eq!(
        callers[0]["sites"],
        json!([{"file": "my café/größe.go", "line": 6}])
    );

    let document = home.json(&["docs", "my café/Read Me.MD"]);
    assert_eq!(column(&document["sections"], "/name"), ["Title", "Part"]);
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_is_reported_and_passed_over() {
    let repo = fixture::web();
    std::os::unix::fs::symlink("context.go", repo.path().join("link.go")).unwrap();
    repo.write("binary.go", b"package web\0\x01");
    repo.write(
        "large.md",
        "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
    );
    repo.commit("Add what is not source");

    let home = Home::new().within(repo.path());
    let run = home.json(&["index"]);
    assert_eq!(
        column(&run["diagnostics"], "/code"),
        ["binary_content", "lfs_pointer", "symlink"]
    );
    assert_eq!(
        names(&home.json(&["callers", "Context.JSON"])),
        ["Context.Fail"]
    );
    assert_has(&home.text(&["status"]), "large.md");
}

#[test]
fn paths_are_shown_and_read_from_the_working_directory() {
    let repo = fixture::web();
    let home = Home::indexed(&repo).within(repo.path().join("render"));

    assert_has(&home.text(&["callers", "render.go:11"]), "../context.go:18");
    assert_eq!(
        home.json(&["symbol", "../context.go:13"])["file"],
        "context.go"
    );
}

#[test]
fn nothing_is_written_in_the_checkout() {
    fn contents(directory: &Path) -> Vec<(String, Vec<u8>)> {
        let entries = fs::read_dir(directory)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let mut files: Vec<_> = entries
            .flat_map(|entry| match entry.is_dir() {
                true => contents(&entry),
                false => vec![(path(&entry).to_owned(), fs::read(&entry).unwrap())],
            })
            .collect();
        files.sort();
        files
    }

    let repo = fixture::web();
    repo.edit("context.go", "Abort", "Stop")
        .write("new.go", "package web\n");
    let before = contents(repo.path());

    let home = Home::indexed(&repo);
    home.text(&["diff"]);
    home.text(&["gc"]);
    home.text(&["forget", "."]);
    assert!(contents(repo.path()) == before);
}

#[test]
fn no_other_repository_stands_in_for_the_one_that_git_dir_names() {
    let (indexed, other) = (fixture::web(), TestRepo::new());
    let home = Home::new();
    home.json(&["index", path(indexed.path())]);

    let home = home.with_variable("GIT_DIR", path(&other.path().join(".git")));
    assert_has(&home.refusal(&["overview"]), "GIT_DIR");
}
