//! Statements, which matter for the names that they bring into scope.

use std::cell::Cell;
use std::mem;

use super::Checker;
use super::header::named_values;
use super::scopes::Local;
use super::type_expr::instantiable;
use crate::syntax::ast::{self, Expr, Stmt, TypeClause, TypeSpec};
use crate::types::{self, Type};

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self, block: &[Stmt<'a>]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn closure(&mut self, syntax: &ast::Signature<'a>, body: &[Stmt<'a>]) -> Type<'a> {
        let signature = self.signature(syntax);
        let outer = mem::replace(&mut self.frame.results, signature.results);
        self.in_scope(|checker| {
            named_values(syntax, &signature).for_each(|(name, ty)| checker.declare(name, ty));
            checker.statements(body);
        });
        self.frame.results = outer;
        Type::Func(self.alloc(signature))
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        match statement {
            Stmt::Eval(expr) => _ = self.value(expr),
            Stmt::Assign { targets, values } => {
                let targets = self.values(targets);
                self.assign(values, targets);
            }
            Stmt::Send(channel, sent) => {
                let (channel, value) = (self.value(channel), self.value(sent));
                if self.audits()
                    && let Type::Chan(_, &element) = self.core(channel)
                {
                    self.audit_value(sent, value, element);
                }
            }
            Stmt::Return(values) => _ = self.assign(values, self.frame.results),
            Stmt::Block(block) => self.in_scope(|checker| checker.statements(block)),
            Stmt::Define {
                names,
                values,
                fresh,
            } => {
                let scopes = &self.frame.scopes;
                let reused = |&name: &&str| match scopes.get(name) {
                    Some(Local::Value(ty))
                        if !fresh && name != "_" && scopes.in_current_scope(name) =>
                    {
                        ty
                    }
                    _ => Type::Unknown,
                };
                let targets = self.arena.alloc_slice_fill_iter(names.iter().map(reused));
                let values = self.assign(values, targets);
                for (index, name) in names.iter().enumerate() {
                    if *fresh || !self.frame.scopes.in_current_scope(name) {
                        self.declare(name, assigned(values, index).defaulted());
                    }
                }
            }
            Stmt::Declare { names, ty, values } => {
                let declared = ty.as_ref().map(|ty| self.ty(ty));
                let values = self.assign(
                    values,
                    &vec![declared.unwrap_or(Type::Unknown); names.len()],
                );
                for (index, name) in names.iter().enumerate() {
                    self.declare(name, declared.unwrap_or_else(|| assigned(values, index)));
                }
            }
            Stmt::Type(name, spec) => self.local_type(name, spec),
            Stmt::Range { names, over } => {
                let ranged = self.value(over);
                for (name, ty) in names.iter().zip(self.iteration(ranged)) {
                    self.declare(name, ty);
                }
            }
            Stmt::TypeSwitch {
                binding,
                subject,
                clauses,
            } => self.type_switch(*binding, subject, clauses),
        }
    }

    /// The types of values, each of which should fit its target.
    fn assign(&mut self, values: &[Expr<'a>], targets: &[Type<'a>]) -> &'a [Type<'a>] {
        let types = self.values(values);
        self.audit_values(values, types, targets);
        types
    }

    fn type_switch(
        &mut self,
        binding: Option<&'a str>,
        subject: &Expr<'a>,
        clauses: &[TypeClause<'a>],
    ) {
        let subject = self.value(subject);
        for clause in clauses {
            let is_nil = |expr: &Expr<'a>| expr.as_name().is_some_and(|ident| ident.name == "nil");
            let types = self.types(clause.types);
            for (syntax, &ty) in clause.types.iter().zip(types) {
                self.audit_assertion(subject, ty, syntax);
            }
            let ty = match types {
                &[only] if !is_nil(&clause.types[0]) => only,
                _ => subject,
            };
            self.in_scope(|checker| {
                binding
                    .into_iter()
                    .for_each(|name| checker.declare(name, ty));
                checker.statements(clause.body);
            });
        }
    }

    fn local_type(&mut self, name: &'a str, spec: &TypeSpec<'a>) {
        let local = self.alloc(types::Local {
            definition: Cell::new(Type::Unknown),
            type_params: Cell::new(&[]),
        });
        self.frame
            .scopes
            .declare(name, Local::Type(Type::Local(local)));
        self.in_scope(|checker| {
            local
                .type_params
                .set(checker.declare_type_params(spec.type_params));
            local.definition.set(instantiable(checker.ty(&spec.ty)));
        });

        if spec.alias && spec.type_params.is_empty() {
            self.frame
                .scopes
                .declare(name, Local::Type(local.definition.get()));
        }
    }

    fn declare(&mut self, name: &'a str, ty: Type<'a>) {
        self.frame.scopes.declare(name, Local::Value(ty));
    }

    fn in_scope(&mut self, read: impl FnOnce(&mut Self)) {
        let outer = self.frame.scopes.open();
        read(self);
        self.frame.scopes.close(outer);
    }
}

/// The type that the name at `index` gets from one value each, or from one value for all.
fn assigned<'a>(values: &[Type<'a>], index: usize) -> Type<'a> {
    match values {
        [only] => only.result(index),
        _ => values.get(index).copied().unwrap_or(Type::Unknown),
    }
}
