//! Which tests can run a symbol.

use codewake_contracts::analysis::TaggedCommand;
use codewake_contracts::graph::NodeKind;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::runners::Runners;
use super::test_run::TestRun;
use super::units::{UnitSet, Units};
use super::unseen::Unseen;
use super::walk::{self, Visited};
use crate::graph::{Ix, Traits, View};
use crate::language::Languages;

/// The tests that can reach some symbols.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestSelection {
    /// In order of id.
    pub tests: Vec<Ix>,
    /// The conservative list of directories to run; the root is `.`.
    pub packages: Vec<String>,
    /// Shell lines that run `tests` from the root of the repository.
    pub commands: Vec<String>,
    pub tagged_commands: Vec<TaggedCommand>,
}

pub fn select_tests(languages: Languages, view: &impl View, symbols: &[Ix]) -> TestSelection {
    let symbols = walk::declarations(view, symbols);
    let packages = view
        .nodes()
        .filter(|&node| view.kind(node) == NodeKind::Package);
    let Selection { mut tests, runs } = select(
        languages,
        &Units::new(view, packages),
        &symbols,
        &Besides::default(),
    );
    tests.sort_by_cached_key(|&test| view.id(test));

    let named = tests.iter().map(|&test| (view.path(test), view.name(test)));
    let commands = TestRun::commands(&runs, named);
    TestSelection {
        packages: TestRun::directories(&runs),
        commands: commands.plain,
        tagged_commands: commands.tagged,
        tests,
    }
}

#[derive(Default)]
pub(super) struct Selection {
    /// In no order.
    pub tests: Vec<Ix>,
    /// In order of unit.
    pub runs: Vec<TestRun>,
}

/// What calls for tests along no edge of the graph.
#[derive(Default)]
pub(super) struct Besides<'a> {
    /// The units whose tests all run.
    pub whole: UnitSet<'a>,
    /// The files that no longer compile. Their units are built even if they have no tests.
    pub broken: Vec<Ix>,
    pub unseen: Unseen<'a>,
}

/// The tests that can reach `symbols`, and those that are called for besides.
pub(super) fn select<'a, V: View>(
    languages: Languages,
    units: &Units<'a, V>,
    symbols: &[Ix],
    besides: &Besides<'a>,
) -> Selection {
    let view = units.view();
    let broken =
        (besides.broken.iter().copied()).into_group_map_by(|&file| walk::namespace(view, file));
    let mut whole = besides.whole.clone();

    // An interface leads to callers everywhere, but a test can run only code that it is built with.
    let mut linked = units.linking_nodes(symbols.iter().copied());
    let outside = (besides.unseen).runners_of(units, &(&linked | &whole));
    linked.extend(units.linking_nodes(outside.iter().copied()));

    let mut visited = Visited::new(view);
    let mut pending: Vec<Ix> = (symbols.iter().copied().chain(outside))
        .filter(|&node| visited.insert(node))
        .collect();
    let mut runners = Runners::new(view, &besides.unseen);
    let (mut tests, mut initializers) = (Vec::new(), Vec::new());

    while let Some(node) = pending.pop() {
        let traits = view.traits(node);
        if traits.contains(Traits::TEST_ENTRY) {
            tests.push(node);
        }
        if traits.contains(Traits::INITIALIZER) {
            initializers.push(node);
        }
        runners.of(node, |runner| {
            if visited.insert(runner) {
                pending.push(runner);
            }
        });
    }

    whole.extend(units.linking_nodes(initializers).intersection(&linked));
    let mut selected = UnitSet::default();
    let mut runnable = Vec::with_capacity(tests.len());
    for test in tests {
        let unit = walk::namespace(view, test);
        if linked.contains(unit) && !whole.contains(unit) && !view.is_removed(test) {
            runnable.push(test);
            selected.insert(unit);
        }
    }

    // Any one test shows that its unit does not compile.
    whole.extend(broken.keys().filter(|unit| !selected.contains(*unit)));

    // Reflection and templates leave no edge, so a symbol's own unit is always worth running.
    let mut worth_running = selected;
    worth_running.extend(symbols.iter().map(|&node| walk::namespace(view, node)));
    worth_running.extend(&whole);
    runnable.extend(whole.iter().flat_map(|unit| units.tests(unit)));

    let runs = worth_running
        .into_iter()
        .filter(|unit| units.has_tests(unit) || broken.contains_key(unit))
        .sorted_unstable()
        .flat_map(|unit| {
            let to_build = broken.get(unit).into_iter().flatten().copied();
            let files = units
                .test_files(unit)
                .chain(to_build)
                .unique_with_hasher(FxBuildHasher);
            TestRun::of_files(languages, view, files, whole.contains(unit))
        });
    Selection {
        tests: runnable,
        runs: runs.collect(),
    }
}
