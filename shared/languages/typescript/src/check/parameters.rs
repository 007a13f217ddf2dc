//! What a signature takes.

use codewake_modular::parameters::{Parameter, Passing};

use super::{Checker, Flavor, Signature, Site, Type};
use crate::syntax::{Flags, Kind, Role};

impl<'a> Signature<'a> {
    pub fn parameters(self) -> impl Iterator<Item = Site<'a>> + Clone {
        self.site.all(Role::Parameter)
    }

    /// Without types. One with a default is required all the same if a later one is.
    pub fn shape(self) -> Vec<Parameter<'a>> {
        let may_be_left_out = |it: Site| {
            it.has(Flags::OPTIONAL | Flags::REST)
                || it.child(Role::Value).is_some()
                || it
                    .child(Role::Type)
                    .is_some_and(|ty| ty.all(Role::Item).chain([ty]).any(|it| it.word() == "void"))
                || copes_without(it)
        };
        let last_required = self.parameters().filter(|&it| !may_be_left_out(it)).last();
        let parameter = |it: Site<'a>| Parameter {
            name: if it.word().is_empty() {
                "{…}"
            } else {
                it.word()
            },
            passing: if it.has(Flags::REST) {
                Passing::MorePositions
            } else {
                Passing::Position
            },
            is_optional: last_required.is_none_or(|last| last.index < it.index),
        };
        let implicit = self.site.has(Flags::VARIADIC).then_some(Parameter {
            name: "arguments",
            passing: Passing::MorePositions,
            is_optional: true,
        });
        self.parameters().map(parameter).chain(implicit).collect()
    }
}

impl<'a> Checker<'a> {
    pub fn type_in_signature(&mut self, signature: Signature<'a>, parameter: Site<'a>) -> Type<'a> {
        let ty = self.type_of(parameter);
        self.instantiate(ty, signature.mapping)
    }

    /// What an argument at a position must be, if one is taken there.
    pub fn parameter_type(
        &mut self,
        signature: Signature<'a>,
        position: usize,
    ) -> Option<Type<'a>> {
        let mut parameters = signature.parameters().enumerate();
        let (at, parameter) = parameters.find(|&(at, it)| at == position || it.has(Flags::REST))?;
        let ty = self.type_in_signature(signature, parameter);
        Some(match parameter.has(Flags::REST) {
            true if self.is_generic(ty) => {
                let key = Type::string(self.text(&[&(position - at).to_string()]));
                self.indexed(ty, key)
            }
            true => self.element_at(ty, position - at),
            false if parameter.child(Role::Value).is_some() => self.or_undefined(ty),
            false => ty,
        })
    }

    /// The parameters from a position on, as a tuple.
    pub fn parameters_from(&mut self, signature: Signature<'a>, position: usize) -> Type<'a> {
        let parameters = signature.parameters().enumerate();
        let parameters = parameters.filter(|&(at, it)| at >= position || it.has(Flags::REST));
        let elements = self.each(parameters, |checker, (_, parameter)| {
            match checker.type_in_signature(signature, parameter) {
                ty if parameter.has(Flags::REST) => Type::Rest(checker.list(&[ty])),
                ty if parameter.has(Flags::OPTIONAL) || parameter.child(Role::Value).is_some() => {
                    Type::Optional(checker.list(&[ty]))
                }
                ty => ty,
            }
        });
        self.tuple(&elements, Flavor::Widened)
    }
}

/// JavaScript has no mark for an optional parameter, so one counts as such unless the body relies on it.
fn copes_without(parameter: Site) -> bool {
    if !parameter.module().source().is_javascript || parameter.node().size > 1 {
        return false;
    }
    let body = parameter
        .parent()
        .child(Role::Body)
        .into_iter()
        .flat_map(Site::subtree);
    let mut uses = body.filter(|it| it.binder() == Some(parameter));
    let is_test = |it: Site| {
        let is_defaulted = it.parent().word() == "??" || it.parent().has(Flags::OPTIONAL);
        it.role() == Role::Subject && is_defaulted
            || it.has(Flags::GUARD) && it.parent().kind() != Kind::Member
    };
    let is_handed_on = |it: Site| {
        let callee = it
            .parent()
            .child(Role::Subject)
            .filter(|_| it.role() == Role::Argument);
        callee.is_some_and(|callee| {
            callee
                .child(Role::Subject)
                .is_none_or(|it| it.kind() == Kind::This)
        })
    };
    uses.clone().any(is_test) || uses.all(is_handed_on)
}
