//! Links that were made for another tree, and which of them hold for this one.
//!
//! A side branch is done, undone, then redone by its merge. With a precedent, only the first links.

use std::sync::Arc;

use super::linked_file::LinkedFiles;
use super::plan::Plan;
use super::{Links, Resolver, Unit};

/// Comparing this many files costs about as much as linking one unit.
const FILES_PER_LINK: usize = 8;

/// A tree that a linker stood at. It shares nearly all with that linker.
pub(super) struct Linked<R: Resolver> {
    pub program: R,
    pub files: LinkedFiles<R::Extra>,
}

/// Such a tree, with what has changed since.
pub(super) struct Guide<'a, R: Resolver> {
    files: &'a LinkedFiles<R::Extra>,
    plan: Plan,
}

impl<R: Resolver> Linked<R> {
    /// `None` if it is less work to link the `stale` units than to compare the programs.
    pub fn guide_to(&self, program: &R, stale: usize) -> Option<Guide<'_, R>> {
        let is_near = stale > 0 && program.distance(&self.program) < stale * FILES_PER_LINK;
        is_near.then(|| Guide {
            files: &self.files,
            plan: Plan::of_headers(&self.program, program, &self.files),
        })
    }
}

impl<R: Resolver> Guide<'_, R> {
    /// The links of a unit, if the precedent's still hold.
    pub fn links(&self, Unit { path, position }: Unit) -> Option<Arc<Links<R::Extra>>> {
        let kept = self.plan.files.get(path);
        let position = kept.map_or(Some(position), |kept| kept[position])?;
        let links = &self.files.get(path)?.links[position];
        (!self.plan.has_changed_any(&links.body_lookups)).then(|| links.clone())
    }
}
