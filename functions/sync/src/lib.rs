//! The sync stage.
