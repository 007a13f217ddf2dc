//! A bare repository that is only packs and a few small files, each replaced by a rename.
//!
//! Git's own `.lock` files outlive a killed process. Nothing here does, so a fetch can die at any
//! moment and the next one finds the old state or the new.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use git2::Odb;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::packs;
use crate::{GitError, Result, opening};

/// Present when the packs hold only a tip's trees and its Markdown.
const DOCS_ONLY: &str = "codewake-docs-only";
const LOCK: &str = "codewake-lock";

/// Past this many, a missing object is slow to look for and a restore takes many requests.
const MAX_PACKS: usize = 32;

/// All of a mirror but the contents of its packs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct State {
    /// The content of `HEAD`: `ref: refs/heads/main`, or a commit's id.
    pub head: String,
    /// Object ids by full ref name.
    pub refs: BTreeMap<String, String>,
    /// The commits whose parents were not fetched.
    pub shallow: BTreeSet<String>,
    pub docs_only: bool,
}

pub(crate) struct BareDir<'a> {
    root: &'a Path,
}

impl<'a> BareDir<'a> {
    pub fn at(root: &'a Path) -> Self {
        Self { root }
    }

    pub fn root(&self) -> &Path {
        self.root
    }

    /// Makes it an empty repository, unless it is one already.
    pub fn initialise(&self) -> Result<()> {
        for directory in [self.pack_directory(), self.root.join("refs")] {
            fs::create_dir_all(&directory).map_err(GitError::io(&directory))?;
        }

        let _lock = self.lock()?;
        if !self.root.join("HEAD").exists() {
            self.write(
                "config",
                "[core]\nrepositoryformatversion = 0\nbare = true\n",
            )?;
            self.write("HEAD", "ref: refs/heads/main\n")?;
        }
        Ok(())
    }

    /// Excludes other writers, of any process, until the file is dropped.
    pub fn lock(&self) -> Result<File> {
        let path = self.root.join(LOCK);
        let file = File::create(&path).and_then(|file| file.lock().map(|()| file));
        file.map_err(GitError::io(path))
    }

    pub fn open(&self) -> Result<git2::Repository> {
        opening::at(self.root)
    }

    pub fn state(&self) -> Result<State> {
        let packed = self.read("packed-refs")?;
        let refs = packed.lines().filter_map(|line| line.split_once(' '));

        Ok(State {
            head: self.read("HEAD")?.trim().to_owned(),
            refs: refs
                .map(|(id, name)| (name.to_owned(), id.to_owned()))
                .collect(),
            shallow: self.shallow()?,
            docs_only: self.root.join(DOCS_ONLY).exists(),
        })
    }

    /// Refs are written last, when all that they lead to is in place.
    pub fn set_state(&self, state: &State) -> Result<()> {
        self.set_shallow(&state.shallow)?;
        self.set_docs_only(state.docs_only)?;

        let refs: String = state
            .refs
            .iter()
            .map(|(name, id)| format!("{id} {name}\n"))
            .collect();
        self.write("packed-refs", &refs)?;
        self.write("HEAD", &format!("{}\n", state.head))
    }

    /// The commits whose parents are not here.
    pub fn shallow(&self) -> Result<BTreeSet<String>> {
        Ok(self.read("shallow")?.lines().map(str::to_owned).collect())
    }

    pub fn set_shallow(&self, commits: &BTreeSet<String>) -> Result<()> {
        if commits.is_empty() {
            return remove(&self.root.join("shallow"));
        }
        let lines: String = commits.iter().map(|id| format!("{id}\n")).collect();
        self.write("shallow", &lines)
    }

    /// Readies it for a fetch of the given breadth. Call it with the lock held.
    pub fn begin_fetch(&self, docs_only: bool) -> Result<()> {
        remove(&self.root.join("shallow.lock"))?;
        let packs = self.packs();
        self.keep_packs(&packs)?;

        // A docs-only mirror has commits without their files, which would stop a full fetch from
        // asking for them. It is cheap to fetch again, so that is also how it sheds old tips.
        let state = self.state()?;
        if state.docs_only != docs_only || (docs_only && packs.len() > MAX_PACKS) {
            self.clear()?;
        }
        self.set_docs_only(docs_only)
    }

    /// Drops every ref and object.
    pub fn clear(&self) -> Result<()> {
        self.write("packed-refs", "")?;
        self.keep_packs(&[])?;
        self.set_shallow(&BTreeSet::new())
    }

    pub fn pack_directory(&self) -> PathBuf {
        self.root.join("objects/pack")
    }

    /// The names of the complete packs, without extension, sorted.
    pub fn packs(&self) -> Vec<String> {
        let mut names: Vec<String> = entries(&self.pack_directory())
            .filter(|path| path.extension().is_some_and(|extension| extension == "idx"))
            .filter(|path| path.with_extension("pack").exists())
            .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
            .collect();
        names.sort();
        names
    }

    pub fn packed_bytes(&self) -> u64 {
        entries(&self.pack_directory())
            .map(|path| file_size(&path))
            .sum()
    }

    /// Deletes all else in the pack directory, what a killed fetch left included.
    pub fn keep_packs(&self, names: &[String]) -> Result<()> {
        let is_kept = |path: &PathBuf| {
            let stem = path.file_stem().unwrap_or_default();
            let whole = path
                .extension()
                .is_some_and(|end| end == "pack" || end == "idx");
            whole && names.iter().any(|name| stem == name.as_str())
        };
        entries(&self.pack_directory())
            .filter(|path| !is_kept(path))
            .try_for_each(|path| remove(&path))
    }

    /// Once there are many packs, joins all but the largest, which is the first clone.
    pub fn merge_small_packs(&self) -> Result<()> {
        let directory = self.pack_directory();
        let mut small = self.packs();
        if small.len() <= MAX_PACKS {
            return Ok(());
        }
        small.sort_by_cached_key(|name| file_size(&directory.join(name).with_extension("pack")));
        let mut kept = small.split_off(small.len() - 1);

        // libgit2 lists the objects of a directory, not of a pack.
        let view = tempfile::tempdir_in(self.root).map_err(GitError::io(self.root))?;
        let linked = view.path().join("pack");
        fs::create_dir(&linked).map_err(GitError::io(&linked))?;
        for file in packs::files(&small) {
            fs::hard_link(directory.join(&file), linked.join(&file))
                .map_err(GitError::io(&linked))?;
        }

        let git = self.open()?;
        let listing = Odb::new()?;
        listing.add_disk_alternate(&view.path().to_string_lossy())?;
        let mut ids = Vec::new();
        listing.foreach(|&id| {
            ids.push(id);
            true
        })?;

        let mut builder = git.packbuilder()?;
        ids.into_iter()
            .try_for_each(|id| builder.insert_object(id, None))?;
        builder.write(&directory, 0)?;

        let Some(merged) = builder.name()? else {
            return Ok(());
        };
        kept.push(format!("pack-{merged}"));
        self.keep_packs(&kept)
    }

    /// A small file's text, empty if there is none.
    pub fn read(&self, name: &str) -> Result<String> {
        let path = self.root.join(name);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            text => text.map_err(GitError::io(path)),
        }
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.root.join(name);
        let written = NamedTempFile::new_in(self.root).and_then(|mut file| {
            file.write_all(text.as_bytes())?;
            file.persist(&path).map(drop).map_err(io::Error::from)
        });
        written.map_err(GitError::io(path))
    }

    fn set_docs_only(&self, docs_only: bool) -> Result<()> {
        if docs_only {
            self.write(DOCS_ONLY, "")
        } else {
            remove(&self.root.join(DOCS_ONLY))
        }
    }
}

/// What is in `directory`, and nothing if it is gone.
pub(super) fn entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// Deletes a file or a directory, if it is there.
pub(super) fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    };
    match removed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(GitError::io(path)),
    }
}

fn file_size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}
