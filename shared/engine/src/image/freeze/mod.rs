//! Writes a live graph as an image: its base's layers, and one with what differs from those.

mod nodes;
mod numbering;

use itertools::Itertools;
use nodes::Nodes;
use numbering::Numbering;
use zerocopy::little_endian::U32;
use zerocopy::{Immutable, IntoBytes};

use super::Image;
use super::layout::{Header, Link, Site, narrow};
use super::sheet::Sheet;
use crate::graph::{Graph, Ix, View};
use crate::layers::{self, Layer, Restack};

impl Image {
    /// It merges no layers, which is quickest for an image that is not stored.
    pub fn freeze(graph: &Graph) -> Self {
        Self::keeping(graph, graph.base().sheets.len())
    }

    /// It merges the layers that have grown too alike in size.
    pub(crate) fn merged(graph: &Graph) -> (Self, Restack) {
        let sizes = (graph.base().sheets.iter()).map(Sheet::weight);
        let fresh = graph.edited().unique().count() + graph.added().count();
        let kept = layers::kept(&sizes.collect_vec(), fresh);

        let image = Self::keeping(graph, kept);
        let added = image.layers().nth(kept).cloned();
        (image, Restack { kept, added })
    }

    fn keeping(graph: &Graph, kept: usize) -> Self {
        let base = graph.base();
        let is_unchanged = graph.edited().chain(graph.added()).next().is_none();
        if is_unchanged && kept > 0 && kept == base.sheets.len() {
            return base.clone();
        }

        let mut sheets = base.sheets[..kept].to_vec();
        sheets.push(Sheet::open(write(graph, &Numbering::of(graph, kept))));
        Self::of(sheets)
    }
}

fn write(graph: &Graph, numbering: &Numbering) -> Layer {
    let rows = &numbering.rows;
    let sites = |node, sites: &mut Vec<_>| {
        sites.extend(graph.grounds(node).filter_map(|(relation, to, ground)| {
            let (rank, slot) = numbering.of_end(to)?;
            let site = Site::new(Link::new(relation, slot), ground);
            Some(((relation, rank, ground), site))
        }));
    };
    let incoming = |node, links: &mut Vec<_>| {
        links.extend(graph.incoming(node).filter_map(|(relation, from)| {
            let (rank, slot) = numbering.of_end(from)?;
            Some(((rank, relation), Link::new(relation, slot)))
        }));
    };

    let (nodes, (sites, incoming)) = rayon::join(
        || Nodes::new(rows.iter().filter_map(|&node| graph.get(node))),
        || rayon::join(|| Shares::of(rows, sites), || Shares::of(rows, incoming)),
    );
    let sections = [
        numbering.placings.as_bytes(),
        numbering.emptied.as_bytes(),
        nodes.records.as_bytes(),
        nodes.labels.as_bytes(),
        nodes.keys.as_bytes(),
        nodes.key_table.as_bytes(),
        nodes.tags.as_bytes(),
        sites.starts.as_bytes(),
        sites.items.as_bytes(),
        incoming.starts.as_bytes(),
        incoming.items.as_bytes(),
        &nodes.text,
    ];
    let header = Header {
        slot_count: narrow(numbering.slot_count),
        nodes: graph.size().nodes.into(),
        edges: graph.size().edges.into(),
        lengths: sections.map(|section| narrow(section.len())),
    };
    Layer::new([&[header.as_bytes()], &sections[..]].concat().concat())
}

/// The items of row `n` lie between `starts[n]` and `starts[n + 1]`.
struct Shares<T> {
    starts: Vec<U32>,
    items: Vec<T>,
}

impl<T: IntoBytes + Immutable> Shares<T> {
    /// `list` gives a node's items, each with what it is sorted by.
    fn of<Order: Ord + Copy>(rows: &[Ix], list: impl Fn(Ix, &mut Vec<(Order, T)>)) -> Self {
        let mut starts = Vec::with_capacity(rows.len() + 1);
        let (mut items, mut share) = (Vec::new(), Vec::new());
        for &node in rows {
            starts.push(narrow(items.len()));
            list(node, &mut share);
            share.sort_unstable_by_key(|&(order, _)| order);
            items.extend(share.drain(..).map(|(_, item)| item));
        }
        starts.push(narrow(items.len()));
        Self { starts, items }
    }
}
