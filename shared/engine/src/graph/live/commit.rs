//! Nets out the journal of a graph's edits.

use std::mem;
use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use itertools::{EitherOrBoth, Itertools};

use super::{Entry, Graph};
use crate::graph::{Changes, Connection, Edge, Ix, Key, Relation, Symbol, Traits, View};

impl Graph {
    /// Each node edited since the last commit, as it was and as it is.
    pub(crate) fn pending(&self) -> impl Iterator<Item = (Option<&Symbol>, Option<&Symbol>)> {
        let journal = self.journal.iter();
        journal.map(|(node, old)| (old.as_ref().map(|entry| &entry.symbol), self.get(*node)))
    }

    /// Brings the incoming edges up to date, and says what changed since the last commit.
    pub(crate) fn commit(&mut self) -> Changes {
        let mut changes = Changes {
            shifted: mem::take(&mut self.shifted),
            ..Changes::default()
        };
        for (connection, net) in mem::take(&mut self.derived_journal) {
            match net {
                1.. => changes.connected.push(connection),
                ..0 => changes.severed.push(connection),
                0 => {}
            }
        }
        for (node, old) in mem::take(&mut self.journal) {
            self.settle(node, old.map(|entry| *entry), &mut changes);
        }

        self.update_incoming(&changes);
        self.drop_unused_externals(&mut changes);
        self.recount(&changes);
        changes
    }

    fn settle(&mut self, from: Ix, old: Option<Entry>, changes: &mut Changes) {
        let (old_symbol, old_edges) = old.map(|entry| (entry.symbol, entry.edges)).unzip();
        let slot = self.slot(from);
        slot.is_journaled = false;
        let new = slot.entry.as_ref();
        let new_edges = new.map(|entry| entry.edges.clone()).unwrap_or_default();
        let old_edges = old_edges.unwrap_or_default();

        let changed = match (&old_symbol, new) {
            (Some(old), Some(new)) => old.differs_from(&new.symbol),
            (None, None) => false,
            _ => true,
        };
        if changed {
            changes.previous.insert(from, old_symbol.map(Box::new));
        } else if let Some((old, new)) = old_symbol.zip(new)
            && old.start_line != new.symbol.start_line
        {
            changes.shifted.push((from, old.start_line));
        }

        if Arc::ptr_eq(&old_edges, &new_edges) {
            return;
        }
        for side in ends(&old_edges).merge_join_by(ends(&new_edges), Ord::cmp) {
            let (list, (relation, key)) = match side {
                EitherOrBoth::Left(end) => (&mut changes.severed, end),
                EitherOrBoth::Right(end) => (&mut changes.connected, end),
                EitherOrBoth::Both(..) => continue,
            };
            list.push(Connection {
                from,
                relation,
                to: self.index(key),
            });
        }
    }

    fn update_incoming(&mut self, changes: &Changes) {
        let severed = changes
            .severed
            .iter()
            .map(|edge| (edge.to, (edge.relation, edge.from)));
        let severed = severed.sorted_unstable().collect_vec();
        for lost in severed.chunk_by(|left, right| left.0 == right.0) {
            let is_lost = |end: &_| lost.binary_search_by(|(_, lost)| lost.cmp(end)).is_ok();
            self.edges_into(lost[0].0).retain(|end| !is_lost(end));
        }

        for edge in &changes.connected {
            self.edges_into(edge.to).push((edge.relation, edge.from));
        }
    }

    fn edges_into(&mut self, node: Ix) -> &mut Vec<(Relation, Ix)> {
        (self.incoming).edit(node, || self.base.incoming(node).collect())
    }

    fn drop_unused_externals(&mut self, changes: &mut Changes) {
        for node in changes.severed.iter().flat_map(|edge| [edge.from, edge.to]) {
            if self.kind(node) != NodeKind::External || self.incoming(node).next().is_some() {
                continue;
            }
            let slot = self.slot(node);
            if let Some(entry) = slot.entry.take_if(|_| slot.derived.is_empty()) {
                changes.previous.insert(node, Some(Box::new(entry.symbol)));
            }
        }
    }

    fn recount(&mut self, changes: &Changes) {
        let is_published = |edge: &&Connection| edge.relation.published((), ()).is_some();
        self.size.edges += changes.connected.iter().filter(is_published).count() as u64;
        self.size.edges -= changes.severed.iter().filter(is_published).count() as u64;

        let is_shown = |traits: Traits| !traits.contains(Traits::PLACEHOLDER);
        for (&node, old) in &changes.previous {
            let is_present = self.is_present(node);
            self.size.nodes += u64::from(is_present && is_shown(self.traits(node)));
            self.size.nodes -= u64::from(old.as_ref().is_some_and(|old| is_shown(old.traits)));

            match self.kind(node) {
                NodeKind::Package if is_present => _ = self.packages.insert(node),
                NodeKind::Package => _ = self.packages.remove(&node),
                _ => {}
            }
        }
    }
}

fn ends(edges: &[Edge]) -> impl Iterator<Item = (Relation, Key)> {
    edges.iter().map(Edge::end).dedup()
}
