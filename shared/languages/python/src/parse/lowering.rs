//! The state of turning one unit's syntax into [`Code`].

use std::sync::Arc;

use codewake_modular::Placed;
use ruff_text_size::TextSize;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::scope::{Scope, ScopeKind};
use super::text::Text;
use crate::facts::{Code, Flags, Id, Name, Node, Op, Outline, Unit, UnitKind, Variable};
use crate::lookup;

pub struct Lowering<'a> {
    pub text: &'a Text<'a>,
    pub kind: UnitKind,
    pub id: SmolStr,
    pub first_line: u32,
    /// The class whose body holds this unit.
    pub class: Option<&'a Lowering<'a>>,
    pub code: Code,
    interned: FxHashMap<SmolStr, Name>,
    /// Never empty. The first is the body of a module or class, or the header of a function.
    pub scopes: Vec<Scope>,
    pub context: Context,

    pub variables: Vec<Variable>,
    pub variable_positions: FxHashMap<Name, usize>,
    pub stars: Vec<Id>,
    /// What a function assigns to `self` and to globals, or what a body's functions do.
    pub stores: Vec<Store>,
    /// What a function does to `self` by computed names, or what a class's methods do.
    pub habits: Flags,
    /// The units inside this one.
    pub inner: Vec<Placed<Arc<Unit>>>,
    /// The names that a header looked for in `class`.
    pub sought_in_class: Vec<Name>,

    pub imports_hash: u64,
    /// Of the statements of a module or class that declare nothing.
    pub statements_hash: u64,
    pub has_effects: bool,
}

/// A unit, and what the scope around it needs to know.
#[derive(Clone, Debug)]
pub struct Lowered {
    pub unit: Arc<Unit>,
    pub stores: Vec<Store>,
    pub habits: Flags,
    pub sought_in_class: Vec<Name>,
}

/// What surrounds the syntax that is being lowered.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// Strings are types here.
    pub in_annotation: bool,
    /// Strings may be names here.
    pub in_arguments: bool,
    pub is_tentative: bool,
    /// Under any `if` or `try`.
    pub is_conditional: bool,
    /// Under `if TYPE_CHECKING`.
    pub is_for_checkers: bool,
    /// Under `if __name__ == "__main__"`.
    pub is_script: bool,
    /// Where quoted syntax stands, whose own places are in no file.
    pub quoted_at: Option<TextSize>,
}

#[derive(Clone, Debug)]
pub struct Store {
    pub name: SmolStr,
    /// In a function, the value. In a body, the function's [`Op::Declared`].
    pub value: Id,
    pub is_global: bool,
    pub is_typed: bool,
    /// Lines below the unit's first.
    pub offset: u32,
    pub outline: Outline,
}

impl Store {
    /// Of an attribute with no annotation.
    pub fn untyped(name: SmolStr, value: Id, offset: u32) -> Self {
        Self {
            outline: Outline {
                signature: name.clone(),
                ..Outline::default()
            },
            name,
            value,
            is_global: false,
            is_typed: false,
            offset,
        }
    }
}

impl<'a> Lowering<'a> {
    pub fn new(text: &'a Text<'a>, kind: UnitKind, id: SmolStr, first_line: u32) -> Self {
        let scope = match kind {
            UnitKind::Function => ScopeKind::Header,
            UnitKind::Module | UnitKind::Class => ScopeKind::Body,
        };
        let mut lowering = Self {
            text,
            kind,
            id,
            first_line,
            class: None,
            code: Code::default(),
            interned: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            scopes: vec![Scope::new(scope)],
            context: Context::default(),
            variables: Vec::new(),
            variable_positions: FxHashMap::default(),
            stars: Vec::new(),
            stores: Vec::new(),
            habits: Flags::empty(),
            inner: Vec::new(),
            sought_in_class: Vec::new(),
            imports_hash: 0,
            statements_hash: 0,
            has_effects: false,
        };
        lowering.code.nodes.reserve(32);
        lowering.code.operands.reserve(64);
        lowering.code.names.reserve(28);
        lowering.intern("");
        lowering
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.interned(text).unwrap_or_else(|| {
            let (name, text) = (Name(self.code.names.len() as u32), SmolStr::new(text));
            self.code.names.push(text.clone());
            self.interned.insert(text, name);
            name
        })
    }

    pub fn interned(&self, text: &str) -> Option<Name> {
        self.interned.get(text).copied()
    }

    /// Adds a node that uses no declaration, and so needs no line.
    pub fn value(&mut self, op: Op, operands: &[Id]) -> Id {
        self.push(op, Name::default(), operands, 0)
    }

    pub fn node(&mut self, op: Op, name: &str, operands: &[Id], at: TextSize) -> Id {
        let name = if name.is_empty() {
            Name::default()
        } else {
            self.intern(name)
        };
        self.push(op, name, operands, self.offset(at))
    }

    pub fn offset(&self, at: TextSize) -> u32 {
        let line = self.text.line(self.context.quoted_at.unwrap_or(at));
        line.saturating_sub(self.first_line)
    }

    pub fn push(&mut self, op: Op, name: Name, operands: &[Id], offset: u32) -> Id {
        self.code.nodes.push(Node {
            op,
            name,
            first: self.code.operands.len() as u32,
            count: operands.len() as u32,
            offset,
            is_tentative: self.context.is_tentative,
        });
        self.code.operands.extend(operands);
        Id::at(self.code.nodes.len() - 1)
    }

    /// Fills in a node that had to be used before its operands were known.
    pub fn patch(&mut self, id: Id, op: Op, operands: &[Id]) {
        let node = &mut self.code.nodes[id.position().expect("a node")];
        (node.op, node.first) = (op, self.code.operands.len() as u32);
        node.count = operands.len() as u32;
        self.code.operands.extend(operands);
    }

    /// Joins values with [`Op::Either`] or [`Op::OneOf`], unless they are all the same.
    pub fn join(&mut self, op: Op, mut values: Vec<Id>) -> Id {
        values.sort_unstable();
        values.dedup();
        match values[..] {
            [only] if op == Op::Either || only.position().is_none() => only,
            _ => self.value(op, &values),
        }
    }

    /// Runs `lower` in a context that `change` has altered.
    pub fn within<T>(
        &mut self,
        change: impl FnOnce(&mut Context),
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.context;
        change(&mut self.context);
        let result = lower(self);
        self.context = outer;
        result
    }

    /// Whether definitions here are units, and variables are nodes of the graph.
    pub fn is_at_top(&self) -> bool {
        self.scopes.len() == 1 && self.kind != UnitKind::Function
    }

    /// This unit and those inside it.
    pub fn finish(mut self, root: Id, outline: Outline) -> (Lowered, Vec<Placed<Arc<Unit>>>) {
        self.resolve_free_names();
        let stores = match self.kind {
            UnitKind::Function => self.stores.clone(),
            UnitKind::Class => Vec::from_iter(self.stores.extract_if(.., |it| it.is_global)),
            UnitKind::Module => Vec::new(),
        };
        let mut bindings = self.bindings();
        bindings.sort_unstable_by_key(|binding| self.code.text(binding.name));

        self.stars.reverse();
        self.code.nodes.shrink_to_fit();
        self.code.operands.shrink_to_fit();
        self.code.names.shrink_to_fit();
        let unit = Unit {
            kind: self.kind,
            scope: lookup::hash(&self.id),
            id: self.id,
            outline,
            root,
            bindings: bindings.into(),
            variables: self.variables.into(),
            stars: self.stars.into(),
            code: self.code,
        };
        let lowered = Lowered {
            unit: unit.into(),
            stores,
            habits: self.habits,
            sought_in_class: self.sought_in_class,
        };
        (lowered, self.inner)
    }
}
