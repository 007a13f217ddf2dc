//! A language's version decides what is rebuilt, so it must change whenever its output does.

use std::collections::BTreeMap;
use std::fs;

use codewake_cases::Archive;
use codewake_contracts::{RunStatus, digest};
use codewake_languages::LANGUAGES;
use codewake_ports::Collection;
use codewake_store::{ENGINE_VERSION, Layers};
use codewake_tests::TestRepo;
use serde_json::json;

use crate::home::{Home, assert_same};
use crate::project::small_project;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cases");

/// Leaves the repository's index as another version of Go's reader would have.
fn age_go(home: &Home, checkout: &TestRepo) {
    let (repo, sources) = (home.repo(checkout), Collection("repositories"));
    let mut source = repo
        .ports()
        .records
        .get(sources, "source")
        .unwrap()
        .unwrap();
    source.fields["health"]["versions"]["languages"]["go"] = json!(0);
    repo.ports().records.put(sources, source).unwrap();
}

#[test]
fn a_languages_new_version_rebuilds_only_the_repositories_that_use_it() {
    let prose = TestRepo::with_files(&[("README.md", "# Prose\n")]);
    let former = TestRepo::with_files(&[("README.md", "# Former\n"), ("a.go", "package a\n")]);
    former.remove("a.go").commit("Drop the code");

    for (checkout, status) in [
        (small_project(), RunStatus::Complete),
        (former, RunStatus::Complete),
        (prose, RunStatus::Unchanged),
    ] {
        let home = Home::of(&checkout);
        let answers = home.answers(&checkout);
        age_go(&home, &checkout);

        let run = home.index(&checkout);
        let redone = if status == RunStatus::Complete {
            checkout.commits().len()
        } else {
            0
        };
        assert_eq!(
            (run.status, run.commits_analyzed as usize),
            (status, redone)
        );
        assert_same(&home.answers(&checkout), &answers, "after the rebuild");
        assert_eq!(home.index(&checkout).status, RunStatus::Unchanged);
    }
}

/// Of all that is stored for the sample's files that `owner` has: the graph, each commit's delta and
/// analysis, and the saved facts and links.
fn output(sample: &Archive, owner: Option<usize>) -> String {
    let checkout = TestRepo::new();

    for mut files in sample.revisions() {
        files.retain(|path, _| LANGUAGES.claim(path).map(|(language, _)| language) == owner);
        assert!(
            !files.is_empty(),
            "{} needs files of each language",
            sample.name
        );

        for (path, text) in files {
            checkout.write(&path, text);
        }
        checkout.commit("Change");
    }

    let home = Home::of(&checkout);
    let repo = home.repo(&checkout);
    let head = repo.head().unwrap().unwrap();
    let names = |keys: &[String]| {
        keys.iter()
            .filter_map(|key| key.rsplit('/').next())
            .collect()
    };

    let Layers { image, state } = &head.layers;
    let stored = [names(image), names(state), home.answers(&checkout)];
    digest(&stored.each_ref().map(String::as_str))
}

#[test]
fn output_changes_only_with_a_version() {
    let sample = Archive::all_in(CASES, "versions").remove(0);

    // A repository that a language did not use is not rebuilt for it, so what each claims is the engine's.
    let paths = sample.revisions().remove(0).into_keys();
    let claims = paths.map(|path| format!("{:?}", LANGUAGES.claim(&path)));
    let own = digest(&[&output(&sample, None), &claims.collect::<String>()]);

    let mut now = BTreeMap::from([("engine", format!("{ENGINE_VERSION} {own}"))]);
    for (position, language) in LANGUAGES.iter().enumerate() {
        let output = output(&sample, Some(position));
        now.insert(language.name(), format!("{} {output}", language.version()));
    }
    let now: String = now
        .iter()
        .map(|(name, rest)| format!("{name} {rest}\n"))
        .collect();

    let digests = format!("{CASES}/versions/digests.txt");
    if std::env::var_os("CODEWAKE_REGENERATE").is_some() {
        fs::write(&digests, &now).unwrap();
    }
    let recorded = fs::read_to_string(digests).unwrap();
    let changed: Vec<_> = now
        .lines()
        .filter(|&line| !recorded.lines().any(|old| old == line))
        .collect();
    assert!(
        changed.is_empty(),
        "these differ from cases/versions/digests.txt: {changed:#?}\n\
         Raise the version of each whose output has changed, or the engine's if all have, since \
         stored indexes would go on giving the old answers. Then run this test with CODEWAKE_REGENERATE=1."
    );
}
