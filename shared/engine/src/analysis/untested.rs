//! Which symbols no test can run.

use std::iter;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::packages::{Directories, Packages};
use super::runners::Runners;
use super::walk;
use crate::graph::{Ix, Traits, View};

/// In no order.
pub(super) fn among<V: View>(packages: &Packages<V>, symbols: &[Ix]) -> Vec<Ix> {
    let view = packages.view();
    let by_directory = symbols
        .iter()
        .copied()
        .into_group_map_by(|&node| walk::directory(view, node));

    let (mut untested, mut runners) = (Vec::new(), Runners::new(view));
    for (directory, symbols) in by_directory {
        let mut linked = packages.linking([directory]);
        linked.retain(|directory| packages.has_tests(directory));

        let mut probe = Probe {
            packages,
            linked,
            runners: &mut runners,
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
    runners: &'p mut Runners<'a, V>,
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
                let path = iter::successors(Some(place), |&step: &usize| queue[step].1);
                self.known.extend(path.map(|step| (queue[step].0, true)));
                return true;
            }
            if known.is_none() {
                self.runners.of(node, |runner| {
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
