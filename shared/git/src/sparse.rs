//! The files that a sparse checkout leaves off the disk, which libgit2 takes for deleted.

use std::fs;

use git2::{IndexEntry, IndexEntryExtendedFlag};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) enum LeftOut {
    Paths(FxHashSet<Vec<u8>>),
    /// Everything but the files of these directories, and for those marked true all below them.
    /// Each ends in a slash, except the root, which is empty.
    OutsideCone(FxHashMap<Vec<u8>, bool>),
}

impl LeftOut {
    pub fn marked_in(index: &[IndexEntry]) -> Self {
        let skip_worktree = IndexEntryExtendedFlag::SKIP_WORKTREE.bits();
        let marked = index
            .iter()
            .filter(|entry| entry.flags_extended & skip_worktree != 0);
        Self::Paths(marked.map(|entry| entry.path.clone()).collect())
    }

    /// For when the index cannot be read. `None` unless the checkout is whole or in cone mode.
    pub fn configured_in(git: &git2::Repository) -> Option<Self> {
        let config = git.config().ok()?;
        let is_set = |name| config.get_bool(name).unwrap_or(false);

        if !is_set("core.sparseCheckout") {
            return Some(Self::Paths(FxHashSet::default()));
        }
        if !is_set("core.sparseCheckoutCone") {
            return None;
        }
        Self::outside_cone(&fs::read(git.path().join("info/sparse-checkout")).ok()?)
    }

    /// `/a/` takes in all of `a`, and `!/a/*/` takes its subdirectories out again.
    fn outside_cone(patterns: &[u8]) -> Option<Self> {
        let mut cone = FxHashMap::default();

        for line in patterns.split(|&byte| byte == b'\n') {
            let (directory, is_whole) = match line.trim_ascii_end() {
                [] | [b'#', ..] => continue,
                b"/*" => (&[][..], true),
                [b'!', b'/', parent @ .., b'*', b'/'] => (parent, false),
                [b'/', directory @ ..] if directory.ends_with(b"/") => (directory, true),
                _ => return None,
            };
            cone.insert(unescape(directory), is_whole);
        }
        Some(Self::OutsideCone(cone))
    }

    pub fn contains(&self, path: &[u8]) -> bool {
        let cone = match self {
            Self::Paths(paths) => return paths.contains(path),
            Self::OutsideCone(cone) => cone,
        };

        let ends = memchr::memrchr_iter(b'/', path).map(|slash| slash + 1);
        let mut ancestors = ends.chain([0]).map(|end| cone.get(&path[..end]));
        let is_parent_listed = ancestors.next().flatten().is_some();
        !is_parent_listed && !ancestors.any(|is_whole| is_whole == Some(&true))
    }
}

fn unescape(pattern: &[u8]) -> Vec<u8> {
    let mut name = Vec::with_capacity(pattern.len());
    let mut bytes = pattern.iter();

    while let Some(byte) = bytes.next() {
        name.extend(if *byte == b'\\' {
            bytes.next()
        } else {
            Some(byte)
        });
    }
    name
}
