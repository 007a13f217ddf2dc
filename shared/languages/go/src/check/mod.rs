//! A lazy, partial type checker. It never guesses: what it cannot work out is
//! [`Type::Unknown`], and it notes only the faults that are certain.
//!
//! It reads a declaration when something first needs it, and notes what each one refers to and
//! which questions it asked. A checker lasts for one round of linking, so nothing that it
//! remembers can go stale.

mod assignment;
mod audit;
mod call;
mod constant;
mod expr;
mod header;
mod infer;
mod member;
mod method_set;
mod names;
mod number;
mod recall;
mod scopes;
mod stmt;
mod type_expr;
mod underlying;

use std::mem;

pub use audit::{Absence, Fault};
use bumpalo::Bump;
pub use call::Builtin;
use codewake_engine::graph::Relation;
use codewake_engine::link::Lookup;
pub use header::Header;
pub use member::Method;
pub use method_set::MethodSet;
pub use number::Constant;
use rustc_hash::FxHashMap;
use scopes::Scopes;

use super::program::{Address, DeclRef, Import, Origin, Program, SourceFile};
use super::syntax::ast::Ident;
use super::types::{Field, Interface, Package, Substitution, Type, TypeParam};

/// Headers refer to one another in chains of any length, so the stack grows when it runs low.
const STACK_RESERVE: usize = 1 << 20;
const STACK_GROWTH: usize = 16 << 20;

/// Runs one step of a recursion that is as deep as the code's declarations are many.
pub fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_RESERVE, STACK_GROWTH, step)
}

/// What an edge points at.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Decl(DeclRef<'a>),
    /// A field or interface method of a top-level type.
    Member(DeclRef<'a>, &'a str),
    /// An import path, and a name that its package is taken to have.
    Outside(&'a str, &'a str),
    /// A method of an interface that has no node.
    Nameless(&'a Interface<'a>, &'a str),
    /// A name called on a value of unknown type.
    Unresolved(&'a str),
}

impl<'a> Target<'a> {
    fn name(self) -> &'a str {
        match self {
            Self::Decl(decl) => &decl.decl().name,
            Self::Member(_, name)
            | Self::Outside(_, name)
            | Self::Nameless(_, name)
            | Self::Unresolved(name) => name,
        }
    }
}

/// One use of something by the declaration being read.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub relation: Relation,
    pub target: Target<'a>,
    /// Lines below the declaration's first.
    pub offset: u32,
    /// The members whose text it is in, as a range of their positions.
    pub members: (usize, usize),
}

/// What reading a header or a body found.
#[derive(Default)]
pub struct Notes<'a> {
    pub uses: &'a [Use<'a>],
    pub lookups: &'a [Lookup],
    /// Unless the checker is [reporting](Checker::reporting), only their number means anything.
    pub faults: Vec<Fault>,
}

/// The state of reading one declaration.
struct Frame<'a> {
    decl: DeclRef<'a>,
    scopes: Scopes<'a>,
    /// Where its own begin among the checker's uses.
    first_use: usize,
    faults: Vec<Fault>,
    members: (usize, usize),
    iota: Option<u32>,
    /// It needed a header that needs itself.
    cyclic: bool,
    /// Those of the innermost function.
    results: &'a [Type<'a>],
    /// The last name that was read, if the checker is reporting.
    site: Ident<'a>,
    is_in_body: bool,
}

impl<'a> Frame<'a> {
    fn new(decl: DeclRef<'a>, first_use: usize) -> Self {
        Self {
            decl,
            scopes: Scopes::default(),
            first_use,
            faults: Vec::new(),
            members: (0, 0),
            iota: None,
            cyclic: false,
            results: &[],
            site: Ident::default(),
            is_in_body: false,
        }
    }
}

pub struct Checker<'a> {
    program: &'a Program,
    arena: &'a Bump,
    frame: Frame<'a>,
    /// What this frame has noted so far, after what those that wait for it have.
    uses: Vec<Use<'a>>,
    lookups: Vec<Lookup>,
    /// `None` while a header is being read.
    headers: FxHashMap<Address, Option<header::Memo<'a>>>,
    imports: FxHashMap<*const SourceFile, &'a [Import<'a>]>,
    answers: recall::Answers<'a>,
    agreeing_builds: FxHashMap<(&'a str, &'a str), bool>,
    constants: FxHashMap<Address, Option<Constant>>,
    /// The positions of the fields of each long struct, by name.
    field_positions: FxHashMap<*const Field<'a>, FxHashMap<&'a str, usize>>,
    is_reporting: bool,
}

impl<'a> Checker<'a> {
    /// A checker that sees the program as `viewer` does: with its build, and its tests if it is in one.
    pub fn new(program: &'a Program, arena: &'a Bump, viewer: DeclRef<'a>) -> Self {
        Self {
            program,
            arena,
            frame: Frame::new(viewer, 0),
            uses: Vec::new(),
            lookups: Vec::new(),
            headers: FxHashMap::default(),
            imports: FxHashMap::default(),
            answers: recall::Answers::default(),
            agreeing_builds: FxHashMap::default(),
            constants: FxHashMap::default(),
            field_positions: FxHashMap::default(),
            is_reporting: false,
        }
    }

    /// Runs `read` as part of `decl`, and gives what it noted.
    pub fn reading<T>(
        &mut self,
        decl: DeclRef<'a>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> (T, Notes<'a>) {
        let (first_use, first_lookup) = (self.uses.len(), self.lookups.len());
        let outer = mem::replace(&mut self.frame, Frame::new(decl, first_use));
        let value = with_stack(|| read(self));

        let notes = Notes {
            uses: self.alloc_list(&self.uses[first_use..]),
            lookups: self.alloc_list(&self.lookups[first_lookup..]),
            faults: mem::replace(&mut self.frame, outer).faults,
        };
        self.uses.truncate(first_use);
        self.lookups.truncate(first_lookup);
        (value, notes)
    }

    /// The methods of interfaces without nodes that the current declaration has used so far.
    pub fn nameless_calls(&self) -> Vec<(&'a Interface<'a>, &'a str)> {
        let nameless = |used: &Use<'a>| match used.target {
            Target::Nameless(interface, method) => Some((interface, method)),
            _ => None,
        };
        self.uses[self.frame.first_use..]
            .iter()
            .filter_map(nameless)
            .collect()
    }

    /// The package of the declaration being read.
    fn package(&self) -> Package<'a> {
        Package::of(self.frame.decl)
    }

    fn note(&mut self, relation: Relation, target: Target<'a>, offset: u32) {
        self.uses.push(Use {
            relation,
            target,
            offset,
            members: self.frame.members,
        });
    }

    /// Records a question about code of the given origin, unless that can never change.
    fn ask(&mut self, origin: Origin, lookup: Lookup) {
        if origin != Origin::Standard {
            self.lookups.push(lookup);
        }
    }

    fn alloc<T>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }

    fn alloc_list<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }

    fn alloc_str(&self, text: &str) -> &'a str {
        self.arena.alloc_str(text)
    }

    fn substitution<'args>(
        &self,
        params: &'a [&'a TypeParam<'a>],
        args: &'args [Type<'a>],
    ) -> Substitution<'a, 'args> {
        Substitution {
            arena: self.arena,
            params,
            args,
        }
    }
}
