//! Wires the six stages to a back end and runs them in one process.
