//! The delta stage: walks an engine through a batch of commits, and stores what each one changed.

mod ledger;
mod start;

use std::ops::ControlFlow;

use codewake_contracts::events::CommitsChanged;
use codewake_contracts::{Event, StageName};
use codewake_engine::analysis::{Evidence, Scope};
use codewake_engine::graph::GraphDelta;
use codewake_engine::{Engine, Transition};
use codewake_git::{Commit, Repository};
use codewake_ports::{Context, Error, Outcome, Result, Stage};
use codewake_replay::Replayed;
use codewake_store::{CommitInfo, EncodedDelta, RepoStore, WarmEngine, WarmEngines};

use self::ledger::Ledger;
use self::start::{Start, cheapest_start};

#[derive(Clone, Default)]
pub struct Delta {
    warm: WarmEngines,
}

impl Delta {
    /// Starts from an engine in `warm` where that is cheapest, and leaves its own there.
    pub fn new(warm: WarmEngines) -> Self {
        Self { warm }
    }

    /// Takes the commits in the order given. Sync publishes one in which an engine moves least.
    fn walk(
        &self,
        context: &Context,
        repository: &Repository,
        commits: &[Commit],
        ledger: &mut Ledger,
    ) -> Result<()> {
        let Some(first) = commits.first() else {
            return Ok(());
        };
        let repo = RepoStore::of(context);
        let Start {
            mut cursor,
            saved_as,
        } = cheapest_start(&repo, repository, &self.warm, first)?;

        let (mut reached, mut last) = (None, None);

        let walked = cursor.replay(commits, |commit, engine, replayed| {
            let lacked = repository.lacked_blob();
            let delta = replayed.map_err(Error::from).and_then(
                |Replayed {
                     transition,
                     is_repeat,
                 }| {
                    if reached.replace(commit.sha.clone()).is_none() {
                        ledger.languages.extend(engine.files().keys());
                    }
                    (ledger.languages).extend(transition.files.iter().map(|file| &file.path));

                    let known = last.take().filter(|_| is_repeat);
                    let (evidence, graph) =
                        last.insert(known.unwrap_or_else(|| describe(commit, engine, transition)));
                    EncodedDelta::new(
                        &repo,
                        &commit_info(commit, lacked.is_some()),
                        evidence,
                        graph,
                    )
                },
            );

            ledger.missing_blob = lacked;
            match ledger.record(commit, delta) {
                Ok(()) if !ledger.is_settled() && !context.deadline.has_passed() => {
                    ControlFlow::Continue(())
                }
                stop => ControlFlow::Break(stop),
            }
        });

        if let Some(commit_sha) = reached.filter(|_| repository.lacked_blob().is_none()) {
            let engine = cursor.into_engine();
            self.warm.put(
                &context.repo,
                WarmEngine {
                    engine,
                    commit_sha,
                    saved_as,
                },
            );
        }
        walked.break_value().unwrap_or(Ok(()))
    }
}

impl Stage for Delta {
    fn name(&self) -> StageName {
        StageName::Delta
    }

    fn handle(&self, context: &Context, events: &[Event]) -> Result<Vec<Outcome>> {
        if context.deadline.has_passed() {
            return Ok(vec![Outcome::out_of_time(); events.len()]);
        }
        let mut ledger = Ledger::new(RepoStore::of(context), events);

        let result = match Repository::from_mirror(&*context.ports.mirror, &context.repo) {
            Ok(repository) => {
                let commits = ledger.lacking_deltas(&repository)?;
                self.walk(context, &repository, &commits, &mut ledger)
            }
            Err(error) => Err(error.into()),
        };
        ledger.close(result)
    }

    fn abandon(&self, context: &Context, events: &[Event], reason: &str) -> Result<()> {
        let events = events.iter().filter_map(commit_event);
        ledger::give_up(&RepoStore::of(context), events.map(|event| (event, reason)))
    }
}

fn commit_event(event: &Event) -> Option<&CommitsChanged> {
    match event {
        Event::CommitsChanged(event) => Some(event),
        _ => None,
    }
}

/// The evidence is gathered now, while the engine holds the graph of this commit.
fn describe(commit: &Commit, engine: &Engine, transition: &Transition) -> (Evidence, GraphDelta) {
    let evidence = match commit.shallow {
        true => Evidence::shallow_boundary(),
        false => Evidence::gather(engine, transition, Scope::Stored),
    };
    let mut graph = transition.delta(engine).with_lineage(&evidence.lineage());
    graph.shallow_boundary = commit.shallow;

    (evidence, graph)
}

fn commit_info(commit: &Commit, lacks_blobs: bool) -> CommitInfo {
    CommitInfo {
        sha: commit.sha.clone(),
        parents: commit.parents.clone(),
        author: commit.author.clone(),
        time: commit.time,
        subject: commit.subject().to_owned(),
        provisional: commit.shallow || lacks_blobs,
    }
}
