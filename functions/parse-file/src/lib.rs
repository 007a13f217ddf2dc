//! The parse-file stage.
