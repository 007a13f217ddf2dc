//! The list of every file in a snapshot's tree, and the work that leads from one list to the next.

use std::collections::{BTreeSet, HashMap};

use codewake_contracts::{ArtifactId, ChangeType, FileKind, SnapshotId};
use codewake_ports::Result;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::collections::MANIFESTS;
use crate::{RepoStore, codec};

/// A path in a tree, as sync describes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeFile {
    pub path: String,
    /// Git's id of the content, in hexadecimal.
    pub blob: String,
    pub kind: FileKind,
    pub language: SmolStr,
    pub route: Route,
}

/// Which stage reads a file, and so owes a receipt for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// Source and manifests, for parse-file.
    Code,
    /// Markdown, for docs-ingest.
    Docs,
    /// A regular file that no stage reads.
    Unread,
    /// A submodule, a directory nested too deep, or a symbolic link to anything but a document.
    Special,
    /// A symbolic link that is named as a document is, with the path that it holds.
    Symlink(String),
}

/// One row of a run's frozen work list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileWork {
    /// As it is now, or as it was if it is deleted.
    pub file: TreeFile,
    pub change: ChangeType,
    pub old_path: Option<String>,
    /// The base snapshot's artifact that this row makes obsolete.
    pub(crate) replaces: Option<ArtifactId>,
}

impl FileWork {
    /// Whether the stage on `route` must read this file and write a receipt for it.
    pub fn is_for(&self, route: Route) -> bool {
        self.file.route == route && self.change != ChangeType::Deleted
    }

    pub fn needs_receipt(&self) -> bool {
        self.is_for(Route::Code) || self.is_for(Route::Docs)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ManifestFile {
    pub file: TreeFile,
    /// The snapshot whose run read this version.
    pub origin: SnapshotId,
}

impl ManifestFile {
    pub fn artifact_id(&self) -> Option<ArtifactId> {
        matches!(self.file.route, Route::Code | Route::Docs)
            .then(|| ArtifactId::of_file(&self.origin, &self.file.path))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// Sorted by path.
    files: Vec<ManifestFile>,
}

/// Which files go on a work list although they did not change.
#[derive(Default)]
pub(crate) struct Repeat {
    pub paths: BTreeSet<String>,
    pub all_docs: bool,
}

impl Manifest {
    pub fn files(&self) -> &[ManifestFile] {
        &self.files
    }

    pub fn get(&self, path: &str) -> Option<&ManifestFile> {
        let found = self
            .files
            .binary_search_by(|entry| entry.file.path.as_str().cmp(path));
        found.ok().map(|position| &self.files[position])
    }

    /// The manifest of `tree` as `snapshot` has it, and the work list that leads there from this one.
    pub(crate) fn advance(
        &self,
        snapshot: &SnapshotId,
        mut tree: Vec<TreeFile>,
        repeat: &Repeat,
    ) -> (Self, Vec<FileWork>) {
        tree.sort_by(|left, right| left.path.cmp(&right.path));
        tree.dedup_by(|left, right| left.path == right.path);

        let mut work = Vec::new();
        let mut next = Self {
            files: Vec::with_capacity(tree.len()),
        };
        for file in tree {
            let before = self.get(&file.path);
            let repeated =
                repeat.paths.contains(&file.path) || repeat.all_docs && file.route == Route::Docs;

            if let Some(before) = before.filter(|before| before.file == file && !repeated) {
                next.files.push(ManifestFile {
                    file,
                    origin: before.origin.clone(),
                });
                continue;
            }

            work.push(FileWork {
                file: file.clone(),
                change: if before.is_some() {
                    ChangeType::Modified
                } else {
                    ChangeType::Added
                },
                old_path: None,
                replaces: before.and_then(ManifestFile::artifact_id),
            });
            next.files.push(ManifestFile {
                file,
                origin: snapshot.clone(),
            });
        }

        let gone = self
            .files
            .iter()
            .filter(|old| next.get(&old.file.path).is_none());
        add_departures(&mut work, gone.collect());
        (next, work)
    }
}

/// Turns an addition into a rename where its content left exactly one path and arrived at no other.
/// The rest of what is gone is deleted.
fn add_departures(work: &mut Vec<FileWork>, gone: Vec<&ManifestFile>) {
    let mut moves: HashMap<&str, (usize, Vec<usize>)> = HashMap::new();
    for old in &gone {
        moves.entry(&old.file.blob).or_default().0 += 1;
    }
    for (position, row) in work.iter().enumerate() {
        if let Some((_, arrivals)) = moves.get_mut(row.file.blob.as_str())
            && row.change == ChangeType::Added
        {
            arrivals.push(position);
        }
    }

    for old in &gone {
        let (departures, arrivals) = &moves[old.file.blob.as_str()];

        match arrivals[..] {
            [arrival] if *departures == 1 && work[arrival].file.route == old.file.route => {
                work[arrival].change = ChangeType::Renamed;
                work[arrival].old_path = Some(old.file.path.clone());
                work[arrival].replaces = old.artifact_id();
            }
            _ => work.push(FileWork {
                file: old.file.clone(),
                change: ChangeType::Deleted,
                old_path: None,
                replaces: old.artifact_id(),
            }),
        }
    }

    work.sort_by(|left, right| left.file.path.cmp(&right.file.path));
}

impl RepoStore {
    /// The manifest of the head, the snapshot before it, or the active run.
    pub fn manifest(&self, snapshot: &SnapshotId) -> Result<Manifest> {
        codec::decode(&self.body_for(MANIFESTS, snapshot)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(files: &[(&str, &str)]) -> Vec<TreeFile> {
        let file = |&(path, blob): &(&str, &str)| TreeFile {
            path: path.to_owned(),
            blob: blob.to_owned(),
            kind: FileKind::Code,
            language: "go".into(),
            route: if path.ends_with(".md") {
                Route::Docs
            } else {
                Route::Code
            },
        };
        files.iter().map(file).collect()
    }

    fn changes(old: &[(&str, &str)], new: &[(&str, &str)], repeat: &Repeat) -> Vec<String> {
        let (base, _) = Manifest::default().advance(&"one".into(), tree(old), &Repeat::default());
        let (_, work) = base.advance(&"two".into(), tree(new), repeat);

        let describe = |row: &FileWork| {
            let old_path = row.old_path.as_deref().unwrap_or_default();
            format!("{:?} {} {old_path}", row.change, row.file.path)
                .trim()
                .to_owned()
        };
        work.iter().map(describe).collect()
    }

    #[test]
    fn only_a_unique_match_is_a_rename() {
        let old = [
            ("a.go", "1"),
            ("b.go", "2"),
            ("c.go", "2"),
            ("d.go", "3"),
            ("e.go", "4"),
        ];
        let new = [
            ("d.go", "5"),
            ("e.go", "4"),
            ("f.go", "1"),
            ("g.go", "2"),
            ("h.go", "4"),
        ];

        assert_eq!(
            changes(&old, &new, &Repeat::default()),
            [
                "Deleted b.go",
                "Deleted c.go",
                "Modified d.go",
                "Renamed f.go a.go",
                "Added g.go",
                "Added h.go"
            ]
        );
    }

    #[test]
    fn repeated_files_are_listed_though_unchanged() {
        let files = [("a.go", "1"), ("b.go", "2"), ("c.md", "3")];
        let repeat = Repeat {
            paths: ["b.go".to_owned()].into(),
            all_docs: true,
        };

        assert_eq!(
            changes(&files, &files, &repeat),
            ["Modified b.go", "Modified c.md"]
        );
    }
}
