//! The type that an expression is expected to have, which gives a callback's parameters theirs.

use super::calls::Resolution;
use super::{Checker, Fit, Horizon, Invocation, Signature, Site, Type};
use crate::syntax::{Flags, Kind, Role};

impl<'a> Checker<'a> {
    /// `None` if nothing is expected. Calls around it are resolved up to the horizon.
    pub fn context(&mut self, site: Site<'a>, horizon: Horizon) -> Option<Type<'a>> {
        self.expected(site, Some(horizon))
    }

    /// What annotations alone expect, which needs no call to be resolved.
    pub fn declared_context(&mut self, site: Site<'a>) -> Option<Type<'a>> {
        self.expected(site, None)
    }

    fn expected(&mut self, site: Site<'a>, horizon: Option<Horizon>) -> Option<Type<'a>> {
        if !self.step() {
            return None;
        }
        let parent = site.parent();
        match (parent.kind(), site.role()) {
            (Kind::Object, Role::Member) => self.expected_member(site, horizon),
            (Kind::Property, Role::Value) if parent.parent().kind() == Kind::Object => {
                self.expected(parent, horizon)
            }
            (Kind::As | Kind::Satisfies, Role::Value) => self
                .written_in(parent, Role::Type)
                .or_else(|| self.expected(parent, horizon)),
            (Kind::Variable | Kind::Parameter | Kind::Property, Role::Value) => {
                self.written_in(parent, Role::Type)
            }
            (Kind::Assign, Role::Value) => {
                let target = self.type_of_reference(parent.child(Role::Subject)?);
                Some(target).filter(|&it| it != Type::Any)
            }
            (Kind::Array, _) => {
                let array = self.expected(parent, horizon)?;
                let lists = self.filter(array, |_, it| it.primitive().is_none());
                Some(self.element_at(lists, site.position()))
            }
            (Kind::Binary, Role::Value) if matches!(parent.word(), "||" | "??") => self
                .expected(parent, horizon)
                .or_else(|| Some(self.type_in(parent, Role::Subject))),
            (Kind::Binary, _) if matches!(parent.word(), "&&" | "||" | "??") => {
                self.expected(parent, horizon)
            }
            (Kind::Conditional, Role::Then | Role::Else)
            | (Kind::NonNull | Kind::Await | Kind::Sequence, _) => self.expected(parent, horizon),
            (Kind::Spread, _) if parent.role() == Role::Member => {
                self.expected(parent.parent(), horizon)
            }
            (Kind::Return, _) | (Kind::Function, Role::Body) => {
                self.expected_result(site.enclosing_function()?, horizon)
            }
            (kind, Role::Argument) if kind.is_call() => {
                Some(self.expected_argument(site, horizon?))
            }
            _ => None,
        }
    }

    fn expected_member(&mut self, member: Site<'a>, horizon: Option<Horizon>) -> Option<Type<'a>> {
        let object = self.expected(member.parent(), horizon)?;
        let object = self.bound(object);
        let object = self.discriminated(object, member.parent());
        let types = self.each(object.alternatives(), |checker, it| {
            checker.property(it, member.word())
        });
        let known = Vec::from_iter(types.into_iter().filter(|&it| it != Type::Unresolved));
        Some(if known.is_empty() {
            Type::Unresolved
        } else {
            self.union(&known)
        })
    }

    /// The alternatives that the literals among an object's properties leave.
    fn discriminated(&mut self, mut expected: Type<'a>, object: Site<'a>) -> Type<'a> {
        for property in object.children().take(20) {
            let value = property.child(Role::Value);
            let value =
                value.filter(|it| matches!(it.kind(), Kind::String | Kind::Number | Kind::Boolean));
            if let Some(value) = value.filter(|_| matches!(expected, Type::Union(_))) {
                let value = self.type_of(value);
                let left = self.filter(expected, |checker, it| {
                    let wanted = checker.property(it, property.word());
                    checker.fits(value, wanted) != Fit::No
                });
                expected = if left == Type::Never { expected } else { left };
            }
        }
        expected
    }

    fn expected_result(
        &mut self,
        function: Site<'a>,
        horizon: Option<Horizon>,
    ) -> Option<Type<'a>> {
        let result = self.written_in(function, Role::Type).or_else(|| {
            let expected = self.expected(function, horizon)?;
            let signatures = self.signatures_for(function, expected);
            Some(
                signatures
                    .first()
                    .map_or(Type::Unresolved, |&it| self.result(it)),
            )
        })?;
        Some(if function.has(Flags::ASYNC) {
            self.awaited(result)
        } else {
            result
        })
    }

    fn expected_argument(&mut self, argument: Site<'a>, horizon: Horizon) -> Type<'a> {
        let call = argument.parent();
        let callee = self.callee(call);
        let Some(Resolution {
            signature,
            inferred,
        }) = self.resolve_call(call, callee, horizon)
        else {
            return if callee == Type::Foreign {
                callee
            } else {
                Type::Unresolved
            };
        };
        let wanted = self
            .parameter_type(signature, argument.position())
            .unwrap_or(Type::Unresolved);

        // A bare parameter would only stand for the argument itself.
        let wanted = self.map(wanted, |checker, it| {
            match signature.generics.contains(&it) {
                true if call.child(Role::TypeArgument).is_none()
                    && is_literal_in(inferred.get(it), argument) =>
                {
                    checker
                        .of_parameter(signature, it, Role::Type, &[])
                        .unwrap_or(Type::Unknown)
                }
                _ => it,
            }
        });
        self.instantiate(wanted, inferred)
    }

    /// `None` if nothing is expected of a function, and empty if it is not known what is.
    pub fn expected_signatures(
        &mut self,
        function: Site<'a>,
        horizon: Horizon,
    ) -> Option<Vec<Signature<'a>>> {
        let expected = self
            .context(function, horizon)
            .filter(|&it| it != Type::Any)?;
        Some(self.signatures_for(function, expected))
    }

    /// One for each alternative that has enough parameters for the function.
    fn signatures_for(&mut self, function: Site<'a>, expected: Type<'a>) -> Vec<Signature<'a>> {
        let taken = function
            .all(Role::Parameter)
            .filter(|it| it.node().size == 1 && !it.has(Flags::OPTIONAL | Flags::REST));
        let taken = taken.count();
        let offers_enough = |it: &&Signature| {
            it.parameters().count() >= taken || it.parameters().any(|it| it.has(Flags::REST))
        };

        let alternatives = self.unrolled(expected).alternatives();
        let found = self.each(alternatives, |checker, it| {
            let signatures = checker.signatures(it, Invocation::Call);
            // An overload says what the others do not, so none is the one that is meant.
            let mut fitting = signatures.iter().filter(offers_enough);
            let first = *fitting.next()?;
            let is_only = fitting.next().is_none();
            (is_only || function.role() != Role::Value).then_some(first)
        });
        found.into_iter().flatten().collect()
    }
}

fn is_literal_in<'a>(ty: Option<Type<'a>>, argument: Site<'a>) -> bool {
    ty.into_iter()
        .flat_map(Type::alternatives)
        .any(|ty| match ty {
            Type::Object(site, ..) | Type::Value(site, _) => argument.contains(site),
            Type::Tuple(..) | Type::Array(..) => argument.kind() == Kind::Array,
            _ => false,
        })
}
