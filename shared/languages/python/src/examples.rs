//! The names that the Python in a document uses. Its examples share imports and variables.

use codewake_engine::docs::document::{Form, MAX_NAME_BYTES, MAX_STEPS, Mention, Step};
use codewake_engine::graph::Symbol;
use codewake_engine::language::{Examples, TypeName};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::facts::{Code, Id, Op};
use crate::{ids, parse, standard};

const TAGS: [&str; 6] = ["python", "py", "python3", "py3", "pycon", "pyi"];

#[derive(Default)]
pub struct Reader {
    /// What the examples so far have bound. `None` is something of their own.
    bound: FxHashMap<SmolStr, Option<Chain>>,
    mentions: Vec<Mention>,
}

/// The way from an import, or from a name that nothing binds, to a value.
#[derive(Clone, Default)]
struct Chain {
    import: Option<SmolStr>,
    steps: Vec<Step>,
}

impl Examples for Reader {
    fn block(&mut self, tag: Option<&str>, code: &str, first_line: u32) {
        let is_python = tag.is_some_and(|tag| TAGS.contains(&tag));
        let may_be_session =
            is_python || tag.is_none_or(|tag| matches!(tag, "console" | "text" | "shell"));
        let is_prompt = |line: &str| line.trim_start().starts_with(">>> ");

        if may_be_session && code.lines().any(is_prompt) {
            self.read(&typed_lines(code), first_line, true);
        } else if is_python {
            self.read(&dedented(code), first_line, true);
        }
    }

    fn span(&mut self, code: &str, line: u32) {
        let root = code
            .trim_start_matches(['@'])
            .split(['.', '('])
            .next()
            .unwrap_or_default();
        let is_import = code.starts_with("from ") && code.contains(" import ");
        if is_import || matches!(self.bound.get(root), Some(Some(_))) {
            self.read(code.trim_start_matches('@'), line, false);
        }
    }

    fn finish(self: Box<Self>) -> Vec<Mention> {
        self.mentions.into_iter().unique().collect()
    }
}

impl Reader {
    fn read(&mut self, text: &str, first_line: u32, is_block: bool) {
        let (source, _) = parse::parse(text, None);
        let Some(body) = source.units.first() else {
            return;
        };

        // Functions see what the whole example binds, and its top level only what came before.
        let chains = self.read_unit(&body.unit.code, first_line, is_block);
        for binding in &body.unit.bindings {
            let chain = binding
                .value
                .position()
                .and_then(|position| chains[position].clone());
            self.bound
                .insert(body.unit.code.text(binding.name).into(), chain);
        }
        for placed in &source.units[1..] {
            self.read_unit(&placed.unit.code, first_line + placed.line - 1, is_block);
        }
    }

    /// Gives the chain of each node.
    fn read_unit(&mut self, code: &Code, first_line: u32, takes_bare: bool) -> Vec<Option<Chain>> {
        let calls = code.ids().filter(|&id| code.op(id) == Op::Call);
        let callees = FxHashSet::from_iter(calls.map(|call| code.operands(call)[0]));

        let mut chains: Vec<Option<Chain>> = Vec::with_capacity(code.nodes.len());
        for id in code.ids() {
            let of = |operand: Id| chains.get(operand.position()?)?.clone();
            let (op, name, operands) = code.read(id);
            let mut chain = match (op, operands) {
                (Op::Import, _) => Chain::of_import(name),
                (Op::Package, _) => Chain::of_import(ids::top_package(name)),
                (Op::Global, _) => match self.bound.get(name) {
                    Some(bound) => bound.clone(),
                    None => Chain::default()
                        .then(name)
                        .filter(|_| takes_bare && standard::builtin(name).is_none()),
                },
                (Op::ImportFrom { .. } | Op::Attribute | Op::Store, &[object]) => {
                    of(object).and_then(|it| it.then(name))
                }
                (Op::Variable | Op::Annotated, &[value, annotation]) => {
                    of(annotation).or_else(|| of(value))
                }
                (
                    Op::Load | Op::Call | Op::Await | Op::Enter { .. } | Op::Parameter { .. },
                    &[value, ..],
                ) => of(value),
                _ => None,
            };

            // A variable is no mention of what it was made from.
            if let Some(Chain { import, steps }) = &mut chain
                && let Some(last) = steps.last_mut()
                && !last.called
                && last.name == name
                && op != Op::Variable
            {
                last.called = callees.contains(&id);
                self.mentions.push(Mention {
                    line: first_line + code.offset(id),
                    form: Form::Example,
                    import: import.clone(),
                    steps: steps.clone(),
                });
            }
            chains.push(chain);
        }
        chains
    }
}

impl Chain {
    fn of_import(dotted: &str) -> Option<Self> {
        let may_be_own = !ids::top_package(dotted).is_empty() && !standard::has(dotted);
        (may_be_own && dotted.len() <= MAX_NAME_BYTES).then(|| Self {
            import: Some(dotted.into()),
            steps: Vec::new(),
        })
    }

    fn then(mut self, name: &str) -> Option<Self> {
        self.steps.push(Step {
            name: name.into(),
            called: false,
        });
        (self.steps.len() <= MAX_STEPS && name.len() <= MAX_NAME_BYTES).then_some(self)
    }
}

/// What was typed in a session, each on its own line, and nothing of what was printed.
fn typed_lines(session: &str) -> String {
    let typed = |line| str::strip_prefix(line, ">>> ").or_else(|| str::strip_prefix(line, "... "));
    session
        .lines()
        .map(|line| typed(line.trim_start()).unwrap_or_default())
        .join("\n")
}

fn dedented(code: &str) -> String {
    let lines = code.lines().filter(|line| !line.trim().is_empty());
    let margin = lines
        .map(|line| line.len() - line.trim_start_matches(' ').len())
        .min();
    code.lines()
        .map(|line| line.get(margin.unwrap_or(0)..).unwrap_or_default())
        .join("\n")
}

/// The class that a function is said to return, or a variable to hold.
pub fn yielded_type(symbol: &Symbol) -> Option<TypeName<'_>> {
    let (_, annotation) = match symbol.kind.is_callable() {
        true => symbol.signature.rsplit_once(") -> ")?,
        false => symbol.signature.split(" = ").next()?.split_once(": ")?,
    };
    let name = annotation
        .trim_matches(['"', '\''])
        .trim_end_matches(" | None")
        .split('[')
        .next()?;
    Some(TypeName {
        package: None,
        name,
    })
}
