//! A lazy, partial type checker.
//!
//! It has no passes. Any node can be asked for its type, and the checker looks at just what that
//! needs: a declaration, the call that gives a callback its parameters, the tests on the way to a
//! use. What it cannot work out is [`Type::Unresolved`], never a guess.

mod assignments;
mod binders;
mod calls;
mod candidates;
mod conditional;
mod context;
mod expression;
mod flow;
mod inference;
mod inheritance;
mod instantiation;
mod keys;
mod literals;
mod mapped;
mod members;
mod memory;
mod modules;
mod names;
mod narrowing;
mod operators;
mod parameters;
mod predicates;
mod relation;
mod results;
mod signatures;
mod site;
mod structure;
mod templates;
mod types;
mod unions;
mod written;

use bumpalo::Bump;
use calls::Resolution;
pub use calls::{Horizon, miscounted};
pub use instantiation::{Mapping, inferred_in};
use mapped::MappedKey;
pub use members::Member;
pub use memory::with_stack;
use memory::{Table, Trace};
use modules::{Request, Stars};
pub use names::{Binding, GLOBAL};
pub use relation::Fit;
use rustc_hash::FxHashMap;
pub use signatures::{Invocation, Signature};
use site::Loaded;
pub use site::{Module, Site};
use types::Interned;
pub use types::{Flavor, List, Primitive, Type};

use crate::syntax::Meaning;

/// One may read several programs, since each site knows its own.
pub struct Checker<'a> {
    arena: &'a Bump,
    trace: Trace<'a>,
    tables: Tables<'a>,

    // These follow from syntax alone.
    loaded: FxHashMap<(Module<'a>, usize), &'a Loaded<'a>>,
    /// By hash, so that growing the table hashes no list again.
    lists: FxHashMap<u64, &'a Interned<'a>>,
    named_children: FxHashMap<Site<'a>, &'a [Site<'a>]>,
    scopes: FxHashMap<Site<'a>, List<'a>>,

    /// A file of the program whose additions to the standard library count.
    home: Module<'a>,
}

/// What has been worked out, each with the questions that it took.
#[derive(Default)]
struct Tables<'a> {
    modules: Table<Request<'a>, Option<Module<'a>>>,
    stars: Table<Module<'a>, Stars<'a>>,
    names: Table<(Module<'a>, &'a str, Meaning), Binding<'a>>,
    exports: Table<(Module<'a>, &'a str, Meaning), Binding<'a>>,
    merged: Table<Site<'a>, &'a [Site<'a>]>,
    is_recursive: Table<(Site<'a>, Site<'a>), bool>,
    types: Table<Site<'a>, Type<'a>>,
    results: Table<Site<'a>, Type<'a>>,
    bases: Table<Site<'a>, List<'a>>,
    constraints: Table<Type<'a>, Option<Type<'a>>>,
    instantiations: Table<(List<'a>, Mapping<'a>), Option<List<'a>>>,
    reductions: Table<Type<'a>, Type<'a>>,
    members: Table<(Type<'a>, &'a str, Type<'a>), Option<&'a Member<'a>>>,
    member_names: Table<Type<'a>, &'a [&'a str]>,
    indexes: Table<(Type<'a>, Primitive), Option<Type<'a>>>,
    renamed_keys: Table<Type<'a>, &'a [MappedKey<'a>]>,
    ancestries: Table<Type<'a>, List<'a>>,
    signatures: Table<(Type<'a>, Invocation), &'a [Signature<'a>]>,
    resolutions: Table<(Site<'a>, Type<'a>, Horizon), Option<Resolution<'a>>>,
    fits: Table<(Type<'a>, Type<'a>, u8), Fit>,
}

impl<'a> Checker<'a> {
    pub fn new(arena: &'a Bump, home: Module<'a>) -> Self {
        Self {
            arena,
            trace: Trace::default(),
            tables: Tables::default(),
            loaded: FxHashMap::default(),
            lists: FxHashMap::default(),
            named_children: FxHashMap::default(),
            scopes: FxHashMap::default(),
            home,
        }
    }

    pub fn text(&self, parts: &[&str]) -> &'a str {
        self.arena.alloc_str(&parts.concat())
    }
}
