//! Links that were made for another tree, and which of them hold for this one.
//!
//! A side branch is done, undone, then redone by its merge. With a precedent, only the first links.

use std::sync::Arc;

use super::LinkedFiles;
use super::links::Links;
use super::plan::Plan;
use crate::go::program::{Differences, Program};

/// Comparing this many files costs about as much as linking one declaration.
const FILES_PER_LINK: usize = 8;

/// The links of a tree that an engine stood at. It shares all but two tables with that engine.
pub struct Precedent {
    pub(super) program: Program,
    pub(super) files: LinkedFiles,
}

/// A precedent, with what has changed since.
pub(super) struct Guide<'a> {
    files: &'a LinkedFiles,
    plan: Plan,
}

impl Precedent {
    /// `None` if it is less work to link the `stale` declarations than to compare the programs.
    pub(super) fn guide_to(&self, program: &Program, stale: usize) -> Option<Guide<'_>> {
        let differences = Differences::between(&self.program, program);
        (differences.files.len() < stale * FILES_PER_LINK).then(|| Guide {
            files: &self.files,
            plan: Plan::new(&differences, &self.files),
        })
    }
}

impl Guide<'_> {
    /// The links of the declaration at a position in a file, if the precedent's still hold.
    pub fn links(&self, path: &str, position: usize) -> Option<Arc<Links>> {
        let kept = self.plan.files.get(path);
        let position = kept.map_or(Some(position), |kept| kept[position])?;
        Some(self.files[path].links.0[position].clone())
    }
}
