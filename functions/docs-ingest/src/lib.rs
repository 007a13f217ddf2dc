//! The docs-ingest stage.
