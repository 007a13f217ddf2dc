//! Before and after, for a struct or an interface whose first line says nothing of what changed.

use std::iter;

use codewake_contracts::analysis::ChangeKind;
use codewake_engine::graph::{Ix, Symbol};
use codewake_engine::language::{Inquiry, Shapes};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use smol_str::{SmolStr, format_smolstr};

use crate::lookup::NameHash;
use crate::program::Program;

/// More members than this are left to the list of changes.
const MAX_SHOWN: usize = 6;

pub fn compare(before: &Program, after: &Program, inquiry: &Inquiry) -> Vec<(Ix, Shapes)> {
    let comparison = inquiry.comparison;
    let reshaped = inquiry
        .edits
        .iter()
        .filter(|edit| edit.kind == ChangeKind::Signature);

    let shapes = reshaped.filter_map(|edit| {
        let old = comparison.before(edit.from.unwrap_or(edit.node))?;
        let new = comparison.after(edit.node)?;
        if !new.kind.is_type() || old.signature != new.signature {
            return None;
        }
        let (was, is) = (members(before, old)?, members(after, new)?);
        let (old, new) = (shape(old, &was, &is), shape(new, &is, &was));
        (was != is).then_some((edit.node, Shapes { old, new }))
    });
    shapes.collect()
}

fn members<'a>(program: &'a Program, ty: &Symbol) -> Option<Vec<&'a str>> {
    let mut namesakes = program
        .directory(ty.directory())?
        .named(NameHash::new("", &ty.name));
    let members = &namesakes.find(|it| it.file.path == ty.path)?.decl().members;
    Some(
        members
            .iter()
            .map(|it| it.outline.signature.as_str())
            .dedup()
            .collect(),
    )
}

/// `type T struct { …; Port int }`: the members that the other side lacks, or has in another place.
fn shape(ty: &Symbol, ours: &[&str], theirs: &[&str]) -> SmolStr {
    let kept: FxHashSet<&str> = theirs.iter().copied().collect();
    let is_reordered = ours.len() == theirs.len() && ours.iter().all(|it| kept.contains(it));
    let mut budget = 0..MAX_SHOWN;

    let others = theirs.iter().map(Some).chain(iter::repeat(None));
    let parts = iter::zip(ours, others).map(|(member, other)| {
        let differs = !kept.contains(member) || is_reordered && Some(member) != other;
        differs
            .then(|| budget.next())
            .flatten()
            .map_or("…", |_| *member)
    });
    match parts.dedup().join("; ") {
        body if body.is_empty() => format_smolstr!("{} {{}}", ty.signature),
        body => format_smolstr!("{} {{ {body} }}", ty.signature),
    }
}
