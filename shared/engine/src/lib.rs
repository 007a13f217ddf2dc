//! Links facts into a graph, advances it from tree to tree and analyses the change.
//!
//! A graph is a pure function of the tree's facts. This crate does no I/O and has no clock.

pub mod analysis;
pub mod docs;
mod engine;
pub mod go;
pub mod graph;
pub mod image;
pub mod path;
mod state;

pub use engine::{Change, Engine, FileChange, Transition};
pub use go::Precedent;
pub use state::{RestoreError, Shard, VERSION};
