//! The types of variables, parameters, properties and `this`.

use super::assignments::top_level_holder;
use super::unions::is_empty_object;
use super::{Checker, Horizon, List, Site, Type};
use crate::syntax::{Flags, Kind, Meaning, Role};

impl<'a> Checker<'a> {
    pub fn type_of_declaration(&mut self, site: Site<'a>) -> Type<'a> {
        let declared = match site.kind() {
            Kind::Getter => return self.result_of(site),
            Kind::Setter => return self.type_in(site, Role::Parameter),
            Kind::Binding => return self.type_of_part(site),
            Kind::Variable | Kind::Parameter | Kind::Property => self.written_in(site, Role::Type),
            _ => return Type::Unresolved,
        };
        let ty = declared.unwrap_or_else(|| match (site.kind(), site.parent().kind()) {
            (Kind::Parameter, _) => self.type_of_parameter(site),
            (Kind::Property, Kind::Enum) => Type::Enum(site),
            (Kind::Property, Kind::Object) => self.type_in(site, Role::Value),
            (Kind::Property, Kind::Class) if site.child(Role::Value).is_none() => {
                self.type_of_field(site)
            }
            (_, Kind::ForIn) => Type::STRING,
            (_, Kind::ForOf) => self.type_of_iteration(site.parent()),
            _ => self.type_of_initializer(site),
        });
        let is_optional = site.kind() == Kind::Parameter && site.has(Flags::OPTIONAL);
        if is_optional {
            self.or_undefined(ty)
        } else {
            ty
        }
    }

    fn type_of_initializer(&mut self, site: Site<'a>) -> Type<'a> {
        let Some(value) = site.child(Role::Value) else {
            return Type::Any;
        };
        match self.type_of(value) {
            ty if site.child(Role::Pattern).is_some() => ty,
            ty if site.has(Flags::CONST | Flags::READONLY) => self.stored(ty),
            ty if ty.is_nullish() => Type::Any,
            Type::Enum(member) if member.kind() == Kind::Property => Type::Enum(member.parent()),
            ty => self.widened(ty),
        }
    }

    fn type_of_iteration(&mut self, site: Site<'a>) -> Type<'a> {
        let iterable = self.type_in(site, Role::Value);
        let element = self.element_of(iterable);
        if site.has(Flags::ASYNC) {
            self.awaited(element)
        } else {
            element
        }
    }

    /// What the constructor assigns to a field that has neither a type nor a value.
    fn type_of_field(&mut self, field: Site<'a>) -> Type<'a> {
        let constructors = field
            .parent()
            .children()
            .filter(|it| it.kind() == Kind::Constructor);
        let mut assignments = constructors.flat_map(|it| it.in_own_body(Kind::Assign));
        let sets_it = |it: &Site| {
            let target = it
                .child(Role::Subject)
                .filter(|target| target.word() == field.word());
            target
                .and_then(|it| it.child(Role::Subject))
                .is_some_and(|it| it.kind() == Kind::This)
        };
        assignments.find(sets_it).map_or(Type::Any, |assignment| {
            let ty = self.type_of(assignment);
            self.widened(ty)
        })
    }

    fn type_of_parameter(&mut self, parameter: Site<'a>) -> Type<'a> {
        let function = parameter.parent();
        if !function.kind().is_function_like() {
            return Type::Unknown;
        }
        let given = match self.expected_signatures(function, Horizon::before(function)) {
            Some(signatures) if signatures.is_empty() => Some(Type::Unresolved),
            Some(signatures) => {
                let types = self.each(signatures, |checker, signature| {
                    match parameter.has(Flags::REST) {
                        true => Some(checker.parameters_from(signature, parameter.position())),
                        false => checker.parameter_type(signature, parameter.position()),
                    }
                });
                let types = Vec::from_iter(types.into_iter().flatten());
                (!types.is_empty()).then(|| self.union(&types))
            }
            None => None,
        };
        self.with_default(parameter, given).unwrap_or(Type::Any)
    }

    fn with_default(&mut self, binder: Site<'a>, given: Option<Type<'a>>) -> Option<Type<'a>> {
        match (given, binder.child(Role::Value)) {
            (Some(Type::Unresolved | Type::Undefined) | None, Some(default)) => {
                let ty = self.type_of(default);
                let is_vague = ty.is_nullish() || is_empty_object(ty);
                if is_vague {
                    given
                } else {
                    Some(self.widened(ty))
                }
            }
            (Some(ty), Some(_)) => Some(self.defined(ty)),
            (given, None) => given,
        }
    }

    /// The type of what a pattern takes apart.
    pub fn type_of_whole(&mut self, binding: Site<'a>) -> Type<'a> {
        self.type_of(binding.parent().parent())
    }

    fn type_of_part(&mut self, binding: Site<'a>) -> Type<'a> {
        let whole = self.type_of_whole(binding);
        let ty = match binding.child(Role::Key) {
            Some(key) => self.property(whole, key.word()),
            None if binding.parent().kind() == Kind::ObjectPattern => whole,
            None if binding.has(Flags::REST) => {
                let element = self.element_of(whole);
                self.array(element)
            }
            None => self.element_at(whole, binding.position()),
        };
        let ty = self.with_default(binding, Some(ty)).unwrap_or(ty);
        if binding.child(Role::Pattern).is_some() {
            ty
        } else {
            self.widened(ty)
        }
    }

    pub fn type_of_this(&mut self, site: Site<'a>) -> Type<'a> {
        let Some(owner) = this_owner(site) else {
            return Type::Unresolved;
        };
        if let Some(written) = self.written_in(owner, Role::Receiver) {
            return written;
        }
        let holder = owner.parent();
        match holder.kind() {
            Kind::Class if owner.has(Flags::STATIC) => self.type_of(holder),
            Kind::Class => Type::Parameter(holder),
            _ => self.this_of_function(owner).unwrap_or(Type::Unresolved),
        }
    }

    fn this_of_function(&mut self, function: Site<'a>) -> Option<Type<'a>> {
        let horizon = Horizon::before(function);
        for signature in self
            .expected_signatures(function, horizon)
            .unwrap_or_default()
        {
            if signature.site.child(Role::Receiver).is_some() {
                return Some(self.part_with(signature.site, Role::Receiver, signature.mapping));
            }
        }

        let member = if function.role() == Role::Member {
            function
        } else {
            function.wrapped().parent()
        };
        if member.role() == Role::Member && member.parent().kind() == Kind::Object {
            return Some(self.this_of_literal(member.parent(), horizon));
        }

        let name = top_level_holder(function).map_or("", Site::word);
        let Some((holder, rest)) = name.split_once('.') else {
            let is_constructor = function.module().source().is_javascript;
            return is_constructor.then(|| self.declared_instance(function, List::EMPTY));
        };
        let holder = self.top_level(function.module(), holder, Meaning::VALUE);
        let holder = self.type_of_binding(holder);
        Some(if rest.starts_with("prototype.") {
            self.property(holder, "prototype")
        } else {
            holder
        })
    }

    /// What a `ThisType` around it says, or else the type that it is meant to have, or its own.
    fn this_of_literal(&mut self, literal: Site<'a>, horizon: Horizon) -> Type<'a> {
        let outer =
            |it: &Site<'a>| Some(it.parent().parent()).filter(|it| it.kind() == Kind::Object);
        for object in std::iter::successors(Some(literal), outer) {
            let expected = self
                .context(object, horizon)
                .into_iter()
                .flat_map(Type::alternatives);
            for alternative in expected {
                if let Some(marked) = self.standard_ancestor(alternative, &["ThisType"]) {
                    return marked.at(0);
                }
            }
        }
        match self
            .context(literal, horizon)
            .map(|it| self.non_nullish(it))
        {
            Some(expected)
                if expected != Type::Unknown && !self.member_names(expected).is_empty() =>
            {
                expected
            }
            Some(Type::Any) => Type::Any,
            _ => self.type_of(literal),
        }
    }

    /// The base class where it is called, and its instance where a member is selected.
    pub fn type_of_super(&mut self, site: Site<'a>) -> Type<'a> {
        let Some(member) = this_owner(site).filter(|it| it.parent().kind() == Kind::Class) else {
            return Type::Unresolved;
        };
        let base = if site.parent().kind() == Kind::Call || member.has(Flags::STATIC) {
            let class = self.type_of(member.parent());
            self.static_base(class)
        } else {
            self.written_bases(member.parent()).first().copied()
        };
        base.unwrap_or(Type::Unresolved)
    }
}

/// The function or class member whose `this` a site sees.
pub fn this_owner(site: Site) -> Option<Site> {
    site.ancestors().find(|it| {
        let is_class_member = it.role() == Role::Member && it.parent().kind() == Kind::Class;
        is_class_member || (it.kind().is_function_like() && !it.has(Flags::ARROW))
    })
}
