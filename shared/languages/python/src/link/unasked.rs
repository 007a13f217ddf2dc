//! What runs without being named: at import, by a test runner, or through a registry.

use codewake_engine::graph::{Relation, Symbol, Traits};
use codewake_engine::language::Role;
use codewake_engine::path;
use codewake_modular::Origin;

use super::Linking;
use super::heirs::is_run_from_outside;
use super::suites::entry_traits;
use crate::check::Checker;
use crate::facts::{Flags, Id, Op, UnitKind};
use crate::program::Program;
use crate::types::{Module, Target, Type, UnitRef};
use crate::{ids, roles, standard};

impl<'a> Linking<'_, 'a> {
    /// Importing a module first runs its package. pytest first runs each `conftest.py` above it.
    pub fn link_loading(&mut self, checker: &mut Checker<'a>) {
        checker.check_exports();
        let module = self.here.module;
        let mut directories = path::ancestors(path::directory(module.path()));
        let package = directories.find_map(|it| checker.package_at(it).filter(|&it| it != module));

        let mut loaded = Vec::from_iter(package);
        loaded.extend(checker.plugins(module));
        if roles::of_source(module.path()) == Role::Test {
            loaded.extend(checker.conftests(module));
            loaded.extend(site_settings(checker.program, module));
        }
        for other in loaded
            .into_iter()
            .filter(|it| *it != module && it.standard_name().is_none())
        {
            let to = self.key(other, "");
            self.draft.edge(Origin::File, Relation::Imports, to, 0);
        }
    }

    pub fn link_function(&mut self, checker: &mut Checker<'a>) {
        let here = self.here;
        if let Some(hidden) = here
            .unit
            .fixture_name()
            .and_then(|name| checker.fixture(here, name))
        {
            let (from, to) = (self.key(hidden.module, &hidden.unit.id), self.own_key());
            self.draft.derive(from, Relation::Dispatch, to);
        }

        if roles::is_test(checker.program, here.module.path(), here.unit) {
            self.extra.traits = entry_traits(checker, here);
            if !here.unit.owner().is_empty() {
                // Its class holds what sets it up.
                let suite = self.key(here.module, here.unit.owner());
                self.draft.edge(self.origin(), Relation::MayCall, suite, 0);
            }
            return;
        }
        let Some(class) = checker.enclosing_class(Id::ABSENT) else {
            self.extra.traits = Traits::INITIALIZER.only_if(roles::runs_for_all(here));
            return self.link_registration(checker);
        };

        let (lineage, name) = (checker.lineage(class), here.unit.short_name());
        let mut standard = lineage
            .ancestors
            .iter()
            .filter(|it| !it.class.unit.is_own());
        let is_callback = roles::is_special(name)
            || is_run_from_outside(lineage)
            || here.unit.flags().contains(Flags::AUTOUSE)
            || standard.any(|ancestor| ancestor.class.unit.unit.binding(name).is_some());
        self.extra.traits = Traits::CALLBACK.only_if(is_callback);
        self.link_registration(checker);
    }

    /// Outside code that is given an instance may call its public methods.
    pub fn link_escape(&mut self, checker: &mut Checker<'a>, class: UnitRef<'a>) {
        if !class.is_own() {
            return;
        }
        let outside = self
            .draft
            .external(Symbol::placeholder_id(ids::SCHEME, "*"));
        for name in checker
            .names_in(class)
            .filter(|name| !name.starts_with('_'))
        {
            for member in self.members(checker, class, name) {
                self.draft.derive(outside, Relation::Dispatch, member);
            }
        }
    }

    /// A decorator may keep what it is given, for whoever uses the place where it is kept.
    pub fn link_registration(&mut self, checker: &mut Checker<'a>) {
        let (here, code) = (self.here, &self.here.unit.code);
        for decorator in here.unit.decorators() {
            let maker = match code.read(decorator) {
                (Op::Call, _, &[maker, ..]) => maker,
                _ => decorator,
            };
            let (mut registries, value) = (Vec::new(), checker.value(maker));
            if let (Op::Attribute, _, &[object]) = code.read(maker) {
                let is_class = matches!(checker.value(object).ty, Type::Class(_));
                let names = checker
                    .value(object)
                    .names
                    .iter()
                    .filter(|_| !is_class || code.name(maker).contains("register"));
                registries.extend(names.filter(|it| !matches!(it, Target::Outside(_))));
            }
            for &name in value.names {
                if let Target::Definition(function) = name {
                    registries.extend(filled_by(checker, function));
                }
            }

            let is_kept_outside =
                |name: &Target| matches!(name, Target::Outside(path) if !is_harmless(path));
            if registries.is_empty()
                && (value.names.iter().any(is_kept_outside) || value.ty == Type::Unknown)
            {
                let is_method =
                    here.unit.kind == UnitKind::Function && !here.unit.owner().is_empty();
                self.extra.traits |= if is_method {
                    Traits::CALLBACK
                } else {
                    Traits::INITIALIZER
                };
            }
            let own = self.own_key();
            for registry in registries {
                if let Some(from) = self.end(registry) {
                    self.draft.derive(from, Relation::MayCall, own);
                }
            }
        }
    }
}

/// Django loads its settings before any test, and through them the site's URLs and middleware.
fn site_settings<'a>(program: &'a Program, test: Module<'a>) -> impl Iterator<Item = Module<'a>> {
    let distribution = |file| program.manifests.distribution_of(file).map(|it| it.0);
    let settings = program.site_settings.iter();
    let settings = settings.filter(move |file| distribution(file) == distribution(test.path()));
    settings.filter_map(|file| program.module(file))
}

/// The variables that a function adds to.
fn filled_by<'a>(checker: &mut Checker<'a>, function: UnitRef<'a>) -> Vec<Target<'a>> {
    if function.unit.kind != UnitKind::Function {
        return Vec::new();
    }
    checker.ask_members(function);
    let filled = function
        .unit
        .filled_globals()
        .filter_map(|name| checker.global(function.module, name));
    let names = filled.flat_map(|value| value.names.iter().copied());
    names
        .filter(|name| !matches!(name, Target::Outside(_)))
        .collect()
}

/// Whether an outside decorator is known to keep nothing.
fn is_harmless(path: &str) -> bool {
    let package = ids::top_package(path);
    standard::has(package) && !path.ends_with("register")
        || ["pytest", "pytest_asyncio", "mock", "attr", "attrs", "six"].contains(&package)
        || path.ends_with("property")
}
