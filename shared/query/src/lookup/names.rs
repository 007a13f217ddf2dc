//! Matches a dotted name against declarations and packages.

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Ix, Relation, Traits, View};
use codewake_languages::LANGUAGES;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::visible::Visible;

/// How well a node answers to a name. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Full,
    /// A field, where nothing says that a field is meant: many are named after their type.
    BareField,
    /// A member named by its package without its type, as in `gin.JSON`.
    WithoutOwner,
    /// A test or a suite, whose title is often the name of what it tests.
    Title,
}

pub(super) fn declarations(graph: &Visible, dotted: &str) -> Vec<Ix> {
    let declared = best(graph, dotted, str::to_owned);
    let is_weak = |&node: &Ix| match graph.kind(node) {
        NodeKind::Field => !dotted.contains('.'),
        kind => kind == NodeKind::External,
    };
    if !declared.iter().all(is_weak) {
        return declared;
    }

    // One's own package comes before an outside symbol of its name, or a field named after it.
    let others = [promoted(graph, dotted), packages(graph, dotted), declared];
    others
        .into_iter()
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

pub(super) fn in_any_case(graph: &Visible, dotted: &str) -> Vec<Ix> {
    best(graph, dotted, str::to_ascii_lowercase)
}

/// The packages at a directory or import path, or else with that name; or a file by its module's name.
pub(super) fn packages(graph: &Visible, text: &str) -> Vec<Ix> {
    let directory = if text == "." { "" } else { text };
    let matching = graph.of_kind(NodeKind::Package).filter(|&package| {
        graph.path(package) == directory || is_known_as(graph, package, text, str::to_owned)
    });
    let found = matching.min_set_by_key(|&it| (graph.path(it) != directory, graph.is_test(it)));
    if !found.is_empty() {
        return found;
    }

    let is_module = |&file: &Ix| {
        graph.traits(file).contains(Traits::FILE_SCOPED) && graph.symbol(file).signature == text
    };
    graph.of_kind(NodeKind::File).filter(is_module).collect()
}

fn best(graph: &Visible, dotted: &str, fold: fn(&str) -> String) -> Vec<Ix> {
    let wanted = fold(dotted);
    let is_title = |node| {
        graph
            .traits(node)
            .contains(Traits::ANONYMOUS | Traits::TEST)
    };
    let fits = graph
        .named(dotted)
        .filter_map(|node| Some((fit(graph, node, &wanted, fold)?, node)))
        .map(|(fit, node)| (if is_title(node) { Fit::Title } else { fit }, node));

    let best = fits.min_set_by_key(|&(fit, node)| (graph.kind(node) == NodeKind::External, fit));
    let best = best.into_iter().map(|(_, node)| node).collect_vec();

    // A constructor that is named after its class would make every such class ambiguous.
    let holders = FxHashSet::from_iter(best.iter().copied());
    let is_constructor = |&node: &Ix| {
        (graph.targets(node, Relation::Within)).any(|holder| holders.contains(&holder))
            && graph.kind(node) == NodeKind::Method
            && graph.is_outlined(node)
    };
    best.into_iter().filter(|it| !is_constructor(it)).collect()
}

fn fit(graph: &Visible, node: Ix, wanted: &str, fold: fn(&str) -> String) -> Option<Fit> {
    let kind = graph.kind(node);
    if !kind.is_declaration() && kind != NodeKind::External {
        return None;
    }

    let name = fold(graph.name(node));
    let short_name = name.rsplit('.').next().unwrap_or_default();
    let qualified = |name: &str| {
        let qualifier = wanted
            .strip_suffix(name)
            .and_then(|rest| rest.strip_suffix('.'));
        qualifier.is_some_and(|qualifier| is_known_as(graph, node, qualifier, fold))
    };

    let is_inner = wanted.contains('.') && ends_with_part(&name, wanted);
    if wanted == name || is_inner || qualified(&name) {
        return Some(Fit::Full);
    }
    if wanted == short_name {
        let is_field = kind == NodeKind::Field;
        return Some(if is_field { Fit::BareField } else { Fit::Full });
    }
    qualified(short_name).then_some(Fit::WithoutOwner)
}

/// Whether `qualifier` is the name of the node's package, or the end of its path or import path.
fn is_known_as(graph: &Visible, node: Ix, qualifier: &str, fold: fn(&str) -> String) -> bool {
    let qualifier = qualifier.trim_start_matches("./");
    let symbol = graph.symbol(graph.package_of(node).unwrap_or(node));
    let language = LANGUAGES.of(&symbol);

    let stem = symbol.path.rsplit_once('.').map_or("", |(stem, _)| stem);
    let paths = match symbol.kind {
        NodeKind::Package => vec![symbol.name.as_str(), &symbol.path, &symbol.signature],
        NodeKind::External => vec![symbol.package.as_str()],
        _ => vec![&symbol.package, &symbol.path, stem, symbol.directory()],
    };
    let is_dotted = symbol.kind.is_declaration();

    let unversioned = |path| language.map_or(path, |language| language.unversioned(path));
    let mut paths = paths.into_iter().flat_map(|path| [path, unversioned(path)]);
    paths.any(|path| match is_dotted {
        true => ends_with_part(&fold(path).replace('/', "."), &qualifier.replace('/', ".")),
        false => super::ends_with_path(&fold(path), qualifier),
    })
}

fn ends_with_part(dotted: &str, tail: &str) -> bool {
    let head = dotted.strip_suffix(tail);
    head.is_some_and(|head| head.is_empty() || head.ends_with('.'))
}

/// `Engine.GET`, where `Engine` has `GET` from a type that it embeds or extends.
fn promoted(graph: &Visible, dotted: &str) -> Vec<Ix> {
    let Some((owner, member)) = dotted.rsplit_once('.') else {
        return Vec::new();
    };
    let mut level = best(graph, owner, str::to_owned);
    let mut seen: FxHashSet<Ix> = level.iter().copied().collect();

    while !level.is_empty() {
        let embedded = level.iter().flat_map(|&holder| {
            (graph.targets(holder, Relation::Embeds))
                .chain(graph.targets(holder, Relation::Extends))
        });
        level = embedded
            .filter(|holder| !seen.contains(holder))
            .unique()
            .collect();
        seen.extend(&level);

        let members = level
            .iter()
            .flat_map(|&holder| graph.sources(holder, Relation::Within));
        let found: Vec<Ix> = members
            .filter(|&node| graph.name(node).rsplit('.').next() == Some(member))
            .collect();
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}
