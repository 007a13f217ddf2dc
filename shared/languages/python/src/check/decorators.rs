//! Whether decorators leave a signature as it is written.

use codewake_modular::parameters::Passing;

use super::Checker;
use super::signature::implementation;
use crate::facts::{Flags, Id, Op, UnitKind};
use crate::ids;
use crate::types::{Place, Target, Type, UnitRef};

/// The modules whose decorators leave a signature as it is.
const FAITHFUL_MODULES: [&str; 8] = [
    "builtins",
    "typing",
    "abc",
    "functools",
    "contextlib",
    "dataclasses",
    "warnings",
    "attr",
];

impl<'a> Checker<'a> {
    /// Whether its decorators, and its constructor's, are known to pass a call on as it is. This reads
    /// bodies, of which no lookup tells, so it is not for linking.
    pub fn is_faithful(&mut self, declared: UnitRef<'a>) -> bool {
        if declared.unit.kind == UnitKind::Class {
            let constructor = self.constructor_function(declared.definition());
            let is_record = self
                .lineage(declared.definition())
                .flags
                .contains(Flags::DATACLASS);
            if constructor.is_some_and(|it| !self.is_faithful(it)) {
                return false;
            }
            if constructor.is_some() || !is_record {
                return true;
            }
        }
        declared
            .unit
            .decorators()
            .all(|decorator| self.keeps_signature(declared.at(decorator)))
    }

    fn keeps_signature(&mut self, decorator: Place<'a>) -> bool {
        let is_called = decorator.op() == Op::Call;
        let maker = if is_called {
            decorator.beside(decorator.operands()[0])
        } else {
            decorator
        };
        let maker = self.value_at(maker);
        let is_faithful = |path: &str| FAITHFUL_MODULES.contains(&ids::top_package(path));
        if maker
            .names
            .iter()
            .any(|name| matches!(name, Target::Outside(path) if is_faithful(path)))
        {
            return true;
        }
        if let Type::Outside(path) = maker.ty {
            return is_faithful(path);
        }

        // It is said, or seen, to give what it is given.
        let Type::Function(function) = self.value_at(decorator).ty else {
            return false;
        };
        implementation(function.place)
            .is_some_and(|it| matches!(self.result(it), Type::Variable(_)) || forwards(it))
    }
}

/// Whether a decorator calls what it is given only with the `*args, **kwargs` that its wrapper got.
fn forwards(decorator: Place) -> bool {
    let (code, Some(given)) = (decorator.code(), decorator.parameters().next()) else {
        return false;
    };
    let origin = |id| match code.alternatives(id)[..] {
        [only] => only,
        _ => Id::UNKNOWN,
    };
    let is_rest = |id| {
        matches!(
            code.op(origin(id)),
            Op::Parameter {
                passing: Passing::MorePositions | Passing::MoreKeywords,
                ..
            }
        )
    };
    let is_edited = code.ids().any(|id| match code.read(id) {
        (Op::Operator | Op::Attribute, _, &[object, ..]) => is_rest(object),
        _ => false,
    });

    let calls = code.ids().filter_map(|id| match code.read(id) {
        (Op::Call, _, [callee, arguments @ ..]) if origin(*callee) == given.id => Some(arguments),
        _ => None,
    });
    let is_passed_on = |&argument: &Id| match code.read(argument) {
        (Op::Spread | Op::SpreadKeywords, _, &[rest]) => is_rest(rest),
        (Op::Parameter { .. }, name, _) => name == "self",
        _ => false,
    };
    let mut calls = calls.peekable();
    !is_edited
        && calls.peek().is_some()
        && calls.all(|arguments| arguments.len() > 1 && arguments.iter().all(is_passed_on))
}
