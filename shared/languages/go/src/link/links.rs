//! Links one declaration: from what the checker noted to edges, lookups and method sets.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{iter, mem};

use bumpalo::Bump;
use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Edge, Key, Relation, Symbol};
use codewake_engine::link::LinkedNode;
use codewake_engine::work;
use serde::{Deserialize, Serialize};

use super::conformance::{Conformance, Contract, End, Offer};
use super::keys::Keys;
use super::nodes::named_members;
use super::{Links, implements};
use crate::check::Checker;
use crate::lookup;
use crate::program::{DeclRef, Program};
use crate::types::{Package, Type};

/// A checker keeps all the syntax that it has unpacked, so a long file gets several.
const PACKED_BYTES_PER_CHECKER: usize = 256 << 10;

#[derive(Default, Serialize, Deserialize)]
pub struct Extra {
    pub conformance: Option<Arc<Conformance>>,
    /// It may not compile. Reading it again tells where and why.
    pub has_fault: bool,
}

/// Links declarations of one program, sharing what it learns between them.
pub fn link_all(program: &Program, decls: &[DeclRef]) -> Vec<Links> {
    let mut arena = Bump::new();
    let mut links = Vec::with_capacity(decls.len());

    while let Some(&first) = decls.get(links.len()) {
        arena.reset();
        let mut checker = Checker::new(program, &arena, first);
        let (mut keys, mut packed_bytes) = (Keys::default(), 0);
        for &decl in &decls[links.len()..] {
            links.push(link(&mut checker, &mut keys, decl));
            packed_bytes += decl.decl().packed().map(str::len).iter().sum::<usize>();
            if packed_bytes > PACKED_BYTES_PER_CHECKER {
                break;
            }
        }
    }
    links
}

fn link<'a>(checker: &mut Checker<'a>, keys: &mut Keys<'a>, decl: DeclRef<'a>) -> Links {
    let key = keys.of_decl(decl).key;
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
        .map(|&owner| keys.of_decl(owner).key)
        .chain([file]);
    let within = |holder| Edge::new(Relation::Within, holder, 0);
    let mut edges = Vec::with_capacity(owners.len() + 1 + header.uses.len() + body.uses.len());
    edges.extend(holders.map(within));

    let members = &decl.decl().members;
    let mut member_edges = vec![vec![within(key)]; members.len()];
    let mut externals = BTreeMap::new();
    for used in header.uses.iter().chain(body.uses) {
        let Some((relation, node)) = keys.edge_of(used) else {
            continue;
        };
        let to = node.key;
        if node.is_outside {
            externals.entry(to).or_insert_with(|| node.id.clone());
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
        key: keys.of_member(decl, &member.name).key,
        edges: Edge::sorted(mem::take(&mut member_edges[position])),
    });

    // Its id rests on whether it has namesakes, and a method's name on whether its receiver is an alias.
    let aliases = (!decl.receiver().is_empty()).then(|| lookup::aliases(decl.directory.hash));
    let own_name = lookup::binding(decl.directory.hash, decl.name_hash());
    let indexed = conformance.iter().flat_map(implements::lookups);
    let header_lookups = distinct([header.lookups, &[own_name]].concat());
    let mut body_lookups = body.lookups.to_vec();
    body_lookups.extend(aliases);
    body_lookups.retain(|lookup| header_lookups.binary_search(lookup).is_err());
    body_lookups.extend(indexed);
    Links {
        nodes: iter::once(own).chain(members).collect(),
        shape: lookup::shape(decl.directory.hash, decl.name_hash()),
        externals: externals.into_values().collect(),
        header_lookups,
        body_lookups: distinct(body_lookups),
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
    keys: &mut Keys<'a>,
    decl: DeclRef<'a>,
) -> Option<Conformance> {
    let key = keys.of_decl(decl).key;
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
