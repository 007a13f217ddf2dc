//! The whole shared back end: real stores, `cargo lambda watch`, the functions and the bridge.
//!
//! `.ci/steps/cloud.sh` builds the binaries and runs these. Each test starts a stack of its own.

mod bad_input;
mod faults;
mod flow;
mod probe;
mod secrets;
