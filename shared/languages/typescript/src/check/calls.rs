//! Chooses the signature of a call, and its type arguments.

use codewake_modular::parameters::{Arguments, Misfit, misfit};
use itertools::Itertools;

use super::candidates::Inference;
use super::{Checker, Fit, Flavor, GLOBAL, Invocation, Mapping, Signature, Site, Type};
use crate::syntax::{Flags, Kind, Role};

/// How far into a call's arguments it is resolved.
///
/// A callback gets its parameters' types from the call, which gets its type arguments from the
/// callbacks. So for the sake of one callback, the call is resolved without it and those after it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Horizon(u32);

impl Horizon {
    pub const NONE: Self = Self(u32::MAX);

    pub fn before(function: Site) -> Self {
        Self(function.index)
    }

    /// Whether a function among a call's arguments must not be looked into yet.
    pub fn hides(self, call: Site, function: Site) -> bool {
        let is_around = function.index <= self.0;
        call.contains(function) && function.end() > self.0 && (is_around || needs_context(function))
    }
}

fn needs_context(function: Site) -> bool {
    let returns_function = || {
        let mut body = function
            .child(Role::Body)
            .into_iter()
            .flat_map(Site::subtree);
        function.child(Role::Type).is_none()
            && body.any(|it| it.kind() == Kind::Function && takes_untyped(it))
    };
    takes_untyped(function) || !function.has(Flags::ARROW) || returns_function()
}

fn takes_untyped(function: Site) -> bool {
    function
        .all(Role::Parameter)
        .any(|it| it.child(Role::Type).is_none())
}

#[derive(Clone, Copy)]
pub struct Resolution<'a> {
    pub signature: Signature<'a>,
    pub inferred: Mapping<'a>,
}

impl<'a> Checker<'a> {
    /// The type of what a call calls, without `undefined`.
    pub fn callee(&mut self, call: Site<'a>) -> Type<'a> {
        let ty = self.type_in(call, Role::Subject);
        self.non_nullish(ty)
    }

    pub fn candidates(&mut self, call: Site<'a>, callee: Type<'a>) -> &'a [Signature<'a>] {
        let is_super = call
            .child(Role::Subject)
            .is_some_and(|it| it.kind() == Kind::Super);
        let constructs = match call.kind() {
            Kind::Element => self.signatures(callee, Invocation::Call).is_empty(),
            kind => kind == Kind::New || is_super,
        };
        let how = if constructs {
            Invocation::New
        } else {
            Invocation::Call
        };
        self.signatures(callee, how)
    }

    pub fn type_of_call(&mut self, call: Site<'a>) -> Type<'a> {
        let callee = self.callee(call);
        let result = self.map(callee, |checker, callee| {
            match checker.resolve_call(call, callee, Horizon::NONE) {
                Some(Resolution {
                    signature,
                    inferred,
                }) => {
                    let result = checker.result(signature);
                    checker.instantiate(result, inferred)
                }
                None => checker.result_of_unknown(call, callee),
            }
        });
        self.chained(call, result)
    }

    /// Another package's generic function could hand back whatever it was given.
    fn result_of_unknown(&mut self, call: Site<'a>, callee: Type<'a>) -> Type<'a> {
        let is_plain =
            |it: Site| it.node().size == 1 && !matches!(it.kind(), Kind::Name | Kind::This);
        let takes_nothing_of_ours = call.children().skip(1).all(is_plain);
        match callee {
            Type::Outside(name, _) if call.kind() == Kind::New => {
                let given = self.each(call.all(Role::TypeArgument), Self::written);
                Type::Outside(name, self.list(&given))
            }
            Type::Outside(name, _) if name.starts_with(GLOBAL) || name.starts_with("node:") => {
                Type::Foreign
            }
            Type::Outside(name, _) if name.ends_with(":expect") => Type::Foreign,
            Type::Outside(..) if takes_nothing_of_ours => Type::Foreign,
            Type::Foreign | Type::Any => callee,
            _ => Type::Unresolved,
        }
    }

    pub fn resolve_call(
        &mut self,
        call: Site<'a>,
        callee: Type<'a>,
        horizon: Horizon,
    ) -> Option<Resolution<'a>> {
        let candidates = self.candidates(call, callee);
        match *candidates {
            [] => return None,
            [signature] if signature.generics.is_empty() => {
                return Some(Resolution {
                    signature,
                    inferred: Mapping::NONE,
                });
            }
            _ => {}
        }

        self.remember(
            |it| &mut it.resolutions,
            (call, callee, horizon),
            None,
            |checker| {
                let given = call.all(Role::TypeArgument).count();
                let is_possible = |it: &&Signature| {
                    given <= it.generics.len() && miscounted(call, **it).is_none()
                };
                let mut possible = candidates.iter().filter(is_possible).collect_vec();
                possible.extend(candidates.last().filter(|_| possible.is_empty()));

                let mut first = None;
                for &&signature in &possible {
                    let inferred = checker.type_arguments(call, signature, horizon);
                    let resolution = Resolution {
                        signature,
                        inferred,
                    };
                    if possible.len() == 1 || checker.accepts(call, resolution, horizon) {
                        return Some(resolution);
                    }
                    first = first.or(Some(resolution));
                }
                first
            },
        )
    }

    fn type_arguments(
        &mut self,
        call: Site<'a>,
        signature: Signature<'a>,
        horizon: Horizon,
    ) -> Mapping<'a> {
        let given = self.each(call.all(Role::TypeArgument), Self::written);
        if !given.is_empty() || signature.generics.is_empty() {
            return self.given_arguments(signature, &given);
        }

        let mut inference = Inference::of_call(&signature.generics, call, horizon);
        if let Some(wanted) = self.written_in(signature.site, Role::Receiver) {
            let wanted = self.instantiate(wanted, signature.mapping);
            let receiver = call
                .child(Role::Subject)
                .map(|callee| self.type_in(callee, Role::Subject));
            self.infer(&mut inference, receiver.unwrap_or(Type::Void), wanted);
        }

        let mut arguments = call.all(Role::Argument);
        for parameter in signature.parameters() {
            let wanted = self.type_in_signature(signature, parameter);
            let taken = arguments.by_ref().take(if parameter.has(Flags::REST) {
                usize::MAX
            } else {
                1
            });
            if !wanted.has_parameters() {
                taken.for_each(drop);
                continue;
            }
            let types = self.each(taken, Self::type_of_item);
            let given = match types[..] {
                _ if parameter.has(Flags::REST) => self.tuple(&types, Flavor::Widened),
                [_] => self.union_of_elements(&types),
                _ => break,
            };
            self.infer(&mut inference, given, wanted);
        }

        if inference.has_gaps()
            && let Some(expected) = self.declared_context(call)
        {
            let result = self.result(signature);
            self.infer_weakly(&mut inference, expected, result);
        }
        self.chosen(inference, signature)
    }

    /// Whether nothing speaks against an overload.
    fn accepts(&mut self, call: Site<'a>, resolution: Resolution<'a>, horizon: Horizon) -> bool {
        let Resolution {
            signature,
            inferred,
        } = resolution;
        let arguments = call
            .all(Role::Argument)
            .take_while(|it| it.kind() != Kind::Spread);
        let arguments_fit = arguments.enumerate().all(|(position, argument)| {
            let wanted = self
                .parameter_type(signature, position)
                .unwrap_or(Type::Any);
            let wanted = self.instantiate(wanted, inferred);
            self.argument_fits(argument, wanted, |function| horizon.hides(call, function))
        });
        if !arguments_fit {
            return false;
        }

        let mut pairs = signature.generics.into_iter().zip(inferred.to);
        pairs.all(|(parameter, argument)| {
            let constraint = self.of_parameter(signature, parameter, Role::Type, &inferred.to);
            let is_literal = match argument {
                Type::Object(site, ..) | Type::Value(site, _) => call.contains(site),
                _ => false,
            };
            let is_hidden = is_literal && horizon != Horizon::NONE;
            constraint.is_none_or(|it| is_hidden || self.fits(argument, it) != Fit::No)
        })
    }

    /// Of an argument that holds a hidden function, only the outer form is checked.
    fn argument_fits(
        &mut self,
        argument: Site<'a>,
        wanted: Type<'a>,
        is_hidden: impl Fn(Site) -> bool,
    ) -> bool {
        let holds_hidden = matches!(
            argument.kind(),
            Kind::Function | Kind::Object | Kind::Array | Kind::Conditional
        ) && argument
            .subtree()
            .any(|it| it.kind().is_function_like() && is_hidden(it));
        if !holds_hidden {
            let given = self.type_of(argument);
            return self.fits(given, wanted) != Fit::No;
        }

        let wanted = self.bound(wanted);
        wanted.alternatives().any(|wanted| match argument.kind() {
            _ if wanted.primitive().is_some() || wanted.is_nullish() => false,
            _ if wanted == Type::Unknown || !self.is_closed(wanted) => true,
            Kind::Function => {
                let takes_anything = self.member_names(wanted).is_empty();
                takes_anything
                    || self.is_callable(wanted)
                    || wanted.as_standard(&["Function"]).is_some()
            }
            Kind::Object => {
                let given = self.type_of(argument);
                !self.is_callable(wanted) && self.has_required_members(given, wanted)
            }
            _ => !self.is_callable(wanted),
        })
    }
}

/// Why a call has too few or too many arguments for a signature.
pub fn miscounted<'a>(call: Site<'a>, signature: Signature<'a>) -> Option<Misfit<'a>> {
    let spreads = call
        .all(Role::Argument)
        .filter(|it| it.kind() == Kind::Spread)
        .count();
    let arguments = Arguments {
        positional: call.all(Role::Argument).count() - spreads,
        spreads_positions: spreads > 0,
        ..Arguments::default()
    };
    misfit(&signature.shape(), arguments).filter(|_| call.kind() != Kind::Element)
}
