//! The fan-in stage.
