//! Compares the names of a module.

use std::collections::BTreeSet;

use codewake_engine::path;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::exposure::{is_public_module, public_names};
use super::{Judge, Subject, rules, subject_of};
use crate::check::Checker;
use crate::ids;
use crate::program::Program;
use crate::types::{Module, Type, Value};

impl<'a> Judge<'_, 'a> {
    pub fn compare_modules(&mut self, paths: &BTreeSet<&'a str>) {
        let (before, after) = (self.sides.old.program, self.sides.new.program);
        let public = |program: &'a Program| {
            let files = paths.iter().filter_map(|path| program.files.get(path));
            let files = files.filter(|file| is_public_module(program, &file.path));
            // The shortest way to a declaration is the one to report.
            let named = files.map(|file| (program.module_name(&file.path), Module(file)));
            named
                .sorted_by_key(|(name, _)| name.matches('.').count())
                .collect_vec()
        };

        let (earlier, present) = (public(before), public(after));
        let mut by_name: FxHashMap<&SmolStr, Module> = present
            .iter()
            .map(|(name, module)| (name, *module))
            .collect();
        let (mut removed, mut kept) = (Vec::<&SmolStr>::new(), BTreeSet::new());
        for (name, old) in &earlier {
            let new = after.module(old.path()).or_else(|| by_name.remove(name));
            self.import_path = name.clone();
            self.file = new.unwrap_or(*old).0.path.clone();
            match new {
                Some(new) => {
                    kept.insert(new.path());
                    self.compare_names(*old, new);
                }
                None if removed.iter().any(|package| is_below(name, package)) => {}
                None => removed.extend(self.remove_module(*old).then_some(name)),
            }
        }

        for &(_, new) in present.iter().filter(|(_, new)| !kept.contains(new.path())) {
            if !public_names(&mut self.sides.new, new).is_empty() {
                self.file = new.0.path.clone();
                self.grow();
            }
        }
    }

    /// Reports a module that is gone, and says whether all below it went with it.
    fn remove_module(&mut self, old: Module<'a>) -> bool {
        let stem = old.path().trim_end_matches('i').trim_end_matches(".py");

        let is_whole = old.is_package()
            && !self
                .sides
                .new
                .program
                .files
                .has_directory(path::directory(stem));
        if !old.source().has_effects && public_names(&mut self.sides.old, old).is_empty() {
            return false;
        }

        let name = self.import_path.clone();
        if self.inquiry.engine.facts(&format!("{stem}.pyx")).is_some() {
            self.doubt(format!("The module `{name}` is compiled now."));
        } else {
            self.report(
                old.into(),
                rules::MODULE_REMOVED,
                format!("The module `{name}` was removed."),
            );
        }
        is_whole
    }

    fn compare_names(&mut self, old: Module<'a>, new: Module<'a>) {
        let (was, is) = (
            public_names(&mut self.sides.old, old),
            public_names(&mut self.sides.new, new),
        );
        if is.iter().any(|name| was.binary_search(name).is_err()) {
            self.grow();
        }
        if outside_stars(&mut self.sides.old, old) != outside_stars(&mut self.sides.new, new) {
            self.doubt(format!(
                "`{}` takes other names by `import *`, which cannot be listed.",
                self.import_path
            ));
        }

        let served = old.source().served.iter().flat_map(|it| &it.names);
        for name in served.filter(|name| !name.starts_with('_')) {
            if !was.contains(&name.as_str()) && self.sides.old.global(old, name).is_none() {
                self.compare_served(old, new, name);
            }
        }

        let lists = self
            .sides
            .old
            .exported(old)
            .zip(self.sides.new.exported(new));
        for name in was {
            let Some(before) = self.sides.old.global(old, name) else {
                self.compare_served(old, new, name);
                continue;
            };
            // A module is judged by itself.
            if matches!(before.ty, Type::Module(module) if module.standard_name().is_none()) {
                continue;
            }

            let subject = subject_of(before).unwrap_or(old.into());
            let is_unreal = |module: Module| {
                module
                    .body()
                    .and_then(|it| it.unit.binding(name))
                    .is_some_and(|it| it.is_unreal)
            };
            let is_real = !is_unreal(new) || is_unreal(old) || new.source().served.is_some();
            let is_unlisted = !name.starts_with('_')
                && lists.is_some_and(|(was, is)| was.lists(name) && is.is_whole && !is.lists(name));
            match self.sides.new.global(new, name).filter(|_| is_real) {
                None => self.remove_name(subject, new, name),
                Some(_) if is_unlisted => {
                    let reason = format!(
                        "`{name}` is no longer in the `__all__` of `{}`.",
                        self.import_path
                    );
                    self.report(subject, rules::NO_LONGER_EXPORTED, reason);
                }
                Some(after) => self.compare_bound(subject, name, before, after),
            }
        }
    }

    fn compare_bound(
        &mut self,
        subject: Subject<'a>,
        name: &str,
        before: Value<'a>,
        after: Value<'a>,
    ) {
        // It is imported from a module that no longer has it.
        if after.names.is_empty() && after.ty == Type::Unknown && !self.survives(subject) {
            return self.report(subject, rules::REMOVED, format!("`{name}` was removed."));
        }
        self.compare_values(subject, name, before, after);
    }

    /// A name that only `__getattr__` or a submodule supplied.
    fn compare_served(&mut self, old: Module<'a>, new: Module<'a>, name: &'a str) {
        let was_served = old
            .source()
            .served
            .as_ref()
            .is_some_and(|served| served.mentions(name));
        if was_served
            && self.sides.old.submodule(old, name).is_none()
            && self.sides.new.global(new, name).is_none()
        {
            self.remove_name(old.into(), new, name);
        }
    }

    fn remove_name(&mut self, subject: Subject<'a>, new: Module<'a>, name: &'a str) {
        let (module, served) = (self.import_path.clone(), new.source().served.as_ref());
        if served.is_some_and(|served| served.mentions(name))
            || self.sides.new.submodule(new, name).is_some() && subject.id.is_empty()
        {
            return self.outlive(subject);
        }
        if served.is_some_and(|served| served.is_open) || self.sides.new.has_unseen_names(new) {
            self.outlive(subject);
            return self.doubt(format!(
                "`{module}` no longer shows `{name}`, but may still supply it as it runs."
            ));
        }

        let is_imported = self.sides.old.program.module_name(subject.module.path()) != module;
        match is_imported && self.survives(subject)
            || subject.id.is_empty()
            || ids::name_of(subject.id) != name
        {
            true => self.report(
                subject,
                rules::NO_LONGER_EXPORTED,
                format!("`{module}` no longer exports `{name}`."),
            ),
            false => self.report(subject, rules::REMOVED, format!("`{name}` was removed.")),
        }
    }
}

fn is_below(module: &str, package: &str) -> bool {
    module
        .strip_prefix(package)
        .is_some_and(|rest| rest.starts_with('.'))
}

/// The modules outside the tree whose names a package takes over.
fn outside_stars<'a>(checker: &mut Checker<'a>, module: Module<'a>) -> Vec<&'a str> {
    let is_open = module.is_package() && checker.exported(module).is_none();
    let Some(body) = module.body().filter(|_| is_open) else {
        return Vec::new();
    };
    let stars = body.unit.stars.iter().map(|&star| body.at(star).name());
    stars
        .filter(|dotted| matches!(checker.import(module, dotted), Type::Outside(_)))
        .collect()
}
