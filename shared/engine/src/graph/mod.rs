//! The graph, which knows no language: symbols, the relations between them, and how they changed.

mod changes;
mod column;
mod delta;
mod edge;
mod live;
mod rows;
mod symbol;
pub(crate) mod table;
mod texts;
mod view;

pub use changes::{Changes, Connection};
pub use delta::GraphDelta;
pub use edge::Edge;
pub(crate) use edge::Ground;
pub use live::Graph;
pub use rows::{RowOrder, rows};
pub use symbol::{Hashes, Key, Symbol, Traits};
pub use view::{Ix, Relation, Size, View};
