//! Mapped types. A member that one takes over keeps its declaration.

use super::members::Typing;
use super::{Checker, Fit, Flavor, List, Mapping, Member, Primitive, Site, Type};
use crate::syntax::{Flags, Kind, Role};

/// A key that a mapped type has.
#[derive(Clone, Copy)]
pub struct MappedKey<'a> {
    pub name: Type<'a>,
    /// The key that it was made from.
    original: Type<'a>,
}

impl<'a> Checker<'a> {
    /// One over `keyof T` is taken of each alternative of `T`, and keeps arrays and primitives.
    pub fn mapped(&mut self, site: Site<'a>, scope: List<'a>) -> Type<'a> {
        let mapping = self.mapping_for(site, scope);
        let subject = keyed_over(site).map(|subject| self.written(subject));
        let Some((subject, argument)) = subject.and_then(|it| Some((it, mapping.get(it)?))) else {
            return Type::Mapped(site, scope);
        };

        let argument = self.unrolled(argument);
        self.map(argument, |checker, ty| {
            let scope = checker.arguments_with(mapping, subject, ty);
            let flavor = |old| match old {
                _ if site.has(Flags::READONLY) => Flavor::Exact,
                Flavor::Exact if !site.has(Flags::MUTABLE) => old,
                _ => Flavor::Widened,
            };
            match ty {
                Type::Unresolved | Type::Foreign | Type::Enum(_) => ty,
                _ if ty.primitive().is_some() || ty.is_nullish() => ty,
                _ if site.child(Role::Key).is_some() => Type::Mapped(site, scope),
                Type::Array(_, old) => {
                    let element = checker.mapped_value(site, scope, Type::NUMBER);
                    Type::Array(checker.list(&[element]), flavor(old))
                }
                Type::Tuple(elements, old) if !checker.is_generic(ty) => {
                    let elements = checker.each(0..elements.len(), |checker, position| {
                        let key = Type::string(checker.text(&[&position.to_string()]));
                        checker.mapped_value(site, scope, key)
                    });
                    checker.tuple(&elements, flavor(old))
                }
                _ => Type::Mapped(site, scope),
            }
        })
    }

    /// The keys that it ranges over, before any are renamed.
    pub fn mapped_keys(&mut self, site: Site<'a>, scope: List<'a>) -> Type<'a> {
        let mapping = self.mapping_for(site, scope);
        let key = site.child(Role::Parameter);
        key.map_or(Type::Unresolved, |key| {
            self.part_with(key, Role::Type, mapping)
        })
    }

    pub fn mapped_value(&mut self, site: Site<'a>, scope: List<'a>, key: Type<'a>) -> Type<'a> {
        let mapping = self.with_key(site, scope, key);
        self.part_with(site, Role::Type, mapping)
    }

    fn with_key(&mut self, site: Site<'a>, scope: List<'a>, key: Type<'a>) -> Mapping<'a> {
        let mapping = self.mapping_for(site, scope);
        let parameter = site.child(Role::Parameter).map(Type::Parameter);
        self.extended(mapping, parameter.as_slice(), &[key])
    }

    /// The `T` of `K in keyof T`, also where `K` ranges over a parameter that extends `keyof T`.
    pub fn mapped_origin(&mut self, site: Site<'a>, scope: List<'a>) -> Option<Type<'a>> {
        let subject = keyed_over(site).or_else(|| {
            match self.written_in(site.child(Role::Parameter)?, Role::Type)? {
                Type::Parameter(keys) => operand_of_keyof(keys),
                _ => None,
            }
        })?;
        let (subject, mapping) = (self.written(subject), self.mapping_for(site, scope));
        Some(self.instantiate(subject, mapping))
    }

    pub fn mapped_entries(&mut self, site: Site<'a>, scope: List<'a>) -> &'a [MappedKey<'a>] {
        self.remember(
            |it| &mut it.renamed_keys,
            Type::Mapped(site, scope),
            &[],
            |checker| {
                let origin = keyed_over(site).and_then(|_| checker.mapped_origin(site, scope));
                let keys: Vec<_> = match origin.map(|origin| checker.bound(origin)) {
                    // `keyof` would let `string` swallow the names.
                    Some(origin) if origin != Type::Any => {
                        let names = checker
                            .member_names(origin)
                            .iter()
                            .map(|name| Type::string(name));
                        let all = checker.keys_of(origin).alternatives();
                        names.chain(all.filter(|key| !key.is_unit())).collect()
                    }
                    _ => match checker.mapped_keys(site, scope) {
                        Type::Enum(whole) if whole.kind() == Kind::Enum => {
                            whole.children().map(Type::Enum).collect()
                        }
                        keys => checker.bound(keys).alternatives().collect(),
                    },
                };

                let mut entries = Vec::new();
                for key in keys {
                    let renamed = site
                        .child(Role::Key)
                        .map(|_| checker.with_key(site, scope, key));
                    let names =
                        renamed.map_or(key, |mapping| checker.part_with(site, Role::Key, mapping));
                    entries.extend(names.alternatives().map(|name| MappedKey {
                        name,
                        original: key,
                    }));
                }
                checker.arena.alloc_slice_copy(&entries)
            },
        )
    }

    pub fn mapped_member(
        &mut self,
        site: Site<'a>,
        scope: List<'a>,
        name: &'a str,
    ) -> Option<Member<'a>> {
        let origin = self.mapped_origin(site, scope);
        let key = if keyed_over(site).is_some() && site.child(Role::Key).is_none() {
            self.member(origin?, name)
                .filter(|it| !it.flags.intersects(Flags::RESTRICTED))?;
            Type::string(name)
        } else {
            let mut entries = self.mapped_entries(site, scope).iter();
            let entry = entries.find(|it| self.key_name(it.name) == Some(name))?;
            entry.original
        };

        let original = origin.zip(self.key_name(key));
        let original = original.and_then(|(origin, name)| self.member(origin, name));
        let modifiers = Flags::OPTIONAL | Flags::READONLY;
        let mut flags = original.map_or(Flags::empty(), |it| it.flags) & modifiers
            | site.node().flags & modifiers;
        flags.remove(
            Flags::OPTIONAL.when(site.has(Flags::REQUIRED))
                | Flags::READONLY.when(site.has(Flags::MUTABLE)),
        );
        let is_renamed = self.key_name(key) != Some(name);
        Some(Member {
            sites: original.filter(|_| !is_renamed).map_or(&[], |it| it.sites),
            flags,
            typing: Typing::Mapped { site, scope, key },
        })
    }

    pub fn mapped_index(
        &mut self,
        site: Site<'a>,
        scope: List<'a>,
        wanted: Primitive,
    ) -> Option<Type<'a>> {
        let entries = self.mapped_entries(site, scope);
        let entry = entries.iter().find(|&&MappedKey { name, .. }| {
            let is_pattern = !name.is_unit() && self.fits(name, Type::Primitive(wanted)) != Fit::No;
            is_pattern || name == Type::STRING
        })?;
        Some(self.mapped_value(site, scope, entry.original))
    }
}

/// The `T` of `[K in keyof T]`.
pub fn keyed_over(mapped: Site) -> Option<Site> {
    operand_of_keyof(mapped.child(Role::Parameter)?)
}

fn operand_of_keyof(parameter: Site) -> Option<Site> {
    let constraint = parameter
        .child(Role::Type)
        .filter(|it| it.kind() == Kind::KeyOf)?;
    constraint.child(Role::Type)
}
