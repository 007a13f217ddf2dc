//! The rules for the values of constants, and for what cannot be compared.

use bumpalo::Bump;
use codewake_contracts::analysis::Unjudged;
use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Ix, Relation, View};
use codewake_engine::language::{ValueChange, version_notice};
use itertools::Itertools;

use super::correspondence::is_unknown;
use super::rules::BreakRule;
use super::{Differ, Finding};
use crate::check::Constant;
use crate::ids;
use crate::program::DeclRef;
use crate::syntax::ast::{Expr, Header, Suffix};
use crate::types::Type;

/// A longer value is cut short where it is shown.
const MAX_SHOWN_VALUE_CHARS: usize = 100;

impl<'a> Differ<'_, 'a> {
    pub(super) fn value_difference(
        &mut self,
        old: DeclRef<'a>,
        new: DeclRef<'a>,
    ) -> Option<Finding> {
        let Some((was, is)) = self.old.value_of(old).zip(self.new.value_of(new)) else {
            if old.decl().outline.nameless_hash != new.decl().outline.nameless_hash
                || source(old) != source(new)
            {
                self.leave_unjudged(new, "has another value that cannot be worked out");
            }
            return None;
        };
        if was == is {
            return None;
        }

        let (id, was, is) = (ids::decl_id(old), shown(&was), shown(&is));
        let node = self.comparison.find_before(&id)?;
        if self.follows_version(node) {
            let constant = self.comparison.latest(node);
            self.findings
                .notices
                .push(version_notice(constant, &was, &is));
            return None;
        }
        if was == is {
            let what = format!("changed its value, though both start as {was}");
            return Some(Finding::new(id, BreakRule::ConstantValue, what));
        }
        let what = format!("changed its value from {was} to {is}");
        Some(Finding::new(id, BreakRule::ConstantValue, what).with_shapes(was, is))
    }

    /// A variable whose type comes from a module that is not read may have another one now.
    pub(super) fn doubt_inferred_type(
        &mut self,
        old: DeclRef<'a>,
        new: DeclRef<'a>,
        types: [Type<'a>; 2],
    ) {
        if types.into_iter().any(is_unknown) && source(old) != source(new) {
            self.leave_unjudged(
                new,
                "takes its type from something else, which cannot be read",
            );
        }
    }

    pub(super) fn leave_unjudged(&mut self, at: DeclRef, what: &str) {
        self.findings.unjudged.push(Unjudged {
            file: at.file.path.to_string(),
            reason: format!("{} {what}.", at.name()),
        });
    }

    /// Whether a constant is a version, or differs only because the versions that it is built from do.
    fn follows_version(&mut self, node: Ix) -> bool {
        if let Some(&known) = self.versions.get(&node) {
            return known;
        }
        self.versions.insert(node, false);
        let follows = crate::check::with_stack(|| self.is_or_takes_version(node)).unwrap_or(false);
        self.versions.insert(node, follows);
        follows
    }

    fn is_or_takes_version(&mut self, node: Ix) -> Option<bool> {
        let (old, was, is) = self.values(node)?;
        let change = match (&was, &is) {
            (Constant::String(was), Constant::String(is)) => {
                (str::from_utf8(was).ok().zip(str::from_utf8(is).ok()))
                    .map(|(was, is)| ValueChange::Strings(was, is))
            }
            // The members of a list are numbered, whatever their names.
            (Constant::Int(_), Constant::Int(_))
                if !initializer(old, &Bump::new())?.uses_iota() =>
            {
                Some(ValueChange::Integers)
            }
            _ => None,
        };
        if change.is_some_and(|change| change.is_of_version(&old.decl().name)) {
            return Some(true);
        }

        let comparison = self.comparison;
        let is_edited = comparison.before(node)?.hashes.body != comparison.after(node)?.hashes.body;
        let mut parts = (comparison.outgoing(node))
            .filter(|&(relation, part)| {
                relation == Relation::References && comparison.kind(part) == NodeKind::Const
            })
            .map(|(_, part)| part)
            .collect_vec();
        parts.retain(|&part| self.values(part).is_some_and(|(_, was, is)| was != is));
        Some(
            !is_edited
                && !parts.is_empty()
                && parts.into_iter().all(|part| self.follows_version(part)),
        )
    }

    /// A constant's old declaration, and its old and new value.
    fn values(&mut self, node: Ix) -> Option<(DeclRef<'a>, Constant, Constant)> {
        let old = self.old.declaring(self.comparison.before(node)?)?;
        let new = self.new.declaring(self.comparison.after(node)?)?;
        Some((old, self.old.value_of(old)?, self.new.value_of(new)?))
    }
}

fn initializer<'a>(found: DeclRef<'a>, arena: &'a Bump) -> Option<Expr<'a>> {
    match found.decl().unpack_header(arena) {
        Header::Var(value) | Header::Const { value, .. } => value.init,
        _ => None,
    }
}

/// The names that an initializer selects from packages, whatever the file calls those.
fn source(found: DeclRef) -> Vec<(String, String)> {
    let (arena, mut names) = (Bump::new(), Vec::new());
    let mut pending = Vec::from_iter(initializer(found, &arena));
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::Unary(_, operand) => pending.push(*operand),
            Expr::Binary(first, rest) => pending.extend(rest.iter().map(|it| it.1).chain([*first])),
            Expr::Chain(first, suffixes) => {
                let qualifier = first.as_name().map_or("", |ident| ident.name);
                let mut imports = found.file.facts.imports.iter();
                let aliased = imports.find(|import| import.name.as_deref() == Some(qualifier));
                let qualifier =
                    aliased.map_or(qualifier, |it| crate::program::conventional_name(&it.path));
                for suffix in suffixes {
                    match suffix {
                        Suffix::Select(ident) => {
                            names.push((qualifier.to_owned(), ident.name.into()))
                        }
                        Suffix::Call { args, .. } if found.decl().kind == NodeKind::Const => {
                            pending.extend(*args)
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    names
}

fn shown(value: &Constant) -> String {
    let text = value.to_string();
    match text.char_indices().nth(MAX_SHOWN_VALUE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
