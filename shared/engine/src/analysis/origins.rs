//! Where the searches for dependents and for tests start.

use codewake_contracts::analysis::ChangeKind;
use codewake_contracts::graph::NodeKind;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::edits::Edit;
use super::impact::is_use;
use super::walk;
use crate::graph::{Ix, Relation, View};

/// The declarations whose change others can notice. One that only went to another file of its
/// package is not among them.
pub(super) fn changed_code(comparison: &Comparison, edits: &[Edit]) -> Vec<Ix> {
    let is_noticeable =
        |edit: &&Edit| edit.rewritten || edit.from.is_some_and(|from| from != edit.node);
    let nodes = edits
        .iter()
        .filter(is_noticeable)
        .flat_map(|edit| edit.from.into_iter().chain([edit.node]));
    nodes
        .filter(|&node| comparison.kind(node) != NodeKind::Package)
        .collect()
}

pub(super) fn of_impact(comparison: &Comparison, edits: &[Edit], changed: &[Ix]) -> Vec<Ix> {
    let by_fields = changed_only_in_fields(comparison, edits);
    let changed = changed.iter().copied();
    changed.filter(|node| !by_fields.contains(node)).collect()
}

/// The structs whose change reaches only the users of the fields that changed. A tag or an embedded
/// type matters wherever the struct is passed.
fn changed_only_in_fields(comparison: &Comparison, edits: &[Edit]) -> FxHashSet<Ix> {
    let (mut structs, mut retagged) = (FxHashSet::default(), Vec::new());
    let fields = edits
        .iter()
        .filter(|edit| comparison.kind(edit.node) == NodeKind::Field);
    for edit in fields.filter(|edit| edit.rewritten || edit.kind == ChangeKind::Renamed) {
        let owners = walk::owners(comparison, edit.node);
        let old = comparison.before(edit.from.unwrap_or(edit.node));
        match old.zip(comparison.after(edit.node)) {
            Some((old, new)) if old.hashes.body != new.hashes.body => retagged.extend(owners),
            _ => structs.extend(owners),
        }
    }
    for node in retagged {
        structs.remove(&node);
    }

    structs.retain(|&node| {
        let embedded = walk::related(comparison.outgoing_before(node), Relation::Embeds);
        let embeds = walk::related(comparison.outgoing(node), Relation::Embeds);
        let versions = comparison.before(node).zip(comparison.after(node));
        versions.is_some_and(|(old, new)| old.signature == new.signature)
            && embedded.sorted().eq(embeds.sorted())
    });
    structs
}

/// Where the search for tests starts: at the changed code, and at unchanged code whose names now
/// stand for something else.
pub(super) fn of_tests(comparison: &Comparison, changed: &[Ix]) -> Vec<Ix> {
    let edges = comparison
        .changes
        .connected
        .iter()
        .chain(&comparison.changes.severed);
    let rebound = edges
        .filter(|edge| is_use(edge.relation))
        .map(|edge| edge.from);
    changed
        .iter()
        .copied()
        .chain(rebound)
        .sorted_unstable()
        .dedup()
        .collect()
}
