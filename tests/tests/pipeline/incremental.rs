//! Incremental work gives what a cold build gives, and does no more than the change calls for.

use codewake_contracts::RunStatus;
use codewake_contracts::analysis::ChangeKind;
use codewake_delivery::Until;
use codewake_pipeline::Request;
use codewake_query::{LogQuery, RepoQueries};
use codewake_store::History;
use codewake_tests::{RandomHistory, check_deltas};
use jiff::Timestamp;

use crate::home::{Home, assert_same, repo_id, request, seeds};
use crate::project::{rearrange, small_project};

#[test]
fn a_parent_plus_its_delta_is_a_cold_build() {
    for seed in seeds(6) {
        let mut history = RandomHistory::new(seed);
        let home = Home::new();

        for _ in 0..2 {
            home.index(history.grow(12).force_push().repo());
        }

        let checked = check_deltas(&home.repo(history.repo()));
        let checked = checked.unwrap_or_else(|error| panic!("seed {seed}: {error:?}"));
        assert_eq!(checked, history.repo().commits().len());
    }
}

#[test]
fn every_incremental_snapshot_answers_as_a_cold_one_does() {
    for seed in seeds(3) {
        let mut history = RandomHistory::new(1000 + seed);
        let home = Home::of(history.repo());

        for round in 0..6 {
            let checkout = history.grow(2).repo();
            assert_eq!(home.index(checkout).status, RunStatus::Complete);

            home.assert_as_cold(checkout, format_args!("seed {seed}, round {round}"));
        }
    }
}

#[test]
fn an_engine_that_stays_warm_saves_what_a_restored_one_would() {
    let mut history = RandomHistory::new(2000);
    let home = Home::of(history.repo());

    let server = home.open();
    let delivery = server.delivery().unwrap();
    for _ in 0..8 {
        let repo = server.store().repo(&repo_id(history.grow(2).repo()));
        repo.queue_sync(Timestamp::now()).unwrap();
        delivery.run(Until::Idle).unwrap();
    }

    // This one starts from the shards that the warm engine saved.
    let checkout = history.commit().repo();
    assert_eq!(home.index(checkout).commits_analyzed, 1);
    home.assert_as_cold(checkout, "warm");
}

#[test]
fn a_body_edit_parses_one_file_and_relinks_one() {
    let checkout = small_project();
    let home = Home::new();

    assert_eq!(home.index(&checkout).files_parsed, 4);
    assert_eq!(
        home.repo(&checkout).head().unwrap().unwrap().files_linked,
        4
    );

    checkout
        .edit("cart/cart.go", "return Tax()", "\n\treturn 2 * Tax()\n")
        .commit("Double it");
    let run = home.index(&checkout);

    assert_eq!((run.files_parsed, run.commits_analyzed), (1, 1));
    assert_eq!(
        home.repo(&checkout).head().unwrap().unwrap().files_linked,
        1
    );
}

#[test]
fn a_second_run_is_unchanged_and_parses_nothing() {
    let checkout = small_project();
    let home = Home::new();
    let (first, second) = (home.index(&checkout), home.index(&checkout));

    assert_eq!(
        (first.status, first.commits_analyzed, first.docs.added),
        (RunStatus::Complete, 3, 1)
    );
    assert_eq!(
        (second.status, second.docs.unchanged),
        (RunStatus::Unchanged, 1)
    );
    assert_eq!((second.files_parsed, second.commits_analyzed), (0, 0));
    assert_eq!(second.snapshot_id, first.snapshot_id);
}

#[test]
fn a_wider_history_backfills_without_parsing_the_tip_again() {
    let checkout = small_project();
    let home = Home::new();
    let index = |history| {
        let run = home
            .open()
            .index(&Request {
                history,
                ..request(&checkout)
            })
            .unwrap();
        (run.status, run.files_parsed, run.commits_analyzed)
    };

    assert_eq!(index(History::None), (RunStatus::Complete, 4, 0));
    assert_eq!(index(History::Last(1)), (RunStatus::Complete, 0, 1));
    assert_eq!(index(History::All), (RunStatus::Complete, 0, 2));
    assert_eq!(index(History::Last(2)), (RunStatus::Unchanged, 0, 0));
    home.assert_as_cold(&checkout, "backfilled");
}

#[test]
fn switching_docs_only_on_and_off_loses_nothing() {
    let checkout = small_project();
    let home = Home::of(&checkout);
    let whole = home.answers(&checkout);

    home.open()
        .index(&Request {
            docs_only: true,
            ..request(&checkout)
        })
        .unwrap();
    assert!(!home.export(&checkout).contains("cart.go"));

    assert_eq!(home.index(&checkout).commits_analyzed, 0);
    assert_same(&home.answers(&checkout), &whole, "whole again");
}

#[test]
fn pushing_a_then_b_then_a_repeats_no_snapshot_id() {
    let checkout = small_project();
    let home = Home::new();
    let (first, answers) = (home.index(&checkout), home.answers(&checkout));

    rearrange(&checkout);
    home.index(&checkout);
    let again = home.index(checkout.reset("HEAD~1"));

    assert_eq!(
        (&again.commit_sha, again.commits_analyzed),
        (&first.commit_sha, 0)
    );
    assert_ne!(again.snapshot_id, first.snapshot_id);
    assert_same(&home.answers(&checkout), &answers, "back at A");
}

#[test]
fn a_symbols_log_follows_its_renames_and_leaves_out_dropped_commits() {
    let checkout = small_project();
    let home = Home::new();

    checkout
        .edit("cart/tax.go", "Total()", "Total() + 9")
        .commit("To be dropped");
    home.index(&checkout);
    checkout
        .reset("HEAD~1")
        .edit("cart/tax.go", "func Tax", "func Duty")
        .commit("Rename");
    home.index(&checkout);
    checkout
        .write("cart/other.go", "package cart\n\nfunc Tax() {}\n")
        .commit("Reuse the name");
    checkout
        .edit("cart/tax.go", "Total()", "Total() / 2")
        .commit("Halve");
    home.index(&checkout);

    let query = LogQuery {
        symbol: Some("Duty".to_owned()),
        ..Default::default()
    };
    let log = RepoQueries::new(home.repo(&checkout))
        .log(&query)
        .unwrap()
        .items;
    let log: Vec<_> = log
        .iter()
        .map(|entry| (&*entry.subject, entry.change.unwrap()))
        .collect();

    assert_eq!(
        log,
        [
            ("Halve", ChangeKind::Body),
            ("Rename", ChangeKind::Renamed),
            ("Add tax", ChangeKind::Added)
        ]
    );
}
