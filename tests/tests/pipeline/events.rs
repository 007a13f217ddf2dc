//! What the stages publish, and how they answer events that are late, foreign or fatal.

use std::collections::BTreeMap;
use std::time::Instant;

use codewake_analyze::Analyze;
use codewake_contracts::{ArtifactId, DeltaId, Event, RunStatus, StageName, Stream};
use codewake_delivery::Until;
use codewake_pipeline::Backend;
use codewake_ports::{Context, Deadline, Entry, Outcome, Stage};
use codewake_tests::TestRepo;
use serde_json::{Value, json};

use crate::home::{Home, assert_same, repo_id, request};
use crate::project::{rearrange, small_project};
use crate::sabotage::sync_with;

fn published(backend: &Backend, checkout: &TestRepo) -> Vec<Event> {
    let entries = backend.ports().bus.retained(&repo_id(checkout)).unwrap();
    entries
        .iter()
        .map(|entry| Event::decode(entry.stream, &entry.payload).unwrap())
        .collect()
}

#[test]
fn one_trace_runs_through_every_stream() {
    let (checkout, home) = (small_project(), Home::new());
    let backend = home.open();
    backend.index(&request(&checkout)).unwrap();

    let token = home.repo(&checkout).source().unwrap().unwrap().last_sync;
    let mut counts = BTreeMap::<_, usize>::new();
    for event in published(&backend, &checkout) {
        assert_eq!(event.trace_id(), token.as_ref());
        *counts.entry(event.stream().to_string()).or_default() += 1;
    }

    counts.remove("snapshot.progress").unwrap();
    let expected = json!({
        "sync.requested": 1, "repo.snapshot.ready": 1, "files.changed": 6, "commits.changed": 3,
        "chunks.ready": 4, "docs.parsed.ready": 1, "graph.artifact.ready": 1,
        "graph.delta.ready": 3, "commit.analysis.ready": 3,
    });
    assert_eq!(json!(counts), expected);
}

#[test]
fn chunks_are_stored_with_their_text() {
    let (checkout, home) = (small_project(), Home::new());
    let id = ArtifactId::of_file(&home.index(&checkout).snapshot_id, "cart/cart.go");

    let file = home
        .repo(&checkout)
        .chunks(&[id])
        .unwrap()
        .remove(0)
        .unwrap();
    let chunks: Vec<_> = file
        .hydrated()
        .map(|(chunk, text)| (&*chunk.symbol_name, text))
        .collect();

    let total = "func (c *Cart) Total() int { return Tax() }\n";
    assert_eq!(
        chunks,
        [("Cart", "type Cart struct{}\n"), ("Cart.Total", total)]
    );
}

/// Delivers events with only the required fields, and returns the streams of the replies.
fn replies_to_another_producer(commit: impl Fn(&TestRepo) -> String) -> Vec<String> {
    let checkout = small_project();
    let home = Home::of(&checkout);
    let before = home.answers(&checkout);

    let entry = |stream, mut payload: Value| {
        payload["repo_id"] = json!(repo_id(&checkout));
        payload["snapshot_id"] = json!("snap_01");
        payload["commit_sha"] = json!(commit(&checkout));
        Entry {
            stream,
            payload: payload.to_string().into(),
        }
    };
    let file = json!({ "file_path": "main.go", "language": "go", "file_kind": "code", "change_type": "added" });
    let entries = vec![
        entry(Stream::RepoSnapshotReady, json!({ "ref": "main" })),
        entry(Stream::FilesChanged, file),
        entry(Stream::CommitsChanged, json!({})),
    ];

    let backend = home.open();
    backend.ports().bus.append(entries.clone()).unwrap();
    backend.delivery().unwrap().run(Until::Idle).unwrap();
    assert_eq!(backend.ports().bus.dead_letters().unwrap(), []);
    assert_same(
        &home.answers(&checkout),
        &before,
        "the head is not another producer's to move",
    );

    let mut replies = published(&backend, &checkout);
    replies.retain(|event| {
        event
            .subject()
            .is_some_and(|subject| subject.snapshot_id.as_str() == "snap_01")
    });
    replies.retain(|event| entries.iter().all(|entry| entry.stream != event.stream()));

    let mut streams: Vec<_> = replies
        .iter()
        .map(|event| event.stream().to_string())
        .collect();
    streams.sort();
    streams
}

#[test]
fn another_producers_events_are_processed_if_their_commit_is_mirrored() {
    assert_eq!(
        replies_to_another_producer(|checkout| checkout.commits()[1].short().to_owned()),
        [
            "chunks.ready",
            "commit.analysis.ready",
            "graph.artifact.ready",
            "graph.delta.ready"
        ]
    );
}

#[test]
fn another_producers_events_get_a_diagnostic_if_it_is_not() {
    assert_eq!(
        replies_to_another_producer(|_| "abc123".to_owned()),
        ["parser.diagnostics.ready"; 3]
    );
}

#[test]
fn what_crashes_its_stage_degrades_one_run_and_is_tried_in_the_next() {
    let checkout = small_project();
    let home = Home::of(&checkout);
    rearrange(&checkout);

    let run = sync_with(&home, &checkout, |stage, context, events| {
        for event in events {
            match event {
                Event::FileChanged(file)
                    if file.file_path == "cart/fee.go" && stage.name() == StageName::ParseFile =>
                {
                    panic!("a bad file")
                }
                Event::CommitsChanged(_) => panic!("a bad commit"),
                _ => {}
            }
        }
        stage.handle(context, events)
    });

    let codes: Vec<_> = run
        .diagnostics
        .iter()
        .map(|diagnostic| &*diagnostic.code)
        .collect();
    assert_eq!((run.status, run.files_parsed), (RunStatus::Degraded, 1));
    assert_eq!(codes, ["commit_failed", "file_failed"]);
    assert_eq!(home.open().ports().bus.dead_letters().unwrap().len(), 2);

    let next = home.index(&checkout);
    assert_eq!(
        (next.status, next.files_parsed, next.commits_analyzed),
        (RunStatus::Complete, 1, 1)
    );
    home.assert_as_cold(&checkout, "mended");
}

#[test]
fn a_stage_past_its_deadline_defers_all_its_work() {
    let checkout = small_project();
    let home = Home::of(&checkout);
    rearrange(&checkout);

    let run = sync_with(&home, &checkout, |stage, context, events| {
        let late = Context {
            deadline: Deadline::at(Instant::now()),
            ..context.clone()
        };
        let outcomes = stage.handle(&late, events)?;

        let is_work = |event: &Event| match event {
            Event::FileChanged(file) => {
                stage.name() == StageName::ParseFile && file.file_path == "cart/fee.go"
            }
            Event::SyncRequested(_) | Event::GraphArtifactReady(_) => false,
            _ => true,
        };
        for (_, outcome) in events
            .iter()
            .zip(outcomes)
            .filter(|(event, _)| is_work(event))
        {
            assert_eq!(outcome, Outcome::out_of_time(), "{}", stage.name());
        }
        stage.handle(context, events)
    });

    assert_eq!(
        (run.status, run.files_parsed, run.commits_analyzed),
        (RunStatus::Complete, 2, 1)
    );
}

#[test]
fn a_span_id_runs_through_every_stream() {
    let checkout = small_project();
    let home = Home::of(&checkout);
    rearrange(&checkout);

    let backend = home.open();
    let request =
        json!({ "repo_id": repo_id(&checkout), "trace_id": "ours", "span_id": "00f067aa" });
    let entry = Entry {
        stream: Stream::SyncRequested,
        payload: request.to_string().into(),
    };
    backend.ports().bus.append(vec![entry]).unwrap();
    backend.delivery().unwrap().run(Until::Idle).unwrap();

    let events = published(&backend, &checkout);
    assert!(
        events
            .iter()
            .any(|event| event.stream() == Stream::CommitAnalysisReady)
    );
    for event in events {
        assert_eq!(json!(event)["span_id"], "00f067aa", "{}", event.stream());
    }
}

#[test]
fn analyze_follows_the_delta_uri_within_its_repository() {
    let (ours, theirs) = (small_project(), small_project());
    let home = Home::of(&ours);
    home.index(&theirs);
    let (backend, commit) = (home.open(), &ours.commits()[1]);

    let analyze = |delta_uri: String| {
        let event = json!({
            "repo_id": repo_id(&ours), "snapshot_id": "snap_01", "commit_sha": commit.short(),
            "delta_id": "any", "delta_uri": delta_uri,
        });
        let event = Event::decode(Stream::GraphDeltaReady, &event.to_string()).unwrap();
        let context = Context::new(backend.ports(), repo_id(&ours));
        Analyze.handle(&context, &[event]).unwrap().remove(0)
    };
    let uri = |checkout| {
        format!(
            "mongo://graph_deltas/{}",
            DeltaId::published(&repo_id(checkout), commit)
        )
    };

    assert_eq!(analyze(uri(&ours)), Outcome::Done);
    let announced = published(&backend, &ours).pop().unwrap();
    assert_eq!(json!(announced)["commit_sha"], commit.as_str());

    for elsewhere in [
        uri(&theirs),
        uri(&ours).replace("graph_deltas", "api_keys"),
        "file:///x".into(),
    ] {
        assert!(matches!(analyze(elsewhere), Outcome::Skip(_)));
    }
}
