//! Answers are about the files on the disk, and no `index` has to come first.

use std::collections::BTreeMap;
use std::fs;

use codewake_tests::{TestRepo, git, run_git};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::agent::Agent;
use crate::fixture::web;
use crate::harness::{Home, assert_has, column, names, path};

const RETRY: &str = "package web\n\n// Retry backs off.\nfunc Retry(c *Context) { c.Abort() }\n";

#[test]
fn the_first_question_indexes_the_tip_and_a_later_one_the_history() {
    let repo = web();
    repo.write("retry.go", RETRY).commit("Add Retry");
    let home = Home::new().within(repo.path());

    assert_eq!(names(&home.json(&["callers", "Abort"]))[0], "Retry");
    let status = home.json(&["status"]);
    assert_eq!(status["last_run"]["commits_analyzed"], 0);
    assert_eq!(status["history"], "all");

    let log = home.exits(0, &["log", "Retry"]);
    assert_has(&log.out, "Add Retry");
    assert_eq!(log.err, "");
    assert_eq!(home.json(&["log"]), Home::indexed(&repo).json(&["log"]));
}

#[test]
fn edits_are_seen_at_once_and_commits_stay_as_they_are() {
    let repo = web();
    let home = Home::indexed(&repo);
    let export = home.text(&["export"]);

    repo.write("retry.go", RETRY)
        .edit("context.go", ") Fail()", ") GiveUp()")
        .write("guide.md", "# Guide\n\nBack off with `Retry`.\n")
        .remove("internal/notes.md");

    assert_eq!(home.json(&["symbol", "Retry"])["doc"], "Retry backs off.");
    assert_eq!(
        names(&home.json(&["callers", "Context.JSON"])),
        ["Context.GiveUp"]
    );
    assert_eq!(
        column(&home.json(&["docs"]), "/file"),
        ["README.md", "guide.md"]
    );
    assert!(names(&home.json(&["search", "backs off"])).contains(&"Retry"));
    assert_has(&home.refusal(&["symbol", "Context.Fail"]), "no symbol");

    assert_has(
        &home.text(&["symbol", "Context.Fail", "--at", "HEAD"]),
        ") Fail()",
    );
    assert_has(&home.text(&["log", "Context.Fail"]), "added");
    assert_eq!(home.text(&["export"]), export);
}

#[test]
fn a_file_in_mid_edit_keeps_the_rest_and_the_answer_says_so() {
    let repo = web();
    let home = Home::indexed(&repo);
    repo.edit("context.go", "Abort() {}", "Abort() { if ( }");

    let answer = home.exits(0, &["symbol", "Context.JSON"]);
    assert_has(&answer.err, "context.go does not parse as it is now");
}

#[test]
fn a_rebase_that_stopped_at_a_conflict_is_answered_from_the_disk() {
    let repo = web();
    repo.branch("side").write("retry.go", RETRY);
    repo.write("name.go", "package web\n\nfunc Ours() {}\n")
        .commit("Ours");
    repo.switch("main");
    repo.write("name.go", "package web\n\nfunc Theirs() {}\n")
        .commit("Theirs");
    let home = Home::indexed(&repo);

    let mut rebase = git();
    rebase
        .current_dir(repo.path())
        .args(["rebase", "main", "side"]);
    assert!(!rebase.output().unwrap().status.success());
    assert_has(
        &home.exits(0, &["symbol", "Retry"]).err,
        "name.go does not parse",
    );

    repo.write("name.go", "package web\n\nfunc Both() {}\n");
    assert_eq!(home.json(&["symbol", "Both"])["file"], "name.go");
    home.refusal(&["symbol", "Theirs"]);
}

#[test]
fn an_index_that_is_set_to_another_ref_answers_for_that_and_says_so() {
    let repo = web();
    repo.tag("v1").write("retry.go", RETRY).commit("Add Retry");
    let home = Home::new().within(repo.path());
    home.json(&["index", "--ref", "v1"]);

    assert_has(
        &home.refusal(&["symbol", "Retry"]),
        "set to v1, which is not checked out",
    );
}

#[tokio::test]
async fn a_linked_worktree_shares_the_index_of_its_repository() {
    let (repo, elsewhere) = (web(), TempDir::new().unwrap());
    let linked = elsewhere.path().join("side");
    run_git(
        repo.path(),
        &["worktree", "add", "-b", "side", path(&linked)],
    );
    fs::write(linked.join("retry.go"), RETRY).unwrap();
    run_git(&linked, &["add", "."]);
    run_git(&linked, &["commit", "-m", "Add Retry"]);

    let home = Home::new().within(&linked);
    assert_eq!(column(&home.json(&["log"]), "/subject")[0], "Add Retry");
    let in_main =
        |question: &[&str]| home.json(&[question, &["--repo", path(repo.path())]].concat());
    assert_eq!(home.json(&["docs"]), in_main(&["docs"]));
    assert_eq!(in_main(&["log"]).as_array().unwrap().len(), 1);
    assert_eq!(home.json(&["repos"]).as_array().unwrap().len(), 1);

    let agent = Agent::start(&home).await;
    agent
        .ask("explain_symbol", json!({"symbol": "Retry"}))
        .await;
    let of_main = json!({"symbol": "Retry", "repo": path(repo.path())});
    assert_has(&agent.refusal("explain_symbol", of_main).await, "no symbol");

    let own = home.json(&["index"])["repo_id"].clone();
    assert_ne!(own, in_main(&["status"])["repo_id"]);
    assert_eq!(own, home.json(&["status"])["repo_id"]);
}

const WORDS: [&str; 4] = ["alpha", "beta", "gamma", "delta"];
const EXTENSIONS: [&str; 4] = ["go", "ts", "py", "md"];

/// A file that declares its word, and uses another file's. One in six is left half-typed.
fn random_file(random: &mut fastrand::Rng) -> (String, String) {
    let [own, used] = [(); 2].map(|()| random.choice(WORDS).unwrap());
    let extension = random.choice(EXTENSIONS).unwrap();
    let gap = "\n".repeat(random.usize(1..4));

    let mut text = source(extension, own, used).replace("\n\n", &format!("\n{gap}"));
    if random.u8(..6) == 0 {
        text.push_str("\nhalf(typed, {\n");
    }
    (format!("{own}.{extension}"), text)
}

fn source(extension: &str, own: &str, used: &str) -> String {
    let import = |line: String| if own == used { String::new() } else { line };
    match extension {
        "go" => format!("package shop\n\nfunc {own}_go() {{ {used}_go() }}\n"),
        "ts" => {
            import(format!("import {{ {used}_ts }} from './{used}';\n"))
                + &format!("\n\nexport function {own}_ts(): void {{ {used}_ts(); }}\n")
        }
        "py" => {
            import(format!("from {used} import {used}_py\n"))
                + &format!("\n\ndef {own}_py():\n    {used}_py()\n")
        }
        _ => format!("# {own}\n\nSee `{used}_go` and [more]({used}.md).\n"),
    }
}

/// What both front ends say, by question, less what tells one history from another.
async fn answers(home: &Home, agent: &Agent, symbol: &str) -> BTreeMap<&'static str, String> {
    let printed = |arguments: &[&str]| {
        let output = home
            .command(&[arguments, &["--json"]].concat())
            .output()
            .unwrap();
        let mut answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        for field in ["commit_count", "commit_sha", "repo_id"] {
            answer.as_object_mut().map(|fields| fields.remove(field));
        }
        format!("{} {answer}", output.status)
    };

    let about = json!({"symbol": symbol});
    BTreeMap::from([
        ("symbol", printed(&["symbol", symbol])),
        ("callers", printed(&["callers", symbol])),
        ("overview", printed(&["overview"])),
        (
            "search",
            printed(&["search", "alpha beta", "--limit", "50"]),
        ),
        ("usages", agent.result("usages", about.clone()).await.1),
        ("explain", agent.result("explain_symbol", about).await.1),
        (
            "hits",
            agent.result("search", json!({"query": "gamma"})).await.1,
        ),
    ])
    .into_iter()
    .map(|(question, answer)| {
        let lines = answer.lines().filter(|line| !line.contains("parse as"));
        (
            question,
            lines.collect::<Vec<_>>().join("\n").trim().to_owned(),
        )
    })
    .collect()
}

fn committed_copy(repo: &TestRepo) -> TestRepo {
    let copy = TestRepo::new();
    for entry in fs::read_dir(repo.path()).unwrap().map(Result::unwrap) {
        if let Ok(text) = fs::read(entry.path()) {
            copy.write(entry.file_name().to_str().unwrap(), text);
        }
    }
    copy.commit("Copy");
    copy
}

#[tokio::test]
async fn random_edits_reverts_and_checkouts_are_answered_as_a_cold_index_would() {
    let mut random = fastrand::Rng::with_seed(16);
    let repo = TestRepo::new();
    repo.write("go.mod", "module example.com/shop\n");
    for (extension, own) in EXTENSIONS.iter().flat_map(|it| WORDS.map(|own| (it, own))) {
        repo.write(
            &format!("{own}.{extension}"),
            source(extension, own, "alpha"),
        );
    }
    let mut commits = vec![repo.commit("Start").to_string()];

    let home = Home::new().within(repo.path());
    let agent = Agent::start(&home).await;
    for symbol in ["alpha_go", "alpha_ts", "alpha_py"] {
        assert_has(
            &agent.ask("usages", json!({"symbol": symbol})).await,
            "- beta.",
        );
    }

    for step in 0..12 {
        let (file, text) = random_file(&mut random);
        let git = |arguments: &[&str]| drop(run_git(repo.path(), arguments));
        match random.u8(..10) {
            0 => git(&["checkout", "HEAD", "--", "."]),
            1 => git(&["checkout", "--force", random.choice(&commits).unwrap()]),
            2 => drop(fs::remove_file(repo.path().join(&file))),
            3 | 4 => {
                repo.write(&file, text);
                git(&["add", "--all"]);
                git(&["commit", "--allow-empty", "-m", "Edit"]);
                commits.push(repo.head().to_string());
            }
            _ => _ = repo.write(&file, text),
        }

        let symbol = file.replace(".md", ".go").replace('.', "_");
        let warm = answers(&home, &agent, &symbol).await;

        let copy = committed_copy(&repo);
        let cold_home = Home::indexed(&copy);
        let cold = answers(&cold_home, &Agent::start(&cold_home).await, &symbol).await;
        assert_eq!(warm, cold, "step {step}, {file}");
    }
}
