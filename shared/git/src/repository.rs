//! An open repository: its revisions and its objects. It is only ever read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use codewake_contracts::{CommitSha, RepoId};
use codewake_ports::{GitDir, Mirror};
use git2::{ErrorCode, ObjectType, Odb, OdbObject, Oid};
use parking_lot::{Mutex, MutexGuard};

use crate::content::{MAX_FILE_BYTES, screen};
use crate::grafts::Grafts;
use crate::mirror::BareDir;
use crate::{Content, Entry, GitError, Result, Skipped, opening};

/// A checkout, a bare repository or a mirror. Clones share one handle, across threads too.
#[derive(Clone)]
pub struct Repository(Arc<Handles>);

struct Handles {
    /// Trees and blobs are read here, from any thread and without a lock.
    objects: Odb<'static>,
    git: Mutex<git2::Repository>,
    root: PathBuf,
    grafts: Grafts,
    lacked_blob: OnceLock<Oid>,
    /// Keeps a restored mirror from being evicted while it is read.
    _pin: Option<GitDir>,
}

impl Repository {
    /// Opens the repository that `path` is in.
    pub fn discover(path: &Path) -> Result<Self> {
        let path = path.canonicalize().map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => GitError::NoSuchPath(path.to_owned()),
            _ => GitError::Unopenable {
                path: path.to_owned(),
                reason: error.to_string(),
            },
        })?;
        Self::new(opening::around(&path)?, None)
    }

    /// Opens all that sync has fetched of `repo`, or the checkout that it reads in place.
    pub fn from_mirror(mirror: &dyn Mirror, repo: &RepoId) -> Result<Self> {
        let directory = mirror.open(repo)?;
        Self::from_git_dir(directory.ok_or_else(|| GitError::NotMirrored(repo.clone()))?)
    }

    /// Opens a directory that a [`Mirror`] gave out.
    pub fn from_git_dir(directory: GitDir) -> Result<Self> {
        let path = directory.path().to_owned();
        if !path.exists() {
            return Err(GitError::NoSuchPath(path));
        }
        Self::new(opening::at(&path)?, Some(directory))
    }

    fn new(git: git2::Repository, pin: Option<GitDir>) -> Result<Self> {
        let objects = Odb::new_ext(git.object_format())?;
        objects.add_disk_alternate(&git.commondir().join("objects").to_string_lossy())?;

        let root = opening::root_of(&git);
        Ok(Self(Arc::new(Handles {
            objects,
            grafts: Grafts::of(&git)?,
            git: Mutex::new(git),
            root,
            lacked_blob: OnceLock::new(),
            _pin: pin,
        })))
    }

    /// The top of the checkout, or the directory of a bare repository.
    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// The bytes of its packs, which are nearly all of a mirror.
    pub fn packed_bytes(&self) -> u64 {
        BareDir::at(self.git().commondir()).packed_bytes()
    }

    /// The commit that `HEAD` stands at.
    pub fn head(&self) -> Result<CommitSha> {
        self.tip(None).map(|(_, commit)| commit)
    }

    /// The commit that `revision` names: an id or its start, a branch, a tag, `HEAD~3`.
    pub fn resolve(&self, revision: &str) -> Result<CommitSha> {
        self.tip(Some(revision)).map(|(_, commit)| commit)
    }

    /// Like [`resolve`](Self::resolve), with the full name of the ref, or `revision` itself when
    /// it is no ref. `None` is `HEAD`.
    pub fn tip(&self, revision: Option<&str>) -> Result<(String, CommitSha)> {
        let revision = revision.map_or("HEAD", str::trim);
        if !self.grafts().is_empty() && revision.contains(['~', '^']) {
            return Ok((revision.to_owned(), self.resolve_by_git(revision)?));
        }
        let git = self.git();

        // A CI checkout has most branches as remote ones only.
        let found = git
            .revparse_ext(revision)
            .or_else(|error| match error.code() {
                ErrorCode::Ambiguous => Err(error),
                _ => git.revparse_ext(&format!("origin/{revision}")),
            });
        let tip = found.and_then(|(object, reference)| {
            let name = reference
                .as_ref()
                .and_then(|reference| reference.name().ok());
            Ok((
                name.unwrap_or(revision).to_owned(),
                sha(object.peel_to_commit()?.id()),
            ))
        });

        tip.map_err(|error| match error.code() {
            ErrorCode::Ambiguous => GitError::AmbiguousRevision(revision.to_owned()),
            _ if revision == "HEAD" => GitError::NoCommits(self.root().display().to_string()),
            _ => unknown(&git, revision),
        })
    }

    fn resolve_by_git(&self, revision: &str) -> Result<CommitSha> {
        for prefix in ["", "origin/"] {
            let commit = format!("{prefix}{revision}^{{commit}}");
            let asked = ["rev-parse", "--verify", "-q", "--end-of-options", &commit];
            if let [id] = self.ask_git(&asked)?[..] {
                return Ok(sha(id));
            }
        }
        Err(unknown(&self.git(), revision))
    }

    /// Where two commits forked.
    pub fn merge_base(&self, left: &CommitSha, right: &CommitSha) -> Result<CommitSha> {
        let ends = (self.commit_id(left)?, self.commit_id(right)?);
        let base = if self.grafts().is_empty() {
            match self.git().merge_base(ends.0, ends.1) {
                Err(error) if error.code() == ErrorCode::NotFound => None,
                base => Some(base?),
            }
        } else {
            let asked = ["merge-base", &ends.0.to_string(), &ends.1.to_string()];
            self.ask_git(&asked)?.pop()
        };

        base.map(sha).ok_or_else(|| match is_shallow(&self.git()) {
            true => GitError::BeyondShallow(format!("{left}...{right}")),
            false => GitError::Unrelated(left.to_string(), right.to_string()),
        })
    }

    /// Whether a branch or a tag leads to `commit`. One that a force push dropped is still stored.
    pub fn is_reachable(&self, commit: &CommitSha) -> Result<bool> {
        let id = self.commit_id(commit)?;
        let git = self.git();

        let mut walk = git.revwalk()?;
        walk.push(id)?;
        for kind in ["heads", "tags", "remotes"] {
            walk.hide_glob(kind)?;
        }
        Ok(walk.next().transpose()?.is_none())
    }

    /// Whether the object is here. In a partial clone, much is not.
    pub fn has(&self, id: Oid) -> bool {
        self.0.objects.exists(id)
    }

    /// The first blob that a read through this handle or its clones found [missing](Skipped::Missing).
    /// What was built from those reads may differ once the clone has fetched more.
    pub fn lacked_blob(&self) -> Option<Oid> {
        self.0.lacked_blob.get().copied()
    }

    /// The text of the file at `path` in `commit`.
    pub fn read_file(&self, commit: &CommitSha, path: &str) -> Result<Content> {
        let absent = || GitError::NoSuchFile {
            commit: commit.to_string(),
            path: path.to_owned(),
        };
        let entry = self.entry(self.tree_of(commit)?, path)?;
        self.read(&entry.ok_or_else(absent)?)
    }

    /// The text at `entry`.
    pub fn read(&self, entry: &Entry) -> Result<Content> {
        entry
            .mode
            .skipped()
            .map_or_else(|| self.read_blob(entry.id), |skipped| Ok(Err(skipped)))
    }

    /// The text of a blob.
    pub fn read_blob(&self, id: Oid) -> Result<Content> {
        self.with_blob(id, |text| text.map(<[u8]>::to_vec))
    }

    /// Lends the text of a blob, which saves [`read_blob`](Self::read_blob)'s copy.
    pub fn with_blob<T>(
        &self,
        id: Oid,
        take: impl FnOnce(Result<&[u8], Skipped>) -> T,
    ) -> Result<T> {
        // The header comes first, so that a huge blob is never inflated.
        match self.0.objects.read_header(id) {
            Ok((size, _)) if size > MAX_FILE_BYTES => Ok(take(Err(Skipped::TooLarge))),
            Ok(_) => Ok(take(screen(self.object(id, ObjectType::Blob)?.data()))),
            Err(error) if error.code() == ErrorCode::NotFound => {
                self.0.lacked_blob.get_or_init(|| id);
                Ok(take(Err(Skipped::Missing)))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The path that a symbolic link's blob holds, unless a partial clone lacks it.
    pub fn link_target(&self, id: Oid) -> Result<Option<String>> {
        self.with_blob(id, |text| {
            Some(String::from_utf8_lossy(text.ok()?).into_owned())
        })
    }

    pub(crate) fn object(&self, id: Oid, kind: ObjectType) -> Result<OdbObject<'_>> {
        match self.0.objects.read(id) {
            Ok(object) if object.kind() == kind => Ok(object),
            Ok(_) => Err(GitError::Damaged(id.to_string())),
            Err(error) => Err(lacking(id, error)),
        }
    }

    /// Other producers may send a short id.
    pub(crate) fn commit_id(&self, commit: &CommitSha) -> Result<Oid> {
        match object_id(commit.as_str()) {
            Ok(id) => Ok(id),
            Err(_) => object_id(self.resolve(commit.as_str())?.as_str()),
        }
    }

    pub(crate) fn git(&self) -> MutexGuard<'_, git2::Repository> {
        self.0.git.lock()
    }

    pub(crate) fn grafts(&self) -> &Grafts {
        &self.0.grafts
    }
}

fn is_shallow(git: &git2::Repository) -> bool {
    let boundary = git.commondir().join("shallow").metadata();
    boundary.is_ok_and(|file| file.len() > 0)
}

fn unknown(git: &git2::Repository, revision: &str) -> GitError {
    match is_shallow(git) {
        true => GitError::BeyondShallow(revision.to_owned()),
        false => GitError::UnknownRevision(revision.to_owned()),
    }
}

/// Reads a whole SHA-1 or SHA-256 object id.
pub fn object_id(digits: &str) -> Result<Oid> {
    let id = hex::decode(digits)
        .ok()
        .and_then(|bytes| Oid::from_bytes(&bytes).ok());
    id.ok_or_else(|| GitError::UnknownRevision(digits.to_owned()))
}

pub(crate) fn sha(id: Oid) -> CommitSha {
    hex::encode(id.as_bytes()).into()
}

pub(crate) fn lacking(id: Oid, error: git2::Error) -> GitError {
    match error.code() {
        ErrorCode::NotFound => GitError::Missing(id.to_string()),
        _ => error.into(),
    }
}
