//! The rules for whole modules and packages.

use codewake_engine::facts::{Content, Facts};
use codewake_engine::{FileChange, path};
use itertools::Itertools;

use super::rules::BreakRule;
use super::side::{is_internal, is_library, is_public};
use super::{Differ, Finding};
use crate::ids;
use crate::program::{Directory, Program};
use crate::syntax::{File, Module};

impl Differ<'_, '_> {
    pub(super) fn compare_packages(&mut self, files: &[FileChange]) {
        for file in files {
            if let (Some(old), Some(new)) = (
                content::<Module>(&file.before),
                content::<Module>(&file.after),
            ) && old.path != new.path
                && !new.path.is_empty()
            {
                self.module_renamed(path::directory(&file.path), &old.path, &new.path);
            }
        }

        if !self
            .old
            .program
            .modules
            .same_layout(&self.new.program.modules)
        {
            self.find_departures();
        }

        let sources = files
            .iter()
            .filter(|file| content::<File>(&file.before).is_some());
        for directory in sources.map(|file| path::directory(&file.path)).unique() {
            let Some(old) = self.old.program.directory(directory) else {
                continue;
            };
            let what = match self.new.directory(old) {
                Some(new) if new.package == old.package => continue,
                Some(new) => format!(
                    "was renamed to {}",
                    new.package.as_deref().unwrap_or_default()
                ),
                None => "was removed".to_owned(),
            };
            if let Some(name) = old
                .package
                .as_ref()
                .filter(|_| has_api(self.old.program, old))
            {
                self.report(Finding::new(
                    ids::package_id(directory, name),
                    BreakRule::PackageRemoved,
                    what,
                ));
            }
        }
    }

    /// Packages that are where they were, in another module: requiring the old one no longer brings them.
    fn find_departures(&mut self) {
        let (before, after) = (self.old.program, self.new.program);
        for old in before.own_directories().sorted_by_key(|it| &it.path) {
            let modules = (before.modules.holding(&old.path)).zip(after.modules.holding(&old.path));
            if let Some(((old_root, was), (new_root, is))) = modules
                && old_root != new_root
                && was.path != is.path
                && self.new.directory(old).is_some()
                && has_api(before, old)
            {
                let id = ids::package_id(&old.path, old.package.as_deref().unwrap_or_default());
                let what = format!("left the module {} for {}", was.path, is.path);
                self.report(Finding::new(id, BreakRule::LeftModule, what));
            }
        }
    }

    /// One break stands for the whole module, on its topmost public package.
    fn module_renamed(&mut self, root: &str, old_path: &str, new_path: &str) {
        let program = self.old.program;
        let is_member = |directory: &&Directory| {
            program
                .modules
                .holding(&directory.path)
                .is_some_and(|(holder, _)| holder == root)
        };
        let public = program
            .own_directories()
            .filter(is_member)
            .filter(|directory| has_api(program, directory));
        let Some(top) = public.min_by_key(|directory| (directory.path.len(), &directory.path))
        else {
            return;
        };

        let id = ids::package_id(&top.path, top.package.as_deref().unwrap_or_default());
        let what = format!("has another import path: module {old_path} is now {new_path}");
        self.report(Finding::new(id, BreakRule::ModulePath, what));
    }
}

fn content<T: Content>(facts: &Option<Facts>) -> Option<&T> {
    facts.as_ref()?.content()
}

fn has_api(program: &Program, directory: &Directory) -> bool {
    let mut decls = directory
        .files
        .iter()
        .flat_map(|file| program.decls(&file.path));
    !is_internal(directory)
        && is_library(program, directory)
        && decls.any(|decl| is_public(program, decl))
}
