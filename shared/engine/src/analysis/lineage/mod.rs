//! Pairs what a change removed with what it added, where the match is unique.
//!
//! The surest evidence goes first, and each pass sees only what the earlier ones left.

mod classes;
mod likeness;
mod packages;

use std::hash::Hash;

use classes::holds_members;
use codewake_contracts::graph::NodeKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::Comparison;
use super::edits::residence;
use super::walk;
use crate::graph::{Ix, Symbol, Traits};
use crate::path;

/// Pairing by likeness compares all with all, so it passes over larger groups.
const MAX_COMPARISONS: usize = 2_500;

/// The successor of each renamed or moved package and declaration.
pub(super) type Successors = FxHashMap<Ix, Ix>;

pub(super) fn pair(comparison: &Comparison, removed: Vec<Ix>, added: Vec<Ix>) -> Successors {
    let mut pairing = Pairing {
        comparison,
        removed,
        added,
        successors: Successors::default(),
    };
    if pairing.removed.is_empty() || pairing.added.is_empty() {
        return pairing.successors;
    }

    pairing.moved_packages();
    pairing.same_place();
    pairing.by_key(|_, symbol| {
        standalone(symbol).then_some((symbol.kind, &symbol.name, content(symbol)))
    });
    pairing.moved_and_edited();
    pairing.same_place();

    pairing.renamed_classes();
    pairing.by_key(|node, symbol| {
        let is_told_by_content = is_top_level(symbol) && !holds_members(comparison, node);
        is_told_by_content.then_some((symbol.kind, symbol.namespace(), content(symbol)))
    });
    pairing.alike(is_top_level);

    pairing.members(|symbol| (symbol.short_name(), content(symbol)));
    pairing.members(|symbol| symbol.short_name());
    pairing.members(content);
    pairing.alike(|symbol| symbol.kind == NodeKind::Method);
    pairing.successors
}

struct Pairing<'c, 'a> {
    comparison: &'c Comparison<'a>,
    removed: Vec<Ix>,
    added: Vec<Ix>,
    successors: Successors,
}

impl<'a> Pairing<'_, 'a> {
    /// The same name in the same package, or in the one that succeeds it. Ids differ there only by
    /// file, ordinal or build constraint.
    fn same_place(&mut self) {
        let latest = |node| self.comparison.latest(node);
        let moves: FxHashMap<_, _> = (self.successors.iter())
            .filter(|&(&old, _)| latest(old).is_namespace())
            .map(|(&old, &new)| (residence(latest(old)), residence(latest(new))))
            .collect();
        let residence = |symbol: &'a Symbol| {
            let place = residence(symbol);
            let residence = moves.get(&place).copied().unwrap_or(place);
            symbol
                .kind
                .is_declaration()
                .then_some((residence, &symbol.name))
        };

        self.by_key(|_, symbol| {
            Some((
                residence(symbol)?,
                path::file_name(&symbol.path),
                content(symbol),
            ))
        });
        self.by_key(|_, symbol| Some((residence(symbol)?, content(symbol))));
        // One of several overloads that each have new parameters.
        self.by_key(|_, symbol| {
            let is_overload =
                symbol.kind.is_callable() && symbol.traits.contains(Traits::FILE_SCOPED);
            Some((
                residence(symbol).filter(|_| is_overload)?,
                symbol.hashes.body,
            ))
        });
        self.by_key(|_, symbol| Some((residence(symbol)?, path::file_name(&symbol.path))));
        self.by_key(|_, symbol| residence(symbol).filter(|_| standalone(symbol)));
    }

    /// Fields and methods of the same type, or of its successor.
    fn members<K: Hash + Eq>(&mut self, key: impl Fn(&'a Symbol) -> K) {
        let pairs =
            self.matches(|node, symbol| Some((self.owner(node)?, symbol.kind, key(symbol))));
        self.accept(pairs);
    }

    fn owner(&self, member: Ix) -> Option<Ix> {
        walk::owner(self.comparison, member).map(|owner| self.successor(owner))
    }

    fn successor(&self, node: Ix) -> Ix {
        self.successors.get(&node).copied().unwrap_or(node)
    }

    fn by_key<K: Hash + Eq>(&mut self, key: impl Fn(Ix, &'a Symbol) -> Option<K>) {
        let pairs = self.matches(key);
        self.accept(pairs);
    }

    /// The pairs whose key no other unpaired node has, on either side.
    fn matches<K: Hash + Eq>(&self, key: impl Fn(Ix, &'a Symbol) -> Option<K>) -> Vec<(Ix, Ix)> {
        let holders = |nodes: &[Ix]| {
            let mut holders: FxHashMap<K, Option<Ix>> = FxHashMap::default();
            for &node in nodes {
                if let Some(key) = key(node, self.comparison.latest(node)) {
                    holders
                        .entry(key)
                        .and_modify(|sole| *sole = None)
                        .or_insert(Some(node));
                }
            }
            holders
        };
        let added = holders(&self.added);
        holders(&self.removed)
            .into_iter()
            .filter_map(|(key, old)| old.zip(*added.get(&key)?))
            .collect()
    }

    fn accept(&mut self, pairs: Vec<(Ix, Ix)>) {
        let taken: FxHashSet<Ix> = pairs.iter().map(|&(_, new)| new).collect();
        self.successors.extend(pairs);
        self.removed
            .retain(|node| !self.successors.contains_key(node));
        self.added.retain(|node| !taken.contains(node));
    }
}

/// The candidates that score strictly best for both of their ends.
fn best_for_both<Score: Ord + Copy>(candidates: &[(Ix, Ix, Score)]) -> Vec<(Ix, Ix)> {
    let mut best: FxHashMap<Ix, (Score, usize)> = FxHashMap::default();
    for &(old, new, score) in candidates {
        for end in [old, new] {
            let (top, holders) = best.entry(end).or_insert((score, 0));
            if score > *top {
                (*top, *holders) = (score, 0);
            }
            *holders += usize::from(score == *top);
        }
    }

    let winners = candidates
        .iter()
        .filter(|(old, new, score)| best[old] == (*score, 1) && best[new] == (*score, 1));
    winners.map(|&(old, new, _)| (old, new)).collect()
}

fn content(symbol: &Symbol) -> (u64, u64) {
    (symbol.hashes.header, symbol.hashes.body)
}

fn is_top_level(symbol: &Symbol) -> bool {
    symbol.kind.is_declaration() && !matches!(symbol.kind, NodeKind::Field | NodeKind::Method)
}

/// Whether a declaration is known by its name.
fn standalone(symbol: &Symbol) -> bool {
    symbol.kind.is_declaration() && !symbol.traits.contains(Traits::ANONYMOUS)
}
