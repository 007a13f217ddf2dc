//! What a file's declarations ask again and again, as a table of tests does in every row.

use std::hash::Hash;
use std::ptr;

use codewake_engine::link::Lookup;
use rustc_hash::FxHashMap;

use super::member::Selection;
use super::names::Global;
use super::{Checker, Header};
use crate::program::{Address, SourceFile};
use crate::types::{Named, Package, Type};

#[derive(Default)]
pub(super) struct Answers<'a> {
    pub globals: Table<'a, &'a str, Global<'a>>,
    pub definitions: Table<'a, TypeId, Option<Header<'a>>>,
    pub selections: Table<'a, (TypeId, &'a str), Option<Selection<'a>>>,
    /// Whether the first type has the methods of the second.
    pub conformance: Table<'a, [TypeId; 2], bool>,
}

/// By the file that asked, because builds and tests see different declarations.
type Table<'a, Question, T> = FxHashMap<(*const SourceFile, Question), Answer<'a, T>>;

pub(super) struct Answer<'a, T> {
    value: T,
    rests_on: &'a [Lookup],
}

/// Equal only for the same type, whatever its arguments. One type may have several.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TypeId {
    package: Address,
    /// Of its name, or of its fields if it has none.
    address: usize,
    is_pointer: bool,
}

impl TypeId {
    /// That of a struct, of a named type without arguments, or of a pointer to either.
    pub fn of(ty: Type) -> Option<Self> {
        let id = match ty.pointee() {
            Type::Named(named) if named.args.is_empty() => Self::of_named(named),
            Type::Struct(body) => Self::new(body.home.package, ptr::from_ref(body).addr()),
            _ => return None,
        };
        let is_pointer = matches!(ty, Type::Pointer(_));
        Some(Self { is_pointer, ..id })
    }

    pub fn of_named(named: &Named) -> Self {
        Self::new(named.package, named.name.as_ptr().addr())
    }

    fn new(package: Package, address: usize) -> Self {
        Self {
            package: Address::of(package.directory, package.name),
            address,
            is_pointer: false,
        }
    }
}

impl<'a> Checker<'a> {
    /// What `work_out` gives, with the lookups that it would record. It must note nothing else.
    pub(super) fn recall<Question: Hash + Eq, T: Copy>(
        &mut self,
        table: impl for<'s> Fn(&'s mut Answers<'a>) -> &'s mut Table<'a, Question, T>,
        question: Question,
        work_out: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let key = (ptr::from_ref(self.frame.decl.file), question);
        let lookups = &mut self.lookups;
        if let Some(known) = table(&mut self.answers).get(&key) {
            lookups.extend(known.rests_on);
            return known.value;
        }

        let (first_lookup, uses) = (lookups.len(), self.uses.len());
        let value = work_out(self);
        debug_assert_eq!(self.uses.len(), uses);

        // An answer that met a cycle must mark each header that asks for it.
        if !self.frame.cyclic {
            let rests_on = self.alloc_list(&self.lookups[first_lookup..]);
            table(&mut self.answers).insert(key, Answer { value, rests_on });
        }
        value
    }
}
