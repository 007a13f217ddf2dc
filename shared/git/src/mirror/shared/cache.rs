//! This machine's copies of shared mirrors: one directory each, within a limit on their total size.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use codewake_contracts::RepoId;
use codewake_ports::GitDir;

use crate::mirror::bare::{BareDir, entries, remove};
use crate::{GitError, Result};

/// Holds the key of the manifest that a cached directory was last brought up to.
pub(super) const RESTORED: &str = "codewake-restored";

/// The extension of the file beside each directory that its readers lock, and whose time is that
/// of its last use.
const PIN: &str = "pin";

pub(super) struct Cache {
    pub root: PathBuf,
    pub max_bytes: u64,
}

impl Cache {
    /// The repository's directory, which nobody evicts while the value lives.
    pub fn pin(&self, repo: &RepoId) -> Result<GitDir> {
        let directory = self.root.join(repo.key());
        let pin = create_private(&self.root)
            .and_then(|()| File::create(directory.with_extension(PIN)))
            .and_then(|pin| {
                pin.lock_shared()?;
                pin.set_modified(SystemTime::now())?;
                Ok(pin)
            })
            .map_err(GitError::io(&self.root))?;

        BareDir::at(&directory).initialise()?;
        Ok(GitDir::new(directory, pin))
    }

    /// Evicts until `incoming` more bytes fit, or all that is left is in use.
    pub fn make_room(&self, incoming: u64) -> Result<()> {
        let directories = entries(&self.root).filter(|path| path.is_dir());
        let mut all: Vec<_> = directories.map(Cached::at).collect();
        all.sort();

        let mut total = incoming + all.iter().map(|cached| cached.bytes).sum::<u64>();
        for cached in all {
            if total <= self.max_bytes {
                break;
            }
            if evict(&cached.directory)? {
                total -= cached.bytes;
            }
        }
        Ok(())
    }

    /// Deletes the repository's directory, unless it is in use.
    pub fn remove(&self, repo: &RepoId) -> Result<()> {
        let directory = self.root.join(repo.key());
        if directory.exists() {
            evict(&directory)?;
        }
        Ok(())
    }
}

/// Sorts in the order of eviction.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cached {
    last_used: Option<SystemTime>,
    bytes: u64,
    directory: PathBuf,
}

impl Cached {
    fn at(directory: PathBuf) -> Self {
        let pin = directory.with_extension(PIN).metadata();
        Self {
            last_used: pin.and_then(|pin| pin.modified()).ok(),
            bytes: BareDir::at(&directory).packed_bytes(),
            directory,
        }
    }
}

/// Drops all that a cached directory holds. Call it with the lock held.
pub(super) fn empty(bare: &BareDir) -> Result<()> {
    bare.write(RESTORED, "")?;
    bare.clear()
}

/// Deletes a cached directory, unless it is pinned. The pin's file stays, since another
/// process may be waiting to lock it.
fn evict(directory: &Path) -> Result<bool> {
    let path = directory.with_extension(PIN);
    let pin = File::options()
        .append(true)
        .create(true)
        .open(&path)
        .map_err(GitError::io(&path))?;
    if pin.try_lock().is_err() {
        return Ok(false);
    }

    // First, so that a half-deleted directory is never taken for a restored one.
    remove(&directory.join(RESTORED))?;
    remove(directory)?;
    Ok(true)
}

/// Private repositories pass through the cache, and `/tmp` is everyone's.
fn create_private(directory: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(directory)
}
