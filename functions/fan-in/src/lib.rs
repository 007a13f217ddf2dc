//! The fan-in stage: once receipts cover a run's work list, merges its files into a snapshot.

mod foreign;
mod merge;

use std::collections::HashMap;

use codewake_contracts::events::GraphArtifactReady;
use codewake_contracts::{Event, StageName, Subject};
use codewake_ports::{Context, Outcome, Result, Stage};
use codewake_store::{Failure, RepoStore, RunPlan, Standing, StoredSnapshot, WarmEngines};

use self::merge::Merge;

#[derive(Clone, Default)]
pub struct FanIn {
    warm: WarmEngines,
}

impl FanIn {
    /// Leaves each merge's engine in `warm`, for the delta stage and the next merge.
    pub fn new(warm: WarmEngines) -> Self {
        Self { warm }
    }

    /// `is_requested` says that `repo.snapshot.ready` itself is among the events.
    fn attend(&self, repo: &RepoStore, subject: &Subject, is_requested: bool) -> Result<()> {
        let snapshot = match repo.standing(&subject.snapshot_id)? {
            Standing::Open(plan) => self.finalise(repo, &plan)?,
            // Progress is often announced after the merge that it helped to start.
            Standing::Head if !is_requested && repo.has_graph_receipt(&subject.snapshot_id)? => {
                return repo.settle(&subject.snapshot_id);
            }
            // A duplicate, or whoever moved the head died before announcing it.
            Standing::Head => repo.snapshot(&subject.snapshot_id)?,
            Standing::Past => None,
            Standing::Foreign => return foreign::merge(repo, subject),
        };
        let Some(snapshot) = snapshot else {
            return Ok(());
        };

        announce(repo, subject, &snapshot)?;
        repo.prune(&snapshot)?;
        repo.put_graph_receipt(&snapshot.snapshot_id)?;
        repo.settle(&snapshot.snapshot_id)
    }

    /// `None` while files are outstanding, or if the run was superseded meanwhile.
    fn finalise(&self, repo: &RepoStore, plan: &RunPlan) -> Result<Option<StoredSnapshot>> {
        match Merge::when_covered(repo, plan)? {
            Some(merge) => merge.finalise(&self.warm),
            None => Ok(None),
        }
    }
}

impl Stage for FanIn {
    fn name(&self) -> StageName {
        StageName::FanIn
    }

    /// Its events only say "look again", so each snapshot is looked at once, however many name it.
    fn handle(&self, context: &Context, events: &[Event]) -> Result<Vec<Outcome>> {
        let repo = RepoStore::of(context);
        let mut outcomes = HashMap::new();

        let answer = |subject: &Subject| match context.deadline.has_passed() {
            true => Outcome::out_of_time(),
            false => self
                .attend(&repo, subject, is_requested(events, subject))
                .into(),
        };
        let answers = events.iter().map(|event| match event.subject() {
            Some(subject) => outcomes
                .entry(subject)
                .or_insert_with(|| answer(subject))
                .clone(),
            None => Outcome::Done,
        });
        Ok(answers.collect())
    }

    fn abandon(&self, context: &Context, events: &[Event], reason: &str) -> Result<()> {
        let repo = RepoStore::of(context);
        let failure = Failure {
            message: format!("the graph could not be merged: {reason}"),
            bad_input: false,
        };

        for subject in events.iter().filter_map(Event::subject) {
            if let Standing::Open(plan) = repo.standing(&subject.snapshot_id)? {
                repo.fail_sync(&plan.token, &failure)?;
            }
        }
        Ok(())
    }
}

fn is_requested(events: &[Event], subject: &Subject) -> bool {
    events.iter().any(|event| match event {
        Event::RepoSnapshotReady(ready) => ready.subject == *subject,
        _ => false,
    })
}

fn announce(repo: &RepoStore, subject: &Subject, snapshot: &StoredSnapshot) -> Result<()> {
    let event = GraphArtifactReady::new(subject, snapshot.node_count, snapshot.edge_count);
    repo.ports().bus.publish([event])
}
