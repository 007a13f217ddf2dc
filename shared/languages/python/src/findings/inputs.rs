//! Changed files that can alter a test's outcome along no edge of the graph.

use std::collections::BTreeSet;

use codewake_contracts::analysis::WideningCause;
use codewake_contracts::graph::NodeKind;
use codewake_contracts::is_markdown;
use codewake_engine::graph::{Relation, Traits, View};
use codewake_engine::language::{Findings, Inquiry, Role};
use codewake_engine::{FileChange, path};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::facts::{Op, Source};
use crate::program::Program;
use crate::{NAME, roles, standard};

const NATIVE_EXTENSIONS: [&str; 10] = [
    "pyx", "pxd", "pxi", "c", "cc", "cpp", "h", "hpp", "rs", "f90",
];

/// The files whose tests must all run, and why. `unloadable` are those that now fail as they load.
pub fn widen(
    before: &Program,
    after: &Program,
    inquiry: &Inquiry,
    unloadable: &[&str],
) -> Findings {
    let mut findings = Findings::default();
    // All that lies below these, and whatever imports the files.
    let (mut directories, mut files) = (FxHashSet::default(), unloadable.to_vec());

    for change in inquiry.files {
        let claim = change.claim().filter(|claim| claim.language == NAME);
        let is_manifest = after.manifests.by_path.contains_key(&change.path);
        let cause = match claim {
            Some(claim) if claim.role.is_code() && !is_manifest => {
                let Some(cause) = source_cause(before, after, change) else {
                    continue;
                };
                files.push(&change.path);
                cause
            }
            _ => {
                let reach = match claim {
                    Some(_) => project_around(after, &change.path)
                        .map(|project| (WideningCause::Dependency, project)),
                    None => readers(after, change),
                };
                let Some((cause, directory)) = reach else {
                    continue;
                };
                directories.insert(directory);
                cause
            }
        };
        findings.widened.push((cause, change.path.clone()));
    }

    files.extend(no_longer_run(inquiry));
    if !directories.is_empty() {
        let is_below =
            |file: &&str| path::ancestors(path::directory(file)).any(|it| directories.contains(it));
        files.extend(
            after
                .files
                .iter()
                .map(|file| file.path.as_str())
                .filter(is_below),
        );
    }
    let graph = inquiry.engine.files();
    let files = files
        .into_iter()
        .filter_map(|file| Some(graph.get_key_value(file)?.0.as_str()));
    findings.whole_units = inquiry
        .units
        .linking(files)
        .into_iter()
        .map(SmolStr::new)
        .collect();
    findings
}

/// The files with a declaration that no longer runs at import, or is no longer in a registry. The
/// edges that would lead to its tests are gone.
fn no_longer_run<'a>(inquiry: &Inquiry<'a>) -> impl Iterator<Item = &'a str> {
    let view = inquiry.comparison;
    inquiry
        .edits
        .iter()
        .filter(|edit| edit.rewritten)
        .filter_map(|edit| {
            let (old, new) = view.before(edit.node).zip(view.after(edit.node))?;
            let is_registry = |(relation, from)| {
                relation == Relation::MayCall
                    && matches!(view.kind(from), NodeKind::Var | NodeKind::Const)
            };
            let is_lost = (old.traits - new.traits).contains(Traits::INITIALIZER)
                || view.severed_into(edit.node).any(is_registry);
            (is_lost && new.language == NAME.id).then_some(new.path.as_str())
        })
}

/// Why a module's change may matter beyond its declarations.
fn source_cause(before: &Program, after: &Program, change: &FileChange) -> Option<WideningCause> {
    if change.is_unknown() {
        return Some(WideningCause::FailedParse);
    }
    let (old, new) = (
        before.files.get(&change.path)?,
        after.files.get(&change.path)?,
    );
    let differ = old.module.hashes.header != new.module.hashes.header
        && imported_for_effect(&old.module) != imported_for_effect(&new.module);
    differ.then_some(WideningCause::BuildSetup)
}

/// The modules that a file imports whole and never names, which it does only to run them.
fn imported_for_effect(source: &Source) -> BTreeSet<&str> {
    let Some(body) = source.units.first().map(|placed| &placed.unit) else {
        return BTreeSet::new();
    };
    let mut used = FxHashSet::default();
    for code in source.units.iter().map(|placed| &placed.unit.code) {
        let uses = code
            .ids()
            .filter(|&id| matches!(code.op(id), Op::Global | Op::Load));
        used.extend(uses.map(|id| code.name(id)));
    }

    let code = &body.code;
    let unused = body
        .bindings
        .iter()
        .filter(|it| !it.is_unreal && !used.contains(code.text(it.name)));
    let modules = unused.filter_map(|binding| match code.read(binding.value) {
        (Op::Import | Op::Package, dotted, _) => Some(dotted),
        (Op::ImportFrom { .. }, name, &[from]) if code.name(from).ends_with('.') => Some(name),
        _ => None,
    });
    modules.filter(|dotted| !standard::has(dotted)).collect()
}

/// The directory to which a manifest, a lock file or a list of requirements applies.
fn project_around<'p>(program: &Program, file: &'p str) -> Option<&'p str> {
    let mut directories = path::ancestors(path::directory(file));
    let is_for_docs = file
        .split(['/', '-', '_', '.'])
        .any(|word| matches!(word, "doc" | "docs"));
    let project = directories.find(|directory| program.manifests.has_project(directory));
    project.filter(|project| !is_for_docs && program.files.has_directory(project))
}

/// The directory whose code may open or load a file that is no Python.
fn readers<'p>(program: &Program, change: &'p FileChange) -> Option<(WideningCause, &'p str)> {
    let file = change.path.as_str();
    let is_native = NATIVE_EXTENSIONS.contains(&file.rsplit('.').next().unwrap_or_default());
    let is_other_code = change.claim().is_some_and(|claim| claim.role != Role::Test) && !is_native;
    let holders = || path::ancestors(path::directory(file)).filter(|it| !it.is_empty());

    // Tests share data across their directories, so the outermost has it.
    let tests =
        holders().filter(|it| roles::is_test_directory(it) && program.files.has_directory(it));
    if let Some(tests) = tests
        .last()
        .filter(|_| path::file_name(file) != "README.md")
    {
        return Some((WideningCause::TestData, tests));
    }
    let package = holders().find(|directory| program.is_package(directory));
    match package {
        Some(package) if is_native => Some((WideningCause::NativeCode, package)),
        Some(package) if !is_markdown(file) && !is_other_code => {
            Some((WideningCause::EmbeddedFile, package))
        }
        _ => None,
    }
}
