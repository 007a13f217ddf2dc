//! The values of constants, for array lengths and for telling whether a public value changed.
//!
//! Each is worked out when it is first asked for, which linking seldom does.

use std::cmp::Ordering;

use codewake_contracts::graph::NodeKind;
use num::{BigInt, Complex};

use super::expr::Operand;
use super::names::Global;
use super::{Checker, Constant};
use crate::program::{DeclRef, Imported};
use crate::syntax::ast::{Expr, Header, Operator, Suffix};
use crate::types::{Package, Type};

impl<'a> Checker<'a> {
    /// A constant's value, if it can be worked out.
    pub fn value_of(&mut self, decl: DeclRef<'a>) -> Option<Constant> {
        let ty = self.header(decl).ty;
        if let Some(known) = self.constants.get(&decl.address()) {
            return known.clone();
        }
        let Header::Const { value, iota } = decl.decl().unpack_header(self.arena) else {
            return None;
        };

        self.constants.insert(decl.address(), None);
        let (value, _) = self.reading(decl, |checker| {
            checker.frame.iota = Some(iota);
            let value = checker.constant(&value.init?)?;
            checker.converted(value, ty)
        });
        self.constants.insert(decl.address(), value.clone());
        value
    }

    pub(super) fn constant(&mut self, expr: &Expr<'a>) -> Option<Constant> {
        match expr {
            Expr::Literal(kind, text) => Constant::of_literal(*kind, text),
            Expr::Name(ident) if self.frame.scopes.get(ident.name).is_some() => None,
            Expr::Name(ident) => match (self.global(ident.name), ident.name) {
                (Global::Decls(decls), _) => self.value_of_first(decls),
                (Global::Missing, "iota") => self.frame.iota.map(|iota| Constant::Int(iota.into())),
                (_, name) => name.parse().ok().map(Constant::Bool),
            },
            Expr::Unary(operator, inner) => match (operator, self.constant(inner)?) {
                (Operator::Plus, value) => Some(value),
                (Operator::Minus, value) => Constant::Int(BigInt::ZERO).operate(*operator, &value),
                (Operator::Not, Constant::Bool(value)) => Some(Constant::Bool(!value)),
                (Operator::Caret, Constant::Int(value)) => self.complement(inner, value),
                _ => None,
            },
            Expr::Binary(first, rest) => rest
                .iter()
                .try_fold(self.constant(first)?, |left, (operator, right)| {
                    left.operate(*operator, &self.constant(right)?)
                }),
            Expr::Chain(first, suffixes) => self.constant_chain(first, suffixes),
            _ => None,
        }
    }

    /// An unsigned value is flipped within its width, taken to be that of a 64-bit platform.
    fn complement(&mut self, operand: &Expr<'a>, value: BigInt) -> Option<Constant> {
        let ty = self.value(operand);
        let mask = match self.underlying(ty) {
            Type::Basic("uint8") => u8::MAX.into(),
            Type::Basic("uint16") => u16::MAX.into(),
            Type::Basic("uint32") => u32::MAX.into(),
            Type::Basic("uint64" | "uint" | "uintptr") => u64::MAX.into(),
            Type::Basic(_) | Type::Untyped(_) => BigInt::from(-1),
            _ => return None,
        };
        Some(Constant::Int(value ^ mask))
    }

    fn constant_builtin(&mut self, name: &str, args: &[Expr<'a>]) -> Option<Constant> {
        let (first, rest) = args.split_first()?;
        let mut number = |expr| self.constant(expr)?.number();
        let wins = match name {
            "len" | "cap" => return self.constant_length(first),
            "real" => return Constant::fraction(number(first)?.re.into()),
            "imag" => return Constant::fraction(number(first)?.im.into()),
            "complex" => {
                return Constant::fraction(Complex::new(
                    number(first)?.re,
                    number(rest.first()?)?.re,
                ));
            }
            "min" => Ordering::Less,
            "max" => Ordering::Greater,
            _ => return None,
        };

        rest.iter().try_fold(self.constant(first)?, |best, next| {
            let next = self.constant(next)?;
            let is_fraction = [&best, &next]
                .iter()
                .any(|it| matches!(it, Constant::Fraction(_)));
            let winner = if next.compare(&best)? == wins {
                next
            } else {
                best
            };
            match is_fraction {
                true => Constant::fraction(winner.number()?),
                false => Some(winner),
            }
        })
    }

    /// The length of a constant string or of an array.
    fn constant_length(&mut self, argument: &Expr<'a>) -> Option<Constant> {
        if let Some(Constant::String(bytes)) = self.constant(argument) {
            return Some(Constant::Int(bytes.len().into()));
        }
        let ty = self.value(argument);
        match self.underlying(ty.pointee()) {
            Type::Array(length, _) => length.map(|length| Constant::Int(length.into())),
            _ => None,
        }
    }

    /// `pkg.Name`, a conversion of a constant, or a call of a built-in function.
    fn constant_chain(&mut self, first: &Expr<'a>, suffixes: &[Suffix<'a>]) -> Option<Constant> {
        let (converted, argument) = match (self.operand(first), suffixes) {
            (Operand::Package(Imported::Known(directory, name)), [Suffix::Select(ident)]) => {
                let decls = self.find(Package { directory, name }, "", ident.name);
                return self.value_of_first(decls);
            }
            (Operand::Package(import), [Suffix::Select(ident), Suffix::Call { args, .. }]) => {
                (self.qualified(import, ident), args.first()?)
            }
            (Operand::Builtin(_), [Suffix::Call { args, .. }]) => {
                return self.constant_builtin(first.as_name()?.name, args);
            }
            (operand, [Suffix::Call { args, .. }]) => (operand, args.first()?),
            _ => return None,
        };

        let Operand::Type(ty) = converted else {
            return None;
        };
        let value = self.constant(argument)?;
        self.converted(value, ty)
    }

    fn converted(&mut self, value: Constant, ty: Type<'a>) -> Option<Constant> {
        match self.underlying(ty) {
            Type::Basic(basic) => value.converted(basic),
            _ => Some(value),
        }
    }

    fn value_of_first(&mut self, decls: &[DeclRef<'a>]) -> Option<Constant> {
        let decl = decls
            .first()
            .filter(|it| it.decl().kind == NodeKind::Const)?;
        self.value_of(*decl)
    }
}
