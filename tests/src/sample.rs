//! The files that every indexer gets: those that Codewake reads, before and after the last commit
//! that changed source among them. Other files would cost only the other indexers time.

use std::path::{Path, PathBuf};

use anyhow::Result;
use codewake_contracts::is_markdown;
use codewake_languages::{LANGUAGES, Reader};
use git2::build::{CheckoutBuilder, TreeUpdateBuilder};
use git2::{Commit, FileMode, Oid, Repository, Signature, Tree, TreeWalkMode, TreeWalkResult};
use tempfile::TempDir;

use crate::measure::disk_usage;

pub struct Sample {
    path: PathBuf,
    repository: Repository,
    /// Keeps the sample to Markdown and this language.
    language: Option<String>,
    before: Oid,
    after: Oid,
}

impl Sample {
    pub fn of(path: &Path, language: Option<String>) -> Result<Self> {
        let repository = Repository::open(path)?;
        let (before, after) = {
            let mut commit = repository.head()?.peel_to_commit()?;
            while commit.parent_count() > 0
                && !changes_source(&repository, &commit, language.as_deref())?
            {
                commit = commit.parent(0)?;
            }
            (commit.parent_id(0).unwrap_or(commit.id()), commit.id())
        };
        eprintln!("The new commit is {after}.");
        Ok(Self {
            path: path.canonicalize()?,
            repository,
            language,
            before,
            after,
        })
    }

    pub fn repository(&self) -> &Path {
        &self.path
    }

    pub fn git_size(&self) -> Result<u64> {
        disk_usage(self.repository.path())
    }

    /// A new repository with one commit: the files as they were before.
    pub fn checkout(&self) -> Result<TempDir> {
        let folder = tempfile::Builder::new().prefix("checkout").tempdir()?;
        commit_files(folder.path(), self.files(self.before)?)?;
        Ok(folder)
    }

    pub fn add_commit(&self, checkout: &Path) -> Result<()> {
        commit_files(checkout, self.files(self.after)?)
    }

    /// Makes the new commit's changes on the disk, and commits nothing.
    pub fn edit(&self, checkout: &Path) -> Result<()> {
        let repository = Repository::open(checkout)?;
        let tree = write_tree(&repository, self.files(self.after)?)?;
        let mut options = CheckoutBuilder::new();
        Ok(repository.checkout_tree(tree.as_object(), Some(options.update_index(false)))?)
    }

    fn takes(&self, path: &str) -> bool {
        Reader::for_path(path).is_some()
            && (is_markdown(path) || is_in(self.language.as_deref(), path))
    }

    fn files(&self, commit: Oid) -> Result<Vec<(String, Vec<u8>)>> {
        let mut entries = Vec::new();
        let tree = self.repository.find_commit(commit)?.tree()?;
        tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
            let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
            let is_regular = entry.filemode() & 0o170_000 == 0o100_000;
            if is_regular && self.takes(&path) {
                entries.push((path, entry.id()));
            }
            TreeWalkResult::Ok
        })?;

        entries
            .into_iter()
            .map(|(path, blob)| Ok((path, self.repository.find_blob(blob)?.content().to_vec())))
            .collect()
    }
}

fn is_in(language: Option<&str>, path: &str) -> bool {
    let claimed = LANGUAGES
        .claim(path)
        .map(|(position, _)| LANGUAGES.0[position]);
    language.is_none_or(|name| claimed.is_some_and(|it| it.speaks(name)))
}

fn changes_source(
    repository: &Repository,
    commit: &Commit,
    language: Option<&str>,
) -> Result<bool> {
    let parent = commit.parent(0)?;
    let diff = repository.diff_tree_to_tree(Some(&parent.tree()?), Some(&commit.tree()?), None)?;
    Ok(diff.deltas().any(|delta| {
        delta
            .new_file()
            .path()
            .and_then(|path| LANGUAGES.claim(path.to_str().filter(|it| is_in(language, it))?))
            .is_some_and(|(_, claim)| claim.role.is_code() && claim.dialect.is_some())
    }))
}

/// Commits exactly these files, and checks them out. Those that did not change are not touched.
pub fn commit_files(folder: &Path, files: Vec<(String, Vec<u8>)>) -> Result<()> {
    let repository = Repository::init(folder)?;
    let tree = write_tree(&repository, files)?;
    repository.checkout_tree(tree.as_object(), Some(CheckoutBuilder::new().force()))?;

    let author = Signature::now("benchmark", "benchmark@localhost")?;
    let parent = repository
        .head()
        .and_then(|head| head.peel_to_commit())
        .ok();
    repository.commit(
        Some("HEAD"),
        &author,
        &author,
        "Sample",
        &tree,
        &Vec::from_iter(&parent),
    )?;
    Ok(())
}

fn write_tree(repository: &Repository, files: Vec<(String, Vec<u8>)>) -> Result<Tree<'_>> {
    let mut builder = TreeUpdateBuilder::new();
    for (path, content) in files {
        builder.upsert(path, repository.blob(&content)?, FileMode::Blob)?;
    }
    let empty = repository.find_tree(repository.treebuilder(None)?.write()?)?;
    Ok(repository.find_tree(builder.create_updated(repository, &empty)?)?)
}
