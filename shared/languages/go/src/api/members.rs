//! The rules for fields and methods, promoted ones included.
//!
//! A break lies with the member if that itself changed, and with the type if it only stopped
//! inheriting the member.

use std::collections::BTreeMap;

use codewake_engine::graph::{Relation, Symbol};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::definitions::Pair;
use super::rules::BreakRule;
use super::side::{MAX_NESTED_TYPES, Side, is_public};
use super::{Differ, Finding};
use crate::check::{Method, MethodSet, Target};
use crate::ids;
use crate::program::{DeclRef, Origin};
use crate::spelling::{spell, spell_method};
use crate::syntax::is_exported;
use crate::types::Type;

/// An exported field that a selector reaches.
#[derive(Clone, Copy)]
pub(super) struct Selectable<'a> {
    pub ty: Type<'a>,
    is_promoted: bool,
    owner: Option<DeclRef<'a>>,
}

impl<'a> Differ<'_, 'a> {
    pub(super) fn compare_fields(&mut self, pair: &mut Pair<'a>) {
        let (old, new) = (self.old.fields(pair.old), self.new.fields(pair.new));
        pair.grew |= new.keys().any(|name| !old.contains_key(name));

        let mut lost = Vec::new();
        for (&name, was) in &old {
            let id = was
                .owner
                .and_then(|owner| node_id(Target::Member(owner, name)));
            let id = id.filter(|id| !was.is_promoted || self.changed_itself(id));

            match (new.get(name), id) {
                (Some(is), Some(id)) if is.is_promoted && !was.is_promoted => {
                    pair.findings.push(Finding::new(
                        id,
                        BreakRule::Removed,
                        "is only promoted now, so a literal cannot set it",
                    ));
                }
                (Some(is), id) => pair.findings.extend(self.type_difference(
                    id.unwrap_or_else(|| pair.id.clone()),
                    was.ty,
                    is.ty,
                )),
                (None, Some(id)) => {
                    pair.findings
                        .push(Finding::new(id, BreakRule::Removed, "was removed"))
                }
                (None, None) => lost.push(name),
            }
        }
        if !lost.is_empty() {
            pair.report(
                BreakRule::Removed,
                format!("no longer has {}", names("field", &lost)),
            );
        }
    }

    pub(super) fn compare_methods(&mut self, pair: &mut Pair<'a>) {
        let (old, new) = (self.old.method_set(pair.old), self.new.method_set(pair.new));
        pair.grew |= added(&old, &new)
            .iter()
            .any(|method| is_exported(method.name));
        self.compare_kept_methods(pair, &old, &new);
    }

    pub(super) fn compare_interfaces(&mut self, pair: &mut Pair<'a>) {
        let (old, new) = (self.old.method_set(pair.old), self.new.method_set(pair.new));
        self.compare_kept_methods(pair, &old, &new);
        if !self.admits_types(pair.old, pair.new) && new.lists_types {
            pair.report(BreakRule::TypeParameters, "admits fewer types");
        } else if self.admits_more_types(pair.old, pair.new) && old.lists_types {
            // An importer's generic code may do with its values what only the old types allow.
            pair.report(BreakRule::TypeParameters, "admits more types");
        }

        let unread = |side: &mut Side<'a>, ty| {
            side.type_set(ty)
                .unread
                .into_iter()
                .map(spell)
                .collect_vec()
        };
        let (was_unread, is_unread) = (
            unread(&mut self.old, pair.old),
            unread(&mut self.new, pair.new),
        );
        let dropped = was_unread
            .iter()
            .filter(|name| !is_unread.contains(name))
            .join(", ");

        let gained = added(&old, &new);
        let mut demands = gained
            .iter()
            .filter(|method| !self.is_reported_where_declared(pair, method))
            .map(|method| spell_method(method.name, Type::Func(method.signature)))
            .collect_vec();
        if !dropped.is_empty() {
            // Methods that are spelled out now may be those of the interface that is gone.
            if gained.is_empty() && !old.lists_types {
                pair.report(BreakRule::MethodSet, format!("no longer embeds {dropped}"));
            }
            return;
        }
        if new.methods.len() >= old.methods.len() {
            demands.extend(
                is_unread
                    .into_iter()
                    .filter(|name| !was_unread.contains(name)),
            );
        }

        pair.grew |= gained.iter().any(|method| is_exported(method.name));
        let was_open = old.methods.iter().all(|method| is_exported(method.name));
        if was_open && !demands.is_empty() {
            let what = format!("now asks its implementations for {}", demands.join(", "));
            let finding = Finding::new(pair.id.clone(), BreakRule::InterfaceMethodAdded, what);
            pair.findings
                .push(finding.with_shapes(outline(&old), outline(&new)));
        }
    }

    /// Whether a method is new to a public interface that this one embedded all along.
    fn is_reported_where_declared(&self, pair: &Pair<'a>, method: &Method<'a>) -> bool {
        let [Target::Member(owner, name)] = *method.targets else {
            return false;
        };
        let id = ids::decl_id(owner);
        let find = |id: &str| self.comparison.find_before(id);
        let was_embedded = find(&pair.id).zip(find(&id)).is_some_and(|(outer, inner)| {
            self.comparison
                .outgoing_before(outer)
                .contains(&(Relation::Embeds, inner))
        });
        was_embedded
            && is_public(self.new.program, owner)
            && find(&ids::member_id(&id, name)).is_none()
    }

    fn compare_kept_methods(
        &mut self,
        pair: &mut Pair<'a>,
        old: &MethodSet<'a>,
        new: &MethodSet<'a>,
    ) {
        pair.is_too_deep |= old.is_too_deep || new.is_too_deep;
        let kept: BTreeMap<&str, &Method> = new
            .methods
            .iter()
            .map(|method| (method.name, method))
            .collect();
        let (mut lost, mut lost_by_values) = (Vec::new(), Vec::new());

        for was in old.methods.iter().sorted_by_key(|method| method.name) {
            let is = kept.get(was.name);
            let left_values = is.is_some_and(|is| is.needs_pointer && !was.needs_pointer);
            if !is_exported(was.name) {
                pair.sealed_away.extend(left_values.then_some(was.name));
                continue;
            }

            let declared = was.targets.first().copied().and_then(node_id);
            let id = declared.clone().filter(|id| self.changed_itself(id));
            match (is, id) {
                (Some(is), id) => {
                    let subject = declared.unwrap_or_else(|| pair.id.clone());
                    pair.findings.extend(self.function_difference(
                        subject,
                        Type::Func(was.signature),
                        Type::Func(is.signature),
                    ));
                    match id.filter(|_| left_values) {
                        Some(id) => pair.findings.push(Finding::new(
                            id,
                            BreakRule::MethodSet,
                            "needs a pointer receiver now",
                        )),
                        None => lost_by_values.extend(left_values.then_some(was.name)),
                    }
                }
                // A newly embedded type that cannot be read may bring it.
                (None, _) if new.partial && !old.partial || new.is_too_deep => {}
                (None, Some(id)) => {
                    pair.findings
                        .push(Finding::new(id, BreakRule::Removed, "was removed"))
                }
                (None, None) => lost.push(was.name),
            }
        }
        if !lost.is_empty() {
            pair.report(
                BreakRule::MethodSet,
                format!("no longer has {}", names("method", &lost)),
            );
        } else if !lost_by_values.is_empty() {
            let what = format!(
                "has {} only through a pointer now",
                names("method", &lost_by_values)
            );
            pair.report(BreakRule::MethodSet, what);
        }
    }

    /// Whether an old member is gone or has another header.
    fn changed_itself(&self, id: &str) -> bool {
        let Some(node) = self.comparison.find_before(id) else {
            return false;
        };
        let header = |symbol: &Symbol| symbol.hashes.header;
        self.comparison.before(node).map(header) != self.comparison.after(node).map(header)
    }
}

impl<'a> Side<'a> {
    /// The exported fields of a struct: of each name the shallowest, if that is the only one so shallow.
    pub(super) fn fields(&mut self, ty: Type<'a>) -> BTreeMap<&'a str, Selectable<'a>> {
        let mut found: BTreeMap<&str, Option<Selectable>> = BTreeMap::new();
        let (mut level, mut opened, mut is_promoted) = (vec![ty], FxHashMap::default(), false);

        let mut budget = 0..MAX_NESTED_TYPES;
        for depth in 0.. {
            if level.is_empty() {
                break;
            }
            let mut here: BTreeMap<&str, Option<Selectable>> = BTreeMap::new();
            for ty in std::mem::take(&mut level) {
                let Type::Struct(body) = self.underlying(ty.pointee()) else {
                    continue;
                };
                let identity = body.home.owner.map(DeclRef::address);
                let first_depth = identity.map_or(depth, |it| *opened.entry(it).or_insert(depth));
                if first_depth < depth || budget.next().is_none() {
                    continue;
                }

                for field in body.fields {
                    let selectable = Selectable {
                        ty: field.ty,
                        is_promoted,
                        owner: body.home.owner,
                    };
                    here.entry(field.name)
                        .and_modify(|ambiguous| *ambiguous = None)
                        .or_insert(Some(selectable));
                    level.extend(field.embedded.then_some(field.ty));
                }
            }
            for (name, field) in here {
                found.entry(name).or_insert(field);
            }
            is_promoted = true;
        }
        found
            .into_iter()
            .filter_map(|(name, field)| Some((name, field.filter(|_| is_exported(name))?)))
            .collect()
    }
}

/// The id of a member's node, if it is the repository's own.
fn node_id(target: Target) -> Option<SmolStr> {
    match target {
        Target::Decl(decl) if decl.file.origin == Origin::Own => Some(ids::decl_id(decl)),
        Target::Member(owner, name) if owner.file.origin == Origin::Own => {
            Some(ids::member_id(&ids::decl_id(owner), name))
        }
        _ => None,
    }
}

fn added<'a>(old: &MethodSet<'a>, new: &MethodSet<'a>) -> Vec<Method<'a>> {
    let known: FxHashSet<&str> = old.methods.iter().map(|method| method.name).collect();
    new.methods
        .iter()
        .copied()
        .filter(|method| !known.contains(method.name))
        .collect()
}

fn outline(set: &MethodSet) -> String {
    format!(
        "interface{{{}}}",
        set.methods.iter().map(|method| method.name).join("; ")
    )
}

fn names(noun: &str, names: &[&str]) -> String {
    format!(
        "the {noun}{} {}",
        if names.len() == 1 { "" } else { "s" },
        names.join(", ")
    )
}
