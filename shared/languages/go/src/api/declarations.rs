//! The rules for the names that a package exports.

use codewake_contracts::graph::NodeKind;
use smol_str::SmolStr;

use super::correspondence::is_nominal;
use super::rules::BreakRule;
use super::side::is_public;
use super::{Differ, Finding};
use crate::ids;
use crate::program::DeclRef;
use crate::spelling::spell;
use crate::syntax::is_exported;
use crate::types::Type;

impl<'a> Differ<'_, 'a> {
    /// Compares a declaration by name. A type's definition and methods wait for their turn.
    pub(super) fn compare_declaration(&mut self, old: DeclRef<'a>) {
        let decl = old.decl();
        if !decl.receiver.is_empty() {
            if let Some(owner) = self.old.namesake(old, "", &decl.receiver) {
                self.suspect(owner);
                if is_exported(&decl.name) {
                    self.compare_builds(old, owner);
                }
            }
            return;
        }

        self.suspect(old);
        if is_public(self.old.program, old) {
            self.compare_builds(old, old);
        }
        if !is_public(self.old.program, old)
            || self.is_dropped_twin(old)
            || self.new.directory(old.directory).is_none()
        {
            return;
        }
        let successors = self.new.successors(old);
        if successors.is_empty() {
            self.report(Finding::new(
                ids::decl_id(old),
                BreakRule::Removed,
                "was removed",
            ));
        }
        if let Some(finding) = successors
            .into_iter()
            .find_map(|new| self.difference(old, new))
        {
            self.report(finding);
        }
    }

    /// Reports the builds that had `old`, and have no declaration of its name now although others do.
    /// `holder` is its type if it is a method.
    fn compare_builds(&mut self, old: DeclRef<'a>, holder: DeclRef<'a>) {
        let mut coverage = self.new.program.coverage(self.old.program, old);
        coverage.before = vec![&old.file.build];
        let is_elsewhere = coverage.after.iter().any(|build| !build.is_ignored);
        let Some(builds) = is_elsewhere.then(|| coverage.lost(None)).flatten() else {
            return;
        };

        // A type that goes tells of its methods.
        let is_method = holder.address() != old.address();
        if is_method
            && self
                .new
                .program
                .coverage(self.old.program, holder)
                .lost(None)
                .is_some()
        {
            return;
        }
        if self.is_exposed(holder) {
            let what = format!("is no longer declared {builds}");
            self.report(Finding::new(
                ids::decl_id(old),
                BreakRule::BuildDropped,
                what,
            ));
        }
    }

    fn difference(&mut self, old: DeclRef<'a>, new: DeclRef<'a>) -> Option<Finding> {
        let (was, is) = (self.old.focus(old), self.new.focus(new));
        let id = ids::decl_id(old);

        match (old.decl().kind, new.decl().kind) {
            (NodeKind::Function, NodeKind::Function) => self.function_difference(id, was.ty, is.ty),
            (NodeKind::Function, NodeKind::Var) => {
                self.grow(old);
                self.function_difference(id, was.ty, is.ty)
            }
            (NodeKind::Var, NodeKind::Var) => {
                self.doubt_inferred_type(old, new, [was.ty, is.ty]);
                self.type_difference(id, was.ty, is.ty)
            }
            (NodeKind::Const, NodeKind::Const) => self
                .type_difference(id, was.ty, is.ty)
                .or_else(|| self.value_difference(old, new)),
            (was_kind, is_kind) if was_kind.is_type() && is_kind.is_type() => {
                let now = self.new.own_type(new);
                if !old.decl().alias {
                    let what = "is now an alias of an unnamed type";
                    return (!is_nominal(now))
                        .then(|| Finding::new(id, BreakRule::TypeChanged, what));
                }
                let tightened = self.type_params_difference(&id, was.type_params, is.type_params);
                if tightened.is_some() || new.decl().alias {
                    return tightened.or_else(|| self.type_difference(id, was.ty, now));
                }
                let what = match self.mismatch(was.ty, now)? {
                    how if how.is_empty() => {
                        format!("is now a type of its own, and no longer {}", spell(was.ty))
                    }
                    how => format!("changed its type{how}"),
                };
                Some(Finding::new(id, BreakRule::TypeChanged, what))
            }
            (was, is) => Some(Finding::new(
                id,
                BreakRule::KindChanged,
                format!("changed from a {} to a {}", noun(was), noun(is)),
            )),
        }
    }

    pub(super) fn function_difference(
        &mut self,
        id: SmolStr,
        old: Type<'a>,
        new: Type<'a>,
    ) -> Option<Finding> {
        if let Some(how) = self.mismatch(old, new) {
            let what = match how.is_empty() {
                true => "changed its signature".to_owned(),
                false => format!("changed a type in its signature{how}"),
            };
            return Some(
                Finding::new(id, BreakRule::Signature, what).with_shapes(spell(old), spell(new)),
            );
        }
        match (old, new) {
            (Type::Func(old), Type::Func(new)) => {
                self.type_params_difference(&id, old.type_params, new.type_params)
            }
            _ => None,
        }
    }

    pub(super) fn type_difference(
        &mut self,
        id: SmolStr,
        old: Type<'a>,
        new: Type<'a>,
    ) -> Option<Finding> {
        let what = format!("changed its type{}", self.mismatch(old, new)?);
        Some(Finding::new(id, BreakRule::TypeChanged, what).with_shapes(spell(old), spell(new)))
    }

    /// `None` if the types correspond, else what more is to be said than their shapes show.
    fn mismatch(&mut self, old: Type<'a>, new: Type<'a>) -> Option<String> {
        self.misfit = None;
        (!self.correspond(old, new)).then(|| self.misfit.take().unwrap_or_default())
    }
}

fn noun(kind: NodeKind) -> &'static str {
    match kind {
        NodeKind::Function => "function",
        NodeKind::Const => "constant",
        NodeKind::Var => "variable",
        _ => "type",
    }
}
