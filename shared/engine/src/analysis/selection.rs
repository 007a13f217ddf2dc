//! Which tests can run a symbol, and which symbols no test can run.

use codewake_contracts::graph::NodeKind;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::go::{self, TestRun};
use super::impact::is_use;
use super::packages::{Directories, Packages};
use super::walk::{self, Visited};
use crate::graph::{Ix, Relation, Symbol, Traits, View};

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
    let Selection { mut tests, runs } =
        select(&Packages::new(view), &symbols, Directories::default());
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
    let (mut tests, mut initializers) = (Vec::new(), Vec::new());

    while let Some(node) = pending.pop() {
        let traits = view.traits(node);
        if traits.contains(Traits::TEST_ENTRY) {
            tests.push(node);
        } else if traits.contains(Traits::INITIALIZER) {
            initializers.push(node);
        }
        runners(view, node, |runner| {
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

/// Those of `symbols` that no test reaches.
pub(super) fn untested<V: View>(packages: &Packages<V>, symbols: &[Ix]) -> Vec<Ix> {
    let view = packages.view();
    let by_directory = symbols
        .iter()
        .copied()
        .into_group_map_by(|&node| walk::directory(view, node));

    let mut untested = Vec::new();
    for (directory, symbols) in by_directory {
        let mut linked = packages.linking([directory]);
        linked.retain(|directory| packages.has_tests(directory));

        let mut probe = Probe {
            packages,
            linked,
            known: FxHashMap::default(),
        };
        untested.extend(
            symbols
                .into_iter()
                .filter(|&symbol| !probe.is_tested(symbol)),
        );
    }
    untested
}

/// Searches for any one test of a directory's symbols, and remembers what it learns on the way.
struct Probe<'p, 'a, V> {
    packages: &'p Packages<'a, V>,
    /// The directories with tests that are built with the one in question.
    linked: Directories<'a>,
    known: FxHashMap<Ix, bool>,
}

impl<V: View> Probe<'_, '_, V> {
    fn is_tested(&mut self, symbol: Ix) -> bool {
        if self.linked.is_empty() {
            return false;
        }

        let mut seen = FxHashSet::from_iter([symbol]);
        // Each node, with the place in this queue of the one that led to it.
        let mut queue = vec![(symbol, None)];
        let mut place = 0;
        while let Some(&(node, _)) = queue.get(place) {
            let known = self.known.get(&node).copied();
            if known.unwrap_or_else(|| self.starts_a_test(node)) {
                let path = std::iter::successors(Some(place), |&step: &usize| queue[step].1);
                self.known.extend(path.map(|step| (queue[step].0, true)));
                return true;
            }
            if known.is_none() {
                runners(self.packages.view(), node, |runner| {
                    if seen.insert(runner) {
                        queue.push((runner, Some(place)));
                    }
                });
            }
            place += 1;
        }

        self.known
            .extend(seen.into_iter().map(|node| (node, false)));
        false
    }

    fn starts_a_test(&self, node: Ix) -> bool {
        let view = self.packages.view();
        let traits = view.traits(node);
        if !traits.intersects(Traits::TEST_ENTRY | Traits::INITIALIZER) {
            return false;
        }
        self.linked.contains(walk::directory(view, node))
            || !self
                .packages
                .linking_nodes([node])
                .is_disjoint(&self.linked)
    }
}

/// Finds each declaration that, by running, can make `node` run or be used.
fn runners(view: &impl View, node: Ix, mut found: impl FnMut(Ix)) {
    let kind = view.kind(node);
    let mut answers_outside_code = false;

    for (relation, from) in view.incoming(node) {
        match relation {
            Relation::Dispatch if view.kind(from) == NodeKind::External => {
                answers_outside_code = true
            }
            Relation::Dispatch | Relation::MayCall => found(from),
            // A method needs a value of its type to exist, so it is never the first to make one.
            _ if kind.is_type() && is_method_of(view, from, node) => {}
            _ if is_use(relation) => found(from),
            _ => {}
        }
    }
    if kind != NodeKind::Method || view.traits(node).contains(Traits::ABSTRACT) {
        return;
    }

    let name = view.name(node).rsplit('.').next().unwrap_or_default();
    if let Some(placeholder) = view.find(&Symbol::placeholder_id(name)) {
        walk::related(view.incoming(placeholder), Relation::Unresolved).for_each(&mut found);
    }

    // Outside code calls a method only on a value that it was given, and whoever made that value
    // named the type.
    if let Some(owner) = walk::owner(view, node)
        && (answers_outside_code || go::may_be_called_back(view, node, owner))
    {
        found(owner);
    }
}

fn is_method_of(view: &impl View, node: Ix, owner: Ix) -> bool {
    view.kind(node) == NodeKind::Method
        && !view.traits(node).contains(Traits::ABSTRACT)
        && walk::owner(view, node) == Some(owner)
}
