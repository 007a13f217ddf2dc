//! The edits that follow from a package's new name: `old.Open()` has become `fresh.Open()`.

use codewake_contracts::analysis::ChangeKind;
use codewake_contracts::graph::NodeKind;
use codewake_engine::analysis::Edit;
use codewake_engine::facts::Facts;
use codewake_engine::graph::{Ix, Symbol, View};
use codewake_engine::language::Inquiry;
use itertools::Itertools;

use crate::syntax::{Decl, File, Packed};

/// A package's old and new name, as packed syntax spells them.
type Rename = (String, String);

/// The declarations whose syntax differs by the name of a renamed package alone.
pub fn requalified(inquiry: &Inquiry) -> Vec<Ix> {
    let Inquiry {
        comparison,
        files,
        edits,
        ..
    } = *inquiry;
    let spelled = |node| Packed::spelling(&comparison.latest(node).name);
    let renames: Vec<Rename> = (edits.iter())
        .filter(|edit| {
            edit.kind == ChangeKind::Renamed && comparison.kind(edit.node) == NodeKind::Package
        })
        .filter_map(|edit| Some((spelled(edit.from?), spelled(edit.node))))
        .sorted()
        .dedup()
        .collect();
    if renames.is_empty() {
        return Vec::new();
    }

    let file = |symbol: &Symbol| {
        let index = files.binary_search_by(|file| file.path.cmp(&symbol.path));
        files.get(index.ok()?)
    };
    let versions = |edit: &Edit| {
        let old = comparison.before(edit.from.unwrap_or(edit.node))?;
        let new = comparison.after(edit.node)?;
        let was = declaring(file(old)?.before.as_ref()?, old)?;
        Some((was, declaring(file(new)?.after.as_ref()?, new)?))
    };
    let adapted = edits.iter().filter(|edit| {
        matches!(edit.kind, ChangeKind::Signature | ChangeKind::Body)
            && versions(edit).is_some_and(|(old, new)| is_requalified(old, new, &renames))
    });
    adapted.map(|edit| edit.node).collect()
}

/// The top-level declaration that is or holds a symbol.
fn declaring<'a>(facts: &'a Facts, symbol: &Symbol) -> Option<&'a Decl> {
    let file: &File = facts.content()?;
    let end = file
        .decls
        .partition_point(|placed| placed.line <= symbol.start_line);
    let nearest = file.decls[..end]
        .chunk_by(|left, right| left.line == right.line)
        .next_back()?;
    let mut decls = nearest.iter().map(|placed| placed.decl.as_ref());
    decls.find(|decl| symbol.name.split('.').contains(&decl.name.as_str()))
}

fn is_requalified(old: &Decl, new: &Decl, renames: &[Rename]) -> bool {
    let renamed = |decl: &Decl| {
        let rename = |text: String, (old, new): &Rename| text.replace(old, new);
        renames.iter().fold(decl.packed().concat(), rename)
    };
    old.outline.nameless_hash == new.outline.nameless_hash
        && old.packed() != new.packed()
        && renamed(old) == renamed(new)
}
