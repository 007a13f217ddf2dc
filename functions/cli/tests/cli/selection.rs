//! Inside a checkout, a command is about that checkout or says why it cannot be.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};

use codewake_tests::{TestRepo, run_git};
use serde_json::json;
use tempfile::TempDir;

use crate::agent::Agent;
use crate::fixture;
use crate::harness::{Home, assert_has, column, path};

const GATE: [&str; 4] = ["diff", "HEAD~1..HEAD", "--fail-on", "breaking"];

/// A repository whose last commit breaks nothing, and a home in which it alone is indexed.
fn bystander() -> (TestRepo, Home) {
    let repo = fixture::web();
    repo.write("NEWS.md", "# News\n").commit("Add news");
    let home = Home::indexed(&repo);
    (repo, home)
}

fn with_a_break() -> TestRepo {
    let repo = TestRepo::with_files(&[
        ("go.mod", "module example.com/cart\n"),
        ("cart.go", "package cart\n\nfunc Total() {}\n"),
    ]);
    repo.edit("cart.go", "Total", "total").commit("Hide Total");
    repo
}

#[test]
fn an_unindexed_checkout_gets_no_answer_about_another() {
    let ((other, home), repo) = (bystander(), with_a_break());
    let home = home.within(repo.path());

    let refusal = home.refusal(&["events"]);
    assert_has(&refusal, &format!("{} is not indexed", path(repo.path())));
    assert_has(&home.exits(0, &["status"]).err, "is not indexed");
    assert_has(&home.exits(1, &GATE).out, "Total");
    assert_has(&home.text(&["log"]), "Hide Total");
    assert_has(&home.text(&["export"]), "cart.total");
    home.text(&["overview", "--repo", path(other.path())]);
}

#[tokio::test]
async fn a_checkout_that_cannot_be_opened_is_never_passed_over() {
    let (other, mut home) = bystander();
    let (repo, elsewhere) = (with_a_break(), TempDir::new().unwrap());

    // A linked worktree as a container sees it, and a damaged repository inside a sound one.
    let (linked, nested) = (elsewhere.path().join("linked"), other.path().join("nested"));
    run_git(repo.path(), &["worktree", "add", path(&linked)]);
    run_git(repo.path(), &["clone", ".", path(&nested)]);
    fs::remove_file(nested.join(".git/HEAD")).unwrap();
    drop(repo);

    for checkout in [linked, nested] {
        home = home.within(&checkout);
        let cause = format!("cannot open the repository at {}", path(&checkout));

        for command in [&GATE[..], &["overview"], &["status"], &["index"]] {
            assert_has(&home.refusal(command), &cause);
        }
        let agent = Agent::start(&home).await;
        assert_has(&agent.refusal("overview", json!({})).await, &cause);
    }
}

#[tokio::test]
async fn another_users_checkout_is_read_only_where_git_would_trust_it() {
    let ((_other, home), repo) = (bystander(), with_a_break());
    if repo.path().metadata().unwrap().uid() != 0 {
        return eprintln!("skipped: only root can give a checkout away");
    }
    chown(repo.path(), Some(1234), None).unwrap();

    let user = TempDir::new().unwrap();
    let home = (home.within(repo.path()))
        .with_variable("HOME", path(user.path()))
        .with_variable("GIT_CONFIG_NOSYSTEM", "1")
        .with_variable("GIT_CONFIG_GLOBAL", path(&user.path().join("settings")))
        .with_variable("GIT_CONFIG_COUNT", "0");

    for command in [&GATE[..], &["overview"], &["show", "--repo", "."]] {
        assert_has(&home.refusal(command), "another user owns it");
    }
    let agent = Agent::start(&home).await;
    assert_has(&agent.refusal("overview", json!({})).await, "another user");

    let allowed = format!("[safe]\ndirectory = {}\n", path(repo.path()));
    fs::write(user.path().join("settings"), allowed).unwrap();
    assert_has(&home.exits(1, &GATE).out, "Total");
    assert_has(&agent.ask("overview", json!({})).await, "cart");

    fs::remove_file(user.path().join("settings")).unwrap();
    let home = home
        .with_variable("GIT_CONFIG_COUNT", "1")
        .with_variable("GIT_CONFIG_KEY_0", "safe.directory")
        .with_variable("GIT_CONFIG_VALUE_0", "*");
    assert_has(&home.exits(1, &GATE).out, "Total");
}

#[test]
fn a_repositorys_name_wins_over_a_folder_of_that_name() {
    let ((repo, home), elsewhere) = (bystander(), TempDir::new().unwrap());
    let (cart, namesake) = (with_a_break(), elsewhere.path().join("render"));
    run_git(cart.path(), &["clone", ".", path(&namesake)]);
    home.json(&["index", path(&namesake)]);

    let packages = |name| home.json(&["packages", "--repo", name])["packages"].clone();
    assert!(repo.path().join("render").is_dir());
    assert_eq!(column(&packages("render"), "/name"), ["cart"]);
    assert_eq!(column(&packages("./render"), "/name"), ["web", "render"]);
    home.exits(1, &[&GATE[..], &["--repo", "render"]].concat());
}
