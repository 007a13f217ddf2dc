//! Lists and compares trees. Equal subtrees are never opened.

use std::cmp::Ordering;
use std::fmt::Write;

use git2::{ObjectType, Oid};

use crate::content::MAX_DEPTH;
use crate::{GitError, Repository, Result, Skipped};

/// A few small trees that name each other can describe billions of paths.
const MAX_ENTRIES: usize = 2_000_000;

/// What stands at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A regular file, executable or not.
    File,
    Symlink,
    Submodule,
    /// A directory past [`MAX_DEPTH`], which stands for all that is in it.
    TooDeep,
}

impl Mode {
    /// Why nothing is read at such a path.
    pub fn skipped(self) -> Option<Skipped> {
        match self {
            Self::File => None,
            Self::Symlink => Some(Skipped::Symlink),
            Self::Submodule => Some(Skipped::Submodule),
            Self::TooDeep => Some(Skipped::TooDeep),
        }
    }
}

/// One version of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub id: Oid,
    pub mode: Mode,
}

/// A path in a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub path: String,
    pub id: Oid,
    pub mode: Mode,
}

/// A path that differs between two trees. `None` is a side where it does not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: String,
    pub old: Option<Version>,
    pub new: Option<Version>,
}

impl Repository {
    /// Every path of `tree`, in the order of their bytes.
    pub fn files(&self, tree: Oid) -> Result<Vec<Entry>> {
        let entries = self
            .diff(None, Some(tree))?
            .into_iter()
            .filter_map(|change| {
                let Version { id, mode } = change.new?;
                Some(Entry {
                    path: change.path,
                    id,
                    mode,
                })
            });
        Ok(entries.collect())
    }

    /// What stands at `path` in `tree`, unless that is nothing or a directory.
    pub fn entry(&self, mut tree: Oid, path: &str) -> Result<Option<Entry>> {
        let mut names = path.split('/').peekable();
        while let Some(name) = names.next() {
            let object = self.object(tree, ObjectType::Tree)?;
            let Some(entry) = RawEntries::of(Some(&object)).find(name)? else {
                break;
            };
            let Version { id, mode } = entry.version()?;

            match (entry.is_directory(), names.peek()) {
                (true, Some(_)) => tree = id,
                (false, None) => {
                    return Ok(Some(Entry {
                        path: path.to_owned(),
                        id,
                        mode,
                    }));
                }
                _ => break,
            }
        }
        Ok(None)
    }

    /// The paths that differ, in the order of their bytes. `None` is the empty tree.
    ///
    /// A tree that the repository lacks is an error, and never reads as an empty one.
    pub fn diff(&self, old: Option<Oid>, new: Option<Oid>) -> Result<Vec<FileChange>> {
        let mut comparison = Comparison {
            repository: self,
            path: String::new(),
            visited: 0,
            changes: Vec::new(),
        };
        comparison.trees(old, new, 0)?;

        // Git's order already is this one, but for escaped names and trees from careless tools.
        comparison
            .changes
            .sort_by(|left, right| left.path.cmp(&right.path));
        Ok(comparison.changes)
    }
}

struct Comparison<'a> {
    repository: &'a Repository,
    path: String,
    visited: usize,
    changes: Vec<FileChange>,
}

impl Comparison<'_> {
    fn trees(&mut self, old: Option<Oid>, new: Option<Oid>, depth: usize) -> Result<()> {
        if old == new {
            return Ok(());
        }

        let repository = self.repository;
        let read = |id| repository.object(id, ObjectType::Tree);
        let (old, new) = (old.map(read).transpose()?, new.map(read).transpose()?);
        let mut old = RawEntries::of(old.as_ref());
        let mut new = RawEntries::of(new.as_ref());

        let (mut left, mut right) = (old.next()?, new.next()?);
        loop {
            let order = match (&left, &right) {
                (None, None) => return Ok(()),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some(left), Some(right)) => left.order(right),
            };

            let before = left.filter(|_| order.is_le());
            let after = right.filter(|_| order.is_ge());
            if before != after {
                self.entries(before, after, depth)?;
            }

            if order.is_le() {
                left = old.next()?;
            }
            if order.is_ge() {
                right = new.next()?;
            }
        }
    }

    /// Compares two entries of one name, which are both directories or both not.
    fn entries(
        &mut self,
        old: Option<RawEntry>,
        new: Option<RawEntry>,
        depth: usize,
    ) -> Result<()> {
        let Some(entry) = new.or(old) else {
            return Ok(());
        };
        self.visited += 1;
        if self.visited > MAX_ENTRIES {
            return Err(GitError::TooManyFiles(MAX_ENTRIES));
        }

        let parent_length = self.path.len();
        push_name(&mut self.path, entry.name);

        let old = old.map(RawEntry::version).transpose()?;
        let new = new.map(RawEntry::version).transpose()?;
        if entry.is_directory() && depth < MAX_DEPTH {
            self.path.push('/');
            self.trees(old.map(|tree| tree.id), new.map(|tree| tree.id), depth + 1)?;
        } else if old != new {
            self.changes.push(FileChange {
                path: self.path.clone(),
                old,
                new,
            });
        }

        self.path.truncate(parent_length);
        Ok(())
    }
}

/// Appends `name`, with `%XX` for each byte that is not UTF-8, so that names stay distinct.
/// A name that no checkout could have, such as `..`, is escaped whole.
pub(crate) fn push_name(path: &mut String, name: &[u8]) {
    let escape = |path: &mut String, bytes: &[u8]| {
        for byte in bytes {
            write!(path, "%{byte:02X}").expect("a String takes any write");
        }
    };

    if matches!(name, b"." | b"..") || name.contains(&b'/') {
        return escape(path, name);
    }
    for chunk in name.utf8_chunks() {
        path.push_str(chunk.valid());
        escape(path, chunk.invalid());
    }
}

/// The entries of a tree object, borrowed from its bytes: most are equal to their twin on the
/// other side, and cost no allocation.
struct RawEntries<'a> {
    rest: &'a [u8],
    tree: Oid,
}

impl<'a> RawEntries<'a> {
    fn of(tree: Option<&'a git2::OdbObject<'_>>) -> Self {
        match tree {
            Some(tree) => Self {
                rest: tree.data(),
                tree: tree.id(),
            },
            None => Self {
                rest: &[],
                tree: Oid::ZERO_SHA1,
            },
        }
    }

    fn next(&mut self) -> Result<Option<RawEntry<'a>>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        self.split_entry()
            .map(Some)
            .ok_or_else(|| GitError::Damaged(self.tree.to_string()))
    }

    fn find(mut self, name: &str) -> Result<Option<RawEntry<'a>>> {
        let mut candidate = String::new();
        while let Some(entry) = self.next()? {
            candidate.clear();
            push_name(&mut candidate, entry.name);
            if candidate == name {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// Takes `<octal mode> <name>\0<id>` off the front.
    fn split_entry(&mut self) -> Option<RawEntry<'a>> {
        let (head, tail) = self.rest.split_at(memchr::memchr(0, self.rest)?);
        let (mode, name) = head.split_at(head.iter().position(|&byte| byte == b' ')?);
        let (id, rest) = tail[1..].split_at_checked(self.tree.as_bytes().len())?;
        self.rest = rest;

        let mode = mode
            .iter()
            .fold(0, |mode, digit| mode << 3 | u32::from(digit & 7));
        (name.len() > 1).then(|| RawEntry {
            format: mode & 0o170_000,
            name: &name[1..],
            id,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct RawEntry<'a> {
    /// The mode without its permission bits, which change no content.
    format: u32,
    name: &'a [u8],
    id: &'a [u8],
}

impl RawEntry<'_> {
    fn is_directory(&self) -> bool {
        self.format == 0o040_000
    }

    fn version(self) -> Result<Version> {
        let mode = match self.format {
            0o040_000 => Mode::TooDeep,
            0o120_000 => Mode::Symlink,
            0o160_000 => Mode::Submodule,
            _ => Mode::File,
        };
        Ok(Version {
            id: Oid::from_bytes(self.id)?,
            mode,
        })
    }

    /// Git sorts a directory as if its name ended in a slash.
    fn order(&self, other: &Self) -> Ordering {
        if self.name == other.name && self.format == other.format {
            return Ordering::Equal;
        }
        let key = |entry: &Self| {
            entry
                .name
                .iter()
                .chain(entry.is_directory().then_some(&b'/'))
        };
        key(self).cmp(key(other))
    }
}
