//! Gives the engine each unit's nodes and edges.

mod dispatch;
mod imports;
mod nodes;
mod uses;
mod walk;

use bumpalo::Bump;
use codewake_engine::FileChange;
use codewake_engine::graph::Symbol;
use codewake_engine::language::{self, Findings, Inquiry};
use codewake_engine::link::{FileNode, Links, Plan, Resolver, Unit, Update};
use smol_str::SmolStr;
use walk::Walk;

use crate::check::{Checker, Module, with_stack};
use crate::program::Program;
use crate::{api, broken, ids, inputs, paths, reshaped};

/// What the checker may spend on a unit: this much, and some more for each of its nodes.
const STEPS: u32 = 100_000;
const STEPS_PER_NODE: u32 = 400;

pub fn budget(nodes: u32) -> u32 {
    STEPS.saturating_add(nodes.saturating_mul(STEPS_PER_NODE))
}

impl Program {
    pub fn module(&self, path: &str) -> Option<Module<'_>> {
        let file = self.files.get(path)?;
        Some(Module {
            program: self,
            file,
        })
    }

    /// For a checker to start from.
    pub fn any_module(&self) -> Option<Module<'_>> {
        self.module(&self.files.iter().next()?.path)
    }
}

/// Also says whether the checker met a limit.
fn link<'a>(checker: &mut Checker<'a>, module: Module<'a>, position: usize) -> (Links<()>, bool) {
    let root = checker.load(module, position);
    let (draft, effort) =
        checker.task(budget(root.end()), |checker| Walk::new(checker, root).run());
    (draft.finish(effort.lookups), effort.is_strained)
}

impl Resolver for Program {
    type Extra = ();
    type Derivation = ();

    fn apply(&mut self, changes: &[FileChange]) {
        self.change(changes);
    }

    fn distance(&self, other: &Self) -> usize {
        self.files.differences(&other.files).count()
    }

    fn compare(&self, before: &Self, plan: &mut Plan) {
        self.compare_with(before, plan);
    }

    fn link(&self, units: &[Unit]) -> Vec<Links<()>> {
        let arena = Bump::new();
        let mut shared = None;
        let links = units.iter().map(|unit| {
            let module = self.module(unit.path).expect("a unit of this program");
            let is_first = shared.is_none();
            let checker = shared.get_or_insert_with(|| Checker::new(&arena, module));
            let (links, is_strained) = link(checker, module, unit.position);
            if is_first || !is_strained {
                return links;
            }

            // Where a limit is met must not depend on what was linked before.
            let arena = Bump::new();
            link(&mut Checker::new(&arena, module), module, unit.position).0
        });
        with_stack(|| links.collect())
    }

    fn file(&self, path: &str) -> Option<FileNode> {
        Some(FileNode {
            symbol: nodes::file(self.module(path)?),
            edges: Vec::new(),
            externals: Vec::new(),
        })
    }

    fn first_lines(&self, path: &str) -> Vec<u32> {
        self.files.first_lines(path)
    }

    fn symbols(&self, unit: Unit) -> Vec<Symbol> {
        let module = self.module(unit.path);
        module.map_or_else(Vec::new, |module| {
            nodes::declarations(module, unit.position)
        })
    }

    fn outside(id: &SmolStr) -> Symbol {
        ids::outside_symbol(id)
    }

    fn findings(&self, update: &Update<Self>, inquiry: &Inquiry) -> Findings {
        let mut findings = Findings::default();
        inputs::widen(self, inquiry, &mut findings);

        let mut files = inquiry.files.iter();
        if update.changed.is_empty() && !files.any(|it| paths::claim(&it.path).is_some()) {
            return findings;
        }
        with_stack(|| {
            api::compare(self, update, inquiry, &mut findings);
            findings.broken_uses = broken::uses(self, update, inquiry);
            findings.reshaped = reshaped::among_mentioned(update.before, self, inquiry);
        });
        findings
    }

    fn module_of(&self, path: &str) -> Option<language::Module> {
        let (directory, package) = self.layout.package_of(path)?;
        Some(language::Module {
            directory: directory.into(),
            name: package.name.clone(),
            language: SmolStr::new_static(paths::TYPESCRIPT.id),
        })
    }
}
