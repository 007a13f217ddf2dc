//! Pairs the exports of two versions of a module.

use std::mem;

use codewake_contracts::analysis::Unjudged;
use codewake_engine::graph::{Key, Symbol};

use super::judge::{Aspect, BETWEEN_STEPS, Judge, is_internal};
use super::ruling::{Break, Way};
use super::{reach, rules};
use crate::check::{Binding, Checker, Module};
use crate::facts::{ASSIGNED_EXPORT, Scope, Unit};
use crate::ids;
use crate::syntax::Meaning;

/// One meaning of an exported name, before and after.
pub struct Exported<'n, 'a> {
    pub name: &'n str,
    pub modules: [Module<'a>; 2],
    pub bindings: [Binding<'a>; 2],
    pub meaning: Meaning,
    /// The name is still exported, if only with another meaning.
    pub remains: bool,
}

/// The declarations that an entry point exports, and promises.
pub fn named<'a>(checker: &mut Checker<'a>, entry: Module<'a>) -> Vec<Key> {
    checker.begin_task(BETWEEN_STEPS);
    let names = checker.export_names(entry).into_iter();
    let declared = names.filter_map(|name| match checker.export(entry, name, Meaning::all()) {
        Binding::Declared(site) if !is_internal(site) => Some(reach::key_of(site)),
        _ => None,
    });
    declared.collect()
}

impl<'a> Judge<'_, 'a> {
    pub fn exports(&mut self, prefix: &str, old: Module<'a>, new: Module<'a>) {
        if !self.modules.insert((old, new)) {
            return;
        }
        let mut names = self.checker.export_names(new);
        if self.reach.keeps_exports {
            names.retain(
                |name| match self.checker.export(new, name, Meaning::all()) {
                    Binding::Declared(site) => {
                        self.reach.touches(site) || new.source().exports_of(name).len() > 1
                    }
                    _ => true,
                },
            );
        } else {
            let later = mem::replace(&mut names, self.checker.export_names(old));
            let is_new = |name: &&str| names.binary_search(name).is_err();
            if later.iter().any(is_new) {
                self.report.grown.push(new.file.path.clone());
            }
            self.outside_stars(old, new);
        }

        for name in names {
            let shown = if name == ASSIGNED_EXPORT {
                self.import_path.to_string()
            } else {
                [prefix, name].concat()
            };
            for meaning in [Meaning::VALUE, Meaning::TYPE] {
                let [was, is] = [old, new].map(|module| self.exported(module, name, meaning));
                let is_missing = |binding| matches!(binding, Binding::Missing);
                let mut is_gone = || is_missing(self.checker.export(new, name, Meaning::all()));
                let remains = !(is_missing(was) || is_missing(is) && is_gone());
                self.binding(Exported {
                    name: &shown,
                    modules: [old, new],
                    bindings: [was, is],
                    meaning,
                    remains,
                });
            }
        }
    }

    /// Pairs what an entry point declares globally or in a `declare module` block.
    pub fn ambient(&mut self, old: Module<'a>, new: Module<'a>) {
        let find = |judge: &mut Self, module: Module<'a>, wanted: &'a Unit, meaning| {
            let mut units = module.source().units.iter().map(|it| &it.unit);
            let position =
                units.position(|it| (&it.scope, &it.name) == (&wanted.scope, &wanted.name))?;
            let root = judge.checker.load(module, position);
            let mut found = judge.checker.children_named(root, &wanted.name).iter();
            found
                .find(|it| it.kind().meaning().contains(meaning))
                .copied()
        };

        let units = old.source().units.iter().map(|it| &it.unit);
        for unit in units.filter(|it| it.scope != Scope::File) {
            for meaning in [Meaning::VALUE, Meaning::TYPE] {
                let [was, is] = [old, new].map(|module| find(self, module, unit, meaning));
                let binding = |site: Option<_>| site.map_or(Binding::Missing, Binding::Declared);
                // The block may have become the module's own exports.
                let is = match binding(is) {
                    Binding::Missing if new.source().is_module => {
                        self.exported(new, &unit.name, meaning)
                    }
                    other => other,
                };
                self.binding(Exported {
                    name: &unit.name,
                    modules: [old, new],
                    bindings: [binding(was), is],
                    meaning,
                    remains: false,
                });
            }
        }
    }

    /// `export type { Cart }` exports no value, though `Cart` be a class.
    fn exported(&mut self, module: Module<'a>, name: &'a str, meaning: Meaning) -> Binding<'a> {
        match self.checker.export(module, name, meaning) {
            Binding::Missing => Binding::Missing,
            _ if meaning == Meaning::VALUE && self.checker.is_type_only(module, name) => {
                Binding::Missing
            }
            found => found,
        }
    }

    /// What `export *` took from another package is not known by name.
    fn outside_stars(&mut self, old: Module<'a>, new: Module<'a>) {
        let [was, is] = [old, new].map(|module| self.checker.outside_stars(module));
        if let Some(lost) = was.iter().find(|it| !is.contains(it)) {
            self.report.unjudged.push(Unjudged {
                file: new.path().to_owned(),
                reason: format!(
                    "{} no longer passes on the exports of {lost}.",
                    self.import_path
                ),
            });
        }
        if is.iter().any(|it| !was.contains(it)) {
            self.report.grown.push(new.file.path.clone());
        }
    }

    pub fn binding(&mut self, exported: Exported<'_, 'a>) {
        let Exported {
            name,
            modules,
            bindings,
            meaning,
            remains,
        } = exported;
        let site_of = |binding| match binding {
            Binding::Declared(site) => Some(site),
            Binding::Member(member) => member.sites.first().copied(),
            _ => None,
        };
        match (bindings, bindings.map(site_of)) {
            ([Binding::Missing, _] | [Binding::Unresolved, Binding::Unresolved], _) => {}
            (_, [Some(old), _]) if is_internal(old) => {}
            ([Binding::Outside(was), Binding::Outside(is)], _) if was == is => {}
            ([Binding::Module(old), Binding::Module(new)], _) => {
                self.exports(&format!("{name}."), old, new)
            }
            (_, [Some(old), Some(new)]) if meaning == Meaning::VALUE => {
                self.expose(name, old, new, Aspect::Value)
            }
            (_, [Some(old), Some(new)]) => {
                // Importers get a class's instances from the class, but may write a value of any other type.
                let ways = if old.kind().meaning().contains(Meaning::VALUE) {
                    &[Way::Out][..]
                } else {
                    &Way::BOTH
                };
                for &way in ways {
                    self.expose(name, old, new, Aspect::Type(way));
                }
            }
            ([_, Binding::Missing], [None, _]) if remains && meaning == Meaning::TYPE => {}
            ([_, Binding::Missing], [old, _]) => {
                let (rule, fate) = match meaning {
                    _ if !remains => (rules::REMOVED, "is no longer exported"),
                    Meaning::VALUE => (rules::KIND_CHANGED, "is no longer a value"),
                    _ => (rules::KIND_CHANGED, "is no longer a type"),
                };
                self.report.breaks.push(Break {
                    id: old.map_or_else(|| Symbol::file_id(modules[0].path()), ids::around),
                    name: self.written(name),
                    new_id: None,
                    rule,
                    reason: format!("{name} {fate}"),
                    import_path: self.import_path.clone(),
                });
            }
            ([Binding::Member(_), Binding::Member(_)], [None, None])
                if self.reach.keeps_exports && !self.assigns_anew(modules[1]) => {}
            _ => self.unknown(name, modules[1]),
        }
    }

    /// Whether what a module assigns to `module.exports` may have changed.
    fn assigns_anew(&mut self, module: Module<'a>) -> bool {
        match self.checker.assigned(module, Meaning::VALUE) {
            Some(Binding::Declared(site)) => self.reach.touches(site),
            _ => true,
        }
    }
}
