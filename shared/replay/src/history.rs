//! Takes a cursor through a list of commits, reading on one thread and linking on another.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, SyncSender};
use std::{panic, thread};

use codewake_engine::{Change, Engine, Transition};
use codewake_git::{Commit, Oid, Result};

use crate::Cursor;
use crate::feed::Feed;
use crate::precedents::Precedents;

/// How many commits reading may run ahead of linking.
const READ_AHEAD: usize = 64;

/// What a commit did to its first parent.
#[derive(Clone, Copy)]
pub struct Replayed<'a> {
    pub transition: &'a Transition,
    /// It goes between the same two trees as the last one shown, as the merge of a single commit may.
    pub is_repeat: bool,
}

/// One commit, read and ready to link.
enum Step {
    Move {
        to_parent: Vec<Change>,
        to_commit: Vec<Change>,
    },
    Repeat,
}

impl Cursor {
    /// Shows `visit` each commit, with the engine at that commit, until it breaks.
    ///
    /// A root comes from the empty tree. A [shallow](Commit::shallow) commit has an empty
    /// transition. A commit whose trees cannot be read gets the error, and the rest go on.
    pub fn replay<B>(
        &mut self,
        commits: &[Commit],
        mut visit: impl FnMut(&Commit, &Engine, Result<Replayed>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Self {
            engine,
            tree,
            uncommitted,
            feed,
        } = self;
        let reader = ReadAhead {
            feed,
            tree: *tree,
            stale: uncommitted.keys().cloned().collect(),
            last_move: None,
        };
        let mut precedents = Precedents::for_replay(commits, *tree, engine);

        thread::scope(|scope| {
            let (sender, steps) = mpsc::sync_channel(READ_AHEAD);
            let reader = scope.spawn(move || reader.run(commits, &sender));

            let mut last = None;
            let mut steps = commits.iter().zip(steps).enumerate();
            let flow = steps.try_for_each(|(position, (commit, step))| {
                let replayed = step.map(|step| {
                    let is_repeat = matches!(step, Step::Repeat);
                    if let Step::Move {
                        to_parent,
                        to_commit,
                    } = step
                    {
                        match precedents.of_parent(commit) {
                            _ if to_parent.is_empty() => {}
                            Some(precedent) => engine.return_to(to_parent, precedent),
                            None => _ = engine.advance(to_parent),
                        }
                        *tree = Some(commit.tree);
                        uncommitted.clear();
                        last = Some(engine.advance_with(to_commit, precedents.of_commit(commit)));
                    }
                    precedents.reach(position, commit, engine);

                    let transition = last.as_ref().expect("a move before any repeat");
                    Replayed {
                        transition,
                        is_repeat,
                    }
                });
                visit(commit, engine, replayed)
            });

            // The reader stops once nobody listens.
            drop(steps);
            // The scope would put a panic of its own in place of damage that the reader raised.
            (reader.join()).unwrap_or_else(|cause| panic::resume_unwind(cause));
            flow
        })
    }
}

/// Where the engine will stand once it has taken the steps so far.
struct ReadAhead<'a> {
    feed: &'a mut Feed,
    tree: Option<Oid>,
    /// The paths at which it does not hold what `tree` has.
    stale: Vec<String>,
    /// The two trees of the last step, unless that was to a shallow commit.
    last_move: Option<(Option<Oid>, Oid)>,
}

impl ReadAhead<'_> {
    fn run(mut self, commits: &[Commit], sender: &SyncSender<Result<Step>>) {
        for commit in commits {
            if sender.send(self.read(commit)).is_err() {
                return;
            }
        }
    }

    fn read(&mut self, commit: &Commit) -> Result<Step> {
        let feed = &mut *self.feed;
        let parent = match commit.parents.first() {
            Some(parent) => Some(feed.repository.tree_of(parent)?),
            None => commit.shallow.then_some(commit.tree),
        };
        let this_move = (!commit.shallow).then_some((parent, commit.tree));
        if this_move.is_some() && this_move == self.last_move {
            return Ok(Step::Repeat);
        }

        let to_parent = feed.read(feed.differences(self.tree, &self.stale, parent)?)?;
        let to_commit = feed.read(feed.differences(parent, &[], Some(commit.tree))?)?;
        (self.tree, self.last_move) = (Some(commit.tree), this_move);
        self.stale.clear();
        Ok(Step::Move {
            to_parent,
            to_commit,
        })
    }
}
