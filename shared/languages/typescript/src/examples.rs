//! Finds the names that a document's code uses. Its examples share their imports and variables.

use bumpalo::Bump;
use codewake_engine::docs::document::{Form, MAX_NAME_BYTES, MAX_STEPS, Mention, Step};
use codewake_engine::graph::Symbol;
use codewake_engine::language::{Examples, TypeName};
use codewake_modular::Placed;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::extract::{Grammar, extract};
use crate::facts::{OWN, Source, is_whole_module};
use crate::program::{is_relative, package_name};
use crate::stdlib;
use crate::syntax::{self, Kind, Role, Tree};

/// The way from a package, or from nowhere, to a name.
#[derive(Clone, Default)]
struct Route {
    import: Option<SmolStr>,
    steps: Vec<Step>,
}

#[derive(Default)]
pub struct Scanner {
    /// What each name stands for, or `None` if it is the example's own.
    names: FxHashMap<SmolStr, Option<Route>>,
    mentions: Vec<Mention>,
}

impl Examples for Scanner {
    fn block(&mut self, tag: Option<&str>, code: &str, first_line: u32) {
        let grammar = match tag {
            Some("ts" | "typescript" | "mts" | "cts") => Grammar::TypeScript,
            Some("tsx" | "js" | "javascript" | "jsx" | "mjs" | "cjs") => Grammar::Tsx,
            Some("vue" | "svelte") => Grammar::Component,
            _ => return,
        };
        self.read(&extract(grammar, code).0, first_line - 1);
    }

    fn span(&mut self, code: &str, line: u32) {
        let starts = ["new ", "await ", "import {", "const "];
        if starts.iter().any(|start| code.starts_with(start)) || code.ends_with("/>") {
            self.read(&extract(Grammar::Tsx, code).0, line - 1);
        }
    }

    fn finish(self: Box<Self>) -> Vec<Mention> {
        self.mentions
    }
}

impl Scanner {
    fn read(&mut self, source: &Source, lines_above: u32) {
        for import in &source.imports {
            let route = imported(&import.specifier, &import.name, &import.local);
            self.names.insert(import.local.clone(), route);
        }
        for (name, _) in &source.names {
            self.names.insert(name.clone(), None);
        }

        let arena = Bump::new();
        for Placed { line, unit } in &source.units {
            let tree = unit.tree.unpack(&arena);
            for (index, node) in tree.nodes.iter().enumerate() {
                if node.kind == Kind::Variable && tree.parents[index] == 0 {
                    let value = syntax::child(tree.nodes, index, Role::Value);
                    let route = value.and_then(|value| self.route(&tree, value, 0));
                    self.names
                        .insert(tree.words[node.word as usize].into(), route);
                }
                let found = self
                    .mentioned(&tree, index)
                    .filter(|it| !it.steps.is_empty());
                self.mentions
                    .extend(found.map(|Route { import, steps }| Mention {
                        line: lines_above + line + node.line,
                        form: Form::Example,
                        import,
                        steps,
                    }));
            }
        }
    }

    /// A variable of the example mentions nothing by itself.
    fn mentioned(&self, tree: &Tree, index: usize) -> Option<Route> {
        let word = |index: usize| tree.words[tree.nodes[index].word as usize];
        let parent = tree.parents[index] as usize;
        match (tree.nodes[index].kind, tree.nodes[parent].kind) {
            (Kind::Member, Kind::Request) => {
                imported(word(parent), word(index), "").filter(|_| word(index) != "default")
            }
            (Kind::Member, _) => self.route(tree, index, 0),
            (Kind::Name, _) => {
                let route = self.route(tree, index, 0)?;
                let is_own_name = matches!(&route.steps[..], [only] if only.name == word(index));
                is_own_name.then_some(route)
            }
            _ => None,
        }
    }

    fn route(&self, tree: &Tree, index: usize, depth: usize) -> Option<Route> {
        let (node, parent) = (tree.nodes[index], tree.nodes[tree.parents[index] as usize]);
        let word = tree.words[node.word as usize];
        let step = Step {
            name: word.into(),
            called: false,
        };
        let inner = |role| self.route(tree, syntax::child(tree.nodes, index, role)?, depth + 1);

        let mut route = match node.kind {
            _ if depth > MAX_STEPS * 2 || word.len() > MAX_NAME_BYTES => return None,
            Kind::Call | Kind::New => return inner(Role::Subject),
            Kind::Await | Kind::NonNull => return inner(Role::Value),
            Kind::Name if node.link > 0 => return None,
            Kind::Name => match self.names.get(word) {
                Some(known) => known.clone()?,
                None if stdlib::has(word) || stdlib::is_platform(word) => return None,
                None => Route {
                    import: None,
                    steps: vec![step],
                },
            },
            Kind::Member => {
                let mut route = inner(Role::Subject).filter(|it| it.steps.len() < MAX_STEPS)?;
                route.steps.push(step);
                route
            }
            _ => return None,
        };
        if let Some(last) = route.steps.last_mut() {
            last.called |= node.role == Role::Subject && parent.kind.is_call();
        }
        Some(route)
    }
}

/// A default export is taken to be declared by the name that it is imported as.
fn imported(specifier: &str, name: &str, local: &str) -> Option<Route> {
    let name = if name == "default" { local } else { name };
    let step = Step {
        name: name.into(),
        called: false,
    };
    (specifier != OWN && !is_relative(specifier)).then(|| Route {
        import: Some(package_name(specifier).into()),
        steps: Vec::from_iter((!is_whole_module(name)).then_some(step)),
    })
}

/// The name that a signature ends in, as in `function open(): Promise<Store<T>>`.
pub fn yielded_type(symbol: &Symbol) -> Option<TypeName<'_>> {
    let written = match symbol.kind.is_callable() {
        true => symbol.signature.rsplit_once("): ")?.1,
        false if symbol.kind.is_type() => return None,
        false => symbol.signature.split_once(": ")?.1,
    };
    let written = written.strip_prefix("Promise<").unwrap_or(written);
    let name = written.split(['<', '>', ' ']).next()?;
    Some(TypeName {
        package: None,
        name,
    })
}
