//! Which Go declarations a tree has, and where. Nothing here knows a type.

mod build;
mod coverage;
mod differences;
mod directory;
mod folder;
mod imports;
mod modules;
mod reads;
mod source_file;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use build::Build;
use codewake_engine::facts::Facts;
use codewake_engine::language::Dialect;
use codewake_engine::link::Lookup;
use codewake_engine::{FileChange, PathMap, path};
pub use coverage::{Coverage, Requirement};
pub use differences::Differences;
pub use directory::{Address, DeclRef, Directory};
use folder::Folder;
use imports::Routes;
pub use imports::{Import, Imported, conventional_name};
use itertools::Itertools;
use modules::Modules;
use rayon::prelude::*;
pub use reads::Reads;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;
pub use source_file::{Origin, SourceFile, is_anonymous};

use crate::lookup::{NameHash, PathHash};
use crate::paths;
use crate::syntax::File;

/// Below this many files, waking another thread costs more than it saves.
const FILES_PER_THREAD: usize = 16;

/// A clone shares nearly all, so an advance can keep the program that it left.
#[derive(Clone, Default)]
pub struct Program {
    directories: PathMap<Folder>,
    pub modules: Arc<Modules>,
    routes: Arc<Routes>,
}

impl Program {
    /// It opens a directory's facts when something first looks there.
    pub fn restored(files: &[FileChange]) -> Self {
        let claimed = files.iter().filter(|file| dialect(file).is_some());
        let (modules, sources): (Vec<_>, Vec<_>) = claimed
            .cloned()
            .partition(|it| dialect(it) == Some(paths::MODULE));

        let sources = sources
            .into_iter()
            .filter_map(|it| Some((it.path, it.after?)));
        let by_directory = sources.into_group_map_by(|(path, _)| path::directory(path).into());
        let folder = |(path, files)| (path, Folder::restored(files));

        let mut program = Self::default();
        program
            .directories
            .extend(by_directory.into_iter().map(folder));
        program.update_modules(&modules);
        program.infer_root();
        program
    }

    pub fn directory(&self, path: &str) -> Option<&Directory> {
        self.directories.get(path).map(|folder| folder.open())
    }

    /// The directories of the user's own code, in no order.
    pub fn own_directories(&self) -> impl Iterator<Item = &Directory> {
        let own = self.directories.values().filter(|it| it.is_own());
        own.map(|folder| folder.open())
    }

    /// At least those of them with a file that has this [mark](File::MAIN).
    pub fn marked(&self, mark: u8) -> impl Iterator<Item = &Directory> {
        let marked = self
            .directories
            .values()
            .filter(move |it| it.may_have(mark));
        marked.map(|folder| folder.open())
    }

    pub fn file(&self, path: &str) -> Option<&Arc<SourceFile>> {
        self.directory(path::directory(path))?.file(path)
    }

    pub fn decl(&self, path: &str, position: usize) -> Option<DeclRef<'_>> {
        let directory = self.directory(path::directory(path))?;
        let file = directory.file(path)?;
        Some(DeclRef {
            directory,
            file,
            placed: file.facts.decls.get(position)?,
        })
    }

    /// The declarations of a file, in order.
    pub fn decls(&self, path: &str) -> impl Iterator<Item = DeclRef<'_>> + use<'_> {
        let directory = self.directory(path::directory(path));
        let found = directory.and_then(|directory| Some((directory, directory.file(path)?)));
        found.into_iter().flat_map(|(directory, file)| {
            file.facts.decls.iter().map(move |placed| DeclRef {
                directory,
                file,
                placed,
            })
        })
    }

    /// The declarations of a file, in order, about whose names `question` is among `asked`.
    pub fn decls_asked_about(
        &self,
        path: &str,
        question: fn(PathHash, NameHash) -> Lookup,
        asked: &FxHashSet<Lookup>,
    ) -> impl Iterator<Item = DeclRef<'_>> {
        let file = self.file(path).filter(|_| !asked.is_empty());
        let positions = file.into_iter().flat_map(|file| {
            let names = file.names.iter();
            names.filter(|&&(name, _)| asked.contains(&question(file.directory_hash, name)))
        });

        let positions = positions.map(|&(_, position)| position as usize);
        positions
            .sorted_unstable()
            .filter_map(|position| self.decl(path, position))
    }

    /// The user's declarations whose hints give this mark, in no order.
    pub fn hinted(&self, mark: u8) -> impl Iterator<Item = DeclRef<'_>> {
        self.marked(mark).flat_map(move |it| it.hinted(mark))
    }

    /// The builds that declare the name of `found`, a declaration of either program.
    pub fn coverage<'a>(&'a self, before: &'a Self, found: DeclRef) -> Coverage<'a> {
        let builds = |program: &'a Self| {
            let directory = program.directory(&found.directory.path).into_iter();
            (directory.flat_map(|directory| directory.named(found.name_hash())))
                .filter(|it| it.file.package() == found.file.package())
                .filter(|it| found.file.is_test || !it.file.is_test)
                .map(|it| &it.file.build)
                .collect()
        };
        let module = self.modules.holding(&found.directory.path);
        Coverage {
            before: builds(before),
            after: builds(self),
            least_release: module.and_then(|(_, module)| Some(module.go_release()?[1])),
        }
    }

    pub fn update(&mut self, changes: &[FileChange]) {
        let sources = changes
            .par_iter()
            .with_min_len(FILES_PER_THREAD)
            .filter_map(|change| {
                let FileChange { path, after, .. } = change;
                let read = || after.as_ref().map(|facts| SourceFile::in_tree(path, facts));
                (dialect(change)? != paths::MODULE).then(|| (path.as_str(), read()))
            });
        let mut by_directory: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (path, file) in sources.collect::<Vec<_>>() {
            by_directory
                .entry(path::directory(path))
                .or_default()
                .push((path, file));
        }

        let modules_changed = self.update_modules(changes);
        let mut packages_changed = false;
        for (&path, files) in &by_directory {
            packages_changed |= self.update_directory(path, files);
        }

        let imports_changed = changes
            .iter()
            .any(|change| !import_paths(&change.before).eq(import_paths(&change.after)));
        if modules_changed || packages_changed || imports_changed {
            self.infer_root();
        }
        if modules_changed || packages_changed {
            self.routes = Arc::default();
        }
    }

    /// Says whether any of `changes` is of a module.
    fn update_modules(&mut self, changes: &[FileChange]) -> bool {
        let mut is_any = false;
        for change in (changes.iter()).filter(|it| dialect(it) == Some(paths::MODULE)) {
            let module = change.after.as_ref().and_then(Facts::shared_content);
            Arc::make_mut(&mut self.modules).set(&change.path, module.as_ref());
            is_any = true;
        }
        is_any
    }

    fn infer_root(&mut self) {
        let root = modules::infer_root(self);
        if root != self.modules.inferred_root {
            Arc::make_mut(&mut self.modules).inferred_root = root;
            self.routes = Arc::default();
        }
    }

    /// Says whether importing the directory now gives another package.
    fn update_directory(
        &mut self,
        path: &str,
        changes: &[(&str, Option<Arc<SourceFile>>)],
    ) -> bool {
        let old = self.directory(path);
        let unchanged = |file: &&Arc<SourceFile>| {
            changes
                .binary_search_by(|change| change.0.cmp(&file.path))
                .is_err()
        };
        let kept = old
            .iter()
            .flat_map(|directory| &directory.files)
            .filter(unchanged);
        let files: Vec<_> = kept
            .chain(changes.iter().filter_map(|(_, file)| file.as_ref()))
            .cloned()
            .collect();

        let new = Directory::new(files, old);
        let changed = old.map(|it| &it.package) != new.as_ref().map(|it| &it.package);
        self.directories.set(path, new.map(Folder::from));
        changed
    }
}

fn dialect(change: &FileChange) -> Option<Dialect> {
    change.claim()?.dialect
}

fn import_paths(facts: &Option<Facts>) -> impl Iterator<Item = &SmolStr> {
    let file = facts.as_ref().and_then(Facts::content::<File>);
    file.into_iter()
        .flat_map(|file| &file.imports)
        .map(|import| &import.path)
}
