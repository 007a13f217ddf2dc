//! Stores for a dry run: they read through to real ones, while their writes are logged and kept only in memory.

mod objects;
mod records;

pub use self::objects::OverlayObjects;
pub use self::records::OverlayRecords;

/// The tracing target of the writes that a dry run withholds.
pub const LOG_TARGET: &str = "codewake::dry_run";
