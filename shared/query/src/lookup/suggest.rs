//! What a person could have meant by a symbol that does not exist.

use std::cmp::Reverse;

use codewake_contracts::graph::{Node, NodeKind};
use codewake_engine::graph::{Ix, View};
use codewake_engine::path::{below, file_name};
use itertools::Itertools;

use super::{files, spelling};
use crate::visible::Visible;

const SUGGESTIONS: usize = 5;

/// No real name is longer, and the cost of comparing grows with the length.
const LONGEST_COMPARED: usize = 100;

pub(super) fn near(graph: &Visible, text: &str) -> Vec<Node> {
    let nodes = match spelling::position(text) {
        Some((path, line)) => near_position(graph, path, line),
        None if spelling::is_rooted(text) => near_path(graph, &spelling::file_path(text)),
        None => near_name(graph, &spelling::dotted(text).to_lowercase()),
    };
    nodes.into_iter().map(|node| graph.node(node)).collect()
}

/// The declarations closest to the line, or the files with a like name.
fn near_position(graph: &Visible, path: &str, line: u32) -> Vec<Ix> {
    let Some(&file) = files(graph, path).first() else {
        let path = &spelling::file_path(path);
        let distances = graph.of_kind(NodeKind::File).filter_map(|file| {
            Some((
                distance(file_name(path), file_name(graph.path(file)))?,
                file,
            ))
        });
        return distances
            .k_smallest(SUGGESTIONS)
            .map(|(_, file)| file)
            .collect();
    };

    let declared = graph.in_file(graph.path(file)).filter(|&node| node != file);
    let gap = |&node: &Ix| graph.symbol(node).start_line.abs_diff(line);
    declared.k_smallest_by_key(SUGGESTIONS, gap).collect()
}

/// What lies below a directory that is no package, or has that path's name elsewhere.
fn near_path(graph: &Visible, path: &str) -> Vec<Ix> {
    let kinds = [NodeKind::Package, NodeKind::File, NodeKind::Document];
    let places = kinds.into_iter().flat_map(|kind| graph.of_kind(kind));
    let near = places.filter(|&place| {
        let found = graph.path(place);
        below(found, path).is_some() || file_name(found) == file_name(path)
    });
    near.take(SUGGESTIONS).collect()
}

fn near_name(graph: &Visible, dotted: &str) -> Vec<Ix> {
    let (qualifier, wanted) = dotted.rsplit_once('.').unwrap_or(("", dotted));
    let owner = qualifier.rsplit(['.', '/']).next().unwrap_or_default();

    let declarations = graph
        .nodes()
        .filter(|&node| graph.kind(node).is_declaration());
    let ranked = declarations.filter_map(|node| {
        let name = graph.name(node).to_lowercase();
        let slips = distance(wanted, name.rsplit('.').next()?)?;

        let id = graph.id(node).to_lowercase();
        let mut words = id.split(|character: char| !character.is_alphanumeric());
        let elsewhere = !owner.is_empty() && words.all(|word| distance(owner, word).is_none());
        let cost = slips + 2 * usize::from(elsewhere);
        let uses = Reverse(graph.incoming(node).count());
        Some((graph.is_test(node), cost, uses, node))
    });
    ranked
        .k_smallest(SUGGESTIONS)
        .map(|(.., node)| node)
        .collect()
}

/// The number of typing slips between two names, if they are alike or one holds the other.
fn distance(wanted: &str, name: &str) -> Option<usize> {
    if wanted.len() > LONGEST_COMPARED {
        return None;
    }

    let tolerance = wanted.len().div_ceil(4);
    let slips = (wanted.len().abs_diff(name.len()) <= tolerance)
        .then(|| strsim::osa_distance(wanted, name))
        .filter(|&slips| slips <= tolerance);

    let (shorter, longer) = if wanted.len() < name.len() {
        (wanted, name)
    } else {
        (name, wanted)
    };
    let holds = shorter.len() > 3 && longer.contains(shorter);
    slips.or(holds.then_some(tolerance + longer.len() - shorter.len()))
}
