//! The names declared inside a function, innermost first.

use rustc_hash::FxHashMap;

use crate::types::Type;

#[derive(Clone, Copy)]
pub enum Local<'a> {
    Value(Type<'a>),
    Type(Type<'a>),
}

struct Binding<'a> {
    name: &'a str,
    local: Local<'a>,
    /// The position of the binding that this one hides.
    shadows: Option<usize>,
}

#[derive(Default)]
pub struct Scopes<'a> {
    bindings: Vec<Binding<'a>>,
    innermost: FxHashMap<&'a str, usize>,
    /// The position of the current scope's first binding.
    start: usize,
}

/// Gives back the scope that was current.
pub struct Outer(usize);

impl<'a> Scopes<'a> {
    pub fn open(&mut self) -> Outer {
        Outer(std::mem::replace(&mut self.start, self.bindings.len()))
    }

    pub fn close(&mut self, outer: Outer) {
        for binding in self.bindings.drain(self.start..).rev() {
            match binding.shadows {
                Some(position) => self.innermost.insert(binding.name, position),
                None => self.innermost.remove(&binding.name),
            };
        }
        self.start = outer.0;
    }

    pub fn declare(&mut self, name: &'a str, local: Local<'a>) {
        let shadows = self.innermost.insert(name, self.bindings.len());
        self.bindings.push(Binding {
            name,
            local,
            shadows,
        });
    }

    pub fn get(&self, name: &str) -> Option<Local<'a>> {
        self.innermost
            .get(name)
            .map(|&position| self.bindings[position].local)
    }

    pub fn in_current_scope(&self, name: &str) -> bool {
        self.innermost
            .get(name)
            .is_some_and(|&position| position >= self.start)
    }
}
