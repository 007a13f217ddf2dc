//! Which value each local name has, as control flows through a scope.

use std::mem;

use ruff_text_size::TextSize;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lowering::{Lowering, Store};
use crate::facts::{Binding, Id, Name, Op};

/// A scope follows the narrowing of this many attributes.
const MAX_PATHS: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub enum ScopeKind {
    /// Of a module or class. The functions inside do not close over it.
    Body,
    /// Around a unit's function: its decorators, defaults and type parameters.
    Header,
    Function,
    Comprehension,
}

/// The values at one point of the text.
#[derive(Clone, Default)]
pub struct Flow {
    /// By name, or by the text of an attribute such as `self.reader`.
    values: Vec<Id>,
    /// Control never gets here.
    pub is_dead: bool,
}

impl Flow {
    pub fn dead() -> Self {
        Self {
            values: Vec::new(),
            is_dead: true,
        }
    }

    pub fn get(&self, name: Name) -> Option<Id> {
        self.values.get(name.0 as usize)?.written()
    }

    pub fn set(&mut self, name: Name, value: Id) {
        let position = name.0 as usize;
        if self.values.len() <= position {
            self.values.resize(position + 1, Id::ABSENT);
        }
        self.values[position] = value;
    }

    /// Takes from `other` the names that it lacks.
    pub fn complete_from(&mut self, other: &Self) {
        for (position, &value) in other.values.iter().enumerate() {
            if self.get(Name(position as u32)).is_none() {
                self.set(Name(position as u32), value);
            }
        }
    }
}

/// The flows that leave a loop's body early.
#[derive(Default)]
pub struct Exits {
    pub breaks: Vec<Flow>,
    pub continues: Vec<Flow>,
}

pub struct Scope {
    pub kind: ScopeKind,
    pub flow: Flow,
    /// Every value that a name gets, for closures and for uses that come first.
    assigned: Vec<(Name, Id)>,
    /// The [`Op::Global`] nodes that may yet turn out to be of this scope.
    free: Vec<Id>,
    paths: Vec<Name>,
    pub annotations: FxHashMap<Name, Id>,
    /// The names with a `def` or `class`, in a body.
    pub defined: FxHashSet<Name>,
    /// The names that a body binds when it is imported.
    real: FxHashSet<Name>,
    /// Those that it binds whatever its conditions say.
    certain: FxHashSet<Name>,
    pub globals: Vec<Name>,
    pub nonlocals: Vec<Name>,
    pub loops: Vec<Exits>,
    /// The annotation of a function's result.
    pub result: Id,
    pub returns: Vec<Id>,
    pub yields: Vec<Id>,
    /// A method's `self` or `cls`.
    pub receiver: Option<Id>,
    /// The node of a local class, and what its methods assign to `self`.
    pub class: Id,
    pub attributes: Vec<(Name, Id)>,
}

impl Scope {
    pub fn new(kind: ScopeKind) -> Self {
        Self {
            kind,
            flow: Flow::default(),
            assigned: Vec::new(),
            free: Vec::new(),
            paths: Vec::new(),
            annotations: FxHashMap::default(),
            defined: FxHashSet::default(),
            real: FxHashSet::default(),
            certain: FxHashSet::default(),
            globals: Vec::new(),
            nonlocals: Vec::new(),
            loops: Vec::new(),
            result: Id::ABSENT,
            returns: Vec::new(),
            yields: Vec::new(),
            receiver: None,
            class: Id::ABSENT,
            attributes: Vec::new(),
        }
    }

    /// The names of a body at its end.
    pub fn bindings(&self) -> Vec<Binding> {
        let names = (0..self.flow.values.len() as u32).map(Name);
        let binding = |name| {
            Some(Binding {
                name,
                value: self.flow.get(name)?,
                is_typed: self.defined.contains(&name) || self.annotations.contains_key(&name),
                is_unreal: !self.real.contains(&name),
                is_conditional: !self.certain.contains(&name),
            })
        };
        names.filter_map(binding).collect()
    }
}

impl Lowering<'_> {
    pub fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the unit's own scope")
    }

    pub fn load(&mut self, text: &str, at: TextSize) -> Id {
        let name = self.intern(text);
        for (depth, scope) in self.scopes.iter().enumerate().rev() {
            let is_body = scope.kind == ScopeKind::Body;
            // In `date: date`, the second is never the field.
            let is_field = is_body
                && self.context.in_annotation
                && !self.id.is_empty()
                && scope.annotations.contains_key(&name);
            match scope.flow.get(name).filter(|_| !is_field) {
                Some(value) if is_body && depth == 0 => {
                    return self.push(Op::Load, name, &[value], self.offset(at));
                }
                Some(value) => return value,
                None if scope.kind == ScopeKind::Function => break,
                None if depth == 0 && self.class.is_some() => {
                    self.sought_in_class.push(name);
                    if (self.class).is_some_and(|it| it.binds(text, self.context.in_annotation)) {
                        return self.push(Op::Sibling, name, &[], self.offset(at));
                    }
                }
                None => {}
            }
        }

        let global = self.push(Op::Global, name, &[], self.offset(at));
        if !self.scope().globals.contains(&name) {
            self.scope().free.push(global);
        }
        global
    }

    /// Whether this body has bound a name so far. An annotation never means a field.
    pub fn binds(&self, text: &str, in_annotation: bool) -> bool {
        let body = &self.scopes[0];
        self.interned(text).is_some_and(|name| {
            let is_field = in_annotation && body.annotations.contains_key(&name);
            body.flow.get(name).is_some() && !is_field
        })
    }

    pub fn bind(&mut self, name: Name, value: Id, at: TextSize) {
        self.forget_paths_below(name);
        let is_real = !self.context.is_for_checkers && !self.context.is_script;
        let is_certain = !self.context.is_conditional;
        let scope = self.scope();
        scope.flow.set(name, value);

        if scope.kind == ScopeKind::Body {
            scope.real.extend(is_real.then_some(name));
            scope.certain.extend(is_certain.then_some(name));
        } else if scope.globals.contains(&name) {
            let name = self.code.names[name.0 as usize].clone();
            self.stores.push(Store {
                is_global: true,
                ..Store::untyped(name, value, self.offset(at))
            });
        } else if scope.nonlocals.contains(&name) {
            let outer = self.scopes.iter_mut().rev().skip(1);
            let mut functions = outer.filter(|scope| scope.kind == ScopeKind::Function);
            if let Some(function) = functions.next() {
                function.assigned.push((name, value));
                let earlier = function.flow.get(name);
                let either = self.join(Op::Either, earlier.into_iter().chain([value]).collect());
                let outer = self.scopes.len() - 2;
                self.scopes[outer].flow.set(name, either);
            }
        } else {
            scope.assigned.push((name, value));
        }
    }

    /// The value that an attribute such as `self.reader` is known to have here.
    pub fn narrowed(&self, path: &str) -> Option<Id> {
        let scope = self.scopes.last().filter(|scope| !scope.paths.is_empty())?;
        scope.flow.get(self.interned(path)?)
    }

    /// Gives a name or an attribute a value until the flow ends, without declaring it.
    pub fn narrow(&mut self, path: &str, value: Id) {
        if self.scope().kind == ScopeKind::Body {
            return;
        }
        let name = self.intern(path);
        let scope = self.scope();
        if !scope.paths.contains(&name) && (path.contains('.') || scope.flow.get(name).is_none()) {
            if scope.paths.len() == MAX_PATHS {
                return;
            }
            scope.paths.push(name);
        }
        scope.flow.set(name, value);
    }

    fn forget_paths_below(&mut self, root: Name) {
        let (code, root) = (&self.code, self.code.text(root));
        let scope = self.scopes.last_mut().expect("the unit's own scope");
        for &path in &scope.paths {
            if (code.text(path).strip_prefix(root)).is_some_and(|rest| rest.starts_with('.')) {
                scope.flow.set(path, Id::ABSENT);
            }
        }
    }

    pub fn fork(&mut self) -> Flow {
        self.scope().flow.clone()
    }

    /// Goes on from another flow, and gives the present one.
    pub fn switch(&mut self, flow: Flow) -> Flow {
        mem::replace(&mut self.scope().flow, flow)
    }

    /// Goes on from where the present flow meets another.
    pub fn meet(&mut self, other: Flow) {
        if self.scope().flow.is_dead {
            self.switch(other);
            return;
        }
        if other.is_dead {
            return;
        }

        for position in 0..other.values.len().max(self.scope().flow.values.len()) {
            let name = Name(position as u32);
            let scope = self.scope();
            let value = match (other.get(name), scope.flow.get(name)) {
                (theirs, ours) if theirs == ours => continue,
                (Some(theirs), Some(ours)) => self.value(Op::Either, &[theirs, ours]),
                _ if scope.paths.contains(&name) => Id::ABSENT,
                (theirs, ours) => theirs.or(ours).unwrap_or_default(),
            };
            self.scope().flow.set(name, value);
        }
    }

    /// Takes from a loop's end the names that only its body binds.
    pub fn complete_names(&mut self, end: &Flow) {
        let scope = self.scope();
        let narrowed = Vec::from_iter(scope.paths.iter().map(|&it| (it, scope.flow.get(it))));
        scope.flow.complete_from(end);
        for (path, value) in narrowed {
            scope.flow.set(path, value.unwrap_or_default());
        }
    }

    /// Leaves the innermost scope. What it could not resolve is left to the one around it.
    pub fn close_scope(&mut self) -> Scope {
        self.resolve_free_names();
        let mut scope = self.scopes.pop().expect("an inner scope");
        self.scope().free.append(&mut scope.free);
        scope
    }

    /// Turns each use of a name that the scope assigns elsewhere into any of its values.
    pub fn resolve_free_names(&mut self) {
        let scope = self.scope();
        let (mut assigned, mut free) = (mem::take(&mut scope.assigned), mem::take(&mut scope.free));
        assigned.sort_by_key(|(name, _)| name.0);

        let mut joined = FxHashMap::default();
        for &global in &free {
            let name = self.code.node(global).expect("a node").name;
            let first = assigned.partition_point(|(other, _)| other.0 < name.0);
            let values = assigned[first..]
                .iter()
                .take_while(|(other, _)| *other == name);
            let mut values = values.map(|&(_, value)| value).peekable();
            if values.peek().is_some() {
                let all = *(joined.entry(name))
                    .or_insert_with(|| self.join(Op::Either, values.collect()));
                self.patch(global, Op::Either, &[all]);
            }
        }
        free.retain(|&id| self.code.op(id) == Op::Global);
        self.scope().free = free;
    }
}
