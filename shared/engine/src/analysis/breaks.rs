//! What the graph adds to a language's breaks: where a lost name went, and who used it.

use codewake_contracts::graph::NodeKind;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::Comparison;
use super::edits::{Edit, residence};
use super::impact::is_use;
use super::wording;
use crate::graph::{Ix, Relation, Symbol, View};
use crate::language::{ApiBreak, Effect};

pub(super) struct UsedBreak {
    pub found: ApiBreak,
    pub users: Vec<User>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct User {
    pub node: Ix,
    /// The same change adapted it.
    pub is_updated: bool,
}

pub(super) fn with_users(
    comparison: &Comparison,
    edits: &[Edit],
    breaks: Vec<ApiBreak>,
) -> Vec<UsedBreak> {
    if breaks.is_empty() {
        return Vec::new();
    }
    let updated: FxHashSet<Ix> = (edits.iter())
        .filter(|edit| {
            edit.rewritten || edit.folded || edit.from.is_some_and(|from| from != edit.node)
        })
        .map(|edit| edit.from.unwrap_or(edit.node))
        .collect();
    let successors: FxHashMap<Ix, Ix> = edits
        .iter()
        .filter_map(|edit| Some((edit.from?, edit.node)))
        .collect();

    let annotate = |mut found: ApiBreak| {
        let is_removal = found.rule.effect == Effect::Removal;
        let old = comparison.latest(found.node);
        // A namesake that stays in the package is for other builds, and succeeds nothing.
        let is_elsewhere =
            |new: &&Symbol| (&new.name, residence(new)) != (&old.name, residence(old));
        let successor = successors
            .get(&found.node)
            .map(|&node| comparison.latest(node));
        if let Some(new) = successor.filter(|_| is_removal).filter(is_elsewhere) {
            found.reason = wording::succession(old, new);
            found.new = Some(new.signature.to_string()).filter(|shape| !shape.is_empty());
        }

        let still_has = |user, relation| {
            comparison
                .graph
                .outgoing(user)
                .any(|edge| edge == (relation, found.node))
        };
        let users = comparison
            .incoming_before(found.node)
            .filter_map(|(relation, user)| {
                let is_updated = match relation {
                    Relation::Implements if found.rule.effect == Effect::Obligation => {
                        still_has(user, relation) || comparison.after(user).is_none()
                    }
                    Relation::Imports => comparison.changes.previous.contains_key(&user),
                    _ if is_use(relation) && found.rule.effect != Effect::Obligation => {
                        updated.contains(&user)
                    }
                    _ => return None,
                };
                (user != found.node && comparison.kind(user) != NodeKind::External).then_some(
                    User {
                        node: user,
                        is_updated,
                    },
                )
            });
        let users = users.unique().collect();
        UsedBreak { found, users }
    };
    breaks.into_iter().map(annotate).collect()
}
