//! The rule for type parameters: every old type argument must still be accepted.

use std::iter;

use itertools::Itertools;
use smol_str::SmolStr;

use super::rules::BreakRule;
use super::side::{MAX_NESTED_TYPES, Side, is_public};
use super::{Differ, Finding};
use crate::spelling::spell;
use crate::types::{Term, Type, TypeParam};

/// What a constraint asks of a type, methods aside.
#[derive(Default)]
pub(super) struct TypeSet<'a> {
    comparable: bool,
    /// A type must match a term of each of these.
    unions: Vec<Vec<Term<'a>>>,
    /// The parts that cannot be read.
    pub unread: Vec<Type<'a>>,
}

impl<'a> Differ<'_, 'a> {
    pub(super) fn type_params_difference(
        &mut self,
        id: &SmolStr,
        old: &[&TypeParam<'a>],
        new: &[&TypeParam<'a>],
    ) -> Option<Finding> {
        let what = if old.len() != new.len() {
            "changed its number of type parameters".to_owned()
        } else {
            let (_, tightened) = iter::zip(old, new)
                .find(|(old, new)| !self.admits(id, old.constraint.get(), new.constraint.get()))?;
            format!("accepts fewer types for {}", tightened.name)
        };

        let list = |params: &[&TypeParam]| {
            format!(
                "[{}]",
                params
                    .iter()
                    .map(|param| format!("{} {}", param.name, spell(param.constraint.get())))
                    .join(", ")
            )
        };
        Some(
            Finding::new(id.clone(), BreakRule::TypeParameters, what)
                .with_shapes(list(old), list(new)),
        )
    }

    /// Notes that the API grew at `id`, if the new constraint admits more.
    fn admits(&mut self, id: &str, old: Type<'a>, new: Type<'a>) -> bool {
        // A constraint that importers can name is reported once, on itself.
        let is_nameable = match old {
            Type::Named(named) if named.package.is_own() => {
                (self.old.declaration_of(named)).is_some_and(|it| is_public(self.old.program, it))
            }
            _ => matches!(old, Type::Named(_) | Type::Outside(_)),
        };
        if is_nameable && self.correspond(old, new) {
            return true;
        }

        let (had, needed) = (self.old.method_set(old), self.new.method_set(new));
        let is_interface = matches!(self.new.underlying(new), Type::Interface(_));
        let has_methods = needed.methods.iter().all(|needed| {
            let had = had.methods.iter().find(|had| had.name == needed.name);
            had.is_some_and(|had| {
                self.correspond(Type::Func(had.signature), Type::Func(needed.signature))
            })
        });
        let admits = (has_methods || had.partial || !is_interface) && self.admits_types(old, new);

        let needs_less =
            is_interface && !needed.partial && needed.methods.len() < had.methods.len();
        if admits && (needs_less || self.admits_more_types(old, new)) {
            let symbol = self
                .comparison
                .find_before(id)
                .map(|it| self.comparison.latest(it));
            self.grown.extend(symbol.map(|it| it.directory().into()));
        }
        admits
    }

    /// Whether a type that the old constraint turned away gets through the new one, methods aside.
    pub(super) fn admits_more_types(&mut self, old: Type<'a>, new: Type<'a>) -> bool {
        let (old, new) = (self.old.type_set(old), self.new.type_set(new));
        let stays_within = old.unions.iter().all(|allowed| {
            new.unions.iter().any(|terms| {
                terms
                    .iter()
                    .all(|&term| allowed.iter().any(|&was| self.was_covered(was, term)))
            })
        });
        let stays_comparable = !old.comparable || new.comparable || !new.unions.is_empty();
        new.unread.is_empty() && !(stays_within && stays_comparable)
    }

    fn was_covered(&mut self, old: Term<'a>, new: Term<'a>) -> bool {
        if !old.tilde {
            return !new.tilde && self.correspond(old.ty, new.ty);
        }
        let underlying = self.new.underlying(new.ty);
        self.correspond(old.ty, underlying)
    }

    pub(super) fn admits_types(&mut self, old: Type<'a>, new: Type<'a>) -> bool {
        let (old, new) = (self.old.type_set(old), self.new.type_set(new));
        if !old.unread.is_empty() {
            return true;
        }

        let comparable = old.comparable
            || old
                .unions
                .iter()
                .any(|terms| terms.iter().all(|term| self.old.is_comparable(term.ty)));
        let within_unions = new.unions.iter().all(|allowed| {
            old.unions.iter().any(|terms| {
                terms
                    .iter()
                    .all(|&term| allowed.iter().any(|&wider| self.covers(wider, term)))
            })
        });
        let may_fit_unread = new.unread.is_empty() || !old.unions.is_empty();
        (comparable || !new.comparable) && within_unions && may_fit_unread
    }

    fn covers(&mut self, new: Term<'a>, old: Term<'a>) -> bool {
        if !new.tilde {
            return !old.tilde && self.correspond(old.ty, new.ty);
        }
        let underlying = self.old.underlying(old.ty);
        self.correspond(underlying, new.ty)
    }
}

impl<'a> Side<'a> {
    pub(super) fn type_set(&mut self, constraint: Type<'a>) -> TypeSet<'a> {
        let mut set = TypeSet::default();
        self.restrict(&mut set, constraint, &mut { MAX_NESTED_TYPES });
        set
    }

    fn restrict(&mut self, set: &mut TypeSet<'a>, part: Type<'a>, budget: &mut usize) {
        let Some(rest) = budget.checked_sub(1) else {
            return set.unread.push(Type::Unknown);
        };
        *budget = rest;

        match self.underlying(part) {
            _ if matches!(part, Type::Named(named) if named.name == "comparable" && !named.package.is_own()) => {
                set.comparable = true
            }
            Type::Interface(body) => body
                .embedded
                .iter()
                .for_each(|&inner| self.restrict(set, inner, budget)),
            Type::Unknown | Type::Outside(_) => set.unread.push(part),
            Type::Union(terms) => {
                let mut union = Vec::new();
                for &term in terms {
                    let mut inner = TypeSet::default();
                    self.restrict(&mut inner, term.ty, budget);
                    set.unread.extend(inner.unread);
                    // A term that lists no types, such as `any`, lets every type through.
                    let Some(listed) = inner.unions.into_iter().next() else {
                        return;
                    };
                    union.extend(listed.into_iter().map(|listed| Term {
                        tilde: listed.tilde || term.tilde,
                        ..listed
                    }));
                }
                set.unions.push(union);
            }
            _ => set.unions.push(vec![Term {
                tilde: false,
                ty: part,
            }]),
        }
    }
}
