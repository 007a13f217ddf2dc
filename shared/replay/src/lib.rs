//! Moves an engine from tree to tree: the one place where git meets it.

mod changes;
mod cursor;
mod feed;
mod history;
mod parallel;
mod precedents;
mod working_tree;

pub use changes::{Holding, Wanted, changes};
pub use cursor::Cursor;
pub use history::Replayed;
pub use working_tree::WorkingTree;
