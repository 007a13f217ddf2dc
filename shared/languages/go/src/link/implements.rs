//! Keeps the `implements` and dispatch edges true as method sets come and go.

use std::sync::{Arc, LazyLock};

use bumpalo::Bump;
use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Graph, Key};
use codewake_engine::link::{Lookup, Restored};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Links;
use super::conformance::{Conformance, Contract, End, Offer};
use super::keys::Keys;
use super::links::Extra;
use crate::check::{Checker, Target};
use crate::program::Program;
use crate::syntax::is_exported;
use crate::{ids, lookup, stdlib};

/// The standard library's interfaces, by the selector of their first method.
static STANDARD: LazyLock<FxHashMap<u64, Vec<Contract>>> = LazyLock::new(standard_contracts);

type Saved = Restored<Extra>;

/// Only a type and an interface that share a method are ever compared.
pub struct Implementations {
    /// Under each of their methods.
    offers: Index,
    /// Under the first method of each of their contracts.
    contracts: Index,
}

impl Default for Implementations {
    fn default() -> Self {
        Self::resume(Saved::default())
    }
}

/// Declarations by the selector of a method, then by their key.
struct Index {
    by_selector: FxHashMap<u64, FxHashMap<Key, Arc<Conformance>>>,
    selectors: fn(&Conformance) -> Vec<u64>,
    lookup: fn(u64) -> Lookup,
    /// Its declarations join those of a selector when that is first searched, unless they have gone.
    saved: Saved,
    searched: FxHashSet<u64>,
    gone: FxHashSet<Key>,
}

impl Index {
    fn insert(&mut self, owner: Key, conformance: &Arc<Conformance>) {
        for selector in (self.selectors)(conformance) {
            let owners = self.by_selector.entry(selector).or_default();
            owners.insert(owner, conformance.clone());
        }
    }

    fn remove(&mut self, owner: Key, conformance: &Conformance) {
        self.gone.insert(owner);
        for selector in (self.selectors)(conformance) {
            self.by_selector.entry(selector).or_default().remove(&owner);
        }
    }

    fn search(&mut self, selector: u64) -> impl ExactSizeIterator<Item = &Arc<Conformance>> {
        let owners = self.by_selector.entry(selector).or_default();
        if self.searched.insert(selector) {
            let saved = self.saved.asking((self.lookup)(selector));
            owners.extend(saved.filter_map(owned).filter(|(owner, conformance)| {
                !self.gone.contains(owner) && (self.selectors)(conformance).contains(&selector)
            }));
        }
        owners.values()
    }
}

/// What a restored index finds a declaration's links by.
pub fn lookups(conformance: &Conformance) -> impl Iterator<Item = Lookup> {
    let offers = offer_selectors(conformance).into_iter();
    let contracts = contract_selectors(conformance).into_iter();
    (offers.map(lookup::offers)).chain(contracts.map(lookup::contracts))
}

fn owned(links: &Links) -> Option<(Key, Arc<Conformance>)> {
    Some((links.nodes[0].key, links.extra.conformance.clone()?))
}

#[derive(Clone, Copy, PartialEq)]
enum Edit {
    Add,
    Remove,
}

impl Implementations {
    pub fn resume(saved: Saved) -> Self {
        let index = |selectors: fn(&Conformance) -> _, lookup: fn(u64) -> _| Index {
            by_selector: FxHashMap::default(),
            selectors,
            lookup,
            saved: saved.clone(),
            searched: FxHashSet::default(),
            gone: FxHashSet::default(),
        };
        Self {
            offers: index(offer_selectors, lookup::offers),
            contracts: index(contract_selectors, lookup::contracts),
        }
    }

    /// Matches again only the method sets that really differ.
    pub fn exchange(
        &mut self,
        outgoing: &[Arc<Links>],
        incoming: &[Arc<Links>],
        graph: &mut Graph,
    ) {
        let conformance = |links: &Arc<Links>| owned(links);
        let mut old: FxHashMap<Key, _> = outgoing.iter().filter_map(conformance).collect();

        let mut new = Vec::new();
        for (owner, conformance) in incoming.iter().filter_map(conformance) {
            if old.get(&owner) == Some(&conformance) {
                old.remove(&owner);
            } else {
                new.push((owner, conformance));
            }
        }

        for (owner, conformance) in old {
            self.remove(owner, &conformance, graph);
        }
        for (owner, conformance) in new {
            self.add(owner, &conformance, graph);
        }
    }

    fn add(&mut self, owner: Key, conformance: &Arc<Conformance>, graph: &mut Graph) {
        self.match_contracts(conformance, Edit::Add, graph);
        self.contracts.insert(owner, conformance);
        self.match_offer(conformance, Edit::Add, graph);
        self.offers.insert(owner, conformance);
    }

    /// Undoes an [`Implementations::add`], step by step in reverse.
    fn remove(&mut self, owner: Key, conformance: &Conformance, graph: &mut Graph) {
        self.offers.remove(owner, conformance);
        self.match_offer(conformance, Edit::Remove, graph);
        self.contracts.remove(owner, conformance);
        self.match_contracts(conformance, Edit::Remove, graph);
    }

    fn match_contracts(&mut self, conformance: &Conformance, edit: Edit, graph: &mut Graph) {
        for contract in &conformance.contracts {
            let selectors = contract.methods.iter().map(|slot| slot.selector);
            let rarest = selectors.min_by_key(|&selector| self.offers.search(selector).len());
            let others = self.offers.search(rarest.expect("a contract's method"));
            for offer in others.filter_map(|other| other.offer.as_ref()) {
                apply(contract, offer, edit, graph);
            }
        }
    }

    fn match_offer(&mut self, conformance: &Conformance, edit: Edit, graph: &mut Graph) {
        let Some(offer) = &conformance.offer else {
            return;
        };
        for selector in offer_selectors(conformance) {
            let own = (self.contracts.search(selector))
                .flat_map(|other| &other.contracts)
                .filter(|contract| contract.methods[0].selector == selector);
            for contract in own.chain(STANDARD.get(&selector).into_iter().flatten()) {
                apply(contract, offer, edit, graph);
            }
        }
    }
}

fn offer_selectors(conformance: &Conformance) -> Vec<u64> {
    let methods = conformance.offer.iter().flat_map(|offer| &offer.methods);
    methods.map(|slot| slot.selector).collect()
}

fn contract_selectors(conformance: &Conformance) -> Vec<u64> {
    let contracts = conformance.contracts.iter();
    contracts.map(|it| it.methods[0].selector).collect()
}

fn apply(contract: &Contract, offer: &Offer, edit: Edit, graph: &mut Graph) {
    for (from, relation, to) in contract.edges(offer) {
        if edit == Edit::Remove {
            graph.retract(from.key(), relation, to.key());
            continue;
        }

        for end in [&from, &to] {
            if let End::Outside(id) = end {
                graph.require(end.key(), || ids::outside_symbol(id));
            }
        }
        graph.derive(from.key(), relation, to.key());
    }
}

fn standard_contracts() -> FxHashMap<u64, Vec<Contract>> {
    let (program, arena) = (Program::default(), Bump::new());
    let mut keys = Keys::default();
    let mut contracts: FxHashMap<u64, Vec<Contract>> = FxHashMap::default();

    for directory in stdlib::packages_with_interfaces() {
        let public = |name: &str| is_exported(name) || directory.path == stdlib::BUILTIN;
        let interfaces = directory
            .with_receiver("")
            .filter(|found| found.decl().kind == NodeKind::Interface && public(&found.decl().name));
        for decl in interfaces {
            let mut checker = Checker::new(&program, &arena, decl);
            let ty = checker.own_type(decl);
            let (end, methods) = (keys.end_of(Target::Decl(decl)), checker.method_set(ty));
            if let Some(contract) =
                end.and_then(|end| Contract::of_interface(end, &methods, &mut checker, &mut keys))
            {
                contracts
                    .entry(contract.methods[0].selector)
                    .or_default()
                    .push(contract);
            }
        }
    }
    contracts
}
