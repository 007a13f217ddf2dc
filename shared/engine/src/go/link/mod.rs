//! Keeps the graph's Go nodes and edges equal to what a cold build would give, by linking again
//! only the declarations that a change could affect.

mod conformance;
mod implements;
mod linked_file;
mod links;
mod nodes;
mod pattern;
mod plan;
mod precedent;

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::ids;
use super::lookup::Lookup;
use super::program::{DeclRef, Differences, Origin, Program};
use crate::graph::{Graph, Key};
use crate::{FileChange, path};
use implements::Implementations;
pub use linked_file::FileLinks;
use linked_file::LinkedFile;
use links::Links;
use plan::Plan;
pub use precedent::Precedent;

/// Each run of declarations gets a checker of its own: long enough to share most of what it
/// learns, and short enough to spread over the cores and keep its arena small.
const DECLS_PER_CHECKER: usize = 1000;

type LinkedFiles = FxHashMap<SmolStr, Arc<LinkedFile>>;

#[derive(Default)]
pub struct Linker {
    pub(super) program: Program,
    files: LinkedFiles,
    implementations: Implementations,
}

/// What one advance did to the Go program.
pub struct Update {
    pub(super) before: Program,
    /// The lookups that have other answers now.
    pub(super) changed: FxHashSet<Lookup>,
    /// The files with a declaration that has other links now.
    pub(crate) relinked: Vec<SmolStr>,
    /// How many declarations had to be checked, since no precedent had their links.
    pub(crate) checked: usize,
}

impl Linker {
    pub fn advance(
        &mut self,
        changes: &[FileChange],
        precedent: Option<&Precedent>,
        graph: &mut Graph,
    ) -> Update {
        let before = self.program.clone();
        self.program.apply(changes);
        let differences = Differences::between(&before, &self.program);
        let (plan, layout_changed) = (Plan::new(&differences, &self.files), differences.in_layout);
        let (linked, checked) = self.renew_stale(&plan, precedent);

        // An id can move between files, so all that goes must go before anything comes.
        self.update_packages(&before, &plan, layout_changed, graph);
        let outgoing = self.take_out(&before, &plan, graph);
        let incoming = self.put_in(&plan, linked, graph);
        self.update_implementations(outgoing, &incoming, graph);

        let relinked = plan
            .files
            .into_iter()
            .filter(|(_, kept)| kept.contains(&None));
        Update {
            before,
            changed: plan.changed,
            relinked: relinked.map(|(path, _)| path).collect(),
            checked,
        }
    }

    pub fn precedent(&self) -> Precedent {
        Precedent {
            program: self.program.clone(),
            files: self.files.clone(),
        }
    }

    pub fn links_of(&self, path: &str) -> FileLinks {
        self.files
            .get(path)
            .map(|file| file.links.clone())
            .unwrap_or_default()
    }

    pub fn restore(
        files: &[FileChange],
        links: Vec<(SmolStr, FileLinks)>,
        graph: &mut Graph,
    ) -> Self {
        let mut linker = Self::default();
        linker.program.apply(files);

        let (mut plan, mut linked) = (Plan::default(), FxHashMap::default());
        for (path, links) in links {
            if linker
                .program
                .file(&path)
                .is_some_and(|file| file.origin == Origin::Own)
            {
                plan.files.insert(path.clone(), vec![None; links.0.len()]);
                linked.insert(path, links.0);
            }
        }

        let linked = plan
            .files
            .keys()
            .filter_map(|path| linked.remove(path))
            .flatten()
            .collect();
        linker.update_packages(&Program::default(), &plan, true, graph);
        let incoming = linker.put_in(&plan, linked, graph);
        linker.update_implementations(Vec::new(), &incoming, graph);
        linker
    }

    /// Links for the declarations that keep nothing, in the plan's order, and how many are new.
    fn renew_stale(&self, plan: &Plan, precedent: Option<&Precedent>) -> (Vec<Arc<Links>>, usize) {
        let stale: Vec<_> = plan.stale().collect();
        let guide = precedent.and_then(|it| it.guide_to(&self.program, stale.len()));

        let (mut known, mut unknown) = (Vec::new(), Vec::new());
        for (path, position) in stale {
            let links = guide.as_ref().and_then(|guide| guide.links(path, position));
            if links.is_none() {
                unknown.extend(self.program.decl(path, position));
            }
            known.push(links);
        }

        let mut linked = self.link(&unknown).into_iter();
        let all = known
            .into_iter()
            .filter_map(|known| known.or_else(|| linked.next()));
        (all.collect(), unknown.len())
    }

    fn link(&self, stale: &[DeclRef]) -> Vec<Arc<Links>> {
        if stale.len() <= DECLS_PER_CHECKER {
            return links::link_all(&self.program, stale);
        }
        stale
            .par_chunks(DECLS_PER_CHECKER)
            .flat_map_iter(|run| links::link_all(&self.program, run))
            .collect()
    }

    fn update_packages(
        &self,
        before: &Program,
        plan: &Plan,
        layout_changed: bool,
        graph: &mut Graph,
    ) {
        let mut directories: BTreeSet<&str> = plan
            .files
            .keys()
            .map(|file| path::directory(file))
            .collect();
        if layout_changed {
            directories.extend(
                self.program
                    .own_directories()
                    .map(|directory| directory.path.as_str()),
            );
        }

        for path in directories {
            before
                .directory(path)
                .inspect(|old| nodes::remove_packages(old, graph));
            self.program
                .directory(path)
                .inspect(|new| nodes::put_packages(&self.program, new, graph));
        }
    }

    /// Removes the nodes of the links that are not kept, shifts the others, and gives the former.
    fn take_out(&self, before: &Program, plan: &Plan, graph: &mut Graph) -> Vec<Arc<Links>> {
        let mut outgoing = Vec::new();
        for (path, kept) in &plan.files {
            let (Some(old), Some(linked)) = (before.file(path), self.files.get(path)) else {
                continue;
            };
            graph.remove(Key::of(&ids::file_id(path)));

            let mut new_lines = vec![None; old.facts.decls.len()];
            for (decl, position) in self.program.decls(path).zip(kept) {
                position.inspect(|&position| new_lines[position] = Some(decl.placed.line));
            }

            for ((links, placed), new_line) in
                linked.links.0.iter().zip(&old.facts.decls).zip(new_lines)
            {
                match new_line {
                    Some(line) if line == placed.line => {}
                    Some(line) => links
                        .keys()
                        .for_each(|key| graph.shift(key, line as i32 - placed.line as i32)),
                    None => {
                        links.keys().for_each(|key| graph.remove(key));
                        outgoing.push(links.clone());
                    }
                }
            }
        }
        outgoing
    }

    /// Adds the nodes of the new links, which are in the plan's order, and gives them back.
    fn put_in(
        &mut self,
        plan: &Plan,
        linked: Vec<Arc<Links>>,
        graph: &mut Graph,
    ) -> Vec<Arc<Links>> {
        let mut fresh = linked.iter();
        for (path, kept) in &plan.files {
            let old = self.files.remove(path);
            let Some(file) = self.program.file(path) else {
                continue;
            };
            nodes::put_file(&self.program, file, graph);

            let links = self
                .program
                .decls(path)
                .zip(kept)
                .filter_map(|(decl, kept)| match kept {
                    Some(position) => old.as_ref().map(|old| &old.links.0[*position]),
                    None => fresh
                        .next()
                        .inspect(|links| nodes::put_decl(decl, links, graph)),
                });
            let links = FileLinks(links.cloned().collect());
            self.files
                .insert(path.clone(), Arc::new(LinkedFile::new(links)));
        }
        linked
    }

    /// Matches again only the method sets that really differ.
    fn update_implementations(
        &mut self,
        outgoing: Vec<Arc<Links>>,
        incoming: &[Arc<Links>],
        graph: &mut Graph,
    ) {
        let conformance = |links: &Arc<Links>| Some((links.node.key, links.conformance.clone()?));
        let mut old: FxHashMap<Key, _> = outgoing.iter().filter_map(conformance).collect();

        let mut new: Vec<_> = incoming.iter().filter_map(conformance).collect();
        new.retain(|(owner, new)| old.get(owner) != Some(new) || old.remove(owner).is_none());

        for (owner, conformance) in old {
            self.implementations.remove(owner, &conformance, graph);
        }
        for (owner, conformance) in new {
            self.implementations.add(owner, &conformance, graph);
        }
    }
}
