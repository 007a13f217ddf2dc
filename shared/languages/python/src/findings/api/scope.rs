//! Which modules a change can show through, so that the rest need no comparing.

use std::collections::BTreeSet;

use codewake_engine::graph::{Ix, Relation, Symbol, Traits, View};
use codewake_engine::language::Inquiry;
use codewake_engine::link::Update;
use codewake_modular::File;
use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashSet;

use crate::facts::{Source, Unit, UnitKind, hash};
use crate::program::Program;
use crate::{ids, lookup};

/// The paths, in either program, of the modules whose names may stand for something else now.
pub fn modules_to_compare<'a>(
    before: &'a Program,
    after: &'a Program,
    update: &Update<Program>,
    inquiry: &Inquiry,
) -> BTreeSet<&'a str> {
    let paths = |program: &'a Program| program.files.iter().map(|file| file.path.as_str());
    if before.manifests.projects != after.manifests.projects {
        return paths(before).chain(paths(after)).collect();
    }

    let (mut modules, mut touched) = (BTreeSet::new(), Vec::new());
    for (old, new) in after.files.differences(&before.files) {
        let Some(path) = new.or(old).map(|file| file.path.as_str()) else {
            continue;
        };
        let reshaped = reshaped_units(old, new);
        if !reshaped.is_empty()
            || old.map(|it| it.module.hashes.header) != new.map(|it| it.module.hashes.header)
        {
            modules.insert(path);
        }
        let outermost = reshaped
            .into_iter()
            .filter_map(|id| id.split('.').next())
            .dedup();
        touched.extend(
            outermost.filter_map(|id| inquiry.comparison.find(&ids::declaration(path, id))),
        );
    }
    if modules.is_empty() {
        return modules;
    }

    // A class shows through its heirs, and all of those through whatever imports them.
    let view = inquiry.comparison;
    let mut questions = Vec::new();
    for class in heirs(view, touched) {
        let Some(file) = after.files.get(view.path(class)) else {
            continue;
        };
        let outermost = ids::local(view.id(class)).split('.').next();
        questions.push(lookup::unit(
            file.place,
            lookup::hash(outermost.unwrap_or_default()),
        ));
        modules.insert(&file.path);
    }
    let relinked = update.relinked.iter().filter_map(|it| after.files.get(it));
    modules.extend(relinked.map(|file| file.path.as_str()));

    let passes_on = |file: &File<Source>| {
        let lookups = update.links(&file.path).first().map(|it| &it.body_lookups);
        let asked = |question| lookups.is_some_and(|it| it.binary_search(question).is_ok());
        let body = file.module.units.first();
        questions.iter().any(asked) || body.is_some_and(|it| !it.unit.stars.is_empty())
    };
    let mut pending = Vec::from_iter(modules.iter().copied());
    let mut seen = FxHashSet::from_iter(modules.iter().copied());
    while let Some(path) = pending.pop() {
        for file in importers(view, path).filter_map(|it| after.files.get(it)) {
            if seen.insert(&file.path) && passes_on(file) {
                modules.insert(&file.path);
                pending.push(&file.path);
            }
        }
    }
    modules
}

/// The paths of those that are no tests.
fn importers<'v>(view: &'v impl View, path: &str) -> impl Iterator<Item = &'v str> {
    let file = view.find(&Symbol::file_id(path));
    let edges = file.into_iter().flat_map(|file| view.incoming(file));
    edges.filter_map(|(relation, from)| {
        let is_wanted = relation == Relation::Imports && !view.traits(from).contains(Traits::TEST);
        is_wanted.then(|| view.path(from))
    })
}

/// Some classes, and all that extend them.
pub fn heirs(view: &impl View, classes: impl IntoIterator<Item = Ix>) -> FxHashSet<Ix> {
    let mut found = FxHashSet::from_iter(classes);
    let mut pending = Vec::from_iter(found.iter().copied());
    while let Some(class) = pending.pop() {
        for (relation, heir) in view.incoming(class) {
            if relation == Relation::Extends && found.insert(heir) {
                pending.push(heir);
            }
        }
    }
    found
}

/// The ids of the units that came, went, or changed in more than a function's body.
fn reshaped_units<'a>(
    old: Option<&'a File<Source>>,
    new: Option<&'a File<Source>>,
) -> Vec<&'a str> {
    let units = |file: Option<&'a File<Source>>| {
        file.into_iter()
            .flat_map(|file| &file.module.units)
            .map(|it| &it.unit)
    };
    let is_alike = |file: Option<&'a File<Source>>| {
        file.map(|it| (it.module.hashes.body, &it.module.served, it.is_incomplete))
    };
    let pairs = units(old).merge_join_by(units(new), |old, new| old.id.cmp(&new.id));
    let reshaped = pairs.filter_map(|pair| match pair {
        EitherOrBoth::Both(was, is)
            if (was == is || surface(was) == surface(is))
                && (!was.id.is_empty() || is_alike(old) == is_alike(new)) =>
        {
            None
        }
        pair => Some(pair.reduce(|old, _| old).id.as_str()),
    });
    reshaped.collect()
}

/// A hash of all that importers can see of a unit.
fn surface(unit: &Unit) -> u64 {
    let hashes = unit.outline.hashes;
    let body = (unit.kind == UnitKind::Class).then_some(hashes.body);
    let variables = unit
        .variables
        .iter()
        .map(|it| (&it.id, it.outline.hashes.header, it.outline.hashes.body));
    let bindings = unit
        .bindings
        .iter()
        .map(|it| (unit.code.text(it.name), it.is_unreal));
    let decorators = unit.decorators().count();
    hash((
        unit.kind,
        hashes.header,
        body,
        decorators,
        variables.collect_vec(),
        bindings.collect_vec(),
    ))
}
