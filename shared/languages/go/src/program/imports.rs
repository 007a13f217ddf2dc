//! What the imports of a file mean.

use codewake_engine::path;
use itertools::Itertools;
use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;

use super::{Directory, Origin, Program, SourceFile};
use crate::lookup::PathHash;
use crate::stdlib;

/// Where an import path leads from a directory. Programs with the same packages and modules share it.
pub(super) type Routes = RwLock<FxHashMap<[PathHash; 2], Option<Route>>>;

pub(super) enum Route {
    InTree(SmolStr),
    Standard,
}

#[derive(Clone, Copy)]
pub struct Import<'a> {
    /// The name that the file knows it by, or `.` or `_`.
    pub name: &'a str,
    pub target: Imported<'a>,
    pub line: u32,
}

#[derive(Clone, Copy)]
pub enum Imported<'a> {
    /// The directory, and its package's name.
    Known(&'a Directory, &'a SmolStr),
    /// The path of a package whose source is not to be had.
    Outside(&'a str),
}

impl Import<'_> {
    /// Whether two imports, perhaps of two programs, bind the same name to the same package.
    pub fn means_the_same(&self, other: &Import) -> bool {
        self.name == other.name && self.target.is_the_same(other.target)
    }
}

impl Imported<'_> {
    fn is_the_same(self, other: Imported) -> bool {
        match (self, other) {
            (Self::Known(left, name), Imported::Known(right, other_name)) => {
                (left.origin, &left.path, name) == (right.origin, &right.path, other_name)
            }
            (Self::Outside(left), Imported::Outside(right)) => left == right,
            _ => false,
        }
    }
}

impl Program {
    pub fn imports<'a>(&'a self, file: &'a SourceFile) -> Vec<Import<'a>> {
        let resolve = |import: &'a crate::syntax::Import| {
            let target = self.imported(file, &import.path);
            let declared = match target {
                Imported::Known(_, name) => name,
                Imported::Outside(path) => conventional_name(path),
            };
            Import {
                name: import.name.as_deref().unwrap_or(declared),
                target,
                line: import.line,
            }
        };
        file.facts.imports.iter().map(resolve).collect()
    }

    /// The same, with those left unread that a build may take from elsewhere: another module's
    /// published version, or another system's `syscall`.
    pub fn certain_imports<'a>(&'a self, file: &'a SourceFile) -> Vec<Import<'a>> {
        let mut imports = self.imports(file);
        for (import, written) in imports.iter_mut().zip(&file.facts.imports) {
            let is_own =
                matches!(import.target, Imported::Known(it, _) if it.origin == Origin::Own);
            if written.path == "syscall" || is_own && !self.takes_from_tree(file, &written.path) {
                import.target = Imported::Outside(&written.path);
            }
        }
        imports
    }

    /// Whether a file's build compiles a package from the repository's own source.
    pub fn takes_from_tree(&self, file: &SourceFile, import_path: &str) -> bool {
        self.resolve(file, import_path).is_some_and(|found| {
            found.origin == Origin::Own
                && found.is_buildable()
                && self.modules.are_joined(file.directory(), &found.path)
        })
    }

    /// Whether a package may come from `vendor/`, or from a module that the file's own requires.
    pub fn may_download(&self, file: &SourceFile, import_path: &str) -> bool {
        self.vendored(file.directory(), import_path).is_some()
            || self
                .modules
                .requires_published(file.directory(), import_path)
    }

    /// Whether each import path in `directory` that `may_differ` leads to the same package here as in `other`.
    pub fn routes_alike(
        &self,
        other: &Self,
        directory: &Directory,
        may_differ: impl Fn(&str) -> bool,
    ) -> bool {
        let imports = directory.files.iter().flat_map(|file| {
            let imports = file.facts.imports.iter();
            imports.map(move |import| (file, import.path.as_str()))
        });
        imports
            .filter(|&(_, path)| may_differ(path))
            .unique_by_with_hasher(|&(_, path)| path, FxBuildHasher)
            .all(|(file, path)| {
                self.imported(file, path)
                    .is_the_same(other.imported(file, path))
            })
    }

    fn imported<'a>(&'a self, file: &SourceFile, import_path: &'a str) -> Imported<'a> {
        self.resolve(file, import_path)
            .and_then(|directory| Some(Imported::Known(directory, directory.package.as_ref()?)))
            .unwrap_or(Imported::Outside(import_path))
    }

    /// The directory that an import in `file` leads to.
    pub fn resolve(&self, file: &SourceFile, import_path: &str) -> Option<&Directory> {
        if file.origin == Origin::Standard {
            return stdlib::package(import_path);
        }
        let asked = [file.directory_hash, PathHash::of(import_path)];
        if let Some(route) = self.routes.read().get(&asked) {
            return match route.as_ref()? {
                Route::InTree(directory) => self.directory(directory),
                Route::Standard => stdlib::package(import_path),
            };
        }

        let found = self.search(file, import_path);
        let route = found.map(|directory| match directory.origin {
            Origin::Standard => Route::Standard,
            Origin::Own | Origin::Vendor => Route::InTree(directory.path.clone()),
        });
        self.routes.write().insert(asked, route);
        found
    }

    /// Vendored code sees none of the user's, so that no change to the latter can affect it.
    fn search(&self, file: &SourceFile, import_path: &str) -> Option<&Directory> {
        let from = file.directory();
        let importable = |directory: String| {
            self.directory(&directory)
                .filter(|found| found.package.is_some())
        };
        let outside = || {
            self.vendored(from, import_path)
                .or_else(|| stdlib::package(import_path))
        };

        match file.origin {
            Origin::Standard | Origin::Vendor => outside(),
            Origin::Own if import_path.starts_with('.') => {
                importable(path::join(from, import_path)?)
            }
            Origin::Own if import_path == "unsafe" => outside(),
            Origin::Own => self
                .modules
                .candidates(from, import_path)
                .find_map(importable)
                .or_else(outside),
        }
    }

    pub(super) fn vendored(&self, from: &str, import_path: &str) -> Option<&Directory> {
        if !import_path.contains('.') && stdlib::has(import_path) {
            return None;
        }
        let mut place = String::with_capacity(from.len() + "/vendor/".len() + import_path.len());

        path::ancestors(from).find_map(|above| {
            place.clear();
            place.extend([above, "/vendor/", import_path]);
            self.directory(place.trim_start_matches('/'))
        })
    }
}

/// The name that custom gives the package at a path: `yaml` for `gopkg.in/yaml.v3`.
pub fn conventional_name(import_path: &str) -> &str {
    let is_major = |part: &str| {
        part.strip_prefix('v')
            .is_some_and(|number| number.parse::<u32>().is_ok_and(|major| major > 1))
    };
    let last = import_path
        .rsplit('/')
        .find(|part| !is_major(part))
        .unwrap_or(import_path);
    let last = last
        .strip_prefix("go-")
        .or(last.strip_prefix("go."))
        .unwrap_or(last);
    last.split(['.', '-']).next().unwrap_or(last)
}
