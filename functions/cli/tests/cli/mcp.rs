//! `codewake mcp`: every tool, its refusals, and a checkout that changes under it.

use codewake_tests::TestRepo;
use serde_json::json;

use crate::agent::Agent;
use crate::fixture::{shallow_clone, web};
use crate::harness::{Home, assert_has, path};

#[tokio::test]
async fn every_tool_answers_in_a_checkout_that_was_never_indexed() {
    let repo = web();
    repo.edit("context.go", "Abort() {}", "Abort(code int) {}")
        .commit("Give Abort a code");
    let home = Home::new().within(repo.path().join("render"));
    let agent = Agent::start(&home).await;

    let calls = [
        (
            "analyze_change",
            json!({"revision": "HEAD"}),
            vec![
                "Give Abort a code",
                "Semver: major",
                "Abort(code int)`. Not updated: web.TestAbort",
                "README.md:11",
            ],
        ),
        (
            "explain_symbol",
            json!({"symbol": "Context.JSON"}),
            vec![
                "writes the value",
                "c.Render(render.JSON",
                "web.Context.Fail context.go:24, context.go:25",
                "web.TestFail",
                "Responses README.md:7",
            ],
        ),
        (
            "history",
            json!({"symbol": "Abort"}),
            vec![
                "Commits (2):",
                "[signature] [breaking] Give Abort a code",
                "[added]",
            ],
        ),
        (
            "impact",
            json!({"symbol": "Text.Render"}),
            vec![
                "web.Context.Render context.go:17",
                "go test . -run '^(TestFail)$'",
            ],
        ),
        (
            "overview",
            json!({}),
            vec!["render render/: 1 files", "- README.md"],
        ),
        (
            "read_document",
            json!({"document": "README.md#stopping-early"}),
            vec!["from line 9", "Call `Context.Abort` to stop."],
        ),
        (
            "search",
            json!({"query": "response body", "limit": 1}),
            vec!["Hits (1 of", "method web.Context.JSON context.go:13"],
        ),
        ("unused", json!({}), vec!["Nothing is known to be unused."]),
        (
            "usages",
            json!({"symbol": "Abort"}),
            vec!["Calls (1):", "README.md:11"],
        ),
    ];

    let tools = agent.tools().await;
    assert!(
        tools
            .iter()
            .map(|tool| &*tool.name)
            .eq(calls.iter().map(|(tool, ..)| *tool))
    );
    assert!(tools.len() <= 10 && serde_json::to_string(&tools).unwrap().len() <= 13_000);

    for (tool, arguments, expected) in calls {
        let answer = agent.ask(tool, arguments).await;
        expected
            .into_iter()
            .for_each(|part| assert_has(&answer, part));
    }
    assert_has(
        &agent
            .ask("explain_symbol", json!({"symbol": "render.go:3"}))
            .await,
        "Implemented by (2):",
    );
}

#[tokio::test]
async fn it_sees_uncommitted_work_and_follows_new_commits() {
    let repo = web();
    let home = Home::indexed(&repo);
    let agent = Agent::start(&home).await;

    repo.write("retry.go", "package web\n\nfunc Retry() {}\n");
    assert_has(
        &agent.ask("analyze_change", json!({})).await,
        "added web.Retry retry.go:3",
    );
    agent.ask("impact", json!({"symbol": "Retry"})).await;
    assert_has(
        &agent
            .refusal("impact", json!({"symbol": "Retry", "at": "HEAD"}))
            .await,
        "Call `search`",
    );

    repo.commit("Add Retry");
    assert_has(
        &agent
            .ask("explain_symbol", json!({"symbol": "Retry"}))
            .await,
        "Nothing in this repository calls it.",
    );
    assert_has(
        &agent.ask("history", json!({"limit": 1})).await,
        "Commits (1 of 2):",
    );
    assert_has(
        &agent
            .ask("analyze_change", json!({"revision": "HEAD~1..HEAD"}))
            .await,
        "Semver: minor",
    );
}

#[tokio::test]
async fn a_long_document_is_read_in_parts_that_add_up() {
    let text: String = (1..=400)
        .map(|number| format!("## Part {number}\n{}\n", "word ".repeat(15)))
        .collect();
    let repo = TestRepo::with_files(&[("long.md", &text)]);
    let home = Home::new().within(repo.path());
    let agent = Agent::start(&home).await;

    let (mut read, mut parts) = (String::new(), 0);
    while read.len() < text.len() {
        let next = read.lines().count() + 1;
        let answer = agent
            .ask(
                "read_document",
                json!({"document": "long.md", "from_line": next}),
            )
            .await;

        read += answer.split("```").nth(1).unwrap().trim_start();
        parts += 1;
        assert_eq!(
            answer.contains(&format!("`from_line` {}", read.lines().count() + 1)),
            read.len() < text.len()
        );
    }
    assert_eq!((read, parts), (text, 3));
}

#[tokio::test]
async fn a_refusal_says_what_to_try() {
    let home = Home::new();
    let agent = Agent::start(&home).await;
    assert_has(
        &agent.refusal("overview", json!({})).await,
        "codewake index PATH",
    );

    let (first, second) = (web(), web());
    let id = home.json(&["index", path(first.path())])["repo_id"].clone();
    let refusals = [
        (
            "explain_symbol",
            json!({"symbol": "JSON"}),
            "- render.JSON render/render.go:7",
        ),
        (
            "impact",
            json!({"symbol": "Context.Abrot"}),
            "- web.Context.Abort",
        ),
        (
            "read_document",
            json!({"document": "nope.md"}),
            "Call `overview`",
        ),
        (
            "read_document",
            json!({"document": "README.md", "from_line": 99}),
            "ends at line 15",
        ),
        (
            "search",
            json!({"query": "x", "kind": "widget"}),
            "function, method",
        ),
        (
            "search",
            json!({"query": "x", "repo": "nope"}),
            id.as_str().unwrap(),
        ),
        ("search", json!({"query": "x", "language": "py"}), "`py`"),
        ("search", json!({"text": "x"}), "`query`"),
        ("analyze_change", json!({"revision": "nope"}), "nope"),
    ];
    for (tool, arguments, advice) in refusals {
        assert_has(&agent.refusal(tool, arguments).await, advice);
    }

    home.json(&["index", path(second.path())]);
    assert_has(&agent.refusal("history", json!({})).await, "Set `repo`");
    assert_has(
        &agent.ask("history", json!({"repo": id})).await,
        "Commits (1):",
    );
    assert_eq!(
        agent
            .ask("search", json!({"query": "Session"}))
            .await
            .matches("] struct web.Session")
            .count(),
        2
    );
}

#[tokio::test]
async fn a_checkout_that_cannot_be_indexed_says_why_until_it_can() {
    let repo = TestRepo::new();
    let home = Home::new().within(repo.path());
    let agent = Agent::start(&home).await;
    assert_has(&agent.refusal("overview", json!({})).await, "no commits");

    repo.write("README.md", "# Hello\n").commit("Begin");
    assert_has(&agent.ask("overview", json!({})).await, "- README.md");
}

#[tokio::test]
async fn a_function_taken_as_a_value_points_to_its_other_uses() {
    let repo = web();
    repo.write("hook.go", "package web\n\nvar hook = (*Context).Abort\n")
        .commit("Add a hook");
    let home = Home::indexed(&repo);
    let agent = Agent::start(&home).await;

    let answer = agent
        .ask("explain_symbol", json!({"symbol": "Abort"}))
        .await;
    assert_has(&answer, "\"Other uses\" lists such uses");
    assert_has(&answer, "Other uses (1):");
}

#[tokio::test]
async fn the_commit_at_which_a_shallow_clone_ends_has_no_semver() {
    let repo = web();
    repo.edit("context.go", "Abort", "Stop").commit("Rename");
    let clone = shallow_clone(&repo);
    let home = Home::new().within(clone.path());
    home.json(&["index"]);

    let agent = Agent::start(&home).await;
    let answer = agent
        .ask("analyze_change", json!({"revision": "HEAD"}))
        .await;
    assert_has(&answer, "Semver: unknown.");
}
