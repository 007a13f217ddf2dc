//! Links one declaration: from what the checker noted to edges, lookups and method sets.

use std::sync::Arc;
use std::{iter, mem};

use bumpalo::Bump;
use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Edge, Key, Relation, Symbol};
use codewake_engine::link::LinkedNode;
use codewake_engine::work;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::conformance::{Conformance, Contract, End, Offer};
use super::nodes::named_members;
use super::{Links, implements};
use crate::check::{Checker, Target, Use};
use crate::ids;
use crate::lookup;
use crate::program::{Address, DeclRef, Origin, Program};
use crate::types::{Package, Type};

#[derive(Default, Serialize, Deserialize)]
pub struct Extra {
    pub conformance: Option<Arc<Conformance>>,
    /// It may not compile. Reading it again tells where and why.
    pub has_fault: bool,
}

/// Links declarations of one program, sharing what it learns between them.
pub fn link_all(program: &Program, decls: &[DeclRef]) -> Vec<Links> {
    let Some(&first) = decls.first() else {
        return Vec::new();
    };
    let arena = Bump::new();
    let mut checker = Checker::new(program, &arena, first);
    let mut keys = Keys::default();
    decls
        .iter()
        .map(|&decl| link(&mut checker, &mut keys, decl))
        .collect()
}

fn link<'a>(checker: &mut Checker<'a>, keys: &mut Keys, decl: DeclRef<'a>) -> Links {
    let key = keys.of_decl(decl);
    let ((header, owners, conformance), body) = checker.reading(decl, |checker| {
        let header = checker.read_declaration();
        let owners = match decl.receiver() {
            "" => &[],
            receiver => checker.find(Package::of(decl), "", receiver),
        };
        (header, owners, conformance(checker, keys, decl))
    });

    let has_fault = !header.faults.is_empty() || !body.faults.is_empty();

    let file = Key::of(&Symbol::file_id(&decl.file.path));
    let holders = owners
        .iter()
        .map(|&owner| keys.of_decl(owner))
        .chain([file]);
    let within = |holder| Edge::new(Relation::Within, holder, 0);
    let mut edges: Vec<Edge> = holders.map(within).collect();

    let members = &decl.decl().members;
    let mut member_edges = vec![vec![within(key)]; members.len()];
    let mut externals = Vec::new();
    for used in header.uses.iter().chain(&body.uses) {
        let Some((relation, end)) = keys.edge_of(used) else {
            continue;
        };
        let to = end.key();
        if let End::Outside(id) = end {
            externals.push(id);
        }

        edges.push(Edge::new(relation, to, used.offset));
        let holders = used.members.0.min(members.len())..used.members.1.min(members.len());
        work::count(holders.len());
        for (member, edges) in members[holders.clone()]
            .iter()
            .zip(&mut member_edges[holders])
        {
            edges.push(Edge::new(
                relation,
                to,
                used.offset.saturating_sub(member.offset),
            ));
        }
    }

    let own = LinkedNode {
        key,
        edges: Edge::sorted(edges),
    };
    let members = named_members(decl).map(|(position, member)| LinkedNode {
        key: keys.of_member(decl, &member.name),
        edges: Edge::sorted(mem::take(&mut member_edges[position])),
    });

    // Its id rests on whether it has namesakes, and a method's name on whether its receiver is an alias.
    let aliases = (!decl.receiver().is_empty()).then(|| lookup::aliases(decl.directory.hash));
    let own_name = lookup::binding(decl.directory.hash, decl.name_hash());
    let indexed = conformance.iter().flat_map(implements::lookups);
    let header_lookups = distinct(header.lookups.into_iter().chain([own_name]).collect());
    let body_lookups = (body.lookups.into_iter().chain(aliases))
        .sorted_unstable()
        .dedup()
        .filter(|lookup| header_lookups.binary_search(lookup).is_err());
    let body_lookups = distinct(body_lookups.chain(indexed).collect());
    Links {
        nodes: iter::once(own).chain(members).collect(),
        shape: lookup::shape(decl.directory.hash, decl.name_hash()),
        externals: distinct(externals),
        header_lookups,
        body_lookups,
        extra: Extra {
            conformance: conformance.map(Arc::new),
            has_fault,
        },
        ..Links::default()
    }
}

/// The methods that a declaration offers as a type, and those that it asks for of others.
fn conformance<'a>(
    checker: &mut Checker<'a>,
    keys: &mut Keys,
    decl: DeclRef<'a>,
) -> Option<Conformance> {
    let key = keys.of_decl(decl);
    let mut conformance = Conformance::default();

    for (interface, method) in checker.nameless_calls() {
        let required = checker.method_set(Type::Interface(interface));
        conformance
            .contracts
            .extend(Contract::of_caller(key, &required, checker, method));
    }

    let declared = decl.decl();
    if declared.kind.is_type()
        && (!declared.alias || declared.kind == NodeKind::Interface)
        && declared.name != "_"
    {
        let ty = checker.own_type(decl);
        let methods = checker.method_set(ty);
        match checker.underlying(ty) {
            Type::Interface(_) => conformance.contracts.extend(Contract::of_interface(
                End::Own(key),
                &methods,
                checker,
                keys,
            )),
            _ => conformance.offer = Offer::new(key, &methods, checker, keys),
        }
    }
    (conformance != Conformance::default()).then_some(conformance)
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Box<[T]> {
    items.sort_unstable();
    items.dedup();
    items.into()
}

/// Works out the keys of targets, once for each declaration.
#[derive(Default)]
pub struct Keys {
    ids: FxHashMap<Address, (SmolStr, Key)>,
}

impl Keys {
    /// The node of a target, if it has one.
    pub fn end_of(&mut self, target: Target) -> Option<End> {
        let outside = |decl: DeclRef, name: &str| {
            End::Outside(ids::external_id(decl.directory.outside_path(), name))
        };
        Some(match target {
            Target::Decl(decl) if decl.file.origin == Origin::Own => End::Own(self.of_decl(decl)),
            Target::Decl(decl) => outside(decl, &decl.name()),
            Target::Member(owner, name) if owner.file.origin == Origin::Own => {
                End::Own(self.of_member(owner, name))
            }
            Target::Member(owner, name) => {
                outside(owner, &[&owner.decl().name, ".", name].concat())
            }
            Target::Outside(import_path, name) => End::Outside(ids::external_id(import_path, name)),
            Target::Unresolved(_) | Target::Nameless(..) => return None,
        })
    }

    fn edge_of(&mut self, used: &Use) -> Option<(Relation, End)> {
        match (used.relation, used.target) {
            (Relation::Calls, Target::Unresolved(name)) => Some((
                Relation::Unresolved,
                End::Outside(ids::placeholder_id(name)),
            )),
            (relation, target) => Some((relation, self.end_of(target)?)),
        }
    }

    fn of_decl(&mut self, decl: DeclRef) -> Key {
        self.identify(decl).1
    }

    fn of_member(&mut self, owner: DeclRef, name: &str) -> Key {
        Key::of(&ids::member_id(&self.identify(owner).0, name))
    }

    fn identify(&mut self, decl: DeclRef) -> &(SmolStr, Key) {
        self.ids.entry(decl.address()).or_insert_with(|| {
            let id = ids::decl_id(decl);
            let key = Key::of(&id);
            (id, key)
        })
    }
}
