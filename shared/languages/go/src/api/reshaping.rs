//! Which symbols that documents mention no longer fit the way that they were used.

use std::iter;

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Relation, Symbol, View};
use codewake_engine::language::Reshaped;
use itertools::Itertools;

use super::Differ;
use super::side::Side;
use crate::types::{Signature, Type};

impl<'a> Differ<'_, 'a> {
    pub(super) fn find_reshaped(&mut self) {
        let comparison = self.comparison;
        let mentioned = comparison
            .changes
            .previous
            .iter()
            .filter_map(|(&node, old)| {
                let (old, new) = old.as_ref().zip(comparison.after(node))?;
                let is_mentioned = || {
                    comparison
                        .incoming(node)
                        .any(|(relation, _)| relation == Relation::Mentions)
                };
                (old.hashes.header != new.hashes.header && is_mentioned())
                    .then_some((node, old, new))
            });

        for (node, old, new) in mentioned.sorted_by_key(|(_, old, _)| &old.id) {
            let was = self.old.type_of(old);
            let fits = match (was, self.new.type_of(new)) {
                (Some(Type::Func(was)), Some(Type::Func(is))) if old.kind.is_callable() => {
                    self.calls_still_fit(was, is)
                }
                (Some(was), Some(is)) => self.still_takes(was, is),
                _ => true,
            };
            if !fits {
                let needed_arguments = matches!(was, Some(Type::Func(was)) if was.params.len() > usize::from(was.variadic));
                self.findings.reshaped.push(Reshaped {
                    node,
                    needed_arguments,
                });
            }
        }
    }

    /// A call survives a new variadic parameter, parameters that take more, and a first result.
    fn calls_still_fit(&mut self, old: &Signature<'a>, new: &Signature<'a>) -> bool {
        let gained_variadic = new.variadic && !old.variadic;
        let params = match new.params {
            [fixed @ .., Type::Slice(rest)] if gained_variadic => {
                let repeated = iter::repeat_n(**rest, old.params.len().saturating_sub(fixed.len()));
                fixed.iter().copied().chain(repeated).collect()
            }
            params => params.to_vec(),
        };

        // Options are passed by their constructors, which change type along with the function.
        let takes_options = |signature: &Signature| {
            signature.variadic
                && matches!(signature.params.last(), Some(Type::Slice(Type::Named(_))))
        };
        let compared = params.len() - usize::from(takes_options(old) && takes_options(new));
        let takes_arguments = old.params.len() == params.len()
            && iter::zip(old.params, params)
                .take(compared)
                .all(|(&was, is)| self.still_takes(was, is));
        let gives_results = old.results.len() == new.results.len()
            && iter::zip(old.results, new.results).all(|(&was, &is)| self.still_gives(was, is));
        takes_arguments && (gives_results || old.results.is_empty())
    }

    /// Whether what an example passes for the old type is likely to do for the new one.
    fn still_takes(&mut self, old: Type<'a>, new: Type<'a>) -> bool {
        if self.correspond(old, new)
            || own_name(old).is_some_and(|name| own_name(new) == Some(name))
        {
            return true;
        }
        match (self.old.underlying(old), self.new.underlying(new)) {
            (_, Type::Interface(_)) => {
                let (had, needed) = (self.old.method_set(old.pointee()), self.new.method_set(new));
                needed
                    .methods
                    .iter()
                    .all(|needed| had.methods.iter().any(|had| had.name == needed.name))
            }
            // Examples mostly pass literals, which suit any type of number.
            (Type::Basic(was), Type::Basic(is)) if is_number(was) && is_number(is) => true,
            (was, is) => self.correspond(was, is) || is_generalised(was, is),
        }
    }

    /// Examples name no result's type, and one object is mostly swapped for another like it. A
    /// plain value that turns into something else is what a reader trips over.
    fn still_gives(&mut self, old: Type<'a>, new: Type<'a>) -> bool {
        let is_plain = |ty| matches!(ty, Type::Basic(_) | Type::Slice(_) | Type::Map(_));
        let (was, is) = (self.old.underlying(old), self.new.underlying(new));
        !is_plain(was) && !is_plain(is) || is_generalised(was, is) || self.correspond(was, is)
    }
}

/// Whether a type parameter has taken the place of a type or of its elements.
fn is_generalised(old: Type, new: Type) -> bool {
    match (old, new) {
        (_, Type::Param(_)) => true,
        (Type::Slice(old), Type::Slice(new)) | (Type::Map([_, old]), Type::Map([_, new])) => {
            is_generalised(*old, *new)
        }
        _ => false,
    }
}

/// A named type's name without its package, which examples often leave out.
fn own_name(ty: Type<'_>) -> Option<&str> {
    match ty {
        Type::Named(named) => Some(named.name),
        Type::Outside(outside) => Some(outside.name),
        _ => None,
    }
}

fn is_number(basic: &str) -> bool {
    !matches!(basic, "bool" | "string")
}

impl<'a> Side<'a> {
    /// The type of a function, method, field or variable.
    fn type_of(&mut self, symbol: &Symbol) -> Option<Type<'a>> {
        if !matches!(
            symbol.kind,
            NodeKind::Function | NodeKind::Method | NodeKind::Field | NodeKind::Var
        ) {
            return None;
        }
        let decl = self.declaring(symbol)?;
        match self.focus(decl).ty {
            ty if !decl.decl().kind.is_type() => Some(ty),
            Type::Struct(body) => body
                .fields
                .iter()
                .find(|field| field.name == symbol.short_name())
                .map(|field| field.ty),
            Type::Interface(body) => body
                .methods
                .iter()
                .find(|(name, _)| *name == symbol.short_name())
                .map(|(_, signature)| Type::Func(signature)),
            _ => None,
        }
    }
}
