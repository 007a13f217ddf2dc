//! The delta stage.
