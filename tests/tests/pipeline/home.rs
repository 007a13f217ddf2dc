//! A store in a temporary directory, and everything that a user can get out of it.

use std::fmt::Display;
use std::fs;
use std::path::Path;
use std::time::Duration;

use codewake_contracts::{RepoId, Run};
use codewake_delivery::Settings;
use codewake_git::Location;
use codewake_pipeline::{Backend, Request};
use codewake_query::{ExportFormat, LogQuery, RepoQueries};
use codewake_store::RepoStore;
use codewake_tests::TestRepo;
use codewake_tests::measure::disk_usage;
use serde_json::json;
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A new store that has indexed `checkout`.
    pub fn of(checkout: &TestRepo) -> Self {
        let home = Self::new();
        home.index(checkout);
        home
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn copy(&self) -> Self {
        let copy = Self::new();
        for entry in WalkDir::new(self.path()) {
            let entry = entry.unwrap();
            if entry.file_type().is_dir() {
                continue;
            }
            let relative = entry.path().strip_prefix(self.path()).unwrap();
            let target = copy.path().join(relative);
            fs::create_dir_all(target.parent().unwrap()).unwrap();
            fs::copy(entry.path(), target).unwrap();
        }
        copy
    }

    pub fn size(&self) -> u64 {
        disk_usage(self.path()).unwrap()
    }

    /// As a new process would open it: no engine is warm, and the bus is empty.
    pub fn open(&self) -> Backend {
        open(self.path())
    }

    pub fn index(&self, checkout: &TestRepo) -> Run {
        self.open().index(&request(checkout)).unwrap()
    }

    pub fn repo(&self, checkout: &TestRepo) -> RepoStore {
        self.open().store().repo(&repo_id(checkout))
    }

    pub fn export(&self, checkout: &TestRepo) -> String {
        let snapshot = RepoQueries::new(self.repo(checkout)).at(None).unwrap();

        let mut bytes = Vec::new();
        snapshot.export(ExportFormat::Jsonl, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    /// The export, the documents, the log, and the stored delta and analysis of every commit.
    pub fn answers(&self, checkout: &TestRepo) -> String {
        let repo = self.repo(checkout);
        let asked = RepoQueries::new(repo.clone());
        let mut lines = vec![self.export(checkout)];

        // A document that moved keeps its id, which a store that never saw it move cannot know.
        for document in asked.at(None).unwrap().docs().unwrap().items {
            lines.push(json!([document.file, document.title, document.section_count]).to_string());
        }
        for entry in asked.log(&LogQuery::default()).unwrap().items {
            lines.push(json!(entry).to_string());
        }

        assert_eq!(repo.unanalyzed(checkout.commits()).unwrap(), []);
        for commit in checkout.commits() {
            lines.push(json!(repo.delta(&commit).unwrap().unwrap()).to_string());
            lines.push(json!(repo.analysis(&commit).unwrap().unwrap()).to_string());
        }
        lines.join("\n")
    }

    /// Asserts that it answers as a new store does after one run.
    #[track_caller]
    pub fn assert_as_cold(&self, checkout: &TestRepo, context: impl Display) {
        let cold = Self::of(checkout).answers(checkout);
        assert_same(&self.answers(checkout), &cold, context);
    }
}

pub fn open(home: &Path) -> Backend {
    Backend::embedded(home).unwrap().with_settings(impatient())
}

/// Settings under which a retry hardly waits.
pub fn impatient() -> Settings {
    Settings {
        backoff: Duration::from_millis(1),
        max_backoff: Duration::from_millis(10),
        ..Settings::default()
    }
}

/// `CODEWAKE_TEST_SEEDS=500` searches further.
pub fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("CODEWAKE_TEST_SEEDS").map_or(default, |count| count.parse().unwrap())
}

pub fn request(checkout: &TestRepo) -> Request {
    Request::new(Location::of_path(checkout.path()).unwrap())
}

pub fn repo_id(checkout: &TestRepo) -> RepoId {
    request(checkout).location.repo_id()
}

/// Names the first line that differs, where `assert_eq!` would print both texts whole.
#[track_caller]
pub fn assert_same(actual: &str, expected: &str, context: impl Display) {
    for (actual, expected) in actual.lines().zip(expected.lines()) {
        assert_eq!(actual, expected, "{context}");
    }
    assert_eq!(actual.len(), expected.len(), "{context}");
}
