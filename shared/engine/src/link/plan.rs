//! Works out which units a change makes stale.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::linked_file::LinkedFiles;
use super::{Links, Lookup, Resolver};

/// Each round of the search reads every file's filter. A longer chain of headers is followed
/// through an index, which costs more to build and nothing to step through.
const ROUNDS_BEFORE_INDEX: usize = 16;

/// For each unit of a file, the position in the old file of the links that it keeps.
pub type Kept = Vec<Option<usize>>;

#[derive(Default)]
pub struct Plan {
    /// The files whose nodes or links change. A removed one has no units.
    pub(super) files: BTreeMap<SmolStr, Kept>,
    refreshed: Vec<SmolStr>,
    /// The lookups whose answers changed.
    changed: FxHashSet<Lookup>,
    /// Those of them whose askers have yet to be found.
    pending: FxHashSet<Lookup>,
    noted: Vec<Lookup>,
    passes_over_bodies: bool,
}

/// What is taken for the inferred type of a stale unit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inference {
    /// Nothing yet: linking it will tell.
    Awaited,
    Changed,
}

impl Plan {
    /// A file came, went or changed.
    pub fn replace(&mut self, path: &SmolStr, kept: Kept) {
        self.files.insert(path.clone(), kept);
    }

    /// An unchanged file's own node may differ.
    pub fn refresh(&mut self, path: &SmolStr) {
        self.refreshed.push(path.clone());
    }

    /// A lookup has another answer, so whoever asked it is stale.
    pub fn invalidate(&mut self, lookup: Lookup) {
        if self.changed.insert(lookup) {
            self.pending.insert(lookup);
        }
    }

    /// A lookup counts as [changed](super::Update::changed), but makes no one stale, because finer
    /// questions tell who is.
    pub fn note(&mut self, lookup: Lookup) {
        self.noted.push(lookup);
    }

    /// The files whose nodes or links change, in order.
    pub fn paths(&self) -> impl Iterator<Item = &SmolStr> {
        self.files.keys()
    }

    /// `linked` has the links of `before`.
    pub(super) fn between<R: Resolver>(
        before: &R,
        after: &R,
        linked: &LinkedFiles<R::Extra>,
    ) -> Self {
        let mut plan = Self::of_differences(before, after, linked);
        plan.spread(linked, Inference::Awaited);
        plan
    }

    /// The same, for one who wants only a few units and links none. It may keep a unit whose body
    /// [asks a changed question](Plan::has_changed_any).
    pub(super) fn of_headers<R: Resolver>(
        before: &R,
        after: &R,
        linked: &LinkedFiles<R::Extra>,
    ) -> Self {
        let mut plan = Self::of_differences(before, after, linked);
        plan.passes_over_bodies = true;
        plan.invalidate_inferred(linked, &FxHashSet::default());
        plan.spread(linked, Inference::Changed);
        plan
    }

    /// For going from one set of links to another that is made already, and shares some with it.
    pub(super) fn of_links<Extra>(before: &LinkedFiles<Extra>, after: &LinkedFiles<Extra>) -> Self {
        let mut plan = Self::default();
        for (path, old, new) in after.differences(before, Arc::ptr_eq) {
            let [old, new] = [old, new].map(|file| file.map_or(&[][..], |file| &file.links));
            let positions: FxHashMap<_, usize> = old.iter().map(Arc::as_ptr).zip(0..).collect();
            let position = |links| positions.get(&Arc::as_ptr(links)).copied();
            plan.replace(path, new.iter().map(position).collect());
        }
        plan
    }

    pub(super) fn has_changed_any(&self, lookups: &[Lookup]) -> bool {
        lookups.iter().any(|lookup| self.changed.contains(lookup))
    }

    fn of_differences<R: Resolver>(before: &R, after: &R, linked: &LinkedFiles<R::Extra>) -> Self {
        let mut plan = Self::default();
        after.compare(before, &mut plan);
        for path in mem::take(&mut plan.refreshed) {
            if let Some(file) = linked.get(&path) {
                plan.kept(&path, file.links.len());
            }
        }

        plan
    }

    /// Invalidates the shape of each dropped unit whose inferred type is not among `outcomes`, and
    /// says whether that is news.
    pub(super) fn invalidate_inferred<Extra>(
        &mut self,
        linked: &LinkedFiles<Extra>,
        outcomes: &FxHashSet<(Lookup, u64)>,
    ) -> bool {
        let files = self.files.iter();
        let dropped = files.flat_map(|(path, kept)| dropped(linked, path, kept));
        let shapes = dropped
            .filter_map(|links| Some((links.shape, links.inferred?)))
            .filter(|outcome| !outcomes.contains(outcome));

        for (shape, _) in shapes.collect_vec() {
            self.invalidate(shape);
        }
        !self.pending.is_empty()
    }

    /// Marks whoever asked a changed question. If a header did, then its type may have changed too.
    pub(super) fn spread<Extra>(&mut self, linked: &LinkedFiles<Extra>, inference: Inference) {
        for round in 1.. {
            if self.pending.is_empty() {
                return;
            }
            if round == ROUNDS_BEFORE_INDEX {
                self.follow_headers(linked, inference);
            }
            let lookups = mem::take(&mut self.pending);
            self.mark_askers(linked, &lookups, inference);
        }
    }

    pub(super) fn into_changed(mut self) -> FxHashSet<Lookup> {
        self.changed.extend(self.noted);
        self.changed
    }

    fn mark_askers<Extra>(
        &mut self,
        linked: &LinkedFiles<Extra>,
        lookups: &FxHashSet<Lookup>,
        inference: Inference,
    ) {
        let asked = |list: &[Lookup]| list.iter().any(|lookup| lookups.contains(lookup));
        let probes = Vec::from_iter(lookups.iter().copied());

        for (path, file) in linked.iter() {
            let mut stale = FxHashSet::default();
            for position in file.suspects(&probes) {
                let links = &file.links[position];
                let header_asked = asked(&links.header_lookups);
                if header_asked && passes_on(links, inference) {
                    self.invalidate(links.shape);
                }
                if header_asked || !self.passes_over_bodies && asked(&links.body_lookups) {
                    stale.insert(position);
                }
            }

            if !stale.is_empty() {
                for kept in self.kept(path, file.links.len()) {
                    kept.take_if(|position| stale.contains(position));
                }
            }
        }
    }

    /// Invalidates every shape that rests on a pending lookup, however far away.
    fn follow_headers<Extra>(&mut self, linked: &LinkedFiles<Extra>, inference: Inference) {
        let mut resting: FxHashMap<Lookup, Vec<Lookup>> = FxHashMap::default();
        let all = linked.values().flat_map(|file| file.links.iter());
        for links in all.filter(|links| passes_on(links, inference)) {
            for &lookup in &links.header_lookups {
                resting.entry(lookup).or_default().push(links.shape);
            }
        }

        let mut frontier = Vec::from_iter(self.pending.iter().copied());
        while let Some(lookup) = frontier.pop() {
            for shape in resting.remove(&lookup).unwrap_or_default() {
                self.invalidate(shape);
                frontier.push(shape);
            }
        }
    }

    /// The entry of a file, which keeps all its units if it did not change itself.
    fn kept(&mut self, path: &SmolStr, units: usize) -> &mut Kept {
        let entry = self.files.entry(path.clone());
        entry.or_insert_with(|| (0..units).map(Some).collect())
    }
}

/// The positions of the units that keep no links.
pub(super) fn stale(kept: &Kept) -> impl Iterator<Item = usize> {
    kept.iter().positions(Option::is_none)
}

/// Whether a change to what its header asked is at once a change to its own shape.
fn passes_on<Extra>(links: &Links<Extra>, inference: Inference) -> bool {
    links.inferred.is_none() || inference == Inference::Changed
}

/// The old links of a file that no unit keeps.
fn dropped<'a, Extra>(
    linked: &'a LinkedFiles<Extra>,
    path: &str,
    kept: &Kept,
) -> impl Iterator<Item = &'a Arc<Links<Extra>>> + use<'a, Extra> {
    let old = linked.get(path).map_or(&[][..], |file| &file.links[..]);
    let mut is_kept = vec![false; old.len()];
    for &position in kept.iter().flatten() {
        is_kept[position] = true;
    }
    let links = old.iter().zip(is_kept);
    links.filter_map(|(links, is_kept)| (!is_kept).then_some(links))
}
