//! Compares what the published packages export before and after a change, by the rules of semver-ts.org.

mod assignable;
mod declarations;
mod deferred;
mod entries;
mod exports;
mod functions;
mod judge;
mod members;
mod objects;
mod packages;
mod reach;
mod rules;
mod ruling;
mod signature;
mod spelling;

use bumpalo::Bump;
use codewake_contracts::analysis::Unjudged;
use codewake_engine::facts::Facts;
use codewake_engine::language::{Findings, Inquiry};
use codewake_engine::link::Update;
use codewake_engine::path;
use itertools::Itertools;
use judge::Judge;
use packages::Packages;
use reach::Reach;
use ruling::Report;

use crate::check::Checker;
use crate::paths;
use crate::program::Program;

const MANIFESTS: [&str; 3] = ["package.json", "tsconfig.json", "jsconfig.json"];

pub fn compare(
    program: &Program,
    update: &Update<Program>,
    inquiry: &Inquiry,
    findings: &mut Findings,
) {
    let before = update.before;
    let is_rearranged = !program.layout.resolves_like(&before.layout);
    let mut sources = (inquiry.files.iter().map(|it| it.path.as_str()))
        .filter(|it| paths::claim(it).is_some() && !paths::is_test(it));
    let unplaced = sources.clone().filter_map(|it| unplaced(it, inquiry));
    findings.unjudged.extend(unplaced);

    let has_sources = sources.next().is_some();
    let Some(any) = before.any_module().filter(|_| has_sources) else {
        return;
    };
    if update.changed.is_empty() && !is_rearranged {
        return;
    }

    let (arena, mut reach) = (Bump::new(), Reach::new(program, update, inquiry));
    if reach.is_empty() {
        return;
    }

    let mut checker = Checker::new(&arena, any);
    let mut packages = Packages {
        before,
        after: program,
        inquiry,
        findings,
        report: Report::default(),
    };
    let concerned = before.layout.published().filter(|package| {
        let is_inside = |file: &str| path::below(file, package.directory).is_some();
        !reach.keeps_exports || reach.files().any(is_inside)
    });
    let concerned = Vec::from_iter(concerned.map(|it| (it, entries::of(before, it))));

    let modules = concerned.iter().flat_map(|(_, entries)| entries);
    let modules = modules.filter_map(|it| it.module.filter(|&it| reach.concerns(it)));
    let named = modules
        .flat_map(|it| exports::named(&mut checker, it))
        .collect();
    reach.spread(program, named);

    let kept = concerned.iter();
    let kept = kept.flat_map(|(old, entries)| packages.compare(&reach, *old, entries));
    let kept = kept.collect_vec();
    // One judge for all, since a package may pass on the exports of another.
    let mut judge = Judge::new(&mut checker, &reach, &mut packages.report);
    for entry in kept {
        if reach.concerns(entry.new) || entry.old.path() != entry.new.path() {
            judge.entry_point(&entry.import_path, entry.old, entry.new);
        }
    }

    if is_rearranged {
        packages.note_new();
    }
    packages.finish();
}

/// Without its manifests, there is no telling what a file is to importers.
fn unplaced(file: &str, inquiry: &Inquiry) -> Option<Unjudged> {
    let directories = path::ancestors(path::directory(file));
    let manifests = directories.flat_map(|it| MANIFESTS.map(|name| path::join(it, name)));
    let is_broken = |it: &String| inquiry.engine.facts(it).is_some_and(Facts::is_incomplete);
    let broken = manifests.flatten().find(is_broken)?;

    let is_source = !paths::split(file).1.is_empty() && !paths::is_illustration(file);
    is_source.then(|| Unjudged {
        file: file.to_owned(),
        reason: format!("{broken} does not parse."),
    })
}
