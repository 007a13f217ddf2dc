//! What an analysis must know about Go: its conventions, its build inputs and `go test`.

mod callbacks;
mod inputs;
mod qualifiers;
mod test_run;

pub(super) use callbacks::{is_conventional_callback, serves_another_module};
pub(super) use inputs::{is_dependency, is_source, widen};
pub(super) use qualifiers::fold_requalified;
pub(super) use test_run::TestRun;
