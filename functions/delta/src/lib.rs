//! The delta stage: walks an engine through a batch of commits, and stores what each one changed.

mod describer;
mod ledger;
mod start;

use std::ops::ControlFlow;

use codewake_contracts::events::CommitsChanged;
use codewake_contracts::{Event, StageName};
use codewake_git::{Commit, Repository};
use codewake_ports::{Context, Error, Outcome, Result, Stage};
use codewake_store::{RepoStore, WarmEngine, WarmEngines};

use self::describer::Describer;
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

        let (mut reached, mut describer) = (None, Describer::new(&repo));

        let walked = cursor.replay(commits, |commit, engine, replayed| {
            ledger.missing_blob = repository.lacked_blob();
            let delta = replayed.map_err(Error::from).and_then(|replayed| {
                if reached.replace(commit.sha.clone()).is_none() {
                    ledger.languages.extend(engine.files().keys());
                }
                let files = replayed.transition.files.iter();
                ledger.languages.extend(files.map(|file| &file.path));

                describer.describe(commit, engine, replayed, ledger.missing_blob.is_some())
            });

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
