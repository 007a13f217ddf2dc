//! Reads a node from the edits if they have it, and else from the image below them.

use codewake_contracts::graph::NodeKind;
use itertools::{Either, Itertools};

use super::{Graph, Slot};
use crate::graph::{Ground, Ix, Key, Relation, Size, Symbol, Traits, View};
use crate::image::Image;

impl Graph {
    /// The image that it was restored from, or last saved.
    pub fn base(&self) -> &Image {
        &self.base
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// The symbol at an index, unless it is gone.
    #[inline]
    pub fn get(&self, node: Ix) -> Option<&Symbol> {
        match self.slots.get(node) {
            Some(slot) => slot.entry.as_ref().map(|entry| &entry.symbol),
            None => Some(self.base_symbols.get(node, || self.base.symbol(node))),
        }
    }

    pub fn lookup(&self, key: Key) -> Option<Ix> {
        self.known_index(key).filter(|&node| self.is_present(node))
    }

    /// Every outgoing edge with its line, once for each line. A derived edge has none.
    pub fn sites(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix, Option<u32>)> {
        let grounds = self.grounds(node);
        grounds.map(|(relation, to, ground)| (relation, to, ground.line()))
    }

    pub(crate) fn grounds(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix, Ground)> {
        let Some(Slot { entry, derived, .. }) = self.slots.get(node) else {
            return Either::Left(self.base.grounds(node));
        };
        let own = entry.iter().flat_map(move |entry| {
            entry.edges.iter().map(move |edge| {
                let to = self.known_index(edge.to).expect("a committed edge");
                let line = entry.symbol.start_line + edge.offset;
                (edge.relation, to, Ground::Line(line))
            })
        });
        let derived = (derived.iter())
            .map(|(&(relation, to), &reasons)| (relation, to, Ground::Derived(reasons)));
        Either::Right(own.chain(derived))
    }

    pub(crate) fn is_present(&self, node: Ix) -> bool {
        self.slots.get(node).is_none_or(|slot| slot.entry.is_some())
    }

    /// In no order.
    pub(crate) fn packages(&self) -> impl Iterator<Item = Ix> {
        self.packages.iter().copied()
    }

    /// The nodes of the image that may differ from it, some of them twice.
    pub(crate) fn edited(&self) -> impl Iterator<Item = Ix> {
        self.slots.edited().chain(self.incoming.edited())
    }

    /// The nodes that the image lacks.
    pub(crate) fn added(&self) -> impl Iterator<Item = Ix> {
        let indices = (self.base.capacity() as u32..self.capacity() as u32).map(Ix);
        indices.filter(|&node| self.is_present(node))
    }

    /// `None` if it is as the image has it.
    #[inline]
    fn edited_symbol(&self, node: Ix) -> Option<&Symbol> {
        let entry = self.slots.get(node)?.entry.as_ref();
        let entry = entry.expect("an index from this graph's edges or lookups");
        Some(&entry.symbol)
    }
}

impl View for Graph {
    fn capacity(&self) -> usize {
        self.slots.capacity()
    }

    fn nodes(&self) -> impl Iterator<Item = Ix> {
        let indices = (0..self.capacity() as u32).map(Ix);
        indices.filter(|&node| self.is_present(node))
    }

    fn find(&self, id: &str) -> Option<Ix> {
        self.lookup(Key::of(id))
    }

    fn symbol(&self, node: Ix) -> Symbol {
        (self.edited_symbol(node)).map_or_else(|| self.base.symbol(node), Symbol::clone)
    }

    fn id(&self, node: Ix) -> &str {
        (self.edited_symbol(node)).map_or_else(|| self.base.id(node), |it| &it.id)
    }

    fn name(&self, node: Ix) -> &str {
        (self.edited_symbol(node)).map_or_else(|| self.base.name(node), |it| &it.name)
    }

    fn path(&self, node: Ix) -> &str {
        (self.edited_symbol(node)).map_or_else(|| self.base.path(node), |it| &it.path)
    }

    #[inline]
    fn kind(&self, node: Ix) -> NodeKind {
        (self.labels.get(node)).map_or_else(|| self.base.kind(node), |&(kind, _)| kind)
    }

    #[inline]
    fn traits(&self, node: Ix) -> Traits {
        (self.labels.get(node)).map_or_else(|| self.base.traits(node), |&(_, traits)| traits)
    }

    fn outgoing(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix)> {
        let grounds = self.grounds(node);
        grounds.map(|(relation, to, _)| (relation, to)).dedup()
    }

    /// Finding the far end of each other edge would cost a lookup.
    fn holders(&self, node: Ix) -> impl Iterator<Item = Ix> {
        let Some(Slot { entry, derived, .. }) = self.slots.get(node) else {
            return Either::Left(self.base.holders(node));
        };
        let own = (entry.iter().flat_map(|entry| entry.edges.iter()))
            .take_while(|edge| edge.relation == Relation::Within)
            .filter_map(|edge| self.known_index(edge.to));
        let derived = derived
            .keys()
            .filter(|(relation, _)| *relation == Relation::Within);

        Either::Right(own.chain(derived.map(|&(_, to)| to)).dedup())
    }

    #[inline]
    fn incoming(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix)> {
        match self.incoming.get(node) {
            Some(edges) => Either::Left(edges.iter().copied()),
            None => Either::Right(self.base.incoming(node)),
        }
    }

    fn lines(&self, from: Ix, relation: Relation, to: Ix) -> Vec<u32> {
        let sites = self
            .sites(from)
            .filter(|site| (site.0, site.1) == (relation, to));
        sites.filter_map(|(_, _, line)| line).collect()
    }
}
