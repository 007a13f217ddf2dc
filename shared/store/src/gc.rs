//! Deleting what nothing needs: after each snapshot, on `gc`, and on `forget`.

use std::collections::HashSet;

use codewake_contracts::{ArtifactId, CommitSha, SnapshotId};
use codewake_ports::{Record, Result, Write};
use jiff::Timestamp;
use serde::Serialize;

use crate::collections::{
    ANALYSES, ARTIFACTS, CHUNKS, DELTAS, DERIVED, MANIFESTS, PLANS, RECEIPTS, SNAPSHOTS,
    SYMBOL_LOG, WORK_LISTS,
};
use crate::commits::CommitFields;
use crate::plan::run_prefix;
use crate::snapshots::{OBJECT_PREFIX, object_generation};
use crate::source::Work;
use crate::{ENGINE_VERSION, ManifestFile, Plan, Repo, Snapshot};

/// What [`Repo::gc`] deleted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Collected {
    pub snapshots: u64,
    pub artifacts: u64,
    /// Commits that the head no longer reaches, as after a force push.
    pub commits: u64,
    pub objects: u64,
    pub object_bytes: u64,
}

impl Repo {
    /// Deletes what is older than `head`, but for its base, which a query may still be reading.
    pub fn prune(&self, head: &Snapshot) -> Result<()> {
        let base = match self.plan(&head.snapshot_id)?.and_then(|plan| plan.base) {
            Some(base) => self.snapshot(&base)?,
            None => None,
        };

        if let Some(base) = &base {
            let replaced = self.work_list(&base.snapshot_id)?.into_iter();
            self.delete_artifacts(
                replaced
                    .filter_map(|row| row.replaces)
                    .map(|id| id.to_string()),
            )?;

            let prefix = run_prefix(&base.snapshot_id);
            self.write([Write::DeletePrefix(WORK_LISTS, prefix)])?;
        }

        let kept: Vec<_> = base.iter().chain([head]).collect();
        self.delete_runs(&kept, head.generation, &mut Collected::default())
    }

    /// Deletes all that the head does not need. `None` while a sync is running.
    ///
    /// The space comes back with [`Records::compact`](codewake_ports::Records::compact).
    pub fn gc(&self) -> Result<Option<Collected>> {
        // A sync that started now could count on an analysis that is about to go, so take the lease.
        let now = Timestamp::now();
        let granted = self.update_source(|source| {
            let is_free = source.work.running().is_none() && !source.work.is_leased(now);
            is_free.then(|| {
                source.grant(None, now);
                source.work.generation
            })
        })?;
        let Some(generation) = granted else {
            return Ok(None);
        };

        let collected = self.collect(generation);
        self.update_source(|source| {
            if source.tenure(generation).is_some() {
                source.work.lease = None;
            }
        })?;
        collected.map(Some)
    }

    /// Deletes the repository and all that was made from it. Repeating it is harmless.
    pub fn forget(&self) -> Result<()> {
        // First stop whatever is in flight. The source goes last, so that a crash leaves it listed.
        if self.source()?.is_some() {
            self.update_source(|source| {
                source.work = Work {
                    generation: source.work.generation + 1,
forgotten: true,
                    ..Default::default()
                };
                source.head = None;
                source.next_sync_at = None;
            })?;
        }

        self.ports().bus.forget(self.id())?;
        self.delete_contents()?;
        self.delete_source()
    }

    /// Deletes what a batch wrote after `forget` had passed. Each stage's last write calls it.
    pub(crate) fn sweep_if_forgotten(&self) -> Result<bool> {
        let is_forgotten = self.source()?.is_none_or(|source| source.work.forgotten);
        if is_forgotten {
            self.delete_contents()?;
        }
        Ok(is_forgotten)
    }

    fn delete_contents(&self) -> Result<()> {
        let everything = |&collection| Write::DeletePrefix(collection, String::new());
        self.write(DERIVED.iter().map(everything))?;
        self.ports().mirror.remove(self.id())?;

        let objects = self.ports().objects.list("")?;
        let keys: Vec<_> = objects.iter().map(|object| object.key.as_str()).collect();
        self.ports().objects.delete(&keys)
    }

    fn collect(&self, generation: u64) -> Result<Collected> {
        let mut collected = Collected::default();
        let head = self.head()?;

        // All is listed while the lease is fresh, and only what was listed is deleted.
        let mut artifacts = HashSet::new();
        for collection in [ARTIFACTS, CHUNKS] {
            artifacts.extend(
                self.outlines(collection, "")?
                    .into_iter()
                    .map(|record| record.key),
            );
        }
        if let Some(head) = &head {
            let manifest = self.manifest(&head.snapshot_id)?;
            for id in manifest
                .files()
                .iter()
                .filter_map(ManifestFile::artifact_id)
            {
                artifacts.remove(id.as_str());
            }
        }

        // Other producers' snapshots have no plan by which to find them.
        let mut snapshots = self.outlines(SNAPSHOTS, "")?;
        let kept = head.as_ref().map(|head| ArtifactId::merged(&head.snapshot_id));
        snapshots.retain(|record| kept.as_ref().is_none_or(|kept| kept.as_str() != record.key));
        self.write(snapshots.into_iter().map(|record| Write::Delete(SNAPSHOTS, record.key)))?;

        collected.commits = self.delete_unreachable(head.as_ref().map(|head| &head.commit_sha))?;
        collected.artifacts = artifacts.len() as u64;
        self.delete_artifacts(artifacts)?;
        self.delete_runs(&head.iter().collect::<Vec<_>>(), generation, &mut collected)?;
        Ok(collected)
    }

    fn delete_unreachable(&self, tip: Option<&CommitSha>) -> Result<u64> {
        let segments = self
            .outlines(SYMBOL_LOG, "")?
            .into_iter()
            .map(|record| record.key)
            .collect();
        let log = self.log(tip.unwrap_or(&CommitSha::default()))?;
        let reachable: HashSet<_> = log
            .commits
            .iter()
            .map(|logged| &logged.commit.sha)
            .collect();

        // Past a gap in the analysed history, nothing says which commits the head reaches.
        let mut parents = log.commits.iter().flat_map(|logged| &logged.commit.parents);
        let is_whole = !reachable.is_empty() && parents.all(|parent| reachable.contains(parent));

        let mut deleted = HashSet::new();
        let mut writes = Vec::new();

        // An analysis vouches for its delta and its line in the log, so analyses go first.
        for collection in [ANALYSES, DELTAS] {
            for record in self.outlines(collection, "")? {
                let CommitFields {
                    commit_sha,
                    engine_version,
                    ..
                } = record.decode()?;
                if engine_version != ENGINE_VERSION || is_whole && !reachable.contains(&commit_sha)
                {
                    writes.push(Write::Delete(collection, record.key));
                    deleted.insert(commit_sha);
                }
            }
        }

        self.write(writes)?;
        if is_whole {
            self.compact_log(&log, segments)?;
        }
        Ok(deleted.len() as u64)
    }

    fn delete_artifacts(&self, ids: impl IntoIterator<Item = String>) -> Result<()> {
        let ids: Vec<_> = ids.into_iter().collect();

        self.write([ARTIFACTS, CHUNKS].into_iter().flat_map(|collection| {
            ids.iter()
                .map(move |id| Write::Delete(collection, id.clone()))
        }))
    }

    /// Deletes the runs and objects up to `generation` that are not those of the `kept` snapshots.
    fn delete_runs(
        &self,
        kept: &[&Snapshot],
        generation: u64,
        collected: &mut Collected,
    ) -> Result<()> {
        let needed: HashSet<_> = kept
            .iter()
            .flat_map(|snapshot| snapshot.objects())
            .collect();
        let mut objects = self.ports().objects.list(OBJECT_PREFIX)?;
        objects.retain(|object| {
            !needed.contains(&object.key)
                && object_generation(&object.key).is_some_and(|written| written <= generation)
        });

        collected.objects = objects.len() as u64;
        collected.object_bytes = objects.iter().map(|object| object.size).sum();
        let keys: Vec<_> = objects.iter().map(|object| object.key.as_str()).collect();
        self.ports().objects.delete(&keys)?;

        let mut plans: Vec<Plan> = self
            .outlines(PLANS, "")?
            .iter()
            .map(Record::decode)
            .collect::<Result<_>>()?;
        plans.retain(|plan| {
            plan.generation <= generation
                && kept
                    .iter()
                    .all(|snapshot| snapshot.snapshot_id != *plan.snapshot_id())
        });

        collected.snapshots = plans.len() as u64;
        self.write(
            plans
                .iter()
                .flat_map(|plan| run_deletions(plan.snapshot_id())),
        )
    }
}

/// The plan goes last: it is how the others are found.
fn run_deletions(snapshot: &SnapshotId) -> [Write; 5] {
    [
        Write::Delete(SNAPSHOTS, ArtifactId::merged(snapshot).to_string()),
        Write::Delete(MANIFESTS, snapshot.to_string()),
        Write::DeletePrefix(WORK_LISTS, run_prefix(snapshot)),
        Write::DeletePrefix(RECEIPTS, run_prefix(snapshot)),
        Write::Delete(PLANS, snapshot.to_string()),
    ]
}
