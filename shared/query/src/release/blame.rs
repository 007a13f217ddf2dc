//! Which commit of a range did what to each declaration.

use std::ops::ControlFlow;

use codewake_contracts::CommitSha;
use codewake_engine::graph::Symbol;
use codewake_git::Commit;
use codewake_replay::Cursor;
use rustc_hash::FxHashMap;

use crate::Result;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Act {
    Added,
    /// Removed, or given another header.
    Reshaped,
    Commented,
    Edited,
}

/// The last commit to do each thing, by the declaration's id.
#[derive(Default)]
pub(super) struct Blame(FxHashMap<String, FxHashMap<Act, CommitSha>>);

impl Blame {
    /// `commits` have parents before children.
    pub fn of(cursor: &mut Cursor, commits: &[Commit]) -> Result<Self> {
        let mut blame = Self::default();
        let failure = cursor.replay(commits, |commit, engine, replayed| {
            let transition = match replayed {
                Ok(replayed) => replayed.transition,
                Err(error) => return ControlFlow::Break(error),
            };
            for (&node, old) in &transition.graph.previous {
                blame.note(commit, old.as_deref(), engine.graph().get(node));
            }
            ControlFlow::Continue(())
        });
        failure
            .break_value()
            .map_or(Ok(blame), |error| Err(error.into()))
    }

    /// The commit for the first of `acts` that any did.
    pub fn commit(&self, id: &str, acts: &[Act]) -> Option<String> {
        let known = self.0.get(id)?;
        acts.iter()
            .find_map(|act| known.get(act))
            .map(CommitSha::to_string)
    }

    fn note(&mut self, commit: &Commit, old: Option<&Symbol>, new: Option<&Symbol>) {
        let (symbol, act) = match (old, new) {
            (None, None) => return,
            (None, Some(new)) => (new, Act::Added),
            (Some(old), None) => (old, Act::Reshaped),
            (Some(old), Some(new)) if old.hashes.header != new.hashes.header => {
                (new, Act::Reshaped)
            }
            (Some(old), Some(new)) if old.hashes.comment != new.hashes.comment => {
                (new, Act::Commented)
            }
            (Some(_), Some(new)) => (new, Act::Edited),
        };

        // A merge repeats its branch, so it is blamed only where no other commit is.
        let acts = self.0.entry(symbol.id.to_string()).or_default();
        if commit.parents.len() < 2 || !acts.contains_key(&act) {
            acts.insert(act, commit.sha.clone());
        }
    }
}
