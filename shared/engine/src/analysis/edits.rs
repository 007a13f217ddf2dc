//! What happened to each declaration.

use codewake_contracts::analysis::ChangeKind;
use codewake_contracts::graph::NodeKind;
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::doubt::{Doubts, is_outlined};
use super::lineage::{self, Successors};
use super::walk;
use crate::graph::{Ix, Symbol, Traits, View};

#[derive(Clone, Copy, Debug)]
pub struct Edit {
    pub kind: ChangeKind,
    /// The symbol as it is, or as it was if it is removed.
    pub node: Ix,
    /// Its former self, if that had another id or file.
    pub from: Option<Ix>,
    /// Another edit tells of it, as a package's move does of its declarations.
    pub folded: bool,
    /// Its code is new, gone or different, rather than only named or placed anew.
    pub rewritten: bool,
}

/// In no order.
pub(super) fn classify(comparison: &Comparison, doubts: &Doubts) -> Vec<Edit> {
    let (mut removed, mut added, mut edits) = (Vec::new(), Vec::new(), Vec::new());
    for (&node, old) in &comparison.changes.previous {
        let latest = comparison.latest(node);
        if !latest.kind.is_declaration() && !latest.is_namespace() {
            continue;
        }
        match (old, comparison.after(node)) {
            _ if is_outlined(latest) && comparison.after(node).is_some() => {}
            (Some(old), Some(_)) if is_outlined(old) => {}
            (Some(_), None) if !doubts.may_hide_loss(node) => removed.push(node),
            (None, Some(_)) if !doubts.may_hide_gain(node) => added.push(node),
            (Some(old), Some(new)) => edits.extend(
                Versions {
                    from: node,
                    old,
                    node,
                    new,
                }
                .edited(),
            ),
            _ => {}
        }
    }

    let successors = lineage::pair(comparison, removed.clone(), added.clone());
    let moved_packages = moved_packages(comparison, &successors);
    for (&from, &node) in &successors {
        let (old, new) = (comparison.latest(from), comparison.latest(node));
        let with_package = moved_packages.contains(&(residence(old), residence(new)));
        edits.extend(
            Versions {
                from,
                old,
                node,
                new,
            }
            .succeeded(with_package),
        );
    }

    let heirs: FxHashSet<Ix> = successors.values().copied().collect();
    removed.retain(|node| !successors.contains_key(node));
    added.retain(|node| !heirs.contains(node));
    for (kind, nodes) in [(ChangeKind::Removed, removed), (ChangeKind::Added, added)] {
        let nodes = nodes
            .into_iter()
            .filter(|&node| comparison.kind(node).is_declaration());
        edits.extend(nodes.map(|node| Edit {
            kind,
            node,
            from: None,
            folded: false,
            rewritten: true,
        }));
    }

    fold_moved_files(comparison, &successors, &mut edits);
    fold_members(comparison, &mut edits);
    edits
}

/// Where a symbol's name is its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Residence<'a> {
    namespace: &'a str,
    package: &'a str,
}

pub(super) fn residence(symbol: &Symbol) -> Residence<'_> {
    Residence {
        namespace: symbol.namespace(),
        package: &symbol.package,
    }
}

/// From the first to the second.
type Move<'a> = (Residence<'a>, Residence<'a>);

fn moved_packages<'a>(comparison: &Comparison<'a>, successors: &Successors) -> FxHashSet<Move<'a>> {
    let packages = successors
        .iter()
        .filter(|&(&old, _)| comparison.latest(old).is_namespace());
    packages
        .map(|(&old, &new)| {
            (
                residence(comparison.latest(old)),
                residence(comparison.latest(new)),
            )
        })
        .collect()
}

/// A symbol as it was at `from`, and as it is at `node`.
#[derive(Clone, Copy)]
struct Versions<'a> {
    from: Ix,
    old: &'a Symbol,
    node: Ix,
    new: &'a Symbol,
}

impl Versions<'_> {
    /// The change to a symbol that kept its name and package.
    fn edited(self) -> Option<Edit> {
        let Self {
            from,
            old,
            node,
            new,
        } = self;

        let kind = if new.is_namespace() {
            // Its declarations tell of all but its top-level statements.
            (old.hashes.body != new.hashes.body).then_some(ChangeKind::Body)?
        } else if old.kind != new.kind || old.hashes.header != new.hashes.header {
            ChangeKind::Signature
        } else if old.hashes.body != new.hashes.body {
            ChangeKind::Body
        } else if old.path != new.path {
            ChangeKind::Moved
        } else if old.hashes.comment != new.hashes.comment {
            ChangeKind::Comment
        } else {
            return None;
        };

        let from = (from != node || old.path != new.path).then_some(from);
        let rewritten = matches!(kind, ChangeKind::Signature | ChangeKind::Body);
        Some(Edit {
            kind,
            node,
            from,
            folded: false,
            rewritten,
        })
    }

    /// The change from one symbol to its successor.
    fn succeeded(self, with_package: bool) -> Option<Edit> {
        let Self {
            from,
            old,
            node,
            new,
        } = self;
        let own = self.edited();
        let rewritten = own.is_some_and(|edit| edit.rewritten);
        let edit = |kind, folded| {
            Some(Edit {
                kind,
                node,
                from: Some(from),
                folded,
                rewritten,
            })
        };

        if old.name != new.name {
            edit(ChangeKind::Renamed, false)
        } else if new.is_namespace() {
            edit(ChangeKind::Moved, false)
        } else if with_package {
            own.filter(|_| rewritten).or(edit(ChangeKind::Moved, true))
        } else if residence(old) != residence(new) {
            edit(ChangeKind::Moved, false)
        } else {
            // Only its id differs, as when it gains a twin under another build constraint.
            own.or(edit(ChangeKind::Moved, true))
        }
    }
}

/// A file that moved tells of all that moved with it, whether or not their ids hold its path.
fn fold_moved_files(comparison: &Comparison, successors: &Successors, edits: &mut [Edit]) {
    let path = |node| comparison.latest(node).path.as_str();
    let files = successors
        .iter()
        .filter(|&(&old, _)| comparison.kind(old) == NodeKind::File);
    let files: FxHashSet<_> = files.map(|(&old, &new)| (path(old), path(new))).collect();

    for edit in edits
        .iter_mut()
        .filter(|edit| edit.kind == ChangeKind::Moved)
    {
        let old = edit.from.and_then(|from| comparison.before(from));
        let old = old.filter(|old| old.kind.is_declaration() && !edit.rewritten);
        edit.folded |= old.is_some_and(|old| files.contains(&(&old.path, path(edit.node))));
    }
}

/// A type that came, went or moved tells of its fields, constants and abstract methods, and any
/// other declaration of all that is local to it.
fn fold_members(comparison: &Comparison, edits: &mut [Edit]) {
    let holder = |node| match comparison.kind(node) {
        kind if kind == NodeKind::Const || walk::is_part_of_type(comparison, node) => {
            walk::owner(comparison, node)
        }
        _ if comparison.traits(node).contains(Traits::TEST_ENTRY) => None,
        _ => comparison.holders(node).find(|&holder| {
            let kind = comparison.kind(holder);
            kind.is_declaration() && !kind.is_type() && kind != NodeKind::Module
        }),
    };
    let wholes: FxHashSet<(Ix, ChangeKind)> =
        edits.iter().map(|edit| (edit.node, edit.kind)).collect();

    for edit in edits.iter_mut() {
        let Some(owner) = holder(edit.node) else {
            continue;
        };
        let same_name = edit.from.is_none_or(|from| {
            comparison.latest(from).short_name() == comparison.latest(edit.node).short_name()
        });
        let of_whole_type = matches!(
            edit.kind,
            ChangeKind::Added | ChangeKind::Removed | ChangeKind::Renamed | ChangeKind::Moved
        );
        edit.folded |= of_whole_type && same_name && wholes.contains(&(owner, edit.kind));
    }
}
