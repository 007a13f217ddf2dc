//! The nodes that the checker's targets stand for, each worked out once.

use codewake_engine::graph::{Key, Relation};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::conformance::End;
use crate::check::{Target, Use};
use crate::ids;
use crate::program::{Address, DeclRef, Origin};

#[derive(Default)]
pub struct Keys<'a> {
    decls: FxHashMap<Address, Node>,
    members: FxHashMap<(Address, &'a str), Node>,
    /// By import path, which a placeholder lacks, and name.
    outside: FxHashMap<(Option<&'a str>, &'a str), Node>,
}

pub struct Node {
    pub id: SmolStr,
    pub key: Key,
    /// No declaration of the user's makes it, so it is made on demand.
    pub is_outside: bool,
}

impl Node {
    fn own(id: SmolStr) -> Self {
        Self {
            key: Key::of(&id),
            is_outside: false,
            id,
        }
    }

    fn outside(id: SmolStr) -> Self {
        Self {
            is_outside: true,
            ..Self::own(id)
        }
    }
}

impl<'a> Keys<'a> {
    pub fn end_of(&mut self, target: Target<'a>) -> Option<End> {
        self.node_of(target).map(|node| match node.is_outside {
            true => End::Outside(node.id.clone()),
            false => End::Own(node.key),
        })
    }

    pub fn edge_of(&mut self, used: &Use<'a>) -> Option<(Relation, &Node)> {
        match (used.relation, used.target) {
            (Relation::Calls, Target::Unresolved(name)) => {
                let placeholder = || Node::outside(ids::placeholder_id(name));
                let node = self.outside.entry((None, name)).or_insert_with(placeholder);
                Some((Relation::Unresolved, node))
            }
            (relation, target) => Some((relation, self.node_of(target)?)),
        }
    }

    pub fn of_decl(&mut self, decl: DeclRef) -> &Node {
        Self::decl_in(&mut self.decls, decl)
    }

    pub fn of_member(&mut self, owner: DeclRef, name: &'a str) -> &Node {
        let member = self.members.entry((owner.address(), name));
        member.or_insert_with(|| {
            let holder = Self::decl_in(&mut self.decls, owner);
            match holder.is_outside {
                true => Node::outside(ids::external_member_id(&holder.id, name)),
                false => Node::own(ids::member_id(&holder.id, name)),
            }
        })
    }

    fn node_of(&mut self, target: Target<'a>) -> Option<&Node> {
        Some(match target {
            Target::Decl(decl) => self.of_decl(decl),
            Target::Member(owner, name) => self.of_member(owner, name),
            Target::Outside(import_path, name) => (self.outside.entry((Some(import_path), name)))
                .or_insert_with(|| Node::outside(ids::external_id(import_path, name))),
            Target::Unresolved(_) | Target::Nameless(..) => return None,
        })
    }

    fn decl_in<'n>(decls: &'n mut FxHashMap<Address, Node>, decl: DeclRef) -> &'n Node {
        let node = || match decl.file.origin {
            Origin::Own => Node::own(ids::decl_id(decl)),
            _ => Node::outside(ids::external_id(
                decl.directory.outside_path(),
                &decl.name(),
            )),
        };
        decls.entry(decl.address()).or_insert_with(node)
    }
}
