//! What test selection must know about Go: its conventions, its build inputs and `go test`.

mod callbacks;
mod inputs;
mod test_run;

pub(super) use callbacks::may_be_called_back;
pub(super) use inputs::{is_dependency, is_source, widen};
pub(super) use test_run::TestRun;
