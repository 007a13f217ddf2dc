//! What other producers and careless callers send.

use codewake_contracts::{RunStatus, Stream};
use codewake_ports::{Entry, object_uri};
use codewake_tests::stack::Stack;
use codewake_tests::{Behaviour, GitServer, TestRepo};
use serde_json::{Value, json};

use crate::probe::{Probe, Ticket};

fn one_function() -> TestRepo {
    TestRepo::with_files(&[("app.go", "package app\n\nfunc Run() {}\n")])
}

#[test]
#[ignore = "needs the local stack"]
fn bad_events_are_acked_logged_and_counted_and_their_batch_goes_on() {
    let (stack, repo) = (Stack::running(), one_function());
    let probe = Probe::new(&stack);
    let ticket = probe.request("app", &repo);
    assert_eq!(probe.run(&ticket).status, RunStatus::Complete);

    let event = |snapshot: &str, changes: Value| {
        let mut event = json!({
            "event_id": "evt_01", "event_version": "v1", "repo_id": ticket.repo_id,
            "snapshot_id": snapshot, "commit_sha": repo.head(), "file_path": "app.go",
            "language": "go", "file_kind": "code", "change_type": "added",
        });
        for (name, value) in changes.as_object().unwrap() {
            event[name] = value.clone();
        }
        event.to_string()
    };
    let payloads = [
        "{ not JSON".to_owned(),
        event("invalid", json!({ "file_path": "" })),
        event("future", json!({ "event_version": "v9" })),
        event(
            "unmirrored",
            json!({ "commit_sha": "0123456789012345678901234567890123456789" }),
        ),
        event(
            "outside",
            json!({ "artifact_uri": object_uri(&"another/repo".into(), "pack") }),
        ),
        event("minimal", json!({})),
    ];
    let entries = payloads.map(|payload| Entry {
        stream: Stream::FilesChanged,
        payload: payload.into(),
    });
    probe.store.ports().bus.append(entries.into()).unwrap();
    probe.wait_until_drained();

    let snapshots = |stream| -> Vec<_> {
        let events = probe.events(&ticket.repo_id, stream).into_iter();
        let foreign = events.filter(|event| event.get("trace_id").is_none());
        foreign.map(|event| event["snapshot_id"].clone()).collect()
    };
    assert_eq!(snapshots(Stream::ChunksReady), ["minimal"]);
    let mut diagnosed = snapshots(Stream::ParserDiagnosticsReady);
    diagnosed.sort_by_key(Value::to_string);
    assert_eq!(diagnosed, ["outside", "unmirrored"]);

    stack.stop("bridge");
    let of_parser = |line: &&Value| line["stage"] == "parse-file" || line["Stage"] == "parse-file";
    let sum = |lines: &[Value], name: &str| -> u64 {
        lines
            .iter()
            .filter(of_parser)
            .filter_map(|line| line[name].as_u64())
            .sum()
    };
    assert_eq!(sum(&stack.logged("bridge", "skipped"), "count"), 5);
    assert_eq!(sum(&stack.log("bridge"), "Skipped"), 5);
    probe.assert_as_embedded("app", &repo);
}

#[test]
#[ignore = "needs the local stack"]
fn sync_clones_only_what_it_is_allowed_to() {
    let (mut stack, repo) = (Stack::new(), one_function());
    stack.set("CODEWAKE_MAX_CLONE_MB", "1");
    stack.start_all_but(&[]);
    let probe = Probe::new(&stack);
    let failure = |ticket: &Ticket| probe.finished(ticket).failure.unwrap().message;

    let unlisted = GitServer::start();
    let path = repo.path().to_str().unwrap();
    for (url, complaint) in [
        (unlisted.serve("app", repo.path()), "CODEWAKE_GIT_HOSTS"),
        (path.to_owned(), "local"),
        (format!("file://{path}"), "local"),
    ] {
        let refusal = stack
            .invoke_with("sync", &json!({ "url": url }))
            .unwrap_err();
        assert!(refusal.contains(complaint), "{url}: {refusal}");
    }
    assert!(
        stack
            .invoke_with("sync", &json!({ "uri": "typo" }))
            .unwrap_err()
            .contains("url")
    );

    // The command line leaves the checking to the function.
    let output = stack
        .shared()
        .args(["index", &unlisted.serve("app", repo.path())])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("CODEWAKE_GIT_HOSTS"));

    stack.git.behave(Behaviour::Redirect(unlisted.origin()));
    assert!(failure(&probe.request("app", &repo)).contains("CODEWAKE_GIT_HOSTS"));
    assert!(unlisted.take_log().is_empty());

    stack.git.behave(Behaviour::Open);
    let mut noise = vec![0; 3 << 20];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    repo.write("large.bin", noise).commit("Grow");
    assert!(failure(&probe.request("app", &repo)).contains("CODEWAKE_MAX_CLONE_MB"));
}
