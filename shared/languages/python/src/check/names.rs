//! What a name means in a module.

use codewake_modular::exports::{self, Export, Exports};

use super::Checker;
use crate::facts::{Binding, Id, Op};
use crate::types::{Module, Place, Target, Type, UnitRef, Value};
use crate::{lookup, standard};

/// What `__all__` lists.
#[derive(Clone, Copy)]
pub struct Exported<'a> {
    /// Sorted.
    pub names: &'a [&'a str],
    /// Nothing is added to it that only running it would tell.
    pub is_whole: bool,
}

impl Exported<'_> {
    pub fn lists(&self, name: &str) -> bool {
        self.names.binary_search(&name).is_ok()
    }
}

impl<'a> Checker<'a> {
    /// What a module or class binds a name to, or a function assigns to it.
    pub fn binding(&mut self, unit: UnitRef<'a>, name: &str) -> Option<Binding> {
        let question = lookup::binding(unit.module.place(), unit.unit.scope, lookup::hash(name));
        self.ask_of(unit.module, question);
        unit.unit.binding(name)
    }

    /// The same of a module, even one that could not be read.
    pub fn binding_in(&mut self, module: Module<'a>, name: &str) -> Option<(UnitRef<'a>, Binding)> {
        let question = lookup::binding(module.place(), lookup::hash(""), lookup::hash(name));
        self.ask_of(module, question);
        let body = module.body()?;
        Some((body, body.unit.binding(name)?))
    }

    /// A name that a module binds, itself or by a star.
    pub fn global(&mut self, module: Module<'a>, name: &'a str) -> Option<Value<'a>> {
        let find = |this: &mut Self| {
            let place = exports::follow(this, module, name)?;
            let value = this.value_at(place);
            Some(if place.unit.module == module {
                value
            } else {
                this.imported(value)
            })
        };
        self.remember(|this| &mut this.globals, (module, name), 0, find)?
    }

    /// Of several definitions of one name, an import is of the last, as in pyright. The others may
    /// still be what runs.
    pub(super) fn imported(&self, value: Value<'a>) -> Value<'a> {
        let is_definition = |name: &Target| matches!(name, Target::Definition(_));
        let Some(last) = value
            .names
            .iter()
            .rposition(is_definition)
            .filter(|&last| last > 0)
        else {
            return value;
        };
        let mut names = value.names.to_vec();
        for name in &mut names[..last] {
            if let Target::Definition(UnitRef { module, unit }) = *name {
                *name = Target::Holder(module, &unit.id);
            }
        }
        let names = self.list(&names);
        Value { names, ..value }
    }

    /// A name as the code of a module sees it.
    pub(super) fn visible(&mut self, module: Module<'a>, name: &'a str) -> Option<Value<'a>> {
        let builtins = standard::builtins().module;
        let found = self
            .global(module, name)
            .or_else(|| self.global(builtins, name));
        found.or_else(|| standard::builtin(name).map(|path| Type::Outside(path).into()))
    }

    /// What `module.name` is, or `None` if there is sure to be no such thing.
    pub fn module_member(&mut self, module: Module<'a>, name: &'a str) -> Option<Value<'a>> {
        if let Some(standard) = module.standard_name() {
            let path = self.dotted(standard, name);
            if let Some(submodule) = standard::module(path) {
                return Some(Type::Module(submodule).into());
            }
            let outside = self.outside(path);
            let described = self
                .global(module, name)
                .map_or(outside.ty, |value| value.ty);
            return Some(Value {
                ty: described,
                ..outside
            });
        }

        let found = self.global(module, name);
        let found = found.or_else(|| self.submodule(module, name).map(Value::from));
        let found = found.or_else(|| {
            let stub = self.stub_of(module)?;
            self.global(stub, name)
        });
        found.or_else(|| {
            let may_serve = module
                .source()
                .served
                .as_ref()
                .is_some_and(|it| it.is_open || it.mentions(name));
            if let Some((body, server)) =
                self.binding_in(module, "__getattr__").filter(|_| may_serve)
            {
                let server = self.value_at(body.at(server.value));
                self.refer_to(server.names);
                return Some(Type::Unknown.into());
            }
            (name.starts_with("__") || self.has_unseen_names(module))
                .then_some(Type::Unknown.into())
        })
    }

    /// Whether a module may bind more than its text shows.
    pub fn has_unseen_names(&mut self, module: Module<'a>) -> bool {
        exports::star_closure(self, module)
            .into_iter()
            .any(|module| {
                let Some(body) = self.unit(module, "").filter(|_| !module.is_incomplete()) else {
                    return true;
                };
                let mut stars = body.unit.stars.iter();
                module.source().is_dynamic
                    || module.standard_name().is_some()
                    || stars.any(|&star| {
                        !matches!(self.import(module, body.at(star).name()), Type::Module(_))
                    })
            })
    }

    pub(super) fn outside(&self, path: &'a str) -> Value<'a> {
        Value {
            ty: Type::Outside(path),
            names: self.list(&[Target::Outside(path)]),
        }
    }

    /// A module's `__all__`, if it has one.
    pub fn exported(&mut self, module: Module<'a>) -> Option<Exported<'a>> {
        let find = |this: &mut Self| {
            let (body, binding) = this.binding_in(module, "__all__")?;
            let (mut names, mut is_whole) = (Vec::new(), true);
            for part in listed(body.at(binding.value)) {
                match (part.code().read(part.id), this.borrowed_list(part)) {
                    ((Op::Text, name, _), _) => names.push(name),
                    (_, Some(other)) => {
                        names.extend(other.names);
                        is_whole &= other.is_whole;
                    }
                    _ => is_whole = false,
                }
            }
            names.sort_unstable();
            names.dedup();
            let names = this.list(&names);
            Some(Exported { names, is_whole })
        };
        self.remember(|this| &mut this.exports, module, 1, find)?
    }

    /// The list of `other.__all__`.
    fn borrowed_list(&mut self, part: Place<'a>) -> Option<Exported<'a>> {
        let (Op::Attribute | Op::ImportFrom { .. }, "__all__", &[other]) =
            part.code().read(part.id)
        else {
            return None;
        };
        match self.value_at(part.beside(other)).ty {
            Type::Module(other) => self.exported(other),
            _ => None,
        }
    }
}

/// See [`Code::listed`](crate::facts::Code::listed).
pub fn listed(list: Place) -> Vec<Place> {
    let items = list.code().listed(list.id).into_iter();
    items.map(|item| list.beside(item)).collect()
}

impl<'a> Exports for Checker<'a> {
    type Module = Module<'a>;
    type Name = &'a str;
    type Declaration = Place<'a>;

    fn export(&mut self, module: Module<'a>, name: &'a str) -> Export<Self> {
        let Some((body, binding)) = self.binding_in(module, name) else {
            return Export::Absent;
        };
        if let (Op::ImportFrom { .. }, original, &[from]) = body.unit.code.read(binding.value)
            && let Type::Module(from) = self.import(module, body.at(from).name())
            && from != module
            && from.standard_name().is_none()
            && self.binding_in(from, original).is_some()
        {
            return Export::Forwarded(from, original);
        }
        Export::Declared(body.at(binding.value))
    }

    fn stars(&mut self, module: Module<'a>) -> Vec<Module<'a>> {
        let Some(body) = self.unit(module, "") else {
            return Vec::new();
        };
        let starred = |&star: &Id| match self.import(module, body.at(star).name()) {
            Type::Module(starred) => Some(starred),
            _ => None,
        };
        body.unit.stars.iter().filter_map(starred).collect()
    }

    fn is_starred(&mut self, module: Module<'a>, name: &'a str) -> bool {
        match self.exported(module) {
            Some(exported) if exported.lists(name) => true,
            Some(exported) if exported.is_whole => false,
            _ => !name.starts_with('_'),
        }
    }
}
