//! The session of a language that has a [`Resolver`].

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::linked_file::{LinkedFile, LinkedFiles};
use super::placement::Placement;
use super::plan::{Inference, Kept, Plan, stale};
use super::precedent::{Guide, Linked};
use super::{Links, Lookup, Resolver, Restored, Unit, Update};
use crate::graph::Graph;
use crate::language::{Findings, Inquiry, Memento, Module, Relinked, Session};
use crate::{FileChange, Saved};

/// Each run of units gets a checker of its own: long enough to share most of what it learns, and
/// short enough to spread over the cores and keep its arena small.
const UNITS_PER_CHECKER: usize = 1000;

/// Each checker may have to follow the same long chain of headers, so there are only so many.
const MAX_CHECKERS: usize = 64;

/// After this many rounds of linking, the rest of a chain of inferred types is taken to change.
const PATIENT_ROUNDS: usize = 4;

/// For each file of a plan, the new links of each unit that keeps nothing.
type Fresh<Extra> = FxHashMap<SmolStr, Vec<Option<Arc<Links<Extra>>>>>;

type Renewed<Extra> = Vec<(SmolStr, Arc<LinkedFile<Extra>>)>;

#[derive(Default)]
pub struct Linker<R: Resolver> {
    program: R,
    files: LinkedFiles<R::Extra>,
    derivation: R::Derivation,
    last: LastAdvance<R>,
}

#[derive(Default)]
struct LastAdvance<R> {
    /// `None` if the program did not change.
    before: Option<R>,
    changed: FxHashSet<Lookup>,
    relinked: Vec<SmolStr>,
    kept: BTreeMap<SmolStr, Kept>,
}

impl<R: Resolver> Session for Linker<R> {
    fn advance(
        &mut self,
        changes: &[FileChange],
        precedent: Option<&Memento>,
        graph: &mut Graph,
    ) -> Relinked {
        self.last = LastAdvance::default();
        if changes.is_empty() {
            return Relinked::default();
        }

        let before = self.program.clone();
        self.program.apply(changes);
        let mut plan = Plan::between(&before, &self.program, &self.files);
        let precedent = precedent.and_then(|memento| memento.downcast_ref());
        let (fresh, checked) = self.renew(&mut plan, precedent);
        let renewed = self.renewed_files(&plan, fresh);
        self.place(&before, &plan, renewed, graph);

        let relinked = plan.files.iter().filter(|(_, kept)| kept.contains(&None));
        let files: Vec<SmolStr> = relinked.map(|(path, _)| path.clone()).collect();
        self.last = LastAdvance {
            before: Some(before),
            kept: mem::take(&mut plan.files),
            changed: plan.into_changed(),
            relinked: files.clone(),
        };
        Relinked { files, checked }
    }

    fn return_to(
        &mut self,
        changes: &[FileChange],
        precedent: &Memento,
        graph: &mut Graph,
    ) -> Relinked {
        self.last = LastAdvance::default();
        if changes.is_empty() {
            return Relinked::default();
        }

        let Linked { program, files } = precedent
            .downcast_ref::<Linked<R>>()
            .expect("a precedent of this language");
        let before = mem::replace(&mut self.program, program.clone());
        let plan = Plan::of_links(&self.files, files);
        let taken = plan
            .paths()
            .filter_map(|path| Some((path.clone(), files.get(path)?.clone())));
        self.place(&before, &plan, taken.collect(), graph);

        Relinked {
            files: plan.paths().cloned().collect(),
            checked: 0,
        }
    }

    fn precedent(&self) -> Memento {
        Box::new(Linked {
            program: self.program.clone(),
            files: self.files.clone(),
        })
    }

    fn save(&self, path: &str) -> Option<Saved> {
        self.files.get(path).map(|file| file.save())
    }

    fn restore(&mut self, files: &[FileChange], saved: Vec<Option<Saved>>) {
        self.program.restore(files);

        let linked = |(file, saved): (&FileChange, Option<Saved>)| {
            Some((file.path.clone(), Arc::new(LinkedFile::restore(saved?))))
        };
        self.files
            .extend(files.iter().zip(saved).filter_map(linked));
        self.derivation = R::resume(Restored(self.files.values().cloned().collect()));
    }

    fn findings(&self, inquiry: &Inquiry) -> Findings {
        let update = Update {
            before: self.last.before.as_ref().unwrap_or(&self.program),
            changed: &self.last.changed,
            relinked: &self.last.relinked,
            kept: &self.last.kept,
            files: &self.files,
        };
        self.program.findings(&update, inquiry)
    }

    fn module_of(&self, path: &str) -> Option<Module> {
        let former = || self.last.before.as_ref()?.module_of(path);
        self.program.module_of(path).or_else(former)
    }

    fn root_module(&self) -> Option<Module> {
        self.program.module_of("")
    }

    fn module_broken_at(&self, path: &str) -> Option<Module> {
        let present = self.module_of(path)?;
        let former = (self.last.before.as_ref()).and_then(|before| before.module_of(path));
        former
            .filter(|former| former.directory != present.directory)
            .or(Some(present))
    }
}

impl<R: Resolver> Linker<R> {
    /// Links what is stale, then whatever used an inferred type that came out differently. Also
    /// says how many units the precedent could not spare it.
    fn renew(&self, plan: &mut Plan, precedent: Option<&Linked<R>>) -> (Fresh<R::Extra>, usize) {
        let wanted = plan.files.values().flat_map(stale).count();
        let guide = precedent.and_then(|it| it.guide_to(&self.program, wanted));
        let (mut fresh, mut checked) = (Fresh::default(), 0);

        for round in 1.. {
            checked += self.link_stale(plan, guide.as_ref(), &mut fresh);

            let all = fresh.values().flatten().flatten();
            let outcomes = all.filter_map(|links| Some((links.shape, links.inferred?)));
            if !plan.invalidate_inferred(&self.files, &outcomes.collect()) {
                break;
            }
            let inference = if round < PATIENT_ROUNDS {
                Inference::Awaited
            } else {
                Inference::Changed
            };
            plan.spread(&self.files, inference);
        }
        (fresh, checked)
    }

    /// Adds to `fresh` the stale units that it lacks, and says how many had to be checked.
    fn link_stale(
        &self,
        plan: &Plan,
        guide: Option<&Guide<R>>,
        fresh: &mut Fresh<R::Extra>,
    ) -> usize {
        let mut unknown = Vec::new();
        for (path, kept) in &plan.files {
            let slots = fresh.entry(path.clone()).or_default();
            slots.resize(kept.len(), None);

            for (position, slot) in slots.iter_mut().enumerate() {
                if kept[position].is_none() && slot.is_none() {
                    let unit = Unit { path, position };
                    *slot = guide.and_then(|guide| guide.links(unit));
                    unknown.extend(slot.is_none().then_some(unit));
                }
            }
        }

        for (unit, links) in unknown.iter().zip(self.link(&unknown)) {
            let slots = fresh.get_mut(unit.path).expect("a file of the plan");
            slots[unit.position] = Some(links);
        }
        unknown.len()
    }

    fn link(&self, units: &[Unit]) -> Vec<Arc<Links<R::Extra>>> {
        let link = |run| self.program.link(run).into_iter().map(Arc::new);
        match runs(units)[..] {
            [] => Vec::new(),
            [only] => link(only).collect(),
            ref runs => runs.par_iter().copied().flat_map_iter(link).collect(),
        }
    }

    /// The files of a plan, each with the links that it keeps and its fresh ones.
    fn renewed_files(&self, plan: &Plan, fresh: Fresh<R::Extra>) -> Renewed<R::Extra> {
        let renewed = fresh.into_iter().map(|(path, fresh)| {
            let (kept, old) = (&plan.files[&path], self.files.get(&path).map(Arc::as_ref));
            let links = (fresh.into_iter().zip(kept))
                .filter_map(|(fresh, &kept)| fresh.or_else(|| Some(old?.links[kept?].clone())));
            let file = LinkedFile::new(links.collect(), kept, old);
            (path, Arc::new(file))
        });
        renewed.collect()
    }

    fn place(&mut self, before: &R, plan: &Plan, renewed: Renewed<R::Extra>, graph: &mut Graph) {
        self.program.place_packages(before, plan, graph);

        let mut placement = Placement {
            before,
            after: &self.program,
            plan,
            graph,
        };
        // An id can move between files, so all that goes must go before anything comes.
        let outgoing = placement.take_out(&self.files);
        self.files.extend(renewed);
        let incoming = placement.put_in(&mut self.files);
        R::derive(&mut self.derivation, &outgoing, &incoming, graph);
    }
}

/// Splits units among checkers, and no file between two.
fn runs<'a>(mut units: &'a [Unit<'a>]) -> Vec<&'a [Unit<'a>]> {
    let least = UNITS_PER_CHECKER.max(units.len() / MAX_CHECKERS);
    let mut runs = Vec::new();
    while !units.is_empty() {
        let end = (least..units.len()).find(|&next| units[next].path != units[next - 1].path);
        runs.extend(units.split_off(..end.unwrap_or(units.len())));
    }
    runs
}
