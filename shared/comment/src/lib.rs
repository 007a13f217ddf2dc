//! An analysis as a pull request shows it: a comment, and findings at their lines.

mod blocks;
mod comment;
pub mod findings;
mod markup;
mod release;
pub mod sarif;
pub mod words;
pub mod workflow;

pub use self::comment::{broken_name, comment};
pub use self::markup::prose;
pub use self::release::release_notes;
