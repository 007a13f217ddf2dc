//! Chooses among overloads, by whether the arguments may fit their parameters.

use codewake_modular::parameters;

use super::Checker;
use super::signature::{parameters_of, with_shape};
use crate::facts::{Flags, Id, Op};
use crate::types::{Function, Place, Receiver, Type};

impl<'a> Checker<'a> {
    /// The function of a group that a call runs, or that types it.
    pub(super) fn choose(&mut self, function: &Function<'a>, arguments: &[Id]) -> Place<'a> {
        let group = function.place;
        if group.op() != Op::Group {
            return group;
        }
        let parts = group.operands().iter().map(|&part| group.beside(part));
        let mut overloads = parts.filter(|part| part.flags().contains(Flags::OVERLOAD));
        let is_bound = matches!(function.receiver, Receiver::Bound(_));
        let chosen = overloads.find(|&overload| self.accepts(overload, is_bound, arguments));
        chosen.unwrap_or(group.beside(group.operands()[0]))
    }

    fn accepts(&mut self, function: Place<'a>, is_bound: bool, arguments: &[Id]) -> bool {
        let parameters = parameters_of(function, is_bound);
        let fits = with_shape(self.code(), arguments, |shape| {
            parameters::misfit(&parameters, shape).is_none()
        });
        fits && self
            .pair(function, is_bound, arguments)
            .into_iter()
            .all(|(parameter, argument)| self.may_take(parameter.annotation(), argument))
    }

    fn may_take(&mut self, annotation: Place<'a>, argument: Id) -> bool {
        match (annotation.code().read(annotation.id), argument) {
            ((Op::Subscript, _, &[_, literal @ (Id::TRUE | Id::FALSE)]), Id::TRUE | Id::FALSE) => {
                literal == argument
            }
            (_, Id::SOMETHING) => annotation.id != Id::NONE,
            _ => {
                let (wanted, given) = (self.annotated(annotation), self.ty(argument));
                self.may_fit(given, wanted)
            }
        }
    }

    /// False only if no value of one type is of the other.
    pub(super) fn may_fit(&mut self, given: Type<'a>, wanted: Type<'a>) -> bool {
        let mut pairs = itertools::iproduct!(given.members(), wanted.members());
        given == Type::Never
            || pairs.any(|(given, wanted)| self.member_may_fit(given.bound(), wanted.bound()))
    }

    /// Either may still be a union, as the bound of a variable.
    fn member_may_fit(&mut self, given: Type<'a>, wanted: Type<'a>) -> bool {
        match (given, wanted) {
            (Type::Unknown, _) | (_, Type::Unknown) | (Type::None, Type::None) => true,
            (Type::Union(_), _) | (_, Type::Union(_)) => self.may_fit(given, wanted),
            (_, Type::Instance(wanted)) if wanted.class.is_standard("object") => true,
            (Type::None, _) | (_, Type::None) => false,
            (Type::Instance(object), Type::Instance(wanted)) => {
                self.is_subclass(object.class, wanted.class)
                    || object.class.is_standard("int") && wanted.class.is_standard("float")
                    || self.lineage(object.class).is_open
                    || self.may_follow(given, wanted.class)
            }
            (Type::Instance(object), Type::Callable(_)) => {
                self.find(object.class, "__call__").is_some()
            }
            (Type::Instance(_) | Type::Function(_), Type::Class(_) | Type::Tuple(_)) => false,
            (Type::Function(_) | Type::Class(_), Type::Instance(wanted)) => {
                self.may_follow(given, wanted.class)
            }
            _ => true,
        }
    }

    /// Whether a value may have each member of a class, if that is a protocol.
    fn may_follow(&mut self, given: Type<'a>, class: Place<'a>) -> bool {
        if !self.lineage(class).is_protocol {
            return false;
        }
        let names = self
            .names_in(class.unit)
            .filter(|_| class.unit.is_own() && class.is_declared());
        let mut methods =
            names.filter(|name| class.unit.unit.binding(name).is_some_and(|it| it.is_typed));
        self.quietly(|this| methods.all(|name| this.member(given, name).is_some()))
    }
}
