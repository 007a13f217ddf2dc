//! The ranked text index over symbols and doc sections.
