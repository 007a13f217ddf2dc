//! The names that a unit ends up binding: by its own text, through its functions, or as slots.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lowering::{Lowering, Store};
use crate::facts::{Binding, Id, Name, Node, Op, UnitKind, Variable};

impl Lowering<'_> {
    pub fn bindings(&mut self) -> Vec<Binding> {
        let mut bindings = match self.kind {
            UnitKind::Function => Vec::new(),
            UnitKind::Module | UnitKind::Class => self.scopes[0].bindings(),
        };
        let positions = bindings.iter().enumerate();
        let positions: FxHashMap<Name, usize> = positions.map(|(at, it)| (it.name, at)).collect();

        let mut stores = mem::take(&mut self.stores);
        stores.sort_by(|left, right| left.name.cmp(&right.name));
        for stores in stores.chunk_by(|left, right| left.name == right.name) {
            let name = self.intern(&stores[0].name);
            let earlier = positions
                .get(&name)
                .map(|&position| &mut bindings[position]);
            let stored = self.stored(name, stores, earlier.as_deref().copied());
            match earlier {
                Some(earlier) => *earlier = stored,
                None => bindings.push(stored),
            }
        }
        if self.kind == UnitKind::Class {
            self.bind_slots(&mut bindings);
        }
        bindings
    }

    /// A slot is an attribute, even if no method assigns to it.
    fn bind_slots(&mut self, bindings: &mut Vec<Binding>) {
        let slots = self.interned("__slots__");
        let Some(slots) = slots.and_then(|name| self.scopes[0].flow.get(name)) else {
            return;
        };
        let mut bound = FxHashSet::from_iter(bindings.iter().map(|binding| binding.name));
        for slot in self.code.listed(slots) {
            let Some(&Node {
                op: Op::Text,
                name,
                offset,
                ..
            }) = self.code.node(slot)
            else {
                continue;
            };
            if !self.code.text(name).starts_with("__") && bound.insert(name) {
                let store = Store::untyped(self.code.text(name).into(), Id::UNKNOWN, offset);
                bindings.push(self.stored(name, &[store], None));
            }
        }
    }

    /// The binding of a name that functions assign to. What is typed has the last word.
    fn stored(&mut self, name: Name, stores: &[Store], earlier: Option<Binding>) -> Binding {
        if let Some(earlier) = earlier.filter(|earlier| earlier.is_typed) {
            return earlier;
        }
        let typed = stores.iter().find(|store| store.is_typed);
        let mut values = match typed {
            Some(store) => vec![store.value],
            None => stores.iter().map(|store| store.value).collect(),
        };
        values.dedup();

        let value = if self.kind == UnitKind::Function {
            let op = if stores[0].is_global {
                Op::Either
            } else {
                Op::OneOf
            };
            self.join(op, values)
        } else {
            let stored = self.push(Op::Stored, name, &values, 0);
            match earlier {
                Some(earlier) => self.value(Op::Either, &[earlier.value, stored]),
                None => self.declare_stored(typed.unwrap_or(&stores[0]), stored),
            }
        };
        Binding {
            name,
            value,
            is_typed: typed.is_some(),
            is_unreal: false,
            is_conditional: false,
        }
    }

    /// Makes a variable of a name that only functions assign to.
    fn declare_stored(&mut self, store: &Store, value: Id) -> Id {
        let id = self.text.next_id(&self.id, &store.name);
        let name = self.intern(&id);
        let node = self.push(Op::Variable, name, &[value, Id::ABSENT], 0);
        self.variables.push(Variable {
            id,
            offset: store.offset,
            outline: store.outline.clone(),
            nodes: None,
            is_scratch: false,
            node,
        });
        node
    }
}
