//! Uses that name nothing: by a string, by `getattr`, or by outside code that is handed an object.

use codewake_engine::graph::Relation;

use super::Checker;
use crate::facts::{Id, Op};
use crate::types::{Target, Type, UnitRef, Value};
use crate::{ids, standard};

/// The outside packages that call only special methods of what they are given.
const INCURIOUS_PACKAGES: [&str; 13] = [
    "builtins",
    "typing",
    "unittest",
    "mock",
    "pytest",
    "logging",
    "warnings",
    "weakref",
    "copy",
    "functools",
    "dataclasses",
    "inspect",
    "contextvars",
];

/// A member that a module or class is sure not to have.
struct Lack<'a> {
    object: Type<'a>,
    name: &'a str,
}

impl<'a> Checker<'a> {
    /// Outside code may call any method of an object that it is given, or one that a string names.
    pub(super) fn note_escapes(&mut self, callee: Value<'a>, arguments: &[Id]) {
        let is_curious = |name: &Target| match name {
            Target::Outside(path) => !INCURIOUS_PACKAGES.contains(&ids::top_package(path)),
            _ => false,
        };
        if !self.is_linking() || !callee.names.iter().any(is_curious) {
            return;
        }
        for &argument in arguments {
            if let (Op::Text, name, _) = self.code().read(argument)
                && !name.contains(['.', ',', '-'])
            {
                self.note(Relation::Unresolved, Target::Unresolved(name));
            }
            for &given in self.ty(argument).members() {
                for class in self.own_classes(given) {
                    self.note(Relation::Dispatch, Target::Definition(class));
                }
            }
        }
    }

    /// Follows a string such as `"shop.cart.total"` or `"shop.cart:total"` to what it names.
    pub(super) fn follow_text(&mut self, text: &'a str) {
        if self.is_linking() && text.contains('.') {
            self.follow_path(text);
        }
    }

    /// Notes a use of what a dotted path names in the tree, or else gives the member that is lacking.
    fn follow_path(&mut self, text: &'a str) -> Option<Lack<'a>> {
        let importer = self.frame.unit.module;
        let (mut module, mut rest) = (None, text);
        for end in text
            .match_indices(['.', ':'])
            .map(|(end, _)| end)
            .chain([text.len()])
        {
            match self.import(importer, &text[..end]) {
                Type::Module(found) if found.standard_name().is_none() => {
                    (module, rest) = (Some(found), &text[end..]);
                }
                Type::Namespace(_) => {}
                _ => break,
            }
        }

        let module = Type::Module(module?);
        let mut value = Value::from(module);
        for name in rest.split(['.', ':']).skip(1) {
            if !matches!(value.ty, Type::Module(_) | Type::Class(_)) {
                break;
            }
            match self.member(value.ty, name) {
                Some(member) => value = member,
                None => {
                    return Some(Lack {
                        object: value.ty,
                        name,
                    });
                }
            }
        }
        self.note_import(module);
        self.refer_to(value.names);
        self.note_handed(value.ty);
        None
    }

    /// Whoever gets a module itself, or its name, may use anything in it.
    pub(super) fn note_handed(&mut self, value: Type<'a>) {
        for &member in value.members() {
            if let Type::Module(module) = member {
                self.note(Relation::MayCall, Target::File(module));
            }
        }
    }

    /// `getattr(object, member)`. If the name is computed, any member may be meant.
    pub(super) fn reflect(&mut self, object: Id, member: Id, default: &[Id]) -> Type<'a> {
        let object = self.ty(object);
        if let (Op::Text, name, _) = self.code().read(member) {
            let found = self.member(object, name).unwrap_or(Type::Unknown.into());
            self.refer_to(found.names);
            return if default.is_empty() {
                found.ty
            } else {
                self.union(&[found.ty, Type::Unknown])
            };
        }

        if !self.is_linking() {
            return Type::Unknown;
        }
        for &object in object.members() {
            let scopes = match object.bound() {
                Type::Module(module) => Vec::from_iter(module.body()),
                Type::Class(&instance) => self.own_classes(instance),
                instance => self.own_classes(instance),
            };
            for scope in scopes.into_iter().filter(|scope| scope.is_own()) {
                for name in self.names_in(scope).filter(|name| !name.starts_with("__")) {
                    let Some(binding) = self.binding(scope, name) else {
                        continue;
                    };
                    for &target in self.value_at(scope.at(binding.value)).names {
                        if !matches!(target, Target::Outside(_)) {
                            self.note(Relation::MayCall, target);
                        }
                    }
                }
            }
        }
        Type::Unknown
    }

    fn own_classes(&mut self, instance: Type<'a>) -> Vec<UnitRef<'a>> {
        let Some(class) = instance.class() else {
            return Vec::new();
        };
        self.with_ancestors(class)
            .filter(|it| it.is_declared())
            .map(|it| it.unit)
            .collect()
    }

    /// `patch("a.b")` and `patch.object(a, "b")` fail unless there is such a thing to replace.
    pub(super) fn check_patch(&mut self, function: &str, arguments: &[Id]) {
        let code = self.code();
        if !self.is_linking() || code.keyword(arguments, "create").is_some() {
            return;
        }
        let lacking = match (function, arguments) {
            ("patch", &[path, ..]) if code.op(path) == Op::Text => {
                self.follow_path(code.name(path))
            }
            ("object" | "setattr", &[object, name, ..]) if code.op(name) == Op::Text => {
                let (object, name) = (self.ty(object), code.name(name));
                let found = self.member(object, name);
                if let Some(found) = found {
                    self.refer_to(found.names);
                }
                (found.is_none() && function == "object").then_some(Lack { object, name })
            }
            _ => None,
        };
        // A builtin can be patched in any module.
        if let Some(Lack { object, name }) = lacking
            && standard::builtin(name).is_none()
        {
            self.miss(object, name);
        }
    }
}
