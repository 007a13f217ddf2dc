//! The engine on its own: no git and no store.

mod analysis;
mod documents;
mod markers;
mod mutation;
mod resolver;
mod tree;
