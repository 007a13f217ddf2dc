//! What one example does with names, read from its text alone.

use std::sync::{Arc, LazyLock};

use codewake_engine::docs::document::{MAX_NAME_BYTES, MAX_STEPS, Step};
use codewake_engine::work;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use smol_str::SmolStr;
use tree_sitter::Node;
use xxhash_rust::xxh3::xxh3_128;

use crate::grammar::{self, Visit};
use crate::program::conventional_name;

/// A few megabytes, and the examples of a hundred long documents.
const REMEMBERED_ACTIONS: u64 = 20_000;

/// An edit to a document leaves most of its examples as they were, and parsing those is most of
/// the work of reading it.
static REMEMBERED: LazyLock<Cache<u128, Arc<[Action]>, Length>> = LazyLock::new(|| {
    let examples = REMEMBERED_ACTIONS as usize / 10;
    Cache::with_weighter(examples, REMEMBERED_ACTIONS, Length)
});

/// The first of any steps here is as it was written, and may be a variable.
pub(super) enum Action {
    Import {
        name: SmolStr,
        path: SmolStr,
    },
    /// A function or a type of the example's own.
    Declare(SmolStr),
    /// Gives variables a value, where what that is made from can be told.
    Bind {
        names: Vec<SmolStr>,
        value: Option<Vec<Step>>,
    },
    Use {
        /// Lines below the example's first.
        offset: u32,
        steps: Vec<Step>,
    },
}

/// In the order in which they take effect.
pub(super) fn of_example(code: &str) -> Arc<[Action]> {
    let key = xxh3_128(code.as_bytes());

    REMEMBERED.get(&key).unwrap_or_else(|| {
        let actions = Arc::from(read(code));
        REMEMBERED.insert(key, Arc::clone(&actions));
        actions
    })
}

#[derive(Clone)]
struct Length;

impl Weighter<u128, Arc<[Action]>> for Length {
    fn weight(&self, _: &u128, actions: &Arc<[Action]>) -> u64 {
        actions.len() as u64 + 1
    }
}

fn read(code: &str) -> Vec<Action> {
    let Some(tree) = grammar::parse_fragment(code) else {
        return Vec::new();
    };
    work::count(code.len());
    let actions = Vec::new();
    let mut reading = Reading { code, actions };

    let mut ancestors = Vec::new();
    for visit in grammar::walk(tree.root_node()) {
        match visit {
            Visit::Enter(node) => {
                reading.enter(node, ancestors.last().copied());
                ancestors.push(node);
            }
            Visit::Leave(node) => {
                ancestors.pop();
                reading.leave(node);
            }
        }
    }
    reading.actions
}

struct Reading<'a> {
    code: &'a str,
    actions: Vec<Action>,
}

impl<'a> Reading<'a> {
    fn enter(&mut self, node: Node, parent: Option<Node>) {
        let part = |name| node.child_by_field_name(name);

        match node.kind() {
            "import_spec" => self.actions.extend(self.import(node)),
            "function_declaration" | "method_declaration" | "type_spec" | "type_alias" => {
                let name = part("name").and_then(|name| self.name(name));
                (self.actions).extend(name.map(|name| Action::Declare(name.into())));
            }
            "selector_expression" | "qualified_type" => {
                self.actions.extend(self.selection(node, parent))
            }
            "call_expression" => self.actions.extend(self.bare_use(part("function"), true)),
            "composite_literal" => {
                self.actions.extend(self.bare_use(part("type"), false));
                self.actions.extend(self.keys(node));
            }
            _ => {}
        }
    }

    /// A variable takes effect after its value, so that `log := log.New()` reads the package.
    fn leave(&mut self, node: Node) {
        let part = |name| node.child_by_field_name(name);
        let first_of = |list: Option<Node<'_>>| self.value(list?.named_child(0)?);

        let (names, value) = match node.kind() {
            "parameter_declaration" | "variadic_parameter_declaration" => {
                let value = part("type").and_then(|ty| self.value(ty));
                return self.bind(&grammar::field(node, "name"), value);
            }
            "var_spec" | "const_spec" => {
                let value = match part("type") {
                    Some(ty) => self.value(ty),
                    None => first_of(part("value")),
                };
                (grammar::field(node, "name"), value)
            }
            "short_var_declaration" => (items(part("left")), first_of(part("right"))),
            "range_clause" | "receive_statement" => (items(part("left")), None),
            _ => return,
        };

        // Only the first name of `a, b := f()` takes the value.
        let (first, others) = names.split_at(names.len().min(1));
        self.bind(first, value);
        self.bind(others, None);
    }

    fn bind(&mut self, names: &[Node], value: Option<Vec<Step>>) {
        let names = names.iter().filter_map(|&name| self.name(name));
        let names = Vec::from_iter(names.map(SmolStr::new));

        if !names.is_empty() {
            self.actions.push(Action::Bind { names, value });
        }
    }

    fn import(&self, spec: Node) -> Option<Action> {
        let written = |field| self.name(spec.child_by_field_name(field)?);
        let path = written("path")?.trim_matches(['"', '`']);
        let name = written("name").unwrap_or_else(|| conventional_name(path));

        Some(Action::Import {
            name: name.into(),
            path: path.into(),
        })
    }

    fn selection(&self, node: Node, parent: Option<Node>) -> Option<Action> {
        let mut steps = self.value(node)?;

        // With type arguments, a call of it reads as a conversion.
        steps.last_mut()?.called = parent.is_some_and(|parent| match parent.kind() {
            "call_expression" => parent.child_by_field_name("function") == Some(node),
            "generic_type" | "index_expression" => {
                self.code[parent.end_byte().min(self.code.len())..].starts_with('(')
            }
            _ => false,
        });
        Some(use_at(selected(node)?, steps))
    }

    /// `Open()` or `Options{}`.
    fn bare_use(&self, node: Option<Node>, called: bool) -> Option<Action> {
        let node = node.filter(|node| matches!(node.kind(), "identifier" | "type_identifier"))?;
        let name = self.name(node)?;

        (name.starts_with(char::is_uppercase)).then(|| use_at(node, vec![step(name, called)]))
    }

    /// The keys of a struct's literal are its fields.
    fn keys(&self, literal: Node) -> Vec<Action> {
        let Some(owner) = self.value(literal) else {
            return Vec::new();
        };

        let field = |element: Node| {
            let key = element.child_by_field_name("key")?.named_child(0)?;
            let name = self.name(key).filter(|_| key.kind() == "identifier")?;
            Some(use_at(key, [&owner[..], &[step(name, false)]].concat()))
        };
        let elements = items(literal.child_by_field_name("body"));
        elements.into_iter().filter_map(field).collect()
    }

    /// What an expression or a type is made from, such as `gin`, `New()`, `Group()`.
    fn value(&self, mut node: Node) -> Option<Vec<Step>> {
        let (mut steps, mut called) = (Vec::new(), false);

        while steps.len() < MAX_STEPS {
            let part = |name| node.child_by_field_name(name);
            node = match node.kind() {
                "selector_expression" | "qualified_type" => {
                    steps.push(step(self.name(selected(node)?)?, called));
                    called = false;
                    part("operand").or(part("package"))?
                }
                "call_expression" if self.name(part("function")?) == Some("new") => {
                    part("arguments")?.named_child(0)?
                }
                "call_expression" | "type_conversion_expression" if !called => {
                    called = true;
                    part("function").or(part("type"))?
                }
                "composite_literal" | "generic_type" => part("type")?,
                "unary_expression" => part("operand")?,
                "pointer_type" | "parenthesized_expression" => node.named_child(0)?,
                "identifier" | "type_identifier" | "package_identifier" => {
                    steps.push(step(self.name(node)?, called));
                    steps.reverse();
                    return Some(steps);
                }
                _ => return None,
            };
        }
        None
    }

    fn name(&self, node: Node) -> Option<&'a str> {
        let name = grammar::text(node, self.code);
        (1..=MAX_NAME_BYTES).contains(&name.len()).then_some(name)
    }
}

/// The `b` of `a.b`.
fn selected(selection: Node<'_>) -> Option<Node<'_>> {
    let part = |name| selection.child_by_field_name(name);
    part("field").or(part("name"))
}

fn items(list: Option<Node<'_>>) -> Vec<Node<'_>> {
    list.map_or_else(Vec::new, |list| {
        list.named_children(&mut list.walk()).collect()
    })
}

fn use_at(name: Node, steps: Vec<Step>) -> Action {
    let offset = name.start_position().row as u32;
    Action::Use { offset, steps }
}

fn step(name: &str, called: bool) -> Step {
    Step {
        name: name.into(),
        called,
    }
}
