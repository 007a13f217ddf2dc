//! The imports that lead nowhere now, or that nothing uses any more.

use bumpalo::Bump;
use codewake_contracts::analysis::BrokenUse;
use codewake_engine::path;
use itertools::Itertools;

use super::{Audit, Auditor};
use crate::lookup;
use crate::program::{Directory, Import, Imported, Program, SourceFile};
use crate::syntax;

impl Audit<'_> {
    /// Imports of a package that is gone, or that has left for a module which is not required.
    pub(super) fn lost_imports(&self) -> Vec<BrokenUse> {
        let has_package = |program: &Program, file: &str| {
            program
                .directory(path::directory(file))
                .is_some_and(Directory::is_buildable)
        };
        let mut files = self.inquiry.files.iter();
        let is_rearranged = !self.before.modules.same_layout(&self.after.modules)
            || files
                .any(|it| has_package(self.before, &it.path) && !has_package(self.after, &it.path));
        if !is_rearranged {
            return Vec::new();
        }

        let mut broken = Vec::new();
        let files = self.after.own_directories().flat_map(|it| &it.files);
        for file in files.filter(|file| !file.build.is_ignored) {
            let lost = file.facts.imports.iter().filter(|import| {
                self.before.takes_from_tree(file, &import.path)
                    && !self.after.takes_from_tree(file, &import.path)
                    && !self.after.may_download(file, &import.path)
            });
            broken.extend(lost.map(|import| at(file, import, "is no longer there to import")));
        }
        broken
    }

    /// Imports whose last use the change removed, which Go refuses.
    pub(super) fn unused_imports(&self) -> Vec<BrokenUse> {
        let own = self.inquiry.files.iter().filter(|file| file.is_code());
        let versions = own.filter_map(|file| {
            self.before
                .file(&file.path)
                .zip(self.after.file(&file.path))
        });

        let mut broken = Vec::new();
        for (old, new) in versions.filter(|(_, new)| !new.is_incomplete && !new.build.is_ignored) {
            let unused = self.without_a_use(new);
            if unused.is_empty() || self.has_misnamed_import(new) {
                continue;
            }
            let left = unused
                .into_iter()
                .filter(|(_, import)| self.was_used(old, import.name));
            broken.extend(
                left.map(|(written, _)| at(new, written, "is imported, and no longer used")),
            );
        }
        broken
    }

    /// Whether a file imports an unread package by another name than its path suggests.
    pub(super) fn has_misnamed_import(&self, file: &SourceFile) -> bool {
        let old = self.before.file(&file.path);
        self.without_a_use(file)
            .into_iter()
            .any(|(written, import)| {
                let was_used_as_is = || {
                    old.is_some_and(|old| {
                        let mut imports = old.facts.imports.iter();
                        imports.any(|it| it.path == written.path && it.name.is_none())
                            && self.was_used(old, import.name)
                    })
                };
                written.name.is_none()
                    && matches!(import.target, Imported::Outside(_))
                    && !was_used_as_is()
            })
    }

    fn without_a_use<'f>(&'f self, file: &'f SourceFile) -> Vec<(&'f syntax::Import, Import<'f>)> {
        let links = self.update.links(&file.path);
        let is_used = |name| {
            let asked = lookup::import(file.path_hash, name);
            let mut lists = links
                .iter()
                .flat_map(|it| [&it.header_lookups, &it.body_lookups]);
            lists.any(|list| list.binary_search(&asked).is_ok())
        };
        let imports = file.facts.imports.iter().zip(self.after.imports(file));
        imports
            .filter(|(_, import)| !matches!(import.name, "_" | "." | "C") && !is_used(import.name))
            .collect_vec()
    }

    fn was_used(&self, old: &SourceFile, name: &str) -> bool {
        let (arena, asked) = (Bump::new(), lookup::import(old.path_hash, name));
        let mut auditor = Auditor::new(self.before, &arena);
        let mut decls = self.before.decls(&old.path);
        decls.any(|decl| auditor.read(decl).lookups.contains(&asked))
    }
}

fn at(file: &SourceFile, import: &syntax::Import, what: &str) -> BrokenUse {
    BrokenUse {
        file: file.path.to_string(),
        line: import.line,
        symbol: import.path.to_string(),
        reason: format!("{} {what}.", import.path),
    }
}
