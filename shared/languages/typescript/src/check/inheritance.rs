//! The members of classes and interfaces, and what those inherit.

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::assignments::assignments_to_this;
use super::members::Typing;
use super::site::declared_in;
use super::{Binding, Checker, Invocation, List, Mapping, Member, Site, Type};
use crate::syntax::{Flags, Kind, Meaning, Role};

impl<'a> Checker<'a> {
    /// The declarations that give an instance its members, each with what its parameters stand for.
    pub fn bodies(
        &mut self,
        site: Site<'a>,
        arguments: List<'a>,
        this: Type<'a>,
    ) -> Vec<(Site<'a>, Mapping<'a>)> {
        let bodies = self.merged(site).iter().copied();
        let bodies = bodies.filter(|it| matches!(it.kind(), Kind::Class | Kind::Interface));
        self.each(bodies, |checker, body| {
            let mapping = checker.mapping_for(body, arguments);
            (
                body,
                checker.extended(mapping, &[Type::Parameter(body)], &[this]),
            )
        })
    }

    pub fn instance_member(
        &mut self,
        site: Site<'a>,
        arguments: List<'a>,
        name: &'a str,
        this: Type<'a>,
    ) -> Option<Member<'a>> {
        let mut overloads = Vec::new();
        for (body, mapping) in self.bodies(site, arguments, this) {
            let own = self.children_named(body, name).iter().copied();
            let own = own.filter(|it| !it.has(Flags::STATIC)).collect_vec();
            overloads.extend(self.declared_member(&own, mapping, None));
        }

        match overloads[..] {
            // Overloads of a later declaration are tried first.
            [first, _, ..]
                if overloads
                    .iter()
                    .all(|it| it.sites[0].kind() == Kind::Method) =>
            {
                overloads.reverse();
                let typing = Typing::Intersection(self.arena.alloc_slice_copy(&overloads));
                let sites = self
                    .arena
                    .alloc_slice_fill_iter(overloads.iter().map(|it| it.sites[0]));
                Some(Member {
                    sites,
                    typing,
                    ..first
                })
            }
            [first, ..] => Some(first),
            [] => {
                let mut bases = self.bases(Type::Instance(site, arguments)).into_iter();
                let inherited = bases.find_map(|base| self.member_for(base, name, this));
                (self.assigned_member(site, ".prototype.", name))
                    .or(inherited.copied())
                    .or_else(|| self.constructed_member(site, name))
            }
        }
    }

    pub fn static_member(
        &mut self,
        site: Site<'a>,
        scope: List<'a>,
        name: &'a str,
    ) -> Option<Member<'a>> {
        if site.role() == Role::Member {
            return None;
        }
        if name == "prototype" && !site.has(Flags::ARROW) {
            let typing = Typing::Known(self.declared_instance(site, scope));
            return Some(Member {
                sites: &[],
                flags: Flags::READONLY,
                typing,
            });
        }
        if site.kind() == Kind::Class {
            let own = self.children_named(site, name).iter().copied();
            let own = own.filter(|it| it.has(Flags::STATIC)).collect_vec();
            let mapping = self.mapping_for(site, scope);
            if let Some(member) = self.declared_member(&own, mapping, None) {
                return Some(member);
            }
        }
        if let Some(found) = self.in_namespace(site, name, Meaning::VALUE) {
            return self.bound_member(Binding::Declared(found));
        }
        self.assigned_member(site, ".", name).or_else(|| {
            let base = self.static_base(Type::Value(site, scope))?;
            self.member(base, name).copied()
        })
    }

    /// With `any` for each of its own parameters.
    pub fn declared_instance(&mut self, class: Site<'a>, scope: List<'a>) -> Type<'a> {
        let own = class.all(Role::TypeParameter).map(|_| Type::Any);
        Type::Instance(
            class,
            self.list(&Vec::from_iter(scope.into_iter().chain(own))),
        )
    }

    /// The value that a class extends.
    pub fn static_base(&mut self, class: Type<'a>) -> Option<Type<'a>> {
        let Type::Value(site, scope) = class else {
            return None;
        };
        let base = self.type_in(
            site.child(Role::Extends)
                .filter(|_| site.kind() == Kind::Class)?,
            Role::Subject,
        );
        let mapping = self.mapping_for(site, scope);
        Some(self.instantiate(base, mapping))
    }

    pub fn own_names(&mut self, site: Site<'a>, is_static: bool) -> Vec<&'a str> {
        let merged = if site.role() == Role::Member {
            &[]
        } else {
            self.merged(site)
        };
        let members = merged.iter().flat_map(|&body| {
            declared_in(body)
                .into_iter()
                .filter(move |it| match body.kind() {
                    Kind::Class | Kind::Interface => it.has(Flags::STATIC) == is_static,
                    Kind::Namespace => {
                        is_static
                            && it.has(Flags::EXPORTED)
                            && it.kind().meaning().contains(Meaning::VALUE)
                    }
                    kind => is_static && kind == Kind::Enum,
                })
        });
        let constructed = assignments_to_this(site)
            .filter(|_| !is_static)
            .map(|(target, _)| target);
        let mut names = members.chain(constructed).map(Site::word).collect_vec();
        names.extend(self.assigned_names(site, if is_static { "." } else { ".prototype." }));
        names
    }

    /// What an instance's declarations extend.
    pub fn bases(&mut self, instance: Type<'a>) -> Vec<Type<'a>> {
        let Type::Instance(site, arguments) = instance else {
            return Vec::new();
        };
        let mut bases = Vec::new();
        for (body, mapping) in self.bodies(site, arguments, instance) {
            // A mixin's base is known only once its parameter is.
            let clause = body
                .child(Role::Extends)
                .filter(|_| body.kind() == Kind::Class);
            if let Some(clause) = clause
                && let value @ Type::Parameter(_) = self.type_in(clause, Role::Subject)
            {
                let value = self.instantiate(value, mapping);
                bases.push(self.extended_instance(clause, value));
                continue;
            }
            let written = self.written_bases(body);
            bases.extend(self.each(written, |checker, base| checker.instantiate(base, mapping)));
        }
        bases
    }

    pub fn written_bases(&mut self, body: Site<'a>) -> List<'a> {
        if body.child(Role::Extends).is_none() {
            return List::EMPTY;
        }
        self.remember(
            |it| &mut it.bases,
            body,
            List::EMPTY,
            |checker| {
                let bases =
                    checker.each(body.all(Role::Extends), |checker, base| match body.kind() {
                        Kind::Class => {
                            let value = checker.type_in(base, Role::Subject);
                            checker.extended_instance(base, value)
                        }
                        _ => checker.written(base),
                    });
                checker.list(&bases)
            },
        )
    }

    fn extended_instance(&mut self, clause: Site<'a>, value: Type<'a>) -> Type<'a> {
        let given = self.each(clause.all(Role::TypeArgument), Self::written);
        match value {
            Type::Outside(name, _) => return Type::Outside(name, self.list(&given)),
            Type::Value(class, scope) if class.kind() == Kind::Class => {
                let (instance, mapping) = (
                    self.declared_type(class, &given),
                    self.mapping_for(class, scope),
                );
                return self.instantiate(instance, mapping);
            }
            _ => {}
        }

        let signatures = self.signatures(value, Invocation::New);
        let fitting = signatures
            .iter()
            .find(|it| it.generics.len() == given.len());
        let Some(&signature) = fitting.or(signatures.first()) else {
            return Type::Unresolved;
        };
        let (instance, mapping) = (
            self.result(signature),
            self.given_arguments(signature, &given),
        );
        self.instantiate(instance, mapping)
    }

    /// A type and all that it inherits from, nearest first.
    pub fn ancestry(&mut self, ty: Type<'a>) -> List<'a> {
        self.remember(
            |it| &mut it.ancestries,
            ty,
            List::EMPTY,
            |checker| {
                let (own, parents) = match ty {
                    Type::Intersection(parts) => (None, parts.to_vec()),
                    Type::Instance(..) => (Some(ty), checker.bases(ty)),
                    _ => (Some(ty), Vec::from_iter(checker.constraint(ty))),
                };
                let inherited = checker.each(parents, Self::ancestry).into_iter().flatten();
                checker.list(
                    &own.into_iter()
                        .chain(inherited)
                        .unique_with_hasher(FxBuildHasher)
                        .collect_vec(),
                )
            },
        )
    }

    /// The arguments with which a type inherits from a class or an interface.
    pub fn as_instance_of(&mut self, ty: Type<'a>, wanted: Site<'a>) -> Option<List<'a>> {
        self.ancestry(ty)
            .into_iter()
            .find_map(|ancestor| match ancestor {
                Type::Instance(site, arguments) if site == wanted => Some(arguments),
                _ => None,
            })
    }

    pub fn standard_ancestor(&mut self, ty: Type<'a>, names: &[&str]) -> Option<List<'a>> {
        if !matches!(
            ty,
            Type::Instance(..) | Type::Intersection(_) | Type::Parameter(_)
        ) {
            return None;
        }
        let inherited = || {
            self.ancestry(ty)
                .into_iter()
                .find_map(|it| it.as_standard(names))
        };
        ty.as_standard(names).or_else(inherited)
    }
}
