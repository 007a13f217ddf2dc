//! The repository by directory, which is the unit that tests are built and run in.

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk;
use crate::graph::{Ix, Relation, Traits, View};
use crate::path;

pub(super) type Directories<'a> = FxHashSet<&'a str>;

pub(super) struct Packages<'a, V> {
    view: &'a V,
    by_directory: FxHashMap<&'a str, Vec<Ix>>,
}

impl<'a, V: View> Packages<'a, V> {
    /// `packages` are all of the graph's package nodes.
    pub fn new(view: &'a V, packages: impl Iterator<Item = Ix>) -> Self {
        let mut by_directory: FxHashMap<&str, Vec<Ix>> = FxHashMap::default();
        for package in packages {
            by_directory
                .entry(view.path(package))
                .or_default()
                .push(package);
        }
        Self { view, by_directory }
    }

    pub fn view(&self) -> &'a V {
        self.view
    }

    pub fn directories(&self) -> impl Iterator<Item = &'a str> {
        self.by_directory.keys().copied()
    }

    /// The nearest directory at or above `start` that holds a package.
    pub fn nearest(&self, start: &str) -> Option<&'a str> {
        path::ancestors(start)
            .find_map(|directory| Some(*self.by_directory.get_key_value(directory)?.0))
    }

    pub fn files(&self, directory: &str) -> impl Iterator<Item = Ix> {
        self.packages(directory)
            .flat_map(|package| walk::children(self.view, package))
    }

    pub fn has_tests(&self, directory: &str) -> bool {
        self.test_files(directory).next().is_some()
    }

    pub fn tests(&self, directory: &str) -> impl Iterator<Item = Ix> {
        let declarations = self
            .test_files(directory)
            .flat_map(|file| walk::children(self.view, file));
        declarations.filter(|&node| self.view.traits(node).contains(Traits::TEST_ENTRY))
    }

    /// The directories whose tests are built with the code of any of `start`, those included.
    pub fn linking(&self, start: impl IntoIterator<Item = &'a str>) -> Directories<'a> {
        let mut linked: Directories = start.into_iter().collect();
        let mut pending: Vec<&str> = linked.iter().copied().collect();
        let mut by_tests = Directories::default();

        while let Some(directory) = pending.pop() {
            let edges = self
                .packages(directory)
                .flat_map(|package| self.view.incoming(package));
            for file in walk::related(edges, Relation::Imports) {
                let importer = walk::directory(self.view, file);
                if self.view.traits(file).contains(Traits::TEST) {
                    by_tests.insert(importer);
                } else if linked.insert(importer) {
                    pending.push(importer);
                }
            }
        }
        linked.extend(by_tests);
        linked
    }

    /// The directories whose tests are built with any of `nodes`. Nobody imports a test file.
    pub fn linking_nodes(&self, nodes: impl IntoIterator<Item = Ix>) -> Directories<'a> {
        let (in_tests, importable): (Vec<Ix>, Vec<Ix>) = nodes
            .into_iter()
            .partition(|&node| self.view.traits(node).contains(Traits::TEST));
        let directory = |node| walk::directory(self.view, node);

        let mut linked = self.linking(importable.into_iter().map(directory));
        linked.extend(in_tests.into_iter().map(directory));
        linked
    }

    pub fn packages(&self, directory: &str) -> impl Iterator<Item = Ix> {
        self.by_directory
            .get(directory)
            .into_iter()
            .flatten()
            .copied()
    }

    fn test_files(&self, directory: &str) -> impl Iterator<Item = Ix> {
        self.files(directory)
            .filter(|&file| self.view.traits(file).contains(Traits::TEST))
    }
}
