//! A history in seven languages gives the same graphs and answers, whichever way they are reached.

use std::collections::BTreeSet;

use codewake_contracts::graph::Row;
use codewake_contracts::{Event, RunStatus, StageName};
use codewake_delta::Delta;
use codewake_fan_in::FanIn;
use codewake_ports::{Context, Outcome, Result, Stage};
use codewake_query::RepoQueries;
use codewake_tests::{RandomHistory, TestRepo, check_deltas};

use crate::home::{Home, seeds};
use crate::sabotage::sync_with;

#[test]
fn a_parent_plus_its_delta_is_a_cold_build() {
    for seed in seeds(2) {
        let mut history = RandomHistory::mixed(7000 + seed);
        let home = Home::new();
        for _ in 0..2 {
            home.index(history.grow(8).force_push().repo());
        }

        let repo = home.repo(history.repo());
        let checked = check_deltas(&repo).unwrap_or_else(|error| panic!("seed {seed}: {error:?}"));
        assert_eq!(checked, history.repo().commits().len());

        let snapshot = RepoQueries::new(repo).at(None).unwrap();
        let declared = snapshot.rows().filter_map(|row| match row {
            Row::Node(node) if node.kind.is_declaration() => node.language,
            _ => None,
        });
        let languages = BTreeSet::from_iter(declared);
        assert!(languages.len() >= 6, "seed {seed}: {languages:?}");
    }
}

/// As functions that always start cold: a few events at a time, and no engine kept between them.
fn statelessly(stage: &dyn Stage, context: &Context, events: &[Event]) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    for batch in events.chunks(3) {
        outcomes.extend(match stage.name() {
            StageName::FanIn => FanIn::default().handle(context, batch)?,
            StageName::Delta => Delta::default().handle(context, batch)?,
            _ => stage.handle(context, batch)?,
        });
    }
    Ok(outcomes)
}

#[test]
fn stages_that_keep_nothing_give_the_bytes_of_one_cold_run() {
    for seed in seeds(2) {
        let mut history = RandomHistory::mixed(8000 + seed);
        let home = Home::of(history.repo());
        for _ in 0..3 {
            let run = sync_with(&home, history.grow(3).repo(), statelessly);
            assert_eq!(run.status, RunStatus::Complete, "seed {seed}");
        }

        let checkout = history.repo();
        home.assert_as_cold(checkout, format_args!("seed {seed}"));
    }
}

#[test]
fn one_languages_tests_and_their_data_select_none_of_anothers() {
    let go_test = "package store\nfunc TestOpen(t *testing.T) {}\n";
    let checkout = TestRepo::with_files(&[
        ("go.mod", "module example.com/m\n"),
        ("store/store_test.go", go_test),
        ("web/package.json", r#"{"devDependencies":{"vitest":"3"}}"#),
        ("web/page.test.ts", "it('page', () => {})\n"),
    ]);
    let edits = [
        (
            "store/store_test.go",
            go_test.replace("{}", "{ t.Log() }"),
            vec!["TestOpen"],
        ),
        (
            "store/testdata/rows.json",
            "[]".to_owned(),
            vec!["TestOpen"],
        ),
        (
            "web/src/__fixtures__/test_a.py",
            "pass".to_owned(),
            vec!["page"],
        ),
        (
            "testdata/shared.json",
            "{}".to_owned(),
            vec!["TestOpen", "page"],
        ),
    ];

    for (path, text, expected) in edits {
        checkout.write(path, &text).commit("Edit");
        let home = Home::of(&checkout);
        let analysis = home.repo(&checkout).analysis(&checkout.head()).unwrap();

        let tests = analysis.unwrap().tests.into_iter();
        assert_eq!(Vec::from_iter(tests.map(|it| it.name)), expected, "{path}");
    }
}
