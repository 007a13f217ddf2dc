//! Which declarations can have another type after a change. No other needs to be compared.

use codewake_contracts::graph::NodeKind;
use codewake_engine::analysis::Comparison;
use codewake_engine::graph::{Ix, Key, Relation, Symbol, Traits, View};
use codewake_engine::language::Inquiry;
use codewake_engine::link::{Lookup, Update};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::{Module, Site};
use crate::program::Program;
use crate::{ids, paths};

pub struct Reach<'r> {
    changed: &'r FxHashSet<Lookup>,
    graphs: &'r Comparison<'r>,
    starts: Vec<Start>,
    touched: FxHashSet<Key>,
    /// Those of them that rest on a change which no export between the two answers for.
    near: FxHashSet<Key>,
    /// What the entry points export. Each is compared by itself.
    named: FxHashSet<Key>,
    /// The files that import a relinked one, however indirectly. `None` stands for all.
    importers: Option<FxHashSet<&'r str>>,
    /// Every module exports the names that it did, from where it did.
    pub keeps_exports: bool,
}

struct Start {
    node: Ix,
    /// Its text or its edges changed, and not only something that it looked up.
    is_edited: bool,
}

impl<'r> Reach<'r> {
    pub fn new(program: &'r Program, update: &Update<'r, Program>, inquiry: &Inquiry<'r>) -> Self {
        let is_rearranged = !program.layout.resolves_like(&update.before.layout);
        let keeps_exports = program
            .files
            .differences(&update.before.files)
            .all(|versions| match versions {
                (Some(old), Some(new)) => {
                    old.module.exports_alike(&new.module) && old.is_incomplete == new.is_incomplete
                }
                (old, new) => old.or(new).is_some_and(|file| paths::is_test(&file.path)),
            });
        let relinked = update.relinked.iter().map(|path| path.as_str());
        let changed = inquiry.files.iter().map(|file| file.path.as_str());

        Self {
            changed: update.changed,
            graphs: inquiry.comparison,
            starts: starts(program, update, inquiry.comparison),
            touched: FxHashSet::default(),
            near: FxHashSet::default(),
            named: FxHashSet::default(),
            importers: (!is_rearranged).then(|| inquiry.units.linking(relinked.chain(changed))),
            keeps_exports: keeps_exports && !is_rearranged,
        }
    }

    /// Follows the change to all that rests on it, up to the exported classes and interfaces.
    /// Past one that changed itself it goes on, since a type may be computed from its members.
    pub fn spread(&mut self, program: &'r Program, named: FxHashSet<Key>) {
        let (graphs, starts) = (self.graphs, &self.starts);
        let mut spreader = Spreader {
            program,
            graphs,
            sealed: FxHashMap::default(),
        };
        let is_named = |node| named.contains(&Key::of(graphs.id(node)));
        let edited = starts.iter().filter(|it| it.is_edited).map(|it| it.node);
        let changed: FxHashSet<Ix> = edited.clone().collect();

        self.near = spreader.spread(edited.collect(), is_named);
        self.touched = spreader.spread(starts.iter().map(|it| it.node).collect(), |node| {
            matches!(graphs.kind(node), NodeKind::Class | NodeKind::Interface)
                && !changed.contains(&node)
                && is_named(node)
        });
        self.named = named;
    }

    pub fn is_empty(&self) -> bool {
        self.keeps_exports && self.starts.is_empty()
    }

    /// Those that a change may concern, unless the manifests changed.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.importers.iter().flatten().copied()
    }

    pub fn concerns(&self, entry: Module) -> bool {
        self.importers
            .as_ref()
            .is_none_or(|files| files.contains(entry.path()))
    }

    pub fn touches(&self, declaration: Site) -> bool {
        self.touched.contains(&key_of(declaration))
    }

    pub fn is_named(&self, declaration: Site) -> bool {
        self.named.contains(&key_of(declaration))
    }

    /// Whether two declarations are sure to be the same in all that they mean.
    pub fn spares(&self, old: Site, new: Site) -> bool {
        are_counterparts(old, new) && !self.touches(new)
    }

    /// Whether they can differ only through other exports.
    pub fn is_distant(&self, old: Site, new: Site) -> bool {
        are_counterparts(old, new) && !self.near.contains(&key_of(new))
    }

    pub fn has_changed(&self, lookups: &[Lookup]) -> bool {
        lookups.iter().any(|lookup| self.changed.contains(lookup))
    }
}

pub fn key_of(declaration: Site) -> Key {
    Key::of(&ids::around(declaration))
}

fn are_counterparts(old: Site, new: Site) -> bool {
    old.unit.facts.shape == new.unit.facts.shape && ids::around(old) == ids::around(new)
}

/// The nodes of each unit that has another shape, or whose names may mean something else, and
/// those that lost a member which another unit had assigned to them.
fn starts(program: &Program, update: &Update<Program>, graphs: &Comparison) -> Vec<Start> {
    let (connected, severed) = (&graphs.changes.connected, &graphs.changes.severed);
    let rebound: FxHashSet<Ix> = connected.iter().chain(severed).map(|it| it.from).collect();

    let is_assigned = |member: &Symbol, holder: &Symbol| {
        !(holder.start_line..=holder.end_line).contains(&member.start_line)
    };
    let lost = severed.iter().filter(|edge| {
        edge.relation == Relation::Within
            && (graphs.before(edge.from).zip(graphs.before(edge.to)))
                .is_some_and(|(member, holder)| is_assigned(member, holder))
            && graphs.after(edge.to).is_some()
    });
    let mut starts = Vec::from_iter(lost.map(|edge| Start {
        node: edge.to,
        is_edited: true,
    }));
    let sources = update.relinked.iter().filter(|path| !paths::is_test(path));
    for module in sources.filter_map(|path| program.module(path)) {
        let old = update.before.module(module.path()).into_iter();
        let old = old.flat_map(|it| &it.source().units);
        let shapes: FxHashSet<u64> = old.map(|it| it.unit.shape).collect();

        let units = module.source().units.iter();
        for (placed, links) in units.zip(update.links(module.path())) {
            let is_reshaped = !shapes.contains(&placed.unit.shape);
            if !is_reshaped && !(links.body_lookups.iter()).any(|it| update.changed.contains(it)) {
                continue;
            }
            for outline in &placed.unit.outlines {
                let node = graphs.find(&ids::declaration(module.path(), outline));
                let start = node.map(|node| Start {
                    node,
                    is_edited: is_reshaped || rebound.contains(&node),
                });
                starts.extend(start.filter(|it| it.is_edited || !outline.is_sealed));
            }
        }
    }
    starts
}

struct Spreader<'r> {
    program: &'r Program,
    graphs: &'r Comparison<'r>,
    /// For each file, its nodes whose types are written out.
    sealed: FxHashMap<&'r str, FxHashSet<Key>>,
}

impl<'r> Spreader<'r> {
    /// Up every edge that a type can come along. What a sealed body calls or selects, none does.
    fn spread(&mut self, mut pending: Vec<Ix>, is_last: impl Fn(Ix) -> bool) -> FxHashSet<Key> {
        let graph = self.graphs.graph;
        let mut seen: FxHashSet<Ix> = pending.iter().copied().collect();
        while let Some(node) = pending.pop() {
            let is_member = matches!(graph.kind(node), NodeKind::Field | NodeKind::Method);
            let users = (!is_last(node)).then(|| graph.incoming(node));
            let users = (users.into_iter().flatten()).filter(|&(relation, user)| match relation {
                _ if graph
                    .traits(user)
                    .intersects(Traits::ANONYMOUS | Traits::TEST) =>
                {
                    false
                }
                Relation::References if !is_member => true,
                Relation::References | Relation::Calls => !self.is_sealed(user),
                other => other == Relation::Extends,
            });
            let holders = graph
                .outgoing(node)
                .filter(|&(relation, _)| relation == Relation::Within);
            for (_, next) in users.chain(holders) {
                if seen.insert(next) {
                    pending.push(next);
                }
            }
        }
        seen.into_iter()
            .map(|node| Key::of(graph.id(node)))
            .collect()
    }

    fn is_sealed(&mut self, node: Ix) -> bool {
        let path = self.graphs.graph.path(node);
        let sealed = self.sealed.entry(path).or_insert_with(|| {
            let units = self
                .program
                .files
                .get(path)
                .into_iter()
                .flat_map(|file| &file.module.units);
            let outlines = units
                .flat_map(|placed| &placed.unit.outlines)
                .filter(|it| it.is_sealed);
            outlines
                .map(|outline| Key::of(&ids::declaration(path, outline)))
                .collect()
        });
        sealed.contains(&Key::of(self.graphs.id(node)))
    }
}
