//! Advancing the base snapshot's engine by a run's files, and storing what queries read.

use std::collections::{BTreeMap, BTreeSet};

use codewake_contracts::{ChangeType, FileKind, SnapshotId};
use codewake_engine::facts::Facts;
use codewake_engine::image::Image;
use codewake_engine::{Change, Engine};
use codewake_languages::LANGUAGES;
use codewake_ports::{Error, Result};
use codewake_replay::{Holding, Wanted, changes};
use codewake_search::Revision;
use codewake_store::{
    FileOutcome, FileReceipt, FileWork, RepoStore, Route, RunPlan, StoredSnapshot, WarmEngine,
    WarmEngines,
};

/// A run whose every file has a receipt.
pub(crate) struct Merge<'a> {
    repo: &'a RepoStore,
    plan: &'a RunPlan,
    base: Option<StoredSnapshot>,
    work: Vec<FileWork>,
    receipts: BTreeMap<String, FileReceipt>,
}

impl<'a> Merge<'a> {
    pub fn when_covered(repo: &'a RepoStore, plan: &'a RunPlan) -> Result<Option<Self>> {
        if !repo.may_be_covered(plan)? {
            return Ok(None);
        }

        let receipts = repo.file_receipts(plan.snapshot_id())?;
        let work = repo.work_list(plan.snapshot_id())?;
        if work
            .iter()
            .any(|row| row.needs_receipt() && !receipts.contains_key(&row.file.path))
        {
            return Ok(None);
        }

        let load = |id| repo.snapshot(id)?.ok_or_else(|| replaced(id));
        let base = plan.base.as_ref().map(load).transpose()?;
        Ok(Some(Self {
            repo,
            plan,
            base,
            work,
            receipts,
        }))
    }

    /// The new head, unless the run was superseded meanwhile.
    pub fn finalise(self, warm: &WarmEngines) -> Result<Option<StoredSnapshot>> {
        let (engine, changes) = rayon::join(|| self.base_engine(warm), || self.changes());
        let mut engine = engine?;
        let files_linked = engine.advance(changes?).relinked_files() as u64;

        let snapshot = StoredSnapshot {
            files_linked,
            ..self.store(&mut engine)?
        };
        let layers = snapshot.layers.clone();
        let head = self.repo.finalise(snapshot)?;

        // Another merge of this run may have come first, with other layers.
        if let Some(head) = (head.as_ref()).filter(|head| head.is_whole() && head.layers == layers)
        {
            let (commit_sha, saved_as) = (head.commit_sha.clone(), Some(head.snapshot_id.clone()));
            warm.put(
                self.repo.id(),
                WarmEngine {
                    engine,
                    commit_sha,
                    saved_as,
                },
            );
        }
        Ok(head)
    }

    fn base_engine(&self, warm: &WarmEngines) -> Result<Engine> {
        let Some(base) = &self.base else {
            return Ok(Engine::new(LANGUAGES));
        };

        let is_at_base = |warm: &WarmEngine| {
            warm.commit_sha == base.commit_sha && warm.saved_as.as_ref() == Some(&base.snapshot_id)
        };
        match warm.take(self.repo.id(), is_at_base) {
            Some(warm) => Ok(warm.engine),
            None => self.repo.restore_engine(LANGUAGES, base),
        }
    }

    fn changes(&self) -> Result<Vec<Change>> {
        let departed = self.work.iter().filter_map(|row| row.old_path.clone());
        let held = self.work.iter().map(|row| {
            let holding = match (row.change, &row.file.route) {
                (ChangeType::Deleted, _) => Holding::Nothing,
                (_, Route::Special) => Holding::Special,
                (_, Route::Symlink(target)) => Holding::Symlink(target.clone()),
                _ => Holding::File(self.outcome(row)),
            };
            (row.file.path.clone(), holding)
        });

        let departed = departed.map(|path| (path, Holding::Nothing));
        let differences: Vec<_> = departed.chain(held).collect();
        changes(&differences, |wanted| self.stored_facts(wanted))
    }

    fn stored_facts(&self, wanted: &[Wanted<Option<FileOutcome>>]) -> Result<Vec<Option<Facts>>> {
        let is_parsed = |file: &&Wanted<_>| *file.source == Some(FileOutcome::Parsed);
        let parsed: Vec<_> = wanted
            .iter()
            .filter(is_parsed)
            .map(|file| file.path)
            .collect();
        let mut stored = self.repo.facts(self.plan, &parsed)?.into_iter();

        let next = |file| {
            if is_parsed(&file) {
                stored.next()
            } else {
                None
            }
        };
        Ok(wanted.iter().map(next).collect())
    }

    fn store(&self, engine: &mut Engine) -> Result<StoredSnapshot> {
        let earlier = engine.graph().base().clone();
        let saving = engine.save();
        let image = engine.graph().base();

        let below = self.base.as_ref().map(|base| base.layers.clone());
        let (search, layers) = rayon::join(
            || self.index_for_search(image, &earlier),
            || (self.repo).put_layers(self.plan, &below.unwrap_or_default(), saving),
        );

        let is_source = |row: &&FileWork| {
            row.is_for(Route::Code) && matches!(row.file.kind, FileKind::Code | FileKind::Test)
        };
        let outcomes = self
            .work
            .iter()
            .filter(is_source)
            .map(|row| self.outcome(row));

        Ok(StoredSnapshot {
            snapshot_id: self.plan.snapshot_id().clone(),
            commit_sha: self.plan.subject.commit_sha.clone(),
            generation: self.plan.generation,
            docs_only: self.plan.target.docs_only,
            node_count: image.size().nodes,
            edge_count: image.size().edges,
            files_parsed: outcomes
                .filter(|&outcome| outcome == Some(FileOutcome::Parsed))
                .count() as u64,
            files_linked: 0,
            docs: self.repo.finalise_documents(self.plan, &self.receipts)?,
            unread: self.unread(),
            layers: layers?,
            search: search.map_err(|error| self.repo.report(error))?,
            diagnostics: self.repo.gather_diagnostics(
                self.plan,
                self.base.as_ref(),
                &self.receipts,
            )?,
        })
    }

    fn index_for_search(&self, image: &Image, earlier: &Image) -> Result<Vec<String>> {
        let manifest = self.repo.manifest(self.plan.snapshot_id())?;
        let changed: Vec<_> = self.work.iter().map(|row| row.file.path.as_str()).collect();

        codewake_search::update(
            (&*self.repo.ports().objects, &self.plan.object_key("search")),
            self.base.as_ref().map_or(&[], |base| &base.search),
            &Revision {
                image,
                earlier,
                edited: &changed,
            },
            &|paths| self.repo.texts(&manifest, paths),
        )
    }

    fn unread(&self) -> BTreeSet<String> {
        let is_unread = |row: &&FileWork| {
            matches!(
                self.outcome(row),
                Some(FileOutcome::Failed | FileOutcome::Missing)
            )
        };
        self.work
            .iter()
            .filter(is_unread)
            .map(|row| row.file.path.clone())
            .collect()
    }

    fn outcome(&self, row: &FileWork) -> Option<FileOutcome> {
        let receipt = self
            .receipts
            .get(&row.file.path)
            .filter(|_| row.needs_receipt());
        receipt.map(|receipt| receipt.outcome)
    }
}

fn replaced(snapshot: &SnapshotId) -> Error {
    Error::Failed(format!("{snapshot} has been replaced"))
}
