//! Turns the bytes of Go, `go.mod` and Markdown files into facts. It does no I/O, and knows
//! nothing of a file's neighbours.

mod facts;
pub mod go;
pub mod markdown;
mod reader;

pub use facts::{Chunk, Facts, Hashes, Problem, ProblemKind};
pub use reader::{Reader, decode};
