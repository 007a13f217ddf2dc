//! From the syntax of a type to the type.

use std::cell::Cell;
use std::iter;

use bumpalo::collections::Vec as List;
use codewake_engine::graph::Relation;

use super::expr::Operand;
use super::scopes::Local;
use super::{Checker, Use};
use crate::program::DeclRef;
use crate::syntax::ast::{self, Expr, InterfaceElement, Operator, Param};
use crate::types::{
    Field, Home, Interface, Named, Outside, Signature, Struct, Term, Type, TypeParam,
};

/// Instantiation copies a type part by part, and aliases that each use the last twice would
/// outgrow memory in forty lines.
const MAX_GENERIC_PARTS: usize = 10_000;

impl<'a> Checker<'a> {
    pub(super) fn ty(&mut self, expr: &Expr<'a>) -> Type<'a> {
        match expr {
            Expr::Unary(Operator::Star, pointee) => Type::Pointer(self.boxed(pointee)),
            Expr::Unary(Operator::Tilde, _) | Expr::Binary(..) => self.union(expr),
            Expr::Slice(element) => Type::Slice(self.boxed(element)),
            Expr::Chan(direction, element) => Type::Chan(*direction, self.boxed(element)),
            Expr::Array(length, element) => Type::Array(
                length.as_ref().and_then(|length| self.length(length)),
                self.boxed(element),
            ),
            Expr::Map(key, value) => {
                let parts = [self.ty(key), self.ty(value)];
                Type::Map(self.alloc(parts))
            }
            Expr::Func(syntax) => {
                let signature = self.signature(syntax);
                Type::Func(self.alloc(signature))
            }
            Expr::Struct(fields) => self.struct_type(fields, None),
            Expr::Interface(elements) => self.interface_type(elements, None),
            _ => {
                let operand = self.operand(expr);
                self.as_type(operand)
            }
        }
    }

    pub(super) fn as_type(&mut self, operand: Operand<'a>) -> Type<'a> {
        self.refer_to(operand);
        match operand {
            Operand::Type(ty) => ty,
            Operand::Outside(outside, _) => Type::Outside(self.alloc(outside)),
            _ => Type::Unknown,
        }
    }

    /// What a top-level type is defined as. Its own fields and methods have nodes.
    pub(super) fn definition(&mut self, expr: &Expr<'a>, decl: DeclRef<'a>) -> Type<'a> {
        match expr {
            Expr::Struct(fields) => self.struct_type(fields, Some(decl)),
            Expr::Interface(elements) => self.interface_type(elements, Some(decl)),
            _ => self.ty(expr),
        }
    }

    /// `T[args]`
    pub(super) fn instantiate(&mut self, generic: Type<'a>, args: &'a [Type<'a>]) -> Type<'a> {
        match generic {
            Type::Named(named) => {
                if self.audits()
                    && let Some(decl) = self.declaration_of(named)
                {
                    let params = self.header(decl).type_params;
                    self.audit_type_args(params, args);
                    self.audit_instance(named.name, params.len(), args.len());
                }
                Type::Named(self.alloc(Named { args, ..*named }))
            }
            Type::Outside(outside) => Type::Outside(self.alloc(Outside { args, ..*outside })),
            Type::Local(local) => self
                .substitution(local.type_params.get(), args)
                .apply(local.definition.get()),
            _ => Type::Unknown,
        }
    }

    pub(super) fn types(&mut self, exprs: &[Expr<'a>]) -> &'a [Type<'a>] {
        let arena = self.arena;
        arena.alloc_slice_fill_iter(exprs.iter().map(|expr| self.ty(expr)))
    }

    pub(super) fn signature(&mut self, syntax: &ast::Signature<'a>) -> Signature<'a> {
        let mut params = self.param_types(syntax.params);
        if let Some(last) = params.last_mut().filter(|_| syntax.variadic) {
            *last = Type::Slice(self.alloc(*last));
        }

        let results = self.param_types(syntax.results);
        Signature {
            params: params.into_bump_slice(),
            results: results.into_bump_slice(),
            variadic: syntax.variadic,
            ..Signature::default()
        }
    }

    pub(super) fn declare_type_params(&mut self, list: &[Param<'a>]) -> &'a [&'a TypeParam<'a>] {
        let params = self.new_type_params(list.iter().flat_map(|param| param.names).copied());
        for (param, constraint) in params.iter().zip(self.param_types(list)) {
            param.constraint.set(instantiable(constraint));
        }
        params
    }

    /// Puts type parameters in scope, with no constraints yet.
    pub(super) fn new_type_params(
        &mut self,
        names: impl Iterator<Item = &'a str>,
    ) -> &'a [&'a TypeParam<'a>] {
        let declare = |(index, name): (usize, &'a str)| {
            let param = self.alloc(TypeParam {
                name,
                index,
                constraint: Cell::new(Type::Unknown),
            });
            self.frame
                .scopes
                .declare(name, Local::Type(Type::Param(param)));
            param
        };
        let params: Vec<_> = names.enumerate().map(declare).collect();
        self.alloc_list(&params)
    }

    fn boxed(&mut self, expr: &Expr<'a>) -> &'a Type<'a> {
        let ty = self.ty(expr);
        self.alloc(ty)
    }

    fn length(&mut self, expr: &Expr<'a>) -> Option<u32> {
        self.value(expr);
        self.constant(expr)?.whole()?.try_into().ok()
    }

    fn param_types(&mut self, list: &[Param<'a>]) -> List<'a, Type<'a>> {
        let mut types = List::with_capacity_in(list.len(), self.arena);
        for param in list {
            types.extend(iter::repeat_n(self.ty(&param.ty), param.names.len().max(1)));
        }
        types
    }

    fn union(&mut self, expr: &Expr<'a>) -> Type<'a> {
        let (first, rest) = match expr {
            Expr::Binary(first, rest) => (*first, *rest),
            only => (only, &[][..]),
        };
        let term = |expr: &Expr<'a>| match expr {
            Expr::Unary(Operator::Tilde, inner) => Term {
                tilde: true,
                ty: self.ty(inner),
            },
            exact => Term {
                tilde: false,
                ty: self.ty(exact),
            },
        };
        let terms: Vec<_> = iter::once(first)
            .chain(rest.iter().map(|(_, term)| term))
            .map(term)
            .collect();
        Type::Union(self.alloc_list(&terms))
    }

    fn struct_type(&mut self, syntax: &[ast::Field<'a>], owner: Option<DeclRef<'a>>) -> Type<'a> {
        let mut fields = List::with_capacity_in(syntax.len(), self.arena);
        for field in syntax {
            let embedded_name = field.ty.type_name().filter(|_| field.names.is_empty());
            let names = field
                .names
                .iter()
                .copied()
                .chain(embedded_name.map(|ident| ident.name));

            let members = (fields.len(), fields.len() + names.clone().count());
            let ty = self.in_members(owner, members, |checker| match embedded_name {
                Some(_) if owner.is_some() => checker.embedded(&field.ty),
                _ => checker.ty(&field.ty),
            });
            fields.extend(names.map(|name| Field {
                name,
                ty,
                embedded: embedded_name.is_some(),
                tag: field.tag,
            }));
        }

        let home = Home {
            package: self.package(),
            owner,
        };
        Type::Struct(self.alloc(Struct {
            fields: fields.into_bump_slice(),
            home,
        }))
    }

    fn interface_type(
        &mut self,
        elements: &[InterfaceElement<'a>],
        owner: Option<DeclRef<'a>>,
    ) -> Type<'a> {
        let (mut methods, mut embedded) = (Vec::new(), Vec::new());
        for element in elements {
            match element {
                InterfaceElement::Method(name, syntax) => {
                    let members = (methods.len(), methods.len() + 1);
                    let signature =
                        self.in_members(owner, members, |checker| checker.signature(syntax));
                    methods.push((*name, self.alloc(signature)));
                }
                InterfaceElement::Embedded(expr) if owner.is_some() => {
                    embedded.push(self.embedded(expr))
                }
                InterfaceElement::Embedded(expr) => embedded.push(self.ty(expr)),
            }
        }

        let home = Some(Home {
            package: self.package(),
            owner,
        });
        Type::Interface(self.alloc(Interface {
            methods: self.alloc_list(&methods),
            embedded: self.alloc_list(&embedded),
            home,
        }))
    }

    /// Credits the uses that `read` finds to some members of `owner` as well as to itself.
    fn in_members<T>(
        &mut self,
        owner: Option<DeclRef<'a>>,
        members: (usize, usize),
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.frame.members;
        self.frame.members = owner.map_or(outer, |_| members);
        let value = read(self);
        self.frame.members = outer;
        value
    }

    /// A type that the current declaration embeds.
    fn embedded(&mut self, expr: &Expr<'a>) -> Type<'a> {
        let first_use = self.uses.len();
        let ty = self.ty(expr);

        // The uses that bear the type's name are it and its twins; any others are its arguments.
        let uses = &mut self.uses;
        let is_embedded = |used: &&Use| {
            expr.type_name()
                .is_some_and(|ident| used.target.name() == ident.name)
        };
        let embeds = uses[first_use..].iter().filter(is_embedded);
        let embeds: Vec<_> = embeds
            .map(|&used| Use {
                relation: Relation::Embeds,
                members: (0, 0),
                ..used
            })
            .collect();
        uses.extend(embeds);
        ty
    }
}

/// A type that may mention type parameters, or unknown if it is too large to instantiate.
pub(super) fn instantiable(ty: Type) -> Type {
    let (mut pending, mut size) = (vec![ty], 0);
    while let Some(next) = pending.pop() {
        let parts = next.parts();
        size += parts.len();
        if size > MAX_GENERIC_PARTS {
            return Type::Unknown;
        }
        pending.extend(parts);
    }
    ty
}
