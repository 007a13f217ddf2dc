//! A real git repository in a temporary directory, with commits whose ids are the same on every run.

use std::cell::Cell;
use std::fs;
use std::path::Path;

use codewake_contracts::CommitSha;
use git2::build::CheckoutBuilder;
use git2::{Commit, IndexAddOption, Repository, RepositoryInitOptions, ResetType, Signature, Time};
use tempfile::TempDir;

const FIRST_COMMIT_TIME: i64 = 1_700_000_000;

/// A checkout on the branch `main`. Every method panics on failure, as a test should.
pub struct TestRepo {
    directory: TempDir,
    git: Repository,
    clock: Cell<i64>,
}

impl Default for TestRepo {
    fn default() -> Self {
        Self::new()
    }
}

impl TestRepo {
    pub fn new() -> Self {
        let directory = TempDir::new().unwrap();
        let mut options = RepositoryInitOptions::new();
        let git =
            Repository::init_opts(directory.path(), options.initial_head("main").unwrap()).unwrap();

        // Whatever the machine's own settings, the bytes that a test writes are those committed.
        let mut config = git.config().unwrap();
        config.set_bool("core.autocrlf", false).unwrap();

        Self {
            directory,
            git,
            clock: Cell::new(FIRST_COMMIT_TIME),
        }
    }

    /// A repository whose one commit holds these files.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let repo = Self::new();
        for (path, content) in files {
            repo.write(path, content);
        }

        repo.commit("Start");
        repo
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    /// For what the builder does not cover.
    pub fn git(&self) -> &Repository {
        &self.git
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let file = self.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
        self
    }

    /// Replaces the first occurrence of `old`, which must be there.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = fs::read_to_string(self.path().join(path)).unwrap();
        assert!(text.contains(old), "{path} lacks {old:?}");
        self.write(path, text.replacen(old, new, 1))
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.path().join(path)).unwrap();
        self
    }

    /// Moves a file or a directory.
    pub fn rename(&self, from: &str, to: &str) -> &Self {
        let target = self.path().join(to);
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::rename(self.path().join(from), target).unwrap();
        self
    }

    /// Commits the whole working directory.
    pub fn commit(&self, message: &str) -> CommitSha {
        self.commit_with(message, None)
    }

    /// Commits the working directory as the result of merging `other` into the current branch.
    pub fn commit_merge(&self, other: &str, message: &str) -> CommitSha {
        self.commit_with(message, Some(self.find(other)))
    }

    /// Starts a branch at the current commit and switches to it.
    pub fn branch(&self, name: &str) -> &Self {
        self.git.branch(name, &self.find("HEAD"), true).unwrap();
        self.git.set_head(&format!("refs/heads/{name}")).unwrap();
        self
    }

    pub fn switch(&self, branch: &str) -> &Self {
        let mut options = CheckoutBuilder::new();
        self.git
            .checkout_tree(self.find(branch).as_object(), Some(options.force()))
            .unwrap();
        self.git.set_head(&format!("refs/heads/{branch}")).unwrap();
        self
    }

    /// Moves the current branch to `revision`, as a force push does.
    pub fn reset(&self, revision: &str) -> &Self {
        self.git
            .reset(self.find(revision).as_object(), ResetType::Hard, None)
            .unwrap();
        self
    }

    pub fn tag(&self, name: &str) -> &Self {
        self.git
            .tag_lightweight(name, self.find("HEAD").as_object(), true)
            .unwrap();
        self
    }

    pub fn head(&self) -> CommitSha {
        sha(self.find("HEAD").id())
    }

    /// Every commit that `HEAD` reaches, parents first.
    pub fn commits(&self) -> Vec<CommitSha> {
        let mut walk = self.git.revwalk().unwrap();
        walk.set_sorting(git2::Sort::TOPOLOGICAL | git2::Sort::REVERSE)
            .unwrap();
        walk.push_head().unwrap();

        walk.map(|id| sha(id.unwrap())).collect()
    }

    fn find(&self, revision: &str) -> Commit<'_> {
        let object = self.git.revparse_single(revision).unwrap();
        object.peel_to_commit().unwrap()
    }

    fn commit_with(&self, message: &str, merged: Option<Commit<'_>>) -> CommitSha {
        // Starting from an empty index leaves no timestamps by which a quick edit could be missed.
        let mut index = self.git.index().unwrap();
        index.clear().unwrap();
        index.add_all(["*"], IndexAddOption::FORCE, None).unwrap();
        index.write().unwrap();
        let tree = self.git.find_tree(index.write_tree().unwrap()).unwrap();

        let time = Time::new(self.clock.replace(self.clock.get() + 3600), 0);
        let author = Signature::new("Test", "test@example.com", &time).unwrap();

        let current = self.git.head().and_then(|head| head.peel_to_commit()).ok();
        let parents: Vec<_> = current.iter().chain(&merged).collect();

        sha(self
            .git
            .commit(Some("HEAD"), &author, &author, message, &tree, &parents)
            .unwrap())
    }
}

fn sha(id: git2::Oid) -> CommitSha {
    id.to_string().into()
}
