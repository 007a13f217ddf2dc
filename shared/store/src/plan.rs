//! Opening a run: freezing what it has to do, so that receipts can tell when it is done.

use std::collections::BTreeMap;

use codewake_contracts::{
    ChangeType, CommitSha, Diagnostic, FileKind, SnapshotId, Subject, TraceId,
};
use codewake_ports::{Record, Result, Write};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::collections::{MANIFESTS, PLANS};
use crate::lease::lost;
use crate::manifest::Repeat;
use crate::work::Active;
use crate::{
    FileWork, LanguagesUsed, Lease, Manifest, RepoStore, Route, SyncState, Target, Tip, TreeFile,
    codec, work_list,
};

/// What sync found at a source's tip.
#[derive(Clone, Debug)]
pub struct Tree {
    pub tip: Tip,
    pub git_ref: String,
    /// Every path of the tree, or only its Markdown for a docs-only source.
    pub files: Vec<TreeFile>,
    /// The commits that need a delta and an analysis, parents first.
    pub commits: Vec<CommitSha>,
    /// What the tree shows with no file read, such as its symbolic links.
    pub diagnostics: Vec<Diagnostic>,
}

/// A run's frozen description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunPlan {
    /// What the run's events are about. Its `trace_id` is the token.
    #[serde(flatten)]
    pub subject: Subject,
    pub token: TraceId,
    pub generation: u64,
    #[serde(rename = "ref")]
    pub git_ref: String,
    /// The finalised snapshot that the work list starts from.
    pub base: Option<SnapshotId>,
    /// The snapshot whose documents it continues. Unlike a graph, they outlast the engine's version.
    pub documents_base: Option<SnapshotId>,
    pub target: Target,
    pub file_count: u64,
    pub expected_code_files: u64,
    pub expected_docs_files: u64,
    pub expected_commits: u64,
    /// The source files on the work list that no stage reads, by language.
    pub skipped_languages: BTreeMap<String, u64>,
    pub created_at: Timestamp,
}

impl RunPlan {
    pub fn snapshot_id(&self) -> &SnapshotId {
        &self.subject.snapshot_id
    }

    /// A key for an object that this run writes. Unless its snapshot names the object, it is
    /// deleted once that snapshot, or a later one, is final.
    pub fn object_key(&self, name: &str) -> String {
        crate::snapshots::object_key(self.generation, name)
    }
}

/// The parts of a plan that grow with the repository.
#[derive(Serialize, Deserialize)]
pub(crate) struct Backlog {
    pub commits: Vec<CommitSha>,
    /// Those of the tree's that the run reports: not those of a file that it leaves as it was.
    pub diagnostics: Vec<Diagnostic>,
    #[serde(default)]
    pub tree_diagnostics: Vec<Diagnostic>,
}

/// How a snapshot that an event names stands to the repository's runs.
#[derive(Debug)]
pub enum Standing {
    /// Its run is the active one, and waits for files.
    Open(Box<RunPlan>),
    /// It is the head, whose run may still wait for commits.
    Head,
    /// Its run was superseded or failed, or its snapshot replaced: nothing waits for it.
    Past,
    /// Another producer named it.
    Foreign,
}

impl RepoStore {
    /// Freezes the work that leads from the head to `tree`, and makes this run the active one.
    ///
    /// An earlier run that is still active is superseded. Nothing of it is lost, because the work
    /// list starts from the last finalised snapshot.
    pub fn open_run(&self, lease: &Lease, tree: Tree) -> Result<(RunPlan, Vec<FileWork>)> {
        let snapshot_id = SnapshotId::of(self.id(), lease.generation, &tree.tip.commit_sha);
        let target = lease.source.target(tree.tip);

        // With no run active, the head stays put while the list is drawn up against it.
        let documents_hold = self.close_active_run(lease, &target)?;
        let previous = self.source()?.and_then(|source| source.head);
        let has_moved =
            (previous.as_ref()).is_none_or(|head| head.commit_sha != target.tip.commit_sha);
        let base = self.head()?;
        let (known, repeat) = match &base {
            Some(base) => (
                self.manifest(&base.snapshot_id)?,
                Repeat {
                    paths: base.unread.clone(),
                    all_docs: !documents_hold,
                },
            ),
            None => Default::default(),
        };
        let (manifest, work) = Manifest::advance(&known, &snapshot_id, tree.files, &repeat);

        let count =
            |route: Route| work.iter().filter(|row| row.is_for(route.clone())).count() as u64;
        let plan = RunPlan {
            subject: Subject {
                repo_id: self.id().clone(),
                snapshot_id,
                commit_sha: target.tip.commit_sha.clone(),
                trace_id: Some(lease.token.clone()),
                span_id: lease.span_id.clone(),
            },
            token: lease.token.clone(),
            generation: lease.generation,
            git_ref: tree.git_ref,
            base: base.map(|base| base.snapshot_id),
            documents_base: previous.map(|head| head.snapshot_id),
            target,
            file_count: manifest.files().len() as u64,
            expected_code_files: count(Route::Code),
            expected_docs_files: count(Route::Docs),
            expected_commits: tree.commits.len() as u64,
            skipped_languages: skipped_languages(&work),
            created_at: Timestamp::now(),
        };

        let mut backlog = Backlog {
            commits: tree.commits,
            diagnostics: tree.diagnostics.clone(),
            tree_diagnostics: tree.diagnostics,
        };
        backlog.diagnostics.retain(|diagnostic| {
            let file = (diagnostic.file_path.as_deref()).and_then(|path| manifest.get(path));
            file.is_none_or(|file| file.origin == *plan.snapshot_id())
        });

        let mut languages = LanguagesUsed::default();
        languages.extend(work.iter().map(|row| &row.file.path));
        self.note_languages(&languages)?;

        self.freeze(&plan, &backlog, &manifest, &work)?;
        self.activate(lease, &plan, has_moved)?;
        Ok((plan, work))
    }

    /// Tells other services that all of a run's files and commits have been announced.
    pub fn complete_repo_sync(&self, plan: &RunPlan) -> Result<()> {
        if !self.publishes() {
            return Ok(());
        }
        let Some(mut record) = self.records().get(PLANS, plan.snapshot_id().as_str())? else {
            return Ok(());
        };

        // If the swap loses, another has done this, or has deleted the run.
        (record.fields).insert(
            "stages".to_owned(),
            serde_json::json!({ "repo_sync": "completed" }),
        );
        self.records().swap(PLANS, &record).map(drop)
    }

    pub fn plan(&self, snapshot: &SnapshotId) -> Result<Option<RunPlan>> {
        let records = self.outlines(PLANS, snapshot.as_str())?;
        let record = records
            .iter()
            .find(|record| record.key == snapshot.as_str());
        record.map(Record::decode).transpose()
    }

    pub fn standing(&self, snapshot: &SnapshotId) -> Result<Standing> {
        if snapshot.repo_key() != Some(&self.id().key()) {
            return Ok(Standing::Foreign);
        }
        let Some(source) = self.source()?.filter(|source| !source.is_outdated()) else {
            return Ok(Standing::Past);
        };

        if source.is_head(snapshot) {
            return Ok(Standing::Head);
        }
        if source.active_snapshot() != Some(snapshot) {
            return Ok(Standing::Past);
        }
        Ok(self
            .plan(snapshot)?
            .map_or(Standing::Past, |plan| Standing::Open(Box::new(plan))))
    }

    pub(crate) fn backlog(&self, snapshot: &SnapshotId) -> Result<Backlog> {
        codec::decode_json(&self.body_for(PLANS, snapshot)?)
    }

    /// Returns whether the document records are just what the head and this target's filter call for.
    fn close_active_run(&self, lease: &Lease, target: &Target) -> Result<bool> {
        let closed = self.update_source(|source| {
            source.tenure(lease.generation)?;
            Some((source.work.active.take(), source.work.indexed.take()))
        })?;
        let (active, indexed) = closed.ok_or_else(|| lost(lease))?;

        if let Some(run) = active {
            self.update_sync(&run.token, |sync| sync.finish(SyncState::Superseded))?;
        }
        Ok(indexed.is_some_and(|indexed| indexed.filter == target.filter))
    }

    fn freeze(
        &self,
        plan: &RunPlan,
        backlog: &Backlog,
        manifest: &Manifest,
        work: &[FileWork],
    ) -> Result<()> {
        let snapshot = plan.snapshot_id();
        let record = || Record::new(snapshot.as_str());

        // The plan goes first: it is how a crashed attempt's other records are found and deleted.
        let mut writes = vec![
            Write::Put(
                PLANS,
                record()
                    .with_fields(plan)?
                    .with_body(codec::encode_json(backlog)?),
            ),
            Write::Put(
                MANIFESTS,
                record()
                    .with_fields(&plan.subject)?
                    .with_body(codec::encode(manifest)?),
            ),
        ];
        writes.extend(work_list::pages(snapshot, work)?);
        self.write(writes)
    }

    /// A run whose tip `has_moved` concerns every library, whichever asked for it.
    fn activate(&self, lease: &Lease, plan: &RunPlan, has_moved: bool) -> Result<()> {
        let snapshot = plan.snapshot_id();
        self.update_sync(&lease.token, |sync| {
            sync.snapshot_id = Some(snapshot.clone());
            sync.audience.everyone |= has_moved;
        })?;

        let activated = self.update_source(|source| {
            source.tenure(lease.generation)?;
            source.work.running_for.everyone |= has_moved;
            source.work.active = Some(Active {
                token: lease.token.clone(),
                snapshot_id: snapshot.clone(),
            });
            Some(())
        })?;
        activated.ok_or_else(|| lost(lease))
    }
}

/// What the keys of a run's work list and receipts start with.
pub(crate) fn run_prefix(snapshot: &SnapshotId) -> String {
    format!("{snapshot}/")
}

fn skipped_languages(work: &[FileWork]) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();

    for FileWork { file, change, .. } in work {
        let is_source =
            matches!(file.kind, FileKind::Code | FileKind::Test) || file.language == "markdown";
        if is_source && file.route == Route::Unread && *change != ChangeType::Deleted {
            *counts.entry(file.language.to_string()).or_default() += 1;
        }
    }
    counts
}
