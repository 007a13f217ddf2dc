//! The source files and manifests of one tree, and which file a specifier names.

mod aliases;
mod exposure;
mod layout;
mod places;
mod runner;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use codewake_engine::FileChange;
use codewake_engine::graph::Traits;
use codewake_engine::link::{Lookup, Plan};
use codewake_engine::path;
use codewake_modular::{File, Files};
use itertools::Itertools;
pub use layout::{Layout, Published};
pub use places::{is_relative, package_name};
pub use runner::{has_tests, runner_of};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::facts::Source;
use crate::{lookup, paths};

pub type SourceFile = File<Source>;

/// Cheap to clone.
#[derive(Clone, Default)]
pub struct Program {
    pub files: Files<Source>,
    pub layout: Arc<Layout>,
    /// For each name, the files that declare it globally or for another module.
    ambient: Arc<BTreeMap<SmolStr, BTreeSet<SmolStr>>>,
    /// The source files that name setup files.
    runner_configs: Arc<BTreeSet<SmolStr>>,
}

/// What the manifests add to a file's node.
#[derive(PartialEq)]
pub struct Description {
    pub package: SmolStr,
    /// It runs the file's tests.
    pub command: SmolStr,
    pub traits: Traits,
}

impl Program {
    pub fn change(&mut self, changes: &[FileChange]) {
        let (sources, manifests): (Vec<_>, Vec<_>) = changes.iter().partition(|it| it.is_code());
        for FileChange { path, after, .. } in sources {
            self.index(path, false);
            self.files.set(path, after.as_ref());
            if after
                .as_ref()
                .is_some_and(|it| it.marks() == Source::GLOBAL)
            {
                self.index(path, true);
            }
        }
        if !manifests.is_empty() {
            self.layout = Arc::new(self.layout.with(&manifests));
        }
    }

    fn index(&mut self, path: &SmolStr, is_present: bool) {
        let Some(file) = self.files.get(path) else {
            return;
        };
        let set = |files: &mut BTreeSet<SmolStr>| match is_present {
            true => files.insert(path.clone()),
            false => files.remove(path),
        };

        for (name, _) in file.module.ambient_names() {
            let ambient = Arc::make_mut(&mut self.ambient);
            set(ambient.entry(name.clone()).or_default());
            if ambient[name].is_empty() {
                ambient.remove(name);
            }
        }
        if !file.module.setup_files.is_empty() {
            set(Arc::make_mut(&mut self.runner_configs));
        }
    }

    pub fn compare_with(&self, before: &Self, plan: &mut Plan) {
        self.files.compare(&before.files, plan);
        if self.layout.is_like(&before.layout) || !before.files.has_directory("") {
            return;
        }

        plan.invalidate(lookup::setup());
        if !self.layout.boundaries().eq(before.layout.boundaries()) {
            plan.invalidate(lookup::boundaries());
        }
        let mut compared = FxHashSet::default();
        for file in self.files.iter() {
            if self.describe(file) != before.describe(file) {
                plan.refresh(&file.path);
            }
            for specifier in &file.module.specifiers {
                if !compared.insert((path::directory(&file.path), specifier)) {
                    continue;
                }
                let places = |program: &Self| program.layout.places(&file.path, specifier);
                if places(self) != places(before) {
                    plan.invalidate(lookup::specifier(file, specifier));
                }
            }
        }
    }

    pub fn describe(&self, file: &SourceFile) -> Description {
        let package = self.layout.package_of(&file.path);
        Description {
            package: package.map(|(_, it)| it.name.clone()).unwrap_or_default(),
            command: runner::command(&self.layout, file),
            traits: exposure::traits(&self.layout, file)
                | Traits::TEST_ENTRY.only_if(runner::is_one_test(file)),
        }
    }

    /// The files that declare a name globally or for another module, in order of path.
    pub fn ambient(&self, name: &str) -> impl Iterator<Item = &SourceFile> {
        let files = self.ambient.get(name).into_iter().flatten();
        files.filter_map(|path| self.files.get(path))
    }

    pub fn resolve(
        &self,
        from: &SourceFile,
        specifier: &str,
        mut ask: impl FnMut(Lookup),
    ) -> Option<&SourceFile> {
        ask(lookup::specifier(from, specifier));
        let wants_declarations = paths::is_declarations(&from.path);
        let places = self.layout.places(&from.path, specifier);
        let found =
            (places.iter()).find_map(|place| self.find(place, wants_declarations, &mut ask))?;
        if wants_declarations || !paths::is_declarations(&found.path) {
            return Some(found);
        }
        // What runs is the JavaScript beside the declarations.
        self.find(paths::split(&found.path).0, false, ask)
    }

    /// The source file that a path names: `x.js` may be `x.ts`, and `x` may be `x/index.ts`.
    pub fn find(
        &self,
        place: &str,
        wants_declarations: bool,
        mut ask: impl FnMut(Lookup),
    ) -> Option<&SourceFile> {
        let (stem, written) = paths::split(place);
        ask(lookup::stem(stem));
        if matches!(written, ".vue" | ".svelte") {
            ask(lookup::stem(place));
        }

        let sources: &[&str] = match written {
            "" => &paths::EXTENSIONS,
            ".js" | ".jsx" => &[".ts", ".tsx", ".js", ".jsx", ".d.ts"],
            ".mjs" => &[".mts", ".mjs", ".d.mts"],
            ".cjs" => &[".cts", ".cjs", ".d.cts"],
            ".svelte" => &[".svelte", ".svelte.ts", ".svelte.js"],
            _ => &[written],
        };
        let declarations = sources
            .iter()
            .filter(|it| wants_declarations && it.starts_with(".d."));
        let extensions = declarations.chain(sources);

        let index = if stem.is_empty() { "index" } else { "/index" };
        let infixes = ["", index]
            .into_iter()
            .take(1 + usize::from(written.is_empty()));
        let mut candidate = String::new();
        infixes
            .cartesian_product(extensions)
            .find_map(|(infix, extension)| {
                candidate.clear();
                candidate.extend([stem, infix, extension]);
                self.files.get(&candidate)
            })
    }

    /// The files that a computed specifier may name. Of one that starts with no path, only a test's
    /// is guessed at: it loads the cases around it.
    pub fn globbed(
        &self,
        from: &SourceFile,
        start: &str,
        mut ask: impl FnMut(Lookup),
    ) -> Vec<&SourceFile> {
        let start = start.split(['*', '{', '[']).next().unwrap_or_default();
        let is_path = is_relative(start);
        let (directory, name) = start
            .rsplit_once('/')
            .filter(|_| is_path)
            .unwrap_or_default();
        let directory = path::join(path::directory(&from.path), directory);
        let Some(directory) = directory.filter(|_| is_path || paths::is_test(&from.path)) else {
            return Vec::new();
        };

        ask(lookup::below(&directory));
        let is_named = |file: &&SourceFile| {
            path::below(&file.path, &directory).is_some_and(|rest| rest.starts_with(name))
                && file.path != from.path
                && !paths::is_runnable(&file.path)
                && (is_path || paths::is_test(&file.path))
        };
        self.files
            .iter()
            .filter(is_named)
            .sorted_by_key(|file| &file.path)
            .collect()
    }

    /// The files that a runner loads before a file of tests.
    pub fn setup_files(&self, test: &SourceFile, mut ask: impl FnMut(Lookup)) -> Vec<&SourceFile> {
        ask(lookup::setup());
        let sources = self
            .runner_configs
            .iter()
            .filter_map(|path| self.files.get(path));
        let sources = sources.map(|file| (file.path.as_str(), &file.module.setup_files));
        let manifests = self
            .layout
            .manifests()
            .map(|(path, it)| (path, &it.setup_files));

        let mut found = Vec::new();
        for (config, names) in sources.chain(manifests) {
            let directory = path::directory(config);
            if path::below(&test.path, directory).is_none() {
                continue;
            }
            let places = names.iter();
            let places =
                places.filter_map(|it| path::join(directory, it.trim_start_matches("<rootDir>")));
            found.extend(places.filter_map(|place| self.find(&place, false, &mut ask)));
        }
        found
    }
}
