//! Which losses and gains may only seem so, because a file does not parse.
//!
//! The parser leaves out each declaration that has an error. That is one of the file's own, or one
//! that has just come from elsewhere in the package.

use codewake_contracts::analysis::BreakRule;
use codewake_contracts::graph::NodeKind;
use codewake_extract::Facts;
use codewake_extract::go::{File, Placed};
use rustc_hash::{FxHashMap, FxHashSet};

use super::api::ApiBreak;
use super::comparison::Comparison;
use super::{go, walk};
use crate::graph::{Ix, Relation, Symbol};
use crate::{FileChange, path};

pub(super) struct Doubts<'c, 'a> {
    comparison: &'c Comparison<'a>,
    before: Unread<'a>,
    after: Unread<'a>,
}

impl<'c, 'a> Doubts<'c, 'a> {
    pub fn new(comparison: &'c Comparison<'a>, files: &'a [FileChange]) -> Self {
        Self {
            comparison,
            before: Unread::new(files, |file| (file.before.as_ref(), file.after.as_ref())),
            after: Unread::new(files, |file| (file.after.as_ref(), file.before.as_ref())),
        }
    }

    /// Whether a node that seems gone may still be there.
    pub fn may_hide_loss(&self, node: Ix) -> bool {
        self.may_hide(&self.after, node, |node| self.comparison.after(node))
    }

    /// Whether a node that seems new may have been there before.
    pub fn may_hide_gain(&self, node: Ix) -> bool {
        self.may_hide(&self.before, node, |node| self.comparison.before(node))
    }

    /// Whether a break may come of nothing but a declaration that could not be read.
    pub fn may_explain(&self, found: &ApiBreak) -> bool {
        let comparison = self.comparison;
        if self.after.files.is_empty() || found.rule == BreakRule::ModulePath {
            return false;
        }
        let (Some(old), Some(new)) = (comparison.before(found.node), comparison.after(found.node))
        else {
            return self.may_hide_loss(found.node);
        };

        let is_edited =
            (old.hashes.header, old.hashes.body) != (new.hashes.header, new.hashes.body);
        let lacks_members = old.kind.is_type()
            && matches!(
                found.rule,
                BreakRule::Removed | BreakRule::MethodSet | BreakRule::NoLongerImplements
            );
        if is_edited && !lacks_members {
            return false;
        }
        let mut embedded = walk::related(comparison.outgoing_before(found.node), Relation::Embeds);
        self.after.room.contains_key(old.directory())
            || embedded.any(|node| comparison.after(node).is_none() && self.may_hide_loss(node))
    }

    fn may_hide(
        &self,
        unread: &Unread,
        node: Ix,
        on_that_side: impl Fn(Ix) -> Option<&'a Symbol>,
    ) -> bool {
        if unread.files.is_empty() {
            return false;
        }
        // A type is read whole or not at all.
        let whole = Some(node)
            .filter(|&node| walk::is_part_of_type(self.comparison, node))
            .and_then(|part| walk::owner(self.comparison, part))
            .unwrap_or(node);
        on_that_side(whole).is_none() && unread.may_hold(self.comparison.latest(whole))
    }
}

/// What could not be read of the changed files, on one side of the change.
#[derive(Default)]
struct Unread<'a> {
    files: FxHashSet<&'a str>,
    /// For their directories, the most lines of a declaration that may have come from another file.
    room: FxHashMap<&'a str, u32>,
}

/// A file on the side in question, and on the other.
type Versions<'a> = (Option<&'a Facts>, Option<&'a Facts>);

impl<'a> Unread<'a> {
    fn new(files: &'a [FileChange], versions: impl Fn(&'a FileChange) -> Versions<'a>) -> Self {
        let mut unread = Self::default();
        let sources = || files.iter().filter(|file| go::is_source(&file.path));
        let is_broken = |file: &&'a FileChange| versions(file).0.is_some_and(Facts::is_incomplete);
        if !sources().any(|file| is_broken(&file)) {
            return unread;
        }

        let mut readable = FxHashSet::default();
        for file in sources() {
            if let Some(Facts::Go(facts)) = versions(file).0 {
                let directory = path::directory(&file.path);
                readable.extend(facts.decls.iter().map(|placed| (directory, name(placed))));
            }
        }

        for file in sources().filter(is_broken) {
            let directory = path::directory(&file.path);
            let room = match versions(file) {
                (Some(Facts::Go(broken)), Some(Facts::Go(whole))) if whole.problems.is_empty() => {
                    let decls = whole.decls.iter();
                    let lost =
                        decls.filter(|&placed| !readable.contains(&(directory, name(placed))));
                    room_for_another(broken, whole, lost.count())
                }
                _ => u32::MAX,
            };
            let most = unread.room.entry(directory).or_default();
            *most = room.max(*most);
            unread.files.insert(file.path.as_str());
        }
        unread
    }

    fn may_hold(&self, symbol: &Symbol) -> bool {
        self.room.get(symbol.directory()).is_some_and(|&room| {
            symbol.kind == NodeKind::Package
                || self.files.contains(symbol.path.as_str())
                || symbol.end_line - symbol.start_line < room
        })
    }
}

/// When the `lost` declarations of a file account for its errors, another fits only in the lines
/// by which the unread text outgrows them.
fn room_for_another(broken: &File, whole: &File, lost: usize) -> u32 {
    if broken.problems.len() > lost {
        return u32::MAX;
    }
    let read: FxHashSet<_> = broken.decls.iter().map(name).collect();
    let other_lines = |file: &File| {
        let kept = file
            .decls
            .iter()
            .filter(|&placed| read.contains(&name(placed)));
        let lines = kept.map(|placed| placed.decl.outline.height + 1);
        file.line_count.saturating_sub(lines.sum())
    };
    other_lines(broken).saturating_sub(other_lines(whole))
}

fn name(placed: &Placed) -> (&str, &str) {
    (&placed.decl.receiver, &placed.decl.name)
}
