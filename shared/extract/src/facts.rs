//! What is known of one file from its bytes alone.

use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::{go, markdown};

/// Cheap to clone, and the same wherever the file lies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Facts {
    Go(Arc<go::File>),
    /// A `go.mod` or a `go.work`.
    GoModule(Arc<go::Module>),
    Markdown(Arc<markdown::Document>),
    /// A file that no reader takes. Only its path matters.
    Opaque,
    /// A file that a reader would take, but whose bytes could not be had.
    Unreadable,
}

impl Facts {
    /// What kept parts of a source file out of its facts.
    pub fn problems(&self) -> &[Problem] {
        match self {
            Self::Go(file) => &file.problems,
            _ => &[],
        }
    }

    /// Whether the file may hold more than these facts say.
    pub fn is_incomplete(&self) -> bool {
        matches!(self, Self::Unreadable) || !self.problems().is_empty()
    }

    /// A source file's top-level declarations, in order. A document has chunks of its own.
    pub fn chunks(&self) -> Vec<Chunk> {
        match self {
            Self::Go(file) => file.decls.iter().map(go::Placed::chunk).collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProblemKind {
    Syntax,
    TooDeep,
}

/// The lines of one declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// As in the graph: `New`, or `Context.JSON`.
    pub name: SmolStr,
    pub kind: NodeKind,
    /// Where its doc comment starts, or `start_line` if it has none.
    pub doc_line: u32,
    pub start_line: u32,
    pub end_line: u32,
}

/// Fingerprints of a symbol's parts. None depends on layout or on the symbol's own name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hashes {
    /// A function's signature, a type's definition, a variable's or field's declared type.
    #[serde(with = "postcard::fixint::le")]
    pub header: u64,
    /// A function's body, a variable's or constant's value, a field's tag; and compiler directives.
    #[serde(with = "postcard::fixint::le")]
    pub body: u64,
    /// The doc comment, and the comments inside and beside it.
    #[serde(with = "postcard::fixint::le")]
    pub comment: u64,
}
