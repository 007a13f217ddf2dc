//! The analyze stage: judges each commit from the evidence stored with its delta.

use std::collections::BTreeMap;

use codewake_contracts::events::{CommitAnalysisReady, GraphDeltaReady};
use codewake_contracts::{CommitSha, Event, SnapshotId, StageName};
use codewake_engine::analysis::analyze;
use codewake_ports::{Context, Outcome, Result, Stage};
use codewake_store::{Analyzed, CommitEvidence, LoggedCommit, Repo, StoredDelta, SymbolEdit};
use rayon::prelude::*;

/// Deltas that are in memory together.
const SLICE: usize = 512;

#[derive(Clone, Copy, Debug, Default)]
pub struct Analyze;

impl Stage for Analyze {
    fn name(&self) -> StageName {
        StageName::Analyze
    }

    fn handle(&self, context: &Context, events: &[Event]) -> Result<Vec<Outcome>> {
        for event in events {
            if let Event::GraphArtifactReady(graph) = event {
                tracing::info!(
                    artifact_uri = graph.artifact_uri,
                    "a snapshot's graph is ready"
                );
            }
        }

        let repo = Repo::of(context);
        let mut outcomes = vec![Outcome::Done; events.len()];

        for (snapshot, deltas) in by_snapshot(events) {
            for slice in deltas.chunks(SLICE) {
                let answers = match context.deadline.has_passed() {
                    true => vec![Outcome::out_of_time(); slice.len()],
                    false => (analyze_all(&repo, snapshot, slice))
                        .unwrap_or_else(|error| vec![error.into(); slice.len()]),
                };

                for (&(position, _), answer) in slice.iter().zip(answers) {
                    outcomes[position] = answer;
                }
            }
        }
        Ok(outcomes)
    }

    fn abandon(&self, context: &Context, events: &[Event], reason: &str) -> Result<()> {
        for (snapshot, deltas) in by_snapshot(events) {
            Repo::of(context).put_commit_receipt(snapshot, commits(&deltas), Some(reason))?;
        }
        Ok(())
    }
}

/// An event, and its position in the batch.
type Announced<'a> = (usize, &'a GraphDeltaReady);

fn by_snapshot(events: &[Event]) -> BTreeMap<&SnapshotId, Vec<Announced<'_>>> {
    let mut deltas = BTreeMap::<_, Vec<_>>::new();

    for (position, event) in events.iter().enumerate() {
        if let Event::GraphDeltaReady(event) = event {
            deltas
                .entry(&event.subject.snapshot_id)
                .or_default()
                .push((position, event));
        }
    }
    deltas
}

fn commits(deltas: &[Announced]) -> Vec<CommitSha> {
    deltas
        .iter()
        .map(|(_, event)| event.subject.commit_sha.clone())
        .collect()
}

/// A repeated event is judged again, which costs no more than looking its verdict up would.
fn analyze_all(repo: &Repo, snapshot: &SnapshotId, deltas: &[Announced]) -> Result<Vec<Outcome>> {
    let stored = repo.stored_deltas(&commits(deltas))?;
    let judged: Vec<_> = stored
        .into_par_iter()
        .map(|delta| delta.map(judge))
        .collect();

    let (mut outcomes, mut analyses, mut events) = (Vec::new(), Vec::new(), Vec::new());
    for ((_, delta), judged) in deltas.iter().zip(judged) {
        outcomes.push(match judged {
            None => Outcome::Skip(format!("{} is not stored", delta.delta_uri)),
            Some(Err(error)) => error.into(),
            Some(Ok(analyzed)) => {
                let verdict = &analyzed.logged.verdict;
                events.push(CommitAnalysisReady {
                    summary: Some(verdict.summary.clone()),
                    breaking_count: Some(verdict.breaking.into()),
                    ..CommitAnalysisReady::new(&delta.subject)
                });
                analyses.push(analyzed);
                Outcome::Done
            }
        });
    }

    let analyzed = events
        .iter()
        .map(|event| event.subject.commit_sha.clone())
        .collect();
    repo.put_analyses(analyses)?;
    repo.ports().bus.publish(events)?;
    repo.put_commit_receipt(snapshot, analyzed, None)?;
    Ok(outcomes)
}

fn judge(delta: StoredDelta) -> Result<Analyzed> {
    let CommitEvidence { commit, evidence } = delta.evidence()?;
    let edits = evidence.history().into_iter();
    let edits = edits.map(|edit| SymbolEdit::new(&edit.id, edit.change, edit.from.as_deref()));

    Ok(Analyzed {
        edits: edits.collect(),
        logged: LoggedCommit {
            commit,
            verdict: analyze(&evidence),
        },
    })
}
