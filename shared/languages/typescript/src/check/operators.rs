//! `keyof`, indexing, awaiting and iterating.

use super::{Checker, Flavor, Invocation, List, Primitive, Site, Type};
use crate::syntax::{Flags, Kind, Role};

/// Standard types whose first argument is what they yield.
pub const ITERABLES: [&str; 14] = [
    "ArrayIterator",
    "AsyncGenerator",
    "AsyncIterable",
    "AsyncIterableIterator",
    "AsyncIterator",
    "Generator",
    "Iterable",
    "IterableIterator",
    "Iterator",
    "IteratorObject",
    "MapIterator",
    "ReadonlySet",
    "Set",
    "SetIterator",
];

pub const PROMISES: [&str; 2] = ["Promise", "PromiseLike"];

impl<'a> Checker<'a> {
    pub fn keys_of(&mut self, ty: Type<'a>) -> Type<'a> {
        let ty = self.unrolled(ty);
        if let Type::Mapped(site, scope) = ty
            && site.child(Role::Key).is_none()
        {
            return self.mapped_keys(site, scope);
        }
        if self.is_generic(ty) {
            return Type::KeyOf(self.list(&[ty]));
        }

        let mut keys = match ty {
            Type::Any | Type::Never => vec![
                Type::STRING,
                Type::NUMBER,
                Type::Primitive(Primitive::Symbol),
            ],
            Type::Union(parts) => {
                let each = self.each(parts, Self::keys_of);
                return self.intersection(&each);
            }
            _ if !self.is_closed(ty) => vec![Type::Unresolved],
            _ => Vec::new(),
        };
        for &name in self.member_names(ty) {
            if self
                .member(ty, name)
                .is_some_and(|it| !it.flags.intersects(Flags::RESTRICTED))
            {
                keys.push(Type::string(name));
            }
        }
        for primitive in [Primitive::String, Primitive::Number] {
            keys.extend(
                self.index_type(ty, primitive)
                    .map(|_| Type::Primitive(primitive)),
            );
        }
        self.union(&keys)
    }

    /// `ty[key]`
    pub fn indexed(&mut self, ty: Type<'a>, key: Type<'a>) -> Type<'a> {
        if self.is_generic(ty) || self.is_generic(key) {
            return Type::Indexed(self.list(&[ty, key]));
        }
        let ty = self.unrolled(ty);
        self.map(key, |checker, key| {
            checker.map(ty, |checker, ty| match checker.key_name(key) {
                _ if ty == Type::Any => ty,
                Some(name) => checker.property(ty, name),
                None => {
                    let primitive = checker.primitive_of(key).unwrap_or(Primitive::String);
                    checker
                        .index_type(ty, primitive)
                        .unwrap_or(Type::Unresolved)
                }
            })
        })
    }

    /// The name of the property that a literal or an enum's member selects.
    pub fn key_name(&mut self, key: Type<'a>) -> Option<&'a str> {
        match key {
            Type::Literal(_, name, _) => Some(name),
            Type::Enum(member) if key.is_unit() => {
                Some(self.text(&["[", member.parent().word(), ".", member.word(), "]"]))
            }
            _ => None,
        }
    }

    pub fn primitive_of(&mut self, ty: Type<'a>) -> Option<Primitive> {
        match ty {
            Type::Enum(site) => {
                let is_text = |it: Site| it.kind() == Kind::String;
                Some(if site.subtree().any(is_text) {
                    Primitive::String
                } else {
                    Primitive::Number
                })
            }
            Type::Intersection(parts) => parts.into_iter().find_map(|it| self.primitive_of(it)),
            other => other.primitive(),
        }
    }

    pub fn awaited(&mut self, ty: Type<'a>) -> Type<'a> {
        self.map(ty, |checker, ty| {
            match checker.standard_ancestor(ty, &PROMISES) {
                Some(_) if !checker.step() => Type::Unresolved,
                Some(promised) if promised.at(0) != ty => {
                    checker.awaited_within(promised.at(0), ty)
                }
                _ => ty,
            }
        })
    }

    /// A class that promises itself would be awaited for ever.
    fn awaited_within(&mut self, promised: Type<'a>, outer: Type<'a>) -> Type<'a> {
        if outer.as_standard(&PROMISES).is_some() {
            self.awaited(promised)
        } else {
            promised
        }
    }

    pub fn promise(&mut self, ty: Type<'a>) -> Type<'a> {
        let promised = self.awaited(ty);
        self.standard("Promise", &[promised])
    }

    /// What a loop over it yields.
    pub fn element_of(&mut self, ty: Type<'a>) -> Type<'a> {
        let ty = self.bound(ty);
        self.map(ty, |checker, ty| match ty {
            Type::Array(element, _) => element.at(0),
            Type::Tuple(elements, _) => checker.union_of_elements(&elements),
            Type::Any | Type::Foreign => ty,
            _ if ty.is_nullish() => Type::Never,
            _ if ty.primitive() == Some(Primitive::String) => Type::STRING,
            _ => checker.yielded(ty).unwrap_or(Type::Unresolved),
        })
    }

    fn yielded(&mut self, ty: Type<'a>) -> Option<Type<'a>> {
        if let Some(arguments) = ty.as_standard(&ITERABLES) {
            return Some(arguments.at(0));
        }
        let mut names = ["[Symbol.iterator]", "[Symbol.asyncIterator]"].into_iter();
        let method = names.find_map(|name| self.member(ty, name))?;
        let method = self.type_of_member(method);
        let &signature = self.signatures(method, Invocation::Call).first()?;
        let iterator = self.result(signature);
        Some(self.standard_ancestor(iterator, &ITERABLES)?.at(0))
    }

    /// The element that a pattern or a literal index takes.
    pub fn element_at(&mut self, ty: Type<'a>, position: usize) -> Type<'a> {
        let ty = self.bound(ty);
        self.map(ty, |checker, ty| match ty {
            Type::Tuple(elements, _) => {
                let fixed = elements
                    .iter()
                    .take_while(|it| !matches!(it, Type::Rest(_)))
                    .count();
                match &elements[position.min(fixed)..] {
                    [] => Type::Undefined,
                    rest if position < fixed => checker.union_of_elements(&rest[..1]),
                    rest => checker.union_of_elements(rest),
                }
            }
            other => checker.element_of(other),
        })
    }

    pub fn intrinsic(&mut self, alias: Site<'a>, arguments: List<'a>) -> Type<'a> {
        let Some(&argument) = arguments.first() else {
            return Type::Undefined;
        };
        if self.is_generic(argument) {
            return Type::Intrinsic(alias, arguments);
        }
        self.map(argument, |checker, ty| match (alias.word(), ty) {
            ("Awaited", _) => checker.awaited(ty),
            ("NoInfer", _) => ty,
            (name, Type::Literal(Primitive::String, text, _)) => {
                let end = if name.ends_with("case") {
                    text.len()
                } else {
                    text.ceil_char_boundary(1)
                };
                let changed = match name {
                    "Uppercase" | "Capitalize" => text[..end].to_uppercase(),
                    _ => text[..end].to_lowercase(),
                };
                Type::Literal(
                    Primitive::String,
                    checker.text(&[&changed, &text[end..]]),
                    Flavor::Exact,
                )
            }
            _ => ty,
        })
    }
}
