//! What lies under a type's name, and what comes out of it when it is indexed or ranged over.

use super::recall::TypeId;
use super::{Checker, Header};
use crate::program::DeclRef;
use crate::types::{Named, Outside, Type};

/// How many definitions or constraints are followed before they are taken for a cycle.
pub(super) const MAX_HOPS: usize = 32;

impl<'a> Checker<'a> {
    /// Of twins, the one that the current file is built with.
    pub fn declaration_of(&mut self, named: &Named<'a>) -> Option<DeclRef<'a>> {
        self.find(named.package, "", named.name)
            .first()
            .copied()
            .filter(|decl| decl.decl().kind.is_type())
    }

    fn definition_of(&mut self, named: &Named<'a>) -> Option<Header<'a>> {
        let find = |checker: &mut Self| {
            checker
                .declaration_of(named)
                .map(|decl| checker.header(decl))
        };
        self.recall(
            |answers| &mut answers.definitions,
            TypeId::of_named(named),
            find,
        )
    }

    pub fn underlying(&mut self, mut ty: Type<'a>) -> Type<'a> {
        for _ in 0..MAX_HOPS {
            ty = match ty {
                Type::Local(local) => local.definition.get(),
                Type::Named(named) => {
                    let Some(header) = self.definition_of(named) else {
                        break;
                    };
                    self.substitution(header.type_params, named.args)
                        .apply(header.ty)
                }
                _ => return ty,
            };
        }
        Type::Unknown
    }

    /// The underlying type, or the one that all of a type parameter's arguments share.
    pub(super) fn core(&mut self, ty: Type<'a>) -> Type<'a> {
        match self.underlying(ty) {
            Type::Param(param) => {
                let term = self.first_term(param.constraint.get(), &mut { MAX_HOPS });
                term.map_or(Type::Unknown, |term| self.underlying(term))
            }
            Type::Untyped(untyped) => Type::Untyped(untyped).defaulted(),
            underlying => underlying,
        }
    }

    /// The first type that a constraint lists. Code that compiles uses only what all its types allow.
    pub(super) fn first_term(
        &mut self,
        constraint: Type<'a>,
        hops: &mut usize,
    ) -> Option<Type<'a>> {
        *hops = hops.checked_sub(1)?;
        match self.underlying(constraint) {
            Type::Interface(body) => body
                .embedded
                .iter()
                .find_map(|&part| self.first_term(part, hops)),
            Type::Union(terms) => self.first_term(terms.first()?.ty, hops),
            Type::Unknown | Type::Outside(_) => None,
            _ => Some(constraint),
        }
    }

    /// The key and the value that indexing or ranging over a value gives.
    pub(super) fn entries(&mut self, ty: Type<'a>) -> [Type<'a>; 2] {
        let container = match self.core(ty) {
            Type::Pointer(array) => self.core(*array),
            container => container,
        };
        match container {
            Type::Slice(element) | Type::Array(_, element) => [Type::INT, *element],
            Type::Map(parts) => *parts,
            Type::Basic("string") => [Type::INT, Type::BYTE],
            other => [self.taken_from(other); 2],
        }
    }

    /// What `for a, b := range` gives.
    pub(super) fn iteration(&mut self, ty: Type<'a>) -> [Type<'a>; 2] {
        match self.core(ty) {
            Type::Basic("string") => [Type::INT, Type::RUNE],
            Type::Basic(_) => [ty.defaulted(), Type::Unknown],
            Type::Chan(_, element) => [*element, Type::Unknown],
            Type::Func(iterator) => {
                match iterator.params.first().map(|&callback| self.core(callback)) {
                    Some(Type::Func(callback)) => {
                        [0, 1].map(|index| Type::Tuple(callback.params).result(index))
                    }
                    _ => [Type::Unknown; 2],
                }
            }
            _ => self.entries(ty),
        }
    }

    /// The type of a part of a value whose structure is not known.
    ///
    /// What comes out of an outside type is from outside too, unless type arguments went into it.
    pub(super) fn taken_from(&self, ty: Type<'a>) -> Type<'a> {
        match ty {
            Type::Outside(outside @ Outside { args: [], .. }) => {
                Type::Outside(self.alloc(Outside {
                    name: Outside::UNNAMED,
                    ..*outside
                }))
            }
            _ => Type::Unknown,
        }
    }
}
