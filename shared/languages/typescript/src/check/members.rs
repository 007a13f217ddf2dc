//! Finds a member of a type. Its declarations are known before, and without, its type.

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{Binding, Checker, Flavor, Invocation, List, Mapping, Primitive, Site, Type};
use crate::syntax::{Flags, Kind, Meaning, Role};

#[derive(Clone, Copy)]
pub struct Member<'a> {
    /// One for each type of a union or an intersection that has it.
    pub sites: &'a [Site<'a>],
    pub flags: Flags,
    pub typing: Typing<'a>,
}

/// Where a member's type comes from.
#[derive(Clone, Copy)]
pub enum Typing<'a> {
    Known(Type<'a>),
    Bound(Binding<'a>),
    /// An object literal's has that literal's flavor.
    Declared(Site<'a>, Mapping<'a>, Option<Flavor>),
    Mapped {
        site: Site<'a>,
        scope: List<'a>,
        key: Type<'a>,
    },
    Union(&'a [Member<'a>]),
    Intersection(&'a [Member<'a>]),
}

impl<'a> Member<'a> {
    fn of_type(ty: Type<'a>) -> Self {
        Self {
            sites: &[],
            flags: Flags::empty(),
            typing: Typing::Known(ty),
        }
    }

    /// What it stands for, if it is a module's or a namespace's.
    pub fn binding(&self) -> Option<Binding<'a>> {
        match self.typing {
            Typing::Bound(binding) => Some(binding),
            _ => None,
        }
    }

    /// Its one declaration, if no other type was mapped or combined to make it.
    pub fn declaration(&self) -> Option<Site<'a>> {
        match self.typing {
            Typing::Declared(site, ..) => Some(site),
            _ => None,
        }
    }

    pub fn is_method(&self) -> bool {
        self.sites.iter().any(|it| it.kind() == Kind::Method)
    }

    pub fn is_optional(&self) -> bool {
        self.flags.contains(Flags::OPTIONAL)
    }
}

impl<'a> Checker<'a> {
    /// Not those that every object or function has.
    pub fn member(&mut self, ty: Type<'a>, name: &'a str) -> Option<&'a Member<'a>> {
        self.member_for(ty, name, ty)
    }

    /// What `value.name` selects.
    pub fn selected(&mut self, ty: Type<'a>, name: &'a str) -> Option<&'a Member<'a>> {
        self.member(ty, name).or_else(|| {
            let holder = match name {
                "call" | "apply" | "bind" | "name" | "length" if self.is_callable(ty) => {
                    "CallableFunction"
                }
                "toString" | "valueOf" | "hasOwnProperty" | "constructor" if self.is_closed(ty) => {
                    "Object"
                }
                _ => return None,
            };
            let holder = self.standard(holder, &[]);
            self.member(holder, name)
        })
    }

    pub fn is_callable(&mut self, ty: Type<'a>) -> bool {
        [Invocation::Call, Invocation::New]
            .into_iter()
            .any(|how| !self.signatures(ty, how).is_empty())
    }

    /// The type of `value.name`.
    pub fn property(&mut self, ty: Type<'a>, name: &'a str) -> Type<'a> {
        if let Some(member) = self.selected(ty, name) {
            return self.type_of_member(member);
        }
        let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
        let primitive = if is_number {
            Primitive::Number
        } else {
            Primitive::String
        };
        let indexed = self.index_type(ty, primitive);
        indexed.unwrap_or_else(|| match self.non_nullish(ty) {
            Type::Outside(_, arguments) if !arguments.is_empty() => Type::Unresolved,
            Type::Outside(holder, _) if !holder.contains('.') => {
                Type::Outside(self.outside_member(holder, name), List::EMPTY)
            }
            Type::Outside(..) | Type::Foreign => Type::Foreign,
            Type::Intersection(parts)
                if parts
                    .iter()
                    .any(|it| matches!(it, Type::Outside(..)) && it.parts().is_empty()) =>
            {
                Type::Foreign
            }
            Type::Any => Type::Any,
            _ => Type::Unresolved,
        })
    }

    /// `this` is the type on which the lookup started.
    pub fn member_for(
        &mut self,
        ty: Type<'a>,
        name: &'a str,
        this: Type<'a>,
    ) -> Option<&'a Member<'a>> {
        if ty.is_opaque() || ty.is_nullish() {
            return None;
        }
        self.remember(
            |it| &mut it.members,
            (ty, name, this),
            None,
            |checker| {
                let member = checker.find_member(ty, name, this)?;
                Some(checker.arena.alloc(member))
            },
        )
    }

    fn find_member(&mut self, ty: Type<'a>, name: &'a str, this: Type<'a>) -> Option<Member<'a>> {
        match ty {
            Type::Instance(site, arguments) => self.instance_member(site, arguments, name, this),
            Type::Value(site, scope) => self.static_member(site, scope, name),
            Type::Object(site, scope, flavor) => {
                let mapping = self.mapping_for(site, scope);
                self.literal_member(site, mapping, flavor, name)
                    .or_else(|| self.assigned_member(site, ".", name))
            }
            Type::Mapped(site, scope) => self.mapped_member(site, scope, name),
            Type::Module(module) => {
                let binding = self.export(module, name, Meaning::VALUE);
                self.bound_member(binding)
            }
            Type::Union(parts) => self.union_member(parts, name),
            Type::Intersection(parts) => {
                let this = if matches!(this, Type::Union(_)) {
                    ty
                } else {
                    this
                };
                let found = self.each(parts, |checker, part| checker.member_for(part, name, this));
                self.combined(found.into_iter().flatten().copied().collect(), false)
            }
            Type::Tuple(elements, _) if name.parse().is_ok_and(|at: usize| at < elements.len()) => {
                Some(Member::of_type(self.element_at(ty, name.parse().ok()?)))
            }
            Type::Tuple(elements, _)
                if name == "length"
                    && !elements
                        .iter()
                        .any(|it| matches!(it, Type::Rest(_) | Type::Optional(_))) =>
            {
                let length = self.text(&[&elements.len().to_string()]);
                Some(Member::of_type(Type::Literal(
                    Primitive::Number,
                    length,
                    Flavor::Exact,
                )))
            }
            _ => {
                let apparent = self.apparent(ty)?;
                let this = if matches!(ty, Type::Recursive(..)) {
                    apparent
                } else {
                    this
                };
                self.member_for(apparent, name, this).copied()
            }
        }
    }

    /// The type that has the members of an array, a primitive or a type parameter.
    pub fn apparent(&mut self, ty: Type<'a>) -> Option<Type<'a>> {
        if let Type::Array(_, flavor) | Type::Tuple(_, flavor) = ty {
            let element = self.element_of(ty);
            let element = if flavor == Flavor::Fresh {
                self.widened(element)
            } else {
                element
            };
            let name = if flavor == Flavor::Exact {
                "ReadonlyArray"
            } else {
                "Array"
            };
            return Some(self.standard(name, &[element]));
        }
        self.constraint(ty).or_else(|| {
            let name = match self.primitive_of(ty)? {
                Primitive::String => "String",
                Primitive::Number => "Number",
                Primitive::BigInt => "BigInt",
                Primitive::Boolean => "Boolean",
                Primitive::Symbol => "Symbol",
            };
            Some(self.standard(name, &[]))
        })
    }

    /// Alternatives that lack it are taken to have been ruled out.
    fn union_member(&mut self, parts: List<'a>, name: &'a str) -> Option<Member<'a>> {
        let is_array = |ty: &Type| matches!(ty, Type::Array(..) | Type::Tuple(..));
        let (arrays, mut others): (Vec<_>, Vec<_>) = parts.into_iter().partition(is_array);
        if arrays.len() > 1 && name.parse::<usize>().is_err() {
            let arrays = self.union(&arrays);
            let element = self.element_of(arrays);
            others.push(self.array(element));
        } else {
            others.extend(arrays);
        }
        let found = self.each(others, |checker, part| checker.member(part, name));
        self.combined(found.into_iter().flatten().copied().collect(), true)
    }

    pub fn combined(&mut self, members: Vec<Member<'a>>, is_union: bool) -> Option<Member<'a>> {
        if members.len() < 2 {
            return members.first().copied();
        }
        let members = self.arena.alloc_slice_copy(&members);
        let sites = members
            .iter()
            .flat_map(|it| it.sites)
            .copied()
            .unique_with_hasher(FxBuildHasher)
            .collect_vec();
        let flags = members.iter().map(|it| it.flags);
        Some(Member {
            sites: self.arena.alloc_slice_copy(&sites),
            flags: flags.reduce(|all, one| if is_union { all | one } else { all & one })?,
            typing: if is_union {
                Typing::Union(members)
            } else {
                Typing::Intersection(members)
            },
        })
    }

    pub fn bound_member(&mut self, binding: Binding<'a>) -> Option<Member<'a>> {
        let sites: &[Site] = match binding {
            Binding::Declared(site) => self.arena.alloc_slice_copy(&[site]),
            Binding::Member(member) => return Some(*member),
            Binding::Module(_) | Binding::Outside(_) => &[],
            Binding::Missing | Binding::Unresolved => return None,
        };
        Some(Member {
            sites,
            flags: Flags::READONLY,
            typing: Typing::Bound(binding),
        })
    }

    /// `declarations` are the overloads or the accessors of one name.
    pub fn declared_member(
        &mut self,
        declarations: &[Site<'a>],
        mapping: Mapping<'a>,
        flavor: Option<Flavor>,
    ) -> Option<Member<'a>> {
        let site = declarations
            .iter()
            .copied()
            .min_by_key(|it| it.kind() == Kind::Setter)?;
        let is_readonly = declarations.iter().all(|it| it.kind() == Kind::Getter)
            || (flavor == Some(Flavor::Exact));
        let mut flags = site.node().flags | Flags::READONLY.when(is_readonly);
        flags.remove(
            Flags::OPTIONAL
                .when(site.kind() == Kind::Parameter && site.child(Role::Value).is_some()),
        );
        Some(Member {
            sites: self.arena.alloc_slice_copy(&[site]),
            flags,
            typing: Typing::Declared(site, mapping, flavor),
        })
    }

    pub fn type_of_member(&mut self, member: &Member<'a>) -> Type<'a> {
        let ty = match member.typing {
            Typing::Known(ty) => ty,
            Typing::Bound(binding) => self.type_of_binding(binding),
            Typing::Declared(site, mapping, flavor) => {
                let ty = self.type_of(site);
                let ty = match flavor {
                    Some(Flavor::Widened) => self.widened(ty),
                    Some(Flavor::Exact) => self.exact(ty),
                    Some(Flavor::Fresh) | None => ty,
                };
                self.instantiate(ty, mapping)
            }
            Typing::Mapped { site, scope, key } => match self.mapped_value(site, scope, key) {
                ty if site.has(Flags::REQUIRED) => self.defined(ty),
                ty => ty,
            },
            Typing::Union(members) => {
                let types = self.each(members, Self::type_of_member);
                self.union(&types)
            }
            Typing::Intersection(members) => {
                let types = self.each(members, Self::type_of_member);
                self.intersection(&types)
            }
        };
        if member.is_optional() {
            self.or_undefined(ty)
        } else {
            ty
        }
    }
}
