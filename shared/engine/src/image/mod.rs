//! A frozen graph: layers of flat arrays, read in place.
//!
//! Opening decodes nothing, so a question touches, and checks, only the pages that hold its answer.
//! However the layers lie, nodes are indexed in the order of their ids.

mod freeze;
mod layout;
mod order;
mod sheet;
mod tags;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use itertools::{Either, Itertools};
use layout::{Link, Site};
use order::{Order, Place};
use sheet::Sheet;
use smol_str::SmolStr;
use tags::Tag;

use crate::graph::{Ground, Ix, Key, Relation, Size, Symbol, Traits, View};
use crate::layers::Layer;

/// Cheap to clone. The default has no nodes.
#[derive(Clone, Default)]
pub struct Image {
    sheets: Arc<[Sheet]>,
    /// A lone sheet's rows are in order by themselves.
    order: Option<Arc<Order>>,
    capacity: usize,
}

impl Image {
    /// `layers` start at the bottom.
    pub fn open(layers: impl IntoIterator<Item = Layer>) -> Self {
        Self::of(layers.into_iter().map(Sheet::open).collect())
    }

    fn of(sheets: Vec<Sheet>) -> Self {
        let order = (sheets.len() > 1).then(|| Order::of(&sheets));
        let capacity = match &order {
            Some(order) => order.places.len(),
            None => sheets.first().map_or(0, Sheet::row_count),
        };
        Self {
            sheets: sheets.into(),
            order: order.map(Arc::new),
            capacity,
        }
    }

    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.sheets.iter().map(|sheet| &sheet.layer)
    }

    pub fn size(&self) -> Size {
        self.sheets.last().map(|top| top.size).unwrap_or_default()
    }

    /// Reads everything, so that no damage can show later.
    pub fn check(&self) {
        for layer in self.layers() {
            layer.read(0..layer.size());
        }
    }

    /// The nodes whose name ends in `short_name`, in any letter case: `json` finds `Context.JSON`.
    pub fn named<'a>(&'a self, short_name: &'a str) -> impl Iterator<Item = Ix> + 'a {
        let wanted = tags::last_word(short_name);
        (self.tagged(Tag::Word(wanted)))
            .filter(move |&node| tags::last_word(self.name(node)).eq_ignore_ascii_case(wanted))
    }

    /// A file's own node and everything that it declares, or the packages of a directory.
    pub fn at_path<'a>(&'a self, path: &'a str) -> impl Iterator<Item = Ix> + 'a {
        (self.tagged(Tag::Path(path))).filter(move |&node| self.path(node) == path)
    }

    pub fn of_kind(&self, kind: NodeKind) -> impl Iterator<Item = Ix> {
        let candidates = match tags::is_listed(kind) {
            true => Either::Left(self.tagged(Tag::Kind(kind))),
            false => Either::Right(self.nodes()),
        };
        candidates.filter(move |&node| self.kind(node) == kind)
    }

    /// The paths at which a symbol came, went or changed, outside symbols aside.
    pub fn paths_changed_since(&self, earlier: &Self) -> BTreeSet<SmolStr> {
        let pairs = self.layers().zip(earlier.layers());
        let shared = pairs.take_while(|(ours, theirs)| ours.is_same(theirs));
        let shared = shared.count();
        let unshared = self.sheets[shared..]
            .iter()
            .chain(&earlier.sheets[shared..]);
        let slots: BTreeSet<u32> = unshared.flat_map(Sheet::slots).collect();

        let mut paths = BTreeSet::new();
        for (one, other) in [(self, earlier), (earlier, self)] {
            let nodes = slots.iter().filter_map(|&slot| one.in_slot(slot));
            for symbol in nodes.map(|node| one.symbol(node)) {
                let counterpart = other.find(&symbol.id).map(|node| other.symbol(node));
                if symbol.kind != NodeKind::External && counterpart.as_ref() != Some(&symbol) {
                    paths.insert(symbol.path);
                }
            }
        }
        paths
    }

    /// At least the nodes that a document could mean by `name`.
    pub(crate) fn going_by<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Ix> + 'a {
        let declarations = self.tagged(Tag::Word(tags::last_word(name)));
        declarations
            .filter(move |&node| self.kind(node).is_declaration())
            .filter(move |&node| self.name(node).ends_with(name))
            .chain(self.tagged(Tag::Alias(name)))
    }

    #[inline]
    pub(crate) fn with_key(&self, key: Key) -> Option<Ix> {
        let mut levels = self.sheets.iter().enumerate().rev();
        levels.find_map(|(level, sheet)| self.at(Place::new(level, sheet.find(key)?)))
    }

    pub(crate) fn key(&self, node: Ix) -> Key {
        let (sheet, row) = self.locate(node);
        sheet.key(row)
    }

    /// Every outgoing edge, once for each of its grounds.
    pub(crate) fn grounds(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix, Ground)> {
        self.sites(node).iter().map(|site| {
            let (relation, to) = self.follow(site.link);
            (relation, to, site.ground())
        })
    }

    /// In order. Two tags may share a hash, so it can give more than was asked for.
    fn tagged(&self, tag: Tag) -> impl Iterator<Item = Ix> + use<> {
        let (hash, mut nodes) = (tag.hash(), Vec::new());
        for (level, sheet) in self.sheets.iter().enumerate() {
            let rows = sheet.tagged(hash);
            nodes.extend(rows.filter_map(|row| self.at(Place::new(level, row))));
        }
        nodes.sort();
        nodes.into_iter()
    }

    #[inline]
    fn place(&self, node: Ix) -> Place {
        (self.order.as_ref()).map_or(Place::new(0, node.index()), |it| it.places[node.index()])
    }

    #[inline]
    fn locate(&self, node: Ix) -> (&Sheet, usize) {
        let place = self.place(node);
        (&self.sheets[place.level()], place.row())
    }

    /// The node of a row, unless a higher sheet replaced or removed it.
    fn at(&self, place: Place) -> Option<Ix> {
        let slot = self.sheets[place.level()].slot(place.row());
        self.in_slot(slot).filter(|&node| self.place(node) == place)
    }

    fn in_slot(&self, slot: u32) -> Option<Ix> {
        match &self.order {
            Some(order) => order.node(slot),
            None => ((slot as usize) < self.capacity).then_some(Ix(slot)),
        }
    }

    #[inline]
    fn follow(&self, link: Link) -> (Relation, Ix) {
        let (relation, slot) = link.split();
        let node = self.in_slot(slot).expect("an edge between two nodes");
        (relation, node)
    }

    fn sites(&self, node: Ix) -> &[Site] {
        let (sheet, row) = self.locate(node);
        sheet.sites(row)
    }
}

impl View for Image {
    fn capacity(&self) -> usize {
        self.capacity
    }

    fn nodes(&self) -> impl Iterator<Item = Ix> {
        (0..self.capacity as u32).map(Ix)
    }

    fn find(&self, id: &str) -> Option<Ix> {
        (self.with_key(Key::of(id))).filter(|&node| self.id(node) == id)
    }

    fn symbol(&self, node: Ix) -> Symbol {
        let (sheet, row) = self.locate(node);
        sheet.symbol(row)
    }

    fn id(&self, node: Ix) -> &str {
        let (sheet, row) = self.locate(node);
        sheet.id(row)
    }

    fn name(&self, node: Ix) -> &str {
        let (sheet, row) = self.locate(node);
        sheet.text(sheet.record(row).name)
    }

    fn path(&self, node: Ix) -> &str {
        let (sheet, row) = self.locate(node);
        sheet.text(sheet.record(row).path)
    }

    fn kind(&self, node: Ix) -> NodeKind {
        let (sheet, row) = self.locate(node);
        sheet.label(row).kind()
    }

    fn traits(&self, node: Ix) -> Traits {
        let (sheet, row) = self.locate(node);
        sheet.label(row).traits()
    }

    fn outgoing(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix)> {
        let links = self.sites(node).iter().map(|site| site.link);
        links.dedup().map(|link| self.follow(link))
    }

    fn incoming(&self, node: Ix) -> impl Iterator<Item = (Relation, Ix)> {
        let (sheet, row) = self.locate(node);
        sheet.incoming(row).iter().map(|&link| self.follow(link))
    }

    fn lines(&self, from: Ix, relation: Relation, to: Ix) -> Vec<u32> {
        let (sites, end) = (self.sites(from), (relation, to));
        let first = sites.partition_point(|site| self.follow(site.link) < end);

        let matching = (sites[first..].iter()).take_while(|site| self.follow(site.link) == end);
        matching.filter_map(|site| site.ground().line()).collect()
    }
}
