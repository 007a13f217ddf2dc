//! The declarations that may go if nothing uses them: no importer, framework or protocol needs them.

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Ix, Relation, Symbol, Traits, View};
use codewake_engine::language::Depth;
use codewake_languages::LANGUAGES;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::visible::Visible;
use crate::{Result, Snapshot};

/// Each of these is used by something other than the repository's own code.
const KEPT: Traits = Traits::TEST
    .union(Traits::GENERATED)
    .union(Traits::INITIALIZER)
    .union(Traits::CALLBACK)
    .union(Traits::ABSTRACT)
    .union(Traits::ANONYMOUS)
    .union(Traits::ASSERTION);

/// A member that is none of these stays with its owner.
pub(super) fn of(snapshot: &Snapshot) -> Result<FxHashSet<Ix>> {
    let graph = snapshot.graph();
    let by_file = (graph.nodes())
        .filter(|&node| may_go(graph, node))
        .into_group_map_by(|&node| graph.path(node));
    let paths = by_file.keys().copied().collect_vec();

    let (mut candidates, closed) = (FxHashSet::default(), closed_files(graph));
    for (path, text) in paths.iter().zip(snapshot.texts(&paths)?) {
        let text = text.unwrap_or_default();
        let text = text.lines().collect_vec();

        for &node in &by_file[path] {
            let mut symbol = graph.symbol(node);
            if (graph.targets(node, Relation::Within)).any(|it| closed.contains(&it)) {
                symbol.traits.remove(Traits::EXPORTED);
            }
            if source_lets_go(&symbol, &text) {
                candidates.insert(node);
            }
        }
    }
    Ok(candidates)
}

/// Whether the lines of its file show no annotation or convention by which something could find it.
fn source_lets_go(symbol: &Symbol, lines: &[&str]) -> bool {
    let start = symbol.start_line as usize;
    let Some(source) = start.checked_sub(1).and_then(|index| lines.get(index)) else {
        return false;
    };
    let above = &lines[symbol.doc_line.saturating_sub(1) as usize..start];
    let is_annotated = above.iter().any(|line| line.trim_start().starts_with('@'));

    !is_annotated
        && LANGUAGES.of(symbol).is_some_and(|language| {
            language.depth() == Depth::Resolved && !language.is_entry(symbol, source)
        })
}

/// The files whose exports only the repository's own code can use. One that no such code imports
/// is loaded in some other way, and so is all that such a barrel passes on.
fn closed_files(graph: &Visible) -> FxHashSet<Ix> {
    let has = |node, traits| graph.traits(node).contains(traits);
    let is_imported =
        |&file: &Ix| (graph.sources(file, Relation::Imports)).any(|it| !has(it, Traits::TEST));
    let is_handed_on = |file| graph.sources(file, Relation::MayCall).next().is_some();
    let internal = (graph.nodes()).filter(|&it| has(it, Traits::INTERNAL) && !is_handed_on(it));
    let mut closed: FxHashSet<Ix> = internal.filter(is_imported).collect();

    let barrels = graph.nodes().filter(|&it| has(it, Traits::BARREL));
    let mut open = barrels.filter(|it| !closed.contains(it)).collect_vec();
    while let Some(barrel) = open.pop() {
        for file in graph.targets(barrel, Relation::Imports) {
            let was_closed = closed.remove(&file);
            if was_closed && has(file, Traits::BARREL) {
                open.push(file);
            }
        }
    }
    closed
}

/// Whether the graph's own facts let a declaration go.
fn may_go(graph: &Visible, node: Ix) -> bool {
    let kind = graph.kind(node);
    let has = |node, relation| graph.targets(node, relation).next().is_some();
    if !kind.is_declaration() || kind == NodeKind::Field || graph.traits(node).intersects(KEPT) {
        return false;
    }

    // A base may find its heirs, and call their methods, by itself.
    let inherits = |node| has(node, Relation::Extends);
    let is_dispatched =
        has(node, Relation::Dispatch) || graph.sources(node, Relation::Dispatch).next().is_some();
    let holder = owner(graph, node);

    // Whoever is handed an object calls its methods by name. Where a file is a module, those of a
    // private class are not marked as public, and a name such as `_repr_` follows a protocol.
    let may_be_duck_typed = |holder| {
        let traits = graph.traits(holder);
        traits.contains(Traits::FILE_SCOPED)
            && (!traits.contains(Traits::EXPORTED) || graph.name(node).ends_with('_'))
    };

    !inherits(node)
        && !is_dispatched
        && holder.is_none_or(|holder| {
            kind == NodeKind::Method && !inherits(holder) && !may_be_duck_typed(holder)
        })
}

pub(super) fn owner(graph: &Visible, node: Ix) -> Option<Ix> {
    let mut holders = graph.targets(node, Relation::Within);
    holders.find(|&holder| graph.kind(holder).is_declaration())
}
