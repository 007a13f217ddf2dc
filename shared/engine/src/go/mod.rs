//! All that the engine knows of Go.
//!
//! `program` says which declarations exist, `check` what the names in one of them mean, and `link`
//! which of them to check again after a change.

pub(crate) mod api;
mod check;
mod ids;
mod link;
mod lookup;
mod program;
mod stdlib;
mod types;

pub use ids::{external_id, package_id};
pub(crate) use link::{FileLinks, Linker};
pub use link::{Precedent, Update};
