//! Remembers results, so that a unit's links are the same whichever units were linked before it.
//!
//! Each result keeps the lookups that went into it, and whoever uses it takes those on. A result
//! that met a cycle or a limit depends on where the work started, so it lasts for one unit only.

use std::hash::Hash;

use codewake_engine::link::Lookup;
use rustc_hash::FxHashMap;

use super::{Checker, Tables};

/// How many results may wait on one another.
const MAX_DEPTH: u32 = 1500;

const TYPES_PER_STEP: usize = 4;

/// Enough for the deepest syntax, through which some work recurses between two results.
const STACK_RESERVE: usize = 8 << 20;
const STACK_SEGMENT: usize = 32 << 20;

/// Around many tasks, this spares each from asking the system for a stack of its own.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_RESERVE, STACK_SEGMENT, work)
}

pub struct Table<K, V>(FxHashMap<K, Remembered<V>>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

#[derive(Clone, Copy)]
struct Remembered<V> {
    /// `None` while it is being worked out.
    value: Option<V>,
    asked: Option<Asked>,
    /// How deep the work for it goes.
    height: u32,
    /// The only task for which it holds, if not for all.
    task: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Asked {
    One(Lookup),
    Group(u32),
}

#[derive(Default)]
pub struct Trace<'a> {
    /// The questions of the results under way, outermost first.
    asked: Vec<Asked>,
    groups: Vec<Group<'a>>,
    task: u32,
    depth: u32,
    deepest: u32,
    steps_left: u32,
    /// How often a result that lasts for one task was used.
    doubts: u32,
    is_strained: bool,
}

struct Group<'a> {
    asked: &'a [Asked],
    /// The last task that collected it.
    task: u32,
}

/// What one task took.
pub struct Effort {
    pub lookups: Vec<Lookup>,
    /// It met a limit, which a checker that had done other work might meet elsewhere.
    pub is_strained: bool,
}

impl<'a> Checker<'a> {
    pub fn ask(&mut self, lookup: Lookup) {
        self.trace.asked.push(Asked::One(lookup));
    }

    /// Does one task within a budget of steps, past which every question is unresolved.
    pub fn task<T>(&mut self, steps: u32, work: impl FnOnce(&mut Self) -> T) -> (T, Effort) {
        self.begin_task(steps);
        let outcome = with_stack(|| work(self));
        (outcome, self.end_task())
    }

    pub fn begin_task(&mut self, steps: u32) {
        self.trace.asked.clear();
        self.trace.task += 1;
        (self.trace.steps_left, self.trace.is_strained) = (steps, false);
    }

    pub fn end_task(&mut self) -> Effort {
        let Trace {
            asked,
            groups,
            task,
            ..
        } = &mut self.trace;
        let mut lookups = Vec::new();
        while let Some(next) = asked.pop() {
            match next {
                Asked::One(lookup) => lookups.push(lookup),
                Asked::Group(group) if groups[group as usize].task == *task => {}
                Asked::Group(group) => {
                    groups[group as usize].task = *task;
                    asked.extend(groups[group as usize].asked);
                }
            }
        }
        let is_strained = self.trace.is_strained;
        Effort {
            lookups,
            is_strained,
        }
    }

    /// Spends a step of work that is not remembered, and says whether there was one to spend.
    pub fn step(&mut self) -> bool {
        let trace = &mut self.trace;
        if trace.steps_left == 0 || trace.depth >= MAX_DEPTH {
            (trace.is_strained, trace.doubts) = (true, trace.doubts.wrapping_add(1));
            return false;
        }
        trace.steps_left -= 1;
        true
    }

    /// Spends steps on going through many types, so that a budget bounds time too.
    pub fn spend_on(&mut self, types: usize) {
        let steps = (types / TYPES_PER_STEP) as u32;
        self.trace.steps_left = self.trace.steps_left.saturating_sub(steps);
    }

    /// The result for a key, worked out once. One that needs itself sees `fallback`.
    pub(super) fn remember<K: Copy + Eq + Hash, V: Copy>(
        &mut self,
        table: for<'t> fn(&'t mut Tables<'a>) -> &'t mut Table<K, V>,
        key: K,
        fallback: V,
        work_out: impl FnOnce(&mut Self) -> V,
    ) -> V {
        let known = table(&mut self.tables).0.get(&key).copied();
        if let Some(entry) = known.filter(|it| it.task.is_none_or(|task| task == self.trace.task)) {
            self.trace.reuse(&entry);
            return entry.value.unwrap_or(fallback);
        }
        if !self.step() {
            return fallback;
        }

        let pending = Remembered {
            value: None,
            asked: None,
            height: 0,
            task: Some(self.trace.task),
        };
        table(&mut self.tables).0.insert(key, pending);
        let Trace {
            depth,
            deepest,
            doubts,
            ..
        } = self.trace;
        let start = self.trace.asked.len();

        (self.trace.depth, self.trace.deepest) = (depth + 1, depth + 1);
        let value = with_stack(|| work_out(self));

        let entry = Remembered {
            value: Some(value),
            asked: self.group_from(start),
            height: self.trace.deepest - depth,
            task: pending.task.filter(|_| self.trace.doubts != doubts),
        };
        (self.trace.depth, self.trace.deepest) = (depth, self.trace.deepest.max(deepest));
        table(&mut self.tables).0.insert(key, entry);
        value
    }

    /// Replaces the latest questions with one that stands for them.
    fn group_from(&mut self, start: usize) -> Option<Asked> {
        let Trace { asked, groups, .. } = &mut self.trace;
        let (&first, others) = asked[start..].split_first()?;
        let whole = if others.iter().all(|&other| other == first) {
            first
        } else {
            let asked = self.arena.alloc_slice_copy(&asked[start..]);
            groups.push(Group { asked, task: 0 });
            Asked::Group(groups.len() as u32 - 1)
        };
        asked.truncate(start);
        asked.push(whole);
        Some(whole)
    }
}

impl Trace<'_> {
    fn reuse<V>(&mut self, entry: &Remembered<V>) {
        self.asked.extend(entry.asked);
        self.doubts = self.doubts.wrapping_add(entry.task.is_some().into());
        self.deepest = self.deepest.max(self.depth + entry.height);
        self.is_strained |= self.depth + entry.height > MAX_DEPTH;
    }
}
