//! Which tests can run a symbol.

use codewake_contracts::graph::NodeKind;
use itertools::Itertools;

use super::go::TestRun;
use super::packages::{Directories, Packages};
use super::runners::Runners;
use super::walk::{self, Visited};
use crate::graph::{Ix, Traits, View};

/// The tests that can reach some symbols.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestSelection {
    /// In order of id.
    pub tests: Vec<Ix>,
    /// The conservative list of directories to run; the root is `.`.
    pub packages: Vec<String>,
    /// Shell lines that run `tests` from the root of the repository.
    pub commands: Vec<String>,
}

pub fn select_tests(view: &impl View, symbols: &[Ix]) -> TestSelection {
    let symbols = walk::declarations(view, symbols);
    let packages = view
        .nodes()
        .filter(|&node| view.kind(node) == NodeKind::Package);
    let Selection { mut tests, runs } = select(
        &Packages::new(view, packages),
        &symbols,
        Directories::default(),
    );
    tests.sort_by_cached_key(|&test| view.id(test));

    let named = tests
        .iter()
        .map(|&test| (walk::directory(view, test), view.name(test)));
    TestSelection {
        packages: TestRun::directories(&runs),
        commands: TestRun::commands(&runs, named),
        tests,
    }
}

#[derive(Default)]
pub(super) struct Selection {
    /// In no order.
    pub tests: Vec<Ix>,
    /// In order of directory.
    pub runs: Vec<TestRun>,
}

/// The tests that can reach `symbols`, and all of those in the directories `whole`.
pub(super) fn select<'a, V: View>(
    packages: &Packages<'a, V>,
    symbols: &[Ix],
    mut whole: Directories<'a>,
) -> Selection {
    let view = packages.view();
    let mut visited = Visited::new(view);
    let mut pending: Vec<Ix> = symbols
        .iter()
        .copied()
        .filter(|&node| visited.insert(node))
        .collect();
    let mut runners = Runners::new(view);
    let (mut tests, mut initializers) = (Vec::new(), Vec::new());

    while let Some(node) = pending.pop() {
        let traits = view.traits(node);
        if traits.contains(Traits::TEST_ENTRY) {
            tests.push(node);
        } else if traits.contains(Traits::INITIALIZER) {
            initializers.push(node);
        }
        runners.of(node, |runner| {
            if visited.insert(runner) {
                pending.push(runner);
            }
        });
    }

    // An interface leads to callers everywhere, but a test can run only code that it is built with.
    let linked = packages.linking_nodes(symbols.iter().copied());
    whole.extend(packages.linking_nodes(initializers).intersection(&linked));
    tests.retain(|&test| {
        let directory = walk::directory(view, test);
        let is_removed = view.find(view.id(test)).is_none();
        linked.contains(directory) && !whole.contains(directory) && !is_removed
    });

    // Reflection and templates leave no edge, so a symbol's own package is always worth running.
    let mut directories: Directories = symbols
        .iter()
        .chain(&tests)
        .map(|&node| walk::directory(view, node))
        .collect();
    directories.extend(&whole);
    tests.extend(whole.iter().flat_map(|directory| packages.tests(directory)));

    let runs = directories
        .into_iter()
        .filter(|directory| packages.has_tests(directory))
        .sorted_unstable()
        .map(|directory| TestRun::new(packages, directory, whole.contains(directory)));
    Selection {
        tests,
        runs: runs.collect(),
    }
}
