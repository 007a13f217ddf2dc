//! Which symbols that documents mention no longer fit the way that they were used.

use std::iter;

use codewake_contracts::graph::NodeKind;
use itertools::Itertools;

use super::Differ;
use super::side::Side;
use crate::go::types::{Signature, Type};
use crate::graph::{Relation, Symbol, View};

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
            let fits = match (self.old.type_of(old), self.new.type_of(new)) {
                (Some(Type::Func(was)), Some(Type::Func(is))) if old.kind.is_callable() => {
                    self.calls_still_fit(was, is)
                }
                (Some(was), Some(is)) => self.correspond(was, is),
                _ => true,
            };
            self.change.reshaped.extend((!fits).then_some(node));
        }
    }

    /// A call survives a new variadic parameter, a parameter that takes anything, and a first result.
    fn calls_still_fit(&mut self, old: &Signature<'a>, new: &Signature<'a>) -> bool {
        let gained_variadic = new.variadic && !old.variadic;
        let params = match new.params {
            [fixed @ .., Type::Slice(rest)] if gained_variadic => {
                let repeated = iter::repeat_n(**rest, old.params.len().saturating_sub(fixed.len()));
                fixed.iter().copied().chain(repeated).collect()
            }
            params => params.to_vec(),
        };

        let takes_anything = |ty| matches!(ty, Type::Interface(body) if body.methods.is_empty() && body.embedded.is_empty());
        old.params.len() == params.len()
            && iter::zip(old.params, params)
                .all(|(&was, is)| takes_anything(is) || self.correspond(was, is))
            && (old.results.is_empty() || self.all_correspond(old.results, new.results))
    }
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
