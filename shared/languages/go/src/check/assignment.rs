//! Whether a value surely cannot be used as a type. What is not known fits anything.

use std::{iter, mem};

use super::Checker;
use super::member::Selection;
use super::recall::TypeId;
use crate::program::Origin;
use crate::spelling::spell;
use crate::syntax::ast::{Direction, LiteralKind};
use crate::syntax::is_exported;
use crate::types::{Type, Untyped};

/// How many pairs of parts two types may have compared. Aliases can nest without a practical end.
const MAX_STEPS: usize = 500;

pub(super) enum Misfit<'a> {
    /// It is another type.
    Type,
    /// It lacks this method of the interface.
    MissingMethod(&'a str),
    /// It has one of the interface's methods in another way, which this tells.
    WrongMethod(String),
}

impl<'a> Checker<'a> {
    pub(super) fn misfit(&mut self, value: Type<'a>, target: Type<'a>) -> Option<Misfit<'a>> {
        // Most values are settled here, so that their users do not depend on what those types are.
        if is_vague(value) || is_vague(target) || is_any(target) || is_same_name(value, target) {
            return None;
        }
        let (given, wanted) = (self.underlying(value), self.underlying(target));
        if is_vague(given) || is_vague(wanted) {
            return None;
        }

        let fits = match (given, wanted) {
            (Type::Untyped(Untyped::Nil), _) => {
                !matches!(wanted, Type::Basic(_) | Type::Struct(_) | Type::Array(..))
            }
            (_, Type::Untyped(_)) => true,
            (_, Type::Interface(_)) => return self.nonconformance(value.defaulted(), target),
            (Type::Untyped(untyped), Type::Basic(basic)) => match untyped {
                Untyped::Bool => basic == "bool",
                Untyped::Literal(LiteralKind::String) => basic == "string",
                _ => !matches!(basic, "bool" | "string"),
            },
            _ if is_named(value) && is_named(target) => may_be_identical(value, target),
            (Type::Chan(Direction::Both, given), Type::Chan(_, wanted)) => {
                may_be_identical(*given, *wanted)
            }
            _ => may_be_identical(given, wanted),
        };
        (!fits).then_some(Misfit::Type)
    }

    /// Whether all of a type's fields and methods could be read.
    pub(super) fn has_known_members(&mut self, ty: Type<'a>) -> bool {
        let ty = match self.underlying(ty.pointee()) {
            Type::Param(param) => param.constraint.get(),
            Type::Pointer(pointee) => *pointee,
            Type::Tuple(_) => return false,
            _ => ty.pointee().defaulted(),
        };
        !self.method_set(ty).partial
    }

    fn nonconformance(&mut self, value: Type<'a>, interface: Type<'a>) -> Option<Misfit<'a>> {
        let conforms = |checker: &mut Self| checker.unmet_method(value, interface).is_none();

        if let (Some(given), Some(wanted)) = (TypeId::of(value), TypeId::of(interface))
            && self.recall(
                |answers| &mut answers.conformance,
                [given, wanted],
                conforms,
            )
        {
            return None;
        }
        self.unmet_method(value, interface)
    }

    /// The first method of an interface that a value lacks, or has in another shape.
    fn unmet_method(&mut self, value: Type<'a>, interface: Type<'a>) -> Option<Misfit<'a>> {
        // The embedded standard library leaves out the unexported methods of its concrete types.
        let required = self.method_set(interface).methods.into_iter();
        (required
            .filter(|it| is_exported(it.name) || it.package.directory.origin != Origin::Standard))
        .find_map(|required| {
            let name = required.name;
            let Some(Selection::Method(found)) = self.select_as(required.package, value, name)
            else {
                return self
                    .has_known_members(value)
                    .then_some(Misfit::MissingMethod(name));
            };

            let (has, needs) = (Type::Func(found.signature), Type::Func(required.signature));
            if !may_be_identical(has, needs) {
                return Some(Misfit::WrongMethod(format!(
                    "its {name} is {}, not {}",
                    spell(has),
                    spell(needs)
                )));
            }
            found
                .needs_pointer
                .then(|| Misfit::WrongMethod(format!("{name} needs a pointer")))
        })
    }
}

fn is_any(ty: Type) -> bool {
    matches!(ty, Type::Interface(body) if body.methods.is_empty() && body.embedded.is_empty())
}

/// Whether both are one name, or the same pointer to or slice of one.
fn is_same_name<'a>(left: Type<'a>, right: Type<'a>) -> bool {
    match (left, right) {
        (Type::Pointer(left), Type::Pointer(right)) | (Type::Slice(left), Type::Slice(right)) => {
            is_same_name(*left, *right)
        }
        (Type::Named(named), _) => named.args.is_empty() && same_head(left, right),
        (Type::Basic(left), Type::Basic(right)) => left == right,
        _ => false,
    }
}

fn may_be_identical<'a>(left: Type<'a>, right: Type<'a>) -> bool {
    let (mut whole, mut pending) = (Some((left, right)), Vec::new());

    for _ in 0..MAX_STEPS {
        match whole.take().or_else(|| pending.pop()) {
            None => break,
            // One interface has many spellings.
            Some((Type::Interface(_), Type::Interface(_))) => {}
            Some((left, right)) if is_vague(left) || is_vague(right) => {}
            Some((left, right)) if !same_head(left, right) => return false,
            Some((left, right)) => pending.extend(iter::zip(left.parts(), right.parts())),
        }
    }
    true
}

/// Whether two types are alike in all but their parts. An array's length is not always known.
fn same_head<'a>(left: Type<'a>, right: Type<'a>) -> bool {
    match (left, right) {
        (Type::Basic(left), Type::Basic(right)) => left == right,
        (Type::Named(left), Type::Named(right)) => {
            left.name == right.name && left.package.directory.path == right.package.directory.path
        }
        (Type::Chan(left, _), Type::Chan(right, _)) => left == right,
        (Type::Func(left), Type::Func(right)) => {
            (left.params.len(), left.results.len(), left.variadic)
                == (right.params.len(), right.results.len(), right.variadic)
        }
        (Type::Struct(left), Type::Struct(right)) => {
            let [left, right] =
                [left, right].map(|it| it.fields.iter().map(|it| (it.name, it.tag)));
            left.eq(right)
        }
        _ => mem::discriminant(&left) == mem::discriminant(&right),
    }
}

/// Whether the checker knows too little of a type to tell it from another.
fn is_vague(ty: Type) -> bool {
    match ty {
        Type::Unknown | Type::Outside(_) | Type::Param(_) | Type::Local(_) | Type::Union(_) => true,
        Type::Func(signature) => !signature.type_params.is_empty(),
        Type::Named(named) => named.package.name == "unsafe",
        _ => false,
    }
}

fn is_named(ty: Type) -> bool {
    matches!(ty, Type::Named(_) | Type::Basic(_))
}
