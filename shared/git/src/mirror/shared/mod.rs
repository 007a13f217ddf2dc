//! The shared mirror: git packs in Objects, restored to a bounded cache on the local disk.

mod cache;
mod stored;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use codewake_contracts::RepoId;
use codewake_ports::{Error, GitDir, Mirror, Objects, Result, Scrutiny};
use tempfile::NamedTempFile;

use self::cache::{Cache, RESTORED};
use self::stored::{Manifest, Stored};
use super::bare::BareDir;
use super::packs;
use crate::GitError;
use crate::settings::megabytes;

const DEFAULT_CACHE_MB: u64 = 4096;

pub struct SharedMirror {
    objects: Arc<dyn Objects>,
    cache: Cache,
}

impl SharedMirror {
    /// `objects` is unscoped. The least recently used repositories leave `cache` when it passes
    /// `max_bytes`, unless some process is reading them.
    pub fn new(objects: Arc<dyn Objects>, cache: impl Into<PathBuf>, max_bytes: u64) -> Self {
        let root = cache.into();
        Self {
            objects,
            cache: Cache { root, max_bytes },
        }
    }

    /// Caches in `CODEWAKE_MIRROR_CACHE`, by default under the temporary directory, up to
    /// `CODEWAKE_MIRROR_CACHE_MB`.
    pub fn from_env(objects: Arc<dyn Objects>) -> Result<Self> {
        let cache = std::env::var_os("CODEWAKE_MIRROR_CACHE").map_or_else(
            || std::env::temp_dir().join("codewake-mirrors"),
            PathBuf::from,
        );
        let max_bytes = megabytes("CODEWAKE_MIRROR_CACHE_MB")?.unwrap_or(DEFAULT_CACHE_MB << 20);
        Ok(Self::new(objects, cache, max_bytes))
    }

    /// Brings `directory` up to the manifest at `key`. False if some part of that is gone or damaged.
    fn restore(&self, stored: &Stored, key: &str, directory: &GitDir) -> Result<bool> {
        let bare = BareDir::at(directory.path());
        let _lock = bare.lock()?;
        if bare.read(RESTORED)? == key {
            return Ok(true);
        }

        let Some(manifest) = stored.manifest(key)? else {
            return Ok(false);
        };
        let incoming = manifest.bytes.saturating_sub(bare.packed_bytes());
        self.cache.make_room(incoming)?;

        let present = bare.packs();
        let missing = manifest.packs.iter().filter(|name| !present.contains(name));
        let partial = bare.pack_directory().join("download");
        for file in packs::files(missing) {
            if !stored.download(&file, &partial)? {
                return Ok(false);
            }
            fs::rename(&partial, partial.with_file_name(file)).map_err(GitError::io(&partial))?;
        }

        bare.set_state(&manifest.state)?;
        bare.keep_packs(&manifest.packs)?;
        bare.write(RESTORED, key)?;
        Ok(true)
    }

    /// Empties this machine's copy of a mirror if it is damaged, so that it is downloaded again.
    fn drop_damaged_copy(&self, repo: &RepoId) -> Result<()> {
        let directory = self.cache.pin(repo)?;
        let bare = BareDir::at(directory.path());
        let _lock = bare.lock()?;

        let is_sound =
            |name| packs::is_sound(&bare.pack_directory().join(name), Scrutiny::Thorough);
        if !bare.packs().iter().all(is_sound) {
            cache::empty(&bare)?;
        }
        Ok(())
    }
}

impl Mirror for SharedMirror {
    fn open(&self, repo: &RepoId) -> Result<Option<GitDir>> {
        let stored = Stored::of(&self.objects, repo);
        let Some(key) = stored.manifest_keys()?.pop() else {
            return Ok(None);
        };

        let directory = self.cache.pin(repo)?;
        if self.restore(&stored, &key, &directory)? {
            return Ok(Some(directory));
        }
        if stored.manifest_keys()?.contains(&key) {
            return Err(Error::damaged(format_args!(
                "the mirror of {repo} is damaged"
            )));
        }
        Err(Error::Failed(format!(
            "the mirror of {repo} changed while it was being restored"
        )))
    }

    fn prepare(&self, repo: &RepoId) -> Result<GitDir> {
        let stored = Stored::of(&self.objects, repo);
        let directory = self.cache.pin(repo)?;

        let restored = match stored.manifest_keys()?.pop() {
            Some(key) => self.restore(&stored, &key, &directory)?,
            None => false,
        };
        if !restored {
            // What the cache has may predate a `forget`. The remote has all that was lost.
            let bare = BareDir::at(directory.path());
            let _lock = bare.lock()?;
            cache::empty(&bare)?;
            self.cache.make_room(0)?;
        }
        Ok(directory)
    }

    fn save(&self, repo: &RepoId, directory: &GitDir) -> Result<()> {
        let stored = Stored::of(&self.objects, repo);
        let bare = BareDir::at(directory.path());
        let _lock = bare.lock()?;

        let manifest = Manifest::of(&bare)?;
        let mut older = stored.manifest_keys()?;
        let latest = older.pop();
        let previous = match &latest {
            Some(key) => stored.manifest(key)?,
            None => None,
        };
        if previous.as_ref() == Some(&manifest) && latest == Some(bare.read(RESTORED)?) {
            return Ok(());
        }

        stored.upload(&manifest.packs, &bare.pack_directory())?;
        let key = stored.append(&manifest, latest.as_deref())?;
        bare.write(RESTORED, &key)?;

        // The previous manifest stays whole, for a restore that has just read it.
        let live = [manifest.packs, previous.unwrap_or_default().packs].concat();
        stored.prune(&older, &live)?;
        Ok(self.cache.make_room(0)?)
    }

    fn link(&self, _repo: &RepoId, _git_dir: &Path) -> Result<GitDir> {
        Err(GitError::LocalPathRefused.into())
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn is_sound(&self, repo: &RepoId, scrutiny: Scrutiny) -> Result<bool> {
        let stored = Stored::of(&self.objects, repo);
        let Some(key) = stored.manifest_keys()?.pop() else {
            return Ok(false);
        };
        let Some(manifest) = stored.manifest(&key)? else {
            return Ok(false);
        };
        if !stored.has_packs_of(&manifest)? {
            return Ok(false);
        }

        if scrutiny == Scrutiny::Thorough {
            self.drop_damaged_copy(repo)?;
            let scratch = NamedTempFile::new().map_err(GitError::io(std::env::temp_dir()))?;
            for file in packs::files(&manifest.packs) {
                if !stored.download(&file, scratch.path())? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn remove(&self, repo: &RepoId) -> Result<()> {
        Stored::of(&self.objects, repo).remove()?;
        Ok(self.cache.remove(repo)?)
    }
}
