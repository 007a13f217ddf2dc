//! Finds the code that still uses what a change removed or reshaped.
//!
//! The checker is partial, so a fault counts only if the change accounts for it.

mod audit;
mod causes;

use std::collections::{BTreeMap, BTreeSet};

use audit::Audit;
use bumpalo::Bump;
use causes::Causes;
use codewake_contracts::analysis::BrokenUse;
use codewake_engine::language::Inquiry;
use codewake_engine::link::Update;

use crate::check::Checker;
use crate::program::Program;

pub fn uses(program: &Program, update: &Update<Program>, inquiry: &Inquiry) -> Vec<BrokenUse> {
    let Some(any) = program.any_module().filter(|_| !update.changed.is_empty()) else {
        return Vec::new();
    };
    let arena = Bump::new();
    let mut checker = Checker::new(&arena, any);
    let causes = Causes::new(&mut checker, program, update.before, inquiry);
    if causes.is_empty() {
        return Vec::new();
    }

    let mut audit = Audit {
        checker: &mut checker,
        causes: &causes,
        before: update.before,
    };
    let mut found = Vec::new();
    for (path, positions) in suspects(program, update, inquiry, &causes) {
        let Some(module) = program.module(path) else {
            continue;
        };
        let mut faults = audit.faults(module, positions);
        faults.retain(|it| !module.source().excused_lines.contains(&it.line));

        if let Some(old) = update.before.module(path).filter(|_| !faults.is_empty()) {
            let known = audit.faults(old, 0..old.source().units.len());
            faults.retain(|it| {
                !(known.iter()).any(|old| (&old.symbol, &old.reason) == (&it.symbol, &it.reason))
            });
        }
        found.extend(faults);
    }
    found
}

/// By file, the units that looked up something which changed, and those that may name what is gone
/// without a lookup: an import that nothing uses, or a property of a literal.
fn suspects<'a>(
    program: &'a Program,
    update: &Update<'a, Program>,
    inquiry: &Inquiry<'a>,
    causes: &Causes<'a>,
) -> BTreeMap<&'a str, BTreeSet<usize>> {
    let mut suspects = BTreeMap::<_, BTreeSet<_>>::new();
    for (unit, links) in update.relinked_units() {
        if (links.body_lookups.iter()).any(|it| update.changed.contains(it)) {
            suspects.entry(unit.path).or_default().insert(unit.position);
        }
    }
    for path in inquiry.units.linking(causes.narrowed.iter().copied()) {
        if !update.links(path).is_empty() {
            suspects.entry(path).or_default().insert(0);
        }
    }

    let (names, files): (BTreeSet<_>, Vec<_>) = causes.lost_members.iter().copied().unzip();
    for module in (inquiry.units.linking(files).into_iter()).filter_map(|it| program.module(it)) {
        for (position, placed) in module.source().units.iter().enumerate() {
            if names.iter().any(|name| placed.unit.tree.may_hold(name)) {
                suspects.entry(module.path()).or_default().insert(position);
            }
        }
    }
    suspects
}
