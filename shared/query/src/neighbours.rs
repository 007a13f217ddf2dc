//! A symbol's direct neighbours: callers, callees, users and implementations.

use std::collections::BTreeMap;

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Ix, Relation, Traits, View};
use itertools::Itertools;

use crate::answer::{CallSite, Implementation, Listing, Neighbour};
use crate::visible::Visible;
use crate::{Result, Snapshot, notes};

impl Snapshot {
    /// Those that call it, directly or through an interface that it implements.
    ///
    /// A note points to its other uses, by `refs`: the name under which the asker finds
    /// [`references`](Self::references).
    pub fn callers(&self, symbol: &str, refs: &str) -> Result<Listing<Neighbour>> {
        let (graph, targets) = (self.graph(), self.resolve(symbol)?);

        let notes = notes::hidden_callers(graph, &targets)
            .chain(notes::uses_besides_calls(graph, &targets, refs));
        Ok(callers(graph, &targets).list(graph).with_notes(notes))
    }

    /// What it calls. A call through an interface leads to the interface's method.
    pub fn callees(&self, symbol: &str) -> Result<Listing<Neighbour>> {
        let (graph, callers) = (self.graph(), self.resolve(symbol)?);

        let notes = notes::unresolved_calls_from(graph, &callers);
        Ok(callees(graph, &callers).list(graph).with_notes(notes))
    }

    /// Those that use it other than by a call: as a type, a value, an embedding or an import.
    pub fn references(&self, symbol: &str) -> Result<Listing<Neighbour>> {
        let (graph, targets) = (self.graph(), self.resolve(symbol)?);

        let notes = notes::not_resolved(graph, targets[0]);
        Ok(references(graph, &targets).list(graph).with_notes(notes))
    }

    /// What implements or extends a type, and what it implements or extends; likewise for methods.
    pub fn impls(&self, symbol: &str) -> Result<Listing<Implementation>> {
        let (graph, nodes) = (self.graph(), self.resolve(symbol)?);

        let below = nodes.iter().flat_map(|&node| {
            let types = (graph.sources(node, Relation::Implements))
                .chain(graph.sources(node, Relation::Extends));
            types.chain(graph.targets(node, Relation::Dispatch))
        });
        let above = nodes.iter().flat_map(|&node| {
            let interfaces = (graph.targets(node, Relation::Implements))
                .chain(graph.targets(node, Relation::Extends));
            interfaces.chain(graph.sources(node, Relation::Dispatch))
        });

        let found = below
            .map(|node| (node, true))
            .chain(above.map(|node| (node, false)));
        let items = found
            .unique()
            .sorted_by_key(|&(node, implementer)| {
                (!implementer, graph.is_test(node), graph.id(node))
            })
            .map(|(node, implementer)| Implementation {
                symbol: graph.node(node),
                implementer,
            });
        Ok(Listing::whole(items.collect()).with_notes(notes::cannot_implement(graph, nodes[0])))
    }
}

/// Neighbours with the places that make them so.
#[derive(Default)]
pub(crate) struct Sites(BTreeMap<Ix, Contact>);

#[derive(Default)]
struct Contact {
    sites: Vec<CallSite>,
    /// Whether any of it goes through no interface.
    is_direct: bool,
    /// Whether any of it is a match by name alone.
    is_guess: bool,
}

impl Sites {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Code before tests, outside symbols last, and otherwise in the order of the sites.
    pub fn list(self, graph: &Visible) -> Listing<Neighbour> {
        let mut items: Vec<Neighbour> = (self.0.into_iter())
            .map(|(node, contact)| Neighbour {
                symbol: graph.node(node),
                via_interface: !contact.is_direct,
                by_name: contact.is_guess,
                repo_id: None,
                sites: contact.sites.into_iter().sorted().dedup().collect(),
            })
            .collect();

        items.sort_by_cached_key(|item| {
            let outside = item.symbol.kind == NodeKind::External;
            (outside, item.symbol.test, item.sites.first().cloned())
        });
        Listing::whole(items)
    }

    fn add(
        &mut self,
        graph: &Visible,
        neighbour: Ix,
        edge: (Ix, Relation, Ix),
        through: Option<&str>,
    ) {
        let (from, relation, to) = edge;
        let sites = graph
            .lines(from, relation, to)
            .into_iter()
            .map(|line| CallSite {
                file: graph.path(from).to_owned(),
                line,
                through: through.map(str::to_owned),
            });

        let contact = self.0.entry(neighbour).or_default();
        contact.sites.extend(sites);
        contact.is_direct |= through.is_none();
        contact.is_guess |= relation == Relation::Unresolved;
    }

    /// Adds the source of an edge whose target only has the right name.
    pub fn add_guess(&mut self, graph: &Visible, edge: (Ix, Relation, Ix)) {
        let (caller, ..) = edge;
        self.add(graph, caller, edge, None);
        self.0.entry(caller).or_default().is_guess = true;
    }

    pub fn add_sources(
        &mut self,
        graph: &Visible,
        to: Ix,
        relation: Relation,
        through: Option<&str>,
    ) {
        for from in graph.sources(to, relation) {
            self.add(graph, from, (from, relation, to), through);
        }
    }
}

pub(crate) fn callers(graph: &Visible, targets: &[Ix]) -> Sites {
    let mut sites = Sites::default();
    for &target in targets {
        for called in [target].into_iter().chain(graph.called_with(target)) {
            sites.add_sources(graph, called, Relation::Calls, None);
        }

        if graph.is_outlined(target)
            && let Some(name) = graph.placeholder_for(target)
        {
            sites.add_sources(graph, name, Relation::Unresolved, None);
        }

        // The graph has no line for a call through an unnamed interface.
        for caller in graph.sources(target, Relation::MayCall) {
            sites.0.entry(caller).or_default();
        }

        for method in graph.sources(target, Relation::Dispatch) {
            sites.add_sources(graph, method, Relation::Calls, Some(graph.id(method)));
        }
    }
    sites
}

pub(crate) fn callees(graph: &Visible, callers: &[Ix]) -> Sites {
    let mut sites = Sites::default();
    for &from in callers {
        for to in graph.targets(from, Relation::Calls) {
            let is_abstract = graph.traits(to).contains(Traits::ABSTRACT);
            let through = is_abstract.then(|| graph.id(to));
            sites.add(graph, to, (from, Relation::Calls, to), through);
        }
    }
    sites
}

pub(crate) fn references(graph: &Visible, targets: &[Ix]) -> Sites {
    let mut sites = Sites::default();
    for &target in targets {
        for relation in [
            Relation::References,
            Relation::Embeds,
            Relation::Extends,
            Relation::Imports,
        ] {
            sites.add_sources(graph, target, relation, None);
        }
    }
    sites
}
