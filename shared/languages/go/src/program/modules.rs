//! Which directory an import path stands for: modules, workspaces, and trees from before `go.mod`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ptr;
use std::sync::Arc;

use codewake_engine::path;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::Program;
use super::imports::conventional_name;
use crate::syntax::Module;

/// The module of Go's own library, whose packages' paths have no prefix.
const STANDARD_MODULE: &str = "std";

#[derive(Clone, Default)]
pub struct Modules {
    /// By directory.
    modules: BTreeMap<SmolStr, Arc<Module>>,
    workspaces: BTreeMap<SmolStr, Arc<Module>>,
    /// The directories of the modules of each path, sorted.
    by_path: FxHashMap<SmolStr, Vec<SmolStr>>,
    /// The root's import path, as the tree's own imports show it where no `go.mod` does.
    pub(super) inferred_root: Option<SmolStr>,
}

impl Modules {
    /// Takes in a `go.mod` or `go.work`.
    pub(super) fn set(&mut self, file: &str, module: Option<&Arc<Module>>) {
        let is_workspace = file.ends_with(".work");
        let module = module.filter(|module| is_workspace || !module.path.is_empty());
        let table = if is_workspace {
            &mut self.workspaces
        } else {
            &mut self.modules
        };
        let directory = SmolStr::new(path::directory(file));
        let old = match module {
            Some(module) => table.insert(directory.clone(), module.clone()),
            None => table.remove(&directory),
        };

        if let Some(directories) = old
            .as_ref()
            .and_then(|old| self.by_path.get_mut(prefix(old)))
            .filter(|_| !is_workspace)
        {
            directories.retain(|known| *known != directory);
        }
        if let Some(module) = module.filter(|_| !is_workspace) {
            let directories = self.by_path.entry(prefix(module).into()).or_default();
            directories.insert(
                directories.partition_point(|known| *known < directory),
                directory,
            );
        }
    }

    /// Whether every import means the same under both.
    pub fn same_layout(&self, other: &Self) -> bool {
        ptr::eq(self, other)
            || self.inferred_root == other.inferred_root
                && layout(&self.modules).eq(layout(&other.modules))
                && layout(&self.workspaces).eq(layout(&other.workspaces))
    }

    /// The module that holds a directory, and that module's directory.
    pub fn holding(&self, directory: &str) -> Option<(&SmolStr, &Arc<Module>)> {
        path::ancestors(directory).find_map(|above| self.modules.get_key_value(above))
    }

    /// Whether code in `from` is built with the tree's own copy of the directory `to`.
    pub(super) fn are_joined(&self, from: &str, to: &str) -> bool {
        let Some(((home, module), (root, other))) = self.holding(from).zip(self.holding(to)) else {
            return true;
        };
        home == root
            || module
                .local_replacements
                .iter()
                .any(|(path, _)| *path == other.path)
            || self.workspace_uses(from, home) == Some(true)
                && self.workspace_uses(from, root) == Some(true)
    }

    /// Whether the module of `from` requires a module that could hold a package, and downloads it.
    pub(super) fn requires_published(&self, from: &str, import_path: &str) -> bool {
        let required = self
            .holding(from)
            .into_iter()
            .flat_map(|it| it.1.requirements());
        let mut providers = required.filter(|path| path::below(import_path, path).is_some());
        providers.any(|path| {
            let mut roots = self.by_path.get(path).into_iter().flatten();
            !roots.any(|root| self.are_joined(from, root))
        })
    }

    /// Whether a directory lies in a workspace that does not use its module.
    pub fn is_left_out(&self, directory: &str) -> bool {
        (self.holding(directory))
            .is_some_and(|(root, _)| self.workspace_uses(directory, root) == Some(false))
    }

    /// Whether the workspace around `from`, if there is one, uses the module at `root`.
    fn workspace_uses(&self, from: &str, root: &str) -> Option<bool> {
        let (base, workspace) = self.workspace(from)?;
        let mut used = workspace
            .uses
            .iter()
            .filter_map(|used| path::join(base, used));
        Some(used.any(|used| used == root))
    }

    fn workspace(&self, directory: &str) -> Option<(&SmolStr, &Arc<Module>)> {
        path::ancestors(directory).find_map(|above| self.workspaces.get_key_value(above))
    }

    /// The import paths that stand for a directory of any name.
    pub(super) fn root_paths(&self) -> impl Iterator<Item = &str> {
        let files = self.modules.values().chain(self.workspaces.values());
        let replaced = files
            .flat_map(|file| &file.local_replacements)
            .map(|(path, _)| path);

        let paths = self
            .by_path
            .keys()
            .chain(&self.inferred_root)
            .chain(replaced);
        paths.map(SmolStr::as_str).chain([""])
    }

    /// The path by which a directory of the tree is imported.
    pub fn import_path(&self, directory: &str) -> Option<String> {
        let (root, prefix) = match self.holding(directory) {
            Some((root, module)) => (root.as_str(), prefix(module)),
            None => ("", self.inferred_root.as_deref()?),
        };
        Some(joined(prefix, path::below(directory, root)?))
    }

    /// The directories that `import_path` could mean to a file in `from`, the likeliest first.
    pub(super) fn candidates<'a>(
        &'a self,
        from: &'a str,
        import_path: &'a str,
    ) -> impl Iterator<Item = String> {
        let home = self.holding(from);
        let replaced =
            self.workspace(from)
                .into_iter()
                .chain(home)
                .flat_map(move |(base, module)| {
                    module
                        .local_replacements
                        .iter()
                        .filter_map(move |(replaced, target)| {
                            let rest = path::below(import_path, replaced)?;
                            path::join(base, &joined(target, rest))
                        })
                });

        let in_modules = path::ancestors(import_path).flat_map(move |module_path| {
            let roots = self.by_path.get(module_path).into_iter().flatten();
            let is_used = |root: &str| self.workspace_uses(from, root) == Some(true);
            let ranked = roots.sorted_by_key(|&root| {
                Reverse((home.is_some_and(|home| home.0 == root), is_used(root)))
            });
            ranked.filter_map(move |root| {
                let directory = joined(root, path::below(import_path, module_path)?);
                (self.holding(&directory)?.0 == root).then_some(directory)
            })
        });

        let under_root = self
            .inferred_root
            .iter()
            .filter_map(|root| path::below(import_path, root))
            .map(str::to_owned);
        let gopath = path::ancestors(from)
            .filter(move |above| home.is_none() && path::file_name(above) == "src");
        replaced
            .chain(in_modules)
            .chain(under_root)
            .chain(gopath.map(|source| joined(source, import_path)))
    }
}

fn layout(modules: &BTreeMap<SmolStr, Arc<Module>>) -> impl Iterator<Item = impl PartialEq> {
    modules.iter().map(|(directory, module)| {
        (
            directory,
            &module.path,
            &module.uses,
            &module.local_replacements,
        )
    })
}

fn prefix(module: &Module) -> &str {
    if module.path == STANDARD_MODULE {
        ""
    } else {
        &module.path
    }
}

fn joined(first: &str, second: &str) -> String {
    let separator = if first.is_empty() || second.is_empty() {
        ""
    } else {
        "/"
    };
    [first, separator, second].concat()
}

/// The prefix that makes the most import paths name a directory of the tree.
pub(super) fn infer_root(program: &Program) -> Option<SmolStr> {
    if program.modules.modules.contains_key("") {
        return None;
    }

    let loose = (program.directories.iter())
        .filter(|(path, folder)| folder.is_own() && program.modules.holding(path).is_none())
        .map(|(_, folder)| folder.open());
    let mut importers: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
    for file in loose.flat_map(|directory| &directory.files) {
        for import in file
            .facts
            .imports
            .iter()
            .filter(|import| import.path.contains('.'))
        {
            let directories = importers.entry(&import.path).or_default();
            directories.extend((!file.is_test && !file.build.is_ignored).then(|| file.directory()));
        }
    }

    let votes = importers.iter().flat_map(|(&import_path, importers)| {
        path::ancestors(import_path).filter(move |&root| {
            let rest = path::below(import_path, root).unwrap_or_default();
            let package = program
                .directory(rest)
                .and_then(|directory| directory.package.as_deref());
            let fits = package
                .is_some_and(|name| !rest.is_empty() || name == conventional_name(import_path));
            // No package imports itself, so an import from `rest` is of a namesake elsewhere.
            fits && could_be_repository(root)
                && !importers.contains(rest)
                && program.vendored("", import_path).is_none()
        })
    });
    votes
        .counts()
        .into_iter()
        .max_by_key(|&(root, votes)| (votes, Reverse(root)))
        .map(|(root, _)| root.into())
}

fn could_be_repository(root: &str) -> bool {
    let (host, _) = root.split_once('/').unwrap_or((root, ""));
    let has_owners = matches!(
        host,
        "github.com" | "gitlab.com" | "bitbucket.org" | "golang.org"
    );
    let least_slashes = if has_owners { 2 } else { 0 };
    host.contains('.') && !host.starts_with('.') && root.matches('/').count() >= least_slashes
}
