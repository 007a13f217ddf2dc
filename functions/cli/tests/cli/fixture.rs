//! A small web library, with an interface, an embedding, tests and docs.

use codewake_tests::{TestRepo, run_git};
use tempfile::TempDir;

use crate::harness::path;

pub const README: &str = include_str!("fixture/README.md");

/// The line of `context.go` whose removal breaks the API, a test and two documents.
pub const ABORT: &str = "func (c *Context) Abort() {}\n";

pub const FILES: [(&str, &str); 6] = [
    ("go.mod", "module example.com/web\n\ngo 1.24\n"),
    ("context.go", include_str!("fixture/context.go")),
    ("context_test.go", include_str!("fixture/context_test.go")),
    ("render/render.go", include_str!("fixture/render.go")),
    ("README.md", README),
    (
        "internal/notes.md",
        "# Secret plan\n\nRetire `Context.Abort` before the launch.\n",
    ),
];

pub fn web() -> TestRepo {
    TestRepo::with_files(&FILES)
}

/// A clone that has only the latest commit.
pub fn shallow_clone(repo: &TestRepo) -> TempDir {
    let clone = TempDir::new().unwrap();
    let url = format!("file://{}", path(repo.path()));
    run_git(clone.path(), &["clone", "--depth", "1", &url, "."]);
    clone
}
