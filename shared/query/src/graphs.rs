//! Getting the graph that a question is about: the stored one, or that one moved to another tree.

use std::sync::Arc;

use codewake_contracts::CommitSha;
use codewake_engine::image::Image;
use codewake_languages::LANGUAGES;
use codewake_ports::unless_damaged;
use codewake_replay::{Cursor, WorkingTree};
use codewake_store as store;

use crate::cache::{Caches, ViewKey};
use crate::snapshot::Origin;
use crate::visible::Visible;
use crate::{QueryError, RepoQueries, Result, Snapshot};

impl RepoQueries {
    /// The graph at a revision. With none, that of a followed checkout's files, or else of the tip.
    pub fn at(&self, revision: Option<&str>) -> Result<Snapshot> {
        if revision.is_some() || !self.is_on_disk()? {
            return self.committed(revision);
        }

        let (commit, head) = (self.tip()?, self.head()?);
        let files = WorkingTree::read(self.git()?)?;
        let indexed = self.git()?.tree_of(&head.commit_sha).ok();
        if head.unread.is_empty() && indexed.is_some_and(|indexed| files.is_like(indexed)) {
            return self.open(head, commit, Origin::Stored, Some(files));
        }

        let origin = Origin::Disk(files.fingerprint());
        self.open(head, commit, origin, Some(files))
    }

    /// The graph at a revision, or at the tip. Any but the latest snapshot's is built here and now.
    pub fn committed(&self, revision: Option<&str>) -> Result<Snapshot> {
        let named = revision
            .map(|revision| self.resolve(revision))
            .transpose()?;
        let head = self.head()?;
        let commit = match named {
            Some(commit) => commit,
            None if self.indexer.is_some() => self.tip()?,
            None => head.commit_sha.clone(),
        };

        if commit == head.commit_sha {
            return self.open(head, commit, Origin::Stored, None);
        }
        if self.hidden()?.code {
            let revision = revision.unwrap_or_default();
            return Err(QueryError::NotSynced(revision.to_owned()));
        }

        let tree = self.git()?.tree_of(&commit);
        let files = WorkingTree::clean(tree.map_err(|error| self.suspecting_clone(error.into()))?);
        self.open(head, commit, Origin::Commit, Some(files))
    }

    fn open(
        &self,
        head: store::StoredSnapshot,
        commit: CommitSha,
        origin: Origin,
        files: Option<WorkingTree>,
    ) -> Result<Snapshot> {
        let stored = head.layers.image.concat();
        let key = self.key(&match origin {
            Origin::Disk(fingerprint) => format!("{stored}/{fingerprint:032x}"),
            Origin::Stored | Origin::Commit => format!("{stored}/{commit}"),
        });
        let load = || match (origin, &files) {
            (Origin::Commit | Origin::Disk(_), Some(files)) => {
                self.vouching_for_clone(self.built_image(files, head.docs_only))
            }
            _ => Ok(self.repo().image(&head)?),
        };

        let Caches { images, views, .. } = self.caches();
        let hidden = self.hidden()?;
        let view_key = ViewKey {
            graph: key.clone(),
            hidden: hidden.clone(),
        };
        if let Origin::Disk(_) = origin {
            self.caches().supersede(self.git()?.root(), &view_key);
        }
        let graph = views.get_or_insert_with(&view_key, || {
            let image = images.get_or_insert_with(&key, load);
            image.map(|image| Visible::new(image, &hidden))
        })?;

        Ok(Snapshot {
            repository: self.clone(),
            files: files.map(Arc::new),
            head,
            commit,
            origin,
            key,
            graph,
            hidden,
        })
    }

    fn built_image(&self, files: &WorkingTree, docs_only: bool) -> Result<Image> {
        let freeze = |cursor: &mut Cursor| {
            cursor.advance_to(files)?;
            Ok(Image::freeze(cursor.engine().graph()))
        };
        if docs_only {
            return freeze(&mut Cursor::new(self.readable_git()?.clone()).markdown_only());
        }
        self.with_cursor(freeze)
    }

    /// Restores the engine now, so that the first edit need not wait for it.
    pub fn warm_up(&self) -> Result<()> {
        self.with_cursor(|_| Ok(()))
    }

    /// Lends an engine that can move to any tree. A followed checkout's stays warm for the next edit.
    pub(crate) fn with_cursor<T>(&self, work: impl FnOnce(&mut Cursor) -> Result<T>) -> Result<T> {
        let warm = &self.caches().cursor;
        let kept = warm.lock().take_if(|(owner, _)| owner == self.id());
        let mut cursor = match kept {
            Some((_, cursor)) => cursor.reading(self.git()?.clone()),
            None => self.cold_cursor()?,
        };

        let outcome = work(&mut cursor);
        if self.indexer.is_some() && cursor.repository().lacked_blob().is_none() {
            *warm.lock() = Some((self.id().clone(), cursor));
        }
        outcome
    }

    /// False once `git replace` has given commits other trees or parents than they were indexed with.
    pub(crate) fn means_the_same(&self) -> Result<bool> {
        Ok(self.source()?.replacements == self.git()?.replacements())
    }

    /// It starts from the latest snapshot's engine, if there is one.
    pub(crate) fn cold_cursor(&self) -> Result<Cursor> {
        let git = self.readable_git()?.clone();
        // Damage has been reported by now, and git alone gives the same answer.
        let Some(head) = unless_damaged(self.repo().head())?.flatten() else {
            return Ok(Cursor::new(git));
        };

        // The snapshot's commit is gone if the checkout was rebased and pruned since.
        match git.tree_of(&head.commit_sha) {
            Ok(tree) if head.is_whole() && self.means_the_same()? => {
                match unless_damaged(self.repo().restore_engine(LANGUAGES, &head))? {
                    Some(engine) => Ok(Cursor::resume(git, engine, tree)),
                    None => Ok(Cursor::new(git)),
                }
            }
            _ => Ok(Cursor::new(git)),
        }
    }
}
