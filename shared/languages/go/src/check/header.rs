//! The type of a top-level declaration, worked out once.

use bumpalo::collections::Vec as List;
use codewake_contracts::graph::NodeKind;
use codewake_engine::work;
use itertools::Itertools;

use super::scopes::Local;
use super::type_expr::instantiable;
use super::{Checker, Notes};
use crate::lookup;
use crate::program::{DeclRef, Origin};
use crate::syntax::ast::{self, Expr, Param, Receiver, Stmt, Value};
use crate::types::{Named, Signature, Type, TypeParam};

#[derive(Clone, Copy)]
pub struct Header<'a> {
    /// A function's, variable's or constant's type, or what a type is defined as.
    pub ty: Type<'a>,
    /// A type's parameters, or those that a method's receiver declares. A function's own are in `ty`.
    pub type_params: &'a [&'a TypeParam<'a>],
    pub pointer_receiver: bool,
    /// The type parameters, receiver, parameters and results that a function's body can name.
    locals: &'a [(&'a str, Local<'a>)],
}

impl<'a> Header<'a> {
    fn of(ty: Type<'a>) -> Self {
        Self {
            ty,
            type_params: &[],
            pointer_receiver: false,
            locals: &[],
        }
    }

    fn is_generic(&self) -> bool {
        !self.type_params.is_empty()
            || matches!(self.ty, Type::Func(signature) if !signature.type_params.is_empty())
    }
}

pub(super) struct Memo<'a> {
    /// `None` if it leads to a cycle. That holds whichever header is read first, so no result depends on order.
    header: Option<Header<'a>>,
    notes: Notes<'a>,
}

impl<'a> Checker<'a> {
    pub fn header(&mut self, decl: DeclRef<'a>) -> Header<'a> {
        self.ask(
            decl.file.origin,
            lookup::shape(decl.directory.hash, decl.name_hash()),
        );

        let header = match self.headers.get(&decl.address()) {
            Some(memo) => memo.as_ref().and_then(|memo| memo.header),
            None => {
                work::count(1);
                self.headers.insert(decl.address(), None);
                let (header, mut notes) = self.reading(decl, |checker| {
                    let mut header = checker.read_header();
                    if header.is_generic() {
                        header.ty = instantiable(header.ty);
                    }
                    (!checker.frame.cyclic).then_some(header)
                });
                if decl.file.origin == Origin::Vendor {
                    let imports = decl.file.facts.imports.iter();
                    let asked = imports.map(|import| lookup::vendored(&import.path));
                    let all = asked.chain(notes.lookups.iter().copied()).sorted_unstable();
                    notes.lookups = self.alloc_list(&all.dedup().collect_vec());
                }
                self.headers
                    .insert(decl.address(), Some(Memo { header, notes }));
                header
            }
        };
        // Vendored code is never linked, so whoever reads it takes on the questions that it asked.
        if decl.file.origin == Origin::Vendor
            && let Some(Some(memo)) = self.headers.get(&decl.address())
        {
            self.lookups.extend(memo.notes.lookups);
        }
        self.frame.cyclic |= header.is_none();
        header.unwrap_or(Header::of(Type::Unknown))
    }

    /// The type that a type declaration names, with its own parameters for arguments.
    pub fn own_type(&mut self, decl: DeclRef<'a>) -> Type<'a> {
        let header = self.header(decl);
        if decl.decl().alias {
            return header.ty;
        }
        let args = self
            .arena
            .alloc_slice_fill_iter(header.type_params.iter().map(|param| Type::Param(param)));
        self.instantiate(self.named_type(decl), args)
    }

    /// Reads the body of the current declaration, and takes what its header noted.
    pub fn read_declaration(&mut self) -> Notes<'a> {
        let decl = self.frame.decl;
        let header = self.header(decl);
        for &(name, local) in header.locals {
            self.frame.scopes.declare(name, local);
        }
        if let Type::Func(signature) = header.ty {
            self.frame.results = signature.results;
        }
        self.frame.is_in_body = true;
        match decl.decl().unpack_body(self.arena) {
            [Stmt::Eval(init)] if decl.decl().kind == NodeKind::Var => {
                let ty = self.value(init);
                self.audit_variable(init, ty, header.ty);
            }
            body => self.statements(body),
        }

        let memo = self
            .headers
            .get_mut(&decl.address())
            .and_then(Option::as_mut);
        memo.map(|memo| std::mem::take(&mut memo.notes))
            .unwrap_or_default()
    }

    fn read_header(&mut self) -> Header<'a> {
        let decl = self.frame.decl;
        match decl.decl().unpack_header(self.arena) {
            ast::Header::Func {
                receiver,
                type_params,
                signature,
            } => self.function(receiver.as_ref(), type_params, &signature),
            ast::Header::Type(spec) => {
                let type_params = self.declare_type_params(spec.type_params);
                Header {
                    type_params,
                    ..Header::of(self.definition(&spec.ty, decl))
                }
            }
            ast::Header::Var(value) => Header::of(self.value_type(&value).defaulted()),
            ast::Header::Const { value, iota } => {
                self.frame.iota = Some(iota);
                self.audit_constant(&value);
                Header::of(self.value_type(&value))
            }
        }
    }

    fn value_type(&mut self, value: &Value<'a>) -> Type<'a> {
        let inferred = value
            .init
            .as_ref()
            .map(|init| self.value(init).result(value.result as usize));
        value
            .ty
            .as_ref()
            .map(|ty| self.ty(ty))
            .or(inferred)
            .unwrap_or(Type::Unknown)
    }

    fn function(
        &mut self,
        receiver: Option<&Receiver<'a>>,
        type_params: &[Param<'a>],
        syntax: &ast::Signature<'a>,
    ) -> Header<'a> {
        let (receiver_params, receiver_type) =
            receiver.map_or((&[][..], Type::Unknown), |receiver| self.receiver(receiver));
        let type_params = self.declare_type_params(type_params);
        let signature = Signature {
            type_params,
            ..self.signature(syntax)
        };
        let signature = self.alloc(signature);

        let generic = receiver_params
            .iter()
            .chain(type_params)
            .map(|&param| (param.name, Local::Type(Type::Param(param))));
        let receiver_name = receiver.and_then(|receiver| receiver.name);
        let values = receiver_name
            .map(|name| (name, receiver_type))
            .into_iter()
            .chain(named_values(syntax, signature));
        let values = values.map(|(name, ty)| (name, Local::Value(ty)));
        let locals = List::from_iter_in(generic.chain(values), self.arena);

        Header {
            type_params: receiver_params,
            pointer_receiver: matches!(receiver_type, Type::Pointer(_)),
            locals: locals.into_bump_slice(),
            ..Header::of(Type::Func(signature))
        }
    }

    /// Declares a receiver's type parameters, with the constraints that its type gives them.
    fn receiver(&mut self, receiver: &Receiver<'a>) -> (&'a [&'a TypeParam<'a>], Type<'a>) {
        let mut ty = self.ty(&Expr::Name(receiver.type_name));
        let params = self.new_type_params(receiver.type_params.iter().copied());

        if let (Type::Named(named), [_, ..]) = (ty, params) {
            let args = self
                .arena
                .alloc_slice_fill_iter(params.iter().map(|param| Type::Param(param)));
            let declared = self
                .declaration_of(named)
                .map_or(&[][..], |decl| self.header(decl).type_params);
            for (param, declared_param) in params.iter().zip(declared) {
                param.constraint.set(
                    self.substitution(declared, args)
                        .apply(declared_param.constraint.get()),
                );
            }
            ty = Type::Named(self.alloc(Named { args, ..*named }));
        }
        (
            params,
            if receiver.pointer {
                Type::Pointer(self.alloc(ty))
            } else {
                ty
            },
        )
    }
}

/// The parameters and results that have names, with their types.
pub(super) fn named_values<'a>(
    syntax: &ast::Signature<'a>,
    signature: &Signature<'a>,
) -> impl Iterator<Item = (&'a str, Type<'a>)> + use<'a> {
    let pair = |params: &'a [Param<'a>], types: &'a [Type<'a>]| {
        let names = params.iter().flat_map(|param| param.names);
        names.copied().zip(types.iter().copied())
    };
    pair(syntax.params, signature.params).chain(pair(syntax.results, signature.results))
}
