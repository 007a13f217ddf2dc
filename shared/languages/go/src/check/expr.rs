//! The meaning of an expression.

use codewake_engine::graph::Relation;

use super::call::Builtin;
use super::member::Selection;
use super::{Checker, Target};
use crate::program::Imported;
use crate::syntax::ast::{Composite, Element, Expr, Ident, Operator, Suffix};
use crate::syntax::is_exported;
use crate::types::{Outside, Signature, Type, TypeParam, Untyped};

/// What an expression, or the start of a chain, stands for.
#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Value(Type<'a>),
    Type(Type<'a>),
    /// A generic alias that awaits its arguments.
    Generic(&'a [&'a TypeParam<'a>], Type<'a>),
    Package(Imported<'a>),
    Builtin(Builtin),
    /// A function or method. What follows it decides between a call and a reference.
    Callee(Callee<'a>),
    /// A name from an unreadable package, which could be anything, and the offset of its line.
    Outside(Outside<'a>, u32),
}

impl Operand<'_> {
    pub const UNKNOWN: Self = Self::Value(Type::Unknown);
}

#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub ty: Type<'a>,
    pub targets: &'a [Target<'a>],
    pub offset: u32,
}

impl<'a> Checker<'a> {
    pub(super) fn value(&mut self, expr: &Expr<'a>) -> Type<'a> {
        let operand = self.operand(expr);
        self.as_value(operand)
    }

    pub(super) fn operand(&mut self, expr: &Expr<'a>) -> Operand<'a> {
        match expr {
            Expr::Name(ident) => self.name(ident),
            Expr::Literal(kind, _) => Operand::Value(Type::Untyped(Untyped::Literal(*kind))),
            Expr::Chain(first, suffixes) => {
                let first = self.operand(first);
                suffixes
                    .iter()
                    .fold(first, |operand, suffix| self.suffix(operand, suffix))
            }
            Expr::Unary(operator, inner) => self.unary(*operator, inner),
            Expr::Binary(first, rest) => {
                let first = self.value(first);
                Operand::Value(rest.iter().fold(first, |left, (operator, right)| {
                    let right = self.value(right);
                    self.audit_operation(left, *operator, right);
                    binary(left, *operator, right)
                }))
            }
            Expr::Closure(signature, body) => Operand::Value(self.closure(signature, body)),
            Expr::Elided(literal) => Operand::Value(self.composite(Type::Unknown, literal)),
            Expr::Array(..)
            | Expr::Slice(_)
            | Expr::Map(..)
            | Expr::Chan(..)
            | Expr::Func(_)
            | Expr::Struct(_)
            | Expr::Interface(_) => Operand::Type(self.ty(expr)),
        }
    }

    pub(super) fn as_value(&mut self, operand: Operand<'a>) -> Type<'a> {
        self.refer_to(operand);
        match operand {
            Operand::Value(ty) | Operand::Callee(Callee { ty, .. }) => ty,
            Operand::Outside(outside, _) => self.taken_from(Type::Outside(self.alloc(outside))),
            _ => Type::Unknown,
        }
    }

    /// Notes that an operand is used without being called.
    pub(super) fn refer_to(&mut self, operand: Operand<'a>) {
        self.note_use(Relation::References, operand);
    }

    pub(super) fn note_use(&mut self, relation: Relation, operand: Operand<'a>) {
        match operand {
            Operand::Callee(callee) => callee
                .targets
                .iter()
                .for_each(|&target| self.note(relation, target, callee.offset)),
            Operand::Outside(outside, offset) => self.note(
                relation,
                Target::Outside(outside.path, outside.name),
                offset,
            ),
            _ => {}
        }
    }

    fn unary(&mut self, operator: Operator, inner: &Expr<'a>) -> Operand<'a> {
        let operand = self.operand(inner);
        if operator == Operator::Star && matches!(operand, Operand::Type(_) | Operand::Outside(..))
        {
            let pointee = self.as_type(operand);
            return Operand::Type(Type::Pointer(self.alloc(pointee)));
        }

        let ty = self.as_value(operand);
        Operand::Value(match operator {
            Operator::Ampersand => Type::Pointer(self.alloc(ty.defaulted())),
            Operator::Star | Operator::Arrow => match self.core(ty) {
                Type::Pointer(inner) | Type::Chan(_, inner) => *inner,
                other => self.taken_from(other),
            },
            _ => ty,
        })
    }

    fn suffix(&mut self, operand: Operand<'a>, suffix: &Suffix<'a>) -> Operand<'a> {
        Operand::Value(match suffix {
            Suffix::Select(ident) => return self.selector(operand, ident),
            Suffix::Index(indices) => return self.index(operand, indices),
            Suffix::Call { args, spread } => self.call(operand, args, *spread),
            Suffix::Slice(bounds) => {
                let sliced = self.as_value(operand);
                self.values(bounds);
                match self.core(sliced.pointee()) {
                    Type::Array(_, element) => Type::Slice(element),
                    _ => sliced.defaulted(),
                }
            }
            Suffix::Assert(asserted) => {
                let subject = self.as_value(operand);
                asserted.as_ref().map_or(subject, |syntax| {
                    let asserted = self.ty(syntax);
                    self.audit_assertion(subject, asserted, syntax);
                    asserted
                })
            }
            Suffix::Composite(literal) => {
                let ty = self.as_type(operand);
                self.composite(ty, literal)
            }
        })
    }

    pub(super) fn values(&mut self, exprs: &[Expr<'a>]) -> &'a [Type<'a>] {
        let arena = self.arena;
        arena.alloc_slice_fill_iter(exprs.iter().map(|expr| self.value(expr)))
    }

    fn selector(&mut self, operand: Operand<'a>, ident: &Ident<'a>) -> Operand<'a> {
        self.pass(ident);
        let ty = match operand {
            Operand::Package(import) => return self.qualified(import, ident),
            Operand::Type(ty) => ty,
            _ => self.as_value(operand),
        };

        match self.select(ty, ident.name) {
            Some(Selection::Field(field_type, target)) => {
                target
                    .into_iter()
                    .for_each(|target| self.note(Relation::References, target, ident.offset));
                Operand::Value(field_type)
            }
            Some(Selection::Method(method)) => {
                let mut signature = method.signature;
                if let Operand::Type(receiver) = operand {
                    let params = self.alloc_list(&[&[receiver], signature.params].concat());
                    signature = self.alloc(Signature {
                        params,
                        ..*signature
                    });
                }
                Operand::Callee(Callee {
                    ty: Type::Func(signature),
                    targets: method.targets,
                    offset: ident.offset,
                })
            }
            Some(Selection::Outside(owner)) => self.outside_member(owner, ident),
            None => {
                self.audit_member(ty, ident);
                self.unresolved(ident)
            }
        }
    }

    fn outside_member(&self, owner: &Outside<'a>, ident: &Ident<'a>) -> Operand<'a> {
        let name = self.alloc_str(&[owner.name, ".", ident.name].concat());
        Operand::Outside(Outside { name, ..*owner }, ident.offset)
    }

    fn index(&mut self, operand: Operand<'a>, indices: &[Expr<'a>]) -> Operand<'a> {
        match operand {
            Operand::Type(generic) => {
                let args = self.types(indices);
                Operand::Type(self.instantiate(generic, args))
            }
            Operand::Generic(params, definition) => {
                let args = self.types(indices);
                Operand::Type(self.substitution(params, args).apply(definition))
            }
            Operand::Callee(
                callee @ Callee {
                    ty: Type::Func(signature),
                    ..
                },
            ) => {
                let type_args = self.types(indices);
                Operand::Callee(Callee {
                    ty: Type::Func(self.with_type_args(signature, type_args)),
                    ..callee
                })
            }
            // An index and a type argument look alike here, and neither says what comes out.
            Operand::Outside(outside, offset) => {
                let args = self.types(indices);
                let is_index = args.iter().all(|arg| matches!(arg, Type::Unknown));
                if is_index {
                    Operand::Value(self.as_value(operand))
                } else {
                    Operand::Outside(Outside { args, ..outside }, offset)
                }
            }
            _ => {
                let container = self.as_value(operand);
                let (keys, [key, element]) = (self.values(indices), self.entries(container));
                if self.audits() && matches!(self.underlying(container), Type::Map(_)) {
                    self.audit_values(indices, keys, &[key]);
                }
                Operand::Value(element)
            }
        }
    }

    fn composite(&mut self, ty: Type<'a>, literal: &Composite<'a>) -> Type<'a> {
        let structure = match (literal.elements, literal.positional) {
            ([], None) => Type::Unknown,
            _ => self.core(ty.pointee()),
        };
        let [key_type, element_type] = self.entries(structure);
        if let (Type::Struct(body), Some(offset)) = (structure, literal.positional) {
            self.ask_for_fields(body);
            self.audit_positional(ty, body, literal, offset);
        }

        for (position, Element { key, value }) in literal.elements.iter().enumerate() {
            let mut value_type = element_type;
            match (key, structure) {
                (Some(Expr::Name(field)), Type::Struct(_)) => {
                    if let Operand::Value(ty) = self.selector(Operand::Value(structure), field) {
                        value_type = ty;
                    }
                }
                // Elements that name nothing are left out, and then positions are not known.
                (None, Type::Struct(body)) if body.fields.len() == literal.elements.len() => {
                    value_type = body.fields[position].ty;
                }
                (Some(Expr::Name(field)), Type::Outside(owner)) if is_exported(field.name) => {
                    self.refer_to(self.outside_member(owner, field));
                }
                // Of a type that cannot be read, a bare key may be a field as well as a constant.
                (Some(Expr::Name(_)), Type::Outside(_) | Type::Unknown) | (None, _) => {}
                (Some(key), Type::Map(_)) => self.element(key, key_type),
                (Some(key), _) => self.element(key, self.taken_from(structure)),
            }
            self.element(value, value_type);
        }

        match ty {
            Type::Array(None, element) => Type::Array(Some(literal.count), element),
            _ => ty,
        }
    }

    fn element(&mut self, expr: &Expr<'a>, ty: Type<'a>) {
        if let Expr::Elided(literal) = expr {
            self.composite(ty, literal);
        } else {
            let value = self.value(expr);
            self.audit_value(expr, value, ty);
        }
    }
}

pub(super) fn binary<'a>(left: Type<'a>, operator: Operator, right: Type<'a>) -> Type<'a> {
    use Operator::{
        Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual, ShiftLeft, ShiftRight,
    };

    match (left, operator, right) {
        (_, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual, _) => {
            Type::Untyped(Untyped::Bool)
        }
        (_, ShiftLeft | ShiftRight, _) => left,
        (Type::Untyped(left), _, Type::Untyped(right)) => Type::Untyped(left.max(right)),
        (Type::Untyped(_), _, _) => right,
        (Type::Unknown, _, Type::Untyped(_)) => left,
        (Type::Unknown, _, _) => right,
        _ => left,
    }
}
