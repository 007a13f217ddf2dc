//! The store does not grow with the number of syncs, and `gc` and `forget` delete just what they should.

use std::sync::Arc;

use codewake_contracts::{RunStatus, StageName};
use codewake_delivery::{Settings, Until};
use codewake_pipeline::{Backend, Request};
use codewake_ports::watch::{Counter, Watcher};
use codewake_ports::{Collection, Context, Ports, Record, Result, Stage};
use codewake_store::{Collected, FORMAT_VERSION, History, RepoStore};
use codewake_tests::{RandomHistory, TestRepo};
use jiff::Timestamp;
use serde_json::json;

use crate::countdown::Countdown;
use crate::home::{Home, assert_same, repo_id, request};
use crate::project::{rearrange, small_project};
use crate::sabotage::{Sabotage, sync_with};

fn gc(home: &Home, checkout: &TestRepo) -> Collected {
    let backend = home.open();
    let collected = backend.gc(&repo_id(checkout)).unwrap().unwrap();
    backend.ports().records.compact().unwrap();
    collected
}

#[test]
fn after_200_syncs_and_gc_the_store_is_about_the_size_of_a_fresh_one() {
    let mut history = RandomHistory::new(6000);
    let home = Home::of(history.repo());

    for _ in 0..199 {
        assert_eq!(
            home.index(history.grow(1).repo()).status,
            RunStatus::Complete
        );
    }

    // A store keeps its last run's events, so both end with the same run.
    let fresh = Home::of(history.repo());
    let checkout = history.commit().repo();
    home.index(checkout);
    fresh.index(checkout);

    let snapshots = home
        .repo(checkout)
        .ports()
        .records
        .count(Collection("finalised_snapshots"), "");
    assert_eq!(
        snapshots.unwrap(),
        2,
        "syncs prune all but the head and its base"
    );

    assert!(
        gc(&home, checkout).commits > 0,
        "force pushes dropped commits"
    );
    gc(&fresh, checkout);

    let (size, fresh_size) = (home.size(), fresh.size());
    println!("{size} bytes after 200 syncs and gc, {fresh_size} in a fresh store");
    assert!(
        size < fresh_size + fresh_size / 4,
        "{size} bytes against {fresh_size}"
    );
    assert_same(
        &home.answers(checkout),
        &fresh.answers(checkout),
        "after gc",
    );
}

#[test]
fn the_sync_after_a_cold_one_drops_its_work_list_unread() {
    let bytes_scanned = |assets: u64| {
        let checkout = small_project();
        for number in 0..assets {
            checkout.write(&format!("assets/{number}.txt"), number.to_string());
        }
        checkout.commit("Add assets");
        let home = Home::of(&checkout);

        checkout
            .edit("main.go", "Total()", "Total(); cart.Tax()")
            .commit("Call Tax");
        let counter = Arc::new(Counter::default());
        let backend = home.open().watched(counter.clone()).unwrap();
        backend.index(&request(&checkout)).unwrap();

        let records = &backend.ports().records;
        assert_eq!(records.count(Collection("snapshot_files"), "").unwrap(), 1);
        counter.take()["records.scan"].bytes
    };

    // A row holds a blob's id, which no compression brings below 20 bytes.
    let (few, many) = (bytes_scanned(1), bytes_scanned(500));
    assert!(many < few + 500 * 20, "{few} bytes, then {many}");
}

#[test]
fn a_long_work_list_takes_few_records_and_has_a_row_for_each_changed_path() {
    let checkout = small_project();
    checkout
        .write("assets/0600.gone", "gone")
        .commit("Add an asset");
    let home = Home::of(&checkout);

    let mut paths: Vec<_> = (0..1200)
        .map(|number| format!("assets/{number:04}.txt"))
        .collect();
    for path in &paths {
        checkout.write(path, "");
    }
    checkout
        .remove("assets/0600.gone")
        .commit("Replace the asset");
    home.index(&checkout);

    let repo = home.repo(&checkout);
    let snapshot = repo.head().unwrap().unwrap().snapshot_id;
    let pages = repo.ports().records.count(Collection("snapshot_files"), "");
    assert_eq!(pages.unwrap(), 3);

    paths.push("assets/0600.gone".to_owned());
    let unchanged = ["a", "assets/0600", "main.go"];
    let asked: Vec<_> = paths.iter().map(String::as_str).chain(unchanged).collect();
    let rows = repo.file_work(&snapshot, &asked).unwrap();
    let found: Vec<_> = rows
        .into_iter()
        .flatten()
        .map(|row| row.file.path)
        .collect();
    assert_eq!(found, paths);
}

#[test]
fn a_commit_that_gc_dropped_is_analysed_again_if_it_comes_back() {
    let checkout = small_project();
    rearrange(&checkout);
    let home = Home::of(checkout.tag("dropped"));
    let answers = home.answers(&checkout);

    home.index(checkout.reset("HEAD~1"));
    assert_eq!(gc(&home, &checkout).commits, 1);

    assert_eq!(home.index(checkout.reset("dropped")).commits_analyzed, 1);
    assert_same(&home.answers(&checkout), &answers, "restored");
}

#[test]
fn gc_keeps_the_history_behind_a_tip_that_has_none() {
    let checkout = small_project();
    let home = Home::of(&checkout);

    rearrange(&checkout);
    let tip_only = Request {
        history: History::None,
        ..request(&checkout)
    };
    home.open().index(&tip_only).unwrap();

    assert_eq!(gc(&home, &checkout).commits, 0);
    assert_eq!(home.index(&checkout).commits_analyzed, 1);
}

#[test]
fn forget_removes_one_repository_whole() {
    let (gone, kept) = (small_project(), small_project());
    let home = Home::of(&kept);
    let answers = home.answers(&kept);

    let backend = home.open();
    let objects = backend.ports().objects.list("").unwrap();
    home.index(&gone);
    backend.forget(&repo_id(&gone)).unwrap();

    assert_eq!(backend.store().sources().unwrap().len(), 1);
    assert_eq!(backend.ports().objects.list("").unwrap(), objects);
    assert_same(&home.answers(&kept), &answers, "the other repository");

    let again = home.index(&gone);
    assert_eq!(
        (again.files_parsed, again.commits_analyzed, again.docs.added),
        (4, 3, 1)
    );
}

/// Forgets a repository after one write of the stages that follow its sync stage.
struct Forgetter {
    countdown: Countdown,
    repo: RepoStore,
}

impl Watcher for Forgetter {
    fn after(&self, call: &'static str, _bytes: usize) -> Result<()> {
        let writes = ["write", "swap", "put", "append"];
        if !writes.iter().any(|verb| call.ends_with(verb)) {
            return Ok(());
        }
        self.countdown.tick(|| self.repo.forget())
    }
}

#[test]
fn forget_during_a_run_leaves_nothing_behind() {
    let checkout = small_project();
    let (base, id) = (Home::of(&checkout), repo_id(&checkout));
    rearrange(&checkout);

    for write in 1.. {
        let home = base.copy();
        let server = home.open();
        let repo = server.store().repo(&id);
        repo.queue_sync(Timestamp::now()).unwrap();

        let mut sync_only = Settings::default();
        sync_only
            .stages
            .retain(|&stage, _| stage == StageName::Sync);
        let syncing = server.clone().with_settings(sync_only);
        syncing.delivery().unwrap().run(Until::Idle).unwrap();

        let forgetter = Forgetter {
            countdown: Countdown::to(write),
            repo: repo.clone(),
        };
        let rest = server.watched(Arc::new(forgetter)).unwrap();
        rest.delivery().unwrap().run(Until::Idle).unwrap();
        if repo.source().unwrap().is_some() {
            return assert!(write > 10, "a run makes more than {write} writes");
        }

        let Ports {
            objects,
            records,
            bus,
            ..
        } = repo.ports();
        let mut left: Vec<_> = objects
            .list("")
            .unwrap()
            .into_iter()
            .map(|object| object.key)
            .collect();
        for name in [
            "syncs",
            "receipts",
            "documents",
            "commit_evidence",
            "commit_verdicts",
            "code_graph_artifacts",
            "indexing_runs",
        ] {
            let rows = records.count(Collection(name), "").unwrap();
            left.extend((rows > 0).then(|| format!("{rows} {name}")));
        }
        left.extend(
            bus.retained(&id)
                .unwrap()
                .iter()
                .map(|entry| entry.stream.to_string()),
        );
        assert_eq!(left, [""; 0], "after write {write}");
    }
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let home = Home::new();
    let newer = json!({ "version": FORMAT_VERSION + 1, "written_by": "9.0.0" });
    let record = Record::new("format").with_fields(&newer).unwrap();
    home.open()
        .ports()
        .records
        .put(Collection("settings"), record)
        .unwrap();

    let error = Backend::embedded(home.path()).err().unwrap().to_string();
    let expected = format!("format {}, written by Codewake 9.0.0", FORMAT_VERSION + 1);
    assert!(error.contains(&expected), "{error}");
}

#[test]
fn facts_are_checked_on_their_way_to_fan_in_and_not_kept_after() {
    // Every file's facts would still decode, so only a checksum can tell.
    assert_survives(|stage, context, events| {
        let objects = &context.ports.objects;
        for key in facts_awaiting(stage, context)? {
            let content = objects.get(&key)?.unwrap();
            objects.put(&key, [&content[..], b"?"].concat().into())?;
        }
        stage.handle(context, events)
    });
}

#[test]
fn facts_that_are_lost_on_their_way_to_fan_in_are_read_again() {
    assert_survives(|stage, context, events| {
        for key in facts_awaiting(stage, context)? {
            context.ports.objects.delete(&[&key])?;
        }
        stage.handle(context, events)
    });
}

/// The objects of the second run's facts, if fan-in is about to read them.
fn facts_awaiting(stage: &dyn Stage, context: &Context) -> Result<Vec<String>> {
    if stage.name() != StageName::FanIn {
        return Ok(Vec::new());
    }
    let objects = context.ports.objects.list("snapshots/2/facts/")?;
    Ok(objects.into_iter().map(|object| object.key).collect())
}

fn assert_survives(sabotage: Sabotage) {
    let checkout = small_project();
    let home = Home::of(&checkout);
    rearrange(&checkout);

    sync_with(&home, &checkout, sabotage);
    let repo = home.repo(&checkout);
    assert!(repo.head().unwrap().unwrap().generation > 2);

    home.index(&checkout);
    let stored = repo.ports().objects.list("").unwrap();
    assert!(stored.iter().all(|it| !it.key.contains("/facts/")));
    home.assert_as_cold(&checkout, "after the damage");
}
