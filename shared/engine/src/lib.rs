//! Links facts into a graph, advances it from tree to tree and analyses the change.
//!
//! A graph is a pure function of the tree's facts. This crate does no I/O, has no clock and knows
//! no language: those come in through [`language`].

pub mod analysis;
pub mod docs;
mod engine;
pub mod facts;
pub mod glob;
pub mod graph;
pub mod image;
pub mod language;
pub mod layers;
mod lazy;
pub mod link;
pub mod path;
mod path_map;
mod sessions;
pub mod settings;
mod state;
mod transition;
pub mod work;

pub use engine::{Change, Engine};
pub use lazy::Lazy;
pub use path_map::PathMap;
pub use sessions::Precedent;
pub use state::{Saved, Saving, VERSION};
pub use transition::{FileChange, Transition};
