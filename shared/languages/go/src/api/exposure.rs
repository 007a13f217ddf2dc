//! Whether importers could get hold of an old type, by its name or from something that has one.

use std::collections::VecDeque;

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Relation, Traits, View};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Differ;
use super::side::{Side, is_public};
use crate::ids;
use crate::program::DeclRef;
use crate::syntax::is_exported;
use crate::types::{Package, Type};

impl<'a> Differ<'_, 'a> {
    pub(super) fn is_exposed(&mut self, ty: DeclRef<'a>) -> bool {
        self.exposer(ty).is_some()
    }

    /// A public declaration that is the type, or leads to it.
    pub(super) fn exposer(&mut self, ty: DeclRef<'a>) -> Option<DeclRef<'a>> {
        let id = ids::decl_id(ty);
        if let Some(&known) = self.exposed.get(&id) {
            return known;
        }
        let exposed = self.find_public_name(ty);
        self.exposed.insert(id, exposed);
        exposed
    }

    /// Walks from a type to the declarations that hand it out, which is far less than the whole API.
    fn find_public_name(&mut self, ty: DeclRef<'a>) -> Option<DeclRef<'a>> {
        let mut seen = FxHashSet::from_iter([ty.address()]);
        // Each declaration, with the type that it hands out.
        let mut pending = VecDeque::from([(ty, ty)]);

        while let Some((holder, held)) = pending.pop_front() {
            if is_public(self.old.program, holder) {
                return Some(holder);
            }

            let decl = holder.decl();
            if decl.kind == NodeKind::Method && is_exported(&decl.name) {
                let owner = self
                    .old
                    .namesake(holder, "", &decl.receiver)
                    .filter(|owner| seen.insert(owner.address()));
                pending.extend(owner.map(|owner| (owner, owner)));
            }

            for user in self.users(holder) {
                // What a type hands out, those that embed it or are defined as it hand out too.
                if holder.address() != ty.address()
                    && self.inherits(user, holder)
                    && seen.insert(user.address())
                {
                    pending.push_back((user, user));
                }

                // A function's callers get its result, but only a variable's type follows from that.
                let can_inherit = decl.kind.is_type()
                    || matches!(user.decl().kind, NodeKind::Var | NodeKind::Const);
                if can_inherit && !seen.contains(&user.address()) && self.old.hands_out(user, held)
                {
                    seen.insert(user.address());
                    let is_new_type = user.decl().kind.is_type() && !user.decl().alias;
                    pending.push_back((user, if is_new_type { user } else { held }));
                }
            }
        }
        None
    }

    /// In order of file and line, so that the name found does not depend on the graph's past.
    pub(super) fn users(&self, decl: DeclRef<'a>) -> Vec<DeclRef<'a>> {
        let Some(node) = self.comparison.find_before(&ids::decl_id(decl)) else {
            return Vec::new();
        };
        let users = self
            .comparison
            .incoming_before(node)
            .filter(|&(relation, user)| {
                matches!(relation, Relation::Calls | Relation::References)
                    && !self.comparison.traits(user).contains(Traits::TEST)
            });
        let users = users.filter_map(|(_, user)| self.old.declaring(self.comparison.before(user)?));
        (users.unique_by(|user| user.address()))
            .sorted_by_key(|user| (&user.file.path, user.placed.line, &user.decl().name))
            .collect()
    }

    fn inherits(&mut self, user: DeclRef<'a>, base: DeclRef<'a>) -> bool {
        let bases = match self.old.focus(user).ty {
            _ if !user.decl().kind.is_type() => return false,
            Type::Struct(body) => body
                .fields
                .iter()
                .filter(|field| field.embedded)
                .map(|field| field.ty.pointee())
                .collect(),
            Type::Interface(body) => body.embedded.to_vec(),
            ty => vec![ty],
        };
        bases.into_iter().any(|ty| names(ty, base))
    }
}

impl<'a> Side<'a> {
    /// Whether what outsiders can see of `user` has the type `held` in it.
    pub(super) fn hands_out(&mut self, user: DeclRef<'a>, held: DeclRef<'a>) -> bool {
        let ty = self.focus(user).ty;
        let mut pending = match ty {
            // A type that is embedded under an unexported name lends its members, which are
            // compared on the embedding type, but it cannot be had itself.
            Type::Struct(body) => body
                .fields
                .iter()
                .filter(|field| is_exported(field.name))
                .map(|field| field.ty)
                .collect(),
            Type::Interface(body) => {
                let methods = body.methods.iter().filter(|(name, _)| is_exported(name));
                methods
                    .map(|(_, signature)| Type::Func(signature))
                    .collect()
            }
            // Likewise `type A b` takes its definition from `b`, and nothing else.
            Type::Named(named) if user.decl().kind.is_type() && !user.decl().alias => {
                named.args.to_vec()
            }
            _ => vec![ty],
        };

        while let Some(part) = pending.pop() {
            if names(part, held) {
                return true;
            }
            let Type::Func(signature) = part else {
                pending.extend(part.parts());
                continue;
            };
            // Who cannot name a struct can neither make a pointer to it nor write a function that
            // takes one, so `type Option func(*config)` shows nothing of `config`.
            let is_opaque = |param: &Type| {
                held.decl().kind == NodeKind::Struct
                    && matches!(param, Type::Pointer(to) if names(**to, held))
            };
            let params = signature.params.iter().filter(|param| !is_opaque(param));
            pending.extend(params.chain(signature.results));
        }
        false
    }
}

fn names(ty: Type, decl: DeclRef) -> bool {
    matches!(ty, Type::Named(named) if named.package == Package::of(decl) && named.name == decl.decl().name)
}
