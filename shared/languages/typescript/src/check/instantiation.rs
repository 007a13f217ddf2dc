//! Replaces type parameters.

use super::{Checker, List, Site, Type};
use crate::syntax::{Flags, Kind, Role};

/// Nested conditional types multiply their branches. A constraint with more says nothing of use.
const MAX_BRANCHES: usize = 64;

/// Parameters, and what stands for each. One that has nothing stays as it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mapping<'a> {
    pub from: List<'a>,
    pub to: List<'a>,
}

impl<'a> Mapping<'a> {
    pub const NONE: Self = Self::new(List::EMPTY, List::EMPTY);

    pub const fn new(from: List<'a>, to: List<'a>) -> Self {
        Self { from, to }
    }

    pub fn get(self, parameter: Type<'a>) -> Option<Type<'a>> {
        let Type::Parameter(wanted) = parameter else {
            return None;
        };
        let mut pairs = self.from.iter().zip(self.to.types());
        pairs
            .rfind(|(from, _)| matches!(from, Type::Parameter(site) if *site == wanted))
            .map(|(_, &to)| to)
    }
}

impl<'a> Checker<'a> {
    /// The type parameters that are visible at a site, outermost first.
    pub fn scope_of(&mut self, site: Site<'a>) -> List<'a> {
        let opens_scope = |inner: &Site| {
            let outer = inner.parent();
            match outer.kind() {
                Kind::Class | Kind::Interface | Kind::MappedType => true,
                Kind::ConditionalType => matches!(inner.role(), Role::Extends | Role::Then),
                kind => {
                    (kind == Kind::Alias || kind.is_function_like())
                        && outer.child(Role::TypeParameter).is_some()
                }
            }
        };
        let Some(outer) = site.and_ancestors().find(opens_scope).map(Site::parent) else {
            return List::EMPTY;
        };
        if let Some(&known) = self.scopes.get(&outer) {
            return known;
        }

        let mut parameters = self.parameters_of(outer).to_vec();
        match outer.kind() {
            Kind::Class | Kind::Interface => parameters.push(Type::Parameter(outer)),
            Kind::MappedType => {
                parameters.extend(outer.child(Role::Parameter).map(Type::Parameter))
            }
            Kind::ConditionalType => parameters.extend(inferred_in(outer)),
            _ => {}
        }
        let scope = self.list(&parameters);
        self.scopes.insert(outer, scope);
        scope
    }

    /// Those around a declaration, then its own.
    pub fn parameters_of(&mut self, declaration: Site<'a>) -> List<'a> {
        let outer = self.scope_of(declaration);
        let mut own = declaration
            .all(Role::TypeParameter)
            .map(Type::Parameter)
            .peekable();
        match own.peek() {
            Some(_) => self.list(&Vec::from_iter(outer.into_iter().chain(own))),
            None => outer,
        }
    }

    pub fn own_parameters(&mut self, declaration: Site<'a>) -> List<'a> {
        self.list(&Vec::from_iter(
            declaration.all(Role::TypeParameter).map(Type::Parameter),
        ))
    }

    pub fn mapping_for(&mut self, declaration: Site<'a>, arguments: List<'a>) -> Mapping<'a> {
        Mapping::new(self.parameters_of(declaration), arguments)
    }

    pub fn extended(
        &mut self,
        mapping: Mapping<'a>,
        from: &[Type<'a>],
        to: &[Type<'a>],
    ) -> Mapping<'a> {
        let paired = mapping.from.len().min(mapping.to.len());
        let from = self.list(&[&mapping.from[..paired], from].concat());
        Mapping::new(from, self.list(&[&mapping.to[..paired], to].concat()))
    }

    /// What a mapping's parameters stand for, with another type for one of them.
    pub fn arguments_with(
        &mut self,
        mapping: Mapping<'a>,
        parameter: Type<'a>,
        argument: Type<'a>,
    ) -> List<'a> {
        let pairs = mapping.from.into_iter().zip(mapping.to);
        let arguments = pairs.map(|(from, to)| if from == parameter { argument } else { to });
        self.list(&Vec::from_iter(arguments))
    }

    pub fn instantiate(&mut self, ty: Type<'a>, mapping: Mapping<'a>) -> Type<'a> {
        if !ty.has_parameters() || mapping.to.is_empty() || mapping.from == mapping.to {
            return ty;
        }
        if let Type::Parameter(_) = ty {
            return mapping.get(ty).unwrap_or(ty);
        }

        // All the lazy types of a declaration have one list of parts, so it is lists that are remembered.
        let parts = self.remember(
            |it| &mut it.instantiations,
            (ty.parts(), mapping),
            None,
            |checker| {
                let parts = checker.each(ty.parts(), |checker, part| {
                    checker.instantiate(part, mapping)
                });
                Some(checker.list(&parts))
            },
        );
        match parts {
            Some(parts) if parts == ty.parts() => ty,
            Some(parts) => self.reduced(ty.with_parts(parts)),
            None => Type::Unresolved,
        }
    }

    /// The type in one role of a node, instantiated.
    pub fn part_with(&mut self, site: Site<'a>, role: Role, mapping: Mapping<'a>) -> Type<'a> {
        let ty = self.part(site, role);
        self.instantiate(ty, mapping)
    }

    /// A type whose parts were replaced, in the simplest form that those allow.
    fn reduced(&mut self, ty: Type<'a>) -> Type<'a> {
        use Type as T;
        if let T::Instance(..) | T::Value(..) | T::Object(..) | T::Array(..) = ty {
            return ty;
        }
        self.remember(
            |it| &mut it.reductions,
            ty,
            T::Unresolved,
            |checker| match ty {
                T::Union(parts) => checker.union(&parts),
                T::Intersection(parts) => checker.intersection(&parts),
                T::Template(parts) => checker.template(&parts),
                T::Tuple(parts, flavor) => checker.tuple(&parts, flavor),
                T::KeyOf(parts) => checker.keys_of(parts[0]),
                T::Indexed(parts) => checker.indexed(parts[0], parts[1]),
                T::Mapped(site, scope) => checker.mapped(site, scope),
                T::Conditional(site, scope) => checker.conditional(site, scope),
                T::Intrinsic(site, arguments) => checker.intrinsic(site, arguments),
                other => other,
            },
        )
    }

    /// With the aliases at its top replaced by their definitions.
    pub fn unrolled(&mut self, ty: Type<'a>) -> Type<'a> {
        self.map(ty, |checker, ty| match ty {
            Type::Recursive(alias, arguments) => checker.aliased(alias, arguments),
            other => other,
        })
    }

    /// Whether what it comes to depends on a type parameter.
    pub fn is_generic(&mut self, ty: Type<'a>) -> bool {
        match ty {
            _ if !ty.has_parameters() => false,
            Type::Parameter(_)
            | Type::KeyOf(_)
            | Type::Indexed(_)
            | Type::Conditional(..)
            | Type::Intrinsic(..) => true,
            Type::Union(parts)
            | Type::Intersection(parts)
            | Type::Template(parts)
            | Type::Rest(parts) => parts.into_iter().any(|part| self.is_generic(part)),
            Type::Tuple(parts, _) => parts
                .into_iter()
                .any(|it| matches!(it, Type::Rest(_)) && self.is_generic(it)),
            Type::Mapped(site, scope) => {
                let keys = self.mapped_keys(site, scope);
                self.is_generic(keys)
            }
            _ => false,
        }
    }

    /// What is known of a type that waits for a parameter, or `None` for any other.
    pub fn constraint(&mut self, ty: Type<'a>) -> Option<Type<'a>> {
        use Type::{Conditional, Indexed, Intrinsic, KeyOf, Parameter, Recursive};
        if !matches!(
            ty,
            Parameter(_) | KeyOf(_) | Indexed(_) | Conditional(..) | Intrinsic(..) | Recursive(..)
        ) {
            return None;
        }
        self.remember(
            |it| &mut it.constraints,
            ty,
            Some(Type::Unresolved),
            |checker| {
                let bound = match ty {
                    Parameter(site) if site.kind() != Kind::TypeParameter => {
                        checker.own_instance(site)
                    }
                    Parameter(site) => checker
                        .written_in(site, Role::Type)
                        .unwrap_or(Type::Unknown),
                    Conditional(site, scope) => checker.either_branch(site, scope),
                    Recursive(..) => checker.unrolled(ty),
                    KeyOf(_) => checker.union(&[Type::STRING, Type::NUMBER]),
                    _ => {
                        let parts = checker.each(ty.parts(), Self::bound);
                        let parts = checker.list(&parts);
                        let reduced = checker.reduced(ty.with_parts(parts));
                        if reduced == ty {
                            Type::Unknown
                        } else {
                            reduced
                        }
                    }
                };
                let bound = checker.bound(bound);
                let is_sprawling = bound.has_parameters() && bound.parts().len() > MAX_BRANCHES;
                Some(if is_sprawling {
                    Type::Unresolved
                } else {
                    bound
                })
            },
        )
    }

    /// With every alternative that waits for a parameter replaced by its constraint.
    pub fn bound(&mut self, ty: Type<'a>) -> Type<'a> {
        self.map(ty, |checker, ty| match ty {
            Type::Intersection(parts) if ty.has_parameters() => {
                let parts = checker.each(parts, Self::bound);
                checker.intersection(&parts)
            }
            _ => checker.constraint(ty).unwrap_or(ty),
        })
    }

    /// A class or an interface as its own members see it.
    pub fn own_instance(&mut self, declaration: Site<'a>) -> Type<'a> {
        let merged = self.merged(declaration).iter().copied();
        let class = merged.clone().find(|it| it.kind() == Kind::Class);
        let first = class.or(merged.clone().next()).unwrap_or(declaration);
        Type::Instance(first, self.parameters_of(declaration))
    }
}

/// The parameters that a conditional type's pattern declares.
pub fn inferred_in(conditional: Site) -> impl Iterator<Item = Type> {
    let pattern = conditional.child(Role::Extends).into_iter();
    let declared = pattern
        .flat_map(Site::subtree)
        .filter(|it| it.has(Flags::INFERRED));
    declared.map(Type::Parameter)
}
