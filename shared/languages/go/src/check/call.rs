//! Calls, conversions and the built-in functions.

use codewake_engine::graph::Relation;

use super::Checker;
use super::expr::{Operand, binary};
use crate::syntax::ast::{Expr, LiteralKind, Operator};
use crate::types::{Outside, Type, Untyped};

/// The built-in functions, grouped by how they come by their result's type.
#[derive(Clone, Copy)]
pub enum Builtin {
    New,
    Make,
    Append,
    /// `min` and `max`.
    Extreme,
    /// `real` and `imag`.
    Part,
    Complex,
    /// Always the named basic type.
    Returning(&'static str),
    /// Nothing that has methods.
    Other,
}

impl Builtin {
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "new" => Self::New,
            "make" => Self::Make,
            "append" => Self::Append,
            "min" | "max" => Self::Extreme,
            "len" | "cap" | "copy" => Self::Returning("int"),
            "real" | "imag" => Self::Part,
            "complex" => Self::Complex,
            "clear" | "close" | "delete" | "panic" | "print" | "println" | "recover" => Self::Other,
            _ => return None,
        })
    }
}

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        operand: Operand<'a>,
        args: &[Expr<'a>],
        spread: bool,
    ) -> Type<'a> {
        if let Operand::Builtin(builtin) = operand {
            return self.builtin(builtin, args, spread);
        }

        self.note_use(Relation::Calls, operand);
        let (site, exprs) = (self.site_of(operand), args);
        let mut args = self.values(args);
        if let [Type::Tuple(results)] = *args {
            args = results;
        }

        let function = match operand {
            Operand::Type(converted) => {
                if let (Some(site), &[from]) = (&site, args) {
                    self.audit_conversion(site, from, converted);
                }
                return converted;
            }
            Operand::Outside(outside, _) => return self.outside_result(outside, args),
            Operand::Callee(callee) => callee.ty,
            Operand::Value(ty) => self.core(ty),
            _ => Type::Unknown,
        };
        let Type::Func(signature) = function else {
            if let Some(site) = site {
                self.audit_callee(&site, function);
            }
            return self.taken_from(function);
        };
        if let Some(site) = site {
            self.audit_call(&site, signature, (exprs, spread), args);
            self.pass(&site);
        }
        match self.infer(signature, args, spread).results {
            [only] => *only,
            results => Type::Tuple(results),
        }
    }

    /// An unreadable function may be generic, and hand back a type of the user's that went in.
    fn outside_result(&self, function: Outside<'a>, args: &[Type<'a>]) -> Type<'a> {
        let is_method = function.name.contains('.');
        if !is_method && args.iter().any(|&arg| may_hold_own_type(arg, 0)) {
            return Type::Unknown;
        }
        self.taken_from(Type::Outside(self.alloc(function)))
    }

    fn builtin(&mut self, builtin: Builtin, args: &[Expr<'a>], spread: bool) -> Type<'a> {
        let Some((first, rest)) = args.split_first() else {
            return Type::Unknown;
        };
        let first = match (builtin, self.operand(first)) {
            (Builtin::New | Builtin::Make, operand @ (Operand::Type(_) | Operand::Outside(..))) => {
                self.as_type(operand)
            }
            (_, operand) => self.as_value(operand),
        };
        let (exprs, rest) = (rest, self.values(rest));
        if matches!(builtin, Builtin::Append) && !spread && self.audits() {
            let [_, element] = self.entries(first);
            self.audit_values(exprs, rest, &vec![element; rest.len()]);
        }

        let widest = (rest.iter()).fold(first, |left, &right| binary(left, Operator::Plus, right));
        match builtin {
            Builtin::New => Type::Pointer(self.alloc(first.defaulted())),
            Builtin::Make | Builtin::Append => first,
            Builtin::Extreme => widest,
            Builtin::Part => match self.underlying(first) {
                Type::Basic("complex64") => Type::Basic("float32"),
                Type::Basic(_) => Type::Basic("float64"),
                Type::Untyped(_) => Type::Untyped(Untyped::Literal(LiteralKind::Float)),
                _ => Type::Unknown,
            },
            Builtin::Complex => match self.underlying(widest) {
                Type::Basic("float32") => Type::Basic("complex64"),
                Type::Basic(_) => Type::Basic("complex128"),
                Type::Untyped(_) => Type::Untyped(Untyped::Literal(LiteralKind::Imaginary)),
                _ => Type::Unknown,
            },
            Builtin::Returning(basic) => Type::Basic(basic),
            Builtin::Other => Type::Unknown,
        }
    }
}

fn may_hold_own_type(ty: Type, depth: usize) -> bool {
    const DEEPEST: usize = 4;
    match ty {
        Type::Unknown | Type::Param(_) | Type::Local(_) => true,
        Type::Named(named) if named.package.is_own() => true,
        _ => {
            depth == DEEPEST
                || ty
                    .parts()
                    .into_iter()
                    .any(|part| may_hold_own_type(part, depth + 1))
        }
    }
}
