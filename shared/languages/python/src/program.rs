//! The Python of one tree, as the engine's linker sees it.

use std::collections::BTreeSet;
use std::sync::Arc;

use codewake_engine::graph::Symbol;
use codewake_engine::language::{self, Findings, Inquiry};
use codewake_engine::link::{FileNode, Links, Plan, Resolver, Unit, Update};
use codewake_engine::{FileChange, path};
use codewake_modular::Files;
use smol_str::SmolStr;

use crate::facts::Source;
use crate::manifest::{Manifest, Manifests};
use crate::types::Module;
use crate::{NAME, findings, ids, link, lookup};

#[derive(Clone)]
pub struct Program {
    pub files: Files<Source>,
    pub manifests: Arc<Manifests>,
    /// The modules that are a Django site's settings.
    pub site_settings: Arc<BTreeSet<SmolStr>>,
}

impl Default for Program {
    fn default() -> Self {
        Self {
            files: Files::default(),
            manifests: Arc::new(Manifests::new(Default::default())),
            site_settings: Arc::default(),
        }
    }
}

impl Program {
    pub fn module(&self, path: &str) -> Option<Module<'_>> {
        self.files.get(path).map(Module)
    }

    /// The directory from which a file is imported: a source root, or else the one that holds its
    /// outermost package.
    fn root_of<'p>(&self, file: &'p str) -> &'p str {
        let mut root = path::directory(file);
        for directory in path::ancestors(root) {
            let is_package = self.is_package(directory);
            if self.manifests.is_source_root(directory) && !is_package {
                return directory;
            }
            if is_package && !directory.is_empty() {
                root = path::directory(directory);
            } else if self.manifests.has_project(directory) {
                break;
            }
        }
        root
    }

    /// `shop.cart` for `src/shop/cart.py`.
    pub fn module_name(&self, file: &str) -> SmolStr {
        let below = path::below(file, self.root_of(file)).unwrap_or(file);
        let stem = below.rsplit_once('.').map_or(below, |(stem, _)| stem);
        stem.strip_suffix("/__init__")
            .unwrap_or(stem)
            .replace('/', ".")
            .into()
    }

    pub fn is_package(&self, directory: &str) -> bool {
        let stub = [directory, "/__init__.pyi"].concat();
        let stub = stub.trim_start_matches('/');
        self.files
            .get(&stub[..stub.len() - 1])
            .or_else(|| self.files.get(stub))
            .is_some()
    }

    fn note_settings(&mut self, path: &SmolStr) {
        // The path comes first, so that a restored program opens no other file.
        let file = self.files.get(path).filter(|_| path.contains("settings"));
        let body = file.and_then(|it| it.module.units.first());
        let is_settings = body.is_some_and(|it| it.unit.binding("ROOT_URLCONF").is_some());
        if is_settings {
            Arc::make_mut(&mut self.site_settings).insert(path.clone());
        } else if self.site_settings.contains(path) {
            Arc::make_mut(&mut self.site_settings).remove(path);
        }
    }
}

impl Resolver for Program {
    type Extra = link::Extra;
    type Derivation = ();

    fn apply(&mut self, changes: &[FileChange]) {
        let mut manifests = None;
        for change in changes {
            let (after, name) = (change.after.as_ref(), path::file_name(&change.path));
            if change.is_code() {
                self.files.set(&change.path, after);
                self.note_settings(&change.path);
            }
            if !matches!(
                name,
                "pyproject.toml" | "setup.cfg" | "setup.py" | "pytest.ini" | "tox.ini"
            ) {
                continue;
            }

            let by_path = manifests.get_or_insert_with(|| self.manifests.by_path.clone());
            let in_script = || Manifest::of_setup_py(after?.content()?);
            match after
                .and_then(|facts| facts.content().cloned())
                .or_else(in_script)
            {
                Some(manifest) => by_path.insert(change.path.clone(), manifest),
                None => by_path.remove(&change.path),
            };
        }
        if let Some(by_path) = manifests {
            self.manifests = Arc::new(Manifests::new(by_path));
        }
    }

    fn distance(&self, other: &Self) -> usize {
        self.files.differences(&other.files).count()
    }

    fn compare(&self, before: &Self, plan: &mut Plan) {
        self.files.compare(&before.files, plan);
        if self.manifests.projects != before.manifests.projects
            || self.site_settings != before.site_settings
        {
            plan.invalidate(lookup::manifests());
        }
    }

    fn link(&self, units: &[Unit]) -> Vec<Links<link::Extra>> {
        link::link_all(self, units)
    }

    fn file(&self, path: &str) -> Option<FileNode> {
        Some(FileNode {
            symbol: link::file_symbol(self, self.files.get(path)?),
            edges: Vec::new(),
            externals: Vec::new(),
        })
    }

    fn first_lines(&self, path: &str) -> Vec<u32> {
        self.files.first_lines(path)
    }

    fn symbols(&self, unit: Unit) -> Vec<Symbol> {
        let file = self.files.get(unit.path).expect("a unit of this tree");
        link::symbols(self, file, &file.module.units[unit.position])
    }

    fn refine(symbols: &mut [Symbol], extra: &link::Extra) {
        extra.refine(symbols);
    }

    fn outside(id: &SmolStr) -> Symbol {
        ids::outside_symbol(id)
    }

    fn findings(&self, update: &Update<Self>, inquiry: &Inquiry) -> Findings {
        findings::of(self, update, inquiry)
    }

    fn module_of(&self, path: &str) -> Option<language::Module> {
        let (directory, project) = self.manifests.distribution_of(path)?;
        let name = if project.name.is_empty() {
            path::shown(directory)
        } else {
            &project.name
        };
        Some(language::Module {
            directory: directory.into(),
            name: name.into(),
            language: NAME.id.into(),
        })
    }
}
