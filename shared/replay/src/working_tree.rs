//! A commit's tree with a checkout's edits on top, as they were at one moment.

use std::collections::BTreeMap;
use std::hash::Hash;

use codewake_contracts::is_markdown;
use codewake_git::{Edit, Mode, Oid, Repository, Result};
use codewake_languages::{Reader, bears_on_graph};
use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::parallel::map_files;

pub struct WorkingTree {
    /// `None` is the empty tree.
    pub(crate) tree: Option<Oid>,
    pub(crate) edits: BTreeMap<String, Edited>,
}

pub(crate) struct Edited {
    pub edit: Edit,
    /// Held for each file that has a reader, so that its graph and its quoted lines agree.
    pub text: Option<Vec<u8>>,
    /// Where it points, if it is a symbolic link that is named as a document is.
    pub symlink: Option<String>,
    pub digest: Digest,
}

/// Equal digests at one path give equal facts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Digest {
    Deleted,
    Special,
    Symlink(u128),
    Unread,
    Text(u128),
}

impl WorkingTree {
    /// What `git add --all` would stage.
    pub fn read(repository: &Repository) -> Result<Self> {
        let (tree, edits) = repository.uncommitted()?;
        let hold = |edit: Edit| (edit.path.clone(), Edited::read(repository, edit));
        let edits = map_files(edits, hold).into_iter().collect();
        Ok(Self { tree, edits })
    }

    /// A committed tree, with no edits.
    pub fn clean(tree: Oid) -> Self {
        Self {
            tree: Some(tree),
            edits: BTreeMap::new(),
        }
    }

    pub fn is_edited(&self, path: &str) -> bool {
        self.edits.contains_key(path)
    }

    /// The edited paths that can alter a graph.
    pub fn edited(&self) -> impl Iterator<Item = &str> {
        let paths = self.edits.keys().map(String::as_str);
        paths.filter(|path| bears_on_graph(path))
    }

    /// Whether it is that tree, but for edits that alter no graph.
    pub fn is_like(&self, tree: Oid) -> bool {
        self.tree == Some(tree) && self.edited().next().is_none()
    }

    /// Equal fingerprints give equal graphs.
    pub fn fingerprint(&self) -> u128 {
        let mut hasher = Xxh3::new();
        self.tree.as_ref().map(Oid::as_bytes).hash(&mut hasher);
        for path in self.edited() {
            (path, self.edits[path].digest).hash(&mut hasher);
        }
        hasher.digest128()
    }

    /// The paths at which its graph can differ from that of `base`.
    pub fn changed_since(&self, repository: &Repository, base: Oid) -> Result<Vec<String>> {
        let committed = repository.diff(Some(base), self.tree)?.into_iter();
        let committed = committed.map(|change| change.path);
        Ok(committed
            .filter(|path| bears_on_graph(path) && !self.is_edited(path))
            .chain(self.edited().map(str::to_owned))
            .collect())
    }

    /// `None` if there is no such file, or it is one that is passed over.
    pub fn text(&self, repository: &Repository, path: &str) -> Result<Option<Vec<u8>>> {
        if let Some(edited) = self.edits.get(path) {
            return Ok(edited.text(repository));
        }

        let entry = self.tree.map(|tree| repository.entry(tree, path));
        match entry.transpose()?.flatten() {
            Some(entry) => Ok(repository.read(&entry)?.ok()),
            None => Ok(None),
        }
    }

    /// What `look` makes of the path and text of each file, in no order.
    pub fn scan<T: Send>(
        &self,
        repository: &Repository,
        look: impl Fn(&str, &[u8]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let entries = self.tree.map(|tree| repository.files(tree)).transpose()?;
        let committed = (entries.unwrap_or_default().into_par_iter())
            .filter(|entry| entry.mode == Mode::File && !self.is_edited(&entry.path))
            .map(|entry| {
                repository.with_blob(entry.id, |text| Some(look(&entry.path, text.ok()?)))
            });
        let edited = (self.edits.par_iter())
            .map(|(path, edited)| Ok(edited.text(repository).map(|text| look(path, &text))));

        let seen = committed.chain(edited);
        seen.filter_map(Result::transpose).collect()
    }
}

impl Edited {
    fn read(repository: &Repository, edit: Edit) -> Self {
        let is_read = edit.mode == Some(Mode::File) && Reader::for_path(&edit.path).is_some();
        let text = is_read.then(|| edit.text(repository)).flatten();
        let is_linked = edit.mode == Some(Mode::Symlink) && is_markdown(&edit.path);
        let symlink = is_linked.then(|| edit.link_target(repository)).flatten();

        let digest = match (edit.mode, &text) {
            (None, _) => Digest::Deleted,
            (Some(Mode::File), Some(text)) => Digest::Text(xxh3_128(text)),
            (Some(Mode::File), None) => Digest::Unread,
            (Some(_), _) => (symlink.as_ref()).map_or(Digest::Special, |target| {
                Digest::Symlink(xxh3_128(target.as_bytes()))
            }),
        };
        Self {
            edit,
            text,
            symlink,
            digest,
        }
    }

    fn text(&self, repository: &Repository) -> Option<Vec<u8>> {
        match self.digest {
            Digest::Unread => self.edit.text(repository),
            _ => self.text.clone(),
        }
    }
}
