//! What is known of a Python file or manifest from its bytes alone.

mod code;
mod fingerprint;
mod unit;

use std::sync::Arc;

pub use code::{Code, Flags, Id, Name, Node, Op};
use codewake_engine::facts::Content;
use codewake_engine::graph::Hashes;
use codewake_modular::Placed;
pub use fingerprint::hash;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
pub use unit::{Binding, Outline, Unit, UnitKind, Variable};

use crate::parse::Passage;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Source {
    /// The module's own statements, and each function and class outside a function, in order of id.
    /// The former come first, since their id is empty.
    pub units: Box<[Placed<Arc<Unit>>]>,
    pub line_count: u32,
    /// Of its imports; its other statements that declare nothing; the comments around those.
    pub hashes: Hashes,
    pub is_generated: bool,
    /// Importing it runs statements that declare nothing.
    pub has_effects: bool,
    /// It may bind names through `globals()` or `sys.modules`.
    pub is_dynamic: bool,
    pub served: Option<Served>,
    /// What the next version of the file may take over.
    #[serde(skip)]
    pub passages: Box<[Arc<Passage>]>,
}

/// What a module's own `__getattr__` can supply.
#[derive(Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Served {
    /// The words of the module's short strings, sorted.
    pub words: Box<[SmolStr]>,
    /// Those that it is sure to supply, sorted.
    pub names: Box<[SmolStr]>,
    /// It passes names on, so it may supply others.
    pub is_open: bool,
}

impl Served {
    pub fn mentions(&self, name: &str) -> bool {
        self.words
            .binary_search_by(|word| word.as_str().cmp(name))
            .is_ok()
    }
}

impl Content for Source {
    const TAG: &'static str = "python";
}

impl Source {
    pub fn unit(&self, id: &str) -> Option<&Placed<Arc<Unit>>> {
        let position = self
            .units
            .binary_search_by(|it| it.unit.id.as_str().cmp(id));
        Some(&self.units[position.ok()?])
    }
}
