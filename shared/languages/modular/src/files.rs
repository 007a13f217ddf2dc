//! The source files of one tree, and what differs between two trees.

use std::hash::Hash;
use std::ptr;
use std::sync::Arc;

use codewake_engine::facts::{Content, Facts};
use codewake_engine::link::{Kept, Lookup, Plan};
use codewake_engine::{Lazy, PathMap, path};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_64;

/// The facts of a source file. The default stands for one whose bytes could not be had.
pub trait Module: Content + Default {
    /// It holds no absolute line, and equal units in one file have equal links.
    type Unit: PartialEq;

    fn units(&self) -> &[Placed<Self::Unit>];

    /// What pairs a unit with its earlier version. Few units of a file should share it.
    fn identity(unit: &Self::Unit) -> impl Hash + Eq;

    /// Gives each question that the file helps to answer, with a fingerprint of its part in the
    /// answer. One question may come up several times, in an order that matters.
    fn answers(file: &File<Self>, answer: impl FnMut(Lookup, u64));

    /// More answers, which rest on one unit and its file's `place` alone. No other unit gives them,
    /// so those of a unit that is as it was need no working out.
    fn unit_answers(_place: u64, _unit: &Self::Unit, _answer: impl FnMut(Lookup, u64)) {}
}

/// A unit at its place in one version of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placed<Unit> {
    pub line: u32,
    pub unit: Unit,
}

#[derive(Debug)]
pub struct File<M> {
    pub path: SmolStr,
    /// The hash of its path, for lookups.
    pub place: u64,
    pub module: Lazy<Arc<M>>,
    /// It may declare more than `module` says.
    pub is_incomplete: bool,
}

impl<M: Module> File<M> {
    pub fn new(path: SmolStr, facts: &Facts) -> Self {
        let (is_incomplete, facts) = (facts.is_incomplete(), facts.clone());
        Self {
            place: xxh3_64(path.as_bytes()),
            path,
            module: Lazy::new(move || facts.shared_content().unwrap_or_default()),
            is_incomplete,
        }
    }

    /// It opens neither if they are the very same.
    fn is_same(&self, other: &Self) -> bool {
        ptr::eq(self, other) || Arc::ptr_eq(&self.module, &other.module)
    }

    /// The file's own, and those of its units at some positions.
    fn fingerprints(&self, is_wanted: impl Fn(usize) -> bool) -> FxHashMap<Lookup, u64> {
        let mut fingerprints = FxHashMap::<Lookup, u64>::default();
        let mut answer = |lookup, part: u64| {
            let whole = fingerprints.entry(lookup).or_default();
            *whole = whole.rotate_left(5).wrapping_mul(31) ^ part;
        };

        M::answers(self, &mut answer);
        for (position, placed) in self.module.units().iter().enumerate() {
            if is_wanted(position) {
                M::unit_answers(self.place, &placed.unit, &mut answer);
            }
        }
        fingerprints
    }

    /// For each unit, the position in `old` of an equal one.
    fn kept_from(&self, old: Option<&Self>) -> Kept {
        let old = old.map_or(&[][..], |old| old.module.units());
        let mut unmatched = FxHashMap::<_, Vec<usize>>::default();
        for (position, placed) in old.iter().enumerate().rev() {
            let namesakes = unmatched.entry(M::identity(&placed.unit)).or_default();
            namesakes.push(position);
        }

        let mut kept = Kept::new();
        for placed in self.module.units() {
            let position = unmatched.get_mut(&M::identity(&placed.unit));
            let position = position.and_then(Vec::pop);
            kept.push(position.filter(|&position| old[position].unit == placed.unit));
        }
        kept
    }
}

/// Cheap to clone.
pub struct Files<M> {
    files: PathMap<Arc<File<M>>>,
    /// How many files lie below each directory.
    directories: PathMap<u32>,
}

impl<M: Module> Files<M> {
    /// Puts a file in the tree, or with no facts takes it out.
    pub fn set(&mut self, path: &SmolStr, facts: Option<&Facts>) {
        let file = facts.map(|facts| Arc::new(File::new(path.clone(), facts)));
        if self.files.set(path, file).is_some() == facts.is_some() {
            return;
        }

        for directory in path::ancestors(path::directory(path)) {
            let count = self.directories.get(directory).copied().unwrap_or(0);
            let count = if facts.is_some() {
                count + 1
            } else {
                count - 1
            };
            self.directories
                .set(directory, (count > 0).then_some(count));
        }
    }

    pub fn get(&self, path: &str) -> Option<&File<M>> {
        self.files.get(path).map(Arc::as_ref)
    }

    /// Whether any file lies below a directory.
    pub fn has_directory(&self, path: &str) -> bool {
        self.directories.get(path).is_some()
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = &File<M>> {
        self.files.values().map(Arc::as_ref)
    }

    /// The earlier and the present version of each file that came, went or changed, in no order.
    pub fn differences<'a>(
        &'a self,
        before: &'a Self,
    ) -> impl Iterator<Item = (Option<&'a File<M>>, Option<&'a File<M>>)> {
        let differences = (self.files).differences(&before.files, |old, new| old.is_same(new));
        differences.map(|(_, old, new)| (old.map(Arc::as_ref), new.map(Arc::as_ref)))
    }

    /// The files' part of [`Resolver::compare`](codewake_engine::link::Resolver::compare).
    pub fn compare(&self, before: &Self, plan: &mut Plan) {
        let has_askers = before.has_directory("");
        for (old, new) in self.differences(before) {
            let Some(either) = new.or(old) else { continue };
            let kept = new.map(|new| new.kept_from(old)).unwrap_or_default();
            if has_askers {
                invalidate_answers(old, new, &kept, plan);
            }
            plan.replace(&either.path, kept);
        }
    }

    /// See [`Resolver::first_lines`](codewake_engine::link::Resolver::first_lines).
    pub fn first_lines(&self, path: &str) -> Vec<u32> {
        let units = self.get(path).map_or(&[][..], |file| file.module.units());
        units.iter().map(|placed| placed.line).collect()
    }
}

/// Invalidates the questions that two versions of a file answer differently.
fn invalidate_answers<M: Module>(
    old: Option<&File<M>>,
    new: Option<&File<M>>,
    kept: &Kept,
    plan: &mut Plan,
) {
    let survivors = FxHashSet::from_iter(kept.iter().flatten());
    let earlier = old.map(|old| old.fingerprints(|position| !survivors.contains(&position)));
    let present = new.map(|new| new.fingerprints(|position| kept[position].is_none()));

    let mut earlier = earlier.unwrap_or_default();
    for (lookup, fingerprint) in present.unwrap_or_default() {
        if earlier.remove(&lookup) != Some(fingerprint) {
            plan.invalidate(lookup);
        }
    }
    for lookup in earlier.into_keys() {
        plan.invalidate(lookup);
    }
}

// Deriving these would ask the same of `M`.

impl<M> Default for Files<M> {
    fn default() -> Self {
        Self {
            files: PathMap::default(),
            directories: PathMap::default(),
        }
    }
}

impl<M> Clone for Files<M> {
    fn clone(&self) -> Self {
        Self {
            files: self.files.clone(),
            directories: self.directories.clone(),
        }
    }
}
