//! The program as the engine's linker sees it.

mod conformance;
mod implements;
mod invalidation;
mod keys;
mod links;
mod nodes;
mod pattern;

use std::collections::BTreeSet;
use std::sync::Arc;

use codewake_engine::graph::{Graph, Symbol};
use codewake_engine::language::{Findings, Inquiry, Module};
use codewake_engine::link::{self, FileNode, Plan, Resolver, Restored, Unit, Update};
use codewake_engine::{FileChange, path};
use implements::Implementations;
use links::Extra;
pub use nodes::role;
use smol_str::SmolStr;

use crate::program::{DeclRef, Differences, Origin, Program};
use crate::{api, broken, ids, inputs, notices, qualifiers, shapes};

/// The first node is the declaration's own, and the others are its members'.
pub type Links = link::Links<Extra>;

impl Resolver for Program {
    type Extra = Extra;
    type Derivation = Implementations;

    fn apply(&mut self, changes: &[FileChange]) {
        self.update(changes);
    }

    fn restore(&mut self, files: &[FileChange]) {
        *self = Self::restored(files);
    }

    fn distance(&self, other: &Self) -> usize {
        Differences::between(other, self).files.len()
    }

    fn compare(&self, before: &Self, plan: &mut Plan) {
        invalidation::invalidate(&Differences::between(before, self), plan);
    }

    fn link(&self, units: &[Unit]) -> Vec<Links> {
        let decls: Vec<DeclRef> = units.iter().map(|&unit| self.unit(unit)).collect();
        links::link_all(self, &decls)
    }

    fn file(&self, path: &str) -> Option<FileNode> {
        let file = self.file(path).filter(|file| file.origin == Origin::Own)?;
        Some(nodes::file(self, file))
    }

    fn first_lines(&self, path: &str) -> Vec<u32> {
        self.decls(path).map(|decl| decl.placed.line).collect()
    }

    fn symbols(&self, unit: Unit) -> Vec<Symbol> {
        nodes::symbols(self.unit(unit))
    }

    fn outside(id: &SmolStr) -> Symbol {
        ids::outside_symbol(id)
    }

    fn place_packages(&self, before: &Self, plan: &Plan, graph: &mut Graph) {
        let mut directories: BTreeSet<&str> = plan.paths().map(|it| path::directory(it)).collect();
        if !self.modules.same_layout(&before.modules) {
            directories.extend(self.own_directories().map(|it| it.path.as_str()));
        }

        for path in directories {
            if let Some(old) = before.directory(path) {
                nodes::remove_packages(old, graph);
            }
            if let Some(new) = self.directory(path) {
                nodes::put_packages(self, new, graph);
            }
        }
    }

    fn derive(
        implementations: &mut Implementations,
        outgoing: &[Arc<Links>],
        incoming: &[Arc<Links>],
        graph: &mut Graph,
    ) {
        implementations.exchange(outgoing, incoming, graph);
    }

    fn resume(links: Restored<Self::Extra>) -> Implementations {
        Implementations::resume(links)
    }

    fn findings(&self, update: &Update<Self>, inquiry: &Inquiry) -> Findings {
        let mut findings = api::compare(self, update, inquiry);
        findings.absorb(inputs::widen(self, inquiry));
        findings.absorb(notices::find(update.before, self, inquiry));
        findings.broken_uses = broken::uses(self, update, inquiry);
        findings.signatures = shapes::compare(update.before, self, inquiry);
        findings.adapted = qualifiers::requalified(inquiry);
        findings
    }

    fn module_of(&self, path: &str) -> Option<Module> {
        let (directory, module) = self.modules.holding(path)?;
        Some(Module {
            directory: directory.clone(),
            name: module.path.clone(),
            language: SmolStr::new_static(crate::NAME.id),
        })
    }
}

impl Program {
    fn unit(&self, Unit { path, position }: Unit) -> DeclRef<'_> {
        self.decl(path, position).expect("a unit of this program")
    }
}
